// <delta-plan-review> from the packed tarball: in a Vite app, and in plain HTML. Both use the manual's examples.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after, test } from "node:test";
import { createEngine, databricks, memoryCatalog, plan } from "delta-engine";
import { build } from "vite";
import { ROOT, workspace } from "../support/cli.mjs";
import { startWarehouse } from "../support/warehouse.mjs";
import { assertAccessible, assertReadable, browserTest, fileUrl, MATCHES, sees, visit } from "./browser.mjs";
import { SHOP, savedPlan, shopPlan, table } from "./estate.mjs";

const manual = readFileSync(join(ROOT, "docs/embedding.md"), "utf8");
const example = (file) =>
  manual
    .split("```")
    .find((block) => block.split("\n")[1]?.includes(` ${file}`))
    .replace(/^\w+\n/, "");

const shop = await shopPlan();
const synced = await savedPlan(SHOP, SHOP);
const page = (body) =>
  `<!doctype html><html lang="en"><title>Portal</title><main><h1>Portal</h1>${body}</main></html>`;
const app = workspace(
  { after },
  {
    ...Object.fromEntries(
      ["Review.tsx", "delta-plan-review.d.ts", "proxied.js", "approve.js", "proxy.mjs"].map((file) => [
        file,
        example(file),
      ]),
    ),
    "index.html": page(`<div id="app"></div><script type="module" src="/main.jsx"></script>`),
    "lazy.html": page(`<div id="app"></div><script type="module" src="/lazy.jsx"></script>`),
    "lazy.jsx": `
      import { flushSync } from "react-dom";
      import { createRoot } from "react-dom/client";
      import shop from "./shop.json";
      import synced from "./synced.json";
      const root = createRoot(document.querySelector("#app"));
      window.errors = [];
      window.define = () => import("delta-engine/web").then(() => {});
      window.draw = (props) => flushSync(() => root.render(
        <delta-plan-review
          {...props}
          {...(props.plan && { plan: { shop, synced }[props.plan] })}
          wasm-url="/delta-engine/core.wasm"
          onplanerror={(event) => errors.push(event.detail.message)}
        />));`,
    "main.jsx": `
      import { createRoot } from "react-dom/client";
      import shop from "./shop.json";
      import synced from "./synced.json";
      import { portalEngine } from "./proxied.js";
      import { Review } from "./Review.tsx";
      import { approve } from "./approve.js";
      Object.assign(window, { portalEngine, approve });
      const root = createRoot(document.querySelector("#app"));
      window.swap = () => root.render(<><Review plan={{ ...shop }} /><Review plan={synced} /></>);
      swap();`,
    "shop.json": shop,
    "synced.json": synced,
    "public/plan.json": shop,
    "public/plain.html": example("plain.html"),
    "public/null.json": "null",
    "public/bare.html": page("<delta-plan-review></delta-plan-review>"),
  },
);

const packed = execFileSync("npm", ["pack", "--ignore-scripts", "--silent", "--pack-destination", app.root], {
  cwd: ROOT,
  encoding: "utf8",
});
const installed = app.path("node_modules/delta-engine");
mkdirSync(installed, { recursive: true });
execFileSync("tar", [
  "-xzf",
  app.path(packed.trim().split("\n").at(-1)),
  "-C",
  installed,
  "--strip-components=1",
]);
for (const name of ["react", "react-dom", "@types"])
  symlinkSync(join(ROOT, "node_modules", name), app.path(`node_modules/${name}`));
await build({
  root: app.root,
  configFile: false,
  logLevel: "error",
  esbuild: { jsx: "automatic" },
  build: { rollupOptions: { input: [app.path("index.html"), app.path("lazy.html")] } },
});
symlinkSync(join(installed, "dist"), app.path("dist/delta-engine"));
writeFileSync(app.path("dist/half.wasm"), readFileSync(join(installed, "dist/core.wasm")).subarray(0, 1000));

const warehouse = await startWarehouse();
const TYPES = { ".html": "text/html; charset=utf-8", ".js": "text/javascript" };

const { proxy } = await import(fileUrl(app, "proxy.mjs"));

/** The request IDs of the changes that reached the proxy, and how many more of their answers to lose. */
const changes = { ids: [], toDrop: 0 };
/** What stands in front of the proxy may answer in its place. */
const front = { signedOut: false, proxyDies: false };

function api(request, response) {
  if (request.headers["x-csrf-token"] !== "secret") return response.writeHead(403).end();
  if (front.signedOut) return response.writeHead(302, { location: "/bare.html" }).end();
  const writeHead = response.writeHead.bind(response);
  response.writeHead = (...head) => writeHead(...(front.proxyDies && body.includes('"ALTER') ? [503] : head));
  const end = response.end.bind(response);
  let body = "";
  request.on("data", (chunk) => {
    body += chunk;
  });
  response.end = (answer) => {
    const isChange = body.includes('"ALTER');
    if (isChange) changes.ids.push(request.headers["x-delta-engine-request-id"]);
    return isChange && changes.toDrop-- > 0 ? request.socket.destroy() : end(answer);
  };
  return proxy(request, response, warehouse);
}

