// Who can read what, after every statement, on the stand-in for Unity Catalog.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PlanRefusedError } from "delta-engine";
import { emptyCatalog, everything, failures } from "./environment.mjs";

const HIDE = { function: "dev.silver.hide" };
const text = (name, more) => ({ name, type: "string", ...more });
const inSchema = (schema, name, more) => ({ catalog: "dev", schema, name, ...more });
const view = (name, query, more) => inSchema("gold", name, { query, ...more });
const FOR_PRESS = { grants: { press: ["SELECT"] } };

/** `t(id, ssn)` is unmasked. `start` edits the first release. */
async function estate(t, start = () => {}) {
  const setting = await emptyCatalog(t);
  const parameters = [text("v")];
  Object.assign(setting.declared, {
    schemas: ["silver", "gold"].map((name) => ({ catalog: "dev", name, grants: {} })),
    functions: [
      inSchema("silver", "is_staff", {
        parameters: [],
        returns: "boolean",
        body: "is_account_group_member('hr')",
      }),
      inSchema("silver", "hide", {
        parameters,
        returns: "string",
        body: "CASE WHEN dev.silver.is_staff() THEN v ELSE '***' END",
      }),
    ],
    tables: [
      inSchema("silver", "t", {
        properties: { "delta.columnMapping.mode": "name" },
        columns: [{ name: "id", type: "int" }, text("ssn")],
      }),
    ],
    views: [view("v", "SELECT id FROM dev.silver.t WHERE id < 3", { grants: { crm: ["SELECT"] } })],
  });
  const mask = (policy = HIDE) => Object.assign(setting.named("t").columns[1], { mask: policy });
  const at = { ...setting, mask, place: (part) => setting.ran().findIndex((sql) => sql.includes(part)) };
  start(at);
  assert.deepEqual(failures(await setting.apply()), []);
  setting.warehouse.reset();
  return at;
}

const masked = (t, start) => estate(t, (at) => at.mask() && start?.(at));

const exposures = (report) =>
  everything(report).flatMap(({ name, hazards }) =>
    hazards.flatMap(({ code, subject }) =>
      code === "data-exposed" ? `${name.split(".").at(-1)} ${subject}` : [],
    ),
  );

const WAYS_TO_THE_TABLE = {
  "its name": "dev.silver.t",
  "an undeclared view": "dev.silver.legacy",
  "IDENTIFIER() of a literal": "IDENTIFIER('dev.silver.t')",
  "IDENTIFIER() of an expression": "IDENTIFIER('dev.silver.' || 't')",
  "a list of sources": "dev.gold.v AS a, dev.silver.legacy",
  "a name without its catalog": "silver.legacy",
};

for (const [way, source] of Object.entries(WAYS_TO_THE_TABLE)) {
  test(`a view that reads a table through ${way} is not made while the mask is refused, or fails`, async (t) => {
    const { apply, declared, named, mask, warehouse, place } = await estate(t);
    warehouse.sql("CREATE VIEW dev.silver.legacy AS SELECT id, ssn FROM dev.silver.t");
    mask();
    declared.views.push(view("report", `SELECT ssn FROM ${source}`, FOR_PRESS));
    named("t").columns[0].type = "boolean";
    assert.ok(failures(await apply()).includes("report BLOCKED_BY_FAILED_DEPENDENCY"));
    named("t").columns[0].type = "int";
    warehouse.inject({ match: /SET MASK/, fail: "[INTERNAL] Stopped." });
    assert.match(String(failures(await apply())), /report (BLOCKED|HELD_BACK)/);
    assert.equal(place("report"), -1);
  });
}

test("a view that reads a refused table by its old name is not made", async (t) => {
  const { apply, declared, named, mask, ran } = await estate(t, ({ declared }) => declared.views.pop());
  mask();
  declared.views.push(view("report", "SELECT ssn FROM dev.silver.t", FOR_PRESS));
  Object.assign(named("t"), { name: "u", renamed_from: "dev.silver.t" });
  assert.deepEqual(failures(await apply()), ["report BLOCKED_BY_FAILED_DEPENDENCY", "u StillNamedByQuery"]);
  assert.deepEqual(ran(), []);
});

