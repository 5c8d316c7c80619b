#include "core/plan/history/divergence.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/model/expression.h"
#include "core/plan/rows/row_values.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

constexpr std::string_view kStampAdvice = "run `delta-engine stamp` on the table, which changes no row.";

const Column* declared_kin(const History& history, const DesiredTable& desired, const Identifier& name) {
  const auto found = std::ranges::find_if(
      desired.columns, [&](const Column& column) { return history.kinship.relates(column.name, name); });
  return found == desired.columns.end() ? nullptr : &*found;
}

bool is_declared_again(const History& history, const DesiredTable& desired, const Hint& note) {
  const ColumnPath freed = note.freed();
  if (note.kind == HintKind::Rename) {
    const auto takes_back = [&](const Hint& other) {
      return other.path == freed && other.freed() == note.path;
    };
    // One that the file has, and that came first, is what this one took back.
    const auto does_so_later = [&](const Hint& other) {
      return takes_back(other) && (!other.had() || other.place_in_time() > note.place_in_time());
    };
    if (std::ranges::any_of(history.hints, does_so_later)) return false;
    if (std::ranges::any_of(history.lacking, takes_back)) return false;
  }
  // Without the hint, another target would rename or drop the wrong column.
  const auto renames_it = [&](const Hint& other) {
    if (other.kind == HintKind::Drop) return note.kind == HintKind::Rename && other.path == freed;
    return other.kind == HintKind::Rename && other.freed() == freed &&
           (note.kind == HintKind::Drop || declared_kin(history, desired, note.path.front()) != nullptr);
  };
  ColumnPath path = freed;
  if (const Column* holder = declared_kin(history, desired, freed.front());
      holder != nullptr && freed.size() > 1)
    path.front() = holder->name;
  return desired.field(path) != nullptr || desired.column(Identifier(dotted(freed))) != nullptr ||
         std::ranges::any_of(history.hints, renames_it);
}

/// Whether a target that has not had the hint could end with other rows, and no rule would refuse it.
bool matters(const History& history, const DesiredTable& desired, const Hint& note) {
  if (note.state == HintState::Pending) return false;
  if (note.kind == HintKind::TableRename) return note.text != desired.name.full();
  if (note.computes())
    return !goes_with_its_column(history, desired, note) && correction_of(history, note) == nullptr;
  if (note.kind == HintKind::Cast) {
    const Column* column = declared_kin(history, desired, note.path.front());
    if (column == nullptr) return false;
    // That would take another target past the cast.
    const auto converts_it = [&](const Hint& hint) {
      return hint.kind == HintKind::Convert && history.kinship.relates(hint.path.front(), column->name);
    };
    const auto came_later = [&](const Hint& hint) {
      return converts_it(hint) && (!hint.had() || hint.order > note.order);
    };
    return std::ranges::any_of(history.hints, came_later) ||
           (value_class(column->type) != value_class(note.type) &&
            (note.lossy || classify_change(note.type, column->type) != TypeChange::Widening));
  }
  return !note.freed().empty() &&
         (desired.extra_columns == ExtraColumns::Ignore || is_declared_again(history, desired, note));
}

/// Calls `visit(writer, other)` where one hint changes a column that the other reads or changes.
template <typename Visit>
void for_each_overlap(const History& history, const Visit& visit) {
  const auto writes = [](const Hint& hint) {
    return hint.computes() || hint.converts() || hint.kind == HintKind::Drop;
  };
  std::multimap<std::string, const Hint*> writers;
  for (const Hint& hint : history.hints) {
    if (writes(hint)) writers.emplace(history.kinship.family_of(hint.path.front()), &hint);
  }
  for (const auto& [own, hint] : writers) {
    // The drop of a field leaves the rest of its column as it was, and so matters only to what reads it.
    if (hint->path.size() > 1) continue;
    std::set<std::string> families{own};
    for (const Identifier& name : hint->reads()) families.insert(history.kinship.family_of(name));
    for (const std::string& family : families) {
      for (auto [writer, end] = writers.equal_range(family); writer != end; ++writer) {
        const bool is_own_field = writer->second->path.size() > 1 && family == own;
        if (writer->second != hint && !is_own_field) visit(*writer->second, *hint);
      }
    }
  }
}

