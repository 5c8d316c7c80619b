import assert from "node:assert/strict";
import { test } from "node:test";
import { workspace } from "../support/cli.mjs";
import { skipWaits } from "./clock.mjs";
import { addTables, failureTypes, ID, NOTE, requestsOf, setUp, table } from "./fixtures.mjs";

const DDL = /^(ALTER|CREATE|COMMENT)/;
const TWO_STEPS = [table("orders", { columns: [ID, NOTE], tags: { a: "b" } })];

test("an abort cancels the reads in flight, starts no more, and still gives the report", async (t) => {
  const { warehouse, plan } = await setUp(t);
  const stop = new AbortController();
  warehouse.inject({ match: /^DESCRIBE/, times: Infinity, pending: Infinity });
  const before = () => requestsOf(warehouse, "submit", /^DESCRIBE/).length === 10 && stop.abort();
  warehouse.inject({ on: "poll", times: Infinity, before });
  const report = await plan(addTables(warehouse, 30), { signal: stop.signal });
  assert.deepEqual(Object.values(failureTypes(report)), Array(30).fill("CANCELLED"));
  assert.deepEqual([requestsOf(warehouse, "submit", /^DESCRIBE/).length, warehouse.unfinished], [10, 0]);
});

for (const [when, on] of [
  ["on its way", "submit"],
  ["running", "poll"],
]) {
  for (const outrunsCancel of [false, true]) {
    test(`an abort while DDL is ${when} reports that it ${outrunsCancel ? "ran" : "did not run"}`, async (t) => {
      const { warehouse, apply } = await setUp(t);
      const stop = new AbortController();
      const before = (request) => request.kind === on && stop.abort();
      warehouse.inject({ match: DDL, pending: Infinity, outrunsCancel, before });
      warehouse.inject({ on: "poll", match: DDL, before });
      const report = await apply(TWO_STEPS, { signal: stop.signal });
      assert.deepEqual(failureTypes(report), { orders: "CANCELLED" });
      assert.deepEqual(report.tables[0].execution, { applied: Number(outrunsCancel), total: 2 });
      assert.deepEqual([requestsOf(warehouse, "submit", DDL).length, warehouse.unfinished], [1, 0]);
    });
  }
}

test("Ctrl-C cancels the statement and prints the report", async (t) => {
  const { warehouse } = await setUp(t);
  const folder = workspace(t, { "tables.json": { tables: TWO_STEPS } });
  const { child, finished } = folder.start("apply tables.json --format json", { env: warehouse.env });
  warehouse.inject({ match: DDL, pending: Infinity });
  warehouse.inject({ on: "poll", match: DDL, before: () => child.kill("SIGINT") });
  const { code, stdout, stderr } = await finished;
  assert.notEqual(code, 0);
  assert.deepEqual(failureTypes(JSON.parse(stdout)), { orders: "CANCELLED" });
  assert.doesNotMatch(stderr, /Warning|^\s+at /m);
  assert.deepEqual([warehouse.unfinished, warehouse.ddl], [0, []]);
});

const BEFORE = [
  `CREATE TABLE dev.silver.customers (id INT, code STRING NOT NULL, fax STRING, nick STRING, PRIMARY KEY (id))
   TBLPROPERTIES ('delta.logRetentionDuration' = 'interval 30 days')`,
  "ALTER TABLE dev.silver.customers SET TAGS ('old' = '1')",
  "ALTER TABLE dev.silver.customers ALTER COLUMN fax SET TAGS ('pii' = 'true')",
  "CREATE TABLE dev.silver.purchases (id BIGINT)",
];
const AFTER = [
  table("customers", {
    comment: "It's everyone",
    columns: [
      { name: "customer_id", type: "bigint", nullable: false, renamed_from: "id", comment: "the key" },
      { name: "code", type: "string", default: "'x'" },
      { name: "alias", type: "string", renamed_from: "nick", tags: { pii: "true" } },
      { name: "seen", type: "timestamp_ntz", comment: "local time", tags: { unit: "s" } },
      { name: "state", type: "int", default: "0" },
    ],
    dropped_columns: ["fax"],
    properties: {
      "delta.columnMapping.mode": "name",
      "delta.enableTypeWidening": "true",
      "delta.logRetentionDuration": null,
    },
    tags: { domain: "sales" },
    primary_key: ["customer_id"],
    checks: { positive: "customer_id > 0" },
    clustered_by: ["code"],
  }),
  table("sales", { renamed_from: "dev.silver.purchases", columns: [ID, NOTE] }),
  table("visits", {
    columns: [{ ...ID, tags: { a: "b" } }],
    tags: { domain: "sales" },
    checks: { positive: "id > 0" },
    foreign_keys: [{ columns: ["id"], references: "dev.silver.customers" }],
  }),
];

for (const batch of [true, false]) {
  test(`interrupted after each statement in turn, the next apply converges (batch: ${batch})`, async (t) => {
    const { fetch } = skipWaits(t);
    let total = Infinity;
    for (let ran = 1; ran <= total; ran++) {
      const { warehouse, plan, apply, assertInSync } = await setUp(t, { options: { fetch } });
      warehouse.sql(...BEFORE);
      const planned = await plan(AFTER, { batch });
      assert.equal(planned.hasFailures, false, planned.render());
      total = Object.values(planned.plannedSqlStatements).flat().length;

      const stop = new AbortController();
      warehouse.inject({ match: DDL, skip: ran - 1, outrunsCancel: true, before: () => stop.abort() });
      await apply(AFTER, { batch, signal: stop.signal, concurrency: 1 });
      assert.equal(warehouse.ddl.length, ran);

      const again = await apply(AFTER, { batch });
      assert.equal(again.hasFailures, false, `after ${warehouse.ddl[ran - 1]}\n${again.render()}`);
      await assertInSync(AFTER);
    }
    assert.ok(total > 15);
  });
}
