#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/access.h"
#include "core/model/hazard_code.h"
#include "core/model/one_of.h"
#include "core/model/table.h"
#include "core/model/tag_policy.h"

namespace delta_engine {

enum class Scope : std::uint8_t { Tags, Annotations, Access, Metadata, Full };
inline constexpr std::string_view kScopeNames[] = {"tags", "annotations", "access", "metadata", "full"};

/// Each manages what the ones before it do, except that `metadata` leaves access alone.
constexpr bool includes(Scope scope, Scope least) {
  return scope >= least && (scope != Scope::Metadata || least != Scope::Access);
}

/// What every kind of object has.
struct Object {
  ObjectKind kind;
  ObjectId name;
  std::string comment;
  TextMap tags;
  Identifier owner;
  Grants grants;
  /// Of the facts that can be left out, those that are not. What a declaration leaves out is left alone, and
  /// an observed object leaves out the access that was not read.
  EnumSet<ObjectFact> stated;

  bool states(ObjectFact fact) const { return stated.has(fact); }
  std::string_view noun() const { return traits_of(kind).noun; }
  void state_owner(Identifier principal);
  void state_grants(Grants all);
};

/// A table's declaration says these even without their keys, which then mean that it has none.
inline constexpr EnumSet<ObjectFact> kAlwaysOfTables{ObjectFact::Comment, ObjectFact::Tags,
                                                     ObjectFact::PrimaryKey};
inline constexpr EnumSet<ColumnFact> kAlwaysOfColumns{ColumnFact::Comment, ColumnFact::Tags};

inline constexpr EnumSet<ObjectFact> kAccessFacts{ObjectFact::Grants, ObjectFact::Owner};

/// In `ignore_tags`: every tag of the object itself, and none of its columns'. No tag's key has a colon.
inline constexpr std::string_view kOwnTags = "own:*";

struct DesiredObject : Object {
  /// Its place in the document's list of its kind.
  std::size_t index = 0;
  Scope scope = Scope::Full;
  std::optional<ObjectId> renamed_from;
  std::vector<Acceptance> accepted;
  Strings ignore_tags, ignore_grants;
  /// The moment before which it is to be dropped, if any. Then nothing else counts but its names and
  /// consents.
  std::string retired;

  bool is_retired() const { return !retired.empty(); }
  bool manages_keys() const { return scope >= Scope::Metadata && states(ObjectFact::PrimaryKey); }
  /// Whether an undeclared tag is someone else's, and so stays.
  bool leaves_tag(std::string_view key) const;
};

/// What must be known of an object before it is dropped.
struct BeforeDrop {
  /// The keys of the objects that depend on it, and of the views that could not be searched.
  Strings used_by, unsearched;
  /// For how long a table could be undropped, if that is known.
  std::optional<std::int64_t> recovery_hours;
  /// The tables of a schema that could still be undropped, if that is known.
  std::optional<Strings> recoverable;
};

struct ObservedObject : Object {
  /// What it has that no declaration can state.
  std::string undeclarable;
  /// A schema or catalog that a snapshot shows only through what is in it.
  bool is_implied = false;
  /// It may have more facts of these kinds than it shows.
  Lookups unread;
  /// Only if a plan asked for them, of a backend that knows of such policies.
  Boxed<TagPolicies> by_tag;
  /// Both are read only for one that is retired.
  std::string created_at;
  Boxed<BeforeDrop> before_drop;
  /// Of a projection.
  bool is_dropped = false;
  /// Its entry in a snapshot, and the place of that. Missing for one that a plan creates.
  Json entry;
  std::size_t index = 0;
};

/// A catalog, schema or volume.
struct Container {
  static constexpr ObjectKind kKind = ObjectKind::Schema;

  /// Of a schema's managed tables, or of an external volume.
  std::string location;
};

struct Function {
  static constexpr ObjectKind kKind = ObjectKind::Function;

  std::vector<Field> parameters;
  DataType returns;
  std::string body;

  /// `(a: String) → Boolean`
  std::string signature(TypeStyle style = TypeStyle::Display) const;
};

struct LiveFunction : Function {
  /// The tables whose masks or filters use it, if those were read.
  std::optional<Strings> used_by;
  /// What an apply that stopped has left in its keeper.
  std::string note;
};

/// A function has no properties, so while it is replaced, its note is the comment of this function beside it.
ObjectId keeper_of(const ObjectId& function);
inline constexpr std::string_view kKeeperPrefix = "_delta_engine_";

/// A declared one lists only the columns that it says something about.
struct View : Relation {
  static constexpr ObjectKind kKind = ObjectKind::View;

  std::string query;
  /// Of an observed one. A read gets only our notes.
  TextMap properties;
};

template <typename Shared, typename Own>
struct ObjectOf : Shared, Own {
  explicit ObjectOf(ObjectId id = {}, ObjectKind kind = Own::kKind) : Shared{{kind, std::move(id)}} {}
};

using DesiredContainer = ObjectOf<DesiredObject, Container>;
using DesiredFunction = ObjectOf<DesiredObject, Function>;
using DesiredTable = ObjectOf<DesiredObject, DeclaredTable>;
using DesiredView = ObjectOf<DesiredObject, View>;
using Desired = OneOf<DesiredObject, DesiredContainer, DesiredFunction, DesiredTable, DesiredView>;

using ObservedContainer = ObjectOf<ObservedObject, Container>;
using ObservedFunction = ObjectOf<ObservedObject, LiveFunction>;
/// Also any other relation that is no view, though only some can be managed.
using ObservedTable = ObjectOf<ObservedObject, LiveTable>;
using ObservedView = ObjectOf<ObservedObject, View>;
using Observed = OneOf<ObservedObject, ObservedContainer, ObservedFunction, ObservedTable, ObservedView>;

/// The names that a declared object may still have in some environment, the latest first.
std::vector<ObjectId> former_names(const Desired& object);

/// Each has nothing but its name.
Observed blank_object(ObjectKind kind, ObjectId name);
Desired blank_declaration(ObjectKind kind, ObjectId name);

/// The SQL that defines it, or null for a kind that has none. It is empty if it could not be read.
const std::string* definition_of(const Observed& object);
/// Null too if the declaration leaves it out.
const std::string* definition_of(const Desired& object);

/// Of a `Desired` or an `Observed`. It is empty for a kind that has none.
template <typename Any>
const Relation& relation_of(const Any& object) {
  static const Relation kNone;
  const auto* relation = object.template as<Relation>();
  return relation == nullptr ? kNone : *relation;
}

/// Of a `Desired` or an `Observed`: its masks and its row filter.
template <typename Any>
std::vector<const Policy*> policies_of(const Any& object) {
  const auto* table = object.template as<Table>();
  return table == nullptr ? std::vector<const Policy*>() : table->policies();
}

/// The platform's tag: one that it sets by itself, as by data classification. Our notes count too.
bool is_system_tag(std::string_view key);

}  // namespace delta_engine
