#include "core/model/uses.h"

#include "core/model/guards.h"
#include "core/model/query.h"

namespace delta_engine {
namespace {

template <typename Any>
std::set<std::string> own_uses_of(const Any& object) {
  std::set<std::string> keys;
  if (object->name.is_in_schema()) keys.insert(object->name.full_schema());
  for (const Policy* policy : policies_of(object)) keys.insert(policy->function_name().key());
  if (const auto* table = object.template as<Table>()) {
    for (const ForeignKey& key : table->foreign_keys) keys.insert(key.parent.key());
  }
  if (const std::string* sql = definition_of(object)) {
    const Query query(*sql);
    for (const auto& names : {query.objects(), query.partly_named(object->name)}) {
      for (const ObjectId& name : names) keys.insert(name.key());
    }
  }
  keys.erase(object->name.key());
  return keys;
}

}  // namespace

std::set<std::string> uses_of(const Desired& object) { return own_uses_of(object); }

std::set<std::string> uses_of(const Observed& object) {
  std::set<std::string> keys = own_uses_of(object);
  const auto* table = object.as<ObservedTable>();
  for (const Guard& guard : table == nullptr ? std::vector<Guard>() : guards_of(*table))
    keys.insert(guard.policy.function_name().key());
  return keys;
}

std::map<std::string, Strings> users_in(const Snapshot& snapshot) {
  std::map<std::string, Strings> users;
  for (const auto& [key, object] : snapshot.objects) {
    for (const std::string& used : uses_of(object)) users[used].push_back(key);
  }
  return users;
}

}  // namespace delta_engine
