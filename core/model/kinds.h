#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "core/model/enum_set.h"
#include "core/model/names.h"

namespace delta_engine {

/// In the order in which a run lists them.
enum class ObjectKind : std::uint8_t { Catalog, Schema, Volume, Function, Table, MaterializedView, View };

/// Kinds of one shape share their model, documents, diff, SQL and projection. See objects.h.
enum class Shape : std::uint8_t { Container, Function, Table, View };

struct KindTraits {
  std::string_view noun;
  /// Its list in a declarations document.
  std::string_view list;
  NameForm form;
  Shape shape;
  /// What GRANT calls it.
  std::string_view securable;
  /// Those that can be granted on it, beside the ones that every kind has.
  std::string_view privileges;
  /// Whether a plan ever creates one, and drops one.
  bool is_created = true, is_dropped = true;
};

constexpr KindTraits traits_of(ObjectKind kind) {
  constexpr std::string_view kOfCatalog =
      "USE CATALOG,CREATE SCHEMA,BROWSE,USE SCHEMA,CREATE TABLE,CREATE FUNCTION,CREATE VOLUME,CREATE MODEL,"
      "CREATE MATERIALIZED VIEW,APPLY TAG,SELECT,MODIFY,INSERT,UPDATE,DELETE,EXECUTE,REFRESH,READ VOLUME,"
      "WRITE VOLUME";
  switch (kind) {
    case ObjectKind::Catalog:
      return {"catalog", "catalogs", NameForm::Catalog, Shape::Container, "CATALOG", kOfCatalog,
              false,     false};
    case ObjectKind::Schema:
      return {"schema",         "schemas", NameForm::Schema,
              Shape::Container, "SCHEMA",  kOfCatalog.substr(kOfCatalog.find("USE SCHEMA"))};
    case ObjectKind::Volume:
      return {"volume",
              "volumes",
              NameForm::Volume,
              Shape::Container,
              "VOLUME",
              "READ VOLUME,WRITE VOLUME,APPLY TAG",
              true,
              false};
    case ObjectKind::Function:
      return {"function", "functions", NameForm::Function, Shape::Function, "FUNCTION", "EXECUTE"};
    case ObjectKind::Table:
      return {"table",      "tables", NameForm::Relation,
              Shape::Table, "TABLE",  "SELECT,MODIFY,INSERT,UPDATE,DELETE,APPLY TAG"};
    case ObjectKind::MaterializedView:
      return {"materialized view",
              "materialized_views",
              NameForm::Relation,
              Shape::Table,
              "TABLE",
              "SELECT,REFRESH,APPLY TAG",
              false,
              false};
    case ObjectKind::View:
      return {"view", "views", NameForm::Relation, Shape::View, "TABLE", "SELECT,APPLY TAG"};
  }
  return {};
}

inline constexpr auto kObjectKinds =
    kAllOf<ObjectKind, [](ObjectKind kind) { return !traits_of(kind).noun.empty(); }>;

template <std::string_view KindTraits::* word>
inline constexpr auto kWordOfEachKind = [] {
  std::array<std::string_view, kObjectKinds.size()> words;
  for (std::size_t at = 0; at < words.size(); ++at) words[at] = traits_of(kObjectKinds[at]).*word;
  return words;
}();
inline constexpr auto kObjectKindNames = kWordOfEachKind<&KindTraits::noun>;
inline constexpr auto kObjectListNames = kWordOfEachKind<&KindTraits::list>;

/// A relation that is not known to be another kind is taken for a table.
inline ObjectKind kind_of(const ObjectId& name) {
  return *std::ranges::find(kObjectKinds, name.form, [](ObjectKind kind) { return traits_of(kind).form; });
}

}  // namespace delta_engine
