// Databricks does not promise CHECKs or CLUSTER BY AUTO in DESCRIBE … AS JSON.
import assert from "node:assert/strict";
import { test } from "node:test";
import { databricks } from "delta-engine";
import { setUp, table } from "./fixtures.mjs";

const ORDERS = "dev.silver.orders";
const CHECKS = { positive: "id > 0" };

async function setUpSilent(t) {
  const made = await setUp(t);
  made.warehouse.catalog.undescribed = /^(clusterByAuto|delta\.constraints\.)/;
  made.warehouse.sql(
    `ALTER TABLE ${ORDERS} SET TBLPROPERTIES ('delta.feature.checkConstraints' = 'supported')`,
  );
  return made;
}

async function read(warehouse) {
  const details = () => ({ expressions: [], rely: [], properties: [ORDERS] });
  return databricks(warehouse.options).read({ tables: [ORDERS], schemas: [], details }, {});
}

test("SHOW TBLPROPERTIES supplies what a description leaves out", async (t) => {
  const { warehouse } = await setUpSilent(t);
  warehouse.sql(
    `ALTER TABLE ${ORDERS} ADD CONSTRAINT positive CHECK (id > 0)`,
    `ALTER TABLE ${ORDERS} CLUSTER BY AUTO`,
  );
  const [{ checks, clustered_by }] = (await read(warehouse)).tables;
  assert.deepEqual({ checks, clustered_by }, { checks: CHECKS, clustered_by: "auto" });
});

test("the description stands if that statement is refused, but not if its result is cut short", async (t) => {
  const { warehouse } = await setUpSilent(t);
  const match = /^SHOW TBLPROPERTIES/;
  warehouse.inject({ match, fail: "[PARSE_SYNTAX_ERROR] No." });
  assert.equal((await read(warehouse)).tables.length, 1);
  warehouse.inject({ match, rewrite: (answer) => Object.assign(answer.manifest, { truncated: true }) });
  assert.equal((await read(warehouse)).errors[0].exception_type, "RESULT_TRUNCATED");
});

test("a CHECK and CLUSTER BY AUTO converge on such a warehouse", async (t) => {
  const { apply, assertInSync, plan } = await setUpSilent(t);
  const tables = [table("orders", { checks: CHECKS, clustered_by: "auto" })];
  assert.equal((await apply(tables)).hasFailures, false);
  await assertInSync(tables);
  assert.equal((await plan([table("orders", { checks: {}, clustered_by: "auto" })])).hasChanges, true);
});
