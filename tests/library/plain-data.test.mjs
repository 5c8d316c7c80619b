// What JSON would turn into nothing must not read as "remove them all".
import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { createEngine, DeclarationError, memoryCatalog, plan } from "delta-engine";
import { deltaTable } from "delta-engine/schema";
import { workspace } from "../support/cli.mjs";
import { snapshotOf } from "../support/tables.mjs";

const id = { name: "id", type: "int" };
const orders = (more) => ({ catalog: "dev", schema: "silver", name: "orders", columns: [id], ...more });
const entries = new Map([["owner", "sales"]]);

const LOST = [
  [{ tags: entries }, ["tags"], /instance of Map/],
  [{ properties: entries }, ["properties"], /instance of Map/],
  [{ checks: Promise.resolve({}) }, ["checks"], /instance of Promise/],
  [{ tags: () => ({}) }, ["tags"], /a function/],
  [{ tags: Object.create({ owner: "sales" }) }, ["tags"], /inherits/],
  [{ properties: { retries: Number.NaN } }, ["properties", "retries"], /NaN/],
  [{ columns: [{ ...id, tags: entries }] }, ["columns", 0, "tags"], /instance of Map/],
];

test("a plan, an engine and the builder refuse what JSON would lose", async () => {
  const engine = await createEngine(memoryCatalog());
  for (const [more, path, message] of LOST) {
    const refused = (error) => {
      assert.ok(error instanceof DeclarationError);
      assert.deepEqual(error.problems[0].path.slice(-path.length), path);
      assert.match(error.message, message);
      return true;
    };
    await assert.rejects(plan([orders(more)], snapshotOf()), refused);
    await assert.rejects(engine.sync({ tables: [orders(more)] }), refused);
    assert.throws(() => deltaTable(orders(more)), refused);
  }
});

test("an object without a prototype, or from another realm, is plain", async () => {
  const bare = Object.assign(Object.create(null), { owner: "sales" });
  for (const tags of [bare, runInNewContext('({ owner: "sales" })')]) {
    const report = await plan([orders({ tags })], snapshotOf());
    assert.match(report.tables[0].planned_sql_statements.at(-1), /'owner' ?= ?'sales'/);
  }
});

test("a module's Map is refused at its table", async (t) => {
  const source = `\nexport default { ...${JSON.stringify(orders())}, tags: new Map([["owner", "sales"]]) };`;
  const folder = workspace(t, { "orders.mjs": source });
  const { code, stderr } = await folder.run("apply orders.mjs --local catalog.json");
  assert.match(stderr, /^orders\.mjs:2:\d+: tags: This is an instance of Map/);
  assert.deepEqual([code, folder.has("catalog.json")], [1, false]);
});

test("NaN for a column's tags is refused, as JSON would make it null", async () => {
  const columns = [{ name: "id", type: "int", tags: Number.NaN }];
  await assert.rejects(
    plan([{ catalog: "dev", schema: "silver", name: "t", columns }], {
      snapshot_version: 1,
      covers: ["*"],
      tables: [],
    }),
    /columns\[0\]\.tags: This is NaN/,
  );
});