const server = createServer((request, response) => {
  if (request.url.startsWith("/api/databricks/")) return api(request, response);
  const [path, query] = request.url.split("?");
  const file = app.path(`dist${path}`);
  if (!existsSync(file)) return response.writeHead(404).end();
  response.writeHead(200, {
    "content-type": TYPES[extname(file)] ?? "application/octet-stream",
    ...(query !== "no-policy" && {
      "content-security-policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'",
    }),
  });
  response.end(readFileSync(file));
});
await once(server.listen(0, "127.0.0.1"), "listening");
after(() => Promise.all([warehouse.close(), server.close(), server.closeAllConnections()]));
const open = (t, path, options) => visit(t, `http://127.0.0.1:${server.address().port}${path}`, options);

/** Sets the properties before the element is defined, and logs its events in `window.events`. */
async function mount(t, properties, options) {
  const page = await open(t, "/bare.html", options);
  await page.evaluate(async (given) => {
    window.events = [];
    for (const type of ["plancheck", "planerror", "whatif"]) {
      document.addEventListener(type, ({ detail }) => events.push({ type, ...detail }));
    }
    Object.assign(document.querySelector("delta-plan-review"), given);
    await import("/delta-engine/web.js");
  }, properties);
  return page;
}

const lastEvent = async (page, type) =>
  (
    await page.waitForFunction((wanted) => events.findLast((event) => event.type === wanted), type)
  ).jsonValue();
const assign = (page, properties) =>
  page
    .locator("delta-plan-review")
    .evaluate((element, given) => void Object.assign(element, given), properties);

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

browserTest("a browser plans through a portal's proxy with its own fetch", async (t) => {
  warehouse.sql("CREATE TABLE dev.silver.orders (id BIGINT NOT NULL)");
  const page = await open(t, "/index.html");
  const orders = table("dev.silver.orders", { note: "string" }, { primary_key: undefined, properties: {} });
  const statements = await page.evaluate(
    async ([warehouseId, tables]) => {
      const engine = await portalEngine({ warehouseId }, "secret");
      return (await engine.plan(tables)).report.plannedSqlStatements;
    },
    [warehouse.warehouseId, [orders]],
  );
  assert.deepEqual(statements, {
    "dev.silver.orders": ["ALTER TABLE `dev`.`silver`.`orders` ADD COLUMN `note` STRING"],
  });
});

const syncThrough = (page, name) =>
  page.evaluate(
    async ([warehouseId, tables]) => {
      const engine = await portalEngine({ warehouseId }, "secret");
      return (await engine.sync(tables).catch((error) => error.report)).tables[0];
    },
    [warehouse.warehouseId, [table(name, { note: "string" }, { primary_key: undefined, properties: {} })]],
  );

browserTest("a change that the browser repeats reaches the workspace once", async (t) => {
  warehouse.sql("CREATE TABLE dev.silver.repeated (id BIGINT NOT NULL)");
  Object.assign(changes, { ids: [], toDrop: 1 });
  const { state } = await syncThrough(await open(t, "/index.html"), "dev.silver.repeated");
  assert.equal(state, "applied");
  assert.match(changes.ids[0], /^[0-9a-f]{32}$/);
  assert.deepEqual(changes.ids, [changes.ids[0], changes.ids[0]]);
  assert.equal(warehouse.statements.filter((sql) => /^ALTER.*repeated/.test(sql)).length, 1);
});

browserTest(
  "when every answer is lost, the failure says that the browser may have repeated it",
  async (t) => {
    warehouse.sql("CREATE TABLE dev.silver.lost (id BIGINT NOT NULL)");
    warehouse.inject({ match: /^ALTER.*lost/, http: 502 });
    Object.assign(changes, { ids: [], toDrop: Infinity });
    const { failures } = await syncThrough(await open(t, "/index.html"), "dev.silver.lost");
    assert.match(failures[0].diagnostic, /delta-engine did not send.*The browser itself may have sent/s);
    assert.equal(new Set(changes.ids).size, 1);
  },
);

/** A page whose element shows a plan that was made elsewhere, to add a column to a new table. */
async function approving(t, name) {
  Object.assign(changes, { ids: [], toDrop: 0 });
  t.after(() => Object.assign(front, { signedOut: false, proxyDies: false }));
  warehouse.sql(`CREATE TABLE dev.silver.${name} (id BIGINT NOT NULL)`);
  const ci = await createEngine(databricks(warehouse.options), { targetName: "prod" });
  const { saved } = await ci.plan([
    table(`dev.silver.${name}`, { note: "string" }, { primary_key: undefined, properties: {} }),
  ]);
  const page = await open(t, "/index.html");
  await sees(page, ".check", MATCHES);
  await page.evaluate((plan) => {
    document.querySelector("#app").remove();
    const review = Object.assign(document.createElement("delta-plan-review"), { plan });
    document.querySelector("main").append(review);
  }, saved);
  const { host, warehouseId } = warehouse;
  const approve = (clicks = 1, workspace = { host, warehouseId }) =>
    page.evaluate(
      async ([length, given]) => {
        const engine = await portalEngine(given, "secret");
        await Promise.all(
          Array.from({ length }, () => approve(engine, document.querySelector("delta-plan-review"))),
        );
      },
      [clicks, workspace],
    );
  const sent = () =>
    warehouse.statements.filter((sql) => sql.startsWith("ALTER") && sql.includes(name)).length;
  return { page, approve, sent };
}

