#include "core/checks/platform_limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/model/expression.h"
#include "core/model/properties.h"
#include "core/model/type_parser.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

constexpr std::size_t kMostTags = 50;
constexpr std::size_t kMostColumnTags = 1000;
constexpr std::size_t kLongestTagText = 256;
constexpr std::size_t kMostClusteringKeys = 4;

bool has_outer_space(std::string_view text) { return text.starts_with(' ') || text.ends_with(' '); }

std::string_view tag_fault(const TextMap::Entry& tag) {
  if (is_blank(tag.key)) return "has a blank key. Name it or remove it";
  if (length_in_code_points(tag.key) > kLongestTagText) return "has a key of over 256 characters. Shorten it";
  if (length_in_code_points(tag.value) > kLongestTagText)
    return "has a value of over 256 characters. Shorten it";
  if (has_outer_space(tag.key) || has_outer_space(tag.value))
    return "has a space at an end of its key or value. Remove the space";
  const bool barred = tag.key.find_first_of(is_system_tag(tag.key) ? "=" : ".=") != std::string::npos;
  return barred ? "has . or = in its key, which Unity Catalog refuses. Use _ instead" : "";
}

bool needs_column_mapping(char character) {
  const bool is_usual = (character >= '_' && character <= 'z') || is_digit(character);
  return !is_usual && has_text(" \t\n,;{}()=", {&character, 1});
}

bool can_partition(const DataType& type) {
  return !type.is_nested() && type.kind != TypeKind::Variant && !is_collated(type) && !is_geospatial(type) &&
         !is_opaque(type, "VOID");
}

/// A message names what is at fault but not where it is written, so the same fault in a live table reads the
/// same.
class LimitCheck {
 public:
  /// The types that `live` has are known to exist.
  template <typename Any>
  LimitCheck(const Any& object, Scope scope, Conventions conventions, const Relation* live = nullptr)
      : object_(*object),
        relation_(relation_of(object)),
        table_(object.template as<Table>()),
        live_(live),
        conventions_(conventions),
        full_(scope == Scope::Full),
        plain_names_only_(full_ && table_ != nullptr && !has_column_mapping(table_->properties)) {}

  Faults run() {
    check_grants();
    std::size_t column_tags = 0;
    for (const Column& column : relation_.columns) {
      if (table_ != nullptr && column.type.is_known()) {
        check_column(column);
      } else {
        check_tags(column.tags, &column);
      }
      column_tags += column.tags.size();
    }
    if (column_tags > kMostColumnTags)
      fail({"columns"}, "A table can have at most 1,000 column tags. Remove some.");
    check_tags(object_.tags, nullptr);
    if (table_ == nullptr) return std::move(faults_);
    for (const auto& [key, value] : table_->properties) check_property(key, value);
    for (const auto& [name, expression] : table_->checks)
      check_expression({"checks", name}, "check " + in_quotes(name), expression);
    check_partitioning();
    check_clustering();
    check_foreign_keys();
    check_constraint_names();
    return std::move(faults_);
  }

 private:
  void fail(JsonPath path, std::string message) { faults_.push_back({std::move(path), std::move(message)}); }
  JsonPath place(const Column& column, const char* key) const { return column_place(relation_, column, key); }

  void check_grants() {
    for (const auto& [key, grantee] : object_.grants) {
      for (const std::string& privilege : grantee.privileges) {
        if (std::string fault = privilege_fault(privilege, object_.kind); !fault.empty())
          fail({"grants", grantee.name.text()}, std::move(fault));
      }
    }
  }

  void check_column(const Column& column) {
    check_name(column, column.name, "name");
    if (full_ && is_reserved_by_change_feed(column.name) && is_enabled(table_->properties, kChangeDataFeed)) {
      fail(place(column, "name"),
           fmt::format("The change data feed reserves the name {}. Rename the column, or turn the feed off.",
                       in_quotes(column.name.text())));
    }
    if (column.type.kind == TypeKind::Opaque) check_opaque(column, column.type, {column.name});
    if (column.type.is_nested()) check_fields(column, column, {column.name}, may_require_fields(column));
    check_tags(column.tags, &column);
    if (column.default_value) check_default(column, *column.default_value);
    if (column.backfill)
      check_expression(place(column, "backfill"), "the backfill of " + in_quotes(column.name.text()),
                       *column.backfill);
    if (column.convert)
      check_expression(place(column, column.rewrites ? "rewrite" : "convert"),
                       "converting " + in_quotes(column.name.text()), *column.convert);
    if (column.generated)
      check_expression(place(column, "generated"), "generated column " + in_quotes(column.name.text()),
                       *column.generated);
  }

  void check_opaque(const Column& column, const DataType& type, const ColumnPath& path) {
    const Field* has = live_ == nullptr ? nullptr : live_->field(path);
    if (has != nullptr && same_type(has->type, type)) return;
    std::string error = parse_type(type.text).error;
    if (path.size() > 1 && is_opaque(type, "VOID"))
      error = "Delta cannot write void inside another type. Use another.";
    if (!error.empty())
      fail(place(column, "type"),
           fmt::format("Column {} as {}: {}", in_quotes(dotted(path)), in_quotes(type.text), error));
  }

