#pragma once

#include <vector>

#include "core/model/options.h"
#include "core/report/report.h"
#include "core/run/roster.h"
#include "core/run/run_order.h"

namespace delta_engine {

/// Orders a run by its foreign keys, and judges each key against its parent.
class KeyJudge {
 public:
  KeyJudge(const Roster& roster, const PlanOptions& options);

  /// Places in the roster.
  const std::vector<std::size_t>& run_order() const { return order_.tables; }
  /// Adds the table's key failures, and the keys by which it depends on other tables.
  void judge(std::size_t place, TableReport& report) const;

 private:
  struct Objection {
    std::string_view reason;
    std::string message;
  };

  bool in_place(const Member& member, const ForeignKey& key) const;
  /// The parent's place, if the key makes this table wait for it.
  std::optional<std::size_t> awaited_parent(std::size_t place, const ForeignKey& key) const;
  ParentLists parent_lists() const;
  std::optional<Objection> objection_to(std::size_t place, const ForeignKey& key) const;
  std::optional<Objection> objection_to_pairs(const Member& member, const ForeignKey& key,
                                              const Table& parent, const Table* observed_parent) const;

  const Roster& roster_;
  const PlanOptions& options_;
  /// The components before keys that are in place were taken out of their cycles. Empty if there were none.
  std::vector<std::size_t> standing_cycles_;
  RunOrder order_;
};

}  // namespace delta_engine
