#include "core/json/json.h"

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>

#include "core/text/sql_tokens.h"
#include "core/text/strings.h"

namespace delta_engine {
namespace {

constexpr Json::Node kMissingNode;

// The readers recurse, so depth is bounded here. A described type of the greatest depth needs about 300.
constexpr int kDeepest = 400;

/// Finds where values begin and end, and leaves everything that needs decoding to nlohmann. Its own lexer
/// copies each byte twice, which took as long as the rest of a plan.
class Scanner {
 public:
  Scanner(std::string_view text, std::vector<Json::Node>& nodes, std::deque<std::string>& decoded)
      : text_(text), nodes_(nodes), decoded_(decoded) {}

  void document() {
    value({}, 0);
    skip_space();
    if (at_ != text_.size()) fail();
  }

 private:
  [[noreturn]] void fail() const { throw SyntaxError("it is not valid JSON at byte " + std::to_string(at_)); }

  void skip_space() {
    while (at_ < text_.size() &&
           (text_[at_] == ' ' || text_[at_] == '\n' || text_[at_] == '\r' || text_[at_] == '\t'))
      ++at_;
  }

  bool take(char mark) {
    // Requests are compact, so the mark is nearly always next.
    if (at_ < text_.size() && text_[at_] <= ' ') skip_space();
    if (at_ == text_.size() || text_[at_] != mark) return false;
    ++at_;
    return true;
  }

  void expect(char mark) {
    if (!take(mark)) fail();
  }

  void value(std::string_view key, int depth) {
    if (take('"')) {
      nodes_.push_back({key, string(), 1, Json::Kind::String});
    } else if (take('{')) {
      container(key, Json::Kind::Object, depth + 1);
    } else if (take('[')) {
      container(key, Json::Kind::List, depth + 1);
    } else {
      word(key);
    }
  }

  void container(std::string_view key, Json::Kind kind, int depth) {
    if (depth > kDeepest) throw SyntaxError("it nests more than 400 levels deep");
    const std::size_t place = nodes_.size();
    nodes_.push_back({.key = key, .kind = kind});
    const char closer = kind == Json::Kind::Object ? '}' : ']';
    if (take(closer)) return;
    do {
      value(kind == Json::Kind::Object ? member_key() : std::string_view(), depth);
    } while (take(','));
    expect(closer);
    nodes_[place].span = static_cast<std::uint32_t>(nodes_.size() - place);
  }

  std::string_view member_key() {
    expect('"');
    const std::string_view key = string();
    expect(':');
    return key;
  }

  /// Starts after the opening quote. Plain ASCII is a view of the text itself.
  std::string_view string() {
    const auto is_plain = [](unsigned char byte) {
      return byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
    };
    const std::size_t start = at_;
    at_ = static_cast<std::size_t>(std::find_if_not(text_.begin() + at_, text_.end(), is_plain) -
                                   text_.begin());
    if (at_ == text_.size() || text_[at_] != '"') return decode_string(start - 1);
    return {text_.data() + start, at_++ - start};
  }

  std::string_view decode_string(std::size_t quote) {
    while (at_ < text_.size() && text_[at_] != '"') at_ += text_[at_] == '\\' ? 2 : 1;
    if (at_ >= text_.size()) fail();
    const std::string_view literal = text_.substr(quote, ++at_ - quote);
    nlohmann::json parsed = nlohmann::json::parse(literal, nullptr, false);
    if (parsed.is_string()) return decoded_.emplace_back(std::move(parsed.get_ref<std::string&>()));
    if (!has_text(literal, "\\ud")) fail();
    throw SyntaxError("the text " + in_quotes(literal) + " holds half of a surrogate pair");
  }

  void word(std::string_view key) {
    const std::size_t end = std::min(text_.find_first_of(",]} \n\r\t", at_), text_.size());
    const std::string_view text = text_.substr(at_, end - at_);
    if (text == "null") {
      nodes_.push_back({.key = key, .kind = Json::Kind::Null});
    } else if (text == "true" || text == "false") {
      nodes_.push_back({key, text, 1, Json::Kind::Boolean});
    } else if (text.find_first_not_of("0123456789+-.eE") == std::string_view::npos &&
               nlohmann::json::accept(text)) {
      nodes_.push_back({key, text, 1, Json::Kind::Number});
    } else {
      fail();
    }
    at_ = end;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::vector<Json::Node>& nodes_;
  std::deque<std::string>& decoded_;
};

}  // namespace

Json::Json() : node_(&kMissingNode) {}

std::size_t Json::size() const {
  std::size_t count = 0;
  for (auto item = begin(); item != end(); ++item) ++count;
  return count;
}

Json Json::operator[](std::string_view key) const {
  for (const Json member : *this) {
    if (member.key() == key) return member;
  }
  return {};
}

bool Json::holds(Json other) const {
  return !std::less()(other.node_, node_) && std::less()(other.node_, node_ + node_->span);
}

JsonDocument::JsonDocument(std::string_view text) {
  constexpr std::size_t kUsualBytesPerValue = 12;
  nodes_.reserve(text.size() / kUsualBytesPerValue);
  Scanner(text, nodes_, decoded_).document();
}

}  // namespace delta_engine
