#include "core/model/snapshot.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/moment.h"
#include "core/model/uses.h"
#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

bool has_blank_key(const TextMap& tags) {
  return std::ranges::any_of(tags, [](const TextMap::Entry& tag) { return is_blank(tag.key); });
}

/// Spark ends a long type with `... 95 more fields>`, and a limit on a cell's length leaves it open.
bool has_shortened_type(const Column& column) {
  if (column.type.kind != TypeKind::Opaque) return false;
  try {
    int depth = 0;
    for (TokenCursor tokens(column.type.text); !tokens.done(); tokens.next()) {
      const Token& token = tokens.peek();
      if ((token.is(".") && tokens.peek(1).is(".")) || token.value == "…") return true;
      if (token.is("<") || token.is("(")) ++depth;
      if (token.is(">") || token.is(")")) --depth;
    }
    return depth != 0;
  } catch (const SyntaxError&) {
    return true;
  }
}

std::string incoherence(const ObservedTable& table) {
  if (table.columns.empty() && !table.unread.has(Lookup::Definition)) return "it has no columns";
  const NameIndex columns(table.columns);
  if (!columns.repeats().empty())
    return "it has two columns named " + in_quotes(columns.repeats().front()->name.text());
  if (const auto cut = std::ranges::find_if(table.columns, has_shortened_type); cut != table.columns.end())
    return fmt::format("the type of {} is cut short", in_quotes(cut->name.text()));
  if (has_blank_key(table.tags) || std::ranges::any_of(table.columns, has_blank_key, &Column::tags))
    return "a tag key is blank";

  Identifiers used = table.partitioned_by;
  const auto use = [&](const Identifiers& names) { used.insert(used.end(), names.begin(), names.end()); };
  if (table.primary_key) use(table.primary_key->columns);
  for (const UniqueKey& key : table.unique_keys) use(key.columns);
  for (const ForeignKey& key : table.foreign_keys) {
    if (key.columns.empty() || key.columns.size() != key.referenced.size()) {
      return fmt::format("the columns of foreign key {} do not pair up", in_quotes(key.name.text()));
    }
    use(key.columns);
  }
  for (const ColumnPath& key : table.clustering.keys) {
    if (table.field(key) == nullptr)
      return fmt::format("its clustering names {}, which is no column", in_quotes(dotted(key)));
    used.push_back(key.front());
  }
  for (const Identifier& name : used) {
    const Column* column = columns.find(name);
    if (column == nullptr || column->name.text() != name.text()) {
      return fmt::format("a key or its layout names {}, which is no column", in_quotes(name.text()));
    }
  }
  return {};
}

/// Why what was read cannot be planned, if it cannot.
std::optional<ReadError> read_fault(const Observed& object, ObjectKind kind) {
  using Fault = std::optional<ReadError>;
  const std::string name = object->name.full();
  const auto unsupported = [](std::string message) {
    return Fault({"UNSUPPORTED_RELATION", std::move(message)});
  };
  const auto another_kind = [&](std::string_view type, std::string_view provider) {
    const std::string advice =
        object->kind == kind
            ? ""
            : fmt::format(" List it under {}, or choose another name.", traits_of(object->kind).list);
    if (kind != ObjectKind::Table)
      return unsupported(fmt::format("{} has type {}, so it cannot be declared as a {}.{}", name,
                                     in_quotes(type), traits_of(kind).noun, advice));
    return unsupported(fmt::format(
        "{} has type {}{}. Only managed, external and streaming Delta tables can be declared as tables.{}",
        name, in_quotes(type),
        provider == "delta" || !advice.empty() ? "" : " and provider " + in_quotes(provider), advice));
  };
  const auto needs_sql = [&](const std::string& sql) -> Fault {
    if (!sql.empty() || object->unread.has(Lookup::Definition)) return {};
    return ReadError{
        std::string(kDefinitionNotRead),
        fmt::format("The read did not get the SQL of {}, which only its owner may be able to see. Read it as "
                    "the owner, or take a snapshot of these declarations.",
                    name)};
  };
  return object.match(
      [](const ObservedContainer&) { return Fault(); },
      [&](const ObservedFunction& function) {
        if (function.undeclarable.empty()) return needs_sql(function.body);
        return unsupported(fmt::format("{} cannot be declared: {}. Leave it out; a mask may still name it.",
                                       name, function.undeclarable));
      },
      [&](const ObservedTable& table) -> Fault {
        if (kind != table.kind || (kind == ObjectKind::Table && !is_manageable(table)))
          return another_kind(table.type, table.provider);
        const std::string fault = incoherence(table);
        if (fault.empty()) return {};
        return ReadError{
            "INCOHERENT_DESCRIPTION",
            fmt::format("The description of {} cannot be trusted: {}. Read the catalog again.", name, fault)};
      },
      [&](const ObservedView& view) {
        return kind == ObjectKind::View ? needs_sql(view.query) : another_kind(kView, "delta");
      });
}

