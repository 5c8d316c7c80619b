#include "core/run/object_planner.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/access/exposure.h"
#include "core/access/widening.h"
#include "core/checks/platform_limits.h"
#include "core/model/properties.h"
#include "core/plan/changes.h"
#include "core/plan/diff/diff.h"
#include "core/plan/diff/key_diff.h"
#include "core/plan/diff/key_succession.h"
#include "core/plan/hazards/grant_hazards.h"
#include "core/plan/hazards/guard_hazards.h"
#include "core/plan/hazards/hazards.h"
#include "core/plan/notes.h"
#include "core/plan/plain_words.h"
#include "core/plan/rows/row_script.h"
#include "core/plan/rules/access_rules.h"
#include "core/plan/rules/consent.h"
#include "core/plan/rules/row_rules.h"
#include "core/plan/sql.h"
#include "core/run/details.h"
#include "core/run/explanation.h"
#include "core/run/hints.h"
#include "core/run/key_checks.h"
#include "core/run/retirement.h"
#include "core/run/rules.h"

namespace delta_engine {
namespace {

void add_warnings(const ManagedObject& object, const Strings& statements, Strings& warnings) {
  if (object.deferred()) {
    const DesiredObject& desired = *object.desired;
    warnings.push_back(fmt::format(
        "The {} does not exist, and {} cannot create it, so it is deferred. If it should exist, check its "
        "name.",
        desired.noun(),
        traits_of(desired.kind).is_created ? fmt::format("scope {}", name_in(kScopeNames, desired.scope))
                                           : "delta-engine"));
  }
  const ObservedTable* table = object.reading.table();
  for (const auto& property : table == nullptr ? TextMap() : object.table()->properties) {
    if (table->properties.value(property.key) != kRedacted) continue;
    warnings.push_back(fmt::format("The catalog hides the value of the property {}, so it is not compared.",
                                   in_quotes(property.key)));
  }
  if (std::ranges::any_of(statements,
                          [](const std::string& statement) { return has_text(statement, "${"); })) {
    warnings.emplace_back(
        "A name holds '${', which Spark may substitute and nothing can escape. Rename it, or turn "
        "spark.sql.variable.substitute off.");
  }
}

void warn_of_tag_keys(const Actions& actions, Strings& warnings) {
  std::set<std::string> new_keys;
  for (const SetTag* set : all_of_type<SetTag>(actions)) {
    if (!set->was) new_keys.insert(set->key);
  }
  for (const SetColumnTag* set : all_of_type<SetColumnTag>(actions)) {
    if (!set->was) new_keys.insert(set->key);
  }
  for (const std::string& key : new_keys) {
    if (std::string doubt = tag_key_doubt(key); !doubt.empty()) warnings.push_back(std::move(doubt));
  }
}

// In the order of Lookup.
constexpr std::string_view kLookupPhrases[] = {"its tags",
                                               "its keys",
                                               "the options of its keys, such as RELY and TIMESERIES",
                                               "its identity, generated and default expressions",
                                               "its checks",
                                               "its location",
                                               "its definition, whose words only its owner may see"};
static_assert(std::size(kLookupPhrases) == std::size(kLookupNames));

void report_unchecked(const AnyDrift& drift, ObjectReport& report) {
  if (drift->observed.unread.empty()) return;
  const Lookups needed = needed_lookups(drift);
  for (std::size_t at = 0; at < std::size(kLookupNames); ++at) {
    if (!needed.has(static_cast<Lookup>(at)) || !drift->observed.unread.has(static_cast<Lookup>(at)))
      continue;
    report.unchecked.emplace_back(kLookupNames[at]);
    report.warnings.push_back(
        fmt::format("Unchecked: {}. The read did not get them, so they may differ from the declaration.",
                    kLookupPhrases[at]));
  }
}

void append(Strings& lines, Strings more) { std::ranges::move(more, std::back_inserter(lines)); }

/// Adds the notes that a new table starts with.
void prepare_creation(Actions& actions, const DesiredTable& table, const Conventions& conventions,
                      ObjectReport& report) {
  allow_for_platform(actions, conventions);
  split_off_clustering(actions);
  if (table.renamed_from) {
    report.warnings.push_back(
        fmt::format("{} does not exist, so renamed_from renames nothing and the table is created empty. "
                    "If it should hold data, check the former name.",
                    table.renamed_from->full()));
  }
}

/// Adds the notes that go with a table's changes.
void prepare_change(TableDrift& drift, const ObjectPlan& plan, ObjectReport& report) {
  if (!drift.options.stamp) append(report.warnings, hand_on_keys(drift));
  review_hints(drift, *plan.object, report);
  if (drift.desired.scope == Scope::Full) leave_hint_notes(drift, plan.object->hint_work);
  append(report.warnings, lost_key_options(drift));
  append(report.warnings, warnings_on_values(drift));
}

/// Sorts the changes, and turns them into the actions that run.
void write_script(const Estate& estate, ObjectPlan& plan) {
  const ManagedObject& object = *plan.object;
  const ObservedTable* table = object.settled_table();
  sort_actions(plan.changes, estate.options().keeps_column_order);
  if (object.table() != nullptr) name_clashing_keys(plan.changes, *object.table(), table, estate.options());
  plan.script =
      table == nullptr
          ? plan.changes
          : row_script({*object.table(), *table, estate.neighbours(), estate.options(), plan.changes},
                       object.interruption && !object.caught_up ? object.interruption->settling : Actions());
}

Purpose purpose_of(std::span<const Action> group) {
  for (const Action& action : group) {
    if (is_any<UpdateRows>(action)) return Purpose::Rows;
    if (const auto* note = std::get_if<Note>(&action); note != nullptr && note->is_of_fill)
      return Purpose::FillNote;
    if (const auto* add = std::get_if<AddColumn>(&action); add != nullptr && add->is_for_rewrite)
      return Purpose::Claim;
    if (!is_any<AddColumn, RenameColumn, DropColumn>(action)) continue;
    for (const std::string& name : names_in(action)) {
      if (is_work_column(Identifier(name))) return Purpose::WorkColumn;
    }
  }
  return is_any<Note>(group.front()) ? Purpose::Note : Purpose::Change;
}

void write_statements(const Estate& estate, ObjectPlan& plan) {
  const DesiredObject& desired = *plan.object->desired;
  const Observed* observed = plan.object->reading.object;
  const ObservedTable* table = plan.object->reading.table();
  Subject subject{desired.kind, observed == nullptr ? desired.name : (*observed)->name,
                  table != nullptr && table->is_streaming(), estate.snapshot().cannot};
  std::size_t done = 0;
  for (const auto group : group_actions(plan.script, estate.options().merges_statements,
                                        subject.streaming || desired.kind != ObjectKind::Table)) {
    plan.statements.push_back({compile(group, subject), purpose_of(group), done += group.size()});
    if (is_any<RenameTable>(group.front())) subject.name = desired.name;
  }
}

/// A fill, a conversion and the drop of what they read each take several statements.
bool brings_about(const Action& step, HazardCode code) {
  if (code == HazardCode::DataLoss) return is_any<Drop, DropColumn>(step);
  if (code == HazardCode::RewritesRows) return is_any<UpdateRows>(step);
  return code != HazardCode::BreaksReaders || !is_any<AddColumn, UpdateRows>(step);
}

/// Tells each hazard which change raises it, and which statement brings it about.
void place_hazards(const ObjectPlan& plan, ObjectReport& report) {
  if (report.hazards.empty()) return;
  std::map<ActionId, std::size_t> changes;
  for (const Change& change : report.shown_changes())
    changes.emplace(change.action, static_cast<std::size_t>(&change - report.shown_changes().data()));
  std::multimap<ActionId, std::pair<const Action*, std::size_t>> steps;
  for (std::size_t place = 0; place < plan.statements.size(); ++place) {
    for (const Action& step : plan.actions_of(place, place + 1))
      steps.emplace(step.id, std::pair(&step, place));
  }
  for (Hazard& hazard : report.hazards) {
    if (hazard.action == 0) {
      if (!plan.statements.empty()) hazard.statement_index = 0;
      continue;
    }
    if (changes.contains(hazard.action)) hazard.change_index = changes.at(hazard.action);
    for (auto [step, end] = steps.equal_range(hazard.action); step != end && !hazard.statement_index;
         ++step) {
      if (brings_about(*step->second.first, hazard.code)) hazard.statement_index = step->second.second;
    }
  }
}

}  // namespace

ObjectReport ObjectPlanner::plan(Place place, ObjectPlan& plan) {
  const ManagedObject& object = *plan.object;
  const ObjectId& name = object.desired->name;
  ObjectReport report{
      .kind = object.desired->kind,
      .name = name.full(),
      .deferred = object.deferred(),
      .failures = estate_.options().stamp ? std::vector<Failure>() : check_keys(estate_, object)};
  if (const auto& error = object.reading.error) {
    report.failures.push_back(
        backend_failure(Phase::Read, "The read failed", error->exception_type, error->message));
    if (error->exception_type == kSchemaNotFound && !estate_.place_of(name.schema_name()))
      report.failures.back().message +=
          fmt::format(" To have it created, declare it and select it: schemas: [{{ catalog: {}, name: {} }}]",
                      yaml_scalar(name.catalog), yaml_scalar(name.schema));
  } else if (!report.deferred && (object.desired->is_retired() && !estate_.options().stamp
                                      ? retire(place, plan, report)
                                      : accept_rounds(place, plan, report))) {
    write_statements(estate_, plan);
    for (const Statement& statement : plan.statements) report.statements.push_back(statement.sql);
    explain_statements(estate_, plan, report);
    warn_of_tag_keys(plan.changes, report.warnings);
    append(report.warnings, views_left_behind(estate_, place, plan.changes));
    append(report.warnings, owner_warnings(plan.changes, *object.desired, estate_.neighbours()));
  }
  add_warnings(object, report.statements, report.warnings);
  place_hazards(plan, report);
  return report;
}

bool ObjectPlanner::retire(Place place, ObjectPlan& plan, ObjectReport& report) {
  const ManagedObject& object = *plan.object;
  if (object.leaves()) {
    plan.changes.emplace_back(Drop{object.reading.object}).id = 1;
    report.changes = describe_plainly(plan.changes.front(), object.reading.object);
    report.changes.front().action = 1;
    report.hazards =
        find_hazards(*object.desired, plan.changes, nullptr, estate_.neighbours(), estate_.options());
    std::ranges::move(retirement_hazards(estate_, object), std::back_inserter(report.hazards));
    sort_by(report.hazards, &Hazard::code);
  }
  append(report.warnings, retirement_warnings(object));
  report.planned = judge(Round::Retirement, {estate_, place, plan, report, nullptr, nullptr, report.hazards});
  if (!report.planned) {
    report.rejected_changes = std::exchange(report.changes, {});
  } else if (object.leaves()) {
    list_consents(estate_, plan, nullptr, report.hazards, report);
    plan.script = plan.changes;
    report.recovery = statements_to_recover(estate_, object);
    report.drops = true;
  }
  return report.planned;
}

bool ObjectPlanner::accept_rounds(Place place, ObjectPlan& plan, ObjectReport& report) {
  ActionId last_id = 0;
  Actions script;
  bool is_accepted = true;
  const auto add = [&](ObjectPlan& round) {
    is_accepted = accept(place, round, report, last_id) && is_accepted;
    script.insert(script.end(), round.script.begin(), round.script.end());
  };
  for (const ManagedObject& round : plan.object->earlier) add(plan.earlier.emplace_back(ObjectPlan{&round}));
  add(plan);
  sort_by(script, stage_of);
  close_before_opening(script);
  plan.script = is_accepted ? std::move(script) : Actions();
  report.planned = is_accepted;
  if (!is_accepted) {
    report.rejected_changes = std::exchange(report.changes, {});
    keep_advice_safe(estate_, plan, report);
  } else if (plan.object->interruption) {
    report.changes.push_back({ChangeKind::Table,
                              Operation::Change,
                              std::string(kWorkColumns),
                              {"— clears up after an apply that was interrupted"}});
  } else if (report.changes.empty() && !plan.script.empty()) {
    report.changes.push_back(
        {ChangeKind::Table,
         Operation::Change,
         "notes",
         {estate_.options().stamp ? "— it counts as having had the hints of its file, and no others"
                                  : "— finishes an apply that was interrupted"}});
  }
  return is_accepted;
}

bool ObjectPlanner::accept(Place place, ObjectPlan& plan, ObjectReport& report, ActionId& last_id) {
  const ManagedObject& object = *plan.object;
  std::optional<AnyDrift> drift;
  if (object.settled() != nullptr) drift.emplace(estate_.drift_of(object));
  auto* table_drift = drift ? drift->as<TableDrift>() : nullptr;
  if (table_drift != nullptr) prepare_change(*table_drift, plan, report);
  if (drift) views_.follow(place, **drift);
  plan.changes = drift ? (*drift)->actions : creation(object.desired);
  if (!drift) views_.follow(place, std::get<Create>(plan.changes.front()));
  if (!drift && object.table() != nullptr)
    prepare_creation(plan.changes, *object.table(), estate_.options(), report);
  for (Action& action : plan.changes) action.id = ++last_id;
  std::vector<Hazard> hazards =
      find_hazards(*object.desired, plan.changes, table_drift, estate_.neighbours(), estate_.options());
  for (const Action& action : plan.changes) {
    if (!is_any<SetQuery, ReplaceFunction, RenameTable>(action) || !opens(action, object) ||
        object.desired->scope != Scope::Full)
      continue;
    if (!sight_) sight_.emplace(estate_);
    std::ranges::move(unnamed_grants(*sight_, place, action), std::back_inserter(hazards));
    if (!is_any<RenameTable>(action))
      std::ranges::move(widening_hazards(*sight_, place, action), std::back_inserter(hazards));
  }
  if (drift) std::ranges::move(guard_hazards(*drift, plan.changes), std::back_inserter(hazards));
  if (&object == &estate_[place]) plan.acceptances(estate_).leave_notes(hazards, plan.changes);
  for (Action& note : plan.changes) note.id = note.id == 0 ? ++last_id : note.id;
  report.hazards.insert(report.hazards.end(), hazards.begin(), hazards.end());
  sort_by(report.hazards, &Hazard::code);
  list_consents(estate_, plan, table_drift, hazards, report);
  if (drift) {
    append(report.warnings, (*drift)->warnings);
    report_unchecked(*drift, report);
    if (&object == &estate_[place]) review_acceptances(object, **drift, report);
  }

  const Case subject{estate_, place, plan, report, drift ? &*drift : nullptr, &key_names_, hazards};
  bool is_accepted = judge(estate_.options().stamp ? Round::Stamp : Round::Laws, subject);
  if (is_accepted && (!drift || !(*drift)->empty() || object.interruption)) {
    is_accepted = judge(Round::Safety, subject);
    if (is_accepted) write_script(estate_, plan);
    is_accepted = is_accepted && judge(Round::Script, subject) && judge(Round::Forecasts, subject);
  }

  for (const Action& action : plan.changes) {
    for (Change& change : describe_plainly(action, object.settled()))
      report.changes.emplace_back(std::move(change)).action = action.id;
  }
  if (!is_accepted) {
    for (const Obstacle& obstacle : drift ? (*drift)->obstacles : std::vector<Obstacle>())
      report.changes.push_back(describe(obstacle).front());
    return false;
  }

  report.creates = !drift;
  if (object.table() == nullptr || plan.changes.empty()) return true;
  key_names_.claim(*object.table(), object.settled_table(), plan.changes);
  // Of a mask that is not declared. One that is has been judged by `PolicyConflict`.
  for (const Violation& conflict :
       policies_must_be_possible(*object.table(), object.settled_table(), plan.changes))
    report.warnings.push_back("The apply is likely to fail. " + conflict.message);
  return true;
}

}  // namespace delta_engine
