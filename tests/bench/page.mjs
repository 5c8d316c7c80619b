// The review page's size, and how soon it can be used, in Chromium from file://.
//   node tests/bench/page.mjs [--tables 1000] [--columns 50] [--runs 5]
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { createEngine, memoryCatalog } from "delta-engine";
import { stringify } from "yaml";
import { launchChromium } from "../support/chromium.mjs";
import { CLI } from "../support/cli.mjs";
import { keys, table } from "../web/estate.mjs";

const { values } = parseArgs({
  options: {
    tables: { type: "string", default: "1000" },
    columns: { type: "string", default: "50" },
    runs: { type: "string", default: "5" },
  },
});

const WORDS =
  `account address amount balance batch billing branch campaign carrier category channel charge code contract
  cost country created credit currency customer date delivery device discount event fee gross invoice item ledger line
  margin market method net order origin owner partner payment period price product quantity rate reason refund region
  revenue score segment session source status store supplier tax tenant total unit updated vendor weight zone`.split(
    /\s+/,
  );
const TYPES = [
  "string",
  "bigint",
  "int",
  "decimal(12,2)",
  "timestamp",
  "date",
  "boolean",
  "struct<a: int, b: string>",
];

// Seeded and varied: tables that were all alike would compress to nothing.
let seed = 1;
function pick(list) {
  seed = (seed * 48271) % 2147483647;
  return list[seed % list.length];
}
const words = (amount) => Array.from({ length: amount }, () => pick(WORDS));
const nameOf = (place) => `prod.area_${place % 10}.table_${place}`;

function makeTable(place, width) {
  const columns = { parent_id: "bigint" };
  for (let column = 2; column < width; column++) {
    columns[`${words(2).join("_")}_${column}`] = {
      type: pick(TYPES),
      comment: words(6).join(" "),
      ...(column % 10 === 0 && { tags: { class: pick(WORDS) } }),
    };
  }
  const parent = place > 0 && keys({ parent_id: nameOf(Math.floor((place - 1) / 4)) });
  return table(nameOf(place), columns, {
    comment: words(10).join(" "),
    tags: { owner: pick(WORDS) },
    ...parent,
  });
}

/** A schema and a mask's function for each area, and a view on every tenth table. */
function makeObjects(tables) {
  const areas = [...new Set(tables.map(({ schema }) => schema))];
  return {
    schemas: areas.map((name) => ({ catalog: "prod", name, grants: { analysts: ["USE SCHEMA"] } })),
    functions: areas.map((schema) => ({
      catalog: "prod",
      schema,
      name: "hide",
      parameters: [{ name: "value", type: "string" }],
      returns: "string",
      body: `CASE WHEN is_account_group_member('${pick(WORDS)}') THEN value END`,
    })),
    views: tables
      .filter((_, place) => place % 10 === 0)
      .map(({ catalog, schema, name }) => ({
        catalog,
        schema,
        name: `${name}_view`,
        comment: words(10).join(" "),
        query: `SELECT id, parent_id FROM ${catalog}.${schema}.${name}`,
      })),
  };
}

/** Every tenth table gains a column. Every fiftieth also loses one, which is counted and has an impact. */
function change(tables) {
  return structuredClone(tables).map((each, place) => {
    if (place % 50 === 0) each.dropped_columns = [each.columns.pop().name];
    if (place % 10 === 0) each.columns.push({ name: "added", type: "string" });
    return each;
  });
}

const impactOf = (report) =>
  report.tables.flatMap(({ name, hazards }) =>
    hazards.map(({ code, subject }) => ({
      table: name,
      hazard: code,
      subject,
      lines: Array.from({ length: 6 }, () => `The job ${words(3).join("_")} read it in the last 30 days.`),
    })),
  );

