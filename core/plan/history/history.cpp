#include "core/plan/history/history.h"

#include <algorithm>
#include <map>

#include "core/plan/history/first_notes.h"
#include "core/plan/history/hint_notes.h"

namespace delta_engine {
namespace {

/// Under any name that its column has had.
const Field* find_field(const ObservedTable& table, ColumnPath path, const Kinship& kinship) {
  for (const Column& column : table.columns) {
    if (!kinship.relates(column.name, path.front())) continue;
    path.front() = column.name;
    if (const Field* field = table.field(path)) return field;
  }
  return nullptr;
}

/// What the table shows of a hint that an apply has begun. A fill that may not be complete stays begun.
HintState shown_state(const Hint& hint, const Hints& noted, const ObservedTable& table,
                      const Kinship& kinship) {
  const auto had_if = [](bool had) { return had ? HintState::Had : HintState::Pending; };
  const auto is_there = [&](const ColumnPath& path) {
    return (path.size() == 1 ? table.field(path) : find_field(table, path, kinship)) != nullptr;
  };
  if (hint.kind == HintKind::TableRename)
    return had_if(std::ranges::none_of(
        noted, [&](const Hint& other) { return !other.is_noted && other.text == table.name.full(); }));
  if (hint.kind == HintKind::Rename) return had_if(is_there(hint.path) && !is_there(hint.freed()));
  if (hint.kind == HintKind::Drop)
    return had_if(!is_there(hint.path) && table.column(Identifier(hint.text)) == nullptr);
  const Field* field = find_field(table, hint.path, kinship);
  // The note of a conversion that was taken back is gone by now, unless two applies met: see
  // find_interruption.
  if (hint.kind != HintKind::Backfill && hint.state == HintState::Begun)
    return had_if(field == nullptr || field->type.is_nested() ||
                  value_class(field->type) == value_class(hint.type) ||
                  satisfies(field->type, hint.type, table.collation));
  return field == nullptr ? HintState::Pending : hint.state;
}

void settle(Hints& noted, const ObservedTable& table, const Kinship& kinship) {
  for (Hint& hint : noted) {
    if (!hint.had()) hint.state = shown_state(hint, noted, table, kinship);
  }
  // Nothing is dropped until every fill of its round is complete. An earlier round may have had later
  // entries.
  for (Hint& hint : noted) {
    const auto came_after = [&](const Hint& drop) {
      return drop.had() && (drop.kind == HintKind::Drop || drop.converts()) &&
             (drop.is_noted ? drop.order == hint.order : drop.order >= hint.order);
    };
    if (hint.state != HintState::Pending && !hint.had() && hint.order > 0 &&
        std::ranges::any_of(noted, came_after))
      hint.state = HintState::Had;
  }
}

/// Whether a hint that has no note has left its result all the same: the table was adopted, or the release
/// that ran it kept no such note. Only a table without any of today's notes is given that much trust.
bool is_evident(const History& history, const Hint& hint, const ObservedTable& table, bool has_notes) {
  // It loses nothing, so the table needs it no more once it has gone past that type. But text shows the type.
  if (hint.kind == HintKind::Cast && !hint.lossy)
    return std::ranges::any_of(history.hints, [&](const Hint& later) {
      return later.entry > hint.entry && later.had() && later.converts() &&
             (later.order <= 0 || !later.type.is_string()) &&
             history.kinship.relates(later.path.front(), hint.path.front());
    });
  if (hint.kind != HintKind::Rename && hint.kind != HintKind::Backfill) return false;
  ColumnPath path = hint.path;
  path.front() = history.present_name(path.front(), hint.entry);
  const Field* field = table.field(path);
  const auto frees = [&](bool is_earlier, bool had) {
    return std::ranges::any_of(history.hints, [&](const Hint& other) {
      return (other.entry < hint.entry) == is_earlier && other.had() == had && other.freed() == path &&
             (!is_earlier || other.kind == HintKind::Drop || table.field(other.path) == nullptr);
    });
  };
  if (field == nullptr) return !has_notes && frees(false, true);
  // The column of that name is an earlier one.
  if (frees(true, false)) return false;
  if (hint.kind == HintKind::Rename) return !has_notes && table.field(hint.freed()) == nullptr;
  const auto filled_it_later = [&](const Hint& later) {
    return later.entry > hint.entry && later.order > 0 && later.kind == HintKind::Backfill &&
           history.kinship.relates(later.path.front(), hint.path.front());
  };
  return field->nullable ? !has_notes && hint.nullable : std::ranges::none_of(history.hints, filled_it_later);
}

}  // namespace

History::History(const DesiredTable& desired, const ObservedTable& table)
    : hints(hints_of(desired)),
      noted(noted_hints(table)),
      lacking(noted),
      last_entry(desired.history.size()) {
  for (std::size_t at = 0; at < hints.size(); ++at) {
    if (const ColumnPath freed = hints[at].freed(); freed.size() == 1)
      freeing_.emplace(freed.front().key(), at);
  }
  const bool has_notes = !lacking.empty();
  kinship.add(lacking);
  kinship.add(hints);
  std::ranges::move(first_fill_notes(table, hints, kinship), std::back_inserter(lacking));
  first_notes = first_notes_under_way(table);
  is_unsettled = !first_notes.empty() || !std::ranges::all_of(lacking, &Hint::is_noted);
  settle(lacking, table, kinship);

  // A hint that is written twice is two hints, and each note stands for one of them.
  std::map<std::string, std::vector<const Hint*>> notes;
  for (Hint& note : lacking) {
    const std::string identity = kinship.identity_of(note);
    // Of two applies at once, the one that lost may have noted its start all the same.
    const auto has_won = [&](const Hint& other) {
      return other.is_noted && other.order >= note.order && kinship.identity_of(other) == identity;
    };
    if (!note.is_noted && note.order > 0 && std::ranges::any_of(lacking, has_won)) {
      note.state = HintState::Pending;
      continue;
    }
    notes[identity].push_back(&note);
    if (note.state != HintState::Pending) next_order = std::max(next_order, note.order + 1);
  }
  std::map<std::string, std::size_t> listings;
  for (Hint& hint : hints) {
    const std::string identity = kinship.identity_of(hint);
    const std::size_t earlier = listings[identity]++;
    if (earlier < notes[identity].size()) {
      // One that had nothing to do has its entry for its order, and may be a later listing's.
      const auto left = std::span(notes[identity]).subspan(earlier);
      const auto ran = std::ranges::find_if(left, [](const Hint* note) { return note->order > 0; });
      if (ran != left.end() && left.front()->order < hint.idle_order())
        std::rotate(left.begin(), ran, ran + 1);

      // Without its NOT NULL it is another hint, which a table that has no notes would take as had.
      if (notes[identity][earlier]->finds_column && hint.nullable && !notes[identity][earlier]->nullable)
        continue;
      const Hint& note = *notes[identity][earlier];
      std::tie(hint.state, hint.order, hint.key, hint.is_noted, hint.finds_column) =
          std::tie(note.state, note.order, note.key, note.is_noted, note.finds_column);
    } else if (earlier < times_first_noted(table, hint, hints, kinship)) {
      hint.state = HintState::Had;
    }
  }
  std::erase_if(lacking,
                [&](const Hint& note) { return std::ranges::count(hints, note.key, &Hint::key) > 0; });

  // From the last, as each is looked for under the names that later renames gave it.
  for (auto hint = hints.rbegin(); hint != hints.rend(); ++hint) {
    if (hint->key.empty() && is_evident(*this, *hint, table, has_notes)) hint->state = HintState::Had;
    // A column that is gone and still declared with a backfill is filled as it is added.
    if (hint->entry == last_entry && hint->kind == HintKind::Backfill && hint->had() &&
        find_field(table, hint->path, kinship) == nullptr)
      hint->state = HintState::Pending;
  }
}

const Hint* History::next_to_free(const Identifier& name, std::size_t entry, const Hint* after) const {
  const std::size_t first = after == nullptr ? 0 : static_cast<std::size_t>(after - hints.data()) + 1;
  for (auto at = freeing_.lower_bound({name.key(), first}); at != freeing_.end() && at->first == name.key();
       ++at) {
    if (hints[at->second].entry >= entry) return &hints[at->second];
  }
  return nullptr;
}

std::optional<Identifier> History::last_name(Identifier name, std::size_t entry) const {
  for (const Hint* hint = nullptr; (hint = next_to_free(name, entry, hint)) != nullptr;
       name = hint->path.front()) {
    if (hint->kind == HintKind::Drop) return std::nullopt;
  }
  return name;
}

Identifier History::present_name(Identifier name, std::size_t entry) const {
  for (const Hint* hint = nullptr; (hint = next_to_free(name, entry, hint)) != nullptr;
       name = hint->path.front()) {
    if (hint->kind == HintKind::Drop || !hint->had()) break;
  }
  return name;
}

Strings names_before(const ObservedTable& table) {
  Strings names;
  for (Hint& hint : noted_hints(table)) {
    if (hint.kind == HintKind::TableRename && hint.text != table.name.full())
      names.push_back(std::move(hint.text));
  }
  return names;
}

bool had_one_of(const ObservedTable& table, const std::set<std::string>& names) {
  return std::ranges::any_of(names_before(table),
                             [&](const std::string& name) { return names.contains(name); });
}

}  // namespace delta_engine
