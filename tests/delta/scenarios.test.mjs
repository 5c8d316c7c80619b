// Runs scenarios/*.yaml. docs/testing.md describes the steps.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { plan } from "delta-engine";
import { parse } from "yaml";
import {
  assertInSync,
  attempt,
  engine,
  evolve,
  fullName,
  inSchema,
  readSchemas,
  SKIP,
} from "./support/evolve.mjs";
import { assertLackRefused, isBeyondSpark, lackedBy } from "./support/plain-spark.mjs";
import {
  assertRefused,
  location,
  newSchema,
  otherCatalog,
  rowsOf,
  spark,
  sql,
  suite,
} from "./support/workspace.mjs";

const FOLDER = new URL("./scenarios/", import.meta.url);

const list = (value) => [value ?? []].flat();
const statementsOf = (report) => report.tables.flatMap((table) => table.planned_sql_statements);

/** One scenario, in schemas of its own. */
class Run {
  /** Whether some plan had neighbours to merge, so that an unmerged run would send other SQL. */
  merged = false;
  /** Set when plain Spark has refused something that the later steps need. */
  ended = false;
  /** Set once tags or keys have been skipped, after which a step may have less to do. */
  skipped = false;
  /** Set when plain Spark has refused to set tags, so that no statement can fail because of them. */
  untagged = false;

  constructor(schemas, batch, mergedOnly) {
    this.mergedOnly = mergedOnly;
    this.schemas = schemas;
    this.batch = batch;
  }

  declared(tables) {
    const named = list(tables).map((table) => ({ name: "t", ...table }));
    return inSchema(this.schemas[0], named);
  }

  async sql({ sql: statements, gives, fails, ...rest }) {
    assert.deepEqual(rest, {});
    this.ended = Boolean(this.untagged && fails);
    if (this.ended) return;
    for (const statement of list(statements)) {
      if (isBeyondSpark(statement)) {
        await assertRefused(
          statement,
          /PARSE_SYNTAX_ERROR|UNSUPPORTED|not allowed|SINGLE_PART_NAMESPACE|NOT_FOUND/,
        );
        this.untagged = statement.includes("SET TAGS");
        this.ended = !this.untagged;
        if (this.ended) return;
      } else if (fails) await assertRefused(statement, new RegExp(fails));
      else if (gives) assert.deepEqual(await sql(statement), gives);
      else await sql(statement);
    }
  }

  async apply({ apply, allow = [], sends = [], merges_into, rows = {}, ...rest }) {
    assert.deepEqual(rest, {});
    const tables = this.declared(apply);
    if (await this.endsOnSpark(tables, allow, ["auto-clustering"])) return;
    const expectedRows = await this.rowsToKeep(tables, rows);
    const { before, report, verifyAll } = await evolve(this.schemas, tables, { allow, batch: this.batch });
    verifyAll();

    const sent = statementsOf(report);
    if (!this.skipped) {
      assert.notDeepEqual(sent, [], "The step changes nothing.");
      for (const part of list(sends)) assert.match(sent.join("\n"), new RegExp(part));
    }
    if (this.batch) {
      if (merges_into && !this.skipped) assert.equal(sent.length, merges_into, sent.join("\n"));
    }
    if (this.batch && !this.mergedOnly) {
      const unmerged = await plan({ tables }, before, { ...SKIP, allow, batch: false });
      this.merged ||= !isDeepStrictEqual(sent, statementsOf(unmerged));
    }
    for (const [name, expected] of expectedRows) assert.deepEqual(await rowsOf(name), expected);
  }

  async endsOnSpark(tables, allow, essential) {
    const lacked = lackedBy(tables);
    await assertLackRefused(tables, { allow, batch: this.batch });
    this.skipped ||= lacked.length > 0;
    this.ended = lacked.some((ability) => essential.includes(ability));
    return this.ended;
  }

