#pragma once

#include <string>
#include <vector>

#include "core/plan/plain_words.h"
#include "core/report/hazard_words.h"

// What the text and Markdown reports both say.
namespace delta_engine {

struct RenderOptions {
  bool color = false;
  /// Pairs of a label and a value, such as host and warehouse.
  std::vector<Strings> target;
  std::string page_url;
  std::size_t limit = 0;
  /// What a suggested command needs to work on the same files and catalog, quoted for a shell.
  std::string arguments;
};

using Group = std::vector<const ObjectReport*>;

/// The objects that are shown, with those of one cause together. One without a cause stands alone.
std::vector<Group> grouped(const Report& report, bool (*is_shown)(const ObjectReport&),
                           std::string (*cause_of)(const ObjectReport&));

/// What follows a suggested command, so that it acts on these tables of the same target.
std::string arguments_for(const Group& tables, const RenderOptions& options);
/// A bare `pull` would edit every file, from the default target. So one in a message gets its arguments.
std::string with_full_command(std::string message, const Group& tables, const RenderOptions& options);

/// `table`, or `object` if there are other kinds too.
std::string_view noun_of(const Report& report);
/// A table's name, or another object's kind and name.
std::string title_of(const ObjectReport& table);

/// A missing schema fails everything in it, and is said once.
std::vector<Group> failures_once(const Report& report);
std::string others_remark(const Group& group);

/// `3 tables: 1 changed, 2 unchanged, 0 deferred, 0 failed`; a real run counts its change states.
std::string tally(const Report& report);
/// `0.4s`
std::string duration(const Report& report);
/// `2 columns, 1 key`, or `query changed`
std::string count_changes(const std::vector<Change>& changes);
/// The rule and subject, the exception type, or the key and parent.
std::string in_brief(const Failure& failure);
/// `Rule: message`, or a backend's message, which names its own code.
std::string failure_line(const Failure& failure);
/// `CREATE — not applied`, or nothing.
std::string table_remark(const ObjectReport& table, bool dry_run);
/// How the read fell short of a new and whole one, or nothing.
std::string source_remark(const Report& report);
/// `(from this change)`, `(drift that was already there)`, or nothing.
std::string_view origin_remark(std::optional<Origin> origin);
/// New SQL is listed as a removal and then an addition. The first holds both texts, and stands for both.
bool is_shown_already(const std::vector<Change>& changes, const Change& change);
std::string_view sign_of(const Change& change);
/// Each starts with a sign or a space. `diff_lines` are those of its SQL alone.
Strings change_lines(const Change& change);
Strings diff_lines(const Change& change);
/// The words of the step that starts with this statement, or nothing.
std::string_view step_at(const ObjectReport& table, std::size_t place);

/// `table: line`, for every table.
Strings table_lines(const Report& report, Strings ObjectReport::* own_lines);

/// One line for the whole report, or none.
Strings spent_hints_line(const Report& report);

/// The steps that have statements, with neighbours of one object joined.
std::vector<Step> script_of(const Report& report);
/// Whether the statements can run table by table, in the order of the report.
bool runs_table_by_table(const Report& report);

struct TableStatement {
  const ObjectReport* table;
  std::size_t place;
};

/// In the order of the steps, and then those of the tables that have no step.
std::vector<TableStatement> all_statements(const Report& report);
/// The lines of a script that say what became of it in a real run. Unless it ran, it is commented out.
std::string recorded(const TableStatement& statement);
/// One line, whatever the text holds.
std::string sql_comment(std::string_view text);

/// A line for each count, or one that says why there is none.
Strings probe_lines(const Report& report);
/// By principal. One who gains a great deal gets a count of the rest.
Strings gain_lines(const Report& report);
inline constexpr std::string_view kGainsTitle = "Who can newly read what";
/// For each table that an apply has changed.
Strings version_lines(const Report& report);
inline constexpr std::string_view kRecoveryTitle = "To bring back what was dropped";
Strings recovery_lines(const Report& report);
/// Follows the objects that are no longer managed.
inline constexpr std::string_view kRetiringTitle = "To drop one of those";
Strings retiring_line(const Report& report);

inline constexpr std::string_view kVersionsTitle = "Delta versions before this apply";

}  // namespace delta_engine
