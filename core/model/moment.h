#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace delta_engine {

/// Milliseconds since 1970, for a date and time with its zone, such as `2026-03-02T09:30:00Z`.
std::optional<std::int64_t> parse_moment(std::string_view text);
/// What `parse_moment` reads back, in UTC.
std::string moment_text(std::int64_t milliseconds);

/// Stands for the creation of what an embedded catalog has no time for, as it was made before times were
/// kept.
inline constexpr std::string_view kLongAgo = "1970-01-01T00:00:00Z";

}  // namespace delta_engine
