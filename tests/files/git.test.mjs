import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { workspace } from "../support/cli.mjs";
import { names, refusal, savedPlan, table, yaml } from "./support.mjs";

test("the base holds files deleted since and not new ones, and nothing is touched or left behind", async (t) => {
  const folder = workspace(t, {
    "my app/tables/größe.yaml": yaml("a"),
    "my app/tables/b.yaml": yaml("b"),
    "other.yaml": "[",
  });
  folder.commit();
  rmSync(folder.path("my app/tables/b.yaml"));
  folder.write({ "my app/new/c.yaml": yaml("c") });
  mkdirSync(folder.path("../tmp"));
  const state = () => [folder.git("status", "--porcelain"), readFileSync(folder.path(".git/index"))];
  const before = state();

  const options = { cwd: "my app", env: { TMPDIR: folder.path("../tmp") } };
  const { base, declarations } = await savedPlan(folder, "tables/*.yaml new --base HEAD --offline", options);
  assert.deepEqual(names(base), ["a", "b"]);
  assert.deepEqual(names(declarations), ["a", "c"]);
  assert.deepEqual(state(), before);
  assert.deepEqual(readdirSync(folder.path("../tmp")), []);
});

test("a module at the base imports files as they were, and packages as they are", async (t) => {
  const folder = workspace(t, {
    ".gitignore": "node_modules",
    "node_modules/house-style/index.js": "exports.schema = 'silver';",
    "lib/key.ts": "export const key = 'int';",
    "tables/a.ts": `import { column, deltaTable } from "delta-engine/schema";
      import { schema } from "house-style";
      import { key } from "../lib/key.js";
      export default deltaTable({ catalog: "dev", schema, name: "a", columns: [column("id", key), column("b", "int")] });`,
    "shared/b.yaml": yaml("b"),
  });
  symlinkSync("../shared/b.yaml", folder.path("tables/b.yaml"));
  folder.commit();
  folder.write({ "lib/key.ts": "export const key = 'bigint';" });
  const { base, declarations } = await savedPlan(folder, "tables --base main");
  assert.deepEqual(names(base), ["a", "b"]);
  assert.deepEqual(
    [base, declarations].map(({ tables }) => tables[0].columns[0].type),
    ["int", "bigint"],
  );
});

test("--no-code refuses a module that is only at the base", async (t) => {
  const folder = workspace(t, {
    "t/a.yaml": yaml("a"),
    "t/b.mjs": `export default ${JSON.stringify(table("b"))};`,
  });
  folder.commit();
  rmSync(folder.path("t/b.mjs"));
  assert.match(
    await refusal(folder, "plan t --base main --offline --no-code"),
    /main:t\/b\.mjs: This declaration is code/,
  );
});

test("a problem at the base names the ref and shows the old line", async (t) => {
  const folder = workspace(t, { "a.yaml": yaml("a").replace("int", "int, type: long") });
  folder.commit();
  folder.write({ "a.yaml": yaml("a") });
  const { stderr } = await folder.run("plan a.yaml --base main --offline");
  assert.match(stderr, /main:a\.yaml:5:28: .*repeated.*\n.*type: long/);
});

test("a base that cannot be read says why", async (t) => {
  const folder = workspace(t, { "a.yaml": yaml("a"), "../outside/b.yaml": yaml("b") });
  const plan = (ref, options, ...more) =>
    refusal(folder, ["plan", "a.yaml", ...more, `--base=${ref}`, "--offline"], options);
  assert.match(await plan("main"), /not a git repository/);
  folder.commit();
  assert.match(await plan("mian"), /"mian" was not found/);
  assert.match(await plan("-owritten"), /is not a git ref/);
  assert.equal(folder.has("written"), false);
  assert.match(await plan("main", {}, "../outside"), /outside the git repository/);

  folder.write({ "a.yaml": yaml("renamed") }).commit();
  folder.git("clone", "--depth=1", `file://${folder.root}`, "../shallow");
  assert.match(await plan("HEAD~1", { cwd: "../shallow" }), /shallow clone.*fetch-depth: 0/);
});
