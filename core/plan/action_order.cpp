#include "core/plan/action_order.h"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "core/model/properties.h"
#include "core/plan/rows/conversion.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// Within a phase, a lower rank goes first, and actions of different ranks never share a statement.
struct SortKey {
  std::string text;
  std::size_t rank = 0;
};

SortKey sort_key(const Action& action, bool columns_by_name) {
  const auto by_path = [](const Existing& existing) { return SortKey{dotted(existing.path)}; };
  return std::visit(
      Overloaded{
          [](const Grantee& grantee) { return SortKey{grantee.name.text()}; },
          [](const Create&) { return SortKey{}; },
          [](const Drop&) { return SortKey{}; },
          [](const ReplaceFunction&) { return SortKey{}; },
          [](const SetQuery&) { return SortKey{}; },
          [](const SetOwner&) { return SortKey{}; },
          // One may take over from another, so those that go, go last.
          [](const SetPolicy& set) { return SortKey{set.column.text(), set.to == nullptr ? 1U : 0U}; },
          [](const Note& note) { return SortKey{note.key, note.value ? 0U : 1U}; },
          [](const RenameTable&) { return SortKey{}; },
          [](const EnableTableFeature& enable) { return SortKey{std::string(enable.feature.name)}; },
          [](const SetProperty& set) { return SortKey{set.key}; },
          [](const UnsetProperty& unset) { return SortKey{unset.key}; },
          [](const SetTag& set) { return SortKey{set.key}; },
          [](const UnsetTag& unset) { return SortKey{unset.key}; },
          [](const DropCheck& drop) { return SortKey{drop.name}; },
          [](const DropForeignKey& drop) { return SortKey{drop.key->name.text()}; },
          [](const DropPrimaryKey&) { return SortKey{}; },
          // A field is found below its parent's new name.
          [](const RenameColumn& rename) { return SortKey{dotted(rename.from()), rename.path.size()}; },
          // The fields of one struct tie and keep their declared order, as each follows the one before.
          [&](const AddColumn& add) {
            if (add.path.size() > 1) return SortKey{dotted({add.path.begin(), add.path.end() - 1}), 1};
            // A mask may read another new column.
            return SortKey{columns_by_name ? dotted(add.path) : "",
                           add.mask == nullptr || add.mask->columns.empty() ? 0U : 2U};
          },
          [&](const DropColumnDefault& drop) { return by_path(drop); },
          [&](const AlterColumnType& alter) { return by_path(alter); },
          [](const AlterClustering&) { return SortKey{}; },
          [](const SetColumnTag& set) { return SortKey{set.column.text() + "." + set.key}; },
          [](const FillColumn&) { return SortKey{}; },
          [](const UpdateRows&) { return SortKey{}; },
          [](const UnsetColumnTag& unset) { return SortKey{unset.column.text() + "." + unset.key}; },
          // A generated column must be gone before a statement drops what it reads.
          [](const DropColumn& drop) {
            return SortKey{dotted(drop.path), drop.path.size() == 1 && drop.column->generated ? 0U : 1U};
          },
          // Spark refuses a column and one of its fields in one statement.
          [](const SetColumnComment& set) { return SortKey{dotted(set.path), set.path.size()}; },
          [](const SetComment&) { return SortKey{}; },
          [&](const SetColumnNullability& set) { return by_path(set); },
          [](const SetColumnDefault& set) { return SortKey{set.column.text()}; },
          [](const AddCheck& add) { return SortKey{add.name}; },
          [](const SetPrimaryKey&) { return SortKey{}; },
          [](const SetForeignKey& set) { return SortKey{join(set.key.columns, ",", &Identifier::text)}; },
      },
      action);
}

/// Even for the place of an action in the variant, and odd for just after one.
std::size_t phase_of(const Action& action) {
  const auto with = [](const Action& other) { return 2 * other.index(); };
  // Delta checks that the columns in this property exist, so it waits for renames and adds.
  if (const auto* set = std::get_if<SetProperty>(&action); set != nullptr && set->key == kStatisticsColumns)
    return with(AlterColumnType{});
  if (const auto* drop = std::get_if<DropForeignKey>(&action); drop != nullptr && drop->makes_way)
    return with(Note{}) + 1;
  // It can fail on the rows, so it goes before anything is dropped.
  if (const auto* set = std::get_if<SetColumnNullability>(&action); set != nullptr && !set->nullable)
    return with(FillColumn{}) + 1;
  if (const auto* note = std::get_if<Note>(&action)) {
    if (note->when == Note::When::BeforeDrops) return with(UpdateRows{}) + 1;
    if (note->when == Note::When::AfterDrops) return with(DropColumn{}) + 1;
    if (note->when == Note::When::Last) return with(SetForeignKey{}) + 1;
    if (note->when == Note::When::Restored) return with(SetOwner{}) + 1;
  }
  return 2 * action.index();
}

