#include <map>
#include <utility>

#include "core/apply/outcome.h"
#include "core/report/page.h"
#include "core/report/render.h"

namespace delta_engine {
namespace {

template <typename Item, typename Show = std::identity>
std::string first_names(const std::vector<Item>& items, Show show = {}) {
  const std::string names = join(std::span(items).first(std::min(items.size(), kMostNames)), ", ", show);
  return items.size() > kMostNames ? fmt::format("{} and {} more", names, items.size() - kMostNames) : names;
}

bool only_waits(const ObjectReport& table) {
  return table.failed() &&
         std::ranges::all_of(table.failures, [](const Failure& failure) { return failure.code == kBlocked; });
}

std::string waits_line(const ObjectReport& table) {
  Strings names;
  for (const Failure& failure : table.failures) {
    if (!contains(names, failure.key.references)) names.push_back(failure.key.references);
  }
  return "Only waiting for " + join(names) + ". Nothing runs here until that is mended.";
}

/// What tables have in common that fail for one reason. Empty for one that must be shown by itself.
std::string cause_of(const ObjectReport& table) {
  if (!table.failed() || table.applied.value_or(0) > 0 || table.is_held_back()) return {};
  if (only_waits(table)) return table.hazards.empty() ? waits_line(table) : "";
  std::string cause = join(table.failures, "\n", [](const Failure& failure) {
    return failure_line(failure) + join(failure.details);
  });
  for (const std::string& name : {table.name, ObjectId::from_key(table.name).sql()}) {
    for (std::size_t at = cause.find(name); at != std::string::npos; at = cause.find(name, at))
      cause.erase(at, name.size());
  }
  return cause;
}

/// A failure whose own message ends in a line to paste needs no command after it.
std::string next_command(const Group& group, const RenderOptions& options) {
  constexpr std::string_view kEndInALine[] = {"DataLossNotAccepted", "HazardNotAccepted", "RenameReverted",
                                              "SCHEMA_NOT_FOUND", kHeldBack};
  const ObjectReport& table = *group.front();
  const Failure& failure = table.failures.back();
  const std::string selected = arguments_for(group, options);
  if (contains(kEndInALine, failure.code)) return {};
  if (failure.code == "WouldExposeData") {
    const ObjectReport cause{.name = failure.subject};
    return cause.name.empty() ? ""
                              : "With that: delta-engine plan" + arguments_for({&table, &cause}, options);
  }
  if (failure.phase == Phase::Execution) return "To see what is left: delta-engine plan" + selected;
  if (failure.code == "RowsDoNotFit" || failure.code == "ProbeFailed")
    return "Once that is mended: delta-engine plan --probe" + selected;
  return "Once that is mended: delta-engine plan" + selected;
}

std::string fate_of(const ObjectReport& table, bool dry_run) {
  if (table.deferred) return "deferred";
  if (only_waits(table)) return "blocked";
  if (table.failed_in(Phase::Read)) return "cannot be read";
  if (table.failed() && !table.applied && !table.is_held_back()) return "refused";
  if (table.statements.empty()) return "held back";
  if (table.drops && !table.failed()) return dry_run ? "to drop" : "dropped";
  if (dry_run) return table.creates ? "to create" : "to change";
  const std::string version =
      table.version_before ? fmt::format(", was Delta version {}", *table.version_before) : "";
  if (!table.failed()) return (table.creates ? "created" : "changed") + version;
  return fmt::format("{}, {} of {} ran{}", table.is_held_back() ? "held back" : "failed",
                     table.applied.value_or(0), counted(table.statements.size(), "statement"), version);
}

class Brief {
 public:
  Brief(const Report& report, const RenderOptions& options, bool with_changes)
      : report_(report), options_(options), with_changes_(with_changes), page_(options.color) {}

  std::string write() {
    for (const std::string& line : with_changes_ ? aligned(options_.target) : Strings())
      page_.line(0, line, Color::Dim);
    add_objects();
    add_list(kGainsTitle, gain_lines(report_));
    add_remarks("Warnings", &ObjectReport::warnings);
    page_.block();
    for (const std::string& line : spent_hints_line(report_)) page_.line(0, line, Color::Dim);
    if (report_.probed && report_.probed->empty()) page_.line(0, probe_lines(report_).front());
    for (const auto& [kind, tables] : report_.skipped) {
      if (!tables.empty())
        page_.line(0, "Skipped " + kind + " (not compared or changed): " + first_names(tables));
    }
    add_list(kRecoveryTitle, recovery_lines(report_));
    add_list("No longer managed (left as they are)", report_.no_longer_managed);
    add_list(kRetiringTitle, retiring_line(report_));
    add_list("Unmanaged (nobody declares them)", report_.unmanaged);
    if (const std::string source = source_remark(report_); !source.empty())
      page_.line(0, source, Color::Yellow);
    page_.line(0, fmt::format("{} ({})", tally(report_), duration(report_)), Color::Bold);
    return page_.take();
  }

