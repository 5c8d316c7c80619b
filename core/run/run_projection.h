#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/run/planner.h"

namespace delta_engine {

struct CatalogChange {
  /// By full name: the tables that the run changes, and those whose keys point at them or from them.
  std::map<std::string, ObservedTable> tables;
  /// The former names of renamed tables.
  Strings removed;
};

/// What the run does to a catalog in which the tables that it changes are as it found them.
CatalogChange project_run(const Run& run, const Snapshot& catalog);

/// The catalog as it would be if it held exactly these tables.
Snapshot assume_catalog(std::vector<DesiredTable> tables);

}  // namespace delta_engine
