import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { run } from "./commands.mjs";
import { root } from "./paths.mjs";

const EXAMPLE = "docs/examples/shop";
const OUTPUT = "build/example";

/**
 * @param {string} title
 * @param {string[]} args
 */
function step(title, args) {
  console.log(`\n${"=".repeat(100)}\n${title}\n$ delta-engine ${args.join(" ")}\n`);
  run(process.execPath, ["dist/cli.js", ...args]);
}

/** Takes the example shop through two releases on an embedded catalog that starts empty every time. */
export function runExample() {
  rmSync(join(root, OUTPUT), { recursive: true, force: true });
  mkdirSync(join(root, OUTPUT), { recursive: true });
  const catalog = ["--local", `${OUTPUT}/catalog.json`];
  const [first, second] = [`${EXAMPLE}/v1`, `${EXAMPLE}/v2`];
  const [plan, page] = [`${OUTPUT}/plan.json`, `${OUTPUT}/review.html`];

  step("1. Plan the first release against an empty catalog.", ["plan", first, ...catalog]);
  step("2. Apply it.", ["apply", first, ...catalog, "--yes"]);
  step("3. The declarations change: plan again, and save the plan for review.", [
    "plan",
    second,
    ...catalog,
    "--out",
    plan,
    "--html",
    page,
  ]);
  step("4. Apply exactly what was reviewed.", ["apply", "--plan", plan, ...catalog, "--yes"]);
  step("5. Plan once more: nothing is left to do.", ["plan", second, ...catalog, "--fail-on-changes"]);
  console.log(`\nThe review page of step 3: ${join(root, page)}`);
}
