// Each assumption holds on the stand-in, with only those that it builds on, and differs once the stand-in is bent.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "yaml";
import { importSource } from "../../node/tools/import-source.mjs";
import { ROOT } from "../support/cli.mjs";
import { startWarehouse } from "../support/warehouse.mjs";
import { BENDS, denies, refuses } from "./bends.mjs";

const product = await importSource(
  "node/verify/verify.ts",
  "wasm/boundary/core.ts",
  ...["address", "credentials", "warehouse", "workspace"].map(
    (name) => `node/backends/databricks/${name}.ts`,
  ),
);
product.setWasmSource(readFileSync(join(ROOT, "dist/core.wasm")));

const { rounds, story } = parse(readFileSync(join(ROOT, "node/verify/assumptions.yaml"), "utf8"), {
  merge: true,
});
const all = [...rounds.flat(), ...story];
const named = (start) => all.find(({ name }) => name.startsWith(start));
const withBasis = (entry) => [
  entry,
  ...(entry.after ?? []).flatMap((id) => withBasis(all.find((each) => each.id === id))),
];

async function outcomeOf(entry, bend) {
  const warehouse = await startWarehouse({ instant: true });
  warehouse.catalog.lineage = [];
  bend?.(warehouse);
  const only = (list) => list.filter((each) => withBasis(entry).includes(each));
  const credentials = new product.Credentials(product.callersToken(warehouse.token));
  const workspace = new product.Workspace(
    product.proxyAddress(warehouse.host),
    credentials,
    warehouse.fetch.bind(warehouse),
  );
  const { findings } = await product
    .verify(new product.Warehouse(workspace, warehouse.warehouseId), {
      assumptions: JSON.stringify({ rounds: rounds.map(only), story: only(story) }),
      catalog: "dev",
      schema: "scratch",
      call: {},
    })
    .finally(() => warehouse.close());
  return findings.find(({ name }) => name === entry.name);
}

test("every assumption that can be checked has a bend, and says what rests on it", () => {
  assert.deepEqual(
    Object.keys(BENDS).map(named),
    all.filter(({ beyond }) => !beyond),
  );
  assert.deepEqual(
    all.filter(({ otherwise }) => !otherwise),
    [],
  );
});

for (const [start, bend] of Object.entries(BENDS)) {
  const entry = named(start);
  test(entry.name, async () => {
    assert.deepEqual(await outcomeOf(entry), { name: entry.name, outcome: "holds", detail: "" });
    const { outcome, detail, avoid } = await outcomeOf(entry, bend);
    assert.deepEqual([outcome, avoid], ["differs", entry.avoid], detail);
  });
}

test("a statement that is refused differs, and makes nothing unsafe", async () => {
  const { outcome, detail, avoid } = await outcomeOf(named("A renamed table"), refuses(/RENAME TO/));
  assert.deepEqual([outcome, avoid], ["differs", undefined]);
  assert.match(detail, /\[UNSUPPORTED\].* An apply that does this fails\.$/);
});

for (const [what, start, bend, detail] of [
  ["a statement is denied", "Tags on tables", denies(/SET TAGS/), /^needs a privilege/],
  [
    "a statement that should fail is denied",
    "A table cannot have both",
    denies(/CHECK/),
    /^needs a privilege/,
  ],
  ["a read is denied", "Tags on tables", denies(/column_tags/), /^needs a privilege/],
  [
    "what should be absent cannot be seen",
    "Replacing a function",
    denies(/^SHOW GRANTS/),
    /^needs a privilege/,
  ],
  ["the plan passes over a denial", "The views on a column", denies(/lineage/), /^needs a privilege/],
  [
    "the API is closed",
    "The tables API",
    (warehouse) => warehouse.inject({ on: "table", http: 403, times: 99 }),
    /^needs a privilege/,
  ],
  [
    "the answer is lost",
    "A new check",
    (warehouse) => warehouse.inject({ match: /CHECK/, http: 502 }),
    /^it could not be run/,
  ],
  ["its setup is refused", "A policy on a schema", refuses(/^CREATE POLICY/), /^it could not be set up/],
  ["what it builds on fails", "A fill leaves", refuses(/ROW FILTER/), /^it builds on "Masks/],
]) {
  test(`an assumption is not checked if ${what}`, async () => {
    const finding = await outcomeOf(named(start), bend);
    assert.equal(finding.outcome, "not checked", finding.detail);
    assert.match(finding.detail, detail);
  });
}
