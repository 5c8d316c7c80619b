#pragma once

#include <map>
#include <set>
#include <string>

#include "core/model/snapshot.h"

// What cannot be dropped without breaking something else.
namespace delta_engine {

/// The keys of its schema, the parents of its keys, the functions that guard it and what its SQL names.
std::set<std::string> uses_of(const Observed& object);
std::set<std::string> uses_of(const Desired& object);
/// By an object's key, the others of the snapshot that use it.
std::map<std::string, Strings> users_in(const Snapshot& snapshot);

}  // namespace delta_engine
