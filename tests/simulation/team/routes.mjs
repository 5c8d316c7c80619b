// The ways from files to a catalog. Each gets a deployment, and gives `{ code, report, stderr }` of its last command.

import { born } from "./edits.mjs";
import { nameOf, objectsOf } from "./files.mjs";

/** Plans, lets someone in between, and applies what was saved. */
async function throughSavedPlan(run, ...flags) {
  const planned = await run.plan("--out", "plan.json", ...flags);
  if (!planned.report) return planned;
  await run.between();
  Object.assign(run, { review: planned.report, isSaved: true });
  const applied = await run.cli(["apply", "--plan", "plan.json"]);
  if (applied.code === 0 && run.sent.length > 0) run.target.savedPlan = run.team.checkout.read("plan.json");
  if (run.route === "saved" && !run.isKilled) await run.applyAgain(applied);
  return applied;
}

export const ROUTES = {
  apply: (run) => run.cli(["apply"]),
  library: (run) => run.sync(),
  unmerged: (run) => run.cli(["apply", "--no-batch"]),
  html: (run) => run.cli(["apply", "--html", "outcome.html"]),
  saved: (run) => throughSavedPlan(run),
  quick: (run) => throughSavedPlan(run, "--quick"),
  base: (run) => throughSavedPlan(run, "--base", run.useBase()),
  /** From a file for each object, of which it reads as few as it dares. */
  async changed(run) {
    run.isPartial = true;
    const flags = ["--base", run.useBase(), "--changed"];
    run.fromOneFile = await run.cli(["plan", ...flags]);
    run.team.checkout.split(run.files);
    return throughSavedPlan(run, "parts", ...flags);
  },
  select(run) {
    run.isPartial = true;
    const object = born(objectsOf(run.declared), run.step.select ?? "trips") ?? run.declared.tables[0];
    return run.cli(["apply", "--select", nameOf(object)]);
  },
  confirmed: (run) =>
    run.cli(["apply"], async () => {
      // What the terminal shows is text, so the library says what it is.
      run.review = await run.preview();
      await run.between();
    }),
};

/** `apply` is compared too, unless it meets a fault. Statements that are not merged differ by design. */
export const isCompared = ({ route, fault }) =>
  !["library", "unmerged"].includes(route) && !(route === "apply" && fault);
