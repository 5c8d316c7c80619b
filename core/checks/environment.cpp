#include "core/checks/environment.h"

#include "core/text/strings.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// A name whose variable is not set is no text.
Strings names_among(Json list) {
  Strings names;
  for (const Json name : list) {
    if (name.kind() == Json::Kind::String) names.push_back(lowercase(name.text()));
  }
  return names;
}

}  // namespace

void environment(Json request, JsonWriter& json) {
  const Json own = request["own"];
  const Strings own_values = names_among(own["values"]), own_schemas = names_among(own["schemas"]);
  const std::string own_home = lowercase(own["home"].text());
  // A saved plan stores the answer, and the value of a variable may be private, so only these can be in it.
  const Strings declared = names_among(request["declared"]);
  Strings elsewhere;
  const auto add = [&](const std::string& name) {
    if (!contains(elsewhere, name)) elsewhere.push_back(name);
  };
  for (const Json other : request["others"]) {
    const bool has_list = other["catalogs"].given();
    // Any variable may be what the files use as their catalog, so every value counts as one.
    const Strings catalogs = names_among(other[has_list ? "catalogs" : "values"]);
    for (const std::string& catalog : declared) {
      const bool is_theirs = contains(catalogs, catalog);
      // A variable that names another target's own catalog is there to read from it.
      const bool is_their_home =
          catalog == lowercase(other["home"].text()) && !own_home.empty() && catalog != own_home;
      const bool is_ours = own["catalogs"].given() || (contains(own_values, catalog) && !is_their_home);
      if (is_theirs && !is_ours) {
        add(catalog);
      } else if (is_theirs || (!has_list && !contains(own_values, catalog))) {
        for (const std::string& schema : names_among(other["schemas"])) {
          if (!contains(own_schemas, schema)) add(join(std::array{catalog, schema}, "."));
        }
      }
    }
  }
  json.object([&] {
    if (own["catalogs"].given()) json.key("catalogs").copy(own["catalogs"]);
    if (!elsewhere.empty()) json.key("elsewhere").texts(elsewhere);
  });
}

std::optional<Trespass> trespass_of(const ObjectId& name, const Strings& elsewhere) {
  if (contains(elsewhere, name.catalog))
    return Trespass{name.is_catalog() ? "name" : "catalog", name.catalog,
                    "The catalog " + in_quotes(name.catalog) +
                        " is another target's, so this changes that environment. Write the catalog as a "
                        "variable, such as ${catalog}, or list this target's catalogs in the config."};
  if (!contains(elsewhere, name.full_schema())) return std::nullopt;
  return Trespass{name.is_in_schema() ? "schema" : "name", name.full_schema(),
                  "The schema " + in_quotes(name.full_schema()) +
                      " is another target's, so this changes that environment. Write the schema as a "
                      "variable, such as ${schema}. If both targets share it, give this one a variable for "
                      "it, such as shared_schema."};
}

}  // namespace delta_engine
