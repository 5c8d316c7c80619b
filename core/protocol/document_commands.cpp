#include "core/authoring/import.h"
#include "core/checks/check_declarations.h"
#include "core/checks/lint.h"
#include "core/documents/options_document.h"
#include "core/documents/shared_keys.h"
#include "core/documents/snapshot_document.h"
#include "core/plan/history/history.h"
#include "core/protocol/commands.h"
#include "core/protocol/run_request.h"
#include "core/report/render.h"
#include "core/report/report_json.h"
#include "core/run/rules.h"

namespace delta_engine::commands {
namespace {

void conclude(Json request, JsonWriter& json) {
  Report report = read_report(request["report"]);
  if (request["done"].text() == "true") mark_done(report);
  if (request["outcomes"].given()) delta_engine::conclude(report, read_outcomes(request["outcomes"]));
  write_report(json, report);
}

void render(Json request, JsonWriter& json) {
  constexpr std::string_view kFormats[] = {"summary", "diff", "text", "sql", "markdown", "brief", "outcome"};
  constexpr std::array kRenderers{render_summary,  render_diff,  render_text,   render_sql,
                                  render_markdown, render_brief, render_outcome};
  JsonReader reader(request, "options");
  const std::size_t format = reader.choice<std::size_t>(request["format"], kFormats, "format").value_or(0);
  RenderOptions options{.color = reader.flag(request["color"]).value_or(false),
                        .page_url = reader.text(request["page_url"]),
                        .limit = reader.count(request["limit"]),
                        .arguments = reader.text(request["arguments"])};
  for (const Json line : reader.list(request["target"])) {
    const Strings parts = reader.texts(line);
    if (parts.size() == 2) options.target.push_back(parts);
  }
  reader.finish();
  json.text(kRenderers[format](read_report(request["report"]), options));
}

void lint(Json request, JsonWriter& json) {
  const PlanOptions options = read_options(request["options"]);
  const LintContext context{options.elsewhere, texts_of(request, "variables")};
  const auto checked = [&](Json document) {
    Declarations declarations = read_declarations(document);
    check_declarations(declarations);
    check_catalogs(declarations, options);
    check_moments(declarations, request["now"].text());
    return declarations;
  };
  const Declarations declarations = checked(request["declarations"]);
  std::vector<LintFinding> findings = delta_engine::lint(declarations, request["config"], context);
  if (request["base"].given())
    keep_new_findings(findings, declarations,
                      delta_engine::lint(checked(request["base"]), request["config"], context));
  json.objects(findings, [&](const LintFinding& finding) {
    json.key("rule").text(finding.rule);
    json.key("level").text(name_in(kLintLevelNames, finding.level));
    json.key("table").text(finding.table);
    json.key("path").path(finding.path);
    json.key("message").text(finding.message);
  });
}

void import_snapshot(Json request, JsonWriter& json) {
  const Import imported =
      import_tables(read_snapshot(request["snapshot"]), Selection(texts_of(request, "select")),
                    read_object_reads(request).all);
  json.object([&] {
    write_declarations(json, imported.objects);
    json.key("skipped").objects(imported.skipped, [&](const SkippedTable& skipped) {
      json.key("table").text(skipped.table);
      json.key("reason").text(skipped.reason);
      json.key("failed").flag(skipped.failed);
    });
    json.key("left_out").objects(imported.left_out, [&](const Omission& omission) {
      json.key("table").text(omission.table);
      json.key("facts").texts(omission.facts);
    });
    json.key("platform_properties").texts(imported.platform_properties);
  });
}

void tidy(Json request, JsonWriter& json) { write_snapshot(json, read_snapshot(request["snapshot"])); }

void excerpt(Json request, JsonWriter& json) {
  Snapshot snapshot = read_snapshot(request["snapshot"]);
  Strings tables = texts_of(request, "tables");
  const std::set<std::string> wanted(tables.begin(), tables.end());
  // A plan must not make an empty table under the name that another had.
  for (const auto& [key, object] : snapshot.objects) {
    if (const auto* table = object.as<ObservedTable>(); table != nullptr && had_one_of(*table, wanted))
      tables.push_back(key);
  }
  snapshot.narrow_to(tables, texts_of(request, "schemas"), read_object_reads(request));
  write_snapshot(json, snapshot);
}

void suggest(Json request, JsonWriter& json) {
  const Strings known = texts_of(request, "known");
  const std::vector<std::string_view> words(known.begin(), known.end());
  json.text_or_null(closest(request["word"].text(), words).value_or(""));
}

void vocabulary(Json /*request*/, JsonWriter& json) {
  json.object([&] {
    json.key("table_keys").texts(kTableKeys);
    json.key("column_keys").texts(kColumnKeys);
    json.key("schema_keys").texts(kSchemaKeys);
    json.key("function_keys").texts(kFunctionKeys);
    json.key("view_keys").texts(kViewKeys);
    json.key("foreign_key_keys").texts(kForeignKeyKeys);
    json.key("identity_keys").texts(kIdentityKeys);
    json.key("scopes").texts(kScopeNames);
    json.key("hazards").texts(kHazardNames);
    json.key("rules").texts(rule_names());
    json.key("lint_rules").texts(kLintRuleNames);
  });
}

}  // namespace

Commands document_commands() {
  return {{"conclude", conclude}, {"render", render},   {"lint", lint},       {"import", import_snapshot},
          {"tidy", tidy},         {"excerpt", excerpt}, {"suggest", suggest}, {"vocabulary", vocabulary}};
}

}  // namespace delta_engine::commands
