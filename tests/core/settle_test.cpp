#include "tests/core/request.h"

namespace {

/// About an object's third statement.
json settled(const char* type, const std::string& more) {
  json request = {{"command", "settle"},
                  {"applied", 2},
                  {"tries", 1},
                  {"answer", {{"ok", false}, {"exceptionType", type}, {"message", "Ada"}}}};
  request.merge_patch(json::parse(more));
  return result_of(request);
}

bool keeps_message(const char* type, const std::string& more) {
  return settled(type, more).at("failure").at("message").get<std::string>().ends_with("Ada");
}

}  // namespace

TEST_CASE("an error's message is kept only if it cannot quote a row") {
  for (const char* more : {"{}", R"({"purpose": "rows"})", R"({"purpose": "unheard of"})"})
    CHECK_FALSE(keeps_message("CAST_INVALID_INPUT", more));
  for (const char* more : {R"({"purpose": "change"})", R"({"purpose": "note"})"})
    CHECK(keeps_message("PERMISSION_DENIED", more));
  for (const char* type : {"LOCK_LOST", "CANCELLED", "SIGN_IN_FAILED"})
    CHECK(keeps_message(type, R"({"purpose": "rows"})"));
}

TEST_CASE("only a repeatable statement that lost to a writer of rows is sent again") {
  CHECK(settled("DELTA_CONCURRENT_DELETE_READ", R"({"repeatable": true})")["next"] == "send");
  CHECK(settled("DELTA_CONCURRENT_APPEND", R"({"repeatable": true, "tries": 5})")["next"] == "read");
  CHECK(settled("DELTA_CONCURRENT_APPEND", "{}")["next"] == "read");
  CHECK(settled("DELTA_METADATA_CHANGED", R"({"repeatable": true, "optional": true})")["next"] == "read");
  CHECK(settled("DELTA_CONCURRENT_APPEND",
                R"({"repeatable": true, "answer": {"uncertain": true}})")["next"] == "read");
}

TEST_CASE("a lost answer counts as far as a new read shows, and otherwise says what the read found") {
  const auto lost = [](const std::string& standing) {
    return settled("TIMEOUT",
                   R"({"purpose": "change", "answer": {"uncertain": true}, "progress": )" + standing + "}");
  };
  CHECK(lost(R"({"state": "partial", "applied": 4, "total": 5})")["applied"] == 4);
  const auto finding = [&](const std::string& standing) {
    const json result = lost(standing);
    CHECK(result["applied"] == 2);
    const std::string message = result["failure"]["message"];
    return message.substr(message.find('\n') + 1);
  };
  CHECK(finding(R"({"state": "moved", "moved": ["a", "b"]})") ==
        "A new read shows other changes: a; b.\nTIMEOUT: Ada");
  CHECK(finding(R"({"state": "unreadable", "moved": ["Gone."]})") ==
        "The table was not read again: Gone.\nTIMEOUT: Ada");
}

TEST_CASE("a ledger loses the races that a table does, and those to create it") {
  const auto meaning = [](const char* type) {
    return result_of({{"command", "ledger_error"}, {"type", type}});
  };
  for (const char* type : {"DELTA_CONCURRENT_APPEND", "DELTA_PROTOCOL_CHANGED", "SCHEMA_ALREADY_EXISTS",
                           "DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION"})
    CHECK(meaning(type) == "lost race");
  CHECK(meaning("SCHEMA_NOT_FOUND") == "missing");
  CHECK(meaning("PERMISSION_DENIED") == "denied");
  CHECK(meaning("DELTA_NOT_NULL_CONSTRAINT_VIOLATED") == "refused");
}

TEST_CASE("another target's catalogs are those that it lists, or else its values, but never our own") {
  CHECK(result_of(
            json::parse(R"({"command": "environment", "own": {"values": [null, "Dev", "shared"]}, "others": [
    {"catalogs": ["PROD", {"message": "not set"}], "values": ["bucket"]}, {"values": ["test", "prod", "SHARED"]}],
    "declared": ["dev", "prod", "test", "shared", "bucket"]})")) ==
        json::parse(R"({"elsewhere": ["prod", "test"]})"));
}
