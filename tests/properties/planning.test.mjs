// PROPERTY_SEED and PROPERTY_RUNS widen the search.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createEngine, memoryCatalog, plan, SyncFailedError } from "delta-engine";
import fc from "fast-check";
import { ID, observed } from "../support/tables.mjs";
import { estates, mirrorOf } from "./estates.mjs";

const seed = Number(process.env.PROPERTY_SEED ?? 20);
const numRuns = Number(process.env.PROPERTY_RUNS ?? 300);

const holds = (arbitraries, predicate) =>
  fc.assert(fc.asyncProperty(...arbitraries, predicate), { seed, numRuns, includeErrorInReport: true });

const changing = (report) => report.tables.filter((table) => table.has_changes && !table.has_failures);
const statements = (tables) => tables.flatMap((table) => table.planned_sql_statements);
const rules = (report) => report.tables.flatMap((table) => table.failures.map((failure) => failure.rule));

async function applied(snapshot, declarations, options) {
  const catalog = memoryCatalog(snapshot);
  const engine = await createEngine(catalog);
  const report = await engine.sync(declarations, options).catch((error) => {
    if (!(error instanceof SyncFailedError)) throw error;
    return error.report;
  });
  return { report, snapshot: await catalog.snapshot() };
}

const STATEMENT_KINDS = [
  /^CREATE TABLE .* GENERATED ALWAYS AS IDENTITY/s,
  /^CREATE TABLE .* LOCATION /s,
  /RENAME TO/,
  /RENAME COLUMN `\w+` TO/,
  /RENAME COLUMN `\w+`\./,
  /ADD COLUMN `\w+` /,
  /ADD COLUMNS/,
  /ADD COLUMN .* AFTER /s,
  /DROP COLUMN `\w+`$/,
  /DROP COLUMN `\w+`\./,
  /ALTER COLUMN `\w+` TYPE/,
  /ALTER COLUMN `\w+`\..* TYPE/,
  /ALTER COLUMN `\w+`\..* COMMENT/,
  /DROP NOT NULL/,
  /SET DEFAULT/,
  /DROP DEFAULT/,
  / CHECK /,
  /CLUSTER BY AUTO/,
  /CLUSTER BY NONE/,
  /UNSET TAGS/,
  /UNSET TBLPROPERTIES/,
  /DROP PRIMARY KEY/,
  /FOREIGN KEY/,
  / RELY$/,
];

test("an accepted plan, once applied, plans empty, merged or not", async () => {
  const accepted = [];
  await holds([estates, fc.boolean()], async ({ declarations, snapshot }, batch) => {
    const first = await applied(snapshot, declarations, { batch });
    assert.ok(!rules(first.report).includes("PlanDoesNotConverge"), first.report.render());
    const again = await plan(declarations, first.snapshot);
    for (const { name } of first.report.tables.filter((table) => !table.has_failures)) {
      const table = again.tables.find((other) => other.name === name);
      assert.deepEqual([table.planned_sql_statements, table.failures], [[], []]);
    }
    accepted.push(...changing(first.report));
  });
  assert.ok(accepted.length > numRuns, `only ${accepted.length} accepted plans`);
  const sql = statements(accepted);
  assert.deepEqual(
    STATEMENT_KINDS.filter((kind) => !sql.some((statement) => kind.test(statement))),
    [],
  );
});

test("but for keys that make way and keep their names, batching changes neither the verdicts nor the changes", () =>
  holds([estates], async ({ declarations, snapshot }) => {
    const python = await plan(declarations, snapshot, { batch: false });
    fc.pre(!rules(python).includes("PrimaryKeyReferencedByForeignKeys"));
    const unnamed = ({ statement_index: _, restores_index: __, ...change }) =>
      change.kind === "keys" && change.operation === "add"
        ? change.detail.replace(" RELY", "")
        : JSON.stringify(change);
    const verdicts = async (batch) =>
      (await plan(declarations, snapshot, { batch })).tables.map(({ status, hazards, changes }) => ({
        status,
        hazards: hazards.map(({ statement_index: _, ...hazard }) => JSON.stringify(hazard)).sort(),
        changes: changes.map(unnamed).sort(),
      }));
    assert.deepEqual(await verdicts(true), await verdicts(false));
  }));

