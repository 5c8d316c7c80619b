#include "core/plan/rules/column_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "core/model/properties.h"
#include "core/plan/rows/row_values.h"
#include "core/plan/rules/row_rules.h"

namespace delta_engine {
namespace {

Violation about(const ColumnPath& path, std::string_view rest) {
  return {dotted(path), fmt::format("{} {}", in_quotes(dotted(path)), rest)};
}

std::string type_change(const AlterColumnType& alter) {
  return fmt::format("from {} to {}", spell(alter.field->type, TypeStyle::Declared),
                     spell(*alter.to, TypeStyle::Declared));
}

TypeChange kind_of_change(const AlterColumnType& alter) {
  const TypeChange change = classify_change(alter.field->type, *alter.to);
  // Delta lengthens top-level columns only, and another collation could make two of a map's keys one.
  const bool lengthens_text = change == TypeChange::Lengthening && alter.field->type.is_string();
  const bool out_of_reach =
      (lengthens_text && alter.path.size() > 1) || (change == TypeChange::Collation && alter.in_map_key);
  return out_of_reach ? TypeChange::Other : change;
}

bool has_required_field(const DataType& type) {
  return std::ranges::any_of(type.fields, [](const Field& field) { return !field.nullable; });
}

std::string generation_phrase(const std::string& clause) {
  return clause.empty() ? "none" : in_quotes(clause);
}

Violation generation_differs(const GenerationChange& change, std::string_view key) {
  return about({change.column},
               fmt::format("is declared with {} {}, and the table has {}. That is fixed when a table is "
                           "created. Declare what the table has, leave '{}' out, or make a new table.",
                           key, generation_phrase(change.to), generation_phrase(change.from), key));
}

bool holds_char(const DataType& type) {
  return holds_kind(type, TypeKind::Char) || holds_kind(type, TypeKind::Varchar);
}

bool mixes_struct_and_char(const DataType& type) {
  return holds_kind(type, TypeKind::Struct) && holds_char(type);
}

/// What Spark makes of a name when it knows none of the variables in it.
Identifier after_substitution(std::string name) {
  for (std::size_t open = name.find("${"); open != std::string::npos; open = name.find("${", open)) {
    const std::size_t close = name.find('}', open);
    if (close == std::string::npos) break;
    name.erase(open, close - open + 1);
  }
  return Identifier(std::move(name));
}

}  // namespace

Violations added_column_must_be_nullable(const TableDrift& drift) {
  Violations violations;
  for (const AddColumn* add : drift.each<AddColumn>()) {
    if (!add->field->nullable && add->path.size() > 1)
      violations.push_back(
          about(add->path,
                "cannot be added as NOT NULL: existing rows have no value for it. Add it as nullable, fill "
                "it yourself, then declare it NOT NULL with tighten: true on its column."));
    else if (!add->field->nullable && !may_tighten(*drift.desired.column(add->path.front()), add->path))
      violations.push_back(about(add->path,
                                 "cannot be added as NOT NULL: existing rows have no value for it. Say what "
                                 "they get with this line on the column: backfill: \"<a SQL expression>\""));
    else if (holds(add->field->type, has_required_field))
      violations.push_back(
          about(add->path,
                "has a NOT NULL field, which Delta takes only in a new table. Add it with "
                "nullable fields, fill it, then declare them NOT NULL with tighten: true on the column."));
  }
  return violations;
}

Violations column_must_stay_nullable(const TableDrift& drift) {
  Violations violations;
  for (const SetColumnNullability* set : drift.each<SetColumnNullability>()) {
    if (set->nullable || may_tighten(*drift.desired.column(set->path.front()), set->path)) continue;
    violations.push_back(
        about(set->path,
              fmt::format(
                  "is nullable and may hold nulls. If it holds none, add this line to the column {}: "
                  "tighten: true{}",
                  in_quotes(set->path.front().text()),
                  set->path.size() > 1 ? "" : " — or, to fill them, add: backfill: \"<a SQL expression>\"")));
  }
  return violations;
}

Violations type_must_widen(const TableDrift& drift) {
  Violations violations;
  for (const AlterColumnType* alter : drift.each<AlterColumnType>()) {
    const bool lays_out = contains(drift.observed.clustering.keys, alter->observed_path) ||
                          contains(drift.observed.partitioned_by, alter->observed_path.front());
    if (kind_of_change(*alter) == TypeChange::Collation && lays_out)
      violations.push_back(
          about(alter->path,
                "is a clustering or partition key, whose collation cannot change. Declare the one that "
                "it has, or cluster by another column first."));
    if (kind_of_change(*alter) != TypeChange::Other) continue;
    const bool reorders = alter->to->kind == TypeKind::Struct && alter->field->type.kind == TypeKind::Struct;
    violations.push_back(
        about(alter->path,
              fmt::format("cannot change {}: {} {}", type_change(*alter),
                          reorders ? "its fields are in another order. Declare them in the table's order."
                                   : "that is no widening. Declare the type that it has.",
                          conversion_advice(drift, *alter))));
  }
  for (const DropColumn* drop : drift.each<DropColumn>()) {
    if (drop->in_map_key)
      violations.push_back(about(drop->path,
                                 "is part of a map's key, and dropping it could merge entries. Keep it, or "
                                 "add a new column and copy the values over."));
  }
  return violations;
}

// Reads the declaration, not the catalog: properties are set first.
Violations widening_must_be_declared(const TableDrift& drift) {
  if (is_enabled(drift.desired.properties, kTypeWidening)) return {};
  Violations violations;
  for (const AlterColumnType* alter : drift.each<AlterColumnType>()) {
    if (kind_of_change(*alter) != TypeChange::Widening) continue;
    violations.push_back(about(
        alter->path,
        fmt::format(
            "can widen {} only with type widening. Declare the property delta.enableTypeWidening: true.",
            type_change(*alter))));
  }
  return violations;
}

Violations drop_needs_column_mapping(const TableDrift& drift) {
  if (has_column_mapping(drift.desired.properties)) return {};
  for (const FillColumn* fill : drift.each<FillColumn>()) {
    if (fill->converts)
      return {about({fill->desired->name},
                    "is converted through a new column, and dropping the old one needs column mapping. "
                    "Declare the property delta.columnMapping.mode: name.")};
  }
  const auto drops = drift.each<DropColumn>();
  if (drops.empty()) return {};
  return {{"", fmt::format("Dropping {}{} needs column mapping. To keep what is there, declare it with "
                           "`delta-engine pull`. To drop it, declare the property "
                           "delta.columnMapping.mode: name.",
                           in_quotes(dotted(drops.front()->path)),
                           drops.size() > 1 ? fmt::format(" and {} more", drops.size() - 1) : "")}};
}

Violations rename_must_be_clear(const TableDrift& drift) {
  Violations violations;
  for (const RenameConflict* conflict : drift.each<RenameConflict>()) {
    violations.push_back(about(
        conflict->from,
        fmt::format("cannot be renamed to {}: the table has both. If the rename was made here already, run "
                    "`delta-engine stamp` on the table. Otherwise rename or drop the new one yourself.",
                    in_quotes(conflict->to.text()))));
  }
  return violations;
}

Violations identity_is_fixed(const TableDrift& drift) {
  Violations violations;
  for (const IdentityChange* change : drift.each<IdentityChange>())
    violations.push_back(generation_differs(*change, "identity"));
  const auto refuse = [&](const ColumnPath& path, const Column* observed) {
    if (observed == nullptr || !observed->identity) return;
    violations.push_back(about(path,
                               "is an identity column, whose type, nullability and default Delta does not "
                               "change. Declare it as it is."));
  };
  for (const AlterColumnType* alter : drift.each<AlterColumnType>()) refuse(alter->path, alter->column);
  for (const SetColumnNullability* set : drift.each<SetColumnNullability>()) refuse(set->path, set->column);
  for (const SetColumnDefault* set : drift.each<SetColumnDefault>()) refuse({set->column}, set->observed);
  return violations;
}

Violations generation_is_fixed(const TableDrift& drift) {
  Violations violations;
  for (const ExpressionChange* change : drift.each<ExpressionChange>()) {
    violations.push_back(generation_differs(*change, "generated"));
    if (change->from.empty()) continue;
    violations.back().message +=
        " The platform may have respelt it. What the table has is this line: generated: " +
        yaml_scalar(change->from);
  }
  const auto refuse = [&](const ColumnPath& path, const Column* observed) {
    if (observed == nullptr || !observed->generated) return;
    violations.push_back(about(path,
                               "is generated, so its expression decides its type and its values. Declare its "
                               "type as it is, and no default."));
  };
  for (const AlterColumnType* alter : drift.each<AlterColumnType>()) refuse(alter->path, alter->column);
  for (const SetColumnDefault* set : drift.each<SetColumnDefault>()) refuse({set->column}, set->observed);
  return violations;
}

// Seen on Delta 4.4: such a column's type is also kept as first written, and any ALTER of the whole column
// puts that back. Fields added since vanish, and under column mapping every value turns null.
Violations nested_char_must_be_left_alone(const TableDrift& drift) {
  Violations violations;
  const NameIndex declared(drift.desired.columns);
  const auto refuse = [&](const Existing& existing, std::string_view doing) {
    if (existing.path.size() > 1) return;
    const Column* wanted = declared.find(existing.path.front());
    if (!mixes_struct_and_char(existing.field->type) &&
        (wanted == nullptr || !mixes_struct_and_char(wanted->type)))
      return;
    violations.push_back(about(
        existing.path,
        fmt::format(
            "holds a struct with a CHAR or VARCHAR inside, and open-source Delta can lose all its values "
            "on {}. Leave the column itself as it is, or try the change on a copy and make it by hand.",
            doing)));
  };
  for (const RenameColumn* rename : drift.each<RenameColumn>()) refuse(*rename, "a rename");
  for (const FillColumn* fill : drift.each<FillColumn>()) {
    if (fill->converts) refuse({{fill->desired->name}, {}, fill->observed, fill->observed}, "a conversion");
  }
  for (const DropColumn* source : dropped_sources(drift)) refuse(*source, "being set aside for a fill");
  for (const SetColumnComment* set : drift.each<SetColumnComment>()) refuse(*set, "a change of comment");
  for (const SetColumnNullability* set : drift.each<SetColumnNullability>())
    refuse(*set, "a change of nullability");
  for (const DropColumnDefault* drop : drift.each<DropColumnDefault>()) refuse(*drop, "a change of default");
  for (const SetColumnDefault* set : drift.each<SetColumnDefault>()) {
    if (set->observed != nullptr)
      refuse({{set->column}, {}, set->observed, set->observed}, "a change of default");
  }

  // Once the field is gone or renamed, the catalog no longer shows that the column is at risk.
  const auto refuse_to_hide = [&](const Existing& existing) {
    if (existing.path.size() == 1 || !holds_char(existing.field->type)) return;
    violations.push_back(about(existing.observed_path,
                               "holds a CHAR or VARCHAR. After dropping or renaming such a field, "
                               "open-source Delta can lose the whole column's values on a later change. Keep "
                               "the field as it is, or copy the values to a new column."));
  };
  for (const RenameColumn* rename : drift.each<RenameColumn>()) refuse_to_hide(*rename);
  for (const DropColumn* drop : drift.each<DropColumn>()) refuse_to_hide(*drop);
  return violations;
}

// Spark substitutes `${…}` even inside backticks, where nothing can escape it.
Violations name_must_survive_substitution(const TableDrift& drift) {
  Violations violations;
  const auto refuse = [&](const ColumnPath& path) {
    if (!has_text(dotted(path), "${")) return;
    ColumnPath hit;
    for (const Identifier& part : path) hit.push_back(after_substitution(part.text()));
    if (hit == path || (drift.observed.field(hit) == nullptr && drift.desired.field(hit) == nullptr)) return;
    violations.push_back(
        about(path, fmt::format("holds '${{', which Spark may substitute, and the statement would then hit "
                                "{}. Make this change by hand, with spark.sql.variable.substitute off.",
                                in_quotes(dotted(hit)))));
  };
  for (const RenameColumn* rename : drift.each<RenameColumn>()) refuse(rename->from());
  for (const AlterColumnType* alter : drift.each<AlterColumnType>()) refuse(alter->path);
  for (const DropColumn* drop : drift.each<DropColumn>()) refuse(drop->path);
  return violations;
}

}  // namespace delta_engine
