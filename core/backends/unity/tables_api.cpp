#include "core/backends/unity/tables_api.h"

#include <fmt/format.h>

#include <cctype>

#include "core/backends/unity/key_clause.h"
#include "core/text/sql_tokens.h"

namespace delta_engine {
namespace {

Request table_info(const ObjectId& name, bool retry) {
  const std::string_view kind = traits_of(kind_of(name)).list;
  return {.text = fmt::format("/api/2.1/unity-catalog/{}/{}", kind, url_encoded(name.full())),
          .table = !name.is_relation() ? "" : name.full(),
          .kind = Request::Kind::Rest,
          .retry = retry};
}

/// Neither the table nor, behind some proxies, the API itself is there.
bool is_not_there(const ReadFault& fault) {
  constexpr int kStatuses[] = {400, 404, 405, 501};
  return contains(kStatuses, fault.status);
}

void add_listed_options(Json key, ObservedTable& table) {
  constexpr std::string_view kKnown[] = {"name",           "child_columns", "parent_table",
                                         "parent_columns", "rely",          "timeseries_columns"};
  KeyClause clause{.rely = key["rely"].text() == "true"};
  for (const Json name : key["timeseries_columns"]) clause.timeseries.emplace_back(std::string(name.text()));
  Strings others;
  for (const Json member : key) {
    const bool is_set = member.size() > 0 || (!member.text().empty() && member.text() != "false");
    if (member.given() && is_set && !contains(kKnown, member.key())) others.emplace_back(member.key());
  }
  clause.other_options = join(others, " ");
  add_key_options(Identifier(std::string(key["name"].text())), clause, table);
}

}  // namespace

std::string url_encoded(std::string_view text) {
  std::string encoded;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    const bool is_plain = std::isalnum(byte) != 0 || has_text("-_.~", {&character, 1});
    encoded += is_plain ? std::string(1, character) : fmt::format("%{:02X}", static_cast<int>(byte));
  }
  return encoded;
}

bool might_exist(Answers& answers, const ObjectId& name) {
  const auto fault = fault_of([&] { answers.get(table_info(name, false)); });
  return !fault || !is_not_there(*fault);
}

void read_schema_location(Answers& answers, ObservedContainer& schema) {
  fault_of([&] {
    try {
      const JsonDocument info(answers.get(table_info(schema.name, true)).text());
      if (!info.root()["name"].given()) return;
      schema.location = info.root()["storage_root"].text();
      schema.unread.remove(Lookup::Location);
    } catch (const SyntaxError&) {
      return;
    }
  });
}

std::optional<std::int64_t> recovery_hours_in_api(Answers& answers, const ObjectId& table) {
  constexpr std::int64_t kUsualHours = std::int64_t{7} * 24;
  try {
    for (const ObjectId& parent : table.parents()) {
      const JsonDocument info(answers.get(table_info(parent, true)).text());
      if (!info.root()["name"].given()) return std::nullopt;
      if (const Json hours = info.root()["custom_max_retention_hours"]; hours.given())
        return parse_integer(hours.text());
    }
    return kUsualHours;
  } catch (const SyntaxError&) {
    return std::nullopt;
  } catch (const ReadFault&) {
    return std::nullopt;
  }
}

std::string definition_in_api(Answers& answers, const ObjectId& name) {
  std::string sql;
  fault_of([&] {
    try {
      const JsonDocument info(answers.get(table_info(name, true)).text());
      sql = info.root()[name.is_relation() ? "view_definition" : "routine_definition"].text();
    } catch (const SyntaxError&) {
      return;
    }
  });
  return sql;
}

bool read_key_options(Answers& answers, ObservedTable& table) {
  try {
    const JsonDocument info(answers.get(table_info(table.name, true)).text());
    for (const Json constraint : info.root()["table_constraints"]) {
      for (const Json key : constraint) add_listed_options(key, table);
    }
    return true;
  } catch (const SyntaxError&) {
    return false;
  } catch (ReadFault& fault) {
    const bool is_closed =
        fault.status == 403 || fault.type == "REDIRECTED" || fault.type == "INVALID_RESPONSE";
    if (is_closed || is_not_there(fault)) return false;
    fault.message = "Cannot read RELY: " + fault.message;
    throw;
  }
}

}  // namespace delta_engine
