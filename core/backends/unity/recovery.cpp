#include "core/backends/unity/recovery.h"

#include "core/backends/unity/keys.h"
#include "core/backends/unity/tables_api.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// Neither source is known to show every setting, so the shorter period counts.
void add_recovery_period(Answers& answers, const ObjectId& table, bool has_api, BeforeDrop& found) {
  const Request described{"DESCRIBE SCHEMA EXTENDED " + table.schema_name().sql(),
                          {"database_description_item", "database_description_value"}};
  answers.want(described);
  if (has_api) found.recovery_hours = recovery_hours_in_api(answers, table);
  fault_of([&] {
    for (const Json row : answers.get(described)) {
      const auto hours = parse_integer(row[described.columns[1]].text());
      if (row[described.columns[0]].text() == "Recovery Period Hours" && hours)
        found.recovery_hours = std::min(*hours, found.recovery_hours.value_or(*hours));
    }
  });
}

void add_dropped_tables(Answers& answers, const ObjectId& schema, BeforeDrop& found) {
  fault_of([&] {
    std::set<std::string> names;
    for (const Json row : answers.get({"SHOW TABLES DROPPED IN " + schema.sql(), {"tablename"}}))
      names.insert(schema.full() + '.' + lowercase(row["tablename"].text()));
    found.recoverable.emplace(names.begin(), names.end());
  });
}

}  // namespace

std::string look_before_unity_drop(Answers& answers, InformationSchema& views, const Observed& object,
                                   bool has_api, BeforeDrop& found) {
  const ObjectId& name = object->name;
  std::string created_at;
  Together together;
  together.run([&] {
    const auto query = queries_for(name).creation;
    for (const Json row : query ? views.rows(*query, name) : Rows()) created_at = row["created"].text();
  });
  if (const auto* table = object.as<ObservedTable>()) {
    together.run([&] { add_recovery_period(answers, name, has_api, found); });
    together.run([&] {
      for (const InboundKey& key : keys_referring_to(views, *table)) {
        if (key.table != name) found.used_by.push_back(key.table.key());
      }
    });
  }
  if (name.form == NameForm::Schema) together.run([&] { add_dropped_tables(answers, name, found); });
  together.finish();
  return created_at;
}

}  // namespace delta_engine
