// A plan that an earlier release saved opens whole. It applies if today's planner gives the same statements and
// nothing has moved; otherwise it says to plan again.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { createEngine, memoryCatalog, plan } from "delta-engine";
import { workspace } from "../support/cli.mjs";
import { browserTest, visit, writePage } from "../web/browser.mjs";
import { assertKeepsShape, reportOf, sample, samples, statementsOf } from "./samples.mjs";

const PLANS = [
  "v1/plan.json",
  "v1/plan-platform.json",
  "revision2/plan.json",
  "0.1.0/plan.json",
  "0.1.0/plan-unbatched.json",
];

/** The catalog that the plan found, as the target that it was made for. */
async function found(saved) {
  const catalog = { ...memoryCatalog({ ...saved.snapshot, covers: ["*"] }), target: saved.target };
  return { catalog, engine: await createEngine(catalog) };
}

async function assertSaysPlanAgain({ catalog, engine }, saved, reason) {
  const before = await catalog.snapshot();
  await assert.rejects(engine.apply(saved), {
    name: "PlanRefusedError",
    message: /plan again/i,
    ...(reason && { reason }),
  });
  assert.deepEqual(await catalog.snapshot(), before);
}

for (const path of PLANS) {
  const saved = sample(path);
  const own = saved.tables.flatMap((table) => table.statements);

  test(`${path} shows its own statements, and no others`, async (t) => {
    const folder = workspace(t, { "plan.json": saved });
    assert.deepEqual(statementsOf(await reportOf(folder, "plan --plan plan.json")), statementsOf(saved));
    const script = await folder.run("plan --plan plan.json --format sql");
    assert.deepEqual(script.stdout.match(/^[A-Z].*(?=;$)/gm).sort(), own.toSorted());

    const text = await folder.run("plan --plan plan.json --verbose");
    const env = { GITHUB_STEP_SUMMARY: folder.path("summary.md") };
    assert.equal((await folder.run("comment --plan plan.json", { env })).code, 0);
    for (const shown of [text.stdout, folder.read("summary.md")])
      for (const sql of own) assert.ok(shown.includes(sql), `${sql} is not in:\n${shown}`);
  });

  browserTest(`${path} shows its own statements on the page`, async (t) => {
    const url = await writePage(t, saved);
    const page = await visit(t, url);
    for (const { name, statements } of saved.tables.filter((table) => table.statements.length > 0)) {
      await page.goto(`${url}#table=${encodeURIComponent(name)}`);
      await page.locator(".detail-head h3", { hasText: name }).waitFor();
      await page.getByRole("button", { name: "Show SQL" }).click();
      const shown = page.locator(".table-detail ol.sql:visible code");
      await shown
        .filter({ hasText: statements.at(-1) })
        .last()
        .waitFor();
      assert.deepEqual(await shown.allTextContents(), statements);
    }
  });

  test(`${path} applies if today's planner gives its statements, and otherwise says to plan again`, async () => {
    const today = await plan(saved.declarations, saved.snapshot, { ...saved.options, base: saved.base });
    const place = await found(saved);
    if (!isDeepStrictEqual(statementsOf(today.toJSON()), statementsOf(saved)))
      return assertSaysPlanAgain(place, saved);
    assert.deepEqual(statementsOf((await place.engine.apply(saved)).toJSON()), statementsOf(saved));
    assert.equal((await place.engine.plan(saved.declarations, saved.options)).report.hasChanges, false);
  });
}

test("a plan that does not allow for the platform, as today's do, says to plan again", async () => {
  const saved = sample("v1/plan-platform.json");
  await assertSaysPlanAgain(await found(saved), saved);
});

test("the documents of a plan with steps, a backfill and a convert apply into a report of the same shape", async () => {
  const saved = sample("revision2/plan.json");
  const report = (await (await found(saved)).engine.sync(saved.declarations, saved.options)).toJSON();
  const stored = sample("revision2/report.json");
  const objects = ({ steps }) => steps.map((step) => step.object);
  assert.deepEqual(objects(report), objects(stored));
  assertKeepsShape(report, stored);
});

test("a plan with objects, masks, grants, a base, probes and impact opens into its report", async (t) => {
  const stored = sample("0.1.0/report-planned.json");
  const shown = await reportOf(samples(t, "0.1.0"), "plan --plan plan.json");
  // Only the planner that wrote the statements knows their steps, and which of them raises a hazard.
  for (const hazard of stored.tables.flatMap((table) => table.hazards)) delete hazard.statement_index;
  assertKeepsShape(shown, { ...stored, steps: [] });
  for (const key of ["counts", "hazard_codes", "unmanaged", "impact", "probed"])
    assert.deepEqual(shown[key], stored[key], key);
  const findings = ({ tables }) =>
    tables.map(({ probes, changes }) => [probes, changes.map((c) => c.origin)]);
  assert.deepEqual(findings(shown), findings(stored));
});

test("an earlier plan with today's statements applies, unless a table has moved, it was edited, or its version is unknown", async () => {
  const saved = sample("0.1.0/plan.json");
  const today = statementsOf((await plan(saved.declarations, saved.snapshot, saved.options)).toJSON());
  for (const table of saved.tables) table.statements = today[table.name] ?? [];
  assert.equal((await (await found(saved)).engine.apply(saved)).hasChanges, true);
  const orders = (tables) => tables.find(({ name }) => name.endsWith("orders"));
  const moved = structuredClone(saved);
  orders(moved.snapshot.tables).columns.push({ name: "by_hand", type: "INT" });
  await assertSaysPlanAgain(await found(moved), saved, "moved");

  const edited = structuredClone(saved);
  orders(edited.tables).statements.push("DROP TABLE `dev`.`silver`.`orders`");
  await assertSaysPlanAgain(await found(saved), edited);

  await assert.rejects((await found(saved)).engine.apply({ ...saved, plan_version: 99 }), {
    name: "InputError",
    message: /version/,
  });
});

test("a plan that retires objects still runs, and its catalog keeps the other kinds", async (t) => {
  const folder = samples(t, "0.2.0");
  const saved = sample("0.2.0/kinds-plan.json");
  const target = { ...saved.target, address: folder.path("kinds-catalog.json") };
  folder.write({ "here.json": { ...saved, target } });
  const report = await reportOf(folder, "apply --plan here.json --local kinds-catalog.json");
  assert.deepEqual(Object.values(statementsOf(report)).flat().sort(), [
    "DROP TABLE `dev`.`sales`.`old`",
    "DROP VIEW `dev`.`sales`.`old_ids`",
  ]);
  const { counts } = await reportOf(folder, "plan kinds.yaml --local kinds-catalog.json");
  assert.deepEqual(counts, { changed: 0, unchanged: 5, deferred: 3, failed: 0 });
});
