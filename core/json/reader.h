#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/json/json.h"
#include "core/json/problems.h"
#include "core/text/strings.h"
#include "core/text/suggestion.h"
#include "core/text/text_map.h"

namespace delta_engine {

enum class UnknownKeys : std::uint8_t {
  Refuse,
  /// For what a later version may add to. A likely slip for a known key is still refused.
  Ignore,
};

inline constexpr std::string_view kUnknownKey = "Unknown key";

/// An object's members, by the usual spelling of their keys. One that is not among those is missing.
struct Members {
  Words keys;
  std::vector<Json> found;

  Json operator[](std::string_view key) const {
    const auto slot = enum_named<std::size_t>(keys, key);
    return slot ? found[*slot] : Json();
  }
};

/// Reads typed values out of one document and records every fault. A faulty or missing value reads as
/// empty, so that reading goes on and all problems are found at once.
class JsonReader {
 public:
  /// The limit on a list or mapping, in thousands of entries.
  static constexpr std::size_t kUsualThousands = 2;

  JsonReader(Json root, std::string document) : root_(root), document_(std::move(document)) {}

  void fail(Json at, std::string message, const JsonPath& further = {});
  const Problems& problems() const { return problems_; }
  void finish() const { refuse_if_any(problems_); }

  /// The object's members in the order of `keys`, of which the first `required` must be there.
  /// `camelCase` and `kebab-case` spellings count.
  template <std::size_t N>
  std::array<Json, N> members(Json object, const std::string_view (&keys)[N], std::size_t required = 0,
                              UnknownKeys unknown = UnknownKeys::Refuse) {
    std::array<Json, N> found;
    match_members(object, keys, found, required, unknown);
    return found;
  }

  /// The same, for keys that are chosen at run time.
  Members members_by_key(Json object, Words keys, std::size_t required);
  /// For a member that only some objects need.
  void require(Json object, Json member, std::string_view key);

  /// The value itself if it has that kind, so that it can be looped over.
  Json list(Json value);
  Json object(Json value);

  /// Booleans and numbers read as their spelling.
  std::string text(Json value);
  Strings texts(Json value);
  /// A null value reads as empty text.
  TextMap text_map(Json value, std::size_t thousands = kUsualThousands);
  std::optional<bool> flag(Json value);
  std::optional<std::int64_t> integer(Json value);
  std::size_t count(Json value);

  template <typename Enum>
  std::optional<Enum> choice(Json value, Words names, std::string_view what) {
    if (!value.given()) return std::nullopt;
    const std::string word = text(value);
    const auto chosen = enum_named<Enum>(names, word);
    if (!chosen)
      fail(value, "Unknown " + std::string(what) + " " + in_quotes(word) + "." + hint_among(word, names));
    return chosen;
  }

  /// Refuses a list or mapping beyond any real use, as some work on them is quadratic.
  Json few(Json value, std::size_t thousands = kUsualThousands);

 private:
  void match_members(Json object, Words keys, std::span<Json> found, std::size_t required,
                     UnknownKeys unknown);
  std::optional<std::size_t> other_spelling(Json member, Words keys, UnknownKeys unknown);
  void wrong_kind(Json value, std::string_view expected);

  Json root_;
  std::string document_;
  Problems problems_;
};

}  // namespace delta_engine
