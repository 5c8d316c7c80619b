#include "core/run/probes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/plan/diff/column_diff.h"
#include "core/plan/guard_changes.h"
#include "core/plan/rows/fill_checks.h"
#include "core/plan/rules/table_rules.h"
#include "core/plan/sql.h"
#include "core/run/future_rows.h"

namespace delta_engine {
namespace {

constexpr std::string_view kTotalColumn = "total";

struct Wording {
  /// Of the rows that were found, and of the table when none was. `{}` is the subject.
  std::string_view some, none;
  std::string_view advice;
};

constexpr std::string_view kRelyAdvice =
    "With RELY, queries would give wrong answers. Mend the rows, or declare the key without it.";
// In the order of ProbeKind.
constexpr Wording kWordings[] = {
    {"have no value for {}", "every row has a value for {}", "Give them one, or write a backfill that does."},
    {"break the check {}", "every row passes the check {}", "Mend the rows or the check."},
    {"have a value of {} that does not convert", "every value of {} converts",
     "Mend the rows, or write a convert that gives each a value. If a plain cast may round values or cut "
     "them short, add this line to the column: lossy: true"},
    {"repeat another row's primary key {}", "no row repeats another's primary key {}", kRelyAdvice},
    {"have no parent row for the foreign key {}", "no row lacks a parent for the foreign key {}",
     kRelyAdvice},
    {"lose a value with {}", "no row loses a value with {}", ""},
    {"get NULL for {}, though a dropped column that it reads has a value",
     "{} gets a value wherever a dropped column that it reads has one",
     "Write an expression that keeps those values, as with coalesce or concat_ws. If they may be lost, add "
     "this "
     "line to the column: lossy: true"},
    {"get a value for {} that may depend on the session's time zone, which is not UTC",
     "no value of {} depends on the session's time zone",
     "Other targets could get other values. Apply with the time zone set to UTC, or name the zone in the "
     "expression: to_timestamp(concat(text, 'Z')) reads text as UTC, and "
     "convert_timezone(current_timezone(), 'UTC', instant) gives a timestamp's time in UTC."}};
static_assert(std::size(kWordings) == std::size(kProbeKindNames));

/// Whether the error is one that a `try_` function turns into NULL.
bool is_bad_value(std::string_view error) {
  constexpr std::string_view kSigns[] = {"CAST_INVALID",  "CANNOT_PARSE",   "CONVERSION_INVALID",
                                         "_OVERFLOW",     "DIVIDE_BY_ZERO", "INVALID_FORMAT.MISMATCH",
                                         "MALFORMED_REC", "OUT_OF_RANGE",   "DateTime",
                                         "NumberFormat"};
  return std::ranges::any_of(kSigns, [&](std::string_view sign) { return has_text(error, sign); });
}

/// Saved plans hold it, so it never changes.
std::string column_of(const Probe& probe) {
  return fmt::format("{}_{}", name_in(kProbeKindNames, probe.kind),
                     short_hash(probe.subject + std::string(probe.round, '+')).substr(0, 8));
}

std::string with_commas(std::int64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

class ProbeWriter {
 public:
  ProbeWriter(const Estate& estate, const std::vector<ObjectPlan>& plans) : estate_(estate), plans_(plans) {}

  ProbeQuery write(const ObjectPlan& plan) {
    // Each round reads the rows of the one before, and carries its terms along.
    std::string earlier;
    for (const ObjectPlan& round : plan.earlier) {
      ++round_;
      count(round, earlier);
      earlier = rows_->as_table(std::exchange(terms_, {columns_.begin(), columns_.end()}));
    }
    round_ = 0;
    count(plan, earlier);
    // An aggregate takes no expression such as uuid(), so they are worked out a level below.
    query_.sql = fmt::format("SELECT count(*) AS {}, {} FROM (SELECT {} FROM {})", kTotalColumn,
                             join(counts_), terms_.empty() ? "1" : join(terms_), rows_->source);
    return std::move(query_);
  }

 private:
  void count(const ObjectPlan& round, const std::string& earlier) {
    rows_.emplace(estate_, round, earlier);
    query_.sees_part = query_.sees_part || hides_from_caller(&rows_->drift.observed);
    for (const FillColumn* fill : rows_->drift.each<FillColumn>()) count_values(*fill);
    for (const AddColumn* add : rows_->drift.each<AddColumn>()) {
      if (!add->field->nullable) count_nulls(add->path, true);
    }
    for (const SetColumnNullability* set : rows_->drift.each<SetColumnNullability>()) {
      if (!set->nullable) count_nulls(set->path, true);
    }
    for (const AddCheck* add : rows_->drift.each<AddCheck>()) {
      query_.expressions.push_back("check " + add->name + ": " + add->expression);
      count_rows({ProbeKind::Check, add->name}, rows_->after.expression(add->expression) + " IS NOT TRUE",
                 !has_masked(mentioned_columns(add->expression)));
    }
    for (const SetPrimaryKey* set : rows_->drift.each<SetPrimaryKey>()) count_duplicates(set->key);
    for (const SetForeignKey* set : rows_->drift.each<SetForeignKey>()) count_orphans(set->key);
    for (const DropColumn* drop : rows_->drift.each<DropColumn>()) {
      if (!drop->in_collection)
        count_rows({ProbeKind::Dropped, dotted(drop->path)}, rows_->before.of(drop->path) + " IS NOT NULL",
                   false);
    }
  }

  static bool hides_from_caller(const ObservedTable* table) {
    return table != nullptr && ((table->by_tag && !table->by_tag->error.empty()) ||
                                !std::ranges::all_of(guards_of(*table), &Guard::spares_caller));
  }

  /// A mask may give NULL for any value, so such a count fails nothing. Delta checks the real values.
  bool has_masked(const std::vector<ColumnPath>& paths) const {
    return std::ranges::any_of(guards_before(rows_->drift), [&](const Guard& guard) {
      return !guard.spares_caller &&
             std::ranges::any_of(paths, [&](const ColumnPath& path) { return path.front() == guard.column; });
    });
  }

  /// In `count`, `{0}` stands for the term.
  void add(Probe probe, const std::string& term, const std::string& count, bool fails) {
    probe.round = round_;
    const std::string column = column_of(probe);
    if (!columns_.insert(column).second) return;
    if (!term.empty()) terms_.push_back(term + " AS " + column);
    counts_.push_back((term.empty() ? count : fmt::format(fmt::runtime(count), column)) + " AS " + column);
    probe.fails = fails;
    query_.probes.push_back(std::move(probe));
  }

  void count_rows(Probe probe, const std::string& condition, bool fails) {
    add(std::move(probe), condition, "count_if({0})", fails);
  }

  void count_nulls(const ColumnPath& path, bool fails) {
    query_.required = true;
    count_rows({ProbeKind::Nulls, dotted(path)}, rows_->after.of(path) + " IS NULL",
               fails && !has_masked({path}));
  }

  void count_values(const FillColumn& fill) {
    const Column& column = *fill.desired;
    const std::string& name = column.name.text();
    query_.required = true;
    if (fill.backfills) query_.expressions.push_back("backfill of " + name + ": " + *column.backfill);
    const std::string old = fill.observed == nullptr ? "" : rows_->stored.of({fill.observed->name});
    if (const std::string depends = depends_on_zone(rows_->drift, fill, rows_->before, old); !depends.empty())
      count_rows({ProbeKind::Zone, name}, depends, true);
    const std::string cuts = cuts_dropped_source(rows_->drift, fill, rows_->before, old);
    const std::string or_bad = or_unfit(column) + (cuts.empty() ? "" : " OR " + cuts);
    if (fill.converts) {
      query_.expressions.push_back("convert of " + name + ": " + *column.convert);
      count_rows({ProbeKind::Conversion, name},
                 fmt::format("({} IS NOT NULL AND {} IS NULL){}", rows_->before.of({column.name}),
                             rows_->before.converted(fill), or_bad),
                 true);
    } else if (!or_bad.empty()) {
      count_rows({ProbeKind::Conversion, name}, "false" + or_bad, true);
    }
    if (fill.backfills || (!column.nullable && fill.observed->nullable))
      count_nulls({column.name}, !column.nullable);
    if (const std::string at_stake = rows_->before.has_dropped_source(rows_->drift, fill); !at_stake.empty())
      count_rows({ProbeKind::Lost, name},
                 fmt::format("{} IS NULL AND ({})", rows_->after.of({column.name}), at_stake), !column.lossy);
  }

  /// No cast checks a length or the fields of a struct. Only the write would.
  std::string or_unfit(const Column& column) const {
    const auto is_held = [&](TypeKind kind) { return holds_kind(column.type, kind); };
    if (std::ranges::none_of(std::array{TypeKind::Char, TypeKind::Varchar, TypeKind::Struct}, is_held))
      return {};
    return " OR NOT " + fits_sql(column.type, rows_->after.of({column.name}));
  }

  /// A key that only comes back as it was is not new.
  bool is_newly_relied_on(const Key& key, const Key* observed) const {
    const auto is_filled = [&](const FillColumn* fill) { return contains(key.columns, fill->desired->name); };
    const bool comes_back = observed != nullptr && observed->rely &&
                            same_set(ColumnRenames(rows_->drift).follow_each(observed->columns), key.columns);
    return key.rely && (!comes_back || std::ranges::any_of(rows_->drift.each<FillColumn>(), is_filled));
  }

  static std::string key_values(const RowValues& values, const Identifiers& columns) {
    std::size_t at = 0;
    return join(columns, ", ",
                [&](const Identifier& name) { return fmt::format("{} AS k{}", values.of({name}), at++); });
  }

  void count_duplicates(const PrimaryKey& key) {
    const auto& observed = rows_->drift.observed.primary_key;
    if (!is_newly_relied_on(key, observed ? &*observed : nullptr)) return;
    add({ProbeKind::Duplicates, listed(key.columns)}, "struct(" + key_values(rows_->after, key.columns) + ")",
        "count(*) - count(DISTINCT {0})", true);
  }

  void count_orphans(const ForeignKey& key) {
    const auto is_news_to = [&](const ForeignKey& observed) {
      return rows_->drift.neighbours.parent_of(observed) != key.parent || is_newly_relied_on(key, &observed);
    };
    if (!key.rely || !std::ranges::all_of(rows_->drift.observed.foreign_keys, is_news_to)) return;
    Strings present;
    Strings equal;
    for (std::size_t at = 0; at < key.columns.size(); ++at) {
      present.push_back(fmt::format("c.k{} IS NOT NULL", at));
      equal.push_back(fmt::format("c.k{0} = p.k{0}", at));
    }
    const std::string parents = parent_keys(key);
    query_.sees_part = query_.sees_part || hides_from_caller(estate_.snapshot().read(key.parent).table());
    const std::string unmatched =
        parents.empty() ? "" : fmt::format(" LEFT ANTI JOIN ({}) p ON {}", parents, join(equal, " AND "));
    add({ProbeKind::Orphans, listed(key.columns) + " → " + key.parent.full()}, "",
        fmt::format("(SELECT count(*) FROM (SELECT {} FROM {}) c{} WHERE {})",
                    key_values(rows_->after, key.columns), rows_->source, unmatched, join(present, " AND ")),
        true);
  }

  /// Nothing for a parent that the run creates, as it has no rows.
  std::string parent_keys(const ForeignKey& key) const {
    const auto place = estate_.place_of(key.parent);
    if (!place)
      return fmt::format("SELECT {} FROM {}", key_values(RowValues(rows_->drift.desired), key.referenced),
                         key.parent.sql());
    if (estate_[*place].settled_table() == nullptr) return {};
    std::string earlier;
    for (const ObjectPlan& round : plans_[*place].earlier)
      earlier = FutureRows(estate_, round, earlier).as_table();
    const FutureRows parent(estate_, plans_[*place], earlier);
    return fmt::format("SELECT {} FROM {}", key_values(parent.after, key.referenced), parent.source);
  }

  const Estate& estate_;
  const std::vector<ObjectPlan>& plans_;
  std::optional<FutureRows> rows_;
  std::size_t round_ = 0;
  ProbeQuery query_;
  Strings terms_, counts_;
  std::set<std::string> columns_;
};

}  // namespace

Strings ProbeQuery::columns() const {
  Strings names{std::string(kTotalColumn)};
  for (const Probe& probe : probes) names.push_back(column_of(probe));
  return names;
}

std::optional<ProbeQuery> probe_of(const Estate& estate, const std::vector<ObjectPlan>& plans, Place place) {
  if (plans[place].script.empty() || estate[place].leaves() || estate[place].settled_table() == nullptr)
    return std::nullopt;
  ProbeQuery query = ProbeWriter(estate, plans).write(plans[place]);
  return query.probes.empty() ? std::nullopt : std::optional(std::move(query));
}

std::vector<Probe> read_counts(const ProbeQuery& query, const ProbeAnswer& answer) {
  const auto total = parse_integer(answer.counts.value(kTotalColumn));
  std::vector<Probe> counted;
  for (Probe probe : query.probes) {
    const auto count = parse_integer(answer.counts.value(column_of(probe)));
    if (!count || !total) continue;
    probe.count = *count;
    probe.total = *total;
    probe.fails = probe.fails && *count > 0;
    const bool is_key = probe.kind == ProbeKind::Duplicates || probe.kind == ProbeKind::Orphans;
    const Wording& wording = kWordings[static_cast<std::size_t>(probe.kind)];
    const std::string finding = fmt::format(fmt::runtime(*count > 0 ? wording.some : wording.none),
                                            is_key ? probe.subject : in_quotes(probe.subject));
    probe.message = *count > 0 ? fmt::format("{}{} of {} rows {}", probe.fails ? "would fail: " : "",
                                             with_commas(*count), with_commas(*total), finding)
                               : fmt::format("{} ({} counted)", finding, with_commas(*total));
    counted.push_back(std::move(probe));
  }
  return counted;
}

Violations probe_must_answer(const ProbeQuery& query, const ProbeAnswer& answer) {
  if (answer.error.empty() && parse_integer(answer.counts.value(kTotalColumn))) return {};
  Strings details = query.expressions;
  details.push_back(query.sql);
  return {
      {answer.error,
       fmt::format(
           "Counting the rows failed with {}, so nothing was changed. {} "
           "The message is left out, as it may quote a row: run the last line below to see it.",
           in_quotes(answer.error.empty() ? "an answer that is no count" : answer.error),
           is_bad_value(answer.error)
               ? "An expression raises on a row's value. To count such rows instead, write its try_ "
                 "form, such as try_cast or try_to_timestamp, which gives NULL for them."
               : "An expression does not compile or raises on a row, or the table cannot be selected from."),
       std::move(details)}};
}

std::string refusal_of(const Probe& probe) {
  return fmt::format("This {}. {}", probe.message, kWordings[static_cast<std::size_t>(probe.kind)].advice);
}

}  // namespace delta_engine
