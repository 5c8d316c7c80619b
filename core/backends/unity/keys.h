#pragma once

#include <string_view>

#include "core/backends/unity/information_schema.h"

namespace delta_engine {

/// Adds the table's keys, and those of other tables that refer to it. `described` is the description's
/// `table_constraints`.
void read_keys(InformationSchema& views, std::string_view described, ObservedTable& table);

/// The foreign keys that refer to any of its keys.
std::vector<InboundKey> keys_referring_to(InformationSchema& views, const ObservedTable& table);

/// Whether a row of `table_constraints` is one whose name must be unique in its schema.
bool is_key_row(Json row);

}  // namespace delta_engine
