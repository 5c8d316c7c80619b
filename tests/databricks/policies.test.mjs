// Fills, counts and tags under masks and row filters, a table's own and those that policies bring by tag.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createEngine, databricks, memoryCatalog } from "delta-engine";
import { workspace } from "../support/cli.mjs";
import { read } from "../support/warehouse/rows.mjs";
import { emptyCatalog, everything, failures } from "./environment.mjs";

const T = "dev.silver.t";
const AT = { catalog: "dev", schema: "silver" };
const HIDE = { function: "dev.silver.hide" };
const TO_ALL = "TO `account users` EXCEPT hr FOR TABLES";
const mask = ({ on = "CATALOG dev", who = TO_ALL, when = "", match = "has_tag('pii')" } = {}) =>
  `CREATE POLICY pii ON ${on} COLUMN MASK dev.silver.hide ${who} ${when} MATCH COLUMNS ${match} AS c ON COLUMN c`;
const FILTER = `CREATE POLICY geo ON SCHEMA dev.silver ROW FILTER dev.silver.north ${TO_ALL} MATCH COLUMNS has_tag('geo') AS c USING COLUMNS (c)`;
const SET_MASK = `ALTER TABLE ${T} ALTER COLUMN ssn SET MASK dev.silver.hide`;
const SET_FILTER = `ALTER TABLE ${T} SET ROW FILTER dev.silver.north ON (region)`;

/** A table with rows and tags, and then the statements. */
async function governed(t, ...statements) {
  const setting = await emptyCatalog(t);
  const { declared, warehouse, catalog } = setting;
  const parameters = [{ name: "v", type: "string" }];
  const table = {
    ...AT,
    name: "t",
    properties: { "delta.columnMapping.mode": "name" },
    columns: [
      { name: "id", type: "int" },
      { name: "ssn", type: "string", tags: { pii: "ssn" } },
      { name: "region", type: "string", tags: { geo: "yes" } },
    ],
  };
  Object.assign(declared, {
    schemas: ["silver", "gold"].map((name) => ({ catalog: "dev", name, tags: { zone: name } })),
    functions: [
      { ...AT, name: "hide", parameters, returns: "string", body: "'***'" },
      { ...AT, name: "north", parameters, returns: "boolean", body: "v = 'north'" },
    ],
    tables: [table],
    views: [],
  });
  assert.deepEqual(failures(await setting.apply()), []);
  warehouse.sql(
    `INSERT INTO ${T} (id, ssn, region) VALUES (1, '11', 'north'), (2, '22', 'south')`,
    ...statements,
  );
  warehouse.reset();
  return {
    ...setting,
    table,
    column: (name) => table.columns.find((each) => each.name === name),
    add: (backfill, more) => table.columns.push({ name: "extra", type: "string", backfill, ...more }),
    values: (name, reader) => {
      const { columns, rows } = read(catalog, T, reader);
      return rows.map((row) => row[columns.findIndex((each) => each.name === name)]);
    },
    asked: () => warehouse.requests.filter(({ kind, sql }) => kind === "policies" || /POLICIES/.test(sql)),
    /** Applies, and gives the message of the only failure. */
    async refused(failure, options) {
      const report = await setting.apply(options);
      const own = failures(report).filter((each) => !/BLOCKED|HELD/.test(each));
      assert.deepEqual([own, warehouse.ddl], [[failure], []]);
      const { message } = everything(report).flatMap((each) => each.failures)[0];
      assert.doesNotMatch(message, /\blift|remove|mask: null/i);
      return message;
    },
    async applied(options) {
      assert.deepEqual(failures(await setting.apply(options)), []);
      await setting.assertInSync();
    },
  };
}

