#pragma once

#include <vector>

#include "core/apply/outcome.h"
#include "core/json/json.h"
#include "core/json/writer.h"

namespace delta_engine {

/// Version 2 of the Python package's report, with further keys beside its own.
void write_report(JsonWriter& json, const Report& report);

/// Reads what `write_report` wrote. Each of these throws `InvalidInput`.
Report read_report(Json document);
std::vector<Outcome> read_outcomes(Json document);

std::optional<ProbeAnswers> read_probed(Json document);

}  // namespace delta_engine
