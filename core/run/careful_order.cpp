#include "core/run/careful_order.h"

#include <fmt/format.h>

#include <set>

#include "core/access/gains.h"

namespace delta_engine {
namespace {

using Waits = std::set<std::size_t>;

/// Whether another object's statements may need it to have run.
bool gives_shape(const Action& action) {
  return is_any<Create, SetQuery, RenameTable, RenameColumn, AddColumn, AlterColumnType, UpdateRows,
                DropColumn, SetPrimaryKey>(action);
}

class CarefulOrder {
 public:
  CarefulOrder(const Estate& estate, const std::vector<ObjectPlan>& plans, Report& report)
      : estate_(estate), plans_(plans), report_(report), sight_(estate) {
    for (Place place = 0; place < plans.size(); ++place) {
      const auto matters = [&](const Action& action) {
        return opens(action, estate[place]) || closes(action) || is_any<AddColumn>(action);
      };
      if (report.objects[place].is_stopped()) continue;
      // An accepted plan says better than its declaration where an object ends.
      const Version before = sight_.worlds.version(World::Before, place);
      if (std::ranges::any_of(plans[place].script, matters)) {
        played_.insert(place);
        sight_.set(World::Declared, place, before.after(plans[place].script));
      } else if (!sight_.worlds[place].hides_its_sql()) {
        sight_.set(World::Declared, place, before);
      }
    }
  }

  std::map<Place, Stoppage> order(std::vector<StepWork>& steps) {
    for (StepWork& step : steps) todo_.push_back({std::move(step)});
    std::map<Place, Stoppage> stoppages;
    while (stoppages.empty()) {
      bool has_moved = false;
      for (Pending& pending : todo_) has_moved = advance(pending) || has_moved;
      if (std::ranges::all_of(todo_, &Pending::is_done)) break;
      if (!has_moved) stoppages = break_deadlock();
    }
    steps = std::move(done_);
    report_.gains = stoppages.empty() ? gains_through(sight_, opened_) : std::vector<Gain>();
    return stoppages;
  }

 private:
  struct Pending {
    /// What is left of it.
    StepWork step;
    /// The new steps after which its statements so far have run. Without a value, it has not begun.
    std::optional<Waits> after;
    /// What its next statements would show, where those end, and what it may be due to.
    std::optional<Leak> leak;
    std::size_t leak_end = 0;
    std::vector<Place> causes;
    bool is_done = false, is_let_through = false;
  };

  std::span<const Action> actions_of(const StepWork& step) const {
    return plans_[step.place].actions_of(step.first, step.end);
  }

  /// Another object goes on once it has all that its statements need. A drop needs all of them.
  std::optional<Waits> waits_of(const StepWork& step) const {
    const bool needs_all = step.first < step.end && (stage_of(actions_of(step).front()) != Stage::Main ||
                                                     is_any<Drop>(actions_of(step).front()));
    Waits waits;
    for (const std::size_t earlier : step.waits_for) {
      const Pending& other = todo_[earlier];
      if (!other.is_done && (!other.after || other.step.place == step.place || needs_all ||
                             std::ranges::any_of(actions_of(other.step), gives_shape)))
        return {};
      waits.insert(other.after->begin(), other.after->end());
    }
    return waits;
  }

  /// Plays as many of its statements as are safe, and says whether that changed anything.
  bool advance(Pending& pending) {
    const bool had_begun = pending.after.has_value();
    if (!had_begun) pending.after = waits_of(pending.step);
    if (pending.is_done || !pending.after) return false;
    StepWork& step = pending.step;
    const std::size_t first = step.first;
    Waits waits = *pending.after;
    bool has_closed = false;
    while (step.first < step.end && play_next(pending, waits, has_closed)) pending.is_let_through = false;
    pending.is_done = step.first == step.end;
    if (step.first == first && !pending.is_done) return !had_begun;
    if (has_closed) last_closing_[step.place] = done_.size();
    pending.after = {done_.size()};
    done_.push_back({step.place, first, step.first, {waits.begin(), waits.end()}});
    return true;
  }

  /// Neighbouring statements of one kind all go one way, so they are played as one.
  bool play_next(Pending& pending, Waits& waits, bool& has_closed) {
    StepWork& step = pending.step;
    const Place place = step.place;
    if (!played_.contains(place)) {
      step.first = step.end;
      return true;
    }
    const auto lead_of = [&](std::size_t at) -> const Action& {
      const auto actions = plans_[place].actions_of(at, at + 1);
      const auto opening =
          std::ranges::find_if(actions, [&](const Action& action) { return opens(action, estate_[place]); });
      return opening == actions.end() ? actions.front() : *opening;
    };
    const auto kind_of = [&](const Action& action) {
      const bool is_opening = opens(action, estate_[place]);
      return std::pair(is_opening ? action.index() + 1 : 0, closes(action));
    };
    const Action& lead = lead_of(step.first);
    std::size_t end = step.first + 1;
    while (end < step.end && kind_of(lead_of(end)) == kind_of(lead)) ++end;

    const Version was = sight_.worlds.version(World::Now, place);
    sight_.set(World::Now, place, was.after(plans_[place].actions_of(step.first, end)));
    pending.leak.reset();
    if (opens(lead, estate_[place])) {
      const std::vector<Place> doors = doors_opened(sight_, place, lead);
      for (const Place door : doors) {
        if (!pending.leak && !pending.is_let_through) pending.leak = leak_at(sight_, door);
      }
      if (pending.leak) {
        pending.leak_end = end;
        pending.causes = causes_of(sight_, *pending.leak);
        sight_.set(World::Now, place, was);
        return false;
      }
      opened_.insert(doors.begin(), doors.end());
      for (const Place other : bearing_on(sight_, place, lead)) {
        if (last_closing_.contains(other)) waits.insert(last_closing_.at(other));
      }
    }
    has_closed = has_closed || closes(lead);
    step.first = end;
    return true;
  }

