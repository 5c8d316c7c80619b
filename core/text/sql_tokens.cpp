#include "core/text/sql_tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "core/text/strings.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

bool is_plain(char character) {
  return is_digit(character) || character == '_' || (character >= 'a' && character <= 'z') ||
         (character >= 'A' && character <= 'Z');
}

bool has_own_line(std::string_view text, std::size_t start, std::size_t length) {
  const std::size_t next = text.find_first_not_of(" \t", start + length);
  return (start == 0 || text[start - 1] == '\n') && (next == std::string_view::npos || text[next] == '\n');
}

class Lexer {
 public:
  explicit Lexer(std::string_view sql, TokenCursor::Source source = TokenCursor::Source::Fragment)
      : sql_(sql), in_script_(source == TokenCursor::Source::Script) {}

  Token next() {
    for (std::size_t more = 1; more > 0; at_ += more) {
      at_ = std::min(sql_.find_first_not_of(" \t\r\n\f\v", at_), sql_.size());
      more = wide_space(0);
    }
    const std::size_t start = at_;
    Token token = at_ == sql_.size() ? Token{} : scan();
    token.source = sql_.substr(start, at_ - start);
    if (token.kind == Token::Kind::Word || token.kind == Token::Kind::Number)
      token.value = lowercase(token.source);
    return token;
  }

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < sql_.size() ? sql_[at_ + ahead] : '\0'; }

  /// The length of a space beyond ASCII. Scripts that were pasted from a web page have them, and Spark takes
  /// them.
  std::size_t wide_space(std::size_t ahead) const {
    if (!in_script_ || static_cast<unsigned char>(peek(ahead)) < 0x80) return 0;
    const std::string_view rest = sql_.substr(at_ + ahead);
    std::size_t length = 0;
    next_code_point(rest, length);
    return is_blank(rest.substr(0, length)) ? length : 0;
  }

  bool in_word(std::size_t ahead = 0) const { return is_word_part(peek(ahead)) && wide_space(ahead) == 0; }

  Token scan() {
    using enum Token::Kind;
    const char first = peek();
    if (first == '`') return {QuotedName, quoted(false)};
    if (first == '\'' || first == '"') return {String, quoted(true)};
    if ((first == 'r' || first == 'R') && (peek(1) == '\'' || peek(1) == '"')) return {String, raw_string()};
    if (first == '-' && peek(1) == '-') {
      at_ = std::min(sql_.find_first_of("\r\n", at_), sql_.size());
      return {Comment};
    }
    if (first == '/' && peek(1) == '*') {
      bracketed_comment();
      return {Comment};
    }
    if (in_script_ && first == '$' && peek(1) == '$') {
      const std::size_t start = at_ + 2;
      at_ = closing("$$", start) + 2;
      return {String, std::string(sql_.substr(start, at_ - 2 - start))};
    }
    if (is_digit(first) && number()) return {Number};
    if (!is_word_part(first)) return {Symbol, std::string(1, sql_[at_++])};
    while (in_word()) ++at_;
    return {Word};
  }

  std::size_t closing(std::string_view mark, std::size_t from) const {
    const std::size_t found = sql_.find(mark, from);
    if (found == std::string_view::npos) throw SyntaxError(fmt::format("a closing {} is missing", mark));
    return found;
  }

  /// As in Spark, one may lie inside another, unless it is a hint.
  void bracketed_comment() {
    at_ += 2;
    for (std::size_t depth = 1; depth > 0;) {
      if (at_ >= sql_.size()) throw SyntaxError("a closing */ is missing");
      const bool opens = peek() == '/' && peek(1) == '*' && peek(2) != '+';
      const bool closes = peek() == '*' && peek(1) == '/';
      if (opens) ++depth;
      if (closes) --depth;
      at_ += opens || closes ? 2 : 1;
    }
  }

  /// Takes a number with its exponent and suffix. A name such as `2nd` is left alone.
  bool number() {
    std::size_t length = 0;
    while (is_digit(peek(length)) || peek(length) == '.') ++length;
    if (peek(length) == 'e' || peek(length) == 'E') {
      const std::size_t digits = length + (peek(length + 1) == '-' || peek(length + 1) == '+' ? 2 : 1);
      if (is_digit(peek(digits))) length = digits;
      while (is_digit(peek(length))) ++length;
    }
    const std::size_t suffix = length;
    while (in_word(length)) ++length;
    constexpr std::string_view kSuffixes[] = {"", "y", "s", "l", "f", "d", "bd"};
    if (!contains(kSuffixes, lowercase(sql_.substr(at_ + suffix, length - suffix)))) return false;
    at_ += length;
    return true;
  }

  std::string raw_string() {
    const std::size_t start = at_ + 2;
    at_ = closing(sql_.substr(at_ + 1, 1), start) + 1;
    return std::string(sql_.substr(start, at_ - 1 - start));
  }

  std::string quoted(bool has_escapes) {
    const char quote = sql_[at_++];
    std::string value;
    while (at_ < sql_.size()) {
      const char character = sql_[at_++];
      if (character == '\\' && has_escapes && at_ < sql_.size()) {
        unescape(value);
      } else if (character != quote) {
        value += character;
      } else if (peek() == quote) {
        value += sql_[at_++];
      } else {
        return value;
      }
    }
    throw SyntaxError(fmt::format("a closing {} is missing", quote));
  }

  /// Takes the rest of `\uXXXX`, of `\UXXXXXXXX`, or of an octal escape up to `\177`.
  std::optional<char32_t> numeric_escape() {
    const bool octal = peek() == '0' || peek() == '1';
    if (!octal && peek() != 'u' && peek() != 'U') return std::nullopt;
    const std::size_t hex_digits = peek() == 'u' ? 4 : 8;
    const std::size_t first = octal ? at_ : at_ + 1;
    const std::size_t end = first + (octal ? 3 : hex_digits);
    std::uint32_t code = 0;
    if (end > sql_.size() ||
        std::from_chars(sql_.data() + first, sql_.data() + end, code, octal ? 8 : 16).ptr !=
            sql_.data() + end)
      return std::nullopt;
    at_ = end;
    return code;
  }

  /// Joins the halves of a surrogate pair.
  char32_t whole_character(char32_t code) {
    if (code >> 10 == 0x36 && peek() == '\\') {
      const std::size_t backslash = at_++;
      const char32_t low = numeric_escape().value_or(0);
      if (low >> 10 == 0x37) return 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
      at_ = backslash;
    }
    return code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF) ? 0xFFFD : code;
  }

  void unescape(std::string& value) {
    if (const auto code = numeric_escape()) {
      append_code_point(value, whole_character(*code));
      return;
    }
    constexpr std::string_view kLetters = "0bnrtZ";
    constexpr std::string_view kMeanings("\0\b\n\r\t\x1A", kLetters.size());
    const char letter = sql_[at_++];
    if (letter == '%' || letter == '_') value += '\\';
    const std::size_t known = kLetters.find(letter);
    value += known == std::string_view::npos ? letter : kMeanings[known];
  }

  std::string_view sql_;
  bool in_script_;
  std::size_t at_ = 0;
};

}  // namespace

