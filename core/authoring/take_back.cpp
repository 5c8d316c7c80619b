#include "core/authoring/take_back.h"

#include <fmt/format.h>

#include "core/authoring/import.h"
#include "core/checks/platform_limits.h"
#include "core/model/properties.h"
#include "core/model/query.h"
#include "core/plan/diff/field_matching.h"
#include "core/plan/diff/key_diff.h"
#include "core/plan/rows/conversion.h"

namespace delta_engine {
namespace {

void take_entry(TextMap& map, const TextMap& observed, const std::string& key) {
  const std::string* value = observed.find(key);
  value == nullptr ? map.erase(key) : map.set(key, *value);
}

void loosen(Field& field) {
  field.nullable = true;
  std::ranges::for_each(field.type.fields, loosen);
}

Field& field_at(Field& column, const ColumnPath& path) {
  Field* found = &column;
  for (const Identifier& part : std::span(path).subspan(1))
    found = &*std::ranges::find(found->type.fields, part, &Field::name);
  return *found;
}

/// Whether one is the other, or holds it.
bool overlap(const ColumnPath& a, const ColumnPath& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  return in_a == a.end() || in_b == b.end();
}

/// Visits each action and obstacle. Columns go by their declared names until `finish`.
class Reverser {
 public:
  /// `after` is null unless the differences have been applied, and are to be undone.
  Reverser(const ManagedObject& object, const Drift& drift, const Observed* after)
      : source_(object),
        drift_(drift),
        after_(after),
        was_(mirror_of(*object.settled())),
        declared_(relation_of(object.desired).columns),
        taken_{starting_point(object, after != nullptr)},
        object_(*taken_.object) {
    for (const auto& pair :
         match_columns(relation_of(object.desired).columns, relation_of(was_).columns).pairs)
      observed_.push_back(pair.observed);
    if (undoing()) find_kept_columns();
    for (const Action& action : drift.actions) std::visit(*this, action);
    for (const Obstacle& obstacle : drift.obstacles) std::visit(*this, obstacle);
  }

  TakenBack finish() {
    if (source_.table() == nullptr) return std::move(taken_);
    for (const RenameColumn* rename : drift_.each<RenameColumn>()) {
      if (rename->path.size() == 1) rename_back(rename->path.front(), rename->field->name);
    }
    for (const Identifier& name : cast_back_) column(name).convert = path_source({column(name).name});
    add_returning_columns();
    if (undoing()) {
      leave_out_what_needs_values();
      enable_mapping_for_drops();
    } else {
      declare_mapping_for_names();
    }
    return std::move(taken_);
  }

  // These go with another difference, or are not declared.
  void operator()(const Create& /*create*/) {}
  void operator()(const Drop& /*drop*/) {}
  void operator()(const Note& /*note*/) {}
  void operator()(const EnableTableFeature& /*enable*/) {}
  void operator()(const UpdateRows& /*update*/) {}

  void operator()(const RenameTable& rename) {
    object_.name = rename.from;
    object_.renamed_from = undoing() ? std::optional(rename.to) : std::nullopt;
  }
  void operator()(const TableRenameConflict& /*conflict*/) { object_.renamed_from.reset(); }
  void operator()(const SetComment& /*set*/) { object_.comment = was_->comment; }
  void operator()(const LocationChange& /*change*/) {
    if (auto* schema = taken_.object.as<Container>()) *schema = *was_.as<Container>();
    if (source_.table() != nullptr) table().location = was().location;
  }
  void operator()(const PartitioningChange& /*change*/) { table().partitioned_by = was().partitioned_by; }
  void operator()(const SetTag& set) { take_entry(object_.tags, drift_.observed.tags, set.key); }
  void operator()(const UnsetTag& unset) { take_entry(object_.tags, drift_.observed.tags, unset.key); }
  void operator()(const SetProperty& set) { take_property(set.key); }
  void operator()(const UnsetProperty& unset) { take_property(unset.key); }
  void operator()(const UndeclaredProperty& property) { take_property(property.key); }
  void operator()(const AddCheck& add) { take_check(add.name); }
  void operator()(const DropCheck& drop) { take_check(drop.name); }
  void operator()(const Grant& grant) { take_grants(grant.name); }
  void operator()(const Revoke& revoke) {
    take_grants(revoke.name);
    remark_on_access(fmt::format("{} for {}", join(revoke.privileges), in_quotes(revoke.name.text())));
  }
  void operator()(const SetOwner& set) {
    if (set.stage != Stage::Owner) return;
    object_.owner = was_->owner;
    object_.stated.set(ObjectFact::Owner, was_->states(ObjectFact::Owner));
    remark_on_access("its owner " + in_quotes(set.was.text()));
  }

