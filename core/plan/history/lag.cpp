#include "core/plan/history/lag.h"

#include <algorithm>
#include <ranges>

#include "core/model/expression.h"
#include "core/plan/rows/row_values.h"
#include "core/text/sql_tokens.h"

namespace delta_engine {
namespace {

/// Whether it is sure to give NULL for a column that holds none but NULLs.
bool is_arithmetic(const Hint& hint, const Kinship& kinship) {
  return std::ranges::all_of(tokenize(hint.text),
                             [&](const Token& token) {
                               if (token.is_name())
                                 return kinship.relates(Identifier(token.name()), hint.path.front());
                               return token.kind != Token::Kind::Symbol || has_text("+-*/%()", token.value);
                             }) &&
         !hint.reads().empty();
}

std::string rebound_if_needed(const std::string& sql, const Binding& binding) {
  const auto is_bound = [&](const ColumnPath& path) { return !binding(path).empty(); };
  return std::ranges::any_of(mentioned_columns(sql), is_bound) ? rebound(sql, binding) : sql;
}

}  // namespace

Hint Lag::in_present_names(Hint hint) const {
  if (hint.is_timeless() || hint.kind == HintKind::Drop) return hint;
  if (hint.kind == HintKind::Rename && hint.path.size() == 1) hint.written_path = hint.path;
  hint.path.front() = history.present_name(hint.path.front(), hint.entry);
  if (!hint.computes()) return hint;
  hint.text = rebound_if_needed(hint.text, [&](ColumnPath path) {
    const Identifier written = std::exchange(path.front(), history.present_name(path.front(), hint.entry));
    return written == path.front() ? "" : path_source(path);
  });
  return hint;
}

bool Lag::has_column(const Hint& hint, const DesiredTable& round) const {
  const Column* column = round.column(hint.path.front());
  return table.field(hint.path) != nullptr ||
         (column != nullptr && column->renamed_from && table.column(*column->renamed_from) != nullptr);
}

bool Lag::fills_from_nothing(const Hint& hint, const DesiredTable& round) const {
  return hint.computes() && (hint.state == HintState::Adding || !has_column(hint, round)) &&
         (hint.kind == HintKind::Backfill || !is_arithmetic(hint, history.kinship));
}

ColumnPath Lag::as_named_in(const DesiredTable& round, const ColumnPath& path, std::size_t entry) const {
  if (round.column(path.front()) != nullptr) return path;
  ColumnPath former = path, latter = path;
  for (const Hint& other : history.hints | std::views::reverse) {
    if (other.had() || other.entry <= entry) continue;
    if (other.kind == HintKind::Rename && other.is_on(former.front())) {
      former.front() = other.freed().front();
    } else if (other.freed() == ColumnPath{former.front()}) {
      former = path;
    }
  }
  if (table.column(former.front()) != nullptr && round.column(former.front()) != nullptr) return former;
  if (last.column(path.front()) != nullptr || history.last_name(path.front(), entry) != path.front())
    return path;
  for (const Hint& other : history.hints) {
    if (other.entry < entry && other.freed() == ColumnPath{latter.front()})
      latter.front() = (other.kind == HintKind::Rename ? other.path : path).front();
  }
  return round.column(latter.front()) == nullptr ? path : latter;
}

bool Lag::lacks_field(const Column& live, ColumnPath path, const Column* declared, std::size_t entry) const {
  const auto is_pending_on_it = [&](HintKind kind) {
    return std::ranges::any_of(history.hints, [&](const Hint& other) {
      return other.kind == kind && !other.had() && other.path.size() > 1 &&
             (kind == HintKind::Rename || other.entry >= entry) &&
             std::ranges::mismatch(other.path, path).in1 == other.path.end();
    });
  };
  if (path.size() == 1 || is_pending_on_it(HintKind::Rename)) return false;
  const Field* field = &live;
  // What follows a map or an array is no field.
  for (const Identifier& part : std::span(path).subspan(1)) {
    if (field->type.kind != TypeKind::Struct) return false;
    const auto found = std::ranges::find(field->type.fields, part, &Field::name);
    if (found == field->type.fields.end()) break;
    field = &*found;
    if (&part == &path.back()) return false;
  }
  if (is_pending_on_it(HintKind::Drop)) return true;
  if (declared != nullptr) path.front() = declared->name;
  return declared != nullptr && last.field(path) != nullptr;
}

std::string Lag::expression_of(const Hint& hint, const DesiredTable& round) const {
  return rebound_if_needed(hint.text, [&](const ColumnPath& path) -> std::string {
    const Identifier& name = path.front();
    if (hint.converts() && fills_from_nothing(hint, round) &&
        history.kinship.relates(name, hint.path.front()))
      return "NULL";
    const auto last_name = history.last_name(name, hint.entry);
    const Column* declared = last_name ? last.column(*last_name) : nullptr;
    const Column* live = table.column(name);
    // The SQL must be the same before the column's rename and after it, as it names the work column.
    if (const Column* renamed = round.column(name);
        live == nullptr && renamed != nullptr && renamed->renamed_from)
      live = table.column(*renamed->renamed_from);
    if (live != nullptr) {
      if (round.field(path) == nullptr && lacks_field(*live, path, declared, hint.entry)) return "NULL";
      if (hint.kind == HintKind::Rewrite && history.kinship.relates(name, hint.path.front()) &&
          classify_change(live->type, hint.type) == TypeChange::Widening)
        return cast_sql(hint.type, path_source(path));
      return "";
    }
    if (ColumnPath former = as_named_in(round, path, hint.entry); former != path) return path_source(former);
    const auto renamed_it = [&](const Hint& other) {
      return other.kind == HintKind::Rename && other.entry < hint.entry && other.freed() == ColumnPath{name};
    };
    const auto replaces_it = [&](const Hint& other) {
      return other.kind == HintKind::Drop && other.entry == hint.entry && other.is_on(name);
    };
    // It may mean the renamed column, as another branch called it, or a later one. So a rule refuses it.
    if (std::ranges::any_of(history.hints, renamed_it) && std::ranges::any_of(history.hints, replaces_it))
      return "";
    const auto drops_it = [&](const Hint& other) {
      return other.kind == HintKind::Drop && other.had() && other.entry >= hint.entry && other.is_on(name);
    };
    // A backfill that is still there for a column which has its values has more likely outlived its source.
    const bool has_outlived_it = hint.kind == HintKind::Backfill && !fills_from_nothing(hint, round);
    const bool comes_later = declared != nullptr || (!last_name && !has_outlived_it &&
                                                     std::ranges::none_of(history.hints, drops_it));
    return comes_later && round.column(name) == nullptr ? "NULL" : "";
  });
}

}  // namespace delta_engine
