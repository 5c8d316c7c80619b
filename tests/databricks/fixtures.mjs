import assert from "node:assert/strict";
import { createEngine, databricks, SyncFailedError } from "delta-engine";
import { startWarehouse } from "../support/warehouse.mjs";

export const ID = { name: "id", type: "bigint" };
export const NOTE = { name: "note", type: "string" };

export const table = (name, more) => ({ catalog: "dev", schema: "silver", name, columns: [ID], ...more });

/** A warehouse that holds `dev.silver.orders (id)`, and an engine on it. */
export async function setUp(t, { options, ...settings } = {}) {
  const warehouse = await startWarehouse(settings);
  t.after(() => warehouse.close());
  warehouse.sql("CREATE TABLE dev.silver.orders (id BIGINT)");
  const engine = await createEngine(databricks({ ...warehouse.options, ...options }));
  const plan = (tables, more) => engine.sync({ tables }, { dryRun: true, ...more });
  return {
    warehouse,
    engine,
    plan,
    /** The report, whether or not a table failed. */
    apply: (tables, more) =>
      engine.sync({ tables }, more).catch((error) => {
        if (error instanceof SyncFailedError) return error.report;
        throw error;
      }),
    async assertInSync(tables) {
      const report = await plan(tables);
      assert.deepEqual(
        [report.hasChanges, report.hasFailures],
        [false, false],
        report.render() + report.renderDiff(),
      );
    },
  };
}

export function addTables(warehouse, count) {
  return Array.from({ length: count }, (_, index) => {
    warehouse.sql(`CREATE TABLE dev.silver.t${index} (id BIGINT)`);
    return table(`t${index}`);
  });
}

/** Each failed table's own name, with its first failure's type. */
export function failureTypes(report) {
  const failed = report.tables.filter((each) => each.has_failures);
  return Object.fromEntries(
    failed.map(({ name, failures }) => [name.split(".")[2], failures[0].exception_type]),
  );
}

export const diagnostic = (report) => report.tables.find((each) => each.has_failures).failures[0].diagnostic;

export const requestsOf = (warehouse, kind, pattern = /^/) =>
  warehouse.requests.filter((request) => request.kind === kind && pattern.test(request.sql));
