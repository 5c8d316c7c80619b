// `pull`, `revert` and `record` on one file with a comment on every line, beside a tenth of its tables.
//
//   npm run bench -- edits [--tables 2000] [--runs 3]
import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import { stringify } from "yaml";
import { CLI, workspace } from "../support/cli.mjs";
import { estate, snapshotOf } from "./estate.mjs";
import { median, rounded, show } from "./timing.mjs";

const { values: flags } = parseArgs({
  options: { tables: { type: "string", default: "2000" }, runs: { type: "string", default: "3" } },
});
const COMMANDS = {
  pull: "pull plain.yaml --snapshot catalog.json --dry-run",
  revert: "revert plain.yaml --plan plan.json --dry-run",
  record: "record hinted.yaml --dry-run",
};
const SAY_CPU = `data:text/javascript,process.on("exit", () => process._rawDebug(JSON.stringify(process.cpuUsage())))`;

/** Every table differs from the catalog, or has a hint. */
async function project(count) {
  const { tables } = estate(count, { columns: 5 }).declarations;
  const text = (list) => stringify({ tables: list }).replaceAll("\n", " # Why\n");
  const folder = workspace(
    { after: (remove) => process.once("exit", remove) },
    {
      "plain.yaml": text(tables),
      "hinted.yaml": text(tables.map((table) => ({ ...table, dropped_columns: ["old"] }))),
      "catalog.json": snapshotOf(
        tables.map((table) => ({ ...table, comment: "By hand", tags: { ...table.tags, owner: "ops" } })),
      ),
    },
  );
  assert.equal((await folder.run("plan plain.yaml --snapshot catalog.json --out plan.json")).code, 0);
  return folder;
}

async function cpuSeconds(folder, command) {
  const args = ["--import", SAY_CPU, CLI, ...command.split(" ")];
  const { code, stdout, stderr } = await folder.spawn(process.execPath, args).finished;
  assert.equal(code, 0, stdout.slice(-2000) + stderr);
  assert.match(stdout, /Would change 1 file/);
  const { user, system } = JSON.parse(stderr);
  return (user + system) / 1e6;
}

const count = Number(flags.tables);
const folders = [await project(count / 10), await project(count)];
const rows = {};
for (const [name, command] of Object.entries(COMMANDS)) {
  const times = [[], []];
  for (let run = 0; run < Number(flags.runs); run += 1)
    for (const [at, folder] of folders.entries()) times[at].push(await cpuSeconds(folder, command));
  const [few, many] = times.map(median);
  rows[name] = { [count / 10]: rounded(few, 2), [count]: rounded(many, 2), ratio: rounded(many / few) };
}
show("Processor seconds for so many tables in one file, all edited", rows);
