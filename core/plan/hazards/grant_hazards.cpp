#include "core/plan/hazards/grant_hazards.h"

#include <fmt/format.h>

namespace delta_engine {
namespace {

std::string place_of(const Grantee& grantee, const DesiredObject& desired) {
  // Such a privilege is about the schema or catalog alone, and so is not inherited.
  const auto stays = [&](const std::string& privilege) {
    if (desired.name.is_catalog()) return privilege == "USE CATALOG" || privilege == "CREATE SCHEMA";
    return privilege == "USE SCHEMA" || privilege.starts_with("CREATE ");
  };
  const bool reaches = !desired.name.is_in_schema() && !std::ranges::all_of(grantee.privileges, stays);
  return fmt::format("{} on the {}{}", join(grantee.privileges), desired.noun(),
                     reaches ? ", and on all that is in it" : "");
}

Privileges granted_to(const Identifier& principal, const Grants& grants) {
  const auto found = grants.find(principal.key());
  return found == grants.end() ? Privileges() : found->second.privileges;
}

/// Those of `privileges` that `held` gives too.
Privileges also_given(const Privileges& privileges, const Privileges& held) {
  Privileges both;
  for (const std::string& privilege : privileges) {
    if (gives(held, privilege)) both.insert(privilege);
  }
  for (const std::string& privilege : held) {
    if (gives(privileges, privilege)) both.insert(privilege);
  }
  return both;
}

std::string of_revoke(const Revoke& revoke, const DesiredObject& desired, const Neighbours& neighbours) {
  const bool is_schema = !desired.name.is_in_schema();
  std::string message = fmt::format("{} loses {}", in_quotes(revoke.name.text()), place_of(revoke, desired));
  if (!is_schema && desired.owner == revoke.name)
    return message + " only as a grant: it keeps all as the owner.";
  Privileges kept = also_given(revoke.privileges, granted_to(revoke.name, desired.grants));
  const auto schema = neighbours.schema_grants.find(desired.name.full_schema());
  const bool by_schema = kept.empty() && !is_schema && schema != neighbours.schema_grants.end();
  if (by_schema) kept = also_given(revoke.privileges, granted_to(revoke.name, schema->second));
  std::erase_if(kept, [&](const std::string& each) { return !privilege_fault(each, desired.kind).empty(); });
  if (!kept.empty())
    return fmt::format("{} only as this grant: it keeps {} by {}.", message, join(kept),
                       by_schema ? "its grant on the schema" : "another grant here");
  return fmt::format("{}, unless it has that as an owner, or through a group{} or {}.", message,
                     desired.name.is_catalog() ? "" : ", the catalog",
                     is_schema ? "a grant on an object itself" : "the schema");
}

std::string of_grant(const Grant& grant, const DesiredObject& desired) {
  const bool lets_in = !desired.name.is_in_schema() &&
                       (gives(grant.privileges, "USE SCHEMA") || gives(grant.privileges, "USE CATALOG"));
  return fmt::format(
      "{} gains {}.{}{}", in_quotes(grant.name.text()), place_of(grant, desired),
      lets_in ? fmt::format(" Any grant that it already has on what is in the {} can then be used.",
                            desired.noun())
              : "",
      gives(grant.privileges, kManage) ? " With MANAGE it can grant itself the rest." : "");
}

std::string of_owner(const SetOwner& set, const DesiredObject& desired) {
  std::string_view more;
  if (!desired.name.is_in_schema()) more = ", and can grant itself anything in it";
  if (desired.kind == ObjectKind::View || desired.kind == ObjectKind::Function)
    more = ", which then runs with its privileges";
  return fmt::format(
      "{} gains full control of the {}{}. {} keeps only what it has through grants, groups or "
      "owning a parent.",
      in_quotes(set.owner.text()), desired.noun(), more,
      set.was.empty() ? "Its creator" : in_quotes(set.was.text()));
}

}  // namespace

std::vector<Hazard> grant_hazards(const Action& action, const DesiredObject& desired,
                                  const Neighbours& neighbours) {
  const auto about = [](HazardCode code, const Identifier& principal, std::string message) {
    Identifiers names{principal};
    if (code == HazardCode::OwnerChanged) names.emplace_back("owner");
    return std::vector<Hazard>{{code, principal.text(), std::move(message), std::nullopt, std::move(names)}};
  };
  if (const auto* revoke = std::get_if<Revoke>(&action))
    return about(HazardCode::AccessRevoked, revoke->name, of_revoke(*revoke, desired, neighbours));
  if (const auto* grant = std::get_if<Grant>(&action); grant != nullptr && grant->stage == Stage::Grants)
    return about(HazardCode::AccessGranted, grant->name, of_grant(*grant, desired));
  if (const auto* set = std::get_if<SetOwner>(&action); set != nullptr && set->stage == Stage::Owner) {
    auto hazards = about(HazardCode::OwnerChanged, set->owner, of_owner(*set, desired));
    hazards.front().former_owner = set->was.text();
    return hazards;
  }
  return {};
}

Strings owner_warnings(const Actions& actions, const DesiredObject& desired, const Neighbours& neighbours) {
  const Caller* caller = neighbours.caller;
  const auto sets = all_of_type<SetOwner>(actions);
  if (caller == nullptr || caller->is_read_only || sets.empty() || sets.front()->stage != Stage::Owner ||
      caller->is(sets.front()->owner))
    return {};
  const std::string name = in_quotes(caller->name.text());
  const std::string owner = in_quotes(sets.front()->owner.text());
  if (desired.kind == ObjectKind::View)
    return {
        fmt::format("This locks {} out: only its owner can change a view's query. Join {}.", name, owner)};
  const auto keeps = [&](std::string_view privilege) {
    return std::ranges::any_of(desired.grants, [&](const auto& entry) {
      return caller->is(entry.second.name) && gives(entry.second.privileges, privilege);
    });
  };
  if (!keeps(kManage))
    return {fmt::format(
        "This locks {} out of the {}, unless it owns a parent or has MANAGE by a grant that is not "
        "declared here. Join {}, or declare that grant.",
        name, desired.noun(), owner)};
  if (desired.kind != ObjectKind::Table || (keeps("SELECT") && keeps("MODIFY"))) return {};
  return {fmt::format(
      "{} keeps MANAGE, which gives neither SELECT nor MODIFY, and needs those to plan and to change "
      "columns. Join {}, or grant them here or on a parent.",
      name, owner)};
}

}  // namespace delta_engine
