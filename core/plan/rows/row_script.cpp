#include "core/plan/rows/row_script.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/model/properties.h"
#include "core/model/statistics.h"
#include "core/plan/action_order.h"
#include "core/plan/diff/column_diff.h"
#include "core/plan/rows/conversion.h"
#include "core/plan/rows/fill_checks.h"
#include "core/plan/rows/row_values.h"
#include "core/plan/sql.h"
#include "core/text/sql_tokens.h"

namespace delta_engine {
namespace {

Existing whole(const Identifier& name, const Column& column) { return {{name}, {name}, &column, &column}; }

/// The column whose own comment, tags, default or nullability the action changes.
std::optional<Identifier> column_adorned_by(const Action& action) {
  return std::visit(
      []<typename Kind>(const Kind& one) -> std::optional<Identifier> {
        if constexpr (std::is_same_v<Kind, SetColumnComment> || std::is_same_v<Kind, SetColumnNullability> ||
                      std::is_same_v<Kind, DropColumnDefault>) {
          return one.path.front();
        } else if constexpr (std::is_same_v<Kind, SetColumnTag> || std::is_same_v<Kind, UnsetColumnTag> ||
                             std::is_same_v<Kind, SetColumnDefault>) {
          return one.column;
        } else {
          return std::nullopt;
        }
      },
      action);
}

/// Whether a condition can find the rows whose new value is out of date. `<=>` must see every difference, and
/// Delta takes no random function there.
bool can_find_stale(const Column& desired) {
  const DataType& type = desired.type;
  return !type.is_nested() && type.kind != TypeKind::Variant && type.kind != TypeKind::Opaque &&
         !is_collated(type) && !is_random(*desired.convert);
}

UpdateRows updating(const Identifier& column, std::string value, std::string condition, bool optional) {
  const bool as_merge = is_random(value);
  return {column, std::move(value), std::move(condition), optional, as_merge};
}

std::string stop(const Column& column, std::string_view why) {
  return "raise_error(" + sql_literal(fmt::format("{} {}", column.name.text(), why)) + ")";
}

class RowScript {
 public:
  RowScript(const TableDrift& drift, Actions settling)
      : drift_(drift), settling_(std::move(settling)), fills_(fills_in_order(drift)), values_(drift.desired) {
    for (const FillColumn* fill : fills_) {
      if (fill->converts) conversions_.emplace(fill->desired->name.key(), fill);
    }
  }

  Actions write() {
    for (const Action& action : drift_.actions) place(action);
    keep_layout();
    std::vector<std::tuple<Identifier, const Column*, ActionId>> to_park;
    const std::vector<const DropColumn*> sources = dropped_sources(drift_);
    for (const Action& action : drift_.actions) {
      const auto* drop = std::get_if<DropColumn>(&action);
      if (drop != nullptr && drop->path.size() == 1 && !stays_parked(drop->path.front()) &&
          contains(sources, drop))
        to_park.emplace_back(drop->path.front(), drop->column, action.id);
      if (drop != nullptr && drop->path.size() > 1 && contains(sources, drop) && lends_column(*drop))
        to_park.emplace_back(drop->path.front(), drop->column, action.id);
    }
    for (const auto& [key, fill] : conversions_) {
      if (!stays_parked(fill->desired->name))
        to_park.emplace_back(fill->desired->name, fill->observed, ids_.at(fill));
    }
    for (const auto& [key, fill] : conversions_) add_successor(*fill);
    hold_while_taking_back();
    hold_while_discarding();
    for (const auto& [key, fill] : conversions_) {
      if (can_start_early(*fill)) middle_.emplace_back(conversion_of(*fill, true)).id = ids_.at(fill);
    }
    for (const auto& [name, column, id] : to_park) {
      middle_.emplace_back(RenameColumn{{{parking_place(name)}, {name}, column, column}}).id = id;
      mark_parked(name);
    }
    for (Action& set : defaults_) follow_parked(set);
    middle_.insert(middle_.end(), defaults_.begin(), defaults_.end());
    for (const FillColumn* fill : fills_) {
      const Identifier& name = fill->desired->name;
      middle_
          .emplace_back(fill->converts
                            ? conversion_of(*fill, false)
                            : updating(name_now(name), guarded(*fill, values_.backfilled(*fill->desired)),
                                       unfilled(*fill->desired), false))
          .id = ids_.at(fill);
    }
    finish();

    Actions script = std::move(settling_);
    for (const Actions* part : {&head_, &middle_, &drops_, &swaps_, &tail_})
      script.insert(script.end(), part->begin(), part->end());
    return script;
  }

