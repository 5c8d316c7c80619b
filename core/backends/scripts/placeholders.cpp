#include "core/backends/scripts/placeholders.h"

#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine::scripts {
namespace {

constexpr std::size_t kLongest = 200;

struct Style {
  /// Where it cannot be taken for SQL or for a user's text. Each takes in those after it.
  enum Reach : std::uint8_t { Quotes, QuotedNames, Unquoted, Names };

  std::string_view open, close;
  Reach reach;
  /// What it may hold besides letters, digits and `_`.
  std::string_view signs;
};

constexpr Style kStyles[] = {{"{{", "}}", Style::Quotes, " .-[]()'\",|~+=/:"},
                             {"#{", "}#", Style::Quotes, ".-"},
                             {"#{", "}", Style::Quotes, ".-"},
                             {"&{", "}", Style::Quotes},
                             {"{", "}", Style::Quotes, ".-[]'\""},
                             {"$(", ")", Style::Quotes},
                             {"%(", ")s", Style::Quotes},
                             {"<<", ">>", Style::Names, " .-"},
                             {"<", ">", Style::QuotedNames, "-"},
                             {"<", ">", Style::Names, " .-"},
                             {"$", "$", Style::QuotedNames},
                             {"$", "", Style::QuotedNames},
                             {"@", "@", Style::Unquoted},
                             {"@", "", Style::Unquoted},
                             {":", "", Style::Unquoted},
                             {"&", "", Style::Names},
                             {"%", "%", Style::Names},
                             {"__", "__", Style::Names}};

constexpr std::string_view kBeforeNames[] = {
    "table", "exists", "catalog", "schema", "database", "namespace", "view",   "function",   "use",
    "on",    "to",     "from",    "join",   "into",     "mask",      "filter", "references", "clone"};
constexpr std::string_view kBeforeValues[] = {"location", "default", "comment", "is",   "like", "select",
                                              "return",   "and",     "or",      "when", "then", "else",
                                              "(",        ",",       "=",       "|",    "<",    ">"};
constexpr std::string_view kFilters[] = {"default", "lower", "upper", "trim"};
constexpr std::string_view kBlocks[] = {"if",   "for",   "range",  "with", "macro",
                                        "call", "block", "filter", "raw"};

bool is_in(std::string_view signs, char character) { return signs.find(character) != kNowhere; }
bool is_plain(char character) {
  return is_word_part(character) && static_cast<unsigned char>(character) < 0x80;
}
std::string_view tail_of(std::string_view text) {
  return text.substr(text.size() - std::min(text.size(), kLongest));
}

/// The last word or sign, in lower case.
std::string last_token(std::string_view text) {
  text = trimmed(tail_of(text));
  std::size_t start = text.size();
  while (start > 0 && is_word_part(text[start - 1])) --start;
  return lowercase(text.substr(start == text.size() && start > 0 ? start - 1 : start));
}

/// What comes before the name that has been begun.
std::string lead_of(std::string_view text) {
  text = tail_of(text);
  while (!text.empty() && (is_word_part(text.back()) || is_in("`.${}", text.back()))) text.remove_suffix(1);
  return last_token(text);
}

/// The words of a template's expression, up to its first comma.
Strings words_of(std::string_view expression) {
  Strings words(1);
  for (const char character : expression.substr(0, expression.find(','))) {
    if (is_plain(character) || (is_in(".-", character) && !words.back().empty())) {
      words.back() += character;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

/// `var('env') | lower` is `env`, and `config['env']` is `config_env`.
std::string variable_for(std::string_view expression) {
  std::string name;
  for (const std::string& word : words_of(expression)) {
    if (!name.empty() && contains(kFilters, word)) break;
    if (!word.empty() && word != "var" && word != "env_var") name += (name.empty() ? "" : "_") + word;
  }
  return name.empty() || is_digit(name[0]) ? "" : name;
}

/// The length of the placeholder that the text starts with, or 0.
std::size_t length_of(const Style& style, std::string_view text) {
  if (!text.starts_with(style.open)) return 0;
  std::size_t end = style.open.size();
  const auto closes = [&] { return !style.close.empty() && text.substr(end).starts_with(style.close); };
  while (end < std::min(text.size(), kLongest) && !closes() &&
         (is_plain(text[end]) || is_in(style.signs, text[end])))
    ++end;
  const std::string_view inside = text.substr(style.open.size(), end - style.open.size());
  if (inside.empty() || (style.open != "{{" && !is_plain(inside[0])) ||
      (style.open == "__" && ascii_uppercase(inside) != inside))
    return 0;
  return style.close.empty() || closes() ? end + style.close.size() : 0;
}

}  // namespace

void Placeholders::replace(std::size_t length, std::string_view with) {
  const std::string_view taken = rest_.substr(0, length);
  done_.append(with).append(static_cast<std::size_t>(std::ranges::count(taken, '\n')), '\n');
  rest_.remove_prefix(taken.size());
}

/// A comment or a statement of Jinja or of Go's templates.
bool Placeholders::take_tag() {
  const std::string_view open = rest_.substr(0, 2);
  if (open != "{#" && open != "{%" && open != "{{") return false;
  const std::size_t end = open == "{{" ? rest_.substr(0, kLongest).find("}}")
                                       : std::min(rest_.find(open == "{#" ? "#}" : "%}", 2), rest_.size());
  if (end == kNowhere) return false;
  const std::string_view tag = rest_.substr(2, end - 2);
  const Strings words = words_of(tag);
  const bool ends = words[0] == "end" || (open == "{%" && words[0].starts_with("end"));
  const bool sets = words[0] == "set" && words.size() > 1 && has_text(tag, "=");
  const bool opens = contains(kBlocks, words[0]) || (words[0] == "set" && !sets);
  const bool goes_on = words[0] == "else" || words[0] == "elif";
  if (open == "{{" && !ends && !goes_on && !(opens && words.size() > 2)) return false;
  if (open == "{#" && end < rest_.size()) {
    replace(end + 2, " ");
  } else if (sets) {
    const auto parts = split(tag, has_text(tag, "'") ? '\'' : '"');
    set_.erase(words[1]);
    if (blocks_ == 0 && parts.size() == 3 && trimmed(parts[0]).ends_with('=') &&
        words_of(parts[2])[0].empty() && !has_text(parts[1], "\n"))
      set_[words[1]] = parts[1];
    replace(end + 2, " ");
  } else {
    if (opens) ++blocks_;
    if (ends && blocks_ > 0) --blocks_;
    // Any other, such as `include`, stands for SQL that is not here.
    replace(end + 2, opens || ends || goes_on ? std::string(kTemplateLogic)
                                              : " ?" + std::string(kTemplateLogic) + ";");
  }
  return true;
}

bool Placeholders::take_placeholder() {
  const char before = done_.empty() ? ' ' : done_.back();
  for (const Style& style : kStyles) {
    const std::size_t length = length_of(style, rest_);
    if (length == 0) continue;
    const std::string name =
        variable_for(rest_.substr(style.open.size(), length - style.open.size() - style.close.size()));
    const std::string sign(style.open);
    const std::string_view outside = std::string_view(done_).substr(0, quote_ == 0 ? kNowhere : quote_start_);
    const std::string lead = lead_of(outside);
    const bool is_text = quote_ != 0 && quote_ != '`';
    const bool is_name = is_text ? lead == "location" || lead == "catalog" || lead == "to" ||
                                       lowercase(tail_of(outside)).ends_with("identifier(")
                                 : contains(kBeforeNames, lead);
    const bool is_glued = is_word_part(before) || is_in("}`)]:", before);
    const std::string last = last_token(done_);
    // These are SQL or text: `$\{a}`, `\p{L}`, `t@v1`, `json:field`, `a<<b>>c` and `ARRAY<INT>`.
    if (name.empty() || before == '\\' || std::string_view(done_).ends_with("\\p") ||
        (is_in("@:&", sign[0]) && is_glued) || (sign == "__" && is_word_part(before) && before != '_') ||
        (sign == ":" && (quote_ != 0 || (!is_name && !contains(kBeforeValues, lead)))) ||
        (sign[0] == '<' && (before == '<' || last == "array" || last == "map" || last == "struct")))
      continue;
    if (quote_ == 0) {
      // `ON a<b AND c>d` and `ON a&b` have no placeholder.
      const bool is_sure =
          (is_name && (!is_glued || before == '_')) || (met_.contains(sign) && met_.contains(name));
      if (style.reach == Style::Names && !is_sure) continue;
      met_.insert(sign);
      met_.insert(name);
    } else {
      const bool is_known = met_.contains(name) || variables_.has_value(name);
      const bool is_prose = (lead == "comment" || lead == "is") && sign != "{{";
      const bool is_used = met_.contains(sign) && (is_known || (style.reach == Style::Quotes && !is_prose));
      if (!is_used &&
          !(is_name && style.reach <= Style::QuotedNames && (sign != "$" || !is_glued || before == '_')) &&
          !(sign == "$" && widgets_.contains(name)))
        continue;
    }
    const auto value = set_.find(name);
    const std::string variable = value == set_.end() ? "${" + name + "}" : value->second;
    // A parameter is a value, unless it is where only a name can be.
    replace(length, sign == ":" && !is_name ? "'" + variable + "'" : variable);
    return true;
  }
  return false;
}

std::string Placeholders::respelt(std::string_view sql) {
  rest_ = sql;
  done_.clear();
  quote_ = 0;
  bool has_escapes = false;
  while (!rest_.empty()) {
    const char first = rest_[0];
    std::size_t length = 1;
    const auto through = [&](std::string_view end) {
      return std::min(rest_.find(end, 2), rest_.size()) + end.size();
    };
    if (rest_.starts_with("${")) {
      length = 2;
    } else if (quote_ == 0 && rest_.starts_with("--")) {
      length = through("\n");
    } else if (quote_ == 0 && (rest_.starts_with("/*") || rest_.starts_with("$$"))) {
      length = through(first == '$' ? "$$" : "*/");
    } else if (is_in("{#&$%<@:_", first) && ((quote_ == 0 && take_tag()) || take_placeholder())) {
      continue;
    } else if (quote_ != 0) {
      if (first == '\\' && has_escapes) length = 2;
      if (first == quote_) quote_ = 0;
    } else if (is_in("'\"`", first)) {
      quote_ = first;
      quote_start_ = done_.size();
      has_escapes = first != '`' && !(last_token(done_) == "r" && is_word_part(done_.back()));
    } else if (first == ';' && blocks_ > 0) {
      done_ += kTemplateLogic;
    }
    done_ += rest_.substr(0, length);
    rest_.remove_prefix(std::min(length, rest_.size()));
  }
  return done_;
}

std::string with_sql_filled(std::string_view statement, const Variables& variables, std::string& unset) {
  if (variables.names_in(statement).empty()) return std::string(statement);
  TokenCursor sql(statement, TokenCursor::Source::Script);
  const bool is_grant = sql.sees("grant") || sql.sees("revoke");
  const bool defines = is_grant || sql.sees("create") || sql.sees("alter") || sql.sees("replace") ||
                       sql.sees("comment") || !variables.names_in(sql.peek().source).empty();
  std::string result, before;
  const char* kept = statement.data();
  bool is_view = false, lists_names = false;
  // A query keeps its variables.
  while (defines && !sql.done() && !sql.sees("return") && !(is_view && sql.sees("as")) &&
         (is_grant || !sql.sees("from"))) {
    if (sql.take("identifier")) {
      if (sql.sees("(")) sql.skip();
      before.clear();
      continue;
    }
    const Token& token = sql.next();
    is_view = is_view || token.is("view");
    lists_names = lists_names || (is_grant && (token.is("to") || token.is("from")));
    const bool is_name =
        lists_names || before == "." || before == "like" || sql.sees(".") || contains(kBeforeNames, before);
    before = token.value;
    if (token.kind != Token::Kind::Word) continue;
    const std::string value = variables.filled(token.source);
    if (is_name && !value.empty() && value.find_first_of("`',(") == kNowhere) continue;
    if (const Strings names = variables.names_in(value); unset.empty() && !names.empty()) unset = names[0];
    result.append(kept, token.source.data() - kept);
    // Its lines are joined, so that errors are on the script's own.
    result += has_text(value, "\n") ? join(split(without_comments(value), '\n'), " ") : value;
    kept = token.source.data() + token.source.size();
  }
  return result.append(kept, statement.data() + statement.size() - kept);
}

}  // namespace delta_engine::scripts
