#pragma once

#include <set>
#include <string>

#include "core/graph/view_follower.h"

// What a plan needs beyond its first read, given what that found.
namespace delta_engine {

/// The kinds of fact that can make a difference to this table's plan.
Lookups needed_lookups(const AnyDrift& drift);

/// Facts that cost a request of their own, by table.
struct Details {
  std::set<std::string> expressions, rely, properties;
  /// The tables for which the catalog's listing is not proof enough.
  std::set<std::string> described;
  /// The keys of the functions that are replaced, whose access and users are needed.
  std::set<std::string> functions;
  /// Those of whom a plan must know whether the caller is one, or is in one.
  std::set<std::string> principals;
  /// The keys of the objects whose policies by tag are needed, and the new schema of each that moves.
  std::set<std::string> policies;
  TextMap destinations;
  /// The keys of the objects of which it must know what the caller may do with them.
  std::set<std::string> rights;
  /// By key: the objects, selected or not, that decide who can read what the plan opens.
  std::map<std::string, Extras> objects;
  /// The tables to create, which another may have been renamed from, and all else that their catalogs
  /// declare.
  std::set<std::string> vacant, declared;
};

class DetailFinder {
 public:
  DetailFinder(const Estate& estate, Details& details);

  void add_facts();
  /// `counts_all` says that the run also counts what an apply need not.
  void add_policies(bool counts_all);
  /// Only where a want of rights would show when harm is done, or would never pass.
  void add_rights();
  void add_objects();
  /// A listing may only show that a table has nothing to do.
  void add_descriptions();
  void add_vacancies();

 private:
  /// That of its own round first. None if it is not present.
  const std::vector<AnyDrift>& drifts_of(const ManagedObject& object) const;

  const Estate& estate_;
  Details& details_;
  const ViewFollower views_;
  std::vector<std::vector<AnyDrift>> drifts_;
};

/// All that the snapshot's tables may have.
Details possible_details(const Snapshot& snapshot);

}  // namespace delta_engine
