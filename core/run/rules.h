#pragma once

#include <string_view>
#include <vector>

#include "core/graph/constraint_names.h"
#include "core/run/object_plan.h"

namespace delta_engine {

/// The rules of a round judge an object only if it has passed every earlier round.
enum class Round : std::uint8_t {
  /// It takes the place of the laws when only notes are to change.
  Stamp,
  /// It is the only round for an object that is retired, until the rehearsal.
  Retirement,
  /// Whether its declaration may act on it at all.
  Laws,
  /// Whether its differences can be closed safely.
  Safety,
  /// Whether the platform will take the script.
  Script,
  /// The same, where the Python package sends it all the same.
  Forecasts,
  Counts,
  Rehearsal,
  Exposure
};

struct Stoppage;

/// What a rule may look at.
struct Case {
  const Estate& estate;
  Place place;
  const ObjectPlan& plan;
  ObjectReport& report;
  /// Each of these is null outside the rounds that have it, and the first for a new object too.
  const AnyDrift* drift = nullptr;
  const ConstraintNames* key_names = nullptr;
  std::span<const Hazard> hazards;
  const ProbeAnswer* counts = nullptr;
  const Strings* left_by_rehearsal = nullptr;
  const Stoppage* stoppage = nullptr;
};

/// Adds the round's failures to the case's report, and says whether it passed.
bool judge(Round round, const Case& subject);

std::vector<std::string_view> rule_names();

}  // namespace delta_engine
