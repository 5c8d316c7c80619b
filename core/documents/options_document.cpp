#include "core/documents/options_document.h"

#include "core/json/reader.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

std::vector<HazardCode> read_hazards(JsonReader& reader, Json list) {
  std::vector<HazardCode> codes;
  for (const Json name : reader.list(list)) {
    if (const auto code = reader.choice<HazardCode>(name, kHazardNames, "hazard")) codes.push_back(*code);
  }
  return codes;
}

Strings read_catalogs(JsonReader& reader, Json list) {
  Strings names = reader.texts(list);
  for (std::string& name : names) name = lowercase(name);
  return names;
}

}  // namespace

PlanOptions read_options(Json document) {
  constexpr std::string_view kKeys[] = {"batch",     "allow",   "block",    "select",
                                        "unmanaged", "offline", "catalogs", "elsewhere",
                                        "skip",      "only",    "stamp",    "unread_files"};
  JsonReader reader(document, "options");
  const auto [batch, allow, block, select, unmanaged, offline, catalogs, elsewhere, skip, only, stamp,
              unread] = reader.members(document, kKeys);
  PlanOptions options;
  if (!reader.flag(batch).value_or(true)) static_cast<Conventions&>(options) = kPythonConventions;
  options.allow = read_hazards(reader, allow);
  options.block = read_hazards(reader, block);
  options.select = Selection(reader.texts(select));
  options.catalogs = read_catalogs(reader, catalogs);
  options.elsewhere = read_catalogs(reader, elsewhere);
  options.unmanaged = reader.flag(unmanaged).value_or(false);
  options.offline = reader.flag(offline).value_or(false);
  options.stamp = reader.flag(stamp).value_or(false);
  // It decides nothing: the report only repeats it.
  if (unread.given()) reader.count(unread);
  if (only.given()) options.select.only.emplace();
  for (const std::string& name : reader.texts(only)) options.select.only->insert(lowercase(name));
  if (catalogs.given() && options.catalogs.empty())
    reader.fail(catalogs, "List at least one catalog, or leave this out to allow any.");
  for (const Json name : reader.list(skip)) {
    if (const auto kind = reader.choice<Skip>(name, kSkipNames, "kind of fact to skip"))
      options.skip.add(*kind);
  }
  reader.finish();
  return options;
}

}  // namespace delta_engine
