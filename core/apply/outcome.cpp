#include "core/apply/outcome.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "core/apply/settle.h"
#include "core/plan/plain_words.h"
#include "core/plan/rows/conversion.h"
#include "core/run/blocking.h"

namespace delta_engine {
namespace {

HazardOutcome hazard_outcome(const ObjectReport& object, const Hazard& hazard) {
  // Without a known statement, it is certain only once all of them have run, or if none has.
  const std::size_t last = std::max<std::size_t>(object.statements.size(), 1) - 1;
  if (outcome_of(object, hazard.statement_index.value_or(last)) == StatementOutcome::Ran)
    return HazardOutcome::Happened;
  return outcome_of(object, hazard.statement_index.value_or(0)) <= StatementOutcome::MayHaveRun
             ? HazardOutcome::MayHaveHappened
             : HazardOutcome::DidNotHappen;
}

/// What to know of a object that stops before the statement at `next`, in the middle of a fill or a
/// conversion.
std::string_view half_way_warning(const ObjectReport& object, std::span<const Purpose> purposes,
                                  std::size_t next, bool may_have_run) {
  const auto ran = purposes.first(may_have_run ? next + 1 : next);
  const auto left = purposes.subspan(next);
  const bool resumes = std::ranges::count(object.changes, kWorkColumns, &Change::subject) > 0;
  if (contains(left, Purpose::WorkColumn) &&
      (resumes || contains(ran, Purpose::WorkColumn) || contains(ran, Purpose::Claim)))
    return " The table is half-changed until the next apply finishes the job: it has work columns, and it "
           "can "
           "refuse writes and queries that name a converted or replaced column. Plan and apply again soon.";
  if (contains(left, Purpose::FillNote) && contains(ran, Purpose::FillNote))
    return " The table is half-changed until the next apply finishes the job: a new column may lack its "
           "values.";
  return {};
}

Failure execution_failure(const ObjectReport& object, std::span<const Purpose> purposes,
                          const Outcome& outcome, const std::string& type) {
  const std::size_t total = object.statements.size();
  const std::size_t index = std::min(outcome.applied, total - 1);
  std::string lead = fmt::format("Statement {} of {} failed", index + 1, total);
  if (stops_before_the_statement(type))
    lead = fmt::format("Statement {} of {} did not run", index + 1, total);
  if (outcome.applied >= total) lead = "Every statement ran";
  if (type == kOutcomeUnknown) lead = fmt::format("Statement {} of {} may have run", index + 1, total);
  Failure failure = backend_failure(Phase::Execution, lead, type, outcome.message);
  if (outcome.applied < purposes.size())
    failure.message += half_way_warning(object, purposes, index, type == kOutcomeUnknown);
  failure.statement_index = index;
  failure.sql = object.statements[index];
  failure.origin = object.origin_of_changes();
  return failure;
}

/// Fails each object that did not get to its end only as one of its steps waited for another object's.
/// Grants, owners and what can reveal data wait for more than their object needs.
void blame_waits(Report& report, const std::map<std::string, ObjectReport*>& by_key) {
  // For each step that did not succeed, the object whose statement failed.
  std::vector<const ObjectReport*> causes(report.steps.size());
  std::map<const ObjectReport*, std::size_t> reached;
  for (std::size_t at = 0; at < causes.size(); ++at) {
    const Step& step = report.steps[at];
    ObjectReport& object = *by_key.at(step.key());
    for (const std::size_t earlier : step.waits_for) {
      if (causes[at] == nullptr) causes[at] = causes.at(earlier);
    }
    reached[&object] += step.statements.size();
    if (step.statements.empty() || reached[&object] <= object.applied.value_or(0)) continue;
    if (object.failed_in(Phase::Execution)) causes[at] = &object;
    if (causes[at] != nullptr && !object.failed())
      object.failures.push_back(
          waits_for(kHeldBack, *causes[at],
                    fmt::format("The rest of its statements were held back, as they wait for {}, which "
                                "failed. Mend that, and apply again.",
                                causes[at]->name)));
  }
}

/// Marks the changes of an object that stopped part of the way, and says what it lacks meanwhile.
void say_what_is_left(ObjectReport& object) {
  const ChangeState state = object.state(false);
  if (state != ChangeState::PartiallyApplied && state != ChangeState::OutcomeUnknown) return;
  Strings missing, doubtful;
  for (Change& change : object.changes) {
    const auto own = outcome_of(object, change.statement_index.value_or(object.statements.size() - 1));
    const auto taking = outcome_of(object, change.restores_index.value_or(SIZE_MAX));
    const bool is_taken = taking <= StatementOutcome::MayHaveRun;
    std::string words = in_plain_words(change);
    const bool is_kept = !change.phrases.empty() && change.phrases.back() == kKept;
    if (own == StatementOutcome::Ran || (is_kept && !is_taken)) continue;
    // Whoever replaced a function may have been its owner all along.
    const bool is_sure = !(is_kept && change.subject == "owner") && own != StatementOutcome::MayHaveRun &&
                         taking != StatementOutcome::MayHaveRun;
    const std::string mark = is_taken ? (is_sure ? "(missing now)" : "(may be missing now)")
                                      : (is_sure ? "(not done)" : "(may be done)");
    if (is_kept && words.ends_with(kKept)) words = trimmed(words.substr(0, words.size() - kKept.size()));
    if (is_kept) change.phrases.back() = mark;
    if (is_taken) (is_sure ? missing : doubtful).push_back(words);
    change.plain = words.append(" ").append(mark);
  }
  if (!object.failed()) return;
  std::string& message = object.failures.back().message;
  if (!missing.empty()) message += " Missing until the next apply: " + some_of(missing) + ".";
  if (!doubtful.empty()) message += " Perhaps missing until the next apply: " + some_of(doubtful) + ".";
}

/// Rows lose nothing by a drop or a fill that never ran.
void forget_avoided_losses(ObjectReport& object) {
  std::erase_if(object.probes, [&](const Probe& probe) {
    const HazardCode code =
        probe.kind == ProbeKind::Dropped ? HazardCode::DataLoss : HazardCode::RewritesRows;
    return (probe.kind == ProbeKind::Dropped || probe.kind == ProbeKind::Lost) && !probe.fails &&
           std::ranges::none_of(object.hazards, [&](const Hazard& hazard) {
             return hazard.code == code && hazard.subject == probe.subject &&
                    hazard.outcome != HazardOutcome::DidNotHappen;
           });
  });
}

}  // namespace

StatementOutcome outcome_of(const ObjectReport& object, std::size_t place) {
  if (place < object.applied.value_or(0)) return StatementOutcome::Ran;
  const auto failure = std::ranges::find(object.failures, Phase::Execution, &Failure::phase);
  if (failure == object.failures.end() || failure->statement_index != place ||
      stops_before_the_statement(failure->code))
    return StatementOutcome::NotRun;
  return failure->code == kOutcomeUnknown ? StatementOutcome::MayHaveRun : StatementOutcome::Failed;
}

void conclude(Report& report, const std::vector<Outcome>& outcomes) {
  report.dry_run = false;
  report.gains.clear();
  std::map<std::string, ObjectReport*> by_key;
  for (ObjectReport& object : report.objects) by_key[object.key()] = &object;
  std::map<std::string, std::vector<Purpose>> purposes;
  for (const Step& step : report.steps)
    std::ranges::copy(step.purposes, std::back_inserter(purposes[step.key()]));
  for (const Outcome& outcome : outcomes) {
    const auto found = by_key.find(outcome.object);
    if (found == by_key.end() || found->second->statements.empty()) continue;
    ObjectReport& object = *found->second;
    object.applied = std::min(outcome.applied, object.statements.size());
    object.version_before = outcome.version_before;
    object.warnings.insert(object.warnings.end(), outcome.warnings.begin(), outcome.warnings.end());
    // What was held back is known to be left.
    if (outcome.exception_type && !(object.failed() && outcome.exception_type == "NOT_IN_SYNC"))
      object.failures.push_back(
          execution_failure(object, purposes[outcome.object], outcome, *outcome.exception_type));
  }
  block_dependents(report);
  blame_waits(report, by_key);
  for (ObjectReport& object : report.objects) {
    for (Hazard& hazard : object.hazards) hazard.outcome = hazard_outcome(object, hazard);
    say_what_is_left(object);
    forget_avoided_losses(object);
  }
}

void mark_done(Report& report) {
  report.steps.clear();
  report.gains.clear();
  for (ObjectReport& object : report.objects) {
    if (object.failed() || !object.has_changes()) continue;
    object = {.kind = object.kind, .name = std::move(object.name), .planned = true};
  }
}

Report expected_report(Report planned, const Report& ran) {
  if (ran.dry_run) return planned;
  if (std::ranges::none_of(ran.objects, &ObjectReport::has_changes)) mark_done(planned);
  std::vector<Outcome> outcomes;
  for (const ObjectReport& object : ran.objects) {
    const auto failure = std::ranges::find(object.failures, Phase::Execution, &Failure::phase);
    if (failure != object.failures.end()) {
      outcomes.push_back({object.key(), object.applied.value_or(0), failure->code, failure->diagnostic});
    } else if (object.applied) {
      outcomes.push_back({object.key(), *object.applied});
    } else {
      continue;
    }
    outcomes.back().version_before = object.version_before;
  }
  conclude(planned, outcomes);
  return planned;
}

}  // namespace delta_engine
