#include "core/run/table_facts.h"

#include <fmt/format.h>

#include <cstdint>
#include <map>

#include "core/model/properties.h"
#include "core/plan/key_diff.h"

namespace delta_engine {
namespace {

class Facts {
 public:
  explicit Facts(const ObservedTable& table, const TableRenames& renames = {}) {
    note("the name", table.name.full());
    note("the table type", table.type);
    note("the comment", table.comment);
    note("the location", table.location);
    note("the default collation", table.collation);
    for (const Column& column : table.columns) note_column(column);
    for (const auto& [key, value] : table.properties) {
      if (!is_bookkeeping(key)) by_label["property " + key] = value;
    }
    note_tags("", table.tags);
    for (const auto& [name, expression] : table.checks) note("check " + name, expression);
    if (!table.partitioned_by.empty()) note("the partitioning", listed(table.partitioned_by));
    if (!table.clustering.empty()) note("the clustering", table.clustering.display());
    note_keys(table, renames);
    note_policy("the row filter", table.row_filter);
  }

  std::map<std::string, std::string> by_label;

 private:
  void note(std::string label, std::string value) {
    if (!value.empty()) by_label[std::move(label)] = std::move(value);
  }

  void note_tags(const std::string& owner, const TextMap& tags) {
    for (const auto& [key, value] : tags) {
      if (!key.starts_with("class.")) by_label[fmt::format("tag {}{}", key, owner)] = value;
    }
  }

  void note_policy(std::string label, const Rare<Policy>& policy) {
    if (policy) note(std::move(label), policy->function + listed(policy->columns));
  }

  void note_column(const Column& column) {
    const std::string name = "column " + column.name.text();
    note(name, spell(column.type, TypeStyle::Sql) + (column.nullable ? "" : " NOT NULL"));
    note("the comment of " + name, column.comment);
    note("the default of " + name, column.default_value.value.value_or(""));
    note("the expression of " + name, column.generated.value.value_or(""));
    if (column.identity.value) note("the identity of " + name, column.identity.value->sql());
    note_policy("the mask of " + name, column.mask);
    note_tags(" of " + name, column.tags);
  }

  void note_keys(const ObservedTable& table, const TableRenames& renames) {
    const auto rely = [](const auto& key) { return key.rely == true ? " RELY" : ""; };
    if (const auto& key = table.primary_key)
      note("primary key " + key->name.text(), listed(key->columns) + rely(*key));
    for (const ForeignKey& key : table.foreign_keys) {
      note("foreign key " + key.name.text(),
           fmt::format("{} → {} {}{}", listed(key.columns), parent_after(key, renames).full(),
                       listed(key.referenced), rely(key)));
    }
  }
};

}  // namespace

std::string fingerprint(const Reading& reading) {
  if (reading.table == nullptr) return reading.error ? "unread" : "absent";
  // FNV-1a. It catches slips, not forgeries: movement is judged on the facts themselves.
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const auto& [label, value] : Facts(*reading.table).by_label) {
    for (const char byte : fmt::format("{}:{}{}:{}", label.size(), label, value.size(), value)) {
      hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    }
  }
  return fmt::format("{:016x}", hash);
}

Strings movement(const Reading& before, const Reading& after, const TableRenames& renames) {
  if (before.table == nullptr || after.table == nullptr) {
    if (before.table == after.table) return {};
    return {after.table == nullptr ? "the table no longer exists" : "the table now exists"};
  }
  const auto old_facts = Facts(*before.table, renames).by_label;
  const auto new_facts = Facts(*after.table, renames).by_label;
  Strings lines;
  for (const auto& [label, value] : old_facts) {
    const auto now = new_facts.find(label);
    if (now == new_facts.end()) {
      lines.push_back(fmt::format("{} was removed (it was {})", label, in_quotes(value)));
    } else if (now->second != value) {
      lines.push_back(
          fmt::format("{} changed from {} to {}", label, in_quotes(value), in_quotes(now->second)));
    }
  }
  for (const auto& [label, value] : new_facts) {
    if (!old_facts.contains(label))
      lines.push_back(fmt::format("{} was added as {}", label, in_quotes(value)));
  }
  return lines;
}

bool looks_like(const ObservedTable& projected, const ObservedTable& read, const TableRenames& renames) {
  const auto facts_of = [&](const ObservedTable& table) {
    auto facts = Facts(table, renames).by_label;
    for (const auto& property : table.properties) {
      if (is_protocol_property(property.key)) facts.erase("property " + property.key);
    }
    return facts;
  };
  return facts_of(projected) == facts_of(read);
}

}  // namespace delta_engine
