// <delta-plan-review> in React and in plain HTML: its properties, events and themes.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createEngine, memoryCatalog, plan } from "delta-engine";
import { ROOT } from "../support/cli.mjs";
import { assertAccessible, assertReadable, browserTest, MATCHES, sees } from "./browser.mjs";
import { table } from "./estate.mjs";
import { app, assign, lastEvent, mount, open, shop, synced } from "./host-app.mjs";

browserTest("two elements in a React app keep to their own plans", async (t) => {
  const page = await open(t, "/index.html");
  const [first, second] = [0, 1].map((place) => page.locator("delta-plan-review").nth(place));
  await sees(first, ".headline", "4 tables failed");
  await sees(second, ".headline", "No changes");
  await sees(second, ".check", MATCHES);

  await first.locator(".list-body a", { hasText: "order_lines" }).click();
  await sees(first, ".detail-head", "order_lines");
  assert.deepEqual(await page.locator("#app > p").allTextContents(), [
    "Looking at prod.sales.order_lines",
    "Looking at the summary",
  ]);
  assert.equal(new URL(page.url()).hash, "");
  await assertAccessible(page);

  await page.evaluate(() => swap());
  await first.locator(".detail-head").filter({ hasNotText: "order_lines" }).waitFor();
  await sees(page, "#app > p:first-child", "Looking at the summary");
});

browserTest("React may load the element late, and switch between src and plan", async (t) => {
  const page = await open(t, "/lazy.html");
  const draw = (props) => page.evaluate((given) => draw(given), props);
  await draw({ plan: "synced" });
  await page.evaluate(() => define());
  await sees(page, ".headline", "No changes");
  for (const unset of [{}, { src: undefined, plan: undefined }, { plan: null, src: null }]) {
    await draw({ ...unset, src: "/plan.json" });
    await sees(page, ".headline", "4 tables failed");
    await draw({ ...unset, plan: "synced" });
    await sees(page, ".headline", "No changes");
  }
  await draw({});
  await sees(page, ".picker", "Drop a saved plan");
  assert.deepEqual(await page.evaluate(() => errors), []);
});

browserTest("a new plan forgets the reader's table, and keeps the host's", async (t) => {
  const page = await mount(t, { plan: shop, table: "prod.sales.regions" });
  const chosen = () => page.locator("delta-plan-review").getAttribute("table");
  await assign(page, { plan: synced });
  assert.equal(await chosen(), "prod.sales.regions");
  for (const next of [{ plan: synced }, { src: "/plan.json" }]) {
    await assign(page, { plan: shop });
    await page.locator(".list-body a", { hasText: "order_lines" }).click();
    assert.equal(await chosen(), "prod.sales.order_lines");
    await assign(page, next);
    assert.equal(await chosen(), null);
  }
});

test("the manual's JSX types accept its component, and refuse wrong props", () => {
  const compilerOptions = { strict: true, noEmit: true, jsx: "react-jsx", module: "preserve", types: [] };
  app.write({
    "tsconfig.json": { compilerOptions, include: ["*.tsx", "*.d.ts"] },
    "urls.d.ts": 'declare module "*?url" { const url: string; export default url; }',
    "wrong.tsx": `
      export const right = <delta-plan-review key="a" className="wide" ref={(element) => void element?.plan} />;
      // @ts-expect-error
      export const plan = <delta-plan-review plan="plan.json" />;
      // @ts-expect-error
      export const event = <delta-plan-review onplanerror={({ detail }) => detail.table} />;`,
  });
  const { status, stdout } = spawnSync(join(ROOT, "node_modules/.bin/tsc"), {
    cwd: app.root,
    encoding: "utf8",
  });
  assert.deepEqual([status, stdout], [0, ""]);
});

browserTest("events tell of the check and of edits, and a new plan starts afresh", async (t) => {
  const report = (await plan(shop.declarations, shop.snapshot)).toJSON();
  const page = await mount(t, { plan: shop, report, table: "prod.sales.regions" });
  assert.deepEqual(await lastEvent(page, "plancheck"), { type: "plancheck", matches: true, differences: [] });

  await page.getByRole("button", { name: "What if" }).click();
  const editor = page.getByRole("textbox");
  await editor.fill((await editor.inputValue()).replace("    columns:", "    comment: Areas\n    columns:"));
  const { declaration, result } = await lastEvent(page, "whatif");
  assert.equal(declaration.comment, "Areas");
  assert.deepEqual(result.planned_sql_statements, ["COMMENT ON TABLE `prod`.`sales`.`regions` IS 'Areas'"]);
  await page.getByRole("button", { name: "Reset" }).click();
  await page.waitForFunction(() => events.at(-1).result?.state === "unchanged");

  await assign(page, { plan: synced, report });
  await sees(page, "[role=alert]", "Do not rely on this plan");
  assert.equal((await lastEvent(page, "plancheck")).matches, false);
  assert.equal(await page.locator(".what-if").count(), 0);
  await assign(page, { report: undefined });
  await sees(page, ".headline", "No changes");
});

