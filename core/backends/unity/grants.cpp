#include "core/backends/unity/grants.h"

#include <fmt/format.h>

#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

Request who_is_signed_in() { return {"SELECT current_user() AS caller", {"caller"}}; }

/// A catalog's own `information_schema` has no such view.
Request who_is_admin() {
  return {"SELECT metastore_owner FROM `system`.information_schema.metastores", {"metastore_owner"}};
}

constexpr std::string_view kChanging[] = {kManage, kAllPrivileges, "MODIFY", "CREATE TABLE",
                                          "CREATE FUNCTION"};

Identifier name_in_cell(Json cell) { return Identifier(std::string(cell.text())); }

void add_granted(Grants& grants, Json principal, Json privilege) {
  std::string name = privilege_name(privilege.text());
  if (name.empty() || principal.text().empty())
    throw unreadable("the query for grants", "a row lacks its principal or its privilege");
  add_grant(grants, name_in_cell(principal), std::move(name));
}

/// Whether a row of `SHOW GRANTS` is about a parent. An unknown type is neither that nor the object's own.
bool is_inherited(Json row, ObjectKind kind) {
  constexpr std::string_view kOwnTypes[] = {
      "TABLE",    "VIEW",  "STREAMING_TABLE", "STREAMING TABLE", "MATERIALIZED_VIEW", "MATERIALIZED VIEW",
      "FUNCTION", "VOLUME"};
  const std::string type = ascii_uppercase(row["objecttype"].text());
  if (type == "METASTORE") return true;
  if (type == "CATALOG") return kind != ObjectKind::Catalog;
  if (type == "SCHEMA" || type == "DATABASE") return kind != ObjectKind::Schema;
  if (!contains(kOwnTypes, type)) throw unreadable("SHOW GRANTS", "a row is about a " + in_quotes(type));
  return false;
}

}  // namespace

Identifier GrantReader::signed_in() { return Identifier(std::string(answers_.cell(who_is_signed_in()))); }

std::optional<bool> GrantReader::includes_caller(const Identifier& principal) {
  if (principal == signed_in()) return true;
  if (principal.empty() || !may_be_group(principal.key())) return false;
  std::optional<bool> is_member;
  const auto fault = fault_of([&] {
    is_member = lowercase(answers_.cell({fmt::format("SELECT is_account_group_member({}) AS member",
                                                     sql_literal(principal.text())),
                                         {"member"}})) == "true";
  });
  if (fault && !fault->is_refusal()) throw ReadFault(*fault);
  return is_member;
}

Identifier GrantReader::shown_owner(const ObjectId& name) {
  const ObjectQueries& queries = queries_for(name);
  const Rows& rows = views_.rows(queries.facts, name);
  return rows.empty() ? Identifier() : name_in_cell(rows.front()[queries.owner]);
}

Identifier GrantReader::owner_of(const ObjectId& name) {
  Identifier owner = shown_owner(name);
  if (owner.empty()) throw ReadFault("RESULT_INCOMPLETE", "information_schema does not show its owner.");
  return owner;
}

std::optional<bool> GrantReader::caller_owns(const Request& owner) {
  Identifier found;
  if (fault_of([&] { found = Identifier(std::string(answers_.cell(owner))); })) return std::nullopt;
  return includes_caller(found);
}

bool GrantReader::caller_owns_parent(const ObjectId& name) {
  const Request of_catalog{
      fmt::format("SELECT catalog_owner FROM {}.information_schema.catalogs WHERE catalog_name = {}",
                  backticked(name.catalog), sql_literal(name.catalog)),
      {"catalog_owner"}};
  return (!name.is_catalog() && includes_caller(shown_owner(name.schema_name())) == true) ||
         caller_owns(of_catalog) == true || caller_owns(who_is_admin()) == true;
}

