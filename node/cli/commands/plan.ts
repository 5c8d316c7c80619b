import type { SavedPlan } from "../../../wasm/boundary/documents.js";
import { UNREAD_FILES } from "../../../wasm/plan.js";
import type { Report } from "../../../wasm/report.js";
import { jsonFileText } from "../../files/json-file.js";
import { connect, fixedCatalog, openCatalog } from "../catalog.js";
import { EXIT, UsageError } from "../exit.js";
import type { Options } from "../options.js";
import { checkOutputs, type Inputs } from "../outputs.js";
import { inProject, type Project, type Sides } from "../project.js";
import { describePatterns, heading, refuseSecretsIn, renderReport } from "../report-output.js";
import { note, print } from "../terminal.js";

type Switch = "changed" | "quick" | "impact" | "offline" | "unmanaged" | "probe";
type PlanOptions = Options & { [Name in Switch | "failOnChanges" | "detailedExitcode"]?: boolean };

export function run(options: PlanOptions): Promise<number> {
  if (options.offline && !options.base) {
    throw new UsageError("--offline needs --base GIT_REF, whose declarations stand in for the catalog.");
  }
  if (options.changed && !options.base)
    throw new UsageError("--changed needs --base GIT_REF, to compare the declarations with.");
  if (options.plan && options.patterns.length > 0)
    throw new UsageError("Give declarations or --plan, not both.");

  const need = options.plan ? "no config" : options.offline ? "any target" : "target";
  let inputs: Inputs = {};
  return inProject(options, need, async (project) => {
    inputs = project.inputs;
    const { report, saved, heading } = options.plan
      ? await reopen(project, options.plan)
      : await planAfresh(project, options);
    await print(renderReport(project, report, heading));
    // A script has no place for them, and a failed table must not pass for one with nothing to do.
    if (options.format === "sql" && report.hasFailures) await note(report.render());
    if (saved) await writeFiles(saved, report, options);

    if (report.hasFailures || (report.hasChanges && options.failOnChanges)) return EXIT.failed;
    return report.hasChanges && options.detailedExitcode ? EXIT.changes : EXIT.ok;
  }).catch(async (error: unknown) => {
    if (options.html)
      await (await import("../page.js")).writeStopPage(options.html, "no plan", error, inputs);
    throw error;
  });
}

async function reopen(project: Project, path: string) {
  const opened = (await import("../saved-plan.js")).openSavedPlan(project, path);
  checkOutputs({ page: project.options.html }, project.inputs);
  return opened;
}

async function planAfresh(project: Project, options: PlanOptions) {
  const { base, changed, offline, unmanaged, select } = options;
  // Each of those asks about the unchanged declarations too.
  const some = base && changed && !offline && !unmanaged && !select && (await project.changedSides(base));
  if (some) {
    const { isExact, ...planned } = await planSides(project, options, some);
    if (isExact) return planned;
  }
  return planSides(project, options, await project.sides());
}

async function planSides(project: Project, options: PlanOptions, sides: Sides) {
  const { offline, unmanaged, probe, quick, impact, out, html } = options;
  const settings = project.settings();
  const { declarations, originOf, files, base, retargeted, written, part } = sides;
  const unread = part?.unread ?? [];
  const changed = options.changed && !retargeted;
  if (options.changed && retargeted)
    await note("The target is new, or its connection or skip list has changed, so every object is planned.");
  checkOutputs({ plan: out, page: html }, project.inputs);

  const catalog =
    offline && base
      ? fixedCatalog({ kind: "offline" }, project.core.call("assume", { base }))
      : await openCatalog(project);
  const environment = project.environment({ declarations, originOf });
  const request = { ...settings, ...environment, base, offline, unmanaged, probe, changed, quick, impact };
  const about = heading(
    { ...catalog.target, name: project.config.target },
    { declarations: describePatterns(project.patterns()), base: options.base },
  );

  const saving = Boolean(out || html);
  const commit = saving ? (await import("../commit.js")).commitOf([...files, ...unread]) : undefined;
  const { engine, run } = await connect(project, catalog);
  const count = unread.length > 0 ? { [UNREAD_FILES]: unread.length } : {};
  const preview = await run((control) =>
    engine.plan(declarations, { ...request, ...count, ...control, commit }),
  );
  const saved = saving ? { ...preview.saved, written: written() } : undefined;
  return { report: preview.report, saved, heading: about, isExact: part?.suffice(preview.saved) };
}

async function writeFiles(saved: SavedPlan, report: Report, { out, html }: PlanOptions): Promise<void> {
  if (out) {
    refuseSecretsIn(report, "A saved plan");
    const { writeAtomically } = await import("../../files/atomic-write.js");
    await writeAtomically(out, jsonFileText(saved, out, "saved plan"));
    await note(`Saved the plan to ${out}`);
  }
  if (html) await (await import("../page.js")).writePage(html, { plan: saved, report: report.toJSON() });
}
