#pragma once

#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "core/graph/changed.h"
#include "core/run/run.h"

// Which declarations bear on a plan of what has changed, when the host has read only some of the files. It
// looks for them in the others, and asks again until it finds no more. Whatever makes a plan look at a
// declaration must be answered here.
namespace delta_engine {

/// The files that may have a name in them.
struct Search {
  std::string name;
  /// If given, the file is about something in this schema, or refers to it.
  std::string schema;
  /// The name is a value by itself, and no part of a full name or of SQL.
  bool is_own = false;
  /// If given, the file has this key.
  std::string_view key;

  bool operator<(const Search& other) const {
    return std::tie(name, schema, is_own, key) < std::tie(other.name, other.schema, other.is_own, other.key);
  }
};

/// Nothing if any declaration may bear on the plan.
using Searches = std::optional<std::set<Search>>;

/// What the declarations alone show. Neither estate has read a catalog.
Searches searches_for(const Changed& changed, const Estate& now, const Estate& base,
                      const Strings& elsewhere);
/// What only the catalog shows.
Searches searches_for(const Run& run);

}  // namespace delta_engine
