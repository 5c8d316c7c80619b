#pragma once

#include <set>

#include "core/plan/drift.h"
#include "core/plan/history/hint.h"

// A table has one note for each hint: ORDER,STATE,KIND,PATH,TEXT,TYPE,FLAGS, with users' text in hex.
namespace delta_engine {

/// Those that the table has had or begun, in that order.
Hints noted_hints(const ObservedTable& table);

/// A new table has had every hint of its file.
TextMap notes_of_new_table(const DesiredTable& table);

/// The notes that one round of a plan has to keep.
struct HintWork {
  /// The hints that it carries out, unless they have nothing to do.
  Hints due;
  /// Those that the table has had, and has no note of yet.
  Hints unnoted;
  /// The keys of notes that go at the start, and those that go once the drops are made.
  Strings void_notes, outdated_notes;
  /// Otherwise a plan that changes no column writes no note, so that it can be empty.
  bool must_settle = false;
  /// For a drop that no hint asked for.
  std::int64_t order = 1;
};

/// Tells whether a hint brings about any of a drift's actions.
class HintEffects {
 public:
  explicit HintEffects(const TableDrift& drift);
  bool acts(const Hint& hint) const;

 private:
  const TableDrift& drift_;
  std::set<std::string> renamed_, dropped_;
};

/// A hint is noted as begun before it acts, and as had afterwards. In between, the table itself shows whether
/// it has acted: see history.cpp.
void leave_hint_notes(TableDrift& drift, const HintWork& work);

}  // namespace delta_engine
