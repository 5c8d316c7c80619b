#pragma once

#include <vector>

#include "core/plan/actions.h"
#include "core/report/report.h"

namespace delta_engine {

/// What the report says of an action: one record, or several for a new table or a commented new column.
std::vector<Change> describe(const Action& action);
std::vector<Change> describe(const Finding& finding);

}  // namespace delta_engine
