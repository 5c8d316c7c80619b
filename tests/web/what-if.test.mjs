import assert from "node:assert/strict";
import { createEngine, memoryCatalog, plan } from "delta-engine";
import { workspace } from "../support/cli.mjs";
import { environment, named } from "../support/environment.mjs";
import { HISTORIES, recorded } from "../support/histories.mjs";
import { assertAccessible, browserTest, copied, download, review, sees } from "./browser.mjs";
import { dropColumn, edited, keys, SHOP, savedPlan, shopPlan, table } from "./estate.mjs";

const shop = await shopPlan();
const editor = (page) => page.getByRole("textbox", { name: /^Declaration as/ });

async function whatIf(t, saved, name) {
  const page = await review(t, saved, { table: name });
  await page.getByRole("button", { name: "What if" }).click();
  await sees(page, "h4", "What-if result");
  return page;
}

async function rewrite(page, from, to) {
  const text = (await editor(page).inputValue()).replace(from, to);
  await editor(page).fill(text);
  return text;
}

browserTest("rules, diff and SQL follow an edit, and the reviewed plan stays as it was", async (t) => {
  const page = await whatIf(t, shop, "prod.sales.customers");
  await sees(page, ".what-if", "NonWideningColumnTypeChange");
  const text = await rewrite(page, "type: int", "type: bigint\n      - { name: tier, type: string }");
  await sees(page, ".what-if .sql", "ADD COLUMN `tier` STRING");
  await sees(page, ".what-if tr.added", "tier");
  await sees(page, ".what-if .findings", /prod\.sales\.orders[\s\S]+no longer fail/);
  assert.doesNotMatch(await page.locator(".what-if").innerText(), /NonWidening/);
  await sees(page, ".provenance", "This is not the file as it was written");
  const copy = await copied(page, "Copy YAML");
  assert.ok(copy.startsWith("# NOT THE FILE AS IT WAS WRITTEN") && copy.endsWith(text));
  await assertAccessible(page);

  await sees(page, ".headline", "4 tables failed");
  assert.doesNotMatch((await download(page, "Download all SQL")).text, /tier/);
  await page.getByRole("button", { name: "Plan", exact: true }).click();
  assert.doesNotMatch(await page.locator(".table-detail").innerText(), /tier/);
});

browserTest("an edit is marked wherever it goes, and survives a look at another table", async (t) => {
  const page = await whatIf(t, shop, "prod.sales.regions");
  const original = await editor(page).inputValue();
  const text = await rewrite(page, "    columns:", "    comment: Tried out\n    columns:");
  await sees(page, ".what-if .sql", "Tried out");
  await sees(page, ".what-if-banner", "not the reviewed plan");
  const file = await download(page, "Download SQL");
  assert.equal(file.name, "what-if-prod.sales.regions.sql");
  assert.match(file.text, /^-- WHAT IF: .*not the reviewed plan/);

  await page.locator(".worst a").click();
  assert.equal(await page.locator(".what-if").count(), 0);
  await page.evaluate(() => location.assign("#table=prod.sales.regions"));
  await sees(page, ".detail-head", "regions");
  await page.getByRole("button", { name: "What if" }).click();
  assert.equal(await editor(page).inputValue(), text);
  await page.getByRole("button", { name: "Reset" }).click();
  assert.equal(await editor(page).inputValue(), original);
});

browserTest("errors are given at their line", async (t) => {
  const page = await whatIf(t, shop, "prod.sales.regions");
  const original = await editor(page).inputValue();
  const line = original.split("\n").findIndex((text) => text.includes("type: string")) + 1;
  for (const [wrong, at, message] of [
    ["type: strng", line, /strng/],
    ["type: string\n        nulable: true", line + 1, /nulable/],
    ["type: string\n        type: int", line + 1, /repeated/],
  ]) {
    await editor(page).fill(original.replace("type: string", wrong));
    await sees(page, ".problems", message);
    assert.match(await page.locator(".problems").innerText(), new RegExp(`^Line ${at}:`));
    assert.deepEqual(await page.locator(".gutter .faulty").allTextContents(), [`${at}`]);
  }
  await assertAccessible(page);
  await editor(page).fill("");
  await sees(page, ".problems", "exactly one table");
  await editor(page).fill(original.replace("name: regions", "name: orders"));
  await sees(page, ".problems", "prod.sales.orders");
});

const MIXED = [
  ...edited(SHOP, { customers: (_, column) => Object.assign(column("loyalty_points"), { type: "int" }) }),
  table("prod.sales.new_name", {}, { renamedFrom: "prod.sales.old_name" }),
  table("prod.hr.a", { up: "bigint" }, keys({ up: "prod.sales.regions" })),
  table("prod.hr.B", { up: "bigint" }, { foreignKeys: [{ columns: ["up"], references: "PROD.hr.a" }] }),
  table("prod.hr.c", { up: "bigint", own: "bigint" }, keys({ up: "prod.hr.b", own: "prod.hr.c" })),
];

