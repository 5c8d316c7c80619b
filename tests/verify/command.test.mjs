import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setUp as setUpCluster } from "../spark/cluster.mjs";
import { workspace } from "../support/cli.mjs";
import { startReplay } from "../support/replay.mjs";
import { startWarehouse } from "../support/warehouse.mjs";
import { BENDS, denies } from "./bends.mjs";

const SCRATCH = /delta_engine_verify_[\da-f]{12}/;
const VERIFY = "verify --catalog dev --yes";

async function setUp(t, { schemas = ["dev.silver"], ...settings } = {}) {
  const warehouse = await startWarehouse({ instant: true, schemas, ...settings });
  t.after(() => warehouse.close());
  const { catalog, env } = warehouse;
  catalog.lineage = [];
  const folder = workspace(t);
  const assertNothingLeft = () =>
    assert.doesNotMatch(
      JSON.stringify([
        catalog.policies,
        ...["schemas", "tables", "functions"].map((list) => [...catalog[list].keys()]),
      ]),
      SCRATCH,
    );
  return {
    warehouse,
    folder,
    assertNothingLeft,
    run: (args) => folder.run(args, { env }),
    start: (args) => folder.start(args, { env }),
  };
}

describe("verify", { concurrency: 2 }, () => {
  test("it keeps to one new schema and to its budget, and names what another run has left", async (t) => {
    const { warehouse, run, assertNothingLeft } = await setUp(t, {
      schemas: ["dev.delta_engine_verify_old"],
    });
    const { code, stdout, stderr } = await run(VERIFY);
    assert.equal(code, 0, stdout + stderr);
    assert.match(
      stdout,
      /^holds {8}A renamed column keeps its tags.*^not checked {2}.*\n\d+ hold, 0 differ, 7 not checked\. Nothing that was checked makes an apply unsafe\.\n$/ms,
    );
    assert.match(stderr, /has left dev\.delta_engine_verify_old\..*DROP SCHEMA/);
    assertNothingLeft();
    assert.ok(warehouse.catalog.schemas.has("dev.delta_engine_verify_old"));

    const { statements, ddl } = warehouse;
    const own = `\`dev\`.\`${SCRATCH.exec(stderr)}\``;
    assert.deepEqual(
      ddl.filter((sql) => !sql.slice(sql.indexOf("`")).startsWith(own)),
      [],
    );
    const principals = ddl.flatMap(
      (sql) => /^(?:GRANT|CREATE POLICY|.* OWNER).* TO (\S+)/.exec(sql)?.[1] ?? [],
    );
    assert.deepEqual(new Set(principals), new Set(["`ci@example.com`"]));
    assert.ok(ddl.filter((sql) => /^CREATE (TABLE|VIEW)/.test(sql)).length <= 15);
    assert.ok(statements.length <= 360, `${statements.length} statements`);
  });

  test("it creates nothing without consent, a catalog, the right to, or a fit --out", async (t) => {
    const { warehouse, folder, run } = await setUp(t);
    folder.write({
      "mine.json": { tables: [] },
      "file.yaml": "targets: { sandbox: { local: sandbox.json } }",
    });
    warehouse.inject({ match: /current_user/, fail: "[UNKNOWN_USER] Nobody." });
    warehouse.inject({ match: /^CREATE SCHEMA/, fail: "PERMISSION_DENIED: No CREATE SCHEMA." });
    for (const [args, code, message] of [
      ["verify --catalog dev", 1, /creates the schema dev\.delta_engine_verify_.*pass --yes/s],
      ["verify --yes", 2, /--catalog/],
      ["verify --yes --catalog dev.silver", 2, /Name one catalog/],
      ["verify --yes --catalog nowhere", 1, /catalog nowhere does not exist/],
      [`${VERIFY} --config file.yaml --target sandbox`, 1, /runs no SQL/],
      [`${VERIFY} --out mine.json`, 2, /would overwrite/],
      [VERIFY, 1, /^error: Nothing was checked: .*Nobody\.\n$/m],
      [VERIFY, 1, /Nothing was checked.*USE CATALOG and CREATE SCHEMA/s],
    ]) {
      const result = await run(args);
      assert.deepEqual([result.code, result.stdout], [code, ""], args);
      assert.match(result.stderr, message);
    }
    assert.deepEqual(warehouse.ddl, []);
  });

  test("a harmless difference or a missing privilege exits 0", async (t) => {
    const { warehouse, run } = await setUp(t);
    BENDS["COMMENT ON TABLE"](warehouse);
    denies(/^CREATE POLICY/)(warehouse);
    const { code, stdout } = await run(VERIFY);
    assert.equal(code, 0, stdout);
    assert.match(stdout, /^not checked {2}A policy on a schema .*: needs a privilege/m);
    assert.match(stdout, /1 differs, \d+ not checked\. Nothing that differs makes an apply unsafe\.$/m);
  });

  test("a story that cannot go on exits 1", async (t) => {
    const { warehouse, run, assertNothingLeft } = await setUp(t);
    denies(/^CREATE TABLE/)(warehouse);
    const { code, stdout } = await run(VERIFY);
    assert.equal(code, 1);
    assert.match(stdout, /0 differ, .* The story did not get through "An apply creates a table"\.$/m);
    assertNothingLeft();
  });

  test("an unsafe difference exits 1, and its answers name nobody and replay", async (t) => {
    const { warehouse, folder, run } = await setUp(t, { schemas: ["acme-läke.payroll"] });
    const { catalog } = warehouse;
    Object.assign(catalog, { caller: "o'neil@acme.test", owner: "acme owners", groups: ["acme owners"] });
    catalog.grants = [
      ["Acme `Admins`", "MANAGE"],
      ["5b2c13f0-acce-4430-8465-0317907aff13", "SELECT"],
    ];
    warehouse.sql(
      "CREATE FUNCTION `acme-läke`.payroll.hide(v STRING) RETURNS STRING RETURN v",
      "CREATE TABLE `acme-läke`.payroll.salaries (source STRING MASK `acme-läke`.payroll.hide)",
      "CREATE VIEW `acme-läke`.payroll.bonuses AS SELECT source FROM `acme-läke`.payroll.salaries",
    );
    const more = {
      location: "abfss://acme@acmestore.dfs.core.windows.net/x",
      created_by: "Acme Robot",
      predictive_optimization: "ENABLE (inherited from METASTORE acme_west)",
      view_creation_spark_configuration: { "spark.databricks.workspaceUrl": "acme.cloud.test" },
    };
    const rewrite = ({
      result: {
        data_array: [row],
      },
    }) => row.splice(0, 1, JSON.stringify({ ...JSON.parse(row[0]), ...more }));
    warehouse.inject({ match: /^DESCRIBE TABLE .*texts/, rewrite });
    warehouse.inject({
      match: /^CREATE POLICY/,
      fail: `PERMISSION_DENIED: Ask boss@acme.test at ${warehouse.host}/acme, with ${warehouse.token}.`,
    });
    BENDS["A fill leaves"](warehouse);

    const { code, stdout, stderr } = await run(
      "verify --catalog ACME-läke --yes --format json --out answers.json",
    );
    assert.equal(code, 1);
    assert.match(
      stderr,
      /1 differs, .* unsafe here unless you avoid: fills and conversions in tables that have masks\./,
    );
    const { checks } = JSON.parse(stdout);
    assert.deepEqual(
      checks.filter(({ outcome }) => outcome === "differs"),
      [
        {
          name: "A fill leaves the other, masked columns of a row as they were",
          outcome: "differs",
          detail:
            '1.secret is "***", not "one". A fill overwrites masked values with their masks. Avoid fills and conversions in tables that have masks.',
        },
      ],
    );
    assert.equal(
      /.*(acme|neil|acce-|payroll|salaries|bonuses|127\.0\.0\.1|abc123|dapi).*/i.exec(
        folder.read("answers.json"),
      )?.[0],
      undefined,
    );

    const saved = folder.json("answers.json");
    const replay = await startReplay(saved);
    t.after(() => replay.close());
    const again = await folder.run("verify --catalog the_catalog --yes --format json --out answers.json", {
      env: replay.env,
    });
    assert.deepEqual(
      JSON.parse(again.stdout).checks.map(({ outcome }) => outcome),
      saved.checks.map(({ outcome }) => outcome),
      again.stdout,
    );
  });

  for (const [signal, code, match] of [
    ["SIGINT", 130, /^CREATE SCHEMA/],
    ["SIGTERM", 143, /^SHOW EFFECTIVE POLICIES/],
  ]) {
    test(`${signal} at ${match.source} leaves nothing behind`, async (t) => {
      const { warehouse, start, assertNothingLeft } = await setUp(t);
      const { child, finished, sees } = start(VERIFY);
      warehouse.inject({ match, before: () => child.kill(signal) && sees(/Stopping/) });
      assert.equal((await finished).code, code);
      assert.match(warehouse.ddl.at(-1), /^DROP SCHEMA/);
      assertNothingLeft();
    });
  }

  test("a schema whose creation lost its answer is dropped, also at the second try", async (t) => {
    const { warehouse, run, assertNothingLeft } = await setUp(t);
    warehouse.inject({ match: /^CREATE SCHEMA/, http: 502, runs: true });
    warehouse.inject({ match: /^DROP SCHEMA/, http: 502 });
    assert.equal((await run(VERIFY)).code, 1);
    assertNothingLeft();
  });

  test("on a cluster only the REST API is out of reach, and a schema that stays is named", async (t) => {
    const { cluster } = await setUpCluster(t);
    cluster.catalog.lineage = [];
    denies(/^DROP SCHEMA/)(cluster);
    const { code, stdout, stderr } = await workspace(t).run(`${VERIFY} --spark ${cluster.url}`);
    assert.equal(code, 1);
    assert.equal(stdout.match(/needs a SQL warehouse/g).length, 4);
    assert.match(stdout, /0 differ, 12 not checked\. /);
    assert.match(
      stderr,
      /could not be dropped.*Drop it with: DROP SCHEMA IF EXISTS `dev`\.`delta_engine_verify_/,
    );
  });
});
