// The page, the SQL and the Markdown of an apply that did not run to its end.
import assert from "node:assert/strict";
import { test } from "node:test";
import { failedReport, live, refusal } from "../library/live.mjs";
import { workspace } from "../support/cli.mjs";
import {
  assertAccessible,
  browserTest,
  copied,
  download,
  editBlock,
  fileUrl,
  MATCHES,
  sees,
  visit,
  writePage,
} from "./browser.mjs";
import { edited, SHOP, snapshotOf, table } from "./estate.mjs";

const BEFORE = ["done", "half"].map((name) => table(`dev.silver.${name}`, { old: "string" }));
const AFTER = ["done", "half"].map((name) =>
  table(`dev.silver.${name}`, { fresh: "int" }, { dropped_columns: ["old"], tags: { k: "v" } }),
);

/** Applies a plan in which the first statement that matches `stopAt` gets `answer`. */
async function stopped(t, stopAt, answer, [before, after] = [BEFORE, AFTER]) {
  const { engine, hooks } = await live(t);
  await engine.sync(before);
  const { saved } = await engine.plan(after);
  hooks.execute = (sql, proceed) => (stopAt.test(sql) ? answer : proceed());
  return { saved, report: await failedReport(engine.apply(saved)) };
}

async function pageOf(t, { saved, report }, alter = () => {}) {
  const show = editBlock("report", (shown) => alter(Object.assign(shown, structuredClone(report.toJSON()))));
  const page = await visit(t, await writePage(t, saved, show));
  await sees(page, ".check", MATCHES);
  return page;
}

const pills = async (page) => [...new Set(await page.locator(".table-detail .sql .pill").allTextContents())];

browserTest("the failure comes first, and each hazard and statement says whether it happened", async (t) => {
  const run = await stopped(t, /`half` ADD COLUMN/, refusal("PERMISSION_DENIED"));
  const page = await pageOf(t, run);
  await sees(page, ".detail-head", "dev.silver.half");
  const [failure, hazard] = await page.locator(".worst").allInnerTexts();
  assert.match(failure, /PERMISSION_DENIED\s+dev\.silver\.half/);
  assert.match(hazard, /data loss \(happened\)\s+dev\.silver\.done/);
  await sees(page, ".own .finding-group", /Data loss \(did not happen\).*half/);
  await sees(page, ".table-detail .notice.quiet", /Data loss \(did not happen\).*The plan warned/);
  assert.deepEqual(await pills(page), ["Ran", "Failed", "Not run"]);
  await assertAccessible(page);

  const all = (await download(page, "Download all SQL")).text;
  const markdown = run.report.renderMarkdown();
  for (const text of [all, (await download(page, "Download SQL")).text, markdown]) {
    assert.match(text, /^-- ran:\nALTER TABLE .*`half` SET TAGS/m);
    assert.match(text, /^-- failed: ALTER TABLE .*`half` ADD COLUMN/m);
    assert.match(text, /^-- not run: ALTER TABLE .*`half` DROP COLUMN/m);
  }
  assert.match(all, /^-- dev\.silver\.half failed: [1-9] of \d statements ran$/m);
  for (const text of [all, markdown]) {
    assert.match(text, /data-loss \(did not happen\).*half/);
    assert.match(text, /data-loss \(happened\).*done/);
  }
});

browserTest("a statement that was never sent has not failed, and a lost answer is left open", async (t) => {
  for (const [answer, pill, outcome] of [
    [refusal("LOCK_LOST"), "Not run", "did not happen"],
    [refusal("CANCELLED"), "Not run", "did not happen"],
    [refusal("CONNECTION_LOST", { uncertain: true }), "May have run", "may have happened"],
  ]) {
    const page = await pageOf(t, await stopped(t, /`half` DROP COLUMN/, answer));
    assert.equal(await page.locator(".table-detail .sql li:has(.sql-drop) .pill").first().innerText(), pill);
    await sees(page, ".table-detail .finding-title", `Data loss (${outcome})`);
    assert.doesNotMatch(await page.locator(".table-detail").innerText(), /failed/i);
  }
});

browserTest("the report of an earlier release gets its outcomes from the check", async (t) => {
  const run = await stopped(t, /`half` ADD COLUMN/, refusal("DENIED"));
  run.saved.engine_version = "0.1.0";
  const page = await pageOf(t, run, ({ tables }) => {
    for (const each of tables) {
      delete each.statement_outcomes;
      each.hazards = each.hazards.map(({ code, subject, message }) => ({ code, subject, message }));
    }
  });
  assert.deepEqual(await pills(page), ["Ran", "Failed", "Not run"]);
  await sees(page, ".table-detail", "Data loss (did not happen)");
});

