// What every accepted change must do: run on Delta, match the embedded catalog, and leave nothing to plan.
import assert from "node:assert/strict";
import { createEngine, databricks, memoryCatalog, SyncFailedError } from "delta-engine";
import { sparkConnect } from "delta-engine/spark";
import { spark } from "./workspace.mjs";

/** On plain Spark, the suites skip what it lacks. */
export const SKIP = spark ? { skip: ["tags", "keys"] } : {};

export const backend = spark ? sparkConnect({ url: spark }) : databricks({});
export const bareEngine = await createEngine(backend);
export const engine = {
  ...bareEngine,
  sync: (tables, options) => bareEngine.sync(tables, { ...SKIP, ...options }),
};

/** Keys that Delta or Databricks write by themselves, which the embedded catalog need not predict. */
const PLATFORM_PROPERTY = new RegExp(
  [
    "^delta\\.feature\\.(?!timestampNtz|variantType|allowColumnDefaults)",
    "^delta\\.(min(Reader|Writer)Version|columnMapping\\.maxColumnId|enableDeletionVectors|enableRowTracking)",
    "^delta\\.(constraints|rowTracking|checkpoint|parquet|inCommitTimestampEnablement|universalFormat\\.iceberg)",
    "^(clusteringColumns|clusterByAuto|databricks\\.|io\\.unitycatalog\\.)",
  ].join("|"),
);

export const fullName = ({ catalog, schema, name }) => `${catalog}.${schema}.${name}`.toLowerCase();

/** Puts tables in the schema `catalog.schema`, unless they name their own. */
export function inSchema(where, tables) {
  const [catalog, schema] = where.split(".");
  return tables.map((table) => ({ catalog, schema, ...table }));
}

/** Delta keeps an expression as it was sent, with the escape that stops Spark's substitution. */
const unescaped = (expression) => expression?.replace(/(?<=\$)\\(?=\{)/g, "");

/** A snapshot's table, without what two right catalogs may differ in. */
export function comparable({ properties = {}, checks = {}, created_at: _, ...table }) {
  const declared = Object.entries(properties).filter(([key]) => !PLATFORM_PROPERTY.test(key));
  const byName = (list = []) => list.toSorted((a, b) => a.name.localeCompare(b.name));
  return {
    ...table,
    properties: Object.fromEntries(declared.map(([key, value]) => [key.replace(/-preview$/, ""), value])),
    columns: table.columns?.map((column) => ({ ...column, default: unescaped(column.default) })),
    // Delta stores a CHECK with a space between each two tokens, and Spark hides one that holds `url`.
    checks: Object.fromEntries(
      Object.entries(checks).map(([name, text]) => [
        name,
        /url|redacted/.test(text) ? "hidden" : unescaped(text).replace(/\s/g, ""),
      ]),
    ),
    foreign_keys: byName(table.foreign_keys),
    // A catalog's information_schema does not show the keys that arrive from another.
    referenced_by: byName(table.referenced_by).filter((key) => key.table.startsWith(`${table.catalog}.`)),
  };
}

/** The report of a real run, whether or not a table failed. */
export function attempt(on, tables, options) {
  return on.sync(tables, options).catch((error) => {
    if (error instanceof SyncFailedError) return error.report;
    throw error;
  });
}

const explain = (table) =>
  [
    table.name,
    ...table.planned_sql_statements,
    ...table.failures.map((each) => each.diagnostic ?? each.message),
  ].join("\n");

export function assertSucceeded(table) {
  assert.equal(table.status, "SUCCESS", explain(table));
}

export function assertNothingToDo(table) {
  assert.equal(table.state, "unchanged", `Not in sync: ${explain(table)}`);
  assertSucceeded(table);
}

export async function assertInSync(tables) {
  const report = await engine.sync(tables, { dryRun: true });
  assert.equal(report.tables.length, tables.length);
  for (const table of report.tables) assertNothingToDo(table);
}

export async function readSchemas(schemas) {
  const snapshot = await engine.snapshot({ schemas });
  assert.deepEqual(snapshot.errors ?? [], []);
  return snapshot;
}

/**
 * Syncs on Delta, and on an embedded catalog that starts out the same.
 * `verify(name)` asserts the outcome for one table, so that tables can share a run and fail apart.
 */
export async function evolve(schemas, tables, options = {}) {
  const before = await readSchemas(schemas);
  const embedded = await createEngine(memoryCatalog({ ...before, covers: ["*"] }));
  const expectedReport = await attempt(embedded, tables, { ...SKIP, ...options });
  const expected = await embedded.snapshot({ schemas });

  const report = await attempt(engine, tables, options);
  const after = await readSchemas(schemas);
  const again = await engine.sync(tables, { dryRun: true });

  function verify(name) {
    const inReport = (each) => each.tables.find((table) => table.name === name);
    const inSnapshot = (each) => comparable(each.tables.find((table) => fullName(table) === name));
    assertSucceeded(inReport(report));
    assertNothingToDo(inReport(again));
    assert.deepEqual(
      inReport(report).planned_sql_statements,
      inReport(expectedReport).planned_sql_statements,
    );
    assert.deepEqual(inSnapshot(after), inSnapshot(expected));
  }

  function verifyAll() {
    for (const table of tables) verify(fullName(table));
    const everything = (snapshot) =>
      new Map(snapshot.tables.map((each) => [fullName(each), comparable(each)]));
    assert.deepEqual(everything(after), everything(expected));
  }

  return { before, report, verify, verifyAll };
}
