#include "core/run/reads.h"

namespace delta_engine {
namespace {

/// A view is compared with the declared objects that it names, selected or not.
void add_sources_of_views(const std::vector<Desired>& objects, const auto& is_wanted, Reads& reads) {
  std::set<std::string> named;
  for (const Desired& object : objects) {
    if (object.as<View>() == nullptr || !is_wanted(object)) continue;
    for (const ObjectId& name : Query(object.as<View>()->query).objects()) named.insert(name.key());
  }
  for (const Desired& object : named.empty() ? std::span<const Desired>() : objects) {
    if (!named.contains(object->name.key())) continue;
    const bool is_table = object->kind == ObjectKind::Table;
    if (is_table) reads.tables.insert(object->name.key());
    if (const Extras extras = extras_of(object); !is_table || !extras.empty())
      reads.objects.named[object->name.key()] = extras;
  }
}

}  // namespace

Extras extras_of(const Desired& object) {
  Extras extras = object.match(
      [](const DesiredContainer& schema) {
        Extras own;
        // Its tags hold the notes on its consents.
        own.set(Extra::Tags, schema.states(ObjectFact::Tags) || !schema.accepted.empty());
        own.set(Extra::Location, schema.states(ObjectFact::Location));
        return own;
      },
      [](const DesiredFunction&) { return Extras(); },
      [](const DesiredTable& table) {
        return table.kind == ObjectKind::Table ? Extras() : Extras{Extra::MaterializedViews};
      },
      [](const DesiredView&) { return Extras{Extra::Views}; });
  // All of it is kept, to bring it back.
  if (object->is_retired())
    return extras | Extras{Extra::BeforeDrop, Extra::Grants, Extra::Owners, Extra::Tags, Extra::Location};
  extras.set(Extra::Grants, object->states(ObjectFact::Grants));
  // The owner shows whether the caller sees all of the grants.
  extras.set(Extra::Owners, object->states(ObjectFact::Grants) || object->states(ObjectFact::Owner));
  return extras;
}

Strings reads_of(const Desired& object) {
  Strings names{object->name.key()};
  for (const ObjectId& former : former_names(object)) names.push_back(former.key());
  const auto* table = object.as<Table>();
  for (const ForeignKey& key : table == nullptr ? std::span<const ForeignKey>() : table->foreign_keys) {
    if (object->manages_keys() || key.referenced.empty()) names.push_back(key.parent.key());
  }
  return names;
}

Reads needed_reads(const RunInput& input, const std::optional<Strings>& only) {
  const std::set<std::string> wanted = only ? std::set(only->begin(), only->end()) : std::set<std::string>();
  const auto is_wanted = [&](const Desired& object) {
    return input.options.select.holds(object->name) && (!only || wanted.contains(object->name.key()));
  };
  const auto abandoned = input.abandoned_renames();
  Reads reads;
  for (const Desired& object : input.objects) {
    if (!is_wanted(object)) continue;
    if (input.options.unmanaged && !object->name.is_catalog())
      reads.schemas.insert(object->name.full_schema());
    if (object->kind != ObjectKind::Table) continue;
    for (std::string& name : reads_of(object)) reads.tables.insert(std::move(name));
    if (const auto renamed = abandoned.find(object->name.key()); renamed != abandoned.end())
      reads.tables.insert(renamed->second.key());
  }
  for (const Desired& object : input.objects) {
    Extras extras = extras_of(object);
    extras.set(Extra::Schemas, input.options.unmanaged && object->name.is_catalog());
    if (!input.options.select.holds(object->name) || (object.as<Table>() != nullptr && extras.empty()))
      continue;
    std::vector<ObjectId> names = former_names(object);
    names.push_back(object->name);
    for (const ObjectId& name : names) {
      if (is_wanted(object) || reads.tables.contains(name.key())) reads.objects.named[name.key()] = extras;
    }
  }
  add_sources_of_views(input.objects, is_wanted, reads);
  if (input.options.unmanaged) reads.objects.all = {Extra::Functions, Extra::Volumes};
  return reads;
}

}  // namespace delta_engine
