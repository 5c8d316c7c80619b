// The page plans again and holds the result against what it shows.
import assert from "node:assert/strict";
import { workspace } from "../support/cli.mjs";
import { startWarehouse } from "../support/warehouse.mjs";
import {
  assertAccessible,
  browserTest,
  download,
  editBlock,
  fileUrl,
  MATCHES,
  review,
  sees,
  visit,
  writePage,
} from "./browser.mjs";
import { edited, keys, SHOP, savedPlan, shopPlan, snapshotOf, table } from "./estate.mjs";

const shop = await shopPlan();
const PAYMENTS = "prod.finance.payments";
const payments = (document) => document.tables.find(({ name }) => name === PAYMENTS);

browserTest("a match is worded as consistency, not authorship", async (t) => {
  await sees(await review(t, shop), ".check", "not who made it");
});

const EDITS = {
  "a statement added to the saved plan": [
    "plan",
    (plan) => payments(plan).statements.push("DROP TABLE t"),
    PAYMENTS,
  ],
  "a statement hidden": ["report", (report) => payments(report).planned_sql_statements.pop(), "in its SQL"],
  "a hazard hidden": ["report", (report) => payments(report).hazards.shift(), "in its hazards"],
  "a table hidden": [
    "report",
    (report) => report.tables.splice(report.tables.indexOf(payments(report)), 1),
    "in the plan, but not shown",
  ],
  "a narrower read claimed": [
    "report",
    (report) => Object.assign(report, { quick: true }),
    "extent of the read",
  ],
  "a kinder verdict": [
    "report",
    (report) => Object.assign(report.counts, { failed: 0 }),
    "The verdict shown",
  ],
};

for (const [name, [block, edit, difference]] of Object.entries(EDITS)) {
  browserTest(`${name} is caught`, async (t) => {
    const page = await visit(t, await writePage(t, shop, editBlock(block, edit)));
    await sees(page, "[role=alert]", "Do not rely on this plan");
    await sees(page, ".differences", difference);
    assert.equal(await page.getByText(MATCHES).count(), 0);

    await page.getByRole("button", { name: "Show what this browser planned" }).click();
    await sees(page, ".headline", "4 tables failed");
    await sees(page, ".worst", "data loss");
  });
}

browserTest("without a working core, the verdict shows and says that it is unchecked", async (t) => {
  const noCore = (html) => html.replace(/(?<=id="delta-wasm">)[^<]+/, "");
  const page = await visit(t, await writePage(t, shop, noCore));
  await sees(page, "[role=alert]", "Not checked");
  await sees(page, ".headline", "4 tables failed");
  await sees(page, ".sql", "DROP COLUMN");
});

browserTest("a damaged page says so and shows no verdict", async (t) => {
  const cut = (html) => html.replace(/(?<=id="delta-report">[^<]{40})[^<]+/, "");
  for (const damage of [cut, editBlock("report", (report) => delete payments(report).hazards)]) {
    const page = await visit(t, await writePage(t, shop, damage));
    await sees(page, "[role=alert]", "damaged");
    assert.equal(await page.locator(".headline").count(), 0);
  }
});

browserTest("the page without a plan takes a dropped file, and explains a wrong one", async (t) => {
  const folder = workspace(t);
  await folder.run("viewer --out viewer.html");
  const page = await visit(t, fileUrl(folder, "viewer.html"));
  const pick = (name, buffer) =>
    page.locator("input").setInputFiles({ name, mimeType: "text/plain", buffer });
  await pick("tables.yaml", Buffer.from("tables: []"));
  await sees(page, "[role=alert]", /tables\.yaml is not a saved plan.* It is not JSON\.$/);
  await pick("cut.json", Buffer.from(JSON.stringify(shop).slice(0, 99)));
  await sees(page, "[role=alert]", /cut\.json.* Its JSON is cut short or damaged\.$/);
  await pick("later.json", Buffer.from(JSON.stringify({ ...shop, plan_version: 2 })));
  await sees(page, "[role=alert]", /later\.json.*Upgrade delta-engine/);
  for (const [name, wrong] of Object.entries({ "snapshot.json": shop.snapshot, "null.json": null })) {
    await pick(name, Buffer.from(JSON.stringify(wrong)));
    await sees(page, "[role=alert]", `${name} is not a saved plan`);
  }
  await assertAccessible(page);

  const dataTransfer = await page.evaluateHandle(
    (text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], "plan.json"));
      return transfer;
    },
    `\uFEFF${JSON.stringify(shop)}`,
  );
  await page.locator(".picker").dispatchEvent("drop", { dataTransfer });
  await sees(page, ".check", MATCHES);
  await sees(page, ".worst", PAYMENTS);

  await page.reload();
  await pick("utf16.json", Buffer.from(`\uFEFF${JSON.stringify(shop)}`, "utf16le"));
  await sees(page, ".check", MATCHES);
});

async function drop(page, selector, name, content) {
  const dataTransfer = await page.evaluateHandle(
    ([name, text]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], name));
      return transfer;
    },
    [name, JSON.stringify(content)],
  );
  await page.locator(selector).dispatchEvent("drop", { dataTransfer });
}

