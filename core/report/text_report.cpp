#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/report/page.h"
#include "core/report/render.h"
#include "core/text/sql_script.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

constexpr std::size_t kLongestDetail = 60;

std::string_view why_no_records(const ObjectReport& table) {
  if (table.failed_in(Phase::Read)) return "(the read failed; see the failures)";
  if (table.deferred) return "(absent, and its scope cannot create it)";
  return table.failed() ? "(no changes; see the failures)" : "(no changes)";
}

/// A change's sign, subject, phrases and origin, aligned with those of the others of its kind.
Strings aligned_changes(const std::vector<Change>& changes, ChangeKind kind) {
  std::vector<Strings> rows;
  Strings sql;
  for (const Change& change : changes) {
    if (change.kind != kind || is_shown_already(changes, change)) continue;
    Strings& row = rows.emplace_back(change.phrases);
    if (!change.diff.empty() && !row.empty()) row.pop_back();
    std::ranges::move(diff_lines(change), std::back_inserter(sql));
    row.insert(row.begin(), fmt::format("{} {}", sign_of(change), change.subject));
    if (change.origin) row.emplace_back(origin_remark(change.origin));
  }
  Strings lines = aligned(std::move(rows));
  lines.insert(lines.end(), sql.begin(), sql.end());
  return lines;
}

void add_table_diff(Page& page, const ObjectReport& table, bool dry_run) {
  const std::string remark = table_remark(table, dry_run);
  page.block();
  page.line(0, remark.empty() ? title_of(table) : fmt::format("{}  ({})", title_of(table), remark),
            Color::Bold);
  const std::vector<Change>& changes = table.shown_changes();
  if (changes.empty()) page.line(2, why_no_records(table), Color::Dim);
  for (std::size_t index = 0; index < std::size(kChangeKindNames); ++index) {
    const auto kind = static_cast<ChangeKind>(index);
    const Strings lines = aligned_changes(changes, kind);
    if (!lines.empty())
      page.line(2, kind == ChangeKind::Features ? "table features" : kChangeKindNames[index]);
    for (const std::string& line : lines) page.line(4, line, color_of_sign(line.front()));
  }
}

void add_diff(Page& page, const Report& report) {
  page.heading("DIFF", '=');
  for (const ObjectReport& table : report.objects) add_table_diff(page, table, report.dry_run);
}

std::string statements_cell(const ObjectReport& table, bool dry_run) {
  const bool held_back = table.failed() && table.state(dry_run) == ChangeState::NotApplied;
  if (table.applied || held_back)
    return fmt::format("{}/{}", table.applied.value_or(0), table.statements.size());
  return table.failed() ? "—" : std::to_string(table.statements.size());
}

std::string detail_cell(const ObjectReport& table) {
  if (table.failed()) {
    const std::size_t more = table.failures.size() - 1;
    return in_brief(table.failures.front()) + (more == 0 ? "" : fmt::format(" (+{} more)", more));
  }
  if (table.deferred) return "absent, and its scope cannot create it";
  return table.changes.empty() ? "no changes" : count_changes(table.changes);
}

Color color_of_table(const ObjectReport& table) {
  if (table.failed()) return Color::Red;
  if (table.deferred) return Color::Yellow;
  return table.has_changes() ? Color::Green : Color::Plain;
}

void add_grid(Page& page, const Report& report) {
  std::vector<Strings> rows{{ascii_uppercase(noun_of(report)), "STATUS", "STATEMENTS", "DETAIL"}};
  for (const ObjectReport& table : report.objects) {
    rows.push_back({title_of(table), table.status(), statements_cell(table, report.dry_run),
                    shortened(printable(detail_cell(table)), kLongestDetail)});
  }
  const Strings lines = aligned(std::move(rows));
  page.block();
  page.line(0, lines.front(), Color::Bold);
  for (std::size_t at = 0; at < report.objects.size(); ++at)
    page.line(0, lines[at + 1], color_of_table(report.objects[at]));
}

void add_failures(Page& page, const Report& report) {
  if (report.counts().failed > 0) page.heading("Failures", '-');
  for (const Group& group : failures_once(report)) {
    page.line(2, group.front()->name + others_remark(group), Color::Bold);
    for (const Failure& failure : group.front()->failures) {
      page.line(4, failure_line(failure), Color::Red);
      for (const std::string& detail : failure.details) page.line(8, detail);
      if (!failure.sql.empty()) page.line(8, failure.sql);
    }
  }
}

std::string hazard_title(const HazardGroup& group) {
  const std::string title = fmt::format("{}  {}  {}  {}", group.title(), group.object->name,
                                        some_of(group.subjects), origin_remark(group.first->origin));
  return std::string(trimmed(title));
}

void add_hazards(Page& page, const Report& report) {
  const std::vector<HazardGroup> hazards = hazards_worst_first(report);
  if (!hazards.empty()) page.heading("Hazards", '-');
  for (const HazardGroup& group : hazards) {
    page.line(2, hazard_title(group),
              group.first->code <= HazardCode::DataExposed ? Color::Red : Color::Yellow);
    for (const std::string& line : group.texts) page.line(4, line);
    for (const std::string& line : group.impact) page.line(4, line);
  }
}

void add_list(Page& page, std::string_view title, const Strings& lines) {
  if (!lines.empty()) page.heading(title, '-');
  for (const std::string& line : lines) page.line(2, line);
}