  /// Two curbs that both change have no safe order. Then the one that has its consent goes first.
  std::map<Place, Stoppage> break_deadlock() {
    const auto stays_behind = [&](Place place) {
      return !estate_[place].is_selected || sight_.worlds[place].hides_its_sql() ||
             report_.objects[place].is_stopped();
    };
    std::map<Place, Stoppage> caused, uncaused;
    for (const Pending& pending : todo_) {
      if (!pending.leak) continue;
      const std::vector<Place>& causes = pending.causes;
      const auto cause = std::ranges::find_if(causes, stays_behind);
      (cause == causes.end() ? uncaused : caused)
          .emplace(pending.step.place,
                   Stoppage{stage_of(actions_of(pending.step).front()), describe(sight_, *pending.leak),
                            cause == causes.end() ? std::nullopt : std::optional(*cause)});
    }
    if (!caused.empty()) return caused;
    for (Pending& pending : todo_) {
      if (!pending.leak) continue;
      ObjectReport& object = report_.objects[pending.step.place];
      const auto is_its_consent = [&](const Hazard& hazard) {
        return hazard.code == HazardCode::DataExposed && hazard.statement_index >= pending.step.first &&
               hazard.statement_index < pending.leak_end;
      };
      pending.is_let_through =
          pending.leak->value.is_new() || std::ranges::any_of(object.hazards, is_its_consent);
      if (!pending.is_let_through) continue;
      const std::string warning =
          "This change has no order that keeps either the old guards or the new ones whole. Until its last "
          "statement has run: " +
          describe(sight_, *pending.leak) + '.';
      if (!pending.leak->value.is_new() && !contains(object.warnings, warning))
        object.warnings.push_back(warning);
      return {};
    }
    // The others may only wait for the first.
    return {*std::ranges::min_element(uncaused, {}, [](const auto& entry) { return entry.second.stage; })};
  }

  const Estate& estate_;
  const std::vector<ObjectPlan>& plans_;
  Report& report_;
  Sight sight_;
  std::set<Place> played_, opened_;
  std::vector<Pending> todo_;
  std::vector<StepWork> done_;
  /// By object: its last new step that closes something.
  std::map<Place, std::size_t> last_closing_;
};

bool has_tags_and_no_policies(const Observed* object) {
  const auto* table = object == nullptr ? nullptr : object->as<ObservedTable>();
  const auto is_tagged = [](const auto& part) { return !part.tags.empty(); };
  return table != nullptr && !table->by_tag &&
         (is_tagged(*table) || std::ranges::any_of(table->columns, is_tagged));
}

}  // namespace

bool may_show_more(const Estate& estate, const std::vector<ObjectPlan>& plans) {
  return !estate.snapshot().cannot.has(Ability::Access) &&
         std::ranges::any_of(plans, [](const ObjectPlan& plan) {
           return std::ranges::any_of(plan.script,
                                      [&](const Action& action) { return opens(action, *plan.object); });
         });
}

std::string Stoppage::explain(const Estate& estate) const {
  if (!cause)
    return leak +
           ", in any order of the statements. Apply what hides data first, and the rest in a later change.";
  const std::string name = estate[*cause].desired->name.full();
  if (const Observed* live = estate[*cause].reading.object;
      live != nullptr && (*live)->unread.has(Lookup::Definition))
    return fmt::format("{}, as the SQL of {} cannot be seen. Apply as its owner.", leak, name);
  if (estate[*cause].is_selected)
    return fmt::format("{}, as {} failed or is blocked. Mend that first.", leak, name);
  return fmt::format("{}, as {} is not known to be as it is declared. {}", leak, name,
                     estate.options().select.only ? "Plan without --changed." : "Select it too.");
}

std::map<Place, std::vector<ObjectId>> relied_on(const Estate& estate, const std::vector<ObjectPlan>& plans) {
  std::map<Place, std::vector<ObjectId>> relied;
  if (!may_show_more(estate, plans)) return relied;
  const Sight sight(estate);
  std::vector<Place> functions;
  for (Place place = 0; place < plans.size(); ++place) {
    if (estate[place].desired->kind == ObjectKind::Function) functions.push_back(place);
  }
  for (Place place = 0; place < plans.size(); ++place) {
    std::set<std::size_t> kinds;
    std::set<Place> others;
    for (const Action& action : plans[place].script) {
      if (opens(action, estate[place]) && kinds.insert(action.index()).second)
        others.merge(bearing_on(sight, place, action));
    }
    // Any function may serve a policy that hangs on a tag, and that this plan had no cause to read.
    const auto may_have_policy = [&](Place other) {
      return has_tags_and_no_policies(sight.worlds[other].live);
    };
    if (std::ranges::any_of(others, may_have_policy)) others.insert(functions.begin(), functions.end());
    others.erase(place);
    for (const Place other : others) relied[place].push_back(sight.worlds[other].name);
  }
  return relied;
}

std::map<Place, Stoppage> order_carefully(const Estate& estate, const std::vector<ObjectPlan>& plans,
                                          std::vector<StepWork>& steps, Report& report) {
  return may_show_more(estate, plans) ? CarefulOrder(estate, plans, report).order(steps)
                                      : std::map<Place, Stoppage>();
}

}  // namespace delta_engine
