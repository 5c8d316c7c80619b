#pragma once

#include "core/authoring/merge.h"
#include "core/json/json.h"

namespace delta_engine {

/// The declarations as a document, so that a hint can be moved in its own words.
struct Written {
  /// `shared` has the paths of the values that a template or an override gives.
  Written(Json declarations, Json shared);

  Json declarations;
  /// By a table's index: its entry, and the indexes of the columns that it is given.
  std::vector<Json> tables;
  std::vector<std::vector<std::size_t>> shared_columns;
};

struct Recording {
  /// To be made together or not at all.
  std::vector<Edit> edits;
  Strings remarks, failures;
};

/// Moves the table's inline hints to a new last entry of its history, and gives the edits that do so in its
/// file. Given `columns`, it moves only theirs. With a failure it moves nothing.
Recording record_hints(DesiredTable& table, const Written& written, const Identifiers& columns = {});

/// Gives an imported table the hints that it has had, if it would be refused without them.
void restore_history(DesiredTable& mirror, const ObservedTable& table);

/// Gives the table, as a new last entry of its history, the renames, casts and consents of `earlier`'s last
/// entry that it has lost since. Those may be deleted, but an undo makes them matter again.
std::vector<Edit> restore_hints(DesiredTable& table, const DesiredTable& earlier);

}  // namespace delta_engine
