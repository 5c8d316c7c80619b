#pragma once

#include <string>

#include "core/report/phrases.h"

namespace delta_engine {

/// A pull-request comment. It sheds detail in stages to stay within the limit, and never the verdict.
std::string render_markdown(const Report& report, const RenderOptions& options);

}  // namespace delta_engine
