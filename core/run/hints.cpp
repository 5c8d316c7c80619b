#include "core/run/hints.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/plan/rules/consent.h"
#include "core/text/suggestion.h"

namespace delta_engine {
namespace {

template <typename Any>
bool has_part(const Any& object, const Identifier& name) {
  const auto is_it = [&](const auto& entry) { return Identifier(entry.key) == name; };
  // A column's tag is `column.key`, and is gone once it has been removed.
  const auto owns_it = [&](const Column& column) {
    return name == column.name || name.key().starts_with(column.name.key() + ".");
  };
  const ObjectId& id = object->name;
  if (std::ranges::any_of(relation_of(object).columns, owns_it) || std::ranges::any_of(object->tags, is_it) ||
      contains(identifiers(Strings{id.catalog, id.own, id.full()}), name))
    return true;
  const auto* table = object.template as<Table>();
  return table != nullptr && (std::ranges::any_of(table->properties, is_it) ||
                              std::ranges::any_of(table->checks, is_it) || contains(key_names(*table), name));
}

/// Whether the table has dropped or renamed a column of this name.
bool had_column(const ManagedObject& object, const Identifier& name) {
  const auto frees_it = [&](const Hint& hint) { return Identifier(dotted(hint.freed())) == name; };
  return object.history && (std::ranges::any_of(object.history->hints, frees_it) ||
                            std::ranges::any_of(object.history->lacking, frees_it));
}

/// The line that would accept a refused hazard whose name is this one, or nearly.
std::string meant_acceptance(const Drift& drift, const std::vector<Hazard>& hazards, const Identifier& name) {
  for (const Hazard& hazard : hazards) {
    if (hazard.code == HazardCode::DataLoss || !drift.options.blocks(hazard.code) ||
        std::ranges::any_of(drift.desired.accepted,
                            [&](const Acceptance& yes) { return is_about(yes, hazard); }))
      continue;
    std::vector<std::string_view> names;
    for (const Identifier& known : hazard.names) names.emplace_back(known.text());
    if (const auto meant = closest(name.text(), names))
      return fmt::format("accept: {{ {}: [{}] }}", name_in(kHazardNames, hazard.code),
                         yaml_scalar(std::string(*meant)));
  }
  return {};
}

}  // namespace

Violations table_rename_must_be_taken_back(const ObjectId* renamed_to, const Snapshot& snapshot) {
  if (renamed_to == nullptr || snapshot.read(*renamed_to).absent()) return {};
  return {{renamed_to->full(),
           fmt::format(
               "This table was renamed to {0}, where its data is, so this would create an empty table. If "
               "the file is from an old branch, update it. Otherwise record any renamed_from that it has, "
               "and add this line, with the catalog written as the file writes it: renamed_from: {1}",
               renamed_to->full(), yaml_scalar(renamed_to->full()))}};
}

void question_new_tables(const Estate& estate, const Estate& base, Report& report) {
  const auto shape = [](const DesiredTable& table) {
    return table.name.catalog +
           join(table.columns, "", [](const Column& each) { return "\n" + each.name.key(); });
  };
  std::map<std::string, std::string> left;
  for (const ManagedObject& object : base.all()) {
    const std::string name = object.desired->name.full();
    if (object.table() != nullptr && std::ranges::binary_search(report.no_longer_managed, name))
      left.emplace(shape(*object.table()), name);
  }
  for (Place place = 0; place < report.objects.size(); ++place) {
    ObjectReport& table = report.objects[place];
    const auto was = base.place_of(estate[place].desired->name);
    if (estate[place].table() != nullptr && !estate[place].desired->is_retired() && was &&
        base[*was].desired->is_retired())
      table.warnings.emplace_back(
          "The base retires this table. A target that has had the drop gets an empty one, and any other "
          "keeps the old rows. Apply the base everywhere first, or undrop the table.");
    if (left.empty() || !table.creates || estate[place].table() == nullptr || table.failed()) continue;
    const DesiredTable& desired = *estate[place].table();
    const auto former = left.find(shape(desired));
    if (former == left.end() || desired.renamed_from || base.place_of(desired.name)) continue;
    table.warnings.push_back(fmt::format(
        "It is created empty, and has the columns of {}, which is no longer declared. If this is a "
        "rename, add this line, with the catalog written as the file writes it: renamed_from: {}",
        former->second, yaml_scalar(former->second)));
  }
}

void review_acceptances(const ManagedObject& object, const Drift& drift, ObjectReport& report) {
  for (const Acceptance& acceptance : drift.desired.accepted) {
    if (std::ranges::any_of(report.hazards,
                            [&](const Hazard& hazard) { return is_about(acceptance, hazard); }))
      continue;
    const Identifier name = name_in_listing(acceptance);
    const std::string entry =
        fmt::format("accept: {} for {}", name_in(kHazardNames, acceptance.code), acceptance.name.text());
    const bool is_about_access =
        acceptance.code <= HazardCode::OtherEnvironment || is_of_grants_or_owner(acceptance.code);
    if (const std::string meant = meant_acceptance(drift, report.hazards, name); !meant.empty()) {
      report.warnings.push_back(fmt::format("{} matches no change. Did you mean {}?", entry, meant));
    } else if (is_about_access || has_part(object.desired, name) || has_part(*object.settled(), name) ||
               had_column(object, name)) {
      if (!contains(report.spent_hints, entry)) report.spent_hints.push_back(entry);
    } else {
      report.warnings.push_back(entry +
                                " names nothing in the declared or live table. Check the spelling, or "
                                "remove it once every environment has had its change.");
    }
  }
}

void review_hints(const TableDrift& drift, const ManagedObject& object, ObjectReport& report) {
  if (drift.options.stamp) return;
  if (!object.history) return;
  std::set<std::string> added;
  for (const AddColumn* add : drift.each<AddColumn>()) added.insert(path_key(add->path));
  const auto is_added = [&](const ColumnPath& path) { return added.contains(path_key(path)); };
  const HintEffects effects(drift);
  for (const Hint& hint : object.history->hints) {
    const bool is_inline = hint.entry == object.history->last_entry;
    const auto gives_it = [&](const Hint& earlier) {
      return earlier.entry < hint.entry && earlier.path == hint.freed();
    };
    const Relation& found = relation_of(*object.found());
    const bool lacks_both = !is_inline && hint.kind == HintKind::Rename && !hint.had() &&
                            found.field(hint.freed()) == nullptr && found.field(hint.path) == nullptr &&
                            std::ranges::none_of(object.history->hints, gives_it);
    if (hint.kind == HintKind::Rename &&
        (is_inline ? is_added(hint.path) : lacks_both && hint.path.size() == 1)) {
      report.warnings.push_back(
          fmt::format("The table has no {}, so {} renames nothing and {} is added empty. If it should hold "
                      "data, check the former name.",
                      in_quotes(dotted(hint.freed())), rename_hint(hint.path, Identifier(hint.text)),
                      in_quotes(dotted(hint.path))));
    } else if (is_inline && (hint.kind == HintKind::Accept
                                 ? hint.had()
                                 : (hint.had() && hint.kind == HintKind::Drop) || !effects.acts(hint))) {
      report.spent_hints.push_back(hint.display());
    }
    if (hint.kind == HintKind::Drop && hint.had() && is_added(hint.path))
      report.warnings.push_back(
          fmt::format("{} was dropped earlier, and comes back empty: adding it again brings no value back. "
                      "Time travel can "
                      "read the old values until the table is vacuumed.",
                      in_quotes(dotted(hint.path))));
  }
}

}  // namespace delta_engine
