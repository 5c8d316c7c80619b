// A ledger after five applies of release 0.1.0, of which the last died with the lock: the `statements` that wrote
// it, its `snapshot` and `rows`, the `answers` to the two queries, and what `history` printed. Nothing here runs
// SQL, so tests/delta/released-ledger.test.mjs also builds it again on Delta.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createEngine, LockedError, plan } from "delta-engine";
import { workspace } from "../support/cli.mjs";
import { declared } from "../support/tables.mjs";
import { startWarehouse } from "../support/warehouse.mjs";
import { sample } from "./samples.mjs";

const { statements, snapshot, answers, history } = sample("0.1.0/ledger.json");
const TABLE = "spark_catalog.ops.delta_engine";

/** Runs a command on a warehouse that gives this row to any statement. */
async function answered(t, row, command) {
  const warehouse = await startWarehouse({ instant: true });
  t.after(() => warehouse.close());
  warehouse.catalog.run = () => ({ columns: Object.keys(row), rows: [Object.values(row)] });
  const folder = workspace(t, { "delta-engine.yaml": { targets: { prod: { ledger: TABLE } } } });
  const { code, stdout, stderr } = await folder.run(command, { env: warehouse.env });
  assert.equal(code, 0, stderr);
  return { stdout, sent: warehouse.statements };
}

test("history reads every kind of row", async (t) => {
  const { stdout } = await answered(t, { entries: JSON.stringify(answers.history) }, "history --format json");
  assert.deepEqual(JSON.parse(stdout), history);
});

test("unlock names the holder, and frees only its lock", async (t) => {
  const { stdout, sent } = await answered(t, answers.holder, "unlock");
  assert.match(stdout, /ci@example.com since .* UTC, commit 5555555/);
  assert.match(
    sent.at(-1),
    new RegExp(`^UPDATE .* WHERE kind = 'lock' AND apply_id = '${answers.holder.id}'$`),
  );
});

/** An apply with nothing to do, whose lock is held as `holder(sent)` says. Gives what it sent. */
async function apply(holder) {
  const sent = [];
  const backend = {
    read: async () => ({ snapshot_version: 1, covers: ["*"] }),
    execute: async (sql) => sent.push(sql) && { ok: true },
    readCounts: async () => holder(sent),
  };
  await (await createEngine(backend, { ledger: { table: TABLE } })).sync([], { lockTimeoutSeconds: 0 });
  return sent;
}

test("its lock keeps an apply out", async () => {
  await assert.rejects(
    apply(() => ({ ok: true, counts: answers.holder })),
    LockedError,
  );
});

test("a new ledger is made, locked and written to in the same way, so that releases can share one", async () => {
  const sent = await apply((earlier) => {
    if (earlier.length === 0) return { ok: false, exceptionType: "TABLE_OR_VIEW_NOT_FOUND" };
    const [, id = ""] = /SET apply_id = '(.*?)'/.exec(earlier.join()) ?? [];
    return { ok: true, counts: { ...answers.holder, id, seconds_left: id ? 120 : 0 } };
  });
  // Every column in the table's own order is the same as no list.
  const columns = ` (${snapshot.tables[0].columns.map(({ name }) => name).join(", ")})`;
  const form = (sql) => sql.replace(columns, "").replace(/'([\w-]{36}|\d{7}|https:.*?|)'|INTERVAL \d+/g, "?");
  const known = new Set(statements.map(form));
  assert.deepEqual(
    sent.map((sql) => (known.has(form(sql)) ? sql.split(" ")[0] : sql)),
    ["CREATE", "UPDATE", "INSERT", "UPDATE"],
  );
});

test("the ledger's note keeps it off the list of unmanaged tables", async () => {
  const other = { ...snapshot.tables[0], name: "other", properties: {} };
  const report = await plan(
    [declared({ catalog: "spark_catalog", schema: "ops" })],
    { ...snapshot, tables: [...snapshot.tables, other] },
    { unmanaged: true },
  );
  assert.deepEqual(report.toJSON().unmanaged, ["spark_catalog.ops.other"]);
});