  void check_default(const Column& column, const std::string& expression) {
    const std::string owner = "the default of " + in_quotes(column.name.text());
    check_expression(place(column, "default"), owner, expression);
    if (!is_bare_name(expression)) return;
    fail(place(column, "default"), fmt::format("The SQL for {0} is a name, which a default cannot use. For "
                                               "text, write \"{1}\": YAML removes the outer quotes.",
                                               owner, in_quotes(expression)));
  }

  void check_name(const Column& column, const Identifier& name, const char* key) {
    if (!plain_names_only_ || std::ranges::none_of(name.text(), needs_column_mapping)) return;
    fail(place(column, key), fmt::format("The name {} holds a space or one of ,;{{}}()= and so needs column "
                                         "mapping. Declare the property delta.columnMapping.mode: name.",
                                         in_quotes(name.text())));
  }

  /// Delta takes a NOT NULL field in a nullable struct, and then refuses a null struct too.
  bool may_require_fields(const Field& parent) const { return !parent.nullable || conventions_.is_lenient; }

  void check_fields(const Column& column, const Field& parent, const ColumnPath& path, bool enforceable) {
    if (parent.type.kind == TypeKind::Map && parent.type.fields.front().type.kind == TypeKind::Map) {
      fail(place(column, "type"),
           fmt::format("The keys of {} are maps, which a key cannot be. Use another key type.",
                       in_quotes(dotted(path))));
    }
    if (parent.type.kind == TypeKind::Map && holds(parent.type.fields.front().type, is_collated)) {
      fail(place(column, "type"),
           fmt::format("The keys of {} have a collation, which a key cannot. Remove it.",
                       in_quotes(dotted(path))));
    }
    enforceable = enforceable && parent.type.kind == TypeKind::Struct;
    for (const Field& field : parent.type.fields) {
      check_name(column, field.name, "type");
      if (!field.nullable && !enforceable) {
        fail(place(column, "type"),
             fmt::format(
                 "{} is NOT NULL inside an array or a map, where Delta cannot enforce it{}. Remove NOT NULL.",
                 in_quotes(dotted(extended(path, field.name))),
                 !conventions_.is_lenient ? ", or inside a nullable struct, which --no-batch does not take"
                                          : ""));
      }
      if (field.type.kind == TypeKind::Opaque) check_opaque(column, field.type, extended(path, field.name));
      if (field.type.is_nested())
        check_fields(column, field, extended(path, field.name), enforceable && may_require_fields(field));
    }
  }

  void check_tags(const TextMap& tags, const Column* column) {
    const auto path = [&] { return column == nullptr ? JsonPath{"tags"} : place(*column, "tags"); };
    const auto owner = [&] {
      return column == nullptr ? "the table" : "column " + in_quotes(column->name.text());
    };
    if (tags.size() > kMostTags)
      fail(path(), fmt::format("There are over 50 tags on {}, which is the limit. Remove some.", owner()));
    for (const TextMap::Entry& tag : tags) {
      const std::string_view fault = tag_fault(tag);
      if (!fault.empty())
        fail(below(path(), {tag.key}), fmt::format("The tag {} = {} on {} {}.", in_quotes(tag.key),
                                                   in_quotes(tag.value), owner(), fault));
    }
  }

  void check_property(const std::string& key, const std::string& value) {
    if (std::string fault = property_key_fault(key); !fault.empty()) {
      fail({"properties", key}, std::move(fault));
    } else if (const std::string_view expected = expected_property_value(key, value); !expected.empty()) {
      fail({"properties", key}, fmt::format("{} cannot be {}. Use {}.", key, in_quotes(value), expected));
    }
  }

  void check_expression(JsonPath path, const std::string& owner, const std::string& expression) {
    const std::string fault = expression_fault(expression);
    if (fault.empty()) return;
    fail(std::move(path), fmt::format("The SQL for {}, {}, is not one expression: {}. Write a single "
                                      "expression, with text in single quotes.",
                                      owner, in_quotes(expression), fault));
  }

  void check_partitioning() {
    for (std::size_t at = 0; at < table_->partitioned_by.size(); ++at) {
      const Column* column = table_->column(table_->partitioned_by[at]);
      if (column == nullptr || !column->type.is_known() || can_partition(column->type)) continue;
      fail({"partitioned_by", at},
           fmt::format("{} cannot be a partition key: its type is {}. Use a column of a simple type.",
                       in_quotes(column->name.text()),
                       column->type.is_nested() ? keyword_of(column->type.kind)
                                                : spell(column->type, TypeStyle::Declared)));
    }
    const auto is_key = [&](const Column& column) { return contains(table_->partitioned_by, column.name); };
    if (!table_->partitioned_by.empty() && std::ranges::all_of(table_->columns, is_key)) {
      fail({"partitioned_by"}, "Every column is a partition key. Leave at least one out.");
    }
  }

  bool lies_in_structs(ColumnPath path) const {
    for (path.pop_back(); !path.empty(); path.pop_back()) {
      if (table_->field(path)->type.kind != TypeKind::Struct) return false;
    }
    return true;
  }

