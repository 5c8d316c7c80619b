// Governing what others build, and catalogs and volumes, on the stand-in for Unity Catalog.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createEngine, memoryCatalog } from "delta-engine";
import { builtCatalog, everything, failures } from "./environment.mjs";

const entry = (report, name) => everything(report).find((each) => each.name.split(".").at(-1) === name);
const gold = (name, more) => ({ catalog: "dev", schema: "gold", name, ...more });
const MASK = { function: "dev.silver.mask_phone" };
const READERS = { grants: { sales: ["SELECT"] } };

test("a view with a narrow scope needs no query, not even to be seen, and waits until it exists", async (t) => {
  const { declared, apply, plan, ran, warehouse, catalog, assertInSync } = await builtCatalog(t);
  const view = gold("mart", { scope: "access", ...READERS, columns: [{ name: "city", tags: { a: "b" } }] });
  declared.views.push(view);
  assert.equal(entry(await apply(), "mart").state, "deferred");
  warehouse.sql(
    "CREATE VIEW dev.gold.mart COMMENT 'By dbt' AS SELECT city FROM dev.silver.phones",
    "ALTER VIEW dev.gold.mart OWNER TO dbt",
  );
  catalog.showsSqlIn = [];
  assert.deepEqual(failures(await apply()), []);
  assert.deepEqual(ran(), [
    "ALTER TABLE gold.mart ALTER COLUMN city SET TAGS ('a'='b')",
    "GRANT SELECT ON TABLE gold.mart TO sales",
  ]);
  await assertInSync();
  assert.deepEqual(entry(await plan(), "mart").warnings, []);
  view.columns[0].name = "town";
  assert.match(entry(await plan(), "mart").failures[0].message, /The view has no column 'town'/);
  Object.assign(view, { scope: "tags", columns: [], comment: "Ours" });
  assert.deepEqual(failures(await plan()), ["mart UnmanagedAspectDrift"]);
});

test("a mask on a column that is not there holds back a grant on a view of the others", async (t) => {
  const { declared, apply, ran, warehouse } = await builtCatalog(t);
  warehouse.sql(
    "CREATE TABLE dev.gold.t (id INT, phone STRING)",
    "CREATE VIEW dev.gold.mart AS SELECT id, phone FROM dev.gold.t",
  );
  declared.tables.push(
    gold("t", { scope: "access", extra_columns: "ignore", columns: [{ name: "fone", mask: MASK }] }),
  );
  declared.views.push(gold("mart", { scope: "access", grants: { audit: ["SELECT"] } }));
  assert.deepEqual(failures(await apply()), ["mart HELD_BACK", "t UnmanagedAspectDrift"]);
  assert.deepEqual(ran(), []);
});

test("a table without types changes only what it says, and its grant waits for its mask", async (t) => {
  const { declared, apply, plan, ran, warehouse, assertInSync } = await builtCatalog(t);
  const table = gold("t", { scope: "access", extra_columns: "ignore", ...READERS });
  declared.tables.push(table);
  assert.equal(entry(await plan(), "t").state, "deferred");
  warehouse.sql(
    "CREATE TABLE dev.gold.t (id BIGINT NOT NULL, phone STRING NOT NULL COMMENT 'By dbt', day TIMESTAMP_NTZ, PRIMARY KEY (id)) COMMENT 'By dbt' PARTITIONED BY (day)",
    "ALTER TABLE dev.gold.t SET TAGS ('by'='dbt')",
    "ALTER TABLE dev.gold.t ALTER COLUMN phone SET TAGS ('by'='dbt')",
  );
  assert.deepEqual(entry(await plan(), "t").planned_sql_statements.length, 1);
  table.columns = [{ name: "id", mask: MASK }];
  assert.deepEqual(failures(await plan()), ["t PolicyDoesNotFit"]);
  table.columns = [{ name: "phone", mask: MASK }];
  assert.deepEqual(failures(await apply()), []);
  assert.deepEqual(ran(), [
    "ALTER TABLE gold.t ALTER COLUMN phone SET MASK silver.mask_phone",
    "GRANT SELECT ON TABLE gold.t TO sales",
  ]);
  await assertInSync();
  table.columns = [{ name: "fone", mask: MASK }];
  assert.match(entry(await plan(), "t").failures[0].message, /The table has no column 'fone'/);
  for (const key of ["scope", "extra_columns"]) {
    declared.tables[2] = { ...table, [key]: undefined };
    await assert.rejects(plan(), /required key 'type'/);
  }
});

