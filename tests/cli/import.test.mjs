import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { workspace } from "../support/cli.mjs";
import { exits, json, refuses, remoteProject, snapshot, states, succeeds, table } from "./fixtures.mjs";

const OBSERVED = [
  table("orders", { comment: `no: 'quoted' \${x}`, tags: { version: "1.10" } }),
  table("events", { type: "STREAMING_TABLE" }),
  table("recent", { type: "VIEW" }),
  table("revenue", { schema: "gold" }),
  table("orders", { catalog: "prod" }),
];

const estate = (t, more) => workspace(t, { "snapshot.json": snapshot(OBSERVED, more) });
const IMPORT = "import --snapshot snapshot.json --out tables";
const written = (folder) => readdirSync(folder.path("tables")).sort();

const CHOICES = {
  "--schema dev.silver": ["dev.silver.events", "dev.silver.orders"],
  "--catalog DEV": ["dev.gold.revenue", "dev.silver.events", "dev.silver.orders"],
  "--table prod.silver.orders --schema dev.gold": ["dev.gold.revenue", "prod.silver.orders"],
  "--select orders": ["dev.silver.orders", "prod.silver.orders"],
};

for (const [flags, names] of Object.entries(CHOICES)) {
  test(`import ${flags} writes a file for each table`, async (t) => {
    const folder = estate(t);
    await succeeds(folder.run(`${IMPORT} ${flags}`));
    assert.deepEqual(
      written(folder),
      names.map((name) => `${name}.yaml`),
    );
  });
}

for (const format of ["yaml", "ts"]) {
  test(`a whole snapshot imported as ${format} plans empty, and its view is listed`, async (t) => {
    const folder = estate(t);
    const { stdout } = await succeeds(folder.run(`${IMPORT} --format ${format}`));
    assert.match(stdout, /Skipped dev\.silver\.recent: .*view/i);
    assert.ok(written(folder).every((name) => name.endsWith(format)));
    const report = await json(folder.run("plan tables --snapshot snapshot.json --format json"));
    assert.deepEqual(report.counts, { changed: 0, unchanged: 4, deferred: 0, failed: 0 });
  });
}

test("one existing file stops the whole import, unless --force", async (t) => {
  const folder = estate(t).write({ "tables/dev.silver.orders.yaml": "# edited" });
  await refuses(1, folder.run(IMPORT), /dev\.silver\.orders\.yaml.*--force/);
  assert.deepEqual([written(folder).length, folder.read("tables/dev.silver.orders.yaml")], [1, "# edited"]);
  await succeeds(folder.run(`${IMPORT} --force`));
  assert.match(folder.read("tables/dev.silver.orders.yaml"), /columns:/);
});

test("--force replaces no file that declares another table too", async (t) => {
  const path = "tables/dev.silver.orders.yaml";
  const folder = estate(t).write({ [path]: { tables: [table("orders"), table("other")] } });
  const text = folder.read(path);
  assert.match(
    (await succeeds(folder.run(`${IMPORT} --force`))).stdout,
    /Skipped dev\.silver\.orders: it is declared/,
  );
  assert.equal(folder.read(path), text);
  // biome-ignore lint/suspicious/noTemplateCurlyInString: a variable that is not set, so the file does not load
  for (const tables of [[table("other")], [table("orders"), table("other", { catalog: "${unset}" })]]) {
    const before = folder.write({ [path]: { tables } }).read(path);
    await refuses(1, folder.run(`${IMPORT} --force`), /orders\.yaml: This file declares other objects/);
    assert.equal(folder.read(path), before);
  }
});

test("--force names the hints that it removes, and no others", async (t) => {
  const hinted = table("orders", {
    renamedFrom: "dev.silver.old",
    dropped_columns: ["fax"],
    accept: { "tag-removed": ["id.pii"] },
    columns: [{ name: "id", type: "bigint", renamed_from: "key", backfill: "0" }],
  });
  const folder = estate(t).write({
    "tables/dev.silver.orders.yaml": { tables: [hinted] },
    "tables/other.yaml": { tables: [table("other", { dropped_columns: ["telex"] })] },
  });
  const { stderr } = await succeeds(folder.run(`${IMPORT} --force`));
  assert.match(
    stderr,
    /orders\.yaml lost these hints.*renamed_from: "dev.silver.old"; dropped_columns: \["fax"\]; accept: .*id\.pii.*; renamed_from: "key" on id; backfill: "0" on id/,
  );
  assert.doesNotMatch(stderr, /telex/);
  assert.doesNotMatch((await succeeds(folder.run(`${IMPORT} --force`))).stderr, /hints/);
});

