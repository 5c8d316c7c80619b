import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createEngine, memoryCatalog, plan } from "delta-engine";
import {
  assertAccessible,
  browserTest,
  copied,
  download,
  editBlock,
  MATCHES,
  review,
  sees,
  visit,
  writePage,
} from "./browser.mjs";
import { edited, estatePlan, keys, SHOP, savedPlan, shopPlan, table } from "./estate.mjs";

const estate = await estatePlan();
const shop = await shopPlan({ base: SHOP.toReversed() });
const rows = (page) => page.locator(".list-body .table-name").allTextContents();
const chosen = (page, name) => sees(page, ".detail-head h3", name);
const sqlOf = (saved, name) => saved.tables.find((planned) => planned.name === name).statements;

browserTest("the one dangerous change among 300 tables is on the first screen, and linked", async (t) => {
  const page = await review(t, estate, { viewport: { width: 390, height: 700 } });
  assert.equal(await page.locator(".headline").innerText(), "4 tables failed");
  assert.match(await page.locator(".facts").innerText(), /prod[\s\S]+9f3c2a71be\n[\s\S]+taken /);
  const worst = page.locator(".worst");
  assert.match(await worst.innerText(), /data loss\s+prod\.finance\.payments\s+card_last4/);
  const { y, height } = await worst.boundingBox();
  assert.ok(y + height < 700);

  await worst.getByRole("link").click();
  await sees(page, "h3:focus", "prod.finance.payments");
  assert.match(page.url(), /#table=prod\.finance\.payments$/);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await page.evaluate(() => history.back());
  await page.waitForFunction(() => !location.hash);
  await page.waitForFunction(() => scrollY === 0);
});

browserTest("failures give their rule and way out, and drift is kept apart", async (t) => {
  const page = await review(t, estate);
  const report = await plan(estate.declarations, estate.snapshot);
  const [failure] = report.tables.find(({ name }) => name === "prod.sales.customers").failures;
  const own = await page.locator(".own").innerText();
  assert.ok(own.includes(failure.rule) && own.includes(failure.message));
  assert.doesNotMatch(own, /contract_notes/);
  const drift = await page.locator(".drift").innerText();
  assert.match(drift, /session_scores[\s\S]+Tag removed\s+prod\.crm\.contract_notes/);
  assert.doesNotMatch(drift, /payments/);
});

browserTest("each kind of plan gets its own verdict", async (t) => {
  const commented = edited(SHOP, {
    regions: (regions) => Object.assign(regions, { comment: "Sales areas" }),
  });
  const absent = { ...table("prod.sales.later", {}), scope: "tags" };
  const verdicts = [
    [await savedPlan(SHOP, SHOP), "No changes: 6 tables in sync"],
    [await savedPlan(SHOP, commented), "1 table will change"],
    [await savedPlan(SHOP, [...SHOP, absent]), "No changes, but 1 table deferred"],
    [await savedPlan([], SHOP, { base: SHOP, offline: true }), /No catalog was read/],
    [await estatePlan({ failures: false }), /^\d+ tables will change, and data will be lost/],
  ];
  for (const [saved, verdict] of verdicts) await sees(await review(t, saved), ".verdict", verdict);
});

browserTest("unchanged tables are folded, and search and filters narrow the list", async (t) => {
  const page = await review(t, estate);
  assert.ok(!(await rows(page)).includes("prod.sales.regions"));
  await page.getByRole("button", { name: /^Unchanged/ }).click();
  assert.equal((await rows(page)).length, 300);

  await page.getByRole("button", { name: /^Drift/ }).click();
  assert.deepEqual(await rows(page), ["prod.crm.contract_notes", "prod.crm.session_scores"]);
  await page.getByRole("button", { name: /^Drift/ }).click();
  for (const [search, found] of [
    ["CARD_last4", ["prod.finance.payments"]],
    ["sales regions", ["prod.sales.regions"]],
    ["NonWidening", ["prod.sales.customers"]],
    ["loyalty_points", ["prod.sales.customers"]],
    ["due_on", ["prod.finance.invoices"]],
    ["iban", ["prod.finance.payments"]],
    ["refused", ["prod.sales.customers"]],
    ["blocked sales", ["prod.sales.order_lines", "prod.sales.orders"]],
    ["nothing like it", []],
  ]) {
    await page.getByRole("searchbox").fill(search);
    assert.deepEqual(await rows(page), found);
  }
  await sees(page, ".found", "0 tables found");
});

browserTest("before and after is a tree, of the changes or of the whole table", async (t) => {
  const page = await review(t, shop, { table: "prod.finance.payments" });
  const fields = () => page.locator(".comparison .after .field-name").allTextContents();
  assert.deepEqual(await fields(), ["amount", "payer", "address", "post_code", "provider"]);
  await sees(page, "tr.removed .before", "card_last4");
  await sees(page, "tr.changed ins", "Net of fees");

  await page.getByRole("button", { name: "Whole table" }).click();
  assert.ok((await fields()).includes("iban"));
  await page.getByRole("button", { name: "payer" }).first().click();
  assert.match((await fields()).join(), /paid_at,payer,provider/);
});

browserTest("the SQL shown, copied and downloaded is the plan's", async (t) => {
  const page = await review(t, shop, { table: "prod.finance.payments" });
  const statements = sqlOf(shop, "prod.finance.payments");
  const text = statements.map((statement) => `${statement};\n`).join("");
  assert.deepEqual(await page.locator(".sql code").allTextContents(), statements);
  await sees(page, ".sql-drop", "DROP");
  assert.equal(await copied(page, "Copy SQL"), text);
  assert.deepEqual(await download(page, "Download SQL"), { name: "prod.finance.payments.sql", text });
  assert.ok((await download(page, "Download all SQL")).text.includes(statements[0]));
  assert.deepEqual(
    JSON.parse((await download(page, "Download plan")).text),
    JSON.parse(JSON.stringify(shop)),
  );
});

browserTest("the diagram follows blocking back to its cause", async (t) => {
  const page = await review(t, shop, { table: "prod.sales.order_lines" });
  assert.deepEqual(await page.locator(".node title").allTextContents(), [
    "prod.sales.order_lines: Blocked",
    "prod.sales.orders: Blocked",
    "prod.sales.customers: Refused",
  ]);
  assert.equal(await page.locator(".edge.blocks").count(), 2);
  await page.locator(".node", { hasText: "orders: Blocked" }).click();
  await chosen(page, "prod.sales.orders");
  await sees(page, "h4", "SQL (will not run)");
});

browserTest("the diagram copes with a self reference, a cycle and a hundred children", async (t) => {
  const children = Array.from({ length: 100 }, (_, n) =>
    table(`p.s.c${n}`, { up: "bigint" }, keys({ up: "p.s.hub" })),
  );
  const hub = table("p.s.hub", { boss: "bigint", pet: "bigint" }, keys({ boss: "p.s.hub", pet: "p.s.c0" }));
  const page = await review(t, await savedPlan([], [hub, ...children]), { table: "p.s.hub" });
  assert.equal(await page.locator(".node").count(), 12);
  assert.equal(await page.locator(".edge.sound").count(), 12);
  assert.doesNotMatch(await page.locator(".diagram").innerHTML(), /NaN|undefined/);
  await page.getByRole("button", { name: "Show 85 more" }).waitFor();
  await sees(page, ".caption", "references itself (boss)");
});

browserTest("the diagram shows a child that only the catalog knows", async (t) => {
  const page = await review(t, await savedPlan(SHOP, [SHOP[0]]));
  await sees(page, ".node", "prod.sales.customers: Not in this plan");
  assert.match(await page.locator(".edge.observed .line").getAttribute("d"), /^[MC\d. ]+$/);
});

browserTest("a table that cannot be read shows its failure and no made-up columns", async (t) => {
  const [regions] = SHOP;
  const errors = [
    { table: "prod.sales.regions", exception_type: "PERMISSION_DENIED", message: "No SELECT." },
  ];
  const engine = await createEngine(memoryCatalog({ snapshot_version: 1, errors }));
  const page = await review(t, (await engine.plan([regions])).saved);
  await sees(page, ".table-detail", /Unreadable[\s\S]+PERMISSION_DENIED[\s\S]+No SELECT/);
  await page.getByRole("button", { name: "What if" }).click();
  await sees(page, ".what-if .notices", "PERMISSION_DENIED");
  assert.equal(await page.locator(".comparison").count(), 0);
});

browserTest("links choose a table, and the keyboard reaches every table", async (t) => {
  const page = await review(t, shop, { table: "prod.sales.nowhere" });
  await sees(page, "h3", "This plan has no table prod.sales.nowhere");
  await page.evaluate(() => location.assign("#table=prod.sales.regions"));
  await chosen(page, "prod.sales.regions");

  for (const key of ["/", "ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  await chosen(page, "prod.finance.invoices");
  await page.keyboard.press("End");
  await page.keyboard.press("Enter");
  await sees(page, "h3:focus", "prod.finance.payments");
  await page.keyboard.type("/regions\n");
  await sees(page, "h3:focus", "prod.sales.regions");
});

for (const colorScheme of ["light", "dark"]) {
  browserTest(`axe-core finds nothing in the ${colorScheme} theme`, async (t) => {
    const page = await review(t, estate, { colorScheme });
    await assertAccessible(page);
    await page.setViewportSize({ width: 390, height: 700 });
    await page.locator(".list-body a", { hasText: "sales.orders" }).click();
    await assertAccessible(page);
  });
}

browserTest("the theme switch overrides the system's", async (t) => {
  const page = await review(t, shop, { colorScheme: "light" });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await background(), "rgb(245, 246, 248)");
  await page.getByRole("button", { name: "Dark" }).click();
  await page.locator("[data-theme=dark]").waitFor();
  assert.equal(await background(), "rgb(14, 17, 22)");
});

browserTest("a small plan's page is under 1.5 MB, and its policy allows only its own script", async (t) => {
  const url = await writePage(t, shop);
  assert.ok(statSync(fileURLToPath(url)).size < 1_500_000);
  const page = await visit(t, url);
  assert.match(
    await page.locator("meta[http-equiv]").getAttribute("content"),
    /^default-src 'none'; script-src 'sha256-[\w+/=]+' 'wasm-unsafe-eval'; base-uri 'none'; form-action 'none'$/,
  );
});

browserTest("HTML and Markdown in names, comments and tags stay text", async (t) => {
  const markup = `</script><!-- <img src=x onerror=alert(1)> <b id="live">**bold** [a](b) \`c\``;
  const column = `<i id="live">x</i>`;
  const name = "prod.sales.<u>&amp;#%41";
  const odd = table(
    name,
    { [column]: { type: "string", comment: markup, tags: { "<s>note": markup } }, up: "bigint" },
    { comment: `${markup}\u202Edrow`, ...keys({ up: "prod.sales.regions" }) },
  );
  const saved = await savedPlan(SHOP, [...SHOP, odd], { commit: markup });
  const page = await review(t, saved, { table: name });
  await chosen(page, name);
  await sees(page, ".facts", markup);
  await sees(page, ".comparison", markup);
  await sees(page, ".comparison", column);
  await sees(page, ".sql", "‹U+202E›drow");
  assert.ok((await copied(page, "Copy SQL")).includes("\u202Edrow"));
  assert.equal(await page.locator("#live, img, u, s").count(), 0);

  await page.getByRole("button", { name: "What if" }).click();
  await sees(page, ".what-if .comparison", markup);
  assert.equal(await page.locator("#live, img, u, s").count(), 0);
});

browserTest("tables that take turns say so beside their SQL, and a cycle's arrows stay apart", async (t) => {
  const cycle = [
    table("prod.s.customers", { home: "bigint" }, keys({ home: "prod.s.addresses" })),
    table("prod.s.addresses", { owner: "bigint" }, keys({ owner: "prod.s.customers" })),
    table("prod.s.notes", {}),
  ];
  const renamed = edited(cycle, {
    customers: (customers, column) => {
      Object.assign(column("id"), { name: "cid", renamed_from: "id" });
      customers.primary_key = ["cid"];
    },
    notes: (notes) => Object.assign(notes, { comment: "Alone" }),
  });
  const page = await review(t, await savedPlan(cycle, renamed));
  await sees(page, ".run-order", "take turns");
  for (const [name, waits] of Object.entries({ notes: false, addresses: true, customers: true })) {
    await page.locator(".list-body a", { hasText: name }).click();
    await chosen(page, name);
    assert.equal(/cannot run alone/.test(await page.locator(".table-detail").innerText()), waits);
    assert.equal(/^-- .*cannot run alone/.test(await copied(page, "Copy SQL")), waits);
  }
  const boxes = (selector) =>
    page
      .locator(selector)
      .evaluateAll((all) =>
        all
          .map((one) => one.getBBox())
          .map(({ x, y, width, height }) => ({ right: x + width, top: y, bottom: y + height })),
      );
  const [upper, lower] = (await boxes(".edge .line")).sort((a, b) => a.top - b.top);
  assert.ok(upper.bottom + 8 < lower.top);
  await sees(page, ".node-status", "Key gap");
  const [box] = await boxes(".node rect");
  for (const label of await boxes(".node-status")) assert.ok(label.right < box.right);
});

browserTest("a renamed column or table is found by either name", async (t) => {
  const renamed = edited(SHOP, {
    invoices(invoices, column) {
      Object.assign(column("due_on"), { name: "deadline", renamed_from: "due_on" });
      Object.assign(invoices, { name: "bills", renamed_from: "prod.finance.invoices" });
    },
  });
  const page = await review(t, await savedPlan(SHOP, renamed));
  for (const search of ["deadline", "due_on", "invoices", "bills"]) {
    await page.getByRole("searchbox").fill(search);
    assert.deepEqual(await rows(page), ["prod.finance.bills"], search);
  }
});

browserTest("a plan with failures says what each way of applying does", async (t) => {
  const page = await review(t, shop);
  assert.deepEqual(await page.locator(".ways li").allInnerTexts(), [
    "apply --plan refuses this plan, and runs nothing.",
    "A plain apply skips what failed, and still changes 1 table, with the hazard data loss.",
  ]);
  const narrowed = edited(SHOP, {
    invoices: (_, column) => Object.assign(column("due_on"), { type: "int" }),
  });
  await sees(await review(t, await savedPlan(SHOP, narrowed)), ".ways", "has nothing else to run");
});

browserTest("a table's link opens it in a new tab", async (t) => {
  const page = await review(t, shop);
  const link = page.locator(".list-body a", { hasText: "invoices" });
  const [tab] = await Promise.all([
    page.context().waitForEvent("page"),
    link.click({ modifiers: ["ControlOrMeta"] }),
  ]);
  await chosen(tab, "prod.finance.invoices");
});

browserTest("a long rule's name breaks only between its words", async (t) => {
  const tightened = edited(SHOP, {
    regions: (_, column) => Object.assign(column("name"), { nullable: false }),
  });
  const page = await review(t, await savedPlan(SHOP, tightened), { viewport: { width: 260, height: 700 } });
  const names = page.locator("h5, .finding-title", { hasText: "NullabilityTighteningOnExistingColumn" });
  const lineStarts = await names.evaluateAll((all) =>
    all.map((name) => {
      const starts = new Map();
      for (const texts = document.createTreeWalker(name, NodeFilter.SHOW_TEXT); texts.nextNode(); ) {
        for (const [at, letter] of [...texts.currentNode.data].entries()) {
          const range = new Range();
          range.setStart(texts.currentNode, at);
          range.setEnd(texts.currentNode, at + 1);
          const { bottom } = range.getBoundingClientRect();
          if (!starts.has(bottom)) starts.set(bottom, letter);
        }
      }
      return [...starts.values()].join("");
    }),
  );
  assert.equal(lineStarts.length, 2);
  for (const letters of lineStarts) assert.match(letters, /^[A-Z]{2,}$/);
});

browserTest("impact stands beside its own hazard, in the summary and in the table", async (t) => {
  const entry = (hazard, subject, line) => ({
    table: "prod.finance.payments",
    hazard,
    subject,
    lines: [line],
  });
  const impact = [
    entry("data-loss", "card_last4", "The view <b>prod.gold.cards</b> depends on it."),
    entry("breaks-readers", "card_last4", "Who reads it is not known."),
    entry("data-loss", "another", "Of no hazard."),
  ];
  const change = editBlock("report", (report) => Object.assign(report, { impact }));
  const page = await visit(t, await writePage(t, shop, change));
  await sees(page, ".check", MATCHES);
  for (const place of [".own .finding-group", ".table-detail .notice"]) {
    for (const [at, title] of ["Data loss", "Breaks readers"].entries()) {
      const lines = page.locator(place, { hasText: title }).locator(".impact li");
      assert.deepEqual(await lines.allInnerTexts(), impact[at].lines);
    }
  }
  await assertAccessible(page);
});
