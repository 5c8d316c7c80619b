#pragma once

#include "core/backends/answers.h"
#include "core/model/objects.h"

// Unity Catalog's REST API, for what SQL does not tell. A read works without it.
namespace delta_engine {

/// For a path or a query string.
std::string url_encoded(std::string_view text);

/// information_schema silently leaves out a table that the caller may not see. This does not.
bool might_exist(Answers& answers, const ObjectId& name);

/// Adds `RELY`, `TIMESERIES` and any other option to the table's keys. False if the API is closed to the
/// caller.
bool read_key_options(Answers& answers, ObservedTable& table);

/// Leaves the location unread if the API does not give it.
void read_schema_location(Answers& answers, ObservedContainer& schema);

/// For how long the table could be undropped, if the API tells.
std::optional<std::int64_t> recovery_hours_in_api(Answers& answers, const ObjectId& table);
/// The SQL of a view or function. It is empty if the API does not show it.
std::string definition_in_api(Answers& answers, const ObjectId& name);

}  // namespace delta_engine
