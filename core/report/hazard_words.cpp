#include "core/report/hazard_words.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "core/apply/outcome.h"
#include "core/plan/plain_words.h"

namespace delta_engine {
namespace {

std::string way_back(const ObjectReport& object) {
  return fmt::format(" Until the table is vacuumed, time travel can read the old values: {}.",
                     object.version_before
                         ? fmt::format("SELECT from it with VERSION AS OF {}", *object.version_before)
                         : "DESCRIBE HISTORY gives the version before this apply");
}

bool is_replaced(const ObjectReport& object, const Hazard& gap) {
  const auto heir = std::ranges::find(object.changes, gap.statement_index, &Change::restores_index);
  const std::size_t last = object.statements.size() - 1;
  const bool is_known = gap.statement_index && heir != object.changes.end();
  return outcome_of(object, is_known ? heir->statement_index.value_or(last) : last) == StatementOutcome::Ran;
}

/// In place of advice that comes too late.
std::string aftermath(const ObjectReport& object, const Hazard& hazard) {
  const std::string& subject = hazard.subject;
  const std::string name = in_quotes(subject);
  switch (hazard.code) {
    case HazardCode::DataLoss:
      if (object.changes.size() == 1 && object.changes.front().kind == ChangeKind::Definition)
        return hazard.message;
      return "The table no longer has " + name + "." + way_back(object);
    case HazardCode::RewritesRows:
      return hazard.message + way_back(object);
    case HazardCode::ShorterRetention:
      return "To keep the older history, raise " + name + " again before the next clean-up.";
    case HazardCode::TagRemoved:
      return "Access policies that hang on the tag " + name +
             " may now unmask data or lock people out. Tell whoever governs it.";
    case HazardCode::KeyDropped:
      return "The table no longer has " + subject + ". To undo that, declare it and apply.";
    case HazardCode::KeyGap:
      if (is_replaced(object, hazard))
        return "The table lacked " + subject + " briefly. The replacement is in place.";
      return "The table has lost " + subject + ", and the replacement " +
             (object.state(false) == ChangeState::OutcomeUnknown ? "may still be" : "is still") +
             " missing. Apply again to add it.";
    case HazardCode::FullScan:
      return "Every row was read for " + name + ", and passed. Writers' later rows must pass too.";
    default:
      return hazard.message;
  }
}

std::string words_of(const ObjectReport& object, const Hazard& hazard) {
  if (!hazard.outcome) return hazard.message;
  if (hazard.outcome == HazardOutcome::DidNotHappen) return "The plan warned: " + hazard.message;
  return (hazard.outcome == HazardOutcome::Happened ? "" : "Plan again to see whether it did. If so: ") +
         aftermath(object, hazard);
}

std::string kind_of_hazard(const Hazard& hazard) {
  return fmt::format("{} {} {} ", static_cast<int>(hazard.code),
                     hazard.origin == Origin::Drift ? "drift" : "",
                     hazard.outcome ? name_in(kHazardOutcomeNames, *hazard.outcome) : "");
}

}  // namespace

Strings hazard_texts(const ObjectReport& object) {
  struct Sentence {
    std::string head, tail;
    Strings names;
  };
  std::map<std::string, Sentence> sentences;
  Strings texts;
  for (const Hazard& hazard : object.hazards) {
    const std::string words = words_of(object, hazard);
    std::string name = in_quotes(hazard.subject);
    // As in `check positive`.
    if (!has_text(words, name) && has_text(hazard.subject, " ")) name = hazard.subject;
    std::size_t at = words.find(name);
    // A sentence that opens with its subject has a verb for one.
    if (at == 0 || at == std::string::npos) at = name.erase().size();
    Sentence own{words.substr(0, at), words.substr(at + name.size())};
    const std::string& key =
        texts.emplace_back(fmt::format("{}{} {}{}", kind_of_hazard(hazard), at, own.head, own.tail));
    sentences.try_emplace(key, std::move(own)).first->second.names.push_back(name);
  }
  for (auto& [key, sentence] : sentences) sentence.head += some_of(sentence.names) + sentence.tail;
  for (std::string& text : texts) text = sentences[text].head;
  return texts;
}

std::string HazardGroup::title() const {
  const std::string code(name_in(kHazardNames, first->code));
  return first->outcome ? fmt::format("{} ({})", code, name_in(kHazardOutcomeNames, *first->outcome)) : code;
}

std::vector<HazardGroup> hazard_groups(const Report& report, const ObjectReport& object) {
  const Strings texts = hazard_texts(object);
  std::vector<HazardGroup> groups;
  std::map<std::string, std::size_t> places;
  std::set<std::string> said;
  for (std::size_t at = 0; at < texts.size(); ++at) {
    const Hazard& hazard = object.hazards[at];
    const std::string kind = kind_of_hazard(hazard);
    if (places.try_emplace(kind, groups.size()).second) groups.push_back({&object, &hazard});
    HazardGroup& group = groups[places[kind]];
    group.subjects.push_back(hazard.subject);
    group.change_index = std::max(group.change_index, hazard.change_index);
    if (said.insert(kind + texts[at]).second) group.texts.push_back(texts[at]);
  }
  for (HazardGroup& group : groups) {
    for (const Impact& impact : report.impact ? *report.impact : std::span<const Impact>()) {
      if (impact.hazard != group.first->code || impact.table != object.key() ||
          !contains(group.subjects, impact.subject))
        continue;
      for (const std::string& line : impact.lines)
        group.impact.push_back(group.subjects.size() > 1 ? impact.subject + ": " + line : line);
    }
  }
  return groups;
}

std::vector<HazardGroup> hazards_worst_first(const Report& report) {
  std::vector<HazardGroup> by_code[std::size(kHazardNames)];
  for (const ObjectReport& object : report.objects) {
    for (HazardGroup& group : hazard_groups(report, object))
      by_code[static_cast<std::size_t>(group.first->code)].push_back(std::move(group));
  }
  std::vector<HazardGroup> all;
  for (const auto& groups : by_code) all.insert(all.end(), groups.begin(), groups.end());
  return all;
}

}  // namespace delta_engine
