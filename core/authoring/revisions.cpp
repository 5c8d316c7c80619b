#include "core/authoring/revisions.h"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "core/authoring/import.h"
#include "core/documents/declarations.h"
#include "core/plan/changes.h"
#include "core/plan/diff/diff.h"
#include "core/plan/history/divergence.h"
#include "core/plan/projection.h"
#include "core/plan/rules/row_rules.h"
#include "core/run/rehearsal.h"
#include "core/text/sql_tokens.h"

namespace delta_engine {
namespace {

/// An object on its way to a revision.
struct Draft {
  Revision revision;
  const ManagedObject* base = nullptr;
  std::optional<TakenBack> taken;
  /// Nothing of it changes but the names of its parents.
  bool only_follows = false;
};

/// By today's place in the estate.
using Drafts = std::map<std::size_t, Draft>;

Draft& draft_of(Drafts& drafts, const Estate& today, std::size_t place) {
  const DesiredObject& object = *today[place].desired;
  return drafts.try_emplace(place, Draft{{object.name.full(), object.kind, object.index}}).first->second;
}

/// A foreign key follows its parent through a rename, so it must follow it back.
void follow_parents(Drafts& drafts, const Estate& today) {
  std::map<std::string, const TakenBack*> renamed;
  for (const auto& [place, draft] : drafts) {
    if (draft.taken &&
        (draft.taken->object->name != draft.base->desired->name || !draft.taken->former_names.empty()))
      renamed[draft.base->desired->name.key()] = &*draft.taken;
  }
  for (std::size_t place = 0; place < today.all().size(); ++place) {
    const ManagedObject& object = today[place];
    if (object.table() == nullptr ||
        std::ranges::none_of(object.table()->foreign_keys,
                             [&](const ForeignKey& key) { return renamed.contains(key.parent.full()); }))
      continue;
    Draft& draft = draft_of(drafts, today, place);
    if (!draft.taken) {
      draft.base = &object;
      draft.taken = {starting_point(object, false)};
      draft.only_follows = true;
    }
    for (ForeignKey& key : draft.taken->object.as<Table>()->foreign_keys) {
      const auto parent = renamed.find(key.parent.full());
      if (parent == renamed.end()) continue;
      key.parent = parent->second->object->name;
      for (const auto& [name, former] : parent->second->former_names)
        std::ranges::replace(key.referenced, Identifier(name), former);
    }
  }
}

/// Today's declarations before an estate has taken out the hints that their tables have had.
struct Files {
  std::vector<Desired> objects;
  Written written;

