// Dropping what is retired, on the stand-in for Unity Catalog.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { createEngine, memoryCatalog } from "delta-engine";
import { builtCatalog, everything, failures } from "./environment.mjs";

/** A moment after all that has happened. */
const soon = async () => new Date(await setTimeout(2).then(Date.now)).toISOString();
const entry = (report, name) => everything(report).find((each) => each.name.endsWith(`.${name}`));
const causes = (report) => failures(report).filter((line) => !/BLOCKED_BY|HELD_BACK/.test(line));
const said = (report, name) =>
  [...entry(report, name).failures, ...entry(report, name).hazards].map(({ message }) => message).join("\n");
const column = { name: "id", type: "bigint", nullable: false };

/** The usual objects and the table `gold.old`, all made a while ago. `retire` leaves only the names. */
async function built(t) {
  const setting = await builtCatalog(t);
  const { declared, named, catalog } = setting;
  const old = { catalog: "dev", schema: "gold", name: "old", primary_key: ["id"], tags: { a: "b" } };
  declared.tables.push({ ...old, columns: [column] });
  assert.deepEqual(failures(await setting.apply()), []);
  for (const objects of [catalog.tables, catalog.functions, catalog.schemas])
    for (const object of objects.values()) object.created = "2026-01-01T00:00:00.000Z";
  setting.warehouse.reset();
  const retire = (name, more) => {
    const object = named(name);
    for (const key of Object.keys(object)) if (!/^(catalog|schema|name)$/.test(key)) delete object[key];
    return Object.assign(object, { retired: "2026-03-02T09:30:00Z" }, more);
  };
  return { ...setting, retire };
}
const consent = (name) => ({ accept: { "data-loss": [name] } });

test("a retired table is dropped once, and the report's statements bring it back whole", async (t) => {
  const { retire, apply, ran, assertInSync, warehouse, declared } = await built(t);
  const whole = structuredClone(declared.tables[2]);
  retire("old");
  const report = await apply();
  assert.deepEqual([failures(report), ran()], [[], ["DROP TABLE gold.old"]]);
  assert.deepEqual([report.highestHazard, entry(report, "old").state], ["data-loss", "applied"]);
  assert.match(said(report, "old"), /For 7 days, UNDROP TABLE dev.gold.old brings it back/);
  await assertInSync();
  warehouse.sql(...entry(report, "old").recovery);
  declared.tables[2] = whole;
  await assertInSync();
});

test("the plan says that an undrop may leave a table unguarded, and its mask comes back first", async (t) => {
  const { retire, plan, warehouse } = await built(t);
  retire("old");
  assert.doesNotMatch(said(await plan(), "old"), /see everything/);
  warehouse.sql(
    "ALTER TABLE dev.gold.old ADD COLUMN phone STRING",
    "ALTER TABLE dev.gold.old ALTER COLUMN phone SET MASK dev.silver.mask_phone",
  );
  const report = await plan();
  assert.match(said(report, "old"), /its readers could then see everything/);
  assert.match(entry(report, "old").recovery[1], /SET MASK/);
  assert.equal(entry(report, "old").drops, true);
});

test("a narrow scope retires nothing", async (t) => {
  const { retire, plan } = await built(t);
  retire("old", { scope: "access", extra_columns: "ignore" });
  await assert.rejects(plan(), /To drop it, remove scope/);
});

test("a view's and a function's statements make them again, with their grants", async (t) => {
  const { retire, apply, ran, assertInSync, warehouse, declared, named } = await built(t);
  const whole = structuredClone(declared);
  for (const name of ["contacts", "phones", "mask_phone"]) retire(name);
  named("customers").columns[1].mask = null;
  const report = await apply({ allow: ["data-exposed"] });
  assert.deepEqual(failures(report), []);
  const place = (start) => ran().findIndex((sql) => sql.includes(start));
  assert.ok(place("DROP VIEW gold.contacts") < place("DROP VIEW silver.phones"), ran().join("\n"));
  assert.ok(place("DROP MASK") < place("DROP FUNCTION silver.mask_phone"));
  await assertInSync();
  warehouse.sql(...["mask_phone", "phones", "contacts"].flatMap((name) => entry(report, name).recovery));
  Object.assign(declared, { views: whole.views, functions: whole.functions });
  await assertInSync();
});