 private:
  bool is_converted(const Identifier& name) const { return conversions_.contains(name.key()); }
  bool is_backfilled(const Identifier& name) const {
    return std::ranges::any_of(
        fills_, [&](const FillColumn* fill) { return !fill->converts && fill->desired->name == name; });
  }
  Identifier parking_place(const Identifier& name) const {
    return is_converted(name) ? parked_name(name, successor_of(*conversions_.at(name.key())).name)
                              : parked_name(name);
  }
  Identifier name_now(const Identifier& name) const {
    return parked_.contains(name.key()) ? parking_place(name) : name;
  }
  std::string unfilled(const Column& column) const {
    return values_.of({column.name}) + " IS NULL" +
           (column.stale_fill ? " OR " + values_.expression(*column.stale_fill) : "");
  }
  void mark_parked(const Identifier& name) {
    parked_.insert(name.key());
    values_.bind({name}, path_sql({parking_place(name)}));
  }

  void place(const Action& planned) {
    if (const auto* fill = std::get_if<FillColumn>(&planned)) ids_[fill] = planned.id;
    Action action = planned;
    const auto adorned = column_adorned_by(action);
    if (std::holds_alternative<FillColumn>(action) || (adorned && is_converted(*adorned))) return;
    if (auto* add = std::get_if<AddColumn>(&action); add != nullptr && !add->field->nullable) {
      add->nullable_at_first = true;
      drops_.emplace_back(SetColumnNullability{{add->path, add->path, add->field}, false});
    }
    const auto* set = std::get_if<SetProperty>(&action);
    if (set != nullptr && set->key == kAppendOnly && is_enabled(drift_.desired.properties, kAppendOnly) &&
        !fills_.empty()) {
      last_.push_back(std::move(action));
    } else if (std::holds_alternative<SetColumnDefault>(action) && is_backfilled(*adorned)) {
      // So that a writer who leaves the column out adds no NULL behind the fill.
      defaults_.push_back(std::move(action));
    } else if (runs_before(action, FillColumn{})) {
      head_.push_back(std::move(action));
    } else {
      (runs_before(DropColumn{}, action) ? tail_ : drops_).push_back(std::move(action));
    }
  }

  /// Clustering and the list of statistics hold a column by its identity, so they are set again for its
  /// successor.
  void keep_layout() {
    const auto names_one = [&](const std::vector<ColumnPath>& paths, const ColumnRenames* renames) {
      return std::ranges::any_of(paths, [&](const ColumnPath& path) {
        return is_converted((renames == nullptr ? path : renames->follow(path)).front());
      });
    };
    const DesiredTable& desired = drift_.desired;
    const std::string statistics(desired.properties.value(kStatisticsColumns));
    if (names_one(read_statistics_columns(statistics).value_or(std::vector<ColumnPath>()), nullptr))
      layout_.emplace_back(SetProperty{{std::string(kStatisticsColumns), statistics}});

    const ColumnRenames renames(drift_);
    if (!names_one(drift_.observed.clustering.keys, &renames) && !names_one(desired.clustering.keys, nullptr))
      return;
    static const Clustering none;
    AlterClustering again{&desired.clustering};
    for (const AlterClustering* planned : all_of_type<AlterClustering>(head_)) again = *planned;
    std::erase_if(head_,
                  [](const Action& action) { return std::holds_alternative<AlterClustering>(action); });
    if (!drift_.observed.clustering.empty()) head_.emplace_back(AlterClustering{&none});
    if (!desired.clustering.empty()) layout_.emplace_back(again);
  }

  /// A column that an interrupted apply has parked stays so, unless an earlier statement needs its name.
  bool stays_parked(const Identifier& name) {
    if (std::ranges::any_of(all_of_type<SetProperty>(head_),
                            [](const SetProperty* set) { return set->key == kStatisticsColumns; }))
      return false;
    const auto unparks = [&](const Action& action) {
      const auto* rename = std::get_if<RenameColumn>(&action);
      return rename != nullptr && rename->observed_path.front() == parking_place(name);
    };
    if (std::erase_if(settling_, unparks) == 0) return false;
    mark_parked(name);
    return true;
  }