browserTest("a plan from CI is applied through the proxy, once for a double click", async (t) => {
  const { page, approve, sent } = await approving(t, "from_ci");
  await approve(1, { warehouseId: warehouse.warehouseId });
  await sees(page, ".stopped", /was refused, and nothing was run.*another target.*"host" beside "baseUrl"/s);
  await approve(2);
  await sees(page, ".headline", "Applied to 1 table");
  await sees(page, ".check", MATCHES);
  assert.equal(sent(), 1);
});

browserTest(
  "two applies on one engine take turns, and a late outcome leaves the next plan alone",
  async (t) => {
    const { page, sent } = await approving(t, "twice");
    const shown = await page.evaluate(
      async (workspace) => {
        const [engine, review] = [
          await portalEngine(workspace, "secret"),
          document.querySelector("delta-plan-review"),
        ];
        const applies = [approve(engine, review), engine.apply(review.plan)];
        review.plan = { ...review.plan };
        await Promise.all(applies);
        return review.report ?? review.error;
      },
      { host: warehouse.host, warehouseId: warehouse.warehouseId },
    );
    assert.deepEqual([shown, sent()], [undefined, 1]);
  },
);

browserTest("an apply whose outcome is unknown is not said to have failed", async (t) => {
  const { page, approve } = await approving(t, "unknown");
  warehouse.inject({ match: /^ALTER.*unknown/, http: 502 });
  await approve();
  await sees(page, ".headline", "The outcome is unknown for 1 table");
});

browserTest("a 503 for a proxy that died after passing a change on is a lost answer", async (t) => {
  const { page, approve, sent } = await approving(t, "balanced");
  front.proxyDies = true;
  await approve();
  await sees(page, ".headline", "Applied to 1 table");
  assert.equal(sent(), 1);
});

browserTest("the element shows an expired session, a failed apply and a refusal", async (t) => {
  const { page, approve } = await approving(t, "refusing");
  front.signedOut = true;
  await approve();
  await sees(page, ".stopped", /nothing was run.*Your session has expired.*Sign in again/s);
  front.signedOut = false;
  warehouse.inject({ match: /^ALTER.*refusing/, fail: "[PERMISSION_DENIED] No." });
  await approve();
  await sees(page, ".headline", "The apply failed for 1 table");
  await sees(page, ".check", MATCHES);
  warehouse.sql("ALTER TABLE dev.silver.refusing ADD COLUMN hotfix STRING");
  await approve();
  await sees(page, ".stopped", /was refused.*has moved.*hotfix/s);
  await page.getByRole("button", { name: "The plan that it was to apply" }).click();
  await sees(page, ".headline", "This plan was refused");
  assert.doesNotMatch(await page.locator(".review").first().innerText(), /will change/);
  await assertAccessible(page);
  await assign(page, { error: { name: "TypeError", message: "Failed to fetch" } });
  await sees(page, ".stopped", /stopped with an error.*Failed to fetch/s);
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

browserTest("the proxy passes Retry-After on", async (t) => {
  const { page, approve, sent } = await approving(t, "throttled");
  warehouse.inject({ match: /^ALTER.*throttled/, http: 429, headers: { "retry-after": "86400" } });
  await approve();
  await sees(page, ".review", "It asks for a wait of 86400 s");
  assert.equal(sent(), 0);
});

browserTest("a proxy on another origin is asked to allow no new header", async (t) => {
  const asked = new Set();
  const other = createServer((request, response) => {
    asked.add(request.headers["access-control-request-headers"]);
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader("access-control-allow-headers", "content-type");
    return request.method === "OPTIONS" ? response.end() : proxy(request, response, warehouse);
  });
  await once(other.listen(0, "127.0.0.1"), "listening");
  t.after(() => other.close().closeAllConnections());
  const elsewhere = `http://127.0.0.1:${other.address().port}`;
  const page = await open(t, "/bare.html?no-policy", { elsewhere });
  const hasFailures = await page.evaluate(
    async ([baseUrl, warehouseId, tables]) => {
      const { createEngine, databricks } = await import("/delta-engine/browser.js");
      const engine = await createEngine(databricks({ baseUrl, warehouseId }));
      return (await engine.sync(tables)).hasFailures;
    },
    [`${elsewhere}/api/databricks`, warehouse.warehouseId, [table("dev.silver.far", {}, { properties: {} })]],
  );
  assert.equal(hasFailures, false);
  assert.deepEqual([...asked].filter(Boolean), ["content-type"]);
});