browserTest(
  "the plans and the report of the first release show, and match where their statements do",
  async (t) => {
    const stored = (name) => JSON.parse(readFileSync(join(ROOT, `tests/formats/v1/${name}.json`), "utf8"));
    for (const given of [
      { plan: stored("plan") },
      { plan: stored("plan-platform") },
      // The report is of the same declarations, planned without a base.
      { plan: { ...stored("plan"), base: undefined }, report: stored("report") },
    ]) {
      const { declarations, snapshot, options, tables } = given.plan;
      const today = (await plan(declarations, snapshot, options)).tables;
      const changed = tables.filter(
        ({ statements }, at) => statements.join() !== today[at].planned_sql_statements.join(),
      );
      const { matches, differences } = await lastEvent(await mount(t, given), "plancheck");
      assert.equal(matches, changed.length === 0);
      assert.deepEqual(
        [...new Set(differences.map((line) => line.split(":")[0]))],
        changed.map(({ name }) => name),
      );
    }
  },
);

browserTest("each wrong value is one event and a message, and can be put right", async (t) => {
  const report = (await plan(shop.declarations, shop.snapshot)).toJSON();
  const page = await mount(t, {});
  for (const [wrong, message] of [
    [{ src: "/missing.json" }, /missing\.json: HTTP 404/],
    [{ src: "/bare.html" }, /bare\.html: the answer is a web page, not a saved plan/],
    [{ src: "/null.json" }, /null\.json: the answer is not a saved plan/],
    [{ wasmUrl: "/missing.wasm" }, /missing\.wasm \(HTTP 404\)/],
    [{ wasmUrl: "/bare.html" }, /bare\.html \(the answer is a web page, not WebAssembly\).*wasm-url/],
    [{ wasmUrl: "/half.wasm" }, /Cannot compile \/half\.wasm\. Check that the file is whole/],
    [{ plan: { ...shop, plan_version: 99 } }, /plan_version/],
    [{ plan: { plan_version: 1 }, report }, /./],
    ...["", "plan.json", 0, false, [], {}, report].map((plan) => [{ plan }, /"plan" is not a saved plan/]),
    ...[false, "report.json", shop].map((report) => [{ report }, /"report" is not a JSON report/]),
    [{ report: { schema_version: 2 } }, /damaged/],
  ]) {
    await page.evaluate(() => events.splice(0));
    await assign(page, wrong);
    assert.match((await lastEvent(page, "planerror")).message, message);
    await assign(page, { table: "prod.sales.orders" });
    await sees(page, "[role=alert]", message);
    await assign(page, { plan: shop, report: null, table: null, wasmUrl: "/delta-engine/core.wasm" });
    await sees(page, ".check", MATCHES);
    assert.equal(
      await page.evaluate(() => events.filter(({ type }) => type === "planerror").length),
      1,
      message,
    );
  }
  await page.locator("delta-plan-review").evaluate((element) => element.setAttribute("plan", "plan.json"));
  await sees(page, "[role=alert]", "Set the property, not the attribute");
});

browserTest("another plan clears the report and the error, unless they come with it", async (t) => {
  const engine = await createEngine(memoryCatalog());
  const { saved } = await engine.plan([table("dev.silver.fresh", {})]);
  const report = (await engine.apply(saved)).toJSON();
  const error = { name: "LockedError", message: "Held." };
  const page = await mount(t, { report });
  for (const [properties, headline] of [
    [{ plan: saved }, "Applied"],
    [{ plan: { ...saved } }, "Applied"],
    [{ plan: synced }, "No changes"],
    [{ report, plan: saved }, "Applied"],
    [{ src: "/plan.json" }, "4 tables failed"],
    [{ plan: saved, report }, "Applied"],
    [{ error }, "refused"],
    [{ plan: synced }, "No changes"],
  ]) {
    await assign(page, properties);
    await sees(page, ".headline", headline);
    if (!properties.error) await sees(page, ".check", MATCHES);
  }
  assert.deepEqual(await page.evaluate(() => events.filter(({ matches }) => !matches)), []);
});

/** A computed colour as it is painted, however the browser spells it. */
const painted = (page, selector, property = "backgroundColor") =>
  page.locator(selector).evaluate((part, key) => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    canvas.fillStyle = getComputedStyle(part)[key];
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = canvas.getImageData(0, 0, 1, 1).data;
    return alpha === 255 ? `rgb(${red}, ${green}, ${blue})` : "translucent";
  }, property);

