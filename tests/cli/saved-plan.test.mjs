import assert from "node:assert/strict";
import { test } from "node:test";
import {
  columnNames,
  declare,
  exits,
  json,
  pageData,
  project,
  refuses,
  remoteProject,
  snapshot,
  statements,
  states,
  succeeds,
  table,
  wide,
} from "./fixtures.mjs";

const SAVE = "plan tables --local catalog.json --out plan.json";
const APPLY = "apply --plan plan.json --local catalog.json";

/** A saved plan that adds `orders.note` and creates `stores`. */
async function planned(t) {
  const folder = project(t, {
    observed: [wide("orders", [])],
    desired: [wide("orders", ["note"]), table("stores")],
  });
  await succeeds(folder.run(SAVE));
  return folder;
}

async function refusedUntouched(folder, command, ...messages) {
  const before = folder.read("catalog.json");
  await refuses(1, folder.run(command), ...messages);
  assert.equal(folder.read("catalog.json"), before);
}

test("the saved statements run, whatever the declarations have become, and a second apply is a no-op", async (t) => {
  const folder = await planned(t);
  folder.write(declare(wide("orders", ["unreviewed"])));
  const report = await json(folder.run(`${APPLY} --format json`));
  assert.deepEqual(
    statements(report),
    folder.json("plan.json").tables.flatMap((entry) => entry.statements),
  );
  assert.deepEqual(columnNames(folder, "orders"), ["id", "note"]);

  const before = folder.read("catalog.json");
  const { stdout, stderr } = await succeeds(folder.run(APPLY));
  assert.match(stdout, /2 unchanged/);
  assert.match(stderr, /applied already/);
  assert.equal(folder.read("catalog.json"), before);
});

test("if a table has moved, it is named with what moved, and nothing runs", async (t) => {
  const folder = await planned(t);
  folder.write({ "catalog.json": snapshot([wide("orders", ["hotfix"])]) });
  await refusedUntouched(folder, APPLY, /dev\.silver\.orders has moved/, /hotfix/, /Plan again/);
});

test("the platform's own counters, and tables that the plan leaves alone, are not movement", async (t) => {
  const folder = await planned(t);
  const orders = wide("orders", []);
  Object.assign(orders.properties, {
    "delta.lastCommitTimestamp": "1700000000000",
    "delta.columnMapping.maxColumnId": "9",
  });
  folder.write({ "catalog.json": snapshot([orders, table("unrelated")]) });
  await succeeds(folder.run(APPLY));
});

const EDITS = {
  "a changed statement": (plan) => plan.tables[0].statements.splice(0, 1, "DROP TABLE dev.silver.orders"),
  "an added statement": (plan) => plan.tables[0].statements.push("DROP TABLE dev.silver.orders"),
  "a removed table": (plan) => plan.tables.pop(),
  "a changed declaration": (plan) => plan.declarations.tables[0].columns.push({ name: "more", type: "int" }),
  "a changed fingerprint": (plan) =>
    Object.assign(plan.tables[0], { fingerprint: plan.tables[1].fingerprint }),
};

for (const [name, edit] of Object.entries(EDITS)) {
  test(`a plan with ${name} is neither applied nor shown`, async (t) => {
    const folder = await planned(t);
    const plan = folder.json("plan.json");
    edit(plan);
    folder.write({ "plan.json": plan });
    await refusedUntouched(folder, APPLY, /do not follow/);
    await refuses(1, folder.run("plan --plan plan.json"), /do not follow/);
  });
}

test("a file that is no plan of this version is refused with its name", async (t) => {
  const folder = await planned(t);
  const text = folder.read("plan.json");
  for (const content of [
    { ...JSON.parse(text), plan_version: 99 },
    text.slice(0, 200),
    "null",
    "[]",
    "",
    snapshot([]),
  ]) {
    await refusedUntouched(folder.write({ "plan.json": content }), APPLY, /plan\.json/);
  }
});

test("a plan for another catalog is refused, even if the two are alike", async (t) => {
  const folder = await planned(t);
  folder.write({ "other.json": folder.read("catalog.json") });
  await refusedUntouched(
    folder,
    "apply --plan plan.json --local other.json",
    /another target/,
    /catalog\.json/,
  );
  await refusedUntouched(folder, "apply --plan plan.json", /another target/, /catalog\.json/);
  await succeeds(folder.run("plan tables --snapshot catalog.json --out plan.json"));
  await refusedUntouched(folder, APPLY, /another target/);
});

test("a plan for another named target is refused", async (t) => {
  const config =
    "declarations: tables\ntargets:\n  dev: { local: catalog.json }\n  prod: { local: catalog.json }\n";
  const folder = project(t, { files: { "delta-engine.yaml": config } });
  await succeeds(folder.run("plan --target dev --out plan.json"));
  await refusedUntouched(folder, "apply --target prod --plan plan.json", /another target/, /target dev/);
  await succeeds(folder.run("apply --target dev --plan plan.json"));
});

