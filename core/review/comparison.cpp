#include "core/review/comparison.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/properties.h"
#include "core/plan/action_order.h"
#include "core/plan/diff/diff.h"
#include "core/plan/diff/field_matching.h"
#include "core/plan/diff/key_succession.h"
#include "core/plan/fact_values.h"
#include "core/plan/projection.h"

namespace delta_engine {
namespace {

using Rows = std::vector<ComparedRow>;

Side field_side(const Field& field) {
  Side side{field.name.text(), spell(field.type, TypeStyle::Declared)};
  if (field.type.is_nested()) side.value.resize(side.value.find('<'));
  if (!field.nullable) side.details.emplace_back("NOT NULL");
  if (!field.comment.empty()) side.details.push_back("comment: " + field.comment);
  return side;
}

std::string detail_of(ColumnFact fact, const Column& column, const std::string& key,
                      const std::string& value) {
  switch (fact) {
    case ColumnFact::Tags:
      return "tag " + key + (value.empty() ? "" : " = " + value);
    case ColumnFact::Identity:
      return value;
    case ColumnFact::Generated:
      return "generated: " + value;
    case ColumnFact::Default:
      return "default: " + value;
    case ColumnFact::Mask:
      return "mask: " + column.mask->display();
    // Nested fields have these too.
    case ColumnFact::Type:
    case ColumnFact::Comment:
      break;
  }
  return {};
}

Side field_side(const Column& column) {
  Side side = field_side(static_cast<const Field&>(column));
  for (const ColumnFact fact : kEvery<ColumnFact>) {
    for (const auto& [key, value] : values_of(fact, column).sorted()) {
      if (std::string detail = detail_of(fact, column, key, value); !detail.empty())
        side.details.push_back(std::move(detail));
    }
  }
  return side;
}

/// Each under the name that the earlier rounds leave it with, and nameless if one of them drops it.
std::vector<Column> through_rounds(const ManagedObject& object, std::vector<Column> columns) {
  for (const ManagedObject& round : object.earlier) {
    const Matching<Column> matching = match_columns(round.table()->columns, columns);
    Identifiers names(columns.size());
    for (const auto& pair : matching.pairs) {
      if (pair.observed != nullptr)
        names[static_cast<std::size_t>(pair.observed - columns.data())] = pair.desired->name;
    }
    for (std::size_t at = 0; at < columns.size(); ++at) columns[at].name = names[at];
  }
  return columns;
}

class ColumnRows {
 public:
  ColumnRows(const ManagedObject& object, const Relation& before, const Relation& after) {
    const NameIndex declared(relation_of(object.desired).columns);
    const NameIndex kept(after.columns);
    // The projected table has lost its hints, and has the old name too where a rename is in conflict.
    const auto former_name = [&](const Column& column) -> const Identifier* {
      const Column* hinted = declared.find(column.name);
      return hinted != nullptr && hinted->renamed_from && kept.find(*hinted->renamed_from) == nullptr
                 ? &*hinted->renamed_from
                 : nullptr;
    };
    const std::vector<Column> carried = through_rounds(object, before.columns);
    const auto as_found = [&](const Column* column) {
      return column == nullptr ? nullptr : &before.columns[static_cast<std::size_t>(column - carried.data())];
    };
    const Matching<Column> matching(after.columns, carried, former_name);
    for (const auto& pair : matching.pairs) {
      const Column* hinted = declared.find(pair.desired->name);
      add(hinted == nullptr ? *pair.desired : *hinted, {pair.desired->name}, as_found(pair.observed),
          pair.desired);
    }
    for (const Column* column : matching.undeclared)
      add<Column>(*column, {column->name}, as_found(column), nullptr);
  }

  Rows rows;

