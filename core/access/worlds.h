#pragma once

#include <array>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/graph/estate.h"

namespace delta_engine {

/// The catalog before the run, as a rehearsal has left it so far, and as the declarations would have it,
/// selected or not.
enum class World : std::uint8_t { Before, Now, Declared };

/// An object in one world.
struct Version {
  /// Null if it is absent.
  std::shared_ptr<const Observed> object;
  /// By a column's name, the name that it had before the run. It is empty for a new column, which holds
  /// nothing to protect, unless a policy comes with it: then it is `+` and its name.
  std::map<std::string, std::string> origins;
  /// The origins of the columns that have lost a field or had their values rewritten, which may be to hide
  /// some.
  std::set<std::string> cleaned;

  std::string origin_of(const Identifier& column) const;
  Version after(std::span<const Action> actions) const;
};

/// The declared objects, in their places of the estate, and all that they name, in each world.
class Worlds {
 public:
  struct Node {
    ObjectId name;
    /// Null if it is not declared.
    const ManagedObject* declared = nullptr;
    const Observed* live = nullptr;
    /// It is taken to lack its declared masks and filter, and its SQL is not known.
    bool is_unread = false;

    bool hides_its_sql() const { return live != nullptr && (*live)->unread.has(Lookup::Definition); }
  };

  explicit Worlds(const Estate& estate);

  const Node& operator[](Place place) const { return nodes_[place]; }
  /// It has the links of every world.
  const Graph& graph() const { return graph_; }
  /// It stands for what cannot be followed, and names each table that has a mask or filter.
  Place unknown() const { return unknown_; }

  /// The one that it is in, the one that it moves to, and its catalog if that is declared.
  std::vector<Place> schemas_of(Place place) const;
  bool has_principals() const { return !estate_.snapshot().cannot.has(Ability::Access); }

  const Version& version(World world, Place place);
  const Observed* object(World world, Place place) { return version(world, place).object.get(); }
  /// Of the object that has this name in that world.
  std::optional<Place> find(World world, const ObjectId& name);
  /// What the object's SQL names in that world. For SQL that cannot be followed, `unknown` is among them.
  std::vector<Place> sources(World world, Place place);
  /// The name that a table or column had before the run.
  const std::string& former_name(const std::string& name) const;

  void set(World world, Place place, Version version);

 private:
  Place place_of(const ObjectId& name);
  void look_up(Node& node) const;
  void link(Place place, std::vector<Edge>& edges);
  std::vector<ObjectId> names_in(const std::string& sql) const;

  const Estate& estate_;
  std::vector<Node> nodes_;
  std::map<std::string, Place> places_;
  std::map<std::string, std::string> former_names_;
  std::array<std::map<Place, Version>, 3> versions_;
  Graph graph_;
  Place unknown_;
};

}  // namespace delta_engine
