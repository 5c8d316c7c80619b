#include "core/review/risks.h"

#include "core/plan/hazards/hazards.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// The live column whose users the action breaks, or an empty name for the whole table.
std::optional<Identifier> broken_by(const Action& action) {
  using Found = std::optional<Identifier>;
  const auto of_column = [](const Existing& existing) { return Found(existing.observed_path.front()); };
  return std::visit(
      Overloaded{[](const RenameTable&) { return Found(Identifier()); },
                 [](const Drop&) { return Found(Identifier()); },
                 [&](const DropColumn& drop) { return of_column(drop); },
                 [&](const RenameColumn& rename) { return of_column(rename); },
                 [&](const AlterColumnType& alter) { return of_column(alter); },
                 [](const FillColumn& fill) { return fill.converts ? Found(fill.observed->name) : Found(); },
                 [](const auto&) { return Found(); }},
      action);
}

}  // namespace

std::vector<Impact> risks_of(const Run& run) {
  std::vector<Impact> risks;
  for (std::size_t at = 0; at < run.plans.size(); ++at) {
    const Observed* table = run.estate[at].reading.object;
    const std::vector<Hazard>& hazards = run.report.objects[at].hazards;
    if (hazards.empty() || table == nullptr || !(*table)->name.is_relation()) continue;
    const auto add = [&](auto hazard, Identifier column, bool is_about_size) {
      if (hazard != hazards.end())
        risks.push_back({run.report.objects[at].name, hazard->code, hazard->subject, (*table)->name,
                         std::move(column), is_about_size});
    };
    for (const Action& action : run.plans[at].all_changes()) {
      if (const auto column = broken_by(action))
        add(std::ranges::find(hazards, action.id, &Hazard::action), *column, false);
    }
    add(std::ranges::find_if(hazards,
                             [](const Hazard& hazard) {
                               return hazard.code == HazardCode::RewritesRows ||
                                      hazard.code == HazardCode::FullScan;
                             }),
        {}, true);
  }
  return risks;
}

void name_undeclared_views(const Run& run, std::vector<Impact>& impacts) {
  for (Impact& impact : impacts) {
    const auto place = run.estate.place_of(ObjectId::from_key(impact.table));
    if (!place || !impact.views || impact.hazard != HazardCode::BreaksReaders) continue;
    const auto retypes = [&](const Action& action) {
      return is_any<AlterColumnType, FillColumn>(action) && names_in(action).front() == impact.subject;
    };
    Strings names = *impact.views;
    std::erase_if(names, [&](const std::string& name) {
      return run.estate.find(ObjectId::from_key(name)).has_value();
    });
    const std::string line = "Not declared, so they keep the old type until their queries are set again: " +
                             shortened(join(names), 300) + ".";
    if (!names.empty() && std::ranges::any_of(run.plans[*place].changes, retypes) &&
        !contains(impact.lines, line))
      impact.lines.insert(impact.lines.begin() + (impact.lines.empty() ? 0 : 1), line);
  }
}

}  // namespace delta_engine
