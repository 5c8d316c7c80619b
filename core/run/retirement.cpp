#include "core/run/retirement.h"

#include <fmt/format.h>

#include "core/model/guards.h"
#include "core/model/moment.h"
#include "core/model/properties.h"
#include "core/model/uses.h"
#include "core/plan/action_order.h"
#include "core/plan/diff/diff.h"
#include "core/plan/history/history.h"
#include "core/plan/projection.h"
#include "core/plan/sql.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

BeforeDrop found_of(const ManagedObject& object) {
  return (*object.reading.object)->before_drop.value_or({});
}

bool accepts_its_loss(const DesiredObject& object) {
  return std::ranges::any_of(object.accepted, [&](const Acceptance& yes) {
    return yes.code == HazardCode::DataLoss &&
           (yes.name.key() == object.name.last_part() || yes.name.key() == object.name.full());
  });
}

bool loses_its_schema(const Estate& estate, const ObjectId& name) {
  const auto schema = estate.find(name.schema_name());
  return schema && estate[*schema].desired->is_retired();
}

/// Why nothing would bring a table back, or the dropped tables of a schema. Empty if something would.
std::string why_for_good(const Estate& estate, const ManagedObject& object) {
  const ObjectId& name = object.desired->name;
  BeforeDrop found = found_of(object);
  // The base declarations say nothing of this.
  if (estate.options().offline) return {};
  if (object.table() != nullptr) {
    if (loses_its_schema(estate, name)) return "This cannot be undone, as its schema is retired too.";
    if (!found.recovery_hours) return "Whether this can be undone is not known.";
    return *found.recovery_hours > 0 ? "" : "This cannot be undone, as dropped tables are not kept here.";
  }
  if (name.is_in_schema()) return {};
  if (!found.recoverable) return "Any table that was dropped from it can then no longer be undropped.";
  std::erase_if(*found.recoverable, [&](const std::string& table) {
    const auto place = estate.find(ObjectId::from_key(table));
    return place && estate[*place].desired->is_retired() && accepts_its_loss(*estate[*place].desired);
  });
  return found.recoverable->empty() ? ""
                                    : "These dropped tables can then no longer be undropped: " +
                                          shortened(join(*found.recoverable), 300) + ".";
}

std::string way_back(const Estate& estate, const ManagedObject& object) {
  const std::string undrop = "UNDROP TABLE " + object.desired->name.full();
  if (estate.options().offline)
    return "A plan against the catalog says whether and how long this can be undone.";
  const auto hours = static_cast<std::size_t>(found_of(object).recovery_hours.value_or(0));
  return fmt::format(
      "For {}, {} brings it back without its keys.{}",
      hours % 24 == 0 ? counted(hours / 24, "day") : counted(hours, "hour"), undrop,
      guards_of(*object.reading.table()).empty()
          ? ""
          : " Its grants come back, and its masks, row filter and tags may not: its readers could then see "
            "everything, until the statements that the report keeps have run too.");
}

/// Whether a declared object that uses `key` now would still do so after its own statements.
bool goes_on_using(const Estate& estate, const ManagedObject& user, const std::string& key) {
  if (user.settled() == nullptr || user.desired->is_retired()) return !user.leaves();
  Actions actions = estate.drift_of(user)->actions;
  std::erase_if(actions, [](const Action& action) {
    const auto* add = std::get_if<AddColumn>(&action);
    const auto* rename = std::get_if<RenameColumn>(&action);
    const auto* drop = std::get_if<DropColumn>(&action);
    const bool is_of_column = (add != nullptr && add->path.size() == 1) ||
                              (rename != nullptr && rename->path.size() == 1) ||
                              (drop != nullptr && drop->path.size() == 1);
    return !is_of_column &&
           !is_any<RenameTable, DropForeignKey, SetPolicy, SetQuery, ReplaceFunction>(action);
  });
  sort_actions(actions);
  // The read may have seen a use that the object's description does not show.
  return !uses_of(*user.settled()).contains(key) || uses_of(project(user.settled(), actions)).contains(key);
}

}  // namespace

