#include "core/backends/spark/spark_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/backends/lookups.h"
#include "core/backends/spark/delta_log.h"
#include "core/backends/spark/function_description.h"
#include "core/backends/spark/result_schema.h"
#include "core/backends/unity/description.h"
#include "core/documents/snapshot_document.h"
#include "core/model/moment.h"
#include "core/model/properties.h"
#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// The parts of `DESCRIBE TABLE EXTENDED` that follow its columns.
struct Sections {
  Strings partitions;
  TextMap information;
};

Sections read_sections(Json rows) {
  Sections sections;
  std::string_view heading;
  for (const Json row : rows) {
    const std::string_view name = row["col_name"].text();
    const std::string_view value = row["data_type"].text();
    // A column may be named like a heading, but it has a type.
    if (value.empty() && (name.empty() || name.starts_with("# "))) {
      heading = name;
    } else if (heading == "# Partition Information" && value != "data_type") {
      sections.partitions.emplace_back(name);
    } else if (heading == "# Detailed Table Information") {
      sections.information.set(name, std::string(value));
    }
  }
  return sections;
}

bool has_redacted_check(const Table& table) {
  const auto is_redacted = [](const auto& entry) { return entry.value == kRedacted; };
  return std::ranges::any_of(table.checks, is_redacted) ||
         std::ranges::any_of(table.properties, [&](const auto& entry) {
           return is_redacted(entry) && !check_name_in(entry.key).empty();
         });
}

std::string schema_sql(const SchemaName& where) {
  return backticked(where.catalog) + '.' + backticked(where.schema);
}

class SparkReader final : public CatalogReader {
 public:
  explicit SparkReader(Answers& answers) : answers_(answers) {}

  Strings schemas_of(const std::string& catalog) override {
    Strings names;
    const Json rows = in_catalog(catalog, {"SHOW SCHEMAS IN " + backticked(catalog), {"namespace"}});
    require_catalog(catalog);
    for (const Json row : rows) names.push_back(lowercase(dotted(parse_path(row["namespace"].text()))));
    return names;
  }

  Strings tables_of(const SchemaName& where) override {
    Strings names;
    for (const Json row :
         in_schema(where, {"SHOW TABLES IN " + schema_sql(where), {"tablename", "istemporary"}})) {
      if (row["istemporary"].text() != "true") names.push_back(lowercase(row["tablename"].text()));
    }
    return names;
  }

  void probe(const SchemaName& where) override { tables_of(where); }

  std::optional<ObservedTable> table(const ObjectId& name, Lookups details) override {
    Json rows;
    try {
      rows = in_catalog(name.catalog,
                        {"DESCRIBE TABLE EXTENDED " + name.sql(), {"col_name", "data_type"}, name.full()});
    } catch (const ReadFault& fault) {
      if (!fault.is_not_found() || fault.type == "CATALOG_NOT_FOUND") throw;
      describe_schema(SchemaName::of(name));
      if (fault.type != "TABLE_OR_VIEW_NOT_FOUND") throw;
      return std::nullopt;
    }
    const Sections sections = read_sections(rows);
    ObservedTable table(name);
    table.type = sections.information.value("Type");
    table.provider = lowercase(sections.information.value("Provider"));
    if (table.type.empty()) throw unreadable("DESCRIBE TABLE", "it does not say what kind of table this is");
    if (!is_manageable(table)) return table;
    add_definition(sections, table);
    add_from_log(sections.information.value("Location"), details, table);
    return table;
  }

  Strings names_in(const SchemaName& where, NameForm form) override {
    Strings names;
    if (form == NameForm::Volume) return names;
    for (const Json row : in_schema(where, {"SHOW USER FUNCTIONS IN " + schema_sql(where), {"function"}})) {
      // The session's own functions are listed too.
      if (const auto name = ObjectId::parse(row["function"].text())) names.push_back(name->own);
    }
    return names;
  }

