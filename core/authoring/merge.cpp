#include "core/authoring/merge.h"

#include <map>

#include "core/documents/declarations.h"
#include "core/documents/shared_keys.h"
#include "core/model/query.h"
#include "core/plan/history/hint.h"

namespace delta_engine {
namespace {

/// What an object, a column or a key states: each value as JSON, by its path.
using Values = std::map<JsonPath, std::string>;

template <typename Write>
std::string json_of(Write write) {
  JsonWriter json;
  write(json);
  return json.take();
}

std::string json_text(std::string_view text) {
  return json_of([&](JsonWriter& json) { json.text(text); });
}
template <typename Range, typename Show = std::identity>
std::string json_texts(const Range& items, Show show = {}) {
  return json_of([&](JsonWriter& json) { json.texts(items, show); });
}

std::string entry_of(const Column& column) {
  return json_of(
      [&](JsonWriter& json) { json.object([&] { write_column_facts(json, column, TypeStyle::Declared); }); });
}
std::string entry_of(const ForeignKey& key) {
  return json_of([&](JsonWriter& json) { json.object([&] { write_foreign_key(json, key); }); });
}

Values flattened(const std::string& entry) {
  constexpr std::string_view kMappings[] = {"tags", "properties", "checks", "grants"};
  const JsonDocument document(entry);
  Values values;
  const auto add = [&](JsonPath path, Json value) {
    values[std::move(path)] = json_of([&](JsonWriter& json) { json.copy(value); });
  };
  for (const Json member : document.root()) {
    const std::string key(member.key());
    if (!contains(kMappings, key)) {
      add({key}, member);
      continue;
    }
    for (const Json inner : member) add({key, std::string(inner.key())}, inner);
  }
  return values;
}

/// For a key that says something by being there, even when it is empty.
void state(Values& values, const char* key, bool is_stated, const char* empty) {
  if (is_stated) values.try_emplace({key}, empty);
}

/// Whether a comment or tags that it leaves out are left alone, so that an empty one says something.
bool leaves_rest(const Desired& object) {
  return object.as<Table>() == nullptr || object.as<DeclaredTable>()->is_partial;
}

Values values_of(const ForeignKey& key, const Desired& /*holder*/) {
  Values values = flattened(entry_of(key));
  state(values, "rely", key.states(KeyFact::Rely), "false");
  return values;
}

Values values_of(const Column& column, const Desired& holder) {
  Values values = flattened(entry_of(column));
  state(values, "comment", leaves_rest(holder) && column.states(ColumnFact::Comment), "\"\"");
  state(values, "tags", leaves_rest(holder) && column.states(ColumnFact::Tags), "{}");
  state(values, "identity", column.states(ColumnFact::Identity), "null");
  state(values, "default", column.states(ColumnFact::Default), "null");
  state(values, "generated", column.states(ColumnFact::Generated), "null");
  state(values, "mask", column.states(ColumnFact::Mask), "null");
  state(values, "mask", column.ignores_mask, "\"ignore\"");
  state(values, "tighten", column.tighten, "true");
  if (column.convert) values[{column.rewrites ? "rewrite" : "convert"}] = json_text(*column.convert);
  if (column.renamed_from) values[{"renamed_from"}] = json_text(column.renamed_from->text());
  for (const FieldRename& rename : column.renamed_fields)
    values[{"renamed_fields", path_source(rename.path)}] = json_text(rename.from.text());
  return values;
}

/// Other kinds have none of these.
const DeclaredTable& table_part(const Desired& object) {
  static const DeclaredTable kNone;
  return object.as<DeclaredTable>() == nullptr ? kNone : *object.as<DeclaredTable>();
}

/// Without its columns and foreign keys. SQL that means the same as `spelt_as` is given in those words.
Values values_of(const Desired& object, const std::string* spelt_as) {
  Values values = flattened(json_of([&](JsonWriter& json) { write_declaration(json, object); }));
  values.erase({"columns"});
  values.erase({"foreign_keys"});
  for (const char* key : {"query", "body"}) {
    if (values.contains({key}) && spelt_as != nullptr && same_query(*definition_of(object), *spelt_as))
      values[{key}] = json_text(*spelt_as);
  }
  const auto said = object->stated - (leaves_rest(object) ? EnumSet<ObjectFact>() : kAlwaysOfTables);
  state(values, "comment", said.has(ObjectFact::Comment), "\"\"");
  state(values, "tags", said.has(ObjectFact::Tags), "{}");
  state(values, "checks", said.has(ObjectFact::Checks), "{}");
  state(values, "grants", said.has(ObjectFact::Grants), "{}");
  state(values, "clustered_by", said.has(ObjectFact::Clustering), "[]");
  state(values, "row_filter", said.has(ObjectFact::RowFilter), "null");
  const DeclaredTable& table = table_part(object);
  state(values, "row_filter", table.ignores_row_filter, "\"ignore\"");
  state(values, "primary_key_rely", table.primary_key && table.primary_key->states(KeyFact::Rely), "false");
  state(values, "primary_key_timeseries", table.primary_key && table.primary_key->states(KeyFact::Timeseries),
        "[]");
  for (const std::string& key : table.absent_properties) values[{"properties", key}] = "null";
  if (object->renamed_from) values[{"renamed_from"}] = json_text(object->renamed_from->full());
  return values;
}

/// `ours` without what `theirs` gave up, and with as many listings as it has of what it gained.
Strings rebased(Strings ours, const Strings& base, const Strings& theirs) {
  for (const std::string& item : base) {
    const auto wanted = std::ranges::count(theirs, item);
    if (wanted < std::ranges::count(base, item) && wanted < std::ranges::count(ours, item))
      ours.erase(std::ranges::find(ours, item));
  }
  for (const std::string& item : theirs) {
    const auto wanted = std::ranges::count(theirs, item);
    if (wanted > std::ranges::count(base, item) && wanted > std::ranges::count(ours, item))
      ours.push_back(item);
  }
  return ours;
}

std::string value_in(const Values& values, const JsonPath& path) {
  const auto found = values.find(path);
  return found == values.end() ? "" : found->second;
}

class Merger {
 public:
  Merger(const Desired& ours, const Desired& base, const TakenBack& theirs, bool undoing)
      : ours_(ours),
        base_(base),
        theirs_(theirs.object),
        undoing_(undoing),
        our_columns_(relation_of(ours).columns) {
    for (const Column& column : relation_of(ours).columns) {
      if (column.renamed_from) renamed_[column.renamed_from->key()] = &column;
    }
    const std::vector<HistoryEntry>& history = table_part(ours).history;
    for (auto entry = history.rbegin(); entry != history.rend(); ++entry) {
      for (const Column& column : entry->columns) {
        const Column* now = column.renamed_from ? our_column(column.name) : nullptr;
        if (now != nullptr && relation_of(base).column(now->name) == nullptr)
          renamed_.try_emplace(column.renamed_from->key(), now);
      }
    }
    const std::string* sql = definition_of(ours);
    merge_values({}, "", values_of(ours, sql), values_of(base, sql), values_of(theirs_, sql));
    merge_columns(theirs.places);
    merge_foreign_keys();
    merge_consent();
  }

