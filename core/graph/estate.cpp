#include "core/graph/estate.h"

#include <algorithm>
#include <map>

#include "core/checks/check_declarations.h"
#include "core/graph/order.h"
#include "core/model/guards.h"
#include "core/model/uses.h"
#include "core/plan/diff/diff.h"
#include "core/plan/diff/field_matching.h"
#include "core/plan/diff/key_diff.h"
#include "core/plan/rules/consent.h"

namespace delta_engine {
namespace {

void adopt_extra_columns(ManagedObject& object, DesiredTable& table) {
  const ObservedTable& observed = *object.settled_table();
  const NameIndex live(observed.columns);
  for (Column& column : table.columns) {
    const Column* found = column.type.is_known() ? nullptr : live.find(column.name);
    if (found == nullptr) continue;
    column.type = found->type;
    column.nullable = column.nullable && found->nullable;
  }

  const ListedDrops listed(table, observed);
  for (const Column* extra : match_columns(table.columns, observed.columns).undeclared) {
    if (listed.has(ColumnPath{extra->name})) continue;
    table.columns.push_back({static_cast<const Field&>(*extra), extra->tags});
    table.columns.back().ignores_mask = true;
    object.ignored_columns.push_back(extra->name);
  }
}

void follow_history(ManagedObject& object, DesiredTable& table, const PlanOptions& options) {
  History history(table, *object.settled_table());
  if (history.hints.empty() && history.lacking.empty()) return;
  CatchingUp rounds = catch_up(history, table, *object.settled_table(), options);
  object.history = std::move(history);
  object.hint_work = std::move(rounds.work);
  for (EarlierRound& round : rounds.earlier) {
    object.earlier.push_back({.desired = std::move(round.desired),
                              .reading = object.reading,
                              .interruption = object.interruption,
                              .hint_work = std::move(round.work),
                              .caught_up = std::exchange(object.caught_up, std::move(round.after))});
  }
}

bool loses_primary_key(const ManagedObject& object) {
  return std::ranges::any_of(object.earlier, loses_primary_key) ||
         (object.desired->manages_keys() && drops_primary_key(*object.table(), *object.settled_table()));
}

}  // namespace

bool ManagedObject::leaves() const { return reading.object != nullptr && is_due(*desired, **reading.object); }

Strings ManagedObject::vacant_names() const {
  if (table() == nullptr || !is_new()) return {};
  Strings names{desired->name.key()};
  for (const ObjectId& former : former_names(desired)) names.push_back(former.key());
  return names;
}

Estate::Estate(std::vector<Desired> declared, const Snapshot& snapshot, PlanOptions options)
    : snapshot_(&snapshot), options_(std::move(options)) {
  std::map<std::pair<ObjectKind, std::string>, Desired*> by_name;
  for (Desired& object : declared) by_name.emplace(std::pair(object->kind, object->name.full()), &object);
  objects_.reserve(by_name.size());
  for (const auto& [key, desired] : by_name) {
    places_[(*desired)->name.key()] = objects_.size();
    ManagedObject& object = objects_.emplace_back(ManagedObject{std::move(*desired)});
    if (const std::string* sql = definition_of(object.desired)) object.query.emplace(*sql);
    object.is_selected = options_.select.holds(object.desired->name);
    if (object.is_selected) observe(object);
    if (key.first == ObjectKind::Schema) neighbours_.schema_grants[key.second] = object.desired->grants;
  }
  if (snapshot.caller) neighbours_.caller = &*snapshot.caller;
  find_users();
  std::vector<Edge> edges;
  if (options_.untangles_keys) find_keys_that_make_way(edges);
  find_links(edges);
  arrange(std::move(edges));
  for (const ManagedObject& object : selected()) {
    if (!object.desired->name.is_in_schema() && object.desired->states(ObjectFact::Tags))
      neighbours_.schemas[object.desired->name.full()] = &*object.desired;
  }
}

void Estate::observe(ManagedObject& object) {
  const DesiredObject& desired = *object.desired;
  const bool declares_schema = place_of(desired.name.schema_name()).has_value();
  const auto read = [&](const ObjectId& name) {
    if (declares_schema && snapshot_->awaits_schema(name)) return Reading();
    Reading reading = snapshot_->read(name, desired.kind);
    const std::string_view fault = reading.error ? std::string_view(reading.error->exception_type) : "";
    // What is retired, or what others build, may lack its schema too.
    const bool is_of_others =
        desired.is_retired() ||
        (object.table() == nullptr ? desired.scope != Scope::Full : object.table()->is_partial);
    if (fault == kSchemaNotFound && is_of_others) return Reading();
    // Only its owner may see a view's query, which such a declaration does not need.
    const Observed* view = fault == kDefinitionNotRead && desired.scope != Scope::Full && !object.query
                               ? snapshot_->find(name)
                               : nullptr;
    return view != nullptr && !relation_of(*view).columns.empty() ? Reading{view} : reading;
  };
  ++selected_;
  object.reading = read(desired.name);
  // Another table may have taken a former name, so nothing is dropped under one.
  if (desired.is_retired()) return;
  for (const ObjectId& name : former_names(object.desired)) {
    Reading former = read(name);
    if (object.reading.absent()) {
      if (former.object != nullptr) neighbours_.renames[name.full()] = desired.name;
      // While a former name is unreadable, creating the table could strand its data there.
      object.reading = std::move(former);
    } else if (former.object != nullptr && object.reading.table() != nullptr && !options_.stamp &&
               !contains(names_before(*object.reading.table()), name.full())) {
      // Once the table has had its rename, another may have that name.
      object.rival = name;
    }
  }

  auto* table = object.desired.as<DesiredTable>();
  if (table == nullptr) return;
  for (ForeignKey& key : table->foreign_keys) {
    if (key.referenced.empty()) pair_with_observed_parent(object, key);
  }
  if (object.reading.table() == nullptr) return;
  if (auto interruption =
          desired.scope == Scope::Full ? find_interruption(*object.reading.table()) : std::nullopt)
    object.interruption = std::move(*interruption);
  if (desired.scope == Scope::Full) follow_history(object, *table, options_);
  if (table->extra_columns == ExtraColumns::Ignore) adopt_extra_columns(object, *table);
}

void Estate::find_users() {
  if (std::ranges::none_of(objects_, &ManagedObject::leaves)) return;
  auto users = users_in(*snapshot_);
  for (ManagedObject& object : objects_) {
    if (!object.leaves()) continue;
    const Strings& seen = users[object.desired->name.key()];
    object.users.insert(seen.begin(), seen.end());
    if (const auto& found = (*object.reading.object)->before_drop)
      object.users.insert(found->used_by.begin(), found->used_by.end());
  }
}

void Estate::pair_with_observed_parent(const ManagedObject& object, ForeignKey& key) const {
  const ObservedTable* parent = snapshot_->read(key.parent).table();
  auto referenced = parent == nullptr ? std::nullopt : infer_referenced(key.columns, *parent);
  if (!referenced && object.reading.table() != nullptr) {
    // The parent may be out of sight while the key is in place.
    for (const ForeignKey& observed : object.reading.table()->foreign_keys) {
      if (observed.parent != key.parent || !same_set(observed.columns, key.columns)) continue;
      sort_by(key.columns, &Identifier::key);
      referenced = observed.referenced;
    }
  }
  key.referenced = referenced.value_or(key.columns);
  key.sort_pairs();
}

void Estate::find_keys_that_make_way(std::vector<Edge>& edges) {
  const auto moves_keys = [](const ManagedObject& object) {
    return object.reading.table() != nullptr && object.desired->manages_keys();
  };
  std::map<std::string, Place> parents;
  for (Place place = 0; place < objects_.size(); ++place) {
    const ManagedObject& object = objects_[place];
    if (!moves_keys(object) || !loses_primary_key(object)) continue;
    const ObservedTable& observed = *object.reading.table();
    neighbours_.leaving_keys[observed.name.full()] = &*observed.primary_key;
    parents[observed.name.full()] = place;
  }
  for (Place place = 0; place < objects_.size(); ++place) {
    const bool leaves = objects_[place].table() != nullptr && objects_[place].leaves();
    if (!leaves && !moves_keys(objects_[place])) continue;
    const ObservedTable& child = *objects_[place].reading.table();
    std::set<Place> held{place};
    for (const ForeignKey& key : child.foreign_keys) {
      if (!neighbours_.holds_leaving_key(key)) continue;
      neighbours_.making_way.emplace(child.name.full(), key.name.key());
      const Place parent = parents.at(key.parent.full());
      if (held.insert(parent).second)
        edges.push_back({Link::MakesWay, parent, place, leaves ? Force::Orders : Force::Blocks});
    }
  }
}

void Estate::find_links(std::vector<Edge>& edges) const {
  std::map<std::string, Place> former_places;
  for (Place place = 0; place < objects_.size(); ++place) {
    for (const ObjectId& former : former_names(objects_[place].desired)) former_places[former.key()] = place;
  }
  for (Place place = 0; place < objects_.size(); ++place) {
    const ManagedObject& object = objects_[place];
    std::set<std::tuple<Link, Place, bool>> linked;
    const auto link = [&](Link why, const ObjectId& name, bool orders, bool in_place = false,
                          Strings columns = {}) {
      auto other = find(name);
      if (const auto former = other ? former_places.end() : former_places.find(name.key());
          former != former_places.end())
        other = former->second;
      if (!other || (why == Link::Key ? other == place : !linked.emplace(why, *other, orders).second)) return;
      orders = orders && object.is_selected && objects_[*other].is_selected;
      edges.push_back(
          {why, place, *other, orders ? Force::Orders : Force::Informs, in_place, std::move(columns)});
    };

    for (const ObjectId& name : object.desired->name.parents()) {
      if (const auto parent = find(name))
        link(Link::In, name, !name.is_catalog() && objects_[*parent].reading.object == nullptr);
    }
    for (const std::string& user : object.users) link(Link::Frees, ObjectId::from_key(user), true);
    for (const ObjectId& name : object.query ? object.query->objects() : std::vector<ObjectId>())
      link(Link::Names, name, true);
    if (object.table() == nullptr || object.desired->is_retired()) continue;
    const ObservedTable* observed = object.reading.table();
    // A table that was not read is taken to be as it is declared.
    const bool is_unknown = !object.is_selected || object.reading.error;
    for (const Policy* policy : object.table()->policies())
      link(Link::Policy, policy->function_name(), true, is_unknown);
    for (const ForeignKey& key : object.table()->foreign_keys) {
      Strings columns;
      for (const Identifier& column : key.columns) columns.push_back(column.text());
      link(Link::Key, key.parent, object.desired->manages_keys() && find(key.parent),
           stays_in_place(object, key), std::move(columns));
    }
    if (observed == nullptr) continue;
    // No file can name the function of a policy by tag, so this is where the table learns to wait for it.
    for (const Guard& guard : guards_of(*observed))
      link(Link::Policy, guard.policy.function_name(), !guard.by_tag.empty(), true);
    for (const ForeignKey& key : observed->foreign_keys) link(Link::Key, key.parent, false, true);
  }
}

/// Renumbers the objects in run order, and makes the graph.
void Estate::arrange(std::vector<Edge> edges) {
  RunOrder order = order_of(objects_.size(), edges);
  // What is there already needs no order, so only what is new makes a cycle.
  bool is_loosened = false;
  for (Edge& edge : edges) {
    const bool is_there = edge.link == Link::Key ? edge.in_place && options_.untangles_keys
                                                 : objects_[edge.to].reading.object != nullptr;
    if (edge.force != Force::Orders || !is_there || edge.from == edge.to ||
        order.component[edge.from] != order.component[edge.to])
      continue;
    edge.force = edge.link == Link::Key || edge.link == Link::Frees ? Force::Blocks : Force::Informs;
    is_loosened = true;
  }
  if (is_loosened) order = order_of(objects_.size(), edges);
  std::ranges::stable_partition(order.places, [&](Place place) { return objects_[place].is_selected; });

  std::vector<Place> new_places(objects_.size());
  std::vector<ManagedObject> arranged;
  arranged.reserve(objects_.size());
  for (const Place place : order.places) {
    new_places[place] = arranged.size();
    arranged.emplace_back(std::move(objects_[place])).cycle = order.component[place];
  }
  objects_ = std::move(arranged);
  for (auto& [key, place] : places_) place = new_places[place];
  graph_ = Graph(objects_.size());
  for (Edge& edge : edges) {
    edge.from = new_places[edge.from];
    edge.to = new_places[edge.to];
    graph_.add(edge);
  }
}

std::optional<Place> Estate::find(const ObjectId& name) const {
  const auto found = places_.find(name.key());
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Place> Estate::place_of(const ObjectId& name) const {
  const auto place = find(name);
  return place && objects_[*place].is_selected ? place : std::nullopt;
}

std::optional<Place> Estate::earlier_place_of(const Desired& object) const {
  auto place = place_of(object->name);
  for (const ObjectId& former : former_names(object)) place = place ? place : place_of(former);
  return place && objects_[*place].desired->kind == object->kind ? place : std::nullopt;
}

bool Estate::stays_in_place(const ManagedObject& object, const ForeignKey& key) const {
  const ObservedTable* table = object.settled_table();
  return table != nullptr && std::ranges::any_of(table->foreign_keys, [&](const ForeignKey& observed) {
           return is_same_key(observed, key, neighbours_) && !neighbours_.holds_leaving_key(observed) &&
                  !converts_any(*object.table(), *table, observed.columns);
         });
}

AnyDrift Estate::drift_of(const ManagedObject& object) const {
  AnyDrift drift = diff(object.desired, *object.settled(), neighbours_, options_);
  if (object.rival) drift->obstacles.insert(drift->obstacles.begin(), TableRenameConflict{*object.rival});
  return drift;
}

}  // namespace delta_engine
