#pragma once

#include <string>

#include "core/model/snapshot.h"
#include "core/plan/diff.h"

// What counts as movement. Saved plans store fingerprints, so these facts and their spelling are part of
// the format: a new fact may be added only for tables that have it and could not have been saved before.
namespace delta_engine {

/// Leaves out what the platform updates by itself.
std::string fingerprint(const Reading& reading);

/// A line for each fact that differs. A key has not moved by following its parent through one of `renames`.
Strings movement(const Reading& before, const Reading& after, const TableRenames& renames);

/// Whether a projected table and one that was read agree, but for the protocol, which projection does not
/// follow.
bool looks_like(const ObservedTable& projected, const ObservedTable& read, const TableRenames& renames);

}  // namespace delta_engine
