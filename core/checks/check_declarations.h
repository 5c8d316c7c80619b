#pragma once

#include <optional>

#include "core/documents/declarations.h"
#include "core/model/options.h"
#include "core/model/snapshot.h"

namespace delta_engine {

/// Adds every problem that needs no catalog, and pairs each foreign key with its declared parent's key.
void check_declarations(Declarations& declarations);

/// Throws `InvalidInput` with every problem, if there is one. Without a snapshot, a broken platform limit
/// is listed beside other problems but is not enough, since the live table may excuse it.
void refuse_unless_valid(const Declarations& declarations, const Snapshot* snapshot,
                         const PlanOptions& options);

/// Adds a problem for each selected table that is outside the catalogs which may be changed.
void check_catalogs(Declarations& declarations, const PlanOptions& options);
/// Nothing is retired in the future. Without a moment for `now`, that is not checked.
void check_moments(Declarations& declarations, std::string_view now);

/// The parent's columns for a foreign key that does not name them, if they follow from its primary key.
std::optional<Identifiers> infer_referenced(const Identifiers& columns, const Table& parent);

/// Puts problems in order of table, and drops those that only follow from an earlier one.
void tidy_problems(Problems& problems);

/// An entry of the declarations, by its list and its place there.
using EntryPlace = std::pair<ObjectKind, std::size_t>;
std::optional<EntryPlace> entry_of(const Problem& problem);

}  // namespace delta_engine
