#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/model/objects.h"

// Actions and obstacles point into the desired and observed objects that they were made from.
namespace delta_engine {

struct Feature {
  std::string_view name;
  /// What follows `delta.feature.` in the property that enables it.
  std::string_view property_name;

  std::string property() const { return "delta.feature." + std::string(property_name); }
};

inline constexpr Feature kColumnDefaults{"allowColumnDefaults", "allowColumnDefaults"};
inline constexpr Feature kTimestampNtz{"timestampNtz", "timestampNtz"};
inline constexpr Feature kVariantType{"variantType", "variantType-preview"};

/// A column or nested field that the table already has.
struct Existing {
  /// After this plan's renames, and before them.
  ColumnPath path, observed_path;
  const Field* field;
  /// The top-level column that it is, or lies in.
  const Column* column;
  /// It lies in an array or a map, and in a map's key.
  bool in_collection = false, in_map_key = false;
};

/// A property or a tag.
struct Assignment {
  std::string key, value;
  std::optional<std::string> was;
};

/// Each object's statements run in this order, and wait for other objects by it: see steps.h.
enum class Stage : std::uint8_t { Revokes, Main, Grants, Owner };

struct Create {
  const Desired* object;
  /// An `AlterClustering` follows instead of the clause.
  bool clusters_later = false;
  /// Our notes, which it starts with.
  TextMap notes;
  /// A view's, if they can be told.
  std::vector<Field> columns;
};
/// It is the only action of its object.
struct Drop {
  const Observed* object;
};

struct Revoke : Grantee {};
struct ReplaceFunction {
  const ObservedFunction* observed;
  /// It has only the comments that the statement gives it.
  Function to;
  std::string comment;
  /// All that it then has.
  TextMap notes;

  bool changes_behaviour() const;
};
struct SetQuery {
  const ObservedView* observed;
  std::string query;
  /// Those that it then has, if they can be told.
  std::vector<Field> columns;
  /// How it is behind what it reads.
  Strings reasons;
  /// The columns and fields that it comes to show, though its query does not name them. `*` is any.
  Strings gains;
  /// The view has a list of columns, whose names the query does not give.
  bool loses_names = false;
};
/// Sets one of our own properties or tags, or removes it. See notes.h.
struct Note {
  /// `Ahead` comes before the changes of what a view reads, or before a function is replaced. `Restored`
  /// comes once that function has its grants and owner back.
  enum class When : std::uint8_t { First, BeforeDrops, AfterDrops, Last, Ahead, Restored };
  std::string key;
  std::optional<std::string> value;
  When when;
  /// It begins or ends the fill of a column.
  bool is_of_fill = false;
};
struct RenameTable {
  ObjectId from, to;
};
struct EnableTableFeature {
  Feature feature;
};
struct SetProperty : Assignment {
  /// Values that the same statement must repeat.
  TextMap beside;
};
struct UnsetProperty {
  std::string key;
};
struct SetTag : Assignment {};
struct UnsetTag {
  std::string key;
};
struct DropCheck {
  std::string name;
  /// The key to unset instead, if DROP CONSTRAINT may not find it.
  std::string property;
};
struct DropForeignKey {
  const ForeignKey* key;
  /// Another table's primary key waits for it, so it goes before all else.
  bool makes_way = false;
};
struct DropPrimaryKey {
  const PrimaryKey* key;
};
struct RenameColumn : Existing {
  /// The old name below the parent's new one.
  ColumnPath from() const;
};
struct AddColumn {
  ColumnPath path;
  const Field* field;
  /// What it follows. Without that, a nested field comes first and a top-level column last.
  std::optional<Identifier> after;
  /// It is made NOT NULL once it has values.
  bool nullable_at_first = false;
  const Policy* mask = nullptr;
  bool is_for_rewrite = false;
};
struct DropColumnDefault : Existing {};
struct AlterColumnType : Existing {
  const DataType* to;
  /// The collation that a plain `to` stands for, which a change of collation must spell out.
  std::string implied_collation;
};
struct AlterClustering {
  const Clustering* to;
  bool completes_creation = false;
  /// The partition columns that it takes the place of.
  Identifiers replaces;
};
/// Gives a top-level column its values. It has no statement of its own: see row_script.h.
struct FillColumn {
  const Column* desired;
  /// Null for a column that this plan adds.
  const Column* observed;
  bool converts = false, backfills = false;
};
struct UpdateRows {
  Identifier column;
  std::string value, condition;
  /// A later one does the same work, so the run may go on without it.
  bool optional = false;
  /// Delta takes a function such as uuid() in a MERGE, but not in an UPDATE.
  bool as_merge = false;
};
struct SetColumnTag : Assignment {
  Identifier column;
};
struct UnsetColumnTag {
  Identifier column;
  std::string key;
  bool goes_with_column = false;
};
struct DropColumn : Existing {};
struct SetColumnComment : Existing {
  std::string comment, was;
};
struct SetComment {
  std::string comment;
  ObjectKind kind;
};
struct SetColumnNullability : Existing {
  bool nullable;
};
struct SetColumnDefault {
  Identifier column;
  std::string expression;
  /// Null for a column that this plan adds.
  const Column* observed;
};
struct SetPolicy {
  /// Empty for the row filter.
  Identifier column;
  /// Null for none.
  const Policy* to;
  const Policy* was;
};
struct AddCheck {
  std::string name, expression;
};
struct SetPrimaryKey {
  PrimaryKey key;
};
struct SetForeignKey {
  ForeignKey key;
};

/// In an earlier stage than its own, each of these puts back what the statement before it took away.
struct Grant : Grantee {
  Stage stage = Stage::Grants;
};
struct SetOwner {
  Identifier owner, was;
  Stage stage = Stage::Owner;
};

/// Within a stage, a plan runs its actions in this order.
using ActionKind =
    std::variant<Revoke, Drop, Create, ReplaceFunction, SetQuery, Note, RenameTable,
                 // Features, mapping and widening are on before anything needs them.
                 EnableTableFeature, SetProperty, UnsetProperty, SetTag, UnsetTag,
                 // Constraints hold their columns, and a self reference holds the primary key.
                 DropCheck, DropForeignKey, DropPrimaryKey,
                 // From here on, columns go by their new names.
                 RenameColumn, AddColumn, DropColumnDefault, AlterColumnType,
                 // Clustering and a governed tag each block the drop of their column.
                 AlterClustering, SetColumnTag,
                 // A column has its tags before it gets values, and has values before their source goes.
                 FillColumn, UpdateRows, UnsetColumnTag, DropColumn,
                 // The columns are final.
                 SetColumnComment, SetComment, SetColumnNullability, SetColumnDefault,
                 // A table cannot have both a check and a mask or filter.
                 SetPolicy, AddCheck, SetPrimaryKey, SetForeignKey, Grant, SetOwner>;

/// Numbers the actions of one object's plan, from 1. Changes, hazards and statements find their cause by it.
using ActionId = std::size_t;

struct Action : ActionKind {
  using ActionKind::ActionKind;

