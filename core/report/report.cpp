#include "core/report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text/unicode.h"

namespace delta_engine {
namespace {

Failure execution_failure(const TableReport& table, const TableOutcome& outcome, const std::string& type) {
  const std::size_t total = table.statements.size();
  const std::size_t index = std::min(outcome.applied, total - 1);
  std::string lead = fmt::format("Statement {} of {} failed", index + 1, total);
  if (outcome.applied >= total) lead = "Every statement ran";
  if (type == kOutcomeUnknown) lead = fmt::format("Statement {} of {} may have run", index + 1, total);
  Failure failure = backend_failure(Phase::Execution, lead, type, outcome.message);
  failure.statement_index = index;
  failure.sql = table.statements[index];
  return failure;
}

}  // namespace

std::string Change::line() const {
  return fmt::format("{} {}{}{}", name_in(kOperationSigns, operation), subject, phrases.empty() ? "" : " ",
                     detail());
}

Failure backend_failure(Phase phase, std::string_view lead, const std::string& exception_type,
                        const std::string& text) {
  constexpr std::size_t kMostLines = 5;
  constexpr std::size_t kLongestMessage = 2000;
  auto lines = split(trimmed(text), '\n');
  lines.resize(std::min(lines.size(), kMostLines));
  return {.phase = phase,
          .code = exception_type,
          .message = fmt::format("{} ({}): {}", lead, exception_type,
                                 shortened(join(lines, " ", trimmed), kLongestMessage)),
          .diagnostic = text};
}

bool TableReport::failed_in(Phase phase) const {
  return std::ranges::find(failures, phase, &Failure::phase) != failures.end();
}

std::string TableReport::status() const {
  if (failed()) return fmt::format("{}_FAILED", name_in(kPhaseNames, failures.front().phase));
  return deferred ? "DEFERRED" : "SUCCESS";
}

ChangeState TableReport::state(bool dry_run) const {
  if (deferred && !failed()) return ChangeState::Deferred;
  if (!planned) return ChangeState::NotPlanned;
  if (!has_changes()) return ChangeState::Unchanged;
  if (dry_run) return ChangeState::Planned;
  if (failed() && failures.back().code == kOutcomeUnknown) return ChangeState::OutcomeUnknown;
  if (applied.value_or(0) == 0) return ChangeState::NotApplied;
  return applied < statements.size() ? ChangeState::PartiallyApplied : ChangeState::Applied;
}

Counts Report::counts() const {
  Counts counts;
  for (const TableReport& table : tables) {
    if (table.failed()) {
      ++counts.failed;
    } else if (table.deferred) {
      ++counts.deferred;
    } else {
      ++(table.has_changes() ? counts.changed : counts.unchanged);
    }
  }
  return counts;
}

std::optional<HazardCode> Report::highest_hazard() const {
  std::optional<HazardCode> highest;
  for (const TableReport& table : tables) {
    for (const Hazard& hazard : table.hazards) highest = std::min(hazard.code, highest.value_or(hazard.code));
  }
  return highest;
}

void block_dependents(std::vector<TableReport>& tables) {
  std::set<std::string_view> failed;
  for (TableReport& table : tables) {
    if (!table.failed() && !table.applied) {
      for (const Dependency& key : table.depends_on) {
        if (!failed.contains(key.references)) continue;
        table.failures.push_back(
            {.phase = Phase::ForeignKey,
             .code = std::string(kBlocked),
             .message =
                 fmt::format("The foreign key {} waits for its parent, which failed. Mend that table first.",
                             key.display()),
             .key = key});
      }
    }
    if (table.failed()) failed.insert(table.name);
  }
}

void conclude(Report& report, const std::vector<TableOutcome>& outcomes) {
  std::map<std::string_view, const TableOutcome*> by_table;
  for (const TableOutcome& outcome : outcomes) by_table[outcome.table] = &outcome;
  report.dry_run = false;
  for (TableReport& table : report.tables) {
    const auto found = by_table.find(table.name);
    if (found == by_table.end() || !table.has_changes()) continue;
    const TableOutcome& outcome = *found->second;
    table.applied = std::min(outcome.applied, table.statements.size());
    table.warnings.insert(table.warnings.end(), outcome.warnings.begin(), outcome.warnings.end());
    if (outcome.exception_type)
      table.failures.push_back(execution_failure(table, outcome, *outcome.exception_type));
  }
  block_dependents(report.tables);
}

}  // namespace delta_engine
