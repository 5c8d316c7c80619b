#include "core/run/rehearsal.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "core/graph/view_follower.h"
#include "core/model/moment.h"
#include "core/plan/changes.h"
#include "core/plan/diff/key_diff.h"
#include "core/plan/projection.h"

namespace delta_engine {
namespace {

/// Lays actions on a catalog, and keeps both ends of each foreign key in step as the platform does.
class CatalogProjector {
 public:
  explicit CatalogProjector(const Snapshot& catalog) : catalog_(catalog) {}

  /// By key.
  std::map<std::string, Observed> objects;

  const Observed& apply(const ManagedObject& object, std::span<const Action> actions) {
    const ObjectId name =
        name_now(object.reading.object == nullptr ? object.desired->name : (*object.reading.object)->name);
    const Observed* before = edit(name);
    if ((before == nullptr) != is_any<Create>(actions.front()))
      throw std::logic_error(name.full() + (before == nullptr ? " is not there" : " is there already"));
    if (before != nullptr && (*before)->kind != object.desired->kind)
      throw std::logic_error(name.full() + " is another kind of object");
    if (const ObservedTable* table = edit_table(name)) unlink(*table);

    Observed projected = project(before, actions);
    const std::string new_key = projected->name.key();
    projected->is_implied = false;
    const Observed& after = objects[new_key] = std::move(projected);
    if (after->name != name) follow_rename(name, after->name);
    if (const auto* table = after.as<ObservedTable>(); table != nullptr && !table->is_dropped) link(*table);
    return after;
  }

  ObservedTable* edit_table(const ObjectId& name) {
    Observed* object = edit(name);
    return object == nullptr ? nullptr : object->as<ObservedTable>();
  }

  Observed* edit(const ObjectId& name) {
    const std::string key = name.key();
    if (const auto edited = objects.find(key); edited != objects.end()) return &edited->second;
    const Snapshot& source =
        catalog_.earlier == nullptr || catalog_.looked_at(name) ? catalog_ : *catalog_.earlier;
    const Observed* stored = source.find(name);
    return stored == nullptr || renames_.contains(key) ? nullptr : &(objects[key] = *stored);
  }

 private:
  const ObjectId& name_now(const ObjectId& name) const {
    const auto renamed = renames_.find(name.key());
    return renamed == renames_.end() ? name : renamed->second;
  }

  void link(const ObservedTable& child) {
    for (const ForeignKey& key : child.foreign_keys) {
      ObservedTable* parent = edit_table(key.parent);
      if (parent == nullptr) continue;
      const bool is_primary = parent->primary_key && same_set(parent->primary_key->columns, key.referenced);
      if (is_primary || !parent->is_unique(key.referenced))
        parent->referenced_by.push_back({key.name, child.name});
    }
  }

  void unlink(const ObservedTable& child) {
    for (const ForeignKey& key : child.foreign_keys) {
      if (ObservedTable* parent = edit_table(key.parent))
        std::erase_if(parent->referenced_by,
                      [&](const InboundKey& inbound) { return inbound.table == child.name; });
    }
  }

  void follow_rename(const ObjectId& from, const ObjectId& to) {
    // A snapshot need not list the keys that refer to a table, so they are found from the other end.
    for (const Snapshot* source = &catalog_; renames_.empty() && source != nullptr;
         source = source->earlier) {
      for (const auto& [name, object] : source->objects) {
        if (object.as<Table>() == nullptr) continue;
        for (const ForeignKey& key : object.as<Table>()->foreign_keys)
          children_.emplace(key.parent.full(), &object->name);
      }
    }
    objects.erase(from.full());
    renames_[from.full()] = to;
    for (auto [entry, end] = children_.equal_range(from.full()); entry != end; ++entry) {
      ObservedTable* child = edit_table(name_now(*entry->second));
      if (child == nullptr) continue;
      for (ForeignKey& key : child->foreign_keys) {
        if (key.parent == from) key.parent = to;
      }
    }
  }

