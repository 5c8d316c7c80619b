#include "core/report/report_json.h"

#include <algorithm>
#include <map>

#include "core/documents/impact_document.h"
#include "core/json/reader.h"
#include "core/report/phrases.h"

namespace delta_engine {
namespace {

constexpr int kReportVersion = 2;

// Both in the order of Phase.
constexpr std::string_view kFailureTypes[] = {"ForeignKeyFailure", "ReadFailure", "ValidationFailure",
                                              "ExecutionFailure", "DependencyFailure"};
constexpr std::string_view kFailureCodeKeys[] = {"reason", "exception_type", "rule", "exception_type",
                                                 "reason"};

void write_origin(JsonWriter& json, std::optional<Origin> origin) {
  if (origin) json.key("origin").text(name_in(kOriginNames, *origin));
}

void write_index(JsonWriter& json, std::string_view key, std::optional<std::size_t> place) {
  if (place) json.key(key).count(*place);
}

void write_changes(JsonWriter& json, const std::vector<Change>& changes) {
  json.objects(changes, [&](const Change& change) {
    json.key("kind").text(name_in(kChangeKindNames, change.kind));
    json.key("operation").text(name_in(kOperationNames, change.operation));
    json.key("subject").text(change.subject);
    json.key("detail").text(change.detail());
    if (change.phrases.size() > 1) json.key("phrases").texts(change.phrases);
    json.key("text").text(in_plain_words(change));
    json.optional("before", change.before);
    json.optional("after", change.after);
    write_index(json, "statement_index", change.statement_index);
    write_index(json, "restores_index", change.restores_index);
    write_origin(json, change.origin);
  });
}

void write_dependency(JsonWriter& json, const Dependency& key) {
  json.key("columns").texts(key.columns);
  json.key("references").text(key.references);
}

void write_failure(JsonWriter& json, const Failure& failure) {
  json.key("phase").text(name_in(kPhaseNames, failure.phase));
  json.key("type").text(name_in(kFailureTypes, failure.phase));
  json.key("message").text(failure.message);
  json.key(name_in(kFailureCodeKeys, failure.phase)).text(failure.code);
  write_origin(json, failure.origin);
  switch (failure.phase) {
    case Phase::ForeignKey:
      write_dependency(json, failure.key);
      break;
    case Phase::Dependency:
      json.key("references").text(failure.key.references);
      break;
    case Phase::Planning:
      json.key("subject").text(failure.subject);
      json.key("details").texts(failure.details);
      break;
    case Phase::Execution:
      json.key("statement_index").count(failure.statement_index);
      json.key("sql").text(failure.sql);
      [[fallthrough]];
    case Phase::Read:
      json.key("diagnostic").text(failure.diagnostic);
  }
}

void write_probe(JsonWriter& json, const Probe& probe) {
  json.key("kind").text(name_in(kProbeKindNames, probe.kind));
  json.key("subject").text(probe.subject);
  json.key("count").number(probe.count);
  json.key("total").number(probe.total);
  json.key("fails").flag(probe.fails);
  json.key("message").text(probe.message);
}

void write_edges(JsonWriter& json, const Report& report, Place place) {
  std::vector<Dependency> keys;
  Strings held_by;
  Strings needs;
  for (const Edge& edge : report.graph.from(place)) {
    const std::string& name = report.objects[edge.to].name;
    if (edge.link == Link::Key) {
      keys.push_back({edge.columns, name});
    } else {
      (edge.link == Link::MakesWay ? held_by : needs).push_back(name);
    }
  }
  json.key("depends_on").objects(keys, [&](const Dependency& key) { write_dependency(json, key); });
  if (!held_by.empty()) json.key("held_by").texts(held_by);
  if (!needs.empty()) json.key("needs").texts(needs);
}

void write_object_report(JsonWriter& json, const Report& report, Place own_place) {
  const ObjectReport& table = report.objects[own_place];
  const bool dry_run = report.dry_run;
  if (table.kind != ObjectKind::Table) json.key("kind").text(name_in(kObjectKindNames, table.kind));
  json.key("name").text(table.name);
  json.key("status").text(table.status());
  json.key("state").text(name_in(kChangeStateNames, table.state(dry_run)));
  json.key("creates").flag(table.creates);
  json.key("has_changes").flag(table.has_changes());
  json.key("has_failures").flag(table.failed());
  write_changes(json.key("changes"), table.changes);
  write_changes(json.key("rejected_changes"), table.rejected_changes);
  json.optional("summary", count_changes(table.shown_changes()));
  json.key("planned_sql_statements").texts(table.statements);
  // Statements that are held back are not listed.
  if (const std::size_t worded = std::min(table.statement_texts.size(), table.statements.size()); worded > 0)
    json.key("statement_texts").texts(std::span(table.statement_texts).first(worded));
  if (!table.consents.empty()) json.key("consents").texts(table.consents);
  json.key("failures").objects(table.failures, [&](const Failure& failure) { write_failure(json, failure); });
  const Strings texts = hazard_texts(table);
  auto text = texts.begin();
  json.key("hazards").objects(table.hazards, [&](const Hazard& hazard) {
    json.key("code").text(name_in(kHazardNames, hazard.code));
    json.key("subject").text(hazard.subject);
    json.key("message").text(hazard.message);
    if (const std::string& words = *text++; words != hazard.message) json.key("text").text(words);
    json.optional("former_owner", hazard.former_owner);
    write_origin(json, hazard.origin);
    write_index(json, "change_index", hazard.change_index);
    write_index(json, "statement_index", hazard.statement_index);
    if (hazard.outcome) json.key("outcome").text(name_in(kHazardOutcomeNames, *hazard.outcome));
  });
  json.key("warnings").texts(table.warnings);
  write_edges(json, report, own_place);
  if (!table.spent_hints.empty()) json.key("spent_hints").texts(table.spent_hints);
  if (!table.unchecked.empty()) json.key("unchecked").texts(table.unchecked);
  if (!table.probes.empty())
    json.key("probes").objects(table.probes, [&](const Probe& probe) { write_probe(json, probe); });
  if (table.drops) json.key("drops").flag(true);
  if (!table.recovery.empty()) json.key("recovery").texts(table.recovery);
  if (table.version_before) json.key("version_before").number(*table.version_before);
  if (!dry_run && table.has_changes()) {
    Strings outcomes;
    for (std::size_t place = 0; place < table.statements.size(); ++place)
      outcomes.emplace_back(name_in(kStatementOutcomeNames, outcome_of(table, place)));
    json.key("statement_outcomes").texts(outcomes);
  }
  if (!table.applied) {
    json.key("execution").null();
    return;
  }
  json.key("execution").object([&] {
    json.key("applied").count(*table.applied);
    json.key("total").count(table.statements.size());
  });
}

void write_step(JsonWriter& json, const Step& step) {
  json.key("kind").text(name_in(kObjectKindNames, step.kind));
  json.key("object").text(step.object);
  json.key("statements").texts(step.statements);
  json.key("purposes").texts(step.purposes, [](Purpose purpose) { return name_in(kPurposeNames, purpose); });
  const auto write_place = [&](std::size_t place) { json.count(place); };
  json.key("waits_for").list(step.waits_for, write_place);
  if (!step.repeatable.empty()) json.key("repeatable").list(step.repeatable, write_place);
  if (!step.optional.empty()) json.key("optional").list(step.optional, write_place);
}

class ReportReader {
 public:
  explicit ReportReader(Json document) : document_(document), reader_(document, "report") {}

