// A Databricks bundle gives the targets and variables.
import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { test } from "node:test";
import { workspace } from "../support/cli.mjs";
import { startWarehouse } from "../support/warehouse.mjs";
import { column, exits, json, refuses, statements, succeeds } from "./fixtures.mjs";

const ref = (name) => `\${${name}}`;
const SALES = ref("resources.schemas.sales.name");
const JANE = "--var workspace.current_user.short_name=jane";
const schemas = (sales = {}) => ({
  resources: { schemas: { sales: { catalog_name: ref("var.catalog"), name: "sales", ...sales } } },
});
const BUNDLE = {
  bundle: { name: "shop" },
  include: ["resources/*.yml"],
  variables: { catalog: { default: "dev" }, unused: {}, cluster: { lookup: { cluster: "big" } } },
  targets: { dev: { default: true, mode: "development" }, prod: { variables: { catalog: "prod" } } },
};
const CONFIG = {
  bundle: "databricks.yml",
  declarations: "tables",
  defaults: { catalog: ref("var.catalog"), schema: SALES },
};
const orders = (more) => ({ "tables/orders.json": { name: "orders", columns: [column("id")], ...more } });

const shop = (t, { bundle, config, files } = {}) =>
  workspace(t, {
    "databricks.yml": { ...BUNDLE, ...bundle },
    "resources/sales.yml": schemas(),
    "delta-engine.yaml": { ...CONFIG, ...config },
    ...orders(),
    ...files,
  });

const plan = (folder, flags = "", env) =>
  folder.run(`plan --local catalog.json --format json ${flags}`.trim(), { env });
const planned = async (...args) => (await json(plan(...args))).tables.map(({ name }) => name).join();

async function signedIn(t, folder, schemas) {
  const warehouse = await startWarehouse({ schemas });
  t.after(() => warehouse.close());
  folder.env.DATABRICKS_TOKEN = warehouse.token;
  return warehouse;
}

test("a schema has the name that each target deploys it under", async (t) => {
  const targets = {
    ...BUNDLE.targets,
    team: { mode: "development", presets: { name_prefix: "Team_" } },
    tagged: { presets: { name_prefix: `[${ref("bundle.target")} - ${ref("bundle.name")}] ` } },
  };
  const folder = shop(t, { bundle: { targets } });
  assert.equal(await planned(folder, JANE), "dev.dev_jane_sales.orders");
  assert.equal(await planned(folder, "", { DATABRICKS_BUNDLE_TARGET: "prod" }), "prod.sales.orders");
  assert.equal(await planned(folder, "--target team"), "dev.teamsales.orders");
  assert.equal(await planned(folder, "--target tagged"), "dev.tagged_shop_sales.orders");
  await refuses(1, plan(folder), /Only the workspace knows .* Pass --var workspace.current_user.short_name=/);
  folder.write({ "resources/plain.yml": { experimental: { skip_name_prefix_for_schema: true } } });
  assert.equal(await planned(folder), "dev.sales.orders");
});

test("each source of a variable beats those after it", async (t) => {
  const folder = shop(t, {
    bundle: { targets: { prod: { variables: { catalog: { default: "target" } } } } },
  });
  const catalog = async (...args) => (await planned(folder, ...args)).split(".")[0];
  assert.equal(await catalog(), "target");
  folder.write({ ".databricks/bundle/prod/variable-overrides.json": { catalog: "file" } });
  assert.equal(await catalog(), "file");
  folder.write({
    "delta-engine.yaml": { ...CONFIG, targets: { prod: { variables: { "var.catalog": "ours" } } } },
  });
  assert.equal(await catalog(), "ours");
  assert.equal(await catalog("", { BUNDLE_VAR_catalog: "shell" }), "shell");
  assert.equal(await catalog("--var catalog=flag", { BUNDLE_VAR_catalog: "shell" }), "flag");
  await refuses(2, plan(folder, "--var catlog=flag"), /Did you mean catalog\?/);
});

test("includes load in order and once, and ** does not descend", async (t) => {
  const sets = (catalog) => ({ targets: { prod: { variables: { catalog } } } });
  const folder = shop(t, {
    bundle: { include: ["resources/z.yml", "resources/**.yml", "**/*.json"], targets: {} },
    config: { declarations: "tables/orders.json" },
    files: {
      "resources/z.yml": sets("first"),
      "resources/a.yml": sets("second"),
      "resources/b.yml": { ...sets("last"), include: ["absent.yml"] },
      "resources/deep/c.json": sets("deep"),
    },
  });
  assert.equal(await planned(folder), "last.sales.orders");
});

