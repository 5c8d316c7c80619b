#include "core/authoring/record.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/documents/history_writer.h"
#include "core/plan/history/divergence.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

constexpr std::string_view kColumnHints[] = {"renamed_from", "renamed_fields", "backfill", "convert",
                                             "rewrite",      "tighten",        "lossy"};

/// However the key is spelt.
Json written_at(Json holder, std::string_view key) {
  for (const Json member : holder) {
    if (member.given() && squeezed(member.key()) == squeezed(key)) return member;
  }
  return {};
}

std::vector<Json> items_of(Json list) {
  std::vector<Json> items;
  for (const Json item : list) items.push_back(item);
  return items;
}

class Recorder {
 public:
  Recorder(const DesiredTable& table, const Written& written, const Identifiers& columns)
      : after(table), before_(table), chosen_(columns), source_(written.tables[table.index]) {
    for (const std::size_t at : written.shared_columns[table.index])
      shared_.push_back(table.columns[at].name);
    json_.object([&] {
      if (chosen_.empty() && table.renamed_from) {
        move({}, written_at(source_, "renamed_from"), "renamed_from");
        entry_.renamed_from = std::exchange(after.renamed_from, {});
      }
      move_columns();
      move_drops();
      if (chosen_.empty()) move_acceptances();
    });
    if (result.edits.empty()) return;
    after.history.push_back(std::move(entry_));
    result.edits.push_back(
        {Edit::Kind::Insert, {"history", table.history.size()}, json_.take(), "an entry to history"});
    for (Edit& edit : result.edits) edit.needs_the_rest = true;
    review();
  }

  DesiredTable after;
  Recording result;

 private:
  void move(const JsonPath& holder, Json hint, std::string_view key, const std::string& owner = "") {
    json_.key(key).copy(hint);
    result.edits.push_back(
        {Edit::Kind::Remove, below(holder, {std::string(key)}), "", std::string(key) + owner});
  }

  bool is_chosen(const Identifier& name) const { return chosen_.empty() || contains(chosen_, name); }

  void move_columns() {
    const auto written = items_of(written_at(source_, "columns"));
    std::vector<std::size_t> places;
    for (std::size_t at = 0; at < before_.columns.size(); ++at) {
      const Column& column = before_.columns[at];
      const bool has_hints = column.renamed_from || !column.renamed_fields.empty() || column.backfill ||
                             column.convert || column.tighten || column.lossy;
      // Of a name that is dropped and declared again, the drop is the earlier.
      if (!has_hints || !is_chosen(column.name) ||
          (!chosen_.empty() && contains(identifiers(before_.dropped_columns), column.name)))
        continue;
      if (!contains(shared_, column.name)) {
        places.push_back(at);
        continue;
      }
      result.remarks.push_back(fmt::format("The hints of {} stay, as a template or an override gives them.",
                                           in_quotes(column.name.text())));
    }
    if (places.empty()) return;
    json_.key("columns").objects(places, [&](std::size_t at) {
      Column& column = after.columns[at];
      entry_.columns.push_back(column);
      json_.key("name").copy(written_at(written[at], "name"));
      json_.key("type").copy(written_at(written[at], "type"));
      if (!column.nullable) json_.key("nullable").flag(false);
      for (const std::string_view key : kColumnHints) {
        if (const Json hint = written_at(written[at], key); hint.given())
          move({"columns", at}, hint, key, " of the column " + column.name.text());
      }
      remove_hints(column);
    });
  }

  void move_drops() {
    const auto moves = [&](const std::string& name) {
      const ColumnPath path = parse_path(name);
      return is_chosen(Identifier(name)) || (!path.empty() && is_chosen(path.front()));
    };
    std::ranges::copy_if(before_.dropped_columns, std::back_inserter(entry_.dropped_columns), moves);
    if (entry_.dropped_columns.empty()) return;
    std::erase_if(after.dropped_columns, moves);
    json_.key("dropped_columns").texts(entry_.dropped_columns);
    leave_unmoved({"dropped_columns"}, written_at(source_, "dropped_columns"), moves);
    leave_unmoved({"accept", "data-loss"}, written_at(written_at(source_, "accept"), "data-loss"), moves);
  }

  template <typename Test>
  void leave_unmoved(const JsonPath& path, Json list, const Test& moves) {
    if (!list.given()) return;
    Strings names;
    for (const Json name : list) names.emplace_back(name.text());
    if (std::erase_if(names, moves) == 0 && !names.empty()) return;
    JsonWriter rest;
    if (!names.empty()) rest.texts(names);
    const Edit::Kind removal = path.size() > 1 ? Edit::Kind::Prune : Edit::Kind::Remove;
    result.edits.push_back(
        {names.empty() ? removal : Edit::Kind::Set, path, rest.take(),
         join(path, ".", [](const JsonStep& step) { return std::get<std::string>(step); })});
  }

