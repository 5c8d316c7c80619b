#pragma once

#include "core/backends/scripts/script_reader.h"
#include "core/text/notebook.h"

namespace delta_engine::scripts {

/// A script of any kind. One that is no notebook has a cell for each of its sections.
struct Notebook {
  std::vector<Cell> cells;
  /// The default of each widget that has one.
  Values widgets;
  /// Whether it is a notebook, and so takes its parameters for itself.
  bool has_parameters = false;
  /// Why it has no cells.
  std::string fault;
};

Notebook open_notebook(const Script& script);

/// The arguments of each call of `function` in code, as written, up to the first `)`.
std::vector<std::string_view> calls_of(std::string_view function, std::string_view code);

}  // namespace delta_engine::scripts
