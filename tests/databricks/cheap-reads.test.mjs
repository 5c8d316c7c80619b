// `changed` and `quick`: what they cost, and that neither can cause a statement.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createEngine, memoryCatalog } from "delta-engine";
import { failureTypes, ID, requestsOf, setUp, table } from "./fixtures.mjs";

const KEY = { ...ID, nullable: false };
const SCHEMAS = Array.from({ length: 10 }, (_, at) => `dev.s${at}`);

/** Each table is a child of its schema's first. Only those that `exists` picks are in the catalog. */
function estate(warehouse, count, exists = () => true) {
  return Array.from({ length: count }, (_, at) => {
    const [schema, parent] = [`s${at % 10}`, `${SCHEMAS[at % 10]}.t${at % 10}`];
    const link = at < 10 ? "" : `, FOREIGN KEY (id) REFERENCES ${parent} (id)`;
    if (exists(at))
      warehouse.sql(`CREATE TABLE dev.${schema}.t${at} (id BIGINT NOT NULL, PRIMARY KEY (id)${link})`);
    const foreign_keys = at < 10 ? [] : [{ columns: ["id"], references: parent }];
    return table(`t${at}`, { schema, columns: [KEY], primary_key: ["id"], foreign_keys });
  });
}

const commented = (tables, picks) =>
  tables.map((each, at) => (picks(at) ? { ...each, comment: "new" } : each));
const describedIn = (warehouse) =>
  requestsOf(warehouse, "submit", /^DESCRIBE TABLE/)
    .map(({ sql }) => /`(\w+)` AS/.exec(sql)[1])
    .sort();

test("three changed tables take as few requests among 10,000 as among 1,000", async (t) => {
  const requests = [];
  for (const count of [1000, 10_000]) {
    const { warehouse, plan } = await setUp(t, { schemas: ["dev.silver", ...SCHEMAS] });
    const base = estate(warehouse, count, (at) => at < 100);
    const report = await plan(
      commented(base, (at) => [0, 41, 42].includes(at)),
      { base, changed: true },
    );
    assert.deepEqual([report.toJSON().counts.changed, report.toJSON().not_looked_at], [3, count - 5]);
    assert.match(report.renderMarkdown(), new RegExp(`${count - 5} declared objects`));
    requests.push(warehouse.requests.length);
  }
  assert.ok(requests[0] <= 12 && requests[1] === requests[0], String(requests));
});

test("ten schemas of a catalog share each query, and tables of one name keep their own tags", async (t) => {
  const schemas = Array.from({ length: 12 }, (_, at) => `s${at}`);
  const { warehouse, assertInSync } = await setUp(t, {
    schemas: ["dev.silver", "other.s0", ...schemas.map((name) => `dev.${name}`)],
  });
  const tables = [...schemas.map((schema) => ["dev", schema]), ["other", "s0"]].map(([catalog, schema]) => {
    const name = `${catalog}.${schema}.t`;
    warehouse.sql(`CREATE TABLE ${name} (id BIGINT)`, `ALTER TABLE ${name} SET TAGS ('is' = '${name}')`);
    return table("t", { catalog, schema, tags: { is: name } });
  });
  await assertInSync(tables);
  const sizes = requestsOf(warehouse, "submit", /table_tags/).map(({ sql }) => sql.split("UNION ALL").length);
  assert.deepEqual(sizes.sort(), [1, 10, 2]);
});

test("a schema that fails a shared query fails only its own tables", async (t) => {
  const { warehouse, plan } = await setUp(t, { schemas: ["dev.silver", ...SCHEMAS] });
  const tables = estate(warehouse, 10);
  warehouse.inject({ match: /table_tags.* = 's3'/, times: Infinity, fail: "[PERMISSION_DENIED] Closed." });
  assert.deepEqual(failureTypes(await plan(tables)), { t3: "PERMISSION_DENIED" });
});

test("a shared answer with a row of no schema is asked for again, schema by schema", async (t) => {
  const { warehouse, assertInSync } = await setUp(t, { schemas: ["dev.silver", ...SCHEMAS] });
  const rewrite = ({ result }) => result.data_array[0].splice(-1, 1, null);
  warehouse.inject({ match: /table_constraints.*UNION ALL/, rewrite });
  await assertInSync(estate(warehouse, 10));
  assert.equal(requestsOf(warehouse, "submit", /table_constraints/).length, 11);
});

test("changed takes in what a change needs or affects, and its saved plan applies", async () => {
  const mapped = { "delta.columnMapping.mode": "name" };
  const parent = (key) =>
    table("parent", { columns: [{ ...KEY, ...key }], primary_key: [key.name], properties: mapped });
  const rest = [
    table("child", { foreign_keys: [{ columns: ["id"], references: "dev.silver.parent" }] }),
    table("other"),
  ];
  const views = [
    { catalog: "dev", schema: "silver", name: "v", query: "SELECT 1 AS one FROM dev.silver.parent" },
  ];
  const base = { tables: [parent({ name: "id" }), ...rest, table("gone")], views };
  const engine = await createEngine(memoryCatalog());
  await engine.sync(base);

  const reordered = Object.fromEntries(Object.entries(table("other")).reverse());
  const tables = [parent({ name: "key", renamed_from: "id" }), rest[0], reordered];
  const { report, saved } = await engine.plan({ tables, views }, { base, changed: true });
  assert.deepEqual(
    [...report.tables, ...report.objects].map(({ name }) => name.slice(11)),
    ["parent", "child", "v"],
  );
  assert.deepEqual(report.toJSON().no_longer_managed, ["dev.silver.gone"]);
  await engine.apply(JSON.parse(JSON.stringify(saved)));
  assert.equal((await engine.plan({ tables, views })).report.hasChanges, false);
  assert.deepEqual((await engine.plan(base, { base, changed: true })).report.tables, []);
});

