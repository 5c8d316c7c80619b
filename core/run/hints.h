#pragma once

#include "core/graph/estate.h"
#include "core/run/report.h"

// What becomes of `renamed_from`, `dropped_columns` and `accept` over time: they are spent, or a revert
// removes them.
namespace delta_engine {

/// Refuses a new table whose data is under the name that a rename gave it.
Violations table_rename_must_be_taken_back(const ObjectId* renamed_to, const Snapshot& snapshot);

/// Warns of each new table that has the columns of one that is no longer declared.
void question_new_tables(const Estate& estate, const Estate& base, Report& report);

/// Adds the hints that do nothing on this table, and warns of each new column that was meant to hold data.
void review_hints(const TableDrift& drift, const ManagedObject& object, ObjectReport& report);
/// Warns of each entry of `accept` that seems to be misspelt.
void review_acceptances(const ManagedObject& object, const Drift& drift, ObjectReport& report);

}  // namespace delta_engine
