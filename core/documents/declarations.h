#pragma once

#include <vector>

#include "core/documents/keys.h"
#include "core/json/json.h"
#include "core/json/problems.h"
#include "core/json/writer.h"
#include "core/model/objects.h"

namespace delta_engine {

struct Declarations {
  /// One for each entry of the document, sound or not, in order of kind.
  std::vector<Desired> objects;
  Problems problems;
};

/// Each of these takes any spelling of a key.
Json member_of(Json object, std::string_view squeezed_key);
Json list_of(Json document, ObjectKind kind);
/// Whether a table lists no column, or one without a type.
bool lacks_types(Json columns);

/// Reads the document's shape. `check_declarations` judges what it says.
Declarations read_declarations(Json document);

/// Writes the keys that can mirror a live object.
void write_declaration(JsonWriter& json, const Desired& object);
/// The members of a declarations document.
void write_declarations(JsonWriter& json, const std::vector<Desired>& objects);

}  // namespace delta_engine
