#pragma once

#include "core/run/rules.h"

// Dropping what is retired.
namespace delta_engine {

/// What the drop costs, and whether it can be undone.
std::vector<Hazard> retirement_hazards(const Estate& estate, const ManagedObject& object);
Strings retirement_warnings(const ManagedObject& object);
/// The statements that bring back what can be brought back of an object that is dropped.
Strings statements_to_recover(const Estate& estate, const ManagedObject& object);

/// Neither a declaration nor anything that the run leaves in the catalog may use it.
Violations retired_must_be_unused(const Case& subject);
/// It must be known to be the one that was retired.
Violations retired_must_be_the_same(const Case& subject);
/// `retired` is consent enough only to what can be undone.
Violations lasting_loss_needs_consent(const Case& subject);

}  // namespace delta_engine