std::vector<Hazard> retirement_hazards(const Estate& estate, const ManagedObject& object) {
  const ObjectId& name = object.desired->name;
  const std::string for_good = why_for_good(estate, object);
  std::vector<Hazard> hazards;
  const auto add = [&](HazardCode code, std::string message) {
    hazards.push_back(
        {code, name.last_part(), std::move(message), {}, identifiers({name.last_part(), name.full()}), 1});
  };
  if (const ObservedTable* table = object.reading.table()) {
    add(HazardCode::DataLoss,
        fmt::format("The table is dropped{}. {}",
                    table->location.empty() ? ", with every row" : ", and its files stay",
                    for_good.empty() ? way_back(estate, object) : for_good));
  } else if (!for_good.empty()) {
    add(HazardCode::DataLoss, "The schema is dropped. " + for_good);
  }
  add(HazardCode::BreaksReaders,
      fmt::format("Queries, jobs and dashboards that name the {} fail once it is dropped.{}{}",
                  object.desired->noun(), name.is_relation() ? " --impact names its readers." : "",
                  object.table() == nullptr
                      ? " It cannot be undropped, so the report keeps the statements that make it again."
                      : ""));
  return hazards;
}

Strings retirement_warnings(const ManagedObject& object) {
  if (object.reading.object == nullptr) return {};
  if (!object.leaves())
    return {
        fmt::format("This {} was created at {}, after the moment in retired, so it is left alone. To drop it "
                    "too, write a later moment. To keep it, remove this declaration.",
                    object.desired->noun(), (*object.reading.object)->created_at)};
  const Strings hidden = found_of(object).unsearched;
  if (hidden.empty()) return {};
  return {"These may use it, and were not searched, as only their owners see their SQL: " +
          shortened(join(hidden), 300) + "."};
}

Strings statements_to_recover(const Estate& estate, const ManagedObject& object) {
  const Observed& live = *object.reading.object;
  Desired again = blank_declaration(live->kind, live->name);
  static_cast<Object&>(*again) = *live;
  live.match([&](const Container& own) { *again.as<Container>() = own; },
             [&](const Function& own) { *again.as<Function>() = own; },
             [&](const Table& own) { *again.as<Table>() = own; },
             [&](const View& own) { *again.as<View>() = own; });
  const bool can_undrop = found_of(object).recovery_hours != 0 && !loses_its_schema(estate, live->name);
  if (auto* table = again.as<Table>()) {
    for (const auto& [key, value] : live.as<Table>()->properties) {
      if (is_bookkeeping(key) || !check_name_in(key).empty()) table->properties.erase(key);
    }
    if (!live.get<ObservedTable>().type.starts_with(kExternalTable)) table->location.clear();
  }
  Strings statements;
  Actions actions = creation(again);
  std::erase_if(actions, [](const Action& action) {
    return is_any<SetTag>(action) && is_system_tag(std::get<SetTag>(action).key);
  });
  if (const auto* table = live.as<Table>(); table != nullptr && can_undrop) {
    statements.push_back("UNDROP TABLE " + live->name.sql());
    // An undrop loses the keys, and is not known to keep tags, masks and filters.
    std::erase_if(actions,
                  [](const Action& action) { return !is_any<SetTag, SetColumnTag, SetForeignKey>(action); });
    if (table->primary_key) actions.emplace_back(SetPrimaryKey{*table->primary_key});
    if (table->row_filter) actions.emplace_back(SetPolicy{{}, &*table->row_filter});
    for (const Column& column : table->columns) {
      if (column.mask) actions.emplace_back(SetPolicy{column.name, &*column.mask});
    }
  }
  for (const Column& column :
       live.as<View>() == nullptr ? std::span<const Column>() : live.as<View>()->columns) {
    if (!column.comment.empty()) actions.emplace_back(SetColumnComment{{{column.name}}, column.comment});
  }
  if (!live->states(ObjectFact::Owner) || live->owner.empty())
    std::erase_if(actions, [](const Action& action) { return is_any<SetOwner>(action); });
  sort_actions(actions);
  sort_by(actions, [](const Action& action) { return !is_any<SetPolicy>(action); });
  for (const auto group : group_actions(actions, true, true))
    statements.push_back(compile(group, {live->kind, live->name, false, estate.snapshot().cannot}));
  return statements;
}

