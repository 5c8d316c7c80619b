#include "core/authoring/import.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/authoring/record.h"
#include "core/checks/coherence.h"
#include "core/checks/platform_limits.h"
#include "core/model/facts.h"
#include "core/model/note_tags.h"
#include "core/model/properties.h"
#include "core/model/query.h"
#include "core/plan/diff/check_diff.h"
#include "core/plan/history/history.h"
#include "core/plan/rows/conversion.h"
#include "core/text/sql_tokens.h"

namespace delta_engine {
namespace {

/// Starts from a copy of the observed object, and leaves of each fact what a declaration should say.
class Mirror {
 public:
  /// Without `platform_properties` to put them in, those that the platform sets by itself are declared too.
  Mirror(const Observed& observed, Extras extras, std::set<std::string>* platform_properties)
      : extras_(extras), platform_properties_(platform_properties) {
    object = observed.match(
        [](const ObservedContainer& schema) { return copy_of<DesiredContainer, Container>(schema); },
        [](const ObservedFunction& function) { return copy_of<DesiredFunction, Function>(function); },
        [](const ObservedTable& table) { return copy_of<DesiredTable, Table>(table); },
        [](const ObservedView& view) { return copy_of<DesiredView, View>(view); });
    if (auto* relation = object.as<Relation>()) {
      for (Column& column : relation->columns) {
        column.stated = kAlwaysOfColumns;
        for (const ColumnFact fact : kEvery<ColumnFact>) mirror(fact, column);
      }
    }
    if (observed->kind == ObjectKind::MaterializedView) leave_to_pipeline(object.get<DesiredTable>());
    if (object.as<Relation>() != nullptr && observed->kind != ObjectKind::Table)
      std::erase_if(object.as<Relation>()->columns, [](const Column& column) {
        return column.comment.empty() && column.tags.empty() && !column.mask;
      });
    if (!traits_of(observed->kind).is_created) object->scope = Scope::Access;
    object->tags = own_tags(observed->tags);
    const auto* table = observed->kind == ObjectKind::Table ? observed.as<ObservedTable>() : nullptr;
    for (const ObjectFact fact : table == nullptr ? std::span<const ObjectFact>() : kEvery<ObjectFact>)
      mirror(fact, *table, object.get<DesiredTable>());
    mirror_access(*observed);
    if (!platform_tags_.empty())
      left_out.push_back("the platform's tags " + join(platform_tags_, ", ", in_quotes));
    if (table != nullptr) leave_out_undeclarable_keys(*table);
    for (std::size_t at = 0; at < std::size(kLookupNames); ++at) {
      if (observed->unread.has(static_cast<Lookup>(at)))
        left_out.push_back(fmt::format("what was not read ({})", kLookupNames[at]));
    }
  }

  Desired object;
  Strings left_out;

 private:
  template <typename Kind, typename Own, typename Found>
  static Desired copy_of(const Found& observed) {
    Kind copy(observed.name, observed.kind);
    static_cast<Own&>(copy) = observed;
    copy.comment = observed.comment;
    copy.stated = {ObjectFact::Comment, ObjectFact::Tags};
    return copy;
  }

  /// Keeps of a materialized view only what does not define it.
  void leave_to_pipeline(DesiredTable& view) {
    Table kept{.row_filter = view.row_filter};
    for (const Column& column : view.columns) {
      kept.columns.push_back(
          {{.name = column.name, .comment = column.comment, .stated = column.stated}, column.tags});
      kept.columns.back().mask = column.mask;
    }
    static_cast<Table&>(view) = std::move(kept);
    view.is_partial = true;
    mirror_policy(view.row_filter, "the row filter");
  }

  void mirror_access(const ObservedObject& observed) {
    if (extras_.has(Extra::Owners) && !observed.owner.empty()) object->state_owner(observed.owner);
    if (!extras_.has(Extra::Grants)) return;
    if (observed.states(ObjectFact::Grants)) return object->state_grants(observed.grants);
    left_out.emplace_back("its grants, which were not read or which you may see only in part");
  }