/** Each makes its change, and gives what is selected, what else it takes, and the failure without that. */
const SELECTIONS = {
  "a granted view that starts to select a column, without its mask": [
    estate,
    ({ mask, named }) => {
      mask();
      named("v").query = "SELECT id, ssn FROM dev.silver.t WHERE id < 3";
      return ["v", "t", "v WouldExposeData"];
    },
  ],
  "a new view, without the mask": [
    estate,
    ({ mask, declared }) => {
      mask();
      declared.views.push(view("report", "SELECT * FROM dev.silver.t"));
      return ["report", "t", "report WouldExposeData"];
    },
  ],
  "the end of a mask, without the schema's revoke": [
    (t) => masked(t, ({ named }) => Object.assign(named("silver"), FOR_PRESS)),
    ({ mask, named }) => {
      mask(null);
      named("silver").grants = {};
      return ["t", "dev.silver", "t WouldExposeData"];
    },
  ],
  "the end of a mask, without a view's new query": [
    (t) => masked(t, ({ named }) => Object.assign(named("v"), { query: "SELECT id, ssn FROM dev.silver.t" })),
    ({ mask, named }) => {
      mask(null);
      named("v").query = "SELECT id FROM dev.silver.t";
      return ["t", "v", "t WouldExposeData"];
    },
  ],
  "a mask and a grant, without the fix of the mask's function": [
    (t) => estate(t, ({ named }) => Object.assign(named("hide"), { body: "v" })),
    ({ mask, named }) => {
      mask();
      Object.assign(named("t"), FOR_PRESS);
      named("hide").body = "'***'";
      return ["t", "hide", "t HELD_BACK"];
    },
  ],
  "a new view, without the rewrite that blanks what it shows": [
    estate,
    ({ named, declared }) => {
      named("t").columns[1].rewrite = "CASE WHEN ssn IS NOT NULL THEN '-' END";
      declared.views.push(view("report", "SELECT ssn FROM dev.silver.t"));
      return ["report", "t", "report WouldExposeData"];
    },
  ],
  "a grant on a schema, without a mask that an undeclared view in it may need": [
    estate,
    ({ mask, named }) => {
      mask();
      Object.assign(named("gold"), FOR_PRESS);
      return ["dev.gold", "t", "gold HELD_BACK"];
    },
  ],
};

for (const [name, [setUp, change]] of Object.entries(SELECTIONS)) {
  test(`--select stops at ${name}`, async (t) => {
    const at = await setUp(t);
    const [selected, needed, failure] = change(at);
    const allow = ["data-exposed"];
    const stopped = await at.plan({ select: [selected], allow });
    assert.deepEqual(failures(stopped), [failure]);
    assert.match(
      stopped.render(),
      new RegExp(`${needed} is not known to be as it is declared. Select it too`),
    );
    assert.deepEqual(failures(await at.apply({ select: [selected, needed], allow })), []);
    await at.assertInSync();
  });
}

test("what is not selected and is as declared holds nothing up", async (t) => {
  const { apply, declared, named, ran } = await masked(t);
  declared.views.push(view("report", "SELECT * FROM dev.silver.t", FOR_PRESS));
  named("gold").grants = { partners: ["USE SCHEMA", "SELECT"] };
  named("t").comment = "Not yet";
  assert.deepEqual(failures(await apply({ select: ["dev.gold.*"] })), []);
  assert.equal(ran().length, 3);
});

test("--changed narrows a view that shows more than its file says, before its schema is granted", async (t) => {
  const { apply, declared, named, warehouse, place } = await estate(t);
  warehouse.sql("ALTER VIEW dev.gold.v AS SELECT id, ssn FROM dev.silver.t");
  const base = structuredClone(declared);
  Object.assign(named("gold"), FOR_PRESS);
  assert.deepEqual(failures(await apply({ base, changed: true })), []);
  assert.deepEqual([place("ALTER VIEW"), place("GRANT")], [0, 1]);
});

