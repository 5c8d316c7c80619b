#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace delta_engine {

using Strings = std::vector<std::string>;
using Words = std::span<const std::string_view>;

template <typename Range, typename Show = std::identity>
std::string join(const Range& items, std::string_view separator = ", ", Show show = {}) {
  std::string joined;
  bool first = true;
  for (const auto& item : items) {
    if (!first) joined += separator;
    joined += std::invoke(show, item);
    first = false;
  }
  return joined;
}

template <typename Range, typename Item>
bool contains(const Range& items, const Item& item) {
  return std::find(std::begin(items), std::end(items), item) != std::end(items);
}

/// The places from 0 to `size`, in the order that `less` gives them. Equal ones keep their order.
std::vector<std::size_t> sorted_places(std::size_t size,
                                       const std::function<bool(std::size_t, std::size_t)>& less);

/// A stable sort. Each use of the standard one would add some kilobytes to the WebAssembly.
template <typename Range, typename Key = std::identity>
void sort_by(Range&& items, const Key& key = {}) {
  if (std::size(items) < 2) return;
  const auto less = [&](std::size_t a, std::size_t b) {
    return std::invoke(key, items[a]) < std::invoke(key, items[b]);
  };
  std::vector<std::size_t> from = sorted_places(std::size(items), less);
  for (std::size_t start = 0; start < from.size(); ++start) {
    std::size_t at = start;
    for (; from[at] != start; at = std::exchange(from[at], at)) std::swap(items[at], items[from[at]]);
    from[at] = at;
  }
}

/// For an enum whose `names` are listed in its own order.
template <typename Enum>
std::optional<Enum> enum_named(Words names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

template <typename Enum>
std::string_view name_in(Words names, Enum value) {
  return names[static_cast<std::size_t>(value)];
}

inline bool has_text(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
inline bool is_digit(char character) { return character >= '0' && character <= '9'; }

std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view trimmed(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);

/// `*` stands for any text and `?` for one character.
bool matches_glob(std::string_view glob, std::string_view text);

/// A user's text inside a message: in single quotes, on one line, and cut if it is very long.
std::string in_quotes(std::string_view text);
/// As it can be pasted into YAML or JSON.
std::string yaml_scalar(const std::string& text);
/// FNV-1a as 16 hex digits. It catches slips, not forgeries.
std::string short_hash(std::string_view text);
/// `1 table`, `2 tables`.
std::string counted(std::size_t count, std::string_view noun);

}  // namespace delta_engine
