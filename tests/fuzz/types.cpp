#include "core/model/type_parser.h"
#include "tests/fuzz/require.h"

using namespace delta_engine;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const ParsedType parsed = parse_type(as_text(data, size));
  if (!parsed.error.empty()) return 0;
  for (const TypeStyle style : {TypeStyle::Sql, TypeStyle::Declared}) {
    const std::string spelled = spell(parsed.type, style);
    const ParsedType again = parse_type(spelled);
    require(again.error.empty() && same_type(parsed.type, again.type), "a type reads back as itself");
    require(spell(again.type, style) == spelled, "field names and comments read back exactly");
  }
  return 0;
}
