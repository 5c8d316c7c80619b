#include "core/graph/changed.h"

#include <map>

#include "core/documents/declarations.h"
#include "core/graph/view_follower.h"
#include "core/text/suggestion.h"

namespace delta_engine {
namespace {

/// The order of a mapping's keys does not count.
bool is_same_value(Json a, Json b) {
  if (a.text() != b.text() || a.given() != b.given() || a.missing() != b.missing() || a.size() != b.size())
    return false;
  auto other = b.begin();
  for (const Json item : a) {
    if (!is_same_value(item, (*other).key() == item.key() ? *other : b[item.key()])) return false;
    ++other;
  }
  return true;
}

/// The entries of a declarations document.
class Entries {
 public:
  explicit Entries(Json document) {
    for (const ObjectKind kind : kObjectKinds) {
      for (const Json entry : list_of(document, kind)) lists_[kind].push_back(entry);
    }
  }

  Json of(const DesiredObject& object) const { return lists_.at(object.kind).at(object.index); }

 private:
  std::map<ObjectKind, std::vector<Json>> lists_;
};

/// Whether the foreign keys that refer to the table can stay just as they are.
bool keeps_its_key(const Table& now, const Table& before) {
  if (!now.primary_key || !before.primary_key) return !now.primary_key && !before.primary_key;
  const auto stays = [&](const Identifier& name) {
    const Column* was = before.column(name);
    return was != nullptr && same_type(was->type, now.column(name)->type);
  };
  return same_set(now.primary_key->columns, before.primary_key->columns) &&
         now.primary_key->stated == before.primary_key->stated &&
         now.primary_key->rely == before.primary_key->rely &&
         now.primary_key->timeseries == before.primary_key->timeseries &&
         std::ranges::all_of(now.primary_key->columns, stays);
}

}  // namespace

Changed changed_objects(const Estate& now, const std::vector<Desired>& base, const Selection& selection,
                        Json declarations, Json base_document) {
  const Entries entries(declarations);
  const Entries base_entries(base_document);
  const Graph& graph = now.graph();
  std::set<std::string> names, moved;
  std::map<Place, const Desired*> before;
  for (const Desired& object : base) {
    if (const auto place = now.find(object->name)) {
      before[*place] = &object;
    } else {
      names.insert(object->name.full());
      moved.insert(object->name.full());
    }
  }
  const auto add = [&](Place place) {
    names.insert(now[place].desired->name.full());
    for (const Edge& edge : graph.from(place)) {
      if (edge.link == Link::In) names.insert(now[edge.to].desired->name.full());
    }
  };

  std::vector<Place> opening;
  for (Place place = 0; place < now.all().size(); ++place) {
    const Desired& object = now[place].desired;
    const Desired* was = before.contains(place) ? before.at(place) : nullptr;
    if (!selection.holds(object->name) ||
        (was != nullptr && is_same_value(entries.of(*object), base_entries.of(**was))))
      continue;
    add(place);
    for (const Edge& edge : graph.from(place)) add(edge.to);
    const auto* table = object.as<Table>();
    const auto* table_before = was == nullptr ? nullptr : was->as<Table>();
    const bool moves_keys =
        table == nullptr || table_before == nullptr || !keeps_its_key(*table, *table_before);
    if (moves_keys || object->is_retired()) moved.insert(object->name.full());
    for (const Edge& edge : graph.to(place)) {
      if (edge.link == Link::Names || (edge.link == Link::Key && moves_keys) || object->is_retired())
        add(edge.from);
    }
    for (const Place view : views_on(now, place)) add(view);
    const auto differs = [&](std::string_view key) {
      return !is_same_value(entries.of(*object)[key], base_entries.of(**was)[key]);
    };
    if (was == nullptr || differs("grants") || differs("owner") || differs("query")) opening.push_back(place);
  }
  // Those wait until all that they show is as declared.
  const auto towards_what_it_shows = [](const Edge& edge) {
    if (edge.link == Link::In) return Way::Backward;
    return edge.link == Link::Names || edge.link == Link::Policy ? Way::Forward : Way::Never;
  };
  for (const Reached& behind : graph.reach(opening, towards_what_it_shows)) add(behind.place);
  return {names, moved, !opening.empty()};
}

}  // namespace delta_engine
