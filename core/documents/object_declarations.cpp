#include "core/documents/object_declarations.h"

#include "core/documents/access_keys.h"
#include "core/documents/declarations.h"
#include "core/documents/shared_keys.h"
#include "core/model/moment.h"
#include "core/model/type_parser.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

DataType read_known_type(JsonReader& reader, Json type) {
  ParsedType parsed = parse_type(reader.text(type));
  if (type.given() && !parsed.error.empty()) reader.fail(type, parsed.error);
  return std::move(parsed.type);
}

ObjectId name_from(ObjectKind kind, const auto& text_at) {
  const Words keys = keys_of(kind);
  std::array<std::string, 3> parts;
  for (std::size_t at = 0; at == 0 || keys[at - 1] != "name"; ++at) parts.at(at) = text_at(keys[at]);
  return ObjectId::of(parts[0], parts[1], parts[2], traits_of(kind).form);
}

bool is_ignore(Json policy) { return policy.text() == "ignore"; }

Boxed<Policy> read_declared_policy(JsonReader& reader, Json entry, const std::string_view (&keys)[2]) {
  if (!entry.given() || is_ignore(entry)) return {};
  if (entry.kind() == Json::Kind::String) {
    reader.fail(entry,
                "Write { function: catalog.schema.function }, null for none, or ignore if someone else "
                "manages it.");
    return {};
  }
  const auto [function, columns] = reader.members(entry, keys, 1);
  const auto name = ObjectId::parse(function.text());
  if (function.given() && !name)
    reader.fail(function, in_quotes(function.text()) +
                              " is not a function's full name. Write it as catalog.schema.function.");
  return Policy{name.value_or(ObjectId{}).full(), read_names(reader, columns)};
}

void read_untyped_columns(JsonReader& reader, Json columns, Words keys, Relation& relation) {
  for (const Json written : reader.list(columns)) {
    const Members own = reader.members_by_key(written, keys, 1);
    Column& column = relation.columns.emplace_back();
    column.name = Identifier(reader.text(own["name"]));
    column.comment = reader.text(own["comment"]);
    column.stated.set(ColumnFact::Comment, !own["comment"].missing());
    column.tags = reader.text_map(own["tags"]);
    column.stated.set(ColumnFact::Tags, own["tags"].given());
    read_mask(reader, own["mask"], column);
  }
}

void read_function(JsonReader& reader, Json entry, const Members& keys, DesiredFunction& function) {
  reader.require(entry, keys["body"], "body");
  function.body = reader.text(keys["body"]);
  function.stated.add(ObjectFact::Definition);
  function.returns = read_known_type(reader, keys["returns"]);
  for (const Json parameter : reader.few(reader.list(keys["parameters"]))) {
    const auto [own_name, type, own_comment] = reader.members(parameter, kParameterKeys, 2);
    function.parameters.push_back({.name = Identifier(reader.text(own_name)),
                                   .type = read_known_type(reader, type),
                                   .comment = reader.text(own_comment)});
    function.parameters.back().stated.set(ColumnFact::Comment, !own_comment.missing());
  }
}

}  // namespace

Words keys_of(ObjectKind kind) {
  // In the order of ObjectKind.
  constexpr Words kKeys[] = {kCatalogKeys, kSchemaKeys,           kVolumeKeys, kFunctionKeys,
                             kTableKeys,   kMaterializedViewKeys, kViewKeys};
  static_assert(std::size(kKeys) == kObjectKinds.size());
  return kKeys[static_cast<std::size_t>(kind)];
}

ObjectId name_in_entry(Json entry, ObjectKind kind) {
  return name_from(kind, [&](std::string_view key) { return member_of(entry, key).text(); });
}

Desired read_shared_keys(JsonReader& reader, ObjectKind kind, const Members& keys) {
  Desired read =
      blank_declaration(kind, name_from(kind, [&](std::string_view key) { return reader.text(keys[key]); }));
  DesiredObject& object = *read;
  object.accepted = read_acceptances(reader, keys["accept"]);
  object.scope = reader.choice<Scope>(keys["scope"], kScopeNames, "scope")
                     .value_or(traits_of(kind).is_created ? Scope::Full : Scope::Access);
  if (const Json retired = keys["retired"]; !retired.missing()) {
    object.retired = reader.text(retired);
    if (!parse_moment(object.retired))
      reader.fail(retired,
                  "retired takes a date, a time and its zone, such as 2026-03-02T09:30:00Z. Write the "
                  "present moment.");
    return read;
  }

  object.comment = reader.text(keys["comment"]);
  object.stated.set(ObjectFact::Comment, !keys["comment"].missing());
  object.tags = reader.text_map(keys["tags"]);
  object.stated.set(ObjectFact::Tags, keys["tags"].given());
  object.ignore_tags = reader.texts(reader.few(keys["ignore_tags"]));
  read_access(reader, keys["owner"], keys["grants"], object);
  if (!keys["owner"].missing() && is_blank(keys["owner"].text()))
    reader.fail(keys["owner"], "The owner is blank. Name a principal, or remove owner to leave it alone.");
  object.ignore_grants = reader.texts(reader.few(keys["ignore_grants"]));
  return read;
}

void read_own_keys(JsonReader& reader, Json entry, const Members& keys, Desired& object) {
  object.match(
      [&](DesiredContainer& container) {
        container.location = reader.text(keys["location"]);
        container.stated.set(ObjectFact::Location, !container.location.empty());
      },
      [&](DesiredFunction& function) { read_function(reader, entry, keys, function); },
      [&](DesiredTable& table) {
        table.is_partial = true;
        table.extra_columns = ExtraColumns::Ignore;
        read_untyped_columns(reader, keys["columns"], kMaterializedColumnKeys, table);
        read_row_filter(reader, keys["row_filter"], table);
      },
      [&](DesiredView& view) {
        if (view.scope == Scope::Full) reader.require(entry, keys["query"], "query");
        view.query = reader.text(keys["query"]);
        view.stated.set(ObjectFact::Definition, keys["query"].given());
        read_untyped_columns(reader, keys["columns"], kViewColumnKeys, view);
      });
}

void read_mask(JsonReader& reader, Json mask, Column& column) {
  column.mask = read_declared_policy(reader, mask, kMaskKeys);
  column.ignores_mask = is_ignore(mask);
  column.stated.set(ColumnFact::Mask, !mask.missing() && !column.ignores_mask);
}

void read_row_filter(JsonReader& reader, Json filter, DesiredTable& table) {
  table.row_filter = read_declared_policy(reader, filter, kRowFilterKeys);
  table.ignores_row_filter = is_ignore(filter);
  table.stated.set(ObjectFact::RowFilter, !filter.missing() && !table.ignores_row_filter);
}

std::vector<Acceptance> read_acceptances(JsonReader& reader, Json accept) {
  std::vector<Acceptance> accepted;
  const auto lists = reader.members(accept, kHazardNames);
  for (std::size_t at = 0; at < lists.size(); ++at) {
    for (Identifier& name : read_names(reader, lists[at]))
      accepted.push_back({static_cast<HazardCode>(at), std::move(name)});
  }
  return accepted;
}

}  // namespace delta_engine