  Merged merged;

 private:
  void merge_values(const JsonPath& place, const std::string& holder, const Values& ours, const Values& base,
                    const Values& theirs) {
    Values all = theirs;
    all.insert(base.begin(), base.end());
    for (const auto& [path, any] : all) {
      const std::string now = value_in(ours, path);
      const std::string wanted = value_in(theirs, path);
      if (wanted == now || wanted == value_in(base, path)) continue;
      const std::string subject =
          join(path, ".", [](const JsonStep& step) { return std::get<std::string>(step); }) + holder;
      if (now != value_in(base, path) && !(undoing_ && now.empty())) {
        merged.conflicts.push_back(subject);
        continue;
      }
      const Edit::Kind removal =
          path.size() > 1 && !theirs.contains({path.front()}) ? Edit::Kind::Prune : Edit::Kind::Remove;
      merged.edits.push_back(
          {wanted.empty() ? removal : Edit::Kind::Set, below(place, path), wanted, subject});
    }
  }

  /// `ours` is null if the item is no longer there, and `theirs` if it is to go.
  template <typename Item>
  void merge_item(const char* list, const std::vector<Item>& items, const std::string& subject,
                  const Item* ours, const Item& base, const Item* theirs) {
    const Values before = values_of(base, base_);
    const Values wanted = theirs == nullptr ? Values() : values_of(*theirs, base_);
    if (before == wanted || (ours == nullptr && theirs == nullptr)) return;
    if (ours == nullptr || (theirs == nullptr && entry_of(*ours) != entry_of(base)))
      return merged.conflicts.push_back(subject);
    const JsonPath place{list, static_cast<std::size_t>(ours - items.data())};
    if (theirs == nullptr) return merged.edits.push_back({Edit::Kind::Prune, place, "", subject});
    merge_values(place, " of " + subject, values_of(*ours, base_), before, wanted);
  }

  const Column* our_column(const Identifier& name) const {
    const Column* found = name.empty() ? nullptr : our_columns_.find(name);
    return found == nullptr && renamed_.contains(name.key()) ? renamed_.at(name.key()) : found;
  }

