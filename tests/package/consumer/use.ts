import { createEngine, memoryCatalog } from "delta-engine";
import type { DeltaPlanReview } from "delta-engine/web";
import { customers } from "./tables.js";

export const findReview = (): DeltaPlanReview | null => document.querySelector("delta-plan-review");

const engine = await createEngine(memoryCatalog());
const first = await engine.sync([customers]);
const second = await engine.sync([customers], { dryRun: true });
// @ts-expect-error: shows that the package's types were found
console.log(first.hasChanges, second.hasChanges, second.noSuchProperty);
