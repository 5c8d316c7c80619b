// What a table's notes and its file's history decide, on the embedded catalog and the loopback warehouse.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createEngine, memoryCatalog } from "delta-engine";
import { parse } from "yaml";
import { workspace } from "../support/cli.mjs";
import { HISTORIES, recorded } from "../support/histories.mjs";
import { failedReport, live, refusal } from "./live.mjs";

const PLACE = "dev.silver";
const int = (name, hints) => ({ name, type: "int", ...hints });
const table = (columns, keys) => ({ ...recorded({ releases: [{ columns }] }, 0, PLACE), ...keys });
const failuresOf = (report) => report.tables.flatMap((each) => each.failures);
const rulesOf = (report) => failuresOf(report).map(({ rule }) => rule);
const sqlOf = (report) => report.tables.flatMap((each) => each.planned_sql_statements);

const rowsIn = (warehouse, { name, columns }) =>
  warehouse.catalog.run(`SELECT ${columns.map((column) => column.name)} FROM ${PLACE}.${name}`).rows;

/** Applies the releases in turn, and gives the function that plans one more. */
async function after(...releases) {
  const engine = await createEngine(memoryCatalog());
  for (const release of releases) await engine.sync([release].flat());
  return (next, options) => engine.sync([next].flat(), { dryRun: true, ...options });
}

for (const [name, story] of Object.entries(HISTORIES)) {
  const last = story.releases.length - 1;
  const at = (release) => recorded(story, release, PLACE);

  test(`${name}: every target is in sync after one apply, however far behind it was`, async () => {
    for (let behind = 0; behind <= last; behind++) {
      const plan = await after(...Array.from({ length: behind + 1 }, (_, release) => at(release)), at(last));
      const again = await plan(at(last));
      assert.deepEqual([again.hasChanges, again.hasFailures], [false, false], again.render());
    }
  });

  test(`${name}: an apply that stops at any statement is finished by the next, with the same rows`, async (t) => {
    for (let stop = 0, total = 1; stop < total; stop++) {
      const { engine, warehouse, hooks, sent } = await live(t);
      await engine.sync([at(0)]);
      warehouse.sql(
        `INSERT INTO ${PLACE}.${at(0).name} (${at(0).columns.map((column) => column.name)}) VALUES ${story.values}`,
      );
      const start = sent.length;
      hooks.execute = (_sql, proceed) => (sent.length === start + stop + 1 ? refusal("KILLED") : proceed());
      total = sqlOf(await failedReport(engine.sync([at(last)]))).length;
      await engine.sync([at(last)]);
      assert.deepEqual(
        rowsIn(warehouse, at(last)),
        story.rows.map((row) => Object.values(row).map((value) => value && `${value}`)),
        `stopped at ${stop}`,
      );
    }
  });
}

const price = table([int("price")]);
const vat = int("vat", { backfill: "price / 5" });
const cents = int("price", { rewrite: "price * 100" });

for (const [name, hinted, history] of [
  ["a backfill", table([int("price"), vat]), { columns: [vat] }],
  ["a rewrite", table([cents]), { columns: [cents] }],
  [
    "a rename",
    table([int("cost", { renamed_from: "price" })]),
    { columns: [int("cost", { renamed_from: "price" })] },
  ],
  ["a drop", table([], { dropped_columns: ["price"] }), { dropped_columns: ["price"] }],
]) {
  const bare = table(hinted.columns.slice(1).map(({ name, type }) => ({ name, type })));
  test(`recording ${name} changes no plan`, async () => {
    for (const plan of [await after(price), await after(price, hinted), await after()])
      assert.deepEqual(sqlOf(await plan({ ...bare, history: [history] })), sqlOf(await plan(hinted)));
  });

  test(`a file that lacks ${name} is refused where that matters, with lines that mend it`, async () => {
    const plan = await after(price, hinted);
    const computes = /backfill|rewrite/.test(name);
    assert.deepEqual(rulesOf(await plan(bare)), computes ? ["HintMissing"] : []);
    const later = computes ? bare : { ...bare, columns: [...bare.columns, int("price")] };
    const [{ rule, details }] = failuresOf(await plan(later, { allow: ["data-loss"] }));
    assert.equal(rule, "HintMissing");
    assert.deepEqual(parse(details.join("\n")), { history: [history] });
    assert.deepEqual(rulesOf(await plan({ ...later, history: [history] })), []);
  });
}

test("a hint stays the same one when its columns are renamed under it", async () => {
  const renamed = (hints) => table([int("cost", { rewrite: "cost * 100", ...hints })]);
  const plan = await after(price, table([cents]), renamed({ renamed_from: "price" }));
  assert.equal((await plan(renamed())).hasChanges, false);
  assert.deepEqual(rulesOf(await plan(renamed())), []);
});

