// biome-ignore-all lint/suspicious/noTemplateCurlyInString: scripts and declarations have variables of that form
// Scripts as people keep them: in migration tools, in notebooks and as templates.
import assert from "node:assert/strict";
import { test } from "node:test";
import { column, succeeds } from "./fixtures.mjs";
import { imported, inSilver } from "./scripts.mjs";

const names = (table) => table.columns.map(({ name }) => name).join("");
const inDdl = (files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`ddl/${name}`, text]));

test("a mask that a later Flyway version sets again is there", async (t) => {
  const { made } = await imported(t, {
    "ddl/V1__make.sql": "CREATE TABLE t (a STRING MASK m); GRANT SELECT ON t TO x",
    "ddl/V2__lift.sql": "ALTER TABLE t ALTER a DROP MASK",
    "ddl/V2.1__again.sql": "ALTER TABLE t ALTER a SET MASK m",
  });
  assert.deepEqual(made.t.columns[0].mask, { function: "dev.silver.m" });
});

test("code that masks tables whose names it computes keeps every table out", async (t) => {
  const loop = 'for each in listed:\n    spark.sql(f"ALTER TABLE {each.name} ALTER COLUMN a SET MASK m")\n';
  const { made } = await imported(
    t,
    inDdl({
      "a.sql": "CREATE TABLE t (a STRING); CREATE SCHEMA s",
      "b.py": `# Databricks notebook source\n${loop}`,
    }),
    { code: 1 },
  );
  assert.deepEqual(Object.keys(made), ["s"]);
});

/** The scripts that run, in their order; those that do not; and other files. */
const LAYOUTS = {
  Flyway: [
    "beforeMigrate z/V1__a V2__a a/V2.1__a V2_2__a V2.10__a V10__a R__a_b R__aa afterMigrate__a",
    "U2__a U2.1__a afterMigrateError beforeClean",
  ],
  "a Flyway baseline": ["B2__all V3__a", "B1__all V1__a V2__a"],
  "golang-migrate": ["1_a.up 2_a.up 10_a.up", "1_a.down 2_a.down 10_a.down"],
  "numbered files": ["1_a 2_z 2.1_a 2_2_a 10_drill_down 11_a_up", "2_z_rollback 11_a_down rollback/1_b"],
  "numbered folders": ["v1/1_a v1/10_a v1.2/2_a v1.10/1_a", ""],
  "folders by time": ["2024-01-09-120000_a/up 2024-01-10-090000_a/up", "2024-01-09-120000_a/down"],
  yoyo: ["0001.z 0003.a 0002.a", "0001.z.rollback", { "0002.a.sql": "-- depends: 0001.z 0003.a\n" }],
  Sqitch: [
    "deploy/z deploy/m@v1 deploy/a deploy/m",
    "revert/z revert/a verify/a",
    { "sqitch.plan": "%project=p\n\nz 2024 Me # a\nm [z] 2024\n@v1 2024\na 2024\nm [m@v1] 2024\n" },
  ],
  Liquibase: [
    "sql/z sql/2 sql/1",
    "",
    {
      "db.changelog.xml":
        '<include file="sql/z.sql"/><include file="ddl/sql/2.sql"/><sqlFile path="sql/1.sql"/>',
    },
  ],
};

for (const [tool, [forward, back, others = {}]] of Object.entries(LAYOUTS)) {
  test(`the order and the undo scripts of ${tool}`, async (t) => {
    const files = { ...others };
    const letters = forward.split(" ").map((stem, at) => {
      const letter = "abcdefghij"[at];
      const sql = at === 0 ? "CREATE TABLE t (a INT)" : `ALTER TABLE t ADD COLUMN ${letter} INT`;
      files[`${stem}.sql`] = `${others[`${stem}.sql`] ?? ""}BEGIN;\n${sql};\nCOMMIT;`;
      return letter;
    });
    for (const stem of back.match(/\S+/g) ?? []) files[`${stem}.sql`] = "DROP TABLE t";
    const { made, stdout } = await imported(t, inDdl(files));
    assert.equal(names(made.t), letters.join(""));
    assert.doesNotMatch(stdout, /note:/);
    for (const stem of back.match(/\S+/g) ?? []) assert.ok(stdout.includes(`ddl/${stem}.sql`), stem);
  });
}

