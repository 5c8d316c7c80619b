#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/backends/scripts/variables.h"
#include "core/model/objects.h"

namespace delta_engine::scripts {

struct Script {
  /// Its ending says what language it is in.
  std::string_view name;
  std::string_view text;
  /// What it is, if it does not run, such as the undoing of a migration.
  std::string_view passed_over;
};

struct Place {
  std::size_t script, line;

  auto operator<=>(const Place&) const = default;
};

/// What a script says that is in no declaration.
struct Remark {
  enum class Level : std::uint8_t {
    /// The declarations lack something that they could have had.
    Error,
    Notice,
    /// It defines nothing, as an INSERT does not. The message is only what it is.
    PassedOver
  };

  Place place;
  Level level;
  std::string message;
  /// The name in the message. Remarks that differ only in this are told as one.
  std::string object;
};
inline constexpr std::string_view kLevelNames[] = {"error", "note", "passed over"};

struct Created {
  Observed object;
  Place place;
};

struct Outcome {
  /// Only those of which every statement was understood: half of a table may be one without its mask.
  std::vector<Created> objects;
  std::vector<Remark> remarks;
};

/// What there would be after the scripts had run in this order on an empty catalog. Each starts in the
/// `catalog` and `schema`, and where one is empty, in a variable of that name.
Outcome read_scripts(const std::vector<Script>& scripts, std::string_view catalog, std::string_view schema,
                     Variables& variables);

}  // namespace delta_engine::scripts
