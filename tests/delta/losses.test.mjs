// Changes that could lose or alter a value unseen. Each stops in the probe, and in its statement without one.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createEngine } from "delta-engine";
import { assertInSync, attempt, backend, engine, inSchema, SKIP } from "./support/evolve.mjs";
import { newSchema, rowsOf, sql, suite } from "./support/workspace.mjs";

const failuresOf = (report) => report.tables.flatMap((table) => table.failures);
const rulesOf = (report) => failuresOf(report).map((each) => each.rule ?? each.exception_type);
const unprobed = await createEngine({ ...backend, readCounts: undefined });

/** A table whose rows are lists of SQL values, and the function that declares it with other columns. */
async function site(context, columns, rows) {
  const schema = await newSchema(context);
  const properties = { "delta.columnMapping.mode": "name" };
  const declare = (others, more) =>
    inSchema(schema, [{ name: "t", properties, columns: [{ name: "id", type: "int" }, ...others], ...more }]);
  await engine.sync(declare(columns));
  const selects = rows.map((row, at) => `SELECT ${at + 1}, ${row.join(", ")}`);
  await sql(`INSERT INTO ${schema}.t ${selects.join(" UNION ALL ")}`);
  return { declare, t: `${schema}.t` };
}

/** By column, the rows that a probe finds of one kind. */
async function counts(tables, kind) {
  const report = await engine.sync(tables, { dryRun: true, probe: true });
  assert.ok(!rulesOf(report).includes("ProbeFailed"), report.render());
  const probes = report.tables[0].probes.filter((probe) => probe.kind === kind);
  return Object.fromEntries(probes.map(({ subject, count }) => [subject, count]));
}

async function assertStops(tables, words) {
  const probed = await attempt(engine, tables);
  assert.deepEqual([rulesOf(probed), probed.tables[0].execution], [["RowsDoNotFit"], null]);
  assert.match(probed.render(), words);
  const [failure] = failuresOf(await attempt(unprobed, tables, SKIP));
  assert.match(failure.sql, /^UPDATE/);
  assert.match(failure.exception_type, /USER_RAISED_EXCEPTION|TASK_WRITE_FAILED/);
}

/** A setting lasts beyond its statement only on the local servers, and on Spark Connect only for its client. */
const SESSION = { skip: suite.live && "a warehouse keeps no session" };
async function set(context, key, value, usual) {
  await backend.execute(`SET spark.sql.${key} = ${value}`, {});
  context.after(() => backend.execute(`SET spark.sql.${key} = ${usual}`, {}));
}

// The old type, the new one, a value that is kept, and one that is not.
const CASTS = [
  ["double", "float", "0.5D", "1e300D"],
  ["double", "float", "double('NaN')", "0.1D"],
  ["double", "int", "2D", "1.5D"],
  ["double", "decimal(5,2)", "19.99D", "19.999D"],
  ["decimal(5,2)", "int", "2.00", "1.50"],
  ["decimal(5,2)", "decimal(5,1)", "1.50", "1.55"],
  ["decimal(25,2)", "double", "19.99", "12345678901234567890.12"],
  ["bigint", "double", "9007199254740992", "9007199254740993"],
  ["bigint", "double", "-1", "9223372036854775807"],
  ["int", "float", "16777216", "16777217"],
  ["int", "boolean", "1", "2"],
  ["timestamp", "date", "timestamp'2020-01-02'", "timestamp'2020-01-02 03:04:05'"],
  ["timestamp", "bigint", "timestamp'2020-01-02 03:04:05'", "timestamp'2020-01-02 03:04:05.6'"],
  ["timestamp_ntz", "date", "timestamp_ntz'2020-01-02'", "timestamp_ntz'2020-01-02 03:04:05'"],
  ["string", "int", "' 12'", "'1.5'"],
  ["string", "decimal(5,1)", "'01.50'", "'1.55'"],
  ["string", "decimal(20,10)", "'0'", "'1e-50'"],
  ["string", "double", "'1.50e3'", "'9007199254740993'"],
  ["string", "float", "'0.1'", "'1e300'"],
  ["string", "date", "' 2020-01-02 00:00:00'", "'2020-01-02T03:04'"],
  ["string", "timestamp", "'2020-01-02 03:04:05.123456000Z'", "'2020-01-02 03:04:05.1234567'"],
  ["string", "timestamp", "'2020-01-02T03:04'", "'03:04'"],
  ["string", "timestamp_ntz", "'2020-01-02T03:04:05Z'", "'2020-01-02 03:04:05+02:00'"],
  ["variant", "int", "parse_json('1')", "parse_json('1.5')"],
  ["variant", "struct<a: int>", `parse_json('{"a":1}')`, `parse_json('{"a":1,"b":2}')`],
  ["array<double>", "array<int>", "array(1D, NULL)", "array(1D, 1.5D)"],
  ["array<string>", "string", "NULL", "array('a, b')"],
  ["map<int, double>", "map<int, int>", "map(1, 1D)", "map(1, 1.5D)"],
  ["map<string, int>", "map<int, int>", "map('1', 1, '2', 2)", "map('1', 1, '01', 2)"],
  [
    "struct<a: array<double>>",
    "struct<a: array<int>>",
    "named_struct('a', array(1D))",
    "named_struct('a', array(0.5D))",
  ],
];