/// Adds what only all of a catalog can tell. It keeps nothing that is dropped.
void answer_from_whole(Snapshot& snapshot, const ObjectReads& wanted) {
  std::optional<std::map<std::string, Strings>> users;
  for (const auto& [key, extras] : wanted.named) {
    const Observed* found = snapshot.find(ObjectId::from_key(key));
    if (found == nullptr) continue;
    Observed& object = snapshot.objects.try_emplace(key, *found).first->second;
    if (!extras.has(Extra::BeforeDrop) || object->before_drop) continue;
    if (!users) users = users_in(snapshot);
    object->before_drop = BeforeDrop{(*users)[key], {}, 0, Strings()};
    if (object->created_at.empty()) object->created_at = kLongAgo;
  }
}

/// Leaves of an object what a read of these extras would have found.
void keep_extras(Observed& object, Extras extras) {
  // Replacing a function must not lose its access.
  if (object.as<Function>() != nullptr) return;
  if (!extras.has(Extra::Grants)) object->grants = {};
  if (!extras.has(Extra::Owners)) object->owner = {};
  if (!extras.has(Extra::Grants)) object->stated.remove(ObjectFact::Grants);
  if (!extras.has(Extra::Owners)) object->stated.remove(ObjectFact::Owner);
  if (auto* view = object.as<View>(); view != nullptr && !extras.has(Extra::Views)) view->query.clear();
}

}  // namespace

Extras ObjectReads::of(const ObjectId& name) const {
  const Extras implied = all.has(Extra::Schemas) ? all | Extras{Extra::Tags, Extra::Location} : all;
  const auto found = named.empty() ? named.end() : named.find(name.key());
  return found == named.end() ? implied : found->second | implied;
}

bool is_manageable(const ObservedTable& table) {
  constexpr std::string_view kTypes[] = {kManagedTable, kExternalTable, kStreamingTable,
                                         "MANAGED_SHALLOW_CLONE", "EXTERNAL_SHALLOW_CLONE"};
  return contains(kTypes, table.type) && table.provider == "delta";
}

bool Snapshot::looked_at(const ObjectId& name) const {
  const std::string key = name.key();
  if (is_whole() || covers.contains(key) || errors.contains(key)) return true;
  return name.is_relation() && covers.contains(name.full_schema() + ".*");
}

const Observed* Snapshot::find(const ObjectId& name) const {
  if (const auto found = objects.find(name.key()); found != objects.end()) return &found->second;
  if (!name.is_catalog() || !is_whole()) return nullptr;
  Observed& catalog =
      implied_catalogs.try_emplace(name.key(), blank_object(ObjectKind::Catalog, name)).first->second;
  catalog->stated = kAccessFacts;
  catalog->is_implied = true;
  return &catalog;
}

const ReadError* Snapshot::error_of(const ObjectId& name) const {
  if (errors.empty()) return nullptr;
  for (const std::string& failed :
       {name.key(), name.full_schema() + ".*", name.catalog + ".*", std::string("*")}) {
    if (const auto error = errors.find(failed); error != errors.end()) return &error->second;
  }
  return nullptr;
}

