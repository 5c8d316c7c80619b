#include "core/checks/lint.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>

#include "core/checks/check_declarations.h"
#include "core/checks/environment.h"
#include "core/checks/platform_limits.h"
#include "core/checks/property_conflicts.h"
#include "core/json/reader.h"
#include "core/model/properties.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

enum class Naming : std::uint8_t { Snake, Camel, Pascal, UpperSnake };
constexpr std::string_view kNamingNames[] = {"snake_case", "camelCase", "PascalCase", "UPPER_SNAKE_CASE"};

/// The config, or one of its overrides. What it leaves out stays as an earlier layer has it.
struct LintLayer {
  Selection tables;
  std::array<std::optional<LintLevel>, std::size(kLintRuleNames)> levels;
  std::optional<Naming> naming;
  std::optional<Strings> table_names;
  std::optional<Strings> required_tags, masked_tags;
  const LintContext* context = nullptr;

  void take_from(const LintLayer& later) {
    for (std::size_t rule = 0; rule < levels.size(); ++rule) {
      if (later.levels[rule]) levels[rule] = later.levels[rule];
    }
    if (later.naming) naming = later.naming;
    if (later.table_names) table_names = later.table_names;
    if (later.required_tags) required_tags = later.required_tags;
    if (later.masked_tags) masked_tags = later.masked_tags;
  }
};

void read_layers(JsonReader& reader, Json config, std::vector<LintLayer>& layers) {
  constexpr std::string_view kKeys[] = {"tables",        "rules",       "naming",   "table_names",
                                        "required_tags", "masked_tags", "overrides"};
  const auto [tables, rules, naming, table_names, required_tags, masked_tags, overrides] =
      reader.members(config, kKeys, layers.empty() ? 0 : 1);
  LintLayer layer{.tables = Selection(reader.texts(tables)),
                  .naming = reader.choice<Naming>(naming, kNamingNames, "naming")};
  const auto levels = reader.members(rules, kLintRuleNames);
  for (std::size_t rule = 0; rule < levels.size(); ++rule)
    layer.levels[rule] = reader.choice<LintLevel>(levels[rule], kLintLevelNames, "level");
  if (table_names.given()) layer.table_names = reader.texts(table_names);
  if (required_tags.given()) layer.required_tags = reader.texts(required_tags);
  if (masked_tags.given()) layer.masked_tags = reader.texts(masked_tags);
  layers.push_back(std::move(layer));
  for (const Json entry : reader.list(overrides)) read_layers(reader, entry, layers);
}

bool follows(std::string_view name, Naming naming) {
  const bool has_underscores = naming == Naming::Snake || naming == Naming::UpperSnake;
  const auto allowed = [&](unsigned char byte) {
    const bool letter = byte >= 0x80 || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
    return letter || is_digit(static_cast<char>(byte)) || (has_underscores && byte == '_');
  };
  if (name.empty() || !std::ranges::all_of(name, allowed)) return false;
  if (naming == Naming::Snake) return lowercase(name) == name;
  if (naming == Naming::UpperSnake) return ascii_uppercase(name) == name;
  std::size_t first_length = 0;
  next_code_point(name, first_length);
  const std::string_view first = name.substr(0, first_length);
  return (lowercase(first) == first) == (naming == Naming::Camel);
}

Faults table_comment(const DesiredTable& table, const LintLayer& /*settings*/) {
  if (!is_blank(table.comment) || table.is_partial) return {};
  return {{{"name"}, "The table has no comment. Say what a row of it is."}};
}

Faults column_comment(const DesiredTable& table, const LintLayer& /*settings*/) {
  Faults faults;
  for (const Column& column : table.columns) {
    if (!is_blank(column.comment) || table.is_partial) continue;
    faults.push_back(
        {column_place(table, column, "name"),
         fmt::format("Column {} has no comment. Say what it holds.", in_quotes(column.name.text()))});
  }
  return faults;
}

Faults primary_key(const DesiredTable& table, const LintLayer& /*settings*/) {
  if (table.primary_key || table.is_partial) return {};
  return {{{"name"}, "The table has no primary key. Declare primary_key."}};
}

