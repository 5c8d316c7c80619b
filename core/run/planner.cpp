#include "core/run/planner.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "core/model/properties.h"
#include "core/plan/action_order.h"
#include "core/plan/changes.h"
#include "core/plan/hazards.h"
#include "core/plan/key_diff.h"
#include "core/plan/projection.h"
#include "core/plan/rules.h"
#include "core/plan/sql.h"
#include "core/run/baseline.h"
#include "core/run/constraint_names.h"
#include "core/run/foreign_keys.h"

namespace delta_engine {
namespace {

template <typename Difference>
void record(std::vector<Change>& changes, const std::vector<Difference>& differences,
            const Baseline& baseline) {
  for (const Difference& difference : differences) {
    for (Change& change : describe(difference)) {
      change.origin = baseline.origin_of(change);
      changes.push_back(std::move(change));
    }
  }
}

std::vector<Hazard> find_hazards(const Drift& drift, const Baseline& baseline) {
  const HazardFinder finder(drift);
  std::vector<Hazard> hazards;
  for (const Action& action : drift.actions) {
    for (Hazard& hazard : finder.of(action)) {
      hazard.origin = baseline.origin_of(describe(action).front());
      hazards.push_back(std::move(hazard));
    }
  }
  std::ranges::stable_sort(hazards, {}, &Hazard::code);
  return hazards;
}

Strings warnings_about(const Member& member, const Strings& statements) {
  Strings warnings;
  if (member.deferred()) {
    warnings.push_back(
        fmt::format("The table does not exist, and scope {} cannot create it, so it is deferred. If it "
                    "should exist, check its name.",
                    name_in(kScopeNames, member.desired.scope)));
  }
  for (const auto& property : member.desired.properties) {
    if (member.reading.table == nullptr || member.reading.table->properties.value(property.key) != kRedacted)
      continue;
    warnings.push_back(fmt::format("The catalog hides the value of the property {}, so it is not compared.",
                                   in_quotes(property.key)));
  }
  if (std::ranges::any_of(statements,
                          [](const std::string& statement) { return has_text(statement, "${"); })) {
    warnings.emplace_back(
        "A name holds '${', which Spark may substitute and nothing can escape. Rename it, or turn "
        "spark.sql.variable.substitute off.");
  }
  return warnings;
}

class TablePlanner {
 public:
  TablePlanner(const Roster& roster, const Roster* base, const PlanOptions& options)
      : roster_(roster), base_(base), options_(options), constraint_names_(roster.snapshot()) {}

  TablePlan plan(const Member& member, TableReport& report) const {
    TablePlan plan{&member};
    if (const auto& error = member.reading.error) {
      report.failures.push_back(
          backend_failure(Phase::Read, "The read failed", error->exception_type, error->message));
    } else if (member.deferred()) {
      report.deferred = true;
    } else {
      plan.actions = accepted_actions(member, report);
      const bool streaming = member.reading.table != nullptr && member.reading.table->is_streaming();
      std::size_t done = 0;
      for (const auto group : group_actions(plan.actions, options_.batch, streaming)) {
        report.statements.push_back(compile(group, member.desired.name, streaming));
        plan.done_after.push_back(done += group.size());
      }
    }
    report.warnings = warnings_about(member, report.statements);
    return plan;
  }

 private:
  Actions accepted_actions(const Member& member, TableReport& report) const {
    const ObservedTable* observed = member.reading.table;
    const Baseline baseline(base_, member.desired);
    Actions actions;
    std::vector<Finding> findings;
    std::vector<Failure> failures;
    if (observed == nullptr) {
      actions = creation(member.desired);
      if (options_.batch) split_off_clustering(actions);
    } else {
      Drift drift = roster_.drift_of(member);
      report.hazards = find_hazards(drift, baseline);
      failures = judge(drift, report.hazards, options_);
      actions = std::move(drift.actions);
      findings = std::move(drift.findings);
    }

    Actions plan;
    if (failures.empty() && !actions.empty()) {
      plan = actions;
      sort_actions(plan, options_.batch);
      name_clashing_keys(plan, member.desired, observed, options_.batch);
      add_failures(failures, kConstraintNameTaken,
                   constraint_names_.clashes(member.desired, observed, plan, options_.batch));
      add_failures(failures, kPlanDoesNotConverge, rehearse(member, plan));
    }
    if (!failures.empty()) {
      report.failures.insert(report.failures.end(), failures.begin(), failures.end());
      record(report.rejected_changes, actions, baseline);
      record(report.rejected_changes, findings, baseline);
      return {};
    }

    report.planned = true;
    report.creates = observed == nullptr;
    record(report.changes, plan, baseline);
    return plan;
  }

  /// A plan that leaves something to do on the embedded catalog must not reach a real one.
  Violations rehearse(const Member& member, const Actions& plan) const {
    Strings left;
    try {
      const ObservedTable after = project(member.reading.table, plan);
      const Drift drift = diff(member.desired, after, roster_.renames());
      for (const Action& action : drift.actions) left.push_back(describe(action).front().line());
      for (const Finding& finding : drift.findings) left.push_back(describe(finding).front().line());
    } catch (const std::logic_error& error) {
      left.emplace_back(error.what());
    }
    if (left.empty()) return {};
    return {{"",
             "A rehearsal of this plan did not bring the table in sync, so nothing runs. This is a defect in "
             "delta-engine: please report it with the declaration and a snapshot.",
             left}};
  }

  const Roster& roster_;
  const Roster* base_;
  const PlanOptions& options_;
  ConstraintNames constraint_names_;
};

/// What the run says about tables that it does not plan.
Report report_on_others(const RunInput& input, const Snapshot& snapshot) {
  Report report{.catalog_read = !input.options.offline, .snapshot_taken_at = snapshot.taken_at};
  if (!input.base && !input.options.unmanaged) return report;
  std::set<std::string> declared;
  std::set<std::string> schemas;
  for (const DesiredTable& table : input.tables) {
    declared.insert(table.name.full());
    if (table.renamed_from) declared.insert(table.renamed_from->full());
    if (input.options.select.holds(table.name)) schemas.insert(table.name.full_schema());
  }
  if (input.base) {
    for (const DesiredTable& table : *input.base) {
      if (!declared.contains(table.name.full()) && input.options.select.holds(table.name))
        report.no_longer_managed.push_back(table.name.full());
    }
    std::ranges::sort(report.no_longer_managed);
  }
  if (input.options.unmanaged) {
    std::set<std::string> seen;
    for (const auto& [name, table] : snapshot.tables) {
      if (is_manageable(table)) seen.insert(name);
    }
    for (const auto& error : snapshot.errors) seen.insert(error.first);
    for (const std::string& name : seen) {
      if (!declared.contains(name) && schemas.contains(name.substr(0, name.rfind('.'))))
        report.unmanaged.push_back(name);
    }
  }
  return report;
}

}  // namespace

Run::Run(RunInput input, const Snapshot& snapshot)
    : report(report_on_others(input, snapshot)),
      roster(std::move(input.tables), snapshot, input.options.select) {
  std::optional<Roster> base;
  if (input.base) base.emplace(std::move(*input.base), snapshot, Selection());
  const KeyJudge keys(roster, input.options);
  const TablePlanner planner(roster, base ? &*base : nullptr, input.options);
  report.tables.reserve(roster.members().size());
  for (const std::size_t place : keys.run_order()) {
    const Member& member = roster.members()[place];
    TableReport& table = report.tables.emplace_back(TableReport{.name = member.name});
    keys.judge(place, table);
    plans.push_back(planner.plan(member, table));
  }
  block_dependents(report.tables);
}

}  // namespace delta_engine