  /// A step of a fill or a conversion has that of the action which it carries out, or none.
  ActionId id = 0;
};
using Actions = std::vector<Action>;

struct TableRenameConflict {
  ObjectId from;
};
struct RenameConflict {
  ColumnPath from;
  Identifier to;
};
struct Misspelling {
  Identifier declared, observed;
};
struct UndeclaredProperty {
  std::string key, value;
};
/// A mask or row filter that a table with declared grants has, and its declaration says nothing of.
struct UndeclaredPolicy {
  /// Empty for the row filter.
  Identifier column;
  const Policy* policy;
};
struct PartitioningChange {
  Identifiers from, to;
};

struct LocationChange {
  std::string from, to;
};
/// How a column's values come about, as SQL; empty for a plain column.
struct GenerationChange {
  Identifier column;
  std::string from, to;
};
struct IdentityChange : GenerationChange {};
struct ExpressionChange : GenerationChange {};

/// A difference that no action closes. They are reported in this order.
using Obstacle =
    std::variant<TableRenameConflict, RenameConflict, Misspelling, UndeclaredProperty, UndeclaredPolicy,
                 PartitioningChange, LocationChange, IdentityChange, ExpressionChange>;

/// The alternatives of one type, in order.
template <typename Wanted, typename Variant>
std::vector<const Wanted*> all_of_type(const std::vector<Variant>& items) {
  std::vector<const Wanted*> found;
  for (const Variant& item : items) {
    if (const auto* wanted = std::get_if<Wanted>(&item)) found.push_back(wanted);
  }
  return found;
}

template <typename... Kinds, typename Variant>
bool is_any(const Variant& item) {
  return (std::holds_alternative<Kinds>(item) || ...);
}

template <typename... Kinds, typename Variant>
bool has_any(const std::vector<Variant>& items) {
  return std::ranges::any_of(items, [](const Variant& item) { return is_any<Kinds...>(item); });
}

inline ColumnPath RenameColumn::from() const {
  ColumnPath old_path = path;
  old_path.back() = observed_path.back();
  return old_path;
}

}  // namespace delta_engine
