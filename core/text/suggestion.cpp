#include "core/text/suggestion.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> last(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(last.begin(), last.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
    older.swap(last);
    last.swap(row);
  }
  return last[b.size()];
}

}  // namespace

std::string squeezed(std::string_view word) {
  std::string letters = lowercase(word);
  std::erase_if(letters, [](char letter) { return letter == '_' || letter == '-'; });
  return letters;
}

std::optional<std::string_view> closest(std::string_view word, Words known, std::size_t most_edits) {
  constexpr std::size_t kLongestWord = 100;
  if (word.size() > kLongestWord) return std::nullopt;
  const std::string typed = squeezed(word);
  std::size_t to_beat = std::clamp<std::size_t>(typed.size() / 3, 1, most_edits) + 1;
  std::optional<std::string_view> best;
  for (const std::string_view candidate : known) {
    if (candidate.size() > kLongestWord) continue;
    const std::size_t distance = edit_distance(typed, squeezed(candidate));
    if (distance < to_beat) {
      to_beat = distance;
      best = candidate;
    }
  }
  return best;
}

std::string hint_among(std::string_view word, Words known) {
  if (const auto meant = closest(word, known)) return " Did you mean " + in_quotes(*meant) + "?";
  return " Use one of: " + join(known) + ".";
}

}  // namespace delta_engine