for (const options of [{}, { select: ["b", "c", "order*"] }]) {
  browserTest(
    `unedited, each table plans as in the whole plan, with ${JSON.stringify(options)}`,
    async (t) => {
      const saved = await savedPlan([...SHOP, table("prod.sales.old_name", {})], MIXED, options);
      const page = await review(t, saved);
      for (const expected of (await plan(saved.declarations, saved.snapshot, options)).tables) {
        await page.evaluate((name) => location.assign(`#table=${name}`), expected.name);
        await sees(page, ".detail-head", expected.name);
        const reviewed = await page.locator(".table-detail .notices").innerText();
        await page.getByRole("button", { name: "What if" }).click();
        await sees(page, "h4", "What-if result");
        assert.deepEqual(await page.locator(".sql code").allTextContents(), expected.planned_sql_statements);
        assert.equal(await page.locator(".what-if .notices").innerText(), reviewed);
        assert.equal(await page.getByText("Other tables that this would affect").count(), 0);
      }
    },
  );
}

browserTest("a new key that closes a long cycle through tables in sync is refused", async (t) => {
  const page = await whatIf(t, await savedPlan(SHOP, SHOP, { batch: false }), "prod.sales.regions");
  const key = "    foreign_keys: [{ columns: [id], references: prod.sales.order_lines }]\n";
  await rewrite(page, "    columns:", `${key}    columns:`);
  await sees(page, ".what-if .notices", "CYCLE");
});

browserTest("all that would start or stop running is listed, however far away", async (t) => {
  const dropping = edited(SHOP, {
    order_lines(lines) {
      dropColumn(lines, "quantity");
      lines.dropped_columns = ["quantity"];
    },
  });
  const name = "prod.sales.customers";
  const narrow = { customers: (_, column) => Object.assign(column("loyalty_points"), { type: "int" }) };
  const mended = await whatIf(t, await savedPlan(SHOP, edited(dropping, narrow)), name);
  await rewrite(mended, "type: int", "type: bigint");
  await sees(mended, ".what-if .findings li:first-child", /order_lines.*Data loss: quantity.*start to run/);
  assert.equal(await mended.locator(".what-if .findings li").count(), 3);

  const broken = await whatIf(t, await savedPlan(SHOP, dropping), name);
  await rewrite(broken, /(loyalty_points\s+type:) bigint/, "$1 int");
  await sees(broken, ".what-if .findings li", /order_lines.*would no longer run/);
});

browserTest("so is a schema's grant that a table's failure holds back", async (t) => {
  const engine = await createEngine(memoryCatalog());
  await engine.sync(environment());
  const next = environment();
  named(next, "bronze").grants = { interns: ["SELECT"] };
  named(next, "raw_0").columns[0].type = "int";
  const page = await whatIf(t, (await engine.plan(next)).saved, "dev.bronze.raw_0");
  await rewrite(page, "type: int", "type: bigint");
  await sees(page, ".what-if .findings li", /dev\.bronze.*Access granted: interns.*start to run/);
});

const CONFIG = `
declarations: tables
defaults: { catalog: "\${catalog}" }
default_target: dev
variables: { unused: not-for-the-page }
templates:
  audited: { columns: [{ name: loaded_at, type: timestamp }] }
targets:
  dev: { local: dev.json, variables: { catalog: dev }, overrides: { "*": { tags: { tier: scratch } } } }
  prod: { local: prod.json, variables: { catalog: live_data }, overrides: { "*": { tags: { tier: precious } } } }
`;

const FILES = {
  "one.yaml": `# Ours
catalog: \${catalog}
schema: silver
name: orders
use: [audited]
columns:
  - { name: id, type: int } # the key
`,
  "several.yaml": `schema: silver
tables:
  - name: first
    columns: [&key { name: key, type: string }]
  # Ours
  - name: orders
    use: [audited]
    columns:
      - *key
      - { name: id, type: int } # the key
  - name: last
    columns: [*key]
`,
  "documents.yaml": `schema: silver\r
name: first\r
columns: [{ name: key, type: string }]\r
---\r
schema: silver\r
name: orders\r
use: audited\r
columns: [{ name: id, type: int }]\r
`,
  "several.json": `{ "schema": "silver", "tables": [
  { "name": "orders", "use": ["audited"], "columns": [{ "name": "id", "type": "int" }] },
  { "name": "last", "columns": [{ "name": "key", "type": "string" }] }
] }`,
};

async function project(t, files) {
  const folder = workspace(t, { "delta-engine.yaml": CONFIG, ...files });
  const { code, stderr } = await folder.run("plan --out plan.json");
  assert.equal(code, 0, stderr);
  return folder;
}

