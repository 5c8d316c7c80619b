import assert from "node:assert/strict";
import { test } from "node:test";
import { workspace } from "../support/cli.mjs";
import { followPage } from "../support/manual.mjs";
import { remoteProject, succeeds } from "./fixtures.mjs";

for (const page of ["cli", "previewing", "applying", "renaming", "lint"]) {
  test(`docs/${page}.md`, (t) => followPage(`docs/${page}.md`, workspace(t)));
}

test("docs/getting-started.md", async (t) => {
  const { warehouse } = await remoteProject(t);
  // tests/delta/connect.test.mjs follows that section.
  const edit = (page) => page.replace(/^## Try it on a local Spark.*?(?=^## )/ms, "");
  await followPage("docs/getting-started.md", workspace(t), { env: warehouse.env, edit });
});

test("docs/adopting.md", async (t) => {
  const { warehouse } = await remoteProject(t);
  const names = ["customers", "orders", "recent_orders"];
  warehouse.sql(...names.map((name) => `CREATE TABLE dev.silver.${name} (id BIGINT)`));
  warehouse.catalog.table("dev.silver.recent_orders").type = "VIEW";
  await followPage("docs/adopting.md", workspace(t), { env: warehouse.env });
});

test("docs/ci.md", async (t) => {
  const { warehouse } = await remoteProject(t);
  warehouse.catalog.addSchema("prod.sales");
  const folder = workspace(t);
  const env = { ...warehouse.env, GITHUB_STEP_SUMMARY: folder.path("summary.md") };
  const orders = (column) => ({
    catalog: "prod",
    schema: "sales",
    name: "orders",
    columns: ["id", ...column].map((name) => ({ name, type: "string" })),
  });
  folder.write({
    "delta-engine.yaml": "{ declarations: orders.json, targets: { prod: {} } }",
    "orders.json": orders([]),
  });
  await succeeds(folder.shell("git init --initial-branch main && git add . && git commit --message Orders"));
  await succeeds(folder.run("apply", { env }));
  await followPage("docs/ci.md", folder.write({ "orders.json": orders(["channel"]) }), { env });
  assert.deepEqual(warehouse.ddl.slice(1), folder.json("plan.json").tables[0].statements);
  assert.match(folder.read("summary.md"), /ADD COLUMN/);
});
