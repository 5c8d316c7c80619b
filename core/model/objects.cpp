#include "core/model/objects.h"

#include <algorithm>

#include "core/model/note_tags.h"

namespace delta_engine {
namespace {

template <typename Any, typename OfContainer, typename OfFunction, typename OfTable, typename OfView>
Any blank_of(ObjectKind kind, ObjectId name) {
  switch (traits_of(kind).shape) {
    case Shape::Container:
      return OfContainer(std::move(name), kind);
    case Shape::Function:
      return OfFunction(std::move(name), kind);
    case Shape::View:
      return OfView(std::move(name), kind);
    case Shape::Table:
      break;
  }
  return OfTable(std::move(name), kind);
}

template <typename Any>
const std::string* sql_of(const Any& object) {
  if (const auto* function = object.template as<Function>()) return &function->body;
  const auto* view = object.template as<View>();
  return view == nullptr ? nullptr : &view->query;
}

}  // namespace

void Object::state_owner(Identifier principal) {
  owner = std::move(principal);
  stated.add(ObjectFact::Owner);
}

void Object::state_grants(Grants all) {
  grants = std::move(all);
  stated.add(ObjectFact::Grants);
}

bool DesiredObject::leaves_tag(std::string_view key) const {
  return is_system_tag(key) ||
         std::ranges::any_of(ignore_tags, [&](const std::string& glob) { return matches_glob(glob, key); });
}

std::string Function::signature(TypeStyle style) const {
  const auto shown = [&](const Field& field) { return field.name.text() + ": " + spell(field.type, style); };
  const std::string result = spell(returns, style);
  return "(" + join(parameters, ", ", shown) + (result.empty() ? ")" : ") → " + result);
}

std::vector<ObjectId> former_names(const Desired& object) {
  std::vector<ObjectId> names;
  const auto add = [&](const std::optional<ObjectId>& name) {
    if (name && *name != object->name && !contains(names, *name)) names.push_back(*name);
  };
  add(object->renamed_from);
  if (const auto* table = object.as<DeclaredTable>())
    std::for_each(table->history.rbegin(), table->history.rend(),
                  [&](const HistoryEntry& entry) { add(entry.renamed_from); });
  return names;
}

ObjectId keeper_of(const ObjectId& function) {
  return ObjectId::of(function.catalog, function.schema,
                      std::string(kKeeperPrefix) + short_hash(function.own), NameForm::Function);
}

Observed blank_object(ObjectKind kind, ObjectId name) {
  return blank_of<Observed, ObservedContainer, ObservedFunction, ObservedTable, ObservedView>(
      kind, std::move(name));
}

Desired blank_declaration(ObjectKind kind, ObjectId name) {
  return blank_of<Desired, DesiredContainer, DesiredFunction, DesiredTable, DesiredView>(kind,
                                                                                         std::move(name));
}

const std::string* definition_of(const Observed& object) { return sql_of(object); }

const std::string* definition_of(const Desired& object) {
  const std::string* sql = sql_of(object);
  return sql == nullptr || sql->empty() ? nullptr : sql;
}

bool is_system_tag(std::string_view key) {
  constexpr std::string_view kPrefixes[] = {"system.", "class.", "sap.", "ai.", kNoteTagPrefix};
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return key.starts_with(prefix); });
}

}  // namespace delta_engine
