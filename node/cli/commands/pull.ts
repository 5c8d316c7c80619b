import { connect } from "../catalog.js";
import type { Options } from "../options.js";
import { inProject } from "../project.js";
import { makeRevisions } from "../revision.js";

export function run(options: Options): Promise<number> {
  return inProject(options, "target", async (project) => {
    const { base, ...loaded } = await project.sides();
    const { declarations } = loaded;
    const { select, skip } = project.settings();
    const settings = { select, skip, base, ...project.environment(loaded) };
    const { engine, run } = await connect(project);
    const { saved } = await run((control) => engine.plan(declarations, { ...settings, ...control }));
    const revisions = project.core.call("pull", { ...saved, shared: loaded.shared });
    return makeRevisions(project, loaded, revisions, { snapshot: saved.snapshot, options: saved.options });
  });
}