test("a table is masked, and loses its columns, before it moves to a schema that has readers", async (t) => {
  const { apply, named, mask, ran, assertInSync } = await estate(t, ({ named, declared }) => {
    Object.assign(named("gold"), FOR_PRESS);
    named("t").columns.push(text("fax"));
    declared.views.pop();
  });
  mask();
  named("t").columns.pop();
  Object.assign(named("t"), { schema: "gold", renamed_from: "dev.silver.t", dropped_columns: ["fax"] });
  assert.deepEqual(failures(await apply()), []);
  assert.deepEqual(
    ran().flatMap((sql) => /DROP COLUMN|SET MASK|RENAME TO/.exec(sql) ?? []),
    ["DROP COLUMN", "SET MASK", "RENAME TO"],
  );
  await assertInSync();
});

test("a tag goes only after the mask that takes its place", async (t) => {
  const { apply, named, mask, place } = await estate(t, ({ named }) => {
    named("t").columns[1].tags = { pii: "ssn" };
  });
  mask();
  delete named("t").columns[1].tags;
  assert.deepEqual(failures(await apply()), []);
  assert.deepEqual([place("SET MASK"), place("UNSET TAGS")], [0, 1]);
});

test("a view is narrowed before the mask under it goes, and the mask stays if that fails", async (t) => {
  const { apply, named, mask, place, warehouse } = await masked(t, ({ named }) => {
    named("v").query = "SELECT id, ssn FROM dev.silver.t";
  });
  mask(null);
  named("v").query = "SELECT id FROM dev.silver.t";
  warehouse.inject({ match: /^ALTER VIEW/, fail: "[INTERNAL] Stopped." });
  assert.deepEqual(failures(await apply({ allow: ["data-exposed"] })), ["v INTERNAL", "t HELD_BACK"]);
  assert.deepEqual(failures(await apply({ allow: ["data-exposed"] })), []);
  assert.deepEqual([place("ALTER VIEW"), place("DROP MASK")], [0, 1]);
});

test("a failure that has nothing to do with access holds no grant back", async (t) => {
  const { apply, named, place } = await masked(t);
  Object.assign(named("silver"), FOR_PRESS);
  named("t").columns.push(text("code", { nullable: false }));
  assert.deepEqual(failures(await apply()), ["t NonNullableColumnAdd"]);
  assert.equal(place("GRANT"), 0);
});

test("two guards that both change have no safe order, and the plan says so", async (t) => {
  const { apply, named, assertInSync } = await masked(t);
  named("is_staff").body = "true";
  named("hide").body = "CASE WHEN dev.silver.is_staff() THEN substr(v, 1, 1) ELSE '' END";
  const report = await apply({ allow: ["data-exposed"] });
  assert.match(report.render(), /no order that keeps either the old guards or the new ones whole/);
  await assertInSync();
});