test("a plan that holds a failure is saved, and --allow cannot mend it afterwards", async (t) => {
  const folder = project(t, {
    observed: [wide("orders", ["fax"])],
    desired: [wide("orders", []), table("stores")],
  });
  await exits(1, folder.run(SAVE));
  await refusedUntouched(folder, `${APPLY} --allow data-loss`, /holds failures/, /orders/);
  await succeeds(folder.run(`${SAVE} --allow data-loss`));
  await succeeds(folder.run(APPLY));
  assert.deepEqual(columnNames(folder, "orders"), ["id"]);
});

test("--no-batch is accepted only for a plan that was made so", async (t) => {
  const folder = await planned(t);
  await refuses(2, folder.run(`${APPLY} --no-batch`), /Plan again with --no-batch/);
  await succeeds(folder.run(`${SAVE} --no-batch`));
  await succeeds(folder.run(`${APPLY} --no-batch`));
});

test("after a partial apply, it says where things stand and to plan again", async (t) => {
  const { folder, warehouse } = await remoteProject(t, wide("orders", []));
  await succeeds(folder.run("apply tables"));
  folder.write(declare(wide("orders", ["a", "b"])));
  await succeeds(folder.run("plan tables --no-batch --out plan.json"));
  warehouse.inject({ match: /^ALTER/, skip: 1, fail: "[PERMISSION_DENIED] Revoked." });
  assert.deepEqual(states(await json(folder.run("apply --plan plan.json --format json"), 1)), {
    orders: "partially applied",
  });
  warehouse.reset();
  await refuses(1, folder.run("apply --plan plan.json"), /orders: partially applied, 1 of 2/, /Plan again/);
  assert.deepEqual(warehouse.ddl, []);
});

test("a plan for one workspace is refused on another, and when its table cannot be read", async (t) => {
  const { folder, warehouse } = await remoteProject(t, table("orders", { comment: "Orders" }));
  const other = (await remoteProject(t)).warehouse;
  warehouse.sql("CREATE TABLE dev.silver.orders (id BIGINT)");
  await succeeds(folder.run("plan tables --out plan.json"));
  await refuses(1, folder.run("apply --plan plan.json", { env: other.env }), /another target/);
  warehouse.inject({ match: /^DESCRIBE/, fail: "[INSUFFICIENT_PERMISSIONS] No privilege." });
  await refuses(1, folder.run("apply --plan plan.json"), /orders cannot be read/);
  assert.deepEqual([warehouse.ddl, other.requests], [[], []]);
});

test("no credential is in the plan, the page or the output", async (t) => {
  const { folder, warehouse } = await remoteProject(t, table("orders"));
  const { stdout, stderr } = await succeeds(
    folder.run("plan tables --out out/plan.json --html out/review.html"),
  );
  const page = pageData(folder.read("out/review.html"));
  assert.deepEqual(page.plan.tables, folder.json("out/plan.json").tables);
  assert.equal(page.plan.target.address, warehouse.host);
  assert.ok(!JSON.stringify([stdout, stderr, page, folder.read("out/plan.json")]).includes(warehouse.token));
});

test("plan --plan shows a saved plan and its page with no catalog or config", async (t) => {
  const folder = await planned(t);
  folder.write({ "catalog.json": "broken", "delta-engine.yaml": "[broken" });
  const report = await json(
    folder.run("plan --plan plan.json --format json --html review.html --detailed-exitcode"),
    3,
  );
  assert.deepEqual(states(report), { orders: "planned", stores: "planned" });
  assert.deepEqual(pageData(folder.read("review.html")).plan.tables, folder.json("plan.json").tables);
});

test("apply --plan --html writes the outcome, and viewer writes a page with no plan", async (t) => {
  const folder = await planned(t);
  await succeeds(folder.run(`${APPLY} --html outcome.html`));
  assert.deepEqual(states(pageData(folder.read("outcome.html")).report), {
    orders: "applied",
    stores: "applied",
  });
  await succeeds(folder.run("viewer --out viewer.html"));
  assert.deepEqual(pageData(folder.read("viewer.html")), { plan: undefined, report: undefined });
});

test("the plan records its commit, and says when a declaration differs from it", async (t) => {
  const folder = project(t);
  const commit = folder.commit();
  await succeeds(folder.write({ "notes.txt": "Not a declaration." }).run(SAVE));
  assert.equal(folder.json("plan.json").commit, commit);
  await succeeds(folder.write(declare(table("stores"))).run(SAVE));
  assert.equal(folder.json("plan.json").commit, `${commit}-dirty`);
});
