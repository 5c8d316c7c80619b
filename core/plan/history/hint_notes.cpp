#include "core/plan/history/hint_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/model/type_parser.h"
#include "core/plan/notes.h"
#include "core/plan/rules/consent.h"

namespace delta_engine {
namespace {

constexpr std::string_view kHintNote = "step";
// In the order of HintKind and of HintState. Tables hold these, so they never change.
constexpr std::string_view kKindWords[] = {"table",   "rename",  "backfill", "cast",  "convert",
                                           "rewrite", "tighten", "drop",     "accept"};
constexpr std::string_view kStateWords[] = {"", "adding", "begun", "had"};

std::string note_text(const Hint& hint, HintState state) {
  const bool has_type = hint.kind != HintKind::TableRename && hint.kind < HintKind::Drop;
  return fmt::format("{},{},{},{},{},{},{}{}{}", hint.order, name_in(kStateWords, state),
                     name_in(kKindWords, hint.kind),
                     to_hex(hint.kind == HintKind::Accept
                                ? dotted(hint.path)
                                : path_source(hint.written_path.empty() ? hint.path : hint.written_path)),
                     to_hex(hint.text), has_type ? to_hex(spell(hint.type, TypeStyle::Declared)) : "",
                     hint.nullable ? "" : "n", hint.lossy ? "l" : "", hint.finds_column ? "f" : "");
}

std::optional<Hint> read_note(const TextMap::Entry& note) {
  const auto parts = split(note.value, ',');
  if (parts.size() < 7) return std::nullopt;
  const auto state = enum_named<HintState>(kStateWords, parts[1]);
  const auto kind = enum_named<HintKind>(kKindWords, parts[2]);
  const std::string path = from_hex(parts[3]);
  if (!state || !kind || path.empty() != (kind == HintKind::TableRename)) return std::nullopt;
  Hint hint{*kind,
            {},
            from_hex(parts[4]),
            parse_type(from_hex(parts[5])).type,
            !has_text(parts[6], "n"),
            has_text(parts[6], "l")};
  if (!path.empty()) hint.path = kind == HintKind::Accept ? ColumnPath{Identifier(path)} : parse_path(path);
  hint.state = *state;
  hint.finds_column = has_text(parts[6], "f");
  hint.order = std::clamp<std::int64_t>(parse_integer(parts[0]).value_or(-1), INT32_MIN, INT32_MAX);
  hint.key = note.key;
  hint.is_noted = hint.had();
  return hint;
}

/// A key that no other note has.
std::string new_key(const Hint& hint, const TextMap& properties, std::set<std::string>& taken) {
  for (std::string subject = Kinship().identity_of(hint);; subject += '+') {
    std::string key = note_key(kHintNote, subject);
    if (!properties.has(key) && taken.insert(key).second) return key;
  }
}

const FillColumn* fill_of(const TableDrift& drift, const Hint& hint) {
  for (const FillColumn* fill : drift.each<FillColumn>()) {
    if (hint.is_on(fill->desired->name)) return fill;
  }
  return nullptr;
}

}  // namespace

Hints noted_hints(const ObservedTable& table) {
  Hints hints;
  for (const auto& property : table.properties) {
    if (auto hint = is_note_of(kHintNote, property.key) ? read_note(property) : std::nullopt)
      hints.push_back(std::move(*hint));
  }
  sort_by(hints,
          [](const Hint& hint) { return std::pair(hint.place_in_time(), std::string_view(hint.key)); });
  return hints;
}

TextMap notes_of_new_table(const DesiredTable& table) {
  TextMap notes;
  std::set<std::string> taken;
  for (Hint& hint : table.scope == Scope::Full ? hints_of(table) : Hints()) {
    hint.order = hint.idle_order();
    notes.set(new_key(hint, notes, taken), note_text(hint, HintState::Had));
  }
  return notes;
}

HintEffects::HintEffects(const TableDrift& drift) : drift_(drift) {
  for (const RenameColumn* rename : drift.each<RenameColumn>()) renamed_.insert(path_key(rename->path));
  for (const DropColumn* drop : drift.each<DropColumn>()) {
    dropped_.insert(path_key(drop->path));
    dropped_.insert(path_key(drop->observed_path));
  }
}

bool HintEffects::acts(const Hint& hint) const {
  const auto in_column = [&](const Existing* action) { return hint.is_on(action->path.front()); };
  const FillColumn* fill = hint.computes() || hint.converts() ? fill_of(drift_, hint) : nullptr;
  switch (hint.kind) {
    case HintKind::TableRename:
      return drift_.has<RenameTable>();
    case HintKind::Rename:
      return renamed_.contains(path_key(hint.path));
    case HintKind::Backfill:
      return fill != nullptr && fill->backfills;
    case HintKind::Cast:
      return (fill != nullptr && fill->converts) ||
             std::ranges::any_of(drift_.each<AlterColumnType>(), in_column);
    case HintKind::Convert:
    case HintKind::Rewrite:
      return fill != nullptr;
    case HintKind::Tighten:
      return std::ranges::any_of(drift_.each<SetColumnNullability>(), in_column);
    case HintKind::Drop:
      return dropped_.contains(path_key(drift_.observed.read_path(hint.text)));
    case HintKind::Accept:
      return !drift_.empty();
  }
  return false;
}

void leave_hint_notes(TableDrift& drift, const HintWork& work) {
  using enum Note::When;
  Hints acting, idle;
  const HintEffects effects(drift);
  for (const Hint& hint : work.due) (effects.acts(hint) ? acting : idle).push_back(hint);
  const ListedDrops listed(drift.desired, drift.observed);
  for (const DropColumn* drop : drift.each<DropColumn>()) {
    if (!listed.has(*drop))
      acting.push_back({.kind = HintKind::Drop,
                        .path = drop->path,
                        .text = drift.observed.write_path(drop->path),
                        .order = work.order});
  }
  if (acting.empty() && !work.must_settle &&
      !has_any<AddColumn, RenameColumn, AlterColumnType, SetColumnNullability>(drift.actions))
    return;

  std::set<std::string> taken;
  Actions notes;
  const auto write = [&](Hint& hint, HintState state, Note::When when, bool is_of_fill = false) {
    if (!is_note_of(kHintNote, hint.key)) hint.key = new_key(hint, drift.observed.properties, taken);
    if (std::string text = note_text(hint, state); drift.observed.properties.value(hint.key) != text)
      notes.emplace_back(Note{hint.key, std::move(text), when, is_of_fill});
  };
  const auto write_idle = [&](Hint hint, Note::When when) {
    if (!hint.had() || hint.order == 0) hint.order = hint.idle_order();
    write(hint, HintState::Had, when);
  };
  for (const Hint& hint : work.unnoted) write_idle(hint, First);
  // Noted early, a drop or a cast would seem to have taken a source away from a fill that is interrupted.
  for (const Hint& hint : idle)
    write_idle(hint, hint.kind == HintKind::Drop || hint.kind == HintKind::Cast ? AfterDrops : First);
  for (Hint& hint : acting) {
    const FillColumn* fill = hint.computes() ? fill_of(drift, hint) : nullptr;
    const bool fills = fill != nullptr && (hint.kind == HintKind::Backfill || !fill->converts);
    if (fills) {
      const bool adds = fill->observed == nullptr || hint.state == HintState::Adding;
      hint.finds_column = !adds;
      write(hint, adds ? HintState::Adding : HintState::Begun, First, true);
    } else if (hint.converts() ? fill_of(drift, hint) != nullptr
                               : hint.kind != HintKind::Tighten && hint.kind != HintKind::Accept) {
      // Only while the old values are set aside can a read tell whether a conversion is done.
      write(hint, HintState::Begun, hint.converts() ? BeforeDrops : First);
    }
    write(hint, HintState::Had, hint.kind == HintKind::Accept ? Last : AfterDrops, fills);
  }
  for (const std::string& key : std::set(work.void_notes.begin(), work.void_notes.end()))
    notes.emplace_back(Note{key, std::nullopt, First});
  for (const std::string& key : work.outdated_notes) notes.emplace_back(Note{key, std::nullopt, AfterDrops});
  std::ranges::move(notes, std::back_inserter(drift.actions));
}

}  // namespace delta_engine
