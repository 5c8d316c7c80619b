#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/graph.h"
#include "core/model/impact.h"
#include "core/plan/records.h"
#include "core/text/text_map.h"

namespace delta_engine {

/// A failure that quotes the backend: its first lines in the message, and all of it as the diagnostic.
Failure backend_failure(Phase phase, std::string_view lead, const std::string& exception_type,
                        const std::string& text);

inline constexpr std::string_view kOutcomeUnknown = "OUTCOME_UNKNOWN";
inline constexpr std::string_view kBlocked = "BLOCKED_BY_FAILED_DEPENDENCY";
inline constexpr std::string_view kHeldBack = "HELD_BACK";

enum class ChangeState : std::uint8_t {
  Applied,
  PartiallyApplied,
  OutcomeUnknown,
  NotApplied,
  Planned,
  Unchanged,
  Deferred,
  NotPlanned
};
inline constexpr std::string_view kChangeStateNames[] = {
    "applied", "partially applied", "outcome unknown", "not applied",
    "planned", "unchanged",         "deferred",        "not planned"};

enum class ProbeKind : std::uint8_t { Nulls, Check, Conversion, Duplicates, Orphans, Dropped, Lost, Zone };
inline constexpr std::string_view kProbeKindNames[] = {"nulls",   "check",   "conversion", "duplicates",
                                                       "orphans", "dropped", "lost",       "zone"};

/// How many of a table's rows a step would fail on, or lose.
struct Probe {
  ProbeKind kind;
  std::string subject;
  std::int64_t count = 0, total = 0;
  bool fails = false;
  std::string message;
  /// Of an earlier round, from 1.
  std::size_t round = 0;
};

/// The one row that a table's probe gave, or the class of its error. A message could quote a row's values.
struct ProbeAnswer {
  TextMap counts;
  std::string error;
};
/// By table.
using ProbeAnswers = std::map<std::string, ProbeAnswer>;

struct ObjectReport {
  ObjectKind kind = ObjectKind::Table;
  std::string name;
  /// Whether a plan was accepted, be it empty.
  bool planned = false;
  bool deferred = false;
  bool creates = false;
  std::vector<Change> changes;
  std::vector<Change> rejected_changes;
  Strings statements;
  /// What each statement does, in plain words. Neighbours that have the same words are one step.
  Strings statement_texts;
  /// A line for each kind of consent that the plan uses.
  Strings consents;
  std::vector<Failure> failures;
  std::vector<Hazard> hazards;
  Strings warnings;
  /// A line for each hint that does nothing on this target.
  Strings spent_hints;
  /// The kinds of fact that the plan needed and the snapshot lacks.
  Strings unchecked;

  /// How many statements ran, if any was attempted.
  std::optional<std::size_t> applied;
  std::vector<Probe> probes;
  std::optional<std::int64_t> version_before;
  /// Of one that is dropped: the statements that bring it back.
  Strings recovery;
  bool drops = false;

  const std::vector<Change>& shown_changes() const { return planned ? changes : rejected_changes; }
  std::string key() const { return ObjectId::key_of(name, traits_of(kind).form); }
  bool has_changes() const { return !statements.empty() || is_held_back(); }
  bool failed() const { return !failures.empty(); }

  bool failed_in(Phase phase) const;
  /// Whether only its last statements wait for a failure, which stops no other object.
  bool is_held_back() const { return failures.size() == 1 && failures.front().code == kHeldBack; }
  /// Whether a failure keeps it from running, and so whatever waits for it.
  bool is_stopped() const { return failed() && !is_held_back(); }
  /// Of the changes to `subject`, or of all if there are none: drift only if each of them is.
  std::optional<Origin> origin_of_changes(std::string_view subject = {}) const;
  std::string status() const;
  ChangeState state(bool dry_run) const;
};

enum class Purpose : std::uint8_t {
  Change,
  /// An UPDATE or MERGE, whose errors may quote a row.
  Rows,
  Note,
  /// Adds, renames or drops a column that is there only while a change of rows is under way.
  WorkColumn,
  /// Sets or removes the note that a new column waits for its values.
  FillNote,
  /// Adds the work column of a rewrite. No second apply can, so a read now tells whether it is still to do.
  Claim
};
inline constexpr std::string_view kPurposeNames[] = {"change",      "rows",      "note",
                                                     "work-column", "fill-note", "claim"};

/// Statements that run one after another, once every step that they wait for has succeeded. An object's steps
/// hold all of its statements, in order. A step without any only joins the steps that it waits for.
struct Step {
  ObjectKind kind;
  std::string object;
  Strings statements;
  /// Places of earlier steps.
  std::vector<std::size_t> waits_for;
  /// Places of the statements that may be sent again after a lost race, and of those that may be passed over
  /// after one, or if their column is gone.
  std::vector<std::size_t> repeatable, optional;
  /// One for each statement.
  std::vector<Purpose> purposes;

  std::string key() const { return ObjectId::key_of(object, traits_of(kind).form); }
};

struct Counts {
  std::size_t changed = 0, unchanged = 0, deferred = 0, failed = 0;
};

/// For each kind of fact that the run skips, the tables that declare it.
using Skipped = std::map<std::string, Strings>;

struct Report {
  std::string started_at, ended_at;
  bool dry_run = true;
  bool catalog_read = true;
  std::string snapshot_taken_at;
  /// Some tables were only seen in the catalog's listing.
  bool quick = false;
  /// How many declared objects the option `only` left out.
  std::optional<std::size_t> not_looked_at;
  /// How many files were left out besides, with whatever they declare.
  std::size_t unread_files = 0;
  Strings unmanaged;
  Strings no_longer_managed;
  Skipped skipped;
  /// Every object, in run order.
  std::vector<ObjectReport> objects;
  /// Over their places, with the edges that block.
  Graph graph;
  /// In an order that can run. What the plan refuses or blocks has none.
  std::vector<Step> steps;
  /// If all of the steps run.
  std::vector<Gain> gains;
  /// Empty if probes were asked for and none could run.
  std::optional<ProbeAnswers> probed;
  /// If it was asked for.
  std::optional<std::vector<Impact>> impact;

  Counts counts() const;
  /// The hazards that occur, worst first.
  std::vector<HazardCode> hazard_codes() const;
  std::optional<HazardCode> highest_hazard() const;
};

}  // namespace delta_engine
