#pragma once

#include "core/run/object_plan.h"

// What a report says of one object's plan, beyond its changes and hazards. It decides nothing.
namespace delta_engine {

/// Adds the consents that one round uses. `table` is null unless the object is a table that is present.
void list_consents(const Estate& estate, const ObjectPlan& round, const TableDrift* table,
                   const std::vector<Hazard>& hazards, ObjectReport& report);

/// Words each statement, and ties each change to its statements.
void explain_statements(const Estate& estate, const ObjectPlan& plan, ObjectReport& report);

/// `pull` takes back all that a file has and its table lacks, and the table may merely be behind. So a
/// refusal keeps that advice only where all that `pull` would do is to declare columns.
void keep_advice_safe(const Estate& estate, const ObjectPlan& plan, ObjectReport& report);

}  // namespace delta_engine