  void operator()(const ReplaceFunction& /*replace*/) {
    Function& function = *taken_.object.as<Function>();
    const std::string as_written = function.body;
    function = *was_.as<Function>();
    if (same_query(function.body, as_written)) function.body = as_written;
    if (object_.states(ObjectFact::Comment)) object_.comment = was_->comment;
  }

  void operator()(const SetQuery& set) {
    if (!set.observed->undeclarable.empty())
      return cannot("its definition, as " + set.observed->undeclarable);
    taken_.object.as<View>()->query = set.observed->query;
    for (Column& each : columns()) {
      if (set.observed->column(each.name) == nullptr) each.name = {};
    }
  }

  void operator()(const AlterClustering& alter) {
    if (undoing() && !alter.replaces.empty()) return cannot("the move from partitioning to clustering");
    if (!alter.replaces.empty()) table().partitioned_by = was().partitioned_by;
    // Left out, the key would accept automatic clustering.
    object_.stated.set(ObjectFact::Clustering, !was().clustering.empty() || alter.to->automatic);
    table().clustering = was().clustering;
  }

  void operator()(const SetPolicy& set) {
    if (contains(kept_, set.column)) return;
    const bool is_filter = set.column.empty();
    const Boxed<Policy>& former = is_filter ? was().row_filter : before(set.column).mask;
    const std::string what = is_filter ? "the row filter" : "the mask on " + in_quotes(set.column.text());
    if (set.was != nullptr && !former) return cannot(what + ", which cannot be declared");
    (is_filter ? table().row_filter : column(set.column).mask) = former;
    if (set.to == nullptr) return;
    taken_.remarks.push_back(fmt::format("This {} {} in every environment, which can expose data.",
                                         former ? "changes" : "removes", what));
  }

  void operator()(const UndeclaredPolicy& live) {
    (*this)(SetPolicy{live.column, nullptr, live.policy});
    if (live.column.empty()) return object_.stated.set(ObjectFact::RowFilter, table().row_filter.has_value());
    column(live.column).stated.set(ColumnFact::Mask, column(live.column).mask.has_value());
  }

  void operator()(const DropPrimaryKey& /*drop*/) { take_primary_key(); }
  void operator()(const SetPrimaryKey& /*set*/) { take_primary_key(); }
  void operator()(const DropForeignKey& drop) { returning_keys_.push_back(drop.key); }
  void operator()(const SetForeignKey& set) {
    ForeignKey& key = *std::ranges::find_if(table().foreign_keys, [&](const ForeignKey& each) {
      return each.parent == set.key.parent && each.same_pairs(set.key);
    });
    // The drops come first. One to the same parent is this key as it was.
    const auto is_it = [&](const ForeignKey* each) { return is_same_key(*each, key, drift_.neighbours); };
    auto old = std::ranges::find_if(returning_keys_, is_it);
    if (old == returning_keys_.end())
      old = std::ranges::find_if(returning_keys_, [&](const ForeignKey* each) {
        return drift_.neighbours.parent_of(*each) == key.parent;
      });
    key = old == returning_keys_.end() ? ForeignKey() : as_declared(**old, &key);
    if (old != returning_keys_.end()) returning_keys_.erase(old);
  }

  void operator()(const AddColumn& add) {
    if (contains(kept_, add.path.front())) return;
    if (add.path.size() > 1) {
      take_type(add.path.front());
    } else {
      column(add.path.front()).name = {};
    }
    if (!undoing()) return;
    taken_.remarks.push_back(fmt::format("This drops {} and its values in every environment that has it.",
                                         in_quotes(dotted(add.path))));
    Strings& dropped = table().dropped_columns;
    dropped.insert(dropped.end(), listings_for_drop(add.path), source_.table()->write_path(add.path));
  }

