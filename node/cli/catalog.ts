// Which catalog a command works on: a flag's, else the target's, else Databricks.
import { resolve } from "node:path";
import type { Snapshot, Target } from "../../wasm/boundary/documents.js";
import { ConfigurationError } from "../../wasm/boundary/errors.js";
import type { SqlSession } from "../backends/sql/session.js";
import type { Backend, EmbeddedCatalog } from "../engine/backend.js";
import { createEngine } from "../engine/engine.js";
import { Ledger } from "../engine/ledger.js";
import type { RunOptions } from "../engine/options.js";
import { CommandError, UsageError } from "./exit.js";
import { catchInterrupts } from "./interrupt.js";
import { Progress } from "./progress.js";
import type { Project } from "./project.js";
import { note } from "./terminal.js";
import { workspaceOf } from "./workspace.js";

/** The file that stands in for Databricks, or else the server and its options. */
export function sourceOf({ config, options }: Project) {
  const { profile, timeout: timeoutSeconds } = options;
  const refuseProfile = (isFor: string, target: string) => {
    if (profile === undefined) return;
    throw new UsageError(
      `--profile is for ${isFor}, but the target "${config.target}" is ${target}. Choose another --target.`,
    );
  };
  for (const { snapshot, local } of options.spark === undefined ? [options, config] : []) {
    const path = snapshot ?? local;
    if (path === undefined) continue;
    refuseProfile("Databricks", `the file ${path}`);
    return { path, isSnapshot: snapshot !== undefined };
  }
  const url = options.spark ?? config.spark;
  if (url !== undefined) {
    refuseProfile("a SQL warehouse", "a Spark server");
    return { spark: { url, timeoutSeconds } };
  }
  return { workspace: workspaceOf(config.bundle?.connection ?? config, options) };
}

/** A snapshot that stands in for the catalog. */
export const fixedCatalog = (target: Target, contents: Snapshot): EmbeddedCatalog => ({
  target,
  snapshot: async () => contents,
  update: () => Promise.reject(new CommandError("A snapshot is never written.")),
});

export async function openCatalog(project: Project): Promise<Backend | EmbeddedCatalog> {
  const { path, isSnapshot } = sourceOf(project);
  if (isSnapshot) {
    const snapshot = project.readJson<Snapshot>(path, "snapshot", "snapshot");
    return fixedCatalog({ kind: "snapshot", address: resolve(path) }, snapshot);
  }
  if (path !== undefined) {
    project.expectJson(path, "local catalog", "snapshot");
    return (await import("../backends/local/file.js")).localCatalog(path);
  }
  return (await import("../backends/sql/backend.js")).sqlBackend(await openSession(project));
}

export async function openSession(project: Project): Promise<SqlSession> {
  const { path, spark, workspace } = sourceOf(project);
  if (path !== undefined)
    throw new CommandError(
      `The target "${project.config.target}" is the file ${path}, which runs no SQL. Choose another --target.`,
    );
  if (spark) return new (await import("../backends/spark/session.js")).SparkSession(spark);
  const { openWarehouse } = await import("../backends/databricks/index.js");
  try {
    return openWarehouse(workspace);
  } catch (error) {
    if (!(error instanceof ConfigurationError)) throw error;
    const advice =
      "delta-engine doctor checks the connection. To work without a workspace, pass --local FILE.";
    throw new CommandError(`${error.message}\n${advice}`);
  }
}

export async function connect(project: Project, catalog?: Backend | EmbeddedCatalog) {
  const { config, options } = project;
  const engine = await createEngine(catalog ?? (await openCatalog(project)), {
    targetName: config.target,
    ledger: config.ledger && { ...config.ledger, ciRun: (await import("./commit.js")).ciRun() },
  });
  const progress = new Progress();
  // A file is done before anyone could read its progress.
  const shown = ["databricks", "spark"].includes(engine.target.kind) && !options.quiet;
  return {
    engine,
    progress,
    /** Runs a call of the engine with progress shown and Ctrl-C caught. */
    async run<Result>(call: (options: RunOptions) => Promise<Result>): Promise<Result> {
      const onNotice = (message: string) => progress.notice(message);
      const { signal, release } = catchInterrupts(onNotice);
      try {
        return await call({
          signal,
          onNotice,
          concurrency: options.concurrency,
          onProgress: shown ? (step) => progress.step(step) : undefined,
        });
      } finally {
        release();
        progress.clear();
      }
    },
  };
}

export async function openLedger(project: Project): Promise<Ledger> {
  const { ledger, file = "delta-engine.yaml" } = project.config;
  if (!ledger)
    throw new CommandError(
      `This target has no ledger. Add this line to it in ${file}, with a name of your own: ledger: main.ops.delta_engine`,
    );
  const catalog = await openCatalog(project);
  if (!("execute" in catalog))
    throw new CommandError("This target is a file, which keeps no ledger. Choose another --target.");
  return new Ledger(project.core, catalog, ledger, { onNotice: (message) => void note(message) });
}
