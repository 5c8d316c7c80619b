#include "core/backends/spark/function_description.h"

#include <fmt/format.h>

#include "core/model/query.h"
#include "core/model/type_parser.h"

namespace delta_engine {
namespace {

/// A line is `name TYPE DEFAULT value 'comment'`. Neither the name nor the comment is escaped, so the type is
/// found by trying each place where it could start and end.
void add_parameter(std::string_view line, ObservedFunction& function) {
  for (std::size_t name_ends = 1; name_ends < line.size(); ++name_ends) {
    if (line[name_ends] != ' ' || line[name_ends - 1] == ' ') continue;
    const std::string_view rest = trimmed(line.substr(name_ends));
    for (std::size_t type_ends = 1; type_ends <= rest.size(); ++type_ends) {
      const std::string_view more = rest.substr(type_ends);
      if (!more.empty() && !more.starts_with(" '") && !more.starts_with(" DEFAULT ")) continue;
      const ParsedType parsed = parse_type(trimmed(rest.substr(0, type_ends)));
      if (!parsed.error.empty()) continue;
      if (more.starts_with(" DEFAULT ")) function.undeclarable = kHasDefault;
      function.parameters.push_back(
          {.name = Identifier(std::string(line.substr(0, name_ends))),
           .type = parsed.type,
           .comment = std::string(more.starts_with(" '") ? more.substr(2, more.size() - 3) : "")});
      return;
    }
  }
  function.undeclarable = "Spark's description of its parameters is not clear";
}

/// From `Mon Mar 02 09:30:00 UTC 2026`. Another zone's short name stays, so the time counts as not known.
std::string in_iso_form(std::string_view time) {
  const auto parts = split(trimmed(time), ' ');
  constexpr std::string_view kMonths = "JanFebMarAprMayJunJulAugSepOctNovDec";
  if (parts.size() != 6 || !has_text(kMonths, parts[1])) return {};
  return fmt::format("{}-{:02}-{}T{} {}", parts[5], static_cast<int>(kMonths.find(parts[1]) / 3) + 1,
                     parts[2], parts[3], parts[4]);
}

}  // namespace

ObservedFunction read_function_description(const ObjectId& name, Json rows) {
  constexpr std::string_view kLongestHeading = "Deterministic: ";
  ObservedFunction function(name);
  std::string_view heading;
  bool is_scalar = false;
  for (const Json row : rows) {
    const std::string_view line = row["function_desc"].text();
    const std::string_view value = line.substr(std::min(kLongestHeading.size(), line.size()));
    if (!line.starts_with(' ')) heading = line.substr(0, line.find(':'));
    if (heading == "Type") is_scalar = value == "SCALAR";
    if (heading == "Input" && value != "()") add_parameter(value, function);
    if (heading == "Returns") function.returns = parse_type(trimmed(value)).type;
    if (heading == "Create Time") function.created_at = in_iso_form(value);
    if (heading == "Comment") function.comment = value;
    if (heading == "Body") function.body = restore_catalog_in_calls(value, name.catalog);
  }
  if (!is_scalar) function.undeclarable = "it is not a SQL function that returns one value";
  return function;
}

}  // namespace delta_engine