  void operator()(const DropColumn& drop) {
    forget_consent(drop.path);
    forget_consent(drop.observed_path);
    if (undoing()) taken_.emptied.push_back(drop.observed_path);
    if (drop.path.size() == 1) return returning_columns_.push_back(drop.path.front());
    Column& holder = take_type(drop.path.front());
    if (undoing()) loosen(field_at(holder, drop.observed_path));
  }

  void operator()(const RenameColumn& rename) {
    if (rename.path.size() == 1) return;
    Column& holder = take_type(rename.path.front());
    if (undoing())
      holder.renamed_fields.push_back(
          {{rename.observed_path.begin() + 1, rename.observed_path.end()}, rename.path.back()});
  }

  void operator()(const RenameConflict& conflict) {
    if (conflict.from.size() > 1) {
      take_type(conflict.from.front());
    } else {
      column(conflict.to).renamed_from = {};
      returning_columns_.push_back(conflict.from.front());
    }
  }

  void operator()(const Misspelling& names) {
    for (Column& each : columns()) {
      if (each.name == names.declared) each.name = names.observed;
    }
  }

  void operator()(const AlterColumnType& alter) {
    Field& field = field_of(alter);
    if (!undoing() || classify_change(alter.field->type, *alter.to) == TypeChange::Collation) {
      take_type(alter.path.front());
      return;
    }
    field.type = *alter.to;
    cannot(fmt::format("the widening of {} to {}", in_quotes(dotted(alter.path)),
                       spell(*alter.to, TypeStyle::Declared)));
  }

  void operator()(const FillColumn& fill) {
    if (fill.observed == nullptr) return;
    const std::string name = in_quotes(fill.desired->name.text());
    if (undoing() && fill.backfills) cannot("the filling of the NULLs in " + name);
    if (!fill.converts) return;
    if (fill.desired->rewrites)
      return cannot(fmt::format("the rewrite of {} by {}. Declare the inverse expression as its rewrite",
                                name, *fill.desired->convert));
    if (undoing() && computes_values(*fill.desired))
      return cannot(fmt::format(
          "the conversion of {} by {}. Declare the type {}, and the inverse expression as its convert", name,
          *fill.desired->convert, spell(fill.observed->type, TypeStyle::Declared)));
    take_type(fill.desired->name);
    if (!undoing()) return;
    cast_back_.push_back(fill.desired->name);
    taken_.emptied.push_back({fill.observed->name});
  }

  void operator()(const SetColumnNullability& set) {
    if (contains(kept_, set.path.front())) return;
    field_of(set).nullable = !set.nullable;
    if (undoing() && set.nullable) column(set.path.front()).tighten = true;
  }

  void operator()(const SetColumnComment& set) {
    if (set.path.size() > 1) {
      field_of(set).stated.set(ColumnFact::Comment, undoing() || !set.field->comment.empty());
    } else if (const Column* wanted = declared_.find(set.path.front());
               wanted != nullptr && wanted->states(ColumnFact::Comment)) {
      column(wanted->name).comment = before(wanted->name).comment;
    }
  }

  void operator()(const SetColumnTag& set) { take_column_tag(set.column, set.key); }
  void operator()(const UnsetColumnTag& unset) { take_column_tag(unset.column, unset.key); }
  void operator()(const SetColumnDefault& set) {
    column(set.column).default_value = before(set.column).default_value;
  }
  void operator()(const DropColumnDefault& drop) {
    column(drop.path.front()).default_value = drop.column->default_value;
  }
  void operator()(const IdentityChange& change) {
    column(change.column).identity = before(change.column).identity;
  }
  void operator()(const ExpressionChange& change) {
    column(change.column).generated = before(change.column).generated;
  }

 private:
  // Only a table's actions call these three.
  DesiredTable& table() { return taken_.object.get<DesiredTable>(); }
  const DesiredTable& was() const { return was_.get<DesiredTable>(); }
  const ObservedTable& live() const { return *source_.settled_table(); }
  std::vector<Column>& columns() { return taken_.object.as<Relation>()->columns; }
  bool undoing() const { return after_ != nullptr; }
  void cannot(const std::string& what) {
    if (undoing()) taken_.remarks.push_back("Not undone: " + what + ".");
  }

