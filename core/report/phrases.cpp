#include "core/report/phrases.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "core/apply/outcome.h"
#include "core/model/moment.h"
#include "core/text/sql_script.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

struct Nouns {
  std::string_view one, many;
};

// In the order of ChangeKind.
constexpr Nouns kKindNouns[] = {
    {"table change", "table changes"},
    {"definition", "definition"},
    {"column", "columns"},
    {"key", "keys"},
    {"check", "checks"},
    {"clustering", "clustering"},
    {"partitioning", "partitioning"},
    {"table feature", "table features"},
    {"property", "properties"},
    {"tag", "tags"},
    {"comment", "comments"},
    {"mask or filter", "masks or filters"},
    {"access change", "access changes"},
};

/// Reports and snapshots give their times in UTC.
std::optional<std::int64_t> since_epoch(std::string_view time) {
  return time.ends_with('Z') || time.ends_with("+00:00") ? parse_moment(time) : std::nullopt;
}

std::optional<std::int64_t> milliseconds_between(std::string_view from, std::string_view to) {
  const auto start = since_epoch(from);
  const auto end = since_epoch(to);
  if (!start || !end) return std::nullopt;
  return std::max<std::int64_t>(*end - *start, 0);
}

std::string age_in_words(std::int64_t milliseconds) {
  const auto minutes = static_cast<std::size_t>(milliseconds / 60'000);
  if (minutes == 0) return "less than a minute";
  if (minutes < 120) return counted(minutes, "minute");
  const std::size_t hours = minutes / 60;
  return hours < 48 ? counted(hours, "hour") : counted(hours / 24, "day");
}

/// Why an object is no success although none of its statements failed, or nothing.
std::string_view doubt_about(const ObjectReport& table) {
  if (table.is_held_back()) return "failed (held back)";
  if (!table.failed() || table.state(false) != ChangeState::Applied) return {};
  return table.failures.back().code == "NOT_IN_SYNC" ? "not in sync" : "not verified";
}

std::string shell_word(const std::string& text) {
  if (text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-") == std::string::npos) return text;
  return "'" + join(split(text, '\''), "'\\''") + "'";
}

}  // namespace

std::string arguments_for(const Group& tables, const RenderOptions& options) {
  const auto selection = [](const ObjectReport* table) { return " --select " + shell_word(table->name); };
  return (options.arguments.empty() ? "" : " " + options.arguments) +
         (tables.size() > kMostNames ? "" : join(tables, "", selection));
}

std::string with_full_command(std::string message, const Group& tables, const RenderOptions& options) {
  constexpr std::string_view kPull = "`delta-engine pull`";
  if (const std::size_t at = message.rfind(kPull); at != std::string::npos)
    message.insert(at + kPull.size() - 1, arguments_for(tables, options));
  return message;
}

std::string_view noun_of(const Report& report) {
  const auto is_table = [](const ObjectReport& table) { return table.kind == ObjectKind::Table; };
  return std::ranges::all_of(report.objects, is_table) ? "table" : "object";
}

std::string title_of(const ObjectReport& table) {
  return table.kind == ObjectKind::Table
             ? table.name
             : fmt::format("{} {}", name_in(kObjectKindNames, table.kind), table.name);
}

std::vector<Group> grouped(const Report& report, bool (*is_shown)(const ObjectReport&),
                           std::string (*cause_of)(const ObjectReport&)) {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> places;
  for (const ObjectReport& table : report.objects) {
    if (!is_shown(table)) continue;
    const std::string cause = cause_of(table);
    const std::size_t place =
        cause.empty() ? groups.size() : places.try_emplace(cause, groups.size()).first->second;
    if (place == groups.size()) groups.emplace_back();
    groups[place].push_back(&table);
  }
  return groups;
}

std::vector<Group> failures_once(const Report& report) {
  const auto missing_schema = [](const ObjectReport& table) {
    const Failure& first = table.failures.front();
    const bool is_all = table.failures.size() == 1 && first.phase == Phase::Read;
    return is_all && first.code == "SCHEMA_NOT_FOUND" ? first.message : "";
  };
  return grouped(report, [](const ObjectReport& table) { return table.failed(); }, missing_schema);
}

std::string others_remark(const Group& group) {
  return group.size() == 1 ? "" : fmt::format(" and {} more in its schema", group.size() - 1);
}

std::string tally(const Report& report) {
  const std::string tables = counted(report.objects.size(), noun_of(report));
  if (report.dry_run) {
    const Counts counts = report.counts();
    return fmt::format("{}: {} changed, {} unchanged, {} deferred, {} failed", tables, counts.changed,
                       counts.unchanged, counts.deferred, counts.failed);
  }
  std::array<std::size_t, std::size(kChangeStateNames)> counts{};
  std::map<std::string_view, std::size_t> in_doubt;
  for (const ObjectReport& table : report.objects) {
    const std::string_view doubt = doubt_about(table);
    ++(doubt.empty() ? counts[static_cast<std::size_t>(table.state(false))] : in_doubt[doubt]);
  }
  Strings parts;
  for (std::size_t state = 0; state < counts.size(); ++state) {
    if (counts[state] > 0) parts.push_back(fmt::format("{} {}", counts[state], kChangeStateNames[state]));
  }
  for (const auto& [doubt, count] : in_doubt) parts.push_back(fmt::format("{} {}", count, doubt));
  return parts.empty() ? tables : tables + ": " + join(parts);
}

std::string duration(const Report& report) {
  const std::int64_t tenths =
      (milliseconds_between(report.started_at, report.ended_at).value_or(0) + 50) / 100;
  return fmt::format("{}.{}s", tenths / 10, tenths % 10);
}

std::string count_changes(const std::vector<Change>& changes) {
  Strings parts;
  for (std::size_t kind = 0; kind < std::size(kKindNouns); ++kind) {
    // A column that is added and filled is one column.
    std::set<std::string_view> columns;
    const auto count = std::ranges::count_if(changes, [&](const Change& change) {
      return change.kind == static_cast<ChangeKind>(kind) &&
             (change.kind != ChangeKind::Columns || columns.insert(change.subject).second);
    });
    if (static_cast<ChangeKind>(kind) == ChangeKind::Definition) {
      for (const Change& change : changes) {
        if (change.kind != ChangeKind::Definition || is_shown_already(changes, change)) continue;
        if (change.operation == Operation::Remove &&
            enum_named<ObjectKind>(kObjectKindNames, change.subject)) {
          parts.push_back(change.subject + " dropped");
          continue;
        }
        const bool stays = change.subject == "query" && change.after.empty();
        parts.push_back(change.operation == Operation::Add
                            ? "new " + change.subject
                            : change.subject + (stays ? " set again" : " changed"));
      }
    } else if (count > 0)
      parts.push_back(fmt::format("{} {}", count, count == 1 ? kKindNouns[kind].one : kKindNouns[kind].many));
  }
  return join(parts);
}

std::string in_brief(const Failure& failure) {
  if (failure.phase == Phase::ForeignKey || failure.phase == Phase::Dependency)
    return failure.key.columns.empty() ? "waits for " + failure.key.references
                                       : "foreign key " + failure.key.display();
  return failure.subject.empty() ? failure.code : failure.code + " " + failure.subject;
}

std::string failure_line(const Failure& failure) {
  const bool names_its_code = failure.phase == Phase::Read || failure.phase == Phase::Execution;
  return names_its_code ? failure.message : failure.code + ": " + failure.message;
}

std::string table_remark(const ObjectReport& table, bool dry_run) {
  Strings remarks;
  if (table.creates) remarks.emplace_back("CREATE");
  if (table.failed_in(Phase::Planning)) remarks.emplace_back("REJECTED — no SQL is planned");
  const ChangeState state = table.state(dry_run);
  if (state == ChangeState::NotApplied || state == ChangeState::OutcomeUnknown)
    remarks.emplace_back(name_in(kChangeStateNames, state));
  if (state == ChangeState::PartiallyApplied)
    remarks.push_back(
        fmt::format("partially applied, {}/{}", table.applied.value_or(0), table.statements.size()));
  if (const std::string_view doubt = doubt_about(table); !doubt.empty()) remarks.emplace_back(doubt);
  return join(remarks, " — ");
}

std::string source_remark(const Report& report) {
  Strings remarks;
  const auto age = milliseconds_between(report.snapshot_taken_at, report.started_at);
  if (!report.catalog_read) {
    remarks.emplace_back(
        "No catalog was read: the base declarations stand in for it, so drift is not shown.");
  } else if (!report.snapshot_taken_at.empty() && age != 0) {
    // A read made for this very run has no age to speak of.
    remarks.push_back(fmt::format("The snapshot was taken at {}{}.", report.snapshot_taken_at,
                                  age ? ", " + age_in_words(*age) + " ago" : ""));
  }
  if (report.quick)
    remarks.emplace_back(
        "This was a quick read: the catalog's listing can lag, and so hide drift in an unchanged table.");
  Strings left_out;
  if (report.not_looked_at && (*report.not_looked_at > 0 || report.unread_files == 0))
    left_out.push_back(counted(*report.not_looked_at, "declared object"));
  if (report.unread_files > 0) left_out.push_back(counted(report.unread_files, "file"));
  if (!left_out.empty())
    remarks.push_back("Not looked at: " + join(left_out, " and ") + " that this change leaves alone.");
  return join(remarks, " ");
}

std::string_view origin_remark(std::optional<Origin> origin) {
  if (!origin) return {};
  return origin == Origin::Drift ? "(drift that was already there)" : "(from this change)";
}

bool is_shown_already(const std::vector<Change>& changes, const Change& change) {
  return &change != changes.data() && !(&change - 1)->before.empty();
}

std::string_view sign_of(const Change& change) {
  return name_in(kOperationSigns, change.before.empty() ? change.operation : Operation::Change);
}

Strings diff_lines(const Change& change) {
  Strings lines;
  for (const Strings& parts : change.diff) {
    if (parts.size() < 3) continue;
    std::string text, marks;
    for (std::size_t at = 2; at < parts.size(); ++at) {
      const std::string part = printable(join(split(parts[at], '\t'), "    "));
      text += part;
      marks.append(length_in_code_points(part), at % 2 == 0 ? ' ' : '^');
    }
    lines.push_back(fmt::format("{} {:>4} | {}", parts[0], parts[1], text));
    // Neither a log nor a comment has colour within a line.
    if (has_text(marks, "^")) lines.push_back("       | " + marks.erase(marks.rfind('^') + 1));
  }
  return lines;
}

Strings change_lines(const Change& change) {
  const std::string words = fmt::format("{} {}", in_plain_words(change), origin_remark(change.origin));
  const bool holds_sql = change.kind == ChangeKind::Columns || change.kind == ChangeKind::Checks;
  Strings lines;
  for (const std::string_view line : holds_sql ? split(trimmed(words), '\n') : std::vector{trimmed(words)})
    lines.push_back(fmt::format("{} {}{}", sign_of(change), lines.empty() ? "" : "     | ", printable(line)));
  std::ranges::move(diff_lines(change), std::back_inserter(lines));
  return lines;
}

std::string_view step_at(const ObjectReport& table, std::size_t place) {
  const Strings& texts = table.statement_texts;
  if (place >= texts.size() || (place > 0 && texts[place] == texts[place - 1])) return {};
  return texts[place];
}

Strings table_lines(const Report& report, Strings ObjectReport::* own_lines) {
  Strings lines;
  for (const ObjectReport& table : report.objects) {
    for (const std::string& line : table.*own_lines) lines.push_back(table.name + ": " + line);
  }
  return lines;
}

Strings spent_hints_line(const Report& report) {
  const Strings hints = table_lines(report, &ObjectReport::spent_hints);
  if (hints.empty()) return {};
  return {fmt::format("{} spent here ({}{}). `delta-engine record` moves a table's hints to its history.",
                      hints.size() == 1 ? "1 hint is" : counted(hints.size(), "hint") + " are", hints.front(),
                      hints.size() == 1 ? "" : ", …")};
}

Strings probe_lines(const Report& report) {
  if (report.probed && report.probed->empty() && report.counts().failed > 0)
    return {
        "Nothing was probed: a table that has failed is not counted, and no other has anything to count."};
  if (report.probed && report.probed->empty())
    return {"Nothing was probed: no change here depends on the rows, or this catalog has none to count."};
  Strings lines;
  for (const ObjectReport& table : report.objects) {
    for (const Probe& probe : table.probes) lines.push_back(table.name + ": " + probe.message);
  }
  return lines;
}

Strings gain_lines(const Report& report) {
  std::map<std::string_view, std::vector<const Gain*>> by_principal;
  for (const Gain& gain : report.gains) {
    for (const std::string& principal : gain.principals) by_principal[principal].push_back(&gain);
  }
  Strings lines;
  for (const auto& [principal, gains] : by_principal) {
    for (const Gain* gain : std::span(gains).first(std::min(gains.size(), kMostNames)))
      lines.push_back(fmt::format("{}, through {}: {}", in_quotes(principal), gain->through, gain->values));
    if (gains.size() > kMostNames)
      lines.push_back(fmt::format("{}, through {}", in_quotes(principal),
                                  counted(gains.size() - kMostNames, "other object")));
  }
  return lines;
}

Strings version_lines(const Report& report) {
  Strings lines;
  for (const ObjectReport& table : report.objects) {
    if (table.version_before) lines.push_back(table.name + ": " + std::to_string(*table.version_before));
  }
  return lines;
}

Strings recovery_lines(const Report& report) {
  Strings lines;
  for (const ObjectReport& object : report.objects) {
    if (object.applied || object.state(report.dry_run) == ChangeState::OutcomeUnknown)
      lines.insert(lines.end(), object.recovery.begin(), object.recovery.end());
  }
  return lines;
}

Strings retiring_line(const Report& report) {
  if (report.no_longer_managed.empty()) return {};
  return {"Declare it again, with only its name and this line: retired: " + report.started_at};
}

std::vector<Step> script_of(const Report& report) {
  std::vector<Step> script;
  for (const Step& step : report.steps) {
    if (step.statements.empty()) continue;
    if (script.empty() || script.back().key() != step.key()) script.push_back({step.kind, step.object});
    Strings& statements = script.back().statements;
    statements.insert(statements.end(), step.statements.begin(), step.statements.end());
  }
  return script;
}

bool runs_table_by_table(const Report& report) {
  auto table = report.objects.begin();
  for (const Step& step : script_of(report)) {
    table = std::ranges::find(table, report.objects.end(), step.key(), &ObjectReport::key);
    if (table == report.objects.end()) return false;
  }
  return true;
}

std::vector<TableStatement> all_statements(const Report& report) {
  std::map<std::string, TableStatement> next;
  for (const ObjectReport& table : report.objects) next[table.key()] = {&table, 0};
  std::vector<TableStatement> statements;
  const auto take = [&](const std::string& name, std::size_t amount) {
    TableStatement& statement = next[name];
    const std::size_t total = statement.table == nullptr ? 0 : statement.table->statements.size();
    for (; amount > 0 && statement.place < total; --amount, ++statement.place)
      statements.push_back(statement);
  };
  for (const Step& step : report.steps) take(step.key(), step.statements.size());
  for (const ObjectReport& table : report.objects) take(table.key(), table.statements.size());
  return statements;
}

std::string recorded(const TableStatement& statement) {
  const std::string& sql = statement.table->statements[statement.place];
  const StatementOutcome outcome = outcome_of(*statement.table, statement.place);
  const std::string label = std::string(name_in(kStatementOutcomeNames, outcome)) + ":";
  if (outcome == StatementOutcome::Ran) return sql_comment(label) + script_statement(sql);
  return join(split(label + " " + sql, '\n'), "", sql_comment);
}

std::string sql_comment(std::string_view text) {
  // A backslash at the end would carry the comment on to the next line.
  return "-- " + printable(text) + (text.ends_with('\\') ? " \n" : "\n");
}

}  // namespace delta_engine
