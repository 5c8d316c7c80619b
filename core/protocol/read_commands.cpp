#include <algorithm>

#include "core/backends/impact_reader.h"
#include "core/backends/spark/spark_reader.h"
#include "core/backends/unity/unity_reader.h"
#include "core/documents/impact_document.h"
#include "core/documents/snapshot_document.h"
#include "core/json/reader.h"
#include "core/plan/history/history.h"
#include "core/protocol/commands.h"
#include "core/protocol/run_request.h"
#include "core/text/unicode.h"

namespace delta_engine::commands {
namespace {

ReadOrder read_order(Json request) {
  JsonReader reader(request, "request");
  const auto names = [&](Json list) {
    std::set<std::string> distinct;
    for (const std::string& name : reader.texts(list)) distinct.insert(lowercase(name));
    return distinct;
  };
  ReadOrder order{.tables = names(request["tables"]),
                  .schemas = names(request["schemas"]),
                  .objects = read_object_reads(request),
                  .functions = names(request["details"]["functions"]),
                  .principals = reader.texts(request["details"]["principals"]),
                  .policies = names(request["details"]["policies"]),
                  .destinations = reader.text_map(request["details"]["destinations"]),
                  .rights = reader.texts(request["details"]["rights"]),
                  .vacant = names(request["details"]["vacant"]),
                  .declared = names(request["details"]["declared"]),
                  .is_sought = [vacant = names(request["details"]["vacant"])](
                                   const ObservedTable& table) { return had_one_of(table, vacant); },
                  .preview = reader.flag(request["preview"]).value_or(false),
                  .found = names(request["found"]),
                  .recheck = reader.flag(request["recheck"]).value_or(false),
                  .quick = reader.flag(request["quick"]).value_or(false),
                  .described = names(request["details"]["described"]),
                  .has_api = reader.flag(request["has_api"]).value_or(false)};
  constexpr std::pair<std::string_view, Lookup> kDetails[] = {
      {"expressions", Lookup::Expressions}, {"rely", Lookup::Rely}, {"properties", Lookup::Checks}};
  for (const auto& [key, lookup] : kDetails) {
    for (const std::string& name : names(request["details"][key])) order.details[name].add(lookup);
  }
  reader.finish();
  return order;
}

std::unique_ptr<CatalogReader> reader_for(Json request, Answers& answers, const ReadOrder& order) {
  return request["dialect"].text() == "spark" ? spark_reader(answers) : unity_reader(answers, order);
}

void read(Json request, JsonWriter& json) {
  const ReadOrder order = read_order(request);
  Answers answers(request["answers"]);
  const auto reader = reader_for(request, answers, order);
  const ReadRound round = read_catalog(*reader, order);
  json.object([&] {
    answers.write_requests(json.key("requests"));
    write_snapshot(json.key("snapshot"), round.snapshot);
    json.key("done").count(round.done);
    json.key("total").count(round.total);
    json.key("notices").texts(reader->notices);
    json.optional("refusal", round.refusal);
  });
}

void impact(Json request, JsonWriter& json) {
  const ReadOrder order;
  Answers answers(request["answers"]);
  const auto reader = request["dialect"].given() ? reader_for(request, answers, order) : nullptr;
  std::vector<Impact> impacts = read_impact_document(request["risks"]).value_or(std::vector<Impact>());
  read_impact(impacts, reader.get(), answers,
              request["snapshot"].given() ? read_snapshot(request["snapshot"]) : Snapshot(),
              request["offline"].text() == "true");
  json.object([&] {
    answers.write_requests(json.key("requests"));
    write_impact(json.key("impact"), impacts);
  });
}

void probe(Json request, JsonWriter& json) {
  const ReadOrder order;
  Answers answers(request["answers"]);
  const auto reader = reader_for(request, answers, order);
  const std::string catalog = lowercase(request["catalog"].text());
  Strings schemas;
  std::optional<ReadFault> fault;
  Together().run([&] {
    fault = fault_of([&] {
      schemas = reader->schemas_of(catalog);
      if (!schemas.empty() && request["deep"].text() == "true")
        reader->probe({catalog, std::ranges::min(schemas)});
    });
  });
  json.object([&] {
    answers.write_requests(json.key("requests"));
    json.key("schemas").texts(schemas);
    if (fault) write_read_error(json.key("error"), catalog + ".*", {fault->type, fault->message});
  });
}

void is_denial(Json request, JsonWriter& json) {
  json.flag(
      ReadFault(std::string(request["type"].text()), std::string(request["message"].text())).is_denial());
}

}  // namespace

Commands read_commands() {
  return {{"read", read}, {"impact", impact}, {"probe", probe}, {"is_denial", is_denial}};
}

}  // namespace delta_engine::commands
