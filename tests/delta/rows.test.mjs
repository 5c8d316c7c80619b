// Fills, conversions and probes on tables with rows. What is slow runs only with --long.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { createEngine } from "delta-engine";
import { parse } from "yaml";
import {
  assertInSync,
  attempt,
  backend,
  comparable,
  engine,
  evolve,
  fullName,
  inSchema,
  readSchemas,
  SKIP,
} from "./support/evolve.mjs";
import { newSchema, rowsOf, spark, sql, suite } from "./support/workspace.mjs";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const CASES = parse(read("row-cases.yaml"), { merge: true });
const LONG = { skip: !suite.long && "needs --long" };
const UUID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const ID = { name: "id", type: "int" };

const statementsOf = (report) => report.toJSON().steps.flatMap((step) => step.statements);
const failuresOf = (report) => report.tables.flatMap((table) => table.failures);
const rulesOf = (report) => failuresOf(report).map((each) => each.rule ?? each.exception_type);
const oneColumn = (column) => ({ columns: [{ name: "v", ...column }] });

/** Tables with rows in a schema of their own, and the function that completes a case's declarations. */
async function site(context, { before, values }) {
  const schema = await newSchema(context);
  const declare = (tables) =>
    inSchema(schema, [JSON.parse(JSON.stringify(tables).replaceAll("$S", schema))].flat()).map((table) => ({
      name: "t",
      ...table,
      columns: [ID, ...table.columns],
      properties: { "delta.columnMapping.mode": "name", ...table.properties },
    }));
  await engine.sync(declare(before));
  for (const table of values ? declare(before) : [])
    await sql(`INSERT INTO ${fullName(table)} VALUES ${values}`);
  return { schema, declare, t: `${schema}.t` };
}

/** An engine on the real backend, with some of its methods replaced. */
async function engineWith(methods) {
  const changed = await createEngine({ ...backend, ...methods });
  return { sync: (tables) => changed.sync(tables, SKIP) };
}

async function assertRows(tables, expected) {
  for (const table of tables) {
    const text = JSON.stringify(await rowsOf(fullName(table)));
    const random = text.match(UUID) ?? [];
    assert.equal(new Set(random).size, random.length);
    // As text, so that the order of the columns counts.
    assert.equal(text.replace(UUID, "a UUID"), JSON.stringify(expected));
  }
}

const versionOf = async (table) => Number((await sql(`DESCRIBE HISTORY ${table} LIMIT 1`))[0][0]);
const idOf = async (table) => (await sql(`DESCRIBE DETAIL ${table}`))[0][1];

/** What the catalog holds, whatever the schema is called. */
async function shapeOf(schema) {
  const text = JSON.stringify((await readSchemas([schema])).tables.map(comparable));
  return JSON.parse(text.replaceAll(schema.split(".")[1], "S"));
}

/** A resumed apply numbers the hints that it has had in another way, and may leave one that is idle unnoted. */
const withoutSpentHints = (shape) =>
  shape.map(({ properties, ...table }) => ({
    ...table,
    properties: Object.entries(properties).filter(
      ([key, note]) => !(key.startsWith("delta-engine.step.") && /^-?\d+,had,/.test(note)),
    ),
  }));

/** All but types, and our notes. */
const adornments = (shape) =>
  shape.map(({ columns, properties, ...table }) => ({
    ...table,
    columns: columns.map(({ type, ...column }) => column),
    properties: Object.entries(properties).filter(([key]) => !key.startsWith("delta-engine.")),
  }));

async function assertSparkRefuses(tables) {
  const report = await attempt(engine, tables);
  const { rule, subject } = failuresOf(report)[0];
  assert.deepEqual([rule, subject], ["NotSupportedByBackend", "set-not-null"]);
  // Keys are skipped there, so a child does not wait for its parent.
  assert.equal(report.tables.find((table) => table.has_failures).execution, null);
}

async function runCase(context, each) {
  const { schema, declare, t } = await site(context, each);
  const after = declare(each.after);
  if (spark && each.tightens) return assertSparkRefuses(after);
  const [id, before] = [await idOf(t), each.keeps_all && (await shapeOf(schema))];
  const { report, verifyAll } = await evolve([schema], after);
  verifyAll();
  await assertRows(after, each.rows);
  assert.equal(await idOf(t), id);
  const script = statementsOf(report);
  if (each.in_place) assert.doesNotMatch(script.join("\n"), /UPDATE/);
  const shape = await shapeOf(schema);
  if (before) assert.deepEqual(adornments(shape), adornments(before));

  for (let count = 1; count < script.length && suite.long && !each.once; count++) {
    await context.test(`stopped after ${count} of ${script.length} statements`, async (inner) => {
      const stopped = await site(inner, each);
      const tables = stopped.declare(each.after);
      for (const statement of script.slice(0, count))
        await sql(statement.replaceAll(...[schema, stopped.schema].map((name) => name.split(".")[1])));
      const filled =
        JSON.stringify(each.rows).includes("UUID") && JSON.stringify(await rowsOf(stopped.t)).match(UUID);

      const resumed = statementsOf(await engine.sync(tables));
      // Only the note of a `tighten` may be left out, as that hint does no harm a second time.
      assert.ok(resumed.length > 0 || script.slice(count).every((left) => left.includes(",had,tighten,")));
      await assertRows(tables, each.rows);
      assert.deepEqual(withoutSpentHints(await shapeOf(stopped.schema)), withoutSpentHints(shape));
      if (filled) assert.deepEqual(JSON.stringify(await rowsOf(stopped.t)).match(UUID), filled);
    });
  }
}

