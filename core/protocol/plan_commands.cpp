#include <fmt/format.h>

#include "core/apply/run_index.h"
#include "core/apply/saved_plan.h"
#include "core/documents/impact_document.h"
#include "core/documents/snapshot_document.h"
#include "core/json/reader.h"
#include "core/protocol/commands.h"
#include "core/protocol/run_request.h"
#include "core/report/report_json.h"
#include "core/review/risks.h"

namespace delta_engine::commands {
namespace {

constexpr int kPlanVersion = 1;

std::vector<SavedObject> read_saved_objects(Json plan) {
  JsonReader reader(plan, "plan");
  const Json version = plan["plan_version"];
  if (!version.given()) {
    reader.fail(plan,
                "This is not a saved plan: it has no plan_version. Make one with `delta-engine plan --out`.");
  } else if (reader.integer(version) != kPlanVersion) {
    reader.fail(
        version,
        fmt::format("This release reads plan_version {}, not {}. Upgrade delta-engine, or plan again.",
                    kPlanVersion, version.text()));
  }
  reader.finish();

  constexpr std::string_view kPlanKeys[] = {"tables", "target", "declarations", "snapshot"};
  constexpr std::string_view kTargetKeys[] = {"kind"};
  constexpr std::string_view kEntryKeys[] = {"name", "fingerprint", "statements"};
  const auto parts = reader.members(plan, kPlanKeys, std::size(kPlanKeys), UnknownKeys::Ignore);
  if (parts[1].given()) reader.members(parts[1], kTargetKeys, 1, UnknownKeys::Ignore);
  std::vector<SavedObject> tables;
  for (const Json entry : reader.list(parts[0])) {
    const auto [name, fingerprint, statements] =
        reader.members(entry, kEntryKeys, std::size(kEntryKeys), UnknownKeys::Ignore);
    tables.push_back({reader.text(name), reader.text(fingerprint), reader.texts(statements)});
  }

  reader.finish();
  return tables;
}

void write_place(JsonWriter& json, const DesiredObject* object) {
  json.key("list").text(traits_of(object->kind).list);
  json.key("index").count(object->index);
}

void write_index_entry(JsonWriter& json, const std::string& name, const IndexEntry& entry) {
  json.key("name").text(name);
  if (entry.declared != nullptr) json.key("declared").object([&] { write_place(json, entry.declared); });
  if (!entry.base.empty())
    json.key("base").objects(entry.base, [&](const DesiredObject* object) { write_place(json, object); });
  if (entry.observed != nullptr)
    json.key(entry.observed->name.is_relation() ? "observed" : "observed_object")
        .count(entry.observed->index);
  if (entry.error != nullptr) write_read_error(json.key("error"), name, *entry.error);
  json.key("covered").flag(entry.covered);
  json.key("settled").flag(entry.is_settled);
  json.key("reads").texts(entry.reads);
  json.key("near").texts(entry.near);
  if (!entry.relies_on.empty()) json.key("relies_on").texts(entry.relies_on);
  json.key("children").texts(entry.children);
  json.optional("history", entry.history);
  if (entry.probe == nullptr) return;
  json.key("probe").object([&] {
    json.key("sql").text(entry.probe->sql);
    json.key("columns").texts(entry.probe->columns());
    json.key("required").flag(entry.probe->required);
  });
}

/// Every plan is made here, whether it is shown, saved or replayed.
struct PlannedRequest {
  PlannedRequest(Json documents, Json now, Json probed)
      : snapshot(read_snapshot(documents["snapshot"])), run(input_of(documents, probed), snapshot) {
    run.report.started_at = run.report.ended_at = now.text();
    run.report.impact = read_impact_document(documents["impact"]);
    if (run.report.impact) name_undeclared_views(run, *run.report.impact);
  }

  RunInput input_of(Json documents, Json probed) {
    RunInput input = read_input(documents, &snapshot);
    input.probed = read_probed(probed);

    return input;
  }

  void write_report_and_index(JsonWriter& json) const {
    write_report(json.key("report"), run.report);
    json.key("index").objects(index_run(run),
                              [&](const auto& entry) { write_index_entry(json, entry.first, entry.second); });
  }

  Snapshot snapshot;
  Run run;
};

void plan(Json request, JsonWriter& json) {
  write_report(json, PlannedRequest(request, request["now"], request["probed"]).run.report);
}

void save(Json request, JsonWriter& json) {
  const PlannedRequest planned(request, request["now"], request["probed"]);
  json.object([&] {
    planned.write_report_and_index(json);
    if (request["with_risks"].text() == "true") write_risks(json.key("risks"), risks_of(planned.run));
    json.key("tables").objects(saved_objects(planned.run), [&](const SavedObject& table) {
      json.key("name").text(table.name);
      json.key("fingerprint").text(table.fingerprint);
      json.key("statements").texts(table.statements);
    });
  });
}

void replay(Json request, JsonWriter& json) {
  const std::vector<SavedObject> saved = read_saved_objects(request["plan"]);
  // An apply counts the rows again.
  const Json counted = request["shown"]["probed"].given() ? request["shown"] : request["plan"];
  PlannedRequest replayed(request["plan"], request["now"], counted["probed"]);
  const bool is_of_this_release = request["plan"]["engine_version"].text() == request["release"].text();
  const Strings lines = mismatches(saved, replayed.run, is_of_this_release);
  const bool is_outdated = !is_of_this_release && !lines.empty();
  if (is_outdated) show_as_saved(saved, replayed.run.report);
  json.object([&] {
    replayed.write_report_and_index(json);
    json.key("mismatches").texts(lines);
    json.key("outdated").flag(is_outdated);
    if (request["shown"].given())
      write_report(json.key("expected"), expected_report(replayed.run.report, read_report(request["shown"])));
  });
}

}  // namespace

Commands plan_commands() { return {{"plan", plan}, {"save", save}, {"replay", replay}}; }

}  // namespace delta_engine::commands
