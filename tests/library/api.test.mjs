import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as library from "delta-engine";
import { createEngine, DeclarationError, InputError, memoryCatalog, plan } from "delta-engine";
import { declared, ID, observed, snapshotOf } from "../support/tables.mjs";

test("plan takes a document or a list, and leaves its inputs alone", async () => {
  const inputs = [
    { tables: [declared({ comment: "c" }), declared({ name: "same" })] },
    snapshotOf(observed(), observed({ name: "same" })),
  ];
  const copies = structuredClone(inputs);
  const report = await plan(...inputs);
  assert.deepEqual(inputs, copies);
  assert.deepEqual(report.plannedSqlStatements, {
    "dev.silver.orders": ["COMMENT ON TABLE `dev`.`silver`.`orders` IS 'c'"],
  });
  assert.deepEqual((await plan(inputs[0].tables, inputs[1])).tables, report.tables);
  assert.deepEqual(JSON.parse(JSON.stringify(report)), report.toJSON());
  assert.ok(Date.parse(report.toJSON().ended_at) >= Date.parse(report.toJSON().started_at));
});

test("a deferred table is announced once", async () => {
  const tables = [declared({ scope: "tags" }), declared({ name: "other" })];
  const engine = await createEngine(memoryCatalog());
  for (const run of [
    (options) => plan(tables, snapshotOf(), options),
    (options) => engine.plan(tables, options),
    (options) => engine.sync(tables, options),
    (options) => engine.sync(tables, { ...options, confirm: () => true }),
  ]) {
    const notices = [];
    await run({ onNotice: (notice) => notices.push(notice) });
    assert.equal(notices.length, 1);
    assert.match(notices[0], /^dev\.silver\.orders: .*scope/);
  }
});

test("a misspelt or mistyped option never turns into a real run", async () => {
  const catalog = memoryCatalog();
  const engine = await createEngine(catalog);
  await assert.rejects(engine.sync([declared()], { dryrun: true }), /Did you mean dryRun\?/);
  const wrong = [
    { dry_run: true },
    { dryRun: "true" },
    { concurrency: 0 },
    { select: [] },
    { allow: ["dataloss"] },
    { allow: "data-loss" },
    { signal: {} },
    { batch: "maybe" },
    true,
    null,
  ];
  for (const options of wrong)
    await assert.rejects(engine.sync([declared()], options), InputError, JSON.stringify(options));
  await assert.rejects(engine.apply((await engine.plan([declared()])).saved, { select: ["x"] }), InputError);
  assert.deepEqual((await catalog.snapshot()).tables, []);
});

test("what is no catalog is refused with the choices", async () => {
  for (const wrong of [undefined, {}, snapshotOf(), library.databricks]) {
    await assert.rejects(createEngine(wrong), { name: "ConfigurationError", message: /memoryCatalog/ });
  }
});

test("a memory catalog shares nothing with its caller", async () => {
  const initial = snapshotOf(observed());
  const catalog = memoryCatalog(initial);
  initial.tables.pop();
  (await catalog.snapshot()).tables.pop();
  assert.equal((await catalog.snapshot()).tables.length, 1);
});

test("a snapshot covers what was asked for and no more", async () => {
  const tables = [observed(), observed({ schema: "gold" }), observed({ catalog: "prod" })];
  const engine = await createEngine(memoryCatalog(tables));
  const take = async (selection) => {
    const snapshot = await engine.snapshot(selection);
    return [snapshot.covers.toSorted(), snapshot.tables?.length ?? 0];
  };
  assert.deepEqual(await take({ schemas: ["DEV.silver"] }), [["dev.silver.*"], 1]);
  assert.deepEqual(await take({ schemas: ["dev.*"] }), [["dev.gold.*", "dev.silver.*"], 2]);
  assert.deepEqual(await take({ tables: ["dev.gold.none"], declarations: [declared()] }), [
    ["dev.gold.none", "dev.silver.orders"],
    1,
  ]);
  await assert.rejects(engine.snapshot({ schemas: ["silver"] }), /Expected catalog\.schema/);
});

test("no bad input leaves the core unusable", async () => {
  const nested = (depth) => JSON.parse(`${"[".repeat(depth)}${"]".repeat(depth)}`);
  const circular = declared();
  circular.tags = circular;
  const column = (more) => [declared({ columns: [{ ...ID, ...more }] })];
  const badDeclarations = [
    undefined,
    null,
    "tables",
    {},
    declared(),
    { tables: {} },
    [null],
    column({ type: `${"array<".repeat(50_000)}int${">".repeat(50_000)}` }),
    column({ type: "decimal(99999999999999999999,1)" }),
    column({ type: "struct<`" }),
    column({ nullable: "maybe" }),
    column({ default: "(".repeat(50_000) }),
    column({ type: "bigint", identity: { start: 1e30 } }),
  ];
  const stillWorks = async () => assert.equal((await plan([declared()], snapshotOf())).hasChanges, true);
  for (const [index, declarations] of badDeclarations.entries()) {
    await assert.rejects(plan(declarations, snapshotOf()), DeclarationError, `declarations ${index}`);
    await stillWorks();
  }
  for (const [notJson, cause] of [
    [circular, /circular/],
    [declared({ tags: { big: 1n } }), /BigInt/],
    [declared({ comment: "\ud800" }), /surrogate/],
    [nested(2000), /deep/],
  ]) {
    await assert.rejects(plan([notJson], snapshotOf()), { name: "InputError", message: cause });
    await stillWorks();
  }
  for (const [index, snapshot] of [
    undefined,
    null,
    [],
    {},
    { snapshot_version: 2 },
    snapshotOf(null),
    snapshotOf({}),
    snapshotOf(nested(2000)),
  ].entries()) {
    await assert.rejects(plan([declared()], snapshot), { name: "InputError" }, `snapshot ${index}`);
    await stillWorks();
  }
});

test("the browser's entry has the same exports, and plans", async () => {
  const browser = await import("../../dist/browser.js");
  assert.deepEqual(Object.keys(browser), Object.keys(library));
  assert.throws(() => browser.localCatalog("catalog.json"), {
    name: "ConfigurationError",
    message: /memoryCatalog/,
  });
  browser.setWasmSource(readFileSync(new URL(import.meta.resolve("delta-engine/core.wasm"))));
  const engine = await browser.createEngine(browser.memoryCatalog());
  assert.equal((await engine.sync([declared()])).tables[0].state, "applied");
});
