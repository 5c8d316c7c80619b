#include "core/run/foreign_keys.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/plan/key_diff.h"

namespace delta_engine {
namespace {

constexpr std::string_view kUnresolvable = "UNRESOLVABLE_REFERENCE";

bool keeps_type(const Column& declared, const Table* observed) {
  const Column* column = observed == nullptr ? nullptr : observed->column(declared.name);
  return column != nullptr &&
         (same_type(column->type, declared.type) || satisfies(column->type, declared.type, ""));
}

}  // namespace

KeyJudge::KeyJudge(const Roster& roster, const PlanOptions& options) : roster_(roster), options_(options) {
  order_ = order_tables(parent_lists());
  const auto same_component = [&](std::size_t a, std::size_t b) {
    return order_.component[a] == order_.component[b];
  };
  if (!options.batch || std::ranges::adjacent_find(order_.tables, same_component) == order_.tables.end())
    return;
  // A key that is already there needs no order, so only new keys can make a cycle fail.
  standing_cycles_ = order_.component;
  order_ = order_tables(parent_lists());
}

bool KeyJudge::in_place(const Member& member, const ForeignKey& key) const {
  const auto is_it = [&](const ForeignKey& observed) {
    return is_same_key(observed, key, roster_.renames());
  };
  return member.reading.table != nullptr && std::ranges::any_of(member.reading.table->foreign_keys, is_it);
}

std::optional<std::size_t> KeyJudge::awaited_parent(std::size_t place, const ForeignKey& key) const {
  const Member& member = roster_.members()[place];
  const auto parent = roster_.place_of(key.parent);
  if (!member.desired.manages_keys() || !parent || parent == place) return std::nullopt;
  const bool in_cycle = !standing_cycles_.empty() && standing_cycles_[*parent] == standing_cycles_[place];
  return in_cycle && in_place(member, key) ? std::nullopt : parent;
}

ParentLists KeyJudge::parent_lists() const {
  ParentLists parents(roster_.members().size());
  for (std::size_t place = 0; place < parents.size(); ++place) {
    for (const ForeignKey& key : roster_.members()[place].desired.foreign_keys) {
      if (const auto parent = awaited_parent(place, key)) parents[place].push_back(*parent);
    }
  }
  return parents;
}

std::optional<KeyJudge::Objection> KeyJudge::objection_to_pairs(const Member& member, const ForeignKey& key,
                                                                const Table& parent,
                                                                const Table* observed_parent) const {
  // What a table already is, is no reason to refuse it.
  const bool excused = options_.batch && in_place(member, key);
  if (!parent.primary_key || !same_set(parent.primary_key->columns, key.referenced)) {
    if (excused) return std::nullopt;
    return Objection{"REFERENCED_COLUMNS_NOT_A_KEY",
                     parent.primary_key
                         ? fmt::format("refers to {}, and the parent's primary key is {}. List that key's "
                                       "columns in referenced_columns.",
                                       listed(key.referenced), listed(parent.primary_key->columns))
                         : "needs a primary key on the parent, which has none. Give it one."};
  }
  for (std::size_t at = 0; at < key.columns.size(); ++at) {
    const Column& local = *member.desired.column(key.columns[at]);
    const Column& remote = *parent.column(key.referenced[at]);
    if (same_type(local.type, remote.type) ||
        (&parent == observed_parent && satisfies(remote.type, local.type, "")))
      continue;
    if (excused && keeps_type(local, member.reading.table) && keeps_type(remote, observed_parent)) continue;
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

std::optional<KeyJudge::Objection> KeyJudge::objection_to(std::size_t place, const ForeignKey& key) const {
  const Member& member = roster_.members()[place];
  const auto parent_place = roster_.place_of(key.parent);
  if (!parent_place) {
    if (roster_.renames().contains(key.parent.full())) {
      return Objection{kUnresolvable, fmt::format("names a parent that this run renames. Refer to {}.",
                                                  roster_.renames().at(key.parent.full()).full())};
    }
    const Reading parent = roster_.snapshot().read(key.parent);
    if (parent.table != nullptr) return objection_to_pairs(member, key, *parent.table, parent.table);
    if (options_.offline || (options_.batch && in_place(member, key))) return std::nullopt;
    if (parent.error)
      return Objection{kUnresolvable, "names a parent that is not in this run and cannot be read. " +
                                          backend_failure(Phase::Read, "Its read failed",
                                                          parent.error->exception_type, parent.error->message)
                                              .message};
    return Objection{
        kUnresolvable,
        "names a parent that is neither in this run nor in the catalog. Declare it, or correct the name."};
  }

  const Member& parent = roster_.members()[*parent_place];
  if (auto objection = objection_to_pairs(member, key, parent.desired, parent.reading.table))
    return objection;
  if (awaited_parent(place, key) && order_.component[*parent_place] == order_.component[place]) {
    return Objection{"CYCLE",
                     "is part of a cycle of keys, so no table of it can go first. Leave one key out, apply, "
                     "and then add it."};
  }
  if (parent.deferred() && !member.deferred() && !member.reading.error && !in_place(member, key)) {
    return Objection{
        kUnresolvable,
        "names a parent that does not exist, and whose scope cannot create it. Create the parent first."};
  }
  return std::nullopt;
}

void KeyJudge::judge(std::size_t place, TableReport& report) const {
  const DesiredTable& table = roster_.members()[place].desired;
  if (!table.manages_keys()) return;
  for (const ForeignKey& key : table.foreign_keys) {
    Dependency dependency{.references = key.parent.full()};
    for (const Identifier& column : key.columns) dependency.columns.push_back(column.text());
    if (const auto objection = objection_to(place, key)) {
      report.failures.push_back(
          {.phase = Phase::ForeignKey,
           .code = std::string(objection->reason),
           .message = fmt::format("The foreign key {} {}", dependency.display(), objection->message),
           .key = dependency});
    }
    if (awaited_parent(place, key)) report.depends_on.push_back(std::move(dependency));
  }
}

}  // namespace delta_engine
