#pragma once

#include <optional>
#include <set>

#include "core/plan/history/hint.h"

namespace delta_engine {

/// A file's hints, held against those that its table has had.
struct History {
  History(const DesiredTable& desired, const ObservedTable& table);

  /// What the column that had this name after `entry` is called once the later renames are made, or only
  /// those that the table has had. Nothing if it is dropped.
  std::optional<Identifier> last_name(Identifier name, std::size_t entry) const;
  Identifier present_name(Identifier name, std::size_t entry) const;

  /// The file's, each with its state.
  Hints hints;
  /// The table's, in the words of their time, and those of them that the file lacks.
  Hints noted, lacking;
  Kinship kinship;
  /// That of the inline hints.
  std::size_t last_entry;
  /// The keys of notes of the first version that say that an apply is under way.
  Strings first_notes;
  /// Some note says that an apply has begun a hint.
  bool is_unsettled = false;
  /// For the next hint that runs.
  std::int64_t next_order = 1;

 private:
  const Hint* next_to_free(const Identifier& name, std::size_t entry, const Hint* after) const;

  /// Each column name that a hint sets free, with that hint's place.
  std::set<std::pair<std::string, std::size_t>> freeing_;
};

/// The full names that the table has had a rename from.
Strings names_before(const ObservedTable& table);
bool had_one_of(const ObservedTable& table, const std::set<std::string>& names);

}  // namespace delta_engine
