#include "core/plan/sql.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "core/model/expression.h"
#include "core/model/note_tags.h"
#include "core/model/query.h"
#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

std::string name_sql(const Identifier& name) { return backticked(name.text()); }
std::string names_sql(const Identifiers& names) { return "(" + join(names, ", ", name_sql) + ")"; }
std::string pair_sql(std::string_view key, std::string_view value) {
  return sql_literal(key) + "=" + sql_literal(value);
}
std::string comment_clause(const std::string& comment) {
  return comment.empty() ? "" : " COMMENT " + sql_literal(comment);
}
std::string type_clause(const Field& field) {
  return " " + spell(field.type, TypeStyle::Sql) + (field.nullable ? "" : " NOT NULL");
}
std::string constraint_name(const Identifier& name) {
  return name.empty() ? "" : "CONSTRAINT " + name_sql(name) + " ";
}
std::string_view rely_clause(bool rely) { return rely ? " RELY" : ""; }

std::string mask_clause(const Policy* mask) {
  if (mask == nullptr) return {};
  return " MASK " + mask->function_name().sql() +
         (mask->columns.empty() ? "" : " USING COLUMNS " + names_sql(mask->columns));
}

std::string filter_clause(const Policy& filter) {
  return " ROW FILTER " + filter.function_name().sql() + " ON " + names_sql(filter.columns);
}

std::string function_clauses(const ObjectId& name, const Function& definition, const std::string& comment,
                             EnumSet<Ability> cannot) {
  std::string body = query_sql(definition.body);
  if (cannot.has(Ability::CatalogInCalls)) body = cut_catalog_from_calls(body, name.catalog);
  const auto parameter = [](const Field& field) {
    return name_sql(field.name) + type_clause(field) + comment_clause(field.comment);
  };
  const std::string result = spell(definition.returns, TypeStyle::Sql);
  return fmt::format("FUNCTION {}({}){}{} RETURN {}", name.sql(),
                     join(definition.parameters, ", ", parameter), result.empty() ? "" : " RETURNS " + result,
                     comment_clause(comment), body);
}

std::string column_definition(const Column& column) {
  std::string sql = name_sql(column.name) + type_clause(column);
  if (column.identity) sql += " " + column.identity->sql();
  if (column.generated) sql += " GENERATED ALWAYS AS (" + expression_sql(*column.generated) + ")";
  if (column.default_value) sql += " DEFAULT " + expression_sql(*column.default_value);
  return sql + comment_clause(column.comment) + mask_clause(column.mask.operator->());
}

std::string added_column(const AddColumn& add) {
  const std::string type =
      add.nullable_at_first ? " " + spell(add.field->type, TypeStyle::Sql) : type_clause(*add.field);
  const std::string sql =
      path_sql(add.path) + type + comment_clause(add.field->comment) + mask_clause(add.mask);
  if (add.after) return sql + " AFTER " + name_sql(*add.after);
  return add.path.size() == 1 ? sql : sql + " FIRST";
}

std::string primary_key_clause(const PrimaryKey& key) {
  const auto part = [&](const Identifier& name) {
    return name_sql(name) + (contains(key.timeseries, name) ? " TIMESERIES" : "");
  };
  return fmt::format("{}PRIMARY KEY ({}){}", constraint_name(key.name), join(key.columns, ", ", part),
                     rely_clause(key.rely));
}

std::string foreign_key_clause(const ForeignKey& key) {
  return fmt::format("{}FOREIGN KEY {} REFERENCES {} {}{}", constraint_name(key.name), names_sql(key.columns),
                     key.parent.sql(), names_sql(key.referenced), rely_clause(key.rely));
}

std::string cluster_clause(const Clustering& clustering) {
  if (clustering.automatic) return "CLUSTER BY AUTO";
  return clustering.empty() ? "CLUSTER BY NONE"
                            : "CLUSTER BY (" + join(clustering.keys, ", ", path_sql) + ")";
}

// Never IF NOT EXISTS: losing a race must fail.
std::string properties_clause(const TextMap& properties) {
  const auto pair = [](const TextMap::Entry& entry) { return pair_sql(entry.key, entry.value); };
  return properties.empty() ? "" : " TBLPROPERTIES (" + join(properties, ", ", pair) + ")";
}

