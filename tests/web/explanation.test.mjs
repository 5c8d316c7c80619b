// The terminal, the comment and the page explain a plan, and its outcome, in the same words.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createEngine, memoryCatalog } from "delta-engine";
import { remoteProject } from "../cli/fixtures.mjs";
import { failedReport, live, refusal } from "../library/live.mjs";
import { workspace } from "../support/cli.mjs";
import {
  assertAccessible,
  browserTest,
  editBlock,
  fileUrl,
  MATCHES,
  review,
  sees,
  visit,
  writePage,
} from "./browser.mjs";
import { savedPlan, table } from "./estate.mjs";

const SILVER = { catalog: "dev", schema: "silver" };

/** What each of the three shows of a saved plan. */
async function shown(t, saved, options) {
  const folder = workspace(t, { "plan.json": saved });
  const { stdout: terminal } = await folder.run("plan --plan plan.json --html review.html");
  const { stdout: markdown } = await folder.run("plan --plan plan.json --format markdown");
  const page = await visit(t, fileUrl(folder, "review.html"), options);
  await sees(page, ".check", MATCHES);
  return { terminal, markdown: markdown.replace(/&#(\d+);/g, (_, code) => String.fromCodePoint(code)), page };
}

const times = (text, part) => text.split(part).length - 1;

const SUMS = Array.from({ length: 38 }, (_, at) => `  id + ${at} AS sum_${at},`);
const QUERY = [
  "SELECT",
  ...SUMS,
  "  id",
  "FROM dev.silver.orders",
  "-- only recent rows",
  "WHERE id > 100",
  "ORDER BY id",
].join("\n");
const withSql = (query, body) => ({
  tables: [table("dev.silver.orders", {})],
  views: [{ ...SILVER, name: "recent", query }],
  functions: [
    { ...SILVER, name: "hide", parameters: [{ name: "n", type: "bigint" }], returns: "bigint", body },
  ],
});

browserTest("edits to SQL show by line and word, with a line of context", async (t) => {
  const query = QUERY.replace("id + 5 ", "id - 5 ")
    .replace("sum_20", "total")
    .replace("rows\nWHERE", "rows WHERE");
  const saved = await savedPlan(withSql(QUERY, "if(n > 1, n, 0)"), withSql(query, "if(n < 1, n, 0)"));
  const { terminal, markdown, page } = await shown(t, saved);
  for (const text of [terminal, markdown]) {
    assert.match(
      text,
      /~ query changed\n +6 \| {3}id \+ 4 .*\n *- +7 \| {3}id \+ 5 .*\n +\| {6}\^\n *\+ +7 \| {3}id - 5 /,
    );
    assert.match(
      text,
      /- +42 \| -- only recent rows\n *- +43 \| WHERE id > 100\n *\+ +42 \| -- only recent rows WHERE id > 100\n/,
    );
    assert.match(text, /\+ +1 \| if\(n < 1, n, 0\)\n +\| {6}\^\n/);
    assert.doesNotMatch(text, /\|.*sum_30|\\n/);
  }
  assert.match(markdown, /recent<\/code>: query changed/);
  assert.ok(markdown.includes(query));

  await sees(page, ".own li", /recent.*query changed/);
  await sees(page, ".own li", /hide.*body changed/);
  await page.locator(".own a", { hasText: "recent" }).click();
  await sees(page, ".diff", "total");
  assert.deepEqual(await page.locator(".diff del").allTextContents(), ["+", "sum_20"]);
  assert.deepEqual(await page.locator(".diff ins").allTextContents(), ["-", "total", " "]);
  assert.doesNotMatch(await page.locator(".changes, .comparison").allInnerTexts().then(String), /sum_30/);
  await assertAccessible(page);
  await page.locator(".own a", { hasText: "hide" }).click();
  await page.getByRole("button", { name: "Whole function" }).click();
  await sees(page, ".comparison", "(n: bigint) → bigint");
});

const orders = (columns, more) => [table("dev.silver.orders", columns, more)];
const OLD = orders({ amount: "double", first: "string", last: "string", fax: "string" }, { comment: "Old" });
const NEW = orders(
  {
    amount: { type: "bigint", convert: "amount", lossy: true },
    name: { type: "string", backfill: "concat_ws(' ',\n  first, last)" },
    channel: { type: "string", backfill: "'web'" },
  },
  { dropped_columns: ["first", "last", "fax"], comment: "New" },
);

browserTest("a change of rows has steps, each hazard once, and every consent", async (t) => {
  const { terminal, markdown, page } = await shown(t, await savedPlan(OLD, NEW));
  const steps = await page.locator(".step-text").allInnerTexts();
  const notes = "Bookkeeping: update delta-engine's own notes";
  assert.deepEqual(steps, [
    notes,
    "Add 'name', 'channel' and the new 'amount'",
    "Compute the new 'amount' a first time, while writers go on",
    "Set aside 'first', 'last' and 'amount', so that no write slips past",
    "Fill 'name' and 'channel'",
    "Compute the new 'amount'",
    notes,
    "Drop 'fax', 'first', 'last' and the old 'amount'",
    "Put the new 'amount' in place",
    notes,
    "Set the comment on table",
  ]);
  const detail = await page.locator(".table-detail").innerText();
  for (const text of [terminal, markdown, detail]) {
    for (const step of steps) assert.ok(text.includes(step), step);
    for (const words of [
      "column amount: double → bigint convert with amount (lossy)",
      "column fax (was string)",
      "comment on table: 'Old' → 'New'",
      "The values of 'first' and 'last' move into 'name'",
      "Every value of 'fax' is lost",
      "Dropping 'first', 'last' and 'fax' stops streams",
      "dropped_columns allows the drop of 'first', 'last', 'fax'",
      "lossy lets values be rounded, cut or lost in 'amount'",
    ])
      assert.equal(times(text, words), 1, `${words}\n${text}`);
    assert.doesNotMatch(text, /Double|Long|\\n/);
  }
  assert.equal(await page.locator(".table-detail .notice").count(), 3);
  assert.doesNotMatch(detail, /ALTER TABLE/);
  await page.locator(".steps summary", { hasText: "Fill" }).click();
  assert.equal(await page.locator(".steps .sql li:visible").count(), 2);
  await page.getByRole("button", { name: "Show SQL" }).click();
  await sees(page, ".steps .sql", "DROP COLUMNS");
  await assertAccessible(page);
});

browserTest("a column that is added and filled counts once, and no fold hides a drop", async (t) => {
  const withView = (tables) => ({
    tables,
    views: [{ ...SILVER, name: "v", query: "SELECT id FROM dev.silver.orders" }],
  });
  const { markdown, page } = await shown(t, await savedPlan(OLD, withView(NEW)));
  assert.match(markdown, /orders<\/code>: 6 columns/);
  await sees(page, ".run-order", "Drop 'fax'");
  await page.locator(".own a", { hasText: "orders" }).first().click();
  await sees(page, ".changes", /column channel: string.*column channel: fill NULLs/s);
});

test("accept, tighten and --allow are consents too", async () => {
  const engine = await createEngine(memoryCatalog());
  await engine.sync(orders({ a: "int", b: "int" }, { tags: { k: "v" } }));
  const next = orders(
    { a: { type: "int", nullable: false, tighten: true } },
    { accept: { "tag-removed": ["k"] } },
  );
  const { report } = await engine.plan(next, { allow: ["data-loss"], block: ["tag-removed"] });
  assert.deepEqual(report.tables[0].consents, [
    "--allow data-loss covers 'b'",
    "accept allows tag-removed for 'k'",
    "tighten allows NOT NULL on 'a'",
  ]);
});

/** Gives all that is said of an apply in which the statements that match `stopAt` are refused. */
async function outcome(t, before, after, stopAt, options) {
  const { engine, hooks } = await live(t);
  await engine.sync(before);
  const numbers = { total: 4, dropped: 3, version: 7 };
  hooks.readCounts = async (_query, columns) => ({
    ok: true,
    counts: Object.fromEntries(columns.map((column) => [column, numbers[column.split("_")[0]] ?? 0])),
  });
  const { saved } = await engine.plan(after, options);
  hooks.execute = (sql, proceed) => (stopAt.test(sql) ? refusal("DENIED") : proceed());
  const report = await failedReport(engine.apply(saved));
  const show = editBlock("report", (block) =>
    Object.assign(block, { newly_readable: undefined }, report.toJSON()),
  );
  const page = await visit(t, await writePage(t, saved, show));
  await sees(page, ".check", MATCHES);
  const texts = [
    report.renderMarkdown(),
    report.render() + report.renderDiff(),
    await page.locator("main").innerText(),
  ];
  return { texts, page, engine };
}

browserTest("after a failed replace, the grants that it lost are missing, and not kept", async (t) => {
  const [before, after] = ["1", "2"].map((body) => ({
    functions: [{ ...SILVER, name: "f", returns: "int", body, grants: { analysts: ["EXECUTE"] } }],
  }));
  const { texts, engine } = await outcome(t, before, after, /^GRANT/);
  for (const text of texts) {
    assert.match(text, /EXECUTE +\(missing now\)/);
    assert.match(text, /Missing until the next apply: grant to analysts: EXECUTE/);
    assert.doesNotMatch(text, /EXECUTE +\(kept\)/);
  }
  assert.doesNotMatch((await engine.plan(after)).report.renderMarkdown(), /\(kept\)/);
});

browserTest("a replaced key is still missing, until its replacement has run", async (t) => {
  const columns = { code: { type: "int", nullable: false } };
  const keys = [orders(columns), orders(columns, { primary_key: ["id", "code"] })];
  for (const text of (await outcome(t, ...keys, /ADD .*PRIMARY KEY/)).texts) {
    assert.match(text, /the replacement is still missing\. Apply again/);
    assert.doesNotMatch(text, /briefly/);
  }
  keys[1][0].grants = { analysts: ["SELECT"] };
  for (const text of (await outcome(t, ...keys, /^GRANT/)).texts)
    assert.match(text, /The replacement is in place/);
});

browserTest("a finished drop names the version to read, and one that never ran counts no loss", async (t) => {
  const versions = [orders({ fax: "string" }), orders({}, { dropped_columns: ["fax"], comment: "New" })];
  for (const text of (await outcome(t, ...versions, /^COMMENT/, { probe: true })).texts) {
    assert.match(text, /no longer has 'fax'.*VERSION AS OF 7/);
    assert.match(text, /3 of 4 rows lose/);
    assert.doesNotMatch(text, /Copy out/);
  }
  const { texts, page } = await outcome(t, ...versions, /DROP COLUMN/, { probe: true });
  for (const text of texts) assert.doesNotMatch(text, /rows lose/);
  await sees(page, ".changes", "column fax (was string) (not done)");
});

browserTest("nothing may have run after a refused sign-in", async (t) => {
  const { folder, warehouse } = await remoteProject(t, ...orders({}));
  await folder.run("plan tables --out plan.json");
  warehouse.accepts = () => false;
  assert.equal((await folder.run("apply --plan plan.json --html out.html")).code, 1);
  const page = await visit(t, fileUrl(folder, "out.html"));
  await sees(page, ".stopped", /nothing was run[\s\S]*Sign-in was refused/);
  await page.getByRole("button", { name: "The plan that it was to apply" }).click();
  await sees(page, ".check", MATCHES);
  assert.doesNotMatch(await page.locator("main").innerText(), /may have run/);
});

browserTest("a refusal advises pull only where that takes nothing out of the file", async (t) => {
  const target = orders({ n: "string", by_hand: "int" });
  for (const newer of [
    { n: "string", later: "int" },
    { n: "date", by_hand: "int" },
  ]) {
    const { terminal, markdown, page } = await shown(t, await savedPlan(target, orders(newer)));
    assert.match(terminal, /\(refused\)/);
    assert.doesNotMatch(terminal + markdown + (await page.locator("main").innerText()), /\bpull\b/);
  }
  const page = await review(t, await savedPlan(target, orders({ n: "string" })));
  for (const place of [".own", ".table-detail"])
    await sees(page, place, "`delta-engine pull --target prod --select dev.silver.orders`");
});

browserTest("the former owner and a removed mask are among who gains and loses", async (t) => {
  const estate = (mask, owner) => ({
    functions: withSql("", "0").functions,
    tables: orders({ n: { type: "bigint", mask } }, { owner }),
  });
  const versions = [estate({ function: "dev.silver.hide" }, "sales"), estate(null, "crm")];
  const page = await review(t, await savedPlan(...versions, { allow: ["data-exposed"] }));
  await sees(page, ".principal:has(.removed)", /^sales.*'sales' keeps only/);
  await sees(page, ".principal", /^Those who can read it.*Without the mask on 'n'/);
});

browserTest("search finds a field by its old and its new path, and What if has room to type", async (t) => {
  const address = (field, more) => orders({ to: { type: `struct<at: struct<${field}: string>>`, ...more } });
  const saved = await savedPlan(
    address("zip"),
    address("post_code", { renamed_fields: { "at.post_code": "zip" } }),
  );
  const page = await review(t, saved);
  for (const [search, found] of Object.entries({ "to.at.post_code": 1, "to.at.zip": 1, "to.post_code": 0 })) {
    await page.getByRole("searchbox").fill(search);
    assert.equal(await page.locator(".list-body a").count(), found, search);
  }
  await page.getByRole("button", { name: "What if" }).click();
  await sees(page, ".what-if-output", "What-if result");
  assert.ok((await page.locator(".editor textarea").boundingBox()).width > 700);
});

browserTest("the viewer starts each file afresh, and takes a plan without its optional keys", async (t) => {
  const { options, created_at, engine_version, ...bare } = await savedPlan(
    [],
    [table("dev.silver.other", {})],
  );
  const folder = workspace(t, { "one.json": await savedPlan(OLD, NEW), "two.json": bare });
  await folder.run("viewer --out viewer.html");
  const page = await visit(t, fileUrl(folder, "viewer.html"));
  await page.locator("input[type=file]").setInputFiles(folder.path("one.json"));
  await page.locator(".list-body a").click();
  await page.locator("input[type=file]").setInputFiles(folder.path("two.json"));
  await sees(page, ".detail-head", "dev.silver.other");
});

browserTest(
  "a foreign key that follows its parent's key says to which columns, and a view's step sets its query",
  async (t) => {
    const id = (name) => ({ name, type: "bigint", nullable: false });
    const estate = (key) => ({
      tables: [
        { ...SILVER, name: "parent", columns: [id("id"), id("code")], primary_key: [key] },
        {
          ...SILVER,
          name: "child",
          columns: [id("ref")],
          foreign_keys: [{ columns: ["ref"], references: "dev.silver.parent" }],
        },
      ],
      views: [{ ...SILVER, name: "keys", query: `SELECT ${key} AS k FROM dev.silver.parent` }],
    });
    const engine = await createEngine(memoryCatalog());
    await engine.sync(estate("id"));
    const { terminal, markdown } = await shown(t, (await engine.plan(estate("code"))).saved);
    assert.match(terminal, /- foreign key .*parent \(id\).*\+ foreign key .*parent \(code\)/s);
    assert.match(markdown, /-- Set the query/);
  },
);