for (const [name, content] of Object.entries(FILES)) {
  browserTest(
    `a table of ${name} is edited as written, and the copy fits the file for any target`,
    async (t) => {
      const file = `tables/${name}`;
      const folder = await project(t, { [file]: content });
      assert.doesNotMatch(folder.read("plan.json"), /live_data|precious|not-for-the-page/);
      const page = await whatIf(t, folder.json("plan.json"), "dev.silver.orders");
      await sees(page, ".provenance", file);
      const original = await editor(page).inputValue();
      assert.doesNotMatch(original, /first|last|dev|loaded_at|scratch/);

      const line = original.split("\n").findIndex((text) => /\bint\b/.test(text)) + 1;
      await rewrite(page, /\bint\b/, "bigunt");
      await sees(page, ".problems", new RegExp(`^Line ${line}:.*bigunt`));
      await rewrite(page, "bigunt", "bigint");
      await sees(page, ".what-if .steps", /`dev`.*`id` BIGINT, `loaded_at`.*scratch/);
      const copy = await copied(page, /^Copy (YAML|JSON)/);
      assert.equal(copy, content.replace(/\bint\b/, "bigint").replaceAll("\r", ""));
      const { stdout } = await folder.write({ [file]: copy }).run("plan --target prod --format sql");
      assert.match(stdout, /`live_data`.`silver`.`orders` .*`id` BIGINT, `loaded_at`/);
      assert.doesNotMatch(stdout, /`dev`/);
    },
  );
}

browserTest("an edit to an anchor is followed into the tables that use it", async (t) => {
  const folder = await project(t, { "tables/all.yaml": FILES["several.yaml"] });
  const page = await whatIf(t, folder.json("plan.json"), "dev.silver.first");
  await rewrite(page, "type: string", "type: date");
  await sees(page, ".what-if .findings", /dev\.silver\.last.*dev\.silver\.orders/);
});

browserTest(
  "a module, a file with a secret and a text that was altered are not offered as written",
  async (t) => {
    const orders = { schema: "silver", name: "orders", columns: [{ name: "id", type: "int" }] };
    const planOf = async (files) => (await project(t, files)).json("plan.json");
    const altered = await planOf({ "tables/all.yaml": FILES["several.yaml"] });
    altered.written.files[0].text = altered.written.files[0].text.replace("columns: [*key]", "columns: []");
    for (const saved of [
      await planOf({ "tables/orders.mjs": `export default { tables: [${JSON.stringify(orders)}] };` }),
      await planOf({ "tables/orders.yaml": `# password: hunter2\n${FILES["one.yaml"]}` }),
      altered,
    ]) {
      assert.doesNotMatch(JSON.stringify(saved), /hunter2/);
      await sees(await whatIf(t, saved, "dev.silver.orders"), ".provenance", "Do not paste it over a file");
    }
  },
);

browserTest("a copy holds every edit to its file, and says if it has errors", async (t) => {
  const folder = await project(t, { "tables/all.yaml": FILES["several.yaml"] });
  const page = await whatIf(t, folder.json("plan.json"), "dev.silver.orders");
  const open = async (name) => {
    await page.locator(".list-body a", { hasText: name }).click();
    await sees(page, ".detail-head", name);
    await page.getByRole("button", { name: "What if" }).click();
  };
  let expected = FILES["several.yaml"];
  for (const name of ["last", "first", "orders"]) {
    await open(name);
    const edit = [`name: ${name}`, `name: ${name}\n    comment: On ${name}`];
    await rewrite(page, ...edit);
    expected = expected.replace(...edit);
    assert.equal(await copied(page, "Copy YAML"), expected);
  }
  await sees(page, ".provenance", "your edit to dev.silver.last, dev.silver.first");

  await rewrite(page, "type: int", "type: unt");
  await sees(page, "button", "Copy YAML with errors");
  await open("last");
  await sees(page, "button", "Copy YAML with errors");
  await sees(page, ".stale", "another table of this file");
});

browserTest("with no edit, What if gives the plan's verdict on a rename that was taken back", async (t) => {
  const old = { catalog: "prod", schema: "sales", name: "old", columns: [{ name: "id", type: "int" }] };
  const base = [{ ...old, name: "new", renamed_from: "prod.sales.old" }];
  const engine = await createEngine(memoryCatalog());
  await engine.sync(base);
  const { saved } = await engine.plan([old], { base });
  const page = await whatIf(t, saved, "prod.sales.old");
  await sees(page, ".what-if", "RenameReverted");
  assert.doesNotMatch(await page.locator(".what-if").innerText(), /CREATE TABLE/);
});

browserTest("before and after follows a column through the history that a target has missed", async (t) => {
  const at = (release) => [
    recorded(HISTORIES["a rename, and then a new column of the old name"], release, "dev.silver"),
  ];
  const engine = await createEngine(memoryCatalog());
  await engine.sync(at(0));
  const page = await review(t, (await engine.plan(at(2))).saved, { table: "dev.silver.t" });
  await sees(page, "tr.changed", /title[\s\S]+short_name/);
  await sees(page, "tr.added", "title");
});
