// The list of assumptions, on real Delta.
import assert from "node:assert/strict";
import { test } from "node:test";
import { project } from "./support/project.mjs";
import { catalog, spark, sql, suite } from "./support/workspace.mjs";

/** How the names start of those that the test server does not imitate. As it enforces no mask, it is unsafe. */
const NOT_IMITATED = [
  "A schema's comment and tags",
  "A volume reads back",
  "A dropped table is listed",
  "Grants read back",
  "Everyone is a member",
  "The table listing",
  "The tables API",
  "A view takes tags",
  "An UPDATE sees only",
  "A table cannot have both",
  "A function's parameters",
  "When a table was created",
  "The views on a column",
  "A mask is set over",
  "Partitioning becomes",
  "A column's collation",
  "An apply masks",
];

test("verify finds what it should, and leaves nothing behind", async (context) => {
  const { folder, run } = project(context);
  const differing = spark || suite.live ? [] : NOT_IMITATED;
  const { stdout } = await run(
    `verify --catalog ${catalog} --yes --format json --out answers.json`,
    differing.length > 0 ? 1 : 0,
  );
  const { checks } = JSON.parse(stdout);
  const differ = checks.filter(({ outcome }) => outcome === "differs");
  assert.deepEqual(
    differ.map(({ name }, at) => name.slice(0, differing[at]?.length)),
    differing,
    JSON.stringify(differ, null, 2),
  );
  if (spark)
    assert.deepEqual(
      checks.filter(({ detail }) => !/^(needs (?!a privilege)|$)/.test(detail)),
      [],
    );
  assert.equal(checks.at(-1).outcome, "holds");
  assert.doesNotMatch(folder.read("answers.json"), new RegExp(`\\b${catalog}\\b|127\\.0\\.0\\.1|file:/[^/]`));
  const schemas = await sql(suite.live ? `SHOW SCHEMAS IN ${catalog}` : "SHOW SCHEMAS");
  assert.deepEqual(
    schemas.flat().filter((name) => name.startsWith("delta_engine_verify_")),
    [],
  );
});
