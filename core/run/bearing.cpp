#include "core/run/bearing.h"

#include "core/access/exposure.h"
#include "core/checks/environment.h"
#include "core/graph/view_follower.h"
#include "core/run/careful_order.h"

namespace delta_engine {
namespace {

class SearchList {
 public:
  explicit SearchList(const Estate& now) : now_(now) {}

  /// Its declaration, or that of a table which had the name.
  void add_declaration(const ObjectId& name) {
    all.insert({name.own, name.schema, true});
    if (!now_.find(name)) all.insert({name.own, name.schema, false, "renamed_from"});
  }

  void add_what_it_names(const ManagedObject& object) {
    for (const ObjectId& name : object.query ? object.query->objects() : std::vector<ObjectId>())
      add_declaration(name);
  }

  /// What it lies in, and the SQL that names it.
  void add_surroundings(const ObjectId& name) {
    for (const ObjectKind kind : kObjectKinds) {
      const ObjectId outer{name.catalog, name.schema, "", traits_of(kind).form};
      if (!outer.is_in_schema()) {
        all.insert({outer.last_part(), "", true, traits_of(kind).list});
      } else if (name.is_in_schema() && kind != ObjectKind::Table) {
        all.insert({name.own, name.schema, false, traits_of(kind).list});
      }
    }
  }

  /// Its parents and functions, and any other table that claims the name of one of its keys.
  void add_links(const Table& table, const std::string& schema) {
    const auto claim = [&](const Key& key) {
      if (!key.name.empty()) all.insert({key.name.key(), schema, true});
    };
    if (table.primary_key) claim(*table.primary_key);
    for (const ForeignKey& key : table.foreign_keys) {
      claim(key);
      add_declaration(key.parent);
    }
    for (const Policy* policy : table.policies()) add_declaration(policy->function_name());
  }

  std::set<Search> all;

 private:
  const Estate& now_;
};

std::string location_in(const Estate& estate, const ObjectId& name) {
  const auto place = estate.find(name);
  return place && estate[*place].table() != nullptr ? estate[*place].table()->location : "";
}

/// Who can read what is worked out over all objects, a function may serve any table, and the name of a new
/// table is looked for in every declared schema.
bool looks_at_all(const Estate& estate, const ViewFollower& views, const ManagedObject& object) {
  if (object.reading.object == nullptr) return object.reading.absent() && !object.deferred();
  const auto does = [&](const ManagedObject& round) {
    const AnyDrift drift = estate.drift_of(round);
    return std::ranges::any_of(drift->actions, [&](const Action& action) {
      return opens(action, object) || is_any<ReplaceFunction, Drop>(action);
    });
  };
  return views.sets_query(*estate.find(object.desired->name)) || does(object) ||
         std::ranges::any_of(object.earlier, does);
}

}  // namespace

Searches searches_for(const Changed& changed, const Estate& now, const Estate& base,
                      const Strings& elsewhere) {
  if (changed.opens) return {};
  SearchList list(now);
  for (const Estate* side : {&now, &base}) {
    for (Place place = 0; place < side->all().size(); ++place) {
      const ManagedObject& object = (*side)[place];
      const ObjectId& own = object.desired->name;
      if (!changed.names.contains(own.full())) continue;
      const bool has_moved = changed.moved.contains(own.full());
      // Any file may show whose schema this is, or have the location. A default can put it in a schema, and a
      // template give it a mask.
      if (trespass_of(own, elsewhere) || location_in(now, own) != location_in(base, own) ||
          (has_moved && !own.is_relation()))
        return {};
      std::vector<ObjectId> names = former_names(object.desired);
      names.push_back(own);
      for (const ObjectId& name : names) {
        if (name.is_in_schema()) list.add_declaration(name);
        list.add_surroundings(name);
        if (has_moved) list.all.insert({name.own, name.schema});
      }
      if (object.table() != nullptr) list.add_links(*object.table(), own.schema);
      list.add_what_it_names(object);
      for (const Place source : sources_of_view(*side, place)) list.add_what_it_names((*side)[source]);
      for (const Place view : views_on(*side, place)) list.add_surroundings((*side)[view].desired->name);
    }
  }
  return list.all;
}

Searches searches_for(const Run& run) {
  if (!run.base || may_show_more(run.estate, run.plans)) return {};
  const ViewFollower views(run.estate), base_views(*run.base);
  for (const ObjectPlan& plan : run.plans) {
    if (looks_at_all(run.estate, views, *plan.object) ||
        (plan.at_base != nullptr && looks_at_all(*run.base, base_views, *plan.at_base)))
      return {};
  }
  SearchList list(run.estate);
  for (const Impact& impact : run.report.impact.value_or(std::vector<Impact>())) {
    for (const std::string& view : impact.views.value_or(Strings()))
      list.add_declaration(ObjectId::from_key(view));
  }
  return list.all;
}

}  // namespace delta_engine
