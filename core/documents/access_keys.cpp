#include "core/documents/access_keys.h"

#include "core/text/unicode.h"

namespace delta_engine {

void read_access(JsonReader& reader, Json owner, Json grants, Object& object) {
  if (owner.given()) object.state_owner(Identifier(reader.text(owner)));
  if (grants.kind() == Json::Kind::Null)
    reader.fail(grants,
                "grants has no value. Write {} to revoke every grant, or remove it to leave them alone.");
  object.stated.set(ObjectFact::Grants, grants.given());
  Grants& all = object.grants;
  for (const Json entry : reader.few(reader.object(grants))) {
    const Identifier principal{std::string(entry.key())};
    if (is_blank(entry.key()))
      reader.fail(entry, "The principal's name is blank. Name a user, group or service principal.");
    if (!all.try_emplace(principal.key(), Grantee{principal}).second)
      reader.fail(entry, in_quotes(entry.key()) + " is listed twice, ignoring case. Join the two lists.");
    if (!entry.given()) reader.fail(entry, "List the privileges, as in [SELECT], or remove the principal.");
    for (const Json word : reader.list(entry)) {
      std::string privilege = privilege_name(reader.text(word));
      if (privilege.empty()) {
        reader.fail(word, in_quotes(word.text()) +
                              " is no privilege. Write one for each entry, such as SELECT or USE SCHEMA.");
      } else {
        add_grant(all, principal, std::move(privilege));
      }
    }
  }
}

void write_access(JsonWriter& json, const Object& object) {
  if (object.states(ObjectFact::Owner)) json.key("owner").text(object.owner.text());
  if (!object.states(ObjectFact::Grants)) return;
  json.key("grants").object([&] {
    for (const auto& [key, grantee] : object.grants) json.key(grantee.name.text()).texts(grantee.privileges);
  });
}

void write_policy(JsonWriter& json, const Policy& policy, Words keys) {
  json.object([&] {
    json.key(keys[0]).text(policy.function);
    json.key(keys[1]).texts(policy.columns, &Identifier::text);
    if (policy.has_other_arguments) json.key("other_arguments").flag(true);
  });
}

void write_function(JsonWriter& json, const Function& function, TypeStyle style) {
  json.key("parameters").objects(function.parameters, [&](const Field& parameter) {
    json.key("name").text(parameter.name.text());
    json.key("type").text(spell(parameter.type, style));
    json.optional("comment", parameter.comment);
  });
  json.optional("returns", spell(function.returns, style));
  json.optional("body", function.body);
}

}  // namespace delta_engine
