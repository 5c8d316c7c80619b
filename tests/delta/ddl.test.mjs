// A script is run, and is imported without a look at what it made. The two must agree.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { isBeyondSpark } from "./support/plain-spark.mjs";
import { project } from "./support/project.mjs";
import { location, newSchema, spark, sql, suite } from "./support/workspace.mjs";

const UNTIDY = readFileSync(new URL("./untidy-schema.sql", import.meta.url), "utf8");
const REWORKED = `
CREATE TABLE $S.again (gone INT) USING delta;
DROP TABLE $S.again;
CREATE TABLE $S.again (a INT) USING delta COMMENT 'first' TBLPROPERTIES ('delta.appendOnly' = 'false', 'k' = 'v');
CREATE OR REPLACE TABLE $S.again (b STRING COMMENT 'one' ' two' /* a /* nested */ comment */) USING delta;
CREATE TABLE IF NOT EXISTS $S.again (never INT) USING delta;
CREATE TABLE $S.hive_style (a INT NOT NULL) USING delta PARTITIONED BY (day DATE COMMENT 'last')
TBLPROPERTIES (delta.enablechangedatafeed = true, 'delta.constraints.small' 'a < 9');
ALTER TABLE $S.hive_style ALTER COLUMN a DROP NOT NULL;
ALTER TABLE $S.hive_style CHANGE COLUMN a a INT COMMENT 'again';
ALTER TABLE $S.hive_style ADD CONSTRAINT big CHECK (a > 0 -- why
  AND a <> 5);
CREATE TABLE $S.shaped USING delta PARTITIONED BY (day) AS SELECT CAST(NULL AS int) AS id, DATE '2024-01-01' day,
  CAST(NULL AS VARCHAR(5)) AS code, NULL::ARRAY<DECIMAL(9, 2)> sums, '' note, 0L n, false flag, current_timestamp() seen,
  IF(true, to_date('2024', 'yyyy'), try_cast(NULL AS DATE)) AS since WHERE 1 = 0;
CREATE FUNCTION $S.doubled(a INT) RETURN a * 2;
`;

test("the declarations of a script plan empty against what it made", async (context) => {
  const schema = await newSchema(context);
  const statements = (UNTIDY + REWORKED)
    .split(/;\n/)
    .map((text) => text.trim())
    .filter((text) => text && !(suite.live && text.startsWith("-- local only")))
    .filter((text) => (location || !text.includes("$LOCATION")) && !isBeyondSpark(text))
    // The local stand-in's information_schema cannot show these.
    .filter((text) => spark || suite.live || !/^(GRANT|CREATE FUNCTION) /.test(text))
    // Plain Spark takes no catalog in a new name.
    .map((text) => (spark ? text.replace("RENAME TO $S.", "RENAME TO ") : text))
    .map((text) => text.replaceAll("$S", schema).replaceAll("$LOCATION", `${location}/${schema}`));
  for (const statement of statements) await sql(statement);

  const { folder, report } = project(context, { "schema.sql": statements.join(";\n") });
  const { code, stdout, stderr } = await folder.run("import --from schema.sql --out tables");
  assert.equal(code, 0, stdout + stderr);
  const written = stdout.match(/^Wrote /gm).length;
  assert.ok(written >= (spark ? 29 : 36), stdout);
  const { counts } = await report("plan tables");
  assert.deepEqual(counts, { changed: 0, unchanged: written, deferred: 0, failed: 0 });
});
