#pragma once

#include <optional>
#include <vector>

#include "core/run/object_plan.h"

// Counts that tell beforehand how a plan would fare on the rows.
namespace delta_engine {

/// For the accepted plan at `place`, if it has anything to count.
std::optional<ProbeQuery> probe_of(const Estate& estate, const std::vector<ObjectPlan>& plans, Place place);

/// The query's probes with their counts.
std::vector<Probe> read_counts(const ProbeQuery& query, const ProbeAnswer& answer);

Violations probe_must_answer(const ProbeQuery& query, const ProbeAnswer& answer);
/// Of one that fails.
std::string refusal_of(const Probe& probe);

}  // namespace delta_engine
