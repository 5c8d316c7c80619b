#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "core/model/options.h"
#include "core/plan/actions.h"
#include "core/text/strings.h"

// What planning says about a table: its changes, hazards and failures.
namespace delta_engine {

/// In the order of the text diff's headings.
enum class ChangeKind : std::uint8_t {
  Table,
  Definition,
  Columns,
  Keys,
  Checks,
  Clustering,
  Partitioning,
  Features,
  Properties,
  Tags,
  Comments,
  Policies,
  Access
};
inline constexpr std::string_view kChangeKindNames[] = {
    "table",    "definition", "columns", "keys",     "checks",   "clustering", "partitioning",
    "features", "properties", "tags",    "comments", "policies", "access"};

enum class Operation : std::uint8_t { Add, Change, Remove };
inline constexpr std::string_view kOperationNames[] = {"add", "change", "remove"};
inline constexpr std::string_view kOperationSigns[] = {"+", "~", "-"};

/// Whether the base declarations would have made the change too. Unknown without them.
enum class Origin : std::uint8_t { ThisChange, Drift };
inline constexpr std::string_view kOriginNames[] = {"change", "drift"};

/// The last phrase of a grant or an owner that is set again after a replace.
inline constexpr std::string_view kKept = "(kept)";

struct Change {
  ChangeKind kind;
  Operation operation;
  std::string subject;
  Strings phrases;
  std::optional<Origin> origin;
  /// See plain_words.h.
  std::string plain;
  ActionId action = 0;
  /// SQL that is best read by line. The host compares them, and gives the lines of `diff`: each has a sign, a
  /// number, and then text that is alike and text that differs, in turn.
  std::string before, after;
  std::vector<Strings> diff;
  /// The places of the statement that completes it, and of an earlier one that takes away what it puts back.
  std::optional<std::size_t> statement_index, restores_index;

  std::string detail() const { return join(phrases, " "); }
  /// `+ subject detail`
  std::string line() const;
  bool says_the_same(const Change& other) const {
    return std::tie(kind, operation, subject, phrases) ==
           std::tie(other.kind, other.operation, other.subject, other.phrases);
  }
};

enum class HazardOutcome : std::uint8_t { Happened, MayHaveHappened, DidNotHappen };
inline constexpr std::string_view kHazardOutcomeNames[] = {"happened", "may have happened", "did not happen"};

struct Hazard {
  HazardCode code;
  std::string subject;
  std::string message;
  std::optional<Origin> origin;
  /// What `accept` may call it, the most exact first.
  Identifiers names;
  /// What raises it, if one action does, and the place of the first change of that.
  ActionId action = 0;
  std::optional<std::size_t> change_index;
  /// The place of the statement that brings it about, if that is known. Past the last, if it is held back.
  std::optional<std::size_t> statement_index;
  /// In a real run.
  std::optional<HazardOutcome> outcome;
  std::string former_owner;
};

/// What some principals can newly read.
struct Gain {
  Strings principals;
  /// The table, view or function that they read it in.
  std::string through;
  std::string values;
};

struct Violation {
  std::string subject;
  /// What is wrong, then the way out.
  std::string message;
  Strings details;
};
using Violations = std::vector<Violation>;

/// The earliest phase with a failure gives a table its status.
enum class Phase : std::uint8_t { ForeignKey, Read, Planning, Execution, Dependency };
inline constexpr std::string_view kPhaseNames[] = {"FOREIGN_KEY", "READ", "PLANNING", "EXECUTION",
                                                   "DEPENDENCY"};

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
  /// Foreign key. For a dependency, only the name of the object that is waited for.
  Dependency key;
  /// Read and execution.
  std::string diagnostic;
  /// Execution.
  std::size_t statement_index = 0;
  std::string sql;
  std::optional<Origin> origin;
};

}  // namespace delta_engine