  /** The rows that the step gives, and for its other tables the rows that they have now. */
  async rowsToKeep(tables, given) {
    const rows = new Map(Object.entries(given).map(([name, each]) => [`${this.schemas[0]}.${name}`, each]));
    const absent = (error) => assert.match(error.message, /TABLE_OR_VIEW_NOT_FOUND/);
    for (const name of tables.map(fullName)) {
      if (!rows.has(name)) await rowsOf(name).then((found) => rows.set(name, found), absent);
    }
    return rows;
  }

  async in_sync({ in_sync, ...rest }) {
    assert.deepEqual(rest, {});
    await assertInSync(this.declared(in_sync));
  }

  async refuse({ refuse, by, allow = [], ...rest }) {
    assert.deepEqual(rest, {});
    if (await this.endsOnSpark(this.declared(refuse), allow, ["keys", "auto-clustering"])) return;
    const before = await readSchemas(this.schemas);
    const report = await attempt(engine, this.declared(refuse), { allow, batch: this.batch });
    const failures = report.tables.flatMap((table) => table.failures);
    const reasons = new Set(failures.map((each) => each.rule ?? each.reason ?? each.exception_type));
    // Plain Spark has refusals of its own, beside or in place of a rule's.
    const isLacked = spark && reasons.delete("NotSupportedByBackend");
    if (!isLacked || reasons.size > 0) assert.deepEqual([...reasons], list(by), report.render());
    assert.deepEqual((await readSchemas(this.schemas)).tables, before.tables);
  }
}

async function runScenario(context, scenario, batch) {
  const text = JSON.stringify(scenario.steps);
  const schemas = [await newSchema(context)];
  if (text.includes("$OTHER")) schemas.push(await newSchema(context, otherCatalog));
  const values = { $S: schemas[0], $OTHER: schemas[1], $LOCATION: `${location}/${schemas[0]}` };
  const steps = JSON.parse(text.replace(/\$(S|OTHER|LOCATION)\b/g, (name) => values[name]));

  const run = new Run(schemas, batch, scenario.merged_only);
  for (const [index, step] of steps.entries()) {
    const [kind] = Object.keys(step);
    assert.ok(["sql", "apply", "in_sync", "refuse"].includes(kind), `Unknown step "${kind}".`);
    await run[kind](step).catch((error) => {
      context.diagnostic(
        `Step ${index + 1} (${kind}) failed, with ${batch ? "merged" : "unmerged"} statements.`,
      );
      throw error;
    });
    if (run.ended) break;
  }
  return run;
}

function whySkipped(scenario) {
  const text = JSON.stringify(scenario.steps);
  if (scenario.local_only && suite.live) return scenario.local_only;
  if (text.includes("$OTHER") && !otherCatalog) return "needs DELTA_TEST_OTHER_CATALOG";
  if (text.includes("$LOCATION") && !location) return "needs DELTA_TEST_LOCATION";
  return false;
}

const read = (path) => readFileSync(new URL(path, FOLDER), "utf8");
const sources = [
  ...readdirSync(FOLDER).map((file) => [file.replace(".yaml", ""), read(file)]),
  ["docs", /```yaml\n(.*?)```/s.exec(read("../../../docs/testing.md"))[1]],
];
const wanted = new RegExp(suite.only, "i");
const scenarios = sources
  .flatMap(([source, text]) => parse(text).map((each) => ({ ...each, name: `${source}: ${each.name}` })))
  .filter(({ name }) => wanted.test(name));
assert.notEqual(scenarios.length, 0, `No scenario's name matches ${wanted}.`);

describe("scenarios", { concurrency: 3 }, () => {
  for (const scenario of scenarios) {
    test(scenario.name, { skip: whySkipped(scenario) }, async (context) => {
      const { merged } = await runScenario(context, scenario, true);
      if (merged && (suite.long || suite.live))
        await context.test("unmerged too", (inner) => runScenario(inner, scenario, false));
    });
  }
});
