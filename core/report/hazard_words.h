#pragma once

#include <vector>

#include "core/run/report.h"

// Each kind of hazard is said once for an object. After an apply, it says what is true by then.
namespace delta_engine {

/// For each of its hazards. Those that differ only in their subject get the same text, which names all.
Strings hazard_texts(const ObjectReport& object);

/// An object's hazards of one code, origin and outcome.
struct HazardGroup {
  const ObjectReport* object;
  const Hazard* first;
  Strings subjects;
  /// What is said of them, each once, and then who is affected.
  Strings texts, impact;
  /// The place of the last change that raises one.
  std::optional<std::size_t> change_index;

  /// `data-loss`, or `data-loss (happened)`.
  std::string title() const;
};

std::vector<HazardGroup> hazard_groups(const Report& report, const ObjectReport& object);
std::vector<HazardGroup> hazards_worst_first(const Report& report);

}  // namespace delta_engine
