import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { describePublicApi, RECORD } from "./public-api.mjs";

test("the public API is as recorded (after an addition, run `npm run record:api`)", () => {
  assert.equal(describePublicApi(), readFileSync(RECORD, "utf8"));
});

test("Node and browsers get the same exports, and the same classes", async () => {
  const [node, browser] = await Promise.all([import("../../dist/index.js"), import("../../dist/browser.js")]);
  assert.deepEqual(Object.keys(browser), Object.keys(node));
  assert.equal(browser.DeclarationError, node.DeclarationError);
});
