#pragma once

#include <list>
#include <memory>
#include <stdexcept>
#include <unordered_map>

#include "core/model/data_type.h"

namespace delta_engine {

/// Finds, adds and drops a table's columns or a struct's fields, each in constant time. The items stay where
/// they are, and new ones go to the end, until `settle` puts them in order.
class Siblings {
 public:
  template <typename Item>
  Item* find(std::vector<Item>& items, const Identifier& name) {
    while (seen_ < items.size()) enter(items[seen_].name, order_.end());
    const auto found = places_.find(name.key());
    return found == places_.end() ? nullptr : &items[found->second->at];
  }

  /// Without `after` it goes first, or last.
  template <typename Item>
  Item& add(std::vector<Item>& items, Item item, const std::optional<Identifier>& after, bool first) {
    if (find(items, item.name) != nullptr)
      throw std::logic_error(in_quotes(item.name.text()) + " is added twice");
    const auto end = first ? order_.begin() : order_.end();
    enter(item.name, after ? std::next(places_.at(after->key())) : end);
    return items.emplace_back(std::move(item));
  }

  // These three are for a name that `find` has found.
  void rename(const Identifier& from, const Identifier& to) { places_[to.key()] = leave(from); }
  void drop(const Identifier& name) { order_.erase(leave(name)); }
  Siblings& inside(const Identifier& name) {
    std::unique_ptr<Siblings>& fields = places_.at(name.key())->inside;
    if (!fields) fields = std::make_unique<Siblings>();
    return *fields;
  }

  template <typename Item>
  void settle(std::vector<Item>& items) {
    if (seen_ == 0) return;
    find(items, {});
    std::vector<Item> ordered;
    ordered.reserve(order_.size());
    for (const auto& [at, inside] : order_) {
      Item& item = ordered.emplace_back(std::move(items[at]));
      if (inside) inside->settle(item.type.fields);
    }
    items = std::move(ordered);
    *this = {};
  }

 private:
  struct Entry {
    std::size_t at;
    std::unique_ptr<Siblings> inside;
  };
  using Position = std::list<Entry>::iterator;

  void enter(const Identifier& name, Position before) {
    places_[name.key()] = order_.insert(before, {seen_++});
  }
  Position leave(const Identifier& name) { return places_.extract(name.key()).mapped(); }

  std::list<Entry> order_;
  std::unordered_map<std::string, Position> places_;
  std::size_t seen_ = 0;
};

}  // namespace delta_engine
