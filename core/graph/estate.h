#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/graph/graph.h"
#include "core/model/query.h"
#include "core/model/snapshot.h"
#include "core/plan/drift.h"
#include "core/plan/history/rounds.h"
#include "core/plan/rows/conversion.h"

namespace delta_engine {

/// A declared object beside what the catalog has for it.
struct ManagedObject {
  Desired desired;
  /// One that is not selected is neither read nor planned.
  bool is_selected = false;
  /// Of the SQL that defines it.
  std::optional<Query> query;
  /// Of the former name, if only that one exists.
  Reading reading;
  /// A former name that is in use beside the one that was read.
  std::optional<ObjectId> rival;
  Boxed<Interruption> interruption;
  /// Of a table that has hints, or notes of any.
  Boxed<History> history;
  HintWork hint_work;
  /// The rounds that its plan begins with, each as if it were declared so, and the table as they leave it.
  std::vector<ManagedObject> earlier;
  Boxed<Observed> caught_up;
  /// The live columns that `extra_columns: ignore` leaves alone. They are added to `desired` as they are.
  Identifiers ignored_columns;
  /// Of one that is dropped: the keys of the objects that use it now.
  std::set<std::string> users;
  /// Objects share this number when each waits for the other, directly or not.
  std::size_t cycle = 0;

  /// Null for another kind.
  const DesiredTable* table() const { return desired.as<DesiredTable>(); }
  /// As it is, once what an interrupted apply left is cleared up. Null if it is not present.
  const Observed* found() const { return interruption ? &interruption->settled : reading.object; }
  /// What its declaration is compared with.
  const Observed* settled() const { return caught_up ? &*caught_up : found(); }
  bool is_half_changed() const { return interruption || (history && history->is_unsettled); }
  const ObservedTable* settled_table() const {
    return settled() == nullptr ? nullptr : settled()->as<ObservedTable>();
  }
  /// Of a table that is to be created: the keys of its name and its former ones.
  Strings vacant_names() const;
  /// Whether the run is to drop it, and to create it.
  bool leaves() const;
  bool is_new() const { return reading.absent() && !deferred() && !desired->is_retired(); }
  bool deferred() const { return reading.absent() && desired->scope != Scope::Full; }
};

/// The declared objects and their graph. The selected ones have the first places, in the order in which they
/// run. It points into the snapshot.
class Estate {
 public:
  Estate(std::vector<Desired> declared, const Snapshot& snapshot, PlanOptions options);
  Estate(const Estate&) = delete;
  Estate& operator=(const Estate&) = delete;
  ~Estate() = default;

  const ManagedObject& operator[](Place place) const { return objects_[place]; }
  const std::vector<ManagedObject>& all() const { return objects_; }
  std::span<const ManagedObject> selected() const { return std::span(objects_).first(selected_); }
  const Graph& graph() const { return graph_; }
  const Snapshot& snapshot() const { return *snapshot_; }
  const PlanOptions& options() const { return options_; }
  const Neighbours& neighbours() const { return neighbours_; }

  std::optional<Place> find(const ObjectId& name) const;
  /// Of a selected object only.
  std::optional<Place> place_of(const ObjectId& name) const;
  /// Of what another estate declares as `object`: under that name, or else the former one.
  std::optional<Place> earlier_place_of(const Desired& object) const;

  /// Whether the table has this declared key, and the run leaves it there.
  bool stays_in_place(const ManagedObject& object, const ForeignKey& key) const;
  /// For an object that is present.
  AnyDrift drift_of(const ManagedObject& object) const;

 private:
  void observe(ManagedObject& object);
  void find_users();
  void pair_with_observed_parent(const ManagedObject& object, ForeignKey& key) const;
  void find_keys_that_make_way(std::vector<Edge>& edges);
  void find_links(std::vector<Edge>& edges) const;
  void arrange(std::vector<Edge> edges);

  const Snapshot* snapshot_;
  PlanOptions options_;
  std::vector<ManagedObject> objects_;
  std::size_t selected_ = 0;
  /// By key.
  std::unordered_map<std::string, Place> places_;
  Graph graph_;
  Neighbours neighbours_;
};

}  // namespace delta_engine
