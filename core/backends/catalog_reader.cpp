#include "core/backends/catalog_reader.h"

#include <fmt/format.h>

#include "core/model/query.h"

namespace delta_engine {
namespace {

class CatalogRead {
 public:
  CatalogRead(CatalogReader& reader, const ReadOrder& order)
      : reader_(reader), order_(order), names_(order.tables), present_(order.found) {}

  ReadRound run() {
    for (const auto& entry : order_.objects.named) {
      names_.insert(entry.first);
      if (!entry.second.has(Extra::Schemas)) continue;
      try_to_see([&] {
        for (const std::string& schema : reader_.schemas_of(entry.first))
          names_.insert(entry.first + '.' + schema);
      });
    }
    for (const std::string& pattern : order_.schemas) {
      const auto parts = split(pattern, '.');
      list({std::string(parts.front()), std::string(parts.back())});
    }
    std::set<std::string> searched;
    for (const std::string& key : order_.declared) {
      const SchemaName where = SchemaName::of(ObjectId::from_key(key).schema_name());
      if (searched.insert(where.full()).second) try_to_see([&] { search(where); });
    }
    for (const std::string& name : names_) read(name);
    round_.total = names_.size();
    reader_.complete(round_.snapshot, present_);
    if (!order_.principals.empty() || !order_.rights.empty()) Together().run([&] { identify_caller(); });
    return std::move(round_);
  }

 private:
  void identify_caller() {
    const auto fault = fault_of([&] { round_.snapshot.caller = reader_.caller(order_); });
    if (fault && !fault->stopped)
      round_.refusal =
          "Cannot tell who is signed in and what it may do, which this plan needs. " + fault->message;
  }

  Strings keys_in(const SchemaName& where, NameForm form) {
    Strings keys = form == NameForm::Relation ? reader_.tables_of(where) : reader_.names_in(where, form);
    for (std::string& key : keys) key = ObjectId::key_of(join(std::array{where.full(), key}, "."), form);
    return keys;
  }

  void list(const SchemaName& where) {
    const std::string prefix = where.full() + '.';
    try {
      if (where.schema == "*") {
        if (order_.objects.all.has(Extra::Catalogs)) names_.insert(where.catalog);
        for (const std::string& schema : reader_.schemas_of(where.catalog)) {
          if (schema != "*") list({where.catalog, schema});
        }
        return;
      }
      for (const std::string& table : reader_.tables_of(where)) names_.insert(prefix + table);
      round_.snapshot.covers.insert(prefix + '*');
      if (order_.objects.all.has(Extra::Schemas)) names_.insert(where.full());

      Together together;
      for (const ObjectKind kind : {ObjectKind::Volume, ObjectKind::Function}) {
        if (order_.objects.all.has(*extra_for(kind)))
          together.run([&] {
            std::ranges::copy(keys_in(where, traits_of(kind).form), std::inserter(names_, names_.end()));
          });
      }
    } catch (const Pending&) {
      return;
    } catch (const ReadFault& fault) {
      std::string problem = fmt::format("Cannot list {}. {}", where.full(), fault.message);
      // With objects of its own in the read, the schema is only left uncovered: they report for themselves.
      const auto own = order_.tables.lower_bound(prefix);
      const auto is_in_it = [&](const auto& entry) { return (entry.first + '.').starts_with(prefix); };
      if ((own != order_.tables.end() && own->starts_with(prefix)) ||
          std::ranges::any_of(order_.objects.named, is_in_it)) {
        reader_.notices.insert(std::move(problem));
      } else if (round_.refusal.empty()) {
        round_.refusal = std::move(problem);
      }
    }
  }

  /// What the identity may not read is passed over, as it could not have renamed that. A lost answer is not.
  template <typename Step>
  void try_to_see(const Step& step) {
    Together().run([&] {
      const auto fault = fault_of(step);
      if (!fault || fault->is_refusal()) return;
      for (const std::string& name : order_.vacant)
        round_.snapshot.errors[name] = {fault->type,
                                        "Cannot tell whether another table had this name. " + fault->message};
    });
  }

  void search(const SchemaName& where) {
    Strings names = reader_.suspects_in(where);
    for (std::string& name : names) name.insert(0, where.full() + '.');
    std::erase_if(names, [&](const std::string& name) { return order_.declared.contains(name); });
    if (names.size() > kMostDescribed) {
      reader_.notices.insert(where.full() +
                             " has too many undeclared tables to see if one had a new table's name. Plan "
                             "with --base to notice a reverted rename.");
      return;
    }
    for (const std::string& name : names) {
      try_to_see([&] {
        const bool is_found = present_.contains(name);
        const auto table = is_found ? std::nullopt : reader_.table(ObjectId::from_key(name), {});
        if (is_found || (table && order_.is_sought(*table))) names_.insert(name);
      });
    }
  }

  std::optional<Observed> find(const ObjectId& name, Extras extras) {
    switch (name.form) {
      case NameForm::Catalog:
      case NameForm::Schema:
      case NameForm::Volume:
        return reader_.container(name, extras);
      case NameForm::Function:
        return reader_.function(name, order_.functions.contains(name.key()) || extras.has(Extra::BeforeDrop));
      case NameForm::Relation:
        break;
    }
    const auto details = order_.details.find(name.key());
    auto table = reader_.table(name, details == order_.details.end() ? Lookups() : details->second);
    if (table && table->type == kMaterializedView && extras.has(Extra::MaterializedViews))
      return reader_.materialized_view(name);
    if (!table || table->type != kView) return table;
    ObservedView view(name);
    if (extras.has(Extra::Views)) reader_.add_view(view);
    return view;
  }

