import assert from "node:assert/strict";
import { test } from "node:test";
import { ConfigurationError, createEngine, databricks } from "delta-engine";
import { startWarehouse } from "../support/warehouse.mjs";
import { skipWaits } from "./clock.mjs";
import { addTables, diagnostic, failureTypes, ID, NOTE, requestsOf, setUp, table } from "./fixtures.mjs";

const DDL = /^ALTER/;
const SAME = [table("orders")];
const CHANGED = [table("orders", { columns: [ID, NOTE] })];
const PAGE = "<html><head><title>Bad Gateway</title></head><body><p>Sorry</p></body></html>";
const COLD = { message: "The request could not be processed by the warehouse." };

async function start(t, { options, ...settings } = {}) {
  const clock = skipWaits(t);
  return { clock, ...(await setUp(t, { ...settings, options: { fetch: clock.fetch, ...options } })) };
}

const sent = (warehouse) => requestsOf(warehouse, "submit", DDL).length;

for (const http of [429, 503]) {
  for (const [what, match] of Object.entries({ "a read": /^DESCRIBE/, DDL })) {
    test(`${what} that meets ${http} waits as Retry-After says, and goes again`, async (t) => {
      const { warehouse, apply } = await start(t);
      warehouse.inject({ match, http, headers: { "retry-after": "40" } });
      warehouse.inject({
        match,
        http,
        headers: { "retry-after": new Date(Date.now() + 100_000).toUTCString() },
      });
      assert.deepEqual(failureTypes(await apply(CHANGED)), {});
      const [first, second, third] = requestsOf(warehouse, "submit", match).map(({ at }) => at);
      assert.ok(second - first >= 40_000 && third - first >= 90_000, `${second - first}, ${third - first}`);
      assert.equal(warehouse.ddl.length, 1);
    });
  }
}

test("a Retry-After beyond the timeout is reported, not waited for", async (t) => {
  const { warehouse, apply } = await start(t);
  warehouse.inject({ match: DDL, http: 429, headers: { "retry-after": "86400" } });
  assert.match(diagnostic(await apply(CHANGED)), /wait of 86400 s/);
});

test("throttled reads ease off", async (t) => {
  const { warehouse, plan } = await setUp(t, { latency: 20 });
  const tables = addTables(warehouse, 14);
  const before = () => Object.assign(warehouse, { peak: 0 });
  warehouse.inject({ match: /^DESCRIBE/, times: 14, http: 429, headers: { "retry-after": "0" }, before });
  assert.equal((await plan(tables)).hasFailures, false);
  assert.ok(warehouse.peak <= 7, `${warehouse.peak} at once`);
});

for (const [name, fault] of Object.entries({
  429: { http: 429 },
  "a load balancer's 503": { http: 503, body: PAGE },
  500: { http: 500 },
  "an HTML error page": { http: 502, body: PAGE },
  "an HTML page with status 200": { http: 200, body: PAGE },
  "a dropped connection": { drop: true },
  "a fault of the service": { fail: "Try later.", errorCode: "TEMPORARILY_UNAVAILABLE" },
  "a CLOSED result": {
    rewrite: (answer) => Object.assign(answer, { status: { state: "CLOSED" }, result: undefined }),
  },
})) {
  test(`a read outlasts ${name}, and gives up if it goes on`, async (t) => {
    const { warehouse, plan, assertInSync } = await start(t);
    warehouse.inject({ match: /^DESCRIBE/, times: 3, ...fault });
    await assertInSync(SAME);

    warehouse.reset();
    warehouse.inject({ match: /^DESCRIBE.*orders/, times: Infinity, ...fault });
    const report = await plan([...SAME, ...addTables(warehouse, 3)]);
    assert.deepEqual(Object.keys(failureTypes(report)), ["orders"]);
    assert.ok(requestsOf(warehouse, "submit", /orders/).length <= 7);
    assert.doesNotMatch(diagnostic(report), /</);
    if (fault.body) assert.match(diagnostic(report), /HTML page \("Bad Gateway"\)/);
  });
}

test("an outage fails every table without trying each one", async (t) => {
  const { warehouse, plan } = await start(t);
  warehouse.inject({ times: Infinity, http: 500 });
  const report = await plan(addTables(warehouse, 100));
  assert.deepEqual(Object.values(failureTypes(report)), Array(100).fill("HTTP_500"));
  assert.ok(warehouse.requests.length < 50);
});

