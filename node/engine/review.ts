// The checks that stand between a saved plan and its statements.
import type { Core } from "../../wasm/boundary/core.js";
import type { SavedPlan, Snapshot, Target } from "../../wasm/boundary/documents.js";
import { entriesOf } from "../../wasm/boundary/report-document.js";
import { IndexedPlan } from "../../wasm/indexed-plan.js";
import { replayPlan } from "../../wasm/saved-plan.js";
import { failureLines, PlanRefusedError } from "./errors.js";
import { secondRead } from "./reads.js";
import { type Job, statementCounts } from "./runner.js";

/** Refuses a plan that is unfit in itself or for this target. */
export function review(core: Core, saved: SavedPlan, target: Target): Job {
  const { planned, mismatches } = replayPlan(core, saved);
  if (mismatches.length > 0) throw new PlanRefusedError("mismatch", mismatches);
  requireTarget(saved, target);
  if (planned.report.has_failures) throw new PlanRefusedError("failures", failureLines(planned.report));
  const blind = entriesOf(planned.report).filter(({ unchecked }) => unchecked?.includes("definition"));
  if (blind.length > 0) {
    const lines = blind.map(
      ({ name }) => `${name}: its SQL was hidden from whoever planned. Plan as its owner.`,
    );
    throw new PlanRefusedError("failures", lines);
  }
  return exactly(core, planned);
}

export function requireTarget(saved: SavedPlan, target: Target): void {
  const madeFor = saved.options?.offline ? { kind: "offline" } : saved.target;
  if (sameTarget(madeFor, target)) return;
  const lines = [`made for: ${describe(madeFor)}`, `this is:  ${describe(target)}`];
  // A workspace's own address has no path.
  if ([madeFor, target].some(({ kind, address = "" }) => kind === "databricks" && /\w\/\w/.test(address)))
    lines.push('Name the workspace behind a proxy: give databricks() its "host" beside "baseUrl".');
  throw new PlanRefusedError("target", lines);
}

/** Reads again, and decides on the reviewed steps, on none if they have all run, or refuses. It never plans anew. */
export function exactly(core: Core, reviewed: IndexedPlan): Job {
  const names = [...statementCounts(reviewed.report).keys()];
  const { request, progress } = secondRead(core, reviewed, names);
  const decide = (found: Snapshot): IndexedPlan => {
    if (names.length === 0) return reviewed;
    const { state, lines, tables } = progress(found);
    if (state === "unmoved") return reviewed;
    if (state !== "in sync") throw new PlanRefusedError(state, lines, tables);
    const report = core.call("conclude", { report: reviewed.report, done: true });
    return new IndexedPlan(reviewed.excerpt([]), report, []);
  };
  return { request, decide, reviewed };
}

/** Any warehouse of a workspace sees the same tables, so it does not count. */
function sameTarget(madeFor: Target, here: Target): boolean {
  const namesClash = madeFor.name !== undefined && here.name !== undefined && madeFor.name !== here.name;
  return madeFor.kind === here.kind && (madeFor.address ?? "") === (here.address ?? "") && !namesClash;
}

function describe({ kind, address, name }: Target): string {
  if (kind === "offline") return "no catalog (an offline plan is only a preview)";
  return [kind, address, name && `(target ${name})`].filter(Boolean).join(" ");
}
