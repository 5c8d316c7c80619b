#pragma once

#include <set>

#include "core/model/options.h"
#include "core/plan/records.h"
#include "core/plan/rules/acceptances.h"
#include "core/plan/rules/laws.h"

// The rules that a person can answer with a yes.
namespace delta_engine {

Violations data_loss_needs_consent(const TableDrift& drift);
Violations blocked_hazards_need_consent(const Acceptances& accepted, std::span<const Hazard> hazards,
                                        std::string_view noun, const PlanOptions& options);

/// The line for a column that says the former name of it, or of the field at `path` inside it.
std::string rename_hint(const ColumnPath& path, const Identifier& former);

/// What a table's `dropped_columns` consents to.
class ListedDrops {
 public:
  ListedDrops() = default;
  ListedDrops(const DesiredTable& desired, const ObservedTable& table);
  bool has(const ColumnPath& path) const { return paths_.contains(path_key(path)); }
  bool has(const DropColumn& drop) const { return has(drop.path) || has(drop.observed_path); }

 private:
  std::set<std::string> paths_;
};

/// How often the name must be listed inline for one more consent.
std::size_t listings_needed(const DeclaredTable& table, HazardCode code, const Identifier& name);

}  // namespace delta_engine
