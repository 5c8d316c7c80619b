import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import {
  declare,
  exits,
  json,
  project,
  refuses,
  statements,
  states,
  succeeds,
  table,
  wide,
} from "./fixtures.mjs";

const OFFLINE = "plan tables --base main --offline";

/** `main` declares `orders` and `legacy`. The work tree adds `orders.note` and deletes `legacy`. */
function pullRequest(t, observed = []) {
  const folder = project(t, { observed, desired: [wide("orders", ["state"]), table("legacy")] });
  folder.commit();
  return folder.write(declare(wide("orders", ["state", "note"])));
}

test("--offline plans against the ref, says that no catalog was read, and leaves the work tree alone", async (t) => {
  const folder = pullRequest(t);
  const before = [folder.git("status", "--porcelain"), folder.read("tables/all.json")];
  const report = await json(folder.run(`${OFFLINE} --format json`));
  assert.deepEqual(statements(report), ["ALTER TABLE `dev`.`silver`.`orders` ADD COLUMN `note` STRING"]);
  assert.deepEqual([report.catalog_read, report.no_longer_managed], [false, ["dev.silver.legacy"]]);
  for (const format of ["text", "markdown"]) {
    const { stdout } = await succeeds(folder.run(`${OFFLINE} --format ${format}`));
    assert.match(stdout, /no catalog was read/i);
    assert.match(stdout, /no longer managed/i);
  }
  assert.deepEqual([folder.git("status", "--porcelain"), folder.read("tables/all.json")], before);
});

test("the safety rules hold offline", async (t) => {
  const folder = pullRequest(t).write(declare(wide("orders", [])));
  assert.match((await exits(1, folder.run(OFFLINE))).stdout, /DataLossNotAccepted/);
});

test("with a catalog, each change is from this change or earlier drift", async (t) => {
  const folder = pullRequest(t, [wide("orders", [])]);
  const report = await json(folder.run("plan tables --base main --snapshot catalog.json --format json"));
  const origins = Object.fromEntries(
    report.tables[0].changes.map(({ subject, origin }) => [subject, origin]),
  );
  assert.deepEqual(origins, { state: "drift", note: "change" });
});

test("an offline plan cannot be applied", async (t) => {
  const folder = pullRequest(t);
  await succeeds(folder.run(`${OFFLINE} --out plan.json`));
  await refuses(
    1,
    folder.run("apply --plan plan.json --local catalog.json"),
    /offline plan is only a preview/,
  );
});

test("a folder that is new, or whose last declaration is gone, is no error", async (t) => {
  const folder = pullRequest(t).write({ "fresh/stores.json": table("stores") });
  assert.deepEqual(states(await json(folder.run("plan fresh --base main --offline --format json"))), {
    stores: "planned",
  });
  rmSync(folder.path("tables"), { recursive: true });
  const report = await json(folder.run(`${OFFLINE} --format json`));
  assert.deepEqual(report.no_longer_managed, ["dev.silver.legacy", "dev.silver.orders"]);
  await refuses(1, folder.run("plan tabels --base main --offline"), /tabels/);
});

test("an unknown ref, no repository and a fault at the ref each get a message", async (t) => {
  await refuses(1, pullRequest(t).run("plan tables --base mian --offline"), /mian/);
  await refuses(1, project(t).run(OFFLINE), /git/i);
  const folder = project(t, { desired: [table("orders", { columns: [{ name: "id", type: "strng" }] })] });
  folder.commit();
  const mended = await succeeds(folder.write(declare(table("orders"))).run(OFFLINE));
  assert.match(mended.stderr, /count as not declared.*main.*all\.json:\d+/s);
});

test("a file that cannot be read at the ref does not block the change that mends or deletes it", async (t) => {
  const broken = { "stores.yaml": "name: [stores", "stores.mjs": "export const = ;", "stores.json": "{" };
  for (const [name, text] of Object.entries(broken)) {
    const file = `tables/${name}`;
    const folder = project(t, { files: { [file]: text } });
    folder.commit();
    await refuses(1, folder.run(OFFLINE), /^tables\/stores/);

    const mended = `${name.endsWith(".mjs") ? "export default " : ""}${JSON.stringify(table("stores"))}`;
    const { stdout, stderr } = await succeeds(
      folder.write({ [file]: mended }).run(`${OFFLINE} --format json`),
    );
    assert.deepEqual(states(JSON.parse(stdout)), { orders: "unchanged", stores: "planned" });
    assert.match(stderr, /count as not declared.*main.*stores\.\w+:\d+/s);

    rmSync(folder.path(file));
    await succeeds(folder.run(`plan ${file} --base main --offline`));
  }
});

test("--no-code holds at the ref too", async (t) => {
  const folder = project(t, { files: { "tables/run.mjs": 'console.log("it ran");' } });
  folder.commit();
  rmSync(folder.path("tables/run.mjs"));
  const { stderr } = await exits(1, folder.run(`${OFFLINE} --no-code`));
  assert.match(stderr, /code is refused/);
  assert.doesNotMatch(stderr, /it ran/);
});
