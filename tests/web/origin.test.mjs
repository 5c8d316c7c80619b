// With a base, the page and the comment tell this change from what was there before it.
import assert from "node:assert/strict";
import { plan } from "delta-engine";
import { workspace } from "../support/cli.mjs";
import { startWarehouse } from "../support/warehouse.mjs";
import { browserTest, fileUrl, MATCHES, review, sees, visit } from "./browser.mjs";
import { edited, SHOP, savedPlan, snapshotOf } from "./estate.mjs";

const HOTFIXED = edited(SHOP, {
  customers: (customers) => customers.columns.push({ name: "hotfix", type: "string" }),
});
const change = (edits, observed = HOTFIXED, options = {}) =>
  savedPlan(observed, edited(SHOP, edits), { base: SHOP, ...options });
const textOf = (page, selector) => page.locator(selector).innerText();
const markdownOf = async ({ declarations, snapshot, base }) =>
  (await plan(declarations, snapshot, { base })).renderMarkdown();

browserTest("a failure that the base has too is drift, and so are the tables that it blocks", async (t) => {
  const saved = await change({
    customers(customers) {
      customers.comment = "Who buys";
      // It changes the failure's advice, which now suspects a rename.
      customers.columns.push({ name: "tier", type: "string" });
    },
    payments: (_, column) => Object.assign(column("currency"), { type: "int" }),
  });
  const page = await review(t, saved);
  const [own, drift] = [await textOf(page, ".own"), await textOf(page, ".drift")];
  assert.match(own, /NonWideningColumnTypeChange\s+prod\.finance\.payments/);
  assert.doesNotMatch(own, /DataLoss|Blocked|hotfix/);
  assert.match(drift, /DataLossNotAccepted\s+prod\.sales\.customers\s+hotfix[\s\S]+Blocked by a parent/);

  const markdown = await markdownOf(saved);
  assert.match(markdown, /DataLossNotAccepted.*\(drift that was already there\)$/m);
  assert.match(markdown, /BLOCKED.*order_lines.*\(drift that was already there\)$/m);
  assert.match(markdown, /NonWidening.*\(from this change\)$/m);
});

browserTest("what this change blocks is its own, though the blocked table has only drift", async (t) => {
  const observed = edited(SHOP, { orders: (orders) => Object.assign(orders, { tags: { by: "hand" } }) });
  const narrow = { customers: (_, column) => Object.assign(column("loyalty_points"), { type: "int" }) };
  const page = await review(t, await change(narrow, observed));
  await sees(page, ".own .finding-group", /Blocked by a parent.*prod\.sales\.orders/);
  assert.doesNotMatch(await textOf(page, ".drift"), /Blocked/);
});

browserTest(
  "a drop that this change consents to is its own, and the card and a filter name the table",
  async (t) => {
    const observed = edited(HOTFIXED, {
      regions: (regions) => Object.assign(regions, { tags: { by: "hand" } }),
    });
    const consent = { customers: (customers) => Object.assign(customers, { dropped_columns: ["hotfix"] }) };
    const page = await review(t, await change(consent, observed));
    await sees(page, ".own .finding-group", /Data loss.*customers.*hotfix/);
    assert.deepEqual(await page.locator(".own .touched .table-name").allTextContents(), [
      "prod.sales.customers",
    ]);
    await page.getByRole("button", { name: /^This change/ }).click();
    assert.deepEqual(await page.locator(".list-body .table-name").allTextContents(), [
      "prod.sales.customers",
    ]);
  },
);

browserTest("so is any other hazard that this change accepts", async (t) => {
  const observed = edited(SHOP, { regions: (regions) => Object.assign(regions, { tags: { by: "hand" } }) });
  const block = ["tag-removed"];
  await sees(await review(t, await change({}, observed, { block })), ".own", "It changes nothing");
  const accept = { regions: (regions) => Object.assign(regions, { accept: { "tag-removed": ["by"] } }) };
  const page = await review(t, await change(accept, observed, { block }));
  await sees(page, ".own .finding-group", /Tag removed.*regions/);
  assert.equal(await page.locator(".drift").count(), 0);
});

browserTest("an empty plan that did not look at everything does not claim to be in sync", async (t) => {
  const warehouse = await startWarehouse({ instant: true });
  t.after(() => warehouse.close());
  warehouse.sql("CREATE TABLE dev.silver.orders (id BIGINT)");
  const folder = workspace(t, {
    "shop.json": { tables: SHOP },
    "catalog.json": await snapshotOf(HOTFIXED),
    "orders.yaml": "{ catalog: dev, schema: silver, name: orders, columns: [{ name: id, type: bigint }] }",
  });
  folder.commit();
  for (const [flags, said] of [
    ["shop.json --snapshot catalog.json --base main --changed", "Not looked at: 1 file"],
    ["orders.yaml --quick", "This was a quick read"],
  ]) {
    await folder.run(`plan ${flags} --html review.html`, { env: warehouse.env });
    const page = await visit(t, fileUrl(folder, "review.html"));
    await sees(page, ".check", MATCHES);
    await sees(page, ".verdict", said);
    assert.doesNotMatch(await textOf(page, ".verdict"), /in sync/);
  }
});

browserTest("a change that drift refuses or blocks is said to be held up", async (t) => {
  for (const name of ["customers", "orders"]) {
    const page = await review(t, await change({ [name]: (each) => Object.assign(each, { comment: "New" }) }));
    assert.match(await textOf(page, ".own h3"), /^From this change\s*It is held up by drift[^.]+below$/);
  }
});
