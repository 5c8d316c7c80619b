#include "core/checks/coherence.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/model/expression.h"
#include "core/model/properties.h"
#include "core/model/query.h"
#include "core/text/sql_tokens.h"
#include "core/text/suggestion.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

constexpr std::size_t kLongestName = 255;

std::string name_part_fault(std::string_view part) {
  if (is_blank(part)) return "The name is blank. Give it a value.";
  if (length_in_code_points(part) > kLongestName) return "The name is over 255 characters long. Shorten it.";
  const auto barred = std::ranges::find_if(
      part, [](unsigned char byte) { return byte <= ' ' || byte == '.' || byte == '/' || byte == 0x7F; });
  if (barred == part.end()) return {};
  return fmt::format("{} holds {}, which Unity Catalog bars from names. Remove it.", in_quotes(part),
                     in_quotes({barred, barred + 1}));
}

/// What is checked alike for several kinds.
class ObjectCheck {
 public:
  ObjectCheck(const DesiredObject& object, const Relation& relation)
      : object_(object), relation_(relation), columns_(relation.columns) {
    const ObjectId& name = object.name;
    if (!name.is_catalog()) check_name_part({"catalog"}, name.catalog);
    if (name.is_in_schema()) check_name_part({"schema"}, name.schema);
    check_name_part({"name"}, name.last_part());
    if (object.is_retired() && object.scope != Scope::Full)
      fail({"scope"},
           "This scope leaves it to others whether the object exists. To drop it, remove scope. To stop "
           "managing it, delete the declaration.");
    for (const Column* repeat : columns_.repeats()) {
      fail(
          place(*repeat, "name"),
          fmt::format("Two columns are named {}; letter case does not tell them apart. Rename or remove one.",
                      in_quotes(repeat->name.text())));
    }
    for (const Column& column : relation.columns) {
      if (is_blank(column.name.text()))
        fail(place(column, "name"), "The column's name is blank. Give it one.");
    }
  }

  void check(const Function& function) {
    if (object_.is_retired() || !check_sql("body", "RETURN", function.body)) return;
    const NameIndex parameters(function.parameters);
    for (std::size_t at = 0; at < function.parameters.size(); ++at) {
      const Field& parameter = function.parameters[at];
      if (is_blank(parameter.name.text()) || contains(parameters.repeats(), &parameter))
        fail({"parameters", at, "name"}, "Each parameter needs a name of its own. Give it one.");
    }
  }

  void check(const View& view) {
    const bool needs_query = object_.scope == Scope::Full && !object_.is_retired();
    if ((view.query.empty() && !needs_query) || !check_sql("query", "AS", view.query)) return;
    const Query query(view.query);
    for (const Column& column : view.columns) {
      if (!query.may_give(column.name))
        fail(place(column, "name"),
             fmt::format("The query gives no column {}. Correct the name, or give the column that alias.",
                         in_quotes(column.name.text())));
    }
  }

  void check(const Container& /*schema*/) {}

  Faults faults;

 protected:
  void fail(JsonPath path, std::string message) { faults.push_back({std::move(path), std::move(message)}); }
  JsonPath place(const Column& column, const char* key) const { return column_place(relation_, column, key); }

  void check_name_part(const JsonPath& path, std::string_view part) {
    if (std::string fault = name_part_fault(part); !fault.empty()) fail(path, std::move(fault));
  }

  void check_other_table(const JsonPath& path, const ObjectId& name) {
    for (const std::string* part : {&name.catalog, &name.schema, &name.own}) check_name_part(path, *part);
  }

  /// Whether it is one statement.
  bool check_sql(const std::string& key, std::string_view keyword, const std::string& sql) {
    if (const std::string fault = query_fault(sql); !fault.empty()) {
      fail({key}, fmt::format("The {} is not one statement: {}. Mend the SQL.", key, fault));
      return false;
    }
    const TokenCursor tokens(sql);
    if (tokens.peek().is("create") || tokens.peek().is("return"))
      fail({key}, fmt::format("Write only the SQL that follows {}.", keyword));
    return true;
  }