test("two hints whose order matters are refused until one is recorded, unless the table has had both", async () => {
  const both = table([cents, vat]);
  assert.deepEqual(rulesOf(await (await after(price))(both)), ["HintsUnordered"]);
  assert.deepEqual(rulesOf(await (await after(price, table([cents])))(both)), ["HintsUnordered"]);
  assert.deepEqual(rulesOf(await (await after(both))(both)), []);
});

test("a table that had two hints in another order is refused until it is stamped", async (t) => {
  const inOrder = (...columns) =>
    table([int("price"), int("vat")], { history: columns.map((column) => ({ columns: [column] })) });
  const folder = workspace(t);
  const run = (command, declaration) =>
    folder.write({ "t.json": declaration }).run(`${command} t.json --local c.json`);
  for (const release of [price, inOrder(cents, vat)]) assert.equal((await run("apply", release)).code, 0);
  const other = inOrder(vat, cents);
  assert.match((await run("plan", other)).stdout, /HintsOutOfOrder/);
  assert.equal((await run(`stamp --yes ${PLACE}.t`, other)).code, 0);
  assert.equal((await run("plan --fail-on-changes", other)).code, 0);
});

test("a key that others refer to is renamed twice in one apply, and keeps its name", async () => {
  const estate = (key, history) => [
    { ...table([int(key, { nullable: false })]), primary_key: [key], history },
    {
      ...table([int("parent")]),
      name: "child",
      foreign_keys: [{ columns: ["parent"], references: `${PLACE}.t` }],
    },
  ];
  const history = [
    ["b", "a"],
    ["c", "b"],
  ].map(([name, from]) => ({ columns: [int(name, { renamed_from: from })] }));
  const catalog = memoryCatalog();
  const engine = await createEngine(catalog);
  const [parent, child] = estate("a");
  await engine.sync([{ ...parent, primary_key_name: "chosen" }, child]);
  await engine.sync(estate("c", history));
  const { tables } = await catalog.snapshot();
  assert.deepEqual(tables.find(({ name }) => name === "t").primary_key, { name: "chosen", columns: ["c"] });
  assert.deepEqual(tables.find(({ name }) => name === "child").foreign_keys[0].referenced_columns, ["c"]);
});

test("a table that has had hints is imported with them, and a new one has had its rewrite", async (t) => {
  const folder = workspace(t);
  const history = [{ columns: [vat] }];
  for (const release of [price, table([cents, int("vat")], { history })])
    assert.equal((await folder.write({ "t.json": release }).run("apply t.json --local c.json")).code, 0);
  assert.equal((await folder.run("apply t.json --local new.json")).code, 0);
  assert.equal((await folder.run("import --schema dev.silver --local c.json --out imported")).code, 0);
  for (const catalog of ["c.json", "new.json"])
    assert.equal((await folder.run(`plan imported --local ${catalog} --fail-on-changes`)).code, 0);
});

test("the drop of a renamed column's old name does not take the column of a target that is behind", async () => {
  const plan = await after(price, table([int("cost", { renamed_from: "price" })]));
  assert.deepEqual(rulesOf(await plan(table([int("cost")], { dropped_columns: ["price"] }))), [
    "HintMissing",
  ]);
});

test("a recorded expression runs as it was written, and a recorded rename that finds nothing is warned of", async () => {
  const hashed = { name: "b", type: "bigint", renamed_from: "price", convert: "hash(price)" };
  const next = table([{ name: "c", type: "bigint", renamed_from: "b" }], {
    history: [{ columns: [hashed] }],
  });
  assert.doesNotMatch(sqlOf(await (await after(price))(next)).join(), /hash\(CAST/);
  const { tables } = await (await after(table([int("other")])))(next);
  assert.match(tables[0].warnings.join(), /has no 'price'/);
});

test("spent hints take one line, which names record", async () => {
  const hinted = table([int("cost", { renamed_from: "price" }), int("n", { backfill: "1" })]);
  const lines = (await (await after(price, hinted))(hinted)).render().split("\n");
  assert.deepEqual(
    lines.filter((line) => line.includes("spent")).map((line) => /^2 hints.*delta-engine record/.test(line)),
    [true],
  );
});

test("the note of a field's rename holds only the way to it, and gives lines that can be put back", async () => {
  const holding = (a, b, more) => ({
    name: "s",
    type: `map<int, struct<${a}: int, ${b}: int, bystander: int>>`,
    ...more,
  });
  const renamed = table([holding("x", "y", { renamed_fields: { "value.x": "a", "value.y": "b" } })]);
  const first = table([holding("a", "b")]);
  const sql = sqlOf(await (await after(first))(renamed)).join();
  assert.doesNotMatch(sql, new RegExp(Buffer.from("bystander").toString("hex")));

  const plan = await after(first, renamed);
  const reused = table([{ name: "s", type: "map<int, struct<x: int, y: int, bystander: int, a: int>>" }]);
  const [{ rule, details }] = failuresOf(await plan(reused));
  assert.equal(rule, "HintMissing");
  for (const each of [plan, await after(first)])
    assert.deepEqual(rulesOf(await each({ ...reused, ...parse(details.join("\n")) })), []);
});
