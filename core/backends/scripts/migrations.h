#pragma once

#include <vector>

#include "core/backends/scripts/script_reader.h"
#include "core/text/notebook.h"

// What migration tools say with the names of their files and with comments.
namespace delta_engine::scripts {

/// The order in which their tool would run them on an empty catalog, and otherwise the order given. Those
/// that it would not run are marked. `lists` are a `sqitch.plan` or Liquibase's changelogs.
std::vector<Script> in_running_order(std::vector<Script> scripts, const std::vector<Script>& lists);

inline constexpr std::string_view kUndoSection = "undo";

/// Splits SQL at comments such as `-- +goose Down`. What goes back has the language `kUndoSection`.
void add_sections(const Cell& sql, std::vector<Cell>& cells);

}  // namespace delta_engine::scripts