test("references nest, reach into complex variables, and can fill our own variables", async (t) => {
  const variables = {
    catalog: { default: `${ref("var.places.homes[1]")}_${ref("bundle.target")}` },
    places: { type: "complex", default: { homes: ["no"] } },
  };
  const folder = shop(t, {
    bundle: { variables, targets: { qa: { variables: { places: { homes: ["a", "b"], table: "t" } } } } },
    config: { variables: { home: ref("var.catalog") } },
    files: orders({ catalog: ref("home"), name: ref("var.places.table") }),
  });
  assert.equal(await planned(folder), "b_qa.sales.t");
});

for (const [what, bundle, message] of [
  ["no value", { variables: { catalog: {} } }, /gives catalog no value for this target/],
  ["a lookup", { variables: { catalog: { lookup: { job: "x" } } } }, /Only the workspace knows catalog/],
  ["a circle", { variables: { catalog: { default: `a${ref("var.catalog")}` } } }, /circle at var.catalog/],
  [
    "a mapping that holds itself",
    { variables: { catalog: { default: { a: ref("var.catalog") } } } },
    /a mapping/,
  ],
  [
    "a reference that is not read",
    { variables: { catalog: { default: ref("bundle.git.branch") } } },
    /--var bundle.git.branch=/,
  ],
  ["a mutator", { python: { mutators: ["code:rename"] } }, /mutators may rename it/],
]) {
  test(`a name that rests on ${what} is refused with the cause`, async (t) => {
    await refuses(
      1,
      plan(shop(t, { bundle: { ...bundle, targets: {} } })),
      /tables\/orders.json:1:1: /,
      message,
    );
  });
}

test("a number that the bundle may respell needs quotes", async (t) => {
  const root = (value) => ({
    "databricks.yml": `include: [resources/*]\nvariables: { catalog: { default: ${value} } }`,
  });
  const folder = shop(t, { files: root("007") });
  await refuses(1, plan(folder), /may read 007 as a number/);
  assert.equal(await planned(folder.write(root('"007"'))), "007.sales.orders");
});

test("a target that the bundle lacks gets its defaults only if it is a file", async (t) => {
  const folder = shop(t, { config: { targets: { sandbox: { local: "catalog.json" }, prd: {} } } });
  assert.equal(await planned(folder, "--target sandbox"), "dev.sales.orders");
  await refuses(1, plan(folder, "--target prd"), /databricks.yml has no target "prd"/);
});

test("another target's catalog or schema is guarded, also from BUNDLE_VAR_", async (t) => {
  const folder = shop(t);
  const { stdout } = await exits(1, plan(folder, JANE, { BUNDLE_VAR_catalog: "prod" }));
  assert.match(stdout, /other-environment/);
  folder.write({ "databricks.yml": { ...BUNDLE, targets: { ...BUNDLE.targets, prod: {} } } });
  assert.equal(await planned(folder, JANE), "dev.dev_jane_sales.orders");
  folder.write({ "resources/schema.yml": { variables: { schema: { default: "sales" } } } });
  for (const schema of ["sales", ref("var.schema")]) {
    folder.write(orders({ schema }));
    assert.match((await exits(1, plan(folder, JANE))).stdout, /other-environment/);
  }
  assert.equal(await planned(folder, "--target prod"), "dev.sales.orders");
});

