#pragma once

#include <set>
#include <string>

#include "core/graph/estate.h"
#include "core/json/json.h"

namespace delta_engine {

struct Changed {
  /// Of the objects whose entries differ, and of the objects that they need or affect.
  std::set<std::string> names;
  /// Of those that differ in a way that may concern anything that refers to them, and not only SQL.
  std::set<std::string> moved;
  /// One is new, or differs in who may read what.
  bool opens = false;
};

/// Among `selection`, by full names. `now` and `base` were read from the two documents.
Changed changed_objects(const Estate& now, const std::vector<Desired>& base, const Selection& selection,
                        Json declarations, Json base_document);

}  // namespace delta_engine
