#include "core/documents/object_declarations.h"

#include "core/documents/access_keys.h"
#include "core/documents/declarations.h"
#include "core/documents/shared_keys.h"
#include "core/model/type_parser.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

void read_object_tags(JsonReader& reader, Json tags, Json ignore_tags, DesiredObject& object) {
  object.tags = reader.text_map(tags);
  object.stated.set(ObjectFact::Tags, tags.given());
  object.ignore_tags = reader.texts(reader.few(ignore_tags));
}

DataType read_known_type(JsonReader& reader, Json type) {
  ParsedType parsed = parse_type(reader.text(type));
  if (type.given() && !parsed.error.empty()) reader.fail(type, parsed.error);
  return std::move(parsed.type);
}

}  // namespace

void read_shared_keys(JsonReader& reader, const SharedKeys& keys, DesiredObject& object) {
  object.comment = reader.text(keys.comment);
  object.stated.set(ObjectFact::Comment, !keys.comment.missing());
  read_access(reader, keys.owner, keys.grants, object);
  if (!keys.owner.missing() && is_blank(keys.owner.text()))
    reader.fail(keys.owner, "The owner is blank. Name a principal, or remove owner to leave it alone.");
  object.ignore_grants = reader.texts(reader.few(keys.ignore_grants));
  object.accepted = read_acceptances(reader, keys.accept);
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

Desired read_schema(JsonReader& reader, Json entry) {
  const auto [catalog, name, comment, owner, grants, ignore_grants, accept, tags, ignore_tags, location] =
      reader.members(entry, kSchemaKeys, 2);
  DesiredSchema schema(ObjectId::of(reader.text(catalog), reader.text(name), "", NameForm::Schema));
  read_shared_keys(reader, {comment, owner, grants, ignore_grants, accept}, schema);
  read_object_tags(reader, tags, ignore_tags, schema);
  schema.location = reader.text(location);
  schema.stated.set(ObjectFact::Location, !schema.location.empty());
  return schema;
}

Desired read_function(JsonReader& reader, Json entry) {
  const auto [catalog, schema, name, body, returns, parameters, comment, owner, grants, ignore_grants,
              accept] = reader.members(entry, kFunctionKeys, 4);
  DesiredFunction function(
      ObjectId::of(reader.text(catalog), reader.text(schema), reader.text(name), NameForm::Function));
  read_shared_keys(reader, {comment, owner, grants, ignore_grants, accept}, function);
  function.body = reader.text(body);
  function.returns = read_known_type(reader, returns);
  for (const Json parameter : reader.few(reader.list(parameters))) {
    const auto [own_name, type, own_comment] = reader.members(parameter, kParameterKeys, 2);
    function.parameters.push_back({.name = Identifier(reader.text(own_name)),
                                   .type = read_known_type(reader, type),
                                   .comment = reader.text(own_comment)});
    function.parameters.back().stated.set(ColumnFact::Comment, !own_comment.missing());
  }
  return function;
}

Desired read_view(JsonReader& reader, Json entry) {
  const auto [catalog, schema, name, query, comment, owner, grants, ignore_grants, accept, tags, ignore_tags,
              columns] = reader.members(entry, kViewKeys, 4);
  DesiredView view(ObjectId::of(reader.text(catalog), reader.text(schema), reader.text(name)));
  read_shared_keys(reader, {comment, owner, grants, ignore_grants, accept}, view);
  read_object_tags(reader, tags, ignore_tags, view);
  view.query = reader.text(query);
  for (const Json written : reader.list(columns)) {
    const auto [own_name, own_comment, own_tags] = reader.members(written, kViewColumnKeys, 1);
    Column& column = view.columns.emplace_back();
    column.name = Identifier(reader.text(own_name));
    column.comment = reader.text(own_comment);
    column.stated.set(ColumnFact::Comment, !own_comment.missing());
    column.tags = reader.text_map(own_tags);
    column.stated.set(ColumnFact::Tags, own_tags.given());
  }
  return view;
}

}  // namespace delta_engine
