#include "core/run/run_input.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/plan/history/history.h"

namespace delta_engine {
namespace {

/// Whether the object declared any.
bool skip(Skip kind, Desired& object) {
  bool declared = false;
  auto* relation = object.as<Relation>();
  auto* table = object.as<Table>();
  const auto columns = relation == nullptr ? std::span<Column>() : relation->columns;
  switch (kind) {
    case Skip::Tags:
      declared = !std::exchange(object->tags, {}).empty();
      for (Column& column : columns) declared = !std::exchange(column.tags, {}).empty() || declared;
      object->ignore_tags = {"*"};
      break;
    case Skip::Keys:
      if (table == nullptr) break;
      declared = std::exchange(table->primary_key, std::nullopt).has_value();
      declared = !std::exchange(table->foreign_keys, {}).empty() || declared;
      object->stated.remove(ObjectFact::PrimaryKey);
      break;
    case Skip::Access:
      declared = object->stated != object->stated - kAccessFacts || !policies_of(object).empty();
      object->owner = {};
      object->grants = {};
      object->stated = object->stated - kAccessFacts - EnumSet{ObjectFact::RowFilter};
      if (table != nullptr) table->row_filter = {};
      for (Column& column : columns) {
        column.mask = {};
        column.stated.remove(ColumnFact::Mask);
      }
      break;
  }
  return declared;
}

}  // namespace

std::map<std::string, ObjectId> RunInput::abandoned_renames(const Snapshot& snapshot) const {
  std::map<std::string, ObjectId> abandoned;
  for (const auto& [key, object] : snapshot.objects) {
    const auto* table = object.as<ObservedTable>();
    for (const std::string& former : table == nullptr ? Strings() : names_before(*table))
      abandoned[former] = table->name;
  }
  // Release 0.1.0 left no note of a rename.
  if (!base) return abandoned;
  std::set<std::string> accounted_for;
  for (const Desired& object : objects) {
    accounted_for.insert(object->name.key());
    for (const ObjectId& former : former_names(object)) accounted_for.insert(former.key());
  }
  for (const Desired& object : *base) {
    if (accounted_for.contains(object->name.key())) continue;
    for (const ObjectId& former : former_names(object)) abandoned[former.key()] = object->name;
  }
  return abandoned;
}

void skip_facts(RunInput& input) {
  for (std::size_t at = 0; at < std::size(kSkipNames); ++at) {
    const auto kind = static_cast<Skip>(at);
    if (!input.options.skip.has(kind)) continue;
    Strings& names = input.skipped[std::string(kSkipNames[at])];
    for (Desired& object : input.objects) {
      if (skip(kind, object) && input.options.select.holds(object->name))
        names.push_back(object->name.full());
    }
    sort_by(names);
    if (!input.base) continue;
    for (Desired& object : *input.base) skip(kind, object);
  }
}

}  // namespace delta_engine