  void merge_columns(const std::vector<std::size_t>& places) {
    std::vector<std::size_t> our_places{0};
    for (std::size_t at = 0; at < relation_of(base_).columns.size(); ++at) {
      const Column& was = relation_of(base_).columns[at];
      const Column& wanted = relation_of(theirs_).columns[at];
      const Column* ours = our_column(was.name);
      if (ours == nullptr) ours = our_column(wanted.name);
      our_places.push_back(ours == nullptr
                               ? our_places.back()
                               : static_cast<std::size_t>(ours - relation_of(ours_).columns.data()) + 1);
      merge_item("columns", relation_of(ours_).columns, "the column " + was.name.text(), ours, was,
                 wanted.name.empty() ? nullptr : &wanted);
    }
    const auto listings = [](const Desired& object, const Identifier& name) {
      return std::ranges::count_if(hints_of(object.get<DesiredTable>()), [&](const Hint& hint) {
        return hint.kind == HintKind::Drop && Identifier(hint.text) == name;
      });
    };
    for (std::size_t at = 0; at < places.size(); ++at) {
      const Column& added = relation_of(theirs_).columns[relation_of(base_).columns.size() + at];
      const Column* ours = our_column(added.name);
      // The base's own hint does not count: it is removed, as the table has both names.
      const bool is_ours =
          ours != nullptr && (ours->name == added.name || relation_of(base_).column(ours->name) == nullptr);
      const std::string subject = "the column " + added.name.text();
      if (base_.as<Table>() != nullptr && listings(ours_, added.name) > listings(base_, added.name)) {
        merged.conflicts.push_back(subject);
      } else if (!is_ours) {
        merged.edits.push_back(
            {Edit::Kind::Insert, {"columns", our_places[places[at]]}, entry_of(added), subject});
      }
    }
  }

  const ForeignKey* our_key(const ForeignKey& key) const {
    const auto found = std::ranges::find_if(table_part(ours_).foreign_keys, [&](const ForeignKey& each) {
      return each.parent == key.parent && same_set(each.columns, key.columns);
    });
    return found == table_part(ours_).foreign_keys.end() ? nullptr : &*found;
  }

  void merge_foreign_keys() {
    for (std::size_t at = 0; at < table_part(theirs_).foreign_keys.size(); ++at) {
      const ForeignKey& wanted = table_part(theirs_).foreign_keys[at];
      const ForeignKey& was =
          at < table_part(base_).foreign_keys.size() ? table_part(base_).foreign_keys[at] : wanted;
      const std::string subject = "the foreign key " + listed(was.columns);
      const ForeignKey* ours = our_key(was) == nullptr ? our_key(wanted) : our_key(was);
      if (&was == &wanted) {
        if (ours == nullptr)
          merged.edits.push_back({Edit::Kind::Insert,
                                  {"foreign_keys", table_part(ours_).foreign_keys.size()},
                                  entry_of(wanted),
                                  subject});
      } else if (ours != nullptr && wanted.columns.size() > 1 && ours->same_pairs(was) &&
                 !wanted.same_pairs(was)) {
        // The two lists pair by position, and the file may have them in another order.
        merged.edits.push_back(
            {Edit::Kind::Set,
             {"foreign_keys", static_cast<std::size_t>(ours - table_part(ours_).foreign_keys.data())},
             entry_of(wanted),
             subject});
      } else {
        merge_item("foreign_keys", table_part(ours_).foreign_keys, subject, ours, was,
                   wanted.columns.empty() ? nullptr : &wanted);
      }
    }
  }

  /// Only to drops. A consent to exposure is the user's own to write.
  void merge_consent() {
    const auto consent = [](const Strings& dropped) {
      return dropped.empty() ? Values() : Values{{{"dropped_columns"}, json_texts(dropped)}};
    };
    const std::size_t first = merged.edits.size();
    const Strings& ours = table_part(ours_).dropped_columns;
    merge_values(
        {}, "", consent(ours), consent(ours),
        consent(rebased(ours, table_part(base_).dropped_columns, table_part(theirs_).dropped_columns)));
    for (Edit& edit : std::span(merged.edits).subspan(first))
      edit.needs_the_rest = edit.kind == Edit::Kind::Set;
  }

  const Desired& ours_;
  const Desired& base_;
  const Desired& theirs_;
  bool undoing_;
  NameIndex<Column> our_columns_;
  std::map<std::string, const Column*> renamed_;
};

}  // namespace

Merged merge_into(const Desired& ours, const Desired& base, const TakenBack& theirs, bool undoing) {
  return Merger(ours, base, theirs, undoing).merged;
}

}  // namespace delta_engine
