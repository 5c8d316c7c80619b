import assert from "node:assert/strict";
import { test } from "node:test";
import { workspace } from "../support/cli.mjs";
import { exits, json, project, refuses, remoteProject, succeeds, table } from "./fixtures.mjs";

const CONFIG = `declarations: [tables]
targets:
  dev: { local: dev.json, variables: { catalog: dev } }
  prod: { local: prod.json, variables: { catalog: prod } }
  frozen: { snapshot: catalog.json, variables: { catalog: prod } }
`;

const configured = (t, config = CONFIG) =>
  project(t, {
    desired: [table("orders", { catalog: `\${catalog}` })],
    files: { "delta-engine.yaml": config },
  });

const plannedName = async (running) => (await json(running)).tables[0].name;

test("init writes a project that lints clean, plans, applies and is then in sync", async (t) => {
  const folder = workspace(t);
  await succeeds(folder.run("init shop"));
  const run = (args) => folder.run(args, { cwd: "shop" });
  await succeeds(run("lint --fail-on-warnings"));
  await exits(3, run("plan --detailed-exitcode"));
  await succeeds(run("apply"));
  await succeeds(run("plan --detailed-exitcode"));
});

test("init keeps an existing config, and adds no sample to existing tables", async (t) => {
  const folder = project(t);
  await succeeds(folder.run("init"));
  assert.ok(!folder.has("tables/customers.yaml"));
  await refuses(1, folder.write({ "delta-engine.yaml": "# mine" }).run("init"), /exists already/);
  assert.equal(folder.read("delta-engine.yaml"), "# mine");
});

test("--target picks the catalog and the variables, and --var wins", async (t) => {
  const folder = configured(t);
  await succeeds(folder.run("apply --target prod"));
  assert.deepEqual([folder.json("prod.json").tables[0].catalog, folder.has("dev.json")], ["prod", false]);
  assert.equal(
    await plannedName(folder.run("plan -t dev --var catalog=mine --format json")),
    "mine.silver.orders",
  );
});

test("a bare plan uses the default target, from a folder below or through --config", async (t) => {
  const config = `${CONFIG}default_target: dev\n`;
  assert.equal(
    await plannedName(configured(t, config).run("plan --format json", { cwd: "tables" })),
    "dev.silver.orders",
  );
  const folder = configured(t).write({ "other.yaml": config });
  assert.equal(await plannedName(folder.run("plan --config other.yaml --format json")), "dev.silver.orders");
});

test("no target, a wrong one and an unset variable are errors", async (t) => {
  const folder = configured(t);
  await refuses(1, folder.run("apply"), /--target/);
  await refuses(1, folder.run("apply --profile staging"), /Choose a target/);
  await refuses(1, folder.run("apply --target prd"), /Did you mean "prod"/);
  await refuses(1, folder.run("plan --local catalog.json"), /all\.json:\d+.*catalog/);
  await refuses(1, folder.run("apply --target frozen"), /never written/);
  await refuses(2, folder.run("plan --target dev --profile staging"), /--profile is for Databricks/);
});

test("--local wins over the target's catalog", async (t) => {
  const folder = configured(t);
  await succeeds(folder.run("apply --target prod --local catalog.json"));
  assert.deepEqual([folder.json("catalog.json").tables.length, folder.has("prod.json")], [1, false]);
});

test("the config can make a hazard need --allow", async (t) => {
  const files = { "delta-engine.yaml": "block: [tag-removed]\n" };
  const folder = project(t, { observed: [table("orders", { tags: { pii: "yes" } })], files });
  assert.match((await exits(1, folder.run("apply tables --local catalog.json"))).stdout, /tag-removed/);
  await succeeds(folder.run("apply tables --local catalog.json --allow tag-removed"));
});

test("a target names the host and the warehouse", async (t) => {
  const { warehouse } = await remoteProject(t);
  const config = `declarations: tables\ntargets:\n  dev: { host: "${warehouse.host}", warehouse: ${warehouse.warehouseId} }\n`;
  const folder = project(t, { files: { "delta-engine.yaml": config } });
  await succeeds(folder.run("apply", { env: { DATABRICKS_TOKEN: warehouse.token } }));
  assert.equal(warehouse.ddl.length, 1);
});

test("doctor tries the declared catalogs, and says what to fix without showing the token", async (t) => {
  const { folder, warehouse } = await remoteProject(t, table("orders"));
  assert.match(
    (await succeeds(folder.run("doctor tables"))).stdout,
    /^ok .*host.*^ok .*information_schema.*dev/ims,
  );
  assert.ok(warehouse.statements.some((sql) => sql.includes("`dev`.")));

  const { ok, checks } = await json(
    folder.run("doctor --catalog dev --format json", { env: { DATABRICKS_TOKEN: "wrong-token" } }),
    1,
  );
  assert.equal(ok, false);
  assert.ok(checks.find((check) => !check.ok).fix);
  assert.ok(!JSON.stringify(checks).includes("wrong-token"));
});

test("doctor with nothing set up fails at the host, and on a local target checks the file", async (t) => {
  assert.match((await exits(1, workspace(t).run("doctor"))).stdout, /FAIL.*DATABRICKS_HOST/s);
  const folder = configured(t);
  assert.match((await succeeds(folder.run("doctor --target dev"))).stdout, /dev\.json/);
  await refuses(1, folder.write({ "dev.json": "{" }).run("doctor --target dev"), /dev\.json/);
});

test("comment writes the saved plan, or that there is none, to the job summary", async (t) => {
  const folder = project(t);
  const env = { GITHUB_STEP_SUMMARY: folder.path("summary.md") };
  await succeeds(folder.run("plan tables --local catalog.json --out plan.json"));
  await succeeds(folder.run("comment --plan plan.json --page-url https://example.com/page", { env }));
  assert.match(folder.read("summary.md"), /example\.com\/page.*CREATE TABLE/s);
  await succeeds(folder.write({ "summary.md": "" }).run("comment --plan-failed --key shop", { env }));
  assert.match(folder.read("summary.md"), /plan/i);
  await refuses(1, folder.run("comment --plan plan.json"), /Cannot comment/);
});

test("a --var that would have no effect does not pass in silence", async (t) => {
  const folder = project(t, {
    desired: [table("orders", { catalog: `\${catalog}` })],
    files: { "delta-engine.yaml": "variables: { catalog: prod }" },
  });
  const tables = "tables --local catalog.json";
  await refuses(2, folder.run(`apply ${tables} --var catlog=test`), /"catlog". Did you mean catalog/);
  assert.deepEqual(folder.json("catalog.json").tables, []);

  await succeeds(folder.run(`plan ${tables} --var catalog=test --var region=eu --out plan.json`));
  const { stderr } = await succeeds(
    folder.run("apply --plan plan.json --local catalog.json --var catalog=dev"),
  );
  assert.match(stderr, /--var has no effect/);
  assert.equal(folder.json("catalog.json").tables[0].catalog, "test");
});