  Desired with_its_hints(const ManagedObject& object) const {
    if (object.table() == nullptr || object.table()->is_partial) return object.desired;
    Desired found = *std::ranges::find_if(objects, [&](const Desired& each) {
      return each->kind == ObjectKind::Table && each->index == object.desired->index;
    });
    DesiredTable& table = found.get<DesiredTable>();
    table.foreign_keys = object.table()->foreign_keys;
    for (const Identifier& name : object.ignored_columns)
      table.columns.push_back(*object.table()->column(name));
    return found;
  }
};

/// The columns whose spent hints set free a name that the table has again.
Identifiers in_the_way(const ManagedObject& object, const TakenBack& taken) {
  Identifiers columns, pending;
  for (const Hint& hint : object.history ? object.history->hints : Hints()) {
    const ColumnPath freed = hint.freed();
    if (hint.entry != object.history->last_entry || hint.path.empty()) continue;
    if (!hint.had()) pending.push_back(hint.path.front());
    if (hint.had() && !freed.empty() && taken.object.get<DesiredTable>().field(freed) != nullptr)
      columns.push_back(hint.path.front());
  }
  std::erase_if(columns, [&](const Identifier& name) { return contains(pending, name); });
  return columns;
}

/// An undo's own hints must come after those of the change, so all of those are recorded first.
Recording make_room(DesiredTable& ours, const ManagedObject& today, const Draft& draft, const Desired& base,
                    const Written& written, bool undoing) {
  if (!undoing) {
    const Identifiers columns = in_the_way(today, *draft.taken);
    return columns.empty() ? Recording() : record_hints(ours, written, columns);
  }
  const std::size_t end = ours.history.size();
  const std::vector<Edit> restored =
      draft.base->history ? restore_hints(ours, base.get<DesiredTable>()) : std::vector<Edit>();
  Recording recording = record_hints(ours, written);
  recording.edits.insert(recording.edits.begin(), restored.begin(), restored.end());
  for (Edit& edit : recording.edits) {
    if (edit.kind == Edit::Kind::Insert) edit.path.back() = end;
  }
  return recording;
}

bool is_hint(const Edit& edit) {
  constexpr std::string_view kHints[] = {"renamed_from",    "renamed_fields", "convert",
                                         "dropped_columns", "tighten",        "accept"};
  const std::size_t depth = edit.path.front() == JsonStep("columns") ? 2 : 0;
  return depth < edit.path.size() && contains(kHints, std::get<std::string>(edit.path[depth]));
}

/// The recording's edits, but for those that the others overwrite. Then all stand or fall together.
void join_edits(std::vector<Edit>& edits, std::vector<Edit> recorded) {
  if (recorded.empty()) return;
  for (Edit& edit : edits) edit.needs_the_rest = true;
  for (Edit& edit : recorded) {
    const auto lies_in = [](const Edit& inner, const Edit& outer) {
      return outer.kind != Edit::Kind::Insert && inner.kind != Edit::Kind::Insert &&
             std::ranges::mismatch(outer.path, inner.path).in1 == outer.path.end();
    };
    if (std::ranges::any_of(edits, [&](const Edit& other) { return lies_in(edit, other); })) continue;
    // The entries of a mapping that is to go, such as `renamed_fields`, are all that it will hold.
    Strings entries;
    std::erase_if(edits, [&](const Edit& other) {
      if (!lies_in(other, edit)) return false;
      JsonWriter key;
      key.text(std::get<std::string>(other.path.back()));
      entries.push_back(key.take() + ":" + other.value);
      return true;
    });
    if (!entries.empty()) edit = {Edit::Kind::Set, edit.path, "{" + join(entries) + "}", edit.subject, true};
    edits.push_back(std::move(edit));
  }
}

std::vector<Revision> conclude(Drafts& drafts, const Estate& today, const Files& files, bool undoing) {
  std::vector<Revision> revisions;
  for (auto& [place, draft] : drafts) {
    Revision& revision = revisions.emplace_back(std::move(draft.revision));
    if (!draft.taken) continue;
    Desired ours = files.with_its_hints(today[place]);
    const Desired base = starting_point(*draft.base, undoing && !draft.only_follows);
    Recording recording;
    if (auto* table = ours.as<DesiredTable>(); table != nullptr && !draft.only_follows)
      recording = make_room(*table, today[place], draft, base, files.written, undoing);
    if (!recording.failures.empty()) {
      revision.failures.push_back("Left as it is, as its hints must be recorded first. " +
                                  recording.failures.front());
      revision.recovery.clear();
      continue;
    }
    auto [edits, conflicts] = merge_into(ours, base, *draft.taken, undoing);
    // It is undone already, and to write the hints again would make them run again.
    if (undoing && std::ranges::all_of(edits, is_hint)) edits.clear();
    if (!edits.empty()) join_edits(edits, std::move(recording.edits));
    if (undoing && !conflicts.empty()) {
      revision.failures.push_back(fmt::format(
          "Left as it is, as these have changed since the plan: {}. Revert the later change first.",
          join(conflicts)));
      revision.recovery.clear();
      continue;
    }
    revision.edits = std::move(edits);
    std::ranges::move(draft.taken->remarks, std::back_inserter(revision.remarks));
    if (!conflicts.empty())
      revision.remarks.push_back("Drift that this branch changes too is left alone: " + join(conflicts) +
                                 ".");
  }
  return revisions;
}

/// A hint that the table awaits, and that cannot be taken back, as other targets may have had it.
const Hint* due_for_good(const ManagedObject& object, const AnyDrift& drift) {
  for (const Hint& hint : object.hint_work.due) {
    if (hint.converts() && hint.computes() && !hints_must_fit(drift.get<TableDrift>()).empty()) return &hint;
    const bool changes_values =
        hint.computes() && (hint.converts() || object.settled_table()->field(hint.path) != nullptr);
    if ((hint.entry < object.history->last_entry || changes_values) && hint.kind != HintKind::Accept &&
        HintEffects(drift.get<TableDrift>()).acts(hint))
      return &hint;
  }
  return nullptr;
}

bool has_parted(const History& history, const DesiredTable& table) {
  return !hints_must_be_kept(history, table).empty() || !hints_must_be_ordered(history, table).empty() ||
         !hints_must_keep_their_order(history, table).empty();
}

void report_leftovers(Draft& draft, const PlanOptions& options) {
  const Desired table = draft.taken->tidied();
  const Neighbours none;
  const AnyDrift left = diff(table, *draft.base->reading.object, none, options);
  const auto remark = [&](const auto& difference) {
    for (const Change& change : describe(difference))
      draft.revision.failures.push_back(
          "No declaration can say what the catalog has, so a plan would still show: " + change.line());
  };
  std::ranges::for_each(left->actions, remark);
  std::ranges::for_each(left->obstacles, remark);
}

/// Delta can set a field of a struct, but not one inside an array or map.
std::string assignable(const Table& table, ColumnPath path) {
  for (std::size_t depth = 1; depth < path.size(); ++depth) {
    if (table.field({path.begin(), path.begin() + static_cast<std::ptrdiff_t>(depth)})->type.kind !=
        TypeKind::Struct)
      path.resize(depth);
  }
  return join(path, ".", [](const Identifier& part) { return backticked(part.text()); });
}

std::string recovery_of(const ObservedTable& before, const std::vector<ColumnPath>& emptied,
                        const std::string& time) {
  const std::string past = fmt::format("{} TIMESTAMP AS OF {}", before.name.sql(), sql_literal(time));
  const auto is_emptied = [&](const Identifier& name) { return contains(emptied, ColumnPath{name}); };
  if (emptied.empty() || !before.primary_key || std::ranges::any_of(before.primary_key->columns, is_emptied))
    return "SELECT * FROM " + past;
  const auto same = [](const std::string& name) { return fmt::format("now.{0} = past.{0}", name); };
  std::set<std::string> targets;
  for (const ColumnPath& path : emptied) targets.insert(assignable(before, path));
  return fmt::format(
      "MERGE INTO {} AS now USING (SELECT * FROM {}) AS past ON {} WHEN MATCHED THEN UPDATE SET {}",
      before.name.sql(), past,
      join(before.primary_key->columns, " AND ",
           [&](const Identifier& name) { return same(backticked(name.text())); }),
      join(targets, ", ", same));
}

/// Declares a dropped object again. A file that has only its name gets the rest as the plan found it.
void bring_back(Revision& revision, const Observed& was, const ObjectReport& report, const Written& written) {
  auto place = list_of(written.declarations, revision.kind).begin();
  for (std::size_t at = 0; at < revision.index; ++at) ++place;
  const Json entry = *place;
  if (!member_of(entry, "retired").given()) return;
  for (const char* key : {"retired", "accept"}) {
    if (member_of(entry, key).given()) revision.edits.push_back({Edit::Kind::Remove, {key}, "", key, true});
  }
  Desired mirror = mirror_of(was);
  if (const auto* table = was.as<ObservedTable>()) restore_history(mirror.get<DesiredTable>(), *table);
  // These may differ between environments, and the plan saw one.
  mirror->stated = mirror->stated - kAccessFacts;
  JsonWriter json;
  write_declaration(json, mirror);
  const JsonDocument whole(json.take());
  const bool is_defined = member_of(entry, "columns").given() || member_of(entry, "query").given() ||
                          member_of(entry, "body").given();
  for (const Json member : is_defined ? Json() : whole.root()) {
    const std::string key(member.key());
    if (!member_of(entry, squeezed(key)).missing()) continue;
    JsonWriter value;
    value.copy(member);
    revision.edits.push_back({Edit::Kind::Set, {key}, value.take(), key, true});
  }
  if (!is_defined && !was->grants.empty())
    revision.remarks.emplace_back(
        "Not undone: its grants and owner. Declare them as they were before it was retired.");
  if (was.as<Table>() == nullptr) return;
  const bool can_undrop = !report.recovery.empty() && report.recovery.front().starts_with("UNDROP");
  revision.remarks.emplace_back(can_undrop ? "Not undone: its rows. Undrop it in each environment before the "
                                             "next apply, which would create it empty. Run these together, "
                                             "as the first alone may leave it unguarded: " +
                                                 join(report.recovery, "; ")
                                           : "Not undone: its rows. The next apply creates it empty.");
}

void undo(Draft& draft, const Run& run, std::size_t at, const std::string& planned_at) {
  const ObjectPlan& plan = run.plans[at];
  Strings& remarks = draft.revision.remarks;
  if (run.report.objects[at].creates) {
    remarks.push_back(fmt::format(
        "Not undone: its creation. To be rid of the {}, {}.", plan.object->desired->noun(),
        traits_of(plan.object->desired->kind).is_dropped ? "retire it"
                                                         : "remove its declaration and drop it yourself"));
    // It stays, and would show its readers whatever the undo uncovers in what it reads.
    if (plan.object->query && !plan.object->desired->grants.empty()) {
      draft.base = plan.object;
      draft.taken = {plan.object->desired};
      draft.taken->object->grants.clear();
    }
    return;
  }
  draft.base = plan.object;
  if (!plan.object->earlier.empty())
    draft.revision.failures.emplace_back(
        "Not undone: the entries of its history that the plan ran before its last change.");
  const AnyDrift drift = run.estate.drift_of(*plan.object);
  draft.taken = undo_changes(*plan.object, drift, project(plan.object->reading.object, plan.script));
  for (const Hazard& hazard : run.report.objects[at].hazards) {
    if (hazard.code == HazardCode::ProtocolUpgrade)
      remarks.push_back("Not undone: the protocol upgrade for " + hazard.subject + ".");
  }
  const std::vector<ColumnPath>& emptied = draft.taken->emptied;
  if (!emptied.empty())
    remarks.push_back(
        fmt::format("Not undone: the values that {} had. A target that has not had the plan loses them too.",
                    join(emptied, ", ", [](const ColumnPath& path) { return in_quotes(dotted(path)); })));
  if (!emptied.empty() || std::ranges::any_of(drift->each<FillColumn>(), &FillColumn::observed))
    draft.revision.recovery = recovery_of(*plan.object->settled_table(), emptied, planned_at);
}

/// Plans the undo against the catalog as the run leaves it. Not every change can be made backwards.
void report_refusals(Drafts& drafts, const Run& run) {
  Snapshot after = run.estate.snapshot();
  for (auto& [key, table] : project_run(run.plans, run.work, run.estate.snapshot()))
    after.objects.insert_or_assign(key, std::move(table));
  RunInput undo{.options = run.estate.options()};
  undo.options.select = Selection();
  undo.options.block.clear();
  undo.options.elsewhere.clear();
  std::erase(undo.options.allow, HazardCode::DataExposed);
  std::map<std::string, Revision*> revisions;
  std::set<std::string> edited;
  for (auto& [place, draft] : drafts) {
    if (!draft.taken) continue;
    revisions[undo.objects.emplace_back(draft.taken->tidied())->name.key()] = &draft.revision;
    edited.insert(draft.base->desired->name.key());
  }
  for (const ManagedObject& object : run.estate.selected()) {
    if (!edited.contains(object.desired->name.key())) undo.objects.push_back(object.desired);
    const ObservedTable* table = object.reading.table();
    if (table != nullptr && table->name != object.desired->name) after.objects.erase(table->name.key());
  }
  const Run rehearsal(std::move(undo), after);
  for (const ObjectReport& table : rehearsal.report.objects) {
    for (const Failure& failure : table.failures) {
      if (revisions.contains(table.key()) && failure.phase == Phase::Planning)
        revisions.at(table.key())
            ->failures.push_back("The next plan will refuse the undo as it stands. " + failure.message);
    }
  }
}

}  // namespace

std::vector<Revision> record(std::vector<Desired> objects, const Written& written, const Selection& selection,
                             const Identifiers& columns) {
  std::vector<Revision> revisions;
  Identifiers unknown = columns;
  for (Desired& object : objects) {
    auto* table = object.as<DesiredTable>();
    if (table == nullptr || table->is_retired() || table->is_partial || !selection.holds(table->name))
      continue;
    for (const Column& column : table->columns) std::erase(unknown, column.name);
    for (const Hint& hint : hints_of(*table)) {
      if (hint.kind == HintKind::Drop) std::erase(unknown, Identifier(hint.text));
    }
    auto [edits, remarks, failures] = record_hints(*table, written, columns);
    revisions.push_back({table->name.full(), table->kind, table->index, std::move(edits), std::move(remarks),
                         std::move(failures)});
  }
  if (!unknown.empty())
    refuse_if_any({{"options",
                    {"column"},
                    "No selected table declares or drops " + in_quotes(unknown.front().text()) + "."}});
  return revisions;
}

std::vector<Revision> pull(RunInput input, const Written& written, const Snapshot& snapshot) {
  const Files files{input.objects, written};
  const Selection selection = std::exchange(input.options.select, Selection());
  const Estate today(std::move(input.objects), snapshot, input.options);
  std::optional<Estate> earlier;
  const Estate& base = input.base ? earlier.emplace(std::move(*input.base), snapshot, input.options) : today;
  Drafts drafts;
  for (std::size_t place = 0; place < today.all().size(); ++place) {
    const DesiredObject& table = *today[place].desired;
    const auto found = base.earlier_place_of(today[place].desired);
    if (!found || !selection.holds(table.name) || base[*found].deferred() || table.is_retired() ||
        base[*found].desired->is_retired())
      continue;
    const ManagedObject& object = base[*found];
    const auto fail = [&](std::string why) {
      draft_of(drafts, today, place).revision.failures.push_back(std::move(why));
    };
    if (const auto& error = object.reading.error) {
      fail("It cannot be read: " + error->exception_type + ": " + error->message);
    } else if (object.reading.absent()) {
      fail("It is not in the catalog. Run plan to see what it needs, or remove its declaration yourself.");
    } else if ((*object.reading.object)->unread.has(Lookup::Definition)) {
      fail("Its SQL is hidden from you. Pull it as its owner.");
    } else if (const AnyDrift drift = base.drift_of(object); object.is_half_changed()) {
      fail("An apply stopped half-way through changing its rows. Apply its declaration again first.");
    } else if (object.history && has_parted(*object.history, *object.table())) {
      fail("Its hints and its file have parted. Run plan, and follow the refusal first.");
    } else if (!object.earlier.empty()) {
      fail("It has not had all of its history yet. Apply its declaration first.");
    } else if (const Hint* hint = due_for_good(object, drift)) {
      fail("It has not had " + hint->display() + " yet. Apply its declaration first.");
    } else if (!drift->empty()) {
      TakenBack taken = follow_catalog(object, drift);
      // Without its hint, other targets would get the column and not its values.
      if (object.history &&
          !hints_must_be_kept(*object.history, taken.tidied().get<DesiredTable>()).empty()) {
        fail(
            "It has had a hint that its file lacks. Update the branch, or declare the column as the branch "
            "that added it does.");
        continue;
      }
      Draft& draft = draft_of(drafts, today, place);
      draft.base = &object;
      draft.taken = std::move(taken);
    }
  }
  follow_parents(drafts, today);
  for (auto& [place, draft] : drafts) {
    if (draft.taken && draft.base->reading.object != nullptr && selection.holds(draft.base->desired->name))
      report_leftovers(draft, input.options);
  }
  return conclude(drafts, today, files, false);
}

std::vector<Revision> revert(const Run& run, RunInput input, const Written& written,
                             const std::string& planned_at) {
  const Files files{input.objects, written};
  const Estate today(std::move(input.objects), run.estate.snapshot(), input.options);
  Drafts drafts;
  std::vector<Revision> undeclared;
  for (std::size_t at = 0; at < run.plans.size(); ++at) {
    const ManagedObject& object = run.estate[at];
    if (!run.report.objects[at].has_changes() || run.report.objects[at].failed()) continue;
    auto place = today.place_of(object.desired->name);
    if (!place && object.reading.object != nullptr) place = today.place_of((*object.reading.object)->name);
    if (place && today[*place].desired->kind == object.desired->kind && object.leaves()) {
      bring_back(draft_of(drafts, today, *place).revision, *object.reading.object, run.report.objects[at],
                 written);
    } else if (place && today[*place].desired->is_retired()) {
      draft_of(drafts, today, *place)
          .revision.failures.emplace_back("Left as it is, as it has been retired since the plan.");
    } else if (place && today[*place].desired->kind == object.desired->kind) {
      undo(draft_of(drafts, today, *place), run, at, planned_at);
    } else if (!run.report.objects[at].creates) {
      undeclared.push_back(
          {.name = object.desired->name.full(),
           .kind = object.desired->kind,
           .failures = {"It is not declared under this name. Check the target and its variables."}});
    }
  }
  follow_parents(drafts, today);
  report_refusals(drafts, run);
  std::vector<Revision> revisions = conclude(drafts, today, files, true);
  std::ranges::move(undeclared, std::back_inserter(revisions));
  return revisions;
}

}  // namespace delta_engine
