#pragma once

#include <span>
#include <vector>

#include "core/plan/actions.h"
#include "core/plan/records.h"

namespace delta_engine {

inline constexpr std::size_t kMostNames = 10;

/// `a, b and c`, each once, with a count in place of those that are too many.
std::string some_of(const Strings& names);

/// A change as people are shown it, after its sign: with a noun for its kind.
std::string in_plain_words(const Change& change);

/// `describe`, with the `plain` words of those changes that have types or old values, which the report's own
/// words must keep as the Python package has them. `observed` is null for a new object.
std::vector<Change> describe_plainly(const Action& action, const Observed* observed);

/// What each statement does, given its actions. Neighbours that do alike get the same words, which name all.
Strings describe_statements(const std::vector<std::span<const Action>>& statements);

}  // namespace delta_engine
