// An answer of a shape that nobody promised fails the tables that it concerns, and no others.
import assert from "node:assert/strict";
import { test } from "node:test";
import { diagnostic, failureTypes, ID, NOTE, setUp, table } from "./fixtures.mjs";

const OTHER = table("other", { schema: "gold" });

async function start(t) {
  const context = await setUp(t, { schemas: ["dev.silver", "dev.gold"] });
  context.warehouse.sql(
    "CREATE TABLE dev.gold.other (id BIGINT)",
    "ALTER TABLE dev.silver.orders SET TAGS ('a' = 'b')",
  );
  return { ...context, tables: [table("orders", { tags: { a: "b" } }), OTHER] };
}

/** Changes the description of `orders`. */
function describeAs(warehouse, change) {
  warehouse.reset();
  const rewrite = ({ result }) => {
    const description = JSON.parse(result.data_array[0][0]);
    result.data_array = [[JSON.stringify({ ...description, ...change })]];
  };
  warehouse.inject({ match: /^DESCRIBE.*orders/, times: Infinity, rewrite });
}

const rows = (data_array) => (answer) => Object.assign(answer.result, { data_array });
const columns = (listed) => (answer) => Object.assign(answer.manifest, { schema: { columns: listed } });

for (const [name, rewrite] of Object.entries({
  "no manifest": (answer) => Object.assign(answer, { manifest: undefined, result: undefined }),
  "a null manifest": (answer) => Object.assign(answer, { manifest: null, result: { data_array: [] } }),
  "a manifest that counts nothing": (answer) => Object.assign(answer, { manifest: {}, result: {} }),
  "text for a result": (answer) => Object.assign(answer, { result: "done" }),
  "a null row": rows([null]),
  "text for a row": rows(["orders"]),
  "a short row": rows([["orders"]]),
  "a row of nulls": rows([[null, null, null]]),
  "an object in a cell": rows([["orders", {}, {}]]),
  "unnamed columns": columns([{}, { name: null }, { name: 3 }]),
  "null columns": columns([null, null, null]),
  "text for columns": columns("table_name"),
})) {
  test(`a result with ${name} is never taken for no rows`, async (t) => {
    const { warehouse, plan, tables } = await start(t);
    warehouse.inject({ match: /table_tags.*'silver'/, times: 2, rewrite });
    assert.deepEqual(failureTypes(await plan(tables)), { orders: "RESULT_INCOMPLETE" });

    warehouse.inject({ on: "table", times: Infinity, http: 404 });
    warehouse.inject({ match: /\.tables .*'silver'/, rewrite });
    const report = await plan(tables);
    assert.deepEqual([report.hasChanges, report.hasFailures], [false, false]);
  });
}

test("an error's emoji is kept whole or left out, wherever it falls", async (t) => {
  const { warehouse, apply, tables } = await start(t);
  const changed = [{ ...tables[0], columns: [ID, NOTE] }, OTHER];
  for (const match of [/^DESCRIBE.*orders/, /^ALTER/]) {
    for (const [fault, ending] of [
      [{ http: 400, body: { message: `${"x".repeat(499)}🙂🙂` } }, /x🙂$/],
      [{ http: 400, body: { message: "half \ud83d", error_code: "\ud83d" } }, /half \uFFFD$/],
      [{ fail: "half \ud83d" }, /half \uFFFD$/],
    ]) {
      warehouse.inject({ match, ...fault });
      const report = await apply(changed);
      assert.deepEqual(Object.keys(failureTypes(report)), ["orders"]);
      assert.match(diagnostic(report), ending);
    }
  }
});

test("a type that is cut short or described in part is no difference", async (t) => {
  const { warehouse, plan, tables } = await start(t);
  for (const [type, expected] of [
    [{ name: "struct<a:int,... 95 more fields>" }, "INCOHERENT_DESCRIPTION"],
    [{ name: "array", element_type: "struct<a:int, ... 1 more field>" }, "INCOHERENT_DESCRIPTION"],
    ["struct<a:int,b:str", "INCOHERENT_DESCRIPTION"],
    ["struct<a:int,…>", "INCOHERENT_DESCRIPTION"],
    ["struct<`a", "INCOHERENT_DESCRIPTION"],
    [{ name: "struct" }, "UNREADABLE_DESCRIPTION"],
    [{ name: "struct", fields: [{ type: { name: "int" } }] }, "UNREADABLE_DESCRIPTION"],
    [{ name: "decimal" }, "UNREADABLE_DESCRIPTION"],
  ]) {
    describeAs(warehouse, { columns: [{ name: "id", type }] });
    assert.deepEqual(failureTypes(await plan(tables)), { orders: expected }, JSON.stringify(type));
  }
  for (const change of [{ table_properties: "[a=b]" }, { partition_columns: "id" }]) {
    describeAs(warehouse, change);
    assert.deepEqual(failureTypes(await plan(tables)), { orders: "UNREADABLE_DESCRIPTION" });
  }
});

