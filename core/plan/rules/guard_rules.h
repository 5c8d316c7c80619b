#pragma once

#include <string>

#include "core/plan/drift.h"
#include "core/plan/records.h"

namespace delta_engine {

/// Why a mask or a row filter keeps the fill from running, and the way out. Empty if none does.
std::string guard_obstacle(const TableDrift& drift, const FillColumn& fill);

Violations policies_must_be_read(const Drift& drift);
Violations policies_must_be_known(const ObservedObject& object);
Violations guards_must_not_clash(const TableDrift& drift);

}  // namespace delta_engine
