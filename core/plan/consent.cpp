#include "core/plan/consent.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// As it can be pasted into YAML or JSON.
std::string yaml_scalar(const std::string& text) {
  constexpr std::string_view kSpecialWords[] = {"null", "true", "false"};
  const auto is_plain = [](std::string_view part) { return backticked_if_needed(part) == part; };
  if (std::ranges::all_of(split(text, '.'), is_plain) && !contains(kSpecialWords, lowercase(text)))
    return text;
  std::string scalar;
  for (const char character : text) {
    if (character == '"' || character == '\\') scalar += '\\';
    scalar += character;
  }
  return '"' + printable(scalar) + '"';
}

/// A new column beside a dropped one of the same type may be a rename that lacks its hint.
class RenameGuesser {
 public:
  explicit RenameGuesser(const Drift& drift) {
    for (const AddColumn* add : drift.each<AddColumn>())
      candidates_.emplace(likeness(add->path, add->field->type), add);
  }

  std::string question(const DropColumn& drop) {
    const auto key = likeness(drop.path, drop.field->type);
    const auto found = candidates_.lower_bound(key);
    if (found == candidates_.end() || found->first != key) return {};
    const ColumnPath path = found->second->path;
    if (const auto next = std::next(found); next != candidates_.end() && next->first == key)
      candidates_.erase(found);
    const std::string old_name = yaml_scalar(drop.path.back().text());
    const std::string hint =
        path.size() == 1 ? "renamed_from: " + old_name
                         : fmt::format("renamed_fields: {{ {}: {} }}",
                                       yaml_scalar(path_source({path.begin() + 1, path.end()})), old_name);
    return fmt::format(" Is this a rename to {}? Then keep the data with this line on the column {}: {} —",
                       in_quotes(dotted(path)), in_quotes(path.front().text()), hint);
  }

 private:
  static std::pair<std::string, std::string> likeness(const ColumnPath& path, const DataType& type) {
    return {path_source({path.begin(), path.end() - 1}),
            type.is_string() ? "string" : lowercase(spell(type, TypeStyle::Display))};
  }

  std::multimap<std::pair<std::string, std::string>, const AddColumn*> candidates_;
};

}  // namespace

Violations data_loss_needs_consent(const Drift& drift, const PlanOptions& options) {
  const auto drops = drift.each<DropColumn>();
  if (drops.empty() || !options.blocks(HazardCode::DataLoss)) return {};
  // Consent to a column named `a.b` is no consent to the field `b` of `a`.
  const NameIndex observed(drift.observed.columns);
  std::set<std::string> accepted;
  for (const std::string& text : drift.desired.dropped_columns) {
    const Identifier whole(text);
    accepted.insert(
        lowercase(path_source(observed.find(whole) != nullptr ? ColumnPath{whole} : parse_path(text))));
  }

  RenameGuesser guesser(drift);
  Violations violations;
  for (const DropColumn* drop : drops) {
    if (accepted.contains(lowercase(path_source(drop->path))) ||
        accepted.contains(lowercase(path_source(drop->observed_path))))
      continue;
    const std::string question = guesser.question(*drop);
    violations.push_back(
        {dotted(drop->path), fmt::format("{} is not declared, and dropping it loses its data.{} {} "
                                         "dropped_columns: [{}] to the table, or run with --allow data-loss.",
                                         in_quotes(dotted(drop->path)), question,
                                         question.empty() ? "If that is meant, add" : "or, to drop it, add",
                                         yaml_scalar(drift.observed.write_path(drop->path)))});
  }
  return violations;
}

Violations blocked_hazards_need_consent(const std::vector<Hazard>& hazards, const PlanOptions& options) {
  Violations violations;
  for (const Hazard& hazard : hazards) {
    if (hazard.code == HazardCode::DataLoss || !options.blocks(hazard.code)) continue;
    violations.push_back(
        {hazard.subject,
         fmt::format("{1} The hazard {0} is set to block: to accept it, run with --allow {0}.",
                     name_in(kHazardNames, hazard.code), hazard.message)});
  }
  return violations;
}

}  // namespace delta_engine
