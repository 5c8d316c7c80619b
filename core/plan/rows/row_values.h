#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/plan/drift.h"

namespace delta_engine {

/// The SQL for the values of fills and conversions, over columns that may go by other names just then.
class RowValues {
 public:
  explicit RowValues(const DesiredTable& table) : table_(&table) {}

  /// From now on, `sql` stands for the path, and for a column's former name too.
  void bind(const ColumnPath& path, std::string sql);
  std::string of(const ColumnPath& path) const;
  /// In parentheses.
  std::string expression(const std::string& text) const;

  std::string backfilled(const Column& desired) const;
  /// NULL if the value, or any part of it, does not fit the type, or would be changed by a plain cast that
  /// is not `lossy`.
  std::string converted(const FillColumn& fill) const;
  /// A condition: that the row has a value which the fill reads and the plan drops. Empty if there is none,
  /// or if the column is NOT NULL, which is checked before any drop.
  std::string has_dropped_source(const TableDrift& drift, const FillColumn& fill) const;

 private:
  std::string bound(const ColumnPath& path) const;

  const DesiredTable* table_;
  /// By lower-case path.
  std::map<std::string, std::string> bindings_;
};

std::string cast_sql(const DataType& type, const std::string& value);
/// A condition: that the value is NULL, or that every part of it can be stored as the type.
std::string fits_sql(const DataType& type, const std::string& value);

/// Whether the SQL calls a built-in function that Spark takes to be non-deterministic.
bool is_random(std::string_view sql);

ColumnPath by_present_name(const DesiredTable& table, ColumnPath path);
/// Everything that the fill's expressions may name, with former names of columns replaced.
std::vector<ColumnPath> sources_of(const DesiredTable& table, const FillColumn& fill);
bool reads_dropped(const TableDrift& drift, const FillColumn& fill);
/// The columns and fields that a fill reads and that the same plan drops.
std::vector<const DropColumn*> dropped_sources(const TableDrift& drift);
/// The columns whose fills read what is dropped.
Strings heirs_of(const TableDrift& drift, const DropColumn& drop);
/// Each backfill after those that it reads, and then the conversions.
std::vector<const FillColumn*> fills_in_order(const TableDrift& drift);

}  // namespace delta_engine
