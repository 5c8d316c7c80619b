import { loadCore } from "../../wasm/boundary/core.js";
import type { SavedPlan, Snapshot, Target } from "../../wasm/boundary/documents.js";
import { ConfigurationError } from "../../wasm/boundary/errors.js";
import { checkOptions, type OptionTable, ofType, wholeNumber } from "../../wasm/boundary/options.js";
import { EXTRAS, type Extra } from "../../wasm/boundary/protocol.js";
import { asDeclarations, type Tables } from "../../wasm/plan.js";
import type { Report } from "../../wasm/report.js";
import type { Backend, EmbeddedCatalog } from "./backend.js";
import { BackendRunner } from "./backend-runner.js";
import { EmbeddedRunner } from "./embedded-runner.js";
import type { LedgerOptions } from "./ledger.js";
import {
  APPLY_OPTIONS,
  type ApplyOptions,
  PREVIEW_OPTIONS,
  type Preview,
  type PreviewOptions,
  RUN_OPTIONS,
  type RunOptions,
  runControl,
  SYNC_OPTIONS,
  type SyncOptions,
} from "./options.js";
import { snapshotRead } from "./reads.js";
import { exactly, review } from "./review.js";
import { Run } from "./run.js";
import type { Job } from "./runner.js";
import { takingTurns } from "./turns.js";

/** What to read. The parts add up. */
export interface SnapshotSelection {
  /** All that a plan of these tables reads. */
  declarations?: Tables | undefined;
  /** `catalog.schema.table` */
  tables?: readonly string[] | undefined;
  /** `catalog.schema`, or `catalog.*` for a whole catalog. */
  schemas?: readonly string[] | undefined;
  /** What to read of those besides tables. */
  with?: readonly Extra[] | undefined;
}

export interface Engine {
  /** What saved plans are bound to. */
  readonly target: Target;
  /** Reads, plans and applies. Rejects with `SyncFailedError` if a table fails, unless it is a dry run. */
  sync(tables: Tables, options?: SyncOptions): Promise<Report>;
  /** A dry run that also gives the plan as a document to store, review and `apply`. */
  plan(tables: Tables, options?: PreviewOptions): Promise<Preview>;
  /** Runs exactly the saved statements, or rejects with `PlanRefusedError` and runs nothing. */
  apply(saved: SavedPlan, options?: ApplyOptions): Promise<Report>;
  snapshot(selection: SnapshotSelection, options?: RunOptions): Promise<Snapshot>;
}

export interface EngineOptions {
  /** A name for the catalog, such as `prod`. A plan saved under one name is refused under another. */
  targetName?: string | undefined;
  /** Makes the applies of all engines take turns, and records them. An embedded catalog has no use for it. */
  ledger?: LedgerOptions | undefined;
}

const NAMES = { wanted: "a list of names", fits: Array.isArray };
const SELECTION: OptionTable<SnapshotSelection> = {
  declarations: "checked by the core",
  tables: NAMES,
  schemas: NAMES,
  with: {
    wanted: `a list of ${EXTRAS.join(", ")}`,
    fits: (value) => Array.isArray(value) && value.every((word) => EXTRAS.includes(word)),
  },
};

const LEDGER: OptionTable<LedgerOptions> = {
  table: ofType("string"),
  lockSeconds: wholeNumber(4),
  ciRun: ofType("string"),
};

export async function createEngine(
  catalog: Backend | EmbeddedCatalog,
  { targetName, ledger }: EngineOptions = {},
): Promise<Engine> {
  const has = (...methods: string[]) => methods.every((name) => typeof Object(catalog)[name] === "function");
  const isBackend = has("read", "execute");
  if (!isBackend && !has("snapshot", "update")) {
    throw new ConfigurationError(
      "createEngine needs databricks(…), localCatalog(…), memoryCatalog(…) or a backend with read and execute.",
    );
  }
  const target = { ...(catalog.target ?? { kind: "custom" }), ...(targetName && { name: targetName }) };
  const loaded = await loadCore();
  if (ledger) checkOptions(loaded, { ...ledger, table: ledger.table ?? null }, LEDGER);

  async function begin<Given extends RunOptions>(
    options: Given,
    known: OptionTable<Given>,
    commit?: unknown,
  ) {
    // Asked for on each run, because a core that ran out of memory is replaced.
    const core = await loadCore();
    checkOptions(core, options, known);
    const control = runControl({ ...options, ...(typeof commit === "string" && commit && { commit }) });
    const runner = isBackend
      ? new BackendRunner(core, catalog as Backend, control, ledger)
      : new EmbeddedRunner(core, catalog as EmbeddedCatalog, control);
    return new Run(core, runner, control);
  }

  const inTurn = takingTurns();
  const carryOut = (run: Run, job: Job, { signal }: RunOptions) => inTurn(() => run.carryOut(job), signal);

  return {
    target,
    async sync(tables, options = {}) {
      const run = await begin(options, SYNC_OPTIONS);
      const job = run.planning(tables, options, options.dryRun);
      if (options.dryRun) return run.report(await run.plan(job));
      if (options.offline)
        throw new ConfigurationError("An offline plan is only a preview. Pass dryRun: true.");
      if (!options.confirm) return carryOut(run, job, options);
      const planned = await run.plan(job);
      const preview = run.preview(planned, target);
      return (await options.confirm(preview)) === true
        ? carryOut(run, exactly(run.core, planned), options)
        : preview.report;
    },
    async plan(tables, options = {}) {
      const run = await begin(options, PREVIEW_OPTIONS);
      return run.preview(await run.plan(run.planning(tables, options, true)), target);
    },
    async apply(saved, options = {}) {
      const run = await begin(options, APPLY_OPTIONS, saved?.commit);
      const job = review(run.core, saved, target);
      return options.dryRun ? run.report(await run.plan(job)) : carryOut(run, job, options);
    },
    async snapshot(selection, options = {}) {
      const { core, runner } = await begin(options, RUN_OPTIONS);
      checkOptions(core, selection, SELECTION);
      const { declarations, tables = [], schemas = [] } = selection;
      const declared = declarations && core.call("reads", { declarations: asDeclarations(declarations) });
      const found = await runner.read(
        snapshotRead(core, {
          ...declared,
          tables: [...tables, ...(declared?.tables ?? [])],
          schemas,
          ...(selection.with && { with: selection.with }),
        }),
      );
      // A snapshot has no report in which to say that it is incomplete.
      options.signal?.throwIfAborted();
      return core.call("tidy", { snapshot: { taken_at: new Date().toISOString(), ...found } });
    },
  };
}