browserTest(
  "the viewer opens each file that is dropped anywhere, and no verdict outlives its file",
  async (t) => {
    const folder = workspace(t);
    await folder.run("viewer --out viewer.html");
    const page = await visit(t, fileUrl(folder, "viewer.html"));
    await page.locator(".picker").waitFor();
    await drop(page, ".picker", "good.json", shop);
    await sees(page, ".check", MATCHES);
    await sees(page, ".picked", "Showing good.json");
    await assertAccessible(page);

    // A new tab would have no plan, so a link has no address.
    assert.equal(await page.locator("a[href]").count(), 0);
    await page.locator(".own").getByRole("link", { name: "customers" }).first().press("Enter");
    await sees(page, "h3:focus", "prod.sales.customers");

    const changed = structuredClone(shop);
    payments(changed).statements.push("DROP TABLE t");
    await drop(page, ".masthead", "edited.json", changed);
    await sees(page, "[role=alert]", "Do not rely on this plan");
    await sees(page, ".picked", "Showing edited.json");
    assert.equal(await page.getByText(MATCHES).count(), 0);

    await drop(page, ".headline", "catalog.json", shop.snapshot);
    await sees(page, "[role=alert]", /catalog\.json.*It is a snapshot/);
    assert.equal(await page.locator(".headline").count(), 0);
  },
);

browserTest("a page with a plan of its own says that it opens no other", async (t) => {
  const page = await review(t, shop);
  await drop(page, ".headline", "other.json", await savedPlan(SHOP, SHOP));
  await sees(page, "[role=alert]", "other.json was not opened");
  await sees(page, ".headline", "4 tables failed");
});

browserTest("an apply's page shows its outcome beside the plan, the second time too", async (t) => {
  const tables = edited(SHOP, { regions: (regions) => Object.assign(regions, { comment: "Sales areas" }) });
  const folder = workspace(t, { "tables.json": { tables }, "catalog.json": await snapshotOf(SHOP) });
  await folder.run("plan tables.json --local catalog.json --out plan.json");
  for (const verdict of ["Applied to 1 table", "Nothing to apply"]) {
    await folder.run("apply --plan plan.json --local catalog.json --html outcome.html");
    const page = await visit(t, fileUrl(folder, "outcome.html"));
    await sees(page, ".headline", verdict);
    await sees(page, ".check", MATCHES);
    await sees(page, ".counts[aria-label=Plan]", "1 changed");
  }
});

browserTest("a failed apply's page says which statements ran", async (t) => {
  const warehouse = await startWarehouse();
  t.after(() => warehouse.close());
  warehouse.inject({ match: /SET TAGS/, fail: "[PERMISSION_DENIED] No APPLY TAG on the table." });
  const tables = [
    table("dev.silver.parent", {}, { tags: { owner: "sales" } }),
    table("dev.silver.child", { up: "bigint" }, keys({ up: "dev.silver.parent" })),
  ];
  const folder = workspace(t, { "tables.json": { tables } });
  await folder.run("apply tables.json --html outcome.html", { env: warehouse.env });
  const page = await visit(t, fileUrl(folder, "outcome.html"));
  await sees(page, ".check", MATCHES);
  await sees(page, ".headline", "The apply failed for 2 tables");
  await sees(page, ".counts[aria-label=Outcome]", "1 partially applied");
  assert.deepEqual(await page.locator(".sql .pill").allTextContents(), ["Ran", "Failed"]);
  await assertAccessible(page);
});

browserTest("the page of an apply in which one table's rows fail the probe matches its plan", async (t) => {
  const warehouse = await startWarehouse();
  t.after(() => warehouse.close());
  warehouse.sql("CREATE TABLE dev.silver.a (id BIGINT)", "INSERT INTO dev.silver.a (id) VALUES (NULL)");
  const columns = [{ name: "id", type: "bigint", nullable: false, tighten: true }];
  const tables = ["a", "b"].map((name) => ({ catalog: "dev", schema: "silver", name, columns }));
  const folder = workspace(t, { "tables.json": { tables } });
  await folder.run("apply tables.json --html outcome.html", { env: warehouse.env });
  await sees(await visit(t, fileUrl(folder, "outcome.html")), ".check", MATCHES);
});

browserTest("a page made straight from declarations matches, whatever stood for the catalog", async (t) => {
  const warehouse = await startWarehouse();
  t.after(() => warehouse.close());
  warehouse.sql("CREATE TABLE dev.silver.stray (id BIGINT)");
  const orders = table("dev.silver.orders", {});
  const folder = workspace(t, { "tables.json": { tables: [orders, table("dev.silver.retired", {})] } });
  folder.commit();
  folder.write({ "tables.json": { tables: [{ ...orders, comment: "Orders" }] } });
  for (const [flags, shown] of [
    ["--base main --offline", /-dirty[\s\S]+No longer managed[\s\S]+dev\.silver\.retired/],
    ["--unmanaged", /Declared by nobody[\s\S]+dev\.silver\.stray/],
  ]) {
    await folder.run(`plan tables.json ${flags} --html review.html`, { env: warehouse.env });
    const page = await visit(t, fileUrl(folder, "review.html"));
    await sees(page, ".check", MATCHES);
    await sees(page, ".review", shown);
    assert.ok(!(await download(page, "Download plan")).text.includes(warehouse.token));
  }
});