  void leave_out_undeclarable_keys(const ObservedTable& observed) {
    const auto leave_out_options = [&](const auto& key) {
      if (!key.other_options.empty())
        left_out.push_back(
            fmt::format("{} of the key {}", in_quotes(key.other_options), in_quotes(key.name.text())));
    };
    if (observed.primary_key) leave_out_options(*observed.primary_key);
    std::ranges::for_each(observed.foreign_keys, leave_out_options);
    for (const UniqueKey& key : observed.unique_keys)
      left_out.push_back("the UNIQUE constraint " + in_quotes(key.name.text()));
  }

  void mirror(ObjectFact fact, const ObservedTable& observed, DesiredTable& table) {
    switch (fact) {
      case ObjectFact::Type:
        if (observed.is_streaming())
          table.scope =
              observed.policies().empty() && !extras_.has(Extra::Grants) && !extras_.has(Extra::Owners)
                  ? Scope::Annotations
                  : Scope::Access;
        break;

      case ObjectFact::Clustering:
        if (table.clustering.automatic) table.clustering.keys.clear();
        break;
      case ObjectFact::ForeignKeys:
        sort_by(table.foreign_keys, [](const ForeignKey& key) { return key.name.key(); });
        break;
      case ObjectFact::Checks:
        mirror_checks(observed, table);
        break;
      case ObjectFact::Properties:
        mirror_properties(observed, table);
        break;
      case ObjectFact::PrimaryKey:
        table.stated.add(fact);
        break;
      case ObjectFact::Location:
        if (!observed.type.starts_with(kExternalTable)) table.location.clear();
        break;
      case ObjectFact::Collation:
        if (!observed.collation.empty() && observed.collation != kBinaryCollation)
          left_out.push_back("the default collation " + in_quotes(observed.collation));
        break;
      case ObjectFact::RowFilter:
        mirror_policy(table.row_filter, "the row filter");
        break;
      case ObjectFact::Columns:
      case ObjectFact::Tags:
      case ObjectFact::Grants:
      case ObjectFact::Owner:
      case ObjectFact::Name:
      case ObjectFact::Definition:
      case ObjectFact::Partitioning:
      case ObjectFact::Comment:
      // These are among the properties.
      case ObjectFact::Features:
        break;
    }
  }

  void mirror(ColumnFact fact, Column& column) {
    switch (fact) {
      case ColumnFact::Tags:
        column.tags = own_tags(column.tags);
        break;
      case ColumnFact::Mask:
        mirror_policy(column.mask, "the mask on " + in_quotes(column.name.text()));
        break;
      case ColumnFact::Type:
      case ColumnFact::Comment:
      case ColumnFact::Identity:
      case ColumnFact::Generated:
      case ColumnFact::Default:
        break;
    }
  }

  void mirror_policy(Boxed<Policy>& policy, const std::string& what) {
    if (!policy) return;
    if (policy->has_other_arguments || policy->function_name().catalog.empty()) {
      left_out.push_back(
          fmt::format("{} ({}), which cannot be declared, so a table made from this file lacks it", what,
                      policy->display()));
      policy = {};
    } else {
      policy = Policy{policy->function_name().full(), policy->columns};
    }
  }

  TextMap own_tags(const TextMap& tags) {
    TextMap own;
    for (const auto& [key, value] : tags.sorted()) {
      if (is_note_tag(key)) continue;
      if (is_system_tag(key))
        platform_tags_.insert(key);
      else
        own.set(key, value);
    }
    return own;
  }

  /// `checks` is the whole set, so it says all of them or none.
  void mirror_checks(const ObservedTable& observed, DesiredTable& table) {
    table.checks = {};
    for (const StoredCheck& check : stored_checks(observed)) {
      const bool hidden = check.expression == kRedacted;
      if (!hidden && same_expression(check.expression, observed.checks.value(check.name))) continue;
      left_out.push_back(fmt::format("its checks, as {} {}",
                                     hidden ? "the catalog hides the text of" : "two are named",
                                     in_quotes(check.name)));
      return;
    }
    table.checks = observed.checks.sorted();
    table.stated.set(ObjectFact::Checks, table.scope == Scope::Full && !observed.unread.has(Lookup::Checks));
  }

