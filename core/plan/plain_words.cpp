#include "core/plan/plain_words.h"

#include <fmt/format.h>

#include <set>

#include "core/plan/changes.h"
#include "core/plan/rows/conversion.h"

namespace delta_engine {
namespace {

// In the order of ChangeKind.
constexpr std::string_view kLeads[] = {
    "", "", "column ", "", "", "", "", "table feature ", "property ", "tag ", "comment on ", "", "grant to "};
static_assert(std::size(kLeads) == std::size(kChangeKindNames));

std::string as_written(const DataType& type) { return spell(type, TypeStyle::Declared); }
std::string quoted_or_none(std::string_view text) {
  return text.empty() ? "none" : fmt::format("'{}'", text);
}

/// Rewrites a copy of the first change. Most need nothing.
struct Rewording {
  Change& change;
  /// Null for a new object.
  const Observed* object;

  const Table& table() const { return object->get<ObservedTable>(); }
  void was(std::string_view value) const { change.phrases.push_back(fmt::format("(was {})", value)); }
  void comment(std::string_view from, std::string_view to) const {
    change.phrases = {quoted_or_none(from) + " → " + quoted_or_none(to)};
  }
  void column_tag(const Identifier& column, const std::string& key) const {
    change.subject = key + " on column " + column.text();
  }

