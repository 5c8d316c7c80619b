#include "core/backends/scripts/session.h"

#include <fmt/format.h>

#include <utility>

#include "core/backends/scripts/clauses.h"
#include "core/model/properties.h"
#include "core/text/unicode.h"

namespace delta_engine::scripts {
namespace {

constexpr std::string_view kDefaultsPrefix = "spark.databricks.delta.properties.defaults.";

}  // namespace

void use(Statement& sql, Session& session) {
  const auto takes_word = [&](std::string_view word) {
    return sql.peek(1).kind != Token::Kind::End && !sql.sees(".", 1) && sql.take(word);
  };
  // If the name is not understood, later ones must not be taken for those of the old place.
  session.schema.clear();
  if (sql.take("set catalog") || takes_word("catalog")) {
    session.catalog.clear();
    session.catalog = sql.peek().kind == Token::Kind::String ? sql.take_text() : sql.written_name().front();
    session.schema = "default";
    return;
  }
  if (!takes_word("schema") && !takes_word("database")) takes_word("namespace");
  const std::string catalog = std::exchange(session.catalog, {});
  Strings parts = sql.written_name();
  if (parts.size() == 1 && !catalog.empty()) parts.insert(parts.begin(), catalog);
  const ObjectId schema = sql.full_name(parts, ObjectKind::Schema);
  session.catalog = schema.catalog;
  session.schema = schema.schema;
}

void assign(Statement& sql, Session& session, Variables& variables, std::size_t line) {
  sql.next();
  sql.take("or replace");
  if (!sql.take("variable")) sql.take("var");
  const std::string name = sql.take_parts().back();
  while (!sql.done() && !sql.sees_definition() && !sql.take("=") && !sql.take("default")) sql.next();
  if (sql.done()) return;
  const std::string key = kDeclared + lowercase(name);
  std::string value;
  try {
    value = sql.joined_text();
    sql.expect_end();
  } catch (const SyntaxError&) {
    // Only a run knows the value, and each time it may be another.
    value = variables.hidden(session.set.contains(key) ? fmt::format("${{{}_{}}}", name, line)
                                                       : "${" + name + "}");
  }
  session.set[key] = value;
}

bool set(Statement& sql, Session& session) {
  const Token& first = sql.peek();
  while (!sql.done() && !sql.sees("=") && !sql.sees_definition()) sql.next();
  const std::string key(split(sql.since(first), ':').back());
  if (!sql.take("=") || has_text(key, " ")) return false;
  const std::string value(sql.rest());
  session.set[key] = value;
  if (!key.starts_with(kDefaultsPrefix)) return false;
  set_entry(session.default_properties, stored_property_key("delta." + key.substr(kDefaultsPrefix.size())),
            value);
  return true;
}

}  // namespace delta_engine::scripts
