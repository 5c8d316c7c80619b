#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/model/objects.h"

namespace delta_engine {

inline constexpr std::string_view kSchemaNotFound = "SCHEMA_NOT_FOUND";
inline constexpr std::string_view kDefinitionNotRead = "DEFINITION_NOT_READ";

struct ReadError {
  std::string exception_type;
  std::string message;
};

/// Present, absent (neither member is set) or failed. Absent and unreadable must never be confused.
struct Reading {
  const Observed* object = nullptr;
  std::optional<ReadError> error;

  bool absent() const { return object == nullptr && !error; }
  /// Null unless it is a table that is present.
  const ObservedTable* table() const { return object == nullptr ? nullptr : object->as<ObservedTable>(); }
};

/// What some backends cannot do. The last four only change how a statement is written.
enum class Ability : std::uint8_t {
  Tags,
  Keys,
  SetNotNull,
  MoveTable,
  AutoClustering,
  ChangeCollation,
  ReplacePartitioning,
  Access,
  ViewColumnComments,
  EscapesInSignatures,
  CatalogsAndVolumes,
  RenameWithCatalog,
  ManagedLocation,
  CommentOnView,
  CatalogInCalls
};
inline constexpr std::string_view kAbilityNames[] = {"tags",
                                                     "keys",
                                                     "set-not-null",
                                                     "move-table",
                                                     "auto-clustering",
                                                     "change-collation",
                                                     "replace-partitioning",
                                                     "access",
                                                     "view-column-comments",
                                                     "escapes-in-signatures",
                                                     "catalogs-and-volumes",
                                                     "rename-with-catalog",
                                                     "managed-location",
                                                     "comment-on-view",
                                                     "catalog-in-calls"};

/// What a snapshot has read unless it says otherwise. A kind that is added later must not join these.
inline constexpr Lookups kUsualLookups{Lookup::Tags, Lookup::Keys, Lookup::Rely, Lookup::Expressions,
                                       Lookup::Checks};

/// What is read only on request. `Tags` and `Location` are a schema's. With `Schemas`, a catalog that is
/// named brings its schemas.
enum class Extra : std::uint8_t {
  Catalogs,
  Schemas,
  Volumes,
  Functions,
  MaterializedViews,
  Views,
  Grants,
  Owners,
  Tags,
  Location,
  BeforeDrop
};
inline constexpr std::string_view kExtraNames[] = {
    "catalogs", "schemas", "volumes", "functions", "materialized_views", "views",
    "grants",   "owners",  "tags",    "location",  "before_drop"};
using Extras = EnumSet<Extra>;

/// What asks for the objects of a kind. Tables need not be asked for.
inline std::optional<Extra> extra_for(ObjectKind kind) {
  return enum_named<Extra>(kExtraNames, traits_of(kind).list);
}

/// What a read is to get beyond tables.
struct ObjectReads {
  /// By key. A view has `Views`, and a table is here for its access.
  std::map<std::string, Extras> named;
  /// For everything in the schemas that are read whole.
  Extras all;

  Extras of(const ObjectId& name) const;
};

/// What a read of the catalog found. The maps go by `ObjectId::key`.
struct Snapshot {
  std::string taken_at;
  std::set<std::string> covers;
  std::map<std::string, Observed> objects;
  std::map<std::string, ReadError> errors;
  /// The keys of the other tables in these tables' schemas, whose names are taken.
  std::vector<InboundKey> other_keys;
  /// Every other kind is in each table's `unread`.
  Lookups facts_read = kUsualLookups;
  EnumSet<Ability> cannot;
  /// Only if a plan had to know.
  std::optional<Caller> caller;
  /// An earlier snapshot that answers for the tables that this one did not look at.
  const Snapshot* earlier = nullptr;
  /// See `find`.
  mutable std::map<std::string, Observed> implied_catalogs;

  /// Whether it is all of a catalog, so that what it does not list is not there.
  bool is_whole() const { return covers.contains("*"); }
  bool looked_at(const ObjectId& name) const;
  /// Its entry, fit to plan or not. One that is whole has any catalog that is asked for, as none is ever
  /// created.
  const Observed* find(const ObjectId& name) const;
  /// What the read said of the table, or of the schema or catalog that it is in.
  const ReadError* error_of(const ObjectId& name) const;
  /// Whether the object's read failed for want of a schema which was read too, and is absent.
  bool awaits_schema(const ObjectId& name) const;
  Reading read(const ObjectId& name, ObjectKind kind = ObjectKind::Table) const;
  /// Keeps what a read of these tables and schemas would have found. `catalog.*` is every schema of a
  /// catalog.
  void narrow_to(const Strings& wanted_tables, const Strings& wanted_schemas,
                 const ObjectReads& wanted_objects);
};

/// Whether it is a Delta table of a kind that can be managed, as a view is not.
bool is_manageable(const ObservedTable& table);
/// Whether it is a table that was only seen in the catalog's listing.
inline bool is_listed(const Observed& object) {
  return object.as<Table>() != nullptr && object.as<LiveTable>()->is_listed;
}

}  // namespace delta_engine
