// Every pair of types: the planner widens exactly those that Delta does, and no value changes.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { engine, evolve, inSchema } from "./support/evolve.mjs";
import { assertRefused, newSchema, sql } from "./support/workspace.mjs";

const TEN_INTEGER_DIGITS = [
  "decimal(10,0)",
  "decimal(12,2)",
  "decimal(19,0)",
  "decimal(20,0)",
  "decimal(38,4)",
];

/** For each type, its extreme values and what it widens to. */
const TYPES = {
  tinyint: {
    values: ["-128", "127"],
    to: ["smallint", "int", "bigint", "double", ...TEN_INTEGER_DIGITS],
  },
  smallint: {
    values: ["-32768", "32767"],
    to: ["int", "bigint", "double", ...TEN_INTEGER_DIGITS],
  },
  int: {
    values: ["-2147483648", "2147483647"],
    to: ["bigint", "double", ...TEN_INTEGER_DIGITS],
  },
  bigint: { values: ["-9223372036854775808", "9223372036854775807"], to: ["decimal(20,0)", "decimal(38,4)"] },
  float: { values: ["-0.15625", "16777216"], to: ["double"] },
  date: { values: ["1900-01-01", "9999-12-31"], to: ["timestamp_ntz"] },
  "decimal(10,2)": { values: ["-99999999.99", "0.01"], to: ["decimal(12,2)", "decimal(38,4)"] },
  "decimal(10,0)": {
    values: ["-9999999999", "9999999999"],
    to: ["decimal(12,2)", "decimal(19,0)", "decimal(20,0)", "decimal(38,4)"],
  },
  "decimal(12,2)": { values: ["-9999999999.99", "0.01"], to: ["decimal(38,4)"] },
  "decimal(19,0)": { values: ["-9999999999999999999", "1"], to: ["decimal(20,0)", "decimal(38,4)"] },
  "decimal(20,0)": { values: ["-1", "99999999999999999999"], to: ["decimal(38,4)"] },
  "decimal(38,4)": { to: [] },
  double: { to: [] },
  timestamp: { to: [] },
  timestamp_ntz: { to: [] },
  string: { to: [] },
  boolean: { to: [] },
  binary: { to: [] },
};

/** Where a widened type can sit: how to write the type, make a value, and get it out again. */
const PLACES = {
  "a column": { type: (type) => type, make: (value) => value, get: (column) => column },
  "a struct field": {
    type: (type) => `struct<f: ${type}>`,
    make: (value) => `named_struct('f', ${value})`,
    get: (column) => `${column}.f`,
  },
  "an array element": {
    type: (type) => `array<${type}>`,
    make: (value) => `array(${value})`,
    get: (column) => `${column}[0]`,
  },
  "a map key": {
    type: (type) => `map<${type}, int>`,
    make: (value) => `map(${value}, 1)`,
    get: (column) => `map_keys(${column})[0]`,
  },
  "a map value": {
    type: (type) => `map<int, ${type}>`,
    make: (value) => `map(1, ${value})`,
    get: (column) => `${column}[1]`,
  },
};

const WIDENING_ON = { "delta.enableTypeWidening": "true" };
const pairs = Object.keys(TYPES).flatMap((from) => Object.keys(TYPES).map((to) => ({ from, to })));
const named = (chosen) => chosen.map((pair, index) => ({ ...pair, name: `c${index}` }));
const widenings = named(pairs.filter(({ from, to }) => TYPES[from].to.includes(to)));

/** The nested places take one widening of each kind, and not every size of decimal. */
const kindOf = ({ from, to }) => `${from} ${to}`.replace(/\(.*?\)/g, "");
const ONE_OF_EACH_KIND = [...new Map(widenings.map((each) => [kindOf(each), each])).values()];

describe("widenings", { concurrency: 2 }, () => {
  for (const [where, place] of Object.entries(PLACES)) {
    test(`each keeps the extreme values of ${where}`, async (context) => {
      const schema = await newSchema(context);
      const chosen = where === "a column" ? widenings : ONE_OF_EACH_KIND;
      const declare = (side, properties) => {
        const columns = chosen.map((each) => ({ name: each.name, type: place.type(each[side]) }));
        return inSchema(schema, [
          { name: "t", columns: [{ name: "id", type: "int" }, ...columns], properties },
        ]);
      };
      const value = ({ from }, row, type) => `CAST('${TYPES[from].values[row]}' AS ${type})`;

      await engine.sync(declare("from", {}));
      const rows = [0, 1].map((row) => [
        row,
        ...chosen.map((each) => place.make(value(each, row, each.from))),
      ]);
      await sql(`INSERT INTO ${schema}.t VALUES (${rows.join("), (")})`);
      (await evolve([schema], declare("to", WIDENING_ON))).verifyAll();

      const stored = chosen.map(({ name }) => place.get(name));
      const expected = [0, 1].map(
        (row) => `SELECT ${row}, ${chosen.map((each) => value(each, row, each.to))}`,
      );
      assert.deepEqual(
        (await sql(`SELECT id, ${stored} FROM ${schema}.t`)).sort(),
        (await Promise.all(expected.map(sql))).flat(),
      );
    });
  }

  test("Delta refuses every other change of type, as NonWideningColumnTypeChange does", async (context) => {
    const schema = await newSchema(context);
    const others = named(pairs.filter(({ from, to }) => from !== to && !TYPES[from].to.includes(to)));
    const declare = (side) => {
      const columns = others.map((each) => ({ name: each.name, type: each[side] }));
      return inSchema(schema, [{ name: "t", columns, properties: WIDENING_ON }]);
    };
    await engine.sync(declare("from"));

    const [{ failures }] = (await engine.sync(declare("to"), { dryRun: true })).tables;
    assert.deepEqual(
      failures.map(({ rule, subject }) => [rule, subject]),
      others.map(({ name }) => ["NonWideningColumnTypeChange", name]),
    );
    for (const { name, from, to } of others) {
      const refusal = /NOT_SUPPORTED_CHANGE_COLUMN|DELTA_UNSUPPORTED_ALTER_TABLE_CHANGE_COL_OP/;
      await assertRefused(`ALTER TABLE ${schema}.t ALTER COLUMN ${name} TYPE ${to} -- from ${from}`, refusal);
    }
  });
});
