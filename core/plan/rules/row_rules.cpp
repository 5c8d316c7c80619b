#include "core/plan/rules/row_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/expression.h"
#include "core/model/properties.h"
#include "core/model/statistics.h"
#include "core/plan/diff/field_matching.h"
#include "core/plan/history/hint.h"
#include "core/plan/rows/row_values.h"
#include "core/plan/rules/guard_rules.h"
#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

std::string table_obstacle(const TableDrift& drift) {
  const ObservedTable& table = drift.observed;
  const DesiredTable& desired = drift.desired;
  const bool turns_off = desired.properties.has(kAppendOnly)
                             ? !is_enabled(desired.properties, kAppendOnly)
                             : contains(desired.absent_properties, kAppendOnly);
  if (is_enabled(table.properties, kAppendOnly) && !turns_off)
    return "the table is append-only. Declare the property delta.appendOnly: false for this change.";
  return {};
}

bool has_subquery(std::string_view sql) {
  return std::ranges::any_of(tokenize(sql), [](const Token& token) { return token.is("select"); });
}

/// Whether the name stands where only a column can. Elsewhere it may be a keyword, a type or a lambda's
/// parameter, which only the platform can tell.
bool is_operand(std::string_view sql, const Identifier& name) {
  constexpr std::string_view kOtherWords[] = {"case", "interval", "not", "session_user", "user"};
  if (has_text(sql, "->") || has_text(sql, "=>") || has_text(lowercase(sql), "timediff")) return false;
  const std::string enclosed = fmt::format("({})", sql);
  const std::vector<Token> tokens = tokenize(enclosed);
  const auto is_one_of = [&](std::size_t at, std::string_view symbols) {
    return tokens[at].kind == Token::Kind::Symbol && has_text(symbols, tokens[at].value);
  };
  for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
    if (tokens[at].is_name() && Identifier(tokens[at].name()) == name && is_bare_name(tokens[at].source) &&
        !contains(kOtherWords, name.key()) && is_one_of(at - 1, "(,+-*/%|=") &&
        (is_one_of(at + 1, "),+-*/%|=") || tokens[at + 1].is("as")))
      return true;
  }
  return false;
}

std::string column_obstacle(const TableDrift& drift, const FillColumn& fill) {
  constexpr std::size_t kLongestName = 220;
  const Column& column = fill.observed == nullptr ? *fill.desired : *fill.observed;
  const std::string& name = fill.desired->name.text();
  if (contains(drift.observed.partitioned_by, column.name))
    return "it is a partition column. Add a column of another name instead.";
  if (column.identity || column.generated)
    return "the table computes its values. Add a column of another name instead.";
  if (has_text(name, "${")) return "Spark may substitute the '${' in its name. Rename it first.";
  // A probe takes one that Delta then refuses half-way, and its names cannot be told from the table's.
  if ((fill.converts && has_subquery(*fill.desired->convert)) ||
      (fill.backfills && has_subquery(*fill.desired->backfill)))
    return "its expression has a subquery. Use only the row's own columns, or make the change by hand.";
  for (const ColumnPath& path : sources_of(drift.desired, fill)) {
    if (drift.observed.column(path.front()) != nullptr || drift.desired.column(path.front()) != nullptr)
      continue;
    if (fill.backfills && is_bare_name(*fill.desired->backfill) &&
        contains(mentioned_columns(*fill.desired->backfill), path))
      return fmt::format(
          "the table has no column {0}. For text, write backfill: \"{0}\", as YAML removes the outer quotes.",
          in_quotes(path.front().text()));
    if (contains(identifiers(drift.desired.dropped_columns), path.front()))
      return fmt::format(
          "its expression reads {}, which the table no longer has. If that was renamed, write its new name, "
          "and if it was added again, apply that release here first. Otherwise write another expression, or "
          "use tighten: true if there is nothing to fill.",
          in_quotes(path.front().text()));
    if ((fill.converts && is_operand(*fill.desired->convert, path.front())) ||
        (fill.backfills && is_operand(*fill.desired->backfill, path.front())))
      return fmt::format("its expression reads {}, and the table has no such column. Check the spelling.",
                         in_quotes(path.front().text()));
  }
  if (!fill.converts) return {};

  if (length_in_code_points(name) > kLongestName)
    return "its name leaves no room for that of a work column. Shorten it to 220 characters.";
  const auto requires_field = [](const DataType& type) {
    return !std::ranges::all_of(type.fields, &Field::nullable);
  };
  if (holds(fill.desired->type, requires_field))
    return "Delta cannot add a column with a NOT NULL field. Convert to nullable fields, then declare them "
           "NOT NULL with tighten: true.";
  const auto listed = read_statistics_columns(drift.observed.properties.value(kStatisticsColumns))
                          .value_or(std::vector<ColumnPath>());
  const bool is_listed =
      std::ranges::any_of(listed, [&](const ColumnPath& path) { return path.front() == column.name; });
  if (is_listed && !drift.desired.properties.has(kStatisticsColumns) &&
      !contains(drift.desired.absent_properties, kStatisticsColumns))
    return fmt::format("it would fall out of {}. Declare that property.", kStatisticsColumns);
  return {};
}

