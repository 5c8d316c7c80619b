// Whole runs: targets, reviewed plans, and applies that are cut short.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createEngine, databricks } from "delta-engine";
import { attempt, engine, evolve, inSchema } from "./support/evolve.mjs";
import { project } from "./support/project.mjs";
import { catalog, newSchema, rowsOf, sql } from "./support/workspace.mjs";

const ID = { name: "id", type: "int", nullable: false };

const BEFORE = {
  columns: [ID, { name: "amount", type: "int" }, { name: "fax", type: "string", tags: { pii: "yes" } }],
  primary_key: ["id"],
};
const AFTER = {
  comment: "changed",
  columns: [
    { ...ID, name: "key", renamed_from: "id" },
    { name: "total", type: "bigint", renamed_from: "amount", comment: "gross" },
    { name: "state", type: "string", default: "'new'", tags: { kind: "enum" } },
  ],
  properties: { "delta.columnMapping.mode": "name", "delta.enableTypeWidening": true },
  primary_key: ["key"],
  checks: { positive: "total > 0" },
  dropped_columns: ["fax"],
};

/** The real backend, except that each table named `tN` loses its connection after N statements. */
function cutShort() {
  const backend = databricks({});
  const sent = new Map();
  return {
    read: (request, options) => backend.read(request, options),
    async execute(statement, options) {
      const limit = Number(/`t(\d+)`/.exec(statement)[1]);
      sent.set(limit, (sent.get(limit) ?? 0) + 1);
      if (sent.get(limit) <= limit) return backend.execute(statement, options);
      return { ok: false, exceptionType: "CUT_SHORT", message: "The test stops here." };
    },
  };
}

describe("whole runs", { concurrency: 2 }, () => {
  test("an apply that stops after any statement is finished by the next", async (context) => {
    const schema = await newSchema(context);
    const copies = (count, table) =>
      inSchema(
        schema,
        Array.from({ length: count }, (_, index) => ({ name: `t${index}`, ...table })),
      );
    await engine.sync(copies(1, BEFORE));
    const { length } = (await engine.sync(copies(1, AFTER), { dryRun: true })).tables[0]
      .planned_sql_statements;
    await engine.sync(copies(length, BEFORE));
    const names = copies(length, {}).map(({ name }) => `${schema}.${name}`);
    await Promise.all(names.map((name) => sql(`INSERT INTO ${name} VALUES (1, 10, 'f')`)));

    const stopped = await attempt(await createEngine(cutShort()), copies(length, AFTER));
    const applied = names.map(
      (name) => stopped.tables.find((table) => table.name === name).execution.applied,
    );
    assert.deepEqual(applied, [...names.keys()]);

    (await evolve([schema], copies(length, AFTER))).verifyAll();
    for (const rows of await Promise.all(names.map(rowsOf))) assert.deepEqual(rows, [{ key: 1, total: 10 }]);
  });

  test("a saved plan runs as it was reviewed, and not on a table that has moved", async (context) => {
    const schema = await newSchema(context);
    const declare = (table) => ({ "tables.json": { tables: inSchema(schema, [{ name: "t", ...table }]) } });
    const { folder, run, report } = project(context, declare(BEFORE));
    await run("apply tables.json");
    await sql(`INSERT INTO ${schema}.t VALUES (1, 10, 'f')`);

    folder.write(declare(AFTER));
    await run("plan tables.json --out stale.json");
    await sql(`ALTER TABLE ${schema}.t ALTER COLUMN fax COMMENT 'still needed'`);
    await run("apply --plan stale.json", 1);
    assert.deepEqual(await rowsOf(`${schema}.t`), [{ id: 1, amount: 10, fax: "f" }]);

    const [reviewed] = (await report("plan tables.json --out fresh.json")).tables;
    // New rows are no reason to review again.
    await sql(`INSERT INTO ${schema}.t VALUES (2, 20, 'g')`);
    const [applied] = (await report("apply --plan fresh.json")).tables;
    assert.deepEqual(
      [applied.state, applied.planned_sql_statements],
      ["applied", reviewed.planned_sql_statements],
    );
    assert.deepEqual(await rowsOf(`${schema}.t`), [
      { key: 1, total: 10 },
      { key: 2, total: 20 },
    ]);
    await run("plan tables.json --fail-on-changes");
  });

  test("one set of files serves two targets, in whole or in part", async (context) => {
    const [dev, prod] = [await newSchema(context), await newSchema(context)];
    const target = (schema) => ({ variables: { schema: schema.split(".")[1] } });
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a variable of the config
    const variable = "${schema}";
    const { run, report } = project(context, {
      "delta-engine.yaml": {
        declarations: "tables",
        defaults: { catalog, schema: variable },
        default_target: "dev",
        targets: { dev: target(dev), prod: target(prod) },
      },
      "tables/all.json": [
        { name: "parent", comment: variable, columns: [ID], primary_key: ["id"] },
        {
          name: "child",
          columns: [ID],
          foreign_keys: [{ columns: ["id"], references: `${catalog}.${variable}.parent` }],
        },
      ],
    });

    assert.match((await run("doctor")).stdout, /information_schema/);
    await run("apply");
    await run("apply --target prod --select parent");
    await sql(`CREATE TABLE ${dev}.stray (a INT) USING delta`);

    assert.deepEqual((await report("plan --unmanaged --fail-on-changes")).unmanaged, [`${dev}.stray`]);
    const states = (await report("plan --target prod")).tables.map(({ name, state }) => [name, state]);
    assert.deepEqual(states, [
      [`${prod}.parent`, "unchanged"],
      [`${prod}.child`, "planned"],
    ]);
    const [[described]] = await sql(`DESCRIBE TABLE EXTENDED ${prod}.parent AS JSON`);
    assert.equal(JSON.parse(described).comment, variable);
  });
});
