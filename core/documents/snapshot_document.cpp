#include "core/documents/snapshot_document.h"

#include <fmt/format.h>

#include "core/documents/access_keys.h"
#include "core/documents/shared_keys.h"
#include "core/documents/snapshot_keys.h"
#include "core/documents/tag_policy_keys.h"
#include "core/model/note_tags.h"
#include "core/model/properties.h"
#include "core/model/type_parser.h"
#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// All of a catalog also shows what it does not spell out: that an object has no grants, who uses a function,
/// and that the schemas of its objects exist.
void fill_in_whole(Snapshot& snapshot) {
  std::map<std::string, ObjectId> schemas;
  for (auto& [key, object] : snapshot.objects) {
    object->stated = kAccessFacts;
    if (auto* function = object.as<LiveFunction>()) function->used_by.emplace();
    if (object->name.is_in_schema())
      schemas.try_emplace(object->name.full_schema(), object->name.schema_name());
  }
  for (const auto& [key, object] : snapshot.objects) {
    for (const Policy* policy : policies_of(object)) {
      const auto function = snapshot.objects.find(policy->function_name().key());
      if (function != snapshot.objects.end())
        function->second.get<ObservedFunction>().used_by->push_back(key);
    }
  }
  for (const auto& [key, name] : schemas) {
    ObservedContainer schema(name);
    schema.stated = kAccessFacts;
    schema.is_implied = true;
    snapshot.objects.try_emplace(key, std::move(schema));
  }
}

class SnapshotReader {
 public:
  SnapshotReader(Json document, const std::string& name) : document_(document), reader_(document, name) {}

  Snapshot read() {
    constexpr std::string_view kKeys[] = {"snapshot_version", "taken_at",    "covers",     "tables",
                                          "errors",           "other_keys",  "facts_read", "cannot",
                                          "other_objects",    "signed_in_as"};
    const auto [version, taken_at, covers, tables, errors, other_keys, facts_read, cannot, objects, caller] =
        members(document_, kKeys, 0);
    check_version(version, covers);
    Snapshot snapshot{.taken_at = reader_.text(taken_at)};
    for (const std::string& covered : reader_.texts(covers)) snapshot.covers.insert(lowercase(covered));
    for (const Json key : reader_.list(other_keys)) snapshot.other_keys.push_back(read_inbound_key(key));
    if (facts_read.given()) snapshot.facts_read = read_set<Lookup>(reader_, facts_read, kLookupNames);
    snapshot.cannot = read_set<Ability>(reader_, cannot, kAbilityNames);
    Lookups left_out = kUsualLookups - snapshot.facts_read;
    // What a backend cannot have is known to be absent.
    if (snapshot.cannot.has(Ability::Tags)) left_out.remove(Lookup::Tags);
    if (snapshot.cannot.has(Ability::Keys)) left_out = left_out - Lookups{Lookup::Keys, Lookup::Rely};
    const auto add = [&](Json list, Observed (SnapshotReader::*read_entry)(Json)) {
      std::size_t index = 0;
      for (const Json entry : reader_.list(list)) {
        Observed object = (this->*read_entry)(entry);
        object->entry = entry;
        object->index = index++;
        if (auto* table = object.as<ObservedTable>()) table->unread = table->unread | left_out;
        const std::string name = object->name.key();
        if (!snapshot.objects.try_emplace(name, std::move(object)).second)
          reader_.fail(entry, in_quotes(name) + " is listed twice. Take the snapshot again.");
      }
    };
    add(tables, &SnapshotReader::read_table);
    add(objects, &SnapshotReader::read_object);
    if (snapshot.is_whole()) fill_in_whole(snapshot);
    if (caller.given()) snapshot.caller = read_caller(caller);
    for (const Json entry : reader_.list(errors)) {
      constexpr std::string_view kErrorKeys[] = {"table", "exception_type", "message"};
      const auto [table, type, message] = members(entry, kErrorKeys, 1);
      snapshot.errors[lowercase(reader_.text(table))] = {reader_.text(type), reader_.text(message)};
    }
    reader_.finish();
    return snapshot;
  }

