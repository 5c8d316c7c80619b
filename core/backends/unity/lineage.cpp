#include "core/backends/unity/lineage.h"

#include <fmt/format.h>

#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {

std::vector<Definition> search_definitions(Answers& answers, const ObjectId& name, NameForm form) {
  const std::string kind = form == NameForm::Function ? "routine" : "view";
  const std::string part = form == NameForm::Function ? "routine_" : "table_";
  const Strings columns{part + "catalog", part + "schema", part + "name", kind + "_definition"};
  std::string pattern = "%" + name.own + "%";
  std::ranges::replace_if(pattern, [](char character) { return character == '\\' || character == '`'; }, '%');
  const auto search = [&](const std::string& catalog) {
    return answers.get(
        {fmt::format("SELECT {} FROM {}.information_schema.{}s WHERE lower({}) LIKE {}", join(columns),
                     backticked(catalog), kind, columns[3], sql_literal(pattern)),
         columns});
  };
  // The system catalog shows every other, but may be closed.
  Json rows;
  if (fault_of([&] { rows = search("system"); })) rows = search(name.catalog);
  std::vector<Definition> found;
  const auto add = [&](std::string_view catalog, Json row) {
    found.push_back({ObjectId::of(catalog, row[columns[1]].text(), row[columns[2]].text(), form),
                     std::string(row[columns[3]].text())});
  };
  for (const Json row : rows) add(row[columns[0]].text(), row);
  // The SQL is there only for its owner.
  const Request hidden{fmt::format("SELECT {0}, {1} FROM {2}.information_schema.{3}s WHERE {4} IS NULL AND "
                                   "{0} <> 'information_schema'",
                                   columns[1], columns[2], backticked(name.catalog), kind, columns[3]),
                       {columns[1], columns[2]}};
  fault_of([&] {
    for (const Json row : answers.get(hidden)) add(name.catalog, row);
  });
  return found;
}

std::vector<Reader> read_lineage(Answers& answers, const ObjectId& name, const Identifier& column) {
  const Request request{
      fmt::format("SELECT entity_type, entity_id, target_table_full_name, date_format(max(event_time), "
                  "'yyyy-MM-dd') AS last_read FROM system.access.{}_lineage "
                  "WHERE event_date >= date_sub(current_date(), 30) AND source_table_full_name = {}{} GROUP "
                  "BY 1, 2, 3 ORDER BY last_read DESC LIMIT 1000",
                  column.empty() ? "table" : "column", sql_literal(name.full()),
                  column.empty() ? "" : " AND lower(source_column_name) = " + sql_literal(column.key())),
      {"entity_type", "entity_id", "target_table_full_name", "last_read"}};
  std::vector<Reader> readers;
  std::set<std::pair<std::string, std::string_view>> seen;
  for (const Json row : answers.get(request)) {
    const auto add = [&](const std::string& kind, std::string_view own_name) {
      if (seen.emplace(kind, own_name).second)
        readers.push_back({kind, std::string(own_name), std::string(row["last_read"].text())});
    };
    const std::string kind = lowercase(row["entity_type"].text());
    const std::string_view target = row["target_table_full_name"].text();
    if (!kind.empty()) add(has_text(kind, "dashboard") ? "dashboard" : kind, row["entity_id"].text());
    if (!target.empty() && target != name.full()) add("table", target);
    if (kind.empty() && target.empty()) add("queries", "without a job");
  }
  return readers;
}

}  // namespace delta_engine
