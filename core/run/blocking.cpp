#include "core/run/blocking.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace delta_engine {
namespace {

template <typename Test>
std::vector<Place> places_where(std::size_t size, const Test& test) {
  std::vector<Place> places;
  for (Place place = 0; place < size; ++place) {
    if (test(place)) places.push_back(place);
  }
  return places;
}

/// This change's if any of its failures is.
std::optional<Origin> origin_of(const ObjectReport& failed) {
  const auto is_own = [](const Failure& failure) { return failure.origin == Origin::ThisChange; };
  return std::ranges::any_of(failed.failures, is_own) ? Origin::ThisChange : failed.failures.front().origin;
}

/// The objects that have stopped for a failure of this origin, or of any, and all that wait for them.
std::vector<Reached> stopped(const Report& report, std::optional<Origin> origin = {}) {
  const auto starts = places_where(report.objects.size(), [&](Place place) {
    return report.objects[place].is_stopped() && (!origin || origin_of(report.objects[place]) == origin);
  });
  return report.graph.reach(starts, [&](const Edge& edge) {
    const ObjectReport& waiting = report.objects[edge.from];
    return waiting.applied == waiting.statements.size() ? Way::Never : Way::Backward;
  });
}

Failure blocked_by(const Edge& edge, const std::string& other) {
  const Dependency key{edge.columns, other};
  Failure failure{.phase = Phase::ForeignKey, .code = std::string(kBlocked), .key = key};
  if (edge.link == Link::Key) {
    failure.message = fmt::format(
        "The foreign key {} waits for its parent, which failed. Mend that table first.", key.display());
  } else if (edge.link == Link::MakesWay) {
    failure.message = fmt::format(
        "The primary key waits for a foreign key of {} to make way, and that table failed. Mend it first.",
        other);
  } else {
    failure.phase = Phase::Dependency;
    failure.message = fmt::format("It waits for {}, which failed or is blocked. Mend that first.", other);
  }
  return failure;
}

void hold_back(const ObjectPlan& plan, Stage first, Failure failure, ObjectReport& object) {
  if (object.is_stopped() || plan.start_of(first) >= object.statements.size()) return;
  object.statements.resize(plan.start_of(first));
  if (!failure.origin) failure.origin = object.origin_of_changes();
  object.failures = {std::move(failure)};
}

}  // namespace

Failure waits_for(std::string_view code, const ObjectReport& cause, std::string message) {
  return {.phase = Phase::Dependency,
          .code = std::string(code),
          .message = std::move(message),
          .key = {{}, cause.name},
          .origin = cause.failed() ? origin_of(cause) : std::nullopt};
}

void block_dependents(Report& report) {
  const std::vector<Reached> all = stopped(report);
  std::map<Place, const Reached*> found;
  std::map<Place, std::optional<Origin>> origins;
  for (const Reached& each : all) {
    found[each.place] = &each;
    origins[each.place] = origin_of(report.objects[each.start]);
  }
  // What waits for causes of both kinds is this change's.
  for (const Reached& each : stopped(report, Origin::ThisChange)) origins[each.place] = Origin::ThisChange;

  for (const Reached& each : all) {
    if (each.place == each.start) continue;
    ObjectReport& object = report.objects[each.place];
    std::vector<Edge> edges = report.graph.from(each.place);
    sort_by(edges, &Edge::link);
    // An object with nothing to do fails only for a key. Of its other needs, one is enough to name.
    bool names_a_need = object.has_changes();
    for (const Edge& edge : edges) {
      // A child that was found later is only waiting for this table.
      if (!found.contains(edge.to) || (edge.link == Link::MakesWay && found.at(edge.to) > &each)) continue;
      if (edge.link > Link::MakesWay && !std::exchange(names_a_need, false)) continue;
      object.failures.emplace_back(blocked_by(edge, report.objects[edge.to].name)).origin =
          origins.at(edge.to);
    }
  }
}

void withhold(const Estate& estate, const std::vector<ObjectPlan>& plans, Report& report) {
  block_dependents(report);
  for (Place cause = 0; cause < plans.size(); ++cause) {
    const ObjectReport& failed = report.objects[cause];
    for (const Edge& edge : failed.is_stopped() ? estate.graph().from(cause) : std::span<const Edge>()) {
      const bool needs_it =
          edge.link == Link::In ||
          (edge.force != Force::Informs && edge.link != Link::MakesWay && edge.link != Link::Frees);
      if (!needs_it || !estate[edge.to].is_selected) continue;
      hold_back(plans[edge.to], Stage::Owner,
                waits_for(kHeldBack, failed,
                          fmt::format("Its new owner is held back, as {} failed and needs it. Mend that "
                                      "first. Its other statements run.",
                                      failed.name)),
                report.objects[edge.to]);
    }
  }
}

bool wait_for_cause(const Estate& estate, const ObjectPlan& plan, const Stoppage& stoppage,
                    ObjectReport& object, const Report& report) {
  const auto& [stage, leak, cause] = stoppage;
  const bool has_failed = cause && estate[*cause].is_selected && report.objects[*cause].is_stopped();
  if (!cause || (stage == Stage::Main && !has_failed)) return false;
  const ObjectReport unselected{.name = estate[*cause].desired->name.full()};
  const ObjectReport& awaited = has_failed ? report.objects[*cause] : unselected;
  const std::string why = stoppage.explain(estate);
  if (stage == Stage::Main) {
    object.failures.push_back(waits_for(kBlocked, awaited, "It waits. " + why));
  } else {
    const std::string_view held = stage == Stage::Grants ? "grants and owner are" : "owner is";
    hold_back(plan, stage,
              waits_for(kHeldBack, awaited,
                        fmt::format("Its new {} held back, and its other statements run. {}", held, why)),
              object);
  }
  return true;
}

}  // namespace delta_engine