for (const [kind, masking, filtering] of [
  ["its own", SET_MASK, SET_FILTER],
  ["a policy's", mask(), FILTER],
]) {
  test(`beside ${kind} mask, other columns are filled and converted`, async (t) => {
    const { add, column, applied, values } = await governed(t, masking);
    add("'basic'");
    Object.assign(column("id"), { type: "string", convert: "id * 10" });
    await applied();
    assert.deepEqual([values("extra"), values("id"), values("ssn"), values("ssn", "analysts")].map(String), [
      "basic,basic",
      "10,20",
      "11,22",
      "***,***",
    ]);
  });

  test(`nothing is read through ${kind} mask, however it is named`, async (t) => {
    const { add, table, refused } = await governed(t, masking);
    for (const text of ["ssn", "upper(`SSN`)", "t.ssn", "to_json(struct(*))", "IDENTIFIER('s' || 'sn')"]) {
      add(text);
      assert.match(await refused("t RowsCannotBeRewritten"), /masked values could be stored/, text);
      table.columns.pop();
    }
  });

  test(`a column under ${kind} mask is not filled`, async (t) => {
    const { column, refused } = await governed(t, masking);
    Object.assign(column("ssn"), { nullable: false, backfill: "'0'" });
    assert.match(await refused("t RowsCannotBeRewritten"), /hides which rows have a value/);
  });

  test(`under ${kind} row filter, the way out is a change by hand and a stamp`, async (t) => {
    const { add, refused, warehouse, declared, applied, values } = await governed(t, filtering);
    add("'basic'");
    assert.match(await refused("t RowsCannotBeRewritten"), /could hide rows.*by hand.*stamp/);
    warehouse.sql(`ALTER TABLE ${T} ADD COLUMN extra STRING`, `UPDATE ${T} SET extra = 'basic'`);
    const project = workspace(t, { "tables/all.json": JSON.stringify(declared) });
    const { code, stderr } = await project.run(["stamp", T, "tables", "--yes"], { env: warehouse.env });
    assert.equal(code, 0, stderr);
    await applied();
    assert.deepEqual([values("extra"), values("id", "analysts")], [["basic", "basic"], [1]]);
  });

  test(`a count under ${kind} row filter says that it is no proof`, async (t) => {
    const { table, plan } = await governed(t, filtering);
    Object.assign(table, { dropped_columns: ["id"], columns: table.columns.slice(1) });
    const [{ probes, warnings }] = (await plan({ probe: true })).tables;
    assert.equal(probes[0].total, 1);
    assert.match(String(warnings), /only by what this identity sees.*no proof/);
  });

  test(`NULLs that ${kind} mask makes up do not fail a table`, async (t) => {
    const { column, catalog, named, applied } = await governed(t, masking);
    catalog.function("dev.silver.hide").body = named("hide").body = "CAST(NULL AS STRING)";
    Object.assign(column("ssn"), { nullable: false, tighten: true });
    await applied();
  });
}

test("the stand-in stores what an UPDATE reads through a policy", async (t) => {
  const { catalog, values } = await governed(t, mask(), FILTER);
  catalog.run(`UPDATE ${T} SET ssn = ssn`);
  assert.deepEqual(values("ssn"), ["***", "22"]);
});

test("a copy of a column that the file masks needs consent", async (t) => {
  const { add, column, table, refused, applied, values } = await governed(t);
  column("ssn").mask = HIDE;
  add("length(ssn)");
  assert.match(await refused("t HazardNotAccepted"), /'extra' gets values from 'ssn', which the file masks/);
  table.accept = { "data-exposed": ["extra"] };
  await applied();
  assert.deepEqual([values("extra", "analysts"), values("ssn", "analysts")].map(String), ["2,2", "***,***"]);
});

test("so does one by a convert, a rewrite, a new tag, or an earlier entry of history", async (t) => {
  const edits = [
    ({ column }) => Object.assign(column("id"), { type: "string", convert: "id || ssn" }),
    ({ column }) => Object.assign(column("region"), { rewrite: "region || ssn" }),
    ({ add, column }) => add("ssn") && Object.assign(column("ssn"), { mask: null, tags: { secret: "yes" } }),
    ({ table, column }) => {
      table.history = [{ columns: [{ name: "extra", type: "string", backfill: "ssn" }] }];
      table.columns.push({ name: "copy", type: "string", renamed_from: "extra" });
      Object.assign(column("ssn"), { name: "tax_id", renamed_from: "ssn" });
    },
  ];
  for (const edit of edits) {
    const setting = await governed(t, mask({ match: "has_tag('secret')" }));
    setting.column("ssn").mask = HIDE;
    edit(setting);
    const report = await setting.apply();
    assert.match(report.render(), /gets values from 'ssn'|reads through the mask/, String(edit));
    assert.deepEqual(setting.warehouse.ddl, []);
  }
});

