#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/options.h"
#include "core/text/strings.h"

namespace delta_engine {

/// In the order of the text diff's headings.
enum class ChangeKind : std::uint8_t {
  Table,
  Columns,
  Keys,
  Checks,
  Clustering,
  Partitioning,
  Features,
  Properties,
  Tags,
  Comments
};
inline constexpr std::string_view kChangeKindNames[] = {
    "table",        "columns",  "keys",       "checks", "clustering",
    "partitioning", "features", "properties", "tags",   "comments"};

enum class Operation : std::uint8_t { Add, Change, Remove };
inline constexpr std::string_view kOperationNames[] = {"add", "change", "remove"};
inline constexpr std::string_view kOperationSigns[] = {"+", "~", "-"};

/// Whether the base declarations would have made the change too. Unknown without them.
enum class Origin : std::uint8_t { ThisChange, Drift };
inline constexpr std::string_view kOriginNames[] = {"change", "drift"};

struct Change {
  ChangeKind kind;
  Operation operation;
  std::string subject;
  Strings phrases;
  std::optional<Origin> origin;

  std::string detail() const { return join(phrases, " "); }
  /// `+ subject detail`
  std::string line() const;
};

struct Hazard {
  HazardCode code;
  std::string subject;
  std::string message;
  std::optional<Origin> origin;
};

/// The earliest phase with a failure gives a table its status.
enum class Phase : std::uint8_t { ForeignKey, Read, Planning, Execution };
inline constexpr std::string_view kPhaseNames[] = {"FOREIGN_KEY", "READ", "PLANNING", "EXECUTION"};

/// A foreign key, by its local columns and its parent's name.
struct Dependency {
  Strings columns;
  std::string references;

  std::string display() const { return "(" + join(columns) + ") → " + references; }
};

struct Failure {
  Phase phase;
  /// The rule, the reason or the exception type.
  std::string code;
  std::string message;
  /// Planning.
  std::string subject;
  Strings details;
  /// Foreign key.
  Dependency key;
  /// Read and execution.
  std::string diagnostic;
  /// Execution.
  std::size_t statement_index = 0;
  std::string sql;
};

/// A failure that quotes the backend: its first lines in the message, and all of it as the diagnostic.
Failure backend_failure(Phase phase, std::string_view lead, const std::string& exception_type,
                        const std::string& text);

inline constexpr std::string_view kOutcomeUnknown = "OUTCOME_UNKNOWN";
inline constexpr std::string_view kBlocked = "BLOCKED_BY_FAILED_DEPENDENCY";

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

struct TableReport {
  std::string name;
  /// Whether a plan was accepted, be it empty.
  bool planned = false;
  bool deferred = false;
  bool creates = false;
  std::vector<Change> changes;
  std::vector<Change> rejected_changes;
  Strings statements;
  std::vector<Failure> failures;
  std::vector<Hazard> hazards;
  Strings warnings;
  std::vector<Dependency> depends_on;
  /// How many statements ran, if any was attempted.
  std::optional<std::size_t> applied;

  bool has_changes() const { return !statements.empty(); }
  bool failed() const { return !failures.empty(); }
  bool failed_in(Phase phase) const;
  std::string status() const;
  ChangeState state(bool dry_run) const;
};

struct Counts {
  std::size_t changed = 0, unchanged = 0, deferred = 0, failed = 0;
};

struct Report {
  std::string started_at, ended_at;
  bool dry_run = true;
  bool catalog_read = true;
  std::string snapshot_taken_at;
  Strings unmanaged;
  Strings no_longer_managed;
  /// In run order.
  std::vector<TableReport> tables;

  Counts counts() const;
  std::optional<HazardCode> highest_hazard() const;
};

struct TableOutcome {
  std::string table;
  std::size_t applied = 0;
  std::optional<std::string> exception_type;
  std::string message;
  Strings warnings;
};

/// Fails each table that has no failure of its own, has not run, and depends on one that failed.
void block_dependents(std::vector<TableReport>& tables);

/// Turns a dry run's report into a real run's.
void conclude(Report& report, const std::vector<TableOutcome>& outcomes);

}  // namespace delta_engine
