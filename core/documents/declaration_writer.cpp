#include "core/documents/access_keys.h"
#include "core/documents/declarations.h"
#include "core/documents/history_writer.h"
#include "core/documents/shared_keys.h"

namespace delta_engine {
namespace {

void write_own_keys(JsonWriter& json, const DesiredContainer& schema) {
  json.optional("location", schema.location);
}

void write_own_keys(JsonWriter& json, const DesiredFunction& function) {
  write_function(json, function, TypeStyle::Declared);
}

void write_own_keys(JsonWriter& json, const DesiredTable& table) {
  json.optional("location", table.location);
  if (!table.columns.empty())
    json.key("columns").objects(
        table.columns, [&](const Column& column) { write_column_facts(json, column, TypeStyle::Declared); });
  if (const auto& key = table.primary_key) {
    json.key("primary_key").texts(key->columns, &Identifier::text);
    json.optional("primary_key_name", key->name.text());
    write_primary_key_options(json, *key);
  }
  if (!table.foreign_keys.empty())
    json.key("foreign_keys").objects(table.foreign_keys, [&](const ForeignKey& key) {
      write_foreign_key(json, key);
    });
  if (table.states(ObjectFact::Checks) && table.checks.empty()) json.key("checks").object([] {});
  write_layout_and_checks(json, table);
  json.optional("properties", table.properties);
  if (table.row_filter) write_policy(json.key("row_filter"), *table.row_filter, kRowFilterKeys);
  if (!table.history.empty())
    json.key("history").objects(table.history,
                                [&](const HistoryEntry& entry) { write_history_entry(json, entry); });
}

void write_own_keys(JsonWriter& json, const DesiredView& view) {
  json.optional("query", view.query);
  if (view.columns.empty()) return;
  json.key("columns").objects(view.columns, [&](const Column& column) {
    json.key("name").text(column.name.text());
    json.optional("comment", column.comment);
    json.optional("tags", column.tags);
  });
}

}  // namespace

void write_declaration(JsonWriter& json, const Desired& object) {
  json.object([&] {
    write_table_name(json, object->name);
    if (object->scope != Scope::Full && traits_of(object->kind).is_created)
      json.key("scope").text(name_in(kScopeNames, object->scope));
    json.optional("comment", object->comment);
    object.match([&](const auto& own) { write_own_keys(json, own); });
    json.optional("tags", object->tags);
    write_access(json, *object);
  });
}

void write_declarations(JsonWriter& json, const std::vector<Desired>& objects) {
  for (const ObjectKind kind : kObjectKinds) {
    const auto is_of_it = [&](const Desired& object) { return object->kind == kind; };
    if (kind != ObjectKind::Table && std::ranges::none_of(objects, is_of_it)) continue;
    json.key(traits_of(kind).list).list(objects, [&](const Desired& object) {
      if (is_of_it(object)) write_declaration(json, object);
    });
  }
}

}  // namespace delta_engine