bool can_merge(const Action& first, const Action& second, bool by_column) {
  if (first.index() != second.index() || sort_key(first, false).rank != sort_key(second, false).rank)
    return false;
  // Tags take one column a statement, and so does everything on a streaming table or a view.
  if (const auto* set = std::get_if<SetColumnTag>(&first))
    return set->column == std::get<SetColumnTag>(second).column;
  if (const auto* unset = std::get_if<UnsetColumnTag>(&first))
    return unset->column == std::get<UnsetColumnTag>(second).column;
  if (is_any<SetColumnComment>(first)) return !by_column;
  if (is_any<Note>(first)) return phase_of(first) == phase_of(second);
  return is_any<EnableTableFeature, SetProperty, UnsetProperty, SetTag, UnsetTag, AddColumn, DropColumn>(
      first);
}

}  // namespace

void sort_actions(Actions& actions, bool keeps_column_order) {
  // Phase, rank, lower-case key, exact key, place in the diff.
  std::vector<std::tuple<std::size_t, std::size_t, std::string, std::string, std::size_t>> keys;
  keys.reserve(actions.size());
  for (std::size_t at = 0; at < actions.size(); ++at) {
    const SortKey key = sort_key(actions[at], !keeps_column_order);
    keys.emplace_back(phase_of(actions[at]), key.rank, lowercase(key.text), key.text, at);
  }
  sort_by(keys);
  Actions sorted;
  sorted.reserve(actions.size());
  for (const auto& key : keys) sorted.push_back(std::move(actions[std::get<4>(key)]));
  actions = std::move(sorted);
}

void close_before_opening(Actions& script) {
  const auto put_after = [&](const auto& is_closing, const auto& is_opening) {
    const auto end = std::ranges::find_if(script | std::views::reverse, is_closing).base();
    Actions late;
    Actions early;
    for (auto at = script.begin(); at != end; ++at)
      (is_opening(std::span(at, end)) ? late : early).push_back(*at);
    std::ranges::move(late, std::ranges::move(early, script.begin()).out);
  };
  const auto guards = [](const Action& action) {
    return is_any<SetPolicy>(action) && std::get<SetPolicy>(action).to != nullptr;
  };
  put_after(guards, [](std::span<const Action> rest) {
    const auto stays = [&](const Identifier& column) {
      return std::ranges::none_of(rest, [&](const Action& later) {
        return (is_any<DropColumn>(later) && std::get<DropColumn>(later).path == ColumnPath{column}) ||
               (is_any<RenameColumn>(later) && std::get<RenameColumn>(later).from() == ColumnPath{column});
      });
    };
    return std::visit(Overloaded{[](const UnsetTag&) { return true; },
                                 [](const SetTag& set) { return set.was.has_value(); },
                                 [&](const UnsetColumnTag& unset) { return stays(unset.column); },
                                 [&](const SetColumnTag& set) { return set.was && stays(set.column); },
                                 [](const auto&) { return false; }},
                      rest.front());
  });
  const auto moves = [](const Action& action) {
    const auto* rename = std::get_if<RenameTable>(&action);
    return rename != nullptr && rename->from.full_schema() != rename->to.full_schema();
  };
  if (std::ranges::none_of(script, moves)) return;
  put_after(
      [&](const Action& action) {
        return guards(action) || is_any<DropColumn, SetColumnTag, SetTag>(action);
      },
      [&](std::span<const Action> rest) { return moves(rest.front()); });
}

Stage stage_of(const Action& action) {
  if (const auto* grant = std::get_if<Grant>(&action)) return grant->stage;
  if (const auto* set = std::get_if<SetOwner>(&action)) return set->stage;
  if (const auto* note = std::get_if<Note>(&action); note != nullptr && note->when == Note::When::Ahead)
    return Stage::Revokes;
  return std::holds_alternative<Revoke>(action) ? Stage::Revokes : Stage::Main;
}

bool runs_before(const Action& first, const Action& second) { return phase_of(first) < phase_of(second); }

std::vector<std::span<const Action>> group_actions(const Actions& actions, bool merge, bool by_column) {
  std::vector<std::span<const Action>> groups;
  for (std::size_t start = 0, end = 0; start < actions.size(); start = end) {
    end = start + 1;
    // The old values of a table's conversions go at once, as each may be computed from any of them.
    const auto* drop = std::get_if<DropColumn>(&actions[start]);
    const bool merges = merge || (drop != nullptr && is_work_column(drop->path.front()));
    while (merges && end < actions.size() && can_merge(actions[end - 1], actions[end], by_column)) ++end;
    groups.push_back(std::span(actions).subspan(start, end - start));
  }
  return groups;
}

}  // namespace delta_engine
