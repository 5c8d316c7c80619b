#include "core/plan/rules/acceptances.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/model/note_tags.h"
#include "core/plan/notes.h"
#include "core/plan/rules/consent.h"

namespace delta_engine {
namespace {

/// A note is this word, or the marks of the changes that its listing is being used for.
constexpr std::string_view kSpentNote = "spent";
/// So that they fit in the value of a tag.
constexpr std::size_t kMostNotedMarks = 16;

std::optional<Mark> written_mark(const Acceptance& acceptance) {
  const std::string& text = acceptance.name.key();
  return has_text(text, "@") ? Mark::parse(text.substr(text.rfind('@') + 1)) : std::nullopt;
}

std::string key_of_listing(const Acceptance& written, std::size_t repeats, bool as_property) {
  const std::string subject =
      fmt::format("{} {} {}", repeats, written.name.key(), name_in(kHazardNames, written.code));
  return as_property ? note_key(kConsentNote, subject) : std::string(kNoteTagPrefix) + short_hash(subject);
}

}  // namespace

Identifier name_in_listing(const Acceptance& acceptance) {
  const std::string& text = acceptance.name.text();
  return written_mark(acceptance) ? Identifier(text.substr(0, text.rfind('@'))) : acceptance.name;
}

bool is_about(const Acceptance& acceptance, const Hazard& hazard) {
  return acceptance.code == hazard.code && contains(hazard.names, name_in_listing(acceptance));
}

Acceptances::Acceptances(const Desired& desired, const Observed* observed, const Actions& actions,
                         const PlanOptions& options, EnumSet<Ability> cannot)
    : desired_(desired),
      observed_(observed),
      actions_(actions),
      options_(options),
      has_own_properties_(desired.as<Relation>() != nullptr && desired->scope == Scope::Full) {
  const bool has_tags = !cannot.has(Ability::Tags) && !options.skip.has(Skip::Tags) &&
                        (observed == nullptr || !(*observed)->unread.has(Lookup::Tags));
  can_keep_notes_ = desired.as<Function>() != nullptr ? has_any<Create, ReplaceFunction>(actions)
                                                      : has_own_properties_ || has_tags;
  for (const Acceptance& written : desired->accepted) {
    Listing listing{written,
                    static_cast<std::size_t>(std::ranges::count(listings_, written, &Listing::written))};
    if (const std::string* note = note_on(written, listing.repeats)) {
      listing.marks.emplace();
      for (const std::string_view text : split(*note, ' ')) {
        if (const auto mark = Mark::parse(text)) listing.marks->push_back(*mark);
      }
    } else if (const auto mark = written_mark(written)) {
      listing.marks = {{*mark}};
    } else if (!can_keep_notes_) {
      listing.marks.emplace();
    }
    listings_.push_back(std::move(listing));
  }
}

void Acceptances::compare_with_base(const Drift& base) {
  for (Listing& listing : listings_)
    listing.is_at_base =
        std::cmp_less(listing.repeats, std::ranges::count(base.desired.accepted, listing.written));
  for (const Action& action : base.actions) {
    if (const auto mark = mark_of_replacement(action)) base_marks_.push_back(*mark);
  }
}

bool Acceptances::is_new_since_base(const Hazard& hazard) const {
  const auto action = std::ranges::find(actions_, hazard.action, &Action::id);
  if (hazard.action == 0 || action == actions_.end()) return false;
  // Only a run, and no diff, finds that a view is behind its sources.
  if (const auto* set = std::get_if<SetQuery>(&*action); set != nullptr && !set->reasons.empty())
    return false;
  const auto mark = mark_of_replacement(*action);
  return mark && !contains(base_marks_, *mark);
}

bool Acceptances::is_hint(HazardCode code) const {
  return desired_.as<Table>() != nullptr && has_own_properties_ && !is_of_grants_or_owner(code);
}

const std::string* Acceptances::note_on(const Acceptance& written, std::size_t repeats) const {
  if (observed_ == nullptr || is_hint(written.code)) return nullptr;
  const std::string key = key_of_listing(written, repeats, has_own_properties_);
  if (!has_own_properties_) return (*observed_)->tags.find(key);
  const auto* view = observed_->as<View>();
  return (view != nullptr ? view->properties : observed_->as<Table>()->properties).find(key);
}

bool Acceptances::cover(const Hazard& hazard) const {
  if (listings_.empty()) return false;
  const Mark change = mark_of(hazard, actions_, desired_->kind);
  // An environment that is behind makes several accepted changes in one.
  std::set reached{change.from};
  for (const Listing& listing : listings_) {
    if (!is_about(listing.written, hazard)) continue;
    if (!listing.marks && !(listing.is_at_base && is_new_since_base(hazard))) return true;
    for (const Mark& mark : listing.marks.value_or(std::vector<Mark>())) {
      if (!reached.contains(mark.from)) continue;
      if (mark.to == change.to) return true;
      reached.insert(mark.to);
    }
  }
  return false;
}

bool Acceptances::are_spent(const Hazard& hazard) const {
  return listings_for(hazard).size() > 1 || std::ranges::any_of(listings_, [&](const Listing& listing) {
           return is_about(listing.written, hazard) && (listing.is_at_base || written_mark(listing.written) ||
                                                        note_on(listing.written, listing.repeats) != nullptr);
         });
}

Strings Acceptances::listings_for(const Hazard& hazard) const {
  const Identifier& name = hazard.names.front();
  const std::string bare = yaml_scalar(name.text());
  // Those that are neither spent nor cover it are the base's.
  if (is_hint(hazard.code))
    return Strings(listings_needed(*desired_.as<DeclaredTable>(), hazard.code, name) +
                       static_cast<std::size_t>(
                           std::ranges::count(listings_, Acceptance{hazard.code, name}, &Listing::written)),
                   bare);
  const std::string marked = name.text() + '@' + mark_of(hazard, actions_, desired_->kind).text();
  std::size_t spent = 0;
  while (note_on({hazard.code, Identifier(marked)}, spent) != nullptr) ++spent;
  return Strings(spent + 1, bare == name.text() ? marked : yaml_scalar(marked));
}

/// Empty if it needs none.
std::string Acceptances::next_note(const Listing& listing, std::span<const Hazard> hazards) const {
  if (const auto mark = written_mark(listing.written)) {
    // A mark is enough until a plan leads back to where its change starts.
    bool returns = false;
    for (const Action& action : actions_) {
      const Mark change = mark_of_replacement(action).value_or(Mark());
      if (change.from == mark->from) return {};
      returns = returns || change.to == mark->from;
    }
    return std::string(returns ? kSpentNote : "");
  }
  std::set<std::string> used;
  for (const Hazard& hazard : hazards) {
    if (!is_about(listing.written, hazard) || used.size() == kMostNotedMarks) continue;
    std::string mark = mark_of(hazard, actions_, desired_->kind).text();
    if (!listing.marks || std::ranges::count(*listing.marks, mark, &Mark::text) > 0)
      used.insert(std::move(mark));
  }
  return used.empty() ? std::string(kSpentNote) : join(used, " ");
}

void Acceptances::leave_notes(std::span<const Hazard> hazards, Actions& actions) const {
  if (actions.empty() || !can_keep_notes_ || options_.stamp) return;
  TextMap notes;
  for (const Listing& listing : listings_) {
    if (is_hint(listing.written.code) || !options_.asks_consent(listing.written.code)) continue;
    const std::string* was = note_on(listing.written, listing.repeats);
    if (std::string note = next_note(listing, hazards); !note.empty() && (was == nullptr || *was != note))
      notes.set(key_of_listing(listing.written, listing.repeats, has_own_properties_), std::move(note));
  }
  TextMap* carried = nullptr;
  for (Action& action : actions) {
    if (auto* replace = std::get_if<ReplaceFunction>(&action)) carried = &replace->notes;
    // CREATE SCHEMA takes no tags.
    if (auto* create = std::get_if<Create>(&action); create != nullptr && desired_.as<Container>() == nullptr)
      carried = &create->notes;
  }
  for (const auto& [key, value] : notes) {
    if (carried != nullptr) {
      carried->set(key, value);
    } else {
      actions.emplace_back(Note{key, value, Note::When::First});
    }
  }
}

}  // namespace delta_engine