  std::optional<ObservedContainer> container(const ObjectId& name, Extras /*extras*/) override {
    ObservedContainer found(name, kind_of(name));
    if (name.is_in_schema()) return std::nullopt;
    if (name.is_catalog()) {
      schemas_of(name.catalog);
      return found;
    }
    // Spark shows a location for every schema, in words of its own.
    found.unread = {Lookup::Location};
    const auto fault = fault_of([&] {
      for (const Json row : describe_schema(SchemaName::of(name))) {
        if (row["info_name"].text() == "Comment") found.comment = row["info_value"].text();
      }
    });
    if (fault && fault->type != kSchemaNotFound) throw ReadFault(*fault);
    return fault ? std::nullopt : std::optional(found);
  }

  std::optional<ObservedFunction> function(const ObjectId& name, bool /*with_users*/) override {
    if (!contains(names_in(SchemaName::of(name), NameForm::Function), name.own)) return std::nullopt;
    ObservedFunction found = read_function_description(
        name, answers_.get({"DESCRIBE FUNCTION EXTENDED " + name.sql(), {"function_desc"}}));
    found.used_by.emplace();
    return found;
  }

  void add_view(ObservedView& view) override {
    describe_view(answers_, view);
    // They come from the columns that the query selects, and no statement could put them back.
    for (Column& column : view.columns) column.comment.clear();
  }
  ObservedTable materialized_view(const ObjectId& name) override {
    throw ReadFault("UNSUPPORTED_RELATION", "Spark cannot change the materialized view " + name.full() + ".");
  }

  /// Spark keeps no time for a schema, and nothing that it drops.
  std::string look_before_drop(const Observed& object, BeforeDrop& found) override {
    found.recovery_hours = 0;
    found.recoverable.emplace();
    const std::string name = object->name.sql();
    if (object.as<Table>() != nullptr) {
      const auto created = parse_integer(answers_.cell({"DESCRIBE DETAIL " + name, {"createdat"}}));
      return created ? moment_text(*created) : "";
    }
    if (object.as<View>() != nullptr)
      return std::string(
          JsonDocument(answers_.cell(describe_as_json(object->name))).root()["created_time"].text());
    return object->created_at;
  }

  void add_access(ObservedObject& object, bool /*with_grants*/) override { object.stated = kAccessFacts; }
  std::optional<Caller> caller(const ReadOrder& /*order*/) override { return std::nullopt; }

  /// Spark cannot search, so each view or function of the catalog is read, once.
  std::vector<Definition> definitions_naming(const ObjectId& name, NameForm form) override {
    std::vector<Definition> views;
    Together together;
    const auto add_schema = [&](const std::string& schema) {
      if (form == NameForm::Function) {
        for (const std::string& own : names_in({name.catalog, schema}, form)) {
          const ObjectId id = ObjectId::of(name.catalog, schema, own, form);
          together.run([&] { views.push_back({id, function(id, false)->body}); });
        }
        return;
      }
      for (const Json row : answers_.get(
               {"SHOW VIEWS IN " + schema_sql({name.catalog, schema}), {"viewname", "istemporary"}})) {
        if (row["istemporary"].text() == "true") continue;
        ObservedView view(ObjectId::of(name.catalog, schema, row["viewname"].text()));
        // One that is broken already cannot be described.
        together.run([&] { fault_of([&] { describe_view(answers_, view); }); });
        views.push_back({view.name, view.query});
      }
    };
    for (const std::string& schema : schemas_of(name.catalog)) together.run([&] { add_schema(schema); });
    together.finish();
    return views;
  }
  std::vector<Reader> readers_of(const ObjectId& /*name*/, const Identifier& /*column*/) override {
    return {};
  }

  void complete(Snapshot& snapshot, const std::set<std::string>& /*present*/) override {
    snapshot.facts_read = {Lookup::Expressions, Lookup::Checks};
    snapshot.cannot = {Ability::Tags,
                       Ability::Keys,
                       Ability::SetNotNull,
                       Ability::MoveTable,
                       Ability::AutoClustering,
                       Ability::ChangeCollation,
                       Ability::ReplacePartitioning,
                       Ability::Access,
                       Ability::ViewColumnComments,
                       Ability::EscapesInSignatures,
                       Ability::CatalogsAndVolumes,
                       Ability::RenameWithCatalog,
                       Ability::ManagedLocation,
                       Ability::CommentOnView,
                       Ability::CatalogInCalls};
  }

