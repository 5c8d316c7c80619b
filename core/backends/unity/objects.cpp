#include "core/backends/unity/objects.h"

#include <fmt/format.h>

#include "core/backends/spark/function_description.h"
#include "core/model/type_parser.h"
#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {

std::optional<ObservedContainer> read_unity_container(InformationSchema& views, const ObjectId& name,
                                                      Extras extras) {
  const SchemaName where = SchemaName::of(name);
  const ObjectQueries& queries = queries_for(name);
  const bool with_tags = extras.has(Extra::Tags) || name.form != NameForm::Schema;
  if (with_tags) views.want(*queries.tags, where, name.last_part());
  const Rows& found = views.rows(queries.facts, name);
  if (found.empty() && name.is_catalog()) throw missing("CATALOG_NOT_FOUND", "catalog " + name.catalog);
  if (found.empty() && name.is_in_schema()) views.require_schema(where);
  if (found.empty()) return std::nullopt;
  ObservedContainer container(name, kind_of(name));
  container.comment = found.front()["comment"].text();
  if (found.front()["volume_type"].text() == kExternalTable) {
    fault_of([&] {
      for (const Json row : views.rows(SchemaQuery::VolumeLocations, name))
        container.location = row["storage_location"].text();
    });
    container.unread.set(Lookup::Location, container.location.empty());
  }
  if (name.form == NameForm::Schema) container.unread = {Lookup::Location};
  for (const Json row : with_tags ? views.rows(*queries.tags, name) : Rows())
    container.tags.set(row["tag_name"].text(), std::string(row["tag_value"].text()));
  container.tags = container.tags.sorted();
  return container;
}

std::optional<ObservedFunction> read_unity_function(InformationSchema& views, const ObjectId& name) {
  const SchemaName where = SchemaName::of(name);
  views.want(SchemaQuery::Parameters, where, name.own);
  views.want(SchemaQuery::Routines, where, keeper_of(name).own);
  Rows routines;
  const auto fault = fault_of([&] { routines = views.rows(SchemaQuery::Routines, where, name.own); });
  if (routines.empty()) views.require_schema(where);
  if (fault) throw ReadFault(*fault);
  if (routines.empty()) return std::nullopt;

  const Json routine = routines.front();
  ObservedFunction function(name);
  function.comment = routine["comment"].text();
  if (routine["routine_body"].text() != "SQL" || routine["data_type"].text().starts_with("TABLE") ||
      routine["data_type"].text().empty()) {
    function.undeclarable = "it is not a SQL function that returns one value";
    return function;
  }
  function.body = routine["routine_definition"].text();
  for (const Json keeper : views.rows(SchemaQuery::Routines, where, keeper_of(name).own)) {
    // Whoever replaced the function owns both until all is put back. Nobody else's note may ask for a grant,
    // so this makes it unreadable.
    if (keeper["routine_owner"].text() != routine["routine_owner"].text()) function.note = "void: ";
    function.note += keeper["comment"].text();
  }
  function.returns = parse_type(routine["full_data_type"].text()).type;
  Rows parameters = views.rows(SchemaQuery::Parameters, where, name.own);
  sort_by(parameters, [](Json row) { return parse_integer(row["ordinal_position"].text()); });
  for (const Json row : parameters) {
    if (!row["parameter_default"].text().empty()) function.undeclarable = kHasDefault;
    function.parameters.push_back({.name = Identifier(std::string(row["parameter_name"].text())),
                                   .type = parse_type(row["full_data_type"].text()).type,
                                   .comment = std::string(row["comment"].text())});
  }
  return function;
}

void add_description(Answers& answers, ObservedFunction& function) {
  const auto fault = fault_of([&] {
    const ObservedFunction described = read_function_description(
        function.name, answers.get({"DESCRIBE FUNCTION EXTENDED " + function.name.sql(), {"function_desc"}}));
    if (function.body.empty()) function.body = described.body;
    if (described.undeclarable == kHasDefault) function.undeclarable = kHasDefault;
  });
  if (fault && !fault->is_refusal()) throw ReadFault(*fault);
}

std::optional<Strings> tables_using(Answers& answers, const ObjectId& function) {
  // The system catalog shows every other, but may be closed.
  for (const std::string& catalog : {std::string("system"), function.catalog}) {
    std::set<std::string> tables;
    const auto fault = fault_of([&] {
      Together together;
      for (const auto& [view, column] : {std::pair<std::string, std::string>("column_masks", "mask_name"),
                                         {"row_filters", "filter_name"}}) {
        const Request request{
            fmt::format("SELECT table_catalog, table_schema, table_name, {} FROM {}.information_schema.{}",
                        column, backticked(catalog), view),
            {"table_catalog", "table_schema", "table_name", column}};
        together.run([&] {
          for (const Json row : answers.get(request)) {
            const std::string used = lowercase(dotted(parse_path(row[request.columns.back()].text())));
            if (used == function.full() || used == function.own)
              tables.insert(ObjectId::of(row["table_catalog"].text(), row["table_schema"].text(),
                                         row["table_name"].text())
                                .full());
          }
        });
      }
      together.finish();
    });
    if (!fault) return Strings(tables.begin(), tables.end());
  }
  return std::nullopt;
}

}  // namespace delta_engine
