#include "core/run/explanation.h"

#include <fmt/format.h>

#include <map>

#include "core/plan/plain_words.h"
#include "core/plan/rows/conversion.h"
#include "core/plan/rules/consent.h"

namespace delta_engine {
namespace {

/// Whether `later` puts back what `earlier` takes away.
bool restores(const Action& later, const Action& earlier, const Neighbours& neighbours) {
  if (const auto* add = std::get_if<AddCheck>(&later))
    return is_any<DropCheck>(earlier) && std::get<DropCheck>(earlier).name == add->name;
  if (const auto* set = std::get_if<SetForeignKey>(&later))
    return is_any<DropForeignKey>(earlier) &&
           neighbours.parent_of(*std::get<DropForeignKey>(earlier).key) == set->key.parent;
  if (is_any<SetPrimaryKey>(later)) return is_any<DropPrimaryKey>(earlier);
  if (const auto* grant = std::get_if<Grant>(&later); grant != nullptr && grant->stage == Stage::Revokes)
    return is_any<Revoke>(earlier) && std::get<Revoke>(earlier).name == grant->name;
  return is_any<Grant, SetOwner>(later) && stage_of(later) == Stage::Main && is_any<ReplaceFunction>(earlier);
}

}  // namespace

void list_consents(const Estate& estate, const ObjectPlan& round, const TableDrift* table,
                   const std::vector<Hazard>& hazards, ObjectReport& report) {
  std::map<std::string, Strings> subjects;
  std::map<ActionId, bool> listed_drops;
  const auto listed = table == nullptr ? ListedDrops() : ListedDrops(table->desired, table->observed);
  for (const Action& action : table == nullptr ? std::span<const Action>() : round.changes) {
    if (const auto* drop = std::get_if<DropColumn>(&action)) listed_drops[action.id] = listed.has(*drop);
    if (const auto* fill = std::get_if<FillColumn>(&action); fill != nullptr && fill->desired->lossy)
      subjects["lossy lets values be rounded, cut or lost in"].push_back(fill->desired->name.text());
    if (const auto* set = std::get_if<SetColumnNullability>(&action); set != nullptr && !set->nullable) {
      const Column* column = table->desired.column(set->path.front());
      if (column != nullptr && column->tighten)
        subjects["tighten allows NOT NULL on"].push_back(dotted(set->path));
    }
  }
  if (!hazards.empty()) {
    const Acceptances accepted = round.acceptances(estate);
    for (const Hazard& hazard : hazards) {
      const std::string_view code = name_in(kHazardNames, hazard.code);
      if (hazard.code == HazardCode::DataLoss && listed_drops[hazard.action]) {
        subjects["dropped_columns allows the drop of"].push_back(hazard.subject);
      } else if (round.object->leaves() && hazard.code == HazardCode::DataLoss) {
        subjects[accepted.cover(hazard) ? "retired and accept allow the drop of"
                                        : "retired allows the drop of"]
            .push_back(hazard.subject);
      } else if (accepted.cover(hazard)) {
        subjects[fmt::format("accept allows {} for", code)].push_back(hazard.subject);
      } else if (contains(estate.options().allow, hazard.code)) {
        subjects[fmt::format("--allow {} covers", code)].push_back(hazard.subject);
      }
    }
  }
  for (const auto& [consent, names] : subjects)
    report.consents.push_back(consent + " " + join(names, ", ", in_quotes));
}

void explain_statements(const Estate& estate, const ObjectPlan& plan, ObjectReport& report) {
  std::vector<std::span<const Action>> statements;
  std::map<ActionId, std::size_t> completed, restored;
  std::vector<std::size_t> takers;
  for (std::size_t place = 0; place < plan.statements.size(); ++place) {
    const auto actions = statements.emplace_back(plan.actions_of(place, place + 1));
    for (const Action& action : actions) {
      const auto* update = std::get_if<UpdateRows>(&action);
      completed[action.id] = place;
      // A conversion ends only when its work column takes the name.
      for (std::size_t later = place; update != nullptr && later < plan.statements.size(); ++later) {
        const auto* swap = std::get_if<RenameColumn>(&plan.actions_of(later, later + 1).front());
        if (swap != nullptr && successor_for(update->column) && swap->observed_path.front() == update->column)
          completed[action.id] = later;
      }
    }
    const auto taker = std::ranges::find_if(takers, [&](std::size_t earlier) {
      return restores(actions.front(), statements[earlier].front(), estate.neighbours());
    });
    if (taker != takers.end()) {
      restored[actions.front().id] = *taker;
      if (!is_any<Grant, SetOwner>(actions.front())) takers.erase(taker);
    }
    if (is_any<DropCheck, DropForeignKey, DropPrimaryKey, ReplaceFunction, Revoke>(actions.front()))
      takers.push_back(place);
  }
  report.statement_texts = describe_statements(statements);
  for (Change& change : report.changes) {
    if (change.action != 0 && completed.contains(change.action))
      change.statement_index = completed[change.action];
    if (restored.contains(change.action)) {
      change.restores_index = restored[change.action];
    } else if (!change.phrases.empty() && change.phrases.back() == kKept) {
      change.phrases.back() = "(given back after an apply that was interrupted)";
      change.plain.clear();
    }
  }
}

void keep_advice_safe(const Estate& estate, const ObjectPlan& plan, ObjectReport& report) {
  constexpr std::string_view kWithPull = " with `delta-engine pull`";
  const ObservedTable* table = plan.object->settled_table();
  const DesiredTable* desired = plan.object->table();
  const auto listed = table == nullptr || desired == nullptr ? ListedDrops() : ListedDrops(*desired, *table);
  const auto only_declares = [&](const Action& action) {
    if (const auto* unset = std::get_if<UnsetColumnTag>(&action)) return unset->goes_with_column;
    const auto* drop = std::get_if<DropColumn>(&action);
    return is_any<Note>(action) ||
           (drop != nullptr && estate.options().blocks(HazardCode::DataLoss) && !listed.has(*drop));
  };
  if (table != nullptr && plan.earlier.empty() && std::ranges::all_of(plan.changes, only_declares) &&
      std::ranges::count(report.rejected_changes, ActionId(), &Change::action) == 0)
    return;
  for (Failure& failure : report.failures) {
    if (const std::size_t at = failure.message.rfind(kWithPull); at != std::string::npos)
      failure.message.erase(at, kWithPull.size());
  }
}

}  // namespace delta_engine
