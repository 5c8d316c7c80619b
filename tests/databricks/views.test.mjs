// Views follow their tables, on the stand-in for Unity Catalog.
import assert from "node:assert/strict";
import { test } from "node:test";
import { emptyCatalog, failures } from "./environment.mjs";

const AT = { catalog: "dev", schema: "silver" };

/** The views have parts that are not declared, and no notes. `kg` is declared wider than it is. */
async function widened(t) {
  const setting = await emptyCatalog(t);
  const kg = { name: "kg", type: "int" };
  Object.assign(setting.declared, {
    schemas: [{ catalog: "dev", name: "silver" }],
    functions: [],
    tables: [{ ...AT, name: "crates", properties: { "delta.enableTypeWidening": "true" }, columns: [kg] }],
    views: [
      { ...AT, name: "loads", query: "SELECT kg FROM dev.silver.crates" },
      { ...AT, name: "filled", query: "SELECT coalesce(kg, kg) AS kg FROM dev.silver.loads" },
      { ...AT, name: "top", query: "SELECT * FROM dev.silver.filled" },
    ],
  });
  assert.deepEqual(failures(await setting.apply()), []);
  const view = (name) => setting.catalog.table(`dev.silver.${name}`);
  for (const { name } of setting.declared.views) {
    view(name).properties = {};
    setting.warehouse.sql(`GRANT SELECT ON TABLE dev.silver.${name} TO \`sales\``);
    Object.assign(view(name).columns[0], { comment: "By hand", tags: { unit: "kg" } });
  }
  await setting.assertInSync();
  kg.type = "bigint";
  setting.warehouse.reset();
  const parts = () =>
    setting.declared.views.map(({ name }) => {
      const [{ type, comment, tags }] = view(name).columns;
      return structuredClone([type.name, comment, tags, view(name).grants]);
    });
  assert.ok(parts().every(([type]) => type === "int"));
  return { ...setting, parts, wanted: parts().map(([, ...kept]) => ["bigint", ...kept]) };
}

test("a view that is set again keeps its grants, and its columns' comments and tags", async (t) => {
  const { apply, parts, wanted, assertInSync } = await widened(t);
  assert.deepEqual(failures(await apply()), []);
  assert.deepEqual(parts(), wanted);
  await assertInSync();
});

test("a function that declares no result has its body's type, and a view of it follows", async (t) => {
  const { declared, apply, assertInSync, ran, catalog } = await emptyCatalog(t);
  const weight = { ...AT, name: "weight", parameters: [{ name: "kg", type: "int" }], body: "kg" };
  Object.assign(declared, {
    schemas: [{ catalog: "dev", name: "silver" }],
    functions: [weight],
    tables: [{ ...AT, name: "crates", columns: [{ name: "kg", type: "int" }] }],
    views: [{ ...AT, name: "loads", query: "SELECT dev.silver.weight(kg) AS kg FROM dev.silver.crates" }],
  });
  const edits = [
    [{}, "int"],
    [{ comment: "Net" }, "int"],
    [{ body: "CAST(kg AS BIGINT)" }, "bigint"],
  ];
  for (const [edit, type] of edits) {
    Object.assign(weight, edit);
    assert.deepEqual(failures(await apply()), []);
    assert.equal(catalog.table("dev.silver.loads").columns[0].type.name, type);
    await assertInSync();
  }
  // A new comment must not change the type.
  const stated = ran().flatMap((sql) =>
    /FUNCTION silver\.weight\(/.test(sql) ? sql.includes("RETURNS INT") : [],
  );
  assert.deepEqual(stated, [false, true, false]);
});

test("a saved plan does the same", async (t) => {
  const { engine, declared, parts, wanted } = await widened(t);
  await engine.apply((await engine.plan(declared)).saved);
  assert.deepEqual(parts(), wanted);
});

test("whichever statement fails or loses its answer, the views end with the new type", async (t) => {
  const { steps } = (await (await widened(t)).plan()).toJSON();
  const count = steps.flatMap(({ statements }) => statements).length;
  for (let skip = 0; skip < count; skip++) {
    for (const fault of [{ http: 403 }, { http: 502, runs: true }]) {
      const { warehouse, apply, parts, wanted, assertInSync } = await widened(t);
      warehouse.inject({ match: /^(ALTER|COMMENT)/, skip, ...fault });
      const first = await apply();
      const label = `${skip} ${fault.http}\n${first.render()}`;
      assert.equal(first.hasFailures, !fault.runs, label);
      assert.deepEqual(failures(await apply()), [], label);
      const shown = (list) => (fault.runs ? list : list.map(([type]) => type));
      assert.deepEqual(shown(parts()), shown(wanted), label);
      await assertInSync();
    }
  }
});

test("a view's own names for its columns are kept, or the plan is refused", async (t) => {
  const { catalog, declared, plan, apply } = await widened(t);
  declared.views.length = 1;
  catalog.table("dev.silver.loads").columns[0].name = "amount";
  assert.deepEqual(failures(await plan()), ["loads ViewColumnListLost"]);
  declared.views[0].query += " WHERE kg > 0";
  assert.deepEqual(failures(await plan()), ["loads ViewColumnListLost"]);
  declared.views[0].query = "SELECT kg AS amount FROM dev.silver.crates";
  assert.deepEqual(failures(await apply()), []);
});

test("a source waits for another's view, if nothing would show afterwards that the view is behind", async (t) => {
  const { catalog, declared, apply, ran, parts, wanted } = await widened(t);
  catalog.table("dev.silver.filled").owner = "sales";
  declared.views.length = 2;
  assert.deepEqual(failures(await apply()).toSorted(), [
    "filled CallerCannotFinish",
    "loads BLOCKED_BY_FAILED_DEPENDENCY",
  ]);
  assert.doesNotMatch(ran().join(), /ALTER VIEW/);
  catalog.groups = ["sales"];
  assert.deepEqual(failures(await apply()), []);
  assert.deepEqual(parts(), wanted.slice(0, 2));
});
