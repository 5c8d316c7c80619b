#include "core/backends/scripts/variables.h"

#include <fmt/format.h>

#include "core/text/sql_tokens.h"

namespace delta_engine::scripts {
namespace {

/// A stand-in is this, the variable's place in the list, and `x`.
constexpr std::string_view kStandIn = "xq7v";
constexpr std::string_view kNameCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-: ";

}  // namespace

std::string Variables::hidden(std::string_view text, const Values& set) {
  std::string result;
  std::size_t growth = 0;
  for (auto at = text.find("${"); at != std::string_view::npos; at = text.find("${")) {
    const std::size_t end = std::min(text.find_first_not_of(kNameCharacters, at + 2), text.size());
    const std::string_view inside = text.substr(at + 2, end - at - 2);
    // A prefix such as `hivevar:` only says where Spark looks for the value. A shell's default follows `:-`.
    const std::string name(trimmed(split(inside.substr(0, inside.find(":-")), ':').back()));
    if (!text.substr(end).starts_with('}') || name.empty() || has_text(name, " ")) {
      result += text.substr(0, end);
      text.remove_prefix(end);
      continue;
    }
    result += text.substr(0, at);
    text.remove_prefix(end + 1);
    if (const auto value = set.find(name); value != set.end()) {
      result += value->second;
      growth += value->second.size();
      if (growth > kMostGrowth) throw SyntaxError("its variables add over 64 KiB, which is the limit");
    } else {
      const auto [place, is_new] = places_.try_emplace(name, names_.size());
      if (is_new) names_.push_back(name);
      result += fmt::format("{}{}x", kStandIn, place->second);
    }
  }
  return result += text;
}

template <typename Spell>
std::string Variables::respelt(std::string_view text, const Spell& spell) const {
  std::string result;
  for (auto at = text.find(kStandIn); at != std::string_view::npos; at = text.find(kStandIn)) {
    const std::size_t digits = at + kStandIn.size();
    const std::size_t end = std::min(text.find_first_not_of("0123456789", digits), text.size());
    const std::int64_t place = parse_integer(text.substr(digits, end - digits)).value_or(std::ssize(names_));
    const bool is_ours = place < std::ssize(names_) && text.substr(end).starts_with('x');
    result += text.substr(0, is_ours ? at : end);
    if (is_ours) result += spell(names_[static_cast<std::size_t>(place)], text.substr(at, end + 1 - at));
    text.remove_prefix(is_ours ? end + 1 : end);
  }
  return result += text;
}

std::string Variables::shown(std::string_view text) const {
  return respelt(text, [](const std::string& name, std::string_view /*word*/) { return "${" + name + "}"; });
}

std::string Variables::filled(std::string_view text) const {
  return respelt(text, [&](const std::string& name, std::string_view word) {
    const auto value = values_.find(name);
    return value == values_.end() ? word : std::string_view(value->second);
  });
}

ObjectId Variables::filled(const ObjectId& name) const {
  return ObjectId::of(filled(name.catalog), filled(name.schema), filled(name.own), name.form);
}

Strings Variables::names_in(std::string_view text) const {
  Strings names;
  respelt(text, [&](const std::string& name, std::string_view word) {
    names.push_back(name);
    return word;
  });
  return names;
}

void Variables::fill(std::string& text) const {
  text = filled(text);
  if (const Strings unset = names_in(text); !unset.empty()) {
    throw SyntaxError(
        fmt::format("${{{0}}} is in a column, comment, property, tag or constraint, where a "
                    "declaration has no variables. Fill it in with --var {0}=VALUE.",
                    unset.front()));
  }
}

void Variables::fill(TextMap& map) const {
  TextMap result;
  for (auto [key, value] : map) {
    fill(key);
    fill(value);
    result.set(key, std::move(value));
  }
  map = std::move(result);
}

void Variables::fill(Identifier& name) const {
  std::string text = name.text();
  fill(text);
  name = Identifier(std::move(text));
}

void Variables::fill(Field& field) const {
  fill(field.name);
  fill(field.comment);
  for (Field& inner : field.type.fields) fill(inner);
}

void Variables::fill_plain_text(Observed& object) const {
  fill(object->comment);
  fill(object->tags);
  if (auto* function = object.as<Function>()) {
    for (Field& parameter : function->parameters) fill(parameter);
    for (Field& field : function->returns.fields) fill(field);
  }
  if (auto* table = object.as<Table>()) {
    fill(table->properties);
    fill(table->checks);
    if (table->primary_key) fill(table->primary_key->name);
    for (ForeignKey& key : table->foreign_keys) {
      fill(key.name);
      for (Identifier& column : key.referenced) fill(column);
    }
  }
  auto* relation = object.as<Relation>();
  if (relation == nullptr) return;
  for (Column& column : relation->columns) {
    fill(column);
    fill(column.tags);
    for (Boxed<std::string>* expression : {&column.default_value, &column.generated}) {
      if (!*expression) continue;
      std::string text = **expression;
      fill(text);
      *expression = std::move(text);
    }
  }
}

}  // namespace delta_engine::scripts
