#include <fmt/format.h>

#include <stdexcept>

#include "core/apply/progress.h"
#include "core/documents/impact_document.h"
#include "core/documents/shared_keys.h"
#include "core/documents/snapshot_document.h"
#include "core/protocol/commands.h"
#include "core/protocol/run_request.h"
#include "core/review/comparison.h"
#include "core/run/bearing.h"
#include "core/run/details.h"
#include "core/run/reads.h"
#include "core/run/rehearsal.h"

namespace delta_engine::commands {
namespace {

void write_side(JsonWriter& json, const std::optional<Side>& side) {
  if (!side) {
    json.null();
    return;
  }
  json.object([&] {
    json.key("name").text(side->name);
    json.key("value").text(side->value);
    json.key("details").texts(side->details);
  });
}

void write_objects(JsonWriter& json, const std::map<std::string, Extras>& objects) {
  if (objects.empty()) return;
  json.key("objects").objects(objects, [&](const auto& entry) {
    json.key("name").text(entry.first);
    write_set(json.key("with"), entry.second, kExtraNames);
  });
}

/// A later read of the tables in `asked`, over the plan's own snapshot.
Snapshot read_again(Json request, const Snapshot& earlier) {
  Snapshot fresh = read_snapshot(request["fresh"], "fresh");
  for (const std::string& name : texts_of(request, "asked")) {
    if (!fresh.looked_at(ObjectId::from_key(name)))
      fresh.errors[name] = {"NOT_COVERED", "The new read does not cover this table."};
  }
  fresh.earlier = &earlier;
  return fresh;
}

void reads(Json request, JsonWriter& json) {
  const Reads needed =
      needed_reads(read_input(request, nullptr),
                   request["of"].given() ? std::optional(texts_of(request, "of")) : std::nullopt);
  json.object([&] {
    json.key("tables").texts(needed.tables);
    json.key("schemas").texts(needed.schemas);
    write_objects(json, needed.objects.named);
    if (!needed.objects.all.empty()) write_set(json.key("with"), needed.objects.all, kExtraNames);
  });
}

void changed(Json request, JsonWriter& json) {
  RunInput input = read_input(request, nullptr);
  if (!input.base)
    throw InvalidInput({{"options", {"changed"}, "It needs a base to compare with. Give one."}});
  const Snapshot empty{.covers = {"*"}};
  const Estate now(std::move(input.objects), empty, PlanOptions());
  json.texts(changed_objects(now, *input.base, input.options.select, request["declarations"], request["base"])
                 .names);
}

Searches searches_in(Json request) {
  if (request["snapshot"].given()) {
    const Snapshot snapshot = read_snapshot(request["snapshot"]);
    Run run(read_input(request, &snapshot), snapshot);
    run.report.impact = read_impact_document(request["impact"]);
    return searches_for(run);
  }
  RunInput input = read_input(request, nullptr);
  std::size_t entries = 0;
  for (const Json list : request["base"]) entries += list.size();
  // An unsound entry can make another unsound, which then counts as new.
  if (!input.base || input.base->size() != entries) return {};
  const Snapshot empty{.covers = {"*"}};
  const Estate now(std::move(input.objects), empty, PlanOptions());
  return searches_for(
      changed_objects(now, *input.base, Selection(), request["declarations"], request["base"]), now,
      Estate(*input.base, empty, PlanOptions()), input.options.elsewhere);
}

void bearing(Json request, JsonWriter& json) {
  const Searches searches = searches_in(request);
  if (!searches) {
    json.null();
    return;
  }
  json.objects(*searches, [&](const Search& search) {
    json.key("name").text(search.name);
    json.optional("schema", search.schema);
    json.key("own").flag(search.is_own);
    json.optional("key", search.key);
  });
}

void details(Json request, JsonWriter& json) {
  const Snapshot snapshot = read_snapshot(request["snapshot"]);
  Details needed;
  if (request["declarations"].given()) {
    const RunInput input = read_input(request, nullptr);
    const Estate estate(input.objects, snapshot, input.options);
    DetailFinder finder(estate, needed);
    finder.add_facts();
    finder.add_objects();
    finder.add_descriptions();
    if (input.base) DetailFinder(Estate(*input.base, snapshot, input.options), needed).add_facts();
    if (request["fresh"].given()) {
      const Snapshot fresh = read_again(request, snapshot);
      const Estate now(input.objects, fresh, input.options);
      DetailFinder again(now, needed);
      again.add_facts();
      again.add_policies(false);
      again.add_rights();
      for (auto* names : {&needed.expressions, &needed.rely, &needed.properties, &needed.functions})
        std::erase_if(*names, [&](const std::string& name) { return !fresh.objects.contains(name); });
    } else {
      finder.add_policies(request["probe"].text() == "true");
      finder.add_rights();
      finder.add_vacancies();
    }
  } else {
    needed = possible_details(snapshot);
  }
  json.object([&] {
    json.key("expressions").texts(needed.expressions);
    json.key("rely").texts(needed.rely);
    json.key("properties").texts(needed.properties);
    if (!needed.described.empty() && !request["fresh"].given()) json.key("described").texts(needed.described);
    if (!needed.functions.empty()) json.key("functions").texts(needed.functions);
    if (!needed.principals.empty()) json.key("principals").texts(needed.principals);
    if (!needed.policies.empty()) json.key("policies").texts(needed.policies);
    json.optional("destinations", needed.destinations);
    if (!needed.rights.empty()) json.key("rights").texts(needed.rights);
    write_objects(json, needed.objects);
    if (needed.vacant.empty()) return;
    json.key("vacant").texts(needed.vacant);
    json.key("declared").texts(needed.declared);
  });
}

void progress(Json request, JsonWriter& json) {
  const Snapshot snapshot = read_snapshot(request["snapshot"]);
  const Snapshot fresh = read_again(request, snapshot);
  RunInput input = read_input(request, &snapshot);
  input.base.reset();

  const Run then(input, snapshot);
  const Run now(std::move(input), fresh);
  const std::vector<Progress> all = compare_runs(then, now, texts_of(request, "tables"));
  const Verdict verdict = judge_progress(all);
  json.object([&] {
    json.key("state").text(name_in(kProgressNames, verdict.state));
    json.key("lines").texts(verdict.lines);
    json.key("tables").objects(all, [&](const Progress& table) {
      json.key("table").text(table.table);
      json.key("state").text(name_in(kProgressNames, table.state));
      json.key("applied").count(table.applied);
      json.key("total").count(table.total);
      json.key("moved").texts(table.moved);
      json.key("remaining").texts(table.remaining);
      if (!table.upheld_claims.empty())
        json.key("upheld_claims").list(table.upheld_claims, [&](std::size_t at) { json.count(at); });
    });
  });
}

void project(Json request, JsonWriter& json) {
  const Snapshot snapshot = read_snapshot(request["snapshot"]);
  const Run run(read_input(request, &snapshot), snapshot);
  const Snapshot catalog = read_snapshot(request["onto"], "onto");
  try {
    auto changed = project_run(run.plans, run.work, catalog);
    for (const ObjectReport& object : run.report.objects) {
      if (object.creates && changed.contains(object.key()))
        changed.at(object.key())->created_at = request["now"].text();
    }
    write_changed_catalog(json, request["onto"], changed);
  } catch (const std::logic_error& error) {
    refuse_if_any({{"onto", {}, fmt::format("The catalog has moved: {}. Plan again.", error.what())}});
  }
}

void assume(Json request, JsonWriter& json) {
  write_snapshot(json, assume_catalog(sound_objects(request["base"])));
}

void compare(Json request, JsonWriter& json) {
  const Snapshot snapshot = read_snapshot(request["snapshot"]);
  RunInput input = read_input(request, &snapshot);
  input.options.select = Selection();
  const Estate estate(std::move(input.objects), snapshot, input.options);
  const auto place = estate.place_of(ObjectId::from_key(request["table"].text()));
  if (!place) throw InvalidInput({{"table", {}, in_quotes(request["table"].text()) + " is not declared."}});
  json.objects(compare_object(estate, estate[*place]), [&](const ComparedSection& section) {
    json.key("title").text(section.title);
    json.key("rows").objects(section.rows, [&](const ComparedRow& row) {
      json.key("depth").count(row.depth);
      write_side(json.key("before"), row.before);
      write_side(json.key("after"), row.after);
      json.key("status").text(row.status());
    });
  });
}

}  // namespace

Commands run_commands() {
  return {{"reads", reads},     {"changed", changed}, {"details", details}, {"progress", progress},
          {"project", project}, {"assume", assume},   {"compare", compare}, {"bearing", bearing}};
}

}  // namespace delta_engine::commands
