import manifest from "../package.json" with { type: "json" };
import type { Core } from "./boundary/core.js";
import type { SavedPlan, Target } from "./boundary/documents.js";
import type { PlanInput } from "./boundary/protocol.js";
import type { RunReport } from "./boundary/report-document.js";
import { IndexedPlan } from "./indexed-plan.js";

export function savePlan(
  input: PlanInput,
  tables: SavedPlan["tables"],
  target: Target,
  commit?: string,
): SavedPlan {
  // Only the known keys, so that nothing else that a backend keeps on its target is stored.
  const { kind, address, warehouse, name } = target;
  return {
    plan_version: 1,
    engine_version: manifest.version,
    created_at: new Date().toISOString(),
    target: { kind, ...(address && { address }), ...(warehouse && { warehouse }), ...(name && { name }) },
    ...(commit && { commit }),
    declarations: input.declarations,
    ...(input.base && { base: input.base }),
    ...(input.probed && { probed: input.probed }),
    ...(input.impact && { impact: input.impact }),
    snapshot: input.snapshot,
    options: input.options ?? {},
    tables,
  };
}

export const isOfThisRelease = (saved: SavedPlan): boolean => saved.engine_version === manifest.version;

/** Plans again from the stored documents. `mismatches` is empty when the stored statements follow. */
export function replayPlan(core: Core, saved: SavedPlan, shown?: RunReport) {
  const { report, index, ...found } = core.call("replay", {
    plan: saved?.written ? { ...saved, written: undefined } : saved,
    release: manifest.version,
    shown,
    now: new Date().toISOString(),
  });
  const { declarations, snapshot, base, options, probed } = saved;
  return {
    planned: new IndexedPlan({ declarations, snapshot, base, options, probed }, report, index),
    ...found,
  };
}
