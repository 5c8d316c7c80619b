import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createEngine, memoryCatalog } from "delta-engine";
import { ROOT, workspace } from "../support/cli.mjs";
import { followPage } from "../support/manual.mjs";
import { declared } from "../support/tables.mjs";
import { keyed, live } from "./live.mjs";

test("the library page's programs print what it shows", async (t) => {
  const folder = workspace(t);
  mkdirSync(folder.path("node_modules"));
  symlinkSync(ROOT, folder.path("node_modules/delta-engine"));
  await followPage("docs/library.md", folder, { env: (await live(t)).warehouse.env });
});

test("the formats page's snapshot reads as it says, and the page names every key", async () => {
  const page = readFileSync(join(ROOT, "docs/formats.md"), "utf8");
  const engine = await createEngine(memoryCatalog(JSON.parse(/```json\n(.*?)```/s.exec(page)[1])));
  const tables = [
    declared({ schema: "gold" }),
    keyed("new", "orders"),
    declared(),
    declared({ name: "salaries" }),
  ];
  const { report, saved } = await engine.plan(tables, { base: [], commit: "abc" });
  assert.deepEqual(
    Object.fromEntries(report.tables.map(({ name, status, creates }) => [name, [status, creates]])),
    {
      "dev.gold.orders": ["READ_FAILED", false],
      "dev.silver.new": ["FOREIGN_KEY_FAILED", true],
      "dev.silver.orders": ["PLANNING_FAILED", false],
      "dev.silver.salaries": ["READ_FAILED", false],
    },
  );
  const parts = report.tables.flatMap((table) => [
    table,
    ...table.changes,
    ...table.failures,
    ...table.hazards,
  ]);
  const keys = [report.toJSON(), ...parts, saved, saved.target, ...saved.tables].flatMap(Object.keys);
  assert.deepEqual(
    keys.filter((key) => !page.includes(`\`${key}\``)),
    [],
  );
});