test("files that have no numbers keep the order given, beside those that have", async (t) => {
  const add = (name) => `ALTER TABLE t ADD COLUMN ${name} INT`;
  const files = {
    "z.sql": "CREATE TABLE t (a INT)",
    "10.sql": add("c"),
    "9.sql": add("b"),
    "a.sql": add("d"),
  };
  assert.equal(
    names((await imported(t, files, { flags: "--from z.sql 10.sql 9.sql a.sql" })).made.t),
    "abcd",
  );
});

test("the part of a migration that goes back is passed over", async (t) => {
  const marks = [
    ["-- +goose Up", "-- +goose Down"],
    ["-- +migrate Up notransaction", "-- +migrate Down"],
    ["-- migrate:up", "-- migrate:down transaction:false"],
    ["-- // first", "-- //@UNDO"],
    ["# --- !Ups", "# --- !Downs"],
    ["", "---- create above / drop below ----"],
    ["-- Up Migration", "-- Down Migration"],
  ];
  const files = marks.map(([up, down], at) => [
    `ddl/${at}.sql`,
    `${up}\nCREATE TABLE t${at} (a STRING MASK m)\n${down}\nALTER TABLE t${at} ALTER a DROP MASK;`,
  ]);
  const { made, stdout } = await imported(t, {
    ...Object.fromEntries(files),
    "ddl/back-first.sql": "-- migrate:down\nDROP TABLE u;\n-- migrate:up\nCREATE TABLE u (a STRING MASK m)",
    "ddl/prose.sql": "CREATE TABLE v (\n-- down\na STRING MASK m)",
    "ddl/liquibase.sql": `--liquibase formatted sql\n--changeset me:1\nCREATE TABLE w (a STRING)\n--rollback DROP TABLE w;
      --changeset me:2\nALTER TABLE w ALTER a SET MASK m\n/* liquibase rollback\nDROP TABLE w;\n*/`,
  });
  assert.equal(Object.values(made).filter(({ columns }) => columns[0].mask).length, 10);
  assert.match(stdout, /Passed over an undo section in ddl\/0\.sql, line 4; ddl\/1\.sql/);
});

const source = (...cells) => `-- Databricks notebook source\n${cells.join("\n\n-- COMMAND ----------\n\n")}`;
const python = (code) => `%python\n${code}`.replace(/^/gm, "-- MAGIC ");
const jupyter = (metadata, ...cells) =>
  JSON.stringify(
    {
      cells: cells.map((text) => ({
        cell_type: text.startsWith("# ") ? "markdown" : "code",
        outputs: [{ text: ["CREATE TABLE shown (a INT)"] }],
        source: text.split(/(?<=\n)/),
      })),
      metadata,
    },
    null,
    1,
  );
const DATABRICKS = "application/vnd.databricks.v1+notebook";
const CRATES = "CREATE OR REPLACE TABLE ${catalog}.${layer}.crates (a INT)";

const WIDGETS = {
  SQL: (layer) => ["sql", source(`CREATE WIDGET TEXT layer DEFAULT "${layer}"`, CRATES)],
  Python: (layer) => [
    "sql",
    source(
      python(
        `# dbutils.widgets.text("layer", "old")\ndbutils.widgets.dropdown(\n"layer", defaultValue='${layer}', choices=[])`,
      ),
      "CREATE TABLE IF NOT EXISTS IDENTIFIER(:catalog || '.' || :layer || '.crates') (a INT)",
    ),
  ],
  "a USE in code": (layer) => [
    "sql",
    source(
      python(`dbutils.widgets.text("layer", "${layer}")\nspark.sql(f"USE {catalog}.{layer}")`),
      "DROP TABLE IF EXISTS crates; CREATE TABLE crates (a INT)",
    ),
  ],
  "an .ipynb": (layer) => [
    "ipynb",
    jupyter({ [DATABRICKS]: { language: "sql", widgets: { layer: { currentValue: layer } } } }, CRATES),
  ],
};
const twoLayers = (notebook) =>
  Object.fromEntries(
    ["bronze", "silver"].map((layer) => [`ddl/${layer}.${notebook(layer)[0]}`, notebook(layer)[1]]),
  );

for (const [kind, notebook] of Object.entries(WIDGETS)) {
  test(`a widget's default is its own notebook's: ${kind}`, async (t) => {
    const { names } = await imported(t, twoLayers(notebook));
    assert.deepEqual(names, ["catalog.bronze.crates.yaml", "catalog.silver.crates.yaml"]);
  });
}

