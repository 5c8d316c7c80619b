#pragma once

#include "core/plan/actions.h"

namespace delta_engine {

/// The table as the catalog would show it after the sorted actions. `observed` is null for a new table.
/// What the actions mean for other tables is left to `project_run`.
ObservedTable project(const ObservedTable* observed, const Actions& actions);

}  // namespace delta_engine
