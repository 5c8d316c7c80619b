#include "core/plan/rules/caller_rules.h"

#include <fmt/format.h>

namespace delta_engine {
namespace {

/// Such an object runs with its owner's privileges, so it cannot be given to just anyone.
bool runs_as_owner(ObjectKind kind) { return kind == ObjectKind::View || kind == ObjectKind::Function; }

/// Why an identity that does not own the object cannot run the script, or nothing.
std::string lack_of(const Rights& rights, const Actions& script) {
  if (has_any<SetQuery>(script)) return "Only its owner can set a view's query";
  // Whether MANAGE would do is not known, and a conversion would find out only after its rewrite.
  if (has_any<RenameColumn>(script))
    return has_any<UpdateRows>(script) ? "Writing these rows ends in RENAME COLUMN, which needs ownership"
                                       : "RENAME COLUMN needs ownership";
  if (has_any<ReplaceFunction>(script) && !gives(rights.privileges, kManage))
    return "Replacing a function needs ownership or MANAGE";
  if (has_any<UpdateRows>(script) &&
      !(gives(rights.privileges, "SELECT") && gives(rights.privileges, "MODIFY")))
    return "Writing rows needs ownership, or grants of both SELECT and MODIFY. MANAGE gives neither";
  return {};
}

}  // namespace

Violations parameters_are_fixed(const Drift& drift) {
  for (const ReplaceFunction* replace : drift.each<ReplaceFunction>()) {
    const auto is_same = [](const Field& a, const Field& b) { return same_type(a.type, b.type); };
    if (std::ranges::equal(replace->to.parameters, replace->observed->parameters, is_same)) continue;
    return {
        {"parameters",
         fmt::format("The function is {}, and the number and types of its parameters cannot change: a mask, "
                     "filter or view that calls it would fail every read. Declare the new one under "
                     "another name, and move its callers to that.",
                     replace->observed->signature(TypeStyle::Declared))}};
  }
  return {};
}

bool needs_rights(const Actions& changes, ObjectKind kind) {
  return has_any<SetQuery, ReplaceFunction, RenameColumn, FillColumn>(changes) ||
         (runs_as_owner(kind) && has_any<SetOwner>(changes));
}

Violations caller_must_be_able(const Caller& caller, const ObjectId& live, ObjectKind kind,
                               const Actions& script) {
  const std::string name = in_quotes(caller.name.text());
  const auto way_in = [&](const Identifier& owner) {
    return (may_be_group(owner.key()) ? "Add " + name + " to " : "Run this as ") + in_quotes(owner.text());
  };
  if (const auto found = caller.rights.find(live.key());
      found != caller.rights.end() && !caller.is(found->second.owner)) {
    const Identifier& owner = found->second.owner;
    if (const std::string lack = lack_of(found->second, script); !lack.empty()) {
      const std::string fact =
          fmt::format("{}. The {} belongs to {}.", lack, traits_of(kind).noun, in_quotes(owner.text()));
      if (caller.is_read_only) return {{owner.text(), "Another identity must apply this. " + fact}};
      return {{owner.text(),
               fmt::format("{} {}, or first hand it to a group that {} is in.", fact, way_in(owner), name)}};
    }
  }
  if (caller.is_read_only) return {};
  for (const SetOwner* set : all_of_type<SetOwner>(script)) {
    // A replaced function would stay with the wrong owner, so for that a doubt is enough.
    const bool replaces = has_any<ReplaceFunction>(script);
    if (!runs_as_owner(kind) || caller.is(set->owner) || caller.is_admin.value_or(!replaces)) continue;
    return {{set->owner.text(),
             fmt::format(
                 "{0}{1} cannot hand the {2} to {3}: only a metastore admin can give one to another user, or "
                 "to a group that it is not in. {4}, or declare as the owner a group that {1} is in.",
                 replaces ? "Replacing a function takes it from its owner. " : "", name, traits_of(kind).noun,
                 in_quotes(set->owner.text()), way_in(set->owner))}};
  }
  return {};
}

}  // namespace delta_engine
