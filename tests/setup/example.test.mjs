import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { ROOT } from "../support/cli.mjs";

function runExample() {
  const script = 'import("./node/tools/start.mjs").then(({ runExample }) => runExample())';
  return execFileSync(process.execPath, ["--eval", script], { cwd: ROOT, encoding: "utf8", stdio: "pipe" });
}

test("npm start's example creates, evolves and converges, every time, and names its review page", () => {
  for (const output of [runExample(), runExample()]) {
    const [, create, , evolve, , again] = output.split(/^\d\. /m);
    assert.match(create, /CREATE TABLE `shop`.`sales`.`orders`/);
    assert.match(evolve, /RENAME COLUMN `name` TO `full_name`/);
    assert.doesNotMatch(again, /(CREATE|ALTER) TABLE/);
    assert.match(readFileSync(/review page.*: (.*)\n$/.exec(output)[1], "utf8"), /^<!doctype html>/i);
  }
});
