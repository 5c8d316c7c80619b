#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/model/expression.h"
#include "core/model/options.h"
#include "core/plan/actions.h"

namespace delta_engine {

/// What the rest of a run means for one table. Tables go by the full names that they have now.
struct Neighbours {
  /// The new names of those that the run renames. Keys follow their parent.
  std::map<std::string, ObjectId> renames;
  /// The primary keys that the run drops or replaces.
  std::map<std::string, const PrimaryKey*> leaving_keys;
  /// The foreign keys that make way for those, by table and lower-case name.
  std::set<std::pair<std::string, std::string>> making_way;
  /// By name: the schemas and catalogs whose tags the run manages.
  std::map<std::string, const DesiredObject*> schemas;
  /// By the name of a schema: the grants that it is declared with.
  std::map<std::string, Grants> schema_grants;
  /// Null if it is not known.
  const Caller* caller = nullptr;

  const ObjectId& parent_of(const ForeignKey& observed) const {
    const auto renamed = renames.empty() ? renames.end() : renames.find(observed.parent.full());
    return renamed == renames.end() ? observed.parent : renamed->second;
  }
  bool holds_leaving_key(const ForeignKey& observed) const {
    const auto key = leaving_keys.empty() ? leaving_keys.end() : leaving_keys.find(observed.parent.full());
    return key != leaving_keys.end() && same_set(key->second->columns, observed.referenced);
  }
};

/// Everything that sets a present object apart from its declaration, in diff order.
struct Drift {
  const DesiredObject& desired;
  const ObservedObject& observed;
  const Neighbours& neighbours;
  const PlanOptions& options;
  Actions actions;
  std::vector<Obstacle> obstacles;
  /// About what is no difference, and may look like one.
  Strings warnings;

  bool empty() const { return actions.empty() && obstacles.empty(); }

  template <typename Wanted>
  std::vector<const Wanted*> each() const {
    return all_of_type<Wanted>(list_of<Wanted>());
  }
  template <typename Wanted>
  bool has() const {
    return has_any<Wanted>(list_of<Wanted>());
  }

 private:
  template <typename Wanted>
  const auto& list_of() const {
    if constexpr (std::is_constructible_v<ActionKind, Wanted>) {
      return actions;
    } else {
      return obstacles;
    }
  }
};

/// It knows both of its objects as tables.
struct TableDrift : Drift {
  TableDrift(const DesiredTable& wanted, const ObservedTable& found, const Neighbours& others,
             const PlanOptions& chosen, Actions known = {})
      : Drift{wanted, found, others, chosen, std::move(known)}, desired(wanted), observed(found) {}

  const DesiredTable& desired;
  const ObservedTable& observed;

  /// An omitted `clustered_by` accepts what a schema's defaults turn on.
  bool clusters_automatically() const {
    return desired.clustering.automatic ||
           (observed.clustering.automatic && !desired.states(ObjectFact::Clustering));
  }
};

using AnyDrift = OneOf<Drift, Drift, TableDrift>;

}  // namespace delta_engine
