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

/// The type with only the fields that lead along the path, so that a hint is no larger for a wide struct.
DataType way_to(const DataType& type, std::span<const Identifier> path) {
  if (path.empty()) return type;
  DataType way{type.kind, type.size, type.scale, type.text};
  for (const Field& field : type.fields) {
    if (field.name == path.front()) {
      way.fields.push_back({field.name, way_to(field.type, path.subspan(1)), field.nullable});
    } else if (type.kind != TypeKind::Struct) {
      way.fields.push_back(field);
    }
  }
  return way;
}

void add_fields(const DataType& from, DataType& to) {
  for (const Field& field : from.kind == to.kind ? from.fields : std::vector<Field>()) {
    if (const auto own = std::ranges::find(to.fields, field.name, &Field::name); own != to.fields.end()) {
      add_fields(field.type, own->type);
    } else {
      to.fields.push_back(field);
    }
  }
}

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
      const Column holder{{column.name, way_to(column.type, rename.path), column.nullable}};
      rename.path.insert(rename.path.begin(), column.name);
      add(HintKind::Rename, std::move(rename.path), rename.from.text(), holder);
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

std::string column_line(const Column& column) {
  std::string keys = column.nullable ? "" : ", nullable: false";
  if (column.renamed_from) keys += ", renamed_from: " + yaml_scalar(column.renamed_from->text());
  if (column.backfill) keys += ", backfill: " + yaml_scalar(*column.backfill);
  if (column.convert)
    keys += (column.rewrites ? ", rewrite: " : ", convert: ") + yaml_scalar(*column.convert);
  if (column.tighten) keys += ", tighten: true";
  const auto field = [](const FieldRename& rename) {
    return yaml_scalar(path_source(rename.path)) + ": " + yaml_scalar(rename.from.text());
  };
  if (!column.renamed_fields.empty())
    keys += ", renamed_fields: { " + join(column.renamed_fields, ", ", field) + " }";
  return fmt::format("{{ name: {}, type: {}{}{} }}", yaml_scalar(column.name.text()),
                     yaml_scalar(spell(column.type, TypeStyle::Declared)), keys,
                     column.lossy ? ", lossy: true" : "");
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

HistoryEntry entry_of(const Hints& hints) {
  DesiredTable table;
  for (const Hint& hint : hints) {
    if (hint.kind == HintKind::TableRename) {
      table.renamed_from = ObjectId::parse(hint.text);
    } else if (hint.kind < HintKind::Drop) {
      auto column = std::ranges::find(table.columns, hint.path.front(), &Column::name);
      const Field own{hint.path.front(), hint.type, hint.nullable};
      if (column == table.columns.end()) column = table.columns.insert(column, Column{own});
      // The type matters only to a hint that gives values, and must hold each field that is renamed.
      if (hint.computes() || hint.converts()) static_cast<Field&>(*column) = own;
      if (hint.path.size() > 1) add_fields(hint.type, column->type);
    }
    write_inline(hint, table);
  }
  return {std::move(table.renamed_from), std::move(table.columns), std::move(table.dropped_columns),
          std::move(table.accepted)};
}

std::string entry_line(const HistoryEntry& entry) {
  Strings parts;
  if (entry.renamed_from) parts.push_back("renamed_from: " + yaml_scalar(entry.renamed_from->full()));
  if (!entry.columns.empty()) parts.push_back("columns: [" + join(entry.columns, ", ", column_line) + "]");
  if (!entry.dropped_columns.empty())
    parts.push_back("dropped_columns: [" + join(entry.dropped_columns, ", ", yaml_scalar) + "]");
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
