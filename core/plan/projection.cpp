#include "core/plan/projection.h"

#include <algorithm>
#include <span>
#include <stdexcept>
#include <utility>

#include "core/documents/snapshot_document.h"
#include "core/model/note_tags.h"
#include "core/model/properties.h"
#include "core/model/query.h"
#include "core/model/statistics.h"
#include "core/plan/diff/diff.h"
#include "core/plan/diff/key_diff.h"
#include "core/plan/siblings.h"

namespace delta_engine {
namespace {

/// Acts on names alone, as the platform does, so that an action out of order finds nothing and throws.
class Projector {
 public:
  explicit Projector(Observed object) : object_(std::move(object)) {
    if (const auto* own = object_.as<Table>()) was_iceberg_ = !iceberg_version(own->properties).empty();
  }

  Observed play(std::span<const Action> actions) {
    for (const Action& action : actions) std::visit(*this, action);
    if (object_.as<Relation>() != nullptr) top_.settle(columns());
    if (object_.as<Table>() != nullptr) settle_iceberg();
    return std::move(object_);
  }

  void operator()(const Create& create) {
    const Desired& desired = *create.object;
    object_ = blank_object(desired->kind, desired->name);
    top_ = {};
    object_->comment = desired->comment;
    object_->stated = kAccessFacts;
    desired.match([&](const Container& schema) { *object_.as<Container>() = schema; },
                  [&](const Function& function) {
                    *object_.as<Function>() = function;
                    object_->tags = create.notes;
                  },
                  [&](const Table& own) { create_table(own, create); },
                  [&](const View& view) {
                    object_.as<View>()->query = view.query;
                    object_.as<View>()->properties = create.notes;
                    give_columns(create.columns);
                  });
  }

  void create_table(const Table& desired, const Create& create) {
    *object_.as<Table>() = desired;
    table().type = table().location.empty() ? kManagedTable : kExternalTable;
    if (object_->kind == ObjectKind::MaterializedView) table().type = kMaterializedView;
    table().provider = "delta";
    // CREATE TABLE carries none of these.
    table().checks = {};
    table().foreign_keys.clear();
    for (const auto& [key, value] : create.notes) table().properties.set(key, value);
    if (create.clusters_later) table().clustering = {};
    for (Column& column : columns()) {
      column.tags = {};
      settle_collations(column.type);
    }
    for (const auto& [key, value] : needed_by_iceberg(table().properties)) {
      if (!table().properties.has(key)) table().properties.set(key, value);
    }
    for (const Feature& feature : needed_features(table())) (*this)(EnableTableFeature{feature});
    if (table().primary_key) (*this)(SetPrimaryKey{*table().primary_key});
  }

  void operator()(const Drop& /*drop*/) { object_->is_dropped = true; }

  void operator()(const ReplaceFunction& replace) {
    *object_.as<Function>() = replace.to;
    object_->comment = replace.comment;
    object_->tags = replace.notes;
    object_->state_owner({});
    object_->state_grants({});
  }

  void operator()(const SetQuery& set) {
    object_.as<View>()->query = set.query;
    const Query query(set.query);
    top_.settle(columns());
    std::erase_if(columns(), [&](const Column& column) { return !query.may_give(column.name); });
    for (Column& column : columns()) column.comment.clear();
    give_columns(set.columns);
  }

  /// Those that stay keep their tags. If it is not known which a view has, their types are not either.
  void give_columns(const std::vector<Field>& given) {
    std::vector<Column> kept;
    for (Column& each : columns()) each.type = {};
    for (const Field& field : given) kept.emplace_back(column(field.name)).type = field.type;
    if (given.empty()) return;
    columns() = std::move(kept);
    top_ = {};
  }

  void operator()(const Revoke& revoke) {
    Grants& grants = object_->grants;
    Privileges& held = grants[revoke.name.key()].privileges;
    const bool takes_all = revoke.privileges.contains(std::string(kAllPrivileges));
    std::erase_if(held, [&](const std::string& each) {
      return revoke.privileges.contains(each) || (takes_all && is_part_of_all(each));
    });
    if (held.empty()) grants.erase(revoke.name.key());
  }
  void operator()(const Grant& grant) {
    for (const std::string& privilege : grant.privileges) add_grant(object_->grants, grant.name, privilege);
  }
  void operator()(const SetOwner& set) { object_->state_owner(set.owner); }
  void operator()(const SetPolicy& set) {
    (set.column.empty() ? table().row_filter : column(set.column).mask) =
        set.to == nullptr ? Boxed<Policy>() : Boxed(*set.to);
  }