browserTest("in plain HTML, attributes load the plan and variables theme it", async (t) => {
  const page = await open(t, "/plain.html");
  await sees(page, ".detail-head", "prod.sales.orders");
  assert.equal(await page.evaluate(() => document.compatMode), "BackCompat");
  await sees(page, ".check", MATCHES);
  await assertReadable(page);
  const type = (selector) =>
    page
      .locator(selector)
      .first()
      .evaluate((part) => ["color", "fontSize", "lineHeight"].map((key) => getComputedStyle(part)[key]));
  assert.deepEqual(await type(".comparison"), await type(".review"));
  const background = () => painted(page, ".summary");
  assert.equal(await background(), "rgb(22, 26, 33)");
  await page.evaluate(() => document.body.style.setProperty("--delta-surface", "rgb(1, 2, 3)"));
  assert.equal(await background(), "rgb(1, 2, 3)");
});

browserTest("where content sets the width, the element asks for one and still fits", async (t) => {
  const page = await mount(t, { plan: shop });
  await sees(page, ".check", MATCHES);
  const widthIn = (style) =>
    page.evaluate((css) => {
      const element = document.querySelector("delta-plan-review");
      const box = document.body.appendChild(document.createElement(css ? "div" : "dialog"));
      box.style.cssText = css;
      box.appendChild(document.createElement("div")).append(element);
      box.showModal?.();
      return element.offsetWidth;
    }, style);
  for (const [style, width] of [
    ["display: flex", 960],
    ["display: flex; width: 400px", 400],
    ["display: grid; grid-template-columns: 1fr 1fr; width: 700px", 350],
    ["position: fixed; right: 0", 960],
    ["width: 1200px", 1200],
    ["", 960],
  ]) {
    assert.equal(await widthIn(style), width, style);
  }
});

const setVariables = (page, css) =>
  page.evaluate((text) => {
    document.body.style.cssText = text;
  }, css);

browserTest("a portal's own variables can feed the theme, whatever they are called", async (t) => {
  const page = await mount(t, { plan: shop });
  await sees(page, ".check", MATCHES);
  const colours = {
    accent: "rgb(0, 90, 80)",
    border: "rgb(9, 9, 9)",
    surface: "rgb(250, 250, 240)",
    text: "rgb(3, 2, 1)",
  };
  const entries = Object.entries(colours);
  await setVariables(page, entries.map(([name, colour]) => `--${name}: ${colour}`).join(";"));
  await page.locator("delta-plan-review").evaluate((element, names) => {
    for (const name of names) element.style.setProperty(`--delta-${name}`, `var(--${name})`);
    element.shadowRoot.querySelector("input[type=search]").focus();
  }, Object.keys(colours));
  const seen = {
    accent: await painted(page, "input[type=search]", "outlineColor"),
    border: await painted(page, ".summary", "borderLeftColor"),
    surface: await painted(page, ".summary"),
    text: await painted(page, ".summary", "color"),
  };
  assert.deepEqual(seen, colours);
});

for (const colorScheme of ["light", "dark"]) {
  browserTest(`a partial theme is readable on a ${colorScheme} device`, async (t) => {
    const page = await mount(t, { plan: shop, table: "prod.sales.orders" }, { colorScheme });
    await sees(page, ".check", MATCHES);
    for (const css of [
      "--delta-surface: #fff",
      "--delta-surface: #102030",
      "--delta-sunken: #f4f1ea",
      "--delta-text: #111",
      "--delta-text: #eee",
      "--delta-surface: transparent; background: #fff",
      "--delta-surface: transparent; --delta-accent: #0b6b5c; background: #111",
      "--delta-surface: transparent; --delta-text: #eee; background: #111",
      "--delta-surface: #ffffff20; --delta-sunken: #0000000d; background: #111",
      "--delta-surface: #00000080",
      "--delta-surface: #808080",
      "--delta-surface: #999; --delta-sunken: #555",
      "--delta-surface: #777; --delta-text: #000",
      "--delta-surface: #999; --delta-text: #fff",
      "--delta-surface: #f55",
      "--delta-sunken: #888",
    ]) {
      await setVariables(page, css);
      await assertReadable(page, css);
      assert.notEqual(await painted(page, ".summary"), "translucent", css);
    }
  });

  browserTest(`an accent alone keeps the scheme of a ${colorScheme} device, or of the theme`, async (t) => {
    const page = await mount(t, { plan: shop, table: "prod.sales.orders" }, { colorScheme });
    await sees(page, ".check", MATCHES);
    const surfaces = { light: "rgb(255, 255, 255)", dark: "rgb(22, 26, 33)" };
    for (const theme of ["auto", colorScheme === "dark" ? "light" : "dark"]) {
      await assign(page, { theme });
      for (const accent of ["#7c3aed", "#ffe08a", "#00f", "#0f0"]) {
        await setVariables(page, `--delta-accent: ${accent}`);
        const surface = await painted(page, ".summary");
        assert.equal(surface, surfaces[theme] ?? surfaces[colorScheme]);
        await assertReadable(page, `${theme} ${accent}`);
      }
    }
  });
}
