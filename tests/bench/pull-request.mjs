// A pull request that changes three comments, in a fresh clone of many files beside one of ten.
//
//   npm run bench -- pull-request [--files 10000] [--runs 3] [--latency 200]
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the product's variables
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { parseArgs } from "node:util";
import { createEngine, databricks } from "delta-engine";
import { stringify } from "yaml";
import { workspace } from "../support/cli.mjs";
import { startWarehouse } from "../support/warehouse.mjs";
import { estate } from "./estate.mjs";
import { median, rounded, show } from "./timing.mjs";

const { values: flags } = parseArgs({
  options: {
    files: { type: "string", default: "10000" },
    runs: { type: "string", default: "3" },
    latency: { type: "string", default: "200" },
  },
});
const CONFIG = stringify({
  declarations: "tables",
  targets: { dev: { variables: { catalog: "dev" } }, prod: { variables: { catalog: "prod" } } },
});
const TOUCHED = ["s0", "s1", "s2"];
const [{ columns, ...model }] = estate(1).declarations.tables;
const columnsText = stringify({ columns });

/** Up to 50 tables in a schema, each a child of its first. The warehouse has the schemas that the change touches. */
async function project(count) {
  const schemas = Math.max(TOUCHED.length, Math.ceil(count / 50));
  const tables = Array.from({ length: count }, (_, at) => {
    const schema = `s${at % schemas}`;
    const key = { columns: ["parent_id"], references: `dev.${schema}.t${at % schemas}` };
    return { ...model, schema, name: `t${at}`, foreign_keys: at < schemas ? [] : [key] };
  });
  const fileOf = (table) => [
    `tables/${table.schema}/${table.name}.yaml`,
    stringify(table).replace(/\bdev\b/g, "${catalog}") + columnsText,
  ];
  const folder = workspace({ after: (remove) => process.once("exit", remove) });
  folder.git("init", "--initial-branch=main");
  const blobs = [["delta-engine.yaml", CONFIG], ...tables.map(fileOf)].map(
    ([path, text]) => `M 644 inline ${path}\ndata ${text.length}\n${text}`,
  );
  const input = `commit refs/heads/main\ncommitter test <test@example.com> 0 +0000\ndata 0\n${blobs.join("")}`;
  execFileSync("git", ["fast-import", "--quiet"], { cwd: folder.root, env: folder.env, input });
  folder.git("reset", "--hard");
  const changed = tables.slice(schemas, schemas + TOUCHED.length);
  folder.write(Object.fromEntries(changed.map((table) => fileOf({ ...table, comment: "New" }))));

  const warehouse = await startWarehouse({ schemas: TOUCHED.map((name) => `dev.${name}`), instant: true });
  const live = tables.filter(({ schema }) => TOUCHED.includes(schema));
  await (await createEngine(databricks(warehouse.options))).sync(
    live.map((table) => ({ ...table, columns })),
  );
  warehouse.latency = Number(flags.latency);
  return { count, folder, warehouse, plans: [] };
}

async function seconds({ folder, warehouse }, command) {
  warehouse.reset();
  const started = performance.now();
  const { code, stdout, stderr } = await folder.run(`${command} --target dev`, { env: warehouse.env });
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /6 tables: 3 (changed|applied)/);
  return (performance.now() - started) / 1000;
}

const projects = [await project(10), await project(Number(flags.files))];
// They take turns, so that a busy moment slows both alike.
for (let run = 0; run < Number(flags.runs); run += 1) {
  for (const each of projects) {
    each.plans.push(await seconds(each, "plan --base HEAD --changed --out p.json --html p.html"));
    each.requests = each.warehouse.requests.length;
  }
}
const rows = {};
for (const each of projects) {
  const megabytes = (name) => rounded(statSync(each.folder.path(name)).size / 1e6, 2);
  rows[`${each.count} files`] = {
    seconds: rounded(median(each.plans), 2),
    "times the first": rounded(median(each.plans) / median(projects[0].plans), 2),
    requests: each.requests,
    "plan, MB": megabytes("p.json"),
    "page, MB": megabytes("p.html"),
    "apply --plan, seconds": rounded(await seconds(each, "apply --plan p.json --yes"), 2),
  };
  await each.warehouse.close();
}
show(`plan --base HEAD --changed --out --html, ${flags.latency} ms a statement`, rows);
