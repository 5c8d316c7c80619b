#include "core/model/names.h"

#include <algorithm>

#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {

Identifier::Identifier(std::string text) : text_(std::move(text)) {
  if (may_have_capitals(text_)) lower_ = lowercase(text_);
  for (const char byte : key()) hash_ = (hash_ + static_cast<unsigned char>(byte)) * 0x9E3779B1U;
  hash_ ^= hash_ >> 16;
}

Identifiers identifiers(const Strings& texts) { return Identifiers(texts.begin(), texts.end()); }

std::string listed(const Identifiers& names) { return "(" + join(names, ", ", &Identifier::text) + ")"; }

bool same_set(const Identifiers& a, const Identifiers& b) { return std::ranges::is_permutation(a, b); }

ColumnPath extended(ColumnPath path, const Identifier& name) {
  path.push_back(name);
  return path;
}

bool lies_within(const ColumnPath& path, const ColumnPath& outer) {
  return path.size() >= outer.size() && std::equal(outer.begin(), outer.end(), path.begin());
}

std::string dotted(const ColumnPath& path) { return join(path, ".", &Identifier::text); }

ColumnPath parse_path(std::string_view text) {
  Strings parts(1);
  bool in_backticks = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (in_backticks && text.substr(at, 2) == "``") {
      parts.back() += text[at++];
    } else if (text[at] == '`') {
      in_backticks = !in_backticks;
    } else if (text[at] == '.' && !in_backticks) {
      parts.emplace_back();
    } else {
      parts.back() += text[at];
    }
  }
  return identifiers(parts);
}

std::string path_source(const ColumnPath& path) {
  return join(path, ".", [](const Identifier& part) { return backticked_if_needed(part.text()); });
}

std::string path_key(const ColumnPath& path) {
  return join(path, ".", [](const Identifier& part) { return backticked(part.key()); });
}

ObjectId ObjectId::of(std::string_view catalog, std::string_view schema, std::string_view own,
                      NameForm form) {
  return {lowercase(catalog), lowercase(schema), lowercase(own), form};
}

std::optional<ObjectId> ObjectId::parse(std::string_view dotted_name) {
  const auto parts = split(dotted_name, '.');
  if (parts.size() != 3 || std::ranges::any_of(parts, is_blank)) return std::nullopt;
  return of(parts[0], parts[1], parts[2]);
}

ObjectId ObjectId::from_key(std::string_view key) {
  const auto parts = split(key, '.');
  if (parts.size() == 1) return of(key, "", "", NameForm::Catalog);
  if (parts.size() == 2) return of(parts[0], parts[1], "", NameForm::Schema);
  for (const NameForm form : {NameForm::Function, NameForm::Volume}) {
    const std::string end = key_of("", form);
    if (!key.ends_with(end)) continue;
    ObjectId name = parse(key.substr(0, key.size() - end.size())).value_or(ObjectId{});
    name.form = form;
    return name;
  }
  return parse(key).value_or(ObjectId{});
}

std::string ObjectId::key_of(std::string full, NameForm form) {
  if (form == NameForm::Function) full += "()";
  if (form == NameForm::Volume) full += '/';
  return full;
}

std::vector<ObjectId> ObjectId::parents() const {
  if (is_in_schema()) return {schema_name(), catalog_name()};
  return is_catalog() ? std::vector<ObjectId>() : std::vector{catalog_name()};
}

const std::string& ObjectId::last_part() const {
  if (is_in_schema()) return own;
  return is_catalog() ? catalog : schema;
}

std::string ObjectId::full() const {
  if (is_in_schema()) return catalog + '.' + schema + '.' + own;
  return is_catalog() ? catalog : full_schema();
}

std::string ObjectId::sql() const {
  if (is_catalog()) return backticked(catalog);
  return backticked(catalog) + '.' + backticked(schema) + (is_in_schema() ? '.' + backticked(own) : "");
}

Selection::Selection(const Strings& globs) {
  for (const std::string& glob : globs) {
    names_.insert(lowercase(glob));
    if (glob.find_first_of("*?") != std::string::npos) globs_.push_back(lowercase(glob));
  }
}

bool Selection::holds(const ObjectId& name) const {
  if (only && !only->contains(name.full())) return false;
  if (names_.empty()) return true;
  const std::string full = name.full();
  const std::string& own = name.last_part();
  if (names_.contains(full) || names_.contains(own)) return true;
  return std::ranges::any_of(globs_, [&](const std::string& glob) {
    if (!has_text(glob, ".")) return matches_glob(glob, own);
    return matches_glob(glob, full) ||
           (!name.is_in_schema() && matches_glob(glob, full + (name.is_catalog() ? ".*.*" : ".*")));
  });
}

}  // namespace delta_engine