  void remark_on_access(const std::string& what) {
    taken_.remarks.push_back(
        fmt::format("This declares {}, as in the catalog {}, for every environment. If it belongs to that "
                    "one alone, move it to the target's overrides.",
                    what, was_->name.catalog));
  }

  std::size_t place_of(const Identifier& declared) const {
    return static_cast<std::size_t>(declared_.find(declared) - relation_of(source_.desired).columns.data());
  }
  Column& column(const Identifier& declared) { return columns()[place_of(declared)]; }
  /// What the table has for a declared column.
  const Column& before(const Identifier& declared) const {
    static const Column kNothing;
    const Column* found = observed_[place_of(declared)];
    return found == nullptr ? kNothing : *found;
  }

  /// A nested change takes the whole type, once. The hints for its fields then lead nowhere.
  Column& take_type(const Identifier& declared) {
    Column& holder = column(declared);
    if (!retyped_.insert(declared.key()).second) return holder;
    holder.type = before(declared).type;
    std::erase_if(holder.renamed_fields, [&](const FieldRename& rename) {
      ColumnPath path{before(declared).name};
      path.insert(path.end(), rename.path.begin(), rename.path.end());
      return was().field(path) == nullptr ||
             was().field(extended({path.begin(), path.end() - 1}, rename.from)) != nullptr;
    });
    return holder;
  }

  Field& field_of(const Existing& existing) {
    return field_at(
        existing.path.size() > 1 ? take_type(existing.path.front()) : column(existing.path.front()),
        existing.observed_path);
  }

  void take_column_tag(const Identifier& name, const std::string& key) {
    const Column* wanted = declared_.find(name);
    if (wanted != nullptr && wanted->states(ColumnFact::Tags) && !contains(kept_, name))
      take_entry(column(name).tags, before(name).tags, key);
  }

  void take_property(const std::string& key) {
    const std::string* value = live().properties.find(key);
    if (undoing() && (is_protocol_property(key) || key == kColumnMapping)) return;
    if (value != nullptr && *value == kRedacted)
      return cannot("the property " + in_quotes(key) + ", whose value the catalog hides");
    take_entry(table().properties, live().properties, key);
    std::erase(table().absent_properties, key);
    if (undoing() && value == nullptr) table().absent_properties.push_back(key);
  }

  void take_check(const std::string& name) {
    const std::string_view former = live().checks.value(name);
    if (!table().states(ObjectFact::Checks) ||
        (table().checks.has(name) && same_expression(table().checks.value(name), former)))
      return;
    if (former == kRedacted) return cannot("the check " + in_quotes(name) + ", whose text the catalog hides");
    take_entry(table().checks, live().checks, name);
  }

  void take_grants(const Identifier& principal) {
    if (!object_.states(ObjectFact::Grants) || !was_->states(ObjectFact::Grants)) return;
    Grants& grants = object_.grants;
    const auto held = was_->grants.find(principal.key());
    if (held == was_->grants.end()) {
      grants.erase(principal.key());
    } else {
      grants.try_emplace(principal.key(), held->second).first->second.privileges = held->second.privileges;
    }
  }

  /// An observed key, with no more stated than its declaration states or needs.
  template <typename Kind>
  Kind as_declared(Kind key, const Key* declared, const Identifier& usual_name) const {
    if (key.name == usual_name && (declared == nullptr || declared->name.empty())) key.name = {};
    key.stated.set(KeyFact::Rely, declared == nullptr ? key.rely : declared->states(KeyFact::Rely));
    key.rely = key.rely && key.states(KeyFact::Rely);
    if (declared != nullptr && (declared->name.empty() || declared->name == key.name) &&
        key.columns.size() == declared->columns.size())
      key.name = declared->name;
    return key;
  }
  ForeignKey as_declared(const ForeignKey& key, const ForeignKey* declared) const {
    return as_declared(key, declared, platform_name(was_->name, key));
  }

