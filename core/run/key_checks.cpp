#include "core/run/key_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/run/report.h"

namespace delta_engine {
namespace {

constexpr std::string_view kUnresolvable = "UNRESOLVABLE_REFERENCE";

bool keeps_type(const Column& declared, const Table* observed) {
  const Column* column = observed == nullptr ? nullptr : observed->column(declared.name);
  return column != nullptr &&
         (same_type(column->type, declared.type) || satisfies(column->type, declared.type, ""));
}

struct Objection {
  std::string_view reason;
  std::string message;
};

/// What a table already is, is no reason to refuse it, so a key that is in place is `excused`.
std::optional<Objection> objection_to_pairs(const ManagedObject& object, const ForeignKey& key,
                                            const Table& parent, const ObservedTable* observed_parent,
                                            bool excused) {
  const auto stays = [&](const Identifier& name) { return parent.column(name) != nullptr; };
  const bool is_unique = observed_parent != nullptr && observed_parent->is_unique(key.referenced) &&
                         std::ranges::all_of(key.referenced, stays);
  if (!is_unique && (!parent.primary_key || !same_set(parent.primary_key->columns, key.referenced))) {
    if (excused) return std::nullopt;
    return Objection{"REFERENCED_COLUMNS_NOT_A_KEY",
                     parent.primary_key
                         ? fmt::format("refers to {}, and the parent's primary key is {}. List that key's "
                                       "columns in referenced_columns.",
                                       listed(key.referenced), listed(parent.primary_key->columns))
                         : "needs a primary key on the parent, which has none. Give it one."};
  }
  for (std::size_t at = 0; at < key.columns.size(); ++at) {
    const Column& local = *object.table()->column(key.columns[at]);
    const Column& remote = *parent.column(key.referenced[at]);
    if (!local.type.is_known() || !remote.type.is_known() || same_type(local.type, remote.type) ||
        (&parent == observed_parent && satisfies(remote.type, local.type, "")))
      continue;
    if (excused && keeps_type(local, object.reading.table()) && keeps_type(remote, observed_parent)) continue;
    return Objection{"REFERENCED_COLUMN_TYPE_MISMATCH",
                     fmt::format("pairs {} ({}) with {} ({}). Give both the same type.",
                                 in_quotes(local.name.text()), spell(local.type, TypeStyle::Declared),
                                 in_quotes(remote.name.text()), spell(remote.type, TypeStyle::Declared))};
  }
  for (const Identifier& name : key.referenced) {
    const std::string& spelling = parent.column(name)->name.text();
    if (spelling == name.text() || excused) continue;
    return Objection{"REFERENCED_COLUMN_CASE_MISMATCH",
                     fmt::format("refers to {}, which the parent spells {}. Databricks matches key columns "
                                 "by exact case, so use that spelling.",
                                 in_quotes(name.text()), in_quotes(spelling))};
  }
  return std::nullopt;
}

std::optional<Objection> objection_to(const Estate& estate, const ManagedObject& object,
                                      const ForeignKey& key) {
  const PlanOptions& options = estate.options();
  const bool in_place = estate.stays_in_place(object, key);
  const bool excused = in_place && options.untangles_keys;
  const auto parent_place = estate.place_of(key.parent);
  if (!parent_place) {
    if (estate.neighbours().renames.contains(key.parent.full())) {
      return Objection{kUnresolvable, fmt::format("names a parent that this run renames. Refer to {}.",
                                                  estate.neighbours().renames.at(key.parent.full()).full())};
    }
    const Reading parent = estate.snapshot().read(key.parent);
    if (parent.table() != nullptr && parent.table()->unread.has(Lookup::Keys)) return std::nullopt;
    if (parent.table() != nullptr)
      return objection_to_pairs(object, key, *parent.table(), parent.table(), excused);
    if (options.offline || excused) return std::nullopt;
    if (parent.error)
      return Objection{kUnresolvable, "names a parent that is not in this run and cannot be read. " +
                                          backend_failure(Phase::Read, "Its read failed",
                                                          parent.error->exception_type, parent.error->message)
                                              .message};
    return Objection{
        kUnresolvable,
        "names a parent that is neither in this run nor in the catalog. Declare it, or correct the name."};
  }

  const ManagedObject& parent = estate[*parent_place];
  // Its retirement is refused for this key.
  if (parent.desired->is_retired()) return std::nullopt;
  // A view has no key.
  const Table keyless;
  const Table* keyed = parent.table();
  if (keyed != nullptr && parent.table()->is_partial && !keyed->primary_key &&
      parent.reading.table() != nullptr)
    keyed = parent.reading.table();
  if (auto objection = objection_to_pairs(object, key, keyed == nullptr ? keyless : *keyed,
                                          parent.reading.table(), excused))
    return objection;
  if (!options.untangles_keys && &parent != &object && parent.cycle == object.cycle) {
    return Objection{
        "CYCLE",
        "is part of a cycle of keys, which --no-batch refuses as the Python package does. Plan without it."};
  }
  if (parent.deferred() && !object.deferred() && !object.reading.error && !in_place) {
    return Objection{
        kUnresolvable,
        "names a parent that does not exist, and whose scope cannot create it. Create the parent first."};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Failure> check_keys(const Estate& estate, const ManagedObject& object) {
  std::vector<Failure> failures;
  if (!object.desired->manages_keys()) return failures;
  for (const ForeignKey& key : object.table()->foreign_keys) {
    const auto objection = objection_to(estate, object, key);
    if (!objection) continue;
    Dependency dependency{.references = key.parent.full()};
    for (const Identifier& column : key.columns) dependency.columns.push_back(column.text());
    failures.push_back(
        {.phase = Phase::ForeignKey,
         .code = std::string(objection->reason),
         .message = fmt::format("The foreign key {} {}", dependency.display(), objection->message),
         .key = dependency});
  }
  return failures;
}

}  // namespace delta_engine
