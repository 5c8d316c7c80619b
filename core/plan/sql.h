#pragma once

#include <span>
#include <string>

#include "core/plan/actions.h"

namespace delta_engine {

/// One statement, without a semicolon, for a group from `group_actions`.
std::string compile(std::span<const Action> group, const TableName& table, bool streaming);

/// The declared properties, and the feature that defaults need from the start; sorted by key.
TextMap creation_properties(const DesiredTable& table);

}  // namespace delta_engine