  void take_primary_key() {
    const auto& declared = source_.table()->primary_key;
    if (!was().primary_key) return table().primary_key.reset();
    PrimaryKey key =
        as_declared(*was().primary_key, declared ? &*declared : nullptr, platform_name(was_->name));
    if (declared && same_set(declared->columns, key.columns)) key.columns = declared->columns;
    key.stated.set(KeyFact::Timeseries,
                   declared ? declared->states(KeyFact::Timeseries) : !key.timeseries.empty());
    if (!key.states(KeyFact::Timeseries)) key.timeseries.clear();
    table().primary_key = std::move(key);
  }

  /// A new column that is filled from a dropped one holds the only copy of what is written from then on.
  void find_kept_columns() {
    for (const AddColumn* add : drift_.each<AddColumn>()) {
      const Column* added = add->path.size() == 1 ? declared_.find(add->path.front()) : nullptr;
      if (added == nullptr || !added->backfill) continue;
      const auto is_dropped = [&](const ColumnPath& read) {
        return std::ranges::any_of(drift_.each<DropColumn>(), [&](const DropColumn* drop) {
          return overlap(read, drop->path) || overlap(read, drop->observed_path);
        });
      };
      if (std::ranges::none_of(mentioned_columns(*added->backfill), is_dropped)) continue;
      kept_.push_back(added->name);
      column(added->name).nullable = true;
      taken_.remarks.push_back(fmt::format(
          "{} stays, and is nullable: it was filled from what the plan dropped, and newer rows have their "
          "values nowhere else. Drop it yourself once you have copied them back.",
          in_quotes(added->name.text())));
    }
  }

  /// One, and one for each that the table has used and its file has lost.
  std::size_t listings_for_drop(const ColumnPath& path) const {
    const auto is_it = [&](const Hint& note) {
      return note.had() && note.kind == HintKind::Drop && note.path == path;
    };
    return 1 + (source_.history
                    ? static_cast<std::size_t>(std::ranges::count_if(source_.history->lacking, is_it))
                    : 0);
  }

  /// A listing that the table has used stays.
  void forget_consent(const ColumnPath& path) {
    const auto names_it = [&](const std::string& text) { return live().read_path(text) == path; };
    Strings& dropped = table().dropped_columns;
    const auto unused = std::ranges::find_if(dropped, names_it);
    if (!undoing() && unused != dropped.end() &&
        std::ranges::any_of(source_.table()->dropped_columns, names_it) && !contains(forgotten_, path)) {
      forgotten_.push_back(path);
      dropped.erase(unused);
    }
  }

  void rename_back(const Identifier& from, const Identifier& to) {
    Column& renamed = column(from);
    renamed.name = to;
    renamed.renamed_from = undoing() ? Boxed(from) : Boxed<Identifier>();
    taken_.former_names[from.key()] = to;
    const auto follow_policy = [&](Boxed<Policy>& policy) {
      if (!policy) return;
      Policy followed = *policy;
      std::ranges::replace(followed.columns, from, to);
      policy = std::move(followed);
    };
    follow_policy(table().row_filter);
    for (Column& each : columns()) follow_policy(each.mask);
    std::ranges::replace(table().partitioned_by, from, to);
    for (ForeignKey& key : table().foreign_keys) std::ranges::replace(key.columns, from, to);
  }

  void add_returning_columns() {
    // The diff follows renames, so keys that it calls the same are taken too.
    if (drift_.has<RenameColumn>() && !drift_.has<AlterClustering>() && !table().clustering.keys.empty())
      table().clustering = was().clustering;
    for (const ForeignKey* key : returning_keys_) table().foreign_keys.push_back(as_declared(*key, nullptr));
    std::map<const Column*, std::size_t> declared_places;
    for (std::size_t at = 0; at < observed_.size(); ++at) declared_places[observed_[at]] = at;
    std::set<std::string> returning;
    for (const Identifier& name : returning_columns_) returning.insert(name.key());
    std::size_t place = 0;
    for (const Column& each : was().columns) {
      if (declared_places.contains(&each)) place = declared_places.at(&each) + 1;
      if (!returning.contains(each.name.key())) continue;
      forget_consent({each.name});
      taken_.places.push_back(place);
      Column& added = columns().emplace_back(each);
      if (!undoing()) continue;
      if (!each.nullable || each.identity || each.generated)
        cannot(fmt::format("{} comes back as a plain, nullable column", in_quotes(each.name.text())));
      loosen(added);
      added.identity = {};
      added.generated = {};
    }
  }

