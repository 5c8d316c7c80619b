#pragma once

#include <string>

#include "core/model/snapshot.h"

// What counts as movement. Saved plans store fingerprints, so these facts and their spelling are part of
// the format: a new fact may be added only for tables that have it and could not have been saved before.
namespace delta_engine {

/// Leaves out what the platform updates by itself.
std::string fingerprint(const Reading& reading);

/// A line for each fact that differs.
Strings movement(const Reading& before, const Reading& after);

}  // namespace delta_engine