describe("rows", { concurrency: 2 }, () => {
  test("the four changes of the how-to, with the old values at version_before", async (context) => {
    const page = read("../../docs/changing-rows.md");
    const blocks = Array.from(page.matchAll(/```yaml\n(.*?)```/gs), ([, text]) => parse(text));
    const [{ columns }, [channel], [email], [placedAt], , merged] = blocks;
    const { declare, t } = await site(context, {
      before: { columns: columns.slice(1) },
      values: "(1, 'a@b', '2020-01-02 03:04:05Z', 'Ada', 'King'), (2, 'c@d', NULL, NULL, 'Bo')",
    });
    const changed = (...first) => declare({ ...merged, columns: [...first, ...merged.columns] });
    if (spark) await assertSparkRefuses(changed(email, placedAt, channel));
    const after = spark ? changed(columns[1], placedAt) : changed(email, placedAt, channel);
    const [old, version] = [await sql(`SELECT * FROM ${t} ORDER BY id`), await versionOf(t)];

    const [{ version_before }] = (await engine.sync(after)).tables;
    const web = spark ? {} : { channel: "web" };
    await assertRows(after, [
      { id: 1, email: "a@b", placed_at: "2020-01-02T03:04:05.000Z", ...web, full_name: "Ada King" },
      { id: 2, email: "c@d", ...web, full_name: "Bo" },
    ]);
    assert.equal(version_before, version);
    assert.deepEqual(await sql(`SELECT * FROM ${t} VERSION AS OF ${version} ORDER BY id`), old);
    if (!spark) await assert.rejects(sql(`INSERT INTO ${t} VALUES (3, NULL, NULL, 'web', 'x')`), /NOT.NULL/);
  });

  const QUICK = ["a backfill that is random", "a nullable column with all that it has"];
  for (const [name, each] of Object.entries(CASES)) {
    const isQuick = QUICK.includes(name);
    // Spark Connect runs the same statements, so a fill and a conversion show that it reads what a stop leaves.
    const once = each.once || (spark && !isQuick);
    test(name, isQuick ? {} : LONG, (context) => runCase(context, { ...each, once }));
  }

  // Each has the old type, a value that converts, one that does not, and the new column.
  const BAD_VALUES = {
    "text that is no number": ["string", "'1'", "'Ada'", { type: "int" }],
    "a number that overflows": ["bigint", "1", "31415926535", { type: "int" }],
    "text that is too long": ["string", "'a'", "'Ada'", { type: "varchar(2)" }],
    "text that is too long by its spaces": ["string", "'a'", "'Ada  '", { type: "varchar(3)" }],
    "an expression that gives NULL": [
      "string",
      "'1'",
      "'Ada'",
      { type: "int", convert: "try_cast(v AS int)" },
    ],
    "an element that is no number": ["array<string>", "array('1')", "array('Ada')", { type: "array<int>" }],
    "a field that overflows": [
      "bigint",
      "1",
      "31415926535",
      { type: "struct<a: int>", convert: "named_struct('a', v)" },
    ],
    "an expression that raises": [
      "string",
      "'2020'",
      "'Ada'",
      { type: "timestamp", convert: "to_timestamp(v)" },
      "ProbeFailed",
    ],
    "an error without a class": [
      "string",
      "'<a>1</a>'",
      "'Ada'",
      { type: "int", convert: "xpath_int(v, 'a')" },
      "ProbeFailed",
    ],
  };
  for (const [index, [name, [type, good, bad, column, rule]]] of Object.entries(BAD_VALUES).entries()) {
    test(`${name} loses nothing and is never shown`, index === 0 ? {} : LONG, async (context) => {
      const before = oneColumn({ type });
      const { declare, t } = await site(context, { before, values: `(1, ${good}), (2, ${bad})` });
      const after = declare(oneColumn({ convert: "v", ...column }));
      const rows = await rowsOf(t);

      const probed = await attempt(engine, after);
      assert.deepEqual([rulesOf(probed), probed.tables[0].execution], [[rule ?? "RowsDoNotFit"], null]);
      if (!rule)
        assert.match(probed.render(), /would fail: 1 of 2 rows have a value of 'v' that does not convert/);
      if (name === "an expression that raises") assert.match(probed.render(), /try_to_timestamp/);
      // As when the row arrives after the probe.
      const unprobed = await attempt(await engineWith({ readCounts: undefined }), after);
      assert.match(failuresOf(unprobed)[0].sql, /^UPDATE/);
      for (const report of [probed, unprobed])
        assert.doesNotMatch(JSON.stringify(report) + report.render(), /Ada|31415926535/);

      await engine.sync(declare(before));
      assert.deepEqual(await rowsOf(t), rows);
    });
  }

  test("a fill that would lose a dropped value stops, with the probe and without, unless it is lossy", async (context) => {
    const before = { columns: ["first", "last"].map((name) => ({ name, type: "string" })) };
    const values = "(1, 'Ada', 'King'), (2, 'Cher', NULL), (3, NULL, NULL)";
    const { declare, t } = await site(context, { before, values });
    const column = { name: "name", type: "string", backfill: "concat(first, ' ', last)" };
    const merged = (lossy) =>
      declare({ columns: [{ ...column, lossy }], dropped_columns: ["first", "last"] });

    assert.match((await attempt(engine, merged())).render(), /would fail: 1 of 3 rows get NULL for 'name'/);
    const [{ sql: failed, message }] = failuresOf(
      await attempt(await engineWith({ readCounts: undefined }), merged()),
    );
    assert.match(failed, /^UPDATE/);
    assert.match(message, /half-changed/);
    assert.deepEqual(await sql(`SELECT _delta_engine_old_first FROM ${t} WHERE id = 2`), [["Cher"]]);

    await engine.sync(merged(true));
    await assertRows(merged(), [{ id: 1, name: "Ada King" }, { id: 2 }, { id: 3 }]);
  });

  test("a probe counts each kind, and changes nothing", async (context) => {
    const text = (name, more) => ({ name, type: "string", ...more });
    const key = { name: "k", type: "int", nullable: false };
    const parent = { name: "parent", columns: [key], primary_key: ["k"] };
    const { schema, declare, t } = await site(context, {
      before: [parent, { columns: [key, text("n"), text("old")] }],
    });
    await sql(`INSERT INTO ${schema}.parent VALUES (1, 7)`);
    const rows =
      "(1, 7, 'x', 'a'), (2, 8, '1', 'a'), (3, 8, '2', 'a'), (4, 8, '3', 'a'), (5, 9, NULL, 'a'), (6, 10, '50', NULL), (7, 11, '60', 'a')";
    await sql(`INSERT INTO ${t} VALUES ${rows}`);
    const version = await versionOf(t);
    const after = {
      columns: [
        key,
        { name: "n", type: "int", convert: "n" },
        text("b", { backfill: "if(id < 5, old, NULL)" }),
      ],
      dropped_columns: ["old"],
      checks: { small: "n < 10" },
      primary_key: ["k"],
      primary_key_rely: true,
      foreign_keys: [{ columns: ["k"], references: "$S.parent", rely: true }],
    };
    const report = await engine.sync(declare([parent, after]), { dryRun: true, probe: true });
    const { probes } = report.tables.find(({ name }) => name === t);
    assert.deepEqual(
      Object.fromEntries(probes.map(({ kind, count, total, fails }) => [kind, [count, total, fails]])),
      {
        conversion: [1, 7, true],
        nulls: [3, 7, false],
        check: [4, 7, true],
        dropped: [6, 7, false],
        lost: [2, 7, true],
        ...(!spark && { duplicates: [2, 7, true], orphans: [6, 7, true] }),
      },
    );

    const misspelt = { columns: [key, text("n"), text("old"), text("b", { backfill: "uper(old)" })] };
    const [{ rule, subject }] = failuresOf(await attempt(engine, declare([parent, misspelt])));
    assert.deepEqual([rule, subject], ["ProbeFailed", "UNRESOLVED_ROUTINE"]);
    assert.equal(await versionOf(t), version);
  });

  test("a NULL stops NOT NULL, with the probe and without", LONG, async (context) => {
    const before = oneColumn({ type: "struct<a: int>" });
    const { declare } = await site(context, { before, values: "(1, struct(1)), (2, struct(NULL))" });
    const after = declare(oneColumn({ type: "struct<a: int NOT NULL>", nullable: false, tighten: true }));
    if (spark) return assertSparkRefuses(after);
    assert.match((await attempt(engine, after)).render(), /would fail: 1 of 2 rows have no value for 'v.a'/);
    const unprobed = await attempt(await engineWith({ readCounts: undefined }), after);
    assert.deepEqual(rulesOf(unprobed), ["DELTA_NEW_NOT_NULL_VIOLATION"]);
  });

  // The writer knows only the old table, and gives `v` the row's id. `row` is what that must become.
  const V = { name: "v", type: "int" };
  const WRITTEN = {
    "a conversion": {
      after: oneColumn({ type: "date", convert: "make_date(2000 + v, 1, 1)" }),
      row: (id) => ({ id, v: `${2000 + id}-01-01` }),
    },
    "a replaced column": {
      after: { columns: [{ name: "w", type: "int", backfill: "v + 1" }], dropped_columns: ["v"] },
      row: (id) => ({ id, w: id + 1 }),
    },
    "a required column with a default": {
      after: { columns: [V, { name: "w", type: "int", nullable: false, backfill: "7", default: "7" }] },
      row: (id) => ({ id, v: id, w: 7 }),
      tightens: true,
    },
    "NOT NULL": {
      after: oneColumn({ type: "int", nullable: false, tighten: true }),
      row: (id) => ({ id, v: id }),
      tightens: true,
    },
  };
  async function withWriter(context, { after, row }) {
    const { declare, t } = await site(context, { before: { columns: [V] }, values: "(0, 0)" });
    const accepted = [0];
    let next = 0;
    async function insert() {
      const id = ++next;
      await sql(`INSERT INTO ${t} (id, v) VALUES (${id}, ${id})`).then(
        () => accepted.push(id),
        (error) =>
          assert.match(
            error.message,
            /UNRESOLVED_COLUMN|MISMATCH|CANNOT_SAFELY_CAST|DELTA_(METADATA|PROTOCOL)_CHANGED/,
          ),
      );
    }
    async function verify() {
      assert.ok(accepted.length > 1, "The writer never got in.");
      await assertRows(declare(after), accepted.map(row));
    }
    return { t, tables: declare(after), insert, verify };
  }

  for (const [index, [name, each]] of Object.entries(WRITTEN).entries()) {
    if (spark && each.tightens) continue;
    test(
      `${name} keeps a row that is written before each statement`,
      index === 0 ? {} : LONG,
      async (context) => {
        const { t, tables, insert, verify } = await withWriter(context, each);
        // The first row has its value only from the last moment at which `v` can be written.
        await sql(`UPDATE ${t} SET v = ${each.tightens ? 0 : 99}`);
        async function execute(statement, options) {
          await insert();
          if (statement.includes("RENAME COLUMN `v`")) await sql(`UPDATE ${t} SET v = 0 WHERE id = 0`);
          return backend.execute(statement, options);
        }
        await (await engineWith({ execute })).sync(tables);
        await verify();
      },
    );

    test(`${name} keeps the rows of a writer that races it`, LONG, async (context) => {
      const { tables, insert, verify } = await withWriter(context, each);
      let report;
      async function write() {
        while (!report) await insert();
      }
      await Promise.all([write(), attempt(engine, tables).then((done) => (report = done))]);
      // The writer may win every race. The manual then says to pause it and apply again.
      for (const rule of rulesOf(report)) assert.match(rule, /^DELTA_CONCURRENT_/);
      context.diagnostic(`The first apply ended with: ${rulesOf(report).join() || "success"}`);
      if (report.hasFailures) await engine.sync(tables);
      await assertInSync(tables);
      await verify();
    });
  }

  test("a million rows take the same statements as ten, and none reaches Node", LONG, async (context) => {
    const traffic = [];
    for (const count of [10, 1_000_000]) {
      const { schema, declare, t } = await site(context, { before: oneColumn({ type: "string" }) });
      await sql(`INSERT INTO ${t} SELECT int(id), string(id) FROM range(${count})`);
      const sent = [];
      const logged =
        (method) =>
        (text, ...rest) => {
          sent.push(text.replaceAll(schema.split(".")[1], "S"));
          return backend[method](text, ...rest);
        };
      const logging = await engineWith({ execute: logged("execute"), readCounts: logged("readCounts") });
      const columns = [
        { name: "v", type: "bigint", convert: "v * 2" },
        { name: "w", type: "int", backfill: "id + 1" },
      ];
      await logging.sync(declare({ columns }));
      assert.deepEqual(await sql(`SELECT count_if(v = id * 2 AND w = id + 1) FROM ${t}`), [[String(count)]]);
      traffic.push(sent);
    }
    assert.deepEqual(traffic[1], traffic[0]);
    for (const text of traffic[1])
      assert.match(text, /^(ALTER|UPDATE|SELECT count\(\*\)|DESCRIBE HISTORY .* LIMIT 1$)/);
  });
});
