#include "core/backends/unity/information_schema.h"

#include <fmt/format.h>

#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

struct ViewQuery {
  std::string_view view;
  /// The columns that hold the schema's name and the rows' key.
  std::string_view schema, key;
  std::string_view columns;
};

constexpr std::string_view kReferenceColumns =
    "constraint_catalog constraint_schema constraint_name "
    "unique_constraint_catalog unique_constraint_schema unique_constraint_name";

/// In the order of `SchemaQuery`.
constexpr ViewQuery kViewQueries[] = {
    {"schemata", "schema_name", "schema_name", "schema_name"},
    {"tables", "table_schema", "table_name", "table_name table_type"},
    {"table_tags", "schema_name", "table_name", "table_name tag_name tag_value"},
    {"column_tags", "schema_name", "table_name", "table_name column_name tag_name tag_value"},
    {"table_constraints", "table_schema", "table_name", "table_name constraint_name constraint_type"},
    {"key_column_usage", "table_schema", "constraint_name",
     "constraint_name table_name column_name ordinal_position position_in_unique_constraint"},
    {"referential_constraints", "constraint_schema", "constraint_name", kReferenceColumns},
    {"referential_constraints", "unique_constraint_schema", "unique_constraint_name", kReferenceColumns},
    {"schemata", "schema_name", "schema_name", "schema_name schema_owner comment"},
    {"schema_tags", "schema_name", "schema_name", "schema_name tag_name tag_value"},
    {"tables", "table_schema", "table_name", "table_name table_owner"},
    {"table_privileges", "table_schema", "table_name", "table_name grantee privilege_type inherited_from"},
    {"routines", "routine_schema", "routine_name",
     "routine_name routine_owner routine_body data_type full_data_type routine_definition comment"},
    {"parameters", "specific_schema", "specific_name",
     "specific_name ordinal_position parameter_name full_data_type parameter_default comment"},
    {"routine_privileges", "routine_schema", "routine_name", "routine_name grantee privilege_type"},
    {"schema_privileges", "schema_name", "schema_name", "schema_name grantee privilege_type"},
    {"column_masks", "table_schema", "table_name", "table_name column_name mask_name using_columns"},
    {"row_filters", "table_schema", "table_name", "table_name filter_name target_columns"},
    {"catalogs", "catalog_name", "catalog_name", "catalog_name catalog_owner comment"},
    {"catalog_tags", "catalog_name", "catalog_name", "catalog_name tag_name tag_value"},
    {"catalog_privileges", "catalog_name", "catalog_name", "catalog_name grantee privilege_type"},
    {"volumes", "volume_schema", "volume_name", "volume_name volume_type volume_owner comment"},
    {"volume_tags", "schema_name", "volume_name", "volume_name tag_name tag_value"},
    {"volume_privileges", "volume_schema", "volume_name",
     "volume_name grantee privilege_type inherited_from"},
    {"volumes", "volume_schema", "volume_name", "volume_name storage_location"},
    {"schemata", "schema_name", "schema_name", "schema_name created"},
    {"routines", "routine_schema", "routine_name", "routine_name created"},
    {"tables", "table_schema", "table_name", "table_name created"},
};

const ViewQuery& view_query(SchemaQuery query) { return kViewQueries[static_cast<std::size_t>(query)]; }

/// So that an answer stays well within the size of one result.
constexpr std::size_t kSchemasInQuery = 10;

Request select_all(const ViewQuery& query, const std::string& catalog, bool with_schema = false) {
  auto columns = split(query.columns, ' ');
  if (with_schema && !contains(columns, query.schema)) columns.push_back(query.schema);
  return {
      fmt::format("SELECT {} FROM {}.information_schema.{}", join(columns), backticked(catalog), query.view),
      Strings(columns.begin(), columns.end())};
}

/// The bare column against a literal, because nothing else is known to be pushed down, not even `IN`.
std::string in_schema(const Request& all, const ViewQuery& query, const std::string& schema) {
  return fmt::format("{} WHERE {} = {}", all.text, query.schema, sql_literal(schema));
}

/// A row without its names would be put down to no table, whose facts would then pass for absent.
void require_names(Json row) {
  constexpr std::string_view kNames[] = {"schema_name",     "table_name",  "column_name", "constraint_name",
                                         "constraint_type", "volume_name", "catalog_name"};
  for (const Json cell : row) {
    if (cell.text().empty() && contains(kNames, cell.key()))
      throw ReadFault("RESULT_INCOMPLETE", fmt::format("A row has no {}.", cell.key()));
  }
}

}  // namespace

const ObjectQueries& queries_for(const ObjectId& name) {
  using enum SchemaQuery;
  // In the order of NameForm.
  static constexpr ObjectQueries kQueries[] = {
      {CatalogFacts, "catalog_owner", CatalogPrivileges, CatalogTags},
      {SchemaFacts, "schema_owner", SchemaPrivileges, SchemaTags, SchemaCreation},
      {Volumes, "volume_owner", VolumePrivileges, VolumeTags},
      {Routines, "routine_owner", RoutinePrivileges, {}, RoutineCreation},
      {TableOwners, "table_owner", TablePrivileges, TableTags, TableCreation}};
  return kQueries[static_cast<std::size_t>(name.form)];
}

