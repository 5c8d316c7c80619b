#include "core/plan/action_order.h"

#include <algorithm>
#include <tuple>

#include "core/model/properties.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// Within a phase, a lower rank goes first, and actions of different ranks never share a statement.
struct SortKey {
  std::string text;
  std::size_t rank = 0;
};

SortKey sort_key(const Action& action, bool batch) {
  const auto by_path = [](const Existing& existing) { return SortKey{dotted(existing.path)}; };
  return std::visit(
      Overloaded{
          [](const CreateTable&) { return SortKey{}; },
          [](const RenameTable&) { return SortKey{}; },
          [](const EnableTableFeature& enable) { return SortKey{std::string(enable.feature.name)}; },
          [](const SetProperty& set) { return SortKey{set.key}; },
          [](const UnsetProperty& unset) { return SortKey{unset.key}; },
          [](const SetTableTag& set) { return SortKey{set.key}; },
          [](const UnsetTableTag& unset) { return SortKey{unset.key}; },
          [](const DropCheck& drop) { return SortKey{drop.name}; },
          [](const DropForeignKey& drop) { return SortKey{drop.key->name.text()}; },
          [](const DropPrimaryKey&) { return SortKey{}; },
          // A field is found below its parent's new name.
          [](const RenameColumn& rename) { return SortKey{dotted(rename.from()), rename.path.size()}; },
          // The fields of one struct tie and keep their declared order, as each follows the one before.
          [&](const AddColumn& add) {
            if (add.path.size() > 1) return SortKey{dotted({add.path.begin(), add.path.end() - 1}), 1};
            return SortKey{batch ? "" : dotted(add.path)};
          },
          [&](const DropColumnDefault& drop) { return by_path(drop); },
          [&](const AlterColumnType& alter) { return by_path(alter); },
          [](const AlterClustering&) { return SortKey{}; },
          [](const SetColumnTag& set) { return SortKey{set.column.text() + "." + set.key}; },
          [](const UnsetColumnTag& unset) { return SortKey{unset.column.text() + "." + unset.key}; },
          // A generated column must be gone before a statement drops what it reads.
          [](const DropColumn& drop) {
            return SortKey{dotted(drop.path),
                           drop.path.size() == 1 && drop.column->generated.value ? 0U : 1U};
          },
          // Spark refuses a column and one of its fields in one statement.
          [](const SetColumnComment& set) { return SortKey{dotted(set.path), set.path.size()}; },
          [](const SetTableComment&) { return SortKey{}; },
          [&](const SetColumnNullability& set) { return by_path(set); },
          [](const SetColumnDefault& set) { return SortKey{set.column.text()}; },
          [](const AddCheck& add) { return SortKey{add.name}; },
          [](const SetPrimaryKey&) { return SortKey{}; },
          [](const SetForeignKey& set) { return SortKey{join(set.key.columns, ",", &Identifier::text)}; },
      },
      action);
}

std::size_t phase_of(const Action& action) {
  // Delta checks that the columns in this property exist, so it waits for renames and adds.
  const auto* set = std::get_if<SetProperty>(&action);
  return set != nullptr && set->key == kStatisticsColumns ? Action(AlterColumnType{}).index()
                                                          : action.index();
}

template <typename... Kinds>
bool is_any(const Action& action) {
  return (std::holds_alternative<Kinds>(action) || ...);
}

bool can_merge(const Action& first, const Action& second, bool streaming) {
  if (first.index() != second.index() || sort_key(first, true).rank != sort_key(second, true).rank)
    return false;
  // Tags take one column a statement, and so does everything on a streaming table.
  if (const auto* set = std::get_if<SetColumnTag>(&first))
    return set->column == std::get<SetColumnTag>(second).column;
  if (const auto* unset = std::get_if<UnsetColumnTag>(&first))
    return unset->column == std::get<UnsetColumnTag>(second).column;
  if (is_any<SetColumnComment>(first)) return !streaming;
  return is_any<EnableTableFeature, SetProperty, UnsetProperty, SetTableTag, UnsetTableTag, AddColumn,
                DropColumn>(first);
}

}  // namespace

void sort_actions(Actions& actions, bool batch) {
  // Phase, rank, lower-case key, exact key, place in the diff.
  std::vector<std::tuple<std::size_t, std::size_t, std::string, std::string, std::size_t>> keys;
  keys.reserve(actions.size());
  for (std::size_t at = 0; at < actions.size(); ++at) {
    const SortKey key = sort_key(actions[at], batch);
    keys.emplace_back(phase_of(actions[at]), key.rank, lowercase(key.text), key.text, at);
  }
  std::ranges::sort(keys);
  Actions sorted;
  sorted.reserve(actions.size());
  for (const auto& key : keys) sorted.push_back(std::move(actions[std::get<4>(key)]));
  actions = std::move(sorted);
}

std::vector<std::span<const Action>> group_actions(const Actions& actions, bool batch, bool streaming) {
  std::vector<std::span<const Action>> groups;
  for (std::size_t start = 0, end = 0; start < actions.size(); start = end) {
    end = start + 1;
    while (batch && end < actions.size() && can_merge(actions[end - 1], actions[end], streaming)) ++end;
    groups.push_back(std::span(actions).subspan(start, end - start));
  }
  return groups;
}

}  // namespace delta_engine
