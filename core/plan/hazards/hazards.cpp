#include "core/plan/hazards/hazards.h"

#include <fmt/format.h>

#include "core/checks/environment.h"
#include "core/model/properties.h"
#include "core/plan/hazards/access_hazards.h"
#include "core/plan/plain_words.h"
#include "core/plan/rows/row_values.h"
#include "core/plan/rules/laws.h"
#include "core/plan/rules/row_rules.h"

namespace delta_engine {
namespace {

using Hazards = std::vector<Hazard>;

struct TypeFeature {
  std::string_view name;
  bool (*is_needed_by)(const DataType&);
};

// The platform turns these on by itself, with the first column that needs one.
constexpr TypeFeature kTypeFeatures[] = {{"collations", is_collated}, {"geospatial", is_geospatial}};

Hazards both(Hazards first, const Hazards& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Hazards stops_streams(const ColumnPath& path, std::string_view doing, std::string_view reader_option) {
  return {{HazardCode::BreaksReaders, dotted(path),
           fmt::format("{} {} stops streams that read this table, and change-feed reads across it fail. Tell "
                       "their owners: a stream needs schemaTrackingLocation and {} to go on.",
                       doing, in_quotes(dotted(path)), reader_option)}};
}

Hazards outdates_views(Hazards hazards) {
  hazards.front().message += " A view that is not declared keeps the old type; --impact names those.";
  return hazards;
}

Hazards removes_tag(const std::string& subject, const std::string& key, const std::string& owner) {
  return {
      {HazardCode::TagRemoved, subject,
       fmt::format("Access policies may hang on the tag {} of {}, so removing it can unmask data or lock "
                   "people out. Ask whoever governs it; to keep it, declare it or list it in ignore_tags.",
                   in_quotes(key), owner)}};
}

Hazards changes_tag(const std::string& subject, const Assignment& tag, const std::string& owner) {
  if (!tag.was) return {};
  return {{HazardCode::TagRemoved, subject,
           fmt::format("Access policies may hang on the value {} of the tag {} of {}, so changing it to {} "
                       "can unmask data or lock "
                       "people out. Ask whoever governs it.",
                       in_quotes(*tag.was), in_quotes(tag.key), owner, in_quotes(tag.value))}};
}

Hazards drops_constraint(const std::string& subject, bool comes_back, std::string_view who_is_affected) {
  if (comes_back) {
    return {{HazardCode::KeyGap, subject,
             fmt::format("The table lacks {} between its drop and its replacement, and stays without it if a "
                         "statement in between fails: {}. After a failure, apply again.",
                         subject, who_is_affected)}};
  }
  return {{HazardCode::KeyDropped, subject,
           fmt::format("The table loses {}: {}. Declare it to keep it.", subject, who_is_affected)}};
}

Hazards shortens_retention(const std::string& key, const std::string* was, const std::string* value) {
  if (key != kLogRetention && key != kFileRetention) return {};
  const std::string_view usual = retention({}, key);
  const std::string_view from = was == nullptr ? usual : *was;
  const std::string_view to = value == nullptr ? usual : *value;
  if (interval_seconds(to) >= interval_seconds(from)) return {};
  return {{HazardCode::ShorterRetention, key,
           fmt::format("{} falls from {} to {}. The next clean-up deletes older history for good, so time "
                       "travel, restores and lagging streams cannot reach it. Check that nobody needs it.",
                       key, in_quotes(from), in_quotes(to))}};
}

Hazards of_tags(const Action& action, std::string_view noun) {
  const auto of_column = [](const auto& tag) {
    return std::pair("column " + tag.column.text() + "." + tag.key, "column " + in_quotes(tag.column.text()));
  };
  if (const auto* set = std::get_if<SetTag>(&action))
    return changes_tag(set->key, *set, fmt::format("the {}", noun));
  if (const auto* unset = std::get_if<UnsetTag>(&action))
    return removes_tag(unset->key, unset->key, fmt::format("the {}", noun));
  if (const auto* set = std::get_if<SetColumnTag>(&action))
    return changes_tag(of_column(*set).first, *set, of_column(*set).second);
  const auto* unset = std::get_if<UnsetColumnTag>(&action);
  if (unset == nullptr || unset->goes_with_column) return {};
  return removes_tag(of_column(*unset).first, unset->key, of_column(*unset).second);
}

/// Finds those that only a table's changes raise.
class HazardFinder {
 public:
  explicit HazardFinder(const TableDrift& drift);

  Hazards raised_by(const Action& action) const;

 private:
  Hazards of_property(const std::string& key, const std::string* value) const;
  Hazards of_feature(std::string_view feature, const std::string& subject, bool in_use) const;
  Hazards of_new_type(const DataType& type) const;

  const TableDrift& drift_;
  std::set<std::string> added_checks_;
  std::set<std::string> parents_of_new_keys_;
  /// The declared types that bring a feature, with its name.
  std::multimap<const DataType*, std::string_view> first_uses_;
  bool adds_primary_key_, fills_;
};

HazardFinder::HazardFinder(const TableDrift& drift)
    : drift_(drift), adds_primary_key_(drift.has<SetPrimaryKey>()), fills_(drift.has<FillColumn>()) {
  for (const AddCheck* add : drift.each<AddCheck>()) added_checks_.insert(add->name);
  for (const SetForeignKey* set : drift.each<SetForeignKey>())
    parents_of_new_keys_.insert(set->key.parent.full());
  for (const auto& [feature, is_needed_by] : kTypeFeatures) {
    std::vector<const DataType*> new_types;
    for (const AddColumn* add : drift.each<AddColumn>()) new_types.push_back(&add->field->type);
    for (const AlterColumnType* alter : drift.each<AlterColumnType>()) new_types.push_back(alter->to);
    for (const FillColumn* fill : drift.each<FillColumn>()) {
      if (fill->converts) new_types.push_back(&fill->desired->type);
    }
    const auto needs = [test = is_needed_by](const DataType* type) { return holds(*type, test); };
    const auto first = std::ranges::find_if(new_types, needs);
    if (first != new_types.end() && std::ranges::none_of(drift.observed.columns, [&](const Column& column) {
          return needs(&column.type);
        }))
      first_uses_.emplace(*first, feature);
  }
}

Hazards HazardFinder::of_new_type(const DataType& type) const {
  Hazards hazards;
  for (auto [use, end] = first_uses_.equal_range(&type); use != end; ++use)
    hazards = both(hazards, of_feature(use->second, std::string(use->second), false));
  return hazards;
}

Hazards HazardFinder::of_feature(std::string_view feature, const std::string& subject, bool in_use) const {
  if (feature.empty() || in_use || has_feature(drift_.observed.properties, feature)) return {};
  return {{HazardCode::ProtocolUpgrade, subject,
           fmt::format("The table feature {} upgrades the table's protocol for good, and clients that lack "
                       "it are locked out. Check the versions of everything that reads or writes this table.",
                       in_quotes(feature))}};
}

Hazards HazardFinder::of_property(const std::string& key, const std::string* value) const {
  const TextMap& observed = drift_.observed.properties;
  const std::string* was = observed.find(key);
  const std::string_view now = value == nullptr ? std::string_view() : *value;
  const std::string_view feature = feature_enabled_by(key, now);
  const bool was_on = was != nullptr && !feature_enabled_by(key, *was).empty();
  if (key == kChangeDataFeed && was_on && feature.empty()) {
    return {{HazardCode::BreaksReaders, key,
             "Turning the change data feed off stops everything that reads it, and leaves a gap that turning "
             "it on again does not fill. Its readers need another source."}};
  }
  if (key == kColumnMapping && !was_on && !feature.empty()) {
    return both(
        {{HazardCode::BreaksReaders, key,
          "Turning column mapping on can stop streams that read this table or its change feed, even with "
          "no rename, and tools that read its files directly. Tell their owners."}},
        of_feature(feature, key, false));
  }
  if (is_protocol_property(key) && feature.empty()) {
    return {{HazardCode::ProtocolUpgrade, key,
             "A higher protocol version is permanent, and locks out older clients. Check the versions of "
             "everything that reads or writes this table."}};
  }
  return both(of_feature(feature, key, was_on), shortens_retention(key, was, value));
}

std::optional<Trespass> trespass_by(const Actions& actions, const ObjectId& name, const Strings& elsewhere) {
  for (const RenameTable* rename : all_of_type<RenameTable>(actions)) {
    if (auto trespass = trespass_of(rename->from, elsewhere)) return trespass;
  }
  return actions.empty() ? std::nullopt : trespass_of(name, elsewhere);
}

Hazards HazardFinder::raised_by(const Action& action) const {
  constexpr std::string_view kKeyUsers = "BI tools and the optimiser can no longer use it for joins";
  const ObservedTable& observed = drift_.observed;

  return std::visit(
      Overloaded{
          // Every kind of object has these: see `of_tags` and access_hazards.h.
          [](const Grantee&) { return Hazards{}; },
          [](const ReplaceFunction&) { return Hazards{}; },
          [](const SetQuery&) { return Hazards{}; },
          [](const SetTag&) { return Hazards{}; },
          [](const UnsetTag&) { return Hazards{}; },
          [](const SetColumnTag&) { return Hazards{}; },
          [](const UnsetColumnTag&) { return Hazards{}; },
          [](const SetPolicy&) { return Hazards{}; },
          [](const SetOwner&) { return Hazards{}; },
          [](const Create&) { return Hazards{}; },
          [](const Drop&) { return Hazards{}; },
          [](const Note&) { return Hazards{}; },
          [](const RenameTable& rename) {
            return Hazards{{HazardCode::BreaksReaders, rename.from.full(),
                            fmt::format("Queries, views and streams that name {} fail once it is renamed. "
                                        "They must name {} instead.",
                                        rename.from.full(), rename.to.full())}};
          },
          [&](const EnableTableFeature& enable) {
            return of_feature(enable.feature.name, std::string(enable.feature.name), false);
          },
          [&](const SetProperty& set) { return of_property(set.key, &set.value); },
          [&](const UnsetProperty& unset) { return of_property(unset.key, nullptr); },

          [&](const DropCheck& drop) {
            return drops_constraint("check " + drop.name, added_checks_.contains(drop.name),
                                    "writers can add rows that break it");
          },
          [&](const DropForeignKey& drop) {
            return drops_constraint(
                "foreign key " + drop.key->name.text(),
                parents_of_new_keys_.contains(drift_.neighbours.parent_of(*drop.key).full()), kKeyUsers);
          },
          [&](const DropPrimaryKey& drop) {
            return drops_constraint("primary key " + drop.key->name.text(), adds_primary_key_, kKeyUsers);
          },
          [](const RenameColumn& rename) {
            return stops_streams(rename.from(), "Renaming", "allowSourceColumnRename");
          },
          [&](const AddColumn& add) { return of_new_type(add.field->type); },
          [](const DropColumnDefault&) { return Hazards{}; },
          [&](const AlterColumnType& alter) {
            if (classify_change(alter.field->type, *alter.to) != TypeChange::Collation)
              return outdates_views(
                  stops_streams(alter.path, "Changing the type of", "allowSourceColumnTypeChange"));
            const Hazard compares{
                HazardCode::BreaksReaders, dotted(alter.path),
                fmt::format("Another collation changes how {} compares, so filters, joins and sorts can give "
                            "other rows, and streams must restart. Tell its users, and afterwards run "
                            "ANALYZE TABLE with "
                            "COMPUTE DELTA STATISTICS.",
                            in_quotes(dotted(alter.path)))};
            return both({compares}, of_new_type(*alter.to));
          },
          [&](const AlterClustering& alter) {
            if (alter.to->empty())
              return Hazards{{HazardCode::Reclustering, "clustering",
                              "New data is no longer clustered, so queries that filter on the old keys slow "
                              "down over time. Declare clustered_by to keep it."}};
            const Hazard reclusters{
                HazardCode::Reclustering, "clustering",
                "Old data keeps its layout until OPTIMIZE FULL rewrites it, which costs as much as writing "
                "the table. Until then, queries gain little; plan that run."};
            if (!alter.replaces.empty()) {
              const Hazard unpartitions{HazardCode::BreaksReaders, "partitioning",
                                        "Writers that name the partitions, or overwrite them dynamically, "
                                        "fail once the table has none. They must be changed."};
              return both({unpartitions, reclusters}, of_feature("clustering", "clustering", false));
            }
            return both({reclusters}, of_feature("clustering", "clustering", !observed.clustering.empty()));
          },
          [&](const FillColumn& fill) {
            const std::string& name = fill.desired->name.text();
            const Hazard rewrites{
                HazardCode::RewritesRows, name,
                fmt::format("Giving {} new values can rewrite every file of the table. Streams that read "
                            "the table stop unless they set skipChangeCommits, "
                            "and then miss the new values; the change feed shows each row "
                            "as updated. Tell their owners.",
                            in_quotes(name))};
            if (!fill.converts) return Hazards{rewrites};
            const Hazard swaps{
                HazardCode::BreaksReaders, name,
                fmt::format(
                    "Queries and writes that name {} fail while the converted column takes its place, and "
                    "then meet the new {}. "
                    "A stream needs schemaTrackingLocation and allowSourceColumnRenameAndDrop to go on.",
                    in_quotes(name), fill.desired->rewrites ? "values" : "type")};
            if (fill.desired->rewrites) return Hazards{swaps, rewrites};
            return both(outdates_views({swaps, rewrites}), of_new_type(fill.desired->type));
          },
          [](const UpdateRows&) { return Hazards{}; },

          [&](const DropColumn& drop) {
            const std::string name = in_quotes(dotted(drop.path)),
                              heirs = fills_ ? some_of(heirs_of(drift_, drop)) : "";
            const Hazard loss{
                HazardCode::DataLoss, dotted(drop.path),
                heirs.empty()
                    ? fmt::format("Every value of {} is lost to everyone who uses this table, and adding a "
                                  "column again brings none back. Copy out what is still needed first.",
                                  name)
                    : fmt::format("The values of {} move into {} before the drop. Only what the expression "
                                  "leaves out is lost, so check that it keeps all that is needed.",
                                  name, heirs)};
            return both({loss}, stops_streams(drop.path, "Dropping", "allowSourceColumnDrop"));
          },
          [](const SetColumnComment&) { return Hazards{}; },
          [](const SetComment&) { return Hazards{}; },
          [&](const SetColumnNullability& set) {
            if (!set.nullable && !may_tighten(*drift_.desired.column(set.path.front()), set.path))
              return Hazards{};
            if (!set.nullable)
              return Hazards{
                  {HazardCode::FullScan, dotted(set.path),
                   fmt::format("Making {} NOT NULL reads every row, and fails if one has no value; so do "
                               "writers' later rows. Check that every writer gives it one.",
                               in_quotes(dotted(set.path)))}};
            return Hazards{{HazardCode::BreaksReaders, dotted(set.path),
                            fmt::format("Streams that read {} as NOT NULL stop when it becomes nullable. "
                                        "Tell their owners to restart them and to expect nulls.",
                                        in_quotes(dotted(set.path)))}};
          },
          [](const SetColumnDefault&) { return Hazards{}; },
          [&](const AddCheck& add) {
            const Hazard scan{
                HazardCode::FullScan, "check " + add.name,
                fmt::format("Adding the check {} reads every row, and fails if one breaks it; so do writers' "
                            "later rows. Try the expression in a query first, and apply at a quiet time.",
                            in_quotes(add.name))};
            const bool first = observed.checks.empty() && add.name == *added_checks_.begin();
            return both({scan}, of_feature("checkConstraints", scan.subject, !first));
          },
          [](const SetPrimaryKey&) { return Hazards{}; },
          [](const SetForeignKey&) { return Hazards{}; },
      },
      action);
}

}  // namespace

Hazards find_hazards(const DesiredObject& desired, const Actions& actions, const TableDrift* table,
                     const Neighbours& neighbours, const PlanOptions& options) {
  std::optional<HazardFinder> finder;
  if (table != nullptr) finder.emplace(*table);
  Hazards hazards;
  for (const Action& action : actions) {
    // What the scope leaves alone is refused, and so hurts nobody.
    if (!is_in_scope(action, desired.scope)) continue;
    Hazards raised = both(of_tags(action, desired.noun()), finder ? finder->raised_by(action) : Hazards());
    for (Hazard& hazard : raised)
      hazard.names = extended(identifiers(names_in(action)), Identifier(hazard.subject));
    for (Hazard& hazard : both(std::move(raised), access_hazards(action, desired, neighbours)))
      hazards.emplace_back(std::move(hazard)).action = action.id;
  }
  if (const auto trespass = trespass_by(actions, desired.name, options.elsewhere))
    hazards.push_back({HazardCode::OtherEnvironment,
                       trespass->place,
                       trespass->message,
                       std::nullopt,
                       {Identifier(trespass->place)}});
  sort_by(hazards, &Hazard::code);
  return hazards;
}

Strings names_in(const Action& action) {
  return std::visit(
      []<typename Kind>(const Kind& one) -> Strings {
        if constexpr (std::is_base_of_v<Existing, Kind>) {
          return {dotted(one.path), dotted(one.observed_path)};
        } else if constexpr (std::is_same_v<Kind, SetColumnTag> || std::is_same_v<Kind, UnsetColumnTag>) {
          return {one.column.text() + "." + one.key, one.column.text()};
        } else if constexpr (std::is_same_v<Kind, RenameTable>) {
          return {one.to.own, one.from.own, one.to.full()};
        } else if constexpr (std::is_same_v<Kind, FillColumn>) {
          return {one.desired->name.text()};
        } else if constexpr (std::is_same_v<Kind, AddColumn>) {
          return {dotted(one.path)};
        } else if constexpr (requires { one.key->name; }) {
          return {one.key->name.text()};
        } else if constexpr (requires { one.name.size(); }) {
          return {one.name};
        } else {
          return {};
        }
      },
      action);
}

}  // namespace delta_engine
