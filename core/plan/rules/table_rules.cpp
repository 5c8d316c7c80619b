#include "core/plan/rules/table_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/properties.h"
#include "core/text/unicode.h"

namespace delta_engine {

Violations partitioning_is_fixed(const TableDrift& drift) {
  Violations violations;
  for (const PartitioningChange* change : drift.each<PartitioningChange>()) {
    violations.push_back({"", fmt::format("Partitioning cannot change from {} to {} in place. Declare what "
                                          "the table has, or rewrite it into a new table.{}",
                                          listed(change->from), listed(change->to),
                                          change->to.empty() && !drift.desired.clustering.empty()
                                              ? " To move to the declared clustering in place, add this line "
                                                "to the table: replace_partitioning: true"
                                              : "")});
  }
  return violations;
}

Violations column_mapping_only_turns_on(const TableDrift& drift) {
  if (!drift.has<SetProperty>() && !drift.has<UnsetProperty>()) return {};
  const std::string* was = drift.observed.properties.find(kColumnMapping);
  const std::string from = was == nullptr ? "none" : lowercase(*was);
  const std::string_view to = drift.desired.properties.value(kColumnMapping);
  const bool unset = was != nullptr && contains(drift.desired.absent_properties, kColumnMapping);
  const bool allowed = to.empty() || to == from || (from == "none" && to == "name");
  if (!unset && allowed) return {};
  return {{std::string(kColumnMapping),
           fmt::format("{} cannot go from {} to {}: only none to name is done in place. Declare it as {}.",
                       kColumnMapping, in_quotes(from), unset ? "unset" : in_quotes(to), in_quotes(from))}};
}

Violations property_must_be_declared(const TableDrift& drift) {
  Violations violations;
  for (const UndeclaredProperty* property : drift.each<UndeclaredProperty>()) {
    violations.push_back(
        {property->key, fmt::format("The table has {} = {}, and the declaration does not mention it. Declare "
                                    "that value to keep it{}.",
                                    property->key, in_quotes(property->value),
                                    property->key == kColumnMapping ? "" : ", or null to remove it")});
  }
  return violations;
}

Violations referenced_key_must_stay(const TableDrift& drift) {
  if (!drift.has<DropPrimaryKey>()) return {};
  const auto drops = drift.each<DropForeignKey>();
  Strings holders;
  for (const InboundKey& inbound : drift.observed.referenced_by) {
    const auto is_it = [&](const DropForeignKey* drop) { return drop->key->name == inbound.name; };
    if (inbound.table == drift.observed.name && std::ranges::any_of(drops, is_it)) continue;
    if (drift.neighbours.making_way.contains({inbound.table.full(), inbound.name.key()})) continue;
    holders.push_back(fmt::format("{} of {}", in_quotes(inbound.name.text()), inbound.table.full()));
  }
  if (holders.empty()) return {};
  return {{"", fmt::format("The primary key cannot be dropped or changed while foreign keys refer to it: {}. "
                           "Declare those tables in this run, with scope full or metadata and without "
                           "--no-batch, and their keys "
                           "make way and come back. Otherwise have their owners remove the keys first.",
                           shortened(join(holders), 1000))}};
}

Violations table_rename_must_be_clear(const TableDrift& drift) {
  Violations violations;
  for (const TableRenameConflict* conflict : drift.each<TableRenameConflict>()) {
    violations.push_back(
        {conflict->from.full(),
         fmt::format("{} cannot be renamed to {}: both tables exist. Move one of them away yourself: the "
                     "second, if files without this renamed_from created it empty. If the second holds the "
                     "rows, run `delta-engine stamp` on the table.",
                     conflict->from.full(), drift.desired.name.full())});
  }
  return violations;
}

Violations location_is_fixed(const Drift& drift) {
  Violations violations;
  for (const LocationChange* change : drift.each<LocationChange>()) {
    violations.push_back(
        {"location",
         fmt::format("The {} is {}, and pointing it at {} would leave its data behind. "
                     "Declare where it is, or leave location out.",
                     drift.desired.noun(), change->from.empty() ? "managed" : "at " + in_quotes(change->from),
                     in_quotes(change->to))});
  }
  return violations;
}

// The feed is turned on before columns are renamed or dropped.
Violations change_feed_needs_its_names(const TableDrift& drift) {
  if (!drift.has<SetProperty>()) return {};
  if (!is_enabled(drift.desired.properties, kChangeDataFeed) ||
      is_enabled(drift.observed.properties, kChangeDataFeed))
    return {};
  Violations violations;
  for (const Column& column : drift.observed.columns) {
    if (!is_reserved_by_change_feed(column.name)) continue;
    violations.push_back({column.name.text(),
                          fmt::format("The change data feed cannot be turned on while the table has a column "
                                      "{}. Rename or drop it in one apply, and turn the feed on in the next.",
                                      in_quotes(column.name.text()))});
  }
  return violations;
}

}  // namespace delta_engine
