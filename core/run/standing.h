#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/run/planner.h"

namespace delta_engine {

enum class StandingState : std::uint8_t { Unmoved, InSync, Partial, Moved, Unreadable };
inline constexpr std::string_view kStandingNames[] = {"unmoved", "in sync", "partial", "moved", "unreadable"};

/// Where a table stands, in a fresh read, against a plan made earlier.
struct Standing {
  std::string table;
  StandingState state;
  std::size_t applied = 0;
  std::size_t total = 0;
  Strings moved;
  Strings remaining;
};

/// For each of `tables`, or without any for each table that `planned` would change. Both runs are of the
/// same declarations and options.
std::vector<Standing> compare_runs(const Run& planned, const Run& fresh, const Strings& tables);

/// A table of a saved plan.
struct SealedTable {
  std::string name;
  std::string fingerprint;
  Strings statements;
};

std::vector<SealedTable> seal(const Run& run);

/// A line for each way in which a saved plan does not follow from its own declarations and snapshot.
Strings mismatches(const std::vector<SealedTable>& saved, const std::vector<SealedTable>& replayed);

}  // namespace delta_engine
