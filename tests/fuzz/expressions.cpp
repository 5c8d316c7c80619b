#include "core/model/expression.h"
#include "core/text/sql_tokens.h"
#include "tests/fuzz/require.h"

using namespace delta_engine;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text = as_text(data, size);
  mentioned_columns(text);
  require(tokenize(sql_literal(text)).size() == 1, "a literal is one token");
  require(tokenize(sql_literal(text)).front().value == text, "a literal reads back exactly");
  if (!expression_fault(text).empty()) return 0;

  const std::string sql = expression_sql(text);
  require(!has_text(sql, "${"), "nothing is left for Spark to substitute");
  require(same_expression(text, sql), "the compiled expression is the declared one");
  const std::string clause = "(" + sql + ") next";
  require(same_expression(text, "(" + sql + ")"), "outer parentheses make no difference");
  TokenCursor tokens(clause);
  tokens.skip();
  require(tokens.take("next") && tokens.done(), "an accepted expression stays inside its parentheses");
  return 0;
}
