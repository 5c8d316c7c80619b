#include "core/plan/diff.h"

#include <algorithm>

#include "core/model/expression.h"
#include "core/model/properties.h"
#include "core/plan/column_diff.h"
#include "core/plan/key_diff.h"

namespace delta_engine {
namespace {

void diff_features(Drift& drift) {
  for (const Feature& feature : needed_features(drift.desired)) {
    if (has_feature(drift.observed.properties, feature.name)) continue;
    const auto has_default = [](const Column& column) { return column.default_value.value.has_value(); };
    const bool in_use =
        feature.name == kColumnDefaults.name && std::ranges::any_of(drift.observed.columns, has_default);
    const bool declared =
        drift.desired.scope == Scope::Full && drift.desired.properties.has(feature.property());
    if (!in_use && !declared) drift.actions.emplace_back(EnableTableFeature{feature});
  }
}

void diff_layout(Drift& drift, const ColumnRenames& renames) {
  const Clustering& wanted = drift.desired.clustering;
  std::vector<ColumnPath> keys;
  keys.reserve(drift.observed.clustering.keys.size());
  for (const ColumnPath& key : drift.observed.clustering.keys) keys.push_back(renames.follow(key));
  const bool same_keys = wanted.automatic || std::ranges::is_permutation(keys, wanted.keys);
  if (wanted.automatic != drift.observed.clustering.automatic || !same_keys)
    drift.actions.emplace_back(AlterClustering{&wanted});

  const Identifiers partitions = renames.follow_each(drift.observed.partitioned_by);
  if (partitions != drift.desired.partitioned_by)
    drift.findings.emplace_back(PartitioningChange{partitions, drift.desired.partitioned_by});
}

void diff_checks(Drift& drift) {
  if (!drift.desired.states_checks) return;
  const auto has_same = [](const TextMap& checks, const TextMap::Entry& check) {
    return checks.has(check.key) && same_expression(checks.value(check.key), check.value);
  };
  for (const auto& check : drift.observed.checks) {
    if (!has_same(drift.desired.checks, check)) drift.actions.emplace_back(DropCheck{check.key});
  }
  for (const auto& check : drift.desired.checks) {
    if (!has_same(drift.observed.checks, check)) drift.actions.emplace_back(AddCheck{check.key, check.value});
  }
}

void diff_properties(Drift& drift) {
  const DesiredTable& desired = drift.desired;
  const TextMap& observed = drift.observed.properties;
  for (const auto& [key, value] : desired.properties) {
    const std::string* was = observed.find(key);
    if (was == nullptr ? already_implied(observed, key) : property_satisfied(key, *was, value)) continue;
    drift.actions.emplace_back(SetProperty{assignment(key, value, was)});
  }
  for (const std::string& key : desired.absent_properties) {
    if (observed.has(key)) drift.actions.emplace_back(UnsetProperty{key});
  }
  for (const auto& [key, value] : observed) {
    const bool mentioned = desired.properties.has(key) || contains(desired.absent_properties, key);
    if (!mentioned && must_be_declared(key)) drift.findings.emplace_back(UndeclaredProperty{key, value});
  }
}

void diff_table_tags(Drift& drift) {
  TagChanges changes = diff_tags(drift.desired, drift.desired.tags, drift.observed.tags);
  for (Assignment& tag : changes.set) drift.actions.emplace_back(SetTableTag{std::move(tag)});
  for (std::string& key : changes.unset) drift.actions.emplace_back(UnsetTableTag{std::move(key)});
}

std::string_view without_last_slashes(std::string_view location) {
  return location.substr(0, location.find_last_not_of('/') + 1);
}

void diff_location(Drift& drift) {
  const std::string& wanted = drift.desired.location;
  if (wanted.empty() || without_last_slashes(wanted) == without_last_slashes(drift.observed.location)) return;
  drift.findings.emplace_back(LocationChange{drift.observed.location, wanted});
}

}  // namespace

std::vector<Feature> needed_features(const Table& table) {
  bool defaults = false;
  bool timestamps = false;
  bool variants = false;
  for (const Column& column : table.columns) {
    defaults = defaults || column.default_value.value.has_value();
    timestamps = timestamps || holds_kind(column.type, TypeKind::TimestampNtz);
    variants = variants || holds_kind(column.type, TypeKind::Variant);
  }
  std::vector<Feature> features;
  if (defaults) features.push_back(kColumnDefaults);
  if (timestamps) features.push_back(kTimestampNtz);
  if (variants) features.push_back(kVariantType);
  return features;
}

Drift diff(const DesiredTable& desired, const ObservedTable& observed, const TableRenames& renames) {
  Drift drift{desired, observed};
  if (observed.name != desired.name) drift.actions.emplace_back(RenameTable{observed.name, desired.name});
  diff_features(drift);
  diff_columns(drift);
  const ColumnRenames column_renames(drift);
  diff_layout(drift, column_renames);
  diff_keys(drift, column_renames, renames);
  diff_checks(drift);
  if (desired.comment != observed.comment) drift.actions.emplace_back(SetTableComment{desired.comment});
  if (desired.scope == Scope::Full) diff_properties(drift);
  diff_table_tags(drift);
  diff_location(drift);
  std::ranges::stable_sort(drift.findings, {}, [](const Finding& finding) { return finding.index(); });
  return drift;
}

Actions creation(const DesiredTable& desired) {
  Actions actions{CreateTable{&desired}};
  for (const auto& [key, value] : desired.tags) actions.emplace_back(SetTableTag{{key, value}});
  for (const Column& column : desired.columns) {
    for (const auto& [key, value] : column.tags)
      actions.emplace_back(SetColumnTag{{key, value}, column.name});
  }
  for (const auto& [name, expression] : desired.checks) actions.emplace_back(AddCheck{name, expression});
  for (const ForeignKey& key : desired.foreign_keys) actions.emplace_back(SetForeignKey{key});
  return actions;
}

}  // namespace delta_engine
