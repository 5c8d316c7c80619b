#include "core/run/run.h"

#include <algorithm>
#include <set>

#include "core/model/properties.h"
#include "core/run/blocking.h"
#include "core/run/careful_order.h"
#include "core/run/hints.h"
#include "core/run/object_planner.h"
#include "core/run/origins.h"
#include "core/run/probes.h"
#include "core/run/rehearsal.h"
#include "core/run/rules.h"

namespace delta_engine {
namespace {

/// What the run says about tables that it does not plan.
Report report_on_others(const RunInput& input, const Snapshot& snapshot) {
  Report report{.catalog_read = !input.options.offline,
                .snapshot_taken_at = snapshot.taken_at,
                .quick = std::ranges::any_of(snapshot.objects,
                                             [](const auto& entry) { return is_listed(entry.second); }),
                .skipped = input.skipped};
  report.unread_files = input.unread_files;
  if (const auto& only = input.options.select.only)
    report.not_looked_at = std::ranges::count_if(
        input.objects, [&](const Desired& object) { return !only->contains(object->name.full()); });
  if (!input.base && !input.options.unmanaged) return report;
  std::set<std::string> declared;
  std::set<std::string> schemas;
  for (const Desired& object : input.objects) {
    declared.insert(object->name.key());
    for (const ObjectId& former : former_names(object)) declared.insert(former.key());
    if (input.options.select.holds(object->name))
      schemas.insert(object->name.is_catalog() ? object->name.catalog : object->name.full_schema());
  }
  if (input.base) {
    for (const Desired& object : *input.base) {
      if (!declared.contains(object->name.key()) && !object->is_retired() &&
          input.options.select.holds(object->name))
        report.no_longer_managed.push_back(object->name.full());
    }
    sort_by(report.no_longer_managed);
  }
  if (input.options.unmanaged) {
    std::set<std::string> seen;
    for (const auto& [name, object] : snapshot.objects) {
      const auto* table = object.as<ObservedTable>();
      if (object->kind != ObjectKind::Table || (is_manageable(*table) && !table->properties.has(kLedgerMark)))
        seen.insert(name);
    }
    for (const auto& error : snapshot.errors) {
      if (!error.first.ends_with('*')) seen.insert(error.first);
    }
    for (const std::string& name : seen) {
      if (!declared.contains(name) && has_text(name, ".") &&
          schemas.contains(name.substr(0, name.rfind('.'))))
        report.unmanaged.push_back(name);
    }
  }
  return report;
}

}  // namespace

Run::Run(RunInput input, const Snapshot& snapshot)
    : abandoned_renames(input.abandoned_renames(snapshot)),
      report(report_on_others(input, snapshot)),
      estate(std::move(input.objects), snapshot, input.options) {
  input.options.select = Selection();
  if (input.base) base.emplace(std::move(*input.base), snapshot, input.options);
  report.probed = std::move(input.probed);
  plan_each();
  if (base) {
    attribute_origins(*base, plans, report);
    question_new_tables(estate, *base, report);
  }
  count_rows();
  do {
    withhold(estate, plans, report);
    work = build_steps(estate, plans, report);
  } while (!rehearse_steps() || !keep_data_hidden());
  for (const StepWork& step : work) report.steps.push_back(step_of(step, plans[step.place]));
}

void Run::plan_each() {
  ObjectPlanner planner(estate);
  report.graph = Graph(estate.selected().size());
  report.objects.reserve(report.graph.size());
  plans.reserve(report.graph.size());
  for (Place place = 0; place < report.graph.size(); ++place) {
    const DesiredObject& desired = *estate[place].desired;
    ObjectPlan& plan = plans.emplace_back(ObjectPlan{&estate[place]});
    if (const auto earlier = base ? base->earlier_place_of(estate[place].desired) : std::nullopt)
      plan.at_base = &(*base)[*earlier];
    for (const std::string& name : plan.object->vacant_names()) {
      if (abandoned_renames.contains(name)) plan.renamed_to = &abandoned_renames.at(name);
    }
    report.objects.push_back(planner.plan(place, plan));
    // Once its sources have changed, only that note would show that a view is behind them.
    const bool lacks_note =
        !report.objects.back().planned && desired.kind == ObjectKind::View &&
        std::ranges::count(all_of_type<Note>(plan.changes), Note::When::Ahead, &Note::when) > 0;
    for (const Edge& edge : estate.graph().from(place)) {
      if (edge.force != Force::Informs) report.graph.add(edge);
      if (lacks_note && edge.link == Link::Names && edge.force == Force::Orders)
        report.graph.add({Link::Names, edge.to, place, Force::Blocks});
    }
  }
}

void Run::count_rows() {
  for (Place place = 0; place < plans.size(); ++place) {
    ObjectReport& object = report.objects[place];
    if (!object.failed()) plans[place].probe = probe_of(estate, plans, place);
    if (!plans[place].probe || !report.probed || !report.probed->contains(object.name)) continue;
    const ProbeAnswer& answer = report.probed->at(object.name);
    object.probes = read_counts(*plans[place].probe, answer);
    if (plans[place].probe->sees_part && !object.probes.empty())
      object.warnings.emplace_back(
          "The counts go only by what this identity sees through masks and row filters, so they are no "
          "proof.");
    judge(Round::Counts,
          {.estate = estate, .place = place, .plan = plans[place], .report = object, .counts = &answer});
  }
}

// A plan that fails or leaves something to do on the embedded catalog must not reach a real one.
bool Run::rehearse_steps() {
  const std::map<Place, Strings> faults = rehearse(estate, plans, work);
  for (const auto& [place, left] : faults)
    judge(Round::Rehearsal, {.estate = estate,
                             .place = place,
                             .plan = plans[place],
                             .report = report.objects[place],
                             .left_by_rehearsal = &left});
  return faults.empty();
}

bool Run::keep_data_hidden() {
  const std::map<Place, Stoppage> stoppages = order_carefully(estate, plans, work, report);
  for (const auto& [place, stoppage] : stoppages) {
    if (!wait_for_cause(estate, plans[place], stoppage, report.objects[place], report))
      judge(Round::Exposure, {.estate = estate,
                              .place = place,
                              .plan = plans[place],
                              .report = report.objects[place],
                              .stoppage = &stoppage});
  }
  return stoppages.empty();
}

}  // namespace delta_engine
