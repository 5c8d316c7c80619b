import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { source } from "../files/support.mjs";

test("the page ranks every hazard as the core does", async () => {
  const { loadCore, setWasmSource } = await source("wasm/core.ts");
  const { hazardRank } = await source("web/model/labels.ts");
  setWasmSource(readFileSync(new URL(import.meta.resolve("delta-engine/core.wasm"))));
  const { hazards } = (await loadCore()).call("vocabulary", {});
  assert.equal(hazards[0], "data-loss");
  assert.deepEqual(hazards.map(hazardRank), [...hazards.keys()]);
});
