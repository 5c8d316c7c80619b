#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/backends/answers.h"
#include "core/model/impact.h"
#include "core/model/snapshot.h"

namespace delta_engine {

struct SchemaName {
  std::string catalog, schema;

  /// The rows about a catalog are found by its own name, as those about a schema are.
  static SchemaName of(const ObjectId& name) {
    return {name.catalog, name.is_catalog() ? name.catalog : name.schema};
  }
  std::string full() const { return catalog + '.' + schema; }
};

struct ReadOrder {
  std::set<std::string> tables;
  /// To read whole: `catalog.schema` or `catalog.*`.
  std::set<std::string> schemas;
  ObjectReads objects;
  /// See `Details`.
  std::set<std::string> functions;
  Strings principals;
  std::set<std::string> policies;
  TextMap destinations;
  Strings rights;
  /// The schemas of what is declared are searched for another table that `is_sought`, as it had a vacant
  /// name.
  std::set<std::string> vacant, declared;
  std::function<bool(const ObservedTable&)> is_sought;
  /// Nothing is applied on the strength of this read alone.
  bool preview = false;
  /// Tables that an earlier round found. They are not read again.
  std::set<std::string> found;
  /// The costlier facts that are wanted, by table.
  std::map<std::string, Lookups> details;
  /// Only a few tables are checked again, so no request may grow with their schemas.
  bool recheck = false;
  /// The catalog's listing may stand for a description, except for the tables in `described`.
  bool quick = false;
  std::set<std::string> described;
  /// Whether the host can call Unity Catalog's REST API.
  bool has_api = false;
};

/// In one schema, in a search.
inline constexpr std::size_t kMostDescribed = 20, kMostListed = 1000;

/// Of a view or function.
struct Definition {
  ObjectId name;
  std::string query;
};

/// How one platform is read. A method throws `Pending` or `ReadFault` where an answer is missing or bad.
class CatalogReader {
 public:
  CatalogReader() = default;
  CatalogReader(const CatalogReader&) = delete;
  CatalogReader& operator=(const CatalogReader&) = delete;
  virtual ~CatalogReader() = default;

  virtual Strings schemas_of(const std::string& catalog) = 0;
  virtual Strings tables_of(const SchemaName& schema) = 0;
  /// Those of them that may be sought, as far as that can be told without describing each.
  virtual Strings suspects_in(const SchemaName& schema) { return tables_of(schema); }
  /// Nothing only if the table is absent from a schema that exists.
  virtual std::optional<ObservedTable> table(const ObjectId& name, Lookups details) = 0;
  /// Its functions, or its volumes.
  virtual Strings names_in(const SchemaName& schema, NameForm form) = 0;
  /// Nothing only if the object is absent from a parent that exists.
  virtual std::optional<ObservedContainer> container(const ObjectId& name, Extras extras) = 0;
  virtual std::optional<ObservedFunction> function(const ObjectId& name, bool with_users) = 0;
  /// Adds the query, columns and comment, once `table` has found its type to be that of a view.
  virtual void add_view(ObservedView& view) = 0;
  /// Once `table` has found its type to be that.
  virtual ObservedTable materialized_view(const ObjectId& name) = 0;
  /// Gives the moment of its creation, and adds what only the platform knows: whose keys refer to it, and
  /// what can be undone.
  virtual std::string look_before_drop(const Observed& object, BeforeDrop& found) = 0;
  /// Grants that the caller may see only in part are left out.
  virtual void add_access(ObservedObject& object, bool with_grants) = 0;
  /// Of a table or a schema. Nothing on a platform that has no policies by tag.
  virtual Boxed<TagPolicies> tag_policies(const ObjectId& /*place*/) { return {}; }
  /// Nothing on a platform that has no principals.
  virtual std::optional<Caller> caller(const ReadOrder& order) = 0;
  /// At least the views, or the functions, whose SQL has the object's own name in it. One that hides its SQL
  /// has none.
  virtual std::vector<Definition> definitions_naming(const ObjectId& name, NameForm form) = 0;
  /// From the last 30 days of lineage, the latest first. An empty `column` stands for the whole table.
  virtual std::vector<Reader> readers_of(const ObjectId& name, const Identifier& column) = 0;
  /// Adds what is not about any one table. `present` names the tables that were found.
  virtual void complete(Snapshot& snapshot, const std::set<std::string>& present) = 0;
  /// Tries the queries that a schema's tables share.
  virtual void probe(const SchemaName& schema) = 0;

  /// What the user should know of this read.
  std::set<std::string> notices;
};

struct ReadRound {
  /// Without the tables that were found earlier. It is whole only when no request is left.
  Snapshot snapshot;
  std::size_t done = 0, total = 0;
  /// Why there can be no snapshot.
  std::string refusal;
};

/// Reads as far as the answers so far allow.
ReadRound read_catalog(CatalogReader& reader, const ReadOrder& order);

}  // namespace delta_engine