test("in a conversion or a fill, a hazard goes with the statement that does the harm", async (t) => {
  const { engine } = await live(t);
  await engine.sync([table("dev.silver.t", { amount: "string", first: "string" })]);
  const columns = {
    amount: { type: "bigint", convert: "amount" },
    name: { type: "string", backfill: "first" },
  };
  const { report } = await engine.plan([table("dev.silver.t", columns, { dropped_columns: ["first"] })]);
  const [{ hazards, planned_sql_statements: sql }] = report.tables;
  const expected = {
    "data-loss first": /DROP COLUMNS? .*_old_first/,
    "breaks-readers first": /RENAME COLUMN `first`/,
    "breaks-readers amount": /RENAME COLUMN `amount`/,
    "rewrites-rows amount": /^UPDATE .* SET `_delta_engine_new_\w+_amount`/,
    "rewrites-rows name": /^UPDATE .* SET `name`/,
  };
  assert.equal(hazards.length, 5);
  for (const { code, subject, statement_index } of hazards)
    assert.match(sql[statement_index], expected[`${code} ${subject}`]);
});

browserTest("a refused apply, or a plan that cannot be made, replaces the last run's page", async (t) => {
  const commented = (comment) => ({
    tables: edited(SHOP, { regions: (each) => Object.assign(each, { comment }) }),
  });
  const folder = workspace(t, { "tables.json": commented("One"), "catalog.json": await snapshotOf(SHOP) });
  await folder.run("plan tables.json --local catalog.json --out plan.json");
  await folder
    .write({ "tables.json": commented("Two") })
    .run("apply tables.json --local catalog.json --html out.html");
  const page = await visit(t, fileUrl(folder, "out.html"));
  await sees(page, ".headline", "Applied to 1 table");

  const after = async (command) => {
    assert.equal((await folder.run(`${command} --local catalog.json --html out.html`)).code, 1);
    await page.reload();
    return page.locator(".stopped").innerText();
  };
  assert.match(await after("apply --plan plan.json"), /refused, and nothing was run[\s\S]+regions has moved/);
  assert.equal(await page.locator(".headline").count(), 1);
  await assertAccessible(page);
  await page.getByRole("button", { name: "The plan that it was to apply" }).click();
  await sees(page, ".sql", "'One'");
  await sees(page, ".check", MATCHES);
  await sees(page, ".headline", "This plan was refused, and must not be run");
  assert.equal(await page.locator(".summary .icon.good").count(), 0);
  for (const text of [
    (await download(page, "Download all SQL")).text,
    (await download(page, "Download SQL")).text,
    await copied(page, "Copy SQL"),
  ]) {
    assert.match(text, /^-- This plan was refused, and must not be run[\s\S]+'One'/);
    assert.doesNotMatch(text, /^(?!--)./m);
  }
  assert.equal((await download(page, "Download plan")).name, "do-not-apply-plan.json");

  folder.write({
    "plan.json": folder.read("plan.json").replace("IS 'One'", "IS 'Three'"),
    "tables.json": "{",
  });
  assert.match(await after("apply --plan plan.json"), /refused[\s\S]+the file was edited/);
  assert.match(await after("plan tables.json"), /No plan was made[\s\S]+tables\.json:1/);
});

browserTest("a statement has one number everywhere, and objects in a row do not take turns", async (t) => {
  const schemas = [{ catalog: "dev", name: "silver" }];
  const versions = [BEFORE, AFTER].map((tables) => ({ schemas, tables }));
  const page = await pageOf(t, await stopped(t, /`half` ADD COLUMN/, refusal("DENIED"), versions));
  const [, number] = /statement (\d+)/.exec(await page.locator(".worst").first().innerText());
  for (const list of [".run-order", ".table-detail"]) {
    const failed = page.locator(`${list} .sql li:has(.pill.failed) .sql-place`);
    assert.equal(await failed.getAttribute("data-number"), number);
  }
  assert.doesNotMatch(await page.locator(".run-order").innerText(), /take turns/);
});

browserTest(
  "a refused and a blocked table are each called one thing, in a plan and after an apply",
  async (t) => {
    const tables = edited(SHOP, {
      customers: (_, column) => Object.assign(column("loyalty_points"), { type: "int" }),
      orders: (orders) => Object.assign(orders, { clustered_by: ["placed_at"] }),
      regions: (regions) => Object.assign(regions, { clustered_by: ["name"] }),
    });
    const folder = workspace(t, { "tables.json": { tables }, "catalog.json": await snapshotOf(SHOP) });
    await folder.run("plan tables.json --local catalog.json --html out.html");
    const page = await visit(t, fileUrl(folder, "out.html"));
    await sees(page, ".check", MATCHES);
    const tags = async (name) => [
      ...new Set(await page.locator(".findings li", { hasText: name }).locator(".tag").allTextContents()),
    ];
    assert.deepEqual(await Promise.all(["customers", "orders", "regions"].map(tags)), [
      ["refused"],
      ["blocked"],
      [],
    ]);
    await page.getByRole("searchbox").fill("waiting");
    await sees(page, ".found", "3 tables found");

    await folder.run("apply tables.json --local catalog.json --html out.html");
    await page.reload();
    await sees(page, ".counts", /Outcome.*1 refused/);
    assert.doesNotMatch(await page.locator(".verdict").innerText(), /not planned/);
  },
);
