#include "core/apply/settle.h"

#include <fmt/format.h>

#include "core/run/report.h"
#include "core/text/strings.h"

namespace delta_engine {
namespace {

constexpr std::size_t kMostTries = 5;
constexpr std::string_view kWithheld =
    "Its message is left out, as it may quote a row. No value is lost. Run plan --probe to count the rows at "
    "fault, mend them or the expression, and apply again.";

bool starts_with_any(std::string_view type, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return type.starts_with(start); });
}

/// Another writer committed first, so ours committed nothing.
bool is_lost_race(std::string_view type) {
  return starts_with_any(type, {"DELTA_CONCURRENT_", "DELTA_METADATA_CHANGED", "DELTA_PROTOCOL_CHANGED"});
}

std::size_t count_of(Json number) {
  return static_cast<std::size_t>(parse_integer(number.text()).value_or(0));
}
std::string on_one_line(Json lines) { return join(lines, "; ", &Json::text); }

struct Settled {
  /// `read` the object and ask again, or `send` the statement again.
  std::string_view next;
  std::size_t applied = 0;
  std::string warning;
  std::optional<std::string_view> failure;
  std::string message;
};

Settled failed(std::string_view type, std::string_view message) {
  return {.failure = type, .message = std::string(message)};
}

Settled ran(std::size_t applied, std::string warning) {
  return {.applied = applied, .warning = std::move(warning)};
}

Settled after_lost_answer(std::size_t number, std::string_view type, std::string_view message,
                          Json progress) {
  const std::string_view state = progress["state"].text();
  if (const std::size_t shown = count_of(progress["applied"]); shown >= number)
    return ran(shown,
               fmt::format("The answer to statement {} was lost ({}), but a new read shows that it ran.",
                           number, type));
  const std::string moved = on_one_line(progress["moved"]);
  std::string known = "A new read does not show it, but it may still be running.";
  if (state == "moved" && !moved.empty()) known = "A new read shows other changes: " + moved + ".";
  if (state == "unreadable")
    known = "The table was not read again: " + moved + (moved.ends_with('.') ? "" : ".");
  return failed("OUTCOME_UNKNOWN", fmt::format("The outcome is unknown, and delta-engine did not send the "
                                               "statement again. Plan again to see what is left.\n{}\n{}: {}",
                                               known, type, message));
}

Settled after_lost_race(std::size_t number, std::string_view type, std::string_view message, Json progress) {
  if (progress["state"].text() == "in sync")
    return ran(
        std::max(count_of(progress["total"]), number),
        fmt::format("Statement {} lost a race ({}) to a writer that left the table in sync.", number, type));
  const std::string moved = progress["state"].text() == "moved" ? on_one_line(progress["moved"]) : "";
  return failed(type, fmt::format("Conflict: another writer changed the table at the same time, so this "
                                  "statement changed nothing. Plan again.{}\n{}",
                                  moved.empty() ? "" : "\nWhat moved: " + moved + ".", message));
}

/// No type tells a rewritten column from one that waits, so only the table's notes can.
Settled after_claim(std::size_t number, Json progress) {
  if (!progress.given()) return {.next = "read"};
  for (const Json place : progress["upheld_claims"]) {
    if (count_of(place) + 1 == number) return {.applied = number};
  }
  return {.applied = number,
          .failure = "NOT_VERIFIED",
          .message =
              "A new read does not show that the rewrite is still to do, so it did not run: another apply "
              "may have "
              "made it. Apply again to clear up."};
}

Settled after_answer(Json request, Json answer, Json progress) {
  const std::size_t number = count_of(request["applied"]) + 1;
  if (answer["ok"].text() == "true")
    return request["purpose"].text() == name_in(kPurposeNames, Purpose::Claim) ? after_claim(number, progress)
                                                                               : Settled{.applied = number};
  const std::string_view type = answer["exceptionType"].text(), message = answer["message"].text();
  const bool may_quote_rows =
      enum_named<Purpose>(kPurposeNames, request["purpose"].text()).value_or(Purpose::Rows) == Purpose::Rows;
  if (answer["uncertain"].text() == "true") {
    if (!progress.given()) return {.next = "read"};
    // Spark gives some errors on a row no class, so they count as uncertain, and they quote the row.
    return after_lost_answer(number, type, may_quote_rows ? "(left out, as it may quote a row)" : message,
                             progress);
  }
  const bool optional = request["optional"].text() == "true";
  if (optional && starts_with_any(type, {"UNRESOLVED_COLUMN", "COLUMN_NOT_FOUND", "FIELD_NOT_FOUND"}))
    return ran(number, fmt::format("Statement {} was passed over, as its column is not there.", number));
  if (!is_lost_race(type))
    return failed(type, may_quote_rows && !stops_before_the_statement(type) ? kWithheld : message);
  // These writers changed only rows, so the statement still fits the table.
  if (starts_with_any(type, {"DELTA_CONCURRENT_APPEND", "DELTA_CONCURRENT_DELETE"})) {
    if (optional)
      return ran(number,
                 fmt::format("Statement {} lost a race to a writer, so a later one did its work.", number));
    if (request["repeatable"].text() == "true" && count_of(request["tries"]) < kMostTries)
      return {.next = "send"};
  }
  return progress.given() ? after_lost_race(number, type, message, progress) : Settled{.next = "read"};
}

Settled after_last_statement(Json progress, bool cancelled) {
  if (progress["state"].text() == "in sync") return {};
  if (progress["state"].text() != "unreadable")
    return failed("NOT_IN_SYNC", "The table is not in sync. Plan again to see why.\nStill to do: " +
                                     on_one_line(progress["remaining"]));
  if (cancelled)
    return {.warning = "Every statement ran, but the run was cancelled before the table was read again."};
  return failed("NOT_VERIFIED", "The table could not be read again. Plan again to check it.\n" +
                                    on_one_line(progress["moved"]));
}

}  // namespace

bool stops_before_the_statement(std::string_view type) {
  constexpr std::string_view kTypes[] = {"CANCELLED", "LOCK_LOST", "CONNECTION_FAILED", "SIGN_IN_FAILED",
                                         "ConfigurationError"};
  return contains(kTypes, type);
}

void settle(Json request, JsonWriter& json) {
  const Json answer = request["answer"], progress = request["progress"];
  const Settled settled = answer.given()
                              ? after_answer(request, answer, progress)
                              : after_last_statement(progress, request["cancelled"].text() == "true");
  json.object([&] {
    json.optional("next", settled.next);
    json.key("applied").count(std::max(settled.applied, count_of(request["applied"])));
    json.optional("warning", settled.warning);
    if (!settled.failure) return;
    json.key("failure").object([&] {
      json.key("exception_type").text(*settled.failure);
      json.key("message").text(settled.message);
    });
  });
}

void ledger_error(Json request, JsonWriter& json) {
  const std::string_view type = request["type"].text();
  // A ledger is created only if it is not there, so one that is in the way was made at the same moment.
  const bool raced =
      is_lost_race(type) || has_text(type, "ALREADY_EXISTS") || has_text(type, "NON_EMPTY_LOCATION");
  const bool missing = starts_with_any(type, {"TABLE_OR_VIEW_NOT_FOUND", "SCHEMA_NOT_FOUND"});
  const bool denied = has_text(type, "PERMISSION") || has_text(type, "PRIVILEGE");
  json.text(raced ? "lost race" : missing ? "missing" : denied ? "denied" : "refused");
}

}  // namespace delta_engine
