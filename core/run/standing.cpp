#include "core/run/standing.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/run/table_facts.h"

namespace delta_engine {
namespace {

Standing standing_of(const Member& then, const TableReport& planned, const Member& now, const TableReport& fresh, const Snapshot& snapshot) {
  Standing standing{planned.name, StandingState::Moved, 0, planned.statements.size()};
  if (now.reading.error || !snapshot.looked_at(now.desired.name)) {
    standing.state = StandingState::Unreadable;
    standing.moved = {now.reading.error ? fresh.failures.back().message : "It was not read again."};
    return standing;
  }
  standing.moved = movement(then.reading, now.reading);
  for (const Change& change : fresh.planned ? fresh.changes : fresh.rejected_changes) standing.remaining.push_back(change.line());
  for (const Failure& failure : fresh.failures) standing.remaining.push_back(failure.code + ": " + failure.message);

  const Strings& left = fresh.statements;
  if (!fresh.planned) return standing;
  if (left.empty()) {
    standing.state = StandingState::InSync;
    standing.applied = standing.total;
  } else if (left == planned.statements) {
    if (standing.moved.empty() && !fresh.failed()) standing.state = StandingState::Unmoved;
  } else if (left.size() < standing.total && std::equal(left.rbegin(), left.rend(), planned.statements.rbegin())) {
    standing.state = StandingState::Partial;
    standing.applied = standing.total - left.size();
  }
  return standing;
}

std::string statement_mismatch(const SealedTable& saved, const SealedTable& replayed) {
  const auto [stored, compiled] = std::ranges::mismatch(saved.statements, replayed.statements);
  const auto shown = [](auto statement, const Strings& all) { return statement == all.end() ? "nothing" : in_quotes(*statement); };
  return fmt::format("{}: statement {} is {} in the plan, but its declarations and snapshot give {}", saved.name, stored - saved.statements.begin() + 1, shown(stored, saved.statements), shown(compiled, replayed.statements));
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
    const std::size_t place = fresh_places.at(table.name);
    standings.push_back(standing_of(*planned.plans[at].member, table, *fresh.plans[place].member, fresh.report.tables[place], fresh.roster.snapshot()));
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
  const auto [stored, planned] = std::ranges::mismatch(saved, replayed, {}, &SealedTable::name, &SealedTable::name);
  if (stored != saved.end() || planned != replayed.end()) {
    return {fmt::format("the plan lists {} where its declarations give {}", stored == saved.end() ? "no table" : in_quotes(stored->name), planned == replayed.end() ? "none" : in_quotes(planned->name))};
  }
  Strings lines;
  for (std::size_t at = 0; at < saved.size(); ++at) {
    if (saved[at].statements != replayed[at].statements) lines.push_back(statement_mismatch(saved[at], replayed[at]));
    if (saved[at].fingerprint != replayed[at].fingerprint) lines.push_back(saved[at].name + ": the fingerprint is not that of the table in the plan's snapshot");
  }
  return lines;
}

}  // namespace delta_engine