std::string create_table(const Create& create) {
  const auto& table = create.object->get<DesiredTable>();
  std::string sql = "CREATE TABLE " + table.name.sql() + " (" + join(table.columns, ", ", column_definition);
  if (table.primary_key) sql += ", " + primary_key_clause(*table.primary_key);
  sql += ") USING delta" + comment_clause(table.comment);
  TextMap properties = creation_properties(table);
  for (const auto& [key, value] : create.notes) properties.set(key, value);
  sql += properties_clause(properties);
  if (!table.partitioned_by.empty()) sql += " PARTITIONED BY " + names_sql(table.partitioned_by);
  if (!table.clustering.empty() && !create.clusters_later) sql += " " + cluster_clause(table.clustering);
  if (!table.location.empty()) sql += " LOCATION " + sql_literal(table.location);
  if (table.row_filter) sql += " WITH" + filter_clause(*table.row_filter);
  return sql;
}

std::string create_statement(const Create& create, EnumSet<Ability> cannot) {
  const std::string named = (*create.object)->name.sql() + comment_clause((*create.object)->comment);
  return create.object->match(
      [&](const DesiredContainer& schema) {
        if (schema.location.empty()) return "CREATE " + ascii_uppercase(schema.noun()) + " " + named;
        if (schema.kind == ObjectKind::Volume)
          return fmt::format("CREATE EXTERNAL VOLUME {} LOCATION {}{}", schema.name.sql(),
                             sql_literal(schema.location), comment_clause(schema.comment));
        return fmt::format("CREATE SCHEMA {}{} LOCATION {}", named,
                           cannot.has(Ability::ManagedLocation) ? "" : " MANAGED",
                           sql_literal(schema.location));
      },
      [&](const DesiredFunction& function) {
        return "CREATE " + function_clauses(function.name, function,
                                            comment_with_notes(function.comment, create.notes), cannot);
      },
      [&](const DesiredTable&) { return create_table(create); },
      [&](const DesiredView& view) {
        return "CREATE VIEW " + named + properties_clause(create.notes) + " AS " + query_sql(view.query);
      });
}

/// A statement is `head`, the `item` of each of its actions, and `tail`.
struct Clause {
  std::string head, item, tail;
};

