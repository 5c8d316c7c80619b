#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdint>

#include "core/report/render.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// GitHub takes 65,536 characters, and the comment's marker needs a few.
constexpr std::size_t kUsualLimit = 65'000;
constexpr std::size_t kLongestLine = 1000;

/// Text that stays text: no markup, and no link, mention or emoji that GitHub would make of it.
std::string escaped(std::string_view text) {
  constexpr std::string_view kMarkup = "\\`*_[]<>|~&$#!@";
  constexpr std::string_view kZeroWidthSpace = "&#8203;";
  const std::string line = printable(shortened(text, kLongestLine));
  std::string safe;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char character = line[at];
    const auto is_alphanumeric = [&](std::size_t where) {
      return where < line.size() && std::isalnum(static_cast<unsigned char>(line[where])) != 0;
    };
    const bool inside_a_word = character == '_' && is_alphanumeric(at - 1) && is_alphanumeric(at + 1);
    const bool is_markup = kMarkup.find(character) != std::string_view::npos && !inside_a_word;
    safe += is_markup ? fmt::format("&#{};", static_cast<int>(character)) : std::string(1, character);
    const bool may_link = character == '@' || character == '#' ||
                          (character == ':' && !is_digit(line[at + 1])) ||
                          (character == '.' && safe.ends_with("www."));
    if (may_link && at + 1 < line.size() && line[at + 1] != ' ') safe += kZeroWidthSpace;
  }
  return safe;
}

std::string code(std::string_view text) { return "<code>" + escaped(text) + "</code>"; }

std::string fenced(std::string_view language, const Strings& lines) {
  const std::string body = join(lines, "\n");
  std::size_t longest_run = 2;
  std::size_t run = 0;
  for (const char character : body) {
    run = character == '`' ? run + 1 : 0;
    longest_run = std::max(longest_run, run);
  }
  return fmt::format("{0}{1}\n{2}\n{0}\n\n", std::string(longest_run + 1, '`'), language, body);
}

std::string link_target(std::string_view url) {
  std::string target;
  for (const char character : url) {
    const auto byte = static_cast<unsigned char>(character);
    const bool plain = byte > ' ' && byte < 0x7F && !has_text("()<>\\\"`", {&character, 1});
    target += plain ? std::string(1, character) : fmt::format("%{:02X}", static_cast<int>(byte));
  }
  return target;
}

std::string headline(const Report& report) {
  const Counts counts = report.counts();
  if (counts.failed > 0) return fmt::format("❌ {} failed", counted(counts.failed, noun_of(report)));
  if (counts.changed == 0) return "✅ No changes";
  const std::string changes =
      counted(counts.changed, noun_of(report)) + (report.dry_run ? " to change" : " changed");
  const auto hazard = report.highest_hazard();
  return hazard ? fmt::format("⚠️ {}, with hazards (worst: {})", changes, name_in(kHazardNames, *hazard))
                : "✅ " + changes;
}

/// What became of the worst hazard, and the worst that did happen if it did not. Nothing in a dry run.
std::string outcome_remark(const Report& report, HazardCode code) {
  std::optional<HazardOutcome> worst;
  std::string lesser;
  for (const HazardGroup& group : hazards_worst_first(report)) {
    const Hazard* hazard = group.first;
    if (hazard->code == code && (!worst || hazard->outcome < worst)) worst = hazard->outcome;
    if (worst != HazardOutcome::Happened && hazard->code != code &&
        hazard->outcome == HazardOutcome::Happened && lesser.empty())
      lesser = fmt::format(". The worst that happened: **{}**", name_in(kHazardNames, hazard->code));
  }
  return worst ? fmt::format(", which {}{}", name_in(kHazardOutcomeNames, *worst), lesser) : "";
}

std::string verdict(const Report& report, const RenderOptions& options) {
  std::string text = fmt::format("## delta-engine {}: {}\n\n**{}**\n\n", report.dry_run ? "plan" : "apply",
                                 headline(report), tally(report));
  if (const auto hazard = report.highest_hazard(); hazard && report.counts().failed > 0) {
    text += fmt::format("Worst hazard: **{}**{}\n\n", name_in(kHazardNames, *hazard),
                        outcome_remark(report, *hazard));
  }
  const auto labelled = [](const auto& entry) {
    return escaped(entry[0]) + " " + code(shortened(entry[1], 200));
  };
  if (!options.target.empty()) text += join(options.target, " · ", labelled) + "\n\n";
  if (const std::string source = source_remark(report); !source.empty())
    text += "> " + escaped(source) + "\n\n";
  if (options.page_url.starts_with("http"))
    text += fmt::format("[Open the review page]({})\n\n", link_target(options.page_url));
  return text;
}

/// How much to say. Each stage says less than the one before.
struct Detail {
  bool sql;
  bool diffs;
  std::size_t most_items;
};

constexpr Detail kStages[] = {{true, true, SIZE_MAX}, {false, true, SIZE_MAX}, {false, false, SIZE_MAX},
                              {false, false, 200},    {false, false, 100},     {false, false, 50},
                              {false, false, 15},     {false, false, 3}};

Strings at_most(Strings items, std::size_t most_items) {
  if (const std::size_t total = items.size(); total > most_items) {
    items.resize(most_items);
    items.push_back(fmt::format("… and {} more", total - most_items));
  }
  return items;
}

std::string section(std::string_view title, const Strings& items, std::size_t most_items) {
  if (items.empty()) return {};
  return fmt::format("### {} ({})\n\n- {}\n\n", title, items.size(),
                     join(at_most(items, most_items), "\n- "));
}