  void move_acceptances() {
    DesiredTable rest = before_;
    remove_inline_hints(rest);
    Strings hazards;
    for (const Acceptance& yes : before_.accepted) {
      if (contains(rest.accepted, yes)) continue;
      entry_.accepted.push_back(yes);
      const std::string hazard(name_in(kHazardNames, yes.code));
      if (!contains(hazards, hazard)) hazards.push_back(hazard);
    }
    after.accepted = std::move(rest.accepted);
    if (hazards.empty()) return;
    json_.key("accept").object([&] {
      for (const std::string& hazard : hazards) {
        json_.key(hazard).copy(written_at(written_at(source_, "accept"), hazard));
        result.edits.push_back({Edit::Kind::Prune, {"accept", hazard}, "", "accept." + hazard});
      }
    });
  }

  /// Recording must decide nothing that the user has not.
  void review() {
    DesiredTable together = chosen_.empty() ? before_ : after;
    if (!chosen_.empty()) remove_inline_hints(together);
    for (const Violation& violation : hints_must_be_ordered(History(together, ObservedTable()), together))
      result.failures.push_back(violation.message);

    const Hints hints = hints_of(after);
    for (const Hint& moved : hints) {
      if (moved.entry != before_.history.size()) continue;
      if (!moved.freed().empty() && after.field(moved.freed()) != nullptr)
        result.remarks.push_back(
            fmt::format("{} is declared again, so a target that has not had {} gets a new, empty one.",
                        in_quotes(dotted(moved.freed())), moved.display()));
      for (const Hint& left : hints) {
        if (left.entry == after.history.size() && must_stay_together(moved, left))
          result.failures.push_back(
              fmt::format("{} cannot be recorded without {}, as one reads a column that the other changes.",
                          moved.display(), left.display()));
      }
    }
  }

  bool must_stay_together(const Hint& moved, const Hint& left) const {
    if (const ColumnPath freed = moved.freed();
        !freed.empty() && after.field(freed) == nullptr && contains(left.reads(), freed.front()))
      return true;
    const bool comes_first = left.kind == HintKind::Rename ||
                             (left.kind == HintKind::Backfill && contains(shared_, left.path.front()));
    return comes_first && contains(moved.reads(), left.path.front());
  }

  const DesiredTable& before_;
  const Identifiers& chosen_;
  Json source_;
  Identifiers shared_;
  HistoryEntry entry_;
  JsonWriter json_;
};

}  // namespace

void restore_history(DesiredTable& mirror, const ObservedTable& table) {
  const History history(mirror, table);
  if (hints_must_be_kept(history, mirror).empty()) return;
  Hints together;
  for (const Hint& note : history.lacking) {
    if (!together.empty() && together.back().order != note.order)
      mirror.history.push_back(entry_of(std::exchange(together, {})));
    if (note.kind != HintKind::Accept) together.push_back(note);
  }
  if (!together.empty()) mirror.history.push_back(entry_of(together));
}

std::vector<Edit> restore_hints(DesiredTable& table, const DesiredTable& earlier) {
  const Hints now = hints_of(table), then = hints_of(earlier);
  Kinship kinship;
  kinship.add(then);
  kinship.add(now);
  std::map<std::string, int> listings;
  for (const Hint& hint : now) ++listings[kinship.identity_of(hint)];
  Hints lost;
  for (const Hint& hint : then) {
    const bool is_of_column =
        hint.kind == HintKind::Cast || (hint.kind == HintKind::Rename && hint.path.size() == 1);
    if (--listings[kinship.identity_of(hint)] >= 0 || hint.entry + 1 != earlier.history.size() ||
        !(is_of_column || hint.kind == HintKind::Drop))
      continue;
    lost.push_back(hint);
  }
  if (lost.empty()) return {};
  table.history.push_back(entry_of(lost));
  JsonWriter json;
  json.object([&] { write_history_entry(json, table.history.back()); });
  return {
      {Edit::Kind::Insert, {"history", table.history.size() - 1}, json.take(), "an entry to history", true}};
}

Written::Written(Json declarations, Json shared)
    : declarations(declarations), tables(items_of(declarations["tables"])), shared_columns(tables.size()) {
  for (const Json path : shared) {
    const auto steps = items_of(path);
    const auto index = [&](std::size_t at) {
      return static_cast<std::size_t>(parse_integer(steps[at].text()).value_or(0));
    };
    if (steps[0].text() == "tables" && steps[2].text() == "columns")
      shared_columns.at(index(1)).push_back(index(3));
  }
}

Recording record_hints(DesiredTable& table, const Written& written, const Identifiers& columns) {
  if (table.scope != Scope::Full) return {};
  Recorder recorder(table, written, columns);
  if (!recorder.result.failures.empty()) return {.failures = std::move(recorder.result.failures)};
  table = std::move(recorder.after);
  return std::move(recorder.result);
}

}  // namespace delta_engine