 private:
  template <std::size_t N>
  std::array<Json, N> members(Json object, const std::string_view (&keys)[N], std::size_t required) {
    return reader_.members(object, keys, required, UnknownKeys::Ignore);
  }

  void check_version(Json version, Json covers) {
    reader_.finish();
    if (!version.given() && !covers.given()) {
      reader_.fail(
          document_,
          "This is not a snapshot: it has no snapshot_version. Take one with `delta-engine snapshot`.");
    } else if (reader_.integer(version).value_or(kSnapshotVersion) != kSnapshotVersion) {
      reader_.fail(version,
                   fmt::format("This release reads snapshot_version {}, not {}. Upgrade delta-engine.",
                               kSnapshotVersion, version.text()));
    }
    reader_.finish();
  }

  Caller read_caller(Json entry) {
    Caller caller{.name = Identifier(reader_.text(entry["name"])),
                  .is_admin = reader_.flag(entry["metastore_admin"]),
                  .is_read_only = reader_.flag(entry["read_only"]).value_or(false)};
    if (entry["groups"].given()) caller.groups = identifiers(reader_.texts(entry["groups"]));
    for (const Json on : reader_.object(entry["rights"])) {
      const Strings held = reader_.texts(on["privileges"]);
      caller.rights[lowercase(on.key())] = {Identifier(reader_.text(on["owner"])),
                                            {held.begin(), held.end()}};
    }
    return caller;
  }

  Observed read_table(Json entry) {
    const auto [catalog, schema, name, type, provider, comment, columns, properties, tags, partitioned_by,
                clustered_by, primary_key, rely, foreign_keys, referenced_by, checks, location, collation,
                row_filter, unread, timeseries, unique_keys, access, query, undeclarable, listed, by_tag,
                created_at, before_drop] = members(entry, kObservedTableKeys, 3);
    const ObjectKind unless_view =
        type.text() == kMaterializedView ? ObjectKind::MaterializedView : ObjectKind::Table;
    Observed object =
        blank_object(type.text() == kView ? ObjectKind::View : unless_view,
                     ObjectId::of(reader_.text(catalog), reader_.text(schema), reader_.text(name)));
    // Under a mangled name the real table would pass for absent.
    for (const Json part : {catalog, schema, name}) {
      const bool mangled =
          has_text(part.text(), ".") || trimmed(part.text()) != part.text() || part.text().empty();
      if (part.given() && mangled)
        reader_.fail(part, in_quotes(part.text()) +
                               " cannot be part of a table's name. Correct it, or take the snapshot again.");
    }
    read_shared(*object, {comment, tags, access, undeclarable, unread, created_at, before_drop});
    std::vector<Column>& own_columns = object.as<Relation>()->columns;
    own_columns.reserve(columns.size());
    for (const Json column : reader_.list(columns)) read_column(column, own_columns.emplace_back());
    if (auto* view = object.as<View>()) {
      view->query = reader_.text(query);
      view->properties = reader_.text_map(properties);
      return object;
    }
    auto& table = object.get<ObservedTable>();
    table.type = reader_.text(type);
    table.provider = reader_.text(provider);
    // We leave a note for every column that we drop, so a live table may have more than a declared one.
    constexpr std::size_t kThousandsOfProperties = 20;
    table.properties = reader_.text_map(properties, kThousandsOfProperties);
    table.partitioned_by = read_names(reader_, partitioned_by);
    table.clustering = read_clustering(reader_, clustered_by, table);
    if (primary_key.given()) table.primary_key = read_primary_key(primary_key, rely, timeseries);
    for (const Json key : reader_.few(reader_.list(unique_keys)))
      table.unique_keys.push_back(read_unique_key(key));
    for (const Json key : reader_.few(reader_.list(foreign_keys)))
      table.foreign_keys.push_back(read_foreign_key(key));
    for (const Json key : reader_.list(referenced_by)) table.referenced_by.push_back(read_inbound_key(key));
    for (const auto& [check, expression] : reader_.text_map(checks))
      table.checks.set(lowercase(check), expression);
    if (!table.type.starts_with(kManagedTable)) table.location = reader_.text(location);
    table.collation = ascii_uppercase(reader_.text(collation));
    table.row_filter = read_policy(row_filter);
    table.by_tag = read_tag_policies(reader_, by_tag);

    table.is_listed = reader_.flag(listed).value_or(false);
    lift_from_properties(table);
    return object;
  }

