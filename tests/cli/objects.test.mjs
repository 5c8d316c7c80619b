// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the product's variables
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { workspace } from "../support/cli.mjs";
import { environment, named } from "../support/environment.mjs";
import { startWarehouse } from "../support/warehouse.mjs";
import { exits, json, succeeds } from "./fixtures.mjs";

/** A project whose target `dev` is built, and whose target `prod` is an empty catalog. */
async function project(t, more) {
  const warehouse = await startWarehouse({ schemas: ["dev", "prod-eu"], instant: true });
  t.after(() => warehouse.close());
  const target = (catalog) => ({ variables: { catalog }, ...more });
  const declared = environment("${catalog}");
  declared.tables.length = 4;
  const folder = workspace(t, {
    "delta-engine.yaml": {
      declarations: ["estate"],
      targets: { dev: target("dev"), prod: target("prod-eu") },
    },
    "estate/all.json": declared,
  });
  Object.assign(folder.env, warehouse.env);
  await succeeds(folder.run("apply -t dev"));
  return { folder, warehouse };
}

for (const [where, target, format] of [
  ["a warehouse", {}, "yaml"],
  ["a local catalog", { local: "catalog.json" }, "ts"],
]) {
  test(`import --with all from ${where}, as ${format}, plans empty and builds the same in a second catalog`, async (t) => {
    const { folder } = await project(t, target);
    const imported = async (name, catalog) => {
      await succeeds(
        folder.run(`import -t ${name} --catalog ${catalog} --with all --out ${name} --format ${format}`),
      );
      return readdirSync(folder.path(name)).map((file) => folder.read(`${name}/${file}`));
    };
    folder.write({ "estate/all.json": [] });
    const first = await imported("dev", "dev");
    // A local catalog has no entry for a catalog that nobody has declared.
    assert.equal(first.length, target.local ? 11 : 12);
    assert.doesNotMatch(first.join().replace("lake/dev", ""), /dev/);
    await succeeds(folder.run("plan dev -t dev --fail-on-changes"));
    await succeeds(folder.run("apply dev -t prod"));
    await succeeds(folder.run("plan dev -t prod --fail-on-changes"));
    assert.deepEqual(await imported("prod", "prod-eu"), first);
  });
}

test("a bare import writes masks and filters, and says what else there is", async (t) => {
  const { folder } = await project(t);
  const { stdout } = await succeeds(
    folder.write({ "estate/all.json": [] }).run("import -t dev --schema dev.silver --out out"),
  );
  const text = folder.read("out/dev.silver.customers.yaml");
  assert.match(text, /mask:\s+function: \$\{catalog\}.silver.mask_phone.*row_filter:/s);
  assert.doesNotMatch(text, /grants|owner/);
  assert.match(
    stdout,
    /dev.silver.phones: it is a view; --with views.*Not imported: catalogs, schemas, volumes, functions, materialized_views, views, grants, owners/s,
  );
});

test("a mask dropped or a grant added by hand fails the drift check, also from a snapshot", async (t) => {
  const { folder, warehouse } = await project(t);
  const check = async (code) => {
    await exits(code, folder.run("plan -t dev --fail-on-changes"));
    await succeeds(folder.run("snapshot -t dev --out snapshot.json"));
    await exits(code, folder.run("plan -t dev --snapshot snapshot.json --fail-on-changes"));
  };
  await check(0);
  for (const byHand of [
    "ALTER TABLE dev.silver.customers ALTER COLUMN phone DROP MASK",
    "GRANT SELECT ON SCHEMA dev.gold TO guests",
  ]) {
    warehouse.sql(byHand);
    await check(1);
    await succeeds(folder.run("apply -t dev"));
  }
});

test("--base with --offline covers every kind, and lists an object that is no longer declared", async (t) => {
  const declared = environment();
  const folder = workspace(t, { "all.json": declared });
  folder.commit();
  named(declared, "silver").comment = "New";
  declared.views.shift();
  const report = await json(
    folder.write({ "all.json": declared }).run("plan all.json --base HEAD --offline --format json"),
  );
  assert.deepEqual([report.counts.changed, report.no_longer_managed], [1, ["dev.gold.contacts"]]);
});

test("a problem in another kind of object points at its line, and variables fill principals", async (t) => {
  const text = `catalog: dev
schema: silver
tables: [{ name: t, columns: [{ name: a, type: int }] }]
schemas: [{ name: silver, owner: "\${team}", grants: { "\${team}-readers": [SELECT] } }]
views:
  - name: v
    query: SELECT 1; SELECT 2
`;
  const folder = workspace(t, { "all.yaml": text });
  const plan = "plan all.yaml --local catalog.json --var team=crm --format sql";
  assert.match((await exits(1, folder.run(plan))).stderr, /all\.yaml:7:12.*not one statement/s);
  const { stdout } = await succeeds(folder.write({ "all.yaml": text.replace("; SELECT 2", "") }).run(plan));
  assert.match(stdout, /TO `crm-readers`;.*OWNER TO `crm`;/s);
});

test("lint asks for a mask on a column that has one of masked_tags", async (t) => {
  const column = (name, pii, more) => ({ name, type: "string", tags: { pii }, ...more });
  const columns = [
    column("a", "phone"),
    column("b", "none"),
    column("c", "phone", { mask: { function: "dev.s.f" } }),
  ];
  const folder = workspace(t, { "t.json": [{ catalog: "dev", schema: "s", name: "t", columns }] });
  const found = async () =>
    JSON.parse((await folder.run("lint t.json --format json")).stdout).findings.filter(
      ({ rule }) => rule === "required-mask",
    );
  assert.deepEqual(await found(), []);
  folder.write({ "delta-engine.yaml": { lint: { masked_tags: ["pii=phone"] } } });
  assert.deepEqual(
    (await found()).map(({ message }) => message),
    ["Column 'a' has the tag 'pii' and no mask. Declare its mask."],
  );
});
