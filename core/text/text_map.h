#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace delta_engine {

/// Tags, properties or checks, in the order in which they were written. They are few, so it is a list.
class TextMap {
 public:
  struct Entry {
    std::string key, value;
  };

  const std::string* find(std::string_view key) const {
    const auto entry = std::ranges::find(entries_, key, &Entry::key);
    return entry == entries_.end() ? nullptr : &entry->value;
  }
  /// Empty for a key that is not there.
  std::string_view value(std::string_view key) const {
    const std::string* found = find(key);
    return found == nullptr ? std::string_view() : *found;
  }
  bool has(std::string_view key) const { return find(key) != nullptr; }

  void set(std::string_view key, std::string value) {
    const auto entry = std::ranges::find(entries_, key, &Entry::key);
    if (entry == entries_.end()) {
      entries_.push_back({std::string(key), std::move(value)});
    } else {
      entry->value = std::move(value);
    }
  }
  void erase(std::string_view key) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.key == key; });
  }

  TextMap sorted() const {
    TextMap copy = *this;
    std::ranges::sort(copy.entries_, {}, &Entry::key);
    return copy;
  }

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  auto size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }

 private:
  std::vector<Entry> entries_;
};

}  // namespace delta_engine
