// Applies in separate processes take turns at one ledger.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createEngine, databricks, LockedError, SyncFailedError } from "delta-engine";
import { sparkConnect } from "delta-engine/spark";
import { project } from "./support/project.mjs";
import { newSchema, spark, sql, suite } from "./support/workspace.mjs";

const ROUNDS = suite.long ? 50 : 2;
const backend = () => (spark ? sparkConnect({ url: spark }) : databricks({}));

async function setUp(t) {
  const schema = await newSchema(t);
  const [catalog, own] = schema.split(".");
  const ledger = `${schema}.ledger`;
  const orders = (more) => ({
    catalog,
    schema: own,
    name: "orders",
    columns: [{ name: "id", type: "int" }],
    ...more,
  });
  const tools = project(t, { "delta-engine.yaml": { targets: { dev: { ledger } } } });
  const history = async (flags = "") => (await tools.report(`history --limit 999${flags}`)).applies;
  return { schema, ledger, orders, history, ...tools };
}

test("the ledger records successes, failures and refusals, and a plan never writes to it", async (t) => {
  const { schema, ledger, orders, folder, run, history } = await setUp(t);
  const commit = folder.write({ "orders.json": orders() }).commit();
  await run("plan orders.json");
  assert.deepEqual(await sql(`SHOW TABLES IN ${schema}`), []);
  assert.match((await run("history")).stdout, /^No apply is recorded/);

  Object.assign(folder.env, { GITHUB_REPOSITORY: "acme/tables", GITHUB_RUN_ID: "7" });
  await run("apply orders.json");
  await sql(`ALTER TABLE ${ledger} ADD COLUMN team STRING`);
  folder.write({ "orders.json": orders({ comment: "stale" }) });
  await run("plan orders.json --out plan.json");
  folder.write({ "orders.json": orders({ comment: "it's new", checks: { bad: "nothing > 0" } }) });
  await run("apply orders.json", 1);
  await run("apply --plan plan.json", 1);

  const [refused, failed, created] = await history();
  assert.equal(refused.note, "nothing was run: plan refused: moved");
  assert.deepEqual(
    [created.commit, created.ci_run],
    [commit, "https://github.com/acme/tables/actions/runs/7"],
  );
  const [{ state, applied, statements, version_before, error }] = failed.objects;
  assert.deepEqual(
    [state, applied, statements.length, version_before, Boolean(error)],
    ["partially applied", 1, 2, 0, true],
  );
  assert.match(
    (await run("history ORDERS")).stdout,
    /ran +COMMENT ON .*it\\'s new.*\n +not run +ALTER .*\n\n.*\n.*: applied\n.*CREATE/,
  );
  const renamed = orders({ name: "sales", renamed_from: `${schema}.orders` });
  folder.write({ "sales.json": renamed });
  await run("apply sales.json");
  const all = await history();
  for (const [name, applies] of Object.entries({
    [`${schema.split(".")[1]}.orders`]: [all[0], failed, created],
    "sal*": [all[0]],
    s_les: [],
    ders: [],
  }))
    assert.deepEqual(await history(` ${name}`), applies, name);
  assert.doesNotMatch((await run("plan sales.json --unmanaged")).stdout, /ledger/);
});

test("a second apply names the holder, and one whose lock is freed starts nothing more", async (t) => {
  const { ledger, orders, run, history } = await setUp(t);
  const real = backend();
  const sent = [];
  const second = await createEngine(backend(), { ledger: { table: ledger } });
  async function execute(statement, options) {
    if (statement.includes("`orders`") && !statement.includes("`ledger`")) {
      sent.push(statement);
      await assert.rejects(
        second.sync([orders()], { lockTimeoutSeconds: 0 }),
        (error) => error instanceof LockedError && /since 20.* UTC, commit first/.test(error.message),
      );
      assert.match((await run("unlock")).stdout, /^Freed the lock of .*commit first/);
    }
    return real.execute(statement, options);
  }
  const first = await createEngine({ ...real, execute }, { ledger: { table: ledger } });
  await assert.rejects(
    first.sync([orders({ checks: { sane: "id > 0" } })], { commit: "first" }),
    SyncFailedError,
  );
  assert.equal(sent.length, 1);
  assert.equal((await history())[0].objects[0].error, "LOCK_LOST");
  assert.match((await run("unlock")).stdout, /^Nobody holds/);
});

// Each racer says when it has the lock and when it is done. One that is told to die does so in mid-statement.
const RACER = `
  import { appendFileSync } from "node:fs";
  import { createEngine, databricks } from ${JSON.stringify(import.meta.resolve("delta-engine"))};
  import { sparkConnect } from ${JSON.stringify(import.meta.resolve("delta-engine/spark"))};
  const { url, ledger, table, name, dies } = JSON.parse(process.argv[2]);
  const real = url ? sparkConnect({ url }) : databricks({});
  const say = (word) => appendFileSync("turns.log", word + " " + name + "\\n");
  let isIn = false;
  const engine = await createEngine(
    {
      ...real,
      read(request, options) {
        if (!isIn) say("in");
        isIn = true;
        return real.read(request, options);
      },
      execute(statement, options) {
        const kills = dies && statement.startsWith("COMMENT");
        if (isIn && (kills || statement.includes("apply_id = NULL"))) say("out");
        if (kills) process.kill(process.pid, "SIGKILL");
        return real.execute(statement, options);
      },
    },
    { ledger: { table: ledger, lockSeconds: dies ? 20 : 120 } },
  );
  await engine.sync([{ ...table, comment: name }], { commit: name, lockTimeoutSeconds: 600 });
`;

test(`${ROUNDS} rounds of racing processes, some killed, never give two holders or lose a record`, async (t) => {
  const { schema, ledger, orders, folder, history } = await setUp(t);
  await sql(`CREATE TABLE ${schema}.orders (id INT) USING delta`);
  folder.write({ "racer.mjs": RACER });
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => name.startsWith("DATABRICKS_")),
  );
  const expected = {};
  for (let round = 0; round < ROUNDS; round++) {
    const racers = ["a", "b"].map(async (side) => {
      const [name, dies] = [side + round, side === "a" && round % 10 === 1];
      expected[name] = dies ? "started" : "applied";
      const task = JSON.stringify({ url: spark, ledger, table: orders(), name, dies });
      const { code, stderr } = await folder.spawn(process.execPath, ["racer.mjs", task], { env }).finished;
      assert.equal(code, dies ? null : 0, stderr);
    });
    await Promise.all(racers);
  }
  assert.match(folder.read("turns.log"), new RegExp(`^(in (\\w+)\\nout \\2\\n){${2 * ROUNDS}}$`));
  assert.deepEqual(
    Object.fromEntries((await history()).map(({ commit, objects }) => [commit, objects[0].state])),
    expected,
  );
});
