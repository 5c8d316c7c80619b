// A site for the simulation on which every statement runs twice: on Delta, whose answer the product gets, and on the
// stand-in, which the oracle looks at. The two must take and refuse the same statements, and hold the same rows.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { isRead, Site } from "../../simulation/world/site.mjs";
import { read } from "../../support/warehouse/rows.mjs";
import { SqlError } from "../../support/warehouse/tokens.mjs";
import { catalog, onWarehouse, sql } from "./workspace.mjs";

/** Open-source Spark has no principals, and the test server keeps tags only for tables. */
const UNITY_CATALOG_ONLY =
  /^(GRANT|REVOKE|SHOW GRANTS|CREATE POLICY|SHOW EFFECTIVE|SHOW TABLES DROPPED|DESCRIBE SCHEMA|(\w+|COMMENT ON) (VOLUME|CATALOG)|(CREATE|CREATE OR REPLACE|DROP|DESCRIBE) FUNCTION|SELECT (current_user|is_account_group_member))| OWNER TO |information_schema|^ALTER (SCHEMA|VIEW) \S+ (UN)?SET TAGS/i;
const MOVES_VALUES = /^(INSERT|UPDATE)| (DROP COLUMN|RENAME COLUMN|TYPE)/;

async function outcomeOf(run) {
  try {
    return { result: await run() };
  } catch (error) {
    if (!(error instanceof SqlError || error.cause) || error.message.includes("TEST_SERVER_BUG")) throw error;
    return { error: Object.assign(new SqlError("", ""), { message: error.message }) };
  }
}

const withoutNulls = (_key, value) => value ?? undefined;

export class Twin extends Site {
  /** The test server can do neither. */
  lacks = ["move a table", "govern a materialized view"];
  #prefix = `delta_engine_test_${randomBytes(5).toString("hex")}`;
  #targets = new Set();

  /** Delta has one catalog, so each target has schemas of its own. */
  variables(target) {
    return { catalog, silver: `${this.#prefix}_${target}_silver`, gold: `${this.#prefix}_${target}_gold` };
  }

  async run(target, statement) {
    this.#targets.add(target);
    // The test server enforces no mask or filter.
    this.catalog(target).callerSeesAll = true;
    if (UNITY_CATALOG_ONLY.test(statement)) return super.run(target, statement);
    const real = await outcomeOf(() => onWarehouse(statement));
    const imitated = await outcomeOf(() => super.run(target, statement));
    const errors = `${statement}\nDelta: ${real.error?.message}\nThe stand-in: ${imitated.error?.message}`;
    assert.equal(Boolean(imitated.error), Boolean(real.error), `Only one of them refuses this.\n${errors}`);
    if (real.error) throw real.error;
    if (statement.startsWith("SELECT"))
      assert.deepEqual(imitated.result, real.result, `They count differently.\n${statement}`);
    if (!isRead(statement) && MOVES_VALUES.test(statement))
      await this.#compare(target, /\S+\.\S+/.exec(statement)[0].replaceAll("`", ""));
    return real.result;
  }

  async #compare(target, name) {
    const real = await outcomeOf(async () =>
      (await sql(`SELECT to_json(struct(*)) FROM ${name}`)).map(([text]) => JSON.parse(text)),
    );
    const imitated = await outcomeOf(() => {
      const { columns, rows } = read(this.catalog(target), name);
      return rows.map((row) => Object.fromEntries(columns.map(({ name }, at) => [name, row[at]])));
    });
    const [got, wanted] = [imitated, real].map(({ result }) =>
      result?.map((row) => JSON.stringify(row, withoutNulls)).sort(),
    );
    assert.deepEqual(
      got,
      wanted,
      `The rows of ${name} differ.\nDelta: ${wanted ?? real.error.message}\nThe stand-in: ${got}`,
    );
  }

  /** Compares every table and view a last time, and drops them. */
  async close() {
    try {
      for (const target of this.#targets)
        for (const name of this.catalog(target).tables.keys()) await this.#compare(target, name);
    } finally {
      for (const target of this.#targets)
        for (const name of this.catalog(target).schemas.keys())
          await sql(`DROP SCHEMA IF EXISTS ${name} CASCADE`);
    }
  }
}
