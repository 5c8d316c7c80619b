#include "core/json/json.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <nlohmann/json.hpp>

#include "core/text/sql_tokens.h"
#include "core/text/strings.h"

namespace delta_engine {
namespace {

constexpr Json::Node kMissingNode;

/// Receives nlohmann's SAX events.
class NodeCollector {
 public:
  NodeCollector(std::vector<Json::Node>& nodes, char* strings) : nodes_(nodes), free_(strings) {}

  bool null() { return add(Json::Kind::Null, {}); }
  bool boolean(bool value) { return add(Json::Kind::Boolean, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return add(Json::Kind::Number, keep(std::to_string(value))); }
  bool number_unsigned(std::uint64_t value) { return add(Json::Kind::Number, keep(std::to_string(value))); }
  bool number_float(double /*value*/, const std::string& text) { return add(Json::Kind::Number, keep(text)); }
  bool string(const std::string& text) { return add(Json::Kind::String, keep(text)); }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool key(const std::string& text) {
    key_ = keep(text);
    return true;
  }
  bool start_object(std::size_t /*size*/) { return open(Json::Kind::Object); }
  bool start_array(std::size_t /*size*/) { return open(Json::Kind::List); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  static bool parse_error(std::size_t position, const std::string& /*token*/, const std::exception& error) {
    if (has_text(error.what(), "surrogate")) throw SyntaxError("some text holds half of a surrogate pair");
    throw SyntaxError("it is not valid JSON at byte " + std::to_string(position));
  }

 private:
  std::string_view keep(const std::string& text) {
    const char* const start = free_;
    free_ = std::ranges::copy(text, free_).out;
    return {start, text.size()};
  }

  bool add(Json::Kind kind, std::string_view text) {
    nodes_.push_back({.key = key_, .text = text, .kind = kind});
    key_ = {};
    return true;
  }

  bool open(Json::Kind kind) {
    // The readers recurse, so depth is bounded here. A type of the greatest depth needs about 300.
    constexpr std::size_t kDeepest = 400;
    if (open_.size() == kDeepest) throw SyntaxError("it nests more than 400 levels deep");
    open_.push_back(nodes_.size());
    return add(kind, {});
  }

  bool close() {
    nodes_[open_.back()].span = static_cast<std::uint32_t>(nodes_.size() - open_.back());
    open_.pop_back();
    return true;
  }

  std::vector<Json::Node>& nodes_;
  char* free_;
  std::string_view key_;
  std::vector<std::size_t> open_;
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

// No decoded text is longer than its source, so the strings fit and never move.
JsonDocument::JsonDocument(std::string_view text) : strings_(text.size()) {
  constexpr std::size_t kUsualBytesPerValue = 14;
  nodes_.reserve(text.size() / kUsualBytesPerValue);
  NodeCollector collector(nodes_, strings_.data());
  auto input = nlohmann::detail::input_adapter(text.data(), text.data() + text.size());
  nlohmann::detail::parser<nlohmann::json, decltype(input)>(std::move(input)).sax_parse(&collector);
}

}  // namespace delta_engine
