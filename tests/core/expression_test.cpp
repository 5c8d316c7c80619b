#include "core/model/expression.h"

#include <catch2/catch_test_macros.hpp>

#include "core/model/properties.h"

using namespace delta_engine;

TEST_CASE("one expression is accepted") {
  for (const char* text :
       {"0", "-1.5e3", ".5", "'a;b)--'", "current_timestamp()", "NULL", "a is not null and b not in (1, 2)",
        "date '2020-01-01' + interval 1 day", "case when a then 1 else 2 end", "x not between 1 and 2",
        "a.b[0]::string rlike r'\\d'", "a is not distinct from b", "comment <> ''", "interval > 0",
        "forall(a, x -> x > 0)", "now() - interval '1' day", "a <=> !b"}) {
    INFO(text);
    CHECK(expression_fault(text).empty());
  }
}

TEST_CASE("an expression cannot end its clause or carry another") {
  for (const char* text : {"", "1) OR (1", "1; DROP TABLE t", "1, b INT", "1 -- x", "1 /* x */", "'open",
                           "(1", "(1]", "0 NOT NULL", "0 COMMENT 'x'", "'a' COMMENT 'x'", "1 + COMMENT 'x'",
                           "0 MASK f", "${env:HOME}", "`${x}` > 0", "a +"}) {
    INFO(text);
    CHECK_FALSE(expression_fault(text).empty());
  }
}

TEST_CASE("the platform's re-spelling is no difference") {
  CHECK(same_expression("f(a.b)>=-1 AND `c`='x'", "( F ( a . b ) >= - 1 and c = \"x\" )"));
  CHECK(same_expression("a = 'it''s'", "a = 'it\\'s'"));
  CHECK_FALSE(same_expression("a = 'x'", "a = 'X'"));
  CHECK_FALSE(same_expression("a = 'x y'", "a = 'x  y'"));
  CHECK_FALSE(same_expression("(a) + (b)", "a) + (b"));
  CHECK_FALSE(same_expression("a = 'b'", "a = b"));
}

TEST_CASE("strings in an expression are made safe") {
  CHECK(expression_sql(" a = 'it''s' or b = '${x}' or c = '\\d' ") ==
        R"(a = 'it\'s' or b = '$\{x}' or c = '\d')");
}

TEST_CASE("a rewritten string stays apart from its neighbours") {
  CHECK(expression_sql(R"('a'"b""c"'d')") == R"('a' 'b"c' 'd')");
}

TEST_CASE("a word that lost its quotes is told from one that is a value") {
  CHECK(is_bare_name("new"));
  for (const char* text : {"'new'", "NULL", "Current_Date", "now()", "1"}) CHECK_FALSE(is_bare_name(text));
}

TEST_CASE("functions, types and units are no columns") {
  const auto paths =
      mentioned_columns("cast(`a b`.c as date) > date '2020-01-01' + interval 1 day + year(d[0].e)");
  CHECK(join(paths, " ", dotted) == "a b.c d");
}

TEST_CASE("properties compare by meaning where the key is known") {
  CHECK(property_satisfied(kChangeDataFeed, "True", "true"));
  CHECK(property_satisfied(kLogRetention, "interval 1 week", "INTERVAL 6 days 24 hours"));
  CHECK(property_satisfied(kMinWriterVersion, "7", "5"));
  CHECK_FALSE(property_satisfied(kLogRetention, "interval 1 week", "interval 8 days"));
  CHECK_FALSE(property_satisfied("team.flag", "True", "true"));
}

TEST_CASE("a near miss of a known property is a fault") {
  CHECK(has_text(property_key_fault("delta.appendonly"), "'delta.appendOnly'"));
  CHECK(has_text(property_key_fault("enableChangeDataFeed"), "'delta.enableChangeDataFeed'"));
  CHECK(property_key_fault("delta.enableIcebergCompatV4").empty());
  CHECK(property_key_fault("team.owner").empty());
}
