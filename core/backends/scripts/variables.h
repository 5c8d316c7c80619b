#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/model/objects.h"

namespace delta_engine::scripts {

using Values = std::map<std::string, std::string, std::less<>>;

inline constexpr auto kNowhere = std::string_view::npos;
/// How much text the variables of one statement may add.
inline constexpr std::size_t kMostGrowth = 1 << 16;

/// While scripts are read, each `${name}` is a stand-in: a plain lower-case word, so that it can be any part
/// of a name, and the rest of the core need not know of it.
class Variables {
 public:
  /// `values` are those that the project has set.
  explicit Variables(Values values) : values_(std::move(values)) {}

  /// With stand-ins. A variable that the script has `set` itself is filled in, as it may be set again.
  std::string hidden(std::string_view text, const Values& set = {});
  /// With `${name}` again.
  std::string shown(std::string_view text) const;
  /// With the values that are set.
  std::string filled(std::string_view text) const;
  ObjectId filled(const ObjectId& name) const;
  /// The variables that are in the text.
  Strings names_in(std::string_view text) const;
  bool has_value(std::string_view name) const { return values_.contains(name); }
  /// Gives it a value for the import, unless the project has.
  void assume(const std::string& name, const std::string& value) { values_.emplace(name, value); }

  /// Fills in what a declaration has no variables for, such as comments. Throws `SyntaxError` if it cannot.
  void fill_plain_text(Observed& object) const;

 private:
  template <typename Spell>
  std::string respelt(std::string_view text, const Spell& spell) const;
  void fill(std::string& text) const;
  void fill(Identifier& name) const;
  void fill(Field& field) const;
  void fill(TextMap& map) const;

  Values values_;
  Strings names_;
  std::map<std::string, std::size_t> places_;
};

}  // namespace delta_engine::scripts
