#include "core/checks/check_declarations.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/checks/coherence.h"
#include "core/checks/platform_limits.h"
#include "core/json/reader.h"
#include "core/model/moment.h"

namespace delta_engine {
namespace {

void add_faults(Problems& problems, const DesiredObject& table, Faults faults) {
  for (Fault& fault : faults)
    problems.push_back({"declarations", table_place(table, fault.path), std::move(fault.message)});
}

/// The reader's paths have keys as they were typed, and the checks' have them as they were meant.
JsonPath in_usual_spelling(JsonPath path) {
  for (std::size_t depth = 2; depth < path.size() && std::holds_alternative<std::size_t>(path[depth - 1]);
       depth += 2) {
    auto* key = std::get_if<std::string>(&path[depth]);
    if (key != nullptr) *key = squeezed(depth == 2 ? closest(*key, kTableKeys).value_or(*key) : *key);
  }
  return path;
}

/// The checks that need more than one table.
class RunCheck {
 public:
  explicit RunCheck(Declarations& declarations) : declarations_(declarations) {}

  void run() {
    for (const Desired& object : declarations_.objects) {
      const auto [first, is_new] = by_name_.try_emplace(object->name.key(), &object);
      if (!is_new) {
        fail(*object, {"name"},
             object->name.full() + ((*first->second)->kind == object->kind
                                        ? " is declared twice. Keep one declaration."
                                        : " is declared as two kinds of object. Rename one."));
      } else if (const auto* table = object.as<DesiredTable>()) {
        claim_constraint_names(*table);
      }
    }
    for (Desired& object : declarations_.objects) {
      auto* table = object.as<DesiredTable>();
      if (table == nullptr) continue;
      claim_location(*table);
      if (table->renamed_from == table->name) check_former_name(*table, table->name.full());
      for (const ObjectId& former : former_names(object)) check_former_name(*table, former.full());
      for (std::size_t index = 0; index < table->foreign_keys.size(); ++index) pair_columns(*table, index);
    }
  }

 private:
  void fail(const DesiredObject& table, JsonPath path, std::string message) {
    add_faults(declarations_.problems, table, {{std::move(path), std::move(message)}});
  }

  void claim_constraint_names(const DesiredTable& table) {
    const auto claim = [&](const Identifier& name, JsonPath path) {
      if (name.empty()) return;
      const auto [owner, is_new] =
          constraint_owners_.try_emplace({table.name.full_schema(), name.key()}, &table);
      if (is_new) return;
      fail(table, std::move(path),
           fmt::format("{} already names a key of {}. Key names are unique within a schema, ignoring case, "
                       "so choose another.",
                       in_quotes(name.text()), owner->second->name.full()));
    };
    if (table.primary_key) claim(table.primary_key->name, {"primary_key_name"});
    for (std::size_t at = 0; at < table.foreign_keys.size(); ++at)
      claim(table.foreign_keys[at].name, {"foreign_keys", at, "name"});
  }

  void claim_location(const DesiredTable& table) {
    if (table.location.empty()) return;
    const auto [owner, is_new] = location_owners_.try_emplace(table.location, &table);
    if (!is_new)
      fail(table, {"location"},
           owner->second->name.full() + " is at this location too. Give each table its own.");
  }

  void check_former_name(const DesiredTable& table, const std::string& former) {
    const char* key = table.renamed_from && table.renamed_from->full() == former ? "renamed_from" : "history";
    const auto holder = by_name_.find(former);
    // A target that missed the rename has it under that name.
    if (holder != by_name_.end() && table.is_retired() && (*holder->second)->is_retired()) return;
    if (holder != by_name_.end()) {
      fail(table, {key},
           former +
               " is still declared, so it cannot be a former name. To use the name again, remove this once "
               "every environment has had the rename, and run `delta-engine stamp` there.");
    } else if (!former_names_.insert(former).second) {
      fail(table, {key}, "Two tables are renamed from " + former + ". Keep one.");
    }
  }

