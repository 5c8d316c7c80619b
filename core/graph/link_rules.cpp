#include "core/graph/link_rules.h"

#include <fmt/format.h>

namespace delta_engine {
namespace {

bool can_pass(const DataType& from, const DataType& to) {
  return !from.is_known() || !to.is_known() || same_type(from, to) || (from.is_string() && to.is_string()) ||
         classify_change(from, to) == TypeChange::Widening;
}

/// `masked` is null for a row filter.
std::string misfit(const Table& table, const Column* masked, const Policy& policy, const Function& function) {
  std::vector<const Column*> given;
  if (masked != nullptr) given.push_back(masked);
  for (const Identifier& name : policy.columns) given.push_back(table.column(name));
  const auto& parameters = function.parameters;
  if (given.size() != parameters.size())
    return fmt::format("it takes {}, and would get {}", counted(parameters.size(), "parameter"),
                       given.size());
  const auto shown = [](const DataType& type) { return spell(type, TypeStyle::Declared); };
  for (std::size_t at = 0; at < given.size(); ++at) {
    if (given[at] != nullptr && !can_pass(given[at]->type, parameters[at].type))
      return fmt::format("it takes {}, and {} is {}", shown(parameters[at].type),
                         in_quotes(given[at]->name.text()), shown(given[at]->type));
  }
  const DataType wanted = masked == nullptr ? DataType{.kind = TypeKind::Boolean} : masked->type;
  if (can_pass(function.returns, wanted) || can_pass(wanted, function.returns)) return {};
  return fmt::format("it returns {}, not {}", shown(function.returns), shown(wanted));
}

/// Judges those of the table's masks and filter that `is_at_stake(column, function)`.
template <typename Test>
void judge_policies(const Estate& estate, const DesiredTable& table, const Test& is_at_stake,
                    Violations& violations) {
  const auto judge_policy = [&](const Column* masked, const Boxed<Policy>& policy) {
    const auto place = policy ? estate.find(policy->function_name()) : std::nullopt;
    const Identifier column = masked == nullptr ? Identifier() : masked->name;
    if (!place || estate[*place].desired->is_retired() || !is_at_stake(column, *place)) return;
    const auto& function = estate[*place].desired.get<DesiredFunction>();
    const std::string fault = misfit(table, masked, *policy, function);
    if (fault.empty()) return;
    violations.push_back(
        {column.text(),
         fmt::format("{} cannot be the {} of {}: {}. Make the types agree, or use another function.",
                     function.name.full(),
                     masked == nullptr ? "row filter" : "mask on " + in_quotes(column.text()),
                     table.name.full(), fault)});
  };
  for (const Column& column : table.columns) judge_policy(&column, column.mask);
  judge_policy(nullptr, table.row_filter);
}

std::set<Place> users_of(const Estate& estate, Place place, Link link) {
  std::set<Place> users;
  for (const Edge& edge : estate.graph().to(place)) {
    if (edge.link == link) users.insert(edge.from);
  }
  return users;
}

/// A star stands for the columns that there were when the query was last set.
bool star_gives(const Estate& estate, const ManagedObject& user, const Identifier& column) {
  const auto* view = user.desired.as<DesiredView>();
  const Observed* found = view == nullptr ? nullptr : estate.snapshot().read(view->name, view->kind).object;
  if (found == nullptr || !user.query->has_star()) return false;
  const auto& observed = found->get<ObservedView>();
  // An embedded catalog does not know which columns those were.
  return same_query(observed.query, view->query) &&
         (observed.column(column) != nullptr || std::ranges::all_of(observed.columns, [](const Column& each) {
            return each.type.kind == TypeKind::Opaque;
          }));
}

}  // namespace

Violations policies_must_fit(const Estate& estate, Place place, const Actions& actions) {
  Violations violations;
  if (const DesiredTable* table = estate[place].table()) {
    Identifiers changing;
    for (const SetPolicy* set : all_of_type<SetPolicy>(actions)) changing.push_back(set->column);
    for (const AddColumn* add : all_of_type<AddColumn>(actions)) changing.push_back(add->path.front());
    judge_policies(
        estate, *table,
        [&](const Identifier& column, Place) {
          return has_any<Create>(actions) || contains(changing, column);
        },
        violations);
  }
  for (const Place user :
       has_any<ReplaceFunction>(actions) ? users_of(estate, place, Link::Policy) : std::set<Place>())
    judge_policies(
        estate, *estate[user].table(), [&](const Identifier&, Place function) { return function == place; },
        violations);
  return violations;
}

Violations named_parts_must_stay(const Estate& estate, Place place, const Actions& actions) {
  Violations violations;
  for (const Place at : users_of(estate, place, Link::Names)) {
    const ManagedObject& user = estate[at];
    const std::string title = fmt::format("{} {}", user.desired->noun(), user.desired->name.full());
    for (const RenameTable* rename : all_of_type<RenameTable>(actions)) {
      if (contains(user.query->objects(), rename->from))
        violations.push_back({rename->from.full(),
                              fmt::format("The {} still names {}. Write the new name there, in this change.",
                                          title, rename->from.full())});
    }
    const auto judge_column = [&](const Existing& gone, std::string_view fate) {
      const Identifier& name = gone.observed_path.back();
      const bool is_named = user.query->names_column(estate[place].desired->name, name);
      if (!is_named && (gone.path.size() > 1 || !star_gives(estate, user, name))) return;
      violations.push_back(
          {dotted(gone.observed_path),
           fmt::format("{} cannot be {}: the {} {}", in_quotes(dotted(gone.observed_path)), fate, title,
                       is_named ? "still names it. Change that SQL in this change too. If it means another "
                                  "table's column, put that table's alias before it."
                                : "has it through *. List the columns there, in this change.")});
    };
    for (const RenameColumn* rename : all_of_type<RenameColumn>(actions)) judge_column(*rename, "renamed");
    for (const DropColumn* drop : all_of_type<DropColumn>(actions)) judge_column(*drop, "dropped");
  }
  return violations;
}

Violations names_must_be_full(const Estate& estate, Place place, const Actions& actions) {
  const ManagedObject& object = estate[place];
  if (!object.query || !has_any<Create, ReplaceFunction, SetQuery>(actions)) return {};
  for (const ObjectId& name : object.query->partly_named(object.desired->name)) {
    if (!estate.find(name)) continue;
    return {{name.own,
             fmt::format(
                 "The SQL names {} only in part, so it would read whichever catalog the "
                 "warehouse starts in. Write catalog.{}.{}, with a variable for the catalog if you use one.",
                 in_quotes(name.own), name.schema, name.own)}};
  }
  return {};
}

Violations needs_must_not_circle(const Estate& estate, Place place, const Actions& /*actions*/) {
  for (const Edge& edge : estate.graph().from(place)) {
    if (edge.link == Link::Key || edge.force != Force::Orders || estate[edge.to].cycle != estate[place].cycle)
      continue;
    const std::string name = estate[edge.to].desired->name.full();
    return {{name, fmt::format(
                       "It needs {}, which in turn needs it. Break the cycle, or close it in a later change.",
                       name)}};
  }
  return {};
}

}  // namespace delta_engine
