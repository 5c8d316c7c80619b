#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/text/strings.h"

namespace delta_engine {

/// An object's number in a graph.
using Place = std::size_t;

/// Why one object points at another.
enum class Link : std::uint8_t {
  /// Its foreign key refers to that table.
  Key,
  /// That table's foreign key must make way for its primary key.
  MakesWay,
  /// It lies in that schema.
  In,
  /// Its mask or row filter is that function.
  Policy,
  /// Its SQL names that object.
  Names,
  /// It is dropped, once that object no longer uses it.
  Frees
};

/// Each does what the ones before it do.
enum class Force : std::uint8_t {
  /// The other object bears on its plan.
  Informs,
  /// It does not run if the other fails.
  Blocks,
  /// It runs after the other.
  Orders
};

struct Edge {
  Link link;
  Place from, to;
  Force force;
  /// The catalog has this key or policy now.
  bool in_place = false;
  /// Of a key.
  Strings columns;
};

/// How a search follows an edge.
enum class Way : std::uint8_t { Never, Forward, Backward };

struct Reached {
  Place place;
  /// The nearest start that leads to it.
  Place start;
};

/// Every dependency between the objects of a run. Order, blocking, holding back, what `changed` takes in and
/// what a second read covers are all answered from it.
class Graph {
 public:
  Graph() = default;
  explicit Graph(std::size_t size) : from_(size), to_(size) {}

  void add(const Edge& edge);

  std::size_t size() const { return from_.size(); }
  const std::vector<Edge>& from(Place place) const { return from_[place]; }
  const std::vector<Edge>& to(Place place) const { return to_[place]; }

  /// The starts and all that they lead to, nearest first.
  std::vector<Reached> reach(const std::vector<Place>& starts,
                             const std::function<Way(const Edge&)>& way) const;

 private:
  std::vector<std::vector<Edge>> from_, to_;
};

}  // namespace delta_engine
