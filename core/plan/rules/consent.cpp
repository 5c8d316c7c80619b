#include "core/plan/rules/consent.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// A new column beside a dropped one of the same type may be a rename that lacks its hint.
class RenameGuesser {
 public:
  explicit RenameGuesser(const TableDrift& drift) {
    for (const AddColumn* add : drift.each<AddColumn>()) {
      // One that comes back after a drop, or that says where its values come from, is no rename.
      const bool is_filled = add->path.size() == 1 && drift.desired.column(add->path.front())->backfill;
      if (!is_filled &&
          listings_needed(drift.desired, HazardCode::DataLoss, Identifier(dotted(add->path))) == 1)
        candidates_.emplace(likeness(add->path, add->field->type), add);
    }
  }

  std::string question(const DropColumn& drop) {
    const auto key = likeness(drop.path, drop.field->type);
    const auto found = candidates_.lower_bound(key);
    if (found == candidates_.end() || found->first != key) return {};
    const ColumnPath path = found->second->path;
    if (const auto next = std::next(found); next != candidates_.end() && next->first == key)
      candidates_.erase(found);
    return fmt::format(" Is this a rename to {}? Then keep the data with this line on the column {}: {} —",
                       in_quotes(dotted(path)), in_quotes(path.front().text()),
                       rename_hint(path, drop.path.back()));
  }

 private:
  static std::pair<std::string, std::string> likeness(const ColumnPath& path, const DataType& type) {
    return {path_source({path.begin(), path.end() - 1}),
            type.is_string() ? "string" : lowercase(spell(type, TypeStyle::Display))};
  }

  std::multimap<std::pair<std::string, std::string>, const AddColumn*> candidates_;
};

}  // namespace

ListedDrops::ListedDrops(const DesiredTable& desired, const ObservedTable& table) {
  // Consent to a column named `a.b` is no consent to the field `b` of `a`.
  for (const std::string& listed : desired.dropped_columns) paths_.insert(path_key(table.read_path(listed)));
}

std::size_t listings_needed(const DeclaredTable& table, HazardCode code, const Identifier& name) {
  return 1 + static_cast<std::size_t>(std::ranges::count(table.spent, Acceptance{code, name}));
}

Violations data_loss_needs_consent(const TableDrift& drift) {
  const auto drops = drift.each<DropColumn>();
  if (drops.empty() || !drift.options.blocks(HazardCode::DataLoss)) return {};
  const ListedDrops listed(drift.desired, drift.observed);
  RenameGuesser guesser(drift);
  Violations violations;
  for (const DropColumn* drop : drops) {
    if (listed.has(*drop)) continue;
    const std::size_t needed =
        listings_needed(drift.desired, HazardCode::DataLoss, Identifier(dotted(drop->path)));
    std::string question = guesser.question(*drop);
    for (const HistoryEntry& entry : drift.desired.history) {
      for (const Column& column : entry.columns) {
        if (drop->path == ColumnPath{column.name} && column.renamed_from &&
            drift.desired.column(*column.renamed_from) != nullptr)
          question = fmt::format(
              " It holds what {} held. To take that rename back, add this line to that column, with the "
              "inverse of any convert: {} —",
              in_quotes(column.renamed_from->text()), rename_hint(drop->path, column.name));
      }
    }
    const std::string_view history = needed == 1 ? ""
                                                 : " The consent for this name is spent: it went with an "
                                                   "earlier column, so this one needs its own.";
    const std::string_view lost_hint = question.empty() && !drift.desired.history.empty()
                                           ? " If it was renamed, its renamed_from is missing from history."
                                           : "";
    const Strings listing(needed, yaml_scalar(drift.observed.write_path(drop->path)));
    violations.push_back(
        {dotted(drop->path),
         fmt::format("{} is not declared, and dropping it loses its data.{}{}{} {} "
                     "dropped_columns: [{}] to the table, or run with --allow data-loss.",
                     in_quotes(dotted(drop->path)), history, lost_hint, question,
                     question.empty() ? "To keep it, declare it with `delta-engine pull`. To drop it, add"
                                      : "or, to drop it, add",
                     join(listing))});
  }
  return violations;
}

std::string rename_hint(const ColumnPath& path, const Identifier& former) {
  if (path.size() == 1) return "renamed_from: " + yaml_scalar(former.text());
  return fmt::format("renamed_fields: {{ {}: {} }}", yaml_scalar(path_source({path.begin() + 1, path.end()})),
                     yaml_scalar(former.text()));
}

Violations blocked_hazards_need_consent(const Acceptances& accepted, std::span<const Hazard> hazards,
                                        std::string_view noun, const PlanOptions& options) {
  Violations violations;
  for (const Hazard& hazard : hazards) {
    if (hazard.code == HazardCode::DataLoss || !options.blocks(hazard.code) || accepted.cover(hazard))
      continue;
    violations.push_back(
        {hazard.subject,
         fmt::format(
             "{1}{4} The hazard {0} is set to block: to accept it, add accept: {{ {0}: "
             "[{2}] }} to the {3}, or run with --allow {0}.",
             name_in(kHazardNames, hazard.code), hazard.message, join(accepted.listings_for(hazard)), noun,
             accepted.are_spent(hazard) ? " The consent for this name is spent, so this change needs its own."
                                        : "")});
  }
  return violations;
}

}  // namespace delta_engine
