#include "core/plan/rules/access_rules.h"

#include <fmt/format.h>

#include "core/plan/diff/access_diff.h"
#include "core/plan/projection.h"

namespace delta_engine {
namespace {

/// `holder` is who has the policy, and `column` is empty for a row filter.
Violation undeclared_policy(std::string_view holder, const Identifier& column, const Policy& policy) {
  const bool is_filter = column.empty();
  return {
      is_filter ? "row filter" : column.text(),
      fmt::format("{0} has {1} ({2}), and this declaration has no {3} line, so a new environment would be "
                  "built without it. Declare it again. To remove it, write {3}: null, or if someone else "
                  "manages it, {3}: ignore.",
                  holder, is_filter ? "a row filter" : "a mask on " + in_quotes(column.text()),
                  policy.display(), is_filter ? "row_filter" : "mask")};
}

}  // namespace

Violations live_policies_must_be_declared(const Drift& drift) {
  Violations violations;
  for (const UndeclaredPolicy* live : drift.each<UndeclaredPolicy>())
    violations.push_back(undeclared_policy("The table", live->column, *live->policy));
  return violations;
}

Violations policies_of_base_must_be_declared(const DesiredTable& desired, const DesiredTable& base,
                                             const Kinship& kinship) {
  Violations violations;
  if (!includes(desired.scope, Scope::Access)) return violations;
  for (const Column& was : base.columns) {
    if (!was.mask) continue;
    const Column* silent = nullptr;
    bool is_declared = false;
    for (const Column& column : desired.columns) {
      if (!kinship.relates(column.name, was.name)) continue;
      is_declared = is_declared || column.states(ColumnFact::Mask) || column.ignores_mask;
      silent = &column;
    }
    if (silent != nullptr && !is_declared)
      violations.push_back(undeclared_policy("The base", silent->name, *was.mask));
  }
  if (base.row_filter && !desired.states(ObjectFact::RowFilter) && !desired.ignores_row_filter)
    violations.push_back(undeclared_policy("The base", {}, *base.row_filter));
  return violations;
}

Violations access_must_be_read(const Drift& drift) {
  const bool resets =
      drift.has<ReplaceFunction>() || (drift.desired.kind == ObjectKind::Function && drift.has<Note>());
  const auto is_missed = [&](ObjectFact fact) {
    return !drift.observed.states(fact) && (drift.desired.states(fact) || resets);
  };
  const std::string_view reason = resets ? " Replacing the function would lose them." : "";
  if (is_missed(ObjectFact::Grants)) {
    return {{"grants",
             fmt::format("The grants were not read, or you may see only your own.{} Plan as an identity that "
                         "owns the {} or has "
                         "MANAGE or READ METADATA on it. A snapshot must be taken with these declarations.",
                         reason, drift.desired.noun())}};
  }
  if (!is_missed(ObjectFact::Owner)) return {};
  return {{"owner",
           "The owner was not read. Take a snapshot with these declarations, or use a backend that reads "
           "owners."}};
}

Violations caller_must_stay_in(const Drift& drift) {
  const Caller* caller = drift.neighbours.caller;
  if (caller == nullptr) return {};
  const bool stays_owner = caller->is(drift.observed.owner) &&
                           (!drift.desired.states(ObjectFact::Owner) || caller->is(drift.desired.owner));
  const auto is_way_in = [](const std::string& privilege) {
    return privilege == kManage || privilege == kAllPrivileges || privilege.starts_with("USE ");
  };
  Violations violations;
  for (const Revoke* revoke : drift.each<Revoke>()) {
    const bool is_own = revoke->name == caller->name;
    const bool may_be_in = caller->groups ? caller->is(revoke->name) : may_be_group(revoke->name.key());
    if (!is_own && (!may_be_in || stays_owner || std::ranges::none_of(revoke->privileges, is_way_in)))
      continue;
    violations.push_back(
        {revoke->name.text(),
         fmt::format("This would revoke {} from {}, {}, and could lock you out. Declare that grant, list the "
                     "principal in "
                     "ignore_grants, or have another identity revoke it.",
                     join(revoke->privileges), in_quotes(revoke->name.text()),
                     is_own ? std::string("the identity that is signed in")
                            : "through which " + in_quotes(caller->name.text()) + " may get in")});
  }
  return violations;
}

Violations policies_must_be_possible(const DesiredTable& desired, const ObservedTable* observed,
                                     const Actions& actions) {
  const bool is_protected =
      !desired.policies().empty() || (observed != nullptr && !observed->policies().empty());
  if (!is_protected) return {};
  const auto faults = [](const ObservedTable& table) {
    Violations found;
    if (!table.checks.empty() && !table.policies().empty()) {
      found.push_back({"",
                       "Databricks refuses a table that has both a check and a mask or row filter. Remove "
                       "one of them: checks: {} drops every check."});
    }
    for (const Column& column : table.columns) {
      for (const ColumnPath& path : mentioned_columns(column.generated.value_or(""))) {
        const Column* source = table.column(path.front());
        if (source == nullptr || !source->mask) continue;
        found.push_back(
            {source->name.text(),
             fmt::format(
                 "{} cannot have a mask, as the generated column {} is computed from it. Remove one of them.",
                 in_quotes(source->name.text()), in_quotes(column.name.text()))});
      }
    }
    return found;
  };
  // What a table already is, is no reason to refuse it.
  if (observed != nullptr && !faults(*observed).empty()) return {};
  return faults(project_table(observed, actions));
}

}  // namespace delta_engine
