#include <fmt/format.h>

#include "core/backends/scripts/clauses.h"
#include "core/backends/unity/create_statement.h"
#include "core/model/properties.h"
#include "core/model/type_parser.h"
#include "core/text/unicode.h"

namespace delta_engine::scripts {
namespace {

[[noreturn]] void fail_no_column(const Identifier& name) {
  throw SyntaxError(
      fmt::format("The scripts have made no column or field {} by now. Check the name, and the "
                  "order of the files.",
                  in_quotes(name.text())));
}

template <typename Item>
auto place_of(std::vector<Item>& items, const Identifier& name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  if (found == items.end()) fail_no_column(name);
  return found;
}

Field& field_at(Relation& table, const ColumnPath& path) {
  Field* field = &*place_of(table.columns, path.front());
  for (const Identifier& part : std::span(path).subspan(1)) field = &*place_of(field->type.fields, part);
  return *field;
}

/// The fields of the struct that the path ends in.
std::vector<Field>& siblings(Relation& table, const ColumnPath& path) {
  constexpr std::size_t kLongestPath = 100;
  DataType& type = field_at(table, {path.begin(), path.end() - 1}).type;
  if (type.kind != TypeKind::Struct || path.size() > kLongestPath) fail_no_column(Identifier(dotted(path)));
  return type.fields;
}

template <typename Item>
void move_item(std::vector<Item>& items, const Identifier& name, const std::optional<Identifier>& after) {
  const auto from = place_of(items, name);
  Item item = std::move(*from);
  items.erase(from);
  items.insert(after ? place_of(items, *after) + 1 : items.begin(), std::move(item));
}

bool take_position(Statement& sql, Relation& table, const ColumnPath& path) {
  std::optional<Identifier> after;
  if (sql.take("after")) after = Identifier(sql.take_name());
  if (!after && !sql.take("first")) return false;
  if (path.size() == 1) {
    move_item(table.columns, path.back(), after);
  } else {
    move_item(siblings(table, path), path.back(), after);
  }
  return true;
}

/// Calls `read` for each item of a list that may be in parentheses.
template <typename Read>
void each_item(Statement& sql, const Read& read) {
  if (sql.sees("(")) return sql.each(read);
  do read();
  while (sql.take(","));
}

void add_field(Statement& sql, ObservedTable& table) {
  const ColumnPath path = sql.column_path();
  Column column{{path.back()}};
  read_column(sql, column, table);
  if (path.size() == 1) {
    add_column(table, std::move(column));
  } else {
    if (column.mask || column.default_value || column.generated || column.identity)
      throw SyntaxError("a field of a struct has no mask, default or generated value");
    column.stated.set(ColumnFact::Comment, !column.comment.empty());
    siblings(table, path).push_back(static_cast<Field&&>(column));
  }
  take_position(sql, table, path);
}

void drop_field(ObservedTable& table, const ColumnPath& path, bool if_exists) {
  if (if_exists && table.field(path) == nullptr) return;
  if (path.size() == 1) {
    table.columns.erase(place_of(table.columns, path.back()));
  } else {
    std::vector<Field>& fields = siblings(table, path);
    fields.erase(place_of(fields, path.back()));
  }
}

/// A key or a policy on the column keeps the old name, and so fails the table: the platform would not follow.
void rename_field(Statement& sql, ObservedTable& table) {
  const ColumnPath path = sql.column_path();
  sql.expect("to");
  const Identifier name(sql.take_name());
  field_at(table, path).name = name;
  if (path.size() == 1) std::ranges::replace(table.partitioned_by, path.back(), name);
  for (ColumnPath& key : table.clustering.keys) {
    if (lies_within(key, path)) key[path.size() - 1] = name;
  }
}

bool take_tags(Statement& sql, TextMap& tags) {
  if (sql.take("set tags")) {
    for (const auto& [key, value] : sql.pairs()) set_entry(tags, key, value);
  } else if (sql.take("unset tags")) {
    for (const auto& tag : sql.pairs()) tags.erase(tag.key);
  } else {
    return false;
  }
  return true;
}

bool take_column_change(Statement& sql, Column& column) {
  if (sql.take("set mask")) {
    column.mask = read_mask(sql);
  } else if (sql.take("drop mask")) {
    column.mask = {};
  } else if (sql.take("drop default")) {
    column.default_value = {};
  } else if (sql.sees("set default")) {
    sql.next();
    take_value_clause(sql, column);
  } else {
    return sql.take("sync identity") || take_tags(sql, column.tags);
  }
  return true;
}

bool take_field_change(Statement& sql, Relation& table, const ColumnPath& path) {
  Field& field = field_at(table, path);
  if (sql.take("comment")) {
    field.comment = sql.take_text();
    field.stated.add(ColumnFact::Comment);
  } else if (sql.take("set not null")) {
    field.nullable = false;
  } else if (sql.take("drop not null")) {
    field.nullable = true;
  } else if (path.size() == 1 && take_column_change(sql, *place_of(table.columns, path.front()))) {
    return true;
  } else if (sql.take("type")) {
    field.type = take_type(sql);
  } else {
    return take_position(sql, table, path);
  }
  return true;
}

void change_field(Statement& sql, Observed& object) {
  const ColumnPath path = sql.column_path();
  column_named(object, path.front());
  Relation& table = *object.as<Relation>();
  // Hive's form gives the name again, and then the type.
  if (sql.peek().is_name() && Identifier(sql.peek().name()) == path.back() &&
      sql.peek(1).kind == Token::Kind::Word && !sql.sees("type")) {
    sql.next();
    field_at(table, path).type = take_type(sql);
  } else if (!take_field_change(sql, table, path)) {
    sql.fail("a change to the column");
  }
  while (take_field_change(sql, table, path)) {
  }
}

void drop_constraint(Statement& sql, ObservedTable& table) {
  const bool if_exists = sql.take("if exists");
  const Identifier name(sql.take_name());
  const auto is_named = [&](const auto& key) { return key.name == name; };
  const bool is_primary = table.primary_key && is_named(*table.primary_key);
  const std::size_t keys =
      std::erase_if(table.foreign_keys, is_named) + std::erase_if(table.unique_keys, is_named);
  // It may be a key that the platform named, which would stay in the declaration.
  if (!is_primary && keys == 0 && !table.checks.has(name.key()) && !if_exists)
    throw SyntaxError(
        fmt::format("The scripts have made no constraint {} by now. Give it that name where it is made.",
                    in_quotes(name.text())));
  if (is_primary) table.primary_key.reset();
  table.checks.erase(name.key());
}

void drop_part(Statement& sql, ObservedTable& table) {
  if (sql.take("row filter")) {
    table.row_filter = {};
  } else if (sql.take("constraint")) {
    drop_constraint(sql, table);
  } else if (sql.take("primary key")) {
    sql.take("if exists");
    table.primary_key.reset();
  } else if (sql.take("foreign key")) {
    sql.take("if exists");
    Identifiers columns;
    sql.each([&] { columns.emplace_back(sql.take_name()); });
    std::erase_if(table.foreign_keys, [&](const ForeignKey& key) { return same_set(key.columns, columns); });
  } else {
    if (!sql.take("columns")) sql.expect("column");
    const bool if_exists = sql.take("if exists");
    each_item(sql, [&] { drop_field(table, sql.column_path(), if_exists); });
  }
  if (!sql.take("cascade")) sql.take("restrict");
}

bool take_table_change(Statement& sql, ObservedTable& table) {
  if (sql.take("add")) {
    if (take_constraint(sql, table)) return true;
    if (!sql.take("columns") && !sql.take("column") && !sql.sees("(")) sql.fail("a constraint or COLUMN");
    each_item(sql, [&] { add_field(sql, table); });
  } else if (sql.take("drop")) {
    drop_part(sql, table);
  } else if (sql.take("rename column")) {
    rename_field(sql, table);
  } else if (sql.take("cluster by")) {
    table.clustering = read_cluster_by(sql);
  } else if (sql.take("replace partitioned by with cluster by")) {
    table.partitioned_by.clear();
    table.clustering = read_cluster_by(sql);
  } else if (sql.take("set row filter")) {
    table.row_filter = read_row_filter(sql);
  } else if (sql.take("set location")) {
    table.location = checked_location(sql.take_text());
  } else {
    return false;
  }
  return true;
}

void unset_properties(Statement& sql, Table* table) {
  sql.take("if exists");
  for (const auto& property : sql.pairs()) {
    if (table == nullptr) continue;
    table->properties.erase(stored_property_key(property.key));
    table->checks.erase(check_name_in(property.key));
  }
}

}  // namespace

Column& column_named(Observed& object, const Identifier& name) {
  auto* relation = object.as<Relation>();
  if (relation == nullptr) fail_no_column(name);
  if (object.as<View>() != nullptr && relation->column(name) == nullptr)
    add_column(*relation, Column{{name}});
  return *place_of(relation->columns, name);
}

void alter(Statement& sql, Observed& object) {
  auto* table = object.as<ObservedTable>();
  if (sql.take("owner to") || sql.take("set owner to")) {
    object->state_owner(Identifier(sql.name_or_text()));
  } else if (sql.take("set tblproperties") || sql.take("set dbproperties")) {
    read_properties(sql, *object, table);
  } else if (sql.take("unset tblproperties")) {
    unset_properties(sql, table);
  } else if (sql.take("alter") || sql.take("change")) {
    sql.take("column");
    each_item(sql, [&] { change_field(sql, object); });
  } else if (sql.sees("predictive optimization", 1)) {
    sql.left_out.push_back(ascii_uppercase(sql.take_name()) + " PREDICTIVE OPTIMIZATION");
    sql.expect("predictive optimization");
  } else if (auto* view = object.as<View>(); view != nullptr && sql.take("as")) {
    view->query = sql.query();
    view->columns.clear();
  } else if (!take_tags(sql, object->tags) && (table == nullptr || !take_table_change(sql, *table))) {
    sql.fail("a change that a declaration can hold");
  }
}

}  // namespace delta_engine::scripts
