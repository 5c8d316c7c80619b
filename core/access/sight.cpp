#include "core/access/sight.h"

#include <fmt/format.h>

#include "core/model/guards.h"
#include "core/plan/view_columns.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

/// Unity Catalog nests views no deeper.
constexpr int kDeepestView = 100;

bool has_each(const Curbs& curbs, const Curbs& wanted) {
  return std::ranges::all_of(wanted, [&](const Curb& curb) {
    return curbs.contains(curb) || curbs.contains({curb.owner, curb.kind, curb.text});
  });
}

/// Adds other ways to values. Unless `may_hide` says that one way may take another's place, the freer counts.
void merge(Values& values, const Values& more, bool may_hide = false) {
  for (const auto& [value, curbs] : more) {
    const auto [entry, is_new] = values.try_emplace(value, curbs);
    Curbs& known = entry->second;
    if (is_new || (!may_hide && has_each(curbs, known))) continue;
    if (!may_hide && has_each(known, curbs)) {
      known = curbs;
      continue;
    }
    Curbs either;
    for (const Curbs* side : {&std::as_const(known), &curbs}) {
      for (Curb curb : *side) {
        curb.is_partial = curb.is_partial || !known.contains(curb) || !curbs.contains(curb);
        either.insert(std::move(curb));
      }
    }
    known = std::move(either);
  }
}

bool mentions(const Tokens& tokens, const std::string& name) {
  return std::ranges::any_of(
      tokens, [&](const Token& token) { return token.is_name() && lowercase(token.value) == name; });
}

/// As in `struct(*)`, and not in `count(*)`.
bool has_inner_star(const Tokens& tokens) {
  for (std::size_t at = 2; at < tokens.size(); ++at) {
    const Token& before = tokens[at - 1];
    if (tokens[at].is("*") && (before.is(".") || before.is(",") || before.is("select") ||
                               (before.is("(") && !tokens[at - 2].is("count"))))
      return true;
  }
  return false;
}

void add_passes(const Object& object, std::string_view privilege, Passes& passes) {
  const bool is_schema = !object.name.is_in_schema();
  for (const auto& [holder, grantee] : object.grants) {
    const auto has = [&](std::string_view wanted) {
      return contains(grantee.privileges, wanted) || contains(grantee.privileges, kAllPrivileges);
    };
    if (has(privilege)) passes.insert({Pass::Kind::Read, holder});
    if (is_schema && has("USE SCHEMA")) passes.insert({Pass::Kind::UseSchema, holder});
    if (object.name.is_catalog() && has("USE CATALOG")) passes.insert({Pass::Kind::UseCatalog, holder});
  }
  if (is_schema) passes.insert({Pass::Kind::Unseen, object.name.full()});
}

}  // namespace

bool allows(const Values& values, const Values::value_type& shown) {
  const auto found = values.find(shown.first);
  return found != values.end() && has_each(shown.second, found->second);
}

const Values& Sight::values(World world, Place door) { return shown(world, door).all; }

Passes Sight::passes(World world, Place door) {
  Passes passes;
  const Observed* own = worlds.object(world, door);
  if (own == nullptr) return passes;
  std::vector<Place> places{door};
  for (const ObjectId& name : (*own)->name.parents()) {
    if (const auto parent = worlds.find(world, name)) places.push_back(*parent);
  }
  for (const Place place : places) {
    const Object& object = **worlds.object(world, place);
    const Worlds::Node& node = worlds[place];
    add_passes(object, (*own)->kind == ObjectKind::Function ? "EXECUTE" : "SELECT", passes);
    if (node.declared != nullptr && node.declared->desired->states(ObjectFact::Grants) &&
        !object.states(ObjectFact::Grants))
      passes.insert({Pass::Kind::Unread, node.name.full()});
    // An owner can lift any curb, so one that is leaving may see what the declarations show.
    for (const Identifier* owner :
         {&object.owner, node.live == nullptr ? &object.owner : &(*node.live)->owner}) {
      if (!owner->empty())
        passes.insert({object.name.is_in_schema() ? Pass::Kind::Read : Pass::Kind::UseSchema, owner->key()});
    }
  }
  return passes;
}

bool Sight::is_secret(const Value& value) {
  const auto [entry, is_new] = secrets_.try_emplace(value.table);
  for (const World world : {World::Before, World::Declared}) {
    if (!is_new) break;
    for (const auto& [each, curbs] : values(world, value.table)) {
      if (std::ranges::count(curbs, Curb::Kind::Mask, &Curb::kind) > 0) entry->second.insert(each.column);
    }
  }
  return entry->second.contains(value.column);
}

void Sight::set(World world, Place place, Version version) {
  worlds.set(world, place, std::move(version));
  auto& known = shown_.at(static_cast<std::size_t>(world));
  for (const Place door : known.empty() ? std::vector<Place>() : doors_on(place)) known.erase(door);
}

