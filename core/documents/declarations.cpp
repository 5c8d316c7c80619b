#include "core/documents/declarations.h"

#include "core/documents/access_keys.h"
#include "core/documents/object_declarations.h"
#include "core/documents/shared_keys.h"
#include "core/model/type_parser.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

class DeclarationReader {
 public:
  explicit DeclarationReader(Json document) : document_(document), reader_(document, "declarations") {}

  Declarations read() {
    std::vector<std::string_view> lists{"tables", "$schema"};
    for (const std::string_view list : kObjectListNames) {
      if (!contains(lists, list)) lists.push_back(list);
    }
    const bool has_objects =
        std::ranges::any_of(kObjectKinds, [&](ObjectKind kind) { return list_of(document_, kind).given(); });
    const Members all = reader_.members_by_key(document_, lists, has_objects ? 0 : 1);
    Declarations declarations;
    declarations.objects.reserve(all["tables"].size());
    for (const ObjectKind kind : kObjectKinds) {
      std::size_t index = 0;
      for (const Json entry : reader_.list(all[traits_of(kind).list]))
        declarations.objects.emplace_back(read_object(kind, entry))->index = index++;
    }
    declarations.problems = reader_.problems();
    return declarations;
  }

 private:
  Desired read_object(ObjectKind kind, Json entry) {
    const Members keys =
        reader_.members_by_key(entry, keys_of(kind), *enum_named<std::size_t>(keys_of(kind), "name") + 1);
    Desired object = read_shared_keys(reader_, kind, keys);
    if (kind == ObjectKind::Table) read_past(keys, object.get<DesiredTable>());
    if (!keys["retired"].missing()) return object;
    if (kind == ObjectKind::Table) {
      read_table(entry, keys, object.get<DesiredTable>());
    } else {
      read_own_keys(reader_, entry, keys, object);
    }
    return object;
  }

  /// Of a table that is retired, only its former names matter.
  void read_past(const Members& keys, DesiredTable& table) {
    table.renamed_from = read_table_name(reader_, keys["renamed_from"]);
    for (const Json change : reader_.list(keys["history"])) {
      HistoryEntry entry = read_history_entry(change);
      table.history.push_back(table.is_retired() ? HistoryEntry{entry.renamed_from} : std::move(entry));
    }
  }

  void read_table(Json entry, const Members& keys, DesiredTable& table) {
    table.extra_columns =
        reader_.choice<ExtraColumns>(keys["extra_columns"], kExtraColumnsNames, "extra_columns")
            .value_or(ExtraColumns::Refuse);
    table.is_partial = table.scope != Scope::Full && table.extra_columns == ExtraColumns::Ignore &&
                       lacks_types(keys["columns"]);
    if (!table.is_partial) reader_.require(entry, keys["columns"], "columns");
    table.columns.reserve(keys["columns"].size());
    for (const Json column : reader_.list(keys["columns"]))
      read_column(column, table.columns.emplace_back(), table.is_partial);
    read_properties(keys["properties"], table);
    table.primary_key = read_primary_key(keys["primary_key"], keys["primary_key_name"],
                                         keys["primary_key_rely"], keys["primary_key_timeseries"]);
    for (const Json key : reader_.few(reader_.list(keys["foreign_keys"])))
      table.foreign_keys.push_back(read_foreign_key(key));
    read_checks(keys["checks"], table);
    table.partitioned_by = read_names(reader_, keys["partitioned_by"]);
    table.clustering = read_clustering(reader_, keys["clustered_by"], table);
    table.stated.set(ObjectFact::Clustering, keys["clustered_by"].given());
    table.location = unless_blank(keys["location"]);
    table.stated.set(ObjectFact::Location, keys["location"].given());
    table.dropped_columns = reader_.texts(keys["dropped_columns"]);
    consent_to_drops(table.accepted, table.dropped_columns);
    if (!table.is_partial) table.stated = table.stated | kAlwaysOfTables;
    if (keys["primary_key"].given() || keys["foreign_keys"].given()) table.stated.add(ObjectFact::PrimaryKey);
    read_row_filter(reader_, keys["row_filter"], table);
    table.replace_partitioning = reader_.flag(keys["replace_partitioning"]).value_or(false);
    if (keys["use"].given())
      reader_.fail(keys["use"],
                   "These templates are not defined. They come from delta-engine.yaml, which only the "
                   "command line reads.");
  }

  /// Data is lost under one rule, however the consent is spelt.
  static void consent_to_drops(std::vector<Acceptance>& accepted, Strings& dropped) {
    std::erase_if(accepted, [&](const Acceptance& yes) {
      if (yes.code == HazardCode::DataLoss && !contains(identifiers(dropped), yes.name))
        dropped.push_back(yes.name.text());
      return yes.code == HazardCode::DataLoss;
    });
  }

  HistoryEntry read_history_entry(Json change) {
    const auto [columns, renamed_from, dropped_columns, accept] = reader_.members(change, kHistoryKeys);
    HistoryEntry entry{read_table_name(reader_, renamed_from),
                       {},
                       reader_.texts(dropped_columns),
                       read_acceptances(reader_, accept)};
    consent_to_drops(entry.accepted, entry.dropped_columns);
    for (const Json column : reader_.list(columns)) {
      read_column(column, entry.columns.emplace_back());
      for (const char* key : {"comment", "tags", "identity", "default", "generated", "mask"}) {
        if (column[key].given())
          reader_.fail(column[key], "History holds only names, types and hints. Declare this on the column.");
      }
    }
    return entry;
  }

