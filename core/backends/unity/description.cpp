#include "core/backends/unity/description.h"

#include <fmt/format.h>

#include "core/backends/unity/policies.h"
#include "core/documents/snapshot_document.h"
#include "core/json/json.h"
#include "core/model/properties.h"
#include "core/model/type_parser.h"
#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

std::string collation_name(Json collation) {
  const std::string name = ascii_uppercase(split(collation.text(), '.').back());
  return name == kBinaryCollation ? "" : name;
}

std::string described_type(Json type);

/// A member that may be left out, but would read as empty if it were of another kind.
Json member(Json object, std::string_view key, Json::Kind kind) {
  if (object[key].given() && object[key].kind() != kind)
    throw SyntaxError(in_quotes(key) + " has an unknown shape");
  return object[key];
}

std::string described_field(Json field) {
  if (field["name"].text().empty()) throw SyntaxError("a field has no name");
  std::string sql = backticked(field["name"].text()) + ": " + described_type(field["type"]);
  if (field["nullable"].text() == "false") sql += " NOT NULL";
  if (!field["comment"].text().empty()) sql += " COMMENT " + sql_literal(field["comment"].text());
  return sql;
}

std::string described_type(Json type) {
  const std::string_view name = type.kind() == Json::Kind::String ? type.text() : type["name"].text();
  if (name.empty()) throw SyntaxError("a type has no name");
  const bool lacks_parts = (name == "struct" && type["fields"].kind() != Json::Kind::List) ||
                           (name == "decimal" && !(type["precision"].given() && type["scale"].given())) ||
                           ((name == "varchar" || name == "char") && !type["length"].given());
  if (lacks_parts) throw SyntaxError(fmt::format("a {} is described only in part", name));
  if (name == "array") return "ARRAY<" + described_type(type["element_type"]) + ">";
  if (name == "map")
    return "MAP<" + described_type(type["key_type"]) + "," + described_type(type["value_type"]) + ">";
  if (name == "struct") return "STRUCT<" + join(type["fields"], ", ", described_field) + ">";

  std::string sql(name);
  if (const Json start = type["start_unit"], end = type["end_unit"]; start.given()) {
    sql += fmt::format(" {}", start.text());
    if (end.given() && end.text() != start.text()) sql += fmt::format(" TO {}", end.text());
  }
  Strings sizes;
  for (const char* key : {"length", "precision", "scale", "srid"}) {
    if (type[key].given()) sizes.emplace_back(type[key].text());
  }
  if (!sizes.empty() && !has_text(name, "(")) sql += "(" + join(sizes, ",") + ")";
  if (const std::string collation = collation_name(type["collation"]); !collation.empty())
    sql += " COLLATE " + collation;
  return sql;
}

Identifiers names_in(Json list) {
  Identifiers names;
  for (const Json name : list) names.emplace_back(std::string(name.text()));
  return names;
}

Column described_column(Json entry) {
  Column column;
  column.name = Identifier(std::string(entry["name"].text()));
  if (column.name.empty()) throw SyntaxError("a column has no name");
  column.type = parse_type(described_type(entry["type"])).type;
  column.nullable = entry["nullable"].text() != "false";
  column.comment = entry["comment"].text();
  if (!entry["default"].text().empty()) column.default_value = std::string(entry["default"].text());
  return column;
}

void read_clustering_keys(Json listed_keys, ObservedTable& table) {
  std::vector<ColumnPath> keys;
  for (const Json key : listed_keys) {
    const std::string text(key.text());
    keys.push_back(table.field(parse_path(text)) != nullptr ? parse_path(text) : table.read_path(text));
  }
  if (keys.empty()) keys = clustering_keys_in_properties(table);
  for (ColumnPath& key : keys) key = table.spelling_of(key).value_or(key);
  table.clustering.keys = std::move(keys);
}

}  // namespace

ObservedTable read_description(const ObjectId& name, Json root) {
  if (root["type"].text().empty()) throw SyntaxError("it does not say what kind of table this is");

  ObservedTable table(name);
  table.type = root["type"].text();
  table.provider = root["provider"].text();
  table.comment = root["comment"].text();
  table.collation = collation_name(root["collation"]);
  // A managed table may report a path too.
  if (table.type.starts_with(kExternalTable)) table.location = root["location"].text();
  for (const Json column : root["columns"]) table.columns.push_back(described_column(column));
  for (const Json property : member(root, "table_properties", Json::Kind::Object))
    table.properties.set(property.key(), std::string(property.text()));
  table.partitioned_by = names_in(member(root, "partition_columns", Json::Kind::List));
  read_clustering_keys(member(root, "clustering_columns", Json::Kind::List), table);
  table.clustering.automatic =
      root["cluster_by_auto"].text() == "true" || root[kClusterByAuto].text() == "true";
  read_policies(root, table);
  lift_from_properties(table);
  return table;
}

Request describe_as_json(const ObjectId& name) {
  return {"DESCRIBE TABLE EXTENDED " + name.sql() + " AS JSON", {"json_metadata"}, name.full()};
}

void describe_view(Answers& answers, ObservedView& view) {
  try {
    const JsonDocument description(answers.cell(describe_as_json(view.name)));
    const Json root = description.root();
    view.comment = root["comment"].text();
    view.query = root["view_text"].text();
    for (const Json property : root["table_properties"]) {
      if (property.key().starts_with(kNotePrefix))
        view.properties.set(property.key(), std::string(property.text()));
    }
    Identifiers names;
    for (const Json column : root["columns"])
      names.push_back(view.columns.emplace_back(described_column(column)).name);
    const Identifiers given = names_in(root["view_query_output_columns"]);
    if (!given.empty() && given != names)
      view.undeclarable = "it has a list of columns that renames those of its query";
  } catch (const SyntaxError& error) {
    throw unreadable("DESCRIBE TABLE", error.what());
  }
}

}  // namespace delta_engine