Strings failure_items(const Report& report, const RenderOptions& options) {
  Strings items;
  // A blocked table's failure only echoes its parent's, so those come last and are shed first.
  Strings echoes;
  for (const Group& group : failures_once(report)) {
    for (const Failure& failure : group.front()->failures) {
      const std::string item = fmt::format(
          "**{}** in {}{}: {} {}", escaped(failure.code), code(group.front()->name), others_remark(group),
          escaped(with_full_command(failure.message, {group.front()}, options)),
          origin_remark(failure.origin));
      (failure.code == kBlocked ? echoes : items).emplace_back(trimmed(item));
    }
  }
  items.insert(items.end(), echoes.begin(), echoes.end());
  return items;
}

Strings hazard_items(const Report& report, std::size_t most_items) {
  Strings items;
  for (const HazardGroup& group : hazards_worst_first(report)) {
    Strings lines = group.texts;
    lines.insert(lines.end(), group.impact.begin(), group.impact.end());
    for (std::string& line : lines) line = escaped(line);
    const std::string item = fmt::format("**{}** in {}: {} {}", group.title(), code(group.object->name),
                                         lines.front(), origin_remark(group.first->origin));
    lines.front() = trimmed(item);
    items.push_back(join(at_most(std::move(lines), most_items), "\n  - "));
  }
  return items;
}

void add_sql(Strings& lines, const TableStatement& statement, bool dry_run) {
  if (const std::string_view step = step_at(*statement.table, statement.place); !step.empty())
    lines.push_back(fmt::format("{}-- {}", lines.empty() ? "" : "\n", printable(step)));
  lines.push_back(dry_run ? printable(statement.table->statements[statement.place], "\n\t") + ";"
                          : std::string(trimmed(recorded(statement))));
}

Strings sql_of_table(const ObjectReport& table, bool dry_run) {
  Strings lines;
  if (dry_run && table.is_stopped()) lines.emplace_back("-- It failed or is blocked, so these will not run.");
  for (std::size_t place = 0; place < table.statements.size(); ++place)
    add_sql(lines, {&table, place}, dry_run);
  return lines;
}

Strings sql_in_order(const Report& report) {
  Strings lines;
  for (const TableStatement& statement : all_statements(report)) {
    if (!report.dry_run || !statement.table->is_stopped()) add_sql(lines, statement, report.dry_run);
  }
  return lines;
}

std::string changes_section(const Report& report, const Detail& detail) {
  const bool sql_by_table = runs_table_by_table(report);
  Strings titles;
  std::string folded;
  for (const ObjectReport& table : report.objects) {
    const std::vector<Change>& changes = table.planned ? table.changes : table.rejected_changes;
    if (changes.empty()) continue;
    const std::string remark =
        table.failed_in(Phase::Planning) ? "refused" : table_remark(table, report.dry_run);
    titles.push_back(fmt::format("{}: {}{}", code(title_of(table)), count_changes(changes),
                                 remark.empty() ? "" : " (" + remark + ")"));
    if (!detail.diffs) continue;
    Strings lines;
    for (const Change& change : changes) {
      if (!is_shown_already(changes, change))
        std::ranges::move(change_lines(change), std::back_inserter(lines));
    }
    folded += fmt::format("<details><summary>{}</summary>\n\n{}", titles.back(), fenced("diff", lines));
    if (detail.sql && sql_by_table && !table.statements.empty())
      folded += fenced("sql", sql_of_table(table, report.dry_run));
    folded += "</details>\n\n";
  }
  if (detail.sql && !sql_by_table) {
    folded += fmt::format("<details><summary>SQL, in the order that it runs</summary>\n\n{}</details>\n\n",
                          fenced("sql", sql_in_order(report)));
  }
  if (!detail.diffs || titles.empty()) return section("Changes", titles, detail.most_items);
  return fmt::format("### Changes ({})\n\n{}", titles.size(), folded);
}

std::string body(const Report& report, const RenderOptions& options, const Detail& detail) {
  const auto list = [&](std::string_view title, Strings lines, auto show) {
    for (std::string& line : lines) line = show(line);
    return section(title, lines, detail.most_items);
  };
  const auto warning = [](std::string_view line) { return "⚠️ " + escaped(line); };
  std::string skipped;
  for (const auto& [kind, tables] : report.skipped)
    skipped += list("Skipped " + escaped(kind) + ", not compared or changed", tables, code);
  return section("Failures", failure_items(report, options), detail.most_items) +
         section("Hazards", hazard_items(report, detail.most_items), detail.most_items) +
         list("Consents", table_lines(report, &ObjectReport::consents), escaped) +
         list(kGainsTitle, gain_lines(report), escaped) + list("Rows", probe_lines(report), escaped) +
         changes_section(report, detail) +
         list("Warnings", table_lines(report, &ObjectReport::warnings), warning) +
         list("Spent hints", spent_hints_line(report), escaped) +
         list(kVersionsTitle, version_lines(report), escaped) + skipped +
         list(kRecoveryTitle, recovery_lines(report), code) +
         list("No longer managed, and left as they are", report.no_longer_managed, code) +
         list(kRetiringTitle, retiring_line(report), escaped) + list("Unmanaged", report.unmanaged, code);
}

std::string shed_remark(std::string_view what) {
  return fmt::format("_{} left out to fit. The review page and the saved plan have everything._", what);
}

}  // namespace

std::string render_markdown(const Report& report, const RenderOptions& options) {
  const std::string head = verdict(report, options);
  for (const Detail& detail : kStages) {
    std::string text = head + body(report, options, detail);
    if (!detail.sql) text += shed_remark(detail.diffs ? "The SQL is" : "Diffs and SQL are");
    // Bytes are never fewer than characters, however those are counted.
    if (text.size() <= (options.limit == 0 ? kUsualLimit : options.limit)) return std::string(trimmed(text));
  }
  return head + shed_remark("All detail is");
}

}  // namespace delta_engine
