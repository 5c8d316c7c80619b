#pragma once

#include "core/plan/drift.h"

namespace delta_engine {

/// SQL that is hidden from the reader is taken to be as declared, and reported as unchecked.
std::string sql_taken_for(const ObservedObject& observed, const std::string& read,
                          const std::string& declared);

/// Compares it with its comments, which only replacing it can change.
void diff_function(Drift& drift, const DesiredFunction& desired, const ObservedFunction& observed);
/// Compares its query, and the comments and tags of its columns. Those that a new query wipes are put back.
void diff_view(Drift& drift, const DesiredView& desired, const ObservedView& observed);
/// The same, where it is known whether the query is set. `set` is null if it is not.
void diff_view_columns(Drift& drift, const DesiredView& desired, const ObservedView& observed,
                       const SetQuery* set);

/// The comment and tags that a column states. `desired` is `observed` for one that is not declared.
void diff_annotations(Drift& drift, const Column& desired, const Column& observed, bool wiped);
SetColumnComment view_comment(const Column& column, std::string comment, std::string was = {});

}  // namespace delta_engine