test("changed takes in a child that still names a renamed table's former name", async () => {
  const parent = (name, more) => table(name, { columns: [KEY], primary_key: ["id"], ...more });
  const child = table("child", { foreign_keys: [{ columns: ["id"], references: "dev.silver.old" }] });
  const base = [parent("old"), child];
  const engine = await createEngine(memoryCatalog());
  await engine.sync(base);
  const tables = [parent("new", { renamed_from: "dev.silver.old" }), child];
  const { report } = await engine.plan(tables, { base, changed: true });
  assert.match(report.render(), /names a parent that this run renames/);
});

test("with a tenth of 1,000 tables drifted, a quick read gives the exact plan in at most 140 requests", async (t) => {
  const { warehouse, plan } = await setUp(t, { schemas: ["dev.silver", ...SCHEMAS] });
  const tables = commented(estate(warehouse, 1000), (at) => at % 100 >= 90);
  const quick = (await plan(tables, { quick: true })).toJSON();
  assert.ok(warehouse.requests.length <= 140, String(warehouse.requests.length));
  const exact = (await plan(tables)).toJSON();
  assert.deepEqual([quick.tables, quick.steps], [exact.tables, exact.steps]);
  assert.deepEqual([quick.quick, exact.quick, quick.counts.changed], [true, undefined, 100]);
});

test("whatever the listing may not show is described", async (t) => {
  const { warehouse, engine, plan } = await setUp(t);
  const cases = {
    plain: [
      "id BIGINT, s STRUCT<a: INT NOT NULL>, v VARCHAR(3)) PARTITIONED BY (v",
      {
        columns: [ID, { name: "s", type: "struct<a: int not null>" }, { name: "v", type: "varchar(3)" }],
        partitioned_by: ["v"],
      },
    ],
    clustered: ["id BIGINT) CLUSTER BY (id", {}],
    masked: ["id BIGINT", { columns: [{ ...ID, mask: null }] }],
    filtered: ["id BIGINT", { row_filter: null }],
    checked: ["id BIGINT", { checks: {} }],
    collated: ["id STRING COLLATE UTF8_LCASE", { columns: [{ name: "id", type: "string" }] }],
    nested: ["s STRUCT<a: INT COMMENT 'x'>", { columns: [{ name: "s", type: "struct<a: int comment ''>" }] }],
  };
  warehouse.sql(
    ...Object.entries(cases).map(([name, [sql]]) => `CREATE TABLE dev.silver.${name} (${sql})`),
    "ALTER TABLE dev.silver.checked ADD CONSTRAINT c CHECK (id > 0)",
  );
  const tables = [
    ...Object.entries(cases).map(([name, [, declared]]) => table(name, declared)),
    table("absent"),
  ];
  const { report, saved } = await engine.plan(tables, { quick: true });
  assert.deepEqual(describedIn(warehouse), Object.keys(cases).slice(1).sort());
  assert.deepEqual(report.tables, (await plan(tables)).tables);
  assert.deepEqual(
    saved.snapshot.tables.filter(({ listed }) => listed).map(({ name }) => name),
    ["plain"],
  );
});

test("a stale listing hides drift from a quick plan, never causes a statement, and never reaches an apply", async (t) => {
  const { warehouse, plan, apply } = await setUp(t);
  warehouse.stale = structuredClone({ tables: warehouse.catalog.tables, hidden: new Set() });
  warehouse.sql("COMMENT ON TABLE dev.silver.orders IS 'by hand'");
  assert.equal((await plan([table("orders", { comment: "by hand" })], { quick: true })).hasChanges, false);
  assert.match((await plan([table("orders")], { quick: true })).render(), /quick read.*0 changed/s);
  assert.equal((await apply([table("orders")], { quick: true })).tables[0].state, "applied");
});

for (const [how, fault] of Object.entries({
  closed: { http: 403 },
  "answered by a proxy's page": { http: 404, body: "<html>" },
})) {
  test(`if the listing is ${how}, the read is exact and says so`, async (t) => {
    const { warehouse, plan } = await setUp(t);
    warehouse.inject({ on: "listing", times: Infinity, ...fault });
    const notices = [];
    const report = await plan([table("orders")], { quick: true, onNotice: (line) => notices.push(line) });
    assert.deepEqual(
      [describedIn(warehouse), report.toJSON().quick, report.hasFailures],
      [["orders"], undefined, false],
    );
    assert.match(notices.join(), /listing is not available/);
  });
}

test("statements carry the commit in their query tags", async (t) => {
  const { warehouse, engine } = await setUp(t);
  await engine.apply((await engine.plan([table("orders", { comment: "new" })], { commit: "abc123" })).saved);
  const tags = new Set(
    requestsOf(warehouse, "submit").map(({ body }) => JSON.stringify(JSON.parse(body).query_tags?.[1])),
  );
  assert.deepEqual([...tags], ['{"key":"commit","value":"abc123"}']);
});