void warn_of_sources(const TableDrift& drift, const FillColumn& fill, Strings& warnings) {
  const std::string name = in_quotes(fill.desired->name.text());
  for (const ColumnPath& path : sources_of(drift.desired, fill)) {
    if (path.front() == fill.desired->name) continue;
    const Column* declared = drift.desired.column(path.front());
    const Column* source = declared == nullptr ? drift.observed.column(path.front()) : declared;
    if (source == nullptr) continue;
    for (const auto& tag : source->tags) {
      if (!fill.desired->tags.has(tag.key))
        warnings.push_back(fmt::format(
            "{} gets values from {} without its tag {}. If access depends on that tag, declare it on both.",
            name, in_quotes(source->name.text()), in_quotes(tag.key)));
    }
  }
}

}  // namespace

bool may_tighten(const Column& desired, const ColumnPath& path) {
  return desired.tighten || (desired.backfill && path.size() == 1);
}

std::string conversion_advice(const TableDrift& drift, const AlterColumnType& alter) {
  const Column& desired = *drift.desired.column(alter.path.front());
  const Column& observed = *alter.column;
  const std::string name = in_quotes(desired.name.text());
  if (std::ranges::count(drift.desired.spent, Acceptance{HazardCode::RewritesRows, desired.name}) > 0)
    return fmt::format(
        "The convert on {} is spent. Move it to history, with the type that it gave, and then write a new "
        "one.",
        name);
  if (holds_kind(desired.type, TypeKind::Struct) && holds_kind(observed.type, TypeKind::Struct))
    return fmt::format(
        "Or, to rewrite its values, add this line to the column {}: convert: \"<a SQL expression, such as a "
        "call of "
        "named_struct>\"",
        name);
  return fmt::format("Or, to cast its values, add this line to the column: convert: {}",
                     yaml_scalar(backticked_if_needed(desired.name.text())));
}

Violations rows_must_be_writable(const TableDrift& drift) {
  Violations violations;
  for (const FillColumn* fill : drift.each<FillColumn>()) {
    std::string obstacle = table_obstacle(drift);
    if (obstacle.empty()) obstacle = column_obstacle(drift, *fill);
    if (obstacle.empty()) obstacle = guard_obstacle(drift, *fill);
    const std::string& name = fill->desired->name.text();
    if (!obstacle.empty())
      violations.push_back({name, fmt::format("{} cannot be {}: {}", in_quotes(name),
                                              fill->converts ? "converted" : "filled", obstacle)});
  }
  return violations;
}

Violations hints_must_fit(const TableDrift& drift) {
  Violations violations;
  if (std::ranges::none_of(drift.desired.columns, computes_values)) return violations;
  for (const auto& pair : match_columns(drift.desired.columns, drift.observed.columns).pairs) {
    const Column& column = *pair.desired;
    if (pair.observed == nullptr || !computes_values(column) || drift.desired.scope != Scope::Full) continue;
    const std::string name = in_quotes(column.name.text());
    if (!column.rewrites && keeps_type(drift.observed, column, *pair.observed))
      violations.push_back(
          {column.name.text(),
           fmt::format(
               "{} has the declared type already, so its convert would not run. To change its values, write "
               "rewrite "
               "in place of convert. If it had another type in between, put that cast in history. If they "
               "are converted already, run `delta-engine stamp` on the table.",
               name)});
    if (column.rewrites && value_class(pair.observed->type) != value_class(column.type) &&
        classify_change(pair.observed->type, column.type) != TypeChange::Widening)
      violations.push_back(
          {column.name.text(),
           fmt::format(
               "{} is {} here, and a rewrite keeps the type. If the type changes with the values, write "
               "convert "
               "in place of rewrite. If it changed before or after, put the earlier change in history.",
               name, spell(pair.observed->type, TypeStyle::Declared))});
  }
  return violations;
}

Violations change_must_be_finishable(const Interruption* interruption) {
  Violations violations;

  for (const Identifier& name : interruption == nullptr ? Identifiers() : interruption->doubled) {
    violations.push_back(
        {name.text(),
         fmt::format("A writer added {0} again while an apply had set the column aside, so its older values "
                     "are in a column whose name starts with _delta_engine_. "
                     "Stop that writer, copy the values of {0} to that column, drop {0}, and apply again.",
                     in_quotes(name.text()))});
  }
  return violations;
}

Strings warnings_on_values(const TableDrift& drift) {
  Strings warnings;
  const std::vector<const FillColumn*> fills = drift.each<FillColumn>();
  for (const FillColumn* fill : fills) warn_of_sources(drift, *fill, warnings);
  const std::vector<const DropColumn*> drops = drift.each<DropColumn>();
  for (const Column& column : drift.desired.columns) {
    if (drops.empty() || !column.backfill || !column.nullable ||
        std::ranges::find(fills, &column, &FillColumn::desired) != fills.end())
      continue;
    for (const ColumnPath& path : mentioned_columns(*column.backfill)) {
      if (std::ranges::find(drops, path, &DropColumn::path) != drops.end())
        warnings.push_back(
            fmt::format("{} was filled from {} earlier, and is not filled again. Rows that were written "
                        "since with no value for it lose theirs with this drop.",
                        in_quotes(column.name.text()), in_quotes(dotted(path))));
    }
  }
  Strings distinct;
  for (std::string& warning : warnings) {
    if (!contains(distinct, warning)) distinct.push_back(std::move(warning));
  }
  return distinct;
}

}  // namespace delta_engine
