#include "core/plan/history/rounds.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "core/model/expression.h"
#include "core/model/properties.h"
#include "core/plan/action_order.h"
#include "core/plan/diff/check_diff.h"
#include "core/plan/diff/diff.h"
#include "core/plan/diff/key_succession.h"
#include "core/plan/guard_changes.h"
#include "core/plan/history/divergence.h"
#include "core/plan/history/lag.h"
#include "core/plan/projection.h"
#include "core/plan/rows/row_values.h"
#include "core/plan/rules/row_rules.h"

namespace delta_engine {
namespace {

/// The fields of what holds the field at `path`, or null.
std::vector<Field>* siblings_of(DesiredTable& table, const ColumnPath& path) {
  const Field* holder = table.field({path.begin(), path.end() - 1});
  return holder == nullptr ? nullptr : &const_cast<Field*>(holder)->type.fields;
}

class RoundPlanner {
 public:
  RoundPlanner(const History& history, DesiredTable& desired, const ObservedTable& table,
               const PlanOptions& options)
      : history_(history), last_(desired), table_(&table), options_(options) {}

  CatchingUp plan() {
    remove_inline_hints(last_);
    std::map<std::size_t, Hints> pending;
    for (const Hint& hint : history_.hints) {
      if (!hint.had()) pending[hint.entry].push_back(lag().in_present_names(hint));
      if (hint.had()) keep_standing(hint);
    }
    const std::size_t first = pending.empty() ? history_.last_entry : pending.begin()->first;
    const auto order_of = [&](std::size_t entry) {
      return history_.next_order + static_cast<std::int64_t>(entry - first);
    };
    review_lacking();

    std::set<std::size_t> folded;
    Names later;
    for (auto entry = pending.rbegin(); entry != pending.rend(); ++entry) {
      if (entry->first == history_.last_entry || can_fold(entry->second, later)) folded.insert(entry->first);
      for (Hint& hint : entry->second) {
        if (hint.state == HintState::Pending || hint.order <= 0) hint.order = order_of(entry->first);
        later.add(hint);
      }
    }
    Hints last_hints;
    result_.earlier.reserve(pending.size());
    for (auto& [entry, hints] : pending) {
      const auto waits =
          std::ranges::stable_partition(hints, [&, is_folded = folded.contains(entry)](const Hint& hint) {
            return !is_folded && !hint.is_timeless();
          });
      last_hints.insert(last_hints.end(), waits.begin(), waits.end());
      hints.erase(waits.begin(), waits.end());
      if (!hints.empty()) add_round(hints);
    }
    for (const Hint& hint : last_hints) put(hint, last_);
    for (EarlierRound& round : result_.earlier) round.desired->accepted = last_.accepted;
    work_.order = order_of(history_.last_entry);
    work_.outdated_notes = std::move(outdated_);
    result_.work = std::move(work_);
    return std::move(result_);
  }

 private:
  /// Of columns, in lower case.
  struct Names {
    std::set<std::string> changed, read;

    void add(const Hint& hint) {
      if (hint.is_timeless()) return;
      changed.insert(hint.path.front().key());
      if (!hint.freed().empty()) changed.insert(hint.freed().front().key());
      for (const Identifier& name : hint.reads()) read.insert(name.key());
    }
    bool has(const std::string& name) const { return changed.contains(name) || read.contains(name); }
  };

  Lag lag() const { return {history_, last_, *table_}; }

  /// What a hint that the table has had still means.
  void keep_standing(const Hint& hint) {
    if (!hint.is_noted) work_.unnoted.push_back(hint);
    const bool is_inline = hint.entry == history_.last_entry;
    if (is_inline) count_as_spent(hint);
    // These act only on a difference, and then do no harm a second time.
    const bool is_harmless =
        hint.kind == HintKind::Tighten ||
        (hint.kind == HintKind::Backfill && (is_inline || !hint.nullable)) ||
        (is_inline &&
         (hint.kind == HintKind::Cast ||
          (hint.kind == HintKind::Rename && (hint.path.size() > 1 || table_->field(hint.path) == nullptr))));
    if (is_harmless && hint.entry + 1 >= history_.last_entry && last_.column(hint.path.front()) != nullptr &&
        (is_inline || table_->field(hint.path) != nullptr))
      write_inline(hint, last_);
  }

  void count_as_spent(const Hint& hint) {
    if (hint.kind == HintKind::Drop)
      last_.spent.push_back({HazardCode::DataLoss, Identifier(dotted(hint.path))});
    if (hint.kind == HintKind::Convert) last_.spent.push_back({HazardCode::RewritesRows, hint.path.front()});
    const auto code = enum_named<HazardCode>(kHazardNames, hint.text);
    if (hint.kind == HintKind::Accept && code) last_.spent.push_back({*code, hint.path.front()});
  }

