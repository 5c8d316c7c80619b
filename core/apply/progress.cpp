#include "core/apply/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/model/note_tags.h"
#include "core/model/properties.h"
#include "core/plan/fact_values.h"
#include "core/plan/notes.h"
#include "core/plan/projection.h"
#include "core/run/careful_order.h"

namespace delta_engine {
namespace {

/// How many of the statements a table shows that is not in sync, or 0.
std::size_t statements_shown(const ObjectPlan& plan, const ObjectPlan& fresh, const Neighbours& neighbours) {
  const auto& planned = plan.statements;
  const auto& left = fresh.statements;
  const Observed* now = fresh.object->reading.object;
  if (now == nullptr || left.size() >= planned.size()) return 0;
  const std::size_t shown = planned.size() - left.size();
  if (std::ranges::equal(left, std::span(planned).subspan(shown), {}, &Statement::sql, &Statement::sql))
    return shown;
  const std::size_t notes = all_of_type<Note>(fresh.script).size();
  // A new plan may begin by settling the notes of an unfinished drop, which makes it longer than what is
  // left.
  for (std::size_t ran = shown; ran <= shown + notes && ran < planned.size(); ++ran) {
    const auto actions = plan.actions_of(0, ran);
    // No read shows an UPDATE.
    if (std::holds_alternative<UpdateRows>(actions.back())) return 0;
    // A key that has been dropped may be added back in other words.
    if (looks_like(project(plan.object->reading.object, actions), *now, neighbours)) return ran;
  }
  return 0;
}

std::vector<std::size_t> upheld_claims(const ObjectPlan& plan, const ObjectPlan& fresh) {
  std::vector<std::size_t> upheld;
  for (std::size_t at = 0; at < plan.statements.size(); ++at) {
    if (plan.statements[at].purpose != Purpose::Claim) continue;
    const auto claimed = plan.actions_of(at, at + 1);
    const auto fills_one = [&](const Action& action) {
      const auto* update = std::get_if<UpdateRows>(&action);
      return update != nullptr && !update->optional && std::ranges::any_of(claimed, [&](const Action& add) {
               // A new plan may fold the rounds otherwise, and so name the work column anew.
               const Identifier& added = std::get<AddColumn>(add).path.front();
               return successor_for(added).value_or(added) ==
                      successor_for(update->column).value_or(update->column);
             });
    };
    if (std::ranges::count_if(fresh.script, fills_one) >=
        std::ranges::count_if(plan.actions_of(at, plan.statements.size()), fills_one))
      upheld.push_back(at);
  }
  return upheld;
}

/// Delta numbers its columns. That shows a drop and an add that someone made by hand, which leave no note.
bool drops_another_column(const ObjectPlan& plan, const ObservedTable* now) {
  if (now == nullptr || !has_any<DropColumn>(plan.script)) return false;
  const std::string* was = plan.object->reading.table()->properties.find(kLastColumnId);
  return was != nullptr && now->properties.has(kLastColumnId) && now->properties.value(kLastColumnId) != *was;
}

/// Whether an object shows an action that may only put back what was not declared, which no new plan would
/// miss.
bool shows(const Observed& object, const Action& action) {
  const Relation& now = relation_of(object);
  if (const auto* note = std::get_if<Note>(&action); note != nullptr && is_note_tag(note->key))
    return object->tags.value(note->key) == note->value;
  if (const auto* note = std::get_if<Note>(&action)) {
    if (const auto* function = object.as<LiveFunction>()) return function->note == note->value.value_or("");
    return (object.as<View>() != nullptr ? object.as<View>()->properties : object.as<Table>()->properties)
               .value(note->key) == note->value.value_or("");
  }
  if (const auto* set = std::get_if<SetOwner>(&action))
    return !object->states(ObjectFact::Owner) || object->owner == set->owner;
  if (const auto* grant = std::get_if<Grant>(&action);
      grant != nullptr && object->states(ObjectFact::Grants)) {
    const auto held = object->grants.find(grant->name.key());
    return held != object->grants.end() && std::ranges::includes(held->second.privileges, grant->privileges);
  }
  if (const auto* set = std::get_if<SetColumnComment>(&action)) {
    const Column* column = now.column(set->path.front());
    return column == nullptr || column->comment == set->comment;
  }
  const auto* tag = std::get_if<SetColumnTag>(&action);
  const Column* column = tag == nullptr ? nullptr : now.column(tag->column);
  return column == nullptr || column->tags.has(tag->key);
}

/// A new plan does not miss the note that spends a consent, nor that of a hint which has nothing left to do.
std::size_t before_unwritten_notes(const ObjectPlan& plan, std::size_t applied, const Observed& now) {
  for (std::size_t at = applied; at-- > 0;) {
    const auto actions = plan.actions_of(at, at + 1);
    const auto* note = std::get_if<Note>(&actions.front());
    const auto is_shown = [&](const Action& action) { return shows(now, action); };
    if (note != nullptr &&
        ((at + 1 == applied && now.as<Table>() != nullptr) || note->when == Note::When::Last ||
         is_consent_note(note->key)) &&
        !std::ranges::all_of(actions, is_shown))
      applied = at;
  }
  return applied;
}

/// How many statements a view or function shows whose new definition is in place.
std::size_t shown_after_redefinition(const ObjectPlan& plan, const Observed& now) {
  std::size_t shown = plan.start_of(Stage::Main) + 1;
  const auto is_shown = [&](const Action& action) { return shows(now, action); };
  while (shown < plan.start_of(Stage::Grants) &&
         std::ranges::all_of(plan.actions_of(shown, shown + 1), is_shown))
    ++shown;
  return shown;
}

/// Whether a view's columns show that its query was set, while its note still says that it is behind.
bool was_set_again(const ObjectPlan& plan, const ObjectPlan& fresh) {
  const auto sets = all_of_type<SetQuery>(fresh.script);
  const auto is_same = [](const Column& a, const Column& b) {
    return a.name == b.name && same_type(a.type, b.type) && a.comment == b.comment &&
           a.tags.size() == b.tags.size();
  };
  return !sets.empty() && !sets.front()->reasons.empty() && has_any<Note>(fresh.script) &&
         !std::ranges::equal(relation_of(*plan.object->settled()).columns, sets.front()->observed->columns,
                             is_same);
}

/// A column that the declaration ignores may come, go or change under a plan.
Strings movement_of(const ManagedObject& then, const ManagedObject& now, const Neighbours& neighbours) {
  if (then.reading.table() == nullptr || now.reading.table() == nullptr ||
      then.table()->extra_columns != ExtraColumns::Ignore)
    return movement(then.reading.object, now.reading.object, neighbours);
  const auto listed_part = [](const ManagedObject& object) {
    ObservedTable table = *object.reading.table();
    std::erase_if(table.columns,
                  [&](const Column& column) { return contains(object.ignored_columns, column.name); });
    return Observed(std::move(table));
  };
  const Observed before = listed_part(then);
  const Observed after = listed_part(now);
  return movement(&before, &after, neighbours);
}

/// How the objects that the plan leaves alone, and counts on to keep data hidden, have changed in that.
Strings loosening(const Run& planned, const Snapshot& fresh, const std::vector<ObjectId>& relied) {
  Strings lines;
  for (const ObjectId& name : relied) {
    const auto place = planned.estate.place_of(name);
    const auto was = planned.estate.snapshot().objects.find(name.key());
    if ((place && planned.report.objects[*place].has_changes()) ||
        was == planned.estate.snapshot().objects.end() || was->second->is_implied || !fresh.looked_at(name))
      continue;
    const auto now = fresh.objects.find(name.key());
    if (fresh.error_of(name) != nullptr || now == fresh.objects.end()) {
      lines.push_back(name.full() + ", which it relies on, cannot be read now");
    } else if (!guards_alike(was->second, now->second)) {
      lines.push_back(name.full() + ", which it relies on, has other masks, grants or SQL now");
    }
  }
  return lines;
}

/// `asked` has the names of all the objects that are compared.
Progress progress_of(const Run& planned, const Run& fresh, const ObjectId& name,
                     const std::set<std::string>& asked, const std::vector<ObjectId>& relied) {
  const Place place = *planned.estate.find(name);
  const Place fresh_place = *fresh.estate.find(name);
  const ObjectPlan& plan = planned.plans[place];
  const ObjectPlan& fresh_plan = fresh.plans[fresh_place];
  const ObjectReport& replanned = fresh.report.objects[fresh_place];
  const Reading& now = fresh_plan.object->reading;
  Progress progress{name.key(), ProgressState::Moved, 0, plan.statements.size()};
  if (now.error || !fresh.estate.snapshot().looked_at(name)) {
    progress.state = ProgressState::Unreadable;
    progress.moved = {now.error ? replanned.failures.back().message : "It was not read again."};
    return progress;
  }

  progress.moved = movement_of(*plan.object, *fresh_plan.object, planned.estate.neighbours());
  if (progress.moved.empty() && drops_another_column(plan, now.table()))
    progress.moved.emplace_back(
        "a column was added, so one that the plan drops may be a new column of the same name");
  std::ranges::move(loosening(planned, fresh.estate.snapshot(), relied), std::back_inserter(progress.moved));
  for (const Change& change : replanned.shown_changes()) progress.remaining.push_back(change.line());
  for (const Failure& failure : replanned.failures)
    progress.remaining.push_back(failure.code + ": " + failure.message);
  if (!replanned.planned) return progress;
  progress.upheld_claims = upheld_claims(plan, fresh_plan);

  const bool is_redefined =
      has_any<ReplaceFunction, SetQuery>(plan.script) && now.object != nullptr &&
      (!has_any<ReplaceFunction, SetQuery>(fresh_plan.script) || was_set_again(plan, fresh_plan));
  const std::size_t shown = is_redefined ? shown_after_redefinition(plan, *now.object) : progress.total;
  if (is_redefined && shown < plan.start_of(Stage::Grants)) {
    progress.state = ProgressState::Partial;
    progress.applied = shown;
    progress.remaining.push_back(plan.statements[shown].sql);
  } else if (fresh_plan.statements.empty()) {
    progress.state = ProgressState::InSync;
    progress.applied = progress.total;
  } else if (std::ranges::equal(fresh_plan.statements, plan.statements, {}, &Statement::sql,
                                &Statement::sql)) {
    // An object that it only waits for speaks for itself, if it is compared too.
    const auto is_news = [&](const Failure& failure) {
      const bool waits = failure.code == kBlocked || failure.code == kHeldBack;
      return !(waits && asked.contains(failure.key.references)) &&
             std::ranges::count(planned.report.objects[place].failures, failure.code, &Failure::code) == 0;
    };
    if (progress.moved.empty() && std::ranges::none_of(replanned.failures, is_news))
      progress.state = ProgressState::Unmoved;
  } else {
    progress.applied = statements_shown(plan, fresh_plan, planned.estate.neighbours());
    progress.half_changed =
        has_any<UpdateRows>(plan.script) &&
        (progress.applied > 0 || (fresh_plan.object->interruption && !progress.moved.empty()));
    if (progress.applied > 0) progress.state = ProgressState::Partial;
  }
  if (now.table() != nullptr || (now.object != nullptr && progress.state == ProgressState::InSync))
    progress.applied = before_unwritten_notes(plan, progress.applied, *now.object);
  return progress;
}

void add_lines(const Progress& progress, Strings& lines) {
  const auto& [table, state, applied, total, moved, remaining, half_changed, claims] = progress;
  switch (state) {
    case ProgressState::Moved:
      lines.push_back(table + (moved.empty() ? " is as it was, but a linked object or the identity is not:"
                                             : " has moved:"));
      for (const std::string& line : moved.empty() ? remaining : moved) lines.push_back("  " + line);
      return;
    case ProgressState::Unreadable:
      return lines.push_back(table + " cannot be read: " + join(moved, "; "));
    case ProgressState::Partial:
      if (half_changed)
        return lines.push_back(table + ": partially applied, and half-changed until a new plan is applied");
      return lines.push_back(
          fmt::format("{}: partially applied, {} of {} statements", table, applied, total));
    case ProgressState::InSync:
      return lines.push_back(table + ": applied, nothing left to do");
    case ProgressState::Unmoved:
      return lines.push_back(table + ": not applied");
  }
}

}  // namespace

std::vector<Progress> compare_runs(const Run& planned, const Run& fresh, const Strings& keys) {
  std::set<Place> places;
  std::set<std::string> names;
  for (const std::string& key : keys) {
    const ObjectId name = ObjectId::from_key(key);
    if (const auto place = planned.estate.place_of(name)) places.insert(*place);
    names.insert(name.full());
  }
  std::vector<Progress> all;
  all.reserve(places.size());
  auto relied = relied_on(planned.estate, planned.plans);
  for (const Place place : places)
    all.push_back(progress_of(planned, fresh, planned.estate[place].desired->name, names, relied[place]));
  return all;
}

Verdict judge_progress(std::vector<Progress> all) {
  using enum ProgressState;
  // Work columns are no one else's doing.
  for (Progress& progress : all) {
    if (progress.half_changed) progress.state = Partial;
  }
  const auto count = [&](ProgressState state) { return std::ranges::count(all, state, &Progress::state); };
  if (count(Unmoved) == std::ssize(all)) return {Unmoved};
  if (count(InSync) == std::ssize(all)) return {InSync};
  Verdict verdict{count(Unreadable) > 0 ? Unreadable : Partial};
  if (count(Moved) > 0) verdict.state = Moved;
  // A message shows only its first lines, so the cause goes first.
  for (const ProgressState state : {Moved, Unreadable, Partial, InSync, Unmoved}) {
    for (const Progress& progress : all) {
      if (progress.state == state) add_lines(progress, verdict.lines);
    }
  }
  return verdict;
}

}  // namespace delta_engine
