#include "core/access/worlds.h"

#include <ranges>

#include "core/model/guards.h"
#include "core/plan/diff/access_diff.h"
#include "core/plan/projection.h"

namespace delta_engine {
namespace {

/// Which live column each declared one is, by the hints alone.
std::map<std::string, std::string> origins_by_hints(const DesiredTable& table, const Relation& live) {
  const NameIndex found(live.columns);
  std::map<std::string, std::string> origins;
  std::set<std::string> renamed;
  for (const Column& column : table.columns) {
    if (found.find(column.name) != nullptr) continue;
    Identifier name = column.renamed_from ? *column.renamed_from : column.name;
    for (const HistoryEntry& entry : table.history | std::views::reverse) {
      const auto hint = std::ranges::find(entry.columns, name, &Column::name);
      if (found.find(name) == nullptr && hint != entry.columns.end() && hint->renamed_from)
        name = *hint->renamed_from;
    }
    if (found.find(name) != nullptr) renamed.insert(origins[column.name.key()] = name.key());
  }
  for (const Column& column : table.columns) {
    if (found.find(column.name) == nullptr || renamed.contains(column.name.key()))
      origins.try_emplace(column.name.key(), column.mask ? "+" + column.name.key() : "");
  }
  return origins;
}

bool holds_less(const DataType& now, const DataType& was) {
  if (!was.is_nested() || was.kind != now.kind)
    return !same_type(was, now) && !(was.is_string() && now.is_string()) &&
           classify_change(was, now) != TypeChange::Widening;
  return std::ranges::any_of(was.fields, [&](const Field& field) {
    const auto kept = std::ranges::find(now.fields, field.name, &Field::name);
    return kept == now.fields.end() || holds_less(kept->type, field.type);
  });
}

void declare_columns(const DesiredTable& wanted, ObservedTable& table, Version& version) {
  const NameIndex found(table.columns);
  std::vector<Column> columns = wanted.columns;
  for (Column& column : columns) {
    const Column* live = found.find(Identifier(version.origin_of(column.name)));
    if (live == nullptr) continue;
    // A policy that was not read may hang on a new tag.
    const auto is_new = [&](const TextMap::Entry& tag) {
      return !table.by_tag && live->tags.value(tag.key) != tag.value;
    };
    if (column.rewrites || (column.type.is_known() && holds_less(column.type, live->type)) ||
        std::ranges::any_of(column.tags, is_new))
      version.cleaned.insert(live->name.key());
    if (!column.states(ColumnFact::Mask)) column.mask = live->mask;
    for (const auto& [key, value] : live->tags) {
      if ((wanted.leaves_tag(key) || (wanted.is_partial && !column.states(ColumnFact::Tags))) &&
          !column.tags.has(key))
        column.tags.set(key, value);
    }
  }
  const NameIndex declared(wanted.columns);
  for (const Column& column : table.columns) {
    const bool stays = wanted.scope != Scope::Full || wanted.extra_columns == ExtraColumns::Ignore;
    if (stays && declared.find(column.name) == nullptr) columns.push_back(column);
  }
  // Such a scope adds no column, so a mask on one that is not there may be meant for any other.
  const auto stray = std::ranges::find_if(wanted.columns, [&](const Column& column) {
    return wanted.scope != Scope::Full && column.mask && found.find(column.name) == nullptr;
  });
  for (Column& column : columns) {
    if (stray != wanted.columns.end() && !column.mask) column.mask = stray->mask;
  }
  table.columns = std::move(columns);
  for (const auto& [key, value] : wanted.tags) table.tags.set(key, value);
  if (wanted.states(ObjectFact::RowFilter)) table.row_filter = wanted.row_filter;
}

/// It needs no plan, so it answers for an object that is refused or not selected too.
Version as_declared(const Desired& desired, const Observed* before) {
  Observed object = before == nullptr ? blank_object(desired->kind, desired->name) : *before;
  Version version;
  object->name = desired->name;
  if (desired->states(ObjectFact::Grants)) object->state_grants(wanted_grants(*desired, object->grants));
  if (desired->states(ObjectFact::Owner)) object->state_owner(desired->owner);
  desired.match(
      [&](const DesiredContainer& wanted) {
        for (const auto& [key, value] : wanted.tags) object->tags.set(key, value);
      },
      [&](const DesiredFunction& wanted) { *object.as<Function>() = wanted; },
      [&](const DesiredTable& wanted) {
        version.origins = origins_by_hints(wanted, relation_of(object));
        declare_columns(wanted, object.get<ObservedTable>(), version);
      },
      [&](const DesiredView& wanted) {
        // Only with a star can the same query give other columns.
        if (wanted.scope == Scope::Full &&
            (!same_query(object.as<View>()->query, wanted.query) || Query(wanted.query).has_star()))
          *object.as<View>() = {.query = wanted.query};
      });
  version.object = std::make_shared<const Observed>(std::move(object));
  return version;
}

Observed assumed(const Worlds::Node& node) {
  if (node.declared == nullptr)
    return blank_object(node.name.is_relation() ? ObjectKind::View : kind_of(node.name), node.name);
  Observed object = blank_object(node.declared->desired->kind, node.name);
  if (const DesiredTable* table = node.declared->table()) {
    for (const Column& column : table->columns)
      object.as<Table>()->columns.push_back({static_cast<const Field&>(column), column.tags});
  }
  return object;
}

}  // namespace

std::string Version::origin_of(const Identifier& column) const {
  if (successor_for(column)) return {};
  const auto found = origins.find(column.key());
  return found == origins.end() ? parked_for(column).value_or(column).key() : found->second;
}

Version Version::after(std::span<const Action> actions) const {
  Version version = *this;
  for (const Action& action : actions) {
    const auto* create = std::get_if<Create>(&action);
    const bool is_guarded = create != nullptr && !policies_of(*create->object).empty();
    if (create != nullptr && create->object->as<Table>() != nullptr) {
      for (const Column& column : relation_of(*create->object).columns)
        version.origins[column.name.key()] = is_guarded ? "+" + column.name.key() : "";
    }
    if (const auto* add = std::get_if<AddColumn>(&action); add != nullptr && add->path.size() == 1)
      version.origins[add->path.front().key()] = add->mask == nullptr ? "" : "+" + add->path.front().key();
    if (const auto* drop = std::get_if<DropColumn>(&action)) {
      const auto converted = drop->path.size() > 1 ? drop->path.front() : parked_for(drop->path.front());
      if (converted) version.cleaned.insert(version.origin_of(*converted));
    }
    // A conversion hands a column's name on through work columns.
    const auto* rename = std::get_if<RenameColumn>(&action);
    if (rename != nullptr && rename->path.size() == 1 && !is_work_column(rename->from().front()))
      version.origins[rename->path.front().key()] = version.origin_of(rename->from().front());
  }
  version.object = std::make_shared<const Observed>(project(version.object.get(), actions));
  return version;
}

Worlds::Worlds(const Estate& estate) : estate_(estate), unknown_(estate.all().size()) {
  for (const ManagedObject& declared : estate.all()) {
    places_[declared.desired->name.key()] = nodes_.size();
    look_up(nodes_.emplace_back(Node{declared.desired->name, &declared}));
  }
  for (Place place = 0; place < unknown_; ++place) {
    const Node& node = nodes_[place];
    if (node.live == nullptr || node.declared->table() == nullptr) continue;
    places_.emplace((*node.live)->name.key(), place);
    if ((*node.live)->name.own != node.name.own) former_names_[node.name.own] = (*node.live)->name.own;
    for (const auto& [name, origin] : origins_by_hints(*node.declared->table(), relation_of(*node.live))) {
      if (!origin.empty() && !origin.starts_with('+')) former_names_[name] = origin;
    }
  }
  nodes_.emplace_back();
  std::vector<Edge> edges;
  for (Place place = 0; place < nodes_.size(); ++place) {
    if (place != unknown_) link(place, edges);
  }
  graph_ = Graph(nodes_.size());
  for (const Edge& edge : edges) graph_.add(edge);
}

void Worlds::look_up(Node& node) const {
  std::vector<ObjectId> names =
      node.declared == nullptr ? std::vector<ObjectId>() : former_names(node.declared->desired);
  names.insert(names.begin(), node.name);
  for (const ObjectId& name : names) {
    const Snapshot* source = &estate_.snapshot();
    if (!source->looked_at(name) && source->earlier != nullptr) source = source->earlier;
    const ReadError* error = source->error_of(name);
    const Observed* found = source->find(name);
    node.is_unread =
        !source->looked_at(name) || (error != nullptr && error->exception_type != kSchemaNotFound);
    if (!node.is_unread && found != nullptr) {
      const auto* table = found->as<ObservedTable>();
      node.is_unread = (table != nullptr && table->type == "METRIC_VIEW") ||
                       (node.declared != nullptr && node.declared->desired->kind != (*found)->kind);
      if (!node.is_unread) node.live = found;
    }
    if (node.is_unread || node.live != nullptr) return;
  }
}

Place Worlds::place_of(const ObjectId& name) {
  const auto [entry, is_new] = places_.try_emplace(name.key(), nodes_.size());
  if (is_new) look_up(nodes_.emplace_back(Node{name}));
  return entry->second;
}

/// An id with no parts stands for what cannot be followed.
std::vector<ObjectId> Worlds::names_in(const std::string& sql) const {
  const Query query(sql);
  std::vector<ObjectId> names = query.sources();
  for (ObjectId& name : query.objects()) {
    if (estate_.find(name)) names.push_back(std::move(name));
  }
  if (sql.empty() || query.is_opaque()) names.emplace_back();
  return names;
}

void Worlds::link(Place place, std::vector<Edge>& edges) {
  std::set<std::pair<Link, Place>> links;
  bool is_guarded = false;
  const auto add_links_of = [&](const auto& object) {
    for (const ObjectId& parent : object->name.parents()) links.emplace(Link::In, place_of(parent));
    const std::string* sql = definition_of(object);
    for (const ObjectId& name : sql == nullptr ? std::vector<ObjectId>() : names_in(*sql))
      links.emplace(Link::Names, name.own.empty() ? unknown_ : place_of(name));
  };
  const auto add_policy = [&](const Policy& policy) {
    links.emplace(Link::Policy, place_of(policy.function_name()));
    is_guarded = true;
  };
  const auto [name, declared, live, is_unread] = Node(nodes_[place]);
  if (declared != nullptr) {
    add_links_of(declared->desired);
    for (const Policy* policy : policies_of(declared->desired)) add_policy(*policy);
  }
  if (live != nullptr) add_links_of(*live);
  // Their functions may consult what the run changes, whichever tables they guard.
  for (const TagPolicy& policy :
       live != nullptr && (*live)->by_tag ? (*live)->by_tag->policies : std::vector<TagPolicy>()) {
    if (!policy.function.empty()) place_of(Policy{policy.function}.function_name());
  }
  if (live != nullptr && live->as<ObservedTable>() != nullptr) {
    for (const Guard& guard : guards_of(live->get<ObservedTable>())) add_policy(guard.policy);
  }
  const bool may_exist = is_unread || live != nullptr;
  // A schema may hold views that nobody has declared.
  if (name.is_in_schema()
          ? is_unread && (declared == nullptr || declared->query || declared->desired.as<View>() != nullptr)
          : may_exist)
    links.emplace(Link::Names, unknown_);
  if (is_guarded && may_exist && declared != nullptr) edges.push_back({Link::Names, unknown_, place});
  for (const auto& [link, to] : links) edges.push_back({link, place, to});
}

std::vector<Place> Worlds::schemas_of(Place place) const {
  std::vector<Place> schemas;
  for (const Edge& edge : graph_.from(place)) {
    if (edge.link == Link::In) schemas.push_back(edge.to);
  }
  return schemas;
}

const Version& Worlds::version(World world, Place place) {
  auto& known = versions_.at(static_cast<std::size_t>(world));
  if (const auto found = known.find(place); found != known.end()) return found->second;
  const Node& node = nodes_[place];
  if (world == World::Declared && node.declared != nullptr && !node.declared->deferred() &&
      !node.declared->desired->is_retired())
    return known[place] = as_declared(node.declared->desired, object(World::Before, place));
  if (world != World::Before) return version(World::Before, place);
  // The identity that applies is to see what is hidden from one that only previews.
  if (const auto& caller = estate_.snapshot().caller; node.hides_its_sql() && node.declared != nullptr &&
                                                      node.declared->query && caller &&
                                                      caller->is_read_only) {
    Observed seen = *node.live;
    (seen.as<View>() == nullptr ? seen.as<Function>()->body : seen.as<View>()->query) =
        *definition_of(node.declared->desired);
    return known[place] = {std::make_shared<const Observed>(std::move(seen))};
  }
  // The snapshot owns what is live.
  return known[place] = {node.is_unread
                             ? std::make_shared<const Observed>(assumed(node))
                             : std::shared_ptr<const Observed>(std::shared_ptr<void>(), node.live)};
}

std::optional<Place> Worlds::find(World world, const ObjectId& name) {
  const auto found = places_.find(name.key());
  const Observed* there = found == places_.end() ? nullptr : object(world, found->second);
  return there != nullptr && (*there)->name == name ? std::optional(found->second) : std::nullopt;
}

std::vector<Place> Worlds::sources(World world, Place place) {
  const Observed* own = object(world, place);
  const std::string* sql = own == nullptr ? nullptr : definition_of(*own);
  std::set<Place> places;
  for (const ObjectId& name : sql == nullptr ? std::vector<ObjectId>() : names_in(*sql)) {
    if (const auto source = name.own.empty() ? unknown_ : find(world, name)) places.insert(*source);
  }
  return {places.begin(), places.end()};
}

const std::string& Worlds::former_name(const std::string& name) const {
  const auto found = former_names_.find(name);
  return found == former_names_.end() ? name : found->second;
}

void Worlds::set(World world, Place place, Version version) {
  versions_.at(static_cast<std::size_t>(world))[place] = std::move(version);
}

}  // namespace delta_engine