  void pair_columns(DesiredTable& table, std::size_t index) {
    ForeignKey& key = table.foreign_keys[index];
    const auto parent = by_name_.find(key.parent.full());
    if (key.referenced.empty() && !key.columns.empty() && parent != by_name_.end()) {
      const auto* parent_table = parent->second->as<DeclaredTable>();
      // The catalog knows its key.
      if (parent_table != nullptr && parent_table->is_partial && !parent_table->primary_key) return;
      if (parent_table == nullptr || !parent_table->primary_key) {
        key.referenced = key.columns;
      } else if (auto referenced = infer_referenced(key.columns, *parent_table)) {
        key.referenced = std::move(*referenced);
      } else {
        fail(table, {"foreign_keys", index},
             fmt::format("It is not clear how {} pairs with the primary key {} of {}. Add "
                         "referenced_columns, in the order of columns.",
                         listed(key.columns), listed(parent_table->primary_key->columns), key.parent.full()));
      }
    }
    key.sort_pairs();
  }

  Declarations& declarations_;
  std::map<std::string, const Desired*> by_name_;
  std::map<std::pair<std::string, std::string>, const DesiredTable*> constraint_owners_;
  std::map<std::string, const DesiredTable*> location_owners_;
  std::set<std::string> former_names_;
};

}  // namespace

std::optional<Identifiers> infer_referenced(const Identifiers& columns, const Table& parent) {
  if (!parent.primary_key) return std::nullopt;
  const Identifiers& key = parent.primary_key->columns;
  if (columns.size() == 1 && key.size() == 1) return key;
  if (!same_set(columns, key)) return std::nullopt;
  Identifiers referenced;
  for (const Identifier& column : columns) referenced.push_back(*std::ranges::find(key, column));
  return referenced;
}

void check_declarations(Declarations& declarations) {
  for (Desired& object : declarations.objects)
    add_faults(declarations.problems, *object, check_coherence(object));
  RunCheck(declarations).run();
}

void check_catalogs(Declarations& declarations, const PlanOptions& options) {
  if (options.catalogs.empty()) return;
  for (const Desired& object : declarations.objects) {
    const DesiredObject& table = *object;
    if (contains(options.catalogs, table.name.catalog) || !options.select.holds(table.name)) continue;
    add_faults(declarations.problems, table,
               {{{table.name.is_catalog() ? "name" : "catalog"},
                 fmt::format("{} is in the catalog {}, and this target may change only {}. Write the catalog "
                             "as a variable, such as "
                             "${{catalog}}, or add it to the target's catalogs.",
                             table.name.full(), in_quotes(table.name.catalog),
                             join(options.catalogs, ", ", in_quotes))}});
  }
}

void check_moments(Declarations& declarations, std::string_view now) {
  for (const Desired& object : declarations.objects) {
    if (object->is_retired() && parse_moment(now) && parse_moment(object->retired) > parse_moment(now))
      add_faults(
          declarations.problems, *object,
          {{{"retired"},
            fmt::format("{} is in the future, so it could drop a {} that is yet to be made. It is now {}.",
                        object->retired, object->noun(), now)}});
  }
}

std::optional<EntryPlace> entry_of(const Problem& problem) {
  const auto* index = problem.path.size() < 2 ? nullptr : std::get_if<std::size_t>(&problem.path[1]);
  const auto* list = index == nullptr ? nullptr : std::get_if<std::string>(&problem.path.front());
  if (list == nullptr) return std::nullopt;
  const auto kind = std::ranges::find(kObjectKinds, squeezed(*list),
                                      [](ObjectKind each) { return squeezed(traits_of(each).list); });
  return EntryPlace(kind == kObjectKinds.end() ? ObjectKind::Table : *kind, *index);
}

void tidy_problems(Problems& problems) {
  // A value that could not be read is empty, which later checks would report again.
  std::set<JsonPath> reported;
  std::erase_if(problems, [&](const Problem& problem) {
    const JsonPath place = in_usual_spelling(problem.path);
    for (JsonPath path = place; path.size() > 1; path.pop_back()) {
      const bool is_entry = path.size() % 2 == 0;
      if ((is_entry || path == place) && reported.contains(path)) return true;
    }
    if (!problem.message.starts_with(kUnknownKey)) reported.insert(place);
    return false;
  });
  sort_by(problems, entry_of);
}

void refuse_unless_valid(const Declarations& declarations, const Snapshot* snapshot,
                         const PlanOptions& options) {
  if (snapshot == nullptr && declarations.problems.empty()) return;
  Problems problems = declarations.problems;
  for (const Desired& object : declarations.objects) {
    if (options.select.holds(object->name))
      add_faults(problems, *object,
                 snapshot == nullptr ? broken_limits(object, options)
                                     : unexcused_limits(object, *snapshot, options));
  }
  tidy_problems(problems);
  refuse_if_any(std::move(problems));
}

}  // namespace delta_engine