const TAGS = /^ALTER TABLE \S+ (ALTER COLUMN `([^`]|``)+` )?(UN)?SET TAGS \(/;
const COMMENTS = /^(COMMENT ON TABLE |ALTER TABLE \S+ ALTER COLUMN (`([^`]|``)+`\.?)+ COMMENT ')/;
const KEYS =
  /^ALTER TABLE \S+ (ADD (CONSTRAINT \S+ )?(PRIMARY|FOREIGN) KEY|DROP PRIMARY KEY|DROP CONSTRAINT IF EXISTS `fk)/;
const ALLOWED = { tags: [TAGS], annotations: [TAGS, COMMENTS], metadata: [TAGS, COMMENTS, KEYS] };

/** The declaration with only the chosen aspects as wanted, and the others as the catalog has them. */
function narrowed(wanted, found, scope, drifting) {
  const mirror = mirrorOf(found);
  const sameColumn = (column) => wanted.columns.find(({ name }) => name === column.name) ?? column;
  const from = (aspect, declared, mirrored) => (drifting.includes(aspect) ? declared : mirrored);
  return {
    ...mirror,
    scope,
    ignore_tags: wanted.ignore_tags,
    properties: wanted.properties,
    tags: from("tags", wanted.tags, mirror.tags),
    comment: from("comments", wanted.comment, mirror.comment),
    checks: from("checks", wanted.checks, mirror.checks),
    primary_key: from("keys", wanted.primary_key && [mirror.columns[0].name], mirror.primary_key),
    primary_key_name: undefined,
    primary_key_rely: undefined,
    foreign_keys: from("keys", [], mirror.foreign_keys),
    columns: mirror.columns.map((column) => ({
      ...column,
      tags: from("tags", sameColumn(column).tags, column.tags),
      comment: from("comments", sameColumn(column).comment, column.comment),
      type: from("types", sameColumn(column).type, column.type),
      default: from("defaults", sameColumn(column).default, column.default),
    })),
  };
}

test("a restricted scope never emits a statement outside its aspects", async () => {
  const counts = { accepted: 0, refused: 0 };
  const aspects = fc.subarray(["tags", "comments", "keys", "checks", "types", "defaults"]);
  const scopes = fc.constantFrom(...Object.keys(ALLOWED));
  await holds([estates, scopes, aspects, fc.boolean()], async (estate, scope, drifting, batch) => {
    const declarations = estate.snapshot.tables.map((found) => {
      const wanted = estate.declarations.find(({ name }) => name.at(-1) === found.name.at(-1));
      return narrowed(wanted, found, scope, drifting);
    });
    const report = await plan(declarations, estate.snapshot, { batch, allow: ["data-loss"] });
    for (const sql of statements(report.tables)) {
      assert.ok(
        ALLOWED[scope].some((kind) => kind.test(sql)),
        `${scope}: ${sql}`,
      );
    }
    assert.ok(!rules(report).includes("PlanDoesNotConverge"), report.render());
    counts.accepted += changing(report).length;
    counts.refused += rules(report).filter((rule) => rule === "UnmanagedAspectDrift").length;
  });
  assert.ok(Math.min(counts.accepted, counts.refused) > numRuns / 10, JSON.stringify(counts));
});

/** Shuffles the tables and the keys of every mapping. The order of columns is part of a table. */
function shuffled(value, random, isTableList = true) {
  const shuffle = (list) =>
    list
      .map((item) => [random.next().value, item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  const inner = (item) => shuffled(item, random, false);
  if (Array.isArray(value)) return (isTableList ? shuffle(value) : value).map(inner);
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(shuffle(Object.entries(value)).map(([key, item]) => [key, inner(item)]));
}

test("the order of declarations and of a snapshot never matters", () =>
  holds(
    [estates, fc.infiniteStream(fc.nat()), fc.boolean()],
    async ({ declarations, snapshot }, random, batch) => {
      const essence = ({ tables }) =>
        tables.map(({ name, status, changes, planned_sql_statements }) => [
          name,
          status,
          changes,
          planned_sql_statements,
        ]);
      const mixed = { ...snapshot, tables: shuffled(snapshot.tables, random) };
      assert.deepEqual(
        essence(await plan(shuffled(declarations, random), mixed, { batch })),
        essence(await plan(declarations, snapshot, { batch })),
      );
    },
  ));

test("saving a plan changes no verdict", async () => {
  const patterns = ["*", "dev.*", "dev.silver.*", "dev.gold.*", ...[0, 1, 2].map((n) => `dev.silver.t${n}`)];
  const some = (most) => fc.subarray(patterns, { maxLength: most });
  const surroundings = fc.record({
    covers: fc.oneof(fc.constant(["*"]), some(3)),
    errors: fc.oneof(fc.constant([]), some(1)),
    takenNames: fc.subarray(["t0_pk", "t1_pk", "t2_pk", "t1_t0_fk", "t2_t0_fk"]),
    declares: fc.integer({ min: 1, max: 3 }),
    options: fc.record({ batch: fc.boolean(), unmanaged: fc.boolean() }),
  });
  const seen = new Set();
  await holds([estates, surroundings], async (estate, { covers, errors, takenNames, declares, options }) => {
    const others = takenNames.map((name) =>
      observed({
        name: `archive_${name}`,
        columns: [{ ...ID, nullable: false }],
        primary_key: { name, columns: ["id"] },
      }),
    );
    const snapshot = {
      ...estate.snapshot,
      covers,
      tables: [...estate.snapshot.tables, ...others],
      errors: errors.map((table) => ({ table, exception_type: "DENIED", message: "No." })),
    };
    const tables = estate.declarations.slice(-declares);
    const verdict = (report) => ({ ...report.toJSON(), started_at: "", ended_at: "" });
    const direct = await plan(tables, snapshot, options);
    const { report, saved } = await (await createEngine(memoryCatalog(snapshot))).plan(tables, options);
    const stored = JSON.parse(JSON.stringify(saved));
    assert.deepEqual(verdict(report), verdict(direct));
    assert.deepEqual(
      verdict(await plan(stored.declarations, stored.snapshot, stored.options)),
      verdict(direct),
    );
    for (const { status, failures } of direct.tables) seen.add(failures[0]?.rule ?? status);
  });
  for (const outcome of ["SUCCESS", "READ_FAILED", "ConstraintNameTaken"])
    assert.ok(seen.has(outcome), outcome);
});
