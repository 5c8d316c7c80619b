// Round trips to a loopback warehouse that runs ten statements at once, beside the Python package and stevin on
// the same server. At full size the Python package alone takes over six minutes.
//
//   npm run bench -- round-trips [--tables 300] [--schemas 10] [--latency 200] [--no-peer] [--no-python]
import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import { createEngine, databricks } from "delta-engine";
import { workspace } from "../support/cli.mjs";
import { runStevin, STEVIN_VERSION } from "../support/stevin.mjs";
import { startWarehouse } from "../support/warehouse.mjs";
import { PEER_VERSION, runPeer } from "./python-peer.mjs";

const { values: flags } = parseArgs({
  options: {
    tables: { type: "string", default: "300" },
    schemas: { type: "string", default: "10" },
    latency: { type: "string", default: "200" },
    "no-peer": { type: "boolean" },
    "no-python": { type: "boolean" },
  },
});
const schemas = Array.from({ length: Number(flags.schemas) }, (_, index) => `s${index}`);

const WANTED = "As it should be";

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

async function ours({ options, tables, dryRun, quick }) {
  const started = performance.now();
  const engine = await createEngine(databricks(options));
  const report = (await engine.sync({ tables }, { dryRun, quick })).toJSON();
  return { seconds: (performance.now() - started) / 1000, report };
}

const changedIn = (report) =>
  report.tables.flatMap((table) => (table.has_changes ? [table.name] : [])).sort();

/** A contender that gives our report. */
const reporting = (run) => (job) => async () => {
  const { seconds, report } = await run(job);
  assert.equal(report.has_failures, false);
  return { seconds, changed: changedIn(report) };
};

/** Its own import writes its files, from a catalog that is as declared. Its time includes starting Python. */
async function stevin({ options, tables }) {
  const files = { "stevin.yml": { specs: ["specs"], targets: { dev: {} } } };
  const folder = workspace({ after: (remove) => process.once("exit", remove) }, files);
  async function run(...args) {
    const { code, stdout, stderr } = await runStevin(folder, options, args);
    assert.equal(code, 0, stdout + stderr);
    return stdout;
  }
  await ours({ options, tables, dryRun: false });
  for (const schema of schemas) await run("import", `dev.${schema}`, "--output", `specs/${schema}`);
  return async () => {
    const started = performance.now();
    const plan = JSON.parse(await run("plan", "--format", "json"));
    // It has a change of its own for every table that it did not create, so only the comments are compared.
    const changed = plan.tables
      .flatMap(({ table, changes }) => (JSON.stringify(changes).includes(WANTED) ? table : []))
      .sort();
    return { seconds: (performance.now() - started) / 1000, changed };
  };
}

/** Each contender is prepared first, and gives what is to be timed. */
async function measure(title, { before, after, dryRun }) {
  const contenders = {
    "delta-engine": reporting(ours),
    ...(dryRun && { "delta-engine --quick": reporting((job) => ours({ ...job, quick: true })) }),
    ...(dryRun && !flags["no-peer"] && { [`stevin ${STEVIN_VERSION}`]: stevin }),
    ...(!flags["no-peer"] && !flags["no-python"] && { [`Python ${PEER_VERSION}`]: reporting(runPeer) }),
  };
  const warehouse = await startWarehouse({ schemas: schemas.map((name) => `dev.${name}`), slots: 10 });
  const { options } = warehouse;
  const rows = {};
  let expected;
  for (const [name, prepare] of Object.entries(contenders)) {
    warehouse.latency = 0;
    const run = await prepare({ options, tables: after, dryRun });
    await ours({ options, tables: before, dryRun: false });
    warehouse.reset();
    warehouse.latency = Number(flags.latency);
    const { seconds, changed } = await run();
    expected ??= changed;
    assert.ok(changed.length > 0);
    assert.deepEqual(changed, expected, `${name} found other changes`);
    const writes = warehouse.ddl.length;
    const reads = warehouse.requests.filter(({ kind }) => kind !== "poll").length - writes;
    rows[name] = { seconds: Number(seconds.toFixed(2)), reads, writes };
  }
  await warehouse.close();
  const beside = rows[`stevin ${STEVIN_VERSION}`];
  for (const row of beside ? Object.values(rows) : [])
    row["times as fast as stevin"] = Number((beside.seconds / row.seconds).toFixed(1));
  console.log(`\n${title}`);
  console.table(rows);
}

await measure(
  `Planning ${flags.tables} tables in ${schemas.length} schemas, ${flags.latency} ms a statement`,
  {
    before: estate("As it was"),
    after: estate(WANTED),
    dryRun: true,
  },
);
await measure("Commenting 100 columns", { before: wide("Old"), after: wide("New"), dryRun: false });
