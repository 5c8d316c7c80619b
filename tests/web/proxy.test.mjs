// A browser plans and applies through the manual's proxy, and the element shows the outcome.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after } from "node:test";
import { createEngine, databricks } from "delta-engine";
import { startWarehouse } from "../support/warehouse.mjs";
import { assertAccessible, browserTest, fileUrl, MATCHES, sees } from "./browser.mjs";
import { table } from "./estate.mjs";
import { app, assign, open, routes } from "./host-app.mjs";

const warehouse = await startWarehouse();
after(() => warehouse.close());

const { proxy } = await import(fileUrl(app, "proxy.mjs"));

/** The request IDs of the changes that reached the proxy, and how many more of their answers to lose. */
const changes = { ids: [], toDrop: 0 };
/** What stands in front of the proxy may answer in its place. */
const front = { signedOut: false, proxyDies: false };

routes.api = (request, response) => {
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
};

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