  void operator()(const Note& note) {
    if (is_note_tag(note.key)) return object_->tags.set(note.key, *note.value);
    if (auto* function = object_.as<LiveFunction>()) {
      function->note = note.value.value_or("");
      return;
    }
    auto* view = object_.as<View>();
    TextMap& properties = view == nullptr ? table().properties : view->properties;
    if (note.value) {
      properties.set(note.key, *note.value);
    } else {
      properties.erase(note.key);
    }
  }

  void operator()(const RenameTable& rename) {
    object_->name = rename.to;
    for (ForeignKey& key : table().foreign_keys) {
      if (key.parent == rename.from) key.parent = rename.to;
    }
  }

  void operator()(const EnableTableFeature& enable) {
    table().properties.set(enable.feature.property(), "supported");
  }
  void operator()(const SetProperty& set) { table().properties.set(set.key, set.value); }
  void operator()(const UnsetProperty& unset) { table().properties.erase(unset.key); }
  void operator()(const SetTag& set) { object_->tags.set(set.key, set.value); }
  void operator()(const UnsetTag& unset) { object_->tags.erase(unset.key); }
  void operator()(const DropCheck& drop) {
    table().checks.erase(drop.name);
    if (drop.property.empty()) return;
    table().properties.erase(drop.property);
    for (const auto& [key, value] : table().properties) {
      if (check_name_in(key) == drop.name) table().checks.set(drop.name, value);
    }
    // Alone, a namesake in lower case is an ordinary check again.
    lift_from_properties(table());
  }
  void operator()(const DropPrimaryKey& /*drop*/) { table().primary_key.reset(); }
  void operator()(const DropForeignKey& drop) {
    std::erase_if(table().foreign_keys,
                  [&](const ForeignKey& key) { return key.name.text() == drop.key->name.text(); });
  }

  void operator()(const RenameColumn& rename) {
    const ColumnPath from = rename.from();
    const Identifier& to = rename.path.back();
    field(from).name = to;
    siblings_of(from).rename(from.back(), to);
    for (ColumnPath& key : table().clustering.keys) {
      if (lies_within(key, from)) key[from.size() - 1] = to;
    }
    follow_in_statistics(from, &to);
    if (from.size() > 1) return;

    std::ranges::replace(table().partitioned_by, from.front(), to);
    drop_keys_on(from.front());
  }

  void operator()(const AddColumn& add) {
    Field added = *add.field;
    added.name = add.path.back();
    added.nullable = added.nullable || add.nullable_at_first;
    settle_collations(added.type);
    const auto outer = std::span(add.path).first(add.path.size() - 1);
    if (outer.empty()) {
      Column& column = top_.add(columns(), Column{std::move(added)}, add.after, false);
      if (add.mask != nullptr) column.mask = *add.mask;
    } else {
      std::vector<Field>& fields = field(outer).type.fields;
      siblings_of(add.path).add(fields, std::move(added), add.after, true);
    }
  }

  void operator()(const DropColumn& drop) {
    follow_in_statistics(drop.path, nullptr);
    field(drop.path);
    siblings_of(drop.path).drop(drop.path.back());
    if (drop.path.size() == 1) drop_keys_on(drop.path.front());
  }

  void operator()(const AlterClustering& alter) {
    std::vector<ColumnPath> picked = std::move(table().clustering.keys);
    table().clustering = *alter.to;
    if (alter.to->automatic) table().clustering.keys = std::move(picked);
    if (!alter.replaces.empty()) table().partitioned_by.clear();
    table().properties.erase(kClusterByAuto);
    table().properties.erase(kClusteringColumns);
  }

  void operator()(const DropColumnDefault& drop) { column(drop.path.front()).default_value = {}; }
  void operator()(const AlterColumnType& alter) {
    DataType& type = field(alter.path).type = *alter.to;
    siblings_of(alter.path).inside(alter.path.back()) = {};
    settle_collations(type);
  }
  void operator()(const FillColumn& fill) {
    if (fill.converts) (*this)(AlterColumnType{{{fill.desired->name}}, &fill.desired->type});
  }
  void operator()(const UpdateRows& update) { column(update.column); }
  void operator()(const SetColumnTag& set) { column(set.column).tags.set(set.key, set.value); }
  void operator()(const UnsetColumnTag& unset) { column(unset.column).tags.erase(unset.key); }
  void operator()(const SetColumnComment& set) { field(set.path).comment = set.comment; }
  void operator()(const SetComment& set) { object_->comment = set.comment; }
  void operator()(const SetColumnNullability& set) { field(set.path).nullable = set.nullable; }
  void operator()(const SetColumnDefault& set) { column(set.column).default_value = set.expression; }
  void operator()(const AddCheck& add) { table().checks.set(add.name, add.expression); }