bool Snapshot::awaits_schema(const ObjectId& name) const {
  if (!name.is_in_schema()) return false;
  const auto error = (earlier != nullptr && !looked_at(name) ? earlier : this)->error_of(name);
  return error != nullptr && error->exception_type == kSchemaNotFound &&
         read(name.schema_name(), ObjectKind::Schema).absent();
}

void Snapshot::narrow_to(const Strings& wanted_tables, const Strings& wanted_schemas,
                         const ObjectReads& wanted_objects) {
  std::set<std::string> names(wanted_tables.begin(), wanted_tables.end());
  for (const auto& entry : wanted_objects.named) names.insert(entry.first);
  const std::set<std::string> schemas(wanted_schemas.begin(), wanted_schemas.end());
  const auto in_wanted_schema = [&](const ObjectId& name) {
    return schemas.contains(name.full_schema()) || schemas.contains(name.catalog + ".*");
  };
  const auto is_wanted = [&](const ObjectId& name) {
    if (names.contains(name.key())) return true;
    if (name.is_relation()) return in_wanted_schema(name);
    if (name.form == NameForm::Schema && names.contains(name.catalog) &&
        wanted_objects.of(name.catalog_name()).has(Extra::Schemas))
      return true;

    return wanted_objects.all.has(*extra_for(kind_of(name))) && in_wanted_schema(name);
  };
  if (is_whole()) answer_from_whole(*this, wanted_objects);

  std::set<std::string> still_covered;
  std::set<std::string> touched_schemas;
  std::set<const ReadError*> own_errors;
  const auto keep = [&](const ObjectId& name) {
    const std::string schema = name.full_schema() + ".*";
    if (!name.is_relation()) {
      if (looked_at(name)) still_covered.insert(name.key());
    } else if (in_wanted_schema(name) && (is_whole() || covers.contains(schema))) {
      still_covered.insert(schema);
    } else if (looked_at(name) && name.own != "*") {
      still_covered.insert(name.full());
    }
    touched_schemas.insert(name.full_schema());
    own_errors.insert(error_of(name));
  };
  for (const std::string& text : names) keep(ObjectId::from_key(text));
  for (const std::string& schema : schemas) {
    if (!schema.ends_with(".*")) keep(ObjectId::parse(schema + ".*").value_or(ObjectId{}));
  }
  for (auto& [name, object] : objects) {
    if (is_wanted(object->name)) {
      keep(object->name);
      keep_extras(object, wanted_objects.of(object->name));
    } else if (const auto* table = object.as<Table>()) {
      for (Identifier& key : key_names(*table)) other_keys.push_back({std::move(key), object->name});
    }
  }

  covers = std::move(still_covered);
  std::erase_if(objects, [&](const auto& entry) { return !is_wanted(entry.second->name); });
  std::erase_if(errors, [&](const auto& entry) {
    return !own_errors.contains(&entry.second) && !schemas.contains(entry.first) &&
           !is_wanted(ObjectId::from_key(entry.first));
  });
  std::erase_if(other_keys, [&](const InboundKey& key) {
    return is_wanted(key.table) || !touched_schemas.contains(key.table.full_schema());
  });
}

Reading Snapshot::read(const ObjectId& name, ObjectKind kind) const {
  if (!looked_at(name)) {
    if (earlier != nullptr) return earlier->read(name, kind);
    return {.error =
                ReadError{"NOT_IN_SNAPSHOT",
                          fmt::format("The snapshot does not cover {}, so whether it exists is unknown. Take "
                                      "a new snapshot that includes it.",
                                      name.key())}};
  }
  if (const ReadError* error = error_of(name)) return {.error = *error};
  const Observed* found = find(name);
  if (found == nullptr) return {};
  if (auto fault = read_fault(*found, kind)) return {.error = std::move(fault)};
  return {.object = found};
}

}  // namespace delta_engine