 private:
  template <typename Item>
  void add(const Column& hints, const ColumnPath& path, const Item* before, const Item* after) {
    const auto side = [](const Item* item) {
      return item == nullptr ? std::nullopt : std::optional(field_side(*item));
    };
    ComparedRow& row = rows.emplace_back(ComparedRow{path.size() - 1, side(before), side(after)});
    // The types that a new query gives are not known.
    if (row.before && row.after && row.after->value.empty()) row.after->value = row.before->value;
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

enum class Section : std::uint8_t {
  Table,
  Columns,
  Keys,
  Checks,
  Properties,
  Tags,
  Definition,
  Access,
  None
};
constexpr std::string_view kSectionTitles[] = {"Table",      "Columns", "Keys",       "Checks",
                                               "Properties", "Tags",    "Definition", "Access"};

Section section_of(ObjectFact fact) {
  switch (fact) {
    case ObjectFact::Name:
    case ObjectFact::Clustering:
    case ObjectFact::Partitioning:
    case ObjectFact::Comment:
    case ObjectFact::Location:
    case ObjectFact::Collation:
    case ObjectFact::RowFilter:
      return Section::Table;
    case ObjectFact::Columns:
      return Section::Columns;
    case ObjectFact::PrimaryKey:
    case ObjectFact::ForeignKeys:
      return Section::Keys;
    case ObjectFact::Checks:
      return Section::Checks;
    case ObjectFact::Features:
    case ObjectFact::Properties:
      return Section::Properties;
    case ObjectFact::Tags:
      return Section::Tags;
    case ObjectFact::Definition:
      return Section::Definition;
    case ObjectFact::Grants:
    case ObjectFact::Owner:
      return Section::Access;
    case ObjectFact::Type:
      break;
  }
  return Section::None;
}

TextMap shown_in(Section section, const Observed* object) {
  TextMap shown;
  for (const ObjectFact fact : kEvery<ObjectFact>) {
    if (section_of(fact) != section || object == nullptr) continue;
    const std::string noun(name_of(fact).noun);
    for (const auto& [key, value] : values_of(fact, *object)) {
      if (fact == ObjectFact::ForeignKeys) {
        // Keys are matched by their columns, not their names.
        constexpr std::string_view kArrow = " → ";
        const std::size_t arrow = value.find(kArrow);
        shown.set(noun + " " + value.substr(0, arrow), value.substr(arrow + kArrow.size()));
      } else if (fact != ObjectFact::Properties || !(is_bookkeeping(key) || key.starts_with(kNotePrefix))) {
        shown.set(section <= Section::Keys || fact == ObjectFact::Owner ? noun
                  : fact == ObjectFact::Grants                          ? fmt::format("{} {}", noun, key)
                                                                        : key,
                  value);
      }
    }
  }
  if (shown.has("signature") && section == Section::Definition)
    shown.set("signature", object->as<Function>()->signature(TypeStyle::Declared));
  return shown;
}

/// Obstacles have no action, so what they ask for is laid on by hand.
void show_obstacles(ObservedTable& after, const TableDrift& drift) {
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
    if (wanted->states(ColumnFact::Identity)) column.identity = wanted->identity;
    if (wanted->states(ColumnFact::Generated) && std::ranges::any_of(drift.each<ExpressionChange>(), is_here))
      column.generated = wanted->generated;
  }
}

Observed wanted_object(const Estate& estate, const ManagedObject& object) {
  if (object.settled() == nullptr) return project(nullptr, creation(object.desired));
  AnyDrift drift = estate.drift_of(object);
  auto* table = drift.as<TableDrift>();
  if (table != nullptr) hand_on_keys(*table);
  Actions actions = drift->actions;
  // A struct in another order is replaced whole, after which the changes inside it have nothing to act on.
  const auto reorders = std::ranges::stable_partition(actions, [](const Action& action) {
    const auto* alter = std::get_if<AlterColumnType>(&action);
    return alter == nullptr || alter->to->kind != TypeKind::Struct;
  });
  const Actions last(reorders.begin(), reorders.end());
  actions.erase(reorders.begin(), reorders.end());
  sort_actions(actions);
  sort_by(actions, stage_of);
  actions.insert(actions.end(), last.begin(), last.end());
  Observed after = project(object.settled(), actions);
  if (table != nullptr) show_obstacles(after.get<ObservedTable>(), *table);
  if (drift->has<LocationChange>() && table == nullptr)
    *after.as<Container>() = *object.desired.as<Container>();
  return after;
}

}  // namespace

std::string_view ComparedRow::status() const {
  if (!before) return "added";
  if (!after) return "removed";
  return before == after ? "same" : "changed";
}

std::vector<ComparedSection> compare_object(const Estate& estate, const ManagedObject& object) {
  const Observed* before = object.found();
  const bool is_gone = object.desired->is_retired() && (before == nullptr || object.leaves());
  const Observed after = is_gone ? blank_object(object.desired->kind, {}) : wanted_object(estate, object);
  const Relation no_columns;
  std::vector<ComparedSection> sections;
  for (std::size_t at = 0; at < std::size(kSectionTitles); ++at) {
    const auto section = static_cast<Section>(at);
    Rows rows =
        section == Section::Columns
            ? ColumnRows(object, before == nullptr ? no_columns : relation_of(*before), relation_of(after))
                  .rows
            : map_rows(shown_in(section, before), shown_in(section, is_gone ? nullptr : &after));
    if (!rows.empty())
      sections.push_back(
          {at == 0 && object.table() == nullptr ? "General" : kSectionTitles[at], std::move(rows)});
  }
  return sections;
}

}  // namespace delta_engine