test("a wrong host, token or warehouse is one clear error", async (t) => {
  const closed = await startWarehouse();
  const { host } = closed;
  await closed.close();
  for (const [options, message] of [
    [{ token: "an-expired-token" }, /Sign-in was refused.*has not expired/],
    [{ warehouseId: "typo" }, /warehouse typo exists/],
    [{ host }, /Cannot reach http:\/\/127\.0\.0\.1/],
  ]) {
    await t.test(Object.keys(options)[0], async (t) => {
      const { plan } = await start(t, { options });
      await assert.rejects(
        plan(SAME),
        (error) => error instanceof ConfigurationError && message.test(error.message),
      );
    });
  }
});

test("an HTTP refusal of single tables fails only those", async (t) => {
  const { warehouse, plan } = await start(t);
  const body = { error_code: "PERMISSION_DENIED", message: "No SELECT." };
  warehouse.inject({ match: /`t[0-4]`/, times: Infinity, http: 403, body });
  const report = await plan(addTables(warehouse, 8), { concurrency: 1 });
  assert.deepEqual(Object.keys(failureTypes(report)), ["t0", "t1", "t2", "t3", "t4"]);
});

for (const http of [400, 500]) {
  test(`a cold warehouse that refuses with ${http} for minutes is waited for`, async (t) => {
    const { warehouse, apply } = await start(t, { state: "STARTING" });
    warehouse.inject({ match: /\.tables /, times: 30, http, body: COLD });
    warehouse.inject({ match: DDL, times: 30, http, body: COLD });
    const [began, notices] = [Date.now(), []];
    assert.deepEqual(failureTypes(await apply(CHANGED, { onNotice: (text) => notices.push(text) })), {});
    assert.ok(Date.now() - began > 5 * 60_000);
    assert.match(notices[0], /Waiting for warehouse abc123 to start/);
    assert.equal(warehouse.ddl.length, 1);
  });
}

test("a warehouse that refuses and is not starting is not waited for", async (t) => {
  const { warehouse, apply } = await start(t, { state: "DELETED" });
  warehouse.inject({ match: DDL, times: Infinity, http: 400, body: COLD });
  assert.match(diagnostic(await apply(CHANGED)), /abc123 is DELETED/);
});

test("a statement that stays pending for minutes is polled, not sent again", async (t) => {
  const { warehouse, apply } = await start(t);
  const [began, notices] = [Date.now(), []];
  const rewrite = (answer) => {
    if (Date.now() - began < 8 * 60_000) answer.status = { state: "PENDING" };
  };
  warehouse.inject({ match: /^DESCRIBE TABLE/, rewrite });
  warehouse.inject({ on: "poll", skip: 5, times: 2, http: 502 });
  assert.deepEqual(failureTypes(await apply(CHANGED, { onNotice: (text) => notices.push(text) })), {});
  assert.equal(requestsOf(warehouse, "submit", /^DESCRIBE TABLE/).length, 2, "one to plan and one to verify");
  assert.ok(notices.length > 1 && notices.length < 10, notices.join("\n"));
});

test("every shape of an empty result is accepted", async (t) => {
  const { warehouse, apply, assertInSync } = await start(t);
  for (const shape of [
    { manifest: { total_chunk_count: 0, schema: {} }, result: {} },
    { manifest: { total_chunk_count: 1, total_row_count: 0 }, result: { row_count: 0 } },
    { manifest: { total_chunk_count: 1, total_row_count: 0 }, result: undefined },
  ]) {
    warehouse.inject({ match: /_tags|^ALTER/, times: 2, rewrite: (answer) => Object.assign(answer, shape) });
    await assertInSync(SAME);
  }
  warehouse.inject({
    match: /^DESCRIBE/,
    rewrite: (answer) => Object.assign(answer, { manifest: {}, result: {} }),
  });
  assert.deepEqual(failureTypes(await apply(SAME)), { orders: "RESULT_INCOMPLETE" });
});

test("a result with a missing chunk fails the read", async (t) => {
  const { warehouse, plan, assertInSync } = await start(t, { chunkRows: 1 });
  warehouse.sql("ALTER TABLE dev.silver.orders SET TAGS ('a' = '1', 'b' = '2')");
  const tables = [table("orders", { tags: { a: "1", b: "2" } })];
  warehouse.inject({ on: "chunk", http: 503 });
  await assertInSync(tables);
  warehouse.inject({ on: "chunk", http: 404 });
  assert.deepEqual(failureTypes(await plan(tables)), { orders: "HTTP_404" });
  warehouse.inject({ on: "chunk", http: 200, body: {} });
  assert.deepEqual(failureTypes(await plan(tables)), { orders: "RESULT_INCOMPLETE" });
});

