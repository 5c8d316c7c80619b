// How time grows with the number of tables, the width of a table and the length of a chain of keys.
import assert from "node:assert/strict";
import { createEngine, memoryCatalog, plan } from "delta-engine";
import { estate, snapshotOf } from "./estate.mjs";
import { rounded, show, timed } from "./timing.mjs";

/** Every column is renamed, commented or dropped, and as many are added. */
function wideTable(columns) {
  const [table] = estate(1, { columns }).declarations.tables;
  const edits = [
    (column) => ({ ...column, name: `${column.name}_new`, renamed_from: column.name }),
    (column) => ({ ...column, comment: "Reworded" }),
    (column) => ({ name: `${column.name}_other`, type: "int" }),
  ];
  const edited = table.columns.map((column, at) => (at < 2 ? column : edits[at % edits.length](column)));
  const properties = { "delta.columnMapping.mode": "name" };
  return { declarations: [{ ...table, columns: edited, properties }], snapshot: snapshotOf([table]) };
}

/** Every field of one struct is commented, widened or dropped, and as many are added as dropped. */
function wideStruct(fields) {
  const [table] = estate(1, { columns: 3 }).declarations.tables;
  const holding = (...ways) => {
    const list = Array.from({ length: fields }, (_, at) => `f${at}${ways[at % ways.length]}`);
    return { ...table, columns: [...table.columns, { name: "payload", type: `struct<${list}>` }] };
  };
  const edited = holding(": int comment 'Reworded'", ": bigint", "_other: int");
  const properties = { "delta.columnMapping.mode": "name", "delta.enableTypeWidening": "true" };
  return { declarations: [{ ...edited, properties }], snapshot: snapshotOf([holding(": int")]) };
}

/** A declaration renames up to 2,000 fields of a column. */
function renamedFields(fields) {
  const [table] = estate(1, { columns: 3 }).declarations.tables;
  const numbers = Array.from({ length: fields }, (_, at) => at);
  const holding = (start, more) => {
    const payload = {
      name: "payload",
      type: `struct<${numbers.map((at) => `${start}${at}: int`)}>`,
      ...more,
    };
    return {
      ...table,
      columns: [...table.columns, payload],
      properties: { "delta.columnMapping.mode": "name" },
    };
  };
  const renamed_fields = Object.fromEntries(numbers.map((at) => [`g${at}`, `f${at}`]));
  return { declarations: [holding("g", { renamed_fields })], snapshot: snapshotOf([holding("f")]) };
}

/** A declaration names up to 2,000 columns or fields to drop. */
function droppedFields(fields) {
  const { declarations, snapshot } = renamedFields(fields);
  const [table] = declarations;
  const dropped_columns = Array.from({ length: fields - 1 }, (_, at) => `payload.f${at + 1}`);
  const columns = table.columns.with(-1, { name: "payload", type: "struct<f0: int>" });
  return { declarations: [{ ...table, columns, dropped_columns }], snapshot };
}

/** New tables, each the child of the next, so that the first in name order is the last to run. */
function chain(length) {
  const { declarations } = estate(length, {
    columns: 3,
    parentOf: (index) => Math.min(index + 1, length - 1),
  });
  return { declarations, snapshot: snapshotOf([]) };
}

async function planTime({ declarations, snapshot }) {
  globalThis.gc();
  const work = async () =>
    assert.ok(!(await plan(declarations, snapshot, { allow: ["data-loss"] })).hasFailures);
  return timed(work, { runs: 7, warmUps: 3 });
}

async function applyTime({ declarations }) {
  globalThis.gc();
  return timed(async () => (await createEngine(memoryCatalog())).sync(declarations), { runs: 7, warmUps: 3 });
}

async function growth(make, size, time = planTime) {
  const small = await time(make(size / 10));
  const large = await time(make(size));
  return { "a tenth, ms": rounded(small), ms: rounded(large), "times as long": rounded(large / small) };
}

const peak = () => `${Math.round(process.resourceUsage().maxRSS / 1000)} MB`;

async function peakOfOnePlan() {
  const { declarations, snapshot } = estate(10_000);
  const input = peak();
  await plan(declarations, snapshot);
  console.log(
    `\nPeak memory of a process that plans 10,000 tables: ${peak()}, of which ${input} before the plan`,
  );
}

await peakOfOnePlan();
show("Ten times the input", {
  "One table of 10,000 columns, all changed": await growth(wideTable, 10_000),
  "One struct of 10,000 fields, all changed": await growth(wideStruct, 10_000),
  "One struct of 2,000 fields, all renamed": await growth(renamedFields, 2000),
  "One struct of 2,000 fields, dropped by name": await growth(droppedFields, 2000),
  "A chain of 5,000 foreign keys": await growth(chain, 5000),
  "That chain, applied to a catalog in memory": await growth(chain, 5000, applyTime),
  "10,000 tables of 50 columns": await growth(estate, 10_000),
});
console.log(`Peak memory after all these plans, uncollected garbage included: ${peak()}`);