  /// Another apply may have finished the conversion since, and its note must then stay. So the note goes only
  /// if the old column is taken back, and only while that is under a name which the other apply does not
  /// drop.
  void hold_while_taking_back() {
    if (!has_any<Note>(settling_)) return;
    Actions holds;
    bool takes_back = false;
    for (Action& action : settling_) {
      auto* rename = std::get_if<RenameColumn>(&action);
      if (rename == nullptr || !parked_for(rename->observed_path.front())) continue;
      takes_back = true;
      if (const ColumnPath held{parked_name(rename->path.front())}; rename->observed_path != held)
        holds.emplace_back(
            RenameColumn{{held, std::exchange(rename->observed_path, held), rename->field, rename->column}});
    }
    settling_.insert(settling_.begin(), holds.begin(), holds.end());
    std::erase_if(settling_, [&](const Action& action) {
      const auto* note = std::get_if<Note>(&action);
      return !takes_back && note != nullptr &&
             std::ranges::count(drift_.each<Note>(), note->key, &Note::key) > 0;
    });
  }

  /// Another apply may still be at work on a successor that this one discards. While the old column is under
  /// a name of ours, that apply cannot drop it, and if it has done so, this one stops at the rename.
  void hold_while_discarding() {
    Actions holds, releases;
    for (const DropColumn* drop : all_of_type<DropColumn>(settling_)) {
      const Identifier name = *successor_for(drop->path.front());
      if (parked_.contains(name.key()) ||
          std::ranges::count(all_of_type<RenameColumn>(releases), ColumnPath{name}, &Existing::path) > 0)
        continue;
      holds.emplace_back(RenameColumn{{{parked_name(name)}, {name}, drop->column, drop->column}});
      releases.emplace_back(RenameColumn{{{name}, {parked_name(name)}, drop->column, drop->column}});
    }
    settling_.insert(
        std::ranges::find_if(settling_,
                             [](const Action& action) { return is_any<UnsetColumnTag, DropColumn>(action); }),
        holds.begin(), holds.end());
    settling_.insert(settling_.end(), releases.begin(), releases.end());
  }

  /// A struct is written by position too, so only parking the whole column keeps writers from a field. It
  /// comes back after the drops. Says whether it is still to be parked.
  bool lends_column(const DropColumn& drop) {
    const Identifier& name = drop.path.front();
    if (!lent_.insert(name.key()).second) return false;
    swaps_.emplace_back(RenameColumn{{{name}, {parked_name(name)}, drop.column, drop.column}});
    const auto is_note = [](const Action& action) { return std::holds_alternative<Note>(action); };
    return !std::ranges::all_of(head_, is_note) || !stays_parked(name);
  }

  void follow_parked(Action& action) const {
    if (auto* drop = std::get_if<DropColumn>(&action)) drop->path.front() = name_now(drop->path.front());
    if (auto* unset = std::get_if<UnsetColumnTag>(&action)) unset->column = name_now(unset->column);
    if (auto* set = std::get_if<SetColumnDefault>(&action)) set->column = name_now(set->column);
    if (auto* set = std::get_if<SetColumnNullability>(&action))
      set->path.front() = name_now(set->path.front());
  }

  /// The converted column, with what it keeps although the declaration does not say so.
  Column successor_of(const FillColumn& fill) const {
    Column wanted = *fill.desired;
    if (!wanted.states(ColumnFact::Default)) wanted.default_value = fill.observed->default_value;
    for (const auto& [key, value] : fill.observed->tags) {
      if (!wanted.tags.has(key) && drift_.desired.leaves_tag(key)) wanted.tags.set(key, value);
    }
    wanted.name = successor_name(wanted);
    return wanted;
  }

  void add_successor(const FillColumn& fill) {
    const Column wanted = successor_of(fill);
    const Column* found = nullptr;
    std::erase_if(settling_, [&](const Action& action) {
      const auto* drop = std::get_if<DropColumn>(&action);
      if (drop != nullptr && drop->path.front() == wanted.name) found = drop->column;
      return (drop != nullptr && drop->column == found) || column_adorned_by(action) == wanted.name;
    });
    if (found == nullptr)
      middle_
          .emplace_back(AddColumn{{wanted.name},
                                  fill.desired,
                                  name_now(fill.desired->name),
                                  true,
                                  nullptr,
                                  fill.desired->rewrites})
          .id = ids_.at(&fill);
    for (const auto& [key, value] : wanted.tags) {
      if (found == nullptr || !found->tags.has(key))
        middle_.emplace_back(SetColumnTag{{key, value}, wanted.name});
    }
    if (wanted.default_value && (found == nullptr || !found->default_value))
      middle_.emplace_back(SetColumnDefault{wanted.name, *wanted.default_value, nullptr});
    if (!wanted.nullable && (found == nullptr || found->nullable))
      tightenings_.emplace_back(SetColumnNullability{whole(wanted.name, *fill.desired), false});
  }

