#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/model/snapshot.h"
#include "core/plan/diff.h"

namespace delta_engine {

/// A declared table beside what the catalog has for it.
struct Member {
  DesiredTable desired;
  std::string name;
  /// Of the former name, if only that one exists.
  Reading reading;
  bool both_names_exist = false;

  bool deferred() const { return reading.absent() && desired.scope != Scope::Full; }
};

/// The selected tables of a run, in order of name. It points into the snapshot.
class Roster {
 public:
  Roster(std::vector<DesiredTable> tables, const Snapshot& snapshot, const Selection& selection);

  const std::vector<Member>& members() const { return members_; }
  std::optional<std::size_t> place_of(const TableName& name) const;
  const Snapshot& snapshot() const { return *snapshot_; }
  const TableRenames& renames() const { return renames_; }

  /// For a member that is present.
  Drift drift_of(const Member& member) const;

 private:
  void pair_with_observed_parent(const Member& member, ForeignKey& key) const;

  const Snapshot* snapshot_;
  std::vector<Member> members_;
  std::unordered_map<std::string, std::size_t> places_;
  TableRenames renames_;
};

}  // namespace delta_engine