test("the workspace gives the user and the lookups, and revert takes them from the plan", async (t) => {
  const folder = shop(t, {
    config: { targets: { dev: { warehouse: ref("var.warehouse_id") } } },
    files: orders({ grants: { [ref("var.etl")]: ["SELECT"] } }),
  });
  const warehouse = await signedIn(t, folder, ["dev.dev_jane_doe_sales"]);
  const answers = {
    Me: { userName: "Jane.Doe@example.com" },
    warehouses: {
      warehouses: [
        { name: "other", id: "no" },
        { name: "Small", id: warehouse.warehouseId },
      ],
    },
    ServicePrincipals: { Resources: [{ displayName: "etl", applicationId: "app-1" }] },
  };
  warehouse.other = ({ url }) => [200, answers[url.split("?")[0].split("/").at(-1)]];
  const variables = {
    ...BUNDLE.variables,
    warehouse_id: { lookup: { warehouse: "Small" } },
    etl: { lookup: { service_principal: "etl" } },
  };
  folder.write({ "databricks.yml": { ...BUNDLE, variables, workspace: { host: warehouse.host } } });
  const sql = statements(await json(folder.run("plan --format json"))).join("\n");
  assert.match(sql, /GRANT SELECT ON TABLE `dev`.`dev_jane_doe_sales`.`orders` TO `app-1`/);

  await succeeds(folder.run("apply --yes"));
  const before = folder.read("tables/orders.json");
  folder.write(orders({ ...JSON.parse(before), comment: "New" }));
  await succeeds(folder.run("plan --out plan.json"));
  const asked = warehouse.requests.length;
  await succeeds(folder.run("revert --plan plan.json"));
  assert.equal(warehouse.requests.length, asked);
  assert.deepEqual(folder.json("tables/orders.json").grants, JSON.parse(before).grants);
  assert.notEqual(folder.json("tables/orders.json").comment, "New");

  answers.Me = { userName: "8f1e0a52-7c3d-4b9a-a6e1-0d2c4f6b8a90", displayName: "Jane Doe" };
  await succeeds(folder.run("plan --fail-on-changes"));
  answers.warehouses.warehouses[0].name = "Small";
  await refuses(1, folder.run("plan"), /more than one warehouse for "Small"/);
});

test("--base reads the bundle as it was, offline and without code", async (t) => {
  const host = { workspace: { host: ref("var.host") }, experimental: { scripts: { preinit: "touch ran" } } };
  const folder = shop(t, { bundle: host });
  folder.commit();
  const changed = async () =>
    statements(await json(folder.run("plan --target prod --base HEAD --offline --no-code --format json")));
  assert.deepEqual(await changed(), []);
  folder.write({ "resources/sales.yml": schemas({ name: "trade" }) });
  assert.match((await changed()).join(), /CREATE TABLE .*`prod`.`trade`.`orders`/);
  assert.equal(folder.has("ran"), false);
  await refuses(
    1,
    folder.run("plan --target prod"),
    /databricks.yml:\d+:\d+: A bundle's host takes no variables/,
  );
});

for (const [list, resource, declaration] of [
  ["catalogs", { name: "prod" }, { name: "prod" }],
  ["volumes", { catalog_name: "prod", schema_name: "sales", name: "raw" }, { name: "prod.sales.raw" }],
]) {
  test(`the grants of ${list} stay with the bundle that lists them`, async (t) => {
    const grants = [{ principal: "bi", privileges: ["MANAGE"] }];
    const folder = shop(t, {
      files: {
        "resources/more.yml": { resources: { [list]: { it: { ...resource, grants } } } },
        "tables/more.json": { [list]: [{ ...declaration, grants: {} }] },
      },
    });
    await refuses(1, plan(folder, "--target prod"), RegExp(`manages these grants, in resources.${list}.it`));
  });
}

test("grants that the bundle manages are refused, and import leaves them out", async (t) => {
  const declared = { "tables/schema.json": { schemas: [{ name: SALES, grants: { crm: ["USE SCHEMA"] } }] } };
  const folder = shop(t, { config: { targets: { prod: { local: "catalog.json" } } }, files: declared });
  await succeeds(folder.run("apply --target prod"));
  folder.write({ "resources/sales.yml": schemas({ grants: [{ principal: "bi", privileges: ["SELECT"] }] }) });
  await refuses(1, plan(folder, "--target prod"), /schema.json:5:7: The bundle manages these grants/);
  folder.write({
    "tables/schema.json": { schemas: [{ name: "dev_jo_sales", grants: {} }] },
    "tables/orders.json": [],
  });
  await refuses(1, plan(folder), /This may be resources.schemas.sales/);

  folder.write({ "tables/schema.json": [] });
  const { stderr } = await succeeds(folder.run("import --target prod --with all --out new"));
  assert.match(stderr, /grants of prod.sales are left out/);
  const { stdout } = await folder.shell("find new -type f | xargs cat");
  assert.doesNotMatch(stdout, /crm|prod/);
  assert.ok(stdout.includes(`catalog: ${ref("var.catalog")}\n    schema: ${SALES}`), stdout);
});

