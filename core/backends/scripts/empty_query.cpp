#include "core/backends/scripts/clauses.h"
#include "core/model/type_parser.h"

namespace delta_engine::scripts {
namespace {

struct Constant {
  std::string_view word;
  TypeKind kind;
};

constexpr Constant kConstants[] = {{"true", TypeKind::Boolean},
                                   {"false", TypeKind::Boolean},
                                   {"date", TypeKind::Date},
                                   {"current_date", TypeKind::Date},
                                   {"timestamp", TypeKind::Timestamp},
                                   {"current_timestamp", TypeKind::Timestamp},
                                   {"timestamp_ntz", TypeKind::TimestampNtz}};
constexpr Constant kSuffixes[] = {{"y", TypeKind::Byte},
                                  {"s", TypeKind::Short},
                                  {"l", TypeKind::Long},
                                  {"f", TypeKind::Float},
                                  {"d", TypeKind::Double}};
constexpr std::string_view kCastFunctions[] = {"tinyint", "smallint", "int",       "bigint",
                                               "float",   "double",   "string",    "boolean",
                                               "binary",  "date",     "timestamp", "to_date"};

/// Spark keeps no length through a cast.
void drop_lengths(DataType& type) {
  if (type.is_string()) type = {.kind = TypeKind::String, .text = type.text};
  for (Field& field : type.fields) drop_lengths(field.type);
}

DataType type_of_number(std::string_view number) {
  const std::string_view digits = number.substr(0, number.find_first_not_of("0123456789."));
  for (const Constant& suffix : kSuffixes) {
    if (number.substr(digits.size()) == suffix.word) return {.kind = suffix.kind};
  }
  if (const auto whole = parse_integer(number))
    return {.kind = *whole > INT32_MAX ? TypeKind::Long : TypeKind::Integer};
  return {};
}

/// Of one item of a select list. It is opaque if only the platform knows.
DataType take_typed_value(Statement& sql, bool is_branch = false) {
  DataType type;
  sql.take("-");
  const Token& first = sql.peek();
  if (sql.take("cast (") || sql.take("try_cast (")) {
    while (!sql.done() && !sql.take("as")) sql.skip();
    type = take_type(sql);
    sql.expect(")");
  } else if (!is_branch && sql.take("if (")) {
    // OHDSI's SqlRender writes a cast to DATE in this way.
    while (!sql.done() && !sql.take(",")) sql.skip();
    type = take_typed_value(sql, true);
    if (!sql.take(",") || !same_type(type, take_typed_value(sql, true)) || !sql.take(")")) return {};
  } else if (first.kind == Token::Kind::String) {
    sql.take_text();
    type.kind = TypeKind::String;
  } else if (!sql.done()) {
    sql.skip();
    if (first.kind == Token::Kind::Number) type = type_of_number(first.value);
    const bool is_typed = first.value.starts_with("date") || first.value.starts_with("timestamp");
    for (const Constant& constant : kConstants) {
      if (first.is(constant.word) && (!is_typed || sql.peek().kind == Token::Kind::String))
        type.kind = constant.kind;
    }
    if (sql.sees("(") && contains(kCastFunctions, first.value))
      type = parse_type(split(first.value, '_').back()).type;
    if (sql.sees("(") || (is_typed && sql.peek().kind == Token::Kind::String)) sql.skip();
  }
  while (sql.take(": :")) type = take_type(sql);
  drop_lengths(type);
  return type;
}

/// `WHERE 1 = 0`, `WHERE false` or `LIMIT 0`.
bool take_no_rows(Statement& sql) {
  if (sql.take("limit")) return sql.next().source == "0";
  if (!sql.take("where")) return false;
  const bool is_enclosed = sql.take("(");
  if (!sql.take("false")) {
    const auto left = parse_integer(sql.next().source);
    const bool is_equal = sql.take("= =") || sql.take("=");
    if (!is_equal && !sql.take("< >") && !sql.take("! =")) return false;
    const auto right = parse_integer(sql.next().source);
    if (!left || !right || (left == right) == is_equal) return false;
  }
  return !is_enclosed || sql.take(")");
}

}  // namespace

bool take_empty_query(Statement& sql, Relation& table) {
  sql.take("as");
  const bool is_enclosed = sql.take("(");
  if (!sql.take("select")) return false;
  do {
    DataType type = take_typed_value(sql);
    const bool says_as = sql.take("as");
    const bool is_named =
        says_as || (sql.peek().is_name() && !sql.sees("from") && !sql.sees("where") && !sql.sees("limit"));
    if ((type.kind == TypeKind::Opaque && type.text.empty()) || !is_named) return false;
    add_column(table, Column{{Identifier(sql.name_or_text()), std::move(type)}});
  } while (sql.take(","));
  if (sql.take("from")) {
    // Another query could widen the types.
    while (!sql.done() && !sql.sees("where") && !sql.sees("limit") && !sql.sees("select") &&
           !sql.sees("union"))
      sql.skip();
  }
  bool is_empty = false;
  while (sql.sees("where") || sql.sees("limit")) is_empty = take_no_rows(sql) || is_empty;
  return is_empty && (!is_enclosed || sql.take(")")) && (sql.done() || sql.sees_definition());
}

}  // namespace delta_engine::scripts