  /// A table that moves meets the policies of its new schema. Each policy says where it holds.
  void add_policies(ObservedObject& object) {
    const ObjectId& name = object.name;
    object.by_tag = reader_.tag_policies(name.form == NameForm::Function ? name.schema_name() : name);
    const std::string* destination = order_.destinations.find(name.key());
    if (!object.by_tag || !object.by_tag->error.empty() || destination == nullptr) return;
    TagPolicies both = *reader_.tag_policies(ObjectId::from_key(*destination));
    std::erase_if(both.policies, [&](const TagPolicy& policy) { return policy.on != *destination; });
    both.policies.insert(both.policies.end(), object.by_tag->policies.begin(), object.by_tag->policies.end());
    both.inherited_tags.insert(object.by_tag->inherited_tags.begin(), object.by_tag->inherited_tags.end());
    object.by_tag = std::move(both);
  }

  /// Nothing lists a function's policies, so they are looked for in every place that the plan asks about.
  void add_users_by_tag(const ObjectId& name, std::optional<Strings>& used_by) {
    Together together;
    for (const std::string& key : order_.policies) {
      together.run([&] {
        const ObjectId place = ObjectId::from_key(key);
        const auto found =
            reader_.tag_policies(place.form == NameForm::Function ? place.schema_name() : place);
        if (found && !found->error.empty()) used_by.reset();
        if (!found || !used_by) return;
        for (const TagPolicy& policy : found->policies) {
          const std::string user = policy.on.empty() && place.is_relation()
                                       ? key
                                       : (policy.on.empty() ? place.catalog : policy.on) + ".*";
          if (Policy{policy.function}.function_name() == name && !contains(*used_by, user))
            used_by->push_back(user);
        }
      });
    }
    together.finish();
  }

  /// A search that fails fails the read, as it must not pass for one that found nothing.
  void look_before_drop(Observed& object) {
    const ObjectId& name = object->name;
    BeforeDrop found;
    Together together;
    together.run([&] { object->created_at = reader_.look_before_drop(object, found); });
    for (const NameForm form : {NameForm::Relation, NameForm::Function, NameForm::Volume}) {
      together.run([&] {
        if (!name.is_in_schema())
          std::ranges::copy(keys_in(SchemaName::of(name), form), std::back_inserter(found.used_by));
        if (!name.is_in_schema() || form == NameForm::Volume) return;
        for (const auto& [user, sql] : reader_.definitions_naming(name, form)) {
          const Query query(sql);
          if (sql.empty()) found.unsearched.push_back(user.key());
          if (user != name && (contains(query.objects(), name) || contains(query.partly_named(user), name)))
            found.used_by.push_back(user.key());
        }
      });
    }
    together.finish();
    if (const auto* function = object.as<LiveFunction>()) {
      if (!function->used_by)
        throw ReadFault("USERS_NOT_READ",
                        "The masks, filters and policies that may call it could not be listed. That needs "
                        "READ METADATA on the declared tables and schemas.");
      std::ranges::copy(*function->used_by, std::back_inserter(found.used_by));
    }
    sort_by(found.used_by);
    object->before_drop = std::move(found);
  }

  std::optional<Observed> object(const ObjectId& name) {
    Extras extras = order_.objects.of(name);
    auto found = find(name, extras);
    if (found && order_.functions.contains(name.key()) && found->as<LiveFunction>() != nullptr)
      add_users_by_tag(name, found->as<LiveFunction>()->used_by);
    if (found && order_.policies.contains(name.key())) add_policies(**found);
    if (found && extras.has(Extra::BeforeDrop)) look_before_drop(*found);
    // Replacing a function resets its grants.
    const auto* function = found ? found->as<LiveFunction>() : nullptr;
    if (function != nullptr && (order_.functions.contains(name.key()) || !function->note.empty()))
      extras.add(Extra::Grants);
    if (!found || (!extras.has(Extra::Grants) && !extras.has(Extra::Owners))) return found;
    const auto* table = found->as<ObservedTable>();
    if (table == nullptr || is_manageable(*table) ||
        (table->type == kMaterializedView && !table->columns.empty()))
      reader_.add_access(**found, extras.has(Extra::Grants));
    return found;
  }

  void read(const std::string& full) {
    Snapshot& snapshot = round_.snapshot;
    const auto as_table = order_.tables.contains(full) ? ObjectId::parse(full) : std::nullopt;
    const ObjectId name = as_table.value_or(ObjectId::from_key(full));
    if (!name.is_relation() || !snapshot.covers.contains(name.full_schema() + ".*"))
      snapshot.covers.insert(full);
    try {
      if (name.catalog.empty() || (!as_table && order_.tables.contains(full)))
        throw ReadFault("INVALID_NAME", in_quotes(full) + " is not a name like catalog.schema.table.");
      if (!present_.contains(full)) {
        if (auto found = object(name)) {
          snapshot.objects.emplace(full, std::move(*found));
          present_.insert(full);
        }
      }
    } catch (const Pending&) {
      return;
    } catch (const ReadFault& fault) {
      snapshot.errors[full] = {fault.type, fault.message};
    }
    ++round_.done;
  }

  CatalogReader& reader_;
  const ReadOrder& order_;
  std::set<std::string> names_, present_;
  ReadRound round_;
};

}  // namespace

ReadRound read_catalog(CatalogReader& reader, const ReadOrder& order) {
  return CatalogRead(reader, order).run();
}

}  // namespace delta_engine
