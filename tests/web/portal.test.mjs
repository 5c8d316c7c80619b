// The example portal, run as its page in the manual says.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createEngine, databricks } from "delta-engine";
import { ROOT, workspace } from "../support/cli.mjs";
import { startWarehouse } from "../support/warehouse.mjs";
import { assertAccessible, browserTest, MATCHES, sees, visit } from "./browser.mjs";

const PORTAL = join(ROOT, "docs/examples/portal");
const DECLARATIONS = JSON.parse(readFileSync(join(PORTAL, "tables.json"), "utf8"));

/** The analysts' link and the owner's. */
async function startPortal(t, env) {
  const { child, finished } = workspace(t).spawn(process.execPath, [join(PORTAL, "server.mjs")], {
    env: { ...env, PORT: "0" },
  });
  return new Promise((resolve, reject) => {
    child.stdout.once("data", (lines) => resolve(String(lines).match(/http:\S+/g)));
    finished.then(({ stderr }) => reject(new Error(stderr)));
  });
}

async function livePortal(t, ...byHand) {
  const warehouse = await startWarehouse();
  t.after(() => warehouse.close());
  await (await createEngine(databricks(warehouse.options))).sync(DECLARATIONS);
  warehouse.sql(...byHand);
  const before = warehouse.ddl.length;
  const [url, ownerUrl] = await startPortal(t, warehouse.env);
  return { warehouse, url, ownerUrl, ran: () => warehouse.ddl.slice(before) };
}

const click = (page, name) => page.getByRole("button", { name }).click();
const adding = (column) => `ALTER TABLE \`dev\`.\`silver\`.\`orders\` ADD COLUMN \`${column}\` STRING`;

async function request(page, column) {
  await page.getByLabel("Table").selectOption("dev.silver.orders");
  await page.getByLabel("Column name").fill(` ${column} `);
  await sees(page, "output", `This adds ${column}`);
  assert.equal(await page.locator("output code").textContent(), adding(column));
  await click(page, "Send to the owner");
  await sees(page, "#requests li", new RegExp(`${column}.*Waiting for the owner`));
}

browserTest(
  "an analyst requests a column, the owner approves it, and the next request is alone",
  async (t) => {
    const [url, ownerUrl] = await startPortal(t);
    const analyst = await visit(t, url);
    await request(analyst, "channel");
    await assertAccessible(analyst);

    const owner = await visit(t, ownerUrl);
    await sees(owner, ".check", MATCHES);
    await sees(owner, ".headline", "1 table will change");
    await assertAccessible(owner);
    await click(owner, "Approve");
    await sees(owner, ".headline", "Applied to 1 table");
    await sees(owner, ".check", MATCHES);
    await sees(owner, "#status", '{"name":"channel","type":"string"}');

    await sees(analyst, "#requests li", /channel.*Added/);
    await request(analyst, "region");
    await analyst.getByLabel("Column name").fill("channel");
    await sees(analyst, "output", "already has a column channel");
    await click(owner, /^region/);
    await sees(owner, ".headline", "1 table will change");
    await click(owner, "Decline");
    await sees(analyst, "#requests li", /region.*Declined/);
    await sees(owner, ".headline", "was refused");
  },
);

browserTest("whatever was changed by hand, only the requests run, each once", async (t) => {
  const { warehouse, url, ownerUrl, ran } = await livePortal(
    t,
    "ALTER TABLE dev.silver.customers ADD COLUMN other STRING",
    "ALTER TABLE dev.silver.orders ADD COLUMN hotfix STRUCT<a: INT COMMENT 'A field'> COMMENT 'Urgent'",
    "ALTER TABLE dev.silver.orders SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')",
    "ALTER TABLE dev.silver.orders ADD COLUMN `by hand` INT",
    "COMMENT ON TABLE dev.silver.orders IS 'By hand'",
    "ALTER TABLE dev.silver.orders SET TAGS ('by' = 'hand')",
    "ALTER TABLE dev.silver.orders SET TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')",
    "ALTER TABLE dev.silver.orders ADD CONSTRAINT positive CHECK (total > 0)",
    "ALTER TABLE dev.silver.orders CLUSTER BY (id)",
  );
  const analyst = await visit(t, url);
  await request(analyst, "first");
  await request(analyst, "second");

  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  warehouse.inject({ match: /^ALTER/, before: () => held });
  const owner = await visit(t, ownerUrl);
  await owner.getByRole("button", { name: "Approve" }).dblclick();
  await sees(owner, "#status", "Adding the column…");
  assert.ok(await owner.getByRole("progressbar").isVisible());
  await sees(analyst, "#requests li", /first.*Being added/);
  release();
  await sees(owner, ".headline", "Applied to 1 table");
  await click(owner, /^second/);
  await sees(owner, "#chosen h2", "Add second");
  await click(owner, "Approve");
  await sees(owner, ".headline", "Applied to 1 table");
  assert.deepEqual(ran(), [adding("first"), adding("second")]);
});

