#include "core/plan/rules/laws.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/plan/changes.h"
#include "core/plan/diff/diff.h"
#include "core/text/sql_tokens.h"

namespace delta_engine {
namespace {

struct Aspect {
  std::string_view label;
  Scope least_scope;
};

constexpr Aspect kColumnStructure{"column structure", Scope::Full};

Aspect aspect_of(ObjectFact fact) {
  switch (fact) {
    case ObjectFact::Tags:
      return {"table tags", Scope::Tags};
    case ObjectFact::Comment:
      return {"table comment", Scope::Annotations};
    case ObjectFact::PrimaryKey:
      return {"primary key", Scope::Metadata};
    case ObjectFact::ForeignKeys:
      return {"foreign keys", Scope::Metadata};
    case ObjectFact::Name:
    case ObjectFact::Type:
      return {"table existence", Scope::Full};
    case ObjectFact::Properties:
      return {"properties", Scope::Full};
    case ObjectFact::Partitioning:
      return {"partitioning", Scope::Full};
    case ObjectFact::Clustering:
      return {"clustering", Scope::Full};
    case ObjectFact::Checks:
      return {"checks", Scope::Full};
    case ObjectFact::Location:
      return {"location", Scope::Full};
    case ObjectFact::RowFilter:
      return {"row filter", Scope::Access};
    case ObjectFact::Grants:
      return {"grants", Scope::Access};
    case ObjectFact::Owner:
      return {"owner", Scope::Access};
    case ObjectFact::Definition:
      return {"query", Scope::Full};
    case ObjectFact::Features:
    case ObjectFact::Columns:
    case ObjectFact::Collation:
      break;
  }
  return kColumnStructure;
}

Aspect aspect_of(ColumnFact fact) {
  switch (fact) {
    case ColumnFact::Tags:
      return {"column tags", Scope::Tags};
    case ColumnFact::Comment:
      return {"column comments", Scope::Annotations};
    case ColumnFact::Mask:
      return {"masks", Scope::Access};
    case ColumnFact::Type:
    case ColumnFact::Identity:
    case ColumnFact::Generated:
    case ColumnFact::Default:
      break;
  }
  return kColumnStructure;
}

Aspect aspect_of(const Fact& fact) {
  return std::visit([](auto kind) { return aspect_of(kind); }, fact);
}

/// Spark stores a signature as SQL with only its quotes escaped. A last backslash leaves the function
/// unusable.
bool signature_needs_escapes(const Function& definition) {
  std::string sql = spell(definition.returns, TypeStyle::Sql);
  for (const Field& parameter : definition.parameters)
    sql += spell(parameter.type, TypeStyle::Sql) + sql_literal(parameter.comment);
  return has_text(sql, "\\\\") || has_text(sql, "$\\{");
}

EnumSet<Ability> abilities_for(const Action& action, ObjectKind kind) {
  EnumSet<Ability> needed;
  if (const auto* create = std::get_if<Create>(&action)) {
    const auto* table = create->object->as<Table>();
    if (table != nullptr && !table->policies().empty()) needed.add(Ability::Access);
    if (table != nullptr && table->primary_key) needed.add(Ability::Keys);
    if (table != nullptr && table->clustering.automatic) needed.add(Ability::AutoClustering);
    const auto* function = create->object->as<Function>();
    if (function != nullptr && signature_needs_escapes(*function)) needed.add(Ability::EscapesInSignatures);
  }
  if (const auto* change = std::get_if<ReplaceFunction>(&action);
      change != nullptr && signature_needs_escapes(change->to))
    needed.add(Ability::EscapesInSignatures);
  if (const auto* alter = std::get_if<AlterClustering>(&action); alter != nullptr && alter->to->automatic)
    needed.add(Ability::AutoClustering);
  if (const auto* rename = std::get_if<RenameTable>(&action);
      rename != nullptr && rename->from.schema != rename->to.schema)
    needed.add(Ability::MoveTable);
  if (const auto* set = std::get_if<SetColumnNullability>(&action); set != nullptr && !set->nullable)
    needed.add(Ability::SetNotNull);
  if (const auto* alter = std::get_if<AlterColumnType>(&action);
      alter != nullptr && classify_change(alter->field->type, *alter->to) == TypeChange::Collation)
    needed.add(Ability::ChangeCollation);
  if (const auto* alter = std::get_if<AlterClustering>(&action); alter != nullptr && !alter->replaces.empty())
    needed.add(Ability::ReplacePartitioning);
  if (const auto* add = std::get_if<AddColumn>(&action); add != nullptr && add->mask != nullptr)
    needed.add(Ability::Access);
  if (kind == ObjectKind::Catalog || kind == ObjectKind::Volume) needed.add(Ability::CatalogsAndVolumes);
  const auto fact = fact_of(action);
  if (fact && aspect_of(*fact).least_scope == Scope::Access) needed.add(Ability::Access);
  if (fact == Fact(ColumnFact::Comment) && kind == ObjectKind::View) needed.add(Ability::ViewColumnComments);
  if (fact == Fact(ObjectFact::Tags) || fact == Fact(ColumnFact::Tags)) needed.add(Ability::Tags);
  if (fact == Fact(ObjectFact::PrimaryKey) || fact == Fact(ObjectFact::ForeignKeys))
    needed.add(Ability::Keys);
  return needed;
}

// In the order of Ability, for those that an action can need.
constexpr std::string_view kLackedAbilities[] = {
    "has no tags. Remove them from the declaration, or add skip: [tags] to the target.",
    "has no primary or foreign keys. Remove them from the declaration, or add skip: [keys] to the target.",
    "cannot make a column NOT NULL once it exists. Declare the column nullable.",
    "cannot move a table to another schema. Keep it in its schema, or copy it there yourself.",
    "has no automatic clustering. List the columns in clustered_by, or leave it out.",
    "cannot change a collation. Declare the one that the column has.",
    "cannot replace partitioning with clustering. Declare the partitioning that the table has.",
    "has no grants, owners, masks or row filters. Remove them, or add skip: [access] to the target.",
    "cannot comment on a view's column. Remove the comment from the declaration.",
    "cannot keep a backslash or '${' in a comment on a function's parameter or types. Reword the comment.",
    "has no volumes, and cannot change a catalog. Keep it in files that this target does not read.",
};

}  // namespace

Violations spelling_must_match(const TableDrift& drift) {
  Violations violations;
  for (const Misspelling* names : drift.each<Misspelling>()) {
    violations.push_back(
        {names->declared.text(),
         fmt::format(
             "The catalog spells {} as {}. Use the catalog's spelling: letter case alone cannot be changed.",
             in_quotes(names->declared.text()), in_quotes(names->observed.text()))});
  }
  return violations;
}

Violations streaming_takes_only_annotations(const TableDrift& drift) {
  if (!drift.observed.is_streaming() || !drift.desired.manages_keys()) return {};
  return {{"",
           "This is a streaming table, whose pipeline owns its columns, keys and properties. Declare it with "
           "scope annotations or tags."}};
}

Violations unmanaged_aspects_must_mirror(const Drift& drift) {
  Violations violations;
  const auto judge = [&](const auto& difference, const Fact& fact) {
    const Aspect aspect = aspect_of(fact);
    if (includes(drift.desired.scope, aspect.least_scope)) return;
    if constexpr (std::is_same_v<decltype(difference), const Action&>) {
      if (const auto* add = std::get_if<AddColumn>(&difference);
          add != nullptr && !add->field->type.is_known())
        return violations.push_back(
            {dotted(add->path),
             fmt::format("The {} has no column {}. Correct the name, or first deploy what adds the column.",
                         drift.desired.noun(), in_quotes(dotted(add->path)))});
    }
    auto violation = std::ranges::find(violations, aspect.label, &Violation::subject);
    if (violation == violations.end()) {
      violations.push_back(
          {std::string(aspect.label),
           fmt::format("The declaration differs from the catalog in its {}, which scope {} "
                       "does not manage. Make it mirror the table with `delta-engine pull`, or use scope {}.",
                       aspect.label, name_in(kScopeNames, drift.desired.scope),
                       name_in(kScopeNames, aspect.least_scope))});
      violation = violations.end() - 1;
    }
    if constexpr (std::is_same_v<decltype(difference), const Action&>) {
      constexpr std::string_view kAdvice =
          " To leave unlisted columns alone, add this line to the table: extra_columns: ignore";
      const auto* drop = std::get_if<DropColumn>(&difference);
      if (drop != nullptr && drop->path.size() == 1 && !violation->message.ends_with(kAdvice))
        violation->message += kAdvice;
    }
    for (const Change& change : describe(difference)) violation->details.push_back(change.line());
  };
  for (const Action& action : drift.actions) {
    if (const auto fact = fact_of(action)) judge(action, *fact);
  }
  for (const Obstacle& obstacle : drift.obstacles) {
    // Spelling has a law of its own.
    if (!std::holds_alternative<Misspelling>(obstacle)) judge(obstacle, fact_of(obstacle));
  }
  return violations;
}

Violations backend_must_be_able(const Actions& actions, ObjectKind kind, EnumSet<Ability> cannot) {
  EnumSet<Ability> needed;
  for (const Action& action : actions) needed = needed | abilities_for(action, kind);
  Violations violations;
  for (std::size_t at = 0; at < std::size(kLackedAbilities); ++at) {
    if (needed.has(static_cast<Ability>(at)) && cannot.has(static_cast<Ability>(at)))
      violations.push_back(
          {std::string(kAbilityNames[at]), fmt::format("This backend {}", kLackedAbilities[at])});
  }
  return violations;
}

bool is_in_scope(const Action& action, Scope scope) {
  const auto fact = fact_of(action);
  return !fact || includes(scope, aspect_of(*fact).least_scope);
}

}  // namespace delta_engine
