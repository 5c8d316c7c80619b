#include "core/plan/history/hint.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/expression.h"
#include "core/plan/rows/conversion.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

// In the order of HintKind.
constexpr std::string_view kHintKeys[] = {"renamed_from", "renamed_from",    "backfill",
                                          "convert",      "convert",         "rewrite",
                                          "tighten",      "dropped_columns", "accept"};

/// Grants and owners change after a table's last note is written, so no note could spend consent to them.
bool can_be_spent(const Acceptance& yes) { return !is_of_grants_or_owner(yes.code); }

template <typename Change>
void add_hints(const Change& change, std::size_t entry, Hints& hints) {
  const std::size_t first = hints.size();
  const auto add = [&](HintKind kind, ColumnPath path, std::string text, const Column& column) {
    hints.push_back(
        {kind, std::move(path), std::move(text), column.type, column.nullable, column.lossy, entry});
  };
  static const Column kNone;
  if (change.renamed_from) add(HintKind::TableRename, {}, change.renamed_from->full(), kNone);
  for (const Column& column : change.columns) {
    if (column.renamed_from) add(HintKind::Rename, {column.name}, column.renamed_from->text(), column);
    for (FieldRename rename : column.renamed_fields) {
      rename.path.insert(rename.path.begin(), column.name);
      add(HintKind::Rename, std::move(rename.path), rename.from.text(), column);
    }
    if (column.backfill) add(HintKind::Backfill, {column.name}, *column.backfill, column);
    if (column.convert) {
      const HintKind kind = computes_values(column) ? HintKind::Convert : HintKind::Cast;
      add(column.rewrites ? HintKind::Rewrite : kind, {column.name}, *column.convert, column);
    }
    if (column.tighten) add(HintKind::Tighten, {column.name}, "true", column);
  }
  for (const std::string& name : change.dropped_columns) add(HintKind::Drop, parse_path(name), name, kNone);
  for (const Acceptance& yes : change.accepted) {
    if (can_be_spent(yes))
      add(HintKind::Accept, {yes.name}, std::string(name_in(kHazardNames, yes.code)), kNone);
  }
  sort_by(std::span(hints).subspan(first),
          [](const Hint& hint) { return std::pair(hint.kind, hint.path.size()); });
}

std::string column_line(const Hints& hints, const Hint& first) {
  const Identifier& name = first.path.front();
  std::string keys;
  Strings fields;
  bool lossy = false;
  // The type matters only to a hint that gives values.
  const Hint* typed = &first;
  for (const Hint& hint : hints) {
    if (hint.kind == HintKind::TableRename || hint.kind >= HintKind::Drop || hint.path.front() != name)
      continue;
    lossy = lossy || hint.lossy;
    if (hint.computes() || hint.converts()) typed = &hint;
    const std::string value = hint.kind == HintKind::Tighten ? hint.text : yaml_scalar(hint.text);
    if (hint.path.size() == 1) {
      keys += fmt::format(", {}: {}", name_in(kHintKeys, hint.kind), value);
    } else {
      fields.push_back(yaml_scalar(path_source({hint.path.begin() + 1, hint.path.end()})) + ": " + value);
    }
  }
  if (!fields.empty()) keys += ", renamed_fields: { " + join(fields) + " }";
  return fmt::format("{{ name: {}, type: {}{}{}{} }}", yaml_scalar(name.text()),
                     yaml_scalar(spell(typed->type, TypeStyle::Declared)),
                     typed->nullable ? "" : ", nullable: false", keys, lossy ? ", lossy: true" : "");
}

}  // namespace

ColumnPath Hint::freed() const {
  if (kind == HintKind::Rename) return extended({path.begin(), path.end() - 1}, Identifier(text));
  return kind == HintKind::Drop ? path : ColumnPath();
}

Identifiers Hint::reads() const {
  Identifiers names;
  for (const ColumnPath& read : computes() ? mentioned_columns(text) : std::vector<ColumnPath>())
    names.push_back(read.front());
  return names;
}

std::string Hint::display() const {
  const std::string_view own_key = name_in(kHintKeys, kind);
  if (kind == HintKind::TableRename || kind == HintKind::Drop) return fmt::format("{}: {}", own_key, text);
  if (kind == HintKind::Accept) return fmt::format("accept: {} for {}", text, dotted(path));
  return fmt::format("{} on {}", path.size() > 1 ? "renamed_fields" : own_key, dotted(path));
}

Hints hints_of(const DesiredTable& table) {
  Hints hints;
  for (std::size_t at = 0; at < table.history.size(); ++at) add_hints(table.history[at], at, hints);
  add_hints(table, table.history.size(), hints);
  return hints;
}

