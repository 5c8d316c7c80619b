#include "core/run/details.h"

#include <algorithm>

#include "core/access/exposure.h"
#include "core/access/widening.h"
#include "core/backends/lookups.h"
#include "core/plan/diff/access_diff.h"
#include "core/plan/diff/diff.h"
#include "core/plan/guard_changes.h"
#include "core/plan/rules/caller_rules.h"
#include "core/run/reads.h"

namespace delta_engine {
namespace {

bool needs_expressions(const TableDrift& drift) {
  const ObservedTable& observed = drift.observed;
  const bool generates = may_generate(observed);
  const bool has_defaults = may_have_defaults(observed);
  const auto asks = [&](const Column& column) {
    return column.identity || column.generated ||
           (generates && (column.states(ColumnFact::Identity) || column.states(ColumnFact::Generated))) ||
           (has_defaults && column.states(ColumnFact::Default));
  };
  const bool disturbs = drift.has<DropColumn>() || drift.has<RenameColumn>() ||
                        drift.has<AlterColumnType>() || drift.has<SetColumnNullability>() ||
                        drift.has<SetColumnDefault>();
  return std::ranges::any_of(drift.desired.columns, asks) || (generates && disturbs) ||
         ((generates || has_defaults) && drift.has<FillColumn>()) || (generates && drift.has<SetPolicy>());
}

bool states_options(const Key& key) { return !key.stated.empty(); }

bool needs_rely(const TableDrift& drift) {
  const DesiredTable& desired = drift.desired;
  const bool stated = (desired.primary_key && states_options(*desired.primary_key)) ||
                      std::ranges::any_of(desired.foreign_keys, states_options);
  // A key that is added again keeps its options.
  const bool adds_again = (drift.has<DropPrimaryKey>() && drift.has<SetPrimaryKey>()) ||
                          (drift.has<DropForeignKey>() && drift.has<SetForeignKey>());
  return has_keys(drift.observed) && (stated || adds_again);
}

bool needs_properties(const TableDrift& drift) {
  const bool checks_matter = drift.desired.states(ObjectFact::Checks) || drift.has<DropColumn>() ||
                             drift.has<RenameColumn>() || drift.has<AlterColumnType>() ||
                             drift.has<FillColumn>();
  const bool protects =
      !drift.desired.policies().empty() && (drift.has<SetPolicy>() || drift.has<AddColumn>());
  return (drift.desired.clustering.automatic && !drift.observed.clustering.automatic) ||
         ((checks_matter || protects) && may_hide_checks(drift.observed));
}

bool is_counted_on_request(const Action& action) {
  if (const auto* set = std::get_if<SetPrimaryKey>(&action)) return set->key.rely;
  if (const auto* set = std::get_if<SetForeignKey>(&action)) return set->key.rely;
  return is_any<AddCheck, DropColumn>(action);
}

void add_principals(const DesiredObject& desired, const Identifier& owner_now, const Actions& actions,
                    std::set<std::string>& names) {
  const auto revokes = all_of_type<Revoke>(actions);
  if (revokes.empty() && (!desired.states(ObjectFact::Owner) || desired.owner == owner_now)) return;
  for (const Revoke* revoke : revokes) names.insert(revoke->name.text());
  for (const Identifier& owner : {desired.owner, owner_now}) {
    if (!owner.empty()) names.insert(owner.text());
  }
  for (const auto& [key, grantee] : desired.grants) {
    if (grantee.privileges.contains(std::string(kManage))) names.insert(grantee.name.text());
  }
}

}  // namespace

Lookups needed_lookups(const AnyDrift& drift) {
  Lookups needed{Lookup::Tags};
  needed.set(Lookup::Location, drift->desired.states(ObjectFact::Location));
  needed.set(Lookup::Definition, drift->desired.states(ObjectFact::Definition));
  // All of it is kept, to bring it back.
  for (const Drop* drop : drift->each<Drop>()) {
    if (const auto* dropped = drop->object->as<ObservedTable>()) return possible_lookups(*dropped);
  }
  const auto* table = drift.as<TableDrift>();
  if (table == nullptr) return needed;
  needed.set(Lookup::Keys, table->desired.manages_keys());
  needed.set(Lookup::Rely, needs_rely(*table));
  needed.set(Lookup::Expressions, needs_expressions(*table));
  needed.set(Lookup::Checks, needs_properties(*table));
  return needed;
}

DetailFinder::DetailFinder(const Estate& estate, Details& details)
    : estate_(estate), details_(details), views_(estate), drifts_(estate_.selected().size()) {
  for (Place place = 0; place < drifts_.size(); ++place) {
    if (estate_[place].reading.object == nullptr) continue;
    drifts_[place].push_back(estate_.drift_of(estate_[place]));
    for (const ManagedObject& round : estate_[place].earlier)
      drifts_[place].push_back(estate_.drift_of(round));
  }
}

const std::vector<AnyDrift>& DetailFinder::drifts_of(const ManagedObject& object) const {
  return drifts_[static_cast<Place>(&object - estate_.all().data())];
}

void DetailFinder::add_facts() {
  // Once its options are known, such a key may turn out to change, and the keys that refer to it are then
  // added again.
  std::set<std::string> may_change;
  for (const ManagedObject& object : estate_.selected()) {
    if (object.reading.table() == nullptr) continue;
    const auto& key = object.table()->primary_key;
    if (key && states_options(*key)) may_change.insert(object.reading.table()->name.full());
  }
  const auto may_make_way = [&](const ForeignKey& key) { return may_change.contains(key.parent.full()); };
  for (const ManagedObject& object : estate_.selected()) {
    if (object.reading.absent()) add_principals(*object.desired, {}, {}, details_.principals);
    if (object.reading.object == nullptr) continue;
    const AnyDrift& drift = drifts_of(object).front();
    add_principals(*object.desired, drift->observed.owner, drift->actions, details_.principals);
    if (drift->has<ReplaceFunction>() || (drift->has<Drop>() && drift->desired.kind == ObjectKind::Function))
      details_.functions.insert(drift->observed.name.key());
    const ObservedTable* observed = object.reading.table();
    if (observed == nullptr) continue;
    Lookups needed;
    for (const AnyDrift& round : drifts_of(object)) needed = needed | needed_lookups(round);
    if (!object.earlier.empty() && has_keys(*observed)) needed.add(Lookup::Rely);
    if (needed.has(Lookup::Expressions)) details_.expressions.insert(observed->name.full());
    if (needed.has(Lookup::Checks)) details_.properties.insert(observed->name.full());
    if (needed.has(Lookup::Rely) || std::ranges::any_of(observed->foreign_keys, may_make_way))
      details_.rely.insert(observed->name.full());
  }
}

void DetailFinder::add_policies(bool counts_all) {
  const auto needs_them = [&](const AnyDrift& drift) {
    return std::ranges::any_of(drift->actions, [&](const Action& action) {
      return depends_on_policies(action, drift->desired.kind) ||
             (counts_all && is_counted_on_request(action));
    });
  };
  bool replaces_function = false;
  for (const ManagedObject& object : estate_.selected()) {
    if (std::ranges::none_of(drifts_of(object), needs_them)) continue;
    const ObjectId& name = (*object.reading.object)->name;
    details_.policies.insert(name.key());
    if (const ObjectId schema = object.desired->name.schema_name(); schema != name.schema_name())
      details_.destinations.set(name.key(), schema.key());
    replaces_function = replaces_function || name.form == NameForm::Function;
  }
  // Any of them may have a policy that calls the function.
  for (const ManagedObject& object : replaces_function ? estate_.all() : std::span<const ManagedObject>()) {
    const ObservedTable* table = object.reading.table();
    if (object.table() != nullptr || object.desired->kind == ObjectKind::Schema)
      details_.policies.insert((table == nullptr ? object.desired->name.schema_name() : table->name).key());
  }
}

void DetailFinder::add_rights() {
  for (Place place = 0; place < estate_.selected().size(); ++place) {
    const ManagedObject& object = estate_[place];
    const DesiredObject& desired = *object.desired;
    if (object.is_new() && needs_rights(first_access(desired), desired.kind))
      details_.rights.insert(desired.name.schema_name().key());
    if (object.reading.object == nullptr) continue;
    const auto asks = [&](const AnyDrift& drift) {
      for (const SetOwner* set : drift->each<SetOwner>()) details_.principals.insert(set->owner.text());
      return needs_rights(drift->actions, desired.kind);
    };
    if (std::ranges::any_of(drifts_of(object), asks) || views_.sets_query(place) || object.interruption)
      details_.rights.insert((*object.reading.object)->name.key());
  }
}

void DetailFinder::add_objects() {
  if (estate_.snapshot().cannot.has(Ability::Access)) return;
  std::optional<Sight> sight;
  const auto want = [&](Place place, Extras more) {
    const Worlds::Node& node = sight->worlds[place];
    const bool is_read = node.declared != nullptr && node.declared->is_selected;
    if (more.empty() && (is_read || (node.declared == nullptr && !node.name.is_in_schema()))) return;
    const Extras extras =
        more | (node.declared == nullptr ? Extras{Extra::Views} : extras_of(node.declared->desired));
    details_.objects[node.name.key()] = details_.objects[node.name.key()] | extras;
    if (node.live != nullptr && is_listed(*node.live)) details_.described.insert((*node.live)->name.full());
    for (const ObjectId& former :
         node.declared == nullptr ? std::vector<ObjectId>() : former_names(node.declared->desired))
      details_.objects[former.key()] = extras;
  };
  bool redefines = false;
  for (Place place = 0; place < estate_.selected().size(); ++place) {
    const ManagedObject& object = estate_[place];
    if (object.reading.error || object.deferred() || object.desired->is_retired()) continue;
    Actions actions = object.reading.absent() ? creation(object.desired) : Actions();
    for (const AnyDrift& round : drifts_of(object))
      std::ranges::copy(round->actions, std::back_inserter(actions));
    if (views_.sets_query(place)) actions.emplace_back(SetQuery{});
    std::set<std::size_t> kinds;
    for (const Action& action : actions) {
      if (!opens(action, object) || !kinds.insert(action.index()).second) continue;
      if (!sight) sight.emplace(estate_);
      for (const Place other : bearing_on(*sight, place, action)) {
        want(other, {});
        // They show whether the caller only previews.
        if (sight->worlds[other].hides_its_sql()) details_.rights.insert(sight->worlds[other].name.key());
      }
      if (is_any<RenameTable>(action)) {
        for (const Place schema : sight->worlds.schemas_of(place))
          want(schema, {Extra::Grants, Extra::Owners});
      }
      if (!is_any<SetQuery, ReplaceFunction>(action)) continue;
      redefines = true;
      for (const Place door : audience_of(*sight, place)) want(door, {Extra::Grants, Extra::Owners});
      for (const Place door : sight->doors_on(place)) {
        const Worlds::Node& node = sight->worlds[door];
        if (node.name.form == NameForm::Function && node.live != nullptr)
          details_.functions.insert(node.name.key());
      }
    }
  }
  if (!redefines) return;
  // Whatever its file says, or if it has none, a mask's function may consult what the plan changes.
  std::vector<Place> functions;
  for (Place place = 0; place < sight->worlds.graph().size(); ++place) {
    if (sight->worlds[place].name.form == NameForm::Function) functions.push_back(place);
  }
  const auto way = [&](const Edge& edge) {
    return edge.link == Link::Names && edge.to != sight->worlds.unknown() ? Way::Forward : Way::Never;
  };
  for (const Reached& each : sight->worlds.graph().reach(functions, way)) want(each.place, {});
}

void DetailFinder::add_descriptions() {
  const auto describe = [&](const ObservedTable* table) {
    if (table != nullptr && table->is_listed) details_.described.insert(table->name.full());
  };
  // A listing may leave these out, so it cannot show that there is none.
  const auto asserts_absence = [](const Column& column) {
    return column.states(ColumnFact::Mask) || holds(column.type, [](const DataType& type) {
             return std::ranges::any_of(type.fields, [](const Field& field) {
               return field.states(ColumnFact::Comment) && field.comment.empty();
             });
           });
  };
  const auto& tables = estate_.snapshot().objects;
  if (std::ranges::none_of(tables, [](const auto& entry) { return is_listed(entry.second); })) return;
  for (Place place = 0; place < estate_.selected().size(); ++place) {
    for (const Place source :
         views_.sets_query(place) ? sources_of_view(estate_, place) : std::vector<Place>())
      describe(estate_.snapshot().read(estate_[source].desired->name).table());
  }
  for (const ManagedObject& object : estate_.selected()) {
    if (object.table() == nullptr) continue;
    const DesiredTable& desired = *object.table();
    const ObservedTable* observed = object.reading.table();
    if (const auto own = tables.find(desired.name.key()); object.reading.error && own != tables.end())
      describe(own->second.as<ObservedTable>());
    if (object.rival) describe(estate_.snapshot().read(*object.rival).table());
    bool adds_keys = observed == nullptr;
    if (observed != nullptr) {
      const AnyDrift& drift = drifts_of(object).front();
      adds_keys = drift->has<SetForeignKey>();
      if (!drift->empty() || object.is_half_changed() || !object.earlier.empty() ||
          !(needed_lookups(drift) - Lookups{Lookup::Tags, Lookup::Keys, Lookup::Definition}).empty() ||
          desired.states(ObjectFact::RowFilter) || std::ranges::any_of(desired.columns, asserts_absence))
        describe(observed);
    }
    for (const ForeignKey& key : desired.foreign_keys) {
      if (adds_keys) describe(estate_.snapshot().read(key.parent).table());
    }
  }
}

void DetailFinder::add_vacancies() {
  std::set<std::string> catalogs;
  for (const ManagedObject& object : estate_.selected()) {
    for (const std::string& name : object.vacant_names()) {
      // A schema that is not there yet has lost no table.
      if (!estate_.snapshot().read(ObjectId::from_key(name)).absent()) continue;
      details_.vacant.insert(name);
      catalogs.insert(object.desired->name.catalog);
    }
  }
  for (const ManagedObject& object : estate_.all()) {
    if (!catalogs.contains(object.desired->name.catalog)) continue;
    details_.declared.insert(object.desired->name.key());
  }
}

Details possible_details(const Snapshot& snapshot) {
  Details details;
  for (const auto& [name, object] : snapshot.objects) {
    if (object.as<Function>() != nullptr) details.functions.insert(name);
    const auto* table = object.as<ObservedTable>();
    const Lookups possible = table == nullptr ? Lookups() : possible_lookups(*table);
    if (possible.has(Lookup::Expressions)) details.expressions.insert(name);
    if (possible.has(Lookup::Checks)) details.properties.insert(name);
    if (possible.has(Lookup::Rely)) details.rely.insert(name);
  }
  return details;
}

}  // namespace delta_engine