  Report read() {
    if (reader_.integer(document_["schema_version"]) != kReportVersion)
      reader_.fail(document_, "This is not a report of schema_version 2.");
    Report report{.started_at = reader_.text(document_["started_at"]),
                  .ended_at = reader_.text(document_["ended_at"]),
                  .dry_run = reader_.flag(document_["dry_run"]).value_or(true),
                  .catalog_read = reader_.flag(document_["catalog_read"]).value_or(true),
                  .snapshot_taken_at = reader_.text(document_["snapshot_taken_at"]),
                  .quick = reader_.flag(document_["quick"]).value_or(false),
                  .unmanaged = reader_.texts(document_["unmanaged"]),
                  .no_longer_managed = reader_.texts(document_["no_longer_managed"]),
                  .steps = each(document_["steps"], &ReportReader::step),
                  .gains = each(document_["newly_readable"], &ReportReader::gain),
                  .probed = read_probed(document_["probed"]),
                  .impact = read_impact_document(document_["impact"])};
    read_objects(report);
    if (document_["not_looked_at"].given()) report.not_looked_at = reader_.count(document_["not_looked_at"]);
    if (document_["unread_files"].given()) report.unread_files = reader_.count(document_["unread_files"]);

    for (const Json kind : reader_.object(document_["skipped"]))
      report.skipped[std::string(kind.key())] = reader_.texts(kind);
    // A report of the first release has no steps: its tables ran whole, in their order.
    for (const ObjectReport& table : report.objects) {
      if (document_["steps"].missing() && table.has_changes() && (!table.failed() || table.applied))
        report.steps.push_back({ObjectKind::Table, table.name, table.statements});
    }
    reader_.finish();
    return report;
  }

