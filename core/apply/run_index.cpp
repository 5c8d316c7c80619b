#include "core/apply/run_index.h"

#include "core/graph/view_follower.h"
#include "core/run/careful_order.h"
#include "core/run/reads.h"

namespace delta_engine {

std::map<std::string, IndexEntry> index_run(const Run& run) {
  const Estate& estate = run.estate;
  std::map<std::string, IndexEntry> index;
  const auto key_of = [&](Place place) { return estate[place].desired->name.key(); };
  for (Place place = 0; place < estate.all().size(); ++place) {
    IndexEntry& entry = index[key_of(place)];
    entry.declared = &*estate[place].desired;
    entry.reads = reads_of(estate[place].desired);
    for (const Edge& edge : estate.graph().from(place)) {
      if (edge.link == Link::In && edge.force == Force::Informs) continue;
      entry.near.insert(key_of(edge.to));
      index[key_of(edge.to)].children.insert(key_of(place));
    }
    for (const Place source :
         entry.declared->kind == ObjectKind::View ? sources_of_view(estate, place) : std::vector<Place>()) {
      entry.near.insert(key_of(source));
      index[key_of(source)].children.insert(key_of(place));
    }
    if (estate[place].is_selected) {
      const ObjectPlan& plan = run.plans[place];
      const ObjectReport& report = run.report.objects[place];
      if (plan.at_base != nullptr) entry.base.push_back(&*plan.at_base->desired);
      if (plan.renamed_to != nullptr) {
        if (const auto renamed = run.base ? run.base->find(*plan.renamed_to) : std::nullopt)
          entry.base.push_back(&*(*run.base)[*renamed].desired);
        entry.reads.push_back(plan.renamed_to->key());
      }
      // Where cycles are refused, even a key that is in place can be part of one.
      entry.is_settled =
          report.state(true) == ChangeState::Unchanged && !report.failed() && estate.options().untangles_keys;
      if (plan.probe && !report.is_stopped()) entry.probe = &*plan.probe;
      if (const ObservedTable* table = estate[place].reading.table();
          table != nullptr && table->kind == ObjectKind::Table && !report.statements.empty())
        entry.history = "DESCRIBE HISTORY " + table->name.sql() + " LIMIT 1";
    }
    for (const std::string& name : entry.reads) index.try_emplace(name);
  }
  for (const auto& [place, names] : relied_on(estate, run.plans)) {
    for (const ObjectId& name : names) {
      index[key_of(place)].relies_on.insert(name.key());
      if (index[name.key()].declared == nullptr) index[name.key()].reads = {name.key()};
    }
  }
  for (const auto& [key, object] : estate.snapshot().objects) {
    if (!object->is_implied) index[key].observed = &*object;
  }
  for (auto& [key, entry] : index) {
    entry.covered = estate.snapshot().looked_at(ObjectId::from_key(key));
    entry.error = estate.snapshot().error_of(ObjectId::from_key(key));
  }
  return index;
}

}  // namespace delta_engine
