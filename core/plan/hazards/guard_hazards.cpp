#include "core/plan/hazards/guard_hazards.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/query.h"
#include "core/plan/guard_changes.h"
#include "core/plan/rules/laws.h"
#include "core/text/sql_tokens.h"

namespace delta_engine {
namespace {

std::string bound_by(const Identifiers& binds, const Identifiers& spares) {
  return (binds.empty() ? "everyone" : join(binds, ", ", &Identifier::text)) +
         (spares.empty() ? "" : " except " + join(spares, ", ", &Identifier::text));
}

Hazard exposure_by(const Action& action, const std::string& subject, std::string message) {
  return {HazardCode::DataExposed, subject,  std::move(message), std::nullopt,
          {Identifier(subject)},   action.id};
}

/// The first one that is named with its schema, as no built-in one is.
std::string function_called_by(const FillColumn& fill) {
  const Query query((fill.converts ? *fill.desired->convert : "") + "\n" +
                    (fill.backfills ? *fill.desired->backfill : ""));
  for (const std::vector<ObjectId>& names : {query.sources(), query.partly_named({})}) {
    const auto found = std::ranges::find(names, NameForm::Function, &ObjectId::form);
    if (found != names.end()) return found->own;
  }
  return {};
}

/// A fill that a guard would mislead is refused, so it exposes nothing.
std::string exposure_of(const TableDrift& drift, const FillColumn& fill) {
  const Identifier& name = fill.desired->name;
  const std::string target = in_quotes(name.text());
  Identifiers masked = drift.desired.masked_later;
  for (const Guard& guard : guards_after(drift.desired, drift.observed)) masked.push_back(guard.column);
  for (const Guard& guard : guards_at_fill(drift)) {
    const bool is_read =
        guard.column != name && !guard.column.empty() && fill_reads(drift, fill, guard.column);
    if (!guard.spares_caller && (is_read || guard.column.empty() || guard.column == name)) return {};
  }
  for (const Guard& guard : guards_before(drift)) {
    if (!fill.converts && contains(guard.policy.columns, name))
      return fmt::format("{} decides what {} hides, so filling it can show more to {}.", target,
                         guard.display(), bound_by(guard.binds, guard.spares));
    if (guard.column != name && !guard.column.empty() && fill_reads(drift, fill, guard.column))
      return fmt::format(
          "{} gets values from behind {}, and {} can read them{}.", target, guard.display(),
          bound_by(guard.binds, guard.spares),
          contains(masked, name) ? " until a new tag has its effect, which can take minutes" : "");
  }
  for (const Identifier& source : contains(masked, name) ? Identifiers() : masked) {
    if (!source.empty() && fill_reads(drift, fill, source))
      return fmt::format(
          "{} gets values from {}, which the file masks, and has no mask itself. Everyone who can read the "
          "table sees them there. Check that the expression gives nothing away.",
          target, in_quotes(source.text()));
  }
  const std::string function = function_called_by(fill);
  if (function.empty()) return {};
  return fmt::format(
      "{} gets values from the function {}, which may read a masked table as its owner. Write its body in "
      "its place. Otherwise check that it gives nothing away, and do not change it until every target has "
      "had this.",
      target, in_quotes(function));
}

/// An ambiguous one shows nothing at all.
bool hides_alike(const Guard& a, const Guard& b) {
  return a.column == b.column && a.policy.function_name() == b.policy.function_name() &&
         (a.policy.columns == b.policy.columns || b.is_ambiguous) && same_set(a.binds, b.binds) &&
         same_set(a.spares, b.spares);
}

/// The change of that column's tags, or else the first change of any.
const Action& cause_of(const Guard& guard, const std::vector<const Action*>& changes) {
  const auto is_about_it = [&](const Action* action) {
    const auto* set = std::get_if<SetColumnTag>(action);
    const auto* unset = std::get_if<UnsetColumnTag>(action);
    if (set == nullptr && unset == nullptr) return false;
    const Identifier& column = set == nullptr ? unset->column : set->column;
    return column == guard.column || contains(guard.policy.columns, column);
  };
  const auto found = std::ranges::find_if(changes, is_about_it);
  return **(found == changes.end() ? changes.begin() : found);
}

void add_lost_guards(const TableDrift& drift, const std::vector<const Action*>& changes,
                     std::vector<Hazard>& hazards) {
  const std::vector<Guard> after = guards_after(drift.desired, drift.observed);
  for (const Guard& guard : guards_before(drift)) {
    if (guard.by_tag.empty() ||
        std::ranges::any_of(after, [&](const Guard& kept) { return hides_alike(guard, kept); }))
      continue;
    const std::string column = in_quotes(guard.column.text());
    const std::string whom = bound_by(guard.binds, guard.spares);
    std::string message =
        fmt::format("This {} for {}, as the policy {} no longer applies as it did.",
                    guard.column.empty() ? "unfilters the table's rows" : "unmasks " + column, whom,
                    in_quotes(guard.by_tag));
    if (!guard.column.empty() && drift.desired.column(guard.column) == nullptr)
      message = fmt::format(
          "{} must lose its tag before it can be dropped, which unmasks it for {} in between. Set it to NULL "
          "in every environment first, so that there is nothing to see.",
          column, whom);
    for (const Guard& heir : after) {
      if (heir.column == guard.column)
        message += fmt::format(" Check who sees what under {}.", heir.display());
    }
    hazards.push_back(exposure_by(cause_of(guard, changes),
                                  guard.column.empty() ? "row_filter" : guard.column.text(),
                                  std::move(message)));
  }
}

/// A schema's tables are not all known, so it is enough that the policy asks for the tag. A new tag turns
/// only a negation off.
bool may_turn_off(const TagPolicy& policy, const Action& action) {
  const auto* set = std::get_if<SetTag>(&action);
  const std::string& key = set == nullptr ? std::get<UnsetTag>(action).key : set->key;
  const std::vector<Token> tokens = tokenize(policy.when);
  return std::ranges::count(tokens, key, &Token::value) > 0 &&
         (set == nullptr || set->was ||
          std::ranges::any_of(tokens, [](const Token& token) { return token.is("not"); }));
}

}  // namespace

std::vector<Hazard> guard_hazards(const AnyDrift& drift, const Actions& actions) {
  const auto* table = drift.as<TableDrift>();
  std::vector<Hazard> hazards;
  std::vector<const Action*> changes;
  for (const Action& action : actions) {
    if (!is_in_scope(action, drift->desired.scope)) continue;
    if (changes_tags(action)) changes.push_back(&action);
    const auto* fill = std::get_if<FillColumn>(&action);
    if (std::string message = fill == nullptr ? "" : exposure_of(*table, *fill); !message.empty())
      hazards.push_back(exposure_by(action, fill->desired->name.text(), std::move(message)));
  }
  if (changes.empty() || !drift->observed.by_tag) return hazards;
  if (table != nullptr) add_lost_guards(*table, changes, hazards);
  for (const TagPolicy& policy : drift->observed.by_tag->policies) {
    const auto cause = std::ranges::find_if(changes, [&](const Action* action) {
      return !policy.is_understood() || (table == nullptr && may_turn_off(policy, *action));
    });
    if (cause == changes.end()) continue;
    hazards.push_back(exposure_by(
        **cause, policy.name,
        fmt::format("This can turn the policy {} off, and so show what it hides to {}. {}",
                    in_quotes(policy.name), bound_by(policy.binds, policy.spares),
                    policy.is_understood()
                        ? "The tables in it inherit the tag that it asks for."
                        : "delta-engine cannot work out its conditions, so ask whoever governs it.")));
  }
  return hazards;
}

}  // namespace delta_engine