  void check_clustering() {
    const std::vector<ColumnPath>& keys = table_->clustering.keys;
    if (keys.size() > kMostClusteringKeys)
      fail({"clustered_by"}, "A table can have at most 4 clustering keys. Remove some.");
    for (std::size_t at = 0; at < keys.size(); ++at) {
      const Field* field = table_->field(keys[at]);
      if (field == nullptr || !field->type.is_known() ||
          (has_statistics(field->type) && lies_in_structs(keys[at])))
        continue;
      fail({"clustered_by", at}, fmt::format("{} cannot be a clustering key. Use a number, string, date or "
                                             "timestamp outside any array or map.",
                                             in_quotes(dotted(keys[at]))));
    }
  }

  void check_foreign_keys() {
    std::set<Strings> seen;
    for (std::size_t at = 0; at < table_->foreign_keys.size(); ++at) {
      Strings columns;
      for (const Identifier& column : table_->foreign_keys[at].columns) columns.push_back(column.key());
      sort_by(columns);
      if (seen.insert(columns).second) continue;
      fail({"foreign_keys", at, "columns"},
           fmt::format("Two foreign keys are over {}. Keep one.", in_quotes(join(columns))));
    }
  }

  void check_constraint_names() {
    const auto check = [&](const Identifier& name) {
      if (name.empty() || !table_->checks.has(name.key())) return;
      fail(
          {"checks", name.key()},
          fmt::format("{} names both a check and a key, which DROP CONSTRAINT cannot tell apart. Rename one.",
                      in_quotes(name.key())));
    };
    if (table_->primary_key) check(table_->primary_key->name);
    for (const ForeignKey& key : table_->foreign_keys) check(key.name);
  }

  const Object& object_;
  const Relation& relation_;
  /// Null for another kind.
  const Table* table_;
  const Relation* live_;
  Conventions conventions_;
  bool full_;
  bool plain_names_only_;
  Faults faults_;
};

/// A column that is renamed keeps its excuses, and gets none for its new name.
Observed under_declared_names(Observed object, const Relation& table) {
  auto* live = object.as<Table>();
  if (live == nullptr) return object;
  std::map<std::string, Identifier> new_names;
  for (const Column& column : table.columns) {
    if (column.renamed_from && !is_reserved_by_change_feed(column.name))
      new_names[column.renamed_from->key()] = column.name;
  }
  const auto follow = [&](Identifier& name) {
    if (const auto renamed = new_names.find(name.key()); renamed != new_names.end()) name = renamed->second;
  };
  for (Column& column : live->columns) follow(column.name);
  for (Identifier& key : live->partitioned_by) follow(key);
  for (ColumnPath& key : live->clustering.keys) follow(key.front());
  return object;
}

Faults declared_limits(const Desired& object, Conventions conventions, const Relation* live) {
  Faults faults = LimitCheck(object, object->scope, conventions, live).run();
  const auto* table = object.as<DesiredTable>();
  for (const std::string& key : table == nullptr ? Strings() : table->absent_properties) {
    std::string fault = property_key_fault(key);
    if (is_protocol_property(key))
      fault = in_quotes(key) + " is part of the table's protocol, which is never lowered. Remove this line.";
    if (!fault.empty()) faults.push_back({{"properties", key}, std::move(fault)});
  }
  return faults;
}

}  // namespace

Faults broken_limits(const Desired& object, const Conventions& conventions) {
  return declared_limits(object, conventions, nullptr);
}

Faults unexcused_limits(const Desired& object, const Snapshot& snapshot, const Conventions& conventions) {
  const DesiredObject& table = *object;
  Faults faults = broken_limits(object, conventions);
  if (faults.empty()) return faults;
  Reading reading = snapshot.read(table.name, table.kind);
  for (const ObjectId& former : former_names(object)) {
    if (reading.absent()) reading = snapshot.read(former);
  }
  // The table fails its read and nothing runs; a passing fault should not fail every other table too.
  // A schema that is missing may be created, though.
  if (reading.error && snapshot.error_of(table.name) != nullptr && !snapshot.awaits_schema(table.name))
    return {};
  if (reading.object == nullptr) return faults;

  std::set<std::string> excused;
  const Observed live = under_declared_names(*reading.object, relation_of(object));
  for (Fault& fault : LimitCheck(live, table.scope, conventions).run())
    excused.insert(std::move(fault.message));
  faults = declared_limits(object, conventions, &relation_of(live));
  std::erase_if(faults, [&](const Fault& fault) { return excused.contains(fault.message); });
  return faults;
}

std::string tag_key_doubt(std::string_view key) {
  const std::size_t at = key.find_first_of(",-/:<>%&?\\");
  if (at == std::string_view::npos || is_system_tag(key)) return {};
  return fmt::format("The tag key {} holds {}, which Unity Catalog may refuse. If it does, use _ instead.",
                     in_quotes(key), in_quotes(key.substr(at, 1)));
}

bool is_declarable_property(std::string_view key, std::string_view value) {
  return property_key_fault(key).empty() && expected_property_value(key, value).empty();
}

}  // namespace delta_engine
