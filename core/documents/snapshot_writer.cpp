#include "core/documents/access_keys.h"
#include "core/documents/shared_keys.h"
#include "core/documents/snapshot_document.h"
#include "core/documents/snapshot_keys.h"
#include "core/documents/tag_policy_keys.h"
#include "core/model/properties.h"

namespace delta_engine {
namespace {

/// The members of an entry that someone else put there.
void write_other_members(JsonWriter& json, Json entry, Words own) {
  for (const Json member : entry) {
    const auto is_it = [&](std::string_view key) { return squeezed(key) == squeezed(member.key()); };
    if (!contains(own, member.key()) && std::ranges::none_of(own, is_it)) json.key(member.key()).copy(member);
  }
}

void write_inbound_keys(JsonWriter& json, std::string_view name, const std::vector<InboundKey>& keys) {
  if (keys.empty()) return;
  json.key(name).objects(keys, [&](const InboundKey& key) {
    json.key("name").text(key.name.text());
    json.key("table").text(key.table.full());
  });
}

void write_keys(JsonWriter& json, const ObservedTable& table) {
  if (const auto& key = table.primary_key) {
    json.key("primary_key").object([&] {
      json.key("name").text(key->name.text());
      json.key("columns").texts(key->columns, &Identifier::text);
      json.optional("other_options", key->other_options);
      write_other_members(json, key->entry, kObservedPrimaryKeyKeys);
    });
    write_primary_key_options(json, *key);
  }
  if (!table.unique_keys.empty()) {
    json.key("unique_keys").objects(table.unique_keys, [&](const UniqueKey& key) {
      json.key("name").text(key.name.text());
      json.key("columns").texts(key.columns, &Identifier::text);
    });
  }
  if (!table.foreign_keys.empty()) {
    json.key("foreign_keys").objects(table.foreign_keys, [&](const ForeignKey& key) {
      write_foreign_key(json, key);
      json.optional("other_options", key.other_options);
      write_other_members(json, key.entry, kObservedForeignKeyKeys);
    });
  }
  write_inbound_keys(json, "referenced_by", table.referenced_by);
}

/// `clustered_by: auto` names no keys, so only the platform's property can hold those that it picked.
void write_properties(JsonWriter& json, const ObservedTable& table) {
  if (!table.clustering.automatic || table.clustering.keys == clustering_keys_in_properties(table)) {
    json.optional("properties", table.properties);
    return;
  }
  JsonWriter keys;
  keys.list(table.clustering.keys, [&](const ColumnPath& key) { keys.texts(key, &Identifier::text); });
  TextMap properties = table.properties;
  properties.set(kClusteringColumns, keys.take());
  json.optional("properties", properties);
}

void write_columns(JsonWriter& json, const Relation& relation) {
  json.key("columns").objects(relation.columns, [&](const Column& column) {
    write_column_facts(json, column, TypeStyle::Sql);
    write_other_members(json, column.entry, kObservedColumnKeys);
  });
}

/// Each of these gives the keys that it answers for.
Words write_own_keys(JsonWriter& json, const ObservedContainer& schema, bool /*in_whole*/) {
  json.optional("location", schema.location);
  return kObservedObjectKeys;
}

Words write_own_keys(JsonWriter& json, const ObservedFunction& function, bool in_whole) {
  write_function(json, function, TypeStyle::Sql);
  if (function.used_by && !in_whole) json.key("used_by").texts(*function.used_by);
  json.optional("note", function.note);
  return kObservedObjectKeys;
}

Words write_own_keys(JsonWriter& json, const ObservedTable& table, bool /*in_whole*/) {
  json.key("type").text(table.type);
  json.optional("provider", table.provider);
  json.optional("collation", table.collation);
  json.optional("location", table.location);
  write_columns(json, table);
  write_properties(json, table);
  write_layout_and_checks(json, table);
  write_keys(json, table);
  if (table.row_filter) write_policy(json.key("row_filter"), *table.row_filter, kRowFilterKeys);
  if (table.is_listed) json.key("listed").flag(true);
  return kObservedTableKeys;
}

Words write_own_keys(JsonWriter& json, const ObservedView& view, bool /*in_whole*/) {
  static constexpr std::string_view kKeys[] = {
      "catalog", "schema",         "name",       "type",         "comment",    "columns",    "tags",
      "unread",  "access_control", "view_query", "undeclarable", "properties", "created_at", "before_drop"};
  json.key("type").text(kView);
  write_columns(json, view);
  json.optional("view_query", view.query);
  json.optional("properties", view.properties);
  return kKeys;
}

void write_before_drop(JsonWriter& json, const BeforeDrop& found) {
  json.key("used_by").texts(found.used_by);
  if (!found.unsearched.empty()) json.key("unsearched").texts(found.unsearched);
  if (found.recovery_hours) json.key("recovery_hours").number(*found.recovery_hours);
  if (found.recoverable) json.key("recoverable").texts(*found.recoverable);
}

/// All of a catalog leaves out what `fill_in_whole` gives.
void write_observed(JsonWriter& json, const Observed& object, bool in_whole) {
  Object access{.owner = object->owner, .grants = object->grants};
  access.stated.set(ObjectFact::Grants,
                    in_whole ? !access.grants.empty() : object->states(ObjectFact::Grants));
  access.stated.set(ObjectFact::Owner, in_whole ? !access.owner.empty() : object->states(ObjectFact::Owner));
  json.object([&] {
    if (!object->name.is_relation()) json.key("kind").text(object->noun());
    if (object->name.is_catalog()) json.key("catalog").text(object->name.catalog);
    write_table_name(json, object->name);
    json.optional("comment", object->comment);
    const Words keys = object.match([&](const auto& own) { return write_own_keys(json, own, in_whole); });
    json.optional("tags", object->tags);
    if (!access.stated.empty()) json.key("access_control").object([&] { write_access(json, access); });
    json.optional("undeclarable", object->undeclarable);
    if (!object->unread.empty()) write_set(json.key("unread"), object->unread, kLookupNames);
    if (object->by_tag) write_tag_policies(json.key("tag_policies"), *object->by_tag);
    json.optional("created_at", object->created_at);
    if (object->before_drop)
      json.key("before_drop").object([&] { write_before_drop(json, *object->before_drop); });
    write_other_members(json, object->entry, keys);
  });
}

void write_caller(JsonWriter& json, const Caller& caller) {
  json.key("name").text(caller.name.text());
  if (caller.groups) json.key("groups").texts(*caller.groups, &Identifier::text);
  if (caller.is_admin) json.key("metastore_admin").flag(*caller.is_admin);
  if (caller.is_read_only) json.key("read_only").flag(true);
  if (caller.rights.empty()) return;
  json.key("rights").object([&] {
    for (const auto& entry : caller.rights) {
      json.key(entry.first).object([&] {
        json.key("owner").text(entry.second.owner.text());
        json.key("privileges").texts(entry.second.privileges);
      });
    }
  });
}

}  // namespace

void write_changed_catalog(JsonWriter& json, Json catalog, const std::map<std::string, Observed>& changed) {
  const auto write_list = [&](std::string_view name, bool apart) {
    std::vector<Json> entries;
    for (const Json member : catalog) {
      for (const Json entry : squeezed(member.key()) == squeezed(name) ? member : Json())
        entries.push_back(entry);
    }
    std::vector<const Observed*> tables(entries.size());
    for (const auto& [key, table] : changed) {
      if (table->name.is_relation() != apart)
        (table->entry.given() ? tables[table->index] : tables.emplace_back()) = &table;
    }
    if (apart && tables.empty()) return;
    std::size_t place = 0;
    json.key(name).list(tables, [&](const Observed* table) {
      if (table == nullptr) {
        json.copy(entries[place]);
      } else if (!(*table)->is_dropped) {
        write_observed(json, *table, true);
      }
      ++place;
    });
  };
  json.object([&] {
    for (const Json member : catalog) {
      if (squeezed(member.key()) != "tables" && squeezed(member.key()) != "otherobjects")
        json.key(member.key()).copy(member);
    }
    write_list("tables", false);
    write_list("other_objects", true);
  });
}

void write_read_error(JsonWriter& json, const std::string& table, const ReadError& error) {
  json.object([&] {
    json.key("table").text(table);
    json.key("exception_type").text(error.exception_type);
    json.key("message").text(error.message);
  });
}

void write_snapshot(JsonWriter& json, const Snapshot& snapshot) {
  json.object([&] {
    json.key("snapshot_version").number(kSnapshotVersion);
    json.optional("taken_at", snapshot.taken_at);
    json.key("covers").texts(snapshot.covers);
    write_set(json.key("facts_read"), snapshot.facts_read, kLookupNames);
    if (!snapshot.cannot.empty()) write_set(json.key("cannot"), snapshot.cannot, kAbilityNames);
    std::vector<const Observed*> tables;
    std::vector<const Observed*> objects;
    for (const auto& [key, table] : snapshot.objects) {
      if (!table->is_implied || !snapshot.is_whole())
        (table->name.is_relation() ? tables : objects).push_back(&table);
    }
    const auto write_one = [&](const Observed* table) { write_observed(json, *table, snapshot.is_whole()); };
    json.key("tables").list(tables, write_one);
    if (!objects.empty()) json.key("other_objects").list(objects, write_one);
    if (snapshot.caller) json.key("signed_in_as").object([&] { write_caller(json, *snapshot.caller); });
    write_inbound_keys(json, "other_keys", snapshot.other_keys);
    if (snapshot.errors.empty()) return;
    json.key("errors").list(snapshot.errors,
                            [&](const auto& entry) { write_read_error(json, entry.first, entry.second); });
  });
}

}  // namespace delta_engine