test("a column is converted and then masked in one apply", async (t) => {
  const { column, applied, values } = await governed(t);
  Object.assign(column("ssn"), { rewrite: "ssn || '0'", mask: HIDE });
  await applied();
  assert.deepEqual([values("ssn"), values("ssn", "analysts")].map(String), ["110,220", "***,***"]);
});

test("an identity that the policies spare fills every row, and its copy needs consent", async (t) => {
  const { add, table, catalog, refused, applied, values } = await governed(t, mask(), FILTER);
  catalog.groups = ["hr"];
  add("ssn", { tags: { pii: "ssn" } });
  assert.match(await refused("t HazardNotAccepted"), /until a new tag has its effect/);
  table.accept = { "data-exposed": ["extra"] };
  await applied();
  assert.deepEqual(values("extra"), ["11", "22"]);
});

test("a column that a policy masks or reads is never converted", async (t) => {
  for (const name of ["ssn", "region"]) {
    const { column, catalog, refused } = await governed(t, mask(), FILTER);
    catalog.groups = ["hr"];
    column(name).rewrite = `upper(${name})`;
    assert.match(await refused("t RowsCannotBeRewritten"), /two columns would have at once/);
  }
});

test("a policy counts only where its conditions and principals fit", async (t) => {
  const cases = [
    [true, { match: "hasTagValue('pii', 'ssn')" }],
    [false, { match: "has_tag_value('pii', 'phone')" }],
    [true, { match: "has_tag('x') OR (has_tag('pii') AND NOT has_tag('geo'))" }],
    [false, { match: "has_tag('pii') AND has_tag('geo')" }],
    [true, { when: "WHEN has_tag_value('zone', 'silver') AND has_tag('company')" }],
    [false, { when: "WHEN has_tag_value('zone', 'top')" }],
    [true, { when: "WHEN has_context('agent')" }],
    [true, { on: `TABLE ${T}` }],
    [false, { on: "SCHEMA dev.gold" }],
    [false, { who: "TO analysts FOR TABLES" }],
    [true, { who: "TO `ci@example.com` FOR TABLES" }],
  ];
  const { add, catalog, warehouse, plan } = await governed(t);
  catalog.tags.dev = { company: "yes", zone: "top" };
  add("ssn");
  for (const [binds, policy] of cases) {
    catalog.policies = [];
    warehouse.sql(mask(policy));
    assert.equal(failures(await plan()).includes("t RowsCannotBeRewritten"), binds, mask(policy));
  }
});

test("a fill allows for a policy that the same plan brings into force", async (t) => {
  const edits = [
    [{ when: "WHEN has_tag('hr')" }, ({ table }) => Object.assign(table, { tags: { hr: "yes" } })],
    [
      { when: "WHEN has_tag('hr')" },
      ({ declared }) => Object.assign(declared.schemas[0].tags, { hr: "yes" }),
    ],
    [{ on: "SCHEMA dev.gold" }, ({ table }) => Object.assign(table, { schema: "gold", renamed_from: T })],
  ];
  for (const [policy, edit] of edits) {
    const setting = await governed(t, mask(policy));
    setting.add("ssn");
    edit(setting);
    assert.deepEqual(failures(await setting.plan()), ["t RowsCannotBeRewritten"], String(edit));
  }
});