InformationSchema::InformationSchema(Answers& answers, const ReadOrder& order)
    : answers_(answers), narrow_(order.recheck) {
  // Only what stays the same from round to round, as another batch would be another query.
  for (const auto* names : {&order.tables, &order.schemas, &order.declared}) {
    std::string_view catalog;
    for (const std::string& name : *names) {
      const auto parts = split(name, '.');
      if (narrow_ || parts.size() < 2 || parts[1] == "*") continue;
      const auto [entry, is_new] = batch_of_.try_emplace(join(std::span(parts).first(2), "."));
      if (!is_new) continue;
      if (batches_.empty() || parts[0] != catalog || batches_.back().size() == kSchemasInQuery)
        batches_.emplace_back();
      catalog = parts[0];
      entry->second = batches_.size() - 1;
      batches_.back().emplace_back(parts[1]);
    }
  }
}

Json InformationSchema::select(const Request& request, const std::string& catalog, std::string_view view) {
  try {
    const Json all = answers_.get(request);
    for (const Json row : all) require_names(row);
    return all;
  } catch (ReadFault& fault) {
    // These are not found only when their catalog is not.
    if ((view == "schemata" || view == "catalogs") && fault.is_not_found())
      throw missing("CATALOG_NOT_FOUND", "catalog " + catalog);
    if (!fault.stopped)
      fault.message = fmt::format("Cannot read {}.information_schema.{}: {}", catalog, view, fault.message);
    throw;
  }
}

std::optional<Rows> InformationSchema::among_others(SchemaQuery query, const SchemaName& where) {
  const auto batch = batch_of_.find(where.full());
  if (batch == batch_of_.end() || batches_[batch->second].size() == 1) return std::nullopt;
  const Strings& schemas = batches_[batch->second];
  const ViewQuery& view = view_query(query);
  Request request = select_all(view, where.catalog, true);
  request.text =
      join(schemas, " UNION ALL ", [&](const std::string& each) { return in_schema(request, view, each); });
  Json all;
  if (fault_of([&] { all = select(request, where.catalog, view.view); })) return std::nullopt;
  Rows rows;
  for (const Json row : all) {
    const std::string_view schema = row[view.schema].text();
    if (schema == where.schema) {
      rows.push_back(row);
    } else if (!contains(schemas, schema)) {
      return std::nullopt;
    }
  }
  return rows;
}

const InformationSchema::Result& InformationSchema::result(SchemaQuery query, const SchemaName& where,
                                                           const std::string& key) {
  const ViewQuery& view = view_query(query);
  Request request = select_all(view, where.catalog);
  request.text = in_schema(request, view, where.schema);
  if (narrow_ && !key.empty() && view.key != view.schema)
    request.text += fmt::format(" AND {} = {}", view.key, sql_literal(key));
  const auto [entry, is_new] = results_.try_emplace(request.text);
  Result& found = entry->second;
  if (!is_new) return found;
  const auto add = [&](const auto& rows) {
    for (const Json row : rows) found.by_key[lowercase(row[view.key].text())].push_back(row);
  };
  try {
    if (const auto rows = among_others(query, where)) {
      add(*rows);
    } else {
      found.fault = fault_of([&] { add(select(request, where.catalog, view.view)); });
    }
  } catch (const Pending&) {
    found.is_pending = true;
  }
  return found;
}

bool InformationSchema::want(SchemaQuery query, const SchemaName& where, const std::string& key) {
  return !result(query, where, key).is_pending;
}

const std::map<std::string, Rows>& InformationSchema::groups(SchemaQuery query, const SchemaName& where,
                                                             const std::string& key) {
  const Result& found = result(query, where, key);
  if (found.is_pending) throw Pending();
  if (found.fault) throw ReadFault(*found.fault);
  return found.by_key;
}

const Rows& InformationSchema::rows(SchemaQuery query, const SchemaName& where, const std::string& key) {
  static const Rows kNone;
  const auto& by_key = groups(query, where, key);
  const auto found = by_key.find(lowercase(key));
  return found == by_key.end() ? kNone : found->second;
}

Strings InformationSchema::schemas_of(const std::string& catalog) {
  const ViewQuery& view = view_query(SchemaQuery::Schema);
  Strings names;
  for (const Json row : select(select_all(view, catalog), catalog, view.view))
    names.push_back(lowercase(row[view.key].text()));
  std::erase(names, "information_schema");
  return names;
}

void InformationSchema::require_schema(const SchemaName& where) {
  if (!groups(SchemaQuery::Schema, where, "").contains(where.schema))
    throw missing("SCHEMA_NOT_FOUND", "schema " + where.full());
}

void InformationSchema::probe(const SchemaName& where) {
  Together together;
  for (std::size_t at = 0; at < static_cast<std::size_t>(SchemaQuery::SchemaFacts); ++at)
    together.run([&] { groups(static_cast<SchemaQuery>(at), where, ""); });
  together.finish();
}

}  // namespace delta_engine