  template <typename Other>
  void operator()(const Other& /*action*/) const {}
  void operator()(const AddColumn& add) const { change.phrases.front() = as_written(add.field->type); }
  void operator()(const DropColumn& drop) const { was(as_written(drop.field->type)); }
  void operator()(const AlterColumnType& alter) const {
    change.phrases.front() = as_written(alter.field->type) + " → " + as_written(*alter.to);
  }
  void operator()(const FillColumn& fill) const {
    if (fill.converts && !fill.desired->rewrites)
      change.phrases.front() = as_written(fill.observed->type) + " → " + as_written(fill.desired->type);
    if (fill.desired->lossy) change.phrases.emplace_back("(lossy)");
  }
  void operator()(const SetComment& set) const { comment((*object)->comment, set.comment); }
  void operator()(const SetColumnComment& set) const { comment(set.was, set.comment); }
  void operator()(const UnsetProperty& unset) const {
    was(quoted_or_none(table().properties.value(unset.key)));
  }
  void operator()(const UnsetTag& unset) const { was(quoted_or_none((*object)->tags.value(unset.key))); }
  void operator()(const SetColumnTag& set) const { column_tag(set.column, set.key); }
  void operator()(const UnsetColumnTag& unset) const {
    column_tag(unset.column, unset.key);
    if (const Column* column = relation_of(*object).column(unset.column))
      was(quoted_or_none(column->tags.value(unset.key)));
  }
  void operator()(const DropCheck& drop) const { was(table().checks.value(drop.name)); }
  void operator()(const DropPrimaryKey& drop) const { was(listed(drop.key->columns)); }
  void operator()(const DropForeignKey& drop) const {
    was(listed(drop.key->columns) + " → " + drop.key->parent.full() + " " + listed(drop.key->referenced));
  }
  void operator()(const SetForeignKey& set) const {
    change.phrases.front() += " " + listed(set.key.referenced);
  }
  void operator()(const AlterClustering& /*alter*/) const {
    const auto place = change.phrases.begin() + (change.phrases.empty() ? 0 : 1);
    change.phrases.insert(
        place, "(was " + (table().clustering.empty() ? "none" : table().clustering.display()) + ")");
  }
  void operator()(const ReplaceFunction& replace) const {
    if (change.subject == "signature")
      change.phrases = {replace.to.signature(TypeStyle::Declared),
                        "(was " + replace.observed->signature(TypeStyle::Declared) + ")"};
  }
  void operator()(const Create& create) const {
    if (const auto* function = create.object->as<Function>())
      change.phrases.front() = function->signature(TypeStyle::Declared);
  }
};

/// A work column goes by the column that it is for.
std::string called(const ColumnPath& path) {
  const Identifier& top = path.front();
  if (const auto own = successor_for(top)) return "the new " + in_quotes(own->text());
  const auto own = parked_for(top);
  if (own && parked_name(*own) != top) return "the old " + in_quotes(own->text());
  ColumnPath known = path;
  known.front() = own.value_or(top);
  return in_quotes(dotted(known));
}

/// Reads `head`, the names of all that are done alike, and `tail`.
struct Deed {
  std::string head, name;
  std::string_view tail;
};

Deed deed_of_rename(const RenameColumn& rename) {
  const ColumnPath from = rename.from();
  if (is_work_column(rename.path.back()))
    return {"Set aside ", called(from), ", so that no write slips past"};
  if (is_work_column(from.back())) return {"Put ", called(from), " in place"};
  return {"Rename ", called(from) + " to " + called({rename.path.back()})};
}

Deed deed_of(const Action& action) {
  const auto on = [](const char* head, const Identifier& column) { return Deed{head, called({column})}; };
  return std::visit(
      Overloaded{
          [](const Note&) { return Deed{"Bookkeeping: update delta-engine's own notes"}; },
          [](const Create& create) { return Deed{"Create the ", std::string((*create.object)->noun())}; },
          [](const Drop& drop) { return Deed{"Drop the ", std::string((*drop.object)->noun())}; },
          [](const ReplaceFunction&) { return Deed{"Replace the function"}; },
          [](const SetQuery&) { return Deed{"Set the query"}; },
          [](const RenameTable& rename) { return Deed{"Rename the table to ", rename.to.full()}; },
          [](const AlterClustering&) { return Deed{"Set the clustering"}; },
          [](const RenameColumn& rename) { return deed_of_rename(rename); },
          [](const AddColumn& add) {
            return Deed{is_work_column(add.path.front()) ? "Add a work column for " : "Add ",
                        called(add.path)};
          },
          [](const UpdateRows& update) {
            return Deed{successor_for(update.column) ? "Compute " : "Fill ", called({update.column}),
                        update.optional ? " a first time, while writers go on" : ""};
          },
          [](const DropColumn& drop) { return Deed{"Drop ", called(drop.path)}; },
          [](const AlterColumnType& alter) { return Deed{"Change the type of ", called(alter.path)}; },
          [](const SetColumnNullability& set) {
            return Deed{"Make ", called(set.path), set.nullable ? " nullable" : " NOT NULL"};
          },
          [](const DropColumnDefault& drop) { return Deed{"Remove the default of ", called(drop.path)}; },
          [&](const SetColumnDefault& set) { return on("Set the default of ", set.column); },
          [&](const SetColumnTag& set) { return on("Set tags on ", set.column); },
          [&](const UnsetColumnTag& unset) { return on("Remove tags from ", unset.column); },
          [&](const Revoke& revoke) { return on("Revoke privileges from ", revoke.name); },
          [&](const Grant& grant) {
            return on(grant.stage == Stage::Grants ? "Grant privileges to " : "Give the privileges back to ",
                      grant.name);
          },
          [&](const SetOwner& set) { return on("Set the owner to ", set.owner); },
          [&](const auto&) {
            const std::vector<Change> changes = describe(action);
            if (changes.empty()) return Deed{"Run this"};
            const Change& change = changes.front();
            return Deed{fmt::format("{} the {}", change.operation == Operation::Remove ? "Remove" : "Set",
                                    name_in(kLeads, change.kind)),
                        change.subject};
          }},
      action);
}

}  // namespace

std::string some_of(const Strings& names) {
  std::set<std::string> seen;
  Strings shown;
  for (const std::string& name : names) {
    if (seen.insert(name).second && shown.size() < kMostNames) shown.push_back(name);
  }
  if (seen.size() > shown.size()) shown.push_back(fmt::format("{} more", seen.size() - shown.size()));
  if (shown.size() < 2) return join(shown);
  return join(std::span(shown).first(shown.size() - 1)) + " and " + shown.back();
}

Strings describe_statements(const std::vector<std::span<const Action>>& statements) {
  Strings texts, names;
  Deed step;
  const auto close_before = [&](std::size_t end) {
    texts.resize(end, fmt::format("{}{}{}", step.head, some_of(names), step.tail));
    names.clear();
  };
  for (std::size_t at = 0; at < statements.size(); ++at) {
    const Deed next = deed_of(statements[at].front());
    if (next.head != step.head || next.tail != step.tail) close_before(at);
    step = next;
    for (const Action& action : statements[at]) names.push_back(deed_of(action).name);
  }
  close_before(statements.size());
  return texts;
}

std::string in_plain_words(const Change& change) {
  if (!change.plain.empty()) return change.plain;
  // A key without a name is called by its columns, which its detail then repeats.
  if (const std::size_t columns = change.subject.find(" key (");
      change.kind == ChangeKind::Keys && columns != std::string::npos)
    return change.subject.substr(0, columns) + " key " + change.detail();
  const bool is_owner =
      change.kind == ChangeKind::Access && change.operation == Operation::Change && change.subject == "owner";
  std::string_view separator = change.phrases.empty() ? "" : " ";
  if (!separator.empty() && !has_text("=(", change.phrases.front().substr(0, 1)) &&
      !change.phrases.front().starts_with("—"))
    separator = ": ";
  return fmt::format("{}{}{}{}", is_owner ? "" : name_in(kLeads, change.kind), change.subject, separator,
                     change.detail());
}

std::vector<Change> describe_plainly(const Action& action, const Observed* observed) {
  std::vector<Change> changes = describe(action);
  const auto* create = std::get_if<Create>(&action);
  const auto* table = create == nullptr ? nullptr : create->object->as<Table>();
  const std::size_t new_columns = table == nullptr ? 0 : table->columns.size();
  for (std::size_t at = 0; at < std::min(changes.size(), std::max<std::size_t>(new_columns, 1)); ++at) {
    Change reworded = changes[at];
    if (at < new_columns) reworded.phrases.front() = as_written(table->columns[at].type);
    std::visit(Rewording{reworded, observed}, action);
    if (!reworded.after.empty()) reworded.phrases.pop_back();
    changes[at].plain = in_plain_words(reworded);
  }
  for (Change& change : changes) {
    if (!change.before.empty()) change.plain = change.subject + " changed";
  }
  return changes;
}

}  // namespace delta_engine