test("two notebooks that may mean two tables by one name are an error that names both", async (t) => {
  const cases = [
    [twoLayers(WIDGETS.SQL), "--from ddl --var layer=gold"],
    [twoLayers(() => ["sql", source(CRATES)]), "--from ddl"],
  ];
  for (const [files, flags] of cases) {
    const { names, stdout } = await imported(t, files, { flags, code: 1 });
    assert.match(stdout, /silver\.sql:\d+: error: ddl\/bronze\.sql:\d+ creates this too, and \$\{layer\}/);
    assert.deepEqual(names, []);
  }
});

test("a widget on which the notebooks agree stays a variable", async (t) => {
  const { made, stdout } = await imported(
    t,
    twoLayers(() => WIDGETS.SQL("bronze")),
  );
  assert.equal(made.crates.schema, "${layer}");
  assert.match(stdout, /set these variables .*: catalog, layer\n/);
});

test("an .ipynb gives its SQL cells, and an error is on the file's line", async (t) => {
  const broken = jupyter({}, "# Title", "%sql\nCREATE TABLE bad (\na INT ENCRYPTED)");
  const { made, stdout } = await imported(
    t,
    inDdl({
      "a.ipynb": jupyter(
        { [DATABRICKS]: { language: "python" } },
        "# CREATE TABLE no (a INT)",
        "print(1)",
        "%sql\nCREATE TABLE a (x INT)",
        "%%sql --no-index\nCREATE TABLE b (x INT)",
      ),
      "b.ipynb": jupyter(
        { [DATABRICKS]: { language: "sql" } },
        "CREATE TABLE c (x INT)",
        "%python\nprint(1)",
      ),
      "c.ipynb": JSON.stringify({
        metadata: { kernelspec: { language: "SQL" } },
        cells: [{ cell_type: "code", source: "CREATE TABLE d (x INT)" }],
      }),
      "d.ipynb": broken,
    }),
    { code: 1 },
  );
  assert.deepEqual(Object.keys(made), ["a", "b", "c", "d"]);
  const line = broken.split("\n").findIndex((text) => text.includes("ENCRYPTED")) + 1;
  assert.match(stdout, new RegExp(`d\\.ipynb:${line}: error: .*'ENCRYPTED'.*\n4 tables imported, 1 error`));
});

test("a function without RETURNS is imported, applies, and then plans empty", async (t) => {
  const { made, folder } = await imported(
    t,
    "CREATE FUNCTION m(v STRING) RETURN '*'; CREATE TABLE t (a STRING MASK m)",
  );
  assert.deepEqual(made.m, inSilver("m", { parameters: [column("v")], body: "'*'" }));
  await succeeds(folder.run("apply tables --local catalog.json"));
  await succeeds(folder.run("plan tables --local catalog.json --fail-on-changes"));
});

test("a query of typed values that gives no rows is a list of columns", async (t) => {
  const { made } = await imported(
    t,
    `CREATE TABLE t AS SELECT CAST(NULL AS int) AS id WHERE 1 = 0;
    CREATE TABLE u USING DELTA PARTITIONED BY (d) AS (SELECT cast(f(x, 1) AS DECIMAL(9, 2)) a, NULL::ARRAY<VARCHAR(5)> b,
      '' AS \`c\`, DATE '2024-01-01' d, 0L e, -1 f, false g, current_timestamp() h, double(NULL) i,
      IF(x IS NULL, to_date(x, 'yyyy'), try_cast(x AS DATE)) AS j FROM x LIMIT 0)`,
  );
  assert.deepEqual(made.t, inSilver("t", { columns: [column("id", "int")] }));
  assert.equal(
    made.u.columns.map(({ name, type }) => `${name} ${type}`).join("; "),
    "a decimal(9,2); b array<string>; c string; d date; e bigint; f int; g boolean; h timestamp; i double; j date",
  );
});

test("a placeholder of any style is a variable", async (t) => {
  const styles =
    "{{ X }};{{.X}};{{ var('X', 'a') | lower }};{X};$X;$(X);${X:-a};:X;<X>;<<X>>;%(X)s;@X;&X;#{X}#;%X%;__X__";
  const files = styles.split(";").map((style, at) => {
    const [lake, team] = ["LAKE", "TEAM"].map((name) => style.replace("X", name));
    return [
      `ddl/${at}.sql`,
      `CREATE TABLE ${lake}.s.t${at} (a ARRAY<INT>); GRANT SELECT ON ${lake}.s.t${at} TO ${team};
      CREATE VIEW ${lake}.s.v${at} AS SELECT a FROM ${lake}.s.t${at}`,
    ];
  });
  const { made } = await imported(t, Object.fromEntries(files));
  for (const at of files.keys()) {
    assert.deepEqual([made[`t${at}`].catalog, made[`t${at}`].grants], ["${LAKE}", { "${TEAM}": ["SELECT"] }]);
    assert.equal(made[`v${at}`].query, `SELECT a FROM \${LAKE}.s.t${at}`);
  }
});