/// Calls `visit` where a hint frees a name that a later one frees or uses, as their order says which column
/// each is for.
template <typename Visit>
void for_each_namesake(const History& history, const DesiredTable& desired, const Visit& visit) {
  std::multimap<std::string, const Hint*> earlier;
  for (const Hint& hint : history.hints) {
    // A name that nothing has later is the earlier column's, as another branch called it.
    const auto is_reused = [&](const ColumnPath& path) {
      return desired.field(path) != nullptr || history.last_name(path.front(), hint.entry) != path.front();
    };
    const bool writes_one = (hint.computes() || hint.converts()) && is_reused(hint.path);
    Strings names{lowercase(path_source(writes_one ? hint.path : hint.freed()))};
    for (const Identifier& read : hint.reads()) {
      if (is_reused({read})) names.push_back(lowercase(path_source({read})));
    }
    for (const std::string& name : names) {
      for (auto [other, end] = earlier.equal_range(name); other != end; ++other) {
        if (other->second->entry < hint.entry && hint.order > 0) visit(*other->second, hint);
      }
    }
    if (!hint.freed().empty()) earlier.emplace(names.front(), &hint);
  }
}

}  // namespace

bool goes_with_its_column(const History& history, const DesiredTable& desired, const Hint& note) {
  const auto reads_it = [&](const Hint& hint) { return history.kinship.reads(hint, note.path.front()); };
  return (note.computes() || note.converts()) && desired.extra_columns == ExtraColumns::Refuse &&
         declared_kin(history, desired, note.path.front()) == nullptr &&
         std::ranges::none_of(history.hints, reads_it);
}

const Hint* correction_of(const History& history, const Hint& note) {
  // Anyone who can set a property can write a note, so its SQL is held to what a declaration's is.
  if (note.state != HintState::Adding || note.kind != HintKind::Backfill ||
      !expression_fault(note.text).empty() || has_text(lowercase(note.text), "select") ||
      is_random(note.text) || holds_kind(note.type, TypeKind::Map) ||
      holds_kind(note.type, TypeKind::Variant))
    return nullptr;
  const auto found = std::ranges::find_if(history.hints, [&](const Hint& hint) {
    return hint.kind == HintKind::Backfill && !hint.had() &&
           history.kinship.relates(hint.path.front(), note.path.front());
  });
  return found == history.hints.end() ? nullptr : &*found;
}

Violations hints_must_be_kept(const History& history, const DesiredTable& desired) {
  std::set<std::int64_t> changes;
  const Hint* first = nullptr;
  for (const Hint& note : history.lacking) {
    if (!matters(history, desired, note)) continue;
    changes.insert(note.order);
    if (first == nullptr) first = &note;
  }
  if (first == nullptr) return {};
  Strings lines{"history:"};
  if (std::ranges::count(history.lacking, HintKind::TableRename, &Hint::kind) > 0)
    lines.front() += "  # write the catalog as the file writes it";
  // Hints that are still inline, and ran with these or before them, must go ahead of them too.
  Hints had = history.lacking;
  for (const Hint& hint : history.hints) {
    const bool ran_by_then = hint.order > 0 && hint.order <= *changes.rbegin();
    if (hint.entry != history.last_entry || !hint.had() || !(ran_by_then || changes.contains(hint.order)))
      continue;
    // Its columns may have had other names then.
    const auto note = std::ranges::find(history.noted, hint.key, &Hint::key);
    had.push_back(note == history.noted.end() ? hint : *note);
    changes.insert(hint.order);
  }
  sort_by(had, &Hint::place_in_time);
  std::vector<Hints> entries;
  for (const Hint& note : had) {
    if (!changes.contains(note.order) || note.state == HintState::Pending) continue;
    // Two applies at once may give the same place to hints that one entry cannot hold.
    const auto is_apart = [&](const Hint& other) {
      return other.order != note.order ||
             (other.path == note.path && (other.kind == note.kind || (other.converts() && note.converts())));
    };
    if (entries.empty() || std::ranges::any_of(entries.back(), is_apart)) entries.emplace_back();
    entries.back().push_back(note);
  }
  for (const Hints& entry : entries) lines.push_back("  " + entry_line(entry_of(entry)));
  // After that one, they would meet a later column of the name in the targets that have had it.
  const auto rival = std::ranges::find_if(history.hints, [&](const Hint& hint) {
    return !hint.had() && !hint.freed().empty() && std::ranges::count(had, hint.freed(), &Hint::freed) > 0;
  });
  return {
      {dotted(first->path),
       fmt::format(
           "This table has had a hint that its file lacks ({}), so a target that has not had it would end "
           "with other rows. If the file is from an old branch, update it. If the hint was deleted or "
           "overwritten before `delta-engine record` "
           "moved it, put the lines below back, {}, and remove any of them that still "
           "stand beside a column. To undo its change, keep "
           "them and write the inverse, as `delta-engine revert` does. If no target needs it, {}",
           first->display(),
           rival == history.hints.end() ? "in their place in time" : "ahead of " + rival->display(),
           kStampAdvice),
       std::move(lines)}};
}

