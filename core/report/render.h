#pragma once

#include <string>

#include "core/report/phrases.h"

// A report in each format that people read.
namespace delta_engine {

/// What the command line prints: each object that changes or fails, once, and the counts last.
std::string render_brief(const Report& report, const RenderOptions& options);
/// The same without the changes, for an apply whose plan is still on the screen.
std::string render_outcome(const Report& report, const RenderOptions& options);

/// A pull-request comment. It sheds detail in stages to stay within the limit, and never the verdict.
std::string render_markdown(const Report& report, const RenderOptions& options);

// The full reports for a terminal, with every table.

/// The DIFF block.
std::string render_diff(const Report& report, const RenderOptions& options);
/// The SYNC REPORT block.
std::string render_summary(const Report& report, const RenderOptions& options);
/// TARGET, DIFF, SYNC REPORT and PLANNED SQL.
std::string render_text(const Report& report, const RenderOptions& options);
/// A script of the statements that would run, or that ran. The others, failures, hazards and remarks are
/// comments.
std::string render_sql(const Report& report, const RenderOptions& options);

}  // namespace delta_engine
