import type { Preview } from "../../engine/options.js";
import { connect, readOnlyCatalog } from "../catalog.js";
import { EXIT, UsageError } from "../exit.js";
import type { PlanOptions } from "../options.js";
import { checkOutputs } from "../outputs.js";
import { inProject, type Project } from "../project.js";
import { describePatterns, type Heading, heading, renderReport } from "../report-output.js";
import { note, print, toJson } from "../terminal.js";

interface Planned {
  preview: Preview;
  heading: Heading;
}

export function run(options: PlanOptions, patterns: string[]): Promise<number> {
  if (options.offline && !options.base) {
    throw new UsageError("--offline needs --base GIT_REF, whose declarations stand in for the catalog.");
  }
  if (options.plan && patterns.length > 0) throw new UsageError("Give declarations or --plan, not both.");

  const need = options.plan ? "no config" : options.offline ? "any target" : "target";
  return inProject(options, need, async (project) => {
    const { preview, heading } = options.plan
      ? await reopen(project, options, options.plan)
      : await planAfresh(project, options, patterns);
    const { report } = preview;
    await print(
      renderReport(project.core, report, { format: options.format, heading, pageUrl: options.pageUrl }),
    );
    // A script has no place for them, and a failed table must not pass for one with nothing to do.
    if (options.format === "sql" && report.hasFailures) await note(report.render());
    await writeFiles(preview, options);

    if (report.hasFailures || (report.hasChanges && options.failOnChanges)) return EXIT.failed;
    return report.hasChanges && options.detailedExitcode ? EXIT.changes : EXIT.ok;
  });
}

async function reopen(project: Project, options: PlanOptions, path: string): Promise<Planned> {
  const { heading, ...preview } = (await import("../saved-plan.js")).openSavedPlan(project, path);
  checkOutputs({ page: options.html }, project.inputs);
  return { preview, heading };
}

async function planAfresh(project: Project, options: PlanOptions, patterns: string[]): Promise<Planned> {
  const { offline, unmanaged, out, html } = options;
  const settings = project.settings(options);
  const { declarations, files, base } = options.base
    ? await project.change(patterns, options.base)
    : { ...(await project.declarations(patterns)), base: undefined };
  checkOutputs({ plan: out, page: html }, project.inputs);

  const assumed =
    offline && base ? readOnlyCatalog({ kind: "offline" }, project.core.call("assume", { base })) : undefined;
  const commit = out || html ? (await import("../commit.js")).commitOf(files) : undefined;
  const { engine, run } = await connect(project, options, assumed);
  const preview = await run((control) =>
    engine.plan(declarations, { ...settings, ...control, base, offline, unmanaged, commit }),
  );
  const declared = describePatterns(project.patterns(patterns));
  return { preview, heading: heading(engine.target, { declarations: declared, base: options.base }) };
}

async function writeFiles(preview: Preview, { out, html }: PlanOptions): Promise<void> {
  if (out) {
    const { writeAtomically } = await import("../../files/atomic-write.js");
    await writeAtomically(out, `${toJson(preview.saved)}\n`);
    await note(`Saved the plan to ${out}`);
  }
  if (html) {
    const { writePage } = await import("../page.js");
    await writePage(html, { plan: preview.saved, report: preview.report.toJSON() });
  }
}
