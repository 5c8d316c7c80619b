#pragma once

#include "core/json/reader.h"
#include "core/model/objects.h"

namespace delta_engine {

/// Those that a declaration of this kind takes, the parts of its name first.
Words keys_of(ObjectKind kind);

/// Of an entry that has not been checked.
ObjectId name_in_entry(Json entry, ObjectKind kind);

/// Reads what is alike for every kind: its name, comment, tags, access, scope and retirement.
Desired read_shared_keys(JsonReader& reader, ObjectKind kind, const Members& keys);
/// Reads the rest, of any kind but a table.
void read_own_keys(JsonReader& reader, Json entry, const Members& keys, Desired& object);

std::vector<Acceptance> read_acceptances(JsonReader& reader, Json accept);
void read_mask(JsonReader& reader, Json mask, Column& column);
void read_row_filter(JsonReader& reader, Json filter, DesiredTable& table);

}  // namespace delta_engine
