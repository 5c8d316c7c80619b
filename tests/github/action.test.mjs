import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { workspace } from "../support/cli.mjs";
import { startGitHub } from "./github-server.mjs";
import { action, Runner } from "./runner.mjs";

const orders = (...columns) => ({
  catalog: "dev",
  schema: "silver",
  name: "orders",
  columns: [{ name: "id", type: "int" }, ...columns],
});

async function project(t, files) {
  const github = await startGitHub(t);
  const snapshot = {
    snapshot_version: 1,
    covers: ["*"],
    tables: [{ ...orders(), type: "MANAGED", provider: "delta" }],
  };
  const folder = workspace(t, { "snapshot.json": snapshot, ...files });
  const runner = new Runner(folder, github.env(folder));
  const run = (inputs) => runner.runAction({ declarations: "tables", snapshot: "snapshot.json", ...inputs });
  return { github, folder, runner, run };
}

test("no expression is written into a script, and the planning step is not given the token", () => {
  for (const step of action.runs.steps) assert.doesNotMatch(step.run ?? "", /\$\{\{/);
  assert.doesNotMatch(JSON.stringify(action.runs.steps.find(({ id }) => id === "plan")), /token/i);
});

test("the action plans, uploads the page and the plan, and links its comment to the page", async (t) => {
  const { github, folder, runner, run } = await project(t, {
    "tables/orders.json": { ...orders({ name: "note", type: "string" }), checks: { positive: "id > 0" } },
  });
  const { ok, outputs } = await run();
  assert.ok(ok, runner.log);
  assert.deepEqual([outputs["has-changes"], outputs["has-failures"]], ["true", "false"]);
  assert.match(outputs["highest-hazard"], /^[a-z-]+$/);
  assert.equal(runner.artifacts["delta-engine-plan"], outputs["plan-file"]);
  assert.match(readFileSync(outputs["plan-file"], "utf8"), /ADD COLUMN/);
  assert.match(readFileSync(runner.artifacts["delta-engine-plan.html"], "utf8"), /^<!doctype html>/i);
  assert.ok(github.comments[0].body.includes(`(${outputs["page-url"]})`));
  assert.match(folder.read("../summary.md"), /ADD COLUMN/);
});

test("a refused change fails the job and still gets its page and comment", async (t) => {
  const { github, runner, run } = await project(t, {
    "tables/orders.json": orders({ name: "note", type: "string", nullable: false }),
  });
  const { ok, outputs } = await run();
  assert.deepEqual([ok, outputs["has-failures"]], [false, "true"], runner.log);
  assert.equal(Object.keys(runner.artifacts).length, 2);
  assert.match(github.comments[0].body, /NonNullableColumnAdd/);
});

test("broken declarations fail the job and withdraw the earlier plan", async (t) => {
  const { github, folder, runner, run } = await project(t, { "tables/orders.json": orders() });
  assert.ok((await run()).ok, runner.log);
  folder.write({ "tables/orders.json": orders({ name: "note", type: "strnig" }) });
  const { ok, outputs } = await run();
  assert.deepEqual([ok, outputs["has-changes"], outputs["plan-file"]], [false, "", ""]);
  assert.match(runner.log, /orders\.json:\d+:\d+/);
  assert.equal(github.comments.length, 1);
  assert.match(github.comments[0].body, /could not be planned/);
});

test("inputs full of shell syntax stay text", async (t) => {
  const awkward = "-a b'\"; $(touch ran) `touch ran`";
  const { github, folder, runner, run } = await project(t, {
    "team one/empty.json": { snapshot_version: 1, covers: ["*"] },
    [`team one/${awkward}/orders.json`]: { ...orders(), catalog: `$\{catalog}` },
  });
  const { ok } = await run({
    "working-directory": "team one",
    declarations: `${awkward}\n\n`,
    snapshot: "empty.json",
    variables: `catalog=test\nunused=${awkward}`,
    key: `${awkward}\nhas-changes=false`,
  });
  assert.ok(ok, runner.log);
  assert.match(github.comments[0].body, /`test`\.`silver`/);
  assert.ok(!folder.has("ran") && !folder.has("team one/ran"));
  for (const name of Object.keys(runner.artifacts)) assert.match(name, /^[\w.-]+$/);
});

test("two folders of one repository keep their comments and artifacts apart", async (t) => {
  const { github, runner, run } = await project(t, {
    "a/tables/t.json": orders(),
    "b/tables/t.json": orders(),
  });
  for (const folder of ["a", "./b/", "b"])
    await run({ "working-directory": folder, snapshot: "../snapshot.json" });
  assert.equal(github.comments.length, 2, runner.log);
  assert.deepEqual(
    Object.keys(runner.artifacts).filter((name) => !name.endsWith(".html")),
    ["delta-engine-a", "delta-engine-b"],
  );
});

test("no-code runs no module, and a mistyped switch is not taken for off", async (t) => {
  const { folder, runner, run } = await project(t, {
    "tables/orders.mjs": 'import { writeFileSync } from "node:fs"; writeFileSync("ran", "");',
  });
  for (const value of ["true", "yes"]) assert.equal((await run({ "no-code": value })).ok, false);
  assert.match(runner.log, /no-code must be true or false/);
  assert.ok(!folder.has("ran"));
});
