// Schemas, SQL functions and views: made by an apply, queried, changed and imported.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { sparkClient } from "../support/spark-connect.mjs";
import { attempt, bareEngine, inSchema } from "./support/evolve.mjs";
import { project } from "./support/project.mjs";
import { AWKWARD_TEXTS } from "./support/texts.mjs";
import { catalog, location, newSchema, quoted, spark, sql, suite } from "./support/workspace.mjs";

const AWKWARD = AWKWARD_TEXTS.join(" ");
/** What Spark can keep in a function's signature. */
const QUOTES = "it's 'a DEFAULT' >,\n\"数据\" ";
const LITERAL = `'${AWKWARD.replace(/['\\]/g, "\\$&")}'`;

/** A session goes on calling a function as it first found it. */
const query = (text) => (spark ? sparkClient(spark) : sql)(text);

const everything = (report) => [...report.objects, ...report.tables];
const explain = (report) => report.renderDiff() + report.render();

async function assertInSync(declared) {
  const report = await bareEngine.sync(declared, { dryRun: true });
  assert.deepEqual([report.hasChanges, report.hasFailures], [false, false], explain(report));
}

async function converge(declared) {
  const report = await attempt(bareEngine, declared);
  assert.deepEqual([report.hasChanges, report.hasFailures], [true, false], explain(report));
  await assertInSync(declared);
}

async function refusals(declared) {
  const report = await bareEngine.sync(declared, { dryRun: true });
  return everything(report).flatMap(({ failures }) => failures.map(({ subject }) => subject));
}

/** The name of a schema that is not there yet, and is dropped when the test ends. */
function schemaName(context) {
  const name = `${catalog}.delta_engine_test_${randomBytes(5).toString("hex")}`;
  context.after(() => sql(`DROP SCHEMA IF EXISTS ${quoted(name)} CASCADE`));
  return name;
}

function estate(raw, mart) {
  const schema = (name, more) => ({ catalog, name: name.split(".")[1], ...more });
  const columns = [
    { name: "id", type: "int", comment: "Views inherit this" },
    { name: "price", type: "decimal(10,2)" },
  ];
  return {
    schemas: [schema(mart, { comment: AWKWARD }), schema(raw)],
    functions: inSchema(raw, [
      {
        name: "gross",
        comment: AWKWARD,
        parameters: [{ name: "Net price", type: "decimal(10,2)", comment: QUOTES }],
        returns: "decimal(12,2)",
        body: `-- It's first; really\n\`Net price\` /* ; */ * -- (\n ${raw}.rate() -- and last`,
      },
      { name: "rate", returns: "int", body: "SELECT 2;" },
      {
        name: "label",
        parameters: [
          { name: "item", type: "struct<`a b`: int COMMENT 'x > y', tags: array<string>>" },
          { name: "at", type: "timestamp" },
        ],
        returns: "string",
        body: `concat(item.\`a b\`, 'it''s;', ${LITERAL})`,
      },
    ]),
    tables: inSchema(raw, [{ name: "orders", columns }]),
    views: inSchema(mart, [
      {
        name: "a_total",
        query: `WITH o AS (SELECT * FROM ${mart}.priced)\r\nSELECT sum(gross) AS total FROM o;`,
      },
      {
        name: "odd",
        query: `/* ' */ SELECT ${LITERAL} AS \`it's; --\`, -- "\n "a;b" AS b,
          ${raw}.label(named_struct('a b', 1, 'tags', array('x')), NULL) AS label -- the end`,
      },
      {
        name: "priced",
        comment: AWKWARD,
        query: `SELECT id, ${raw}.gross(price) AS gross FROM ${raw}.orders`,
        columns: spark ? [] : [{ name: "gross", comment: AWKWARD }],
      },
    ]),
  };
}

