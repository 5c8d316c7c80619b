#include "core/backends/unity/tag_policies.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/backends/unity/tables_api.h"
#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

std::string_view securable_of(const ObjectId& place) { return traits_of(kind_of(place)).securable; }

/// These two change no query's result. A type that we do not know might.
bool may_hide_data(Json type) { return !type.text().ends_with("GRANT") && !type.text().ends_with("DENY"); }

Identifier identifier_in(Json value) { return Identifier(std::string(value.text())); }

TagPolicy defined_policy(Json entry) {
  const bool is_mask = entry["policy_type"].text().ends_with("COLUMN_MASK");
  const Json call = entry[is_mask ? "column_mask" : "row_filter"];
  const std::string place = lowercase(entry["on_securable_type"].text());
  TagPolicy policy{
      .name = std::string(entry["name"].text()),
      .on = place == "catalog" || place == "schema" ? lowercase(entry["on_securable_fullname"].text()) : "",
      .function = std::string(call["function_name"].text()),
      .when = std::string(entry["when_condition"].text()),
      .masks = identifier_in(call["on_column"])};
  for (const Json name : entry["to_principals"]) policy.binds.push_back(identifier_in(name));
  for (const Json name : entry["except_principals"]) policy.spares.push_back(identifier_in(name));
  for (const Json match : entry["match_columns"])
    policy.matches.push_back({identifier_in(match["alias"]), std::string(match["condition"].text())});
  for (const Json argument : call["using"]) {
    if (argument["alias"].given()) {
      policy.arguments.push_back(identifier_in(argument["alias"]));
    } else if (!argument["constant"].given()) {
      policy.computes_arguments = true;
    }
  }
  if (policy.function.empty() ||
      (is_mask && std::ranges::count(policy.matches, policy.masks, &TagPolicy::Match::alias) == 0) ||
      is_mask == policy.masks.empty())
    throw SyntaxError("the policy " + in_quotes(policy.name) +
                      " has a shape that this release does not know");
  return policy;
}

std::vector<TagPolicy> defined_policies(Answers& answers, const ObjectId& place) {
  const std::string path = fmt::format("/api/2.1/unity-catalog/policies/{}/{}?include_inherited=true",
                                       securable_of(place), url_encoded(place.full()));
  std::vector<TagPolicy> policies;
  // A page can be empty and not be the last.
  std::set<std::string> seen;
  for (std::string token; seen.insert(token).second;) {
    const JsonDocument page(
        answers
            .get({.text = token.empty() ? path : path + "&page_token=" + url_encoded(token),
                  .kind = Request::Kind::Rest})
            .text());
    for (const Json entry : page.root()["policies"]) {
      if (may_hide_data(entry["policy_type"])) policies.push_back(defined_policy(entry));
    }
    token = page.root()["next_page_token"].text();
  }
  return policies;
}

bool is_caller_spared(const TagPolicy& policy, GrantReader& grants) {
  // Everyone is in `account users`, which has had other spellings.
  const auto may_be_in = [&](const Identifier& name) {
    return name.key().ends_with("users") || grants.includes_caller(name) != false;
  };
  const auto is_in = [&](const Identifier& name) { return grants.includes_caller(name) == true; };
  return std::ranges::any_of(policy.spares, is_in) ||
         (!policy.binds.empty() && std::ranges::none_of(policy.binds, may_be_in));
}

void add_inherited_tags(InformationSchema& views, const ObjectId& place, TagPolicies& found) {
  Together together;
  for (const ObjectId& parent : {place.catalog_name(), place.schema_name()}) {
    if (parent.last_part().empty()) continue;
    together.run([&] {
      for (const Json row : views.rows(*queries_for(parent).tags, parent))
        found.inherited_tags[parent.full()].set(row["tag_name"].text(), std::string(row["tag_value"].text()));
    });
  }
  together.finish();
}

}  // namespace

TagPolicies read_policies_by_tag(Answers& answers, InformationSchema& views, GrantReader& grants,
                                 const ObjectId& place, bool has_api) {
  const SchemaName where = SchemaName::of(place);
  TagPolicies found;
  std::string need = fmt::format("ownership, MANAGE or READ METADATA on {}", place.full());
  const auto fault = fault_of([&] {
    if (place.form == NameForm::Schema &&
        !views.groups(SchemaQuery::Schema, where, "").contains(where.schema))
      return;
    // The statement is known to list them all, and only the API says what each one does.
    Identifiers names;
    for (const Json row :
         answers.get({fmt::format("SHOW EFFECTIVE POLICIES ON {} {}", securable_of(place), place.sql()),
                      {"policy_name", "policy_type"}})) {
      if (may_hide_data(row["policy_type"])) names.push_back(identifier_in(row["policy_name"]));
    }
    if (names.empty()) return;
    need += ", and Unity Catalog's policies API, through a SQL warehouse and the scope unity-catalog";
    if (!has_api)
      throw ReadFault("NO_API",
                      "This connection cannot read what " + in_quotes(names.front().text()) + " does.");
    try {
      found.policies = defined_policies(answers, place);
    } catch (const SyntaxError& error) {
      throw unreadable("the policies API", error.what());
    }
    for (const Identifier& name : names) {
      const auto is_it = [&](const TagPolicy& policy) { return Identifier(policy.name) == name; };
      if (std::ranges::count_if(found.policies, is_it) < std::ranges::count(names, name))
        throw ReadFault("POLICY_HIDDEN", "The API does not show " + in_quotes(name.text()) + ".");
    }
    Together together;
    for (TagPolicy& policy : found.policies)
      together.run([&] { policy.spares_caller = is_caller_spared(policy, grants); });
    if (std::ranges::any_of(found.policies, [](const TagPolicy& policy) { return !policy.when.empty(); }))
      together.run([&] { add_inherited_tags(views, place, found); });
    together.finish();
  });
  if (!fault) return found;
  if (fault->stopped) throw ReadFault(*fault);
  return {.error = fmt::format("That needs {}. The read failed with {}: {}", need, fault->type,
                               shortened(fault->message, 300))};
}

}  // namespace delta_engine
