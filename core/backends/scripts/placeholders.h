#pragma once

#include <set>

#include "core/backends/scripts/variables.h"

namespace delta_engine::scripts {

/// A statement that a template's `if` or loop bears on has this comment in it.
inline constexpr std::string_view kTemplateLogic = "/*%xq7*/";

/// Respells the placeholders of one script, such as `{{ name }}`, `<name>` and `:name`, as `${name}`.
class Placeholders {
 public:
  Placeholders(const Variables& variables, const Values& widgets)
      : variables_(variables), widgets_(widgets) {}

  /// Lines stay where they are. What looks like a placeholder in quotes may be text, and is judged by what
  /// the script has outside them. So call this on all of a script once before its results are used.
  std::string respelt(std::string_view sql);

 private:
  bool take_placeholder();
  bool take_tag();
  void replace(std::size_t length, std::string_view with);

  const Variables& variables_;
  const Values& widgets_;
  /// The opening signs and the names that were met outside quotes.
  std::set<std::string> met_;
  /// By `{% set %}`.
  Values set_;
  std::string_view rest_;
  std::string done_;
  char quote_ = 0;
  std::size_t quote_start_ = 0;
  std::size_t blocks_ = 0;
};

/// Fills in each variable that stands for SQL, such as a type or a clause, and not for a name. `unset` gets
/// the first that has no value.
std::string with_sql_filled(std::string_view statement, const Variables& variables, std::string& unset);

}  // namespace delta_engine::scripts
