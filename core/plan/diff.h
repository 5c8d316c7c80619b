#pragma once

#include <map>
#include <string>

#include "core/plan/actions.h"

namespace delta_engine {

/// The tables that this run renames, by their old full name. Keys follow their parent to its new name.
using TableRenames = std::map<std::string, TableName>;

Drift diff(const DesiredTable& desired, const ObservedTable& observed, const TableRenames& renames);

/// The actions that make an absent table.
Actions creation(const DesiredTable& desired);

/// The features that the table's columns need.
std::vector<Feature> needed_features(const Table& table);

}  // namespace delta_engine