  const Snapshot& catalog_;
  std::map<std::string, ObjectId> renames_;
  std::multimap<std::string, const ObjectId*> children_;
};

/// What the platform would refuse in a step that has just been laid on the catalog, for the sake of other
/// tables.
void refuse_broken_links(const Estate& estate, CatalogProjector& catalog, const ObservedTable& table,
                         std::span<const Action> actions) {
  const auto is_from_another = [&](const InboundKey& key) { return key.table != table.name; };
  for (const Action& action : actions) {
    if (std::holds_alternative<DropPrimaryKey>(action) &&
        std::ranges::any_of(table.referenced_by, is_from_another))
      throw std::logic_error("the primary key is dropped while a foreign key refers to it");
    const auto* set = std::get_if<SetForeignKey>(&action);
    const auto place = set == nullptr ? std::nullopt : estate.place_of(set->key.parent);
    if (!place) continue;
    const auto is_referenced = [&](const Table& parent) {
      return parent.primary_key && same_set(parent.primary_key->columns, set->key.referenced);
    };
    const ObservedTable* parent = catalog.edit_table(set->key.parent);
    if (parent == nullptr || (is_referenced(*estate[*place].table()) && !is_referenced(*parent) &&
                              !parent->unread.has(Lookup::Keys)))
      throw std::logic_error("a foreign key is added before " + set->key.parent.full() +
                             " has its primary key");
  }
}

}  // namespace

std::map<std::string, Observed> project_run(const std::vector<ObjectPlan>& plans,
                                            const std::vector<StepWork>& steps, const Snapshot& catalog) {
  CatalogProjector projector(catalog);
  for (const auto& [place, first, end, waits] : steps) {
    if (first < end) projector.apply(*plans[place].object, plans[place].actions_of(first, end));
  }
  return std::move(projector.objects);
}

std::map<Place, Strings> rehearse(const Estate& estate, const std::vector<ObjectPlan>& plans,
                                  const std::vector<StepWork>& steps) {
  std::map<Place, Strings> faults;
  // For each object, the last stage that it runs.
  std::map<Place, Stage> changed;
  CatalogProjector catalog(estate.snapshot());
  for (const auto& [place, first, end, waits] : steps) {
    const auto actions = plans[place].actions_of(first, end);
    if (actions.empty()) continue;
    changed[place] = std::max(Stage::Main, stage_of(actions.back()));
    try {
      if (const auto* table = catalog.apply(estate[place], actions).as<ObservedTable>())
        refuse_broken_links(estate, catalog, *table, actions);
    } catch (const std::logic_error& error) {
      faults[place].emplace_back(error.what());
    }
  }

  const Neighbours settled{.renames = estate.neighbours().renames};
  for (const auto& [place, last_stage] : changed) {
    if (faults.contains(place) || estate.options().stamp) continue;
    const Desired& desired = estate[place].desired;
    std::optional<Desired> without_hints;
    const DesiredTable* table = estate[place].table();
    if (table != nullptr && (estate[place].history || std::ranges::any_of(table->columns, &Column::rewrites)))
      remove_inline_hints(without_hints.emplace(desired).get<DesiredTable>());
    const AnyDrift left = diff(without_hints ? *without_hints : desired,
                               catalog.objects.at(desired->name.key()), settled, estate.options());
    for (const Action& action : left->actions) {
      // The later ones are held back.
      if (stage_of(action) > last_stage) continue;
      const std::vector<Change> changes = describe(action);
      faults[place].push_back(changes.empty() ? "a note is not as planned" : changes.front().line());
    }
    for (const Obstacle& obstacle : left->obstacles)
      faults[place].push_back(describe(obstacle).front().line());
  }
  return faults;
}

Snapshot assume_catalog(std::vector<Desired> objects) {
  std::erase_if(objects, [](const Desired& object) { return object->is_retired(); });
  Snapshot catalog{.covers = {"*"}};
  const Estate estate(std::move(objects), catalog, PlanOptions());
  CatalogProjector projector(catalog);
  const ViewFollower views(estate);
  std::vector<Actions> plans;
  for (const ManagedObject& object : estate.all()) {
    Actions& actions = plans.emplace_back(creation(object.desired));
    views.follow(plans.size() - 1, std::get<Create>(actions.front()));
    if (object.table() != nullptr) name_clashing_keys(actions, *object.table(), nullptr, {});
    // A catalog is always there.
    if (!object.desired->name.is_catalog()) projector.apply(object, std::span(actions).first(1));
    Observed& made = *projector.edit(object.desired->name);
    made->comment = object.desired->comment;
    made->created_at = kLongAgo;
    const bool is_partial =
        object.table() == nullptr ? made.as<View>() != nullptr && !object.query : object.table()->is_partial;
    made->unread.set(Lookup::Definition, is_partial);
  }
  // Keys are added once every parent exists.
  for (Place place = 0; place < plans.size(); ++place) {
    if (plans[place].size() > 1) projector.apply(estate[place], std::span(plans[place]).subspan(1));
  }
  catalog.objects = std::move(projector.objects);
  return catalog;
}

}  // namespace delta_engine