  void review_lacking() {
    work_.must_settle = history_.is_unsettled;
    work_.void_notes = history_.first_notes;
    for (const Hint& note : history_.lacking) {
      if (note.state == HintState::Pending) {
        work_.void_notes.push_back(note.key);
      } else if (goes_with_its_column(history_, last_, note) || correction_of(history_, note) != nullptr) {
        outdated_.push_back(note.key);
      } else if (note.had()) {
        count_as_spent(note);
        if (!note.is_noted) work_.unnoted.push_back(note);
      }
    }
  }

  bool can_fold(const Hints& hints, const Names& later) const {
    Names own;
    for (const Hint& hint : hints) {
      own.add(hint);
      if (hint.is_timeless()) continue;
      const Field* field = last_.field(hint.path);
      if (!hint.freed().empty() && last_.field(hint.freed()) != nullptr) return false;
      if (hint.kind == HintKind::Drop
              ? hint.path.size() > 1 && last_.column(hint.path.front()) == nullptr &&
                    table_->column(Identifier(hint.text)) == nullptr
              : field == nullptr || (hint.kind != HintKind::Rename && !same_type(field->type, hint.type)))
        return false;
    }
    return std::ranges::none_of(own.changed, [&](const std::string& name) { return later.has(name); }) &&
           std::ranges::none_of(own.read,
                                [&](const std::string& name) { return later.changed.contains(name); });
  }

  void put(const Hint& hint, DesiredTable& round) {
    Hint& due = work_.due.emplace_back(hint);
    Hint inline_hint = hint;
    if (hint.kind == HintKind::Tighten)
      inline_hint.path = {history_.last_name(hint.path.front(), hint.entry).value_or(Identifier())};
    if (hint.kind == HintKind::TableRename ||
        (hint.kind < HintKind::Drop && round.column(inline_hint.path.front()) == nullptr))
      return;
    if (hint.computes()) inline_hint.text = lag().expression_of(hint, round);
    if (lag().fills_from_nothing(hint, round)) inline_hint.kind = HintKind::Backfill;
    write_inline(inline_hint, round);

    for (const Hint& note : history_.lacking) {
      const Hint* correction = correction_of(history_, note);
      if (correction == nullptr || correction->entry != hint.entry || hint.kind != HintKind::Backfill ||
          !history_.kinship.relates(note.path.front(), hint.path.front()))
        continue;
      Column& column = *std::ranges::find(round.columns, hint.path.front(), &Column::name);
      column.stale_fill = fmt::format("{}{} <=> {}", column.stale_fill ? *column.stale_fill + " OR " : "",
                                      path_source(hint.path), cast_sql(note.type, "(" + note.text + ")"));
      due.state = HintState::Adding;
    }
  }

  /// The table as it is, with only what a change of its columns has to respect.
  DesiredTable mirror() const {
    DesiredTable round(table_->name);
    round.columns = table_->columns;
    for (Column& column : round.columns) column.stated = {};
    round.partitioned_by = table_->partitioned_by;
    round.clustering = table_->clustering;
    round.ignore_tags = {"*"};
    for (const auto& [key, value] : table_->properties) {
      if (must_be_declared(key)) round.properties.set(key, value);
    }
    for (const std::string_view key : {kColumnMapping, kTypeWidening, kAppendOnly}) {
      if (last_.properties.has(key) && (key != kAppendOnly || !is_enabled(last_.properties, key)))
        round.properties.set(key, std::string(last_.properties.value(key)));
    }
    if (contains(last_.absent_properties, kAppendOnly)) round.properties.set(kAppendOnly, "false");
    return round;
  }

  /// Gives the round the columns that the hint leads to.
  void reshape(const Hint& hint, DesiredTable& round) {
    const ColumnPath freed = hint.kind == HintKind::Drop ? round.read_path(hint.text) : hint.freed();
    const auto free_in = [&](auto& fields) {
      const auto found = std::ranges::find(fields, freed.back(), &Field::name);
      if (found == fields.end()) return;
      if (hint.kind == HintKind::Drop) {
        fields.erase(found);
      } else if (round.field(hint.path) == nullptr) {
        found->name = hint.path.back();
      }
    };
    if (freed.size() == 1) free_in(round.columns);
    if (auto* fields = freed.size() > 1 ? siblings_of(round, freed) : nullptr) free_in(*fields);
    if (!freed.empty()) return;

    const auto last_name = history_.last_name(hint.path.front(), hint.entry);
    const Column* declared = last_name ? last_.column(*last_name) : nullptr;
    if (declared != nullptr && !hint.nullable && hint.kind == HintKind::Backfill)
      write_inline({HintKind::Tighten, {declared->name}}, last_);
    const auto column = std::ranges::find(round.columns, hint.path.front(), &Column::name);
    if (column != round.columns.end()) {
      column->type = hint.type;
    } else if (lag().fills_from_nothing(hint, round)) {
      // It is as well guarded as it will be in the end.
      Column& added = round.columns.emplace_back(Column{{hint.path.front(), hint.type}});
      if (declared != nullptr) std::tie(added.tags, added.mask) = std::tie(declared->tags, declared->mask);
    }
  }

