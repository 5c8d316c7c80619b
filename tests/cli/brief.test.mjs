// The text that `plan` and `apply` print unless they are asked for more.
import assert from "node:assert/strict";
import { test } from "node:test";
import { column, exits, project, refuses, remoteProject, succeeds, table, wide } from "./fixtures.mjs";

const LOCAL = "tables --local catalog.json";
const body = ({ stdout }) => stdout.replace(/^.*?\n\n/s, "").replace(/ \(\d+\.\ds\)\n$/, "");
const many = (count, make) => Array.from({ length: count }, (_, at) => make(`t${at}`, at));

test("one comment among 30 tables is one entry, with its old value", async (t) => {
  const observed = many(30, (name) => table(name, { comment: "old" }));
  const folder = project(t, { observed, desired: observed.with(7, table("t7", { comment: "new" })) });
  const entry = "\n  ~ comment on table: 'old' → 'new'\n\n30 tables: 1 ";
  assert.equal(
    body(await succeeds(folder.run(`plan ${LOCAL}`))),
    `dev.silver.t7 (to change)${entry}changed, 29 unchanged, 0 deferred, 0 failed`,
  );
  assert.match(
    (await succeeds(folder.run(`plan ${LOCAL} --verbose`))).stdout,
    /DIFF.*no changes.*SYNC REPORT.*PLANNED SQL/s,
  );
  assert.equal(
    body(await succeeds(folder.run(`apply ${LOCAL}`))),
    `dev.silver.t7 (changed)${entry}applied, 29 unchanged`,
  );
});

test("types are as users write them, and each hazard follows its change, in a saved plan too", async (t) => {
  const observed = [wide("orders", ["fax"], { tags: { tier: "gold" } })];
  const desired = [
    {
      ...wide("orders", [], { dropped_columns: ["fax"] }),
      columns: [column("id", "long"), column("n", "array<long>")],
    },
  ];
  const folder = project(t, { observed, desired });
  const planned = body(await succeeds(folder.run(`plan ${LOCAL} --out plan.json`)));
  assert.deepEqual(
    planned
      .split("\n")
      .slice(1, 7)
      .map((line) => line.replace(/^( {6}[\w-]+):.*/, "$1")),
    [
      "  - tag tier (was 'gold')",
      "      tag-removed",
      "  + column n: array<bigint>",
      "  - column fax (was string)",
      "      data-loss",
      "      breaks-readers",
    ],
  );
  assert.equal(body(await succeeds(folder.run("plan --plan plan.json"))), planned);
  await refuses(1, folder.run("apply plan.json --local catalog.json"), /Pass it as: --plan plan\.json/);
});

test("a refusal ends in a command that works, and a table that only waits says so", async (t) => {
  const parent = (type) =>
    table("parent", {
      columns: [column("id", "bigint", { nullable: false }), column("n", type)],
      primary_key: ["id"],
    });
  const child = table("child", { foreign_keys: [{ columns: ["id"], references: "dev.silver.parent" }] });
  const folder = project(t, {
    observed: [{ ...parent("string"), primary_key: { name: "pk", columns: ["id"] } }],
    desired: [parent("date"), child],
  });
  const { stdout } = await exits(1, folder.run(`apply ${LOCAL}`));
  assert.match(stdout, /dev\.silver\.child \(blocked\)\n.*\n {2}Only waiting for dev\.silver\.parent/s);
  assert.doesNotMatch(stdout, /SUCCESS|PLANNED SQL|…/);
  const { stdout: again } = await exits(1, folder.shell(/: (delta-engine plan .*)\n/.exec(stdout)[1]));
  assert.match(again, /parent \(refused\)/);
});

test("many failures with one cause are one entry", async (t) => {
  const { folder, warehouse } = await remoteProject(t, ...many(12, (name) => table(name)));
  warehouse.instant = true;
  warehouse.inject({
    match: /^CREATE/,
    times: 11,
    fail: "[PERMISSION_DENIED] You may not create tables in dev.silver.",
  });
  const { stdout } = await exits(1, folder.run("apply tables"));
  assert.equal(stdout.match(/You may not create/g).length, 1, stdout);
  assert.match(
    stdout,
    /\(created\).* and 1 more \(failed, 0 of 1 statement ran\).*delta-engine plan tables\n/s,
  );
});

test("the pull that a refusal offers keeps to that table and that target", async (t) => {
  const targets = { dev: { local: "dev.json" }, prod: { local: "catalog.json" } };
  const folder = project(t, {
    observed: [wide("orders", ["fax"]), wide("other", [])],
    desired: [wide("orders", []), wide("other", ["pending"])],
    files: { "delta-engine.yaml": { declarations: "tables", default_target: "dev", targets } },
  });
  const pull = "delta-engine pull --target prod --select dev.silver.orders";
  for (const format of ["text", "markdown"])
    assert.ok((await exits(1, folder.run(`plan -t prod --format ${format}`))).stdout.includes(pull));
  const { stdout } = await succeeds(folder.shell(pull));
  const review = await succeeds(folder.shell(/Review that with: (.*)/.exec(stdout)[1]));
  assert.match(
    body(review),
    /^dev.silver.other \(to change\)\n {2}\+ column pending.*1 changed, 1 unchanged/s,
  );
});

test("a partial apply marks each statement, and its plan is then refused with a command that works", async (t) => {
  const { folder, warehouse } = await remoteProject(t, table("orders", { tags: { a: "b" } }));
  await succeeds(folder.run("plan tables --out plan.json"));
  folder.write({ "delta-engine.yaml": { declarations: "tables" } });
  warehouse.inject({ match: /SET TAGS/, fail: "[PERMISSION_DENIED] No." });
  const { stdout } = await exits(1, folder.run("apply --plan plan.json"));
  assert.match(stdout, /ran: CREATE TABLE.*\n +failed: ALTER TABLE/i);
  const { stderr } = await exits(1, folder.run("apply --plan plan.json"));
  await succeeds(folder.shell(stderr.trim().split("\n").at(-1)));
  await succeeds(folder.run("apply --plan plan.json"));
  assert.match(warehouse.ddl.at(-1), /SET TAGS/);
});

test("a ledger that cannot be written is blamed on privileges only if they are the cause", async (t) => {
  const { folder, warehouse } = await remoteProject(t, table("orders"));
  warehouse.instant = true;
  folder.write({ "delta-engine.yaml": { targets: { dev: { ledger: "dev.silver.ledger" } } } });
  for (const [type, advice] of Object.entries({
    PERMISSION_DENIED: /have SELECT and MODIFY/,
    DELTA_NOT_NULL_CONSTRAINT_VIOLATED: /No\.\s+If its columns or constraints were changed/,
  })) {
    warehouse.inject({ match: /^INSERT/, fail: `[${type}] No.` });
    await refuses(1, folder.run("apply tables"), advice);
  }
  for (const command of ["history", "unlock"]) await succeeds(folder.run(`${command} -q`));
});
