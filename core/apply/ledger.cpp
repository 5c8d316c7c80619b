#include "core/apply/ledger.h"

#include <fmt/format.h>

#include <utility>

#include "core/model/properties.h"
#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// Well below the 16 MiB that a statement may have.
constexpr std::size_t kLongestInsert = 2'000'000;

constexpr std::pair<std::string_view, std::string_view> kLedgerColumns[] = {
    {"apply_id", "STRING"},  {"written_at", "TIMESTAMP"}, {"who", "STRING"},
    {"commit_id", "STRING"}, {"ci_run", "STRING"},        {"expires_at", "TIMESTAMP"},
    {"object", "STRING"},    {"state", "STRING"},         {"statements", "ARRAY<STRING>"},
    {"applied", "INT"},      {"error", "STRING"},         {"version_before", "BIGINT"}};

std::string in_utc(std::string_view column) {
  return fmt::format("date_format(to_utc_timestamp({}, current_timezone()), 'yyyy-MM-dd HH:mm:ss') || ' UTC'",
                     column);
}

std::string expiry(const Ledger& ledger) {
  return fmt::format("expires_at = current_timestamp() + INTERVAL {} SECONDS", ledger.lease_seconds);
}

std::string update_lock(const Ledger& ledger, const std::string& values, const std::string& condition) {
  return fmt::format("UPDATE {} SET {} WHERE kind = 'lock' AND {}", ledger.table.sql(), values, condition);
}

std::string insert(const Ledger& ledger, std::string_view kind, const Strings& rows) {
  return fmt::format(
      "INSERT INTO {} ({}, kind) SELECT {}, current_timestamp(), current_user(), {}, {}, NULL, *, '{}' FROM "
      "VALUES {}",
      ledger.table.sql(), join(kLedgerColumns, ", ", [](const auto& column) { return column.first; }),
      sql_literal(ledger.id), sql_literal(ledger.commit), sql_literal(ledger.ci_run), kind, join(rows));
}

std::string row_of(const std::string& object, std::string_view state, const Strings& statements = {},
                   std::size_t applied = 0, const std::string& error = "",
                   std::optional<std::int64_t> version = std::nullopt) {
  return fmt::format("({}, {}, CAST(array({}) AS ARRAY<STRING>), {}, {}, CAST({} AS BIGINT))",
                     sql_literal(object), sql_literal(state), join(statements, ", ", sql_literal), applied,
                     sql_literal(error), version ? std::to_string(*version) : "NULL");
}

}  // namespace

std::string Ledger::create_schema() const {
  return "CREATE SCHEMA IF NOT EXISTS " + table.schema_name().sql();
}

// Partitioned, and without row-level concurrency, so that updates of the lock conflict with each other alone.
std::string Ledger::create() const {
  return fmt::format(
      "CREATE TABLE IF NOT EXISTS {} USING delta PARTITIONED BY (kind) COMMENT 'The lock and the history of "
      "delta-engine' TBLPROPERTIES ('{}'='1', '{}'='false') AS SELECT {}, 'lock' AS kind",
      table.sql(), kLedgerMark, kDeletionVectors, join(kLedgerColumns, ", ", [](const auto& column) {
        return fmt::format("CAST(NULL AS {}) AS {}", column.second, column.first);
      }));
}

std::string Ledger::holder() const {
  return fmt::format(
      "SELECT apply_id AS id, who, {} AS since, commit_id, ci_run, coalesce(unix_seconds(expires_at) - "
      "unix_seconds(current_timestamp()), 0) AS seconds_left FROM {} WHERE kind = 'lock'",
      in_utc("written_at"), table.sql());
}

std::string Ledger::take() const {
  return update_lock(*this,
                     fmt::format("apply_id = {}, written_at = current_timestamp(), who = current_user(), "
                                 "commit_id = {}, ci_run = {}, {}",
                                 sql_literal(id), sql_literal(commit), sql_literal(ci_run), expiry(*this)),
                     "(expires_at IS NULL OR expires_at <= current_timestamp())");
}

std::string Ledger::renew() const {
  return update_lock(*this, expiry(*this), "apply_id = " + sql_literal(id));
}
std::string Ledger::release() const {
  return update_lock(*this, "apply_id = NULL, expires_at = NULL", "apply_id = " + sql_literal(id));
}

Strings Ledger::record(const Report& report) const {
  const std::string_view kind = report.dry_run ? "start" : "end";
  Strings statements;
  Strings rows;
  std::size_t length = 0;
  for (const ObjectReport& object : report.objects) {
    if (report.dry_run ? object.statements.empty() || object.is_stopped()
                       : !object.has_changes() && !object.failed())
      continue;
    Strings sql = object.statements;
    if (!object.recovery.empty()) sql.emplace_back("-- To bring it back:");
    sql.insert(sql.end(), object.recovery.begin(), object.recovery.end());
    // A failure's message can quote a row.
    rows.push_back(row_of(
        object.name, report.dry_run ? "started" : name_in(kChangeStateNames, object.state(false)), sql,
        object.applied.value_or(0), join(object.failures, ", ", &Failure::code), object.version_before));
    length += rows.back().size();
    if (length < kLongestInsert) continue;
    statements.push_back(insert(*this, kind, std::exchange(rows, {})));
    length = 0;
  }
  if (rows.empty() && statements.empty() && !report.dry_run) rows.push_back(row_of("", "nothing to do"));
  if (!rows.empty()) statements.push_back(insert(*this, kind, rows));
  return statements;
}

std::string Ledger::record_refusal(const std::string& reason) const {
  return insert(*this, "end", {row_of("", "nothing was run", {}, 0, reason)});
}

std::string Ledger::history(const std::string& object, std::size_t limit) const {
  std::string pattern = "%.";
  for (const char character : object) {
    if (character == '%' || character == '_' || character == '\\') pattern += '\\';
    pattern += character == '*' ? '%' : character == '?' ? '_' : character;
  }
  // A rename is found under the former name too.
  const std::string filter = fmt::format(
      " AND exists(array(object, regexp_extract(replace(array_join(statements, ' '), '`', ''), "
      "'^ALTER TABLE (.*?) RENAME TO ', 1)), name -> '.' || name ILIKE {})",
      sql_literal(pattern));
  // Of an object's rows, the one from the end of the apply counts, if there is one.
  return fmt::format(
      "WITH found AS (SELECT *, row_number() OVER (PARTITION BY apply_id, object ORDER BY kind) AS place, "
      "min(written_at) OVER (PARTITION BY apply_id) AS began FROM {} WHERE kind <> 'lock'), "
      "ranked AS (SELECT *, dense_rank() OVER (ORDER BY began DESC, apply_id) AS age FROM found WHERE place "
      "= 1{}) "
      "SELECT to_json(sort_array(collect_list(struct(age, object, apply_id, {} AS at, who, commit_id, "
      "ci_run, state, statements, applied, error, version_before)))) AS entries FROM ranked WHERE age <= {}",
      table.sql(), object.empty() ? "" : filter, in_utc("began"), limit);
}

}  // namespace delta_engine
