#pragma once

#include "core/backends/unity/information_schema.h"

// Catalogs, schemas, volumes and functions. Each gives nothing for one that is absent.
namespace delta_engine {

std::optional<ObservedContainer> read_unity_container(InformationSchema& views, const ObjectId& name,
                                                      Extras extras);
std::optional<ObservedFunction> read_unity_function(InformationSchema& views, const ObjectId& name);

/// The tables whose masks or filters use the function, as far as the caller sees. Nothing if they cannot be
/// listed.
std::optional<Strings> tables_using(Answers& answers, const ObjectId& function);

/// Adds what `information_schema` may leave out: the body, for all but the owner, and that there are
/// defaults.
void add_description(Answers& answers, ObservedFunction& function);

}  // namespace delta_engine