browserTest("the owner sees a refusal and a failure, and can plan again", async (t) => {
  const { warehouse, url, ownerUrl, ran } = await livePortal(t);
  await request(await visit(t, url), "tier");
  warehouse.sql("COMMENT ON TABLE dev.silver.orders IS 'By hand'");
  warehouse.inject({ match: /^ALTER/, fail: "[PERMISSION_DENIED] No MODIFY." });
  const owner = await visit(t, ownerUrl);
  for (const headline of ["The apply was refused", "The apply failed for 1 table"]) {
    await click(owner, "Approve");
    await sees(owner, ".headline", headline);
    await click(owner, "Plan again");
    await sees(owner, ".headline", "1 table will change");
  }
  await click(owner, "Approve");
  await sees(owner, ".headline", "Applied to 1 table");
  assert.deepEqual(ran(), [adding("tier")]);
});

test("the server keeps the token, plans for itself, and applies only for the owner", async (t) => {
  const { warehouse, url, ran } = await livePortal(t);
  const post = (path, body, type = "application/json") =>
    fetch(`${url}api/${path}`, {
      method: "POST",
      headers: { "content-type": type },
      body: JSON.stringify(body),
    });
  const asked = { table: "dev.silver.orders", column: "tier", type: "int" };
  const { id } = await (await post("requests", asked)).json();
  for (const [answer, status] of [
    [post("requests", asked), 409],
    [post("requests", asked, "text/plain"), 400],
    [post("requests", { ...asked, table: "dev.silver.other" }), 422],
    [post("requests", { ...asked, column: "more", type: "int, other int" }), 422],
    [post("requests", null), 422],
    [post(`requests/${id}/approve`, {}), 403],
    [fetch(`${url}server.mjs`), 404],
  ]) {
    assert.equal((await answer).status, status);
  }
  assert.ok(!(await (await fetch(`${url}api/catalog`)).text()).includes(warehouse.token));
  assert.deepEqual(ran(), []);
});

browserTest("what stands in a request's way is said in an analyst's words", async (t) => {
  const { warehouse, url } = await livePortal(t, "ALTER TABLE dev.silver.orders ADD COLUMN hotfix STRING");
  warehouse.inject({
    match: /DESCRIBE.*customers/,
    fail: "denied",
    errorCode: "PERMISSION_DENIED",
    times: 99,
  });
  const page = await visit(t, url);
  await sees(page, "output", "dev.silver.customers is not there, or cannot be read");
  await page.getByLabel("Table").selectOption("dev.silver.orders");
  for (const [name, type, answer] of [
    ["Total ", "int", "already has a column Total. Choose another name."],
    ["hotfix", "int", "already has a column hotfix"],
    ["sales channel", "int", "such as sales_channel"],
    ["a,b", "int", "without spaces or punctuation, such as a_b"],
    [" ", "int", "Name the column"],
    ["tier", "strng", "strng"],
  ]) {
    await page.getByLabel("Column name").fill(name);
    await page.getByLabel("Type").fill(type);
    await sees(page, "output", answer);
    assert.ok(await page.getByRole("button").isDisabled(), name);
  }

  for (const [answer, message] of [
    [(route) => route.abort(), "did not answer"],
    [(route) => route.fulfill({ status: 502, body: "<h1>Bad Gateway</h1>" }), "HTTP 502"],
    [(route) => route.fulfill({ body: "<h1>Sign in</h1>" }), "session has expired"],
    [(route) => route.fulfill({ status: 401, body: "" }), "session has expired"],
  ]) {
    await page.route("**/api/catalog", answer);
    await page.reload();
    await sees(page, "output", new RegExp(`^The catalog could not be read.*${message}.*Reload`));
  }
});