  void read_shared(ObservedObject& object, const std::array<Json, 7>& keys) {
    const auto [comment, tags, access, undeclarable, unread, created_at, before_drop] = keys;
    object.created_at = reader_.text(created_at);
    if (const Json tables = before_drop["recoverable"]; before_drop.given())
      object.before_drop =
          BeforeDrop{reader_.texts(before_drop["used_by"]), reader_.texts(before_drop["unsearched"]),
                     reader_.integer(before_drop["recovery_hours"]),
                     tables.given() ? std::optional(reader_.texts(tables)) : std::nullopt};
    object.comment = reader_.text(comment);
    object.tags = reader_.text_map(tags);
    read_access(reader_, access["owner"], access["grants"], object);
    object.undeclarable = reader_.text(undeclarable);
    object.unread = read_set<Lookup>(reader_, unread, kLookupNames);
  }

  Observed read_object(Json entry) {
    const auto [kind, catalog, name, schema, comment, tags, location, access, parameters, returns, body,
                used_by, undeclarable, unread, by_tag, note, created_at, before_drop] =
        members(entry, kObservedObjectKeys, 3);
    const auto own_kind =
        reader_
            .choice<ObjectKind>(
                kind, Words(kObjectKindNames).first(static_cast<std::size_t>(ObjectKind::Table)), "kind")
            .value_or(ObjectKind::Schema);
    ObjectId id = ObjectId::of(reader_.text(catalog), reader_.text(schema), reader_.text(name),
                               traits_of(own_kind).form);
    if (!id.is_in_schema()) id.schema = std::exchange(id.own, {});
    Observed object = blank_object(own_kind, id.is_catalog() ? id.catalog_name() : id);
    read_shared(*object, {comment, tags, access, undeclarable, unread, created_at, before_drop});
    object->by_tag = read_tag_policies(reader_, by_tag);
    if (auto* own = object.as<Container>()) own->location = reader_.text(location);
    if (auto* function = object.as<LiveFunction>()) {
      take_notes_from_comment(*object);
      function->body = reader_.text(body);
      function->note = reader_.text(note);
      function->returns = types_.parse(returns.text()).type;
      for (const Json parameter : reader_.list(parameters)) {
        const auto [own_name, type, own_comment] = members(parameter, kParameterKeys, 2);
        function->parameters.push_back({.name = Identifier(reader_.text(own_name)),
                                        .type = types_.parse(type.text()).type,
                                        .comment = reader_.text(own_comment)});
      }
      if (used_by.given()) function->used_by = reader_.texts(used_by);
    }
    return object;
  }

  void read_column(Json entry, Column& column) {
    const auto [name, type, nullable, comment, tags, identity, default_value, generated, mask] =
        members(entry, kObservedColumnKeys, 2);
    column.entry = entry;
    column.name = Identifier(reader_.text(name));
    if (type.given() && type.kind() != Json::Kind::String)
      reader_.fail(type, "A type is SQL text, such as \"BIGINT\".");
    column.type = types_.parse(type.text()).type;
    column.nullable = reader_.flag(nullable).value_or(true);
    column.comment = reader_.text(comment);
    column.tags = reader_.text_map(tags);
    column.identity = read_identity(reader_, identity);
    column.default_value = read_expression(reader_, default_value);
    column.generated = read_expression(reader_, generated);
    column.mask = read_policy(mask);
  }

