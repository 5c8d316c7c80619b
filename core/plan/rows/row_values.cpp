#include "core/plan/rows/row_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/model/expression.h"
#include "core/plan/rows/casts.h"
#include "core/plan/rows/conversion.h"
#include "core/plan/sql.h"
#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

std::string cast_to(const DataType& type, const std::string& value) {
  // A cast would go through a struct by position. The assignment goes by name.
  return holds_kind(type, TypeKind::Struct) ? value : cast_sql(type, value);
}

bool overlaps(const ColumnPath& path, const DropColumn* drop) {
  // An expression reaches into an array without saying `element`.
  ColumnPath written = drop->path;
  written.erase(std::remove(written.begin() + 1, written.end(), Identifier("element")), written.end());
  return lies_within(path, drop->path) || lies_within(drop->path, path) || lies_within(path, written) ||
         lies_within(written, path);
}

}  // namespace

ColumnPath by_present_name(const DesiredTable& table, ColumnPath path) {
  for (const Column& column : table.columns) {
    if (column.renamed_from && *column.renamed_from == path.front()) path.front() = column.name;
  }
  return path;
}

std::string cast_sql(const DataType& type, const std::string& value) {
  // A cast takes no length. The table enforces that.
  return fmt::format("CAST({} AS {})", value,
                     type.is_string() && !is_collated(type) ? "STRING" : spell(type, TypeStyle::Sql));
}

std::string fits_sql(const DataType& type, const std::string& value) {
  const auto all = [](const std::string& array, const Field& item) {
    return fmt::format("forall({}, _item -> {})", array, fits_sql(item.type, "_item"));
  };
  std::string fits = "TRY_" + cast_sql(type, value) + " IS NOT NULL";
  if (type.kind == TypeKind::Char || type.kind == TypeKind::Varchar) {
    fits = fmt::format("length({}) <= {}", cast_sql(type, value), type.size);
  } else if (type.kind == TypeKind::Array) {
    fits = all(value, type.fields.front());
  } else if (type.kind == TypeKind::Map) {
    fits = all("map_keys(" + value + ")", type.fields.front()) + " AND " +
           all("map_values(" + value + ")", type.fields.back());
  } else if (type.kind == TypeKind::Struct) {
    fits = join(type.fields, " AND ", [&](const Field& field) {
      return fits_sql(field.type, value + "." + path_sql({field.name}));
    });
  }
  return fmt::format("({} IS NULL OR {})", value, fits);
}

bool is_random(std::string_view sql) {
  constexpr std::string_view kFunctions[] = {"input_file_block_length",
                                             "input_file_block_start",
                                             "input_file_name",
                                             "java_method",
                                             "monotonically_increasing_id",
                                             "rand",
                                             "randn",
                                             "random",
                                             "randstr",
                                             "reflect",
                                             "shuffle",
                                             "spark_partition_id",
                                             "try_reflect",
                                             "uniform",
                                             "uuid"};
  const std::vector<Token> tokens = tokenize(sql);
  return std::ranges::adjacent_find(tokens, [&](const Token& name, const Token& next) {
           return next.is("(") && name.is_name() && contains(kFunctions, lowercase(name.value));
         }) != tokens.end();
}

void RowValues::bind(const ColumnPath& path, std::string sql) { bindings_[path_key(path)] = std::move(sql); }

std::string RowValues::bound(const ColumnPath& path) const {
  for (auto end = path.end(); end != path.begin(); --end) {
    const auto found = bindings_.find(path_key({path.begin(), end}));
    if (found != bindings_.end())
      return found->second + (end == path.end() ? "" : "." + path_sql({end, path.end()}));
  }
  return {};
}

std::string RowValues::of(const ColumnPath& path) const {
  const std::string sql = bound(path);
  return sql.empty() ? path_sql(path) : sql;
}

std::string RowValues::expression(const std::string& text) const {
  const auto binding = [&](const ColumnPath& written) {
    const ColumnPath path = by_present_name(*table_, written);
    return path == written ? bound(path) : of(path);
  };
  return "(" + rebound(text, binding) + ")";
}

