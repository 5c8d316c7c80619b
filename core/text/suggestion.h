#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/text/strings.h"

namespace delta_engine {

/// Lower case without `_` and `-`, so that `primaryKey` and `primary_key` are one word.
std::string squeezed(std::string_view word);

/// The known word that `word` is most likely a slip for. Longer words may be up to `most_edits` away.
std::optional<std::string_view> closest(std::string_view word, Words known, std::size_t most_edits = 3);

/// ` Did you mean 'x'?` if a word is close, else ` Use one of: a, b.`
std::string hint_among(std::string_view word, Words known);

}  // namespace delta_engine
