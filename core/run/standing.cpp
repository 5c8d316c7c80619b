#include "core/run/standing.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/plan/projection.h"
#include "core/run/table_facts.h"

namespace delta_engine {
namespace {

/// How many of the statements a table shows that is not in sync, or 0.
std::size_t statements_shown(const TablePlan& plan, const Strings& planned, const TableReport& fresh,
                             const ObservedTable* now, const TableRenames& renames) {
  const Strings& left = fresh.statements;
  if (now == nullptr || left.size() >= planned.size()) return 0;
  const std::size_t shown = planned.size() - left.size();
  if (std::equal(left.rbegin(), left.rend(), planned.rbegin())) return shown;
  // A dropped key takes its name and RELY with it, so a new plan would add it back in other words.
  const Actions done(plan.actions.begin(),
                     plan.actions.begin() + static_cast<std::ptrdiff_t>(plan.done_after[shown - 1]));
  return looks_like(project(plan.member->reading.table, done), *now, renames) ? shown : 0;
}

Standing standing_of(const Run& planned, std::size_t planned_place, const Run& fresh,
                     std::size_t fresh_place) {
  const TablePlan& plan = planned.plans[planned_place];
  const Strings& statements = planned.report.tables[planned_place].statements;
  const Member& now = *fresh.plans[fresh_place].member;
  const TableReport& replanned = fresh.report.tables[fresh_place];

  Standing standing{now.name, StandingState::Moved, 0, statements.size()};
  if (now.reading.error || !fresh.roster.snapshot().looked_at(now.desired.name)) {
    standing.state = StandingState::Unreadable;
    standing.moved = {now.reading.error ? replanned.failures.back().message : "It was not read again."};
    return standing;
  }
  standing.moved = movement(plan.member->reading, now.reading, planned.roster.renames());
  for (const Change& change : replanned.planned ? replanned.changes : replanned.rejected_changes)
    standing.remaining.push_back(change.line());
  for (const Failure& failure : replanned.failures)
    standing.remaining.push_back(failure.code + ": " + failure.message);

  if (!replanned.planned) return standing;
  if (replanned.statements.empty()) {
    standing.state = StandingState::InSync;
    standing.applied = standing.total;
  } else if (replanned.statements == statements) {
    if (standing.moved.empty() && !replanned.failed()) standing.state = StandingState::Unmoved;
  } else {
    standing.applied =
        statements_shown(plan, statements, replanned, now.reading.table, planned.roster.renames());
    if (standing.applied > 0) standing.state = StandingState::Partial;
  }
  return standing;
}

std::string statement_mismatch(const SealedTable& saved, const SealedTable& replayed) {
  const auto [stored, compiled] = std::ranges::mismatch(saved.statements, replayed.statements);
  const auto shown = [](auto statement, const Strings& all) {
    return statement == all.end() ? "nothing" : in_quotes(*statement);
  };
  return fmt::format("{}: statement {} is {} in the plan, but its declarations and snapshot give {}",
                     saved.name, stored - saved.statements.begin() + 1, shown(stored, saved.statements),
                     shown(compiled, replayed.statements));
}

}  // namespace

std::vector<Standing> compare_runs(const Run& planned, const Run& fresh, const Strings& tables) {
  const std::set<std::string> wanted(tables.begin(), tables.end());
  std::map<std::string_view, std::size_t> fresh_places;
  for (std::size_t at = 0; at < fresh.plans.size(); ++at) fresh_places[fresh.report.tables[at].name] = at;

  std::vector<Standing> standings;
  for (std::size_t at = 0; at < planned.plans.size(); ++at) {
    const TableReport& table = planned.report.tables[at];
    if (wanted.empty() ? !table.has_changes() : !wanted.contains(table.name)) continue;
    standings.push_back(standing_of(planned, at, fresh, fresh_places.at(table.name)));
  }
  return standings;
}

std::vector<SealedTable> seal(const Run& run) {
  std::vector<SealedTable> tables;
  tables.reserve(run.plans.size());
  for (std::size_t at = 0; at < run.plans.size(); ++at) {
    const TableReport& table = run.report.tables[at];
    tables.push_back({table.name, fingerprint(run.plans[at].member->reading), table.statements});
  }
  return tables;
}

Strings mismatches(const std::vector<SealedTable>& saved, const std::vector<SealedTable>& replayed) {
  const auto [stored, planned] =
      std::ranges::mismatch(saved, replayed, {}, &SealedTable::name, &SealedTable::name);
  if (stored != saved.end() || planned != replayed.end()) {
    return {fmt::format("the plan lists {} where its declarations give {}",
                        stored == saved.end() ? "no table" : in_quotes(stored->name),
                        planned == replayed.end() ? "none" : in_quotes(planned->name))};
  }
  Strings lines;
  for (std::size_t at = 0; at < saved.size(); ++at) {
    if (saved[at].statements != replayed[at].statements)
      lines.push_back(statement_mismatch(saved[at], replayed[at]));
    if (saved[at].fingerprint != replayed[at].fingerprint)
      lines.push_back(saved[at].name + ": the fingerprint is not that of the table in the plan's snapshot");
  }
  return lines;
}

}  // namespace delta_engine
