// Written by the build, from keys.ts. Do not edit.
#pragma once

#include <string_view>

// clang-format off
namespace delta_engine {
inline constexpr std::string_view kTableKeys[] = {"catalog", "schema", "name", "columns", "scope", "comment", "properties", "tags", "ignore_tags", "primary_key", "primary_key_name", "primary_key_rely", "primary_key_timeseries", "foreign_keys", "checks", "partitioned_by", "clustered_by", "location", "renamed_from", "dropped_columns", "accept", "replace_partitioning", "owner", "grants", "ignore_grants", "row_filter", "extra_columns", "use", "history", "retired"};
inline constexpr std::string_view kColumnKeys[] = {"name", "type", "nullable", "comment", "tags", "renamed_from", "renamed_fields", "identity", "default", "generated", "backfill", "convert", "rewrite", "tighten", "lossy", "mask"};
inline constexpr std::string_view kHistoryKeys[] = {"columns", "renamed_from", "dropped_columns", "accept"};
inline constexpr std::string_view kIdentityKeys[] = {"always", "start", "step"};
inline constexpr std::string_view kMaskKeys[] = {"function", "using_columns"};
inline constexpr std::string_view kRowFilterKeys[] = {"function", "columns"};
inline constexpr std::string_view kForeignKeyKeys[] = {"columns", "references", "referenced_columns", "name", "rely"};
inline constexpr std::string_view kCatalogKeys[] = {"name", "owner", "grants", "ignore_grants", "accept", "comment", "tags", "ignore_tags"};
inline constexpr std::string_view kSchemaKeys[] = {"catalog", "name", "location", "owner", "grants", "ignore_grants", "accept", "comment", "tags", "ignore_tags", "retired"};
inline constexpr std::string_view kVolumeKeys[] = {"catalog", "schema", "name", "location", "owner", "grants", "ignore_grants", "accept", "comment", "tags", "ignore_tags"};
inline constexpr std::string_view kMaterializedViewKeys[] = {"catalog", "schema", "name", "columns", "owner", "grants", "ignore_grants", "accept", "comment", "tags", "ignore_tags", "row_filter"};
inline constexpr std::string_view kMaterializedColumnKeys[] = {"name", "comment", "tags", "mask"};
inline constexpr std::string_view kFunctionKeys[] = {"catalog", "schema", "name", "body", "returns", "parameters", "comment", "owner", "grants", "ignore_grants", "accept", "retired"};
inline constexpr std::string_view kParameterKeys[] = {"name", "type", "comment"};
inline constexpr std::string_view kViewKeys[] = {"catalog", "schema", "name", "query", "columns", "owner", "grants", "ignore_grants", "accept", "comment", "tags", "ignore_tags", "retired", "scope"};
inline constexpr std::string_view kViewColumnKeys[] = {"name", "comment", "tags"};
inline constexpr std::string_view kObservedTableKeys[] = {"catalog", "schema", "name", "type", "provider", "comment", "columns", "properties", "tags", "partitioned_by", "clustered_by", "primary_key", "primary_key_rely", "foreign_keys", "referenced_by", "checks", "location", "collation", "row_filter", "unread", "primary_key_timeseries", "unique_keys", "access_control", "view_query", "undeclarable", "listed", "tag_policies", "created_at", "before_drop"};
inline constexpr std::string_view kObservedColumnKeys[] = {"name", "type", "nullable", "comment", "tags", "identity", "default", "generated", "mask"};
inline constexpr std::string_view kObservedPrimaryKeyKeys[] = {"columns", "name", "rely", "other_options"};
inline constexpr std::string_view kObservedForeignKeyKeys[] = {"name", "columns", "references", "referenced_columns", "rely", "other_options"};
inline constexpr std::string_view kObservedObjectKeys[] = {"kind", "catalog", "name", "schema", "comment", "tags", "location", "access_control", "parameters", "returns", "body", "used_by", "undeclarable", "unread", "tag_policies", "note", "created_at", "before_drop"};
}  // namespace delta_engine
