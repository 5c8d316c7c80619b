#include "core/json/json.h"

#include <catch2/catch_test_macros.hpp>

#include "core/text/sql_tokens.h"

TEST_CASE("JSON is read with its escapes, and numbers as they are spelled") {
  const delta_engine::JsonDocument document(
      R"( { "a\u00e9" : [ "x\"\\", "😀", 1.10, -0, true, null, { } ] } )");
  std::vector<std::string_view> texts;
  for (const delta_engine::Json item : document.root()["aé"]) texts.push_back(item.text());
  CHECK(texts == std::vector<std::string_view>{"x\"\\", "😀", "1.10", "-0", "true", "", ""});
}

TEST_CASE("what is not JSON is refused") {
  for (const char* text : {"", "[1,]", "{\"a\"}", "{a:1}", "[1 2]", "01", "1.", "tru", "\"a", "\"a\\",
                           "\"\\q\"", "\"\n\"", "\"\xff\"", "[]]"}) {
    INFO(text);
    CHECK_THROWS_AS(delta_engine::JsonDocument(text), delta_engine::SyntaxError);
  }
}