test("a key of automatic clustering is kept, though no property lists it", async (t) => {
  const { warehouse, drop } = await startProtected(t);
  describeAs(warehouse, { cluster_by_auto: true, clustering_columns: ["Sales Region"] });
  assert.match((await drop()).render(), /cannot be dropped: automatic clustering uses it/);
});

test("what a schema's defaults turn on in a new table fails neither the apply nor the next plan", async (t) => {
  const { warehouse, apply, assertInSync } = await setUp(t);
  const defaults = `ALTER TABLE dev.silver.fresh SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name',
    'delta.enableDeletionVectors' = 'true', 'clusterByAuto' = 'true', 'clusteringColumns' = '[]')`;
  warehouse.inject({ match: /^CREATE/, rewrite: () => warehouse.sql(defaults) });
  assert.equal((await apply([table("fresh")])).hasFailures, false);
  await assertInSync([table("fresh")]);

  const unclustered = [table("fresh", { clustered_by: [] })];
  assert.equal((await apply(unclustered)).hasFailures, false);
  assert.match(warehouse.ddl.at(-1), /CLUSTER BY NONE$/);
  await assertInSync(unclustered);
});

const FUNCTION = { catalog_name: "dev", schema_name: "silver", function_name: "f" };

async function startProtected(t) {
  const context = await start(t);
  const properties = { "delta.columnMapping.mode": "name" };
  context.warehouse.sql(
    "ALTER TABLE dev.silver.orders ADD COLUMN `Sales Region` STRING",
    "ALTER TABLE dev.silver.orders SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')",
  );
  const dropping = [{ ...context.tables[0], properties, dropped_columns: ["Sales Region"] }, OTHER];
  return { ...context, drop: () => context.plan(dropping) };
}

test("a column that a mask or filter uses is kept, in either published shape", async (t) => {
  const { warehouse, drop } = await startProtected(t);
  for (const change of [
    { row_filter: { function_name: FUNCTION, column_names: ["Sales Region"] } },
    { row_filter: { filter_function: FUNCTION, arguments: ["sales region"], added_later: true } },
    { row_filter: { filter_function: "dev.silver.f", arguments: ["'EU'", 3, "`Sales Region`"] } },
    { column_masks: [{ column_name: "id", function_name: FUNCTION, using_column_names: ["Sales Region"] }] },
    { column_masks: [{ column_name: "id", mask_function: FUNCTION, arguments: ["Sales Region"] }] },
    { column_masks: [{ column_name: "Sales Region", mask_function: FUNCTION }] },
  ]) {
    describeAs(warehouse, change);
    assert.match((await drop()).render(), /cannot be dropped: the (row filter|mask) 'dev\.silver\.f'/);
  }
  describeAs(warehouse, { row_filter: { filter_function: FUNCTION, arguments: ["id", "'Sales Region'"] } });
  assert.equal((await drop()).hasFailures, false);
});

test("a mask or filter of any other shape fails the read", async (t) => {
  const { warehouse, drop } = await startProtected(t);
  for (const change of [
    { row_filter: "dev.silver.f ON (`Sales Region`)" },
    { row_filter: { udf: FUNCTION, arguments: ["Sales Region"] } },
    { row_filter: { filter_function: FUNCTION, inputs: ["Sales Region"] } },
    { row_filter: { filter_function: FUNCTION, on: "Sales Region" } },
    { row_filter: { filter_function: FUNCTION, arguments: "Sales Region" } },
    { row_filter: { filter_function: FUNCTION, arguments: [{ column: "Sales Region" }] } },
    { row_filters: [{ filter_function: FUNCTION, arguments: ["Sales Region"] }] },
    { column_masks: { "Sales Region": { mask_function: FUNCTION } } },
    { column_masks: [{ column_name: "Sales Region" }] },
    { column_masks: [null] },
    { columns: [{ name: "id", type: "bigint", mask: { function_name: FUNCTION } }] },
  ]) {
    describeAs(warehouse, change);
    assert.deepEqual(
      failureTypes(await drop()),
      { orders: "UNREADABLE_DESCRIPTION" },
      JSON.stringify(change),
    );
  }
});
