#include "core/backends/scripts/notebooks.h"

#include <fmt/format.h>

#include "core/backends/scripts/migrations.h"
#include "core/json/json.h"
#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine::scripts {
namespace {

constexpr std::string_view kSetters[] = {"widgets.text(", "widgets.dropdown(", "widgets.combobox(",
                                         "conf.set("};

/// The text of `"a"` or `name="a"`, and nothing for any other expression.
std::string literal_in(std::string_view argument) {
  argument = trimmed(argument);
  const std::size_t quote = argument.find_first_of("'\"");
  if (quote == kNowhere || argument.find(argument[quote], quote + 1) != argument.size() - 1 ||
      (quote > 0 && !trimmed(argument.substr(0, quote)).ends_with('=')))
    return {};
  return std::string(argument.substr(quote + 1, argument.size() - quote - 2));
}

/// The first counts, as a widget that exists keeps its value.
void add_widget(Values& widgets, std::string_view name, std::string_view value) {
  if (!name.empty() && !value.empty()) widgets.emplace(name, value);
}

void add_widgets(const Cell& cell, Values& widgets) {
  if (cell.language == "sql") {
    if (!has_text(lowercase(cell.text), "widget")) return;
    for (const std::string_view statement : split_statements(cell.text)) {
      try {
        for (TokenCursor sql(statement); sql.take("create widget");) {
          sql.next();
          const std::string name = sql.take_name();
          sql.expect("default");
          add_widget(widgets, name, sql.take_text());
        }
      } catch (const SyntaxError&) {
        continue;
      }
    }
    return;
  }
  if (cell.language.starts_with("md")) return;
  for (const std::string_view setter : kSetters) {
    for (const std::string_view call : calls_of(setter, cell.text)) {
      const auto arguments = split(call, ',');
      if (arguments.size() < 2) continue;
      std::string value = literal_in(arguments[1]);
      // SQL cells often get a widget's value by way of a setting.
      for (const std::string_view source : calls_of("widgets.get(", arguments[1])) {
        if (const auto found = widgets.find(literal_in(source)); found != widgets.end())
          value = found->second;
      }
      add_widget(widgets, literal_in(arguments[0]), value);
    }
  }
}

void add_cells(std::string_view text, std::string_view language, std::size_t line, Notebook& notebook) {
  for (Cell& cell : notebook_cells(text, language)) {
    cell.line += line - 1;
    add_widgets(cell, notebook.widgets);
    if (cell.language == "sql") {
      add_sections(cell, notebook.cells);
    } else {
      notebook.cells.push_back(std::move(cell));
    }
  }
}

void read_jupyter(std::string_view text, Notebook& notebook) {
  const JsonDocument document(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  const Json cells = document.root()["cells"];
  if (cells.kind() != Json::Kind::List) throw SyntaxError("it has no list of cells");
  const Json about = document.root()["metadata"];
  const Json databricks = about["application/vnd.databricks.v1+notebook"];
  std::size_t line = 1;
  for (const Json cell : cells) {
    // Every tool that writes these puts each line of a cell on a line of the file.
    const std::size_t key = std::min(text.find("\"source\":"), text.size());
    const std::size_t start = std::min(text.find('"', key + 9), text.size());
    line += static_cast<std::size_t>(std::ranges::count(text.substr(0, start), '\n'));
    text.remove_prefix(start);
    if (cell["cell_type"].text() != "code") continue;
    std::string source(cell["source"].text());
    for (const Json part : cell["source"]) source += part.text();
    std::string language;
    for (const Json said : {cell["metadata"]["vscode"]["languageId"], databricks["language"],
                            about["kernelspec"]["language"], about["language_info"]["name"]}) {
      if (language.empty()) language = lowercase(said.text());
    }
    add_cells(source, language.ends_with("sql") ? "sql" : "code", line, notebook);
  }
  for (const Json widget : databricks["widgets"]) {
    add_widget(notebook.widgets, widget.key(), widget["currentValue"].text());
    add_widget(notebook.widgets, widget.key(), widget["widgetInfo"]["defaultValue"].text());
  }
}

}  // namespace

std::vector<std::string_view> calls_of(std::string_view function, std::string_view code) {
  std::vector<std::string_view> calls;
  for (std::size_t at = code.find(function); at != kNowhere; at = code.find(function)) {
    const std::string_view line = trimmed(code.substr(code.rfind('\n', at) + 1).substr(0, at));
    code.remove_prefix(at + function.size());
    const std::string_view arguments = code.substr(0, code.find(')'));
    code.remove_prefix(arguments.size());
    if (!line.starts_with('#') && !line.starts_with("//")) calls.push_back(arguments);
  }
  return calls;
}

Notebook open_notebook(const Script& script) {
  Notebook notebook;
  if (!script.passed_over.empty()) return notebook;
  const std::string name = lowercase(script.name);
  const bool is_jupyter = name.ends_with(".ipynb");
  try {
    if (is_jupyter) {
      read_jupyter(script.text, notebook);
    } else {
      add_cells(script.text, name.ends_with(".py") || name.ends_with(".scala") ? "code" : "sql", 1, notebook);
    }
  } catch (const SyntaxError& error) {
    notebook.fault = fmt::format("This is no Jupyter notebook: {}. Export it again.", error.what());
  }
  notebook.has_parameters =
      is_jupyter || !notebook.widgets.empty() || has_text(script.text, "Databricks notebook source");
  return notebook;
}

}  // namespace delta_engine::scripts