  void read_column(Json entry, Column& column, bool is_partial = false) {
    const auto [name, type, nullable, comment, tags, renamed_from, renamed_fields, identity, default_value,
                generated, backfill, convert, rewrite, tighten, lossy, mask] =
        reader_.members(entry, kColumnKeys, is_partial ? 1 : 2);
    column.name = Identifier(reader_.text(name));
    column.type = read_type(type);
    column.nullable = reader_.flag(nullable).value_or(true);
    column.comment = reader_.text(comment);
    column.tags = reader_.text_map(tags);
    if (renamed_from.given()) column.renamed_from = Identifier(reader_.text(renamed_from));
    for (const auto& [path, from] : reader_.text_map(renamed_fields))
      column.renamed_fields.push_back({parse_path(path), Identifier(from)});
    column.identity = read_identity(reader_, identity);
    column.default_value = read_expression(reader_, default_value);
    column.generated = read_expression(reader_, generated);
    column.backfill = read_expression(reader_, backfill);
    column.rewrites = rewrite.given();
    column.convert = read_expression(reader_, column.rewrites ? rewrite : convert);
    if (column.rewrites && convert.given())
      reader_.fail(rewrite,
                   "A column takes convert or rewrite, not both. If one is from an earlier change, move it "
                   "to history first, with `delta-engine record`.");
    column.tighten = reader_.flag(tighten).value_or(false);
    column.lossy = reader_.flag(lossy).value_or(false);
    column.stated.set(ColumnFact::Comment, !is_partial || !comment.missing());
    column.stated.set(ColumnFact::Tags, !is_partial || tags.given());
    column.stated.set(ColumnFact::Identity, !identity.missing());
    column.stated.set(ColumnFact::Default, !default_value.missing());
    column.stated.set(ColumnFact::Generated, !generated.missing());
    read_mask(reader_, mask, column);
  }

  /// A type that may exist is kept as opaque text; the platform limits refuse it unless the table has it.
  DataType read_type(Json type) {
    if (!type.given()) return {};
    if (type.kind() != Json::Kind::String)
      reader_.fail(type, "A type is text, such as string or \"array<int>\".");
    const ParsedType& parsed = types_.parse(type.text());
    if (!parsed.error.empty() && !parsed.may_exist) reader_.fail(type, parsed.error);
    return parsed.type;
  }

  void read_properties(Json properties, DesiredTable& table) {
    for (const Json property : reader_.few(reader_.object(properties))) {
      if (property.given()) {
        table.properties.set(property.key(), reader_.text(property));
      } else {
        table.absent_properties.emplace_back(property.key());
      }
    }
  }

  void read_checks(Json checks, DesiredTable& table) {
    table.stated.set(ObjectFact::Checks, checks.given());
    for (const Json check : reader_.few(reader_.object(checks))) {
      const std::string name = lowercase(check.key());
      if (table.checks.has(name))
        reader_.fail(check, "Two checks are named " + in_quotes(name) + ", ignoring case. Rename one.");
      table.checks.set(name, reader_.text(check));
    }
  }

  Key read_key(Json name, Json columns, Json rely) {
    Key key{Identifier(unless_blank(name)), read_names(reader_, columns), reader_.flag(rely).value_or(false)};
    key.stated.set(KeyFact::Rely, rely.given());
    return key;
  }

  std::optional<PrimaryKey> read_primary_key(Json columns, Json name, Json rely, Json timeseries) {
    if (columns.given()) {
      PrimaryKey key{read_key(name, columns, rely), read_names(reader_, timeseries)};
      key.stated.set(KeyFact::Timeseries, timeseries.given());
      return key;
    }
    for (const Json option : {name, rely, timeseries}) {
      if (option.given())
        reader_.fail(option, in_quotes(option.key()) + " needs a primary_key. Declare one, or remove this.");
    }
    return std::nullopt;
  }

  ForeignKey read_foreign_key(Json entry) {
    const auto [columns, references, referenced, name, rely] = reader_.members(entry, kForeignKeyKeys, 2);
    ForeignKey key{read_key(name, columns, rely), read_table_name(reader_, references).value_or(ObjectId{}),
                   read_names(reader_, referenced)};
    if (referenced.given() && key.referenced.size() != key.columns.size()) {
      reader_.fail(referenced, "referenced_columns pairs with columns by position, so it needs " +
                                   counted(key.columns.size(), "name") + ".");
    }
    return key;
  }

  std::string unless_blank(Json value) {
    std::string text = reader_.text(value);
    if (value.given() && is_blank(text))
      reader_.fail(value, in_quotes(value.key()) + " is blank. Give it a value or remove it.");
    return text;
  }

  Json document_;
  JsonReader reader_;
  TypeCache types_;
};

}  // namespace

Json list_of(Json document, ObjectKind kind) { return member_of(document, squeezed(traits_of(kind).list)); }

Json member_of(Json object, std::string_view squeezed_key) {
  for (const Json member : object) {
    if (member.key() == squeezed_key || squeezed(member.key()) == squeezed_key) return member;
  }
  return {};
}

bool lacks_types(Json columns) {
  for (const Json column : columns) {
    if (!member_of(column, "type").given()) return true;
  }
  return columns.size() == 0;
}

Declarations read_declarations(Json document) { return DeclarationReader(document).read(); }

}  // namespace delta_engine
