// Round trips to a loopback warehouse that runs ten statements at once, beside the Python package on the same
// server. At full size the Python package alone takes over six minutes.
//
//   npm run bench -- round-trips [--tables 300] [--schemas 10] [--latency 200] [--no-peer]
import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import { createEngine, databricks } from "delta-engine";
import { startWarehouse } from "../support/warehouse.mjs";
import { PEER_VERSION, runPeer } from "./python-peer.mjs";

const { values: flags } = parseArgs({
  options: {
    tables: { type: "string", default: "300" },
    schemas: { type: "string", default: "10" },
    latency: { type: "string", default: "200" },
    "no-peer": { type: "boolean" },
  },
});
const schemas = Array.from({ length: Number(flags.schemas) }, (_, index) => `s${index}`);

const textColumns = (count, comment) =>
  Array.from({ length: count }, (_, index) => ({ name: `c${index}`, type: "string", comment }));

/** Tagged tables with keys, each a child of its schema's first. */
function estate(comment) {
  return Array.from({ length: Number(flags.tables) }, (_, index) => {
    const place = index % schemas.length;
    const references = `dev.${schemas[place]}.t${place}`;
    return {
      catalog: "dev",
      schema: schemas[place],
      name: `t${index}`,
      comment: index % 10 === 0 ? comment : "A table",
      columns: [
        { name: "id", type: "bigint", nullable: false },
        { name: "parent_id", type: "bigint", tags: { role: "link" } },
        ...textColumns(18, "A column"),
      ],
      tags: { domain: "sales" },
      primary_key: ["id"],
      foreign_keys: index === place ? [] : [{ columns: ["parent_id"], references }],
    };
  });
}

const wide = (comment) => [
  { catalog: "dev", schema: "s0", name: "wide", columns: textColumns(100, comment) },
];

async function ours({ options, tables, dryRun }) {
  const started = performance.now();
  const engine = await createEngine(databricks(options));
  const report = (await engine.sync({ tables }, { dryRun })).toJSON();
  return { seconds: (performance.now() - started) / 1000, report };
}

const contenders = {
  "delta-engine": ours,
  ...(!flags["no-peer"] && { [`Python ${PEER_VERSION}`]: runPeer }),
};

async function measure(title, { before, after, dryRun }) {
  const warehouse = await startWarehouse({ schemas: schemas.map((name) => `dev.${name}`), slots: 10 });
  const { options } = warehouse;
  const rows = {};
  const changed = [];
  for (const [name, run] of Object.entries(contenders)) {
    warehouse.latency = 0;
    await ours({ options, tables: before, dryRun: false });
    warehouse.reset();
    warehouse.latency = Number(flags.latency);
    const { seconds, report } = await run({ options, tables: after, dryRun });
    assert.equal(report.has_failures, false, `${name} failed a table`);
    changed.push(report.tables.flatMap((table) => (table.has_changes ? [table.name] : [])).sort());
    const writes = warehouse.ddl.length;
    rows[name] = { seconds: Number(seconds.toFixed(2)), reads: warehouse.statements.length - writes, writes };
  }
  await warehouse.close();
  assert.ok(changed[0].length > 0);
  assert.deepEqual(changed.at(-1), changed[0], "The two found different changes");
  console.log(`\n${title}`);
  console.table(rows);
  const [own, peer] = Object.values(rows);
  if (peer) console.log(`${(peer.seconds / own.seconds).toFixed(1)} times as fast`);
}

await measure(
  `Planning ${flags.tables} tables in ${schemas.length} schemas, ${flags.latency} ms a statement`,
  {
    before: estate("As it was"),
    after: estate("As it should be"),
    dryRun: true,
  },
);
await measure("Commenting 100 columns", { before: wide("Old"), after: wide("New"), dryRun: false });
