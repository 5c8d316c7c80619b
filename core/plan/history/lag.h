#pragma once

#include "core/plan/history/history.h"

namespace delta_engine {

/// Fits a hint to a table that is not as it was when the hint was written. `round` is the declaration that
/// carries the hint out.
struct Lag {
  const History& history;
  /// The file's.
  const DesiredTable& last;
  /// As the rounds so far leave it.
  const ObservedTable& table;

  /// The table may have had a later rename from another branch.
  Hint in_present_names(Hint hint) const;
  /// A hint that was recorded late, or on another branch, may call a column by a name that a later entry
  /// gives it, or that an earlier one took from it.
  ColumnPath as_named_in(const DesiredTable& round, const ColumnPath& path, std::size_t entry) const;
  /// Whether the hint gives values to a column that this target has never had. Elsewhere that was added
  /// empty.
  bool fills_from_nothing(const Hint& hint, const DesiredTable& round) const;
  /// Changes that needed no hint left no entry, so this target may not have had them yet.
  std::string expression_of(const Hint& hint, const DesiredTable& round) const;

 private:
  bool has_column(const Hint& hint, const DesiredTable& round) const;
  /// Whether the path leads to a field that the file knows of, and that this target has not been given.
  bool lacks_field(const Column& live, ColumnPath path, const Column* declared, std::size_t entry) const;
};

}  // namespace delta_engine