// The new column, and how many of the rows of `TIMES` depend on the zone.
const TIMES = { text: "string", day: "date", wall: "timestamp_ntz", at: "timestamp", n: "bigint" };
const FILLS = [
  ["timestamp", "text", 1],
  ["timestamp", "to_timestamp(text)", 1],
  ["timestamp", "try_cast(text AS timestamp)", 1],
  ["timestamp", "to_timestamp(concat(left(text, 19), 'Z'))", 0],
  ["timestamp", "to_timestamp(left(text, 10), 'yyyy-MM-dd')", 2],
  ["timestamp", "to_timestamp(left(text, 10) || 'Z', 'yyyy-MM-ddX')", 0],
  ["timestamp", "day", 2],
  ["timestamp", "wall", 2],
  ["timestamp", "'2020-01-02'", 3],
  ["timestamp", "TIMESTAMP '2020-01-02 03:04:05Z'", 0],
  ["timestamp", "coalesce(at, current_timestamp())", 0],
  ["timestamp", "timestamp_millis(n)", 0],
  ["timestamp", "n + 1", 0],
  ["timestamp", "date_trunc('day', at)", 2],
  ["array<timestamp>", "array(text)", 3],
  ["date", "at", 2],
  ["date", "to_date(at)", 2],
  ["date", "to_date(convert_timezone(current_timezone(), 'UTC', at))", 0],
  ["date", "to_date(wall)", 0],
  ["string", "at", 2],
  ["string", "from_unixtime(n)", 2],
  ["timestamp_ntz", "at", 2],
  ["bigint", "unix_millis(at)", 0],
  ["boolean", "at IS NULL", 0],
];

