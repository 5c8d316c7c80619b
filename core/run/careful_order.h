#pragma once

#include <map>
#include <vector>

#include "core/access/exposure.h"
#include "core/run/steps.h"

namespace delta_engine {

/// A statement that no order makes safe.
struct Stoppage {
  Stage stage;
  /// What it would show.
  std::string leak;
  /// An object that is not as declared, and that the run leaves so.
  std::optional<Place> cause;

  /// The leak, its cause, and the way out.
  std::string explain(const Estate& estate) const;
};

/// Rehearses who can read what after each statement. One that would show too much is put off until it does
/// not. One that can show more waits for the earlier ones that it counts on, so that neither a failure nor
/// another interleaving shows more than the rehearsal did.
///
/// The steps are sound only if it gives no stoppage.
std::map<Place, Stoppage> order_carefully(const Estate& estate, const std::vector<ObjectPlan>& plans,
                                          std::vector<StepWork>& steps, Report& report);

/// By place, the names of the objects that decide who can read what its statements open.
std::map<Place, std::vector<ObjectId>> relied_on(const Estate& estate, const std::vector<ObjectPlan>& plans);

/// Whether any statement may let someone read more. If none does, the order needs no care.
bool may_show_more(const Estate& estate, const std::vector<ObjectPlan>& plans);

}  // namespace delta_engine
