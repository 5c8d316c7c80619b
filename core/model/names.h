#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/text/strings.h"

namespace delta_engine {

/// The name of a column, field or constraint: spelled as written, compared ignoring case.
class Identifier {
 public:
  Identifier() = default;
  explicit Identifier(std::string text);

  const std::string& text() const { return text_; }
  const std::string& key() const { return lower_.empty() ? text_ : lower_; }
  bool empty() const { return text_.empty(); }
  std::uint32_t hash() const { return hash_; }
  bool operator==(const Identifier& other) const { return hash_ == other.hash_ && key() == other.key(); }

 private:
  std::string text_;
  std::string lower_;
  std::uint32_t hash_ = 0;
};

using Identifiers = std::vector<Identifier>;

Identifiers identifiers(const Strings& texts);
/// `(a, b)`
std::string listed(const Identifiers& names);
bool same_set(const Identifiers& a, const Identifiers& b);

/// A column, then the fields below it. An array's part is `element`; a map's are `key` and `value`.
using ColumnPath = Identifiers;

ColumnPath extended(ColumnPath path, const Identifier& name);
/// Whether `path` is `outer`, or a field below it.
bool lies_within(const ColumnPath& path, const ColumnPath& outer);
/// Joined by dots, for reports.
std::string dotted(const ColumnPath& path);
/// Splits at dots outside backticks.
ColumnPath parse_path(std::string_view text);
/// What `parse_path` reads back.
std::string path_source(const ColumnPath& path);
/// Equal for equal paths, and for no others.
std::string path_key(const ColumnPath& path);

/// Names of different forms never clash, so a schema may hold both a table and a function called `region`.
enum class NameForm : std::uint8_t { Catalog, Schema, Volume, Function, Relation };

/// What tells an object from every other: the form of its name, and the parts in lower case.
struct ObjectId {
  /// A schema has no `own` part, and a catalog only its first.
  std::string catalog, schema, own;
  NameForm form = NameForm::Relation;

  static ObjectId of(std::string_view catalog, std::string_view schema, std::string_view own,
                     NameForm form = NameForm::Relation);
  /// Of a table or a view.
  static std::optional<ObjectId> parse(std::string_view dotted_name);
  /// What `key` gives, or an id with empty parts.
  static ObjectId from_key(std::string_view key);

  bool is_relation() const { return form == NameForm::Relation; }
  bool is_in_schema() const { return form > NameForm::Schema; }
  bool is_catalog() const { return form == NameForm::Catalog; }
  ObjectId schema_name() const { return {catalog, schema, "", NameForm::Schema}; }
  ObjectId catalog_name() const { return {catalog, "", "", NameForm::Catalog}; }
  /// What it lies in, the nearest first.
  std::vector<ObjectId> parents() const;
  const std::string& last_part() const;
  std::string full() const;
  /// The id as text, for documents and maps.
  std::string key() const { return key_of(full(), form); }
  static std::string key_of(std::string full, NameForm form);
  std::string full_schema() const { return catalog + '.' + schema; }
  std::string sql() const;
  bool operator==(const ObjectId&) const = default;
};

/// Objects picked by globs over their full names. A glob without a dot is matched against an object's own
/// name, and one that takes everything in a schema takes the schema too.
class Selection {
 public:
  /// Without globs it holds every table.
  explicit Selection(const Strings& globs = {});
  bool holds(const ObjectId& name) const;

  /// If given, it holds no object whose full name is not here.
  std::optional<std::set<std::string>> only;

 private:
  std::set<std::string> names_;
  Strings globs_;
};

/// Finds items by their `name` in constant time, without an allocation for each.
template <typename Item>
class NameIndex {
 public:
  explicit NameIndex(const std::vector<Item>& items) : slots_(std::bit_ceil((2 * items.size()) + 1)) {
    for (const Item& item : items) {
      const Item*& slot = slots_[slot_of(item.name)];
      if (slot == nullptr) {
        slot = &item;
      } else {
        repeats_.push_back(&item);
      }
    }
  }

  const Item* find(const Identifier& name) const { return slots_[slot_of(name)]; }
  /// The items whose name an earlier one has.
  const std::vector<const Item*>& repeats() const { return repeats_; }

 private:
  std::size_t slot_of(const Identifier& name) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = name.hash() & mask;
    while (slots_[at] != nullptr && slots_[at]->name != name) at = (at + 1) & mask;
    return at;
  }

  std::vector<const Item*> slots_;
  std::vector<const Item*> repeats_;
};

}  // namespace delta_engine