describe("losses", () => {
  test("a convert that never reads its column needs lossy", async (context) => {
    const placed = { name: "placed", type: "string" };
    const { declare, t } = await site(
      context,
      [placed, { name: "shipped", type: "string" }],
      [["'2020-01-02'", "'2020-03-04'"]],
    );
    const after = (lossy) =>
      declare([placed, { name: "shipped", type: "date", convert: "to_date(placed)", lossy }]);
    assert.deepEqual(rulesOf(await attempt(engine, after())), ["ConvertIgnoresColumn"]);
    assert.deepEqual(await rowsOf(t), [{ id: 1, placed: "2020-01-02", shipped: "2020-03-04" }]);
    await engine.sync(after(true));
    assert.deepEqual(await rowsOf(t), [{ id: 1, placed: "2020-01-02", shipped: "2020-01-02" }]);
  });

  for (const ansi of [true, false]) {
    test(
      `the probe counts what a plain cast loses, with ANSI mode ${ansi}`,
      ansi ? {} : SESSION,
      async (context) => {
        // Outside ANSI mode, Spark does not cast a map's keys from text at all.
        const casts = CASTS.filter(([from]) => ansi || !from.startsWith("map<string"));
        const columns = (side) =>
          casts.map((cast, at) => ({
            name: `c${at}`,
            type: cast[side],
            convert: side ? `c${at}` : undefined,
          }));
        const row = (side) => casts.map((cast) => `CAST(${cast[side]} AS ${cast[0]})`);
        const { declare, t } = await site(context, columns(0), [row(2), casts.map(() => "NULL")]);
        if (!ansi) await set(context, "ansi.enabled", false, true);
        const each = (count) => Object.fromEntries(casts.map((_, at) => [`c${at}`, count]));
        assert.deepEqual(await counts(declare(columns(1)), "conversion"), each(0));
        await sql(`INSERT INTO ${t} SELECT 3, ${row(3).join(", ")}`);
        assert.deepEqual(await counts(declare(columns(1)), "conversion"), each(1));
      },
    );
  }

  for (const [from, to, values, kept] of [
    ["double", "int", ["2D", "1.5D"], [2, 1]],
    ["string", "int", ["' 12'", "'1.5'"], [12, 1]],
    [
      "struct<a: array<string>>",
      "struct<a: array<decimal(5,1)>>",
      ["named_struct('a', array('1.50'))", "named_struct('a', array('1.55'))"],
      [{ a: [1.5] }, { a: [1.6] }],
    ],
  ]) {
    test(`a plain cast from ${from} that loses digits stops, unless it is lossy`, async (context) => {
      const { declare, t } = await site(
        context,
        [{ name: "v", type: from }],
        values.map((value) => [value]),
      );
      const after = (lossy) => declare([{ name: "v", type: to, convert: "v", lossy }]);
      // A nested column is set aside before its first UPDATE, so its name may differ.
      const cells = async () => (await rowsOf(t)).map(Object.values);
      const rows = await cells();
      await assertStops(after(), /1 of 2 rows have a value of 'v' that does not convert.*lossy:\s+true/s);
      assert.deepEqual(await cells(), rows);
      await engine.sync(after(true));
      assert.deepEqual(
        await rowsOf(t),
        kept.map((v, at) => ({ id: at + 1, v })),
      );
    });
  }

  test("so does a backfill that only casts a dropped column", async (context) => {
    const { declare, t } = await site(context, [{ name: "v", type: "double" }], [["2D"], ["1.5D"]]);
    const after = (lossy) =>
      declare([{ name: "w", type: "int", backfill: "v", lossy }], { dropped_columns: ["v"] });
    await assertStops(after(), /1 of 2 rows have a value of 'w'/);
    await engine.sync(after(true));
    assert.deepEqual(await rowsOf(t), [
      { id: 1, w: 2 },
      { id: 2, w: 1 },
    ]);
  });

  test("outside UTC, the probe counts the values that depend on the zone", SESSION, async (context) => {
    const columns = Object.entries(TIMES).map(([name, type]) => ({ name, type }));
    const row = (text) => [
      text,
      "date'2020-01-02'",
      "timestamp_ntz'2020-01-02'",
      "timestamp'2020-01-02'",
      "5L",
    ];
    const rows = [
      row("'2020-01-02 03:04:05'"),
      row("'2020-01-02 03:04:05+01:00'"),
      columns.map(() => "NULL"),
    ];
    const { declare } = await site(context, columns, rows);
    const after = declare([
      ...columns,
      ...FILLS.map(([type, backfill], at) => ({ name: `c${at}`, type, backfill })),
    ]);
    assert.deepEqual(new Set(Object.values(await counts(after, "zone"))), new Set([0]));
    await set(context, "session.timeZone", "Asia/Tokyo", "UTC");
    const found = await counts(after, "zone");
    assert.deepEqual(
      FILLS.map(([type, backfill], at) => [type, backfill, found[`c${at}`] ?? 0]),
      FILLS,
    );
  });

  test("text becomes the same instant in every zone, or the change stops", SESSION, async (context) => {
    const converting = async () => {
      const { declare, t } = await site(
        context,
        [{ name: "v", type: "string" }],
        [["'2020-01-02 03:04:05'"]],
      );
      const instant = async () => (await sql(`SELECT unix_seconds(v) FROM ${t}`))[0][0];
      return { by: (convert) => declare([{ name: "v", type: "timestamp", convert }]), instant };
    };
    const [utc, tokyo] = [await converting(), await converting()];
    await engine.sync(utc.by("to_timestamp(v)"));
    await set(context, "session.timeZone", "Asia/Tokyo", "UTC");
    for (const convert of ["v", "to_timestamp(v)"]) await assertStops(tokyo.by(convert), /time\s+zone/);
    await engine.sync(tokyo.by("to_timestamp(concat(v, 'Z'))"));
    assert.deepEqual([await utc.instant(), await tokyo.instant()], ["1577934245", "1577934245"]);
  });

  test("a fill from a dropped field keeps what is written before each statement", async (context) => {
    const { declare, t } = await site(
      context,
      [{ name: "s", type: "struct<a: int, b: int>" }],
      [["named_struct('a', 0, 'b', 1)"]],
    );
    const columns = [
      { name: "s", type: "struct<a: int>" },
      { name: "w", type: "int", backfill: "s.b" },
    ];
    const after = declare(columns, { dropped_columns: ["s.b"] });
    const accepted = [1];
    let id = 1;
    async function execute(statement, options) {
      for (const write of [
        (n) => `INSERT INTO ${t} (id, s) VALUES (${n}, named_struct('a', 0, 'b', ${n}))`,
        (n) => `INSERT INTO ${t} VALUES (${n}, struct(0, ${n}))`,
      ])
        await sql(write(++id)).then(
          () => accepted.push(id),
          (error) => assert.match(error.message, /UNRESOLVED_COLUMN|MISMATCH|NOT_ENOUGH|MISSING/),
        );
      return backend.execute(statement, options);
    }
    await (await createEngine({ ...backend, execute })).sync(after, SKIP);
    assert.ok(accepted.length > 1, "The writer never got in.");
    assert.deepEqual(
      await rowsOf(t),
      accepted.map((n) => ({ id: n, s: { a: 0 }, w: n })),
    );
    await assertInSync(after);
  });

  test("void becomes another type in place, or a nested one by convert", async (context) => {
    const types = { a: "int", b: "varchar(3)", c: "timestamp_ntz", d: "array<int>" };
    const names = Object.keys(types);
    const { declare, t } = await site(
      context,
      names.map((name) => ({ name, type: "void" })),
      [names.map(() => "NULL")],
    );
    const after = declare(
      names.map((name) => ({ name, type: types[name], convert: name === "d" ? name : undefined })),
    );
    const { steps } = (await engine.sync(after)).toJSON();
    assert.equal(steps.flatMap((step) => step.statements).filter((text) => / TYPE /.test(text)).length, 3);
    await assertInSync(after);
    await sql(`INSERT INTO ${t} VALUES (2, 7, 'abc', NULL, array(1))`);
    assert.deepEqual(await rowsOf(t), [{ id: 1 }, { id: 2, a: 7, b: "abc", d: [1] }]);
  });
});
