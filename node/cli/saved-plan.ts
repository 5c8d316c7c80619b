import type { SavedPlan } from "../../wasm/boundary/documents.js";
import { Report } from "../../wasm/report.js";
import { replayPlan } from "../../wasm/saved-plan.js";
import { PlanRefusedError } from "../engine/errors.js";
import type { Project } from "./project.js";
import { heading } from "./report-output.js";

/** Refuses an edited file. One that another release saved shows its own statements, whatever this one would plan. */
export function openSavedPlan(project: Project, path: string) {
  const saved = project.readJson<SavedPlan>(path, "saved plan", "plan");
  const { planned, mismatches, outdated } = replayPlan(project.core, saved);
  if (mismatches.length > 0 && !outdated) throw new PlanRefusedError("mismatch", mismatches);
  return {
    saved,
    report: new Report(project.core, planned.report),
    heading: heading(saved.target, { commit: saved.commit, "planned at": saved.created_at }),
  };
}
