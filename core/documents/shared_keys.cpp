#include "core/documents/shared_keys.h"

#include "core/documents/access_keys.h"
#include "core/text/unicode.h"

namespace delta_engine {

Boxed<Identity> read_identity(JsonReader& reader, Json value) {
  if (!value.given()) return {};
  if (value.kind() == Json::Kind::Boolean)
    return value.text() == "true" ? Boxed(Identity{}) : Boxed<Identity>();
  const auto [always, start, step] = reader.members(value, kIdentityKeys);
  return Identity{reader.flag(always).value_or(true), reader.integer(start).value_or(1),
                  reader.integer(step).value_or(1)};
}

Boxed<std::string> read_expression(JsonReader& reader, Json value) {
  if (!value.given()) return {};
  return reader.text(value);
}

Identifiers read_names(JsonReader& reader, Json value) {
  return identifiers(reader.texts(reader.few(value)));
}

std::optional<ObjectId> read_table_name(JsonReader& reader, Json value) {
  if (!value.given()) return std::nullopt;
  auto name = ObjectId::parse(value.text());
  if (!name)
    reader.fail(value,
                in_quotes(value.text()) + " is not a full table name. Write it as catalog.schema.table.");
  return name;
}

Clustering read_clustering(JsonReader& reader, Json value, const Relation& table) {
  if (lowercase(value.text()) == "auto") return {.automatic = true};
  Clustering clustering;
  for (const std::string& key : reader.texts(reader.few(value)))
    clustering.keys.push_back(table.read_path(key));
  return clustering;
}

void write_column_facts(JsonWriter& json, const Column& column, TypeStyle style) {
  json.key("name").text(column.name.text());
  if (column.type.is_known() || style == TypeStyle::Sql) json.key("type").text(spell(column.type, style));
  if (!column.nullable) json.key("nullable").flag(false);
  json.optional("comment", column.comment);
  if (const auto& identity = column.identity) {
    json.key("identity").object([&] {
      json.key("always").flag(identity->always);
      json.key("start").number(identity->start);
      json.key("step").number(identity->step);
    });
  }
  json.optional("default", column.default_value.value_or(""));
  json.optional("generated", column.generated.value_or(""));
  json.optional("tags", column.tags);
  if (!column.mask) return;
  // A declaration leaves an empty list out.
  if (style == TypeStyle::Sql || !column.mask->columns.empty())
    return write_policy(json.key("mask"), *column.mask, kMaskKeys);
  json.key("mask").object([&] { json.key("function").text(column.mask->function); });
}

void write_layout_and_checks(JsonWriter& json, const Table& table) {
  json.optional("checks", table.checks);
  if (!table.partitioned_by.empty())
    json.key("partitioned_by").texts(table.partitioned_by, &Identifier::text);
  if (table.clustering.automatic) {
    json.key("clustered_by").text("auto");
  } else if (!table.clustering.empty()) {
    json.key("clustered_by").texts(table.clustering.keys, [&](const ColumnPath& key) {
      return table.write_path(key);
    });
  }
}

void write_primary_key_options(JsonWriter& json, const PrimaryKey& key) {
  if (key.rely) json.key("primary_key_rely").flag(true);
  if (!key.timeseries.empty()) json.key("primary_key_timeseries").texts(key.timeseries, &Identifier::text);
}

void write_table_name(JsonWriter& json, const ObjectId& name) {
  if (!name.is_catalog()) json.key("catalog").text(name.catalog);
  if (name.is_in_schema()) json.key("schema").text(name.schema);
  json.key("name").text(name.last_part());
}

void write_foreign_key(JsonWriter& json, const ForeignKey& key) {
  json.optional("name", key.name.text());
  json.key("columns").texts(key.columns, &Identifier::text);
  json.key("references").text(key.parent.full());
  if (!key.referenced.empty()) json.key("referenced_columns").texts(key.referenced, &Identifier::text);
  if (key.rely) json.key("rely").flag(true);
}

}  // namespace delta_engine