const WIDENINGS = {
  "SELECT id FROM dev.silver.t": ["v v"],
  "SELECT id FROM dev.silver.t WHERE id < 4": ["v v"],
  "SELECT id FROM dev.silver.t WHERE id < 3 AND id > 0 OR true": ["v v"],
  "SELECT id FROM dev.silver.t WHERE id < 3 UNION ALL SELECT id FROM dev.silver.t": ["v v"],
  "SELECT id, ssn FROM dev.silver.t WHERE id < 3": ["v ssn"],
  "SELECT id, upper(ssn) AS code FROM dev.silver.t WHERE id < 3": ["v ssn"],
  "SELECT * FROM dev.silver.t WHERE id < 3": ["v ssn"],
  "SELECT id, struct(*) AS whole FROM dev.silver.t WHERE id < 3": ["v ssn"],
  "WITH a AS (SELECT id, ssn AS x FROM dev.silver.t WHERE id < 3) SELECT id, x FROM a": ["v ssn"],
  "WITH a AS (SELECT id, ssn AS x FROM dev.silver.t WHERE id < 3) SELECT id FROM a": [],
  "SELECT id FROM IDENTIFIER('dev.silver.' || 't') WHERE id < 3": ["v v"],
  "WITH a AS (SELECT * FROM dev.silver.t WHERE id < 3), b AS (SELECT id FROM a) SELECT * FROM b": [],
  "SELECT id FROM dev.silver.t WHERE (id > 0 AND (id < 3))": [],
  "SELECT * EXCEPT (ssn) FROM dev.silver.t WHERE id < 3": [],
  "SELECT id, id * 2 AS twice, count(*) AS n FROM dev.silver.t WHERE ID<3 GROUP BY id": [],
  "SELECT id FROM dev.silver.t WHERE id BETWEEN 1 AND 2 AND id < 3 AND ssn IS NOT NULL": [],
  "SELECT id, trim(BOTH 'x' FROM 'y') AS y FROM dev.silver.t WHERE id < 3": [],
};

test("a granted view needs a consent to lose a condition or to gain a masked value, and only then", async (t) => {
  const { plan, named } = await masked(t);
  const found = {};
  for (const query of Object.keys(WIDENINGS)) {
    named("v").query = query;
    found[query] = exposures(await plan());
  }
  assert.deepEqual(found, WIDENINGS);
});

test("whether a view has readers is read from the catalog, for views on it, its schema and its catalog too", async (t) => {
  const { plan, named, warehouse } = await masked(t, ({ named, declared }) => {
    for (const name of ["v", "gold"]) delete named(name).grants;
    declared.views.push(inSchema("silver", "outer", { query: "SELECT id FROM dev.gold.v" }));
  });
  named("v").query = "SELECT id FROM dev.silver.t";
  assert.deepEqual(exposures(await plan()), []);
  for (const object of ["TABLE dev.gold.v", "SCHEMA dev.gold", "CATALOG dev", "TABLE dev.silver.outer"]) {
    warehouse.sql(`GRANT SELECT ON ${object} TO press`);
    assert.deepEqual(exposures(await plan({ select: ["v"] })), ["v v"], object);
    warehouse.sql(`REVOKE SELECT ON ${object} FROM press`);
  }
});

test("a fill needs a consent to call a function that is not built in", async (t) => {
  const { plan, named } = await masked(t);
  const found = [];
  for (const backfill of ["upper('a')", "upper(dev.silver.ssn_of(id))", "`silver`.ssn_of(id)"]) {
    named("t").columns[2] = text("copy", { backfill });
    found.push(exposures(await plan()));
  }
  assert.deepEqual(found, [[], ["t copy"], ["t copy"]]);
});

test("a helper or a view that a mask consults needs a consent to change, also behind an undeclared function", async (t) => {
  const { plan, named, declared, warehouse, mask, apply } = await masked(t, ({ declared }) => {
    declared.views.push(view("staff", "SELECT id FROM dev.silver.t WHERE id = 1"));
  });
  named("is_staff").body = "true";
  assert.deepEqual(exposures(await plan({ select: ["is_staff"] })), ["is_staff is_staff"]);

  warehouse.sql(
    "CREATE FUNCTION dev.silver.theirs(v STRING) RETURNS STRING RETURN CASE WHEN EXISTS (SELECT 1 FROM dev.gold.staff) THEN v END",
  );
  mask({ function: "dev.silver.theirs" });
  declared.functions = [];
  assert.deepEqual(failures(await apply({ allow: ["data-exposed"] })), []);
  named("staff").query = "SELECT id FROM dev.silver.t WHERE id = 1 AND false";
  assert.deepEqual(exposures(await plan()), ["staff staff"]);
});

