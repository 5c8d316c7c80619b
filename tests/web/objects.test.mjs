// Changes of rows, and of schemas, functions, views and access.
import assert from "node:assert/strict";
import { createEngine, memoryCatalog } from "delta-engine";
import { live } from "../library/live.mjs";
import { environment, named } from "../support/environment.mjs";
import { assertAccessible, browserTest, review, sees } from "./browser.mjs";
import { table } from "./estate.mjs";

browserTest(
  "conversions and counts that fail are in plain sight, and work columns are explained",
  async (t) => {
    const { engine, hooks } = await live(t);
    const orders = (columns, more) => [table("dev.silver.orders", columns, more)];
    await engine.sync(orders({ amount: "string", first: "string", last: "string" }));
    const numbers = { total: 4, lost: 1, dropped: 3, nulls: 1 };
    hooks.readCounts = async (_query, columns) => ({
      ok: true,
      counts: Object.fromEntries(columns.map((column) => [column, numbers[column.split("_")[0]] ?? 0])),
    });
    const after = {
      amount: { type: "bigint", convert: "amount * 100" },
      name: { type: "string", backfill: "concat(first, last)" },
      ...Object.fromEntries(Array.from("abcdefg", (name) => [name, "int"])),
    };
    const { saved } = await engine.plan(orders(after, { dropped_columns: ["first", "last"] }), {
      probe: true,
    });
    const page = await review(t, saved);
    await sees(page, ".changes li", "convert with amount * 100");
    for (const place of [".rows", ".table-detail"]) {
      const lines = page.locator(`${place} .probes li`);
      assert.match(
        await lines.first().locator("b.failed").innerText(),
        /^would fail: 1 of 4 rows get NULL for 'name'/,
      );
      assert.match(await lines.last().innerText(), /every value of 'amount' converts/);
      const boxes = await Promise.all((await lines.all()).map((line) => line.boundingBox()));
      assert.equal(new Set(boxes.map(({ y }) => y)).size, 5);
    }
    await sees(page, ".table-detail .notice", "'amount' new values can rewrite");
    await sees(page, ".step-text", "Set aside");
    await assertAccessible(page);
  },
);

const accessOf = (page, principal) =>
  page
    .locator(".principal", { has: page.locator("h4", { hasText: principal }) })
    .locator("li")
    .allInnerTexts();

async function open(page, name) {
  await page.evaluate((hash) => location.assign(hash), `#table=${name}`);
  await page.locator(".detail-head h3").getByText(name, { exact: true }).waitFor();
  return page.locator(".table-detail");
}

browserTest("a new environment shows each kind of object, and who gains what", async (t) => {
  const engine = await createEngine(memoryCatalog());
  const page = await review(t, (await engine.plan(environment())).saved, {
    viewport: { width: 390, height: 700 },
  });
  assert.equal(await page.locator(".headline").innerText(), "37 objects will change");
  assert.deepEqual(await page.locator(".principal h4").allInnerTexts(), [
    "analysts",
    "Ann@Example.com",
    "crm",
    "platform",
    "sales",
    "support",
  ]);
  assert.match((await accessOf(page, "crm")).join(), /customers.*full control.*mask_phone.*EXECUTE/s);
  for (const [name, kind, shown] of [
    ["dev.bronze", "schema", "s3://lake/dev/bronze"],
    ["dev.silver.mask_phone", "function", "is_account_group_member"],
    ["dev.gold.contacts", "view", "FROM dev.silver.phones"],
  ]) {
    const detail = await open(page, name);
    await detail.getByRole("button", { name: `Whole ${kind}` }).click();
    await sees(detail, ".comparison .after", shown);
    await sees(detail, ".sql li", `CREATE ${kind.toUpperCase()}`);
  }
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await assertAccessible(page);

  const detail = await open(page, "dev.silver.customers");
  await detail.getByRole("button", { name: "What if" }).click();
  await sees(detail, ".what-if-output .pill", "New");
});

browserTest("of a schema that is held back, the revoke is shown to run and the grant to wait", async (t) => {
  const engine = await createEngine(memoryCatalog());
  await engine.sync(environment());
  const next = environment();
  named(next, "silver").grants = { analysts: ["USE SCHEMA"], interns: ["SELECT"] };
  named(next, "customers").grants["Ann@Example.com"] = ["SELECT"];
  named(next, "mask_phone").body = "phone";
  const { saved, report } = await engine.plan(next);
  assert.match(
    report
      .toJSON()
      .steps.flatMap((step) => step.statements)
      .join(),
    /REVOKE SELECT ON SCHEMA/,
  );
  const page = await review(t, saved);
  assert.match((await accessOf(page, "support")).join(), /loses SELECT.*object itself\.$/s);
  for (const principal of ["interns", "Ann"])
    assert.match((await accessOf(page, principal)).join(), /held up$/);
  const sqlTitle = async (name) =>
    (await open(page, name)).getByRole("heading", { name: /^Steps/ }).innerText();
  assert.equal(await sqlTitle("dev.silver.customers"), "Steps and SQL (will not run)");
  assert.equal(await sqlTitle("dev.silver"), "Steps and SQL");
  await assertAccessible(page);
});