  bool can_start_early(const FillColumn& fill) const {
    const auto awaits_fill = [&](const ColumnPath& path) { return is_backfilled(path.front()); };
    return parked_.empty() && can_find_stale(*fill.desired) &&
           std::ranges::none_of(sources_of(drift_.desired, fill), awaits_fill);
  }

  /// The value, which fails the statement if it depends on the zone or loses what a dropped source holds.
  std::string guarded(const FillColumn& fill, std::string value) const {
    const auto stop_if = [&](const std::string& test, std::string_view why) {
      if (!test.empty()) value = fmt::format("if({}, {}, {})", test, stop(*fill.desired, why), value);
    };
    const std::string old = fill.converts ? values_.of({fill.desired->name}) : "";
    stop_if(cuts_dropped_source(drift_, fill, values_, old), "would lose part of a dropped value");
    stop_if(depends_on_zone(drift_, fill, values_, old), "depends on the time zone, which is not UTC");
    const std::string at_stake = values_.has_dropped_source(drift_, fill);
    if (at_stake.empty() || fill.desired->lossy) return value;
    return fmt::format("coalesce({}, CASE WHEN {} THEN {} END)", value, at_stake,
                       stop(*fill.desired, "would be NULL where a dropped column has a value"));
  }

  /// It computes from the old column alone, so it gives the same however often it runs.
  UpdateRows conversion_of(const FillColumn& fill, bool early) const {
    const Column& desired = *fill.desired;
    const Identifier successor = successor_of(fill).name;
    const std::string old = values_.of({desired.name});
    const std::string next = path_sql({successor});
    const std::string converted = values_.converted(fill);
    std::string value = fmt::format("coalesce({}, CASE WHEN {} IS NOT NULL THEN {}{} END)", converted, old,
                                    stop(desired, "has a value that does not convert"),
                                    fill.backfills ? " ELSE " + values_.backfilled(desired) : "");
    // Another apply may have done all of it since this one read the table.
    const DataType& was = fill.observed->type;
    if (computes_values(desired) && !desired.rewrites &&
        (was.kind == TypeKind::Decimal ||
         (was.kind != desired.type.kind && !(was.is_string() && desired.type.is_string()))))
      value = fmt::format("if(typeof({}) = typeof({}), {}, {})", old, next,
                          stop(desired, "is converted already"), value);
    const std::string stale = fmt::format("{0} IS NULL OR NOT ({0} <=> {1})", next, converted);
    return updating(successor, guarded(fill, value), can_find_stale(desired) ? stale : "", early);
  }

  void finish() {
    for (Action& action : drops_) follow_parked(action);
    drops_.insert(drops_.end(), tightenings_.begin(), tightenings_.end());

    for (const auto& [key, fill] : conversions_) {
      const Column& desired = *fill->desired;
      const Identifier parked = parking_place(desired.name);
      for (const auto& tag : fill->observed->tags) drops_.emplace_back(UnsetColumnTag{parked, tag.key});
      drops_.emplace_back(DropColumn{whole(parked, *fill->observed)});
      swaps_.emplace_back(RenameColumn{{{desired.name}, {successor_of(*fill).name}, &desired, &desired}});
    }
    sort_actions(drops_);
    // The parked columns go in one statement, so they must be neighbours.
    const auto is_parked = [](const Action& action) {
      const auto* drop = std::get_if<DropColumn>(&action);
      return drop != nullptr && is_work_column(drop->path.front());
    };
    std::ranges::stable_partition(drops_, std::not_fn(is_parked));

    tail_.insert(std::ranges::find_if(
                     tail_, [](const Action& action) { return runs_before(SetColumnDefault{}, action); }),
                 layout_.begin(), layout_.end());
    tail_.insert(tail_.end(), last_.begin(), last_.end());
  }

  const TableDrift& drift_;
  Actions settling_;
  std::vector<const FillColumn*> fills_;
  RowValues values_;
  /// By lower-case name.
  std::map<std::string, const FillColumn*> conversions_;
  std::map<const FillColumn*, ActionId> ids_;
  std::set<std::string> parked_, lent_;
  Actions head_, middle_, defaults_, tightenings_, drops_, swaps_, layout_, tail_, last_;
};

}  // namespace

Actions row_script(const TableDrift& drift, Actions settling) {
  const auto is_required = [](const AddColumn* add) { return !add->field->nullable; };
  if (settling.empty() && !drift.has<FillColumn>() &&
      std::ranges::none_of(drift.each<AddColumn>(), is_required))
    return drift.actions;
  return RowScript(drift, std::move(settling)).write();
}

}  // namespace delta_engine
