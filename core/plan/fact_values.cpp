#include "core/plan/fact_values.h"

#include <fmt/format.h>

#include <map>

#include "core/model/properties.h"

namespace delta_engine {
namespace {

TextMap only(std::string value) {
  TextMap values;
  if (!value.empty()) values.set("", std::move(value));
  return values;
}

TextMap policy_value(const Boxed<Policy>& policy) {
  return only(policy ? policy->function + listed(policy->columns) : "");
}

TextMap table_values(ObjectFact fact, const ObservedTable& table, const Neighbours& neighbours,
                     Lookups ignored) {
  const auto options = [&](const auto& key) {
    const std::string words = ignored.has(Lookup::Rely) ? "" : options_of(key);
    return words.empty() ? words : ' ' + words;
  };
  TextMap keys;
  switch (fact) {
    case ObjectFact::Type:
      return only(table.type);
    case ObjectFact::Clustering:
      return only(table.clustering.empty() ? "" : table.clustering.display());
    case ObjectFact::Partitioning:
      return only(table.partitioned_by.empty() ? "" : listed(table.partitioned_by));
    case ObjectFact::Checks:
      return table.checks;
    case ObjectFact::Properties:
      return table.properties;
    case ObjectFact::Location:
      return only(table.location);
    case ObjectFact::Collation:
      return only(table.collation);
    case ObjectFact::RowFilter:
      return policy_value(table.row_filter);
    case ObjectFact::PrimaryKey:
      if (const auto& key = table.primary_key)
        keys.set(key->name.text(), listed(key->columns) + options(*key));
      break;
    case ObjectFact::ForeignKeys:
      for (const ForeignKey& key : table.foreign_keys) {
        keys.set(key.name.text(),
                 fmt::format("{} → {} {}{}", listed(key.columns), neighbours.parent_of(key).full(),
                             listed(key.referenced), options(key)));
      }
      break;
    // Features are among the properties, a column has facts of its own, and the rest are not a table's alone.
    case ObjectFact::Features:
    case ObjectFact::Columns:
    case ObjectFact::Name:
    case ObjectFact::Comment:
    case ObjectFact::Tags:
    case ObjectFact::Definition:
    case ObjectFact::Grants:
    case ObjectFact::Owner:
      break;
  }
  return keys;
}

bool changes_by_itself(const FactValue& value) {
  return value.fact.id == name_of(ObjectFact::Properties).id && is_bookkeeping(value.key);
}

std::string label_of(const FactValue& value) {
  std::string column = "column " + value.column;
  if (value.fact.noun.empty()) return column;
  const std::string fact = value.key.empty() ? fmt::format("the {}", value.fact.noun)
                                             : fmt::format("{} {}", value.fact.noun, value.key);
  return value.column.empty() ? fact : fact + " of " + column;
}

using FactsByIdentity = std::map<std::string, FactValue>;

FactsByIdentity comparable_facts(const Observed& object, const Observed& other,
                                 const Neighbours& neighbours) {
  FactsByIdentity facts;
  for (FactValue& value :
       facts_of(object, neighbours, (object->unread - other->unread) | (other->unread - object->unread))) {
    if (value.is_tag() && is_system_tag(value.key)) continue;
    std::string identity = value.identity();
    facts.emplace(std::move(identity), std::move(value));
  }
  return facts;
}

Strings differences(const FactsByIdentity& before, const FactsByIdentity& after) {
  Strings lines;
  for (const auto& [identity, was] : before) {
    const auto now = after.find(identity);
    if (now == after.end()) {
      lines.push_back(fmt::format("{} was removed (it was {})", label_of(was), in_quotes(was.value)));
    } else if (now->second.value != was.value) {
      lines.push_back(fmt::format("{} changed from {} to {}", label_of(was), in_quotes(was.value),
                                  in_quotes(now->second.value)));
    }
  }
  for (const auto& [identity, now] : after) {
    if (!before.contains(identity))
      lines.push_back(fmt::format("{} was added as {}", label_of(now), in_quotes(now.value)));
  }
  return lines;
}

}  // namespace

std::string FactValue::identity() const {
  return fmt::format("{}:{}{}:{}", column.size(), column, fact.id, key);
}

TextMap values_of(ObjectFact fact, const Observed& object, const Neighbours& neighbours, Lookups ignored) {
  TextMap values;
  if (fact == ObjectFact::Name) return only(object->name.full());
  if (fact == ObjectFact::Comment) return only(object->comment);
  if (fact == ObjectFact::Tags) return object->tags;
  if (fact == ObjectFact::Owner) return only(object->owner.key());
  if (fact == ObjectFact::Grants) {
    for (const auto& [key, grantee] : object->grants) values.set(key, join(grantee.privileges));
    return values;
  }
  object.match(
      [&](const ObservedContainer& schema) {
        if (fact == ObjectFact::Location) values = only(schema.location);
      },
      [&](const ObservedFunction& function) {
        if (fact != ObjectFact::Definition) return;
        values.set("signature", function.signature());
        values.set("body", function.body);
      },
      [&](const ObservedTable& table) { values = table_values(fact, table, neighbours, ignored); },
      [&](const ObservedView& view) {
        if (fact == ObjectFact::Definition) values.set("query", view.query);
      });
  return values;
}

TextMap values_of(ColumnFact fact, const Column& column) {
  switch (fact) {
    case ColumnFact::Type:
      return only(spell(column.type, TypeStyle::Sql) + (column.nullable ? "" : " NOT NULL"));
    case ColumnFact::Comment:
      return only(column.comment);
    case ColumnFact::Tags:
      return column.tags;
    case ColumnFact::Identity:
      return only(column.identity ? column.identity->sql() : "");
    case ColumnFact::Generated:
      return only(column.generated.value_or(""));
    case ColumnFact::Default:
      return only(column.default_value.value_or(""));
    case ColumnFact::Mask:
      return policy_value(column.mask);
  }
  return {};
}

std::vector<FactValue> facts_of(const Observed& object, const Neighbours& neighbours, Lookups ignored) {
  std::vector<FactValue> facts;
  const auto add = [&](FactName fact, const std::string& column, const TextMap& values) {
    if (fact.lookup && ignored.has(*fact.lookup)) return;
    for (const auto& [key, value] : values) {
      if (changes_by_itself(facts.emplace_back(FactValue{fact, column, key, value}))) facts.pop_back();
    }
  };
  for (const ObjectFact fact : kEvery<ObjectFact>)
    add(name_of(fact), "", values_of(fact, object, neighbours, ignored));
  for (const Column& column : relation_of(object).columns) {
    for (const ColumnFact fact : kEvery<ColumnFact>)
      add(name_of(fact), column.name.text(), values_of(fact, column));
  }
  return facts;
}

Strings movement(const Observed* before, const Observed* after, const Neighbours& neighbours) {
  if (before == nullptr || after == nullptr) {
    if (before == after) return {};
    return {after == nullptr ? fmt::format("the {} no longer exists", (*before)->noun())
                             : fmt::format("the {} now exists", (*after)->noun())};
  }
  return differences(comparable_facts(*before, *after, neighbours),
                     comparable_facts(*after, *before, neighbours));
}

bool looks_like(const Observed& projected, const Observed& read, const Neighbours& neighbours) {
  const auto without_protocol = [&](const Observed& object, const Observed& other) {
    FactsByIdentity facts = comparable_facts(object, other, neighbours);
    std::erase_if(facts, [](const auto& entry) {
      return entry.second.fact.id == name_of(ObjectFact::Properties).id &&
             is_protocol_property(entry.second.key);
    });
    return facts;
  };
  return differences(without_protocol(projected, read), without_protocol(read, projected)).empty();
}

}  // namespace delta_engine
