#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/model/table.h"

namespace delta_engine {

struct ReadError {
  std::string exception_type;
  std::string message;
};

/// Present, absent (neither member is set) or failed. Absent and unreadable must never be confused.
struct Reading {
  const ObservedTable* table = nullptr;
  std::optional<ReadError> error;

  bool absent() const { return table == nullptr && !error; }
};

/// What a read of the catalog found. The maps are keyed by full name.
struct Snapshot {
  std::string taken_at;
  std::set<std::string> covers;
  std::map<std::string, ObservedTable> tables;
  std::map<std::string, ReadError> errors;
  /// An earlier snapshot that answers for the tables that this one did not look at.
  const Snapshot* earlier = nullptr;

  bool looked_at(const TableName& name) const;
  Reading read(const TableName& name) const;
  /// Forgets the tables that no glob matches. They are then no longer covered, so none passes for absent.
  void narrow_to(const Strings& globs);
};

/// Whether it is a Delta table of a kind that can be managed, as a view is not.
bool is_manageable(const ObservedTable& table);

}  // namespace delta_engine
