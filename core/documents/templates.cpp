#include "core/documents/templates.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/documents/declarations.h"
#include "core/documents/object_declarations.h"
#include "core/json/reader.h"
#include "core/model/objects.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// The keys that a template or an override can give.
constexpr std::string_view kSharedKeys[] = {"columns", "properties", "tags", "checks", "grants", "owner"};
constexpr std::size_t kColumns = 0, kTags = 2, kFirstCaseless = 3, kGrants = 4, kOwner = 5;

/// A template, an override, or a table's own keys, which have no place in the config.
struct Layer {
  JsonPath place;
  std::array<Json, std::size(kSharedKeys)> parts;
};

/// A column, or an entry of a mapping.
struct Item {
  Json value;
  JsonPath from;
  /// Where the value is that would count without the table's own.
  JsonPath hides;
  /// Of the last template's column of this name that has one. It stays unless `value` has its own.
  Json mask;
};

struct SharedValue {
  JsonPath path, from;
  bool hidden;
};

/// A glob may cover several kinds, so each takes only those of an override's privileges that it has.
bool is_for_another_kind(Json privilege, ObjectKind kind) {
  const auto has_it = [&](ObjectKind each) {
    return privilege_fault(privilege_name(privilege.text()), each).empty();
  };
  return !has_it(kind) && std::ranges::any_of(kObjectKinds, has_it);
}

bool are_all_for_other_kinds(Json privileges, ObjectKind kind) {
  for (const Json privilege : privileges) {
    if (!is_for_another_kind(privilege, kind)) return false;
  }
  return privileges.size() > 0;
}

/// The parts of an override that an object takes.
Layer reach_of(Layer layer, const ObjectId& name, ObjectKind kind) {
  const auto glob = split(std::get<std::string>(layer.place.back()), '.');
  const bool names_it = lowercase(glob.back()) == name.last_part() &&
                        (name.is_in_schema() || glob.size() == split(name.full(), '.').size());
  for (std::size_t part = 0; part < layer.parts.size(); ++part) {
    // A table's columns are no view's, and access to a schema is also access to what nobody has declared.
    const bool needs_its_name =
        part == kColumns ? kind != ObjectKind::Table : part >= kGrants && !name.is_in_schema();
    if (!contains(keys_of(kind), kSharedKeys[part]) || (needs_its_name && !names_it)) layer.parts[part] = {};
  }
  bool has_a_grant = layer.parts[kGrants].size() == 0;
  for (const Json privileges : layer.parts[kGrants])
    has_a_grant = has_a_grant || !are_all_for_other_kinds(privileges, kind);
  if (!has_a_grant) layer.parts[kGrants] = {};
  return layer;
}

/// Later layers win. The table's own items come first, so that they keep their places.
std::vector<Item> merged(const std::vector<const Layer*>& layers, const Layer& own, std::size_t part,
                         ObjectKind kind) {
  const auto name_of = [&](Json item) {
    const std::string_view name = part == kColumns ? member_of(item, "name").text() : item.key();
    return part == kColumns || part >= kFirstCaseless ? lowercase(name) : std::string(name);
  };
  std::vector<Item> items;
  std::map<std::string, std::size_t> places;
  for (const Json value : own.parts[part]) {
    places.try_emplace(name_of(value), items.size());
    items.push_back({value});
  }
  const std::size_t own_count = items.size();
  bool is_override = false;
  for (const Layer* layer : layers) {
    is_override = is_override || layer == &own;
    if (layer == &own) continue;
    std::size_t index = 0;
    for (const Json value : layer->parts[part]) {
      if (part == kGrants && is_override && are_all_for_other_kinds(value, kind)) continue;
      const JsonStep step = part == kColumns ? JsonStep(index++) : JsonStep(std::string(value.key()));
      JsonPath from = below(layer->place, {std::string(kSharedKeys[part]), step});
      const std::size_t at = places.try_emplace(name_of(value), items.size()).first->second;
      if (at == items.size()) items.emplace_back();
      Item& item = items[at];
      if (part == kColumns && !member_of(value, "mask").missing()) item.mask = member_of(value, "mask");
      if (at < own_count && !is_override) {
        item.hides = std::move(from);
      } else {
        item = {value, std::move(from), {}, item.mask};
      }
    }
  }
  return items;
}