void remove_hints(Column& column) {
  column.renamed_from = {};
  column.renamed_fields.clear();
  column.backfill = column.convert = column.stale_fill = {};
  column.rewrites = column.tighten = column.lossy = column.awaits_fill = false;
}

void remove_inline_hints(DesiredTable& table) {
  table.dropped_columns.clear();
  std::erase_if(table.accepted, can_be_spent);
  for (Column& column : table.columns) remove_hints(column);
}

void write_inline(const Hint& hint, DesiredTable& table) {
  if (hint.kind == HintKind::TableRename) return;
  if (hint.kind == HintKind::Drop) return table.dropped_columns.push_back(hint.text);
  if (hint.kind == HintKind::Accept)
    return table.accepted.push_back({*enum_named<HazardCode>(kHazardNames, hint.text), hint.path.front()});
  Column& column = *std::ranges::find(table.columns, hint.path.front(), &Column::name);
  if (hint.computes() || hint.converts()) column.lossy = column.lossy || hint.lossy;
  if (hint.kind == HintKind::Tighten) {
    column.tighten = true;
  } else if (hint.kind == HintKind::Backfill) {
    column.backfill = hint.text;
    column.awaits_fill = !hint.had();
  } else if (hint.converts()) {
    column.convert = hint.kind == HintKind::Cast ? path_source(hint.path) : hint.text;
    column.rewrites = hint.kind == HintKind::Rewrite;
  } else if (hint.path.size() == 1) {
    column.renamed_from = Identifier(hint.text);
  } else {
    column.renamed_fields.push_back({{hint.path.begin() + 1, hint.path.end()}, Identifier(hint.text)});
  }
}

std::string entry_line(const Hints& hints) {
  Strings parts, columns, dropped;
  Identifiers seen;
  for (const Hint& hint : hints) {
    if (hint.kind == HintKind::TableRename) {
      parts.push_back("renamed_from: " + yaml_scalar(hint.text));
    } else if (hint.kind == HintKind::Drop) {
      dropped.push_back(yaml_scalar(hint.text));
    } else if (hint.kind != HintKind::Accept && !contains(seen, hint.path.front())) {
      seen.push_back(hint.path.front());
      columns.push_back(column_line(hints, hint));
    }
  }
  if (!columns.empty()) parts.push_back("columns: [" + join(columns) + "]");
  if (!dropped.empty()) parts.push_back("dropped_columns: [" + join(dropped) + "]");
  return "- { " + join(parts) + " }";
}

void Kinship::add(const Hints& hints) {
  for (const Hint& hint : hints) {
    if (hint.kind != HintKind::Rename || hint.path.size() > 1) continue;
    const std::string elder = family_of(Identifier(hint.text)), younger = family_of(hint.path.front());
    if (elder != younger) elders_[younger] = elder;
  }
}

std::string Kinship::family_of(const Identifier& name) const {
  const std::string* family = &name.key();
  for (auto elder = elders_.find(*family); elder != elders_.end(); elder = elders_.find(*family))
    family = &elder->second;
  return *family;
}

bool Kinship::reads(const Hint& hint, const Identifier& name) const {
  return std::ranges::any_of(hint.reads(), [&](const Identifier& read) { return relates(read, name); });
}

std::string Kinship::identity_of(const Hint& hint) const {
  const auto by_family = [&](ColumnPath path) {
    path.front() = Identifier(family_of(path.front()));
    return lowercase(path_source(path));
  };
  // These are about the name itself.
  const bool is_literal =
      hint.path.size() < 2 &&
      (!hint.freed().empty() || hint.kind == HintKind::TableRename || hint.kind == HintKind::Accept);
  std::string detail = hint.kind == HintKind::Drop ? "" : lowercase(hint.text);
  if (hint.kind == HintKind::Cast) detail = lowercase(spell(hint.type, TypeStyle::Display));
  if (hint.computes()) {
    const auto renamed = [&](const ColumnPath& path) {
      return family_of(path.front()) == path.front().key() ? "" : by_family(path);
    };
    detail = value_class(hint.type) + "\n" + plain_spelling(rebound(hint.text, renamed));
  }
  return fmt::format("{}\n{}\n{}", static_cast<int>(hint.kind),
                     is_literal ? lowercase(dotted(hint.path)) : by_family(hint.path), detail);
}

std::string value_class(const DataType& type) {
  if (type.kind <= TypeKind::Long) return "integer";
  if (type.is_string()) return "string";
  return fmt::format("{} {} {}", static_cast<int>(type.kind), type.scale, type.text);
}

}  // namespace delta_engine