  void operator()(const SetPrimaryKey& set) {
    table().primary_key = set.key;
    table().primary_key->name = stored_name(set.key.name, platform_name(object_->name));
  }

  void operator()(const SetForeignKey& set) {
    table().foreign_keys.push_back(set.key);
    table().foreign_keys.back().name = stored_name(set.key.name, platform_name(object_->name, set.key));
  }

 private:
  /// Unity Catalog keeps key names in lower case.
  static Identifier stored_name(const Identifier& given, const Identifier& otherwise) {
    return given.empty() ? otherwise : Identifier(given.key());
  }

  template <typename Item>
  static Item& find_in(std::vector<Item>& items, Siblings& siblings, const Identifier& name) {
    if (Item* found = siblings.find(items, name)) return *found;
    throw std::logic_error("a statement names " + in_quotes(name.text()) + ", which is not there by then");
  }

  /// A plain string takes the table's default collation, and the binary one is never spelled out.
  void settle_collations(DataType& type) {
    if (type.kind == TypeKind::String && type.text.empty()) type.text = table().collation;
    if (type.is_string() && type.text == kBinaryCollation) type.text.clear();
    for (Field& field : type.fields) settle_collations(field.type);
  }

  /// Delta writes the list again after any rename or drop. `new_name` is null for a drop.
  void follow_in_statistics(const ColumnPath& path, const Identifier* new_name) {
    const std::string* text = table().properties.find(kStatisticsColumns);
    auto listed = text == nullptr ? std::nullopt : read_statistics_columns(*text);
    if (!listed) return;
    if (new_name == nullptr)
      std::erase_if(*listed, [&](const ColumnPath& each) { return lies_within(each, path); });
    for (ColumnPath& each : *listed) {
      if (new_name != nullptr && lies_within(each, path)) each[path.size() - 1] = *new_name;
    }
    table().properties.set(kStatisticsColumns, write_statistics_columns(*listed));
  }

  /// Delta turns row tracking on for the third version, and stops writing Iceberg once none is on.
  void settle_iceberg() {
    TextMap& properties = table().properties;
    if (needed_by_iceberg(properties).has(kRowTracking) && !properties.has(kRowTracking))
      properties.set(kRowTracking, "true");
    if (!was_iceberg_ || !iceberg_version(properties).empty()) return;
    std::vector<std::string_view> formats = split(properties.value(kUniversalFormats), ',');
    if (std::erase_if(formats, [](std::string_view format) { return trimmed(format) == "iceberg"; }) == 0)
      return;
    properties.set(kUniversalFormats, join(formats, ","));
    if (formats.empty()) properties.erase(kUniversalFormats);
  }

  ObservedTable& table() { return object_.get<ObservedTable>(); }
  std::vector<Column>& columns() { return object_.as<Relation>()->columns; }

  Column& column(const Identifier& name) {
    // Only the platform knows which columns a query gives.
    if ((object_.as<View>() != nullptr || object_->unread.has(Lookup::Definition)) &&
        top_.find(columns(), name) == nullptr)
      columns().push_back(Column{{name}});
    return find_in(columns(), top_, name);
  }

  Field& field(std::span<const Identifier> path) {
    if (path.size() == 1) return column(path.front());
    std::vector<Field>& fields = field(path.first(path.size() - 1)).type.fields;
    return find_in(fields, siblings_of(path), path.back());
  }

  /// What lies around the path must have been found.
  Siblings& siblings_of(std::span<const Identifier> path) {
    Siblings* siblings = &top_;
    for (const Identifier& outer : path.first(path.size() - 1)) siblings = &siblings->inside(outer);
    return *siblings;
  }

  /// As Databricks does, silently, when a column is renamed or dropped.
  void drop_keys_on(const Identifier& name) {
    if (table().primary_key && contains(table().primary_key->columns, name)) table().primary_key.reset();
    std::erase_if(table().foreign_keys, [&](const ForeignKey& key) { return contains(key.columns, name); });
  }

  Observed object_;
  bool was_iceberg_ = false;
  Siblings top_;
};

}  // namespace

Observed project(const Observed* observed, std::span<const Action> actions) {
  return Projector(observed == nullptr ? Observed() : *observed).play(actions);
}

ObservedTable project_table(const ObservedTable* observed, std::span<const Action> actions) {
  return std::move(
      Projector(observed == nullptr ? Observed() : Observed(*observed)).play(actions).get<ObservedTable>());
}

}  // namespace delta_engine
