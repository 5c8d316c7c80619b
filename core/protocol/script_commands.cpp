#include <set>

#include "core/authoring/import.h"
#include "core/backends/scripts/migrations.h"
#include "core/documents/declarations.h"
#include "core/protocol/commands.h"
#include "core/protocol/run_request.h"

namespace delta_engine::commands {
namespace {

std::vector<scripts::Script> files_in(Json list) {
  std::vector<scripts::Script> files;
  for (const Json file : list) files.push_back({file["name"].text(), file["text"].text()});
  return files;
}

void import_scripts(Json request, JsonWriter& json) {
  const auto sources = in_running_order(files_in(request["scripts"]), files_in(request["lists"]));
  scripts::Values values;
  for (const Json value : request["variables"]) values.emplace(value.key(), value.text());
  scripts::Variables variables(std::move(values));
  const Json defaults = request["defaults"];
  scripts::Outcome outcome =
      read_scripts(sources, defaults["catalog"].text(), defaults["schema"].text(), variables);
  const auto tables = import_scripted(outcome, Selection(texts_of(request, "select")), variables);

  JsonWriter lists;
  lists.object([&] { write_declarations(lists, tables); });
  // A variable's name needs no escapes in JSON.
  const std::string hidden = lists.take();
  std::set<std::string> unset;
  for (std::string& name : variables.names_in(hidden)) {
    if (request["variables"][name].missing()) unset.insert(std::move(name));
  }
  json.object([&] {
    json.key("declarations").copy(JsonDocument(variables.shown(hidden)).root());
    json.key("unset").texts(unset);
    json.key("remarks").objects(outcome.remarks, [&](const scripts::Remark& remark) {
      json.key("file").text(sources[remark.place.script].name);
      json.key("line").count(remark.place.line);
      json.key("level").text(name_in(scripts::kLevelNames, remark.level));
      json.key("message").text(variables.shown(remark.message));
      json.optional("object", variables.shown(remark.object));
    });
  });
}

}  // namespace

Commands script_commands() { return {{"import_scripts", import_scripts}}; }

}  // namespace delta_engine::commands
