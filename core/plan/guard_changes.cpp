#include "core/plan/guard_changes.h"

#include <algorithm>

#include "core/plan/diff/field_matching.h"
#include "core/plan/rows/row_values.h"
#include "core/text/sql_tokens.h"

namespace delta_engine {
namespace {

TextMap tags_after(const DesiredObject& desired, TextMap declared, const TextMap& observed, bool keeps_all) {
  for (const auto& [key, value] : observed) {
    if (!declared.has(key) && (keeps_all || desired.leaves_tag(key))) declared.set(key, value);
  }
  return declared;
}

/// A projection needs a plan that has been accepted. By a fill, nothing is gone from the columns yet, and
/// only a new one has its declared mask.
ObservedTable as_declared(const DesiredTable& desired, const ObservedTable& observed, bool at_fill) {
  ObservedTable table(desired.name);
  table.by_tag = observed.by_tag;
  table.tags = tags_after(desired, desired.tags, observed.tags,
                          !desired.states(ObjectFact::Tags) || contains(desired.ignore_tags, kOwnTags));
  table.row_filter =
      at_fill || !desired.states(ObjectFact::RowFilter) ? observed.row_filter : desired.row_filter;
  const Matching<Column> matching = match_columns(desired.columns, observed.columns);
  for (const auto& pair : matching.pairs) {
    Column& column = table.columns.emplace_back(*pair.desired);
    if (pair.observed == nullptr) continue;
    column.tags = tags_after(desired, column.tags, pair.observed->tags,
                             at_fill || (desired.is_partial && !column.states(ColumnFact::Tags)));
    if (at_fill || !column.states(ColumnFact::Mask)) column.mask = pair.observed->mask;
  }
  for (const Column* column : matching.undeclared) {
    if (at_fill) table.columns.push_back(*column);
  }
  return table;
}

/// As in `struct(*)` and `IDENTIFIER('ssn')`.
bool reads_unnamed(const std::string& sql) {
  const std::vector<Token> tokens = tokenize(without_comments(sql));
  return std::ranges::adjacent_find(tokens, [](const Token& token, const Token& next) {
           return (token.is("identifier") && next.is("(")) ||
                  (next.is("*") && (token.is("(") || token.is(",") || token.is(".")));
         }) != tokens.end();
}

}  // namespace

bool changes_tags(const Action& action) {
  const auto* rename = std::get_if<RenameTable>(&action);
  return is_any<SetTag, UnsetTag, SetColumnTag, UnsetColumnTag>(action) ||
         (rename != nullptr && rename->from.schema != rename->to.schema);
}

bool depends_on_policies(const Action& action, ObjectKind kind) {
  if (const auto* replace = std::get_if<ReplaceFunction>(&action)) return replace->changes_behaviour();
  // Its NULLs are counted first.
  if (const auto* set = std::get_if<SetColumnNullability>(&action)) return !set->nullable;
  if (const auto* add = std::get_if<AddColumn>(&action)) return !add->field->nullable;
  if (is_any<Drop>(action)) return kind == ObjectKind::Function;
  return kind != ObjectKind::View && kind != ObjectKind::Volume &&
         (changes_tags(action) || is_any<FillColumn>(action));
}

std::vector<Guard> guards_before(const TableDrift& drift) {
  std::vector<Guard> guards = guards_of(drift.observed);
  const auto follow = [&](Identifier& name) { name = by_present_name(drift.desired, {name}).front(); };
  for (Guard& guard : guards) {
    follow(guard.column);
    std::ranges::for_each(guard.policy.columns, follow);
  }
  return guards;
}

std::vector<Guard> guards_at_fill(const TableDrift& drift) {
  std::vector<Guard> guards = guards_before(drift);
  ObservedTable table = as_declared(drift.desired, drift.observed, true);
  std::ranges::move(guards_of(table), std::back_inserter(guards));
  if (!table.by_tag) return guards;
  // The tags of its schema and catalog may change before the fill or after it.
  TagPolicies retagged = *table.by_tag;
  for (const ObjectId& name : table.name.parents()) {
    const auto parent = drift.neighbours.schemas.find(name.full());
    if (parent == drift.neighbours.schemas.end()) continue;
    TextMap& tags = retagged.inherited_tags[parent->first];
    tags = tags_after(*parent->second, parent->second->tags, tags, false);
  }
  table.by_tag = std::move(retagged);
  std::ranges::move(guards_of(table), std::back_inserter(guards));
  return guards;
}

std::vector<Guard> guards_after(const DesiredTable& desired, const ObservedTable& observed) {
  return guards_of(as_declared(desired, observed, false));
}

bool fill_reads(const TableDrift& drift, const FillColumn& fill, const Identifier& column) {
  const auto names_it = [&](const ColumnPath& path) {
    // What starts with no column's name may start with the table's.
    return path.front() == column ||
           (drift.desired.column(path.front()) == nullptr && drift.observed.column(path.front()) == nullptr &&
            contains(path, column));
  };
  return std::ranges::any_of(sources_of(drift.desired, fill), names_it) ||
         (fill.converts && reads_unnamed(*fill.desired->convert)) ||
         (fill.backfills && reads_unnamed(*fill.desired->backfill));
}

}  // namespace delta_engine
