// What the browser tests share: one browser for each file, and pages written by the real command line.
// The browser is Chromium, or Firefox with BROWSER=firefox.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";
import { launchChromium, withoutChromium } from "../support/chromium.mjs";
import { workspace } from "../support/cli.mjs";
import { launchFirefox, takeDownload } from "../support/firefox.mjs";

const inFirefox = process.env.BROWSER === "firefox";
const skip = !inFirefox && withoutChromium();
const browsers = {};
after(() => Promise.all(Object.values(browsers).map(async (browser) => (await browser).close())));

async function newContext({ colorScheme = "light", ...options }) {
  const key = inFirefox ? colorScheme : "any";
  browsers[key] ??= inFirefox ? launchFirefox(colorScheme) : launchChromium();
  return (await browsers[key]).newContext(inFirefox ? options : { colorScheme, ...options });
}

export const browserTest = (name, body) => test(name, { skip }, body);

/** Fails the test on an uncaught error, a breach of the page's policy, a dialog or a request to elsewhere. */
export async function visit(t, url, { elsewhere, ...options } = {}) {
  const context = await newContext({ viewport: { width: 1280, height: 800 }, ...options });
  const page = await context.newPage();
  const home = url.startsWith("file:") ? url.split("#")[0] : new URL(url).origin;
  const trouble = [];
  // Firefox reports a stream that fails even when the page handles it.
  page.on("pageerror", ({ stack }) => /^Failed to read data from/.test(stack) || trouble.push(stack));
  page.on("console", (line) => /Content.Security.Policy/.test(line.text()) && trouble.push(line.text()));
  page.on("dialog", (dialog) => trouble.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on(
    "request",
    (request) =>
      [home, elsewhere ?? home].some((start) => request.url().startsWith(start)) ||
      trouble.push(request.url()),
  );
  t.after(async () => {
    await context.close();
    assert.deepEqual(trouble, []);
  });
  await page.goto(url);
  return page;
}

export const fileUrl = (folder, name) => pathToFileURL(folder.path(name)).href;

/** `change(html)` stands for someone who edits the file afterwards. */
export async function writePage(t, saved, change = (html) => html) {
  const folder = workspace(t, { "plan.json": saved });
  const { stderr } = await folder.run("plan --plan plan.json --html review.html");
  assert.ok(folder.has("review.html"), stderr);
  folder.write({ "review.html": change(folder.read("review.html")) });
  return fileUrl(folder, "review.html");
}

export const MATCHES = "the SQL, verdict and hazards match";

/** The page of a saved plan, once it has checked itself. */
export async function review(t, saved, { table, ...options } = {}) {
  const hash = table ? `#table=${encodeURIComponent(table)}` : "";
  const page = await visit(t, (await writePage(t, saved)) + hash, options);
  await page.getByText(MATCHES).waitFor();
  return page;
}

/** Edits the `plan` or the `report` that a page carries. */
export const editBlock = (name, edit) => (html) =>
  html.replace(new RegExp(`(?<=id="delta-${name}">)[^<]+`), (packed) => {
    const document = JSON.parse(gunzipSync(Buffer.from(packed, "base64")));
    edit(document);
    return gzipSync(JSON.stringify(document)).toString("base64");
  });

export const sees = (where, selector, text) => where.locator(selector, { hasText: text }).first().waitFor();

export async function download(page, button) {
  const click = () => page.getByRole("button", { name: button, exact: true }).click();
  if (inFirefox) return click().then(takeDownload);
  const [file] = await Promise.all([page.waitForEvent("download"), click()]);
  return { name: file.suggestedFilename(), text: readFileSync(await file.path(), "utf8") };
}

export async function copied(page, button) {
  if (!inFirefox) await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.getByRole("button", { name: button }).click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

async function assertAxe(page, context, options, message) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(AXE);
  const { violations } = await page.evaluate(
    ([where, how]) => axe.run(where, { resultTypes: ["violations"], ...how }),
    [context, options],
  );
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
  assert.deepEqual(found, [], message && `${message}\n${found.join("\n")}`);
}

/** Findings of any weight, not only serious ones. */
export const assertAccessible = (page) => assertAxe(page, "html", {});

/** The contrast of the element's text, whatever its host's page is like. */
export const assertReadable = (page, message) =>
  assertAxe(page, "delta-plan-review", { runOnly: ["color-contrast"] }, message);
