// The example portal, run as its page in the manual says.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createEngine, databricks } from "delta-engine";
import { ROOT, workspace } from "../support/cli.mjs";
import { startWarehouse } from "../support/warehouse.mjs";
import { assertAccessible, browserTest, MATCHES, sees, visit } from "./browser.mjs";

const PORTAL = join(ROOT, "docs/examples/portal");

async function startPortal(t, env) {
  const { child, finished } = workspace(t).spawn(process.execPath, [join(PORTAL, "server.mjs")], {
    env: { ...env, PORT: "0" },
  });
  return new Promise((resolve, reject) => {
    child.stdout.once("data", (line) => resolve(/http:\S+/.exec(line)[0]));
    finished.then(({ stderr }) => reject(new Error(stderr)));
  });
}

browserTest("the form previews its DDL as it is filled in, and opens the review", async (t) => {
  const page = await visit(t, await startPortal(t));
  await page.getByLabel("Table").selectOption("dev.silver.orders");
  await page.getByLabel("Column name").fill("channel");
  await sees(page, "output", "ALTER TABLE `dev`.`silver`.`orders` ADD COLUMN `channel` STRING");
  await page.getByLabel("Type").fill("strng");
  await sees(page, "output", /strng/);
  assert.ok(await page.getByRole("button").isDisabled());

  await page.getByLabel("Type").fill("int");
  await page.getByRole("button").click();
  await sees(page, ".check", MATCHES);
  await sees(page, ".sql", "`channel` INT");
  await assertAccessible(page);
});

browserTest("the server keeps the token and hands out snapshots only", async (t) => {
  const warehouse = await startWarehouse();
  t.after(() => warehouse.close());
  const declarations = JSON.parse(readFileSync(join(PORTAL, "tables.json"), "utf8"));
  await (await createEngine(databricks(warehouse.options))).sync(declarations);
  const statements = [...warehouse.ddl];

  const url = await startPortal(t, warehouse.env);
  const page = await visit(t, url);
  await page.getByLabel("Column name").fill("tier");
  await sees(page, "output", /^ALTER TABLE `dev`.`silver`.`customers` ADD COLUMN `tier` STRING$/);
  const snapshot = await (await fetch(`${url}api/snapshot`)).text();
  assert.equal(JSON.parse(snapshot).tables.length, 2);
  assert.ok(!snapshot.includes(warehouse.token));
  assert.equal((await fetch(`${url}api/snapshot`, { method: "POST" })).status, 405);
  assert.equal((await fetch(`${url}server.mjs`)).status, 404);
  assert.deepEqual(warehouse.ddl, statements);
});
