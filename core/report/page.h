#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "core/text/strings.h"
#include "core/text/unicode.h"

// Text for a terminal, in which no control character of a user's or a server's gets through.
namespace delta_engine {

enum class Color : std::uint8_t { Plain = 0, Bold = 1, Dim = 2, Red = 31, Green = 32, Yellow = 33 };

inline Color color_of_sign(char sign) {
  if (sign == '+') return Color::Green;
  if (sign == ' ') return Color::Plain;
  return sign == '-' ? Color::Red : Color::Yellow;
}

inline Strings aligned(std::vector<Strings> rows) {
  // One enormous cell must not be repeated as padding in every other row.
  constexpr std::size_t kWidestPadding = 800;
  std::vector<std::size_t> widths;
  for (Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t at = 0; at < row.size(); ++at) {
      row[at] = printable(row[at]);
      const std::size_t width = length_in_code_points(row[at]);
      if (width <= kWidestPadding) widths[at] = std::max(widths[at], width);
    }
  }
  Strings lines;
  for (const Strings& row : rows) {
    std::string line;
    for (std::size_t at = 0; at < row.size(); ++at) {
      line += row[at];
      line.append(widths[at] - std::min(widths[at], length_in_code_points(row[at])) + 2, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    lines.push_back(std::move(line));
  }
  return lines;
}

/// Lines of text, in blocks with one blank line between them.
class Page {
 public:
  explicit Page(bool color) : color_(color) {}

  void block() {
    if (!text_.empty()) text_ += '\n';
  }

  void line(std::size_t indent, std::string_view text, Color color = Color::Plain) {
    text_.append(indent, ' ');
    const bool paint = color_ && color != Color::Plain;
    text_ +=
        paint ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(color), printable(text)) : printable(text);
    text_ += '\n';
  }

  void heading(std::string_view title, char underline) {
    block();
    line(0, title, Color::Bold);
    line(0, std::string(title.size(), underline));
  }

  std::string take() {
    if (!text_.empty()) text_.pop_back();
    return std::move(text_);
  }

 private:
  bool color_;
  std::string text_;
};

}  // namespace delta_engine
