#pragma once

#include <map>
#include <string>

#include "core/access/sight.h"
#include "core/graph/constraint_names.h"
#include "core/graph/view_follower.h"
#include "core/run/object_plan.h"

namespace delta_engine {

/// Diffs, judges and compiles one object at a time, in run order.
class ObjectPlanner {
 public:
  explicit ObjectPlanner(const Estate& estate)
      : estate_(estate), key_names_(estate.snapshot()), views_(estate) {}

  /// `plan` says which object it is.
  ObjectReport plan(Place place, ObjectPlan& plan);

 private:
  bool retire(Place place, ObjectPlan& plan, ObjectReport& report);
  bool accept_rounds(Place place, ObjectPlan& plan, ObjectReport& report);
  /// Its actions are numbered on from `last_id`.
  bool accept(Place place, ObjectPlan& plan, ObjectReport& report, ActionId& last_id);

  const Estate& estate_;
  ConstraintNames key_names_;
  ViewFollower views_;
  /// Few plans need it.
  std::optional<Sight> sight_;
};

}  // namespace delta_engine
