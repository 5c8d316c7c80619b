#pragma once

#include "core/backends/catalog_reader.h"

// Who uses a table. See `CatalogReader`.
namespace delta_engine {

std::vector<Definition> search_definitions(Answers& answers, const ObjectId& name, NameForm form);
std::vector<Reader> read_lineage(Answers& answers, const ObjectId& name, const Identifier& column);

}  // namespace delta_engine
