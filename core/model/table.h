#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/json/json.h"
#include "core/model/boxed.h"
#include "core/model/data_type.h"
#include "core/model/hazard_code.h"
#include "core/model/kinds.h"
#include "core/model/names.h"
#include "core/text/text_map.h"

namespace delta_engine {

struct Identity {
  bool always = true;
  std::int64_t start = 1;
  std::int64_t step = 1;

  std::string sql() const;
  bool operator==(const Identity&) const = default;
};

/// A mask or a row filter.
struct Policy {
  std::string function;
  /// A mask gets its own column too, ahead of these.
  Identifiers columns;
  /// It is given something that no declaration can state, such as a constant.
  bool has_other_arguments = false;

  /// The function's full name, however the catalog quotes it.
  ObjectId function_name() const;
  /// `function (a, b)`
  std::string display() const;
};

struct FieldRename {
  /// Below the column.
  ColumnPath path;
  Identifier from;
};

struct Column : Field {
  TextMap tags;
  Boxed<Identity> identity;
  Boxed<std::string> default_value, generated;
  Boxed<Policy> mask;
  /// Declared columns only.
  Boxed<Identifier> renamed_from;
  std::vector<FieldRename> renamed_fields;
  Boxed<std::string> backfill, convert;
  /// It was written as `rewrite`, so `convert` runs though the type stays.
  bool rewrites = false;
  bool tighten = false, lossy = false;
  /// Someone else manages its mask.
  bool ignores_mask = false;
  /// Set for a plan: the table has not had this `backfill`, or not all of it.
  bool awaits_fill = false;
  /// Set for a plan: a condition for the rows that hold what a backfill gave which has since been corrected.
  Boxed<std::string> stale_fill;
  /// Its entry in a snapshot, which may hold keys of someone else's.
  Json entry;
};

struct Key {
  /// Empty for one that the platform is to name.
  Identifier name;
  Identifiers columns;
  bool rely = false;
  /// See `Object::stated`.
  EnumSet<KeyFact> stated;
  /// What an observed key has that no declaration can state, such as `MATCH FULL`.
  std::string other_options;
  Json entry;

  bool states(KeyFact fact) const { return stated.has(fact); }
};

struct PrimaryKey : Key {
  /// The columns that are marked `TIMESERIES`.
  Identifiers timeseries;
};

/// A `UNIQUE` constraint. They are never managed, but a foreign key may refer to one.
struct UniqueKey {
  Identifier name;
  Identifiers columns;
};

struct ForeignKey : Key {
  ObjectId parent;
  /// Paired with `columns` by position. Empty until inferred, if the declaration leaves it out.
  Identifiers referenced;

  /// Puts the pairs in order of local column, as they appear everywhere.
  void sort_pairs();
  bool same_pairs(const ForeignKey& other) const {
    return columns == other.columns && referenced == other.referenced;
  }
};

struct Clustering {
  bool automatic = false;
  /// When automatic, those that the platform has picked, which are never drift.
  std::vector<ColumnPath> keys;

  bool empty() const { return !automatic && keys.empty(); }
  /// `auto`, or `(a, b.c)`.
  std::string display() const;
};

/// What has columns.
struct Relation {
  std::vector<Column> columns;

  const Column* column(const Identifier& wanted) const;
  const Field* field(const ColumnPath& path) const;
  /// Reads `a.b` as the column of that very name if there is one, else as a path.
  ColumnPath read_path(const std::string& text) const;
  /// What `read_path` reads back.
  std::string write_path(const ColumnPath& path) const;
  /// The path as it is spelt here, if there is such a field.
  std::optional<ColumnPath> spelling_of(ColumnPath path) const;
};

/// What declared and observed tables have in common.
struct Table : Relation {
  static constexpr ObjectKind kKind = ObjectKind::Table;

  TextMap properties;
  Identifiers partitioned_by;
  Clustering clustering;
  std::optional<PrimaryKey> primary_key;
  std::vector<ForeignKey> foreign_keys;
  /// By lower-case name, as Delta stores them.
  TextMap checks;
  /// Of an external table.
  std::string location;
  Boxed<Policy> row_filter;

  /// Its masks and its row filter.
  std::vector<const Policy*> policies() const;
};

/// What becomes of a live column that the declaration does not list.
enum class ExtraColumns : std::uint8_t { Refuse, Ignore };
inline constexpr std::string_view kExtraColumnsNames[] = {"refuse", "ignore"};

/// A yes to one hazard, for the column or other part of the table that has this name.
struct Acceptance {
  HazardCode code;
  Identifier name;

  bool operator==(const Acceptance&) const = default;
};

/// The hints of one change.
struct HistoryEntry {
  std::optional<ObjectId> renamed_from;
  std::vector<Column> columns;
  Strings dropped_columns;
  std::vector<Acceptance> accepted;
};

struct DeclaredTable : Table {
  /// It goes without types, as someone else builds the table. Then whatever it leaves out is left alone.
  bool is_partial = false;
  ExtraColumns extra_columns = ExtraColumns::Refuse;
  Strings absent_properties;
  bool replace_partitioning = false;
  Strings dropped_columns;
  /// Oldest first.
  std::vector<HistoryEntry> history;
  /// Set for a plan: a listing for each consent that the table has used and `history` lacks.
  std::vector<Acceptance> spent;
  /// Someone else manages it.
  bool ignores_row_filter = false;
  /// Set for an earlier round: its columns that the last round leaves masked.
  Identifiers masked_later;
};

/// A key of another table.
struct InboundKey {
  Identifier name;
  ObjectId table;
};

inline constexpr std::string_view kExternalTable = "EXTERNAL";
inline constexpr std::string_view kManagedTable = "MANAGED";
inline constexpr std::string_view kStreamingTable = "STREAMING_TABLE";
inline constexpr std::string_view kMaterializedView = "MATERIALIZED_VIEW";
inline constexpr std::string_view kView = "VIEW";

struct LiveTable : Table {
  std::string type;
  std::string provider;
  std::string collation;
  std::vector<UniqueKey> unique_keys;
  /// The foreign keys that refer to its primary key.
  std::vector<InboundKey> referenced_by;

  /// It was only seen in the catalog's listing, which can lag.
  bool is_listed = false;

  bool is_unique(const Identifiers& names) const;

  bool is_streaming() const { return type == kStreamingTable; }
};

/// Of the primary key and the foreign keys.
Identifiers key_names(const Table& table);

/// Such as `TIMESERIES (as_of) RELY`, or nothing. It leaves out `other_options`.
std::string options_of(const PrimaryKey& key);
inline std::string options_of(const ForeignKey& key) { return key.rely ? "RELY" : ""; }
/// Columns that the change data feed adds to what it reads.
bool is_reserved_by_change_feed(const Identifier& column);

}  // namespace delta_engine