test("a tag's change says whom it shows what, and needs consent", async (t) => {
  const who = "TO analysts, crm EXCEPT hr FOR TABLES";
  const { column, table, refused, applied, values } = await governed(
    t,
    mask({ who, match: "has_tag_value('pii', 'ssn')" }),
  );
  for (const tags of [{}, { pii: "none" }]) {
    column("ssn").tags = tags;
    assert.match(
      await refused("t HazardNotAccepted"),
      /unmasks 'ssn' for analysts, crm except hr.*data-exposed: \[ssn\]/,
    );
  }
  table.accept = { "data-exposed": ["ssn"] };
  await applied();
  assert.deepEqual(values("ssn", "analysts"), ["11", "22"]);
});

test("so does all else that turns a policy off", async (t) => {
  const cases = [
    [FILTER, "t", /unfilters the table's rows/, ({ column }) => delete column("region").tags],
    [FILTER, "t", /unfilters/, ({ table }) => Object.assign(table, { schema: "gold", renamed_from: T })],
    [
      mask({ when: "WHEN NOT has_tag('open')" }),
      "t",
      /unmasks 'ssn'/,
      ({ table }) => (table.tags = { open: "" }),
    ],
    [
      mask({ when: "WHEN has_tag('zone')" }),
      "silver",
      /tables in it inherit/,
      ({ declared }) => (declared.schemas[0].tags = {}),
    ],
    [
      mask({ when: "WHEN has_context('a')" }),
      "t",
      /cannot work out/,
      ({ table }) => (table.tags = { a: "b" }),
    ],
    [
      mask(),
      "t",
      /must lose its tag before it can be dropped.*NULL/,
      ({ table }) =>
        Object.assign(table, { columns: table.columns.toSpliced(1, 1), dropped_columns: ["ssn"] }),
    ],
  ];
  for (const [policy, name, message, edit] of cases) {
    const setting = await governed(t, policy);
    edit(setting);
    assert.match(await setting.refused(`${name} HazardNotAccepted`), message);
  }
});

test("tags, renames and moves that leave a policy in force need no consent", async (t) => {
  const { column, table, declared, applied } = await governed(t, mask({ when: "WHEN has_tag('zone')" }));
  Object.assign(column("ssn"), { name: "tax_id", renamed_from: "ssn", tags: { pii: "other" } });
  column("region").tags = { pii: "place" };
  Object.assign(table, { schema: "gold", renamed_from: T });
  declared.schemas[0].tags.team = "data";
  await applied();
});

test("a tag or filter that would fail every read is refused", async (t) => {
  const { column, table, catalog, refused } = await governed(t, FILTER);
  column("ssn").tags.geo = "yes";
  assert.match(await refused("t PolicyConflict"), /the tags of \(ssn, region\) fit/);
  delete column("ssn").tags.geo;
  Object.assign(table, { tags: { a: "b" }, row_filter: { function: "dev.other.f", columns: [] } });
  assert.match(await refused("t PolicyConflict"), /takes only one/);
  catalog.run(`ALTER TABLE ${T} ALTER COLUMN ssn SET TAGS ('geo' = 'yes')`);
  assert.throws(() => read(catalog, T, "analysts"), /UC_ABAC_AMBIGUOUS_COLUMN_MATCH/);
});

test("a new body for a policy's function needs consent, though no declared table has its tag", async (t) => {
  for (const on of ["CATALOG dev", "SCHEMA dev.gold", `TABLE ${T}`]) {
    const { named, refused } = await governed(t, mask({ on, match: "has_tag('other')" }));
    named("hide").body = "v";
    assert.match(await refused("hide HazardNotAccepted"), /data-exposed/);
  }
});

test("a grant waits for the new body of a policy's function", async (t) => {
  const { table, catalog, refused } = await governed(t, mask());
  catalog.function("dev.silver.hide").body = "v";
  table.grants = { analysts: ["SELECT"] };
  await refused("hide HazardNotAccepted");
});

test("a schema's tag goes with the consent that its refusal gives", async (t) => {
  const { declared, refused, applied, values } = await governed(t, mask({ when: "WHEN has_tag('zone')" }));
  declared.schemas[0].tags = {};
  const [, name] = /data-exposed: \[(.+?)\]/.exec(await refused("silver HazardNotAccepted"));
  declared.schemas[0].accept = { "data-exposed": [name] };
  await applied();
  assert.deepEqual(values("ssn", "analysts"), ["11", "22"]);
});

test("policies that cannot be read are never taken for none", async (t) => {
  const edits = [
    ["t", T, ({ add }) => add("'basic'")],
    ["t", T, ({ column }) => delete column("ssn").tags],
    ["t", T, ({ column }) => Object.assign(column("ssn"), { nullable: false, tighten: true })],
    [
      "t",
      T,
      ({ table }) => Object.assign(table, { dropped_columns: ["id"], columns: table.columns.slice(1) }),
      { probe: true },
    ],
    ["silver", "dev.silver", ({ declared }) => (declared.schemas[0].tags = {})],
    ["north", "dev.silver", ({ named }) => (named("north").body = "true")],
  ];
  for (const [name, place, edit, options] of edits) {
    const setting = await governed(t);
    setting.catalog.caller = setting.catalog.function("dev.silver.north").owner = "reader@example.com";
    edit(setting);
    const refusal = everything(await setting.plan(options))
      .find((each) => each.name.endsWith(`.${name}`))
      .failures.find(({ rule }) => rule === "PoliciesNotRead");
    assert.ok(refusal.message.includes(`ownership, MANAGE or READ METADATA on ${place}.`), refusal.message);
  }
});

test("nor are those that the API withholds or garbles", async (t) => {
  const { add, warehouse, refused, catalog, applied } = await governed(t, mask());
  add("'basic'");
  const garbled = { policies: [{ name: "pii", policy_type: "POLICY_TYPE_NEW" }] };
  for (const fault of [{ http: 404 }, { http: 200, body: {} }, { http: 200, body: garbled }]) {
    warehouse.inject({ on: "policies", ...fault });
    assert.match(await refused("t PoliciesNotRead"), /policies API/);
  }
  Object.assign(catalog.policies[0], { policy_type: "POLICY_TYPE_GRANT", column_mask: undefined });
  warehouse.inject({ on: "policies", http: 404 });
  await applied();
});

test("other plans ask for no policies, and a table without any costs one statement", async (t) => {
  const { table, add, applied, asked } = await governed(t);
  Object.assign(table, { comment: "People", dropped_columns: ["id"], columns: table.columns.slice(1) });
  await applied();
  assert.deepEqual(asked(), []);
  add("'basic'");
  await applied();
  assert.deepEqual(
    asked().map(({ sql }) => sql),
    ["SHOW EFFECTIVE POLICIES ON TABLE `dev`.`silver`.`t`"],
  );
});

test("a saved plan does not run under a policy that came after the review", async (t) => {
  const { add, engine, declared, warehouse } = await governed(t);
  add("ssn");
  const { saved } = await engine.plan(declared);
  warehouse.sql(mask());
  await assert.rejects(engine.apply(saved), /the policy 'pii'/);
  assert.deepEqual(warehouse.ddl, []);
});

test("a local catalog keeps its policies, and a backend that knows of none still fills", async (t) => {
  const { add, engine, declared, warehouse, table, column, values } = await governed(t, mask());
  add("'basic'");
  const { snapshot } = (await engine.plan(declared)).saved;
  const local = await createEngine(memoryCatalog({ ...snapshot, covers: ["*"] }));
  await local.sync(declared);
  const untagged = { tables: [{ ...table, columns: table.columns.with(1, { ...column("ssn"), tags: {} }) }] };
  assert.deepEqual(failures(await local.sync(untagged, { dryRun: true })), ["t HazardNotAccepted"]);

  const { read, execute } = databricks(warehouse.options);
  const details = () => ({ expressions: [], rely: [] });
  const own = await createEngine({
    read: (request, options) => read({ ...request, details }, options),
    execute,
  });
  await own.sync(declared);
  assert.deepEqual(values("extra"), ["basic", "basic"]);
});
