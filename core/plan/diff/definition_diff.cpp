#include "core/plan/diff/definition_diff.h"

#include "core/model/query.h"
#include "core/plan/diff/column_diff.h"

namespace delta_engine {

void diff_annotations(Drift& drift, const Column& desired, const Column& observed, bool wiped) {
  const auto declares = [&](ColumnFact fact) { return &desired != &observed && desired.states(fact); };
  const std::string& comment = declares(ColumnFact::Comment) ? desired.comment : observed.comment;
  // A new query may bring the comment of the column that it selects, so a declared empty one is set too.
  if (wiped ? declares(ColumnFact::Comment) || !comment.empty() : comment != observed.comment)
    drift.actions.emplace_back(view_comment(desired, comment, observed.comment));

  TagChanges tags = declares(ColumnFact::Tags) ? diff_tags(drift, desired.tags, observed.tags) : TagChanges();
  // Whether a column's tags outlive a new query is not known.
  for (const auto& [key, value] : wiped ? observed.tags : TextMap()) {
    const bool changes =
        contains(tags.unset, key) || std::ranges::find(tags.set, key, &Assignment::key) != tags.set.end();
    if (!changes && !is_system_tag(key)) tags.set.push_back({key, value});
  }
  for (Assignment& tag : tags.set) drift.actions.emplace_back(SetColumnTag{std::move(tag), desired.name});
  for (std::string& key : tags.unset)
    drift.actions.emplace_back(UnsetColumnTag{desired.name, std::move(key)});
}

std::string sql_taken_for(const ObservedObject& observed, const std::string& read,
                          const std::string& declared) {
  return observed.unread.has(Lookup::Definition) ? declared : read;
}

bool ReplaceFunction::changes_behaviour() const {
  const Function& was = *observed;
  const auto is_same = [](const Field& a, const Field& b) {
    return a.name == b.name && same_type(a.type, b.type);
  };
  return !same_query(to.body, sql_taken_for(*observed, was.body, to.body)) ||
         !same_type(to.returns, was.returns) || !std::ranges::equal(to.parameters, was.parameters, is_same);
}

SetColumnComment view_comment(const Column& column, std::string comment, std::string was) {
  return {{{column.name}, {column.name}, &column, &column}, std::move(comment), std::move(was)};
}

void diff_function(Drift& drift, const DesiredFunction& desired, const ObservedFunction& observed) {
  ReplaceFunction replace{&observed, desired,
                          desired.states(ObjectFact::Comment) ? desired.comment : observed.comment,
                          observed.tags};
  // A type that is not declared is not compared. It stays, unless there is new SQL for the platform to work
  // it out from.
  if (spell(desired.returns, TypeStyle::Sql).empty()) {
    replace.to.returns = observed.returns;
    if (replace.changes_behaviour()) replace.to.returns = {};
  }
  bool rewords = replace.comment != observed.comment;
  const NameIndex former(observed.parameters);
  for (Field& parameter : replace.to.parameters) {
    const Field* was = former.find(parameter.name);
    if (was == nullptr) continue;
    if (!parameter.states(ColumnFact::Comment)) parameter.comment = was->comment;
    rewords = rewords || parameter.comment != was->comment;
  }
  if (rewords || replace.changes_behaviour()) drift.actions.emplace_back(std::move(replace));
}

void diff_view(Drift& drift, const DesiredView& desired, const ObservedView& observed) {
  const SetQuery set{&observed, desired.query};
  const bool has_query = desired.query.empty() ||
                         same_query(desired.query, sql_taken_for(observed, observed.query, desired.query));
  diff_view_columns(drift, desired, observed, has_query ? nullptr : &set);
}

void diff_view_columns(Drift& drift, const DesiredView& desired, const ObservedView& observed,
                       const SetQuery* set) {
  const bool wiped = set != nullptr;
  const NameIndex live(observed.columns);
  const bool lists_all =
      std::ranges::any_of(observed.columns, [](const Column& each) { return each.type.is_known(); });
  const Column nothing;
  for (const Column& column : desired.columns) {
    const Column* was = live.find(column.name);
    // No query of ours would give it, so a law refuses this.
    if (was == nullptr && desired.query.empty() && lists_all)
      drift.actions.emplace_back(AddColumn{{column.name}, &column});
    diff_annotations(drift, column, was == nullptr ? nothing : *was, wiped);
  }
  if (!wiped) return;
  drift.actions.emplace_back(*set);
  const Query query(desired.query);
  const NameIndex declared(desired.columns);
  for (const Column& column : observed.columns) {
    if (declared.find(column.name) == nullptr && query.may_give(column.name))
      diff_annotations(drift, column, column, true);
  }
}

}  // namespace delta_engine