bool is_word_part(char character) {
  return is_plain(character) || static_cast<unsigned char>(character) >= 0x80;
}

std::string backticked(std::string_view name) {
  std::string quoted = "`";
  for (const char character : name) quoted.append(character == '`' ? 2 : 1, character);
  return quoted += '`';
}

std::string backticked_if_needed(std::string_view name) {
  const bool plain = !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, is_plain);
  return plain ? std::string(name) : backticked(name);
}

std::string sql_literal(std::string_view text) {
  std::string literal = "'";
  for (const char character : text) {
    if (character == '\\' || character == '\'' || (character == '{' && literal.back() == '$'))
      literal += '\\';
    literal += character;
  }
  return literal += '\'';
}

std::vector<Token> tokenize(std::string_view sql) {
  Lexer lexer(sql);
  std::vector<Token> tokens;
  for (Token token = lexer.next(); token.kind != Token::Kind::End; token = lexer.next()) {
    tokens.push_back(std::move(token));
  }
  return tokens;
}

std::vector<std::string_view> split_statements(std::string_view script) {
  std::vector<std::string_view> statements;
  Lexer lexer(script, TokenCursor::Source::Script);
  std::string_view rest = script;
  bool is_open = false;
  bool follows_create = false;
  try {
    for (Token token = lexer.next(); token.kind != Token::Kind::End; token = lexer.next()) {
      const auto start = static_cast<std::size_t>(token.source.data() - script.data());
      const bool ends = token.is(";") || (token.source == "GO" && has_own_line(script, start, 2));
      if (ends && is_open) statements.emplace_back(rest.data(), token.source.data());
      if (ends || (token.kind == Token::Kind::Comment && !is_open)) {
        is_open = false;
        rest = script.substr(start + token.source.size());
      } else if (!is_open) {
        is_open = true;
        rest = script.substr(start);
        if (token.is("begin")) {
          const Token second = Lexer(lexer).next();
          if (!second.is(";") && !second.is("transaction")) break;
        }
      } else if (token.is("procedure") && follows_create) {
        break;
      }
      follows_create = token.is("create") || token.is("replace");
    }
  } catch (const SyntaxError&) {
    is_open = true;
  }
  if (is_open) statements.push_back(trimmed(rest));
  return statements;
}

