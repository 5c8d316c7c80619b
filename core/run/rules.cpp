#include "core/run/rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <variant>

#include "core/graph/link_rules.h"
#include "core/graph/view_follower.h"
#include "core/plan/history/divergence.h"
#include "core/plan/rules/access_rules.h"
#include "core/plan/rules/caller_rules.h"
#include "core/plan/rules/column_rules.h"
#include "core/plan/rules/column_use.h"
#include "core/plan/rules/consent.h"
#include "core/plan/rules/guard_rules.h"
#include "core/plan/rules/laws.h"
#include "core/plan/rules/property_rules.h"
#include "core/plan/rules/row_rules.h"
#include "core/plan/rules/table_rules.h"
#include "core/plan/rules/value_rules.h"
#include "core/run/careful_order.h"
#include "core/run/hints.h"
#include "core/run/probes.h"
#include "core/run/retirement.h"

namespace delta_engine {
namespace {

constexpr std::string_view kRulesOnHints[] = {"HintDoesNotFit", "ConvertIgnoresColumn",
                                              "RowsCannotBeRewritten"};

/// What a refusal asks for belongs with the hint, which may not be beside its column any more.
void place_in_history(const ManagedObject& round, const ManagedObject& last, Violation& violation) {
  for (const Hint& hint : round.hint_work.due) {
    if (!(hint.computes() || hint.converts()) || hint.entry == last.history->last_entry ||
        !hint.is_on(Identifier(violation.subject)))
      continue;
    violation.message = fmt::format(
        "In entry {} of history: {} — Edit the column in that entry, and keep its expression if another "
        "target has had it.",
        hint.entry + 1, violation.message);
    return;
  }
}

Violations hazards_need_consent(const Case& subject) {
  return blocked_hazards_need_consent(subject.plan.acceptances(subject.estate), subject.hazards,
                                      subject.plan.object->desired->noun(), subject.estate.options());
}

Violations policy_lines_must_stay(const Case& subject) {
  const ManagedObject& object = *subject.plan.object;
  if (object.table() == nullptr || subject.plan.at_base == nullptr) return {};
  Kinship kinship = object.history ? object.history->kinship : Kinship();
  kinship.add(hints_of(*object.table()));
  return policies_of_base_must_be_declared(*object.table(), *subject.plan.at_base->table(), kinship);
}

Violations must_be_finishable(const Case& subject) {
  const ManagedObject& object = *subject.plan.object;
  return object.caught_up ? Violations() : change_must_be_finishable(object.interruption.operator->());
}

Violations rename_must_be_taken_back(const Case& subject) {
  return subject.drift == nullptr
             ? table_rename_must_be_taken_back(subject.plan.renamed_to, subject.estate.snapshot())
             : Violations();
}

Violations stamp_needs_a_table(const Case& subject) {
  if (subject.drift != nullptr && subject.drift->as<TableDrift>() != nullptr &&
      subject.drift->get<TableDrift>().desired.scope == Scope::Full)
    return {};
  return {{"",
           "Only a table that exists, and has scope full, can be stamped. A new table has had all of its "
           "hints."}};
}

template <Actions ObjectPlan::* actions>
Violations backend_must_take(const Case& subject) {
  return backend_must_be_able(subject.plan.*actions, subject.report.kind, subject.estate.snapshot().cannot);
}

Violations declared_policies_must_be_possible(const Case& subject) {
  const ManagedObject& object = *subject.plan.object;
  if (policies_of(object.desired).empty()) return {};
  return policies_must_be_possible(*object.table(), object.settled_table(), subject.plan.changes);
}

template <auto check>
Violations properties_must_fit(const Case& subject) {
  const ManagedObject& object = *subject.plan.object;
  if (object.table() == nullptr || object.desired->scope != Scope::Full || subject.plan.changes.empty())
    return {};
  return check(*object.table(), object.settled_table(), subject.plan.changes, subject.estate.options());
}

template <bool with_unnamed>
Violations key_names_must_be_free(const Case& subject) {
  const ManagedObject& object = *subject.plan.object;
  return object.table() == nullptr ? Violations()
                                   : subject.key_names->clashes(*object.table(), object.settled_table(),
                                                                subject.plan.changes, with_unnamed);
}

Violations caller_must_finish(const Case& subject) {
  const Caller* caller = subject.estate.neighbours().caller;
  const ManagedObject& object = *subject.plan.object;
  if (caller == nullptr) return {};
  const ObjectId& live =
      object.reading.object == nullptr ? object.desired->name : (*object.reading.object)->name;
  Violations violations = caller_must_be_able(*caller, live, object.desired->kind, subject.plan.script);
  if (!caller->is_read_only) return violations;
  for (Violation& violation : violations) subject.report.warnings.push_back(std::move(violation.message));
  return {};
}

Violations counts_need_policies(const Case& subject) {
  return policies_must_be_known(*subject.plan.object->reading.table());
}

Violations rows_must_be_counted(const Case& subject) {
  return probe_must_answer(*subject.plan.probe, *subject.counts);
}

Violations counted_rows_must_fit(const Case& subject) {
  const ManagedObject& last = *subject.plan.object;
  Violations violations;
  for (const Probe& probe : subject.report.probes) {
    if (!probe.fails) continue;
    const ManagedObject& round = probe.round == 0 ? last : last.earlier[probe.round - 1];
    place_in_history(round, last, violations.emplace_back(Violation{probe.subject, refusal_of(probe)}));
  }
  return violations;
}

Violations plan_must_converge(const Case& subject) {
  return {{"",
           "A rehearsal of this plan did not bring the table in sync, so nothing runs. This is a defect in "
           "delta-engine: please report it with the declaration and a snapshot.",
           *subject.left_by_rehearsal}};
}

Violations data_must_stay_hidden(const Case& subject) {
  const auto& cause = subject.stoppage->cause;
  return {
      {cause ? subject.estate[*cause].desired->name.full() : "", subject.stoppage->explain(subject.estate)}};
}

/// What a rule takes says what it binds: any object that is present, a table that is present, or every
/// object.
using OfDrift = Violations (*)(const Drift&);
using OfTable = Violations (*)(const TableDrift&);
using OfHistory = Violations (*)(const History&, const DesiredTable&);
using OfLinks = Violations (*)(const Estate&, Place, const Actions&);
using OfCase = Violations (*)(const Case&);

struct Rule {
  Round round;
  std::string_view name;
  std::variant<OfDrift, OfTable, OfHistory, OfLinks, OfCase> find;
};

// Failures are reported in this order.
constexpr Rule kRules[] = {
    {Round::Stamp, "NothingToStamp", stamp_needs_a_table},
    {Round::Retirement, "StillInUse", retired_must_be_unused},
    {Round::Retirement, "MayBeAnotherObject", retired_must_be_the_same},
    {Round::Retirement, "HazardNotAccepted", hazards_need_consent},
    {Round::Retirement, "DataLossNotAccepted", lasting_loss_needs_consent},
    {Round::Laws, "ColumnSpellingMustMatchCatalog", spelling_must_match},
    {Round::Laws, "StreamingTableAnnotationsOnly", streaming_takes_only_annotations},
    {Round::Laws, "AccessNotRead", access_must_be_read},
    {Round::Laws, "UnmanagedAspectDrift", unmanaged_aspects_must_mirror},
    {Round::Laws, "PolicyMustBeDeclared", policy_lines_must_stay},
    {Round::Laws, "HintMissing", hints_must_be_kept},
    {Round::Laws, "HintsUnordered", hints_must_be_ordered},
    {Round::Laws, "HintsOutOfOrder", hints_must_keep_their_order},
    {Round::Laws, "HintDoesNotFit", hints_must_fit},
    {Round::Safety, "NonNullableColumnAdd", added_column_must_be_nullable},
    {Round::Safety, "NullabilityTighteningOnExistingColumn", column_must_stay_nullable},
    {Round::Safety, "NonWideningColumnTypeChange", type_must_widen},
    {Round::Safety, "TypeWideningRequiredForTypeChange", widening_must_be_declared},
    {Round::Safety, "PartitioningChangeNotSupported", partitioning_is_fixed},
    {Round::Safety, "PropertyTransitionNotSupported", column_mapping_only_turns_on},
    {Round::Safety, "PropertyMustBeDeclared", property_must_be_declared},
    {Round::Safety, "ColumnMappingRequiredForDrop", drop_needs_column_mapping},
    {Round::Safety, "AmbiguousColumnRename", rename_must_be_clear},
    {Round::Safety, "PrimaryKeyReferencedByForeignKeys", referenced_key_must_stay},
    {Round::Safety, "AmbiguousTableRename", table_rename_must_be_clear},
    {Round::Safety, "LocationChangeNotSupported", location_is_fixed},
    {Round::Safety, "IdentityColumnChangeNotSupported", identity_is_fixed},
    {Round::Safety, "GeneratedColumnChangeNotSupported", generation_is_fixed},
    {Round::Safety, "ParameterChangeNotSupported", parameters_are_fixed},
    {Round::Safety, "ColumnInUse", used_column_must_stay},
    {Round::Safety, "PoliciesNotRead", policies_must_be_read},
    {Round::Safety, "RowsCannotBeRewritten", rows_must_be_writable},
    {Round::Safety, "ConvertIgnoresColumn", convert_must_read_its_column},
    {Round::Safety, "ChangeFeedReservedColumn", change_feed_needs_its_names},
    {Round::Safety, "NestedCharColumnAtRisk", nested_char_must_be_left_alone},
    {Round::Safety, "NameWouldBeSubstituted", name_must_survive_substitution},
    {Round::Safety, "PolicyMustBeDeclared", live_policies_must_be_declared},
    {Round::Safety, "CallerLockedOut", caller_must_stay_in},
    {Round::Safety, "HazardNotAccepted", hazards_need_consent},
    {Round::Safety, "DataLossNotAccepted", data_loss_needs_consent},
    {Round::Safety, "RenameReverted", rename_must_be_taken_back},
    {Round::Safety, "UnfinishedChange", must_be_finishable},
    {Round::Safety, "PolicyDoesNotFit", policies_must_fit},
    {Round::Safety, "StillNamedByQuery", named_parts_must_stay},
    {Round::Safety, "ViewColumnListLost", view_must_keep_its_names},
    {Round::Safety, "NameMustBeFull", names_must_be_full},
    {Round::Safety, "DependencyCycle", needs_must_not_circle},
    {Round::Safety, "NotSupportedByBackend", backend_must_take<&ObjectPlan::changes>},
    {Round::Script, "NotSupportedByBackend", backend_must_take<&ObjectPlan::script>},
    {Round::Script, "CallerCannotFinish", caller_must_finish},
    {Round::Script, "PolicyConflict", declared_policies_must_be_possible},
    {Round::Script, "PolicyConflict", guards_must_not_clash},
    {Round::Script, "PropertyConflict", properties_must_fit<properties_must_agree>},
    {Round::Script, "ConstraintNameTaken", key_names_must_be_free<false>},
    {Round::Forecasts, "PropertyConflict", properties_must_fit<retention_and_statistics_must_last>},
    {Round::Forecasts, "ConstraintNameTaken", key_names_must_be_free<true>},
    {Round::Counts, "PoliciesNotRead", counts_need_policies},
    {Round::Counts, "ProbeFailed", rows_must_be_counted},
    {Round::Counts, "RowsDoNotFit", counted_rows_must_fit},
    {Round::Rehearsal, "PlanDoesNotConverge", plan_must_converge},
    {Round::Exposure, "WouldExposeData", data_must_stay_hidden},
};

}  // namespace

bool judge(Round round, const Case& subject) {
  const auto* table = subject.drift == nullptr ? nullptr : subject.drift->as<TableDrift>();
  const ManagedObject& object = *subject.plan.object;
  const Overloaded ask{
      [&](OfDrift find) { return subject.drift == nullptr ? Violations() : find(**subject.drift); },
      [&](OfTable find) { return table == nullptr ? Violations() : find(*table); },
      [&](OfHistory find) { return object.history ? find(*object.history, *object.table()) : Violations(); },
      // Other objects are declared for the table as it ends up, and not for an earlier round.
      [&](OfLinks find) {
        return &object == &subject.estate[subject.place]
                   ? find(subject.estate, subject.place, subject.plan.changes)
                   : Violations();
      },
      [&](OfCase find) { return find(subject); }};

  bool passed = true;
  for (const Rule& rule : kRules) {
    for (Violation& violation : rule.round == round ? std::visit(ask, rule.find) : Violations()) {
      if (round == Round::Forecasts && !subject.estate.options().heeds_forecasts) {
        subject.report.warnings.push_back("The apply will fail. " + violation.message);
        continue;
      }
      passed = false;
      if (contains(kRulesOnHints, rule.name))
        place_in_history(object, subject.estate[subject.place], violation);
      subject.report.failures.push_back({.phase = Phase::Planning,
                                         .code = std::string(rule.name),
                                         .message = std::move(violation.message),
                                         .subject = violation.subject,
                                         .details = std::move(violation.details),
                                         .origin = subject.report.origin_of_changes(violation.subject)});
    }
  }
  return passed;
}

std::vector<std::string_view> rule_names() {
  std::vector<std::string_view> names;
  for (const Rule& rule : kRules) {
    if (!contains(names, rule.name)) names.push_back(rule.name);
  }
  return names;
}

}  // namespace delta_engine
