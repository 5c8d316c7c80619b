import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createEngine, databricks } from "delta-engine";
import * as browser from "../../dist/browser.js";
import { failureTypes, setUp, table } from "./fixtures.mjs";

const OPTIONS = { host: "example.invalid", token: "dapi-unused", warehouseId: "abc123" };

test("the target names the workspace and holds no credential", () => {
  assert.deepEqual(databricks({ ...OPTIONS, host: "https://me:pw@Example.invalid:8443/a/?w=7" }).target, {
    kind: "databricks",
    address: "https://example.invalid:8443/?o=7",
    warehouse: "abc123",
  });
  assert.equal(databricks(OPTIONS).target.address, "https://example.invalid");
});

test("wrong options are refused before anything is sent", () => {
  for (const [options, message] of [
    [{ host: "http://example.invalid" }, /loopback only/],
    [{ host: "http://127.0.0.1.example.invalid" }, /loopback only/],
    [{ host: "ftp://example.invalid" }, /https/],
    [{ host: "not a host" }, /not a URL/],
    [{ warehouse_id: "x" }, /no option "warehouse_id".*warehouseId/],
    [{ timeoutSeconds: "5" }, /must be a number/],
    [{ timeoutSeconds: Number.NaN }, /above 0/],
  ]) {
    assert.throws(() => databricks({ ...OPTIONS, ...options }), { name: "ConfigurationError", message });
  }
});

test("a token function that fails is one clear error", async (t) => {
  const { plan } = await setUp(t, {
    options: { token: () => Promise.reject(new Error("The vault is sealed.")) },
  });
  await assert.rejects(plan([table("orders")]), { name: "ConfigurationError", message: /vault is sealed/ });
});

/** Stands for a portal's server, which strips its prefix and adds the token. */
async function planThroughPortal(t, library, options) {
  const { warehouse } = await setUp(t, { chunkRows: 1 });
  warehouse.sql("ALTER TABLE dev.silver.orders SET TAGS ('a' = '1', 'b' = '2')");
  const portal = (url, init) => {
    assert.ok(url.startsWith("http://localhost:1/app/dbx/api/2."), url);
    assert.deepEqual([init.headers.authorization, init.headers["user-agent"]], [undefined, undefined]);
    const headers = { ...init.headers, authorization: `Bearer ${warehouse.token}` };
    return fetch(url.replace("http://localhost:1/app/dbx", warehouse.host), { ...init, headers });
  };
  const engine = await library.createEngine(
    library.databricks({ ...options, warehouseId: "abc123", fetch: portal }),
  );
  const report = await engine.sync(
    { tables: [table("orders", { tags: { a: "1", b: "2" } })] },
    { dryRun: true },
  );
  assert.deepEqual([failureTypes(report), report.hasChanges], [{}, false]);
}

test("a base URL keeps its path, and gets no credential from the environment", async (t) => {
  process.env.DATABRICKS_TOKEN = "dapi-for-another-host";
  t.after(() => delete process.env.DATABRICKS_TOKEN);
  await planThroughPortal(t, { createEngine, databricks }, { baseUrl: "http://localhost:1/app/dbx/" });
});

test("a proxy that names its workspace has that workspace's target", () => {
  for (const [host, warehouseId] of [
    ["Example.invalid/sql/editor", "abc"],
    ["https://example.invalid/?o=12", "abc"],
    ["https://example.invalid", "/sql/1.0/warehouses/abc?o=12"],
  ]) {
    assert.deepEqual(
      databricks({ baseUrl: "http://localhost:1/dbx", host, warehouseId }).target,
      databricks({ host, warehouseId, token: "a-token" }).target,
    );
  }
});

test("in the browser's build a base URL may be relative to the page", async (t) => {
  browser.setWasmSource(readFileSync(new URL("../../dist/core.wasm", import.meta.url)));
  globalThis.location = { href: "http://localhost:1/app/index.html" };
  t.after(() => delete globalThis.location);
  await planThroughPortal(t, browser, { baseUrl: "dbx" });
  await planThroughPortal(t, browser, { host: "/app/dbx" });
  assert.throws(() => browser.databricks({ baseUrl: "dbx", profile: "prod" }), /needs Node/);
});
