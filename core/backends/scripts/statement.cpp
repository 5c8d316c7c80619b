#include "core/backends/scripts/statement.h"

#include <fmt/format.h>

#include "core/text/unicode.h"

namespace delta_engine::scripts {
namespace {

constexpr const char* kTemplated = "A template fills in this name or path. Write the variable as ${name}.";
constexpr std::string_view kFileFormats[] = {"delta", "parquet", "csv", "json"};
constexpr std::string_view kDefinitions[] = {
    "create table",     "create or",         "create view",      "create schema", "create database",
    "create function",  "create external",   "alter table",      "alter view",    "alter schema",
    "alter database",   "drop table",        "drop view",        "drop schema",   "drop database",
    "drop function",    "use catalog",       "use schema",       "use database",  "set tag on",
    "comment on table", "comment on column", "comment on schema"};
constexpr std::string_view kFirstPrivilegeWords[] = {"select",  "modify", "all",   "use",    "usage",
                                                     "execute", "create", "apply", "manage", "read"};

}  // namespace

std::string Statement::joined_text() {
  std::string text;
  std::size_t calls = 0;
  do {
    while (take("concat (")) ++calls;
    if (peek().kind == Token::Kind::String) {
      text += take_text();
    } else if (take("current_catalog ( )")) {
      text += session_.catalog;
    } else if (take("current_schema ( )") || take("current_database ( )")) {
      text += session_.schema;
    } else {
      take("session .");
      const std::string name = join(take_parts(), ".");
      if (sees("(")) throw SyntaxError("A function computes this name. Write it with strings and variables.");
      const auto declared = session_.set.find(kDeclared + lowercase(name));
      text += declared != session_.set.end()      ? declared->second
              : variables_.names_in(name).empty() ? variables_.hidden("${" + name + "}", session_.set)
                                                  : name;
    }
    if (text.size() > kMostGrowth) throw SyntaxError("its variables add over 64 KiB, which is the limit");
    while (calls > 0 && take(")")) --calls;
  } while (take("| |") || (calls > 0 && take(",")));
  return text;
}

Strings Statement::written_name() {
  Strings written;
  if (take("identifier (")) {
    const std::string text = joined_text();
    expect(")");
    for (const Identifier& part : parse_path(text)) written.push_back(part.text());
  } else {
    if (peek().is("{") || peek().is("$")) throw SyntaxError(kTemplated);
    written = take_parts();
    if (peek().is("{")) throw SyntaxError(kTemplated);
  }
  // A declaration has a key for each part, so one variable cannot stand for several.
  Strings parts;
  for (std::string& part : written) {
    const std::string value = variables_.filled(part);
    if (has_text(part, ".") || !has_text(value, ".")) {
      parts.push_back(std::move(part));
    } else {
      for (const Identifier& piece : parse_path(value)) parts.push_back(piece.text());
    }
  }
  return parts;
}

ObjectId Statement::full_name(Strings parts, ObjectKind kind) const {
  if (parts.size() == 2 && contains(kFileFormats, lowercase(parts[0])) && has_text(parts[1], "/"))
    throw Unmanaged("a table that has only a path");
  if (kind == ObjectKind::Schema) parts.emplace_back();
  if (parts.size() > 3) throw SyntaxError("the name has too many parts");
  if ((parts.size() == 1 && session_.schema.empty()) || (parts.size() < 3 && session_.catalog.empty()))
    throw SyntaxError("This name depends on a USE that was not understood. Mend that one.");
  if (parts.size() == 1) parts.insert(parts.begin(), session_.schema);
  if (parts.size() == 2) parts.insert(parts.begin(), session_.catalog);
  if (kind != ObjectKind::Schema && parts[2].empty()) throw SyntaxError("the name is blank");
  return ObjectId::of(parts[0], parts[1], parts[2], traits_of(kind).form);
}

std::optional<ObjectKind> Statement::take_kind() {
  if (take("database")) return ObjectKind::Schema;
  const auto kind = enum_named<ObjectKind>(kObjectKindNames, peek().value);
  return kind && take(name_in(kObjectKindNames, *kind)) ? kind : std::nullopt;
}

std::string checked_location(std::string path) {
  const auto parts = split(path, '@');
  const std::size_t host = parts.front().find("://");
  const bool has_login =
      parts.size() > 1 && host != std::string_view::npos && has_text(parts.front().substr(host + 1), ":");
  if (has_login || has_text(path, "?"))
    throw SyntaxError("The location may hold a credential, which no declaration should. Give only the path.");
  if (has_text(path, "{")) throw SyntaxError(kTemplated);
  return path;
}

TextMap Statement::pairs() {
  TextMap map;
  each([&] {
    const std::string key = peek().kind == Token::Kind::String ? next().value : join(take_parts(), ".");
    const bool has_sign = take("=");
    const bool is_bare = peek().kind == Token::Kind::Number || peek().is("true") || peek().is("false");
    const bool has_value = has_sign || peek().kind == Token::Kind::String;
    // A word here is not named in an error, as it may be a credential that lacks its quotes.
    if (has_sign && !is_bare && peek().kind != Token::Kind::String)
      throw SyntaxError(fmt::format("The value of {} needs quotes. Add them.", in_quotes(key)));
    set_entry(map, key, is_bare ? next().value : has_value ? take_text() : "");
  });
  return map;
}

bool Statement::sees_definition(std::size_t ahead) const {
  const Token& first = peek(ahead);
  if (first.is("grant") || first.is("revoke") || first.is("deny"))
    return contains(kFirstPrivilegeWords, peek(ahead + 1).value);
  return first.kind == Token::Kind::Word &&
         std::ranges::any_of(kDefinitions, [&](std::string_view start) { return sees(start, ahead); });
}

std::string_view Statement::rest() {
  const Token& first = peek();
  while (!done() && !sees_definition()) next();
  expect_end();
  return since(first);
}

std::string Statement::query() {
  std::string text;
  const Token& first = peek();
  std::size_t kept = 0;
  while (!done() && !sees_definition()) {
    if (!sees("identifier (")) {
      next();
      continue;
    }
    text.append(first.source.data() + kept, peek().source.data() - first.source.data() - kept);
    text += join(written_name(), ".", backticked_if_needed);
    kept = since(first).size();
  }
  expect_end();
  return text += since(first).substr(kept);
}

void Statement::expect_end() const {
  if (sees_definition()) throw SyntaxError("Another statement starts here. End the one before it with ';'.");
  if (!done()) fail("the end of the statement");
}

void limit_entries(std::size_t count) {
  constexpr std::size_t kMostEntries = 2000;
  if (count > kMostEntries) throw SyntaxError("a list has more than 2,000 entries, which is the limit");
}

void set_entry(TextMap& map, std::string_view key, std::string value) {
  map.set(key, std::move(value));
  limit_entries(map.size());
}

}  // namespace delta_engine::scripts
