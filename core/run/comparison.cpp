#include "core/run/comparison.h"

#include <algorithm>

#include "core/model/properties.h"
#include "core/plan/action_order.h"
#include "core/plan/field_matching.h"
#include "core/plan/projection.h"

namespace delta_engine {
namespace {

using Rows = std::vector<ComparedRow>;

Side field_side(const Field& field) {
  Side side{field.name.text(), field.type.is_nested() ? spell({.kind = field.type.kind}, TypeStyle::Display)
                                                      : spell(field.type, TypeStyle::Display)};
  if (side.value.ends_with("<>")) side.value.resize(side.value.size() - 2);
  if (!field.nullable) side.notes.emplace_back("NOT NULL");
  if (!field.comment.empty()) side.notes.push_back("comment: " + field.comment);
  return side;
}

Side field_side(const Column& column) {
  Side side = field_side(static_cast<const Field&>(column));
  if (column.identity.value) side.notes.push_back(column.identity.value->sql());
  if (column.generated.value) side.notes.push_back("generated: " + *column.generated.value);
  if (column.default_value.value) side.notes.push_back("default: " + *column.default_value.value);
  if (column.mask) side.notes.push_back("mask: " + column.mask->function);
  for (const auto& [key, value] : column.tags.sorted())
    side.notes.push_back("tag " + key + (value.empty() ? "" : " = " + value));
  return side;
}

class ColumnRows {
 public:
  ColumnRows(const DesiredTable& desired, const Table& before, const Table& after) {
    const NameIndex declared(desired.columns);
    const NameIndex kept(after.columns);
    // The projected table has lost its hints, and has the old name too where a rename is in conflict.
    const auto former_name = [&](const Column& column) -> const Identifier* {
      const Column* hinted = declared.find(column.name);
      return hinted != nullptr && hinted->renamed_from && kept.find(*hinted->renamed_from) == nullptr
                 ? &*hinted->renamed_from
                 : nullptr;
    };
    const Matching<Column> matching(after.columns, before.columns, former_name);
    for (const auto& pair : matching.pairs) {
      const Column* hinted = declared.find(pair.desired->name);
      add(hinted == nullptr ? *pair.desired : *hinted, {pair.desired->name}, pair.observed, pair.desired);
    }
    for (const Column* column : matching.undeclared) add<Column>(*column, {column->name}, column, nullptr);
  }

  Rows rows;

 private:
  template <typename Item>
  void add(const Column& hints, const ColumnPath& path, const Item* before, const Item* after) {
    const auto side = [](const Item* item) {
      return item == nullptr ? std::nullopt : std::optional(field_side(*item));
    };
    rows.push_back({path.size() - 1, side(before), side(after)});
    const DataType nothing;
    const Matching<Field> matching = match_fields(hints, path, after == nullptr ? nothing : after->type,
                                                  before == nullptr ? nothing : before->type);
    for (const auto& pair : matching.pairs)
      add(hints, extended(path, pair.desired->name), pair.observed, pair.desired);
    for (const Field* field : matching.undeclared)
      add<Field>(hints, extended(path, field->name), field, nullptr);
  }
};

Rows map_rows(const TextMap& before, const TextMap& after) {
  const auto side = [](const TextMap& map, const std::string& key) {
    return map.has(key) ? std::optional(Side{key, std::string(map.value(key))}) : std::nullopt;
  };
  TextMap keys = before;
  for (const auto& entry : after) keys.set(entry.key, "");
  Rows rows;
  for (const auto& entry : keys.sorted())
    rows.push_back({0, side(before, entry.key), side(after, entry.key)});
  return rows;
}

TextMap outline(const ObservedTable& table) {
  TextMap facts;
  if (table.columns.empty()) return facts;
  facts.set("name", table.name.full());
  if (!table.comment.empty()) facts.set("comment", table.comment);
  if (!table.location.empty()) facts.set("location", table.location);
  if (!table.partitioned_by.empty()) facts.set("partitioning", listed(table.partitioned_by));
  if (!table.clustering.empty()) facts.set("clustering", table.clustering.display());
  if (table.row_filter)
    facts.set("row filter", table.row_filter->function + listed(table.row_filter->columns));
  return facts;
}

TextMap keys_of(const ObservedTable& table) {
  TextMap keys;
  const auto rely = [](const auto& key) { return key.rely == true ? " RELY" : ""; };
  if (const auto& key = table.primary_key) keys.set("primary key", listed(key->columns) + rely(*key));
  for (const ForeignKey& key : table.foreign_keys)
    keys.set("foreign key " + listed(key.columns),
             key.parent.full() + " " + listed(key.referenced) + rely(key));
  return keys;
}

TextMap properties_of(const ObservedTable& table) {
  TextMap properties;
  for (const auto& [key, value] : table.properties) {
    if (!is_bookkeeping(key)) properties.set(key, value);
  }
  return properties;
}

/// Findings have no action, so what they ask for is laid on by hand.
void show_findings(ObservedTable& after, const Drift& drift) {
  if (drift.has<PartitioningChange>()) after.partitioned_by = drift.desired.partitioned_by;
  if (drift.has<LocationChange>()) after.location = drift.desired.location;
  for (const UndeclaredProperty* property : drift.each<UndeclaredProperty>())
    after.properties.erase(property->key);
  const NameIndex declared(drift.desired.columns);
  for (Column& column : after.columns) {
    const Column* wanted = declared.find(column.name);
    if (wanted == nullptr) continue;
    column.name = wanted->name;
    const auto is_here = [&](const GenerationChange* change) { return change->column == column.name; };
    if (wanted->identity.stated) column.identity = wanted->identity;
    if (wanted->generated.stated && std::ranges::any_of(drift.each<ExpressionChange>(), is_here))
      column.generated = wanted->generated;
  }
}

ObservedTable wanted_table(const Roster& roster, const Member& member) {
  if (member.reading.table == nullptr) return project(nullptr, creation(member.desired));
  const Drift drift = roster.drift_of(member);
  Actions actions = drift.actions;
  // A struct in another order is replaced whole, after which the changes inside it have nothing to act on.
  const auto reorders = std::ranges::stable_partition(actions, [](const Action& action) {
    const auto* alter = std::get_if<AlterColumnType>(&action);
    return alter == nullptr || alter->to->kind != TypeKind::Struct;
  });
  const Actions last(reorders.begin(), reorders.end());
  actions.erase(reorders.begin(), reorders.end());
  sort_actions(actions, true);
  actions.insert(actions.end(), last.begin(), last.end());
  ObservedTable after = project(member.reading.table, actions);
  show_findings(after, drift);
  return after;
}

}  // namespace

std::string_view ComparedRow::status() const {
  if (!before) return "added";
  if (!after) return "removed";
  return before == after ? "same" : "changed";
}

std::vector<ComparedSection> compare_table(const Roster& roster, const Member& member) {
  const ObservedTable nothing;
  const ObservedTable& before = member.reading.table == nullptr ? nothing : *member.reading.table;
  const ObservedTable after = wanted_table(roster, member);
  std::vector<ComparedSection> sections{
      {"Table", map_rows(outline(before), outline(after))},
      {"Columns", ColumnRows(member.desired, before, after).rows},
      {"Keys", map_rows(keys_of(before), keys_of(after))},
      {"Checks", map_rows(before.checks, after.checks)},
      {"Properties", map_rows(properties_of(before), properties_of(after))},
      {"Tags", map_rows(before.tags, after.tags)},
  };
  std::erase_if(sections, [](const ComparedSection& section) { return section.rows.empty(); });
  return sections;
}

}  // namespace delta_engine
