import assert from "node:assert/strict";
import { test } from "node:test";
import { source } from "../files/support.mjs";
import { vocabulary } from "../support/core.mjs";

test("the page ranks every hazard as the core does", async () => {
  const { hazardRank } = await source("web/model/labels.ts");
  const { hazards } = await vocabulary();
  assert.equal(hazards[0], "data-loss");
  assert.deepEqual(hazards.map(hazardRank), [...hazards.keys()]);
});