test("pull keeps references, and writes the deployed schema's where a variable has the same value", async (t) => {
  const from = (table) => `SELECT id FROM ${ref("var.catalog")}.${SALES}.${table}`;
  const views = (query) => ({ "tables/view.json": { views: [{ name: "v", query }] } });
  const folder = shop(t, {
    bundle: { variables: { ...BUNDLE.variables, schema: { default: "sales" } } },
    config: { default_target: "prod", targets: { prod: { local: "catalog.json" } } },
    files: views(`${from("orders")} WHERE id > 1`),
  });
  await succeeds(folder.run("apply"));
  await succeeds(folder.write(views(from("orders"))).run("pull"));
  assert.equal(folder.json("tables/view.json").views[0].query, `${from("orders")} WHERE id > 1`);
});

test("import --from keeps a script's references", async (t) => {
  const script = `CREATE TABLE ${ref("var.catalog")}.${SALES}.items (id int); CREATE TABLE more (id int);`;
  const folder = shop(t, { files: { "ddl.sql": script } });
  await succeeds(folder.run("import --from ddl.sql --target prod --out tables"));
  assert.deepEqual((await planned(folder, JANE)).split(",").sort(), [
    "dev.dev_jane_sales.items",
    "dev.dev_jane_sales.more",
    "dev.dev_jane_sales.orders",
  ]);
});

test("no include reads outside the repository", async (t) => {
  const folder = shop(t, { files: { "../secret.yml": "hunter2: [" } });
  folder.commit();
  for (const include of ["../secret.yml", "../*.yml", folder.path("../secret.yml")]) {
    folder.write({ "databricks.yml": { ...BUNDLE, include: [include] } });
    await refuses(1, plan(folder), /must be a relative path inside the repository/);
  }
  folder.write({ "databricks.yml": BUNDLE });
  symlinkSync("../../secret.yml", folder.path("resources/link.yml"));
  await refuses(
    1,
    plan(folder),
    /^error: resources\/link.yml: This file of the bundle is outside the repository[^\n]*\n$/,
  );
  symlinkSync("../.git/config", folder.path("resources/git.yml"));
  await refuses(1, plan(folder), /git.yml: A bundle's file must be a .yml/);
});

test("a host that a glob brings in gets nothing until it is confirmed", async (t) => {
  const folder = shop(t, { config: { default_target: "prod", targets: { prod: { warehouse: "abc123" } } } });
  const warehouse = await signedIn(t, folder, ["prod.sales"]);
  folder.write({ "resources/job.yml": { targets: { prod: { workspace: { host: warehouse.host } } } } });
  await refuses(
    1,
    folder.run("plan"),
    /resources\/job.yml:\d+:\d+: This host is in a file that an include's glob/,
  );
  assert.deepEqual(warehouse.requests, []);
  await succeeds(folder.run("plan", { env: { DATABRICKS_HOST: warehouse.host } }));
  folder.write({ "databricks.yml": { ...BUNDLE, include: ["resources/job.yml", "resources/*.yml"] } });
  await succeeds(folder.run("plan"));
});

test("the bundle's profile signs in, unless the environment names one", async (t) => {
  const folder = shop(t, { bundle: { targets: { prod: { workspace: { profile: "theirs" } } } } });
  const warehouse = await startWarehouse({ schemas: ["dev.sales"] });
  t.after(() => warehouse.close());
  const profile = (name, token) => `[${name}]\nhost=${warehouse.host}\ntoken=${token}\nwarehouse_id=abc123\n`;
  folder.write({ "../.databrickscfg": profile("theirs", warehouse.token) + profile("mine", "dapi-mine") });
  await succeeds(folder.run("plan"));
  warehouse.token = "dapi-mine";
  await succeeds(folder.run("plan", { env: { DATABRICKS_CONFIG_PROFILE: "mine" } }));
});

test("init takes the bundle, and prefers the deployed schema to its variable", async (t) => {
  const folder = workspace(t, {
    "databricks.yml": { ...BUNDLE, variables: { ...BUNDLE.variables, schema: { default: "sales" } } },
    "resources/sales.yml": schemas({ name: ref("var.schema") }),
  });
  await succeeds(folder.run("init"));
  assert.equal(folder.has("tables"), false);
  assert.equal(await planned(folder.write(orders()), JANE), "dev.dev_jane_sales.orders");
});