test("SQL and text that only look like placeholders stay as they are", async (t) => {
  const query = `SELECT raw:a.b, raw :c, x::int, '{{ a }} {b} $c <d> :e @f', CAST(s AS STRUCT<a :INT>), \`<g>\`, a%b%c
    FROM c.s.t@v1 JOIN c.s.u ON a<b AND c>d JOIN c.s.w ON a&b = 1 WHERE j LIKE '{%' -- {h}\nAND a<<b>>c = 0`;
  const { made, stdout } = await imported(t, `CREATE VIEW v COMMENT 'As {i}' AS ${query}`);
  assert.deepEqual([made.v.query, made.v.comment], [query, "As {i}"]);
  assert.doesNotMatch(stdout, /variables/);
});

test("placeholders in quotes, in IDENTIFIER and in a template's own variables", async (t) => {
  const { made } = await imported(
    t,
    `{# it's a comment; #} {% set zone = "gold" %}
    CREATE TABLE \`{{ lake }}\`.{{ zone }}.a (x INT) LOCATION 'abfss://<box>@store/{{ zone }}';
    CREATE FUNCTION f() RETURN is_member('{{ admins }}');
    USE CATALOG IDENTIFIER({{ lake }});
    DECLARE OR REPLACE VARIABLE place STRING DEFAULT 'one';
    CREATE TABLE IDENTIFIER(place || '.b') (x INT);
    SET VAR place = concat(current_catalog(), '.', :team);
    CREATE VIEW IDENTIFIER(session.place || '.c') AS SELECT x FROM IDENTIFIER(place || '.b') WHERE x = :n`,
  );
  assert.deepEqual(
    [made.a.catalog, made.a.schema, made.a.location],
    ["${lake}", "gold", "abfss://${box}@store/gold"],
  );
  assert.equal(made.f.body, "is_member('${admins}')");
  assert.deepEqual([made.b.schema, made.c.schema], ["one", "${team}"]);
  assert.equal(made.c.query, "SELECT x FROM ${lake}.${team}.b WHERE x = '${n}'");
});

test("a placeholder for more than a name is named once, and is read when it has a value", async (t) => {
  const script = ["a", "b", "c"]
    .map((name) => `CREATE TABLE ${name} (id {key}) {more};\nGRANT SELECT ON ${name} TO x;`)
    .join("\n");
  const { stdout } = await imported(t, script, { code: 1 });
  assert.deepEqual(stdout.match(/error: .*/g), [
    "error: ${key} stands for more than a name. Give its text with --var key=TEXT. dev.silver.a is not imported. " +
      "3 like this: also ddl/a.sql, lines 3 (dev.silver.b), 5 (dev.silver.c)",
  ]);
  const config = {
    "delta-engine.yaml": {
      variables: { catalog: "c", schema: "s", key: "INT NOT NULL", more: "CLUSTER BY (id)" },
    },
  };
  const { made } = await imported(t, script, { config });
  assert.deepEqual(
    [made.c.columns, made.c.clustered_by],
    [[column("id", "int", { nullable: false })], ["id"]],
  );
});

test("what is known and not covered is named once, with a count", async (t) => {
  const files = Array.from({ length: 40 }, (_, at) => [
    `ddl/${at}.sql`,
    `CREATE TABLE t${at} (a INT); CREATE UNIQUE INDEX i ON t${at} (a); INSERT INTO t${at} VALUES (1);
    CREATE TABLE raw${at} (a INT) USING csv; COMMENT ON COLUMN raw${at}.a IS 'A';`,
  ]);
  const { stdout } = await imported(t, { ...Object.fromEntries(files), "ddl/z.sql": "DROP TABLE t7" });
  const lines = stdout.match(/^.*(note:|Passed over).*/gm);
  assert.equal(lines.length, 6, stdout);
  assert.match(stdout, /0\.sql:1: note: .*UNIQUE INDEX.* 40 like this: .* and 29 more\n/);
  assert.match(lines.at(-1), /t7 is dropped here/);
});