Faults naming_convention(const DesiredTable& table, const LintLayer& settings) {
  Faults faults;
  if (!follows(table.name.own, Naming::Snake)) {
    faults.push_back({{"name"},
                      fmt::format("The table's name {} is not snake_case. Use letters, digits and _.",
                                  in_quotes(table.name.own))});
  } else if (settings.table_names && !Selection(*settings.table_names).holds(table.name)) {
    faults.push_back({{"name"},
                      fmt::format("The table's name {} matches none of {}. Rename it.",
                                  in_quotes(table.name.own), join(*settings.table_names, ", ", in_quotes))});
  }
  const Naming naming = settings.naming.value_or(Naming::Snake);
  for (const Column& column : table.columns) {
    if (follows(column.name.text(), naming)) continue;
    faults.push_back({column_place(table, column, "name"),
                      fmt::format("Column {} is not {}. Rename it, with renamed_from if it exists.",
                                  in_quotes(column.name.text()), name_in(kNamingNames, naming))});
  }
  return faults;
}

Faults required_tag(const DesiredTable& table, const LintLayer& settings) {
  Faults faults;
  for (const std::string& key : settings.required_tags.value_or(Strings())) {
    if (!table.tags.has(key))
      faults.push_back(
          {{"name"}, fmt::format("The table lacks the tag {}. Add it under tags.", in_quotes(key))});
  }
  return faults;
}

Faults required_mask(const DesiredTable& table, const LintLayer& settings) {
  Faults faults;
  if (!settings.masked_tags) return faults;
  for (const Column& column : table.columns) {
    const auto tag = std::ranges::find_if(column.tags, [&](const TextMap::Entry& each) {
      return contains(*settings.masked_tags, each.key) ||
             contains(*settings.masked_tags, each.key + "=" + each.value);
    });
    if (column.mask || column.ignores_mask || tag == column.tags.end()) continue;
    faults.push_back({column_place(table, column, "name"),
                      fmt::format("Column {} has the tag {} and no mask. Declare its mask.",
                                  in_quotes(column.name.text()), in_quotes(tag->key))});
  }
  return faults;
}

Faults platform_limit(const Desired& object, const LintLayer& /*settings*/) {
  Faults faults = broken_limits(object, {});
  if (object.as<Table>() == nullptr || object->scope != Scope::Full) return faults;
  const auto& table = object.get<DesiredTable>();
  // As Delta would create it.
  Table created = table;
  for (const auto& [key, value] : needed_by_iceberg(table.properties)) {
    if (!table.properties.has(key) && !contains(table.absent_properties, key))
      created.properties.set(key, value);
  }
  for (const auto find : {property_conflicts, retention_and_clustering_conflicts}) {
    for (PropertyConflict& conflict : find(created)) {
      faults.push_back(
          {table.properties.has(conflict.key) ? JsonPath{"properties", conflict.key} : JsonPath{"properties"},
           std::move(conflict.message)});
    }
  }
  return faults;
}

Faults doubtful_tags(const Desired& object) {
  const Relation& table = relation_of(object);
  Faults faults;
  const auto check = [&](const TextMap::Entry& tag, const JsonPath& place) {
    if (std::string doubt = tag_key_doubt(tag.key); !doubt.empty())
      faults.push_back({below(place, {tag.key}), std::move(doubt)});
  };
  for (const auto& tag : object->tags) check(tag, {"tags"});
  for (const Column& column : table.columns) {
    for (const auto& tag : column.tags) check(tag, column_place(table, column, "tags"));
  }
  return faults;
}

Faults other_environment(const Desired& object, const LintLayer& settings) {
  const auto trespass = trespass_of(object->name, settings.context->elsewhere);
  return trespass ? Faults{{{trespass->key}, trespass->message}} : Faults();
}

Faults variable_in_text(const Desired& object, const LintLayer& settings) {
  Faults faults;
  const auto check = [&](std::string_view text, const JsonPath& place) {
    if (!has_text(text, "${")) return;
    for (const std::string& name : settings.context->variables) {
      if (!has_text(text, "${" + name + "}")) continue;
      faults.push_back(
          {place, fmt::format("${{{}}} stays text here: variables are not filled in comments, tags or "
                              "properties. To set a tag or property for one target, use its overrides.",
                              name)});
    }
  };
  const auto check_each = [&](const TextMap& map, const JsonPath& place) {
    for (const auto& [key, value] : map) check(fmt::format("{} {}", key, value), below(place, {key}));
  };
  check(object->comment, {"comment"});
  check_each(object->tags, {"tags"});
  if (const auto* own = object.as<Table>()) check_each(own->properties, {"properties"});
  const Relation& table = relation_of(object);
  for (const Column& column : table.columns) {
    check(column.comment, column_place(table, column, "comment"));
    check_each(column.tags, column_place(table, column, "tags"));
  }
  return faults;
}

template <auto find>
Faults of_tables(const Desired& object, const LintLayer& settings) {
  const auto* table = object.as<DesiredTable>();
  return table == nullptr || table->is_retired() ? Faults() : find(*table, settings);
}