async function writePage(root, count, width) {
  const folder = join(root, `${count}`);
  mkdirSync(join(folder, "tables"), { recursive: true });
  const write = (name, text) => writeFileSync(join(folder, name), text);
  const run = (command) =>
    execFileSync(process.execPath, [CLI, ...command.split(" ")], {
      cwd: folder,
      stdio: ["ignore", "ignore", "pipe"],
    });

  const tables = Array.from({ length: count }, (_, place) => makeTable(place, width));
  const objects = makeObjects(tables);
  const catalog = memoryCatalog();
  await (await createEngine(catalog)).sync({ ...objects, tables });
  write("catalog.json", JSON.stringify(await catalog.snapshot()));
  write("tables/objects.yaml", stringify(objects));
  for (const each of change(tables)) write(`tables/${each.name}.yaml`, stringify(each));

  // The command line adds the files as they were written. Only a backend with rows can count them.
  run("plan tables --snapshot catalog.json --out plan.json");
  const { declarations, snapshot, written } = JSON.parse(readFileSync(join(folder, "plan.json"), "utf8"));
  const counting = await createEngine({
    read: async () => snapshot,
    execute: () => Promise.reject(new Error("Nothing is applied.")),
    readCounts: async (_, columns) => ({
      ok: true,
      counts: Object.fromEntries(columns.map((name) => [name, seed])),
    }),
  });
  const { saved, report } = await counting.plan(declarations, { base: { ...objects, tables }, probe: true });
  write("plan.json", JSON.stringify({ ...saved, written, impact: impactOf(report) }));
  run("plan --plan plan.json --html review.html");
  return join(folder, "review.html");
}

/** Runs in the page: milliseconds from navigation until each part has been painted. */
function watchMilestones() {
  window.milestones = {};
  const selectors = { verdict: ".headline", checked: ".check .good" };
  new MutationObserver(() => {
    for (const [name, selector] of Object.entries(selectors)) {
      if (!document.querySelector(selector)) continue;
      delete selectors[name];
      requestAnimationFrame(() => setTimeout(() => Object.assign(milestones, { [name]: performance.now() })));
    }
  }).observe(document, { childList: true, subtree: true, attributes: true });
}

/** Runs in the page: milliseconds from an edit until its SQL is there. */
async function timeEdit() {
  const editor = document.querySelector("textarea");
  const start = performance.now();
  editor.value = editor.value.replace("name: added", "name: edited");
  editor.dispatchEvent(new Event("input", { bubbles: true }));
  while (!document.querySelector(".what-if .steps")?.textContent.includes("edited"))
    await new Promise(requestAnimationFrame);
  return performance.now() - start;
}

async function measure(browser, file) {
  const page = await browser.newPage();
  await page.addInitScript(watchMilestones);
  await page.goto(pathToFileURL(file).href);
  const times = await (await page.waitForFunction(() => milestones.checked && milestones)).jsonValue();
  await page.getByRole("button", { name: "What if" }).click();
  await page.locator(".what-if .steps").waitFor();
  await page.getByText("A copy holds the whole file").waitFor();
  const edit = await page.evaluate(timeEdit);
  await page.close();
  return { ...times, edit };
}

const folder = mkdtempSync(join(tmpdir(), "delta-engine-page-"));
const browser = await launchChromium();
try {
  console.log(
    `Chromium ${browser.version()}, median of ${values.runs}. Usable: planned again, with every part shown.\n`,
  );
  console.log("| Plan | Size | Verdict | Usable | What-if edit |\n|---|---|---|---|---|");
  for (const [count, width] of [
    [5, 10],
    [Number(values.tables), Number(values.columns)],
  ]) {
    const file = await writePage(folder, count, width);
    const runs = [];
    while (runs.length < Number(values.runs)) runs.push(await measure(browser, file));
    const median = (name) => runs.map((run) => run[name]).sort((a, b) => a - b)[runs.length >> 1];
    const megabytes = statSync(file).size / 1e6;
    const cells = [
      `${count} tables of ${width} columns`,
      `${megabytes.toFixed(2)} MB`,
      ...["verdict", "checked", "edit"].map((name) => `${Math.round(median(name))} ms`),
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
