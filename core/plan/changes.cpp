#include "core/plan/changes.h"

#include <fmt/format.h>

#include "core/model/query.h"
#include "core/plan/sql.h"

namespace delta_engine {
namespace {

using Changes = std::vector<Change>;

Change added(ChangeKind kind, std::string subject, Strings phrases = {}) {
  return {kind, Operation::Add, std::move(subject), std::move(phrases)};
}
Change changed(ChangeKind kind, std::string subject, Strings phrases) {
  return {kind, Operation::Change, std::move(subject), std::move(phrases)};
}
Change removed(ChangeKind kind, std::string subject) { return {kind, Operation::Remove, std::move(subject)}; }

std::string raw_quoted(const std::string& text) { return "'" + text + "'"; }
std::string comment_phrase(const std::string& comment) {
  return comment.empty() ? "(unset)" : raw_quoted(comment);
}
std::string displayed(const DataType& type) { return spell(type, TypeStyle::Display); }
std::string or_else(const std::string& text, const char* otherwise) {
  return text.empty() ? otherwise : text;
}

Change assigned(ChangeKind kind, std::string subject, const Assignment& assignment) {
  const std::string value = "= " + raw_quoted(assignment.value);
  if (!assignment.was) return added(kind, std::move(subject), {value});
  return changed(kind, std::move(subject), {value, "(was " + raw_quoted(*assignment.was) + ")"});
}

Change new_column(const ColumnPath& path, const Field& field) {
  Change change = added(ChangeKind::Columns, dotted(path), {displayed(field.type)});
  if (!field.nullable) change.phrases.emplace_back("NOT NULL");
  return change;
}

Change new_comment(std::string subject, const std::string& comment) {
  return added(ChangeKind::Comments, std::move(subject), {raw_quoted(comment)});
}

template <typename Key>
Change new_key(const char* noun, const Key& key, const std::string& target = "") {
  Change change =
      added(ChangeKind::Keys, noun + (" " + or_else(key.name.text(), listed(key.columns).c_str())),
            {listed(key.columns) + target});
  if (const std::string options = options_of(key); !options.empty()) change.phrases.push_back(options);
  return change;
}

Change new_policy(const Identifier& column, const Policy* to, const Policy* was) {
  std::string subject = column.empty() ? "row filter" : "mask on " + column.text();
  if (was == nullptr) return added(ChangeKind::Policies, std::move(subject), {to->display()});
  const std::string former = "(was " + was->display() + ")";
  if (to == nullptr) return {ChangeKind::Policies, Operation::Remove, std::move(subject), {former}};
  return changed(ChangeKind::Policies, std::move(subject), {to->display(), former});
}

/// On one line, as a change is.
std::string flowed(std::string_view text) {
  Strings lines;
  for (const std::string_view line : split(trimmed(text), '\n')) lines.emplace_back(trimmed(line));
  return join(lines, " ");
}

Changes new_object(const DesiredObject& object, Strings phrases, std::string_view sql = {}) {
  Changes changes{added(ChangeKind::Definition, std::string(object.noun()), std::move(phrases))};
  if (!sql.empty()) changes.front().phrases.push_back(flowed(sql));
  if (has_text(trimmed(sql), "\n")) changes.front().after = sql;
  if (!object.comment.empty()) changes.push_back(new_comment(std::string(object.noun()), object.comment));
  return changes;
}

Changes new_sql(const char* subject, const std::string& was, const std::string& to) {
  if (same_query(to, was)) return {};
  Change change{ChangeKind::Definition, Operation::Remove, subject, {flowed(was)}};
  change.before = was;
  if (!was.empty()) change.after = to;
  return {change, added(ChangeKind::Definition, subject, {flowed(to)})};
}

Changes new_function(const ReplaceFunction& change) {
  const ObservedFunction& was = *change.observed;
  Changes changes = new_sql("body", was.body, change.to.body);
  // One that declares no result ends after its parameters.
  if (change.to.signature() != was.signature() && !was.signature().starts_with(change.to.signature() + " →"))
    changes.insert(changes.begin(), changed(ChangeKind::Definition, "signature",
                                            {change.to.signature(), "(was " + was.signature() + ")"}));
  if (change.comment != was.comment)
    changes.push_back(changed(ChangeKind::Comments, "function", {comment_phrase(change.comment)}));
  if (changes.empty())
    changes.push_back(changed(ChangeKind::Definition, "parameters", {"— their comments or fields"}));
  return changes;
}

Changes new_table(const DesiredTable& table) {
  Changes changes;
  for (const Column& column : table.columns) {
    Strings& phrases = changes.emplace_back(new_column({column.name}, column)).phrases;
    if (column.identity) phrases.push_back(column.identity->sql());
    if (column.generated) phrases.push_back("GENERATED ALWAYS AS (" + *column.generated + ")");
    if (column.default_value) phrases.push_back("DEFAULT " + *column.default_value);
  }
  if (table.primary_key) changes.push_back(new_key("primary key", *table.primary_key));
  if (!table.clustering.empty())
    changes.push_back(added(ChangeKind::Clustering, "clustering", {table.clustering.display()}));
  if (!table.partitioned_by.empty())
    changes.push_back(added(ChangeKind::Partitioning, "partitioning", {listed(table.partitioned_by)}));
  for (const auto& [key, value] : creation_properties(table))
    changes.push_back(assigned(ChangeKind::Properties, key, {key, value}));
  for (const Column& column : table.columns) {
    if (!column.comment.empty())
      changes.push_back(new_comment("column " + column.name.text(), column.comment));
  }
  if (!table.comment.empty()) changes.push_back(new_comment("table", table.comment));
  if (!table.location.empty()) changes.push_back(added(ChangeKind::Table, "location", {table.location}));
  for (const Column& column : table.columns) {
    if (column.mask) changes.push_back(new_policy(column.name, &*column.mask, nullptr));
  }
  if (table.row_filter) changes.push_back(new_policy({}, &*table.row_filter, nullptr));
  return changes;
}

Change new_clustering(const Clustering& clustering) {
  if (clustering.empty()) return removed(ChangeKind::Clustering, "clustering");
  if (clustering.automatic) return changed(ChangeKind::Clustering, "clustering", {clustering.display()});
  return changed(ChangeKind::Clustering, "clustering",
                 {clustering.display(), "— run OPTIMIZE FULL to recluster old data"});
}

Change new_values(const FillColumn& fill) {
  const Column& column = *fill.desired;
  Strings phrases;
  if (fill.converts && column.rewrites)
    phrases = {"rewrite with " + *column.convert};
  else if (fill.converts)
    phrases = {displayed(fill.observed->type) + " → " + displayed(column.type),
               "convert with " + *column.convert};
  if (fill.backfills) phrases.push_back("fill NULLs with " + *column.backfill);
  return changed(ChangeKind::Columns, column.name.text(), std::move(phrases));
}

Change new_generation(const GenerationChange& change, const char* noun) {
  return changed(ChangeKind::Columns, change.column.text(),
                 {noun, or_else(change.from, "none") + " → " + or_else(change.to, "none")});
}

}  // namespace

std::string Change::line() const {
  return fmt::format("{} {}{}{}", name_in(kOperationSigns, operation), subject, phrases.empty() ? "" : " ",
                     detail());
}

Changes describe(const Action& action) {
  using enum ChangeKind;
  return std::visit(
      Overloaded{
          [](const Revoke& revoke) {
            return Changes{{Access, Operation::Remove, revoke.name.text(), {join(revoke.privileges)}}};
          },
          [](const Create& create) {
            return create.object->match(
                [](const DesiredContainer& schema) {
                  return new_object(schema,
                                    schema.location.empty() ? Strings() : Strings{"at " + schema.location});
                },
                [](const DesiredFunction& function) {
                  return new_object(function, {function.signature()}, function.body);
                },
                [](const DesiredTable& table) { return new_table(table); },
                [](const DesiredView& view) { return new_object(view, {}, view.query); });
          },
          [](const Drop& drop) { return Changes{removed(Definition, std::string((*drop.object)->noun()))}; },
          [](const ReplaceFunction& change) { return new_function(change); },
          [](const SetQuery& set) {
            if (set.reasons.empty()) return new_sql("query", set.observed->query, set.query);
            return Changes{changed(Definition, "query", {"— set again, as " + join(set.reasons, "; ")})};
          },
          [](const Note&) { return Changes{}; },
          [](const RenameTable& rename) {
            return Changes{changed(Table, rename.from.full(), {"renamed → " + rename.to.full()})};
          },
          [](const EnableTableFeature& enable) {
            return Changes{
                added(Features, std::string(enable.feature.name), {"— a permanent protocol upgrade"})};
          },
          [](const SetProperty& set) { return Changes{assigned(Properties, set.key, set)}; },
          [](const UnsetProperty& unset) { return Changes{removed(Properties, unset.key)}; },
          [](const SetTag& set) { return Changes{assigned(Tags, set.key, set)}; },
          [](const UnsetTag& unset) { return Changes{removed(Tags, unset.key)}; },
          [](const DropCheck& drop) { return Changes{removed(Checks, "check " + drop.name)}; },
          [](const DropForeignKey& drop) {
            return Changes{removed(Keys, "foreign key " + drop.key->name.text())};
          },
          [](const DropPrimaryKey& drop) {
            return Changes{removed(Keys, "primary key " + drop.key->name.text())};
          },
          [](const RenameColumn& rename) {
            return Changes{
                changed(Columns, dotted(rename.from()), {"renamed → " + rename.path.back().text()})};
          },
          [](const AddColumn& add) {
            Changes changes{new_column(add.path, *add.field)};
            if (!add.field->comment.empty())
              changes.push_back(new_comment("column " + dotted(add.path), add.field->comment));
            if (add.mask != nullptr) changes.push_back(new_policy(add.path.front(), add.mask, nullptr));
            return changes;
          },
          [](const DropColumnDefault& drop) {
            return Changes{changed(Columns, dotted(drop.path),
                                   {"drop DEFAULT (was " + drop.column->default_value.value_or("") + ")"})};
          },
          [](const AlterColumnType& alter) {
            return Changes{changed(Columns, dotted(alter.path),
                                   {displayed(alter.field->type) + " → " + displayed(*alter.to)})};
          },
          [](const AlterClustering& alter) {
            if (alter.completes_creation) return Changes{};
            Changes changes{new_clustering(*alter.to)};
            if (!alter.replaces.empty())
              changes.push_back(changed(Partitioning, "partitioning", {listed(alter.replaces) + " → ()"}));
            return changes;
          },
          [](const FillColumn& fill) { return Changes{new_values(fill)}; },
          [](const UpdateRows&) { return Changes{}; },
          [](const SetColumnTag& set) {
            return Changes{assigned(Tags, "column " + set.column.text() + "." + set.key, set)};
          },
          [](const UnsetColumnTag& unset) {
            return Changes{removed(Tags, "column " + unset.column.text() + "." + unset.key)};
          },
          [](const DropColumn& drop) { return Changes{removed(Columns, dotted(drop.path))}; },
          [](const SetColumnComment& set) {
            return Changes{changed(Comments, "column " + dotted(set.path), {comment_phrase(set.comment)})};
          },
          [](const SetComment& set) {
            return Changes{changed(Comments, std::string(name_in(kObjectKindNames, set.kind)),
                                   {comment_phrase(set.comment)})};
          },
          [](const SetColumnNullability& set) {
            return Changes{
                changed(Columns, dotted(set.path),
                        {set.nullable ? "drop NOT NULL (was NOT NULL)" : "set NOT NULL (was nullable)"})};
          },
          [](const SetColumnDefault& set) {
            const auto was = set.observed == nullptr ? Boxed<std::string>() : set.observed->default_value;
            return Changes{changed(Columns, set.column.text(),
                                   {"set DEFAULT " + set.expression + (was ? " (was " + *was + ")" : "")})};
          },
          [](const SetPolicy& set) { return Changes{new_policy(set.column, set.to, set.was)}; },
          [](const AddCheck& add) {
            return Changes{added(Checks, "check " + add.name, {"(" + add.expression + ")"})};
          },
          [](const SetPrimaryKey& set) { return Changes{new_key("primary key", set.key)}; },
          [](const SetForeignKey& set) {
            return Changes{new_key("foreign key", set.key, " → " + set.key.parent.full())};
          },
          [](const Grant& grant) {
            if (grant.stage == Stage::Grants)
              return Changes{added(Access, grant.name.text(), {join(grant.privileges)})};
            return Changes{changed(Access, grant.name.text(), {join(grant.privileges), std::string(kKept)})};
          },
          [](const SetOwner& set) {
            Change change = changed(Access, "owner", {set.owner.text()});
            if (!set.was.empty())
              change.phrases.push_back(set.was == set.owner ? std::string(kKept)
                                                            : "(was " + set.was.text() + ")");
            return Changes{change};
          },
      },
      action);
}

Changes describe(const Obstacle& obstacle) {
  using enum ChangeKind;
  return {std::visit(
      Overloaded{
          [](const TableRenameConflict& conflict) {
            return changed(Table, conflict.from.full(), {"renamed", "(both tables exist)"});
          },
          [](const RenameConflict& conflict) {
            return changed(Columns, dotted(conflict.from),
                           {"renamed → " + conflict.to.text(), "(both exist)"});
          },
          [](const Misspelling& names) {
            return changed(Columns, names.declared.text(),
                           {"is spelled " + raw_quoted(names.observed.text()) + " in the catalog"});
          },
          [](const UndeclaredProperty& property) {
            return changed(Properties, property.key, {"= " + raw_quoted(property.value), "(not declared)"});
          },
          [](const UndeclaredPolicy& live) {
            if (live.column.empty())
              return changed(Policies, "row filter", {live.policy->display(), "(not declared)"});
            return changed(Policies, live.column.text(), {"mask", live.policy->display(), "(not declared)"});
          },
          [](const PartitioningChange& change) {
            return changed(Partitioning, "partitioning", {listed(change.from) + " → " + listed(change.to)});
          },
          [](const LocationChange& change) {
            return changed(Table, "location", {or_else(change.from, "(managed)") + " → " + change.to});
          },

          [](const IdentityChange& change) { return new_generation(change, "identity"); },
          [](const ExpressionChange& change) { return new_generation(change, "generated"); },
      },
      obstacle)};
}

}  // namespace delta_engine