std::vector<Place> Sight::doors_on(Place place) const {
  std::vector<Place> doors;
  const auto way = [&](const Edge& edge) {
    return edge.link == Link::In && edge.to != place ? Way::Never : Way::Backward;
  };
  for (const Reached& each : worlds.graph().reach({place}, way)) doors.push_back(each.place);
  return doors;
}

const Sight::Shown& Sight::shown(World world, Place place) {
  // What is part of a cycle finds itself empty.
  const auto [entry, is_new] = shown_.at(static_cast<std::size_t>(world)).try_emplace(place);
  if (!is_new) return entry->second;
  const Observed* object = worlds.object(world, place);
  const auto* table = object == nullptr ? nullptr : object->as<ObservedTable>();
  Columns columns;
  if (table != nullptr) {
    columns = of_table(world, place, *table);
  } else if (object != nullptr && definition_of(*object) != nullptr && depth_ < kDeepestView) {
    ++depth_;
    columns = of_sql(world, place, *object);
    --depth_;
  } else if (place == worlds.unknown() || (worlds[place].name.form != NameForm::Volume &&
                                           (worlds[place].is_unread || worlds[place].live != nullptr))) {
    columns = of_unknown(world);
  }
  for (const auto& [name, values] : columns) merge(entry->second.all, values);
  entry->second.columns = std::move(columns);
  return entry->second;
}

Sight::Columns Sight::of_table(World world, Place place, const ObservedTable& table) {
  const Version& version = worlds.version(world, place);
  std::optional<ObservedTable> retagged;
  for (const ObjectId& name : table.by_tag ? table.name.parents() : std::vector<ObjectId>()) {
    const auto parent = worlds.find(world, name);
    if (!parent || worlds[*parent].live == nullptr || worlds[*parent].declared == nullptr ||
        !worlds[*parent].declared->desired->states(ObjectFact::Tags))
      continue;
    if (!retagged) retagged.emplace(table);
    TagPolicies policies = *retagged->by_tag;
    policies.inherited_tags[name.full()] = (*worlds.object(world, *parent))->tags;
    retagged->by_tag = std::move(policies);
  }
  std::map<std::string, Curbs> by_column;
  for (const Guard& guard : guards_of(retagged ? *retagged : table)) {
    const Identifier& column = guard.column;
    const Policy& policy = guard.policy;
    const Curb::Kind kind = column.empty() ? Curb::Kind::Filter : Curb::Kind::Mask;
    const auto origin = [&](const Identifier& name) { return version.origin_of(name); };
    Curbs& curbs = by_column[column.key()];
    curbs.insert(
        {place, kind,
         fmt::format("{}({}){} {} {}", policy.function_name().full(), join(policy.columns, ",", origin),
                     policy.has_other_arguments ? "+" : "", listed(guard.binds), listed(guard.spares))});
    add_definitions(world, policy.function_name(), kind, curbs);
  }
  Columns columns;
  for (const Column& column : table.columns) {
    std::string origin = version.origin_of(column.name);
    if (origin.empty()) continue;
    Curbs curbs = by_column[""];
    curbs.merge(by_column[column.name.key()]);
    if (version.cleaned.contains(origin)) curbs.insert({place, Curb::Kind::Expression, "cleaned"});
    columns[column.name.key()].emplace(Value{place, std::move(origin)}, std::move(curbs));
  }
  return columns;
}

Sight::Columns Sight::of_unknown(World world) {
  Values all;
  for (const Edge& edge : worlds.graph().from(worlds.unknown())) {
    for (const auto& each : values(world, edge.to)) {
      const auto is_filtered = [&](World when) {
        const auto found = values(when, edge.to).find(each.first);
        return found != values(when, edge.to).end() && !found->second.empty();
      };
      if (!each.first.is_new() && (is_filtered(World::Before) || is_filtered(World::Declared)))
        all.insert(each);
    }
  }
  return {{"", std::move(all)}};
}

