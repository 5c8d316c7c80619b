#include "core/plan/notes.h"

#include <fmt/format.h>

#include <charconv>

#include "core/model/note_tags.h"
#include "core/model/properties.h"
#include "core/text/unicode.h"

namespace delta_engine {

std::string note_key(std::string_view kind, std::string_view subject) {
  return fmt::format("{}{}.{}", kNotePrefix, kind, short_hash(subject));
}

bool is_note_of(std::string_view kind, std::string_view key) {
  return key.starts_with(kNotePrefix) && key.substr(kNotePrefix.size()).starts_with(std::string(kind) + '.');
}

bool is_consent_note(std::string_view key) { return is_note_tag(key) || is_note_of(kConsentNote, key); }

std::string to_hex(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string digits;
  for (const unsigned char byte : text) digits += {kDigits[byte / 16], kDigits[byte % 16]};
  return digits;
}

std::string from_hex(std::string_view digits) {
  std::string text;
  for (unsigned char byte = 0; digits.size() >= 2; digits.remove_prefix(2)) {
    const char pair[] = {digits[0], digits[1]};
    if (std::from_chars(std::begin(pair), std::end(pair), byte, 16).ptr != std::end(pair)) return {};
    text += static_cast<char>(byte);
  }
  // A note that was edited by hand must not put broken text in a statement.
  std::string checked;
  for (std::size_t at = 0; at < text.size();) append_code_point(checked, next_code_point(text, at));
  return checked == text ? text : "";
}

std::string expression_note(std::string_view expression) { return short_hash(plain_spelling(expression)); }

std::string generation_note(const Identifier& column) { return note_key("generated", column.key()); }

void leave_note(TableDrift& drift, Note note) {
  const std::string* stored = drift.observed.properties.find(note.key);
  std::optional<std::string> by_then = stored == nullptr ? std::nullopt : std::optional(*stored);
  for (const Note* earlier : drift.each<Note>()) {
    if (earlier->key == note.key) by_then = earlier->value;
  }
  if (by_then != note.value) drift.actions.emplace_back(std::move(note));
}

}  // namespace delta_engine
