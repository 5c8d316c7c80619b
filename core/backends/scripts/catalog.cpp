#include "core/backends/scripts/catalog.h"

#include <fmt/format.h>

#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine::scripts {
namespace {

constexpr std::string_view kChangingWords[] = {"alter", "revoke", "deny", "mask", "policy"};

std::span<ForeignKey> foreign_keys_of(Observed& object) {
  auto* table = object.as<Table>();
  return table == nullptr ? std::span<ForeignKey>() : table->foreign_keys;
}

}  // namespace

std::set<std::string> words_in(std::string_view text) {
  std::string spaced = lowercase(text);
  std::ranges::replace_if(spaced, std::not_fn(is_word_part), ' ');
  std::set<std::string> words;
  for (const std::string_view word : split(spaced, ' ')) {
    if (!word.empty()) words.emplace(word);
  }
  return words;
}

Catalog::Entry* Catalog::find(const ObjectId& name) {
  const auto found = entries_.find(key_of(name));
  return found == entries_.end() ? nullptr : &found->second;
}

Catalog::Entry& Catalog::add(ObjectKind kind, const ObjectId& name, Place place) {
  const std::string key = key_of(name);
  dropped_.erase(key);
  return entries_[key] = {{blank_object(kind, name), place}};
}

void Catalog::rename(Entry& entry, const ObjectId& name) {
  if (find(name) != nullptr)
    throw SyntaxError(fmt::format("The scripts have made {} already. Drop it first.", name.full()));
  const std::string former = key_of(entry.object->name);
  for (auto& [key, other] : entries_) {
    for (ForeignKey& foreign : foreign_keys_of(other.object)) {
      if (key_of(foreign.parent) == former) foreign.parent = name;
    }
  }
  // The node moves, so references to the entry stay good.
  auto node = entries_.extract(former);
  node.key() = key_of(name);
  entry.former_names.push_back(entry.object->name.own);
  entry.object->name = name;
  dropped_.erase(node.key());
  entries_.insert(std::move(node));
}

void Catalog::drop(const ObjectId& name, Place place) {
  const auto drop_entry = [&](auto at) {
    const std::string full = at->second.object->name.full();
    dropped_[at->first] = {place, Remark::Level::Notice, full + " is dropped here, so it is not imported.",
                           full};
    return entries_.erase(at);
  };
  const std::string key = key_of(name);
  if (const auto found = entries_.find(key); found != entries_.end()) drop_entry(found);
  if (name.is_in_schema()) return;
  const std::string inside = name.schema.empty() ? key : key + '.';
  for (auto at = entries_.lower_bound(inside); at != entries_.end() && at->first.starts_with(inside);)
    at = drop_entry(at);
}

void Catalog::doubt(std::string_view text, Place place) {
  const std::string filled = variables_.filled(text);
  const std::set<std::string> words = words_in(filled);
  if (std::ranges::none_of(words, [](const std::string& word) { return contains(kChangingWords, word); }))
    return;
  for (const std::string& word : words) doubted_words_.try_emplace(word, place);
  const bool guards = words.contains("alter") && (words.contains("mask") || words.contains("filter"));
  if (guards && filled.find_first_of("{%+") != std::string::npos) computed_guards_.emplace_back(words, place);
}

/// A key that names no columns of its parent means the primary key, and a declaration spells them as the
/// parent does.
void Catalog::pair_with_parent(ForeignKey& key) {
  const Entry* found = find(key.parent);
  const auto* parent = found == nullptr ? nullptr : found->object.as<Table>();
  if (parent == nullptr) return;
  const auto& primary = parent->primary_key;
  if (key.referenced.empty() && primary && primary->columns.size() == key.columns.size())
    key.referenced = primary->columns;
  for (Identifier& name : key.referenced) {
    if (const Column* column = parent->column(name)) name = column->name;
  }
}

const Place* Catalog::doubt_of(const Entry& entry) const {
  if (!entry.object->name.is_relation()) return nullptr;
  Strings names = entry.former_names;
  names.push_back(entry.object->name.own);
  const auto is_doubted = [&](const std::string& word) { return doubted_words_.contains(word); };
  for (const std::string& name : names) {
    const auto words = words_in(variables_.filled(name));
    if (!words.empty() && std::ranges::all_of(words, is_doubted)) return &doubted_words_.at(*words.begin());
  }
  return nullptr;
}

void Catalog::hand_over(Outcome& outcome) {
  for (auto& [key, remark] : dropped_) outcome.remarks.push_back(std::move(remark));
  for (auto& [key, entry] : entries_) {
    for (ForeignKey& foreign : foreign_keys_of(entry.object)) pair_with_parent(foreign);
  }
  const Place* of_any_table = nullptr;
  for (const auto& [words, place] : computed_guards_) {
    const auto is_named = [&](const auto& each) {
      return each.second.object->name.is_relation() && words.contains(each.second.object->name.own);
    };
    if (std::ranges::none_of(entries_, is_named)) of_any_table = &place;
  }
  for (auto& [key, entry] : entries_) {
    if (entry.state != Entry::State::Sound) continue;
    const bool is_table = entry.object->kind == ObjectKind::Table;
    if (const Place* place = of_any_table != nullptr && is_table ? of_any_table : doubt_of(entry)) {
      const std::string full = entry.object->name.full();
      outcome.remarks.push_back({*place, Remark::Level::Error,
                                 full + " is not imported, as what was not understood here may change it.",
                                 full});
    } else {
      outcome.objects.push_back({std::move(entry.object), entry.place});
    }
  }
}

}  // namespace delta_engine::scripts
