import assert from "node:assert/strict";
import { plan } from "delta-engine";
import { assertAccessible, browserTest, copied, download, review, sees } from "./browser.mjs";
import { edited, keys, SHOP, savedPlan, shopPlan, table } from "./estate.mjs";

const shop = await shopPlan();
const editor = (page) => page.getByRole("textbox", { name: "Declaration as YAML" });

async function whatIf(t, saved, name) {
  const page = await review(t, saved, { table: name });
  await page.getByRole("button", { name: "What if" }).click();
  await sees(page, "h4", "What-if result");
  return page;
}

async function rewrite(page, from, to) {
  const text = (await editor(page).inputValue()).replace(from, to);
  await editor(page).fill(text);
  return text;
}

browserTest("rules, diff and SQL follow an edit, and the reviewed plan stays as it was", async (t) => {
  const page = await whatIf(t, shop, "prod.sales.customers");
  await sees(page, ".what-if", "NonWideningColumnTypeChange");
  const text = await rewrite(page, "type: int", "type: bigint\n      - { name: tier, type: string }");
  await sees(page, ".what-if .sql", "ADD COLUMN `tier` STRING");
  await sees(page, ".what-if tr.added", "tier");
  await sees(page, ".what-if .findings", /prod\.sales\.orders[\s\S]+no longer fail/);
  assert.doesNotMatch(await page.locator(".what-if").innerText(), /NonWidening/);
  assert.equal(await copied(page, "Copy YAML"), text);
  await assertAccessible(page);

  await sees(page, ".headline", "4 tables failed");
  assert.doesNotMatch((await download(page, "Download all SQL")).text, /tier/);
  await page.getByRole("button", { name: "Plan", exact: true }).click();
  assert.doesNotMatch(await page.locator(".table-detail").innerText(), /tier/);
});

browserTest("an edit is marked wherever it goes, and survives a look at another table", async (t) => {
  const page = await whatIf(t, shop, "prod.sales.regions");
  const original = await editor(page).inputValue();
  const text = await rewrite(page, "    columns:", "    comment: Tried out\n    columns:");
  await sees(page, ".what-if .sql", "Tried out");
  await sees(page, ".what-if-banner", "not the reviewed plan");
  const file = await download(page, "Download SQL");
  assert.equal(file.name, "what-if-prod.sales.regions.sql");
  assert.match(file.text, /^-- WHAT IF: .*not the reviewed plan/);

  await page.locator(".worst a").click();
  assert.equal(await page.locator(".what-if").count(), 0);
  await page.evaluate(() => location.assign("#table=prod.sales.regions"));
  await sees(page, ".detail-head", "regions");
  await page.getByRole("button", { name: "What if" }).click();
  assert.equal(await editor(page).inputValue(), text);
  await page.getByRole("button", { name: "Reset" }).click();
  assert.equal(await editor(page).inputValue(), original);
});

browserTest("errors are given at their line", async (t) => {
  const page = await whatIf(t, shop, "prod.sales.regions");
  const original = await editor(page).inputValue();
  const line = original.split("\n").findIndex((text) => text.includes("type: string")) + 1;
  for (const [wrong, at, message] of [
    ["type: strng", line, /strng/],
    ["type: string\n        nulable: true", line + 1, /nulable/],
    ["type: string\n        type: int", line + 1, /repeated/],
  ]) {
    await editor(page).fill(original.replace("type: string", wrong));
    await sees(page, ".problems", message);
    assert.match(await page.locator(".problems").innerText(), new RegExp(`^Line ${at}:`));
    assert.deepEqual(await page.locator(".gutter .faulty").allTextContents(), [`${at}`]);
  }
  await assertAccessible(page);
  await editor(page).fill("");
  await sees(page, ".problems", "exactly one table");
  await editor(page).fill(original.replace("name: regions", "name: orders"));
  await sees(page, ".problems", "prod.sales.orders");
});

const MIXED = [
  ...edited(SHOP, { customers: (_, column) => Object.assign(column("loyalty_points"), { type: "int" }) }),
  table("prod.sales.new_name", {}, { renamedFrom: "prod.sales.old_name" }),
  table("prod.hr.a", { up: "bigint" }, keys({ up: "prod.sales.regions" })),
  table("prod.hr.B", { up: "bigint" }, { foreignKeys: [{ columns: ["up"], references: "PROD.hr.a" }] }),
  table("prod.hr.c", { up: "bigint", own: "bigint" }, keys({ up: "prod.hr.b", own: "prod.hr.c" })),
];

for (const options of [{}, { select: ["b", "c", "order*"] }]) {
  browserTest(
    `unedited, each table plans as in the whole plan, with ${JSON.stringify(options)}`,
    async (t) => {
      const saved = await savedPlan([...SHOP, table("prod.sales.old_name", {})], MIXED, options);
      const page = await review(t, saved);
      for (const expected of (await plan(saved.declarations, saved.snapshot, options)).tables) {
        await page.evaluate((name) => location.assign(`#table=${name}`), expected.name);
        await sees(page, ".detail-head", expected.name);
        const reviewed = await page.locator(".table-detail .notices").innerText();
        await page.getByRole("button", { name: "What if" }).click();
        await sees(page, "h4", "What-if result");
        assert.deepEqual(await page.locator(".sql code").allTextContents(), expected.planned_sql_statements);
        assert.equal(await page.locator(".what-if .notices").innerText(), reviewed);
        assert.equal(await page.getByText("Other tables that this would affect").count(), 0);
      }
    },
  );
}

browserTest("a new key that closes a long cycle through tables in sync is refused", async (t) => {
  const page = await whatIf(t, await savedPlan(SHOP, SHOP, { batch: false }), "prod.sales.regions");
  const key = "    foreign_keys: [{ columns: [id], references: prod.sales.order_lines }]\n";
  await rewrite(page, "    columns:", `${key}    columns:`);
  await sees(page, ".what-if .notices", "CYCLE");
});
