import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { workspace } from "../support/cli.mjs";
import { startWarehouse } from "../support/warehouse.mjs";

export const column = (name, type = "string", more = {}) => ({ name, type, ...more });

export function table(name, more = {}) {
  return { catalog: "dev", schema: "silver", name, columns: [column("id", "bigint")], ...more };
}

/** A table with these string columns after its `id`. It has column mapping, so they can be dropped. */
export function wide(name, columns, more = {}) {
  return table(name, {
    columns: [column("id", "bigint"), ...columns.map((added) => column(added))],
    properties: { "delta.columnMapping.mode": "name" },
    ...more,
  });
}

export const declare = (...tables) => ({ "tables/all.json": { tables } });

export function snapshot(tables, more = {}) {
  const observed = tables.map((declared) => ({ type: "MANAGED", provider: "delta", ...declared }));
  return { snapshot_version: 1, covers: ["*"], tables: observed, ...more };
}

/** A folder in which `catalog.json` holds `observed` and `tables` declares `desired`. */
export function project(t, { observed = [], desired = [table("orders")], files = {} } = {}) {
  return workspace(t, { "catalog.json": snapshot(observed), ...declare(...desired), ...files });
}

/** A folder whose environment points at a loopback warehouse. */
export async function remoteProject(t, ...desired) {
  const warehouse = await startWarehouse();
  t.after(() => warehouse.close());
  const folder = workspace(t, declare(...desired));
  Object.assign(folder.env, warehouse.env);
  return { folder, warehouse };
}

/** Runs a command that must end with this exit code, and gives its output. */
export async function exits(code, running) {
  const result = await running;
  assert.equal(result.code, code, `${result.stdout}${result.stderr}`);
  assert.doesNotMatch(result.stderr, /^\s+at .*:\d+|looks like a bug/m);
  return result;
}

export const succeeds = (running) => exits(0, running);

export async function json(running, code = 0) {
  return JSON.parse((await exits(code, running)).stdout);
}

/** Checks that a command stops with a message and no result. */
export async function refuses(code, running, ...messages) {
  const { stdout, stderr } = await exits(code, running);
  assert.equal(stdout, "");
  for (const message of messages) assert.match(stderr, message);
}

export const states = (report) =>
  Object.fromEntries(report.tables.map(({ name, state }) => [name.split(".")[2], state]));

export const statements = (report) => report.tables.flatMap((entry) => entry.planned_sql_statements);

export function columnNames(folder, name) {
  return folder
    .json("catalog.json")
    .tables.find((entry) => entry.name === name)
    .columns.map((entry) => entry.name);
}

/** The report that a review page holds, and its saved plan as the page packs it. */
export function pageData(html) {
  const blocks = [...html.matchAll(/<script type="application\/gzip" id="([^"]*)">([^<]*)</g)];
  const unpacked = (word) => {
    const [, , packed] = blocks.find(([, id]) => id.endsWith(word)) ?? [];
    return packed && JSON.parse(gunzipSync(Buffer.from(packed, "base64")));
  };
  return { plan: unpacked("plan"), report: unpacked("report") };
}
