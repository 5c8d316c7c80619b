// These folders have no node_modules, as under npx.
import assert from "node:assert/strict";
import { test } from "node:test";
import { workspace } from "../support/cli.mjs";
import { plannedNames, planRefusal, table } from "./support.mjs";

const IMPORT = 'import { column, deltaTable, t } from "delta-engine/schema";';
const built = (name, type = "t.int()") =>
  `deltaTable({ catalog: "dev", schema: "silver", name: "${name}",\n  columns: [column("id", ${type})] })`;

for (const type of ["module", "commonjs"]) {
  test(`default and named exports of every kind of module, in a package of type ${type}`, async (t) => {
    const folder = workspace(t, {
      "package.json": { type },
      "t/a.ts": `${IMPORT}\nimport { key } from "./helper.js";\nexport const a = ${built("a", "key")};`,
      "t/helper.ts": "import { plan } from 'delta-engine';\nexport const key: string = plan && 'bigint';",
      "t/b.mts": `${IMPORT}\nexport default [${built("b")}];`,
      "t/c.mjs": `${IMPORT}\nexport default { tables: [${built("c")}] };`,
      "t/d.js": `${IMPORT}\nconst d = await Promise.resolve(${built("d")});\nexport default { d };`,
      "t/e.mjs": `export const e = ${JSON.stringify(table("e"))};`,
      "t/all.ts": `import { a } from "./a";\nexport * from "./e.mjs";\nexport const all = [a];`,
      "t/more.mjs": `import c from "./c.mjs";\nexport const again = c.tables;`,
    });
    assert.deepEqual(await plannedNames(folder, "t"), ["a", "b", "c", "d", "e"]);
  });
}

test("a CommonJS module's exports", async (t) => {
  const require = 'const { column, deltaTable, t } = require("delta-engine/schema");';
  const folder = workspace(t, {
    "a.js": `${require}\nmodule.exports = [${built("a")}];`,
    "b.js": `module.exports = { defaults: { catalog: "dev" }, tables: [${JSON.stringify(table("b", { catalog: undefined }))}] };`,
  });
  assert.deepEqual(await plannedNames(folder, "."), ["a", "b"]);
});

test("MODULE:EXPORT takes one export", async (t) => {
  const folder = workspace(t, {
    "m.ts": `${IMPORT}\nexport const silver = [${built("a")}];\nexport const gold = ${built("b")};\nexport const n = 1;`,
  });
  assert.deepEqual(await plannedNames(folder, "m.ts:silver"), ["a"]);
  const said = await planRefusal(folder, "m.ts:silvr m.ts:n");
  assert.match(said, /no export "silvr". Did you mean "silver"\?/);
  assert.match(said, /The export "n" is no table/);
});

test("in a folder, tables are not passed over for how they are exported", async (t) => {
  const text = (name) => JSON.stringify(table(name));
  const folder = workspace(t, {
    "t/later.mjs": `export default Promise.resolve([${text("a")}]);`,
    "t/later.ts": `export const tables = (async () => ({ tables: [${text("b")}] }))();`,
    "t/kept.ts": `export const map = new Map([["c", ${text("c")}]]), set = new Set([${text("d")}]);`,
    "t/helper.ts": 'export const parent = { catalog: "dev", schema: "silver", name: "elsewhere" };',
  });
  assert.deepEqual(await plannedNames(folder, "t"), ["a", "b", "c", "d"]);
  folder.write({ "t/slip.mjs": `export const e = ${text("e").replace("columns", "colums")};` });
  assert.match(await planRefusal(folder, "t"), /slip\.mjs:1:.*Did you mean 'columns'/);
});

test("a module that fails is shown at its line", async (t) => {
  const folder = workspace(t, {
    "syntax.ts": "const a = 1;\nconst = 2;",
    "throws.ts": "type A = 1;\n\n  throw new Error('no region');",
    "imports.mjs": "import './gone.mjs';",
    "nothing.ts": "export const n = 1;",
  });
  const said = await planRefusal(folder, "syntax.ts throws.ts imports.mjs nothing.ts");
  assert.match(said, /syntax\.ts:2:1: The module failed to load/);
  assert.match(said, /throws\.ts:3:3: The module failed to load: no region/);
  assert.match(said, /imports\.mjs:.*gone\.mjs/);
  assert.match(said, /nothing\.ts:.*exports no table/);
});

test("a problem in a module's table points at its text", async (t) => {
  const folder = workspace(t, {
    "m.ts": `${IMPORT}\nexport default [${built("a")},\n${built("b", '"strng"')}];`,
  });
  assert.match(await planRefusal(folder, "m.ts"), /m\.ts:5:26: /);
});

test("--no-code refuses a module without running it", async (t) => {
  const folder = workspace(t, {
    "t/m.mjs": `import { writeFileSync } from "node:fs";\nwriteFileSync("ran", "");\nexport default ${JSON.stringify(table("a"))};`,
  });
  assert.match(await planRefusal(folder, "t --no-code"), /t\/m\.mjs: This declaration is code/);
  assert.equal(folder.has("ran"), false);
  assert.deepEqual(await plannedNames(folder, "t"), ["a"]);
  assert.equal(folder.has("ran"), true);
});