test("an unreadable or missing table is listed and exits 1, and the rest are written", async (t) => {
  const folder = estate(t, {
    errors: [{ table: "dev.gold.secret", exception_type: "PERMISSION_DENIED", message: "No." }],
  });
  const { stdout } = await exits(
    1,
    folder.run(`${IMPORT} --schema dev.gold --schema dev.glod --table dev.silver.ordrs`),
  );
  for (const name of ["dev.gold.secret", "dev.glod.*", "dev.silver.ordrs"])
    assert.ok(stdout.includes(`Failed ${name}`), stdout);
  assert.match(stdout, /No table was found in snapshot\.json/);
  assert.deepEqual(written(folder), ["dev.gold.revenue.yaml"]);
});

test("a schema that the snapshot covers only in part is not passed off as whole", async (t) => {
  const folder = estate(t, { covers: ["dev.gold.revenue"] });
  assert.match(
    (await succeeds(folder.run(`${IMPORT} --schema dev.gold`))).stderr,
    /does not cover all of dev\.gold/,
  );
});

test("a live schema imports and plans empty", async (t) => {
  const { folder, warehouse } = await remoteProject(t);
  warehouse.sql("CREATE TABLE dev.silver.orders (id BIGINT NOT NULL, note STRING COMMENT 'Free text')");
  await succeeds(folder.run("import --schema dev.silver --out imported"));
  assert.deepEqual(states(await json(folder.run("plan imported --format json"))), { orders: "unchanged" });
});

test("snapshot covers the declared tables, or a schema, and can be planned against", async (t) => {
  const { folder, warehouse } = await remoteProject(t, table("orders"), table("stores"));
  warehouse.sql("CREATE TABLE dev.silver.orders (id BIGINT)", "CREATE TABLE dev.silver.scratch (id INT)");
  await succeeds(folder.run("snapshot tables --out snapshot.json"));
  assert.deepEqual(
    folder.json("snapshot.json").tables.map(({ name }) => name),
    ["orders"],
  );
  const report = await json(folder.run("plan tables --snapshot snapshot.json --format json"));
  assert.deepEqual(states(report), { orders: "unchanged", stores: "planned" });

  const whole = await json(folder.run("snapshot --schema dev.silver --out -"));
  assert.deepEqual([whole.covers, whole.tables.length], [["dev.silver.*"], 2]);
});

test("snapshot records a table that it cannot read, and exits 1", async (t) => {
  const { folder, warehouse } = await remoteProject(t, table("orders"));
  warehouse.sql("CREATE TABLE dev.silver.orders (id BIGINT)");
  warehouse.inject({ match: /^DESCRIBE/, fail: "[INSUFFICIENT_PERMISSIONS] No privilege." });
  await refuses(1, folder.run("snapshot tables --out snapshot.json"), /Cannot read dev\.silver\.orders/);
  assert.equal(folder.json("snapshot.json").errors[0].table, "dev.silver.orders");
});

test("an interrupted snapshot exits 130 and keeps the earlier file", async (t) => {
  const { folder, warehouse } = await remoteProject(t, table("orders"));
  const { child, finished } = folder
    .write({ "old.json": snapshot([]) })
    .start("snapshot tables --out old.json");
  warehouse.inject({ pending: Infinity, before: () => child.kill("SIGINT") });
  await refuses(130, finished, /Interrupted/);
  assert.deepEqual(folder.json("old.json"), snapshot([]));
});

for (const format of ["yaml", "ts"]) {
  test(`an import as ${format} keeps what someone chose, and says what it left out`, async (t) => {
    const chosen = { "delta.enableDeletionVectors": "false", "delta.checkpointPolicy": "classic" };
    const tables = [
      table("orders", {
        columns: [
          { name: "id", type: "INT", tags: { "sap.Personal": "" }, mask: { function: "dev.sec.hide" } },
        ],
        properties: { ...chosen, "delta.enableRowTracking": "true", api_token: "*********(redacted)" },
        row_filter: { function: "dev.sec.own", columns: ["id"] },
      }),
      table("links", { checks: { c: "*********(redacted)" } }),
    ];
    const folder = workspace(t, { "snapshot.json": snapshot(tables) });
    const { stdout } = await succeeds(folder.run(`${IMPORT} --format ${format}`));
    assert.match(stdout, /Left out of dev\.silver\.orders: .*api_token.*sap\.Personal/);
    assert.match(folder.read(`tables/dev.silver.orders.${format}`), /dev\.sec\.hide.*dev\.sec\.own/s);
    assert.match(stdout, /Left out of dev\.silver\.links: its checks/);
    assert.match(stdout, /Left out, as the platform sets them: delta\.enableRowTracking\n/);
    const plan = () => json(folder.run("plan tables --snapshot snapshot.json --format json"));
    assert.deepEqual(states(await plan()), { links: "unchanged", orders: "unchanged" });

    Object.assign(tables[0], { checks: { by_hand: "id > 0" }, properties: {} });
    folder.write({ "snapshot.json": snapshot(tables) });
    const subjects = (await plan()).tables.flatMap(({ changes }) => changes.map(({ subject }) => subject));
    assert.deepEqual(subjects.sort(), ["check by_hand", ...Object.keys(chosen).sort()]);
  });
}