Rights GrantReader::rights_on(const ObjectId& name) {
  Rights rights{shown_owner(name)};
  if (includes_caller(rights.owner) == true) return rights;
  Together together;
  together.run([&] {
    if (caller_owns_parent(name)) rights.privileges.emplace(kManage);
  });
  // Everyone finds their own grants here, with those that the object inherits.
  for (const Json row : views_.rows(queries_for(name).privileges, name)) {
    const std::string privilege = privilege_name(row["privilege_type"].text());
    if (privilege != "SELECT" && !contains(kChanging, privilege)) continue;
    together.run([&] {
      if (includes_caller(name_in_cell(row["grantee"])) == true) rights.privileges.insert(privilege);
    });
  }
  together.finish();
  return rights;
}

bool GrantReader::only_reads(const ObjectId& name) {
  const Rights rights = rights_on(name);
  return includes_caller(rights.owner) != true && std::ranges::none_of(kChanging, [&](std::string_view each) {
           return contains(rights.privileges, each);
         });
}

std::optional<Grants> GrantReader::grants_of(const Object& object, const Identifier& owner) {
  const ObjectId& name = object.name;
  const bool is_relation = name.is_relation();
  const bool is_owner = includes_caller(owner) == true;
  Grants grants;
  // Anyone else finds only their own grants here, even with MANAGE.
  if (is_owner && (is_relation || name.form == NameForm::Volume)) {
    for (const Json row : views_.rows(queries_for(name).privileges, name)) {
      if (row["inherited_from"].text() == "NONE" || row["inherited_from"].text().empty())
        add_granted(grants, row["grantee"], row["privilege_type"]);
    }
    return grants;
  }
  const Request show{fmt::format("SHOW GRANTS ON {} {}", traits_of(object.kind).securable, name.sql()),
                     {"principal", "actiontype", "objecttype"},
                     is_relation ? name.full() : ""};
  Json rows;
  if (const auto fault = fault_of([&] { rows = answers_.get(show); })) {
    if (fault->is_denial()) return std::nullopt;
    throw ReadFault(*fault);
  }
  bool is_whole = is_owner;
  for (const Json row : rows) {
    if (!is_inherited(row, object.kind)) add_granted(grants, row["principal"], row["actiontype"]);
    // Whether such a grant is the caller's or someone else's, the caller sees more than its own.
    const std::string privilege = privilege_name(row["actiontype"].text());
    is_whole = is_whole || privilege == kManage || privilege == kReadMetadata;
  }
  // The caller may see all of a parent's grants and not these, so only the object's own are proof.
  const auto is_anothers = [&](const auto& entry) { return includes_caller(entry.second.name) == false; };
  if (is_whole || std::ranges::any_of(grants, is_anothers) || caller_owns_parent(name)) return grants;
  return std::nullopt;
}

Caller GrantReader::caller(const ReadOrder& order) {
  Caller found{.groups = Identifiers(), .is_read_only = order.preview && !order.rights.empty()};
  Identifiers groups = identifiers(order.principals);
  Together together;
  together.run([&] { found.name = signed_in(); });
  for (const std::string& key : order.rights) {
    together.run([&] {
      const ObjectId name = ObjectId::from_key(key);
      Rights rights;
      // Rights that the catalog does not show are left to the platform to judge.
      const auto fault = fault_of([&] { rights = rights_on(name); });
      if (fault && !fault->is_refusal() && !fault->is_not_found()) throw ReadFault(*fault);
      found.is_read_only = found.is_read_only && !fault && only_reads(name);
      if (rights.owner.empty()) return;
      found.rights[key] = rights;
      if (!contains(groups, rights.owner)) groups.push_back(rights.owner);
    });
  }
  for (const Identifier& group : groups) {
    together.run([&] {
      const auto is_member = includes_caller(group);
      if (!is_member) found.groups.reset();
      if (is_member == true && found.groups && group != found.name) found.groups->push_back(group);
      if (is_member != true && !order.rights.empty()) found.is_admin = caller_owns(who_is_admin());
    });
  }
  together.finish();
  return found;
}

}  // namespace delta_engine