void add_summary(Page& page, const Report& report) {
  page.heading("SYNC REPORT", '=');
  const std::string source = source_remark(report);
  if (report.dry_run || !source.empty()) page.block();
  if (report.dry_run) page.line(0, "PLAN — no planned SQL executed");
  if (!source.empty()) page.line(0, source, Color::Yellow);
  add_grid(page, report);
  add_failures(page, report);
  add_hazards(page, report);
  add_list(page, "Consents", table_lines(report, &ObjectReport::consents));
  add_list(page, kGainsTitle, gain_lines(report));
  add_list(page, "Rows", probe_lines(report));
  add_list(page, kVersionsTitle, version_lines(report));
  add_list(page, "Warnings", table_lines(report, &ObjectReport::warnings));
  for (const std::string& line : spent_hints_line(report)) {
    page.block();
    page.line(0, line);
  }
  for (const auto& [kind, tables] : report.skipped)
    add_list(page, "Skipped " + kind + " (not compared or changed)", tables);
  add_list(page, kRecoveryTitle, recovery_lines(report));
  add_list(page, "No longer managed (left as they are)", report.no_longer_managed);
  add_list(page, kRetiringTitle, retiring_line(report));
  add_list(page, "Unmanaged (nobody declares them)", report.unmanaged);
  page.block();
  page.line(0, fmt::format("{} ({})", tally(report), duration(report)), Color::Bold);
}

void add_target(Page& page, const RenderOptions& options) {
  if (options.target.empty()) return;
  page.heading("TARGET", '=');
  page.block();
  for (const std::string& line : aligned(options.target)) page.line(0, line);
}

void add_planned_sql(Page& page, const Report& report) {
  if (std::ranges::any_of(report.objects, &ObjectReport::has_changes)) page.heading("PLANNED SQL", '=');
  const auto add = [&](const std::string& title, const Strings& statements) {
    page.block();
    page.line(0, "-- " + title, Color::Dim);
    for (const std::string& statement : statements) page.line(0, statement);
  };
  std::set<std::string> listed_tables;
  for (const Step& step : script_of(report)) {
    add(step.object + (listed_tables.insert(step.key()).second ? "" : " (continued)"), step.statements);
  }
  for (const ObjectReport& table : report.objects) {
    if (!table.statements.empty() && !listed_tables.contains(table.key()))
      add(table.name + " (held back: see the failures)", table.statements);
  }
}

std::string fate_in_script(const ObjectReport& table, bool dry_run) {
  if (dry_run) return table.is_held_back() ? "runs only in part" : "failed, so nothing runs for it";
  if (!table.has_changes()) return "failed, so nothing ran for it";
  return fmt::format("{}: {} of {} ran", table.is_held_back() ? "was held back" : "failed",
                     table.applied.value_or(0), counted(table.statements.size(), "statement"));
}

void add_script(Strings& blocks, const Report& report) {
  for (const Step& step : script_of(report)) {
    std::string& block = blocks.emplace_back(sql_comment(step.object));
    for (const std::string& statement : step.statements) block += script_statement(statement);
  }
}

void add_record(Strings& blocks, const Report& report) {
  const ObjectReport* last = nullptr;
  for (const TableStatement& statement : all_statements(report)) {
    if (statement.table != last) blocks.push_back(sql_comment(statement.table->name));
    blocks.back() += recorded(statement);
    last = statement.table;
  }
}

}  // namespace

std::string render_diff(const Report& report, const RenderOptions& options) {
  Page page(options.color);
  add_diff(page, report);
  return page.take();
}

std::string render_summary(const Report& report, const RenderOptions& options) {
  Page page(options.color);
  add_summary(page, report);
  return page.take();
}

std::string render_text(const Report& report, const RenderOptions& options) {
  Page page(options.color);
  add_target(page, options);
  add_diff(page, report);
  add_summary(page, report);
  add_planned_sql(page, report);
  return page.take();
}

std::string render_sql(const Report& report, const RenderOptions& /*options*/) {
  std::string remarks;
  if (!report.dry_run && std::ranges::any_of(report.objects, &ObjectReport::has_changes))
    remarks += sql_comment("This is the record of an apply. Do not run it: plan again to see what is left.");
  if (const std::string source = source_remark(report); !source.empty()) remarks += sql_comment(source);
  for (const HazardGroup& group : hazards_worst_first(report))
    remarks += sql_comment("Hazard " + hazard_title(group) + ": " + join(group.texts, " "));
  for (const auto& [kind, tables] : report.skipped) {
    for (const std::string& name : tables) remarks += sql_comment(fmt::format("Skipped {}: {}", kind, name));
  }
  for (const std::string& line : probe_lines(report)) remarks += sql_comment(line);
  for (const std::string& name : report.no_longer_managed)
    remarks += sql_comment("No longer managed: " + name);
  for (const std::string& name : report.unmanaged) remarks += sql_comment("Unmanaged: " + name);

  Strings blocks;
  if (!remarks.empty()) blocks.push_back(remarks);
  for (const Group& group : failures_once(report)) {
    const ObjectReport& table = *group.front();
    std::string& block = blocks.emplace_back(
        sql_comment(table.name + others_remark(group) + " " + fate_in_script(table, report.dry_run)));
    for (const Failure& failure : table.failures)
      block +=
          sql_comment(trimmed(fmt::format("{} {}", failure_line(failure), origin_remark(failure.origin))));
  }
  (report.dry_run ? add_script : add_record)(blocks, report);
  std::string script = join(blocks, "\n");
  if (!script.empty()) script.pop_back();
  return script;
}

}  // namespace delta_engine
