#pragma once

#include "core/backends/unity/information_schema.h"

namespace delta_engine {

/// See `CatalogReader::look_before_drop`.
std::string look_before_unity_drop(Answers& answers, InformationSchema& views, const Observed& object,
                                   bool has_api, BeforeDrop& found);

}  // namespace delta_engine
