#pragma once

#include <string>
#include <string_view>

#include "core/backends/scripts/variables.h"
#include "core/model/objects.h"
#include "core/text/sql_tokens.h"

namespace delta_engine::scripts {

/// The statement is understood, and is about something that is never declared. It says what.
struct Unmanaged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Before the name of a variable that `DECLARE` made, in `Session::set`.
inline constexpr const char* kDeclared = "session.";

/// What the earlier statements of a script have chosen. The names may hold stand-ins.
struct Session {
  std::string catalog, schema;
  Values set;
  TextMap default_properties;
};

/// One statement of a script, and the pieces that many kinds of statement have. A `SyntaxError` that ends in
/// a full stop is a whole message.
class Statement : public TokenCursor {
 public:
  Statement(std::string_view sql, const Session& session, Variables& variables)
      : TokenCursor(sql, Source::Script), session_(session), variables_(variables) {}

  /// What it says and no declaration can, though the rest of the object is sound without it.
  Strings left_out;

  /// The parts of a name, or of `IDENTIFIER(:parameter || '.name')`.
  Strings written_name();
  /// Text that is joined from strings and variables, with `||` or `concat`.
  std::string joined_text();
  ObjectId full_name(Strings parts, ObjectKind kind) const;
  ObjectId object_name(ObjectKind kind) { return full_name(written_name(), kind); }
  /// Takes `TABLE`, `SCHEMA` or the like, if one comes next.
  std::optional<ObjectKind> take_kind();
  ColumnPath column_path() { return identifiers(take_parts()); }
  std::string name_or_text() { return peek().kind == Token::Kind::String ? take_text() : take_name(); }
  /// After `IS`: text, or `NULL`.
  std::string comment() { return take("null") ? "" : take_text(); }
  /// `('key' = 'value', key)`
  TextMap pairs();

  /// Calls `read` for each item of `(a, b)`.
  template <typename Read>
  void each(const Read& read) {
    expect("(");
    if (take(")")) return;
    do read();
    while (take(","));
    if (!take(")")) fail("',' or ')'");
  }

  /// Takes all that is left.
  std::string_view rest();
  /// The same, with a name for each `IDENTIFIER(…)`, whose parameters a declaration would not have.
  std::string query();
  /// Whether another statement that defines something starts here.
  bool sees_definition(std::size_t ahead = 0) const;
  void expect_end() const;

 private:
  const Session& session_;
  Variables& variables_;
};

/// Refuses one with a login or a signature in it.
std::string checked_location(std::string path);
/// Refuses a list that is longer than a declaration's may be, as some work on it is quadratic.
void limit_entries(std::size_t count);
void set_entry(TextMap& map, std::string_view key, std::string value);

}  // namespace delta_engine::scripts
