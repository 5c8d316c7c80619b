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
const changesOf = (report) =>
  report.tables
    .flatMap(({ name, changes }) => changes.map(({ kind, subject }) => `${name} ${kind} ${subject}`))
    .sort();

/** The package reads the same tables from a loopback warehouse once, and is timed on those answers. */
async function peer() {
  const schemas = [...new Set(before.map((table) => `${table.catalog}.${table.schema}`))];
  const warehouse = await startWarehouse({ schemas });
  try {
    await (await createEngine(databricks(warehouse.options))).sync(before);
    return await runPeer({
      options: warehouse.options,
      tables: declarations.tables,
      dryRun: true,
      replays: 5,
    });
  } finally {
    await warehouse.close();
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
  assert.deepEqual(changesOf(theirs), changesOf(report), "The two found different changes");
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
