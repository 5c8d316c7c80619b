import { readJsonFile } from "../../files/json-file.js";
import type { Options } from "../options.js";
import { inProject } from "../project.js";
import { makeRevisions } from "../revision.js";
import { openSavedPlan } from "../saved-plan.js";

export function run(options: Options & { plan: string }): Promise<number> {
  // The files must be read with the variables that the plan was made with.
  const plan = Object(readJsonFile(options.plan, "saved plan").value);
  const madeFor: unknown = plan.target?.name;
  const target = options.target ?? (typeof madeFor === "string" ? madeFor : undefined);
  // A bundle's may have come from the workspace, which is not asked here.
  const bundled = Object.entries<string>(Object(plan.written?.variables)).filter(([name]) =>
    /^(var|resources|workspace)\./.test(name),
  );
  const variables = { ...Object.fromEntries(bundled), ...options.var };
  return inProject({ ...options, target, var: variables }, "any target", async (project) => {
    const { saved } = openSavedPlan(project, options.plan);
    const loaded = await project.declarations();
    const revisions = project.core.call("revert", {
      plan: saved,
      declarations: loaded.declarations,
      shared: loaded.shared,
      options: { skip: saved.options.skip },
    });
    return makeRevisions(project, loaded, revisions);
  });
}