test("neither a redirect nor a chunk link takes the token to another host", async (t) => {
  const { warehouse, plan, assertInSync } = await start(t, { chunkRows: 1 });
  const other = await startWarehouse();
  t.after(() => other.close());
  warehouse.sql("ALTER TABLE dev.silver.orders SET TAGS ('a' = '1', 'b' = '2')");
  for (const link of [other.host, other.host.slice(5), `@${other.host.slice(7)}`]) {
    const rewrite = ({ result }) => Object.assign(result, { next_chunk_internal_link: `${link}/api/chunk` });
    warehouse.inject({ match: /table_tags/, rewrite });
    await assertInSync([table("orders", { tags: { a: "1", b: "2" } })]);
  }
  warehouse.inject({
    times: Infinity,
    http: 307,
    headers: { location: `${other.host}/api/2.0/sql/statements` },
  });
  await assert.rejects(plan(SAME), /redirect, which is not followed/);
  assert.deepEqual(other.requests, []);
});

test("a token that the server echoes stays out of the report", async (t) => {
  const { warehouse, apply } = await start(t);
  for (const fault of [{ fail: `Bad ${warehouse.token}` }, { http: 400, body: `Bad ${warehouse.token}` }]) {
    warehouse.inject({ match: DDL, ...fault });
    assert.match(diagnostic(await apply(CHANGED)), /Bad \[redacted\]$/);
  }
});

test("a token that expires during a run is renewed, once for all statements", async (t) => {
  let issued = 0;
  const { warehouse, apply } = await setUp(t, {
    token: "token-1",
    options: { token: async () => `token-${++issued}` },
  });
  const tables = addTables(warehouse, 20);
  warehouse.inject({
    match: /^DESCRIBE/,
    skip: 5,
    before: () => Object.assign(warehouse, { token: "token-2" }),
  });
  warehouse.inject({ match: DDL, before: () => Object.assign(warehouse, { token: "token-3" }) });
  assert.deepEqual(failureTypes(await apply([...tables, ...CHANGED])), {});
  assert.deepEqual([issued, warehouse.ddl.length], [3, 1]);
});

test("a fixed token that expires during an apply fails it clearly", async (t) => {
  const { warehouse, apply } = await start(t);
  warehouse.inject({ match: DDL, http: 403, body: { error_code: 403, message: "Token is expired" } });
  assert.deepEqual([failureTypes(await apply(CHANGED)), sent(warehouse)], [{ orders: "SIGN_IN_FAILED" }, 1]);
});

for (const [name, fault] of Object.entries({
  500: { http: 500 },
  "an HTML 502": { http: 502, body: PAGE },
  504: { http: 504 },
  "a load balancer's 503": { http: 503, body: PAGE, headers: { "retry-after": "1" } },
  "a gateway's 503 in JSON": { http: 503, body: { error_code: "NO_UPSTREAM", message: "Down." } },
  "a gateway's 429": { http: 429, body: { message: "Too Many Requests" } },
  "a router's 404": { http: 404, body: "404 page not found" },
  "a firewall's 403": { http: 403, body: PAGE },
  "a redirect": { http: 302, headers: { location: "/maintenance" } },
  "half an answer": { http: 200, body: '{"statement_id": "' },
  "an answer with no ID": { http: 200, body: {} },
  "a dropped connection": { drop: true },
  silence: { hang: true },
  "an internal error": { fail: "Lost the cluster.", errorCode: "INTERNAL_ERROR" },
})) {
  for (const runs of [true, false]) {
    test(`DDL that ${runs ? "ran" : "did not run"} and met ${name} is not sent again`, async (t) => {
      const { warehouse, apply, clock } = await start(t);
      warehouse.inject({ match: DDL, ...fault, runs, onHang: clock.stopWaitingForAnswers });
      const report = await apply(CHANGED);
      assert.deepEqual(failureTypes(report), runs ? {} : { orders: "OUTCOME_UNKNOWN" });
      assert.equal(sent(warehouse), 1);
    });
  }
}

