#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/graph/estate.h"
#include "core/plan/action_order.h"
#include "core/plan/rules/acceptances.h"
#include "core/run/report.h"

namespace delta_engine {

struct ProbeQuery {
  /// It gives one row of counts, and no value.
  std::string sql;
  /// Without their counts. `fails` says whether a single row would fail the table.
  std::vector<Probe> probes;
  /// Whether an apply must run it first.
  bool required = false;
  /// The expressions in it that the user wrote.
  Strings expressions;
  /// A mask or row filter may stand between it and the rows.
  bool sees_part = false;

  /// The number of rows, and then one for each probe.
  Strings columns() const;
};

struct Statement {
  std::string sql;
  Purpose purpose;
  /// Its actions end at this place of the script.
  std::size_t end;
};

struct ObjectPlan {
  const ManagedObject* object;
  /// Null if the base has none.
  const ManagedObject* at_base = nullptr;
  /// Of a table that is absent: where a rename that the files lack has taken it, if anywhere.
  const ObjectId* renamed_to = nullptr;
  /// One for each earlier round of the object. Their scripts are moved into this plan's.
  std::vector<ObjectPlan> earlier;
  /// What would close the gap after those, as it is reported. It is sorted unless a law or a safety rule
  /// refused it.
  Actions changes;
  /// What runs, and its statements, with any that are held back. Both are empty unless the plan was accepted.
  Actions script;
  std::vector<Statement> statements;
  /// If it has anything to count.
  std::optional<ProbeQuery> probe;

  Acceptances acceptances(const Estate& estate) const {
    Acceptances accepted(object->desired, object->settled(), changes, estate.options(),
                         estate.snapshot().cannot);
    if (at_base != nullptr && at_base->settled() != nullptr && !at_base->desired->accepted.empty())
      accepted.compare_with_base(*estate.drift_of(*at_base));
    return accepted;
  }
  /// With those of the earlier rounds.
  Actions all_changes() const {
    Actions all;
    for (const ObjectPlan& round : earlier) all.insert(all.end(), round.changes.begin(), round.changes.end());
    all.insert(all.end(), changes.begin(), changes.end());
    return all;
  }
  /// The place of the first statement that is of this stage or a later one.
  std::size_t start_of(Stage stage) const {
    const auto is_earlier = [&](const Statement& statement) {
      return stage_of(script[statement.end - 1]) < stage;
    };
    return static_cast<std::size_t>(std::ranges::partition_point(statements, is_earlier) -
                                    statements.begin());
  }
  /// The actions of the statements from `first` up to `end`.
  std::span<const Action> actions_of(std::size_t first, std::size_t end) const {
    const auto done_before = [&](std::size_t statement) {
      return statement == 0 ? 0 : statements[statement - 1].end;
    };
    return std::span(script).subspan(done_before(first), done_before(end) - done_before(first));
  }
};

}  // namespace delta_engine
