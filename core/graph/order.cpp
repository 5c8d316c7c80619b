#include "core/graph/order.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace delta_engine {
namespace {

/// For each place, those that it points at.
using ParentLists = std::vector<std::vector<Place>>;

std::vector<std::size_t> finishing_order(const ParentLists& parents) {
  std::vector<std::size_t> finished;
  std::vector<bool> seen(parents.size());
  // An object, and how many of its parents have been taken.
  std::vector<std::pair<std::size_t, std::size_t>> stack;
  const auto enter = [&](std::size_t object) {
    if (!seen[object]) stack.emplace_back(object, 0);
    seen[object] = true;
  };
  for (std::size_t root = 0; root < parents.size(); ++root) {
    for (enter(root); !stack.empty();) {
      auto& [object, taken] = stack.back();
      if (taken < parents[object].size()) {
        enter(parents[object][taken++]);
      } else {
        finished.push_back(object);
        stack.pop_back();
      }
    }
  }
  return finished;
}

}  // namespace

RunOrder order_of(std::size_t size, std::span<const Edge> edges) {
  ParentLists parents(size);
  for (const Edge& edge : edges) {
    if (edge.force == Force::Orders) parents[edge.from].push_back(edge.to);
  }
  constexpr std::size_t kUnplaced = SIZE_MAX;
  // Children come out in descending order, as the listing of a cycle wants them.
  ParentLists children(parents.size());
  for (std::size_t object = parents.size(); object-- > 0;) {
    sort_by(parents[object]);
    for (const std::size_t parent : parents[object]) children[parent].push_back(object);
  }

  RunOrder order{.component = std::vector<std::size_t>(parents.size(), kUnplaced)};
  const std::vector<std::size_t> finished = finishing_order(parents);
  for (std::size_t place = finished.size(); place-- > 0;) {
    if (order.component[finished[place]] != kUnplaced) continue;
    order.component[finished[place]] = place;
    for (std::vector<std::size_t> stack{finished[place]}; !stack.empty();) {
      const std::size_t object = stack.back();
      stack.pop_back();
      order.places.push_back(object);
      for (const std::size_t child : children[object]) {
        if (order.component[child] != kUnplaced) continue;
        order.component[child] = place;
        stack.push_back(child);
      }
    }
  }
  sort_by(order.places, [&](std::size_t object) { return order.component[object]; });
  return order;
}

}  // namespace delta_engine