  /// What holds a column that the round changes goes now, and the last round brings back what is declared.
  void make_way(const Hints& hints, DesiredTable& round) {
    Names names;
    for (const Hint& hint : hints) {
      if (hint.kind != HintKind::Backfill) names.add(hint);
    }
    const auto is_changed = [&](const Identifier& name) { return names.changed.contains(name.key()); };
    const auto in_path = [&](const ColumnPath& path) { return is_changed(path.front()); };
    for (Identifier& name : round.partitioned_by) {
      for (const Hint& hint : hints) {
        if (hint.kind == HintKind::Rename && hint.freed() == ColumnPath{name}) name = hint.path.front();
      }
    }
    round.stated.set(ObjectFact::Clustering, !round.clustering.automatic);
    if (!round.clustering.automatic && std::ranges::any_of(round.clustering.keys, in_path))
      round.clustering = {};
    round.stated.set(ObjectFact::Checks, last_.states(ObjectFact::Checks));
    for (const StoredCheck& check : stored_checks(*table_)) {
      const std::string sql =
          check.expression == kRedacted ? std::string(last_.checks.value(check.name)) : check.expression;
      if (!sql.empty() && std::ranges::none_of(mentioned_columns(sql), in_path))
        round.checks.set(check.name, sql);
    }

    const auto holds_one = [&](const Key& key) { return std::ranges::any_of(key.columns, is_changed); };
    const bool moves_primary_key = table_->primary_key && holds_one(*table_->primary_key);
    if (!last_.manages_keys() ||
        (!moves_primary_key && std::ranges::none_of(table_->foreign_keys, holds_one)))
      return;
    round.stated.add(ObjectFact::PrimaryKey);
    if (!moves_primary_key) round.primary_key = table_->primary_key;
    const auto hand_on = [&](const Key& old, Key& key) {
      Identifiers columns;
      for (const Identifier& name : old.columns)
        columns.push_back(history_.last_name(name, hints.front().entry).value_or(name));
      if (!same_set(columns, key.columns)) return;
      if (key.name.empty()) key.name = old.name;
      if (!key.states(KeyFact::Rely)) key.rely = old.rely;
    };
    if (moves_primary_key && last_.primary_key) hand_on(*table_->primary_key, *last_.primary_key);
    for (const ForeignKey& old : table_->foreign_keys) {
      for (ForeignKey& key : last_.foreign_keys) hand_on(old, key);
    }
  }

  void add_round(Hints hints) {
    DesiredTable round = mirror();
    for (Hint& hint : hints) {
      if (hint.computes() || hint.converts()) hint.path = lag().as_named_in(round, hint.path, hint.entry);
      reshape(hint, round);
    }
    for (const Hint& hint : hints) put(hint, round);
    make_way(hints, round);
    for (const Guard& guard : guards_after(last_, *table_)) {
      for (const Column& column : round.columns) {
        if (history_.last_name(column.name, hints.front().entry) == guard.column)
          round.masked_later.push_back(column.name);
      }
    }
    Desired desired(std::move(round));
    const Observed before(*table_);
    const Neighbours alone;
    AnyDrift drift = diff(desired, before, alone, options_);
    const HintEffects effects(drift.get<TableDrift>());
    const auto acts = [&](const Hint& hint) { return effects.acts(hint); };
    // One that cannot act, as when a rename finds both names, is kept so that a rule can refuse it.
    if (drift->obstacles.empty() && std::ranges::none_of(work_.due, acts) &&
        hints_must_fit(drift.get<TableDrift>()).empty()) {
      std::ranges::move(std::exchange(work_.due, {}), std::back_inserter(work_.unnoted));
      return;
    }
    hand_on_keys(drift.get<TableDrift>());
    leave_hint_notes(drift.get<TableDrift>(), work_);
    sort_actions(drift->actions);
    Observed after = project(&before, drift->actions);
    table_ = &result_.earlier
                  .emplace_back(EarlierRound{std::move(desired), std::exchange(work_, {}), std::move(after)})
                  .after.get<ObservedTable>();
  }

  const History& history_;
  DesiredTable& last_;
  /// As the rounds so far leave it.
  const ObservedTable* table_;
  const PlanOptions& options_;
  /// Of the next round.
  HintWork work_;
  Strings outdated_;
  CatchingUp result_;
};

HintWork stamp(const History& history, const DesiredTable& desired) {
  const bool is_in_order = hints_must_keep_their_order(history, desired).empty();
  HintWork work{.void_notes = history.first_notes, .must_settle = true};
  for (Hint hint : history.hints) {
    if (hint.is_noted && is_in_order) continue;
    hint.state = HintState::Pending;
    work.unnoted.push_back(std::move(hint));
  }
  for (const Hint& note : history.lacking) {
    // Consent that is spent stays so.
    if (note.kind != HintKind::Accept) work.void_notes.push_back(note.key);
  }
  return work;
}

}  // namespace

CatchingUp catch_up(const History& history, DesiredTable& desired, const ObservedTable& table,
                    const PlanOptions& options) {
  if (options.stamp) return {{}, stamp(history, desired)};

  return RoundPlanner(history, desired, table, options).plan();
}

}  // namespace delta_engine
