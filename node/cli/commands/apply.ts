import type { SavedPlan } from "../../../wasm/boundary/documents.js";
import { nounOf, type RunReport } from "../../../wasm/boundary/report-document.js";
import type { Report } from "../../../wasm/report.js";
import { PlanRefusedError, SyncFailedError } from "../../engine/errors.js";
import type { Preview, RunOptions } from "../../engine/options.js";
import { requireTarget } from "../../engine/review.js";
import { statementCounts } from "../../engine/runner.js";
import { connect, openCatalog, sourceOf } from "../catalog.js";
import { commitOf } from "../commit.js";
import { CommandError, EXIT, UsageError } from "../exit.js";
import { keepFirstRead } from "../first-read.js";
import type { Options } from "../options.js";
import { checkOutputs, type Inputs } from "../outputs.js";
import { inProject, type Project } from "../project.js";
import { ask, promptStream } from "../prompt.js";
import {
  argumentsOf,
  describePatterns,
  type Heading,
  heading,
  renderReport,
  shellWord,
} from "../report-output.js";
import { openSavedPlan } from "../saved-plan.js";
import { count, note, oneLine, print, write } from "../terminal.js";

export function run(options: Options): Promise<number> {
  if (options.plan && options.patterns.length > 0)
    throw new UsageError("Give declarations or --plan, not both.");
  let inputs: Inputs = { "the local catalog": options.local };
  let apply: Apply | undefined;
  return inProject(options, "target", async (project) => {
    inputs = project.inputs;
    refuseSnapshot(project);
    apply = new Apply(project);
    const report = await (options.plan ? apply.savedPlan(options.plan) : apply.declarations()).catch(
      (error: unknown) => {
        if (error instanceof PlanRefusedError)
          error.message += `\n  ${oneLine(nextCommand(error, project, apply?.plan))}`;
        return reportOf(error);
      },
    );
    await apply.finish(report);
    return report.hasFailures ? EXIT.failed : EXIT.ok;
  }).catch(async (error: unknown) => {
    const kind = apply?.hasBegun ? "broke off" : error instanceof PlanRefusedError ? "refused" : "not begun";
    if (options.html)
      await (await import("../page.js")).writeStopPage(options.html, kind, error, inputs, apply?.plan);
    throw error;
  });
}

/** A run in which a table failed still has a report. */
export function reportOf(error: unknown): Report {
  if (error instanceof SyncFailedError) return error.report;
  throw error;
}

export function refuseSnapshot(project: Project): void {
  if (sourceOf(project).isSnapshot) {
    throw new CommandError(
      `The target "${project.config.target}" is a snapshot, which is never written. Choose another --target.`,
    );
  }
}

/** What to paste after a refusal. */
function nextCommand({ reason }: PlanRefusedError, { config, options }: Project, saved?: SavedPlan): string {
  const file = options.plan && shellWord(options.plan);
  const madeFor = saved?.target.name;
  if (reason === "target" && madeFor && madeFor !== config.target && config.target)
    return `delta-engine apply --plan ${file} --target ${shellWord(madeFor)}`;
  const same = argumentsOf(options, config.target);
  return ["delta-engine plan", same, reason === "rows" && "--probe", file && `--out ${file}`]
    .filter(Boolean)
    .join(" ");
}

class Apply {
  /** Where to ask before applying, if anywhere. */
  readonly #prompt: NodeJS.WriteStream | undefined;
  #asked = false;
  #heading: Heading = [];
  /** For the page, once there is one that follows from its own documents. */
  plan: SavedPlan | undefined;
  /** Whether it has come as far as its first statement. */
  hasBegun = false;

  constructor(private readonly project: Project) {
    this.#prompt = project.options.yes ? undefined : promptStream();
  }

  async declarations(): Promise<Report> {
    const { project } = this;
    const { options } = project;
    const settings = project.settings();
    const { declarations, originOf, files, written } = await project.declarations();
    checkOutputs({ page: options.html }, project.inputs);
    const commit = commitOf(files);
    const { catalog, asFound } = keepFirstRead(await openCatalog(project));
    const { engine, run, progress } = await connect(project, catalog);
    this.#heading = heading(engine.target, { declarations: describePatterns(project.patterns()) });
    const request = { ...settings, ...project.environment({ declarations, originOf }), commit };
    const keepForPage = ({ saved }: Preview) => {
      if (options.html) this.plan = { ...saved, written: written() };
    };

    const report = await run((control) => {
      const confirm = async (preview: Preview) => {
        keepForPage(preview);
        progress.clear();
        await this.#confirm(preview.report, control);
        return true;
      };
      return engine.sync(declarations, {
        ...request,
        ...this.#watched(control),
        lockTimeoutSeconds: options.lockTimeout,
        confirm: this.#prompt && confirm,
      });
    }).catch(reportOf);
    // A confirmed plan runs whole or not at all, so the page must not get its plan by way of `confirm`.
    if (options.html && !this.plan) {
      const replay = await connect(project, asFound());
      keepForPage(await replay.engine.plan(declarations, request));
    }
    return report;
  }