Violations hints_must_be_ordered(const History& history, const DesiredTable& /*desired*/) {
  Violations violations;
  std::set<std::pair<const Hint*, const Hint*>> seen;
  for_each_overlap(history, [&](const Hint& writer, const Hint& other) {
    if (writer.entry != other.entry || !writer.converts() || other.kind == HintKind::Drop ||
        (writer.had() && other.had()))
      return;
    const bool is_one_column = writer.path == other.path;
    // Within a recorded entry, every expression reads the row as it was.
    if (is_one_column ? writer.kind == HintKind::Cast || same_tokens(other.text, "NULL")
                      : writer.entry != history.last_entry)
      return;
    if (!seen.insert(std::minmax(&writer, &other)).second) return;
    violations.push_back(
        {dotted(other.path),
         fmt::format(
             "The values depend on whether {} comes before or after {}, and the file does not say. {}",
             other.display(), writer.display(),
             is_one_column ? "Move the earlier one to an entry of its own in history, with the type that the "
                             "column had then."
                           : "Record the earlier one first: `delta-engine record --column NAME`.")});
  });
  return violations;
}

Violations hints_must_keep_their_order(const History& history, const DesiredTable& desired) {
  Violations violations;
  const auto compare = [&](const Hint& writer, const Hint& other) {
    const bool is_unordered = writer.entry == history.last_entry && writer.converts();
    if (writer.entry == other.entry &&
        (writer.kind == HintKind::Drop || writer.path == other.path || is_unordered))
      return;
    const bool writes_first =
        writer.entry == other.entry ? writer.kind == HintKind::Backfill : writer.entry < other.entry;
    const Hint& first = writes_first ? writer : other;
    const Hint& second = writes_first ? other : writer;
    if (!violations.empty() || second.state == HintState::Pending) return;
    const bool are_under_way_together =
        !second.had() && (first.state != HintState::Pending || first.entry == second.entry);
    const bool is_in_order = second.order <= 0 || first.order <= second.order;
    if ((first.had() || are_under_way_together) && is_in_order) return;
    const std::string way_out =
        first.entry == history.last_entry && first.state == HintState::Pending
            ? fmt::format("If that one was written first, say so: `delta-engine record --column {}`.",
                          second.path.front().text())
            : "If no target has had the file's order, change the file.";
    violations.push_back(
        {dotted(first.path),
         fmt::format(
             "The file has {0} before {1}, but this table has had {1} {2}, so its values differ from those "
             "of a target that follows the file. {3} Otherwise {4} Then mend its values by hand, or by a "
             "rewrite that is right for every target.",
             first.display(), second.display(), first.had() ? "first" : "without it", way_out,
             kStampAdvice)});
  };
  for_each_overlap(history, compare);
  for_each_namesake(history, desired, compare);
  return violations;
}

}  // namespace delta_engine