Clause clause_of(const Action& action, const Subject& subject, bool merged) {
  const ObjectId& table = subject.name;
  const bool is_view = subject.kind == ObjectKind::View;
  const std::string named = ascii_uppercase(name_in(kObjectKindNames, subject.kind)) + " " + table.sql();
  const std::string alter = fmt::format("ALTER {}{} ", subject.streaming ? "STREAMING " : "", named);
  // Some statements take a view only under the word TABLE.
  const std::string as_table = fmt::format("{} {}", traits_of(subject.kind).securable, table.sql());
  const auto alter_column = [&](const ColumnPath& path) {
    return (is_view ? "ALTER " + as_table + " " : alter) + "ALTER COLUMN " + path_sql(path) + " ";
  };
  const auto in_parentheses = [](const std::string& head, std::string item) {
    return Clause{head + " (", std::move(item), ")"};
  };
  const auto on_columns = [&](const std::string& verb, std::string item) {
    return merged ? in_parentheses(alter + verb + " COLUMNS", std::move(item))
                  : Clause{alter + verb + " COLUMN ", std::move(item)};
  };
  return std::visit(
      Overloaded{
          [&](const Revoke& revoke) {
            return Clause{fmt::format("REVOKE {} ON {} FROM {}", join(revoke.privileges), as_table,
                                      name_sql(revoke.name))};
          },
          [&](const Create& create) { return Clause{create_statement(create, subject.cannot)}; },
          // Never CASCADE, so the platform too refuses a schema that holds anything.
          [&](const Drop&) { return Clause{"DROP " + named}; },
          // CREATE OR REPLACE VIEW would drop the view's grants and tags. A function has no other way.
          [&](const SetQuery& set) { return Clause{alter + "AS " + query_sql(set.query)}; },
          [&](const ReplaceFunction& replace) {
            return Clause{"CREATE OR REPLACE " +
                          function_clauses(table, replace.to,
                                           comment_with_notes(replace.comment, replace.notes),
                                           subject.cannot)};
          },
          [&](const Note& note) {
            if (is_note_tag(note.key))
              return in_parentheses(alter + "SET TAGS", pair_sql(note.key, *note.value));
            if (subject.kind == ObjectKind::Function) {
              const std::string keeper = keeper_of(table).sql();
              return Clause{
                  note.value ? fmt::format("CREATE OR REPLACE FUNCTION {}() RETURNS INT COMMENT {} RETURN 0",
                                           keeper, sql_literal(*note.value))
                             : "DROP FUNCTION IF EXISTS " + keeper};
            }
            return note.value
                       ? in_parentheses(alter + "SET TBLPROPERTIES", pair_sql(note.key, *note.value))
                       : in_parentheses(alter + "UNSET TBLPROPERTIES IF EXISTS", sql_literal(note.key));
          },
          [&](const RenameTable& rename) {
            const ObjectId& to = rename.to;
            return Clause{"ALTER TABLE " + rename.from.sql() + " RENAME TO " +
                          (subject.cannot.has(Ability::RenameWithCatalog)
                               ? backticked(to.schema) + '.' + backticked(to.own)
                               : to.sql())};
          },
          [&](const EnableTableFeature& enable) {
            return in_parentheses(alter + "SET TBLPROPERTIES",
                                  pair_sql(enable.feature.property(), "supported"));
          },
          [&](const SetProperty& set) {
            std::string pairs = pair_sql(set.key, set.value);
            for (const auto& [key, value] : set.beside) pairs += ", " + pair_sql(key, value);
            return in_parentheses(alter + "SET TBLPROPERTIES", std::move(pairs));
          },
          [&](const UnsetProperty& unset) {
            return in_parentheses(alter + "UNSET TBLPROPERTIES IF EXISTS", sql_literal(unset.key));
          },
          [&](const SetTag& set) { return in_parentheses(alter + "SET TAGS", pair_sql(set.key, set.value)); },
          [&](const UnsetTag& unset) { return in_parentheses(alter + "UNSET TAGS", sql_literal(unset.key)); },
          [&](const DropCheck& drop) {
            if (!drop.property.empty())
              return in_parentheses(alter + "UNSET TBLPROPERTIES IF EXISTS", sql_literal(drop.property));
            return Clause{alter + "DROP CONSTRAINT IF EXISTS " + backticked(drop.name)};
          },
          // In any other spelling than the catalog's, nothing would happen.
          [&](const DropForeignKey& drop) {
            return Clause{alter + "DROP CONSTRAINT IF EXISTS " + name_sql(drop.key->name)};
          },
          [&](const DropPrimaryKey&) { return Clause{alter + "DROP PRIMARY KEY IF EXISTS"}; },
          [&](const RenameColumn& rename) {
            return Clause{alter + "RENAME COLUMN " + path_sql(rename.from()) + " TO " +
                          name_sql(rename.path.back())};
          },
          [&](const AddColumn& add) { return on_columns("ADD", added_column(add)); },
          [&](const DropColumnDefault& drop) { return Clause{alter_column(drop.path) + "DROP DEFAULT"}; },
          [&](const AlterColumnType& change) {
            return Clause{alter_column(change.path) + "TYPE " + spell(*change.to, TypeStyle::Sql) +
                          (change.implied_collation.empty()
                               ? ""
                               : " COLLATE " + backticked_if_needed(change.implied_collation))};
          },
          [&](const AlterClustering& change) {
            return Clause{alter + (change.replaces.empty() ? "" : "REPLACE PARTITIONED BY WITH ") +
                          cluster_clause(*change.to)};
          },
          [](const FillColumn&) -> Clause {
            throw std::logic_error("a fill was not turned into its script");
          },
          [&](const UpdateRows& update) {
            if (update.as_merge)
              return Clause{
                  fmt::format("MERGE INTO {} USING (SELECT 1 AS _delta_engine_one) ON {} WHEN MATCHED THEN "
                              "UPDATE SET {} = {}",
                              table.sql(), update.condition.empty() ? "true" : update.condition,
                              name_sql(update.column), update.value)};
            return Clause{fmt::format("UPDATE {} SET {} = {}{}", table.sql(), name_sql(update.column),
                                      update.value,
                                      update.condition.empty() ? "" : " WHERE " + update.condition)};
          },
          [&](const SetColumnTag& set) {
            return in_parentheses(alter_column({set.column}) + "SET TAGS", pair_sql(set.key, set.value));
          },
          [&](const UnsetColumnTag& unset) {
            return in_parentheses(alter_column({unset.column}) + "UNSET TAGS", sql_literal(unset.key));
          },
          [&](const DropColumn& drop) { return on_columns("DROP", path_sql(drop.path)); },
          // An empty comment clears; warehouses refuse UNSET COMMENT.
          [&](const SetColumnComment& set) {
            if (is_view)
              return Clause{"COMMENT ON COLUMN " + table.sql() + "." + path_sql(set.path) + " IS " +
                            sql_literal(set.comment)};
            return Clause{alter + "ALTER COLUMN ",
                          path_sql(set.path) + " COMMENT " + sql_literal(set.comment)};
          },
          [&](const SetComment& set) {
            if (is_view && subject.cannot.has(Ability::CommentOnView))
              return in_parentheses(alter + "SET TBLPROPERTIES", pair_sql("comment", set.comment));
            return Clause{"COMMENT ON " + as_table + " IS " + sql_literal(set.comment)};
          },
          [&](const SetColumnNullability& set) {
            return Clause{alter_column(set.path) + (set.nullable ? "DROP NOT NULL" : "SET NOT NULL")};
          },
          [&](const SetColumnDefault& set) {
            return Clause{alter_column({set.column}) + "SET DEFAULT " + expression_sql(set.expression)};
          },
          // SET replaces the one that is there, so there is no gap.
          [&](const SetPolicy& set) {
            if (set.column.empty())
              return Clause{alter + (set.to == nullptr ? "DROP ROW FILTER" : "SET" + filter_clause(*set.to))};
            return Clause{alter_column({set.column}) +
                          (set.to == nullptr ? "DROP MASK" : "SET" + mask_clause(set.to))};
          },
          [&](const AddCheck& add) {
            return in_parentheses(alter + "ADD CONSTRAINT " + backticked(add.name) + " CHECK",
                                  expression_sql(add.expression));
          },
          [&](const SetPrimaryKey& set) { return Clause{alter + "ADD " + primary_key_clause(set.key)}; },
          [&](const SetForeignKey& set) { return Clause{alter + "ADD " + foreign_key_clause(set.key)}; },
          [&](const Grant& grant) {
            return Clause{
                fmt::format("GRANT {} ON {} TO {}", join(grant.privileges), as_table, name_sql(grant.name))};
          },
          [&](const SetOwner& set) {
            const bool has_pipeline = subject.streaming || subject.kind == ObjectKind::MaterializedView;
            return Clause{alter + (has_pipeline ? "SET " : "") + "OWNER TO " + name_sql(set.owner)};
          },
      },
      action);
}

}  // namespace

std::string path_sql(const ColumnPath& path) { return join(path, ".", name_sql); }

std::string compile(std::span<const Action> group, const Subject& subject) {
  Clause statement = clause_of(group.front(), subject, group.size() > 1);
  for (const Action& action : group.subspan(1))
    statement.item += ", " + clause_of(action, subject, true).item;
  return statement.head + statement.item + statement.tail;
}

void split_off_clustering(Actions& creation) {
  auto& create = std::get<Create>(creation.front());
  const Clustering& clustering = create.object->get<DesiredTable>().clustering;
  if (clustering.keys.empty()) return;
  const auto starts_four_bytes = [](unsigned char byte) { return byte >= 0xF0; };
  if (std::ranges::none_of(create_table(create), starts_four_bytes)) return;
  create.clusters_later = true;
  creation.emplace_back(AlterClustering{&clustering, true});
}

TextMap creation_properties(const DesiredTable& table) {
  TextMap properties = table.properties;
  if (std::ranges::any_of(table.columns,
                          [](const Column& column) { return column.default_value.has_value(); })) {
    properties.set(kColumnDefaults.property(), "supported");
  }
  return properties.sorted();
}

}  // namespace delta_engine
