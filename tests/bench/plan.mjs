// plan() beside the Python package, neither doing any I/O. Flag: --no-peer.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { createEngine, databricks, plan } from "delta-engine";
import { startWarehouse } from "../support/warehouse.mjs";
import { estate } from "./estate.mjs";
import { PEER_VERSION, runPeer } from "./python-peer.mjs";
import { rounded, show, timed } from "./timing.mjs";

const { declarations, before, snapshot } = estate(1000);
const changedTables = (report) =>
  report.tables.flatMap((table) => (table.has_changes ? [table.name] : [])).sort();

/** The package reads each schema once from a loopback warehouse, and is timed on those answers. */
async function peer() {
  const warehouses = [];
  const recordings = [];
  try {
    for (const schema of new Set(before.map((table) => table.schema))) {
      const inSchema = (table) => table.schema === schema;
      const warehouse = await startWarehouse({ schemas: [`dev.${schema}`] });
      warehouses.push(warehouse);
      await (await createEngine(databricks(warehouse.options))).sync(before.filter(inSchema));
      recordings.push({ options: warehouse.options, tables: declarations.tables.filter(inSchema) });
    }
    const { options } = warehouses[0];
    return await runPeer({ options, recordings, tables: declarations.tables, dryRun: true, runs: 5 });
  } finally {
    for (const warehouse of warehouses) await warehouse.close();
  }
}

let report;
const ours = await timed(async () => {
  report = (await plan(declarations, snapshot)).toJSON();
});
assert.deepEqual(report.counts, { changed: 100, unchanged: 900, deferred: 0, failed: 0 });

const rows = {
  "plan() and toJSON()": { ms: rounded(ours) },
  "JSON.stringify of its input alone": {
    ms: rounded(await timed(() => JSON.stringify([declarations, snapshot]))),
  },
};
if (!process.argv.includes("--no-peer")) {
  const { seconds, report: theirs } = await peer();
  assert.deepEqual(changedTables(theirs), changedTables(report), "The two found different changes");
  rows[`Python ${PEER_VERSION}`] = {
    ms: rounded(seconds * 1000),
    "times as long": rounded((seconds * 1000) / ours),
  };
}
const megabytes = rounded(JSON.stringify([declarations, snapshot]).length / 1e6);
show(`1,000 tables of 50 columns, a tenth drifted (${megabytes} MB of JSON)`, rows);

const wasm = readFileSync(new URL(import.meta.resolve("delta-engine/core.wasm")));
show("core.wasm", [
  { KB: rounded(wasm.length / 1000, 0), "KB gzipped": rounded(gzipSync(wasm).length / 1000, 0) },
]);
