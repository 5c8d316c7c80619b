#include "core/backends/scripts/clauses.h"
#include "core/model/type_parser.h"
#include "core/text/unicode.h"

namespace delta_engine::scripts {
namespace {

constexpr std::string_view kBorrowedColumns[] = {"as", "select", "with", "like", "clone", "shallow", "deep"};
constexpr std::string_view kHiveClauses[] = {"stored", "row format", "clustered by"};
constexpr std::string_view kFunctionTraits[] = {"language sql", "deterministic", "not deterministic",
                                                "contains sql", "reads sql data"};
constexpr std::string_view kSchemaBindings[] = {"with schema binding", "with schema compensation",
                                                "with schema type evolution", "with schema evolution"};

/// The one that came next, or nothing.
std::string_view take_one_of(Statement& sql, Words phrases) {
  const auto found = std::ranges::find_if(phrases, [&](std::string_view phrase) { return sql.take(phrase); });
  return found == phrases.end() ? std::string_view() : *found;
}

/// `table` is null for another kind of object.
bool take_shared_clause(Statement& sql, Object& object, ObservedTable* table = nullptr) {
  if (sql.take("comment")) {
    object.comment = sql.take_text();
  } else if (sql.take("default collation")) {
    const std::string collation = ascii_uppercase(sql.take_name());
    if (table != nullptr) table->collation = collation;
    if (table == nullptr && collation != kBinaryCollation)
      sql.left_out.push_back("the default collation " + in_quotes(collation));
  } else if (sql.take("tblproperties") || sql.take("with dbproperties") || sql.take("with properties")) {
    read_properties(sql, object, table);
  } else {
    return false;
  }
  return true;
}

void read_elements(Statement& sql, ObservedTable& table) {
  sql.each([&] {
    if (take_constraint(sql, table)) return;
    Column column{{Identifier(sql.take_name())}};
    read_column(sql, column, table);
    add_column(table, std::move(column));
  });
}

/// A key that is given with a type is one more column.
void read_partitioning(Statement& sql, ObservedTable& table) {
  sql.each([&] {
    Column column{{table.partitioned_by.emplace_back(sql.take_name())}};
    limit_entries(table.partitioned_by.size());
    if (sql.sees(",") || sql.sees(")")) return;
    read_column(sql, column, table);
    add_column(table, std::move(column));
  });
}

void read_table_options(Statement& sql, ObservedTable& table) {
  for (const auto& [key, value] : sql.pairs()) {
    if (lowercase(key) == "path") {
      table.location = checked_location(value);
    } else if (lowercase(key).starts_with("delta.")) {
      set_property(sql, table, &table, key, value);
    } else {
      sql.left_out.push_back("the option " + in_quotes(key));
    }
  }
}

bool take_table_clause(Statement& sql, ObservedTable& table) {
  if (sql.take("using")) {
    const std::string format = lowercase(join(sql.take_parts(), "."));
    if (format != "delta") throw Unmanaged("a table in the format " + in_quotes(format));
  } else if (!take_one_of(sql, kHiveClauses).empty()) {
    throw Unmanaged("a Hive table");
  } else if (sql.take("partitioned by")) {
    read_partitioning(sql, table);
  } else if (sql.take("cluster by")) {
    table.clustering = read_cluster_by(sql);
  } else if (sql.take("location")) {
    table.location = checked_location(sql.take_text());
    if (sql.take("with ( credential")) {
      sql.left_out.push_back("the storage credential " + in_quotes(sql.take_name()));
      sql.expect(")");
    }
  } else if (sql.take("options")) {
    read_table_options(sql, table);
  } else if (sql.take("with row filter")) {
    table.row_filter = read_row_filter(sql);
  } else {
    return take_shared_clause(sql, table, &table);
  }
  return true;
}

void read_own(Statement& sql, ObservedTable& table) {
  if (sql.sees("(") && !sql.sees("( select")) read_elements(sql, table);
  while (take_table_clause(sql, table)) {
  }
  if (table.columns.empty() ? !take_empty_query(sql, table) : contains(kBorrowedColumns, sql.peek().value)) {
    throw SyntaxError(
        "The columns come from a query, another table or files, which only a catalog knows. "
        "List them, or use import --table.");
  }
  if (!table.primary_key) return;
  // The platform does this for a key that is made with its table.
  for (Column& column : table.columns) {
    if (contains(table.primary_key->columns, column.name)) column.nullable = false;
  }
}

void read_own(Statement& sql, ObservedContainer& schema) {
  do {
    if (sql.take("managed location") || sql.take("location"))
      schema.location = checked_location(sql.take_text());
  } while (take_shared_clause(sql, schema));
}

/// The last name in each item of the query's select list.
Identifiers selected_names(std::string_view query) {
  TokenCursor tokens(query);
  while (!tokens.done() && !tokens.take("select")) tokens.skip();
  Identifiers names(1);
  for (; !tokens.done() && !tokens.sees("from"); tokens.skip()) {
    if (tokens.sees(",")) names.emplace_back();
    names.back() = Identifier(tokens.peek().is_name() ? tokens.peek().name() : "");
  }
  return names;
}

void read_own(Statement& sql, ObservedView& view) {
  Identifiers names;
  if (sql.sees("(")) {
    sql.each([&] {
      Column column{{names.emplace_back(sql.take_name())}};
      if (sql.take("comment")) column.comment = sql.take_text();
      add_column(view, std::move(column));
    });
  }
  do {
    if (const std::string_view binding = take_one_of(sql, kSchemaBindings); !binding.empty())
      sql.left_out.push_back(ascii_uppercase(binding));
  } while (take_shared_clause(sql, view));
  if (sql.sees("with metrics")) throw Unmanaged("a metric view");
  sql.expect("as");
  view.query = sql.query();
  if (!names.empty() && names != selected_names(view.query)) {
    throw SyntaxError(
        "The view's list of columns may rename those of its query, which a declaration cannot. "
        "Give the query's columns these names with AS.");
  }
}

void read_own(Statement& sql, ObservedFunction& function) {
  constexpr const char* kNotScalar = "a function that is not SQL or does not return one value";
  if (sql.sees("as")) throw Unmanaged(kNotScalar);

  sql.each([&] {
    Field parameter{Identifier(sql.take_name()), take_type(sql)};
    if (sql.sees("default")) throw Unmanaged("a function whose parameter has a default");
    if (sql.take("comment")) parameter.comment = sql.take_text();
    function.parameters.push_back(std::move(parameter));
    limit_entries(function.parameters.size());
  });
  const bool states_type = sql.take("returns");
  if (sql.sees("table")) throw Unmanaged(kNotScalar);
  if (states_type) function.returns = take_type(sql);
  while (true) {
    const std::string_view trait = take_one_of(sql, kFunctionTraits);
    if (trait.empty() && !take_shared_clause(sql, function)) break;
    if (!trait.empty() && trait != kFunctionTraits[0])
      sql.left_out.push_back(ascii_uppercase(trait) + ", which the platform works out");
  }
  if (sql.sees("language")) throw Unmanaged(kNotScalar);
  sql.expect("return");
  function.body = sql.query();
}

}  // namespace

void read_definition(Statement& sql, Observed& object) {
  object.match([&](auto& own) { read_own(sql, own); });
}

}  // namespace delta_engine::scripts