test("a later object of the same name is left alone, and a moment in the future is refused", async (t) => {
  const { retire, plan, catalog, assertInSync } = await built(t);
  const old = retire("old", { retired: "2026-01-01 01:00+01:00" });
  await assertInSync();
  assert.match(entry(await plan(), "old").warnings[0], /created at 2026-01-01T00:00:00.000Z, after/);
  old.retired = "2026-01-01T00:00:00.001Z";
  assert.ok((await plan()).hasChanges);
  catalog.table("dev.gold.old").created = null;
  assert.deepEqual(causes(await plan()), ["old MayBeAnotherObject"]);
  old.retired = "2999-01-01T00:00:00Z";
  await assert.rejects(plan(), /in the future/);
  for (const retired of ["2026-03-02", "2026-03-02T09:30:00", "2026-02-30T09:30:00Z", true, null]) {
    old.retired = retired;
    await assert.rejects(plan(), /a date, a time and its zone/);
  }
});

test("a table that took the name by a rename is not taken for the one that was retired", async (t) => {
  const { retire, apply, plan, named, ran, warehouse, declared } = await built(t);
  Object.assign(named("old"), { name: "new", renamed_from: "dev.gold.old" });
  await apply();
  const table = retire("new");
  assert.deepEqual(causes(await plan()), ["new MayBeAnotherObject"]);
  table.renamed_from = "dev.gold.old";
  assert.deepEqual([failures(await apply()), ran().at(-1)], [[], "DROP TABLE gold.new"]);
  // A target that missed the rename.
  warehouse.sql("CREATE TABLE dev.gold.old (id BIGINT)");
  assert.deepEqual(causes(await plan()), ["new MayBeAnotherObject"]);
  declared.tables.push({ catalog: "dev", schema: "gold", name: "old", retired: await soon() });
  assert.deepEqual([failures(await apply()), ran().at(-1)], [[], "DROP TABLE gold.old"]);
});

for (const [user, byHand] of [
  ["dev.silver.v", "CREATE VIEW dev.silver.v AS SELECT id FROM dev.gold.old"],
  ["dev.silver.m", "CREATE MATERIALIZED VIEW dev.silver.m AS SELECT id FROM dev.gold.old"],
  ["dev.silver.f()", "CREATE FUNCTION dev.silver.f() RETURNS INT RETURN (SELECT max(id) FROM dev.gold.old)"],
  ["dev.silver.c", "CREATE TABLE dev.silver.c (id BIGINT, FOREIGN KEY (id) REFERENCES dev.gold.old)"],
]) {
  test(`a table stays while the undeclared ${user} depends on it, also after the review`, async (t) => {
    const { retire, apply, ran, warehouse, engine, declared } = await built(t);
    retire("old");
    const { saved } = await engine.plan(declared);
    warehouse.sql(byHand);
    const report = await apply({ allow: ["data-loss"] });
    assert.deepEqual([causes(report), entry(report, "old").failures[0].subject], [["old StillInUse"], user]);
    await assert.rejects(engine.apply(saved), /StillInUse/);
    assert.deepEqual([ran(), entry(report, "old").planned_sql_statements], [[], []]);
  });
}

test("nothing is dropped that a declaration uses, or that a run leaves in use", async (t) => {
  const { retire, plan, named, warehouse } = await built(t);
  retire("mask_phone");
  assert.match(said(await plan(), "mask_phone"), /customers still depends on this function. Change its decl/);
  named("customers").columns[1].mask = "ignore";
  assert.deepEqual(causes(await plan()), ["mask_phone StillInUse"]);
  named("customers").columns[1].mask = null;
  assert.deepEqual(causes(await plan({ select: ["mask_phone"] })), ["mask_phone StillInUse"]);
  assert.deepEqual(
    failures(await plan()).filter((line) => line.startsWith("mask_phone")),
    ["mask_phone BLOCKED_BY_FAILED_DEPENDENCY"],
  );
  warehouse.sql(
    "CREATE POLICY p ON SCHEMA dev.gold COLUMN MASK dev.silver.mask_phone TO x FOR TABLES MATCH COLUMNS has_tag('k') AS c ON COLUMN c",
  );
  assert.deepEqual(causes(await plan({ allow: ["data-exposed"] })), ["mask_phone StillInUse"]);
});