test("an estate of schemas, functions, a table and views", async (context) => {
  const [raw, mart] = [schemaName(context), schemaName(context)];
  const declared = estate(raw, mart);
  const [gross, rate] = declared.functions;
  const priced = declared.views[2];
  const total = async () => Number((await query(`SELECT CAST(total AS STRING) FROM ${mart}.a_total`))[0][0]);
  const read = async (name) => JSON.parse((await sql(`DESCRIBE TABLE EXTENDED ${name} AS JSON`))[0][0]);

  await context.test("is built by one apply, and its views give the right rows", async () => {
    await converge(declared);
    await sql(`INSERT INTO ${raw}.orders VALUES (1, 1.25), (2, 10)`);
    assert.equal(await total(), 22.5);
    assert.deepEqual(await query(`SELECT * FROM ${mart}.odd`), [[AWKWARD, "a;b", `1it's;${AWKWARD}`]]);
  });

  await context.test("takes a new query and a new body, and keeps its comments", async () => {
    priced.query += " WHERE id = 1";
    gross.body = `${quoted(raw)}.rate() * \`Net price\` + 50 * ${raw}.rate()`;
    // Left out, they are left alone.
    for (const each of [priced, gross, gross.parameters[0]]) delete each.comment;
    priced.columns = [];
    await converge(declared);
    assert.equal(await total(), 102.5);
    const { comment, columns } = await read(`${mart}.priced`);
    assert.deepEqual(
      [comment, ...columns.map((column) => column.comment)],
      [AWKWARD, "Views inherit this", spark ? undefined : AWKWARD],
    );
    const described = (await query(`DESCRIBE FUNCTION EXTENDED ${raw}.gross`)).join("\n");
    assert.ok(described.includes(AWKWARD) && described.includes(QUOTES), described);
  });

  await context.test("takes new comments and a new signature", async () => {
    priced.comment = "";
    declared.views[0].comment = "New";
    priced.query += " AND price > 0";
    if (!spark)
      priced.columns = [
        { name: "gross", comment: "Its own" },
        { name: "id", comment: "" },
      ];
    Object.assign(gross, { comment: "", returns: "double" });
    gross.parameters[0].comment = "New";
    declared.functions[2].parameters[1] = { name: "day", type: "timestamp" };
    await converge(declared);
    assert.equal(await total(), 102.5);
  });

  await context.test("has drifted once a function or a view is changed by hand", async () => {
    await sql(`CREATE OR REPLACE FUNCTION ${raw}.rate() RETURNS INT RETURN 3`);
    await sql(`ALTER VIEW ${mart}.odd AS SELECT 1 AS one`);
    const drifted = everything(await bareEngine.sync(declared, { dryRun: true })).filter(
      (object) => object.has_changes,
    );
    assert.deepEqual(
      drifted.map(({ name }) => name),
      [`${raw}.${rate.name}`, `${mart}.odd`],
    );
    await converge(declared);
  });

  await context.test("is imported, plans empty, and is rebuilt from the files", async () => {
    await sql(`CREATE FUNCTION ${raw}.lenient(a INT DEFAULT 1) RETURNS INT RETURN a`);
    await sql(`CREATE FUNCTION ${raw}.many() RETURNS TABLE (a INT) RETURN SELECT 1`);
    await sql(`CREATE VIEW ${mart}.renaming (b) AS SELECT 1 AS a`);
    const { folder, run, report } = project(context);
    const { stdout, stderr } = await run(`import --schema ${raw} --schema ${mart} --with all --out files`);
    const skipped = [...(stdout + stderr).matchAll(/^Skipped \S+\.(\w+):/gm)].map(([, name]) => name);
    assert.deepEqual(skipped.sort(), ["lenient", "many", "renaming"]);
    assert.equal(folder.read(`files/${mart}.priced.yaml`).includes("grants:"), !spark);
    assert.equal((await report("plan files --fail-on-changes")).counts.unchanged, 9);

    // An import says nothing of an empty comment, so the rebuilt column inherits one.
    priced.columns.splice(1);
    for (const name of [mart, raw]) await sql(`DROP SCHEMA ${name} CASCADE`);
    assert.equal((await report("apply files")).counts.changed, 9);
    await assertInSync(declared);
  });
});

const dated = { skip: !spark && !suite.live && "The test server does not say when an object was created." };

test("what is retired is dropped, and a later table of its name is left alone", dated, async (context) => {
  const schema = await newSchema(context);
  const statements = [
    `CREATE TABLE ${schema}.old (id INT) USING delta`,
    `CREATE FUNCTION ${schema}.twice(a INT) RETURNS INT RETURN a * 2`,
    `CREATE VIEW ${schema}.over_it AS SELECT ${schema}.twice(id) AS id FROM ${schema}.old`,
  ];
  for (const statement of statements) await sql(statement);
  // Spark gives some of these moments to the second.
  await setTimeout(1100);
  const retired = new Date().toISOString();
  const declared = {
    tables: inSchema(schema, [{ name: "old", retired, accept: { "data-loss": ["old"] } }]),
    functions: inSchema(schema, [{ name: "twice", retired }]),
  };
  assert.deepEqual(await refusals(declared), [`${schema}.over_it`, `${schema}.over_it`]);
  declared.views = inSchema(schema, [{ name: "over_it", retired }]);
  const report = await attempt(bareEngine, declared);
  assert.deepEqual(await sql(`SHOW TABLES IN ${schema}`), [], explain(report));
  await setTimeout(1100);
  const [view, others] = [/VIEW/, /TABLE|FUNCTION/].map((kind) =>
    everything(report).filter(({ recovery }) => kind.test(recovery[0].slice(0, 16))),
  );
  for (const statement of [...others, ...view].flatMap(({ recovery }) => recovery)) await query(statement);
  await assertInSync(declared);
});

test("a schema takes a location, and a new comment unless Hive's metastore drops it", async (context) => {
  const name = schemaName(context);
  const schema = { catalog, name: name.split(".")[1], comment: "Old" };
  // The test server has no MANAGED LOCATION.
  if (location && (spark || suite.live)) schema.location = `${location}/${name}`;
  await converge({ schemas: [schema] });
  if (spark) assert.ok((await sql(`DESCRIBE SCHEMA ${name}`)).some(([, text]) => text === schema.location));

  schema.comment = "New";
  const isHive = spark && (await sql("SET spark.sql.catalogImplementation"))[0][1] === "hive";
  if (!isHive) return converge({ schemas: [schema] });
  const report = await attempt(bareEngine, { schemas: [schema] });
  assert.match(report.render(), /1 not in sync/);
});

test("what plain Spark cannot keep is refused at plan time", { skip: !spark }, async (context) => {
  const schema = await newSchema(context);
  await sql(`CREATE FUNCTION ${schema}.old(a INT) RETURNS INT RETURN 1`);
  const taking = (name, parameter) => ({
    name,
    parameters: [{ name: "a", type: "int", ...parameter }],
    returns: "int",
    body: "1",
  });
  const functions = inSchema(schema, [
    taking("nested", { type: "struct<a: int COMMENT 'a\\\\b'>" }),
    taking("old", { comment: "C:\\" }),
    taking("substituted", { comment: AWKWARD_TEXTS[5] }),
  ]);
  const views = inSchema(schema, [
    { name: "commented", query: "SELECT 1 AS a", columns: [{ name: "a", comment: "One" }] },
    { name: "granted", query: "SELECT 1 AS a", grants: { analysts: ["SELECT"] } },
  ]);
  assert.deepEqual(await refusals({ functions, views }), [
    ...functions.map(() => "escapes-in-signatures"),
    ...["view-column-comments", "access"],
  ]);
});
