#pragma once

#include "core/json/json.h"
#include "core/model/options.h"

namespace delta_engine {

/// Throws `InvalidInput`.
PlanOptions read_options(Json document);

}  // namespace delta_engine