Sight::Columns Sight::of_sql(World world, Place place, const Observed& object) {
  const std::string sql = with_plain_names(*definition_of(object));
  const Query query(sql);
  QueryParts parts = parts_of_query(sql);
  if (object.as<View>() == nullptr) parts.items = {{object->name.own, query_tokens(sql), false, true, true}};
  const auto takes_all = [](const QueryItem& item) { return item.is_star || has_inner_star(item.tokens); };
  const bool has_star = std::ranges::any_of(parts.items, takes_all);

  Columns known;
  std::map<std::string, GivenColumns> offered;
  for (const Place source : worlds.sources(world, place)) {
    const ObjectId& id =
        source == worlds.unknown() ? worlds[source].name : (*worlds.object(world, source))->name;
    GivenColumns& columns = offered[id.key()];
    for (const auto& [name, values] : shown(world, source).columns) {
      columns.list.push_back({Identifier(name)});
      if (name.empty() || has_star || !id.is_relation() || query.names_column(id, Identifier(name)))
        merge(known[name], values);
    }
  }
  // A star stands for the columns that there were when the query was set, unless a list has renamed them.
  const Relation& stored = relation_of(object);
  const auto is_given = [&](const Column& column) {
    return known.contains(column.name.key()) ||
           std::ranges::count(parts.items, column.name.key(), &QueryItem::name) > 0;
  };
  const auto is_typed = [](const Column& column) { return column.type.kind != TypeKind::Opaque; };
  const bool is_frozen =
      std::ranges::any_of(stored.columns, is_typed) && std::ranges::any_of(stored.columns, is_given);
  const bool has_other_names = !std::ranges::all_of(stored.columns, is_given) && !has_star;
  const GivenColumns selected = columns_given(
      sql, [&](const ObjectId& id) { return offered.contains(id.key()) ? &offered.at(id.key()) : nullptr; });
  const auto is_starred = [&](const Identifier& name) {
    if (name.empty() || parts.unions > 0) return true;
    return is_frozen ? stored.column(name) != nullptr : selected.is_open || selected.find(name) != nullptr;
  };

  Columns given;
  for (const QueryItem& item : parts.items) {
    Values read = known[""];
    const bool reads_all = item.is_computed && takes_all(item);
    for (const auto& [name, values] : item.is_star || reads_all ? known : Columns()) {
      if (reads_all) {
        merge(read, values);
      } else if (item.is_given && !mentions(item.tokens, name) && is_starred(Identifier(name))) {
        merge(given[is_frozen || std::ranges::none_of(stored.columns, is_typed) ? name : ""], values);
      }
    }
    if (item.is_star && !reads_all) continue;
    for (const Token& token : item.tokens) {
      if (const auto found = token.is_name() ? known.find(lowercase(token.value)) : known.end();
          found != known.end())
        merge(read, found->second);
    }
    for (auto& [value, curbs] : read) {
      if (item.is_computed && !known[""].contains(value) && is_secret(value))
        curbs.merge(curbs_of(world, place, Curb::Kind::Expression, item.tokens));
    }
    merge(item.is_given ? given[has_other_names ? "" : item.name] : known[item.name], read, !item.is_given);
  }

  Curbs conditions;
  for (const Tokens& condition : parts.conditions) {
    // A branch that is added need not have it.
    for (Curb curb : curbs_of(world, place, Curb::Kind::Condition, condition)) {
      curb.text.append(parts.unions, ' ');
      conditions.insert(std::move(curb));
    }
  }
  for (auto& [name, values] : given) {
    for (auto& [value, curbs] : values) curbs.insert(conditions.begin(), conditions.end());
  }
  return given;
}

Curbs Sight::curbs_of(World world, Place owner, Curb::Kind kind, const Tokens& tokens) {
  Curbs curbs{{owner, kind, text_of(tokens)}};
  for (const ObjectId& name : Query(join(tokens, " ", &Token::source)).sources())
    add_definitions(world, name, kind, curbs);
  return curbs;
}

/// A curb is another one once any function or view that it consults has other SQL.
void Sight::add_definitions(World world, const ObjectId& name, Curb::Kind kind, Curbs& curbs) {
  const auto first = worlds.find(world, name);
  std::set<Place> seen;
  for (std::vector<Place> left(first ? 1 : 0, first.value_or(0)); !left.empty();) {
    const Place place = left.back();
    left.pop_back();
    const Observed* object = worlds.object(world, place);
    if (object == nullptr || definition_of(*object) == nullptr || !seen.insert(place).second) continue;
    const auto* function = object->as<Function>();
    const auto name_of = [](const Field& parameter) { return parameter.name.key(); };
    curbs.insert({place, kind,
                  (function == nullptr ? "" : join(function->parameters, ",", name_of)) +
                      short_hash(text_of(query_tokens(*definition_of(*object))))});
    std::ranges::copy(worlds.sources(world, place), std::back_inserter(left));
  }
}

/// The same however it is spaced and quoted, and after a rename of what it names.
std::string Sight::text_of(const Tokens& tokens) const {
  std::string text;
  for (const Token& token : tokens) {
    const bool is_tight = text.empty() || text.ends_with('(') || text.ends_with('.') || token.is(".") ||
                          token.is(")") || token.is(",");
    if (!is_tight && !(token.kind == Token::Kind::Symbol && has_text("<>=!|", text.substr(text.size() - 1))))
      text += ' ';
    if (token.is_name()) {
      text += backticked_if_needed(worlds.former_name(lowercase(token.value)));
    } else {
      text += token.kind == Token::Kind::String ? sql_literal(token.value) : token.value;
    }
  }
  return text;
}

}  // namespace delta_engine