test("a retired table goes before the primary key that it refers to", async (t) => {
  const { declared, named, retire, apply, ran, assertInSync, catalog, warehouse } = await built(t);
  const foreign_keys = [{ columns: ["id"], references: "dev.gold.old" }];
  declared.tables.push({ catalog: "dev", schema: "gold", name: "young", columns: [column], foreign_keys });
  assert.deepEqual(failures(await apply()), []);
  catalog.table("dev.gold.young").created = "2026-01-01T00:00:00.000Z";
  retire("young");
  delete named("old").primary_key;
  warehouse.reset();
  warehouse.inject({ match: /^DROP TABLE/, fail: "No." });
  assert.deepEqual([causes(await apply()).length, ran()], [1, []]);
  assert.deepEqual(failures(await apply()), []);
  assert.deepEqual(ran(), ["DROP TABLE gold.young", "ALTER TABLE gold.old DROP PRIMARY KEY IF EXISTS"]);
  await assertInSync();
});

test("a search that fails is not taken for one that found nothing", async (t) => {
  const { retire, apply, ran, warehouse } = await built(t);
  retire("old");
  warehouse.inject({ match: /routine_definition\) LIKE/, fail: "[PERMISSION_DENIED] No.", times: Infinity });
  assert.deepEqual([causes(await apply()), ran()], [["old PERMISSION_DENIED"], []]);
});

test("a drop that cannot be undone, or may not be, needs accept", async (t) => {
  const { retire, plan, apply, catalog, warehouse, ran } = await built(t);
  const old = retire("old");
  catalog.retention = { dev: 0, "dev.gold": 336 };
  assert.match(said(await plan(), "old"), /For 14 days/);
  catalog.retention = { dev: 0 };
  assert.deepEqual(causes(await plan()), ["old DataLossNotAccepted"]);
  assert.match(said(await plan(), "old"), /cannot be undone.*accept: \{ data-loss: \[old\] \}/);
  catalog.retention = {};
  warehouse.inject({ on: "schema", http: 403, times: Infinity });
  assert.match(said(await plan(), "old"), /is not known.*accept/);
  Object.assign(old, consent("old"));
  assert.deepEqual([failures(await apply()), ran()], [[], ["DROP TABLE gold.old"]]);
});

test("a schema goes after all that is in it, and takes with it the chance to undrop", async (t) => {
  const { retire, plan, apply, ran, warehouse, assertInSync } = await built(t);
  const gold = retire("gold");
  assert.deepEqual(causes(await plan()), ["gold StillInUse", "gold StillInUse"]);
  retire("contacts");
  const old = retire("old");
  assert.match(said(await plan(), "old"), /its schema is retired too/);
  Object.assign(old, consent("old"));
  warehouse.sql("CREATE TABLE dev.gold.gone (id INT)", "DROP TABLE dev.gold.gone");
  assert.match(said(await plan(), "gold"), /no longer be undropped: dev.gold.gone\./);
  Object.assign(gold, consent("gold"));
  const report = await apply();
  assert.deepEqual(failures(report), []);
  assert.match(entry(report, "old").recovery[0], /^CREATE TABLE .*PRIMARY KEY/);
  assert.deepEqual([ran().length, ran().at(-1)], [3, "DROP SCHEMA gold"]);
  await assertInSync();
});

test("a lost answer to a drop is settled by a read, and --impact names the readers", async (t) => {
  const { retire, apply, engine, declared, catalog, warehouse } = await built(t);
  retire("old");
  catalog.lineage = [{ table: "dev.gold.old", type: "JOB", id: "7", day: "2026-12-01" }];
  const { report } = await engine.plan(declared, { impact: true });
  assert.deepEqual(report.toJSON().impact[0].readers, [{ kind: "job", name: "7", last_read: "2026-12-01" }]);
  warehouse.inject({ match: /^DROP/, drop: true, runs: true, times: Infinity });
  assert.equal(entry(await apply(), "old").state, "applied");
});

test("an embedded catalog keeps when it made a table, and knows what uses it", async () => {
  const engine = await createEngine(memoryCatalog());
  const name = { catalog: "dev", schema: "s", name: "t" };
  const before = await soon();
  await engine.sync({
    tables: [{ ...name, columns: [column] }],
    views: [{ ...name, name: "v", query: "SELECT id FROM dev.s.t" }],
  });
  const after = await soon();
  const retired = (moment) => ({ ...name, retired: moment, ...consent("t") });
  assert.equal((await engine.sync([retired(before)])).hasChanges, false);
  await assert.rejects(engine.sync([retired(after)]), /dev.s.v still depends/);
  await engine.sync({ tables: [retired(after)], views: [{ ...name, name: "v", retired: after }] });
  assert.deepEqual((await engine.snapshot({ schemas: ["dev.s"] })).tables, []);
});
