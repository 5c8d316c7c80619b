#include "core/access/exposure.h"

#include <fmt/format.h>

#include "core/plan/action_order.h"
#include "core/plan/guard_changes.h"

namespace delta_engine {
namespace {

Way towards_what_it_shows(const Edge& edge) { return edge.link == Link::In ? Way::Never : Way::Forward; }

/// Whether the object itself, as against what it names, shows the value more freely than is declared.
bool is_behind(Sight& sight, Place place, const Value& value) {
  const Observed* now = sight.worlds.object(World::Now, place);
  const Observed* declared = sight.worlds.object(World::Declared, place);
  if (declared == nullptr) return false;
  if (const std::string* sql = definition_of(*declared))
    return now == nullptr || !same_query(*definition_of(*now), *sql);
  if (place != value.table) return false;
  const Values& wanted = sight.values(World::Declared, place);
  const Curbs& curbs = sight.values(World::Now, place).at(value);
  return (*now)->name != (*declared)->name || !wanted.contains(value) ||
         std::ranges::any_of(wanted.at(value),
                             [&](const Curb& curb) { return curb.owner == place && !curbs.contains(curb); });
}

}  // namespace

bool opens(const Action& action, const ManagedObject& object) {
  const ObservedTable* table = object.reading.table();
  if (const auto* set = std::get_if<SetPolicy>(&action)) return set->was != nullptr;
  if (const auto* add = std::get_if<AddColumn>(&action)) return add->mask != nullptr;
  if (const auto* replace = std::get_if<ReplaceFunction>(&action)) return replace->changes_behaviour();
  if (const auto* rename = std::get_if<RenameTable>(&action))
    return rename->from.full_schema() != rename->to.full_schema();
  if (changes_tags(action))
    return object.reading.object != nullptr && (*object.reading.object)->by_tag &&
           !(*object.reading.object)->by_tag->policies.empty();
  // A new table holds nothing to protect, unless it says so.
  if (object.table() != nullptr && table == nullptr && object.table()->policies().empty()) return false;
  if (object.desired->kind == ObjectKind::Volume) return false;
  if (is_any<Create>(action)) return object.desired->name.is_in_schema();
  return is_any<SetQuery>(action) || stage_of(action) > Stage::Main;
}

bool closes(const Action& action) {
  if (const auto* set = std::get_if<SetPolicy>(&action)) return set->to != nullptr;
  return is_any<Revoke, ReplaceFunction, SetQuery, RenameTable, RenameColumn, DropColumn>(action) ||
         changes_tags(action);
}

std::vector<Place> doors_opened(const Sight& sight, Place place, const Action& action) {
  if (stage_of(action) == Stage::Main) return sight.doors_on(place);
  std::vector<Place> doors{place};
  for (const Edge& edge : sight.worlds.graph().to(place)) {
    if (edge.link == Link::In) doors.push_back(edge.from);
  }
  return doors;
}

std::set<Place> bearing_on(const Sight& sight, Place place, const Action& action) {
  const Graph& graph = sight.worlds.graph();
  const Place unknown = sight.worlds.unknown();
  const std::vector<Place> doors = doors_opened(sight, place, action);
  std::set<Place> places;
  for (const Reached& each :
       graph.reach(stage_of(action) == Stage::Main ? std::vector{place} : doors, towards_what_it_shows))
    places.insert(each.place);
  // The other tables that a door may show stay as they are.
  const auto way = [&](const Edge& edge) {
    return edge.from == unknown ? Way::Never : towards_what_it_shows(edge);
  };
  for (const Reached& each : graph.reach(doors, way)) places.insert(each.place);
  for (const Place door : doors)
    std::ranges::copy(sight.worlds.schemas_of(door), std::inserter(places, places.end()));
  places.erase(unknown);
  return places;
}

std::optional<Leak> leak_at(Sight& sight, Place door) {
  if (door == sight.worlds.unknown() || sight.values(World::Now, door).empty()) return {};
  const Passes before = sight.passes(World::Before, door);
  const Passes declared = sight.passes(World::Declared, door);
  std::optional<Pass> gained, leaving, stranger;
  for (const Pass& pass : sight.passes(World::Now, door)) {
    if (!gained && !before.contains(pass)) gained = pass;
    if (!leaving && !declared.contains(pass)) leaving = pass;
    if (!stranger && !before.contains(pass) && !declared.contains(pass)) stranger = pass;
  }
  for (const auto& shown : sight.values(World::Now, door)) {
    const bool was = allows(sight.values(World::Before, door), shown);
    const bool is_declared = allows(sight.values(World::Declared, door), shown);
    if (stranger) return Leak{door, shown.first, stranger};
    if (gained && !is_declared) return Leak{door, shown.first, gained};
    if (leaving && !was) return Leak{door, shown.first, leaving};
    if (!was && !is_declared) return Leak{door, shown.first};
  }
  return {};
}

std::vector<Place> causes_of(Sight& sight, const Leak& leak) {
  std::vector<Place> causes;
  const Graph& graph = sight.worlds.graph();
  if (leak.pass && !sight.passes(World::Declared, leak.door).contains(*leak.pass)) {
    for (const Place schema : sight.worlds.schemas_of(leak.door)) {
      if (!std::ranges::includes(sight.passes(World::Declared, schema), sight.passes(World::Now, schema)))
        causes.push_back(schema);
    }
    if (causes.empty()) causes.push_back(leak.door);
    return causes;
  }
  const auto way = [&](const Edge& edge) {
    return edge.link == Link::Policy && edge.from != leak.value.table ? Way::Never
                                                                      : towards_what_it_shows(edge);
  };
  for (const Reached& each : graph.reach({leak.value.table, leak.door}, way)) {
    if (sight.worlds[each.place].declared != nullptr && is_behind(sight, each.place, leak.value))
      causes.push_back(each.place);
  }
  return causes;
}

std::string describe(const Sight& sight, const Leak& leak) {
  const ObjectId& door = sight.worlds[leak.door].name;
  std::string who = "A reader";
  if (leak.pass && leak.pass->kind < Pass::Kind::Unread) who = in_quotes(leak.pass->holder);
  return fmt::format("{} could read more of {}{} than either the catalog or the declarations allow", who,
                     name_of(sight, leak.value),
                     leak.door == leak.value.table
                         ? ""
                         : (door.is_in_schema() ? " through " : " through a view in ") + door.full());
}

bool guards_alike(const Observed& a, const Observed& b) {
  const auto lines_of = [&](const Observed& object) {
    Strings lines;
    if (const std::string* sql = definition_of(object)) lines.push_back(*sql);
    for (const Policy* policy : policies_of(object)) lines.push_back(policy->display());
    for (const Column& column : relation_of(object).columns)
      lines.push_back(column.name.key() + (column.mask ? "*" : ""));
    for (const auto& [holder, grantee] : object->grants) {
      if (a->states(ObjectFact::Grants) && b->states(ObjectFact::Grants))
        lines.push_back(holder + join(grantee.privileges));
    }
    return lines;
  };
  return lines_of(a) == lines_of(b);
}

std::string name_of(const Sight& sight, const Value& value) {
  return sight.worlds[value.table].name.full() + '.' + value.column.substr(value.is_new() ? 1 : 0);
}

}  // namespace delta_engine
