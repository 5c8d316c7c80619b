#include "core/model/moment.h"

#include <fmt/format.h>

#include <chrono>

#include "core/text/strings.h"

namespace delta_engine {

std::optional<std::int64_t> parse_moment(std::string_view text) {
  const auto takes = [&](std::string_view start) {
    const bool is_there = text.starts_with(start);
    if (is_there) text.remove_prefix(start.size());
    return is_there;
  };
  bool is_sound = true;
  const auto number = [&](std::size_t digits, int most, std::string_view then = "") {
    const std::string_view part = text.substr(0, digits);
    is_sound = is_sound && part.size() == digits && std::ranges::all_of(part, is_digit);
    const int value = is_sound ? static_cast<int>(parse_integer(part).value_or(0)) : 0;
    is_sound = is_sound && takes(part) && takes(then) && value <= most;
    return value;
  };
  const std::chrono::year year{number(4, 9999, "-")};
  const int month = number(2, 12, "-");
  const auto date = year / month / number(2, 31);
  is_sound = is_sound && date.ok() && (takes("T") || takes("t") || takes(" "));
  std::int64_t minutes = std::int64_t{number(2, 23, ":")} * 60;
  minutes += number(2, 59);
  std::int64_t milliseconds = takes(":") ? number(2, 59) * 1000 : 0;
  for (int worth = takes(".") ? 100 : -1; worth >= 0 && !text.empty() && is_digit(text.front()); worth /= 10)
    milliseconds += std::int64_t{number(1, 9)} * worth;
  takes(" ");
  if (const int sign = text.starts_with('+') ? 1 : -1; takes("+") || takes("-")) {
    minutes -= std::int64_t{sign} * number(2, 18) * 60;
    if (takes(":") || !text.empty()) minutes -= std::int64_t{sign} * number(2, 59);
  } else if (!takes("Z") && !takes("z") && !takes("UTC") && !takes("GMT")) {
    return std::nullopt;
  }
  if (!is_sound || !text.empty()) return std::nullopt;
  const std::int64_t days = std::chrono::sys_days(date).time_since_epoch().count();
  return (((days * 24 * 60) + minutes) * 60'000) + milliseconds;
}

std::string moment_text(std::int64_t milliseconds) {
  const std::chrono::sys_time<std::chrono::milliseconds> moment{std::chrono::milliseconds(milliseconds)};
  const auto day = std::chrono::floor<std::chrono::days>(moment);
  const std::chrono::year_month_day date(day);
  const auto rest = static_cast<int>((moment - day).count());
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()}, rest / 3'600'000, rest / 60'000 % 60, rest / 1000 % 60,
                     rest % 1000);
}

}  // namespace delta_engine
