#include <catch2/catch_test_macros.hpp>

#include "core/model/type_parser.h"

using namespace delta_engine;

namespace {

std::string respelled(std::string_view text, TypeStyle style = TypeStyle::Sql) {
  const ParsedType parsed = parse_type(text);
  return parsed.error.empty() ? spell(parsed.type, style) : parsed.error;
}

TypeChange change_of(std::string_view from, std::string_view to) {
  return classify_change(parse_type(from).type, parse_type(to).type);
}

}  // namespace

TEST_CASE("aliases, case and spaces do not matter") {
  CHECK(respelled(" Long ") == "BIGINT");
  CHECK(respelled("numeric") == "DECIMAL(10,0)");
  CHECK(respelled("dec ( 5 )") == "DECIMAL(5,0)");
  CHECK(respelled("map < string , array<real> >") == "MAP<STRING,ARRAY<FLOAT>>");
  CHECK(respelled("interval  day To second") == "INTERVAL DAY TO SECOND");
}

TEST_CASE("a struct keeps its fields' spelling, nullability and comments") {
  constexpr std::string_view kStruct = "struct<Id int not null, `a``b`: varchar(3) comment 'it\\'s'>";
  CHECK(respelled(kStruct) == "STRUCT<`Id`: INT NOT NULL, `a``b`: VARCHAR(3) COMMENT 'it\\'s'>");
  CHECK(respelled(kStruct, TypeStyle::Display) == "Struct<Id: Integer NOT NULL, a`b: Varchar(3)>");
}

TEST_CASE("a wrong type says what to write") {
  CHECK(respelled("strng") == "Unknown type 'strng'. Did you mean 'string'?");
  CHECK(respelled("array<datetime>") == "Unknown type 'datetime'. Did you mean 'timestamp'?");
  CHECK(has_text(respelled("int not null"), "nullable: false"));
  CHECK(has_text(respelled("varchar"), "needs a length"));
  CHECK(has_text(respelled("struct<a: int, A: int>"), "two fields"));
  for (const char* text : {"decimal(39)", "decimal(0)", "decimal(4,5)", "decimal(4,-1)"})
    CHECK(has_text(respelled(text), "out of range"));
}

TEST_CASE("a type cannot carry a clause") {
  for (const char* text :
       {"int default 1", "interval day comment 'x'", "geometry(1) x", "string collate `a b`", "int) --"}) {
    CHECK_FALSE(parse_type(text).error.empty());
  }
}

TEST_CASE("nesting has a limit") {
  std::string text;
  for (int depth = 0; depth < 100'000; ++depth) text += "array<";
  CHECK(has_text(parse_type(text).error, "100 levels"));
}

TEST_CASE("widening never loses a digit") {
  CHECK(change_of("tinyint", "smallint") == TypeChange::Widening);
  CHECK(change_of("int", "decimal(12,2)") == TypeChange::Widening);
  CHECK(change_of("int", "decimal(11,2)") == TypeChange::Other);
  CHECK(change_of("bigint", "decimal(19,0)") == TypeChange::Other);
  CHECK(change_of("bigint", "double") == TypeChange::Other);
  CHECK(change_of("int", "float") == TypeChange::Other);
  CHECK(change_of("decimal(5,2)", "decimal(5,3)") == TypeChange::Other);
  CHECK(change_of("varchar(3)", "varchar(4)") == TypeChange::Lengthening);
  CHECK(change_of("string", "varchar(4)") == TypeChange::Other);
}

TEST_CASE("a plain string stands for limited text and the table's collation") {
  const DataType string = parse_type("string").type;
  const DataType collated = parse_type("string collate utf8_lcase").type;
  CHECK(satisfies(parse_type("char(2)").type, string, ""));
  CHECK_FALSE(satisfies(string, parse_type("char(2)").type, ""));
  CHECK(satisfies(collated, string, "UTF8_LCASE"));
  CHECK_FALSE(satisfies(collated, string, ""));
  CHECK(satisfies(string, parse_type("string collate utf8_binary").type, ""));
}
