#include "core/backends/unity/unity_reader.h"

#include "core/backends/lookups.h"
#include "core/backends/unity/create_statement.h"
#include "core/backends/unity/description.h"
#include "core/backends/unity/grants.h"
#include "core/backends/unity/key_clause.h"
#include "core/backends/unity/keys.h"
#include "core/backends/unity/lineage.h"
#include "core/backends/unity/listing.h"
#include "core/backends/unity/objects.h"
#include "core/backends/unity/policies.h"
#include "core/backends/unity/recovery.h"
#include "core/backends/unity/tables_api.h"
#include "core/backends/unity/tag_policies.h"
#include "core/documents/snapshot_document.h"
#include "core/model/properties.h"
#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// Relations that are only listed: there is nothing in them to manage, and some cannot be described.
constexpr std::string_view kListedOnly[] = {"VIEW", "MATERIALIZED_VIEW", "METRIC_VIEW", "FOREIGN"};

/// What pipelines leave beside their streaming tables and materialized views.
bool is_pipeline_internal(std::string name) {
  constexpr std::string_view kEventLog = "event_log_";
  if (!name.starts_with(kEventLog)) return name.starts_with("__materialization_");
  name.erase(0, kEventLog.size());
  std::erase_if(name, [](char character) { return character == '_' || character == '-'; });
  return name.size() == 32 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

Request show_create(const ObjectId& name) {
  return {"SHOW CREATE TABLE " + name.sql(), {"createtab_stmt"}, name.full()};
}

class UnityReader final : public CatalogReader {
 public:
  UnityReader(Answers& answers, const ReadOrder& order)
      : answers_(answers),
        order_(order),
        views_(answers, order),
        grants_(answers, views_),
        listing_(answers) {}

  Strings schemas_of(const std::string& catalog) override { return views_.schemas_of(catalog); }
  void probe(const SchemaName& where) override { views_.probe(where); }

  Strings tables_of(const SchemaName& where) override {
    if (const auto fault = list(where, "")) {
      if (fault->is_not_found()) views_.require_schema(where);
      throw ReadFault(*fault);
    }
    Strings names;
    for (const auto& entry : views_.groups(SchemaQuery::Tables, where, "")) names.push_back(entry.first);
    std::erase_if(names, is_pipeline_internal);
    return names;
  }

  Strings suspects_in(const SchemaName& where) override {
    const auto& all = views_.groups(SchemaQuery::Tables, where, "");
    Strings names;
    for (const auto& [name, rows] : all) {
      if (!contains(kListedOnly, rows.front()["table_type"].text()) && !is_pipeline_internal(name) &&
          !order_.declared.contains(where.full() + '.' + name))
        names.push_back(name);
    }
    if (names.size() <= kMostDescribed || all.size() > kMostListed || !order_.has_api) return names;
    std::erase_if(names, [&](const std::string& name) {
      const auto table = listing_.outline({where.catalog, where.schema, name});
      return table && !order_.is_sought(*table);
    });
    return names;
  }

  std::optional<ObservedTable> table(const ObjectId& name, Lookups details) override {
    const SchemaName where = SchemaName::of(name);
    if (order_.quick && order_.has_api && details.empty() && !order_.described.contains(name.full())) {
      if (auto table = from_listing(name)) return table;
    }
    const bool has_listing = !list(where, name.own);
    const Rows listed = has_listing ? views_.rows(SchemaQuery::Tables, where, name.own) : Rows();
    ObservedTable table(name);
    if (!listed.empty()) table.type = listed.front()["table_type"].text();
    if (contains(kListedOnly, table.type)) return table;
    if (has_listing && listed.empty() && order_.has_api && !might_exist(answers_, name)) return std::nullopt;

    if (!answers_.want(describe_as_json(name))) {
      // The queries for its keys need not wait for the description.
      fault_of([&] { read_keys(views_, "", table); });
      throw Pending();
    }
    if (const auto fault = fault_of([&] { answers_.get(describe_as_json(name)); })) {
      // A table that is listed and not found is hidden or changing, which is not absent.
      if (!fault->is_not_found() || !listed.empty()) throw ReadFault(*fault);
      if (!has_listing) views_.require_schema(where);
      if (!fault->type.starts_with("TABLE_OR_VIEW_NOT_FOUND")) throw ReadFault(*fault);
      return std::nullopt;
    }
    try {
      const JsonDocument description(answers_.cell(describe_as_json(name)));
      return described(name, description.root(), details);
    } catch (const SyntaxError& error) {
      throw unreadable("DESCRIBE TABLE", error.what());
    }
  }

  Strings names_in(const SchemaName& where, NameForm form) override {
    Strings names;
    for (const auto& entry : views_.groups(queries_for({.form = form}).facts, where, "")) {
      if (!entry.first.starts_with(kKeeperPrefix)) names.push_back(entry.first);
    }
    return names;
  }

  std::optional<ObservedContainer> container(const ObjectId& name, Extras extras) override {
    auto found = read_unity_container(views_, name, extras);
    if (found && name.form == NameForm::Schema && extras.has(Extra::Location) && order_.has_api)
      read_schema_location(answers_, *found);
    return found;
  }

  std::optional<ObservedFunction> function(const ObjectId& name, bool with_users) override {
    auto found = read_unity_function(views_, name);
    if (!found) return found;
    Together together;
    if (with_users) together.run([&] { found->used_by = tables_using(answers_, name); });
    if (found->undeclarable.empty() && (with_users || found->body.empty())) {
      add_description(answers_, *found);
      add_hidden_sql(*found, found->body);
    }
    together.finish();
    return found;
  }

  void add_view(ObservedView& view) override {
    describe_view(answers_, view);
    add_tags(view);
    add_hidden_sql(view, view.query);
  }

  ObservedTable materialized_view(const ObjectId& name) override {
    try {
      ObservedTable view = read_description(name, JsonDocument(answers_.cell(describe_as_json(name))).root());
      view.type = kMaterializedView;
      add_tags(view);
      // Its description is not known to show them.
      add_listed_policies(views_, view);
      return view;
    } catch (const SyntaxError& error) {
      throw unreadable("DESCRIBE TABLE", error.what());
    }
  }

  std::string look_before_drop(const Observed& object, BeforeDrop& found) override {
    return look_before_unity_drop(answers_, views_, object, order_.has_api, found);
  }

  void add_access(ObservedObject& object, bool with_grants) override {
    object.state_owner(grants_.owner_of(object.name));
    if (auto grants = with_grants ? grants_.grants_of(object, object.owner) : std::nullopt)
      object.state_grants(std::move(*grants));
  }

  Boxed<TagPolicies> tag_policies(const ObjectId& place) override {
    return read_policies_by_tag(answers_, views_, grants_, place, order_.has_api);
  }

  std::optional<Caller> caller(const ReadOrder& order) override { return grants_.caller(order); }

  std::vector<Definition> definitions_naming(const ObjectId& name, NameForm form) override {
    return search_definitions(answers_, name, form);
  }
  std::vector<Reader> readers_of(const ObjectId& name, const Identifier& column) override {
    return read_lineage(answers_, name, column);
  }

  void complete(Snapshot& snapshot, const std::set<std::string>& present) override {
    if (order_.recheck) return;
    std::map<std::string, SchemaName> schemas;
    for (const std::string& covered : snapshot.covers) {
      if (const ObjectId name = ObjectId::from_key(covered); name.is_relation() && !name.own.empty())
        schemas.emplace(name.full_schema(), SchemaName::of(name));
    }
    for (const auto& entry : schemas) {
      // Without this query the platform is left to refuse a name that is taken.
      Together().run([&] { fault_of([&] { add_other_keys(entry.second, present, snapshot.other_keys); }); });
    }
  }

 private:
  /// Why the schema, or with `table` that part of it, cannot be listed.
  std::optional<ReadFault> list(const SchemaName& where, const std::string& table) {
    // These start ahead of the tables that need them, so that the pool stays full.
    bool has_shared = true;
    for (const SchemaQuery query :
         {SchemaQuery::TableTags, SchemaQuery::ColumnTags, SchemaQuery::Constraints})
      has_shared = views_.want(query, where, table) && has_shared;
    bool is_empty = false;
    auto fault = fault_of([&] { is_empty = views_.groups(SchemaQuery::Tables, where, table).empty(); });
    // If they all fail, the host gives up before each table is tried.
    if (fault && !has_shared) throw Pending();
    if (is_empty) views_.require_schema(where);
    return fault;
  }

  /// Only the owner is sure to see a definition. Whoever may apply must not go without it.
  void add_hidden_sql(ObservedObject& object, std::string& sql) {
    if (sql.empty() && order_.has_api) sql = definition_in_api(answers_, object.name);
    if (sql.empty() && order_.preview && grants_.only_reads(object.name))
      object.unread.add(Lookup::Definition);
  }

  std::optional<ObservedTable> from_listing(const ObjectId& name) {
    std::optional<ObservedTable> table;
    Together together;
    together.run([&] { list(SchemaName::of(name), name.own); });
    together.run([&] { table = listing_.table(name); });
    together.finish();
    if (!listing_.trouble.empty())
      notices.insert("Unity Catalog's table listing is not available (" + listing_.trouble +
                     "), so each table is described.");
    // A key that only a description can explain is left to that.
    if (!table || fault_of([&] { read_keys(views_, "", *table); })) return std::nullopt;
    add_tags(*table);
    table->unread = possible_lookups(*table);
    return table;
  }

  ObservedTable described(const ObjectId& name, Json description, Lookups details) {
    ObservedTable table = read_description(name, description);
    const std::string_view constraints = description["table_constraints"].text();
    read_keys(views_, constraints, table);
    add_tags(table);
    table.unread = possible_lookups(table) - details;
    Together together;
    // Only a cluster lacks the API, and before runtime 17.3 its description may lack masks and filters.
    if (!order_.has_api) together.run([&] { add_listed_policies(views_, table); });
    if (details.has(Lookup::Expressions)) together.run([&] { add_expressions(table); });
    if (details.has(Lookup::Checks)) together.run([&] { add_undescribed_properties(table); });
    if (details.has(Lookup::Rely) && has_keys(table))
      together.run([&] { add_options_of_keys(constraints, table); });
    together.finish();
    return table;
  }

  template <typename Kind>
  void add_tags(Kind& table) {
    const SchemaName where = SchemaName::of(table.name);
    const auto add = [](Json row, TextMap& tags) {
      tags.set(row["tag_name"].text(), std::string(row["tag_value"].text()));
    };
    for (const Json row : views_.rows(SchemaQuery::TableTags, where, table.name.own)) add(row, table.tags);
    table.tags = table.tags.sorted();
    // The view need not spell a column in the table's letter case.
    std::map<std::string, TextMap> by_column;
    for (const Json row : views_.rows(SchemaQuery::ColumnTags, where, table.name.own))
      add(row, by_column[lowercase(row["column_name"].text())]);
    for (Column& column : table.columns) {
      if (const auto tags = by_column.find(column.name.key()); tags != by_column.end())
        column.tags = tags->second.sorted();
    }
  }

  void add_expressions(ObservedTable& table) {
    try {
      read_create_statement(answers_.cell(show_create(table.name)), table);
    } catch (const SyntaxError& error) {
      throw unreadable("SHOW CREATE TABLE", error.what());
    }
  }

  /// A description is not known to hold CHECKs and `CLUSTER BY AUTO` on every warehouse.
  void add_undescribed_properties(ObservedTable& table) {
    Json rows;
    const auto fault = fault_of([&] {
      rows = answers_.get({"SHOW TBLPROPERTIES " + table.name.sql(), {"key", "value"}, table.name.full()});
    });
    // Refused outright, this second opinion leaves the description standing.
    if (fault && !fault->is_refusal()) throw ReadFault(*fault);
    const bool describes_auto = table.properties.has(kClusterByAuto);
    for (const Json row : rows) {
      const std::string_view key = row["key"].text();
      if (key == kClusterByAuto || !check_name_in(key).empty())
        table.properties.set(key, std::string(row["value"].text()));
    }
    lift_from_properties(table);
    if (!describes_auto) table.properties.erase(kClusterByAuto);
  }

  /// Only the tables API is known to have them, so the texts add to it and cannot stand in for it.
  void add_options_of_keys(std::string_view constraints, ObservedTable& table) {
    for (const Identifier& name : key_names(table)) {
      if (const auto clause = described_key(constraints, name)) add_key_options(name, *clause, table);
    }
    if (order_.has_api && read_key_options(answers_, table)) return;
    notices.insert(
        "Unity Catalog's tables API is not available, so RELY or TIMESERIES on a key may go unseen.");
    table.unread.add(Lookup::Rely);
    try {
      add_created_key_options(answers_.cell(show_create(table.name)), table);
    } catch (const SyntaxError&) {
      return;
    } catch (const ReadFault& fault) {
      if (!fault.is_refusal()) throw;
    }
  }

  void add_other_keys(const SchemaName& where, const std::set<std::string>& present,
                      std::vector<InboundKey>& keys) {
    for (const auto& [table, rows] : views_.groups(SchemaQuery::Constraints, where, "")) {
      const ObjectId owner{where.catalog, where.schema, table};
      if (present.contains(owner.full()) || !ObjectId::parse(owner.full())) continue;
      std::set<std::string_view> names;
      for (const Json row : rows) {
        if (is_key_row(row)) names.insert(row["constraint_name"].text());
      }
      for (const std::string_view name : names) keys.push_back({Identifier(std::string(name)), owner});
    }
  }

  Answers& answers_;
  const ReadOrder& order_;
  InformationSchema views_;
  GrantReader grants_;
  Listing listing_;
};

}  // namespace

std::unique_ptr<CatalogReader> unity_reader(Answers& answers, const ReadOrder& order) {
  return std::make_unique<UnityReader>(answers, order);
}

}  // namespace delta_engine