  const DesiredObject& object_;
  const Relation& relation_;
  NameIndex<Column> columns_;
};

class TableCheck : ObjectCheck {
 public:
  explicit TableCheck(DesiredTable& table) : ObjectCheck(table, table), table_(table) {}

  Faults run() {
    check_names();
    for (const Column& column : table_.columns) {
      check_rename(column);
      check_field_renames(column);
      check_generation(column);
      if (column.rewrites && table_.scope != Scope::Full)
        fail(place(column, "rewrite"), "Only scope full can rewrite values. Remove the hint or the scope.");
      if (column.mask) check_policy(*column.mask, place(column, "mask"), "using_columns");
    }
    if (table_.row_filter) check_policy(*table_.row_filter, {"row_filter"}, "columns");

    check_layout();
    if (table_.primary_key) check_primary_key(*table_.primary_key);
    for (std::size_t index = 0; index < table_.foreign_keys.size(); ++index) check_foreign_key(index);
    check_dropped_columns();
    for (std::size_t at = 0; at < table_.history.size(); ++at) check_history(at);
    return std::move(faults);
  }

 private:
  void check_names() {
    if (table_.columns.empty() && !table_.is_partial && !table_.is_retired())
      fail({"columns"}, "A table needs at least one column.");
    for (const auto& check : table_.checks) {
      if (is_blank(check.key)) fail({"checks", check.key}, "A check's name is blank. Give it one.");
    }
    if (table_.renamed_from) check_former_name({"renamed_from"}, *table_.renamed_from);
    if (table_.renamed_from && table_.scope != Scope::Full)
      fail({"renamed_from"}, "Only scope full can rename a table. Remove renamed_from or the scope.");
  }

  void check_former_name(const JsonPath& path, const ObjectId& former) {
    check_other_table(path, former);
    if (former.catalog != table_.name.catalog)
      fail(path, "A table cannot move to another catalog. Copy it there, then remove renamed_from.");
  }

  void check_history(std::size_t at) {
    const HistoryEntry& entry = table_.history[at];
    if (entry.renamed_from) check_former_name({"history", at, "renamed_from"}, *entry.renamed_from);
    const NameIndex names(entry.columns);
    for (std::size_t index = 0; index < entry.columns.size(); ++index) {
      const Column& column = entry.columns[index];
      const JsonPath path{"history", at, "columns", index};
      if (is_blank(column.name.text()) || names.find(column.name) != &column)
        fail(below(path, {"name"}), "Each column of an entry needs a name of its own.");
      if ((column.renamed_from && names.find(*column.renamed_from) != nullptr) ||
          contains(identifiers(entry.dropped_columns), column.name))
        fail(path, "One entry cannot both free a name and use it. Split it in two, oldest first.");
      for (const auto* sql : {&column.backfill, &column.convert}) {
        if (const std::string fault = *sql ? expression_fault(**sql) : ""; !fault.empty())
          fail(path,
               fmt::format("An expression of {} is not valid: {}", in_quotes(column.name.text()), fault));
      }
    }
  }

  void check_policy(const Policy& policy, const JsonPath& path, const char* columns_key) {
    check_other_table(below(path, {"function"}), policy.function_name());
    for (std::size_t at = 0; at < policy.columns.size(); ++at) {
      if (columns_.find(policy.columns[at]) == nullptr && !table_.is_partial)
        fail_unknown(below(path, {columns_key, at}), policy.columns[at].text());
    }
  }

