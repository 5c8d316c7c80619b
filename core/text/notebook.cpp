#include "core/text/notebook.h"

#include <optional>

#include "core/text/strings.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// What follows the mark in a line such as `-- MAGIC text`, whichever language's comment it is.
std::optional<std::string_view> after_mark(std::string_view line, std::string_view mark) {
  for (const std::string_view comment : {"-- ", "# ", "// "}) {
    if (!line.starts_with(comment) || !line.substr(comment.size()).starts_with(mark)) continue;
    line.remove_prefix(comment.size() + mark.size());
    return line.starts_with(' ') ? line.substr(1) : line;
  }
  return std::nullopt;
}

/// Takes a line with its end, which may be CRLF or CR.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

}  // namespace

std::vector<Cell> notebook_cells(std::string_view source, std::string_view language) {
  std::vector<Cell> cells;
  bool is_open = false;
  bool is_magic = false;
  for (std::size_t number = 1; !source.empty(); ++number) {
    std::string_view line = take_line(source);
    // Files that were joined keep their byte order marks.
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    if (after_mark(line, "COMMAND ---") || after_mark(line, "Databricks notebook source")) {
      is_open = false;
      continue;
    }
    const auto magic = after_mark(line, "MAGIC");
    if (!is_open) is_magic = magic && trimmed(*magic).starts_with('%');
    if (is_magic && magic) line = *magic;
    if (!is_open) {
      if (is_blank(magic.value_or(line)) || after_mark(line, "DBTITLE")) continue;
      is_open = true;
      cells.push_back({std::string(language), number});
      if (const std::string_view text = trimmed(line); text.starts_with('%')) {
        const std::string_view command = text.substr(0, text.find_first_of(" \t"));
        const std::string word = lowercase(command.substr(command.starts_with("%%") ? 2 : 1));
        cells.back().language = word == "sparksql" ? "sql" : word;
        line = text.substr(command.size());
        // Jupyter's commands take options.
        if (trimmed(line).starts_with('-')) line = {};
      }
    }
    cells.back().text.append(line) += '\n';
  }
  return cells;
}

}  // namespace delta_engine
