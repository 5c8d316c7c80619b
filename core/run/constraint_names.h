#pragma once

#include <map>
#include <string>
#include <utility>

#include "core/model/snapshot.h"
#include "core/plan/laws.h"

namespace delta_engine {

/// The keys that the snapshot shows. Their names share one namespace a schema, which ignores case.
class ConstraintNames {
 public:
  explicit ConstraintNames(const Snapshot& snapshot);

  /// The keys that the actions add under a name that is in use; with `unnamed`, one that the platform would
  /// pick too.
  Violations clashes(const DesiredTable& desired, const ObservedTable* observed, const Actions& actions,
                     bool unnamed) const;

 private:
  /// By schema and lower-case name.
  std::multimap<std::pair<std::string, std::string>, const TableName*> owners_;
};

}  // namespace delta_engine
