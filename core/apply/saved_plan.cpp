#include "core/apply/saved_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/plan/fact_values.h"
#include "core/run/blocking.h"

namespace delta_engine {
namespace {

std::string fingerprint_of(const Reading& reading) {
  if (reading.object == nullptr) return reading.error ? "unread" : "absent";
  std::map<std::string, std::string> sorted;
  for (FactValue& value : facts_of(*reading.object)) {
    if (!value.is_tag() || !is_system_tag(value.key)) sorted[value.identity()] = std::move(value.value);
  }
  return short_hash(join(sorted, "", [](const auto& entry) {
    return fmt::format("{}:{}{}:{}", entry.first.size(), entry.first, entry.second.size(), entry.second);
  }));
}

/// For each of the report's objects, its entry or null. Two that share a name keep their order.
std::vector<const SavedObject*> entries_for(const Report& report, const std::vector<SavedObject>& saved) {
  std::multimap<std::string_view, const SavedObject*> unclaimed;
  for (const SavedObject& entry : saved) unclaimed.emplace(entry.name, &entry);
  std::vector<const SavedObject*> entries;
  for (const ObjectReport& object : report.objects) {
    const auto found = unclaimed.lower_bound(object.name);
    entries.push_back(found == unclaimed.end() || found->first != object.name
                          ? nullptr
                          : unclaimed.extract(found).mapped());
  }
  return entries;
}

std::string statement_mismatch(const SavedObject& saved, const Strings& replayed) {
  const auto [stored, compiled] = std::ranges::mismatch(saved.statements, replayed);
  const auto shown = [](auto statement, const Strings& all) {
    return statement == all.end() ? "nothing" : in_quotes(*statement);
  };
  return fmt::format("{}: statement {} is {} in the plan, but its declarations and snapshot give {}",
                     saved.name, stored - saved.statements.begin() + 1, shown(stored, saved.statements),
                     shown(compiled, replayed));
}

void take_statements(const Strings& statements, ObjectReport& object) {
  object.warnings.emplace_back(
      "Another release saved this plan, and this one would run other statements, so it cannot be applied. "
      "Plan again.");
  for (const Failure& failure : std::exchange(object.failures, {}))
    object.warnings.push_back("This release would not run it: " + failure.message);
  if (!object.planned) object.changes = std::exchange(object.rejected_changes, {});
  if (object.changes.empty())
    object.changes.push_back({ChangeKind::Table, Operation::Change, "statements", {"— as they were saved"}});
  object.planned = true;
  object.statements = statements;
  object.statement_texts.clear();
  for (Change& change : object.changes) change.statement_index = change.restores_index = std::nullopt;
  for (Hazard& hazard : object.hazards) hazard.statement_index.reset();
}

}  // namespace

std::vector<SavedObject> saved_objects(const Run& run) {
  std::vector<SavedObject> saved;
  saved.reserve(run.plans.size());
  for (Place place = 0; place < run.plans.size(); ++place)
    saved.push_back({run.report.objects[place].name, fingerprint_of(run.estate[place].reading),
                     run.report.objects[place].statements});
  return saved;
}

Strings mismatches(const std::vector<SavedObject>& saved, const Run& replayed, bool is_of_this_release) {
  const auto entries = entries_for(replayed.report, saved);
  Strings lines;
  for (Place place = 0; place < entries.size(); ++place) {
    const ObjectReport& object = replayed.report.objects[place];
    if (entries[place] == nullptr) {
      lines.push_back(
          fmt::format("the plan lists no table where its declarations give {}", in_quotes(object.name)));
      continue;
    }
    if (entries[place]->statements != object.statements)
      lines.push_back(statement_mismatch(*entries[place], object.statements));
    if (is_of_this_release && entries[place]->fingerprint != fingerprint_of(replayed.estate[place].reading))
      lines.push_back(object.name + ": the fingerprint is not that of the table in the plan's snapshot");
  }
  const std::set claimed(entries.begin(), entries.end());
  for (const SavedObject& entry : saved) {
    if (!claimed.contains(&entry))
      lines.push_back(
          fmt::format("the plan lists {} where its declarations give none", in_quotes(entry.name)));
  }
  return lines;
}

void show_as_saved(const std::vector<SavedObject>& saved, Report& report) {
  const auto entries = entries_for(report, saved);
  for (Place place = 0; place < entries.size(); ++place) {
    if (entries[place] != nullptr && entries[place]->statements != report.objects[place].statements)
      take_statements(entries[place]->statements, report.objects[place]);
  }
  // What waits is worked out again, as a refusal may be new. The saved order of steps is not known.
  for (ObjectReport& object : report.objects)
    std::erase_if(object.failures, [](const Failure& failure) { return failure.code == kBlocked; });
  block_dependents(report);
  report.steps.clear();
  for (const ObjectReport& object : report.objects) {
    if (!object.statements.empty() && !object.is_stopped())
      report.steps.push_back({object.kind, object.name, object.statements});
  }
}

}  // namespace delta_engine
