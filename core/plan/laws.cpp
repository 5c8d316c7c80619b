#include "core/plan/laws.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/plan/changes.h"

namespace delta_engine {
namespace {

struct Aspect {
  std::string_view label;
  Scope least_scope;
};

constexpr Aspect kTableTags{"table tags", Scope::Tags};
constexpr Aspect kColumnTags{"column tags", Scope::Tags};
constexpr Aspect kTableComment{"table comment", Scope::Annotations};
constexpr Aspect kColumnComments{"column comments", Scope::Annotations};
constexpr Aspect kPrimaryKey{"primary key", Scope::Metadata};
constexpr Aspect kForeignKeys{"foreign keys", Scope::Metadata};
constexpr Aspect kExistence{"table existence", Scope::Full};
constexpr Aspect kColumnStructure{"column structure", Scope::Full};
constexpr Aspect kProperties{"properties", Scope::Full};
constexpr Aspect kPartitioning{"partitioning", Scope::Full};
constexpr Aspect kClustering{"clustering", Scope::Full};
constexpr Aspect kChecks{"checks", Scope::Full};
constexpr Aspect kLocation{"location", Scope::Full};
/// Spelling has a law of its own.
constexpr Aspect kNoAspect{"", Scope::Tags};

/// A visitor's case for several alternatives at once.
template <typename... Kinds>
auto case_of(Aspect aspect) {
  return Overloaded{[aspect](const Kinds&) { return aspect; }...};
}

Aspect aspect_of(const Action& action) {
  return std::visit(
      Overloaded{
          case_of<CreateTable, RenameTable>(kExistence),
          case_of<EnableTableFeature, RenameColumn, AddColumn, DropColumn, AlterColumnType,
                  SetColumnNullability, SetColumnDefault, DropColumnDefault>(kColumnStructure),
          case_of<SetProperty, UnsetProperty>(kProperties),
          case_of<SetTableTag, UnsetTableTag>(kTableTags),
          case_of<SetColumnTag, UnsetColumnTag>(kColumnTags),
          case_of<AddCheck, DropCheck>(kChecks),
          case_of<SetPrimaryKey, DropPrimaryKey>(kPrimaryKey),
          case_of<SetForeignKey, DropForeignKey>(kForeignKeys),
          case_of<AlterClustering>(kClustering),
          case_of<SetColumnComment>(kColumnComments),
          case_of<SetTableComment>(kTableComment),
      },
      action);
}

Aspect aspect_of(const Finding& finding) {
  return std::visit(
      Overloaded{
          case_of<TableRenameConflict>(kExistence),
          case_of<RenameConflict, IdentityChange, ExpressionChange>(kColumnStructure),
          case_of<Misspelling>(kNoAspect),
          case_of<UndeclaredProperty>(kProperties),
          case_of<PartitioningChange>(kPartitioning),
          case_of<LocationChange>(kLocation),
      },
      finding);
}

}  // namespace

Violations spelling_must_match(const Drift& drift) {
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

Violations streaming_takes_only_annotations(const Drift& drift) {
  if (!drift.observed.is_streaming() || !drift.desired.manages_keys()) return {};
  return {{"",
           "This is a streaming table, whose pipeline owns its columns, keys and properties. Declare it with "
           "scope annotations or tags."}};
}

Violations unmanaged_aspects_must_mirror(const Drift& drift) {
  Violations violations;
  const auto judge = [&](const auto& difference) {
    const Aspect aspect = aspect_of(difference);
    if (aspect.least_scope <= drift.desired.scope) return;
    auto violation = std::ranges::find(violations, aspect.label, &Violation::subject);
    if (violation == violations.end()) {
      violations.push_back({std::string(aspect.label),
                            fmt::format("The declaration differs from the catalog in its {}, which scope {} "
                                        "does not manage. Make it mirror the table, or use scope {}.",
                                        aspect.label, name_in(kScopeNames, drift.desired.scope),
                                        name_in(kScopeNames, aspect.least_scope))});
      violation = violations.end() - 1;
    }
    for (const Change& change : describe(difference)) violation->details.push_back(change.line());
  };
  std::ranges::for_each(drift.actions, judge);
  std::ranges::for_each(drift.findings, judge);
  return violations;
}

}  // namespace delta_engine
