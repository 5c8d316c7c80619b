// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the product's variables
// Every command on catalogs, volumes, what others build, and what is retired.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { workspace } from "../support/cli.mjs";
import { startWarehouse } from "../support/warehouse.mjs";
import { json, succeeds } from "./fixtures.mjs";

const FILE = `catalog: \${catalog}
schema: s
catalogs:
  - { name: "\${catalog}", comment: Ours }
schemas:
  - { name: s }
volumes:
  - { name: t, comment: Files }
functions:
  - { name: t, returns: int, body: "1" }
tables:
  - { name: t, columns: [{ name: id, type: int }] }
  - name: model
    scope: access
    extra_columns: ignore
    columns: [{ name: id, tags: { a: b } }]
materialized_views:
  - name: daily
    columns: [{ name: id, comment: Key }]
views:
  - { name: mart, scope: access, grants: { sales: [SELECT] } }
`;

async function project(t, target = {}) {
  const warehouse = await startWarehouse({ schemas: ["dev.s"], instant: true });
  t.after(() => warehouse.close());
  warehouse.sql(
    "CREATE TABLE dev.s.model (id INT COMMENT 'By dbt', more INT) COMMENT 'By dbt'",
    "CREATE VIEW dev.s.mart AS SELECT id FROM dev.s.model",
    "CREATE MATERIALIZED VIEW dev.s.daily AS SELECT id FROM dev.s.model",
  );
  const config = { declarations: ["estate"], targets: { dev: { variables: { catalog: "dev" }, ...target } } };
  const folder = workspace(t, { "delta-engine.yaml": config, "estate/all.yaml": FILE });
  Object.assign(folder.env, warehouse.env);
  await succeeds(folder.run("apply -t dev"));
  warehouse.reset();
  const edit = (from, to) =>
    folder.write({ "estate/all.yaml": folder.read("estate/all.yaml").replace(from, to) });
  const inSync = () => succeeds(folder.run("plan -t dev --fail-on-changes"));
  return { folder, warehouse, edit, inSync };
}

for (const format of ["yaml", "ts"]) {
  test(`import writes a ${format} file for each kind, and they plan empty`, async (t) => {
    const { folder } = await project(t);
    folder.write({ "estate/all.yaml": "" });
    await succeeds(folder.run(`import -t dev --catalog dev --with all --out out --format ${format}`));
    const texts = readdirSync(folder.path("out")).map((file) => folder.read(`out/${file}`));
    assert.doesNotMatch(texts.join(), /[ "]dev[".\n]/);
    const { counts } = await json(folder.run("plan out -t dev --format json"));
    assert.deepEqual(counts, { changed: 0, unchanged: 8, deferred: 0, failed: 0 });
  });
}

test("pull takes in drift of each kind, and writes no type and no query", async (t) => {
  const { folder, warehouse, inSync } = await project(t);
  warehouse.sql(
    "COMMENT ON CATALOG dev IS 'Theirs'",
    "COMMENT ON VOLUME dev.s.t IS 'Scans'",
    "ALTER TABLE dev.s.model ALTER COLUMN id SET TAGS ('a'='c')",
    "ALTER MATERIALIZED VIEW dev.s.daily ALTER COLUMN id COMMENT 'Number'",
    "GRANT SELECT ON TABLE dev.s.mart TO crm",
  );
  await succeeds(folder.run("pull -t dev"));
  const edits = {
    Ours: "Theirs",
    Files: "Scans",
    "a: b": "a: c",
    Key: "Number",
    "[SELECT]": "[SELECT], crm: [SELECT]",
  };
  assert.equal(
    folder.read("estate/all.yaml"),
    Object.entries(edits).reduce((text, pair) => text.replace(...pair), FILE),
  );
  await inSync();
});

test("revert undoes a change of each kind, and an offline plan shows it", async (t) => {
  const { folder, warehouse, edit } = await project(t);
  folder.commit();
  edit("Ours", "New");
  edit("Files", "New");
  edit("comment: Key", "comment: New");
  edit("tags: { a: b } }", "tags: { a: b } }, { name: more, comment: New }");
  edit("sales:", "crm:");
  const offline = await json(folder.run("plan -t dev --base HEAD --offline --format json"));
  assert.deepEqual([offline.counts.changed, offline.counts.failed], [5, 0]);
  const { counts } = await json(folder.run("plan -t dev --base HEAD --changed --out p.json --format json"));
  assert.equal(counts.changed, 5);
  for (const command of ["apply --plan p.json", "revert --plan p.json", "apply"])
    await succeeds(folder.run(`${command} -t dev`));
  assert.ok(!warehouse.catalog.table("dev.s.model").columns[1].comment);
  await succeeds(folder.write({ "estate/all.yaml": FILE }).run("plan -t dev --fail-on-changes"));
});