std::string RowValues::backfilled(const Column& desired) const {
  const std::string value = expression(*desired.backfill);
  return same_tokens(value, "NULL") ? cast_sql(desired.type, value) : cast_to(desired.type, value);
}
std::string RowValues::converted(const FillColumn& fill) const {
  const DataType& type = fill.desired->type;
  const std::string value = expression(*fill.desired->convert);
  const DataType& was = fill.observed->type;
  const bool is_plain = !computes_values(*fill.desired);
  const std::string exact = is_plain && !fill.desired->lossy ? casts_exactly(was, type, value) : "";
  const auto only_if = [](const std::string& test, const std::string& result) {
    return test.empty() ? result : fmt::format("CASE WHEN {} THEN {} END", test, result);
  };
  // TRY_CAST takes no fraction from text to an integer.
  if (is_plain && fill.desired->lossy && was.is_string() && type.kind <= TypeKind::Long)
    return "TRY_" + cast_sql(type, fmt::format("TRY_CAST({} AS DECIMAL(38,18))", value));
  if (!type.is_nested()) return only_if(exact, "TRY_" + cast_sql(type, value));
  // A variant has no parts to look at, and its cast always raises. Nor has a void.
  if (is_plain && (was.kind == TypeKind::Variant || is_opaque(was, "VOID")))
    return only_if(exact, cast_sql(type, value));
  // TRY_CAST would turn a bad element into NULL unseen, and so would CAST outside ANSI mode.
  return only_if(all_hold({fits_sql(type, value), exact}), cast_to(type, value));
}

std::string RowValues::has_dropped_source(const TableDrift& drift, const FillColumn& fill) const {
  if (!fill.desired->nullable) return {};
  const std::vector<const DropColumn*> drops = drift.each<DropColumn>();
  Strings tests;
  for (const ColumnPath& path : sources_of(*table_, fill)) {
    const std::string test = of(path) + " IS NOT NULL";
    if (!contains(tests, test) &&
        std::ranges::any_of(drops, [&](const DropColumn* drop) { return overlaps(path, drop); }))
      tests.push_back(test);
  }
  return join(tests, " OR ");
}

std::vector<ColumnPath> sources_of(const DesiredTable& table, const FillColumn& fill) {
  std::vector<ColumnPath> paths;
  const auto note = [&](const ColumnPath& path) {
    paths.push_back(by_present_name(table, path));
    return std::string();
  };
  if (fill.converts) rebound(*fill.desired->convert, note);
  if (fill.backfills) rebound(*fill.desired->backfill, note);
  return paths;
}

bool reads_dropped(const TableDrift& drift, const FillColumn& fill) {
  return std::ranges::any_of(sources_of(drift.desired, fill), [&](const ColumnPath& path) {
    return std::ranges::any_of(drift.each<DropColumn>(),
                               [&](const DropColumn* drop) { return overlaps(path, drop); });
  });
}

std::vector<const DropColumn*> dropped_sources(const TableDrift& drift) {
  std::vector<ColumnPath> read;
  for (const FillColumn* fill : drift.each<FillColumn>())
    std::ranges::move(sources_of(drift.desired, *fill), std::back_inserter(read));
  std::vector<const DropColumn*> drops = drift.each<DropColumn>();
  std::erase_if(drops, [&](const DropColumn* drop) {
    return std::ranges::none_of(read, [&](const ColumnPath& path) { return overlaps(path, drop); });
  });
  return drops;
}

Strings heirs_of(const TableDrift& drift, const DropColumn& drop) {
  Strings names;
  for (const FillColumn* fill : drift.each<FillColumn>()) {
    for (const ColumnPath& path : sources_of(drift.desired, *fill)) {
      if (overlaps(path, &drop)) names.push_back(in_quotes(fill->desired->name.text()));
    }
  }
  return names;
}

std::vector<const FillColumn*> fills_in_order(const TableDrift& drift) {
  std::vector<const FillColumn*> waiting = drift.each<FillColumn>();
  const auto conversions =
      std::ranges::stable_partition(waiting, [](const FillColumn* fill) { return !fill->converts; });
  std::map<const FillColumn*, Identifiers> reads;
  for (const FillColumn* fill : waiting) {
    for (const ColumnPath& path : sources_of(drift.desired, *fill)) reads[fill].push_back(path.front());
  }
  for (auto next = waiting.begin(); next != conversions.begin(); ++next) {
    const auto is_ready = [&](const FillColumn* fill) {
      return std::none_of(next, conversions.begin(), [&](const FillColumn* other) {
        return other != fill && contains(reads[fill], other->desired->name);
      });
    };
    // Columns that read each other keep their declared order.
    const auto ready = std::find_if(next, conversions.begin(), is_ready);
    if (ready != conversions.begin()) std::rotate(next, ready, ready + 1);
  }
  return waiting;
}

}  // namespace delta_engine
