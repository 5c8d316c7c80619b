#pragma once

#include "core/backends/scripts/statement.h"

// The readers of what follows a statement's first words.
namespace delta_engine::scripts {

/// Reads what follows the name in a CREATE statement, into an object that has its kind and name.
void read_definition(Statement& sql, Observed& object);

/// Takes a query that gives no rows and says the type of each column, and adds those columns. After any other
/// it returns false.
bool take_empty_query(Statement& sql, Relation& table);

/// Reads what follows the name in an ALTER statement, and makes that change. It does not rename the object.
void alter(Statement& sql, Observed& object);

/// Throws `SyntaxError` if a table has no such column. Any may be a view's, as its query is not parsed.
Column& column_named(Observed& object, const Identifier& name);

/// Reads what follows GRANT or REVOKE, up to and with ON.
Strings read_privileges(Statement& sql);
/// Reads what follows the object's name, and gives or takes the privileges.
void change_grants(Statement& sql, Object& object, Strings privileges, bool gives);

// The clauses that CREATE TABLE and ALTER TABLE share.

/// Reads the type and clauses of a column that has its name. Its keys and checks go to the table.
void read_column(Statement& sql, Column& column, ObservedTable& table);
/// Takes a key or check, if one comes next. `column` is the one whose definition holds it, if any.
bool take_constraint(Statement& sql, ObservedTable& table, const Identifier* column = nullptr);
void add_column(Relation& table, Column column);

/// Each of these follows its keywords.
Policy read_mask(Statement& sql);
Policy read_row_filter(Statement& sql);
Clustering read_cluster_by(Statement& sql);

/// `table` is null for another kind of object.
void read_properties(Statement& sql, Object& object, ObservedTable* table);

/// As Delta does, it takes some keys to mean a comment or a check.
void set_property(Statement& sql, Object& object, ObservedTable* table, std::string_view key,
                  std::string value);

}  // namespace delta_engine::scripts
