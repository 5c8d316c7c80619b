#pragma once

#include <set>
#include <string>

#include "core/graph/estate.h"
#include "core/run/run_input.h"

// What the host must fetch. Each read is a round trip, so nothing is asked for that a plan cannot use.
namespace delta_engine {

struct Reads {
  std::set<std::string> tables, schemas;
  ObjectReads objects;
};

/// What its declaration needs read, beyond a table.
Extras extras_of(const Desired& object);
/// The keys of the object itself, its former name and its parents.
Strings reads_of(const Desired& object);
/// With `only`, what those objects read. Each that is declared is still read with all that its own plan
/// needs.
Reads needed_reads(const RunInput& input, const std::optional<Strings>& only);

}  // namespace delta_engine