 private:
  void add_objects() {
    const auto is_shown = [](const ObjectReport& table) {
      return table.has_changes() || table.failed() || table.deferred;
    };
    std::vector<Group> groups = grouped(report_, is_shown, cause_of);
    // What needs mending stays on the screen, next to the counts.
    sort_by(groups, [](const auto& group) { return group.front()->failed(); });
    for (const auto& group : groups) add_group(group);
  }

  void add_group(const Group& group) {
    const ObjectReport& table = *group.front();
    const std::string titles = first_names(group, [](const ObjectReport* each) { return title_of(*each); });
    page_.block();
    page_.line(0, fmt::format("{} ({})", titles, fate_of(table, report_.dry_run)), Color::Bold);
    if (with_changes_ && group.size() == 1) add_changes(table);
    for (const Probe& probe : group.size() == 1 ? table.probes : std::vector<Probe>())
      page_.line(2, "Rows: " + probe.message, probe.fails ? Color::Red : Color::Plain);
    if (only_waits(table)) return page_.line(2, waits_line(table), Color::Yellow);
    const bool ran_in_part = table.state(report_.dry_run) == ChangeState::PartiallyApplied;
    for (const Failure& failure : table.failures) {
      const std::string line = with_full_command(failure_line(failure), group, options_);
      page_.line(2, trimmed(fmt::format("{} {}", line, origin_remark(failure.origin))), Color::Red);
      // That law's details are changes, which stand above.
      for (const std::string& detail : failure.code == "UnmanagedAspectDrift" ? Strings() : failure.details)
        page_.line(6, detail);
      if (!failure.sql.empty() && !ran_in_part) page_.line(6, failure.sql);
    }
    for (std::size_t place = 0; ran_in_part && place < table.statements.size(); ++place)
      page_.line(6, fmt::format("{}: {}", name_in(kStatementOutcomeNames, outcome_of(table, place)),
                                table.statements[place]));
    if (const std::string next = table.failed() ? next_command(group, options_) : ""; !next.empty())
      page_.line(2, next);
  }

  void add_changes(const ObjectReport& table) {
    // A hazard is a warning, and of no use once nothing has run.
    const auto hazards =
        report_.dry_run || table.applied ? hazard_groups(report_, table) : std::vector<HazardGroup>();
    const auto add_hazards = [&](std::optional<std::size_t> place) {
      for (const HazardGroup& group : hazards) {
        if (group.change_index != place) continue;
        const Color color = group.first->code <= HazardCode::DataExposed ? Color::Red : Color::Yellow;
        page_.line(6, group.title() + ": " + group.texts.front(), color);
        for (const std::string& text : std::span(group.texts).subspan(1)) page_.line(8, text, color);
        for (const std::string& line : group.impact) page_.line(8, line);
      }
    };
    std::size_t place = 0;
    for (const Change& change : table.shown_changes()) {
      std::size_t indent = 2;
      for (const std::string& line :
           is_shown_already(table.shown_changes(), change) ? Strings() : change_lines(change))
        page_.line(std::exchange(indent, 4), line, color_of_sign(line.front()));
      add_hazards(place++);
    }
    add_hazards(std::nullopt);
    for (const std::string& consent : table.consents) page_.line(2, "Consent: " + consent);
    // Other changes are their own steps.
    if (!report_.dry_run || std::ranges::count(table.hazards, HazardCode::RewritesRows, &Hazard::code) == 0)
      return;
    for (std::size_t at = 0, number = 0; at < table.statements.size(); ++at) {
      if (const std::string_view step = step_at(table, at); !step.empty())
        page_.line(2, fmt::format("Step {}: {}", ++number, step), Color::Dim);
    }
  }

  void add_remarks(std::string_view title, Strings ObjectReport::* lines) {
    Strings in_order;
    std::map<std::string, Strings> tables;
    for (const ObjectReport& table : report_.objects) {
      for (const std::string& line : table.*lines) {
        if (!tables.contains(line)) in_order.push_back(line);
        tables[line].push_back(table.name);
      }
    }
    if (in_order.empty()) return;
    page_.block();
    page_.line(0, title, Color::Bold);
    for (const std::string& line : in_order) page_.line(2, first_names(tables[line]) + ": " + line);
  }

  void add_list(std::string_view title, const Strings& names) {
    if (!names.empty()) page_.line(0, title, Color::Bold);
    for (const std::string& name : names) page_.line(2, name);
  }

  const Report& report_;
  const RenderOptions& options_;
  bool with_changes_;
  Page page_;
};

}  // namespace

std::string render_brief(const Report& report, const RenderOptions& options) {
  return Brief(report, options, true).write();
}
std::string render_outcome(const Report& report, const RenderOptions& options) {
  return Brief(report, options, false).write();
}

}  // namespace delta_engine