 private:
  template <typename Item>
  std::vector<Item> each(Json list, Item (ReportReader::*read_item)(Json)) {
    std::vector<Item> items;
    for (const Json entry : reader_.list(list)) items.push_back((this->*read_item)(entry));
    return items;
  }

  template <typename Enum>
  Enum word(Json value, Words names) {
    return reader_.choice<Enum>(value, names, value.key()).value_or(Enum{});
  }

  void read_objects(Report& report) {
    std::vector<std::pair<ObjectReport, Json>> entries;
    for (const char* list : {"tables", "objects"}) {
      for (const Json entry : reader_.list(document_[list])) entries.emplace_back(table(entry), entry);
    }
    sort_by(entries, [](const auto& entry) { return entry.first.kind; });
    std::multimap<std::string, Place> places;
    for (auto& [object, entry] : entries) {
      places.emplace(object.name, report.objects.size());
      report.objects.push_back(std::move(object));
    }
    report.graph = Graph(entries.size());
    for (Place place = 0; place < entries.size(); ++place) {
      const auto link = [&](Link why, const std::string& name, const Strings& columns = {}) {
        // A function may share its name with a table, and only a need can be a function.
        for (auto [other, end] = places.equal_range(name); other != end; ++other) {
          if (other->second != place &&
              (why == Link::Names ||
               traits_of(report.objects[other->second].kind).form == NameForm::Relation))
            report.graph.add({why, place, other->second, Force::Blocks, false, columns});
        }
      };
      const Json entry = entries[place].second;
      for (const Dependency& key : each(entry["depends_on"], &ReportReader::dependency))
        link(Link::Key, key.references, key.columns);
      for (const std::string& name : reader_.texts(entry["held_by"])) link(Link::MakesWay, name);
      for (const std::string& name : reader_.texts(entry["needs"])) link(Link::Names, name);
    }
  }

  ObjectReport table(Json entry) {
    const auto state = word<ChangeState>(entry["state"], kChangeStateNames);

    return {
        .kind =
            reader_.choice<ObjectKind>(entry["kind"], kObjectKindNames, "kind").value_or(ObjectKind::Table),
        .name = reader_.text(entry["name"]),
        .planned = state != ChangeState::Deferred && state != ChangeState::NotPlanned,
        .deferred = state == ChangeState::Deferred,
        .creates = reader_.flag(entry["creates"]).value_or(false),
        .changes = each(entry["changes"], &ReportReader::change),
        .rejected_changes = each(entry["rejected_changes"], &ReportReader::change),
        .statements = reader_.texts(entry["planned_sql_statements"]),
        .statement_texts = reader_.texts(entry["statement_texts"]),
        .consents = reader_.texts(entry["consents"]),
        .failures = each(entry["failures"], &ReportReader::failure),
        .hazards = each(entry["hazards"], &ReportReader::hazard),
        .warnings = reader_.texts(entry["warnings"]),
        .spent_hints = reader_.texts(entry["spent_hints"]),
        .unchecked = reader_.texts(entry["unchecked"]),
        .applied = any_place(entry["execution"]["applied"]),
        .probes = each(entry["probes"], &ReportReader::probe),
        .version_before = reader_.integer(entry["version_before"]),
        .recovery = reader_.texts(entry["recovery"]),
        .drops = entry["drops"].given()};
  }