test("a granted view needs a consent to read past another view's condition", async (t) => {
  const { plan, named } = await estate(t, ({ declared }) => {
    declared.views.push(view("report", "SELECT id FROM dev.gold.v", FOR_PRESS));
  });
  named("report").query = "SELECT id FROM dev.silver.t";
  assert.match((await plan()).render(), /comes to read past the limits of dev.gold.v/);
});

test("a function in a granted view's condition needs a consent to change", async (t) => {
  const { plan, named } = await estate(t, ({ named }) => {
    named("v").query = "SELECT id FROM dev.silver.t WHERE dev.silver.is_staff()";
  });
  named("is_staff").body = "true";
  assert.match((await plan()).render(), /The function limits what is shown by dev.gold.v/);
});

const HAND_EDITS = {
  "the mask": "ALTER TABLE dev.silver.t ALTER COLUMN ssn DROP MASK",
  "the mask's function": "CREATE OR REPLACE FUNCTION dev.silver.hide(v STRING) RETURNS STRING RETURN v",
  "an undeclared view": "ALTER VIEW dev.silver.legacy AS SELECT id, ssn FROM dev.silver.t",
};

for (const [name, sql] of Object.entries(HAND_EDITS)) {
  test(`a saved plan grants nothing once ${name} is changed by hand`, async (t) => {
    const { plan, engine, declared, warehouse, ran } = await masked(t);
    warehouse.sql("CREATE VIEW dev.silver.legacy AS SELECT id, ssn FROM dev.silver.t WHERE id = 1");
    declared.views.push(view("report", "SELECT ssn FROM dev.silver.legacy", FOR_PRESS));
    const saved = (await engine.plan(declared, { select: ["report"] })).saved;
    assert.deepEqual(failures(await plan()), []);
    warehouse.sql(sql);
    await assert.rejects(
      engine.apply(saved),
      (error) => error instanceof PlanRefusedError && /which it relies on/.test(error.message),
    );
    assert.deepEqual(ran(), []);
  });
}

test("the plan says what each principal can newly read, and through what", async (t) => {
  const { plan, named } = await masked(t);
  named("v").query = "SELECT id, ssn FROM dev.silver.t WHERE id < 3";
  Object.assign(named("t"), FOR_PRESS);
  const report = await plan({ allow: ["data-exposed"] });
  for (const line of [
    "'crm', through dev.gold.v: some rows of dev.silver.t (ssn masked)",
    "'press', through dev.silver.t: all rows of dev.silver.t (id, ssn masked)",
  ])
    assert.ok(report.render().includes(line), report.render());
});

test("a move and a view's new source raise access-granted for the readers that no new grant names", async (t) => {
  const { plan, named } = await estate(t, ({ named, declared }) => {
    Object.assign(named("gold"), FOR_PRESS);
    declared.tables.push(inSchema("silver", "pay", { columns: [text("salary")] }));
  });
  const granted = async () =>
    everything(await plan()).flatMap(({ hazards }) =>
      hazards.flatMap(({ code, message }) => (code === "access-granted" ? message : [])),
    );
  const { query } = named("v");
  named("v").query = "SELECT id, salary FROM dev.silver.t, dev.silver.pay WHERE id < 3";
  assert.deepEqual(
    await granted(),
    ["crm", "press"].map((who) => `'${who}' comes to read dev.silver.pay, through the new SQL.`),
  );
  named("v").query = query;
  Object.assign(named("pay"), { schema: "gold", renamed_from: "dev.silver.pay" });
  assert.deepEqual(await granted(), ["'press' comes to read dev.gold.pay, by a grant on its new schema."]);
});

test("the plan tells a changed mask and a lifted one from one that stays", async (t) => {
  const { plan, named, mask } = await masked(t, ({ named }) => Object.assign(named("t"), FOR_PRESS));
  const said = async () => (await plan({ allow: ["data-exposed"] })).render();
  named("is_staff").body = "true";
  assert.match(
    await said(),
    /'press', through dev.silver.t: all rows of dev.silver.t \(ssn under a changed mask\)/,
  );
  mask(null);
  assert.match(await said(), /\(ssn in clear\)/);
});
