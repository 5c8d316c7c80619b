#include "core/json/reader.h"

#include <fmt/format.h>

#include "core/text/unicode.h"

namespace delta_engine {
namespace {

constexpr std::size_t kMostProblems = 1000;

JsonPath path_between(Json root, Json target) {
  JsonPath path;
  while (root != target && root.holds(target)) {
    auto child = root.begin();
    std::size_t index = 0;
    for (; !(*child).holds(target); ++child) ++index;
    path.push_back(root.kind() == Json::Kind::List ? JsonStep(index) : JsonStep(std::string((*child).key())));
    root = *child;
  }
  return path;
}

std::string kind_in_words(Json value) {
  if (value.kind() == Json::Kind::List) return "a list";
  if (value.kind() == Json::Kind::Object) return "a mapping";
  return value.given() ? in_quotes(value.text()) : "nothing";
}

}  // namespace

void JsonReader::fail(Json at, std::string message, const JsonPath& further) {
  problems_.push_back({document_, below(path_between(root_, at), further), std::move(message)});
  if (problems_.size() < kMostProblems) return;
  problems_.push_back({document_, {}, "Reading stopped after 1,000 problems. Mend these and run again."});
  finish();
}

void JsonReader::wrong_kind(Json value, std::string_view expected) {
  fail(value, fmt::format("Expected {} but found {}.", expected, kind_in_words(value)));
}

std::optional<std::size_t> JsonReader::other_spelling(Json member, Words keys, UnknownKeys unknown) {
  const auto meant = closest(member.key(), keys, unknown == UnknownKeys::Refuse ? 3 : 1);
  const bool same_word = meant && squeezed(*meant) == squeezed(member.key());
  if (!same_word && (meant || unknown == UnknownKeys::Refuse)) {
    fail(member,
         fmt::format("{} {}.{}", kUnknownKey, in_quotes(member.key()), hint_among(member.key(), keys)));
  }
  // A slip is read as the key that was meant, so that it causes no further problems.
  return meant ? enum_named<std::size_t>(keys, *meant) : std::nullopt;
}

void JsonReader::match_members(Json object, Words keys, std::span<Json> found, std::size_t required,
                               UnknownKeys unknown) {
  if (object.kind() != Json::Kind::Object) {
    if (object.given() || required > 0)
      wrong_kind(object, "a mapping with keys such as " + in_quotes(keys.front()));
    return;
  }
  for (const Json member : object) {
    auto slot = enum_named<std::size_t>(keys, member.key());
    if (!slot) slot = other_spelling(member, keys, unknown);
    if (!slot) continue;
    Json& place = found[*slot];
    if (!place.missing() && squeezed(place.key()) == squeezed(member.key())) {
      fail(member,
           fmt::format("{} repeats {}. Keep one of them.", in_quotes(member.key()), in_quotes(place.key())));
    } else if (place.missing() || member.key() == keys[*slot]) {
      place = member;
    }
  }
  for (std::size_t slot = 0; slot < required; ++slot) require(object, found[slot], keys[slot]);
}

Members JsonReader::members_by_key(Json object, Words keys, std::size_t required) {
  Members members{keys, std::vector<Json>(keys.size())};
  match_members(object, keys, members.found, required, UnknownKeys::Refuse);
  return members;
}

void JsonReader::require(Json object, Json member, std::string_view key) {
  if (member.given() || object.kind() != Json::Kind::Object) return;
  const std::string_view fault = member.missing() ? "is missing. Add it" : "has no value. Give it one";
  fail(object, fmt::format("The required key '{}' {}.", key, fault), {std::string(key)});
}

Json JsonReader::list(Json value) {
  if (value.kind() == Json::Kind::List) return value;
  if (value.given()) wrong_kind(value, "a list, as in [a, b],");
  return {};
}

Json JsonReader::object(Json value) {
  if (value.kind() == Json::Kind::Object) return value;
  if (value.given()) wrong_kind(value, "a mapping, as in {key: value},");
  return {};
}

Json JsonReader::few(Json value, std::size_t thousands) {
  if (value.size() <= thousands * 1000) return value;
  fail(value,
       fmt::format("This holds more than {},000 entries, which is the limit. Remove some.", thousands));
  return {};
}

std::string JsonReader::text(Json value) {
  if (value.kind() >= Json::Kind::List) wrong_kind(value, "text");
  return std::string(value.text());
}

Strings JsonReader::texts(Json value) {
  Strings items;
  for (const Json item : list(value)) {
    if (!item.given()) wrong_kind(item, "text");
    items.push_back(text(item));
  }
  return items;
}

TextMap JsonReader::text_map(Json value, std::size_t thousands) {
  TextMap map;
  if (!value.given()) return map;
  for (const Json entry : few(object(value), thousands)) map.set(entry.key(), text(entry));
  return map;
}

std::optional<bool> JsonReader::flag(Json value) {
  if (!value.given()) return std::nullopt;
  if (value.kind() == Json::Kind::Boolean) return value.text() == "true";
  const std::string word = lowercase(value.text());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  wrong_kind(value, "true or false");
  return std::nullopt;
}

std::optional<std::int64_t> JsonReader::integer(Json value) {
  if (!value.given()) return std::nullopt;
  const auto number = parse_integer(value.text());
  if (!number) wrong_kind(value, "a whole number");
  return number;
}

std::size_t JsonReader::count(Json value) {
  const std::int64_t number = integer(value).value_or(0);
  if (number >= 0 && number <= INT32_MAX) return static_cast<std::size_t>(number);
  wrong_kind(value, "a count");
  return 0;
}

}  // namespace delta_engine
