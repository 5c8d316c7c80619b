#include "core/run/run_projection.h"

#include <algorithm>

#include "core/plan/key_diff.h"
#include "core/plan/projection.h"

namespace delta_engine {
namespace {

class CatalogProjector {
 public:
  explicit CatalogProjector(const Snapshot& catalog) : catalog_(catalog) {}

  /// `name` is the one that the table has before the actions.
  void apply(const TableName& name, const Actions& actions) {
    const ObservedTable* before = edit(name);
    if (before != nullptr) unlink(*before);
    ObservedTable after = project(before, actions);
    const TableName new_name = after.name;
    if (new_name != name) {
      follow_rename(after, name);
      change_.tables.erase(name.full());
      change_.removed.push_back(name.full());
    }
    change_.tables[new_name.full()] = std::move(after);
    changed_.push_back(new_name.full());
  }

  /// Keys are entered on their parents last, when every parent exists.
  CatalogChange finish() {
    for (const std::string& name : changed_) {
      const ObservedTable& child = change_.tables.at(name);
      for (const ForeignKey& key : child.foreign_keys) {
        if (ObservedTable* parent = edit(key.parent)) parent->referenced_by.push_back({key.name, child.name});
      }
    }
    return std::move(change_);
  }

 private:
  ObservedTable* edit(const TableName& name) {
    const std::string full = name.full();
    if (const auto edited = change_.tables.find(full); edited != change_.tables.end()) return &edited->second;
    const auto stored = catalog_.tables.find(full);
    if (stored == catalog_.tables.end() || contains(change_.removed, full)) return nullptr;
    return &(change_.tables[full] = stored->second);
  }

  void unlink(const ObservedTable& child) {
    for (const ForeignKey& key : child.foreign_keys) {
      ObservedTable* parent = edit(key.parent);
      if (parent != nullptr)
        std::erase_if(parent->referenced_by,
                      [&](const InboundKey& inbound) { return inbound.table == child.name; });
    }
  }

  void follow_rename(const ObservedTable& renamed, const TableName& former) {
    const auto repoint = [&](const ObservedTable& child) {
      const auto points_here = [&](const ForeignKey& key) { return key.parent == former; };
      ObservedTable* edited =
          std::ranges::any_of(child.foreign_keys, points_here) ? edit(child.name) : nullptr;
      if (edited == nullptr) return;
      for (ForeignKey& key : edited->foreign_keys) {
        if (points_here(key)) key.parent = renamed.name;
      }
    };
    for (const auto& stored : catalog_.tables) repoint(stored.second);
    for (const auto& edited : change_.tables) repoint(edited.second);
  }

  const Snapshot& catalog_;
  CatalogChange change_;
  Strings changed_;
};

}  // namespace

CatalogChange project_run(const Run& run, const Snapshot& catalog) {
  CatalogProjector projector(catalog);
  for (std::size_t at = 0; at < run.plans.size(); ++at) {
    const auto& [member, actions, done_after] = run.plans[at];
    if (actions.empty() || run.report.tables[at].failed()) continue;
    projector.apply(member->reading.table == nullptr ? member->desired.name : member->reading.table->name,
                    actions);
  }
  return projector.finish();
}

Snapshot assume_catalog(std::vector<DesiredTable> tables) {
  Snapshot catalog{.covers = {"*"}};
  const Roster roster(std::move(tables), catalog, Selection());
  CatalogProjector projector(catalog);
  for (const Member& member : roster.members()) {
    Actions actions = creation(member.desired);
    name_clashing_keys(actions, member.desired, nullptr, true);
    projector.apply(member.desired.name, actions);
  }
  catalog.tables = projector.finish().tables;
  return catalog;
}

}  // namespace delta_engine
