#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/objects.h"
#include "core/model/options.h"
#include "core/model/snapshot.h"
#include "core/run/report.h"

namespace delta_engine {

/// Checked declarations, and how to plan them.
struct RunInput {
  std::vector<Desired> objects;
  /// The sound objects of the base declarations.
  std::optional<std::vector<Desired>> base;
  PlanOptions options;
  std::optional<ProbeAnswers> probed;
  Skipped skipped;
  /// How many declaration files the host found no cause to read.
  std::size_t unread_files = 0;

  /// The tables that the base or their own notes rename, by the names that they had before.
  std::map<std::string, ObjectId> abandoned_renames(const Snapshot& snapshot = {}) const;
};

/// Takes what the option `skip` names out of the declarations, so that it is neither compared nor changed,
/// and lists which objects declared it.
void skip_facts(RunInput& input);

}  // namespace delta_engine
