#include "core/plan/diff/key_diff.h"

#include <algorithm>

#include "core/plan/rows/conversion.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

bool rely_differs(const Key& desired, const Key& observed, const ObservedTable& table) {
  return desired.states(KeyFact::Rely) && (observed.rely || !table.unread.has(Lookup::Rely)) &&
         desired.rely != observed.rely;
}

bool timeseries_differs(const PrimaryKey& desired, const ObservedTable& table) {
  const Identifiers& observed = table.primary_key->timeseries;
  if (!desired.states(KeyFact::Timeseries) || (table.unread.has(Lookup::Rely) && observed.empty()))
    return false;
  return !same_set(desired.timeseries, observed);
}

bool makes_way(const TableDrift& drift, const ForeignKey& observed) {
  return drift.desired.manages_keys() && drift.neighbours.holds_leaving_key(observed);
}

Identifier unused_name(const ObjectId& table, const ForeignKey& key, const Identifiers& taken) {
  constexpr std::size_t kLongestStem = 240;
  const std::string whole = table.own + "_" + join(key.columns, "_", &Identifier::key);
  std::string stem;
  for (std::size_t at = 0, length = 0; at < whole.size() && length < kLongestStem; ++length) {
    const char32_t code = next_code_point(whole, at);
    append_code_point(
        stem, code >= 0x80 || (code >= 'a' && code <= 'z') || (code >= '0' && code <= '9') ? code : '_');
  }
  Identifier name(stem + "_fk");
  for (int attempt = 2; contains(taken, name); ++attempt)
    name = Identifier(stem + "_fk" + std::to_string(attempt));
  return name;
}

}  // namespace

bool drops_primary_key(const DesiredTable& desired, const ObservedTable& observed) {
  if (!observed.primary_key) return false;
  return !desired.primary_key || !same_set(desired.primary_key->columns, observed.primary_key->columns) ||
         rely_differs(*desired.primary_key, *observed.primary_key, observed) ||
         timeseries_differs(*desired.primary_key, observed) ||
         converts_any(desired, observed, observed.primary_key->columns);
}

void mark_timeseries(PrimaryKey& key, const Identifiers& names) {
  key.timeseries = key.columns;
  std::erase_if(key.timeseries, [&](const Identifier& name) { return !contains(names, name); });
}

bool is_same_key(const ForeignKey& observed, const ForeignKey& desired, const Neighbours& neighbours) {
  return observed.same_pairs(desired) && neighbours.parent_of(observed) == desired.parent;
}

void diff_primary_key(TableDrift& drift) {
  if (!drift.desired.states(ObjectFact::PrimaryKey)) return;
  const auto& observed = drift.observed.primary_key;
  if (observed ? !drops_primary_key(drift.desired, drift.observed) : drift.observed.unread.has(Lookup::Keys))
    return;
  std::optional<PrimaryKey> desired = drift.desired.primary_key;
  if (desired && observed) {
    if (desired->name.empty() && same_set(desired->columns, observed->columns))
      desired->name = observed->name;
    if (!desired->states(KeyFact::Rely) &&
        same_set(desired->columns, ColumnRenames(drift).follow_each(observed->columns)))
      desired->rely = observed->rely;
    if (!desired->states(KeyFact::Timeseries))
      mark_timeseries(*desired, ColumnRenames(drift).follow_each(observed->timeseries));
  }
  if (observed) drift.actions.emplace_back(DropPrimaryKey{&*observed});
  if (desired) drift.actions.emplace_back(SetPrimaryKey{std::move(*desired)});
}

void diff_foreign_keys(TableDrift& drift) {
  if (!drift.desired.states(ObjectFact::PrimaryKey) || drift.observed.unread.has(Lookup::Keys)) return;
  const Neighbours& neighbours = drift.neighbours;
  std::vector<const ForeignKey*> unclaimed;
  unclaimed.reserve(drift.observed.foreign_keys.size());
  for (const ForeignKey& key : drift.observed.foreign_keys) unclaimed.push_back(&key);
  sort_by(unclaimed, [](const ForeignKey* key) { return std::tie(key->name.key(), key->name.text()); });

  std::vector<ForeignKey> missing;
  for (const ForeignKey& desired : drift.desired.foreign_keys) {
    const auto same = std::ranges::find_if(
        unclaimed, [&](const ForeignKey* key) { return is_same_key(*key, desired, neighbours); });
    if (same != unclaimed.end() && !rely_differs(desired, **same, drift.observed) &&
        !makes_way(drift, **same) && !converts_any(drift.desired, drift.observed, (*same)->columns)) {
      unclaimed.erase(same);
      continue;
    }
    missing.push_back(desired);
    if (same != unclaimed.end() && desired.name.empty()) missing.back().name = (*same)->name;
  }
  for (const ForeignKey* key : unclaimed)
    drift.actions.emplace_back(
        DropForeignKey{key, makes_way(drift, *key) && key->parent != drift.observed.name});
  const ColumnRenames renames(drift);
  for (ForeignKey& desired : missing) {
    // A key that is only added again for a rename keeps the RELY that it had.
    for (const ForeignKey* old : unclaimed) {
      const bool continues = neighbours.parent_of(*old) == desired.parent &&
                             same_set(renames.follow_each(old->columns), desired.columns);
      if (continues && old->rely && !desired.states(KeyFact::Rely)) desired.rely = true;
    }
    drift.actions.emplace_back(SetForeignKey{std::move(desired)});
  }
}

Identifier platform_name(const ObjectId& table) { return Identifier(table.own + "_pk"); }

Identifier platform_name(const ObjectId& table, const ForeignKey& key) {
  return Identifier(table.own + "_" + key.parent.own + "_fk");
}

Identifiers kept_key_names(const ObservedTable& observed, const Actions& actions) {
  Identifiers names;
  if (observed.primary_key && all_of_type<DropPrimaryKey>(actions).empty())
    names.push_back(observed.primary_key->name);
  for (const UniqueKey& key : observed.unique_keys) names.push_back(key.name);
  const auto drops = all_of_type<DropForeignKey>(actions);
  for (const ForeignKey& key : observed.foreign_keys) {
    if (std::ranges::find(drops, &key, &DropForeignKey::key) == drops.end()) names.push_back(key.name);
  }
  return names;
}

void name_clashing_keys(Actions& actions, const DesiredTable& desired, const ObservedTable* observed,
                        const Conventions& conventions) {
  if (desired.foreign_keys.empty() || actions.empty()) return;
  Identifiers taken = observed == nullptr ? Identifiers() : kept_key_names(*observed, actions);
  for (const SetForeignKey* set : all_of_type<SetForeignKey>(actions)) taken.push_back(set->key.name);
  if (desired.primary_key) taken.push_back(desired.primary_key->name);

  for (Action& action : actions) {
    auto* set = std::get_if<SetForeignKey>(&action);
    if (set == nullptr || !set->key.name.empty()) continue;
    const auto would_share = [&](const ForeignKey& key) {
      return key.name.empty() && key.parent.own == set->key.parent.own;
    };
    const bool clashes =
        std::ranges::count_if(desired.foreign_keys, would_share) > 1 ||
        (conventions.heeds_forecasts && contains(taken, platform_name(desired.name, set->key)));
    if (!clashes) continue;
    set->key.name = unused_name(desired.name, set->key, taken);
    taken.push_back(set->key.name);
  }
}

}  // namespace delta_engine