  async savedPlan(path: string): Promise<Report> {
    const { project } = this;
    const { options } = project;
    // What is allowed was settled when the plan was made, but the target still says where changes may land.
    project.settings();
    const catalogs = project.config.targets?.own.catalogs;
    const { saved, heading, report: planned } = openSavedPlan(project, path);
    this.plan = saved;
    // Said here, because otherwise the first complaint would be that Databricks is not set up.
    if (sourceOf(project).workspace && ["local", "spark"].includes(saved.target.kind)) {
      throw new PlanRefusedError("target", [
        `made for: --${saved.target.kind} ${saved.target.address}`,
        "this is:  Databricks",
      ]);
    }
    if (!options.batch && saved.options.batch !== false) {
      throw new UsageError("--no-batch cannot change a saved plan's statements. Plan again with --no-batch.");
    }
    if (options.var) await note("--var has no effect here: a saved plan's names are filled in already.");
    checkOutputs({ page: options.html }, project.inputs);
    const { engine, run, progress } = await connect(project);
    // First, because the advice for a stray catalog would have the user widen the wrong target.
    requireTarget(saved, engine.target);
    if (catalogs)
      project.core.call("reads", {
        declarations: saved.declarations,
        options: { select: saved.options.select, catalogs },
      });
    this.#heading = heading;

    const report = await run(async (control) => {
      if (this.#prompt) {
        // Nobody should be asked about a plan that would be refused, or that is applied already.
        const current = await engine.apply(saved, { ...control, dryRun: true });
        progress.clear();
        await this.#confirm(current, control);
      }
      return engine.apply(saved, { ...this.#watched(control), lockTimeoutSeconds: options.lockTimeout });
    });
    if (planned.hasChanges && !report.hasChanges)
      await note("This plan is applied already. Nothing was run.");
    return report;
  }

  async finish(report: Report): Promise<void> {
    const { html } = this.project.options;
    const afterPlan = this.#asked && process.stdout.isTTY;
    await print(renderReport(this.project, report, this.#heading, { afterPlan }));
    if (html && this.plan) {
      await (await import("../page.js")).writePage(html, { plan: this.plan, report: report.toJSON() });
    }
  }

  #watched(control: RunOptions): RunOptions {
    return {
      ...control,
      onProgress: (step) => {
        this.hasBegun ||= step.phase === "apply";
        control.onProgress?.(step);
      },
    };
  }

  /** Shows the plan and asks, if there is a terminal and anything to run. Throws on a no. */
  async #confirm(report: Report, { signal }: RunOptions): Promise<void> {
    const stream = this.#prompt;
    if (!stream || statementCounts(report.toJSON()).size === 0 || signal?.aborted) return;

    const plan = renderReport(this.project, report, this.#heading, { format: "text", stream });
    await write(stream, `${plan.trimEnd()}\n\n`);
    this.#asked = true;
    if (!(await ask(stream, question(report.toJSON()), signal)))
      throw new CommandError("Not confirmed. Nothing was applied.");
    await write(stream, "\n");
  }
}

/** Repeats what matters most, because a long plan has scrolled it away. */
function question(report: RunReport): string {
  const { counts, highest_hazard } = report;
  const running = [...statementCounts(report)];
  const statements = running.reduce((sum, [, amount]) => sum + amount, 0);
  const catalogs = [...new Set(running.map(([name]) => oneLine(name.slice(0, name.indexOf(".")))))].sort();
  return [
    highest_hazard && `The worst hazard is ${highest_hazard}.`,
    counts.failed > 0 && `${count(counts.failed, `failed ${nounOf(report)}`)} will be skipped.`,
    `This changes the ${catalogs.length === 1 ? "catalog" : "catalogs"} ${catalogs.join(", ")}.`,
    `Run ${count(statements, "statement")} on ${count(running.length, nounOf(report))}?`,
  ]
    .filter(Boolean)
    .join(" ");
}
