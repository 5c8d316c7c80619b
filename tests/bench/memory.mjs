// Memory over many plans in one process, with refused tables and invalid input among them.
import assert from "node:assert/strict";
import { plan } from "delta-engine";
import { estate } from "./estate.mjs";
import { rounded, show } from "./timing.mjs";

const { declarations, snapshot } = estate(5);
const edited = (columns) =>
  declarations.tables.map((table) => ({ ...table, columns: [...table.columns, ...columns] }));
const refused = edited([{ name: "late", type: "int", nullable: false }]);
const invalid = edited([{ name: "odd", type: "array<strng>" }]);

const turns = [
  async () => assert.match((await plan(declarations, snapshot)).render(), /1 changed/),
  async () => assert.ok((await plan(refused, snapshot)).hasFailures),
  () => assert.rejects(plan(invalid, snapshot), { name: "DeclarationError" }),
  () => assert.rejects(plan(declarations, { tables: 1 }), { name: "InputError" }),
];

const rows = {};
for (let count = 1; count <= 10_000; count += 1) {
  await turns[count % turns.length]();
  if (count % 2000 !== 0) continue;
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  rows[count] = {
    "JavaScript heap": rounded(heapUsed / 1e6),
    "WebAssembly and buffers": rounded(external / 1e6),
    process: rounded(rss / 1e6),
  };
}
show("MB after so many plans, three in four of them failing", rows);