 private:
  /// Spark lists a catalog only once a statement has named it.
  void require_catalog(const std::string& catalog) {
    for (const Json row : answers_.get({"SHOW CATALOGS LIKE " + sql_literal(catalog), {"catalog"}})) {
      if (lowercase(row["catalog"].text()) == catalog) return;
    }
    throw ReadFault("CATALOG_NOT_FOUND",
                    fmt::format("This Spark has no catalog {}. Its own is named spark_catalog: use that, or "
                                "configure the other on the server.",
                                catalog));
  }

  /// Spark takes an unknown catalog for a schema of its own, and complains of that.
  Json in_catalog(const std::string& catalog, const Request& request) {
    try {
      return answers_.get(request);
    } catch (const ReadFault& fault) {
      if (fault.is_refusal() && fault.type != "TABLE_OR_VIEW_NOT_FOUND") require_catalog(catalog);
      throw;
    }
  }

  Json in_schema(const SchemaName& where, const Request& request) {
    try {
      return in_catalog(where.catalog, request);
    } catch (const ReadFault& fault) {
      if (fault.type == "SCHEMA_NOT_FOUND") throw missing(fault.type, "schema " + where.full());
      throw;
    }
  }

  Json describe_schema(const SchemaName& where) {
    return in_schema(where, {"DESCRIBE SCHEMA " + schema_sql(where), {"info_name", "info_value"}});
  }

  std::vector<Column> columns_of(const ObjectId& name) {
    const auto read = [&](std::string_view remark) {
      const Request schema{.text = fmt::format("SELECT * FROM {}{}", name.sql(), remark),
                           .table = name.full(),
                           .kind = Request::Kind::Schema};
      try {
        return read_result_schema(JsonDocument(answers_.get(schema).text()).root());
      } catch (const SyntaxError& error) {
        throw unreadable("the query for its columns", error.what());
      }
    };
    std::vector<Column> columns = read("");
    const auto is_padded = [](const Column& column) { return holds_kind(column.type, TypeKind::Char); };
    if (std::ranges::none_of(columns, is_padded)) return columns;
    // Spark pads a CHAR as it reads, and the padded value has lost its comment and its NOT NULL.
    answers_.get({"SET spark.sql.readSideCharPadding=false", {"key"}});
    return read(" -- unpadded");
  }

  void add_definition(const Sections& sections, ObservedTable& table) {
    const std::string owner = table.name.full();
    const Request properties{"SHOW TBLPROPERTIES " + table.name.sql(), {"key", "value"}, owner};
    answers_.want(properties);
    table.columns = columns_of(table.name);
    for (const Json row : answers_.get(properties))
      table.properties.set(row["key"].text(), std::string(row["value"].text()));
    table.comment = sections.information.value("Comment");
    if (table.type == kExternalTable) table.location = sections.information.value("Location");
    table.collation = ascii_uppercase(sections.information.value("Collation"));
    if (table.collation == kBinaryCollation) table.collation.clear();
    for (const std::string& written : sections.partitions) {
      const ColumnPath path = parse_path(written);
      table.partitioned_by.push_back(path.size() == 1 ? path.front() : Identifier(written));
    }
    table.clustering.keys = clustering_keys_in_properties(table);
    lift_from_properties(table);
  }

  void add_from_log(std::string_view location, Lookups details, ObservedTable& table) {
    const bool generates = may_generate(table);
    const bool is_wanted = has_redacted_check(table) || (generates && details.has(Lookup::Expressions));
    const bool was_read = is_wanted && read_delta_log(answers_, location, table);
    if (generates && !was_read) table.unread.add(Lookup::Expressions);
    if (has_redacted_check(table)) table.unread.add(Lookup::Checks);
    if (is_wanted && !was_read) {
      notices.insert(
          "Spark could not read a table's Delta log, so its identity and generated columns and its redacted "
          "checks "
          "are unchecked.");
    }
  }

  Answers& answers_;
};

}  // namespace

std::unique_ptr<CatalogReader> spark_reader(Answers& answers) {
  return std::make_unique<SparkReader>(answers);
}

}  // namespace delta_engine