Violations retired_must_be_unused(const Case& subject) {
  const Estate& estate = subject.estate;
  const ManagedObject& object = *subject.plan.object;
  const std::string key = object.desired->name.key();
  std::map<std::string, std::string_view> advice;
  for (const std::string& user : object.users) advice[user] = "Drop or change that first.";
  for (const Edge& edge : estate.graph().from(subject.place)) {
    if (edge.link != Link::Frees) continue;
    const ManagedObject& user = estate[edge.to];
    const std::string own =
        (user.reading.object == nullptr ? user.desired->name : (*user.reading.object)->name).key();
    if (!user.is_selected) {
      advice[own] = "Plan the two together.";
    } else if (!goes_on_using(estate, user, key)) {
      advice.erase(own);
    }
  }
  for (const Edge& edge : estate.graph().to(subject.place)) {
    const Desired& user = estate[edge.from].desired;
    if (!user->is_retired() && uses_of(user).contains(key))
      advice[user->name.key()] = traits_of(user->kind).is_dropped
                                     ? "Change its declaration, or retire it too."
                                     : "Remove its declaration, and drop it yourself.";
  }
  Violations violations;
  for (const auto& [user, way_out] : advice)
    violations.push_back(
        {user, fmt::format("{} still {} this {}. {}",
                           user.ends_with('/') ? "The volume " + ObjectId::from_key(user).full() : user,
                           object.desired->name.is_in_schema() ? "depends on" : "lies in",
                           object.desired->noun(), way_out)});
  return violations;
}

Violations retired_must_be_the_same(const Case& subject) {
  const ManagedObject& object = *subject.plan.object;
  const std::vector<ObjectId> declared = former_names(object.desired);
  for (const ObjectId& former : object.reading.absent() ? declared : std::vector<ObjectId>()) {
    if (subject.estate.find(former) || subject.estate.snapshot().read(former).object == nullptr) continue;
    return {
        {former.full(),
         fmt::format("This target has {}, which is a former name of the table. If that is the same table, "
                     "retire it under that name too. If it is another, remove the former name here.",
                     former.full())}};
  }
  if (!object.leaves()) return {};
  const ObservedObject& live = **object.reading.object;
  if (!parse_moment(live.created_at) || (!live.before_drop && !subject.estate.snapshot().is_whole()))
    return {
        {"retired",
         fmt::format("The read does not say when this {} was created and what uses it, so it may be a later "
                     "one of the same name. Take the snapshot with these declarations, or drop it yourself.",
                     live.noun())}};
  const ObservedTable* table = object.reading.table();
  if (table != nullptr && (table->is_streaming() || table->properties.has(kLedgerMark)))
    return {{"retired", table->is_streaming()
                            ? "This is a streaming table. Remove it from its pipeline instead."
                            : "This is the ledger of delta-engine. Remove the declaration."}};
  // A rename does not change when a table was created.
  for (const std::string& former : table == nullptr ? Strings() : names_before(*table)) {
    if (former == live.name.full() || contains(declared, ObjectId::from_key(former))) continue;
    return {
        {former, fmt::format("This table was once {}, so it may have taken the name after the retirement. If "
                             "it is the one to drop, keep its renamed_from or history, or add this line, "
                             "with the catalog written as the file writes it: renamed_from: {}",
                             former, yaml_scalar(former))}};
  }
  return {};
}

Violations lasting_loss_needs_consent(const Case& subject) {
  const ManagedObject& object = *subject.plan.object;
  if (!object.leaves() || !subject.estate.options().blocks(HazardCode::DataLoss) ||
      accepts_its_loss(*object.desired))
    return {};
  const std::string why = why_for_good(subject.estate, object);
  const std::string& name = object.desired->name.last_part();
  if (why.empty()) return {};
  return {
      {name, fmt::format("{} To drop the {} all the same, add this line to it: accept: {{ data-loss: [{}] }}",
                         why, object.desired->noun(), yaml_scalar(name))}};
}

}  // namespace delta_engine