std::string without_comments(std::string_view sql) {
  std::string kept;
  const char* from = sql.data();
  for (const Token& token : tokenize(sql)) {
    if (token.kind != Token::Kind::Comment) continue;
    kept.append(from, token.source.data() - from) += ' ';
    from = token.source.data() + token.source.size();
  }
  return std::string(trimmed(kept.append(from, sql.data() + sql.size())));
}

TokenCursor::TokenCursor(std::string_view sql, Source source) : sql_(sql), source_(source) {
  Lexer lexer(sql, source);
  for (Token token = lexer.next(); token.kind != Token::Kind::End; token = lexer.next()) {
    if (token.kind != Token::Kind::Comment) tokens_.push_back(std::move(token));
  }
  tokens_.push_back({.source = sql.substr(sql.size())});
}

const Token& TokenCursor::next() {
  const Token& token = peek();
  if (!done()) ++at_;
  return token;
}

bool TokenCursor::sees(std::string_view phrase, std::size_t ahead) const {
  const std::size_t space = phrase.find(' ');
  return peek(ahead).is(phrase.substr(0, space)) &&
         (space == std::string_view::npos || sees(phrase.substr(space + 1), ahead + 1));
}

bool TokenCursor::take(std::string_view phrase) {
  if (!sees(phrase)) return false;
  at_ += 1 + static_cast<std::size_t>(std::ranges::count(phrase, ' '));
  return true;
}

void TokenCursor::expect(std::string_view phrase) {
  if (!take(phrase)) fail(in_quotes(source_ == Source::Script ? ascii_uppercase(phrase) : phrase));
}

std::string TokenCursor::take_name() {
  if (!peek().is_name()) fail("a name");
  return next().name();
}

std::vector<std::string> TokenCursor::take_parts() {
  Strings parts{take_name()};
  while (take(".")) parts.push_back(take_name());
  return parts;
}

std::string TokenCursor::take_text() {
  if (peek().kind != Token::Kind::String) fail("text in quotes");
  std::string text;
  while (peek().kind == Token::Kind::String) text += next().value;
  return text;
}

void TokenCursor::fail(std::string_view expected) const {
  std::string found = done() ? "the end" : in_quotes(peek().source);
  if (source_ == Source::Script && peek().kind == Token::Kind::String) found = "text in quotes";
  throw SyntaxError(fmt::format("expected {} but found {}", expected, found));
}

void TokenCursor::skip() {
  std::size_t depth = 0;
  while (true) {
    if (done()) fail("')'");
    const Token& token = next();
    if (token.is("(")) ++depth;
    if (token.is(")") && depth > 0) --depth;
    if (depth == 0) return;
  }
}

std::string_view TokenCursor::since(const Token& first) const {
  if (&first == &peek()) return {};
  const std::string_view last = tokens_[at_ - 1].source;
  const auto start = static_cast<std::size_t>(first.source.data() - sql_.data());
  const auto end = static_cast<std::size_t>(last.data() - sql_.data()) + last.size();
  return sql_.substr(start, end - start);
}

}  // namespace delta_engine
