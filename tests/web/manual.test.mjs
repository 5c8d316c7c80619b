import assert from "node:assert/strict";
import { test } from "node:test";
import { workspace } from "../support/cli.mjs";
import { followPage } from "../support/manual.mjs";

test("the review page's manual writes the four pages that it lists", async (t) => {
  const folder = workspace(t);
  await followPage("docs/review-page.md", folder);
  for (const name of ["review", "again", "outcome", "viewer"]) {
    assert.equal(folder.read(`${name}.html`).includes('id="delta-plan">'), name !== "viewer");
  }
});

test("delta-engine/web can be imported where there is no DOM", async () => {
  assert.deepEqual(Object.keys(await import("delta-engine/web")), ["DeltaPlanReview", "setWasmSource"]);
});
