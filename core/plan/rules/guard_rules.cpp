#include "core/plan/rules/guard_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/plan/guard_changes.h"

namespace delta_engine {
namespace {

/// What fails the reads of anyone whom the guards bind.
Strings clashes_among(const std::vector<Guard>& guards) {
  const auto binds_all = [](const Guard& guard) {
    return guard.spares.empty() &&
           (guard.binds.empty() || contains(guard.binds, Identifier("account users")));
  };
  Strings clashes;
  for (const Guard& guard : guards) {
    if (guard.is_ambiguous)
      clashes.push_back(fmt::format(
          "{} takes one column for each argument, and the tags of {} fit. Give the tag to one column only.",
          guard.display(), listed(guard.policy.columns)));
    for (const Guard& other : std::span(guards.data(), &guard)) {
      if (other.column == guard.column && other.policy.function_name() != guard.policy.function_name() &&
          (binds_all(guard) || binds_all(other)))
        clashes.push_back(
            fmt::format("{} meets {}, and Databricks takes only one. Keep the one that is in force.",
                        guard.display(), other.display()));
    }
  }
  return clashes;
}

}  // namespace

std::string guard_obstacle(const TableDrift& drift, const FillColumn& fill) {
  constexpr std::string_view kByHand =
      "by hand, as an identity that sees every row and value, and then run `delta-engine stamp` on the "
      "table.";
  const Identifier& name = fill.desired->name;
  for (const Guard& guard : guards_at_fill(drift)) {
    if (fill.converts && !guard.by_tag.empty() &&
        (guard.column == name || contains(guard.policy.columns, name)))
      return fmt::format(
          "{} hangs on its tag, which two columns would have at once, and which the old values would lose "
          "before they go. Keep the column as it is. Or convert it {} Empty the old column before you untag "
          "it.",
          guard.display(), kByHand);
    if (guard.spares_caller) continue;
    const std::string way_out =
        guard.by_tag.empty()
            ? fmt::format("Make the change {}", kByHand)
            : fmt::format("Plan and apply as an identity that the policy spares. Or make the change {}",
                          kByHand);
    if (guard.column.empty())
      return fmt::format("{} could hide rows, which would get no value. {}", guard.display(), way_out);
    if (guard.column == name)
      return fmt::format("{} hides which rows have a value. {}", guard.display(), way_out);
    if (fill_reads(drift, fill, guard.column))
      return fmt::format("it reads through {}, so masked values could be stored. {} Mask the copy too.",
                         guard.display(), way_out);
  }
  // The table's own mask or filter would mislead the fill, so it comes after it, which is too late for a
  // copy.
  const auto is_read = [&](const Guard& guard) {
    return !guard.column.empty() && guard.column != name && fill_reads(drift, fill, guard.column);
  };
  for (const SetPolicy* set : drift.each<SetPolicy>()) {
    if (set->to != nullptr && (set->column.empty() || set->column == name) &&
        std::ranges::any_of(guards_before(drift), is_read))
      return fmt::format(
          "it copies masked values, which would be in clear until the new {} is set. Set that first, and "
          "make the copy {}",
          set->column.empty() ? "row filter" : "mask", kByHand);
  }
  return {};
}

Violations policies_must_be_known(const ObservedObject& object) {
  if (!object.by_tag || object.by_tag->error.empty()) return {};
  return {{"", "Policies by tag may mask or filter what this change touches, and they could not be read. " +
                   object.by_tag->error}};
}

Violations policies_must_be_read(const Drift& drift) {
  const auto depends = [&](const Action& action) { return depends_on_policies(action, drift.desired.kind); };
  return std::ranges::any_of(drift.actions, depends) ? policies_must_be_known(drift.observed) : Violations();
}

Violations guards_must_not_clash(const TableDrift& drift) {
  // What a table already is, is no reason to refuse it.
  if (!drift.observed.by_tag || !clashes_among(guards_of(drift.observed)).empty()) return {};
  Violations violations;
  for (const std::string& clash : clashes_among(guards_after(drift.desired, drift.observed)))
    violations.push_back({"", "Reads of the table would fail: " + clash});
  return violations;
}

}  // namespace delta_engine
