#include "core/backends/unity/keys.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/backends/unity/key_clause.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// Stands for a child table that the caller may not see. Its key still holds the parent's in place.
constexpr std::string_view kHiddenTable = "(hidden)";

ReadFault incomplete_key(const std::string& key, std::string_view what) {
  return {"KEY_NOT_READABLE",
          fmt::format("information_schema lists the key {} but not {}. Check that you may "
                      "use the catalog, schema and table at both of its ends.",
                      key, what)};
}

/// A constraint's name is unique within its schema.
struct KeyName {
  SchemaName where;
  std::string name;
};

/// `side` is `constraint` for the child's key, and `unique_constraint` for the parent's.
KeyName end_of(Json link, const std::string& side) {
  return {{lowercase(link[side + "_catalog"].text()), lowercase(link[side + "_schema"].text())},
          std::string(link[side + "_name"].text())};
}

Rows columns_of(InformationSchema& views, const KeyName& key) {
  Rows rows = views.rows(SchemaQuery::KeyColumns, key.where, key.name);
  sort_by(rows, [](Json row) { return parse_integer(row["ordinal_position"].text()); });
  return rows;
}

Identifier column_in(Json row) { return Identifier(std::string(row["column_name"].text())); }

Identifiers key_columns(InformationSchema& views, const KeyName& key) {
  Identifiers columns;
  for (const Json row : columns_of(views, key)) columns.push_back(column_in(row));
  if (columns.empty()) throw incomplete_key(key.name, "its columns");
  return columns;
}

void pair_columns(InformationSchema& views, const Rows& own, Json link, ForeignKey& key) {
  const KeyName parent = end_of(link, "unique_constraint");
  const Rows theirs = columns_of(views, parent);
  for (const Json column : own) {
    const auto paired = std::ranges::find(theirs, column["position_in_unique_constraint"].text(),
                                          [](Json row) { return row["ordinal_position"].text(); });
    if (paired == theirs.end()) throw incomplete_key(key.name.text(), "its parent in " + parent.where.full());
    key.parent = ObjectId::of(parent.where.catalog, parent.where.schema, (*paired)["table_name"].text());
    key.columns.push_back(column_in(column));
    key.referenced.push_back(column_in(*paired));
  }
}

ForeignKey foreign_key(InformationSchema& views, const KeyName& name, std::string_view described) {
  views.want(SchemaQuery::OutboundKeys, name.where, name.name);
  const Rows own = columns_of(views, name);
  const Rows& links = views.rows(SchemaQuery::OutboundKeys, name.where, name.name);
  ForeignKey key{{Identifier(name.name)}};
  try {
    if (links.empty() || own.empty()) throw incomplete_key(name.name, "what it refers to");
    pair_columns(views, own, links.front(), key);
    return key;
  } catch (const ReadFault&) {
    // The parent may be in a catalog or schema that is closed to the caller.
    const auto clause = described_key(described, key.name);
    if (!clause || !clause->parent) throw;
    return {{key.name, clause->columns}, *clause->parent, clause->referenced};
  }
}

void add_children(InformationSchema& views, const KeyName& key, std::vector<InboundKey>& children) {
  Together together;
  for (const Json link : views.rows(SchemaQuery::InboundKeys, key.where, key.name)) {
    if (end_of(link, "unique_constraint").where.catalog != key.where.catalog) continue;
    together.run([&] {
      const KeyName child = end_of(link, "constraint");
      const Rows& columns = views.rows(SchemaQuery::KeyColumns, child.where, child.name);
      const std::string_view table = columns.empty() ? kHiddenTable : columns.front()["table_name"].text();
      children.push_back(
          {Identifier(child.name), ObjectId::of(child.where.catalog, child.where.schema, table)});
    });
  }
  together.finish();
}

}  // namespace

std::vector<InboundKey> keys_referring_to(InformationSchema& views, const ObservedTable& table) {
  std::vector<InboundKey> children = table.referenced_by;
  for (const UniqueKey& key : table.unique_keys)
    add_children(views, {SchemaName::of(table.name), key.name.text()}, children);
  return children;
}

bool is_key_row(Json row) { return row["constraint_type"].text() != "CHECK"; }

void read_keys(InformationSchema& views, std::string_view described, ObservedTable& table) {
  const SchemaName where = SchemaName::of(table.name);
  Together together;
  for (const Json row : views.rows(SchemaQuery::Constraints, where, table.name.own)) {
    const KeyName key{where, std::string(row["constraint_name"].text())};
    const std::string_view kind = row["constraint_type"].text();
    if (kind == "PRIMARY KEY") {
      together.run([&] { table.primary_key = PrimaryKey{{Identifier(key.name), key_columns(views, key)}}; });
      together.run([&] { add_children(views, key, table.referenced_by); });
    } else if (kind.starts_with("UNIQUE")) {
      together.run([&] { table.unique_keys.push_back({Identifier(key.name), key_columns(views, key)}); });
    } else if (kind == "FOREIGN KEY") {
      together.run([&] { table.foreign_keys.push_back(foreign_key(views, key, described)); });
    }
  }
  together.finish();
  // A snapshot is the same whatever order its rows came in.
  sort_by(table.unique_keys, [](const UniqueKey& key) { return key.name.text(); });
  sort_by(table.foreign_keys, [](const ForeignKey& key) { return key.name.text(); });
  sort_by(table.referenced_by,
          [](const InboundKey& key) { return key.table.full() + ' ' + key.name.text(); });
}

}  // namespace delta_engine