void write_shared_column(JsonWriter& json, const Item& column) {
  if (column.mask.missing() || !member_of(column.value, "mask").missing()) return json.copy(column.value);
  json.object([&] {
    for (const Json member : column.value) json.key(member.key()).copy(member);
    json.key("mask").copy(column.mask);
  });
}

class Expansion {
 public:
  Expansion(Json declarations, Json config) : reader_(declarations, "declarations") {
    JsonReader reader(config, "config");
    const auto read_layer = [&](Json entry) {
      Layer layer{{std::string(), std::string(entry.key())}, reader.members(entry, kSharedKeys)};
      reader.list(layer.parts[kColumns]);
      for (std::size_t part = kColumns + 1; part < kOwner; ++part) reader.object(layer.parts[part]);
      return layer;
    };
    for (const Json entry : config["templates"]) {
      (templates_[entry.key()] = read_layer(entry)).place.front() = "templates";
      names_.push_back(entry.key());
    }
    for (const Json entry : config["overrides"])
      overrides_.emplace_back(Selection({std::string(entry.key())}), read_layer(entry)).second.place.front() =
          "overrides";
    for (const Json entry : config["overrides"]) unmatched.emplace(entry.key());
    reader.finish();
  }

  void write_object(JsonWriter& json, Json table, ObjectKind kind, std::size_t index) {
    Layer own;
    for (std::size_t part = 0; part < own.parts.size(); ++part)
      own.parts[part] = member_of(table, kSharedKeys[part]);
    std::vector<const Layer*> layers = layers_of(table, kind, own);
    const Scope scope =
        enum_named<Scope>(kScopeNames, member_of(table, "scope").text()).value_or(Scope::Full);
    if (layers.empty()) return json.copy(table);
    // One that leaves its tags alone gains those of an override, and keeps the others.
    const auto gives_tags = [](const Layer& layer) { return layer.parts[kTags].given(); };
    const bool leaves_tags =
        kind != ObjectKind::Table || (scope != Scope::Full && lacks_types(own.parts[kColumns]));
    const Json ignored = member_of(table, "ignoretags");
    const bool adds_tags = leaves_tags && !gives_tags(own) && std::ranges::any_of(reaching_, gives_tags) &&
                           (ignored.missing() || ignored.kind() == Json::Kind::List);
    json.object([&] {
      for (const Json member : table) {
        if (adds_tags && member == ignored) continue;
        if (!contains(own.parts, member) && (member != member_of(table, "use") || kind != ObjectKind::Table))
          json.key(member.key()).copy(member);
      }
      for (std::size_t part = 0; part < own.parts.size(); ++part) {
        // A glob must not fail the tables whose scope leaves access alone.
        if (part == kGrants && !includes(scope, Scope::Access))
          layers.erase(std::ranges::find(layers, &own) + 1, layers.end());
        write_part(json, layers, own, part, kind, index);
      }
      Strings globs{std::string(kOwnTags)};
      for (const Json glob : ignored) globs.emplace_back(glob.text());
      if (adds_tags) json.key("ignore_tags").texts(globs);
    });
  }

  const Problems& problems() const { return reader_.problems(); }
  std::vector<SharedValue> shared;
  /// The globs of the overrides that no table has matched.
  std::set<std::string> unmatched;

