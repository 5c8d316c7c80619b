#include "core/plan/diff/diff.h"

#include <algorithm>

#include "core/model/moment.h"
#include "core/model/properties.h"
#include "core/plan/diff/access_diff.h"
#include "core/plan/diff/check_diff.h"
#include "core/plan/diff/column_diff.h"
#include "core/plan/diff/definition_diff.h"
#include "core/plan/diff/function_access.h"
#include "core/plan/diff/key_diff.h"
#include "core/plan/diff/property_diff.h"
#include "core/plan/history/hint_notes.h"
#include "core/plan/notes.h"

namespace delta_engine {
namespace {

void diff_features(TableDrift& drift) {
  for (const Feature& feature : needed_features(drift.desired)) {
    if (has_feature(drift.observed.properties, feature.name)) continue;
    const auto has_default = [](const Column& column) { return column.default_value.has_value(); };
    const bool in_use =
        feature.name == kColumnDefaults.name && std::ranges::any_of(drift.observed.columns, has_default);
    const bool declared =
        drift.desired.scope == Scope::Full && drift.desired.properties.has(feature.property());
    if (!in_use && !declared) drift.actions.emplace_back(EnableTableFeature{feature});
  }
}

bool replaces_partitioning(const TableDrift& drift) {
  const DesiredTable& desired = drift.desired;
  return desired.replace_partitioning && desired.partitioned_by.empty() && !desired.clustering.empty();
}

void diff_clustering(TableDrift& drift) {
  const ColumnRenames renames(drift);
  const Clustering& wanted = drift.desired.clustering;
  std::vector<ColumnPath> keys;
  keys.reserve(drift.observed.clustering.keys.size());
  for (const ColumnPath& key : drift.observed.clustering.keys) keys.push_back(renames.follow(key));
  const bool automatic = drift.clusters_automatically();
  const bool same_keys = automatic || std::ranges::is_permutation(keys, wanted.keys);
  if (automatic != drift.observed.clustering.automatic || !same_keys)
    drift.actions.emplace_back(AlterClustering{
        &wanted, false, replaces_partitioning(drift) ? drift.observed.partitioned_by : Identifiers()});
}

void diff_partitioning(TableDrift& drift) {
  const Identifiers partitions = ColumnRenames(drift).follow_each(drift.observed.partitioned_by);
  if (partitions != drift.desired.partitioned_by && !replaces_partitioning(drift))
    drift.obstacles.emplace_back(PartitioningChange{partitions, drift.desired.partitioned_by});
}

void diff_comment(Drift& drift) {
  const DesiredObject& desired = drift.desired;
  if (desired.states(ObjectFact::Comment) && desired.comment != drift.observed.comment)
    drift.actions.emplace_back(SetComment{desired.comment, desired.kind});
}

void diff_own_tags(Drift& drift) {
  if (!drift.desired.states(ObjectFact::Tags)) return;
  TagChanges changes = diff_tags(drift, drift.desired.tags, drift.observed.tags);
  for (Assignment& tag : changes.set) drift.actions.emplace_back(SetTag{std::move(tag)});
  if (contains(drift.desired.ignore_tags, kOwnTags)) return;
  for (std::string& key : changes.unset) drift.actions.emplace_back(UnsetTag{std::move(key)});
}

std::string_view without_last_slashes(std::string_view location) {
  return location.substr(0, location.find_last_not_of('/') + 1);
}

void diff_location(Drift& drift, const std::string& wanted, const std::string& observed) {
  if (drift.desired.states(ObjectFact::Location) && !drift.observed.unread.has(Lookup::Location) &&
      without_last_slashes(wanted) != without_last_slashes(observed))
    drift.obstacles.emplace_back(LocationChange{observed, wanted});
}

void diff_fact(TableDrift& drift, ObjectFact fact) {
  const DesiredTable& desired = drift.desired;
  const ObservedTable& observed = drift.observed;
  const bool is_left_out = fact == ObjectFact::Features ||
                           (fact == ObjectFact::Clustering && !desired.states(fact)) ||
                           (fact == ObjectFact::Partitioning && desired.partitioned_by.empty());
  if (desired.is_partial && is_left_out) return;
  switch (fact) {
    case ObjectFact::Name:
      if (observed.name != desired.name) drift.actions.emplace_back(RenameTable{observed.name, desired.name});
      return;
    case ObjectFact::Features:
      return diff_features(drift);
    case ObjectFact::Columns:
      return diff_columns(drift);
    case ObjectFact::Clustering:
      return diff_clustering(drift);
    case ObjectFact::Partitioning:
      return diff_partitioning(drift);
    case ObjectFact::PrimaryKey:
      return diff_primary_key(drift);
    case ObjectFact::ForeignKeys:
      return diff_foreign_keys(drift);
    case ObjectFact::Checks:
      return diff_checks(drift);
    case ObjectFact::Comment:
      return diff_comment(drift);
    case ObjectFact::Properties:
      return diff_properties(drift);
    case ObjectFact::Tags:
      return diff_own_tags(drift);
    case ObjectFact::Location:
      return diff_location(drift, desired.location, observed.location);
    case ObjectFact::RowFilter:
      if (desired.states(ObjectFact::RowFilter)) {
        diff_policy(drift, {}, desired.row_filter, observed.row_filter);
      } else if (!desired.ignores_row_filter) {
        find_undeclared_policy(drift, {}, observed.row_filter);
      }
      return;

    case ObjectFact::Grants:
      return diff_grants(drift);
    case ObjectFact::Owner:
      return diff_owner(drift);
    // A table's declaration cannot state these.
    case ObjectFact::Definition:
    case ObjectFact::Type:
    case ObjectFact::Collation:
      return;
  }
}

/// A visitor's case for several alternatives at once.
template <typename... Kinds>
auto about(Fact fact) {
  return Overloaded{[fact](const Kinds&) { return std::optional(fact); }...};
}

}  // namespace

std::vector<Feature> needed_features(const Table& table) {
  bool defaults = false;
  bool timestamps = false;
  bool variants = false;
  for (const Column& column : table.columns) {
    defaults = defaults || column.default_value.has_value();
    timestamps = timestamps || holds_kind(column.type, TypeKind::TimestampNtz);
    variants = variants || holds_kind(column.type, TypeKind::Variant);
  }
  std::vector<Feature> features;
  if (defaults) features.push_back(kColumnDefaults);
  if (timestamps) features.push_back(kTimestampNtz);
  if (variants) features.push_back(kVariantType);
  return features;
}

bool is_due(const DesiredObject& retired, const ObservedObject& observed) {
  return retired.is_retired() && !observed.is_dropped &&
         parse_moment(observed.created_at) < parse_moment(retired.retired);
}

AnyDrift diff(const Desired& desired, const Observed& observed, const Neighbours& neighbours,
              const PlanOptions& options) {
  Drift drift{*desired, *observed, neighbours, options};
  if (desired->is_retired()) {
    if (is_due(*desired, *observed)) drift.actions.emplace_back(Drop{&observed});
    return drift;
  }
  const auto with_access = [&] {
    diff_grants(drift);
    diff_owner(drift);
    return AnyDrift(std::move(drift));
  };
  return desired.match(
      [&](const DesiredContainer& schema) {
        diff_comment(drift);
        diff_own_tags(drift);
        diff_location(drift, schema.location, observed.get<ObservedContainer>().location);
        return with_access();
      },
      [&](const DesiredFunction& function) {
        const auto& live = observed.get<ObservedFunction>();
        const Object owed = owed_access(live);
        diff_function(drift, function, live);
        diff_grants(drift, owed.grants);
        diff_owner(drift, owed.owner);
        note_access(drift, live);
        return AnyDrift(std::move(drift));
      },
      [&](const DesiredTable& table) {
        TableDrift own(table, observed.get<ObservedTable>(), neighbours, options);
        if (options.stamp) return AnyDrift(std::move(own));
        for (const ObjectFact fact : kEvery<ObjectFact>) diff_fact(own, fact);
        sort_by(own.obstacles, [](const Obstacle& obstacle) { return obstacle.index(); });
        return AnyDrift(std::move(own));
      },
      [&](const DesiredView& view) {
        diff_view(drift, view, observed.get<ObservedView>());
        diff_comment(drift);
        diff_own_tags(drift);
        return with_access();
      });
}

std::optional<Fact> fact_of(const Action& action) {
  return std::visit(
      Overloaded{
          [](const Note&) { return std::optional<Fact>(); },
          about<Create, Drop, RenameTable>(ObjectFact::Name),
          about<EnableTableFeature>(ObjectFact::Features),
          about<RenameColumn, AddColumn, DropColumn>(ObjectFact::Columns),
          about<AlterClustering>(ObjectFact::Clustering),
          about<SetPrimaryKey, DropPrimaryKey>(ObjectFact::PrimaryKey),
          about<SetForeignKey, DropForeignKey>(ObjectFact::ForeignKeys),
          about<AddCheck, DropCheck>(ObjectFact::Checks),
          about<SetComment>(ObjectFact::Comment),
          about<SetProperty, UnsetProperty>(ObjectFact::Properties),
          about<SetTag, UnsetTag>(ObjectFact::Tags),
          about<AlterColumnType, SetColumnNullability, FillColumn, UpdateRows>(ColumnFact::Type),
          about<SetColumnComment>(ColumnFact::Comment),
          about<SetColumnTag, UnsetColumnTag>(ColumnFact::Tags),
          about<SetColumnDefault, DropColumnDefault>(ColumnFact::Default),
          [](const SetPolicy& set) {
            return std::optional(set.column.empty() ? Fact(ObjectFact::RowFilter) : Fact(ColumnFact::Mask));
          },
          about<ReplaceFunction, SetQuery>(ObjectFact::Definition),
          about<Grant, Revoke>(ObjectFact::Grants),
          about<SetOwner>(ObjectFact::Owner),
      },
      action);
}

Fact fact_of(const Obstacle& obstacle) {
  return *std::visit(
      Overloaded{
          about<TableRenameConflict>(ObjectFact::Name),
          about<RenameConflict, Misspelling>(ObjectFact::Columns),
          about<UndeclaredProperty>(ObjectFact::Properties),
          [](const UndeclaredPolicy& live) {
            return std::optional(live.column.empty() ? Fact(ObjectFact::RowFilter) : Fact(ColumnFact::Mask));
          },
          about<PartitioningChange>(ObjectFact::Partitioning),
          about<LocationChange>(ObjectFact::Location),
          about<IdentityChange>(ColumnFact::Identity),
          about<ExpressionChange>(ColumnFact::Generated),
      },
      obstacle);
}

Actions creation(const Desired& desired) {
  Actions actions{Create{&desired}};
  for (const auto& [key, value] : desired->tags) actions.emplace_back(SetTag{{key, value}});
  for (const Column& column : relation_of(desired).columns) {
    for (const auto& [key, value] : column.tags)
      actions.emplace_back(SetColumnTag{{key, value}, column.name});
    // CREATE VIEW takes a list of all the columns or none. Without one, they inherit comments.
    if (desired.as<View>() != nullptr && column.states(ColumnFact::Comment))
      actions.emplace_back(view_comment(column, column.comment));
  }
  if (const auto* table = desired.as<DesiredTable>()) {
    std::get<Create>(actions.front()).notes = notes_of_new_table(*table);
    for (const auto& [name, expression] : table->checks) actions.emplace_back(AddCheck{name, expression});
    for (const ForeignKey& key : table->foreign_keys) actions.emplace_back(SetForeignKey{key});
  }
  std::ranges::move(first_access(*desired), std::back_inserter(actions));
  return actions;
}

void allow_for_platform(Actions& creation, const Conventions& conventions) {
  auto& create = std::get<Create>(creation.front());
  const auto& table = create.object->get<DesiredTable>();
  for (const Column& column : table.columns) {
    if (column.generated && may_be_respelt(*column.generated))
      create.notes.set(generation_note(column.name), expression_note(*column.generated));
  }
  std::ranges::move(notes_on_checks(table), std::back_inserter(creation));
  // CREATE TABLE has no words for it, and a schema may cluster its managed tables by default.
  const bool wants_none = table.states(ObjectFact::Clustering) && table.clustering.empty();
  if (wants_none && table.partitioned_by.empty() && table.location.empty() && conventions.is_lenient)
    creation.emplace_back(AlterClustering{&table.clustering, true});
}

}  // namespace delta_engine
