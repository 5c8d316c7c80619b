// A plan that creates a table looks for one that had its name.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createEngine, memoryCatalog } from "delta-engine";
import { addTables, diagnostic, requestsOf, setUp, table } from "./fixtures.mjs";

const SALES = table("sales", { renamed_from: "dev.silver.orders" });
const refusalsOf = ({ tables }) =>
  tables.flatMap(({ failures }) => failures.map(({ rule, subject }) => `${rule} ${subject}`));

async function renamed(t, others) {
  const setting = await setUp(t);
  const tables = addTables(setting.warehouse, others);
  await setting.apply([SALES]);
  setting.warehouse.requests.length = 0;
  return {
    ...setting,
    tables,
    described: () => requestsOf(setting.warehouse, "submit", /^DESCRIBE TABLE/).length,
  };
}

for (const [others, described] of [
  [3, 4],
  [60, 1],
]) {
  test(`it is found among ${others} undeclared tables, with ${described} described`, async (t) => {
    const setting = await renamed(t, others);
    assert.deepEqual(refusalsOf(await setting.plan([table("orders")])), ["RenameReverted dev.silver.sales"]);
    assert.equal(setting.described(), described);
  });
}

test("declared tables are not searched, and the others stay out of the saved plan", async (t) => {
  const { engine, tables, described } = await renamed(t, 30);
  const { saved, report } = await engine.plan({ tables: [...tables, table("fresh")] }, { select: ["fresh"] });
  assert.deepEqual([refusalsOf(report), described(), saved.snapshot.tables ?? []], [[], 1, []]);
});

test("a search that gets no answer creates nothing", async (t) => {
  const { apply, warehouse } = await renamed(t, 0);
  warehouse.inject({ match: /^DESCRIBE TABLE.*`sales`/, http: 200, body: {}, times: Infinity });
  assert.match(diagnostic(await apply([table("orders")])), /whether another table had this name/);
  assert.ok(!warehouse.catalog.tables.has("dev.silver.orders"));
});

test("a plan says so if there are too many to search", async (t) => {
  const { plan, warehouse, described } = await renamed(t, 1001);
  const notices = [];
  await plan([table("orders")], { onNotice: (message) => notices.push(message) });
  assert.match(String(notices), /dev\.silver has too many undeclared tables/);
  assert.ok(described() === 0 && warehouse.requests.length < 12);
});

test("an embedded catalog finds it too, and the refusal's line renames it back", async () => {
  const engine = await createEngine(memoryCatalog());
  for (const each of [table("orders"), SALES]) await engine.sync([each]);
  assert.deepEqual(refusalsOf(await engine.sync([table("orders")], { dryRun: true })), [
    "RenameReverted dev.silver.sales",
  ]);
  await engine.sync([table("orders", { renamed_from: "dev.silver.sales" })]);
  const { tables } = await engine.snapshot({ schemas: ["dev.silver"] });
  assert.deepEqual(
    tables.map(({ name }) => name),
    ["orders"],
  );
});