  /// Why a column or field cannot come from this former name, or nothing.
  std::string rename_fault(const ColumnPath& path, const Identifier& from, bool still_declared) {
    if (is_blank(from.text())) return "The former name is blank. Give it or remove the hint.";
    if (from == path.back())
      return fmt::format("{} cannot be renamed from itself; letter case makes no new name. Remove the hint.",
                         in_quotes(dotted(path)));
    if (still_declared)
      return fmt::format(
          "{} is still declared, so it cannot be a former name. To use the name again, first move the rename "
          "to history with `delta-engine record`.",
          in_quotes(from.text()));
    ColumnPath former = path;
    former.back() = from;
    if (!former_names_.insert(path_key(former)).second)
      return fmt::format("Two renames come from {}. Keep one.", in_quotes(from.text()));
    if (table_.scope != Scope::Full) return "Only scope full can rename. Remove the hint or the scope.";
    if (!has_column_mapping(table_.properties))
      return "A rename needs column mapping. Declare the property delta.columnMapping.mode: name.";
    return {};
  }

  void check_rename(const Column& column) {
    if (!column.renamed_from) return;
    std::string fault =
        rename_fault({column.name}, *column.renamed_from, columns_.find(*column.renamed_from) != nullptr);
    if (!fault.empty()) fail(place(column, "renamed_from"), std::move(fault));
  }

  void check_field_renames(const Column& column) {
    std::set<const Field*> renamed;
    for (const FieldRename& rename : column.renamed_fields) {
      ColumnPath parent_path{column.name};
      parent_path.insert(parent_path.end(), rename.path.begin(), rename.path.end() - 1);
      const ColumnPath path = extended(parent_path, rename.path.back());
      const Field* field = table_.field(path);
      std::string fault;
      if (field == nullptr || table_.field(parent_path)->type.kind != TypeKind::Struct) {
        fault = fmt::format(
            "{} is no struct field of this column. Write the field's new path below the column, such as city "
            "or element.sku, then its former name.",
            in_quotes(dotted(rename.path)));
      } else if (!renamed.insert(field).second) {
        fault = in_quotes(dotted(rename.path)) + " has two former names. Keep one.";
      } else {
        fault = rename_fault(path, rename.from, table_.field(extended(parent_path, rename.from)) != nullptr);
      }
      if (!fault.empty())
        fail(below(place(column, "renamed_fields"), {dotted(rename.path)}), std::move(fault));
    }
  }

  void check_generation(const Column& column) {
    if (column.default_value && column.generated) {
      fail(place(column, "default"), "A generated column cannot have a default. Remove one of the two.");
    }
    if (!column.identity) return;
    const JsonPath path = place(column, "identity");
    if (column.default_value || column.generated) {
      fail(path, "An identity column cannot also be generated or have a default. Keep one.");
    } else if (column.type.kind != TypeKind::Long) {
      fail(path, "An identity column must be a bigint. Change its type.");
    } else if (column.identity->step == 0) {
      fail(path, "An identity's step cannot be 0. Use 1, or leave it out.");
    } else if (contains(table_.partitioned_by, column.name)) {
      fail(path, "An identity column cannot be a partition key. Partition by another column.");
    }
  }

  void fail_unknown(JsonPath path, const std::string& name) {
    std::vector<std::string_view> known;
    constexpr std::size_t kMostCompared = 1000;
    for (std::size_t at = 0; at < std::min(table_.columns.size(), kMostCompared); ++at)
      known.emplace_back(table_.columns[at].name.text());
    const auto meant = closest(name, known);
    fail(std::move(path),
         fmt::format("{} is no column of this table. {}", in_quotes(name),
                     meant ? "Did you mean " + in_quotes(*meant) + "?" : "Declare it or name another."));
  }

  template <typename Item>
  void refuse_repeat(const std::vector<Item>& items, std::size_t at, const JsonPath& path,
                     const std::string& name) {
    if (contains(std::span(items).first(at), items[at]))
      fail(below(path, {at}), in_quotes(name) + " is listed twice. Remove one.");
  }

  void resolve(Identifiers& names, const JsonPath& path) {
    for (std::size_t at = 0; at < names.size(); ++at) {
      if (const Column* column = columns_.find(names[at])) {
        names[at] = column->name;
        refuse_repeat(names, at, path, names[at].text());
      } else {
        fail_unknown(below(path, {at}), names[at].text());
      }
    }
  }

