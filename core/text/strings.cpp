#include "core/text/strings.h"

#include <fmt/format.h>

#include <charconv>
#include <numeric>

#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {

std::vector<std::size_t> sorted_places(std::size_t size,
                                       const std::function<bool(std::size_t, std::size_t)>& less) {
  std::vector<std::size_t> places(size);
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, std::cref(less));
  return places;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  if (result.ec != std::errc() || result.ptr != text.data() + text.size()) return std::nullopt;
  return value;
}

bool matches_glob(std::string_view glob, std::string_view text) {
  std::size_t in_glob = 0;
  std::size_t in_text = 0;
  // Only the latest star ever needs to take more text.
  std::size_t after_star = 0;
  std::size_t star_took_until = 0;
  while (in_text < text.size()) {
    const bool glob_goes_on = in_glob < glob.size();
    if (glob_goes_on && glob[in_glob] == '*') {
      after_star = ++in_glob;
      star_took_until = in_text;
    } else if (glob_goes_on && glob[in_glob] == '?') {
      ++in_glob;
      next_code_point(text, in_text);
    } else if (glob_goes_on && glob[in_glob] == text[in_text]) {
      ++in_glob;
      ++in_text;
    } else if (after_star != 0) {
      next_code_point(text, star_took_until);
      in_glob = after_star;
      in_text = star_took_until;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', in_glob) == std::string_view::npos;
}

std::string in_quotes(std::string_view text) { return "'" + printable(shortened(text, 300)) + "'"; }

std::string yaml_scalar(const std::string& text) {
  constexpr std::string_view kSpecialWords[] = {"null", "true", "false"};
  const auto is_plain = [](std::string_view part) { return backticked_if_needed(part) == part; };
  if (std::ranges::all_of(split(text, '.'), is_plain) && !contains(kSpecialWords, lowercase(text)))
    return text;
  std::string scalar;
  for (const char character : text) {
    if (character == '"' || character == '\\') scalar += '\\';
    scalar += character;
  }
  return '"' + printable(scalar) + '"';
}

std::string short_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace delta_engine