test("a materialized view takes all but its definition, and is never created", async (t) => {
  const { declared, apply, plan, ran, warehouse, assertInSync, named } = await builtCatalog(t);
  const view = gold("daily", {
    comment: "Each day",
    tags: { a: "b" },
    owner: "crm",
    grants: { sales: ["SELECT", "REFRESH"] },
    row_filter: { function: "dev.silver.in_region", columns: ["region"] },
    columns: [{ name: "phone", comment: "Hidden", tags: { c: "d" }, mask: MASK }],
  });
  declared.materialized_views = [view];
  assert.deepEqual([entry(await apply(), "daily").state, ran()], ["deferred", []]);
  warehouse.sql("CREATE MATERIALIZED VIEW dev.gold.daily AS SELECT region, phone FROM dev.silver.customers");
  const report = await apply();
  assert.deepEqual([failures(report), entry(report, "daily").kind], [[], "materialized view"]);
  const alter = "ALTER MATERIALIZED VIEW gold.daily";
  assert.deepEqual(ran(), [
    `${alter} SET TAGS ('a'='b')`,
    `${alter} ALTER COLUMN phone SET TAGS ('c'='d')`,
    `${alter} ALTER COLUMN phone COMMENT 'Hidden'`,
    "COMMENT ON TABLE gold.daily IS 'Each day'",
    `${alter} SET ROW FILTER silver.in_region ON (region)`,
    `${alter} ALTER COLUMN phone SET MASK silver.mask_phone`,
    "GRANT REFRESH, SELECT ON TABLE gold.daily TO sales",
    `${alter} SET OWNER TO crm`,
  ]);
  await assertInSync();
  view.columns[0].mask = null;
  assert.deepEqual(failures(await plan()), ["daily HazardNotAccepted"]);
  view.query = "SELECT 1";
  await assert.rejects(plan(), /Unknown key 'query'/);
  declared.materialized_views = [gold("contacts")];
  declared.views = [named("phones")];
  assert.match(entry(await plan(), "contacts").failures[0].message, /List it under views/);
});

test("a catalog takes a comment, tags, grants and an owner, and is never created", async (t) => {
  const { declared, apply, plan, ran, assertInSync, catalog } = await builtCatalog(t);
  catalog.groups = ["platform"];
  const dev = {
    name: "dev",
    comment: "Ours",
    tags: { a: "b" },
    owner: "platform",
    grants: { analysts: ["USE CATALOG", "BROWSE"] },
  };
  declared.catalogs = [dev];
  assert.deepEqual(failures(await plan()), ["dev CallerLockedOut"]);
  dev.ignore_grants = ["ci@*"];
  const report = await apply();
  assert.deepEqual(ran(), [
    "ALTER CATALOG dev SET TAGS ('a'='b')",
    "COMMENT ON CATALOG dev IS 'Ours'",
    "GRANT BROWSE, USE CATALOG ON CATALOG dev TO analysts",
    "ALTER CATALOG dev OWNER TO platform",
  ]);
  assert.deepEqual(failures(report), []);
  await assertInSync();
  declared.catalogs.push({ name: "nowhere" });
  assert.deepEqual(failures(await plan()), ["nowhere CATALOG_NOT_FOUND"]);
});

