#pragma once

#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "core/model/objects.h"

namespace delta_engine {

/// In the order in which those of one change act.
enum class HintKind : std::uint8_t {
  TableRename,
  Rename,
  Backfill,
  Cast,
  Convert,
  Rewrite,
  Tighten,
  Drop,
  Accept
};

/// `Adding` is `Begun`, for a fill of a column that was not there.
enum class HintState : std::uint8_t { Pending, Adding, Begun, Had };

/// One step of a table's history: a hint or a consent, inline or recorded. Each runs once on each table.
struct Hint {
  HintKind kind;
  /// By the names that it had after its change. Empty for the table's own rename.
  ColumnPath path;
  /// The former name, the expression, the dropped name as it was written, or the hazard's name.
  std::string text;
  /// Of the column. For the rename of a field, it has only the fields that lead there.
  DataType type;
  bool nullable = true, lossy = false;
  /// Its entry of `history`. Inline hints come after the last one.
  std::size_t entry = 0;

  HintState state = HintState::Pending;
  /// Its place among those that have run on the table. It is negative if it had nothing to do there.
  std::int64_t order = 0;
  /// Of the table's note on it, if there is one.
  std::string key;
  /// That note says that the table has had it.
  bool is_noted = false;
  /// Of a backfill that ran: its column was there before.
  bool finds_column = false;
  /// Of a rename that goes straight to a later name: its path as the file has it, which its note must say.
  ColumnPath written_path;

  bool had() const { return state == HintState::Had; }
  bool converts() const { return kind >= HintKind::Cast && kind <= HintKind::Rewrite; }
  /// It gives values by an expression.
  bool computes() const { return kind == HintKind::Backfill || (converts() && kind != HintKind::Cast); }
  /// It can wait for the last round whatever happens in between.
  bool is_timeless() const {
    return kind == HintKind::TableRename || kind == HintKind::Tighten || kind == HintKind::Accept;
  }
  bool is_on(const Identifier& column) const {
    return kind != HintKind::Accept && path == ColumnPath{column};
  }
  std::int64_t idle_order() const { return -1 - static_cast<std::int64_t>(entry); }
  /// For sorting, oldest first. Those that had nothing to do come before those that ran.
  auto place_in_time() const { return std::tuple(order > 0, std::abs(order), kind); }
  /// The path that a rename or a drop sets free, or else none.
  ColumnPath freed() const;
  /// The names that its expression mentions.
  Identifiers reads() const;
  /// Such as `backfill on vat`.
  std::string display() const;
};
using Hints = std::vector<Hint>;

/// Oldest first.
Hints hints_of(const DesiredTable& table);
void remove_hints(Column& column);
void remove_inline_hints(DesiredTable& table);
/// Gives the table the hint, inline. It must have the column.
void write_inline(const Hint& hint, DesiredTable& table);
HistoryEntry entry_of(const Hints& hints);
/// As a line of `history`, without its consents.
std::string entry_line(const HistoryEntry& entry);

/// The names that renames connect. A hint stays the same one when its columns are renamed under it.
class Kinship {
 public:
  void add(const Hints& hints);
  std::string family_of(const Identifier& name) const;
  bool relates(const Identifier& a, const Identifier& b) const { return family_of(a) == family_of(b); }
  bool reads(const Hint& hint, const Identifier& name) const;
  /// Equal for two hints that do the same.
  std::string identity_of(const Hint& hint) const;

 private:
  std::map<std::string, std::string> elders_;
};

/// Equal for two types that keep the same result of an expression, if it fits both.
std::string value_class(const DataType& type);

}  // namespace delta_engine