struct LintRule {
  Faults (*find)(const Desired&, const LintLayer&);
  LintLevel usual_level;
  /// A table is not asked for what its scope cannot manage.
  Scope least_scope;
};

// In the order of kLintRuleNames.
constexpr LintRule kLintRules[] = {
    {of_tables<table_comment>, LintLevel::Warning, Scope::Annotations},
    {of_tables<column_comment>, LintLevel::Warning, Scope::Annotations},
    {of_tables<primary_key>, LintLevel::Warning, Scope::Metadata},
    {of_tables<naming_convention>, LintLevel::Warning, Scope::Full},
    {of_tables<required_tag>, LintLevel::Error, Scope::Tags},
    {platform_limit, LintLevel::Error, Scope::Tags},
    {other_environment, LintLevel::Warning, Scope::Tags},
    {of_tables<required_mask>, LintLevel::Error, Scope::Access},
    {variable_in_text, LintLevel::Warning, Scope::Tags},
};

void lint_object(const Desired& object, const std::vector<LintLayer>& layers, bool is_sound,
                 std::vector<LintFinding>& findings) {
  const DesiredObject& table = *object;
  LintLayer settings;
  settings.context = layers.front().context;
  for (const LintLayer& layer : layers) {
    if (layer.tables.holds(table.name)) settings.take_from(layer);
  }
  for (std::size_t index = 0; index < std::size(kLintRules); ++index) {
    const LintRule& rule = kLintRules[index];
    const LintLevel level = settings.levels[index].value_or(rule.usual_level);
    // Advice on a table that could not be read whole would be noise.
    if (level == LintLevel::Off || !includes(table.scope, rule.least_scope) ||
        (!is_sound && level != LintLevel::Error))
      continue;
    const auto report = [&](Faults faults, LintLevel at_level) {
      for (Fault& fault : faults) {
        findings.push_back({kLintRuleNames[index], at_level, table.name.full(),
                            table_place(table, fault.path), std::move(fault.message)});
      }
    };
    report(rule.find(object, settings), level);
    if (rule.find == platform_limit) report(doubtful_tags(object), LintLevel::Warning);
  }
}

}  // namespace

std::vector<LintFinding> lint(const Declarations& declarations, Json config, const LintContext& context) {
  JsonReader reader(config, "config");
  std::vector<LintLayer> layers;
  read_layers(reader, config, layers);
  reader.finish();
  layers.front().context = &context;

  Problems problems = declarations.problems;
  tidy_problems(problems);
  std::vector<LintFinding> findings;
  auto problem = problems.begin();
  const auto take_problems = [&](std::optional<EntryPlace> entry, const std::string& table) {
    const auto first = problem;
    for (; problem != problems.end() && entry_of(*problem) == entry; ++problem) {
      findings.push_back({"declaration", LintLevel::Error, table, problem->path, problem->message});
    }
    return problem != first;
  };
  take_problems(std::nullopt, "");
  for (const Desired& object : declarations.objects) {
    const auto own = static_cast<std::ptrdiff_t>(findings.size());
    const bool is_sound = !take_problems(EntryPlace(object->kind, object->index), object->name.full());
    const auto checked = static_cast<std::ptrdiff_t>(findings.size());
    lint_object(object, layers, is_sound, findings);
    // A type that is a plain mistake is an unknown type as well; once is enough.
    const auto repeats =
        std::remove_if(findings.begin() + checked, findings.end(), [&](const LintFinding& finding) {
          return std::any_of(findings.begin() + own, findings.begin() + checked,
                             [&](const LintFinding& first) { return first.path == finding.path; });
        });
    findings.erase(repeats, findings.end());
  }
  return findings;
}

void keep_new_findings(std::vector<LintFinding>& findings, const Declarations& declarations,
                       const std::vector<LintFinding>& of_base) {
  std::map<std::string, std::string> former_names;
  for (const Desired& object : declarations.objects)
    former_names[object->name.full()] = object->renamed_from.value_or(object->name).full();
  std::multiset<std::tuple<std::string_view, std::string, std::string>> known;
  for (const LintFinding& finding : of_base) known.emplace(finding.rule, finding.table, finding.message);
  std::erase_if(findings, [&](const LintFinding& finding) {
    return finding.rule != "declaration" &&
           (known.extract({finding.rule, finding.table, finding.message}) ||
            known.extract({finding.rule, former_names[finding.table], finding.message}));
  });
}

}  // namespace delta_engine
