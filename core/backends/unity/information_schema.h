#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/backends/catalog_reader.h"

namespace delta_engine {

enum class SchemaQuery : std::uint8_t {
  Schema,
  // Their key is a table's name.
  Tables,
  TableTags,
  ColumnTags,
  Constraints,
  // Their key is a constraint's name.
  KeyColumns,
  OutboundKeys,
  InboundKeys,
  // The rest are read only for what declares them.
  SchemaFacts,
  SchemaTags,
  TableOwners,
  TablePrivileges,
  Routines,
  Parameters,
  RoutinePrivileges,
  SchemaPrivileges,
  Masks,
  RowFilters,
  CatalogFacts,
  CatalogTags,
  CatalogPrivileges,
  Volumes,
  VolumeTags,
  VolumePrivileges,
  VolumeLocations,
  SchemaCreation,
  RoutineCreation,
  TableCreation,
};

/// Where the facts about the objects of one form of name are.
struct ObjectQueries {
  SchemaQuery facts;
  /// A column of that.
  std::string_view owner;
  SchemaQuery privileges;
  std::optional<SchemaQuery> tags, creation;
};

const ObjectQueries& queries_for(const ObjectId& name);

using Rows = std::vector<Json>;

/// One query for each view and a few schemas, shared by their tables. If it fails, each schema gets its own.
class InformationSchema {
 public:
  /// In a recheck, each query asks for one table or constraint instead.
  InformationSchema(Answers& answers, const ReadOrder& order);

  /// An empty `key` stands for the whole schema.
  bool want(SchemaQuery query, const SchemaName& where, const std::string& key);
  /// The rows of the query that holds those of `key`, by their own key in lower case.
  const std::map<std::string, Rows>& groups(SchemaQuery query, const SchemaName& where,
                                            const std::string& key);
  const Rows& rows(SchemaQuery query, const SchemaName& where, const std::string& key);

  const Rows& rows(SchemaQuery query, const ObjectId& name) {
    return rows(query, SchemaName::of(name), name.last_part());
  }

  Strings schemas_of(const std::string& catalog);
  void require_schema(const SchemaName& where);
  void probe(const SchemaName& where);

 private:
  struct Result {
    std::map<std::string, Rows> by_key;
    std::optional<ReadFault> fault;
    bool is_pending = false;
  };

  const Result& result(SchemaQuery query, const SchemaName& where, const std::string& key);
  /// Nothing if the schema is to be asked for alone.
  std::optional<Rows> among_others(SchemaQuery query, const SchemaName& where);
  Json select(const Request& request, const std::string& catalog, std::string_view view);

  Answers& answers_;
  bool narrow_;
  /// Schemas of one catalog that share their queries, and each one's place here by its full name.
  std::vector<Strings> batches_;
  std::map<std::string, std::size_t> batch_of_;
  std::map<std::string, Result> results_;
};

}  // namespace delta_engine