 private:
  /// Empty for a table that is to be left as it is.
  std::vector<const Layer*> layers_of(Json table, ObjectKind kind, const Layer& own) {
    reaching_.clear();
    if (table.kind() != Json::Kind::Object) return {};
    const std::size_t faults = problems().size();
    std::vector<const Layer*> layers;
    const auto use = [&](Json name) {
      const auto found = templates_.find(name.text());
      if (found != templates_.end()) return layers.push_back(&found->second);
      reader_.fail(name, "There is no template " + in_quotes(name.text()) + "." +
                             (names_.empty() ? " Define it under templates in delta-engine.yaml."
                                             : hint_among(name.text(), names_)));
    };
    const Json used = kind == ObjectKind::Table ? member_of(table, "use") : Json();
    if (used.kind() == Json::Kind::String) {
      use(used);
    } else {
      for (const Json name : reader_.list(used)) use(name);
    }
    layers.push_back(&own);
    const ObjectId name = name_in_entry(table, kind);
    for (const auto& [selection, layer] : overrides_) {
      if (!selection.holds(name)) continue;
      reaching_.push_back(reach_of(layer, name, kind));
      unmatched.erase(std::get<std::string>(layer.place.back()));
    }
    for (const Layer& layer : reaching_) layers.push_back(&layer);
    if (problems().size() > faults) layers.clear();
    return layers;
  }

  void write_part(JsonWriter& json, const std::vector<const Layer*>& layers, const Layer& own,
                  std::size_t part, ObjectKind kind, std::size_t index) {
    const std::string key(kSharedKeys[part]);
    const std::string list(traits_of(kind).list);
    const Layer* last = nullptr;
    for (const Layer* layer : layers) last = layer != &own && layer->parts[part].given() ? layer : last;
    const Json written = own.parts[part];
    const bool is_misshapen =
        written.given() && written.kind() != (part == kColumns ? Json::Kind::List : Json::Kind::Object);
    if (last != nullptr && part == kOwner) {
      shared.push_back({{list, index, key}, below(last->place, {key}), false});
      return json.key(key).copy(last->parts[part]);
    }
    if (last == nullptr || is_misshapen) {
      if (!written.missing()) json.key(key).copy(written);
      return;
    }
    const std::vector<Item> items = merged(layers, own, part, kind);
    for (std::size_t at = 0; at < items.size(); ++at) {
      const Item& item = items[at];
      if (item.from.empty() && item.hides.empty()) continue;
      const JsonStep step = part == kColumns ? JsonStep(at) : JsonStep(std::string(item.value.key()));
      shared.push_back(
          {{list, index, key, step}, item.from.empty() ? item.hides : item.from, item.from.empty()});
    }
    if (part == kColumns)
      return json.key(key).list(items, [&](const Item& item) { write_shared_column(json, item); });
    json.key(key).object([&] {
      for (const Item& item : items) {
        json.key(item.value.key());
        if (part != kGrants || item.from.empty() || item.from.front() != JsonStep("overrides") ||
            item.value.kind() != Json::Kind::List) {
          json.copy(item.value);
          continue;
        }
        json.list(item.value, [&](Json privilege) {
          if (!is_for_another_kind(privilege, kind)) json.copy(privilege);
        });
      }
    });
  }

  JsonReader reader_;
  std::map<std::string_view, Layer> templates_;
  std::vector<std::string_view> names_;
  std::vector<std::pair<Selection, Layer>> overrides_;
  /// What they give the object at hand.
  std::vector<Layer> reaching_;
};

}  // namespace

void expand_templates(Json declarations, Json config, JsonWriter& json) {
  Expansion expansion(declarations, config);
  json.object([&] {
    json.key("declarations").object([&] {
      for (const ObjectKind kind : kObjectKinds) {
        std::size_t index = 0;
        if (const Json list = list_of(declarations, kind); list.given())
          json.key(traits_of(kind).list).list(list, [&](Json entry) {
            expansion.write_object(json, entry, kind, index++);
          });
      }
    });
    json.key("shared").objects(expansion.shared, [&](const SharedValue& value) {
      json.key("path").path(value.path);
      json.key("from").path(value.from);
      json.key("hidden").flag(value.hidden);
    });
    json.key("unmatched").texts(expansion.unmatched);
    json.key("problems").objects(expansion.problems(), [&](const Problem& problem) {
      json.key("path").path(problem.path);
      json.key("message").text(problem.message);
    });
  });
}

}  // namespace delta_engine