for (const privilege of ["USE CATALOG", "SELECT"]) {
  test(`${privilege} on a catalog waits for the masks in it, and is held back if one is refused`, async (t) => {
    const { declared, apply, ran, named } = await builtCatalog(t);
    declared.catalogs = [{ name: "dev", ignore_grants: ["ci@*"], grants: { analysts: [privilege] } }];
    named("customers").columns[2].mask = MASK;
    named("customers").partitioned_by = ["city"];
    assert.deepEqual([failures(await apply()).includes("dev HELD_BACK"), ran()], [true, []]);
    delete named("customers").partitioned_by;
    const { steps } = (await apply()).toJSON();
    const place = (name) =>
      steps.findLastIndex(({ object, statements }) => object === name && statements.length);
    assert.ok(steps[place("dev")].waits_for.includes(place("dev.silver.customers")));
    assert.equal(ran().length, 2);
  });
}

test("a catalog's tag that a policy asks for is not removed without consent", async (t) => {
  const { declared, plan, warehouse } = await builtCatalog(t);
  warehouse.sql(
    "ALTER CATALOG dev SET TAGS ('personal'='')",
    "CREATE POLICY p ON CATALOG dev COLUMN MASK dev.silver.mask_phone TO x FOR TABLES WHEN has_tag('personal') MATCH COLUMNS has_tag('k') AS c ON COLUMN c",
  );
  declared.catalogs = [{ name: "dev", tags: {} }];
  assert.match(entry(await plan(), "dev").failures[0].message, /can turn the policy 'p' off/);
});

test("a volume is created, may have a table's name, and keeps its location", async (t) => {
  const { declared, apply, plan, ran, assertInSync } = await builtCatalog(t);
  const files = {
    catalog: "dev",
    schema: "silver",
    name: "staff",
    comment: "Files",
    tags: { a: "b" },
    grants: { crm: ["READ VOLUME"] },
  };
  const outside = gold("raw", { location: "s3://lake/raw", comment: "Raw", owner: "crm" });
  declared.volumes = [files, outside];
  assert.deepEqual(failures(await apply()), []);
  assert.deepEqual(ran().sort(), [
    "ALTER VOLUME gold.raw OWNER TO crm",
    "ALTER VOLUME silver.staff SET TAGS ('a'='b')",
    "CREATE EXTERNAL VOLUME gold.raw LOCATION 's3://lake/raw' COMMENT 'Raw'",
    "CREATE VOLUME silver.staff COMMENT 'Files'",
    "GRANT READ VOLUME ON VOLUME silver.staff TO crm",
  ]);
  await assertInSync();
  outside.location = "s3://lake/other";
  assert.deepEqual(failures(await plan()), ["raw LocationChangeNotSupported"]);
  files.grants.crm = ["SELECT"];
  await assert.rejects(plan(), /A volume has no privilege 'SELECT'/);
});

test("unmanaged lists every kind", async (t) => {
  const { declared, plan, warehouse } = await builtCatalog(t);
  warehouse.sql(
    "CREATE SCHEMA dev.other",
    "CREATE TABLE dev.gold.t (id INT)",
    "CREATE VIEW dev.gold.v AS SELECT id FROM dev.gold.t",
    "CREATE MATERIALIZED VIEW dev.gold.m AS SELECT id FROM dev.gold.t",
    "CREATE VOLUME dev.bronze.t",
    "CREATE FUNCTION dev.gold.t() RETURNS INT RETURN 1",
  );
  declared.catalogs = [{ name: "dev" }];
  declared.schemas.push({ catalog: "dev", name: "new" });
  const report = await plan({ unmanaged: true });
  assert.deepEqual(
    [failures(report), report.toJSON().unmanaged],
    [[], ["dev.bronze.t/", "dev.gold.m", "dev.gold.t", "dev.gold.t()", "dev.gold.v", "dev.other"]],
  );
});

test("an embedded catalog has every catalog, and keeps volumes", async () => {
  const engine = await createEngine(memoryCatalog());
  const declared = {
    catalogs: [{ name: "dev", comment: "Ours", grants: { a: ["USE CATALOG"] } }],
    volumes: [gold("v", { location: "s3://v" })],
  };
  assert.equal((await engine.sync(declared)).toJSON().counts.changed, 2);
  assert.equal((await engine.sync(declared)).toJSON().counts.unchanged, 2);
});