for (const [name, fault, type] of [
  ["a 401", { http: 401, body: "Unauthorized" }, "SIGN_IN_FAILED"],
  ["a 403", { http: 403, body: "Forbidden" }, "OUTCOME_UNKNOWN"],
  ["a redirect", { http: 302, headers: { location: "/login" } }, "OUTCOME_UNKNOWN"],
  ["its sign-in page", { http: 200, body: "<title>Sign in</title>" }, "OUTCOME_UNKNOWN"],
]) {
  test(`a portal that answers with ${name} is said to have an expired session`, async (t) => {
    const { warehouse } = await setUp(t);
    const { host, ...options } = warehouse.options;
    const engine = await createEngine(databricks({ ...options, baseUrl: host }));
    const expired = /Your session has expired.*Sign in again/;
    warehouse.inject({ match: DDL, ...fault });
    const { report } = await engine.sync(CHANGED).catch((error) => error);
    assert.deepEqual([failureTypes(report), sent(warehouse)], [{ orders: type }, 1]);
    assert.match(diagnostic(report), expired);
    warehouse.inject({ times: Infinity, ...fault });
    await assert.rejects(engine.plan(CHANGED), { name: "ConfigurationError", message: expired });
  });
}

test("a silent server is announced, and a read gives it two minutes", async (t) => {
  const { warehouse, apply, clock } = await start(t);
  warehouse.inject({ match: /^DESCRIBE/, hang: true, times: Infinity, onHang: clock.stopWaitingForAnswers });
  const notices = [];
  const report = await apply(SAME, { onNotice: (notice) => notices.push(notice) });
  assert.equal(notices[0], `${warehouse.host} has not answered for 15 s. Still waiting.`);
  assert.deepEqual(failureTypes(report), { orders: "TIMEOUT" });
  assert.equal(requestsOf(warehouse, "submit", /^DESCRIBE/).length, 2);
});

test("DDL whose status cannot be had is judged by reading the table", async (t) => {
  const { warehouse, apply } = await start(t);
  warehouse.inject({ match: DDL, pending: Infinity, outrunsCancel: true });
  warehouse.inject({ on: "poll", match: DDL, times: Infinity, http: 404 });
  const report = await apply(CHANGED);
  assert.deepEqual([failureTypes(report), sent(warehouse)], [{}, 1]);
  assert.match(report.tables[0].warnings.join(), /new read shows that it ran/);
});

test("DDL that is CLOSED has succeeded", async (t) => {
  const { warehouse, apply } = await start(t);
  warehouse.inject({
    match: DDL,
    rewrite: (answer) => Object.assign(answer, { status: { state: "CLOSED" } }),
  });
  const report = await apply(CHANGED);
  assert.deepEqual([failureTypes(report), report.tables[0].warnings, sent(warehouse)], [{}, [], 1]);
});

test("a lost race is done if the table is then in sync, and otherwise a conflict", async (t) => {
  const { warehouse, apply } = await start(t);
  const race = (sql) =>
    warehouse.inject({
      match: DDL,
      fail: "[DELTA_METADATA_CHANGED] Changed.",
      before: () => warehouse.sql(sql),
    });
  race("ALTER TABLE dev.silver.orders ADD COLUMN note STRING");
  assert.deepEqual([failureTypes(await apply(CHANGED)), sent(warehouse)], [{}, 1]);

  race("COMMENT ON TABLE dev.silver.orders IS 'theirs'");
  const report = await apply([table("orders", { columns: [ID, NOTE, { name: "more", type: "int" }] })]);
  assert.deepEqual([failureTypes(report), sent(warehouse)], [{ orders: "DELTA_METADATA_CHANGED" }, 2]);
  assert.match(diagnostic(report), /Conflict/);
});

test("DDL that is said to succeed and changes nothing fails the apply", async (t) => {
  const { warehouse, apply } = await start(t);
  warehouse.inject({ match: DDL, http: 200, body: { statement_id: "x", status: { state: "SUCCEEDED" } } });
  assert.deepEqual(failureTypes(await apply(CHANGED)), { orders: "NOT_IN_SYNC" });
});

for (const [what, match] of Object.entries({ "a read": /^DESCRIBE/, DDL })) {
  test(`${what} is cancelled at the timeout`, async (t) => {
    const { warehouse, apply } = await start(t, { options: { timeoutSeconds: 30 } });
    warehouse.inject({ match, pending: Infinity });
    const report = await apply(CHANGED);
    assert.deepEqual(
      [failureTypes(report), warehouse.unfinished, warehouse.ddl],
      [{ orders: "TIMEOUT" }, 0, []],
    );
    assert.match(diagnostic(report), /after 30 s/);
  });
}

test("DDL that cannot be cancelled at the timeout has an unknown outcome", async (t) => {
  const { warehouse, apply } = await start(t, { options: { timeoutSeconds: 30 } });
  warehouse.inject({ match: DDL, pending: Infinity });
  warehouse.inject({ on: "cancel", http: 200, body: {} });
  assert.deepEqual(failureTypes(await apply(CHANGED)), { orders: "OUTCOME_UNKNOWN" });
});
