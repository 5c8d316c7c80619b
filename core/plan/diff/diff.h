#pragma once

#include <variant>

#include "core/model/facts.h"
#include "core/plan/drift.h"

namespace delta_engine {

/// A kind of fact that was not read is compared only as far as the table shows it.
AnyDrift diff(const Desired& desired, const Observed& observed, const Neighbours& neighbours,
              const PlanOptions& options);

/// The actions that make an absent object.
Actions creation(const Desired& desired);
/// Adds to those what keeps the table in sync whatever the platform respells or turns on.
void allow_for_platform(Actions& creation, const Conventions& conventions);

/// The features that the table's columns need.
std::vector<Feature> needed_features(const Table& table);

using Fact = std::variant<ObjectFact, ColumnFact>;

/// The fact whose comparison gives the action. A note is about none.
std::optional<Fact> fact_of(const Action& action);
Fact fact_of(const Obstacle& obstacle);

/// Whether a retirement covers the object. One of unknown age counts, and is then refused.
bool is_due(const DesiredObject& retired, const ObservedObject& observed);

}  // namespace delta_engine