  void check_layout() {
    if (!table_.partitioned_by.empty() && !table_.clustering.empty()) {
      fail({"clustered_by"}, "A table is partitioned or clustered, not both. Remove one.");
    }
    resolve(table_.partitioned_by, {"partitioned_by"});
    std::vector<ColumnPath>& keys = table_.clustering.keys;
    for (std::size_t at = 0; at < keys.size(); ++at) {
      if (auto spelled = table_.spelling_of(keys[at])) {
        keys[at] = std::move(*spelled);
        refuse_repeat(keys, at, {"clustered_by"}, dotted(keys[at]));
      } else {
        fail_unknown({"clustered_by", at}, dotted(keys[at]));
      }
    }
  }

  void check_timeseries(Identifiers& names, const Identifiers& key) {
    resolve(names, {"primary_key_timeseries"});
    for (std::size_t at = 0; at < names.size(); ++at) {
      if (columns_.find(names[at]) == nullptr || contains(key, names[at])) continue;
      fail({"primary_key_timeseries", at},
           in_quotes(names[at].text()) +
               " is not in the primary key. Add it there, or name a column that is.");
    }
  }

  void check_primary_key(PrimaryKey& key) {
    if (key.columns.empty())
      fail({"primary_key"}, "A primary key needs a column. List one, or remove primary_key.");
    resolve(key.columns, {"primary_key"});
    check_timeseries(key.timeseries, key.columns);
    for (std::size_t at = 0; at < key.columns.size(); ++at) {
      const Column* column = columns_.find(key.columns[at]);
      if (column == nullptr || !column->nullable || !column->type.is_known()) continue;
      fail({"primary_key", at}, fmt::format("The key column {} is nullable. Declare it with nullable: false.",
                                            in_quotes(column->name.text())));
    }
  }

  void check_foreign_key(std::size_t index) {
    ForeignKey& key = table_.foreign_keys[index];
    const JsonPath columns{"foreign_keys", index, "columns"};
    if (key.columns.empty()) fail(columns, "A foreign key needs a column. List one, or remove the key.");
    resolve(key.columns, columns);
    check_other_table({"foreign_keys", index, "references"}, key.parent);

    const JsonPath referenced{"foreign_keys", index, "referenced_columns"};
    for (std::size_t at = 0; at < key.referenced.size(); ++at) {
      if (is_blank(key.referenced[at].text()))
        fail(below(referenced, {at}), "The name is blank. Name a column of the parent's primary key.");
      refuse_repeat(key.referenced, at, referenced, key.referenced[at].text());
      const Column* own = key.parent == table_.name ? columns_.find(key.referenced[at]) : nullptr;
      if (own != nullptr) key.referenced[at] = own->name;
    }
  }

  /// Consent that lingers beside a declared column would let a later slip destroy it.
  void check_dropped_columns() {
    for (std::size_t at = 0; at < table_.dropped_columns.size(); ++at) {
      const std::string& name = table_.dropped_columns[at];
      if (is_blank(name)) fail({"dropped_columns", at}, "The name is blank. Name the column to drop.");
      if (columns_.find(Identifier(name)) != nullptr) {
        fail({"dropped_columns", at},
             in_quotes(name) +
                 " is still declared. To drop it, remove it from columns; if it was dropped earlier and is "
                 "declared anew, move the drop to history with `delta-engine record`.");
      }
    }
  }

  DesiredTable& table_;
  std::set<std::string> former_names_;
};

}  // namespace

Faults check_coherence(Desired& object) {
  return object.match([](DesiredTable& table) { return TableCheck(table).run(); },
                      [&](const auto& own) {
                        ObjectCheck checker(own, relation_of(object));
                        checker.check(own);
                        return std::move(checker.faults);
                      });
}

}  // namespace delta_engine