  Gain gain(Json json) {
    return {reader_.texts(json["by"]), reader_.text(json["through"]), reader_.text(json["values"])};
  }

  Step step(Json entry) {
    return {word<ObjectKind>(entry["kind"], kObjectKindNames),
            reader_.text(entry["object"]),
            reader_.texts(entry["statements"]),
            each(entry["waits_for"], &ReportReader::place),
            each(entry["repeatable"], &ReportReader::place),
            each(entry["optional"], &ReportReader::place),
            each(entry["purposes"], &ReportReader::purpose)};
  }

  std::size_t place(Json entry) { return reader_.count(entry); }
  std::optional<std::size_t> any_place(Json entry) {
    return entry.given() ? std::optional(place(entry)) : std::nullopt;
  }
  Purpose purpose(Json entry) { return word<Purpose>(entry, kPurposeNames); }

  Probe probe(Json entry) {
    return {word<ProbeKind>(entry["kind"], kProbeKindNames), reader_.text(entry["subject"]),
            reader_.integer(entry["count"]).value_or(0),     reader_.integer(entry["total"]).value_or(0),
            reader_.flag(entry["fails"]).value_or(false),    reader_.text(entry["message"])};
  }

  std::optional<Origin> origin(Json entry) {
    return reader_.choice<Origin>(entry["origin"], kOriginNames, "origin");
  }

  Change change(Json entry) {
    Strings phrases = reader_.texts(entry["phrases"]);
    if (phrases.empty() && !entry["detail"].text().empty()) phrases.push_back(reader_.text(entry["detail"]));
    return {.kind = word<ChangeKind>(entry["kind"], kChangeKindNames),
            .operation = word<Operation>(entry["operation"], kOperationNames),
            .subject = reader_.text(entry["subject"]),
            .phrases = std::move(phrases),
            .origin = origin(entry),
            .plain = reader_.text(entry["text"]),
            .before = reader_.text(entry["before"]),
            .after = reader_.text(entry["after"]),
            .diff = each(entry["diff"], &ReportReader::texts),
            .statement_index = any_place(entry["statement_index"]),
            .restores_index = any_place(entry["restores_index"])};
  }

  Strings texts(Json list) { return reader_.texts(list); }

  Hazard hazard(Json entry) {
    return {.code = word<HazardCode>(entry["code"], kHazardNames),
            .subject = reader_.text(entry["subject"]),
            .message = reader_.text(entry["message"]),
            .origin = origin(entry),
            .change_index = any_place(entry["change_index"]),
            .statement_index = any_place(entry["statement_index"]),
            .outcome = reader_.choice<HazardOutcome>(entry["outcome"], kHazardOutcomeNames, "outcome"),
            .former_owner = reader_.text(entry["former_owner"])};
  }

  Dependency dependency(Json entry) {
    return {reader_.texts(entry["columns"]), reader_.text(entry["references"])};
  }

  Failure failure(Json entry) {
    const auto phase = word<Phase>(entry["phase"], kPhaseNames);
    return {.phase = phase,
            .code = reader_.text(entry[name_in(kFailureCodeKeys, phase)]),
            .message = reader_.text(entry["message"]),
            .subject = reader_.text(entry["subject"]),
            .details = reader_.texts(entry["details"]),
            .key = dependency(entry),
            .diagnostic = reader_.text(entry["diagnostic"]),
            .statement_index = reader_.count(entry["statement_index"]),
            .sql = reader_.text(entry["sql"]),
            .origin = origin(entry)};
  }

