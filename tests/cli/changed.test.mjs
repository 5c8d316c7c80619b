// `plan --changed` leaves files unread, and must say just what it would have said with all of them.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the product's variables
import assert from "node:assert/strict";
import { rmSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { createEngine, memoryCatalog } from "delta-engine";
import { workspace } from "../support/cli.mjs";
import { column, succeeds } from "./fixtures.mjs";

const PLAN = "plan --base HEAD --changed --format json --snapshot catalog.json";
const ID = column("id", "int", { nullable: false });
const table = (name, more) => ({ name, columns: [ID, column("note")], ...more });
const properties = { "delta.columnMapping.mode": "name" };
const orders = (more) => table("orders", { primary_key: ["id"], properties, ...more });
const child = (name, parent) =>
  table(name, {
    primary_key: ["id"],
    foreign_keys: [{ columns: ["id"], references: `dev.silver.${parent}` }],
  });
const view = (name, source) => ({ views: [{ name, query: `SELECT note\nFROM dev.silver.${source}` }] });
const CONFIG = {
  declarations: "tables",
  defaults: { catalog: "dev", schema: "silver" },
  variables: { stem: "ord" },
};
const ESTATE = { orders: orders(), lines: child("lines", "orders"), other: table("other") };
const COMMENT = { orders: orders({ comment: "New" }) };
const DROP = { orders: orders({ columns: [ID], dropped_columns: ["note"] }) };
const WIDEN = { orders: orders({ columns: [{ ...ID, type: "bigint" }, column("note")] }) };
const MASK = { functions: [{ name: "hide", parameters: [column("x")], returns: "string", body: "'*'" }] };
const masked = (more) =>
  orders({ columns: [ID, column("note", "string", { mask: { function: "dev.silver.hide" } })], ...more });

const filesOf = (entries) =>
  Object.fromEntries(Object.entries(entries).map(([name, content]) => [`tables/${name}.yaml`, content]));

async function catalogOf(entries) {
  const place = (object) => ({ ...CONFIG.defaults, ...object });
  const listed = (list) => Object.values(entries).flatMap((each) => (each[list] ?? []).map(place));
  const tables = Object.values(entries).flatMap((each) => (each.name ? place(each) : []));
  const catalog = memoryCatalog();
  await (await createEngine(catalog)).sync({
    tables,
    views: listed("views"),
    functions: listed("functions"),
  });
  return catalog.snapshot();
}

/** `has` is declared and in the catalog, `texts` says how files are written, and `live` how the catalog differs. */
async function pullRequest(t, { has, texts, live, config, change = COMMENT, after }) {
  const folder = workspace(t, {
    ...filesOf({ ...ESTATE, ...has, ...texts }),
    "delta-engine.yaml": { ...CONFIG, ...config },
    "catalog.json": await catalogOf({ ...ESTATE, ...has, ...live }),
  });
  folder.commit();
  after?.(folder);
  return folder.write(filesOf(change));
}

const reading = (text) => ({
  has: { v: view("v", "orders") },
  texts: { v: text },
  says: /"name":"dev.silver.v"/,
  unread: 2,
});
const query = (name) => `views:\n  - name: v\n    query: "SELECT note FROM dev.silver.${name}"\n`;

/** `unread` is how many files are left out. */
const CASES = {
  "a comment leaves the table's children unread": { says: /COMMENT ON/, unread: 2 },
  "a parent is read, and not its other children": {
    has: { sister: child("sister", "orders") },
    change: { lines: { ...ESTATE.lines, comment: "New" } },
    says: /"name":"dev.silver.orders"/,
    unread: 2,
  },
  "a new type of key reads the children": { change: WIDEN, says: /dev.silver.lines/, unread: 1 },
  "a view": reading(query("orders")),
  "a view in capitals and backticks": reading(query("`ORDERS`").replace("views", "Views")),
  "a view with a variable in the name": reading(query("${stem}ers")),
  "a view with an escape in the name": reading(query("\\x6frders")),
  "a view with the name over two lines": reading(query("ord\\\n      ers")),
  "a view in UTF-16": reading(Buffer.from(`\uFEFF${query("orders")}`, "utf16le")),
  "views on views, and their other sources": {
    has: {
      v: view("v", "orders"),
      w: view("w", "v JOIN dev.silver.other USING (note)"),
      x: view("x", "lines"),
    },
    says: /dev.silver.w/,
    unread: 2,
  },
  "the table's schema, and no other": {
    texts: { silver: { schemas: [{ name: "silver", comment: "S" }] }, gold: { schemas: [{ name: "gold" }] } },
    says: /COMMENT ON SCHEMA/,
    unread: 3,
  },
  "a mask's function": {
    has: { hide: MASK, orders: masked() },
    change: { orders: masked({ comment: "New" }) },
    says: /"name":"dev.silver.hide"/,
    unread: 2,
  },
  "a key's name that another file claims": {
    has: { other: table("other", { primary_key: ["id"], primary_key_name: "taken" }) },
    change: { orders: orders({ primary_key_name: "Taken" }) },
    says: /already names a key of/,
  },
  "a former name that another file declares": {
    change: { orders: orders({ renamed_from: "dev.silver.other" }) },
    says: /is still declared/,
  },
  "a location that another file has": {
    texts: { other: table("other", { location: "s3://b/x" }) },
    change: { orders: orders({ location: "s3://b/x" }) },
    says: /is at this location too/,
  },
  "an untracked second declaration": { change: { again: table("other") }, says: /is declared twice/ },
  "a second declaration that the change removes": {
    texts: { again: table("other") },
    after: (folder) => rmSync(folder.path("tables/again.yaml")),
    says: /dev.silver.other/,
  },
  "a file that is deleted": {
    after: (folder) => rmSync(folder.path("tables/other.yaml")),
    says: /"no_longer_managed":\["dev.silver.other"\]/,
    unread: 1,
  },
  "a file that is moved": {
    after: (folder) => folder.git("mv", "tables/other.yaml", "tables/moved.yaml"),
    says: /"no_longer_managed":\[\]/,
    unread: 1,
  },
  "a change that git is told to overlook": {
    after: (folder) => folder.git("update-index", "--assume-unchanged", "tables/orders.yaml"),
    says: /COMMENT ON/,
    unread: 2,
  },
  "a checkout with carriage returns": {
    after: (folder) =>
      folder.write(filesOf({ other: folder.read("tables/other.yaml").replaceAll("\n", "\r\n") })),
    says: /COMMENT ON/,
    unread: 2,
  },
  "a new link to an old folder": {
    texts: { "../more/late": table("late") },
    after: (folder) => symlinkSync(folder.path("more"), folder.path("tables/more"), "junction"),
    says: /CREATE TABLE/,
  },
  "a drop of what a view names": {
    has: { v: view("v", "orders") },
    change: DROP,
    says: /the view dev.silver.v still names it/,
  },
  "a change to the config": {
    config: { templates: { tagged: { tags: { tier: "a" } } } },
    texts: { other: table("other", { use: ["tagged"] }) },
    after: (folder) =>
      folder.write({ "delta-engine.yaml": folder.read("delta-engine.yaml").replace('"a"', '"b"') }),
    says: /'tier'/,
  },
  "a module": {
    after: (folder) => folder.write({ "tables/code.mjs": "export default [];" }),
    says: /COMMENT ON/,
  },
  "a schema that another file shows to be another target's": {
    config: {
      defaults: { catalog: "dev" },
      default_target: "a",
      targets: { a: { variables: { zone: "mine" } }, b: { variables: { zone: "silver" } } },
    },
    texts: {
      orders: orders({ schema: "silver" }),
      lines: table("lines", { schema: "silver" }),
      other: table("other", { schema: "${zone}" }),
    },
    change: { orders: orders({ schema: "silver", comment: "New" }) },
    says: /other-environment/,
  },
  "a grant that only the catalog shows to be due": {
    has: { orders: orders({ grants: { analysts: ["SELECT"] } }) },
    live: { orders: orders({ grants: {} }) },
    change: { orders: orders({ grants: { analysts: ["SELECT"] }, comment: "New" }) },
    says: /GRANT SELECT/,
  },
};

for (const [name, { says, unread, ...setting }] of Object.entries(CASES)) {
  test(`as with every file: ${name}`, async (t) => {
    const folder = await pullRequest(t, setting);
    // A selection has every file read.
    const runs = await Promise.all([folder.run(PLAN), folder.run(`${PLAN} --select *`)]);
    const [few, all] = runs.map(({ code, stdout, stderr }) => {
      const { started_at, ended_at, not_looked_at, unread_files, ...report } = JSON.parse(stdout || "{}");
      return { said: { code, report, stderr }, unread_files };
    });
    assert.deepEqual(few.said, all.said);
    assert.match(JSON.stringify(few.said), says);
    assert.deepEqual([few.unread_files, all.unread_files], [unread, undefined]);
  });
}

test("the saved plan holds only what was read, says what was not, and applies", async (t) => {
  const folder = await pullRequest(t, {});
  const planned = await succeeds(folder.run("plan --base HEAD --changed --local catalog.json --out p.json"));
  const { declarations, base, written, commit } = folder.json("p.json");
  assert.deepEqual([declarations.tables.length, base.tables.length, written.files.length], [1, 1, 1]);
  assert.match(commit, /-dirty$/);
  const applied = await succeeds(folder.run("apply --plan p.json --local catalog.json --yes"));
  for (const { stdout } of [planned, applied])
    assert.match(stdout, /Not looked at: 2 files that this change/);
  await succeeds(folder.run("plan --local catalog.json --fail-on-changes"));
});