  void mirror_properties(const ObservedTable& observed, DesiredTable& table) {
    table.properties = {};
    if (observed.is_streaming()) {
      left_out.emplace_back("its properties, which its pipeline owns");
      return;
    }
    for (const auto& [key, value] : observed.properties.sorted()) {
      if (is_bookkeeping(key) || key.starts_with(kNotePrefix) || !check_name_in(key).empty()) {
        if (platform_properties_ == nullptr)
          left_out.push_back(fmt::format("the property {}, which is bookkeeping", in_quotes(key)));
      } else if (platform_properties_ != nullptr && is_platform_default(key, value)) {
        platform_properties_->insert(key);
      } else if (must_be_declared(key) || (value != kRedacted && is_declarable_property(key, value))) {
        table.properties.set(key, value);
      } else {
        left_out.push_back(fmt::format("the property {}, which {}", in_quotes(key),
                                       value == kRedacted ? "the catalog hides" : "cannot be declared"));
      }
    }
  }

  Extras extras_;
  std::set<std::string>* platform_properties_;
  std::set<std::string> platform_tags_;
};

/// A key's name is only used to create it, so one that would clash in a declaration can be left out.
void forget_repeated_names(Mirror& mirror, std::set<std::string>& taken) {
  if (mirror.object.as<Table>() == nullptr) return;
  auto& table = mirror.object.get<DesiredTable>();
  const auto claim = [&](Identifier& name) {
    if (name.empty() || taken.insert(table.name.full_schema() + "." + name.key()).second) return;
    mirror.left_out.push_back("the key name " + in_quotes(name.text()) + ", which another key has");
    name = {};
  };
  if (table.primary_key) claim(table.primary_key->name);
  for (ForeignKey& key : table.foreign_keys) claim(key.name);
}

/// Throws `SyntaxError` with the first reason why a plan would refuse the declaration.
Mirror mirror_scripted(Observed& object, const scripts::Variables& variables) {
  variables.fill_plain_text(object);
  if (object.as<Function>() != nullptr) take_notes_from_comment(*object);
  if (auto* table = object.as<ObservedTable>()) {
    table->type = table->location.empty() ? kManagedTable : kExternalTable;
    for (Column& column : table->columns) {
      for (Boxed<std::string>* sql : {&column.default_value, &column.generated}) {
        if (*sql) *sql = without_comments(**sql);
      }
    }
  }
  Extras extras{Extra::Owners};
  extras.set(Extra::Grants, object->states(ObjectFact::Grants));
  Mirror mirror(object, extras, nullptr);
  // Scripts that make no check do not say that there is none.
  mirror.object->stated.remove(ObjectFact::Checks);
  Faults faults = check_coherence(mirror.object);
  if (faults.empty()) faults = broken_limits(mirror.object, {});
  if (!faults.empty()) throw SyntaxError(faults.front().message);
  if (policies_of(mirror.object).size() != policies_of(object).size())
    throw SyntaxError("The function of a mask or row filter has no name that can be declared.");
  return mirror;
}

}  // namespace

Desired mirror_of(const Observed& observed) {
  std::set<std::string> platform_properties;
  return Mirror(observed, {Extra::Grants, Extra::Owners}, &platform_properties).object;
}

std::vector<Desired> import_scripted(scripts::Outcome& outcome, const Selection& selection,
                                     const scripts::Variables& variables) {
  using enum scripts::Remark::Level;
  std::vector<Desired> tables;

  std::set<std::string> key_names_taken;
  for (scripts::Created& created : outcome.objects) {
    const ObjectId filled = variables.filled(created.object->name);
    if (!selection.holds(filled)) continue;
    const std::string name = created.object->name.full();
    const auto remark = [&](scripts::Remark::Level level, std::string message) {
      outcome.remarks.push_back({created.place, level, std::move(message), name});
    };
    try {
      Mirror mirror = mirror_scripted(created.object, variables);
      forget_repeated_names(mirror, key_names_taken);
      if (!mirror.left_out.empty())
        remark(Notice, fmt::format("Left out of {}: {}.", name, join(mirror.left_out, "; ")));
      const std::string* sql = definition_of(mirror.object);
      const auto partly = sql == nullptr ? std::vector<ObjectId>() : Query(*sql).partly_named(filled);
      if (!partly.empty())
        remark(Notice,
               fmt::format("The SQL of {} may name {} only in part. Write its catalog and schema there "
                           "before a plan creates or changes it.",
                           name, in_quotes(partly.front().own)));
      tables.push_back(std::move(mirror.object));
    } catch (const SyntaxError& error) {
      remark(Error, fmt::format("{} {} is not imported.", error.what(), name));
    }
  }
  sort_by(outcome.remarks, &scripts::Remark::place);
  return tables;
}

Import import_tables(const Snapshot& snapshot, const Selection& selection, Extras extras) {
  // `grants: {}` from a backend that has none would revoke them all on one that has.
  if (snapshot.cannot.has(Ability::Access)) extras = extras - Extras{Extra::Grants, Extra::Owners};

  Import result;
  std::set<std::string> key_names_taken;
  for (const auto& [name, object] : snapshot.objects) {
    const ObservedObject& observed = *object;
    const auto* table = observed.kind == ObjectKind::Table ? object.as<ObservedTable>() : nullptr;
    const auto asked_by = extra_for(observed.kind);
    if (!selection.holds(observed.name) || snapshot.errors.contains(name)) continue;
    if (asked_by && !extras.has(*asked_by)) {
      if (!observed.is_implied)
        result.skipped.push_back({observed.name.full(),
                                  fmt::format("it is a {}; --with {} imports those", observed.noun(),
                                              name_in(kObjectListNames, observed.kind)),
                                  false});
    } else if (table != nullptr && table->properties.has(kLedgerMark)) {
      result.skipped.push_back({name, "it is the ledger of delta-engine", false});
    } else if (!observed.undeclarable.empty()) {
      result.skipped.push_back({observed.name.full(), observed.undeclarable, false});

    } else if (table != nullptr && !is_manageable(*table)) {
      const bool other_format = table->type == kManagedTable || table->type == kExternalTable;
      result.skipped.push_back(
          {name, other_format ? "not a Delta table (" + table->provider + ")" : "its type is " + table->type,
           false});
    } else if (const auto error = snapshot.read(observed.name, observed.kind).error) {
      result.skipped.push_back({name, error->message, true});
    } else if (table != nullptr &&
               (find_interruption(*table) || History(DesiredTable(), *table).is_unsettled)) {
      result.skipped.push_back(
          {name, "an apply stopped half-way through changing its rows. Apply its declaration again first",
           true});
    } else {
      Mirror mirror(object, extras, &result.platform_properties);
      if (table != nullptr && mirror.object->scope == Scope::Full)
        restore_history(mirror.object.get<DesiredTable>(), *table);
      const Faults faults = check_coherence(mirror.object);
      if (faults.empty()) {
        forget_repeated_names(mirror, key_names_taken);
        result.objects.push_back(std::move(mirror.object));
        if (!mirror.left_out.empty())
          result.left_out.push_back({observed.name.full(), std::move(mirror.left_out)});
      } else {
        result.skipped.push_back({name, faults.front().message, true});
      }
    }
  }
  for (const auto& [name, error] : snapshot.errors) {
    if (name.ends_with('*') || selection.holds(ObjectId::from_key(name)))
      result.skipped.push_back({name, error.exception_type + ": " + error.message, true});
  }
  sort_by(result.skipped, &SkippedTable::table);
  return result;
}

}  // namespace delta_engine