test("an override gives each kind what it takes, and access to a schema only by its name", async (t) => {
  const grants = { crm: ["SELECT", "MODIFY"], jobs: ["EXECUTE", "READ VOLUME"] };
  const overrides = {
    "dev.s.*": { tags: { env: "dev" }, grants, properties: { k: "v" } },
    "dev.s": { grants: { all: ["USE SCHEMA"] } },
  };
  const { folder, warehouse, edit, inSync } = await project(t, { overrides });
  const { catalog } = warehouse;
  const objects = [
    catalog.schema("dev.s"),
    catalog.volume("dev.s.t"),
    catalog.function("dev.s.t"),
    ...["t", "daily", "mart"].map((name) => catalog.table(`dev.s.${name}`)),
  ];
  assert.deepEqual(
    objects.map(({ tags, grants }) => `${tags?.env} ${grants.toSorted()}`),
    [
      "dev all,USE SCHEMA",
      "dev jobs,READ VOLUME",
      "undefined jobs,EXECUTE",
      "dev crm,MODIFY,crm,SELECT",
      "dev crm,SELECT",
      "dev crm,SELECT,sales,SELECT",
    ],
  );
  warehouse.sql(
    "ALTER VIEW dev.s.mart SET TAGS ('by'='dbt')",
    "ALTER TABLE dev.s.model SET TAGS ('by'='dbt')",
  );
  await inSync();
  edit("tags: { a: b }", "tags: {}");
  assert.match((await succeeds(folder.run("plan -t dev"))).stdout, /- tag a on column id/);
});

test("revert gives a dropped table none of one environment's readers", async (t) => {
  const { folder, warehouse, edit } = await project(t);
  warehouse.sql("GRANT SELECT ON TABLE dev.s.t TO devs");
  edit("columns: [{ name: id, type: int }]", `retired: ${new Date().toISOString()}`);
  assert.match((await succeeds(folder.run("plan -t dev --out p.json"))).stdout, /dev.s.t \(to drop\)/);
  const { stdout } = await succeeds(folder.run("revert --plan p.json -t dev"));
  assert.match(stdout, /Not undone: its grants and owner/);
  assert.doesNotMatch(folder.read("estate/all.yaml"), /devs|owner|retired/);
});

test("a deleted declaration drops nothing; the plan's line does, the ledger keeps the way back, and revert declares it again", async (t) => {
  const { folder, warehouse, edit, inSync } = await project(t, { ledger: "dev.s.ledger" });
  folder.commit();
  const whole = "{ name: t, columns: [{ name: id, type: int }] }";
  const { stdout } = await succeeds(
    edit(`  - ${whole}\n`, "").run("plan -t dev --base HEAD --fail-on-changes"),
  );
  const [line] = /retired: [\w:.-]+Z/.exec(stdout);
  edit("tables:\n", `tables:\n  - { name: t, ${line} }\n`);
  await succeeds(folder.run("plan -t dev --base HEAD --changed --out p.json"));
  assert.match(
    (await succeeds(folder.run("apply -t dev --plan p.json"))).stdout,
    /UNDROP TABLE `dev`.`s`.`t`/,
  );
  assert.ok(!warehouse.catalog.tables.has("dev.s.t") && warehouse.catalog.volumes.has("dev.s.t"));
  await inSync();
  const recovery = ["UNDROP TABLE `dev`.`s`.`t`"];
  assert.ok(warehouse.ddl.some((sql) => /^INSERT.*'-- To bring it back:', 'UNDROP TABLE/.test(sql)));
  assert.match(
    (await succeeds(folder.run("revert --plan p.json -t dev"))).stdout,
    /Undrop it in each environment/,
  );
  warehouse.sql(...recovery);
  await inSync();
  assert.doesNotMatch(folder.read("estate/all.yaml"), /retired/);
});