  Boxed<Policy> read_policy(Json entry) {
    if (!entry.given()) return {};
    constexpr std::string_view kKeys[] = {"function", "columns", "using_columns", "other_arguments"};
    const auto [function, columns, using_columns, others] = members(entry, kKeys, 0);
    return Policy{reader_.text(function), read_names(reader_, columns.given() ? columns : using_columns),
                  reader_.flag(others).value_or(false)};
  }

  PrimaryKey read_primary_key(Json entry, Json table_rely, Json timeseries) {
    const auto [columns, name, rely, others] = members(entry, kObservedPrimaryKeyKeys, 1);
    return {read_key(entry, name, columns, rely.given() ? rely : table_rely, others),
            read_names(reader_, timeseries)};
  }

  Key read_key(Json entry, Json name, Json columns, Json rely, Json others) {
    return {.name = Identifier(reader_.text(name)),
            .columns = read_names(reader_, columns),
            .rely = reader_.flag(rely).value_or(false),
            .other_options = reader_.text(others),
            .entry = entry};
  }

  UniqueKey read_unique_key(Json entry) {
    constexpr std::string_view kKeys[] = {"name", "columns"};
    const auto [name, columns] = members(entry, kKeys, 2);
    return {Identifier(reader_.text(name)), read_names(reader_, columns)};
  }

  ForeignKey read_foreign_key(Json entry) {
    const auto [name, columns, references, referenced, rely, others] =
        members(entry, kObservedForeignKeyKeys, 3);
    ForeignKey key{read_key(entry, name, columns, rely, others),
                   read_table_name(reader_, references).value_or(ObjectId{}),
                   read_names(reader_, referenced)};
    key.sort_pairs();
    return key;
  }

  InboundKey read_inbound_key(Json entry) {
    constexpr std::string_view kKeys[] = {"name", "table"};
    const auto [name, table] = members(entry, kKeys, 2);
    return {Identifier(reader_.text(name)), read_table_name(reader_, table).value_or(ObjectId{})};
  }

  Json document_;
  JsonReader reader_;
  TypeCache types_;
};

}  // namespace

Snapshot read_snapshot(Json document, const std::string& name) {
  return SnapshotReader(document, name).read();
}

void lift_from_properties(ObservedTable& table) {
  // A check whose key is not in lower case can only be removed by that key. So it stays a property too, and
  // so does a namesake.
  std::map<std::string, Strings> in_other_case;
  Strings lifted;
  for (const auto& [key, value] : table.properties) {
    const std::string name = check_name_in(key);
    if (name.empty()) continue;
    if (key != lowercase(key)) {
      in_other_case[name].push_back(value);
    } else {
      table.checks.set(name, value);
      lifted.push_back(key);
    }
  }
  for (const std::string& key : lifted) {
    if (!in_other_case.contains(check_name_in(key))) table.properties.erase(key);
  }
  for (const auto& [name, expressions] : in_other_case) {
    const std::string* shown = table.checks.find(name);
    if (shown == nullptr)
      table.checks.set(name, expressions.front());
    else if (!contains(expressions, *shown))
      table.properties.set(std::string(kCheckPrefix) + name, *shown);
  }
  if (is_enabled(table.properties, kClusterByAuto)) table.clustering.automatic = true;
  if (table.clustering.automatic && table.clustering.keys.empty())
    table.clustering.keys = clustering_keys_in_properties(table);
}

std::vector<ColumnPath> clustering_keys_in_properties(const ObservedTable& table) {
  const std::string* listed_keys = table.properties.find(kClusteringColumns);
  if (listed_keys == nullptr) return {};
  try {
    const JsonDocument document(*listed_keys);
    std::vector<ColumnPath> keys;
    for (const Json key : document.root()) {
      ColumnPath path;
      for (const Json part : key) path.emplace_back(std::string(part.text()));
      auto spelled = path.empty() ? std::nullopt : table.spelling_of(path);
      if (spelled) keys.push_back(std::move(*spelled));
    }
    return keys;
  } catch (const SyntaxError&) {
    // Then it is someone's own property of that name.
    return {};
  }
}

}  // namespace delta_engine