  /// A column of NULLs can be in no primary key, and breaks most checks.
  void leave_out_what_needs_values() {
    const auto is_empty = [&](const Identifier& name) { return contains(returning_columns_, name); };
    if (table().primary_key && std::ranges::any_of(table().primary_key->columns, is_empty)) {
      table().primary_key.reset();
      cannot("the primary key, until its columns have their values");
    }
    for (const auto& [name, expression] : TextMap(table().checks)) {
      if (std::ranges::none_of(mentioned_columns(expression),
                               [&](const ColumnPath& path) { return is_empty(path.front()); }))
        continue;
      table().checks.erase(name);
      cannot(
          fmt::format("the check {} ({}), until its columns have their values", in_quotes(name), expression));
    }
  }

  /// Column mapping may go undeclared, but not beside a name that needs it, such as `order date`.
  void declare_mapping_for_names() {
    if (has_column_mapping(table().properties) || !has_column_mapping(live().properties)) return;
    Desired tried = taken_.tidied();
    const std::size_t without = broken_limits(tried, {}).size();
    tried.get<DesiredTable>().properties.set(kColumnMapping, "name");
    if (broken_limits(tried, {}).size() < without) take_property(std::string(kColumnMapping));
  }

  void enable_mapping_for_drops() {
    if (table().dropped_columns.empty() || has_column_mapping(table().properties)) return;
    const TextMap& after = after_->get<ObservedTable>().properties;
    const bool has_it = has_column_mapping(after);
    std::erase(table().absent_properties, kColumnMapping);
    table().properties.set(kColumnMapping, has_it ? std::string(after.value(kColumnMapping)) : "name");
    if (!has_it)
      taken_.remarks.emplace_back(
          "A drop needs column mapping, so this turns it on. That is a protocol upgrade, and permanent.");
  }

  const ManagedObject& source_;
  const Drift& drift_;
  const Observed* after_;
  const Desired was_;
  const NameIndex<Column> declared_;
  /// For each declared column, its part of `was_`, or null.
  std::vector<const Column*> observed_;
  TakenBack taken_;
  DesiredObject& object_;
  std::set<std::string> retyped_;
  Identifiers returning_columns_, kept_, cast_back_;
  std::vector<ColumnPath> forgotten_;
  std::vector<const ForeignKey*> returning_keys_;
};

}  // namespace

Desired TakenBack::tidied() const {
  Desired tidy = object;
  if (auto* relation = tidy.as<Relation>())
    std::erase_if(relation->columns, [](const Column& column) { return column.name.empty(); });
  if (auto* table = tidy.as<Table>()) {
    std::erase_if(table->foreign_keys, [](const ForeignKey& key) { return key.columns.empty(); });
    std::ranges::for_each(table->foreign_keys, &ForeignKey::sort_pairs);
  }
  return tidy;
}

Desired starting_point(const ManagedObject& object, bool undoing) {
  Desired start = object.desired;
  if (!object.history) return start;
  DesiredTable& table = start.get<DesiredTable>();
  table.dropped_columns.clear();
  if (undoing) remove_inline_hints(table);
  DesiredTable change = table;
  for (const Hint& hint : object.history->hints) {
    if (hint.entry == object.history->last_entry && (undoing || hint.kind == HintKind::Drop))
      write_inline(hint, undoing ? change : table);
  }
  if (undoing)
    table.history.push_back({std::exchange(table.renamed_from, {}), std::move(change.columns),
                             std::move(change.dropped_columns), std::move(change.accepted)});
  return start;
}

TakenBack follow_catalog(const ManagedObject& object, const AnyDrift& drift) {
  return Reverser(object, *drift, nullptr).finish();
}

TakenBack undo_changes(const ManagedObject& object, const AnyDrift& drift, const Observed& after) {
  return Reverser(object, *drift, &after).finish();
}

}  // namespace delta_engine