  Json document_;
  JsonReader reader_;
};

}  // namespace

void write_report(JsonWriter& json, const Report& report) {
  json.object([&] {
    const Counts counts = report.counts();
    const auto hazard = report.highest_hazard();
    json.key("schema_version").number(kReportVersion);
    json.key("started_at").text(report.started_at);
    json.key("ended_at").text(report.ended_at);
    json.key("dry_run").flag(report.dry_run);
    json.key("has_changes").flag(std::ranges::any_of(report.objects, &ObjectReport::has_changes));
    json.key("has_failures").flag(counts.failed > 0);
    json.key("highest_hazard").text_or_null(hazard ? name_in(kHazardNames, *hazard) : "");
    json.key("hazard_codes").texts(report.hazard_codes(), [](HazardCode code) {
      return name_in(kHazardNames, code);
    });
    json.key("counts").object([&] {
      json.key("changed").count(counts.changed);
      json.key("unchanged").count(counts.unchanged);
      json.key("deferred").count(counts.deferred);
      json.key("failed").count(counts.failed);
    });
    json.key("catalog_read").flag(report.catalog_read);
    json.key("snapshot_taken_at").text_or_null(report.snapshot_taken_at);
    if (report.quick) json.key("quick").flag(true);
    if (report.not_looked_at) json.key("not_looked_at").count(*report.not_looked_at);
    if (report.unread_files > 0) json.key("unread_files").count(report.unread_files);
    json.key("unmanaged").texts(report.unmanaged);
    json.key("no_longer_managed").texts(report.no_longer_managed);
    if (!report.gains.empty()) {
      json.key("newly_readable").objects(report.gains, [&](const Gain& gain) {
        json.key("by").texts(gain.principals);
        json.key("through").text(gain.through);
        json.key("values").text(gain.values);
      });
    }
    if (!report.skipped.empty()) {
      json.key("skipped").object([&] {
        for (const auto& [kind, tables] : report.skipped) json.key(kind).texts(tables);
      });
    }
    std::vector<Place> tables;
    std::vector<Place> objects;
    for (Place place = 0; place < report.objects.size(); ++place)
      (report.objects[place].kind == ObjectKind::Table ? tables : objects).push_back(place);
    sort_by(objects, [&](Place place) { return report.objects[place].kind; });
    const auto write_one = [&](Place place) { write_object_report(json, report, place); };
    json.key("tables").objects(tables, write_one);
    if (!objects.empty()) json.key("objects").objects(objects, write_one);
    json.key("steps").objects(report.steps, [&](const Step& step) { write_step(json, step); });
    if (report.impact) write_impact(json.key("impact"), *report.impact);
    if (!report.probed) return;
    json.key("probed").objects(*report.probed, [&](const auto& answer) {
      json.key("table").text(answer.first);
      json.optional("counts", answer.second.counts);
      json.optional("error", answer.second.error);
    });
  });
}

Report read_report(Json document) { return ReportReader(document).read(); }

std::optional<ProbeAnswers> read_probed(Json document) {
  if (!document.given()) return std::nullopt;
  JsonReader reader(document, "probed");
  ProbeAnswers answers;
  for (const Json entry : reader.list(document)) {
    answers[reader.text(entry["table"])] = {reader.text_map(entry["counts"]), reader.text(entry["error"])};
  }
  reader.finish();
  return answers;
}

std::vector<Outcome> read_outcomes(Json document) {
  JsonReader reader(document, "outcomes");
  std::vector<Outcome> outcomes;
  for (const Json entry : reader.list(document)) {
    const Json failure = entry["failure"];
    outcomes.push_back(
        {reader.text(entry["object"]), reader.count(entry["applied"]),
         failure.given() ? std::optional(reader.text(failure["exception_type"])) : std::nullopt,
         reader.text(failure["message"]), reader.texts(entry["warnings"]),
         parse_integer(entry["version_before"].text())});
  }
  reader.finish();
  return outcomes;
}

}  // namespace delta_engine
