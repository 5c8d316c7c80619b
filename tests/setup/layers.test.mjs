// The import directions that docs/architecture.md states.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { filesBelow } from "../../node/tools/folders.mjs";
import { ROOT } from "../support/cli.mjs";

/** A layer imports from itself and those before it. `*` is the files at the top of the folder. */
const LAYERS = {
  core: "text json model documents checks backends plan graph access run apply review authoring report protocol",
  wasm: "boundary declarations *",
  web: "styles model view *",
  node: "engine http files backends project github verify * cli",
};
/** What else a folder may import. */
const ACROSS = {
  core: /^$/,
  wasm: /^core\/(protocol\/protocol\.h|text\/unsafe_characters\.json|documents\/.*\.ts)$/,
  web: /^wasm\//,
  node: /^(core\/documents\/.*\.ts$|wasm\/|web\/model\/packing|package\.json$)/,
};

const IMPORT = /(?:^#include |\bfrom |^import |\bimport\()"([^"]+)"/gm;
const sources = Object.keys(LAYERS)
  .flatMap((top) => filesBelow(join(ROOT, top)).map((path) => join(top, path)))
  .filter((path) => /\.(h|cpp|tsx?)$/.test(path));
const imports = new Map(
  sources.map((file) => [
    file,
    Array.from(readFileSync(join(ROOT, file), "utf8").matchAll(IMPORT), ([, path]) =>
      path.startsWith(".") ? join(dirname(file), path).replace(/\.js$/, ".ts") : path,
    ),
  ]),
);

function rank(path) {
  const [top, folder, below] = path.split("/");
  return LAYERS[top].split(" ").indexOf(below ? folder : "*");
}

function allowed(file, path) {
  const [from, to] = [file, path].map((each) => each.split("/")[0]);
  if (!(to in LAYERS || to === "tests")) return true;
  return from === to ? rank(path) >= 0 && rank(path) <= rank(file) : ACROSS[from].test(path);
}

const importsWhere = (files, isWrong) =>
  [...files].flatMap((file) =>
    imports.get(file).flatMap((path) => (isWrong(file, path) ? `${file} imports ${path}` : [])),
  );

test("a layer imports only from those before it, and none from the build scripts", () => {
  assert.deepEqual(
    importsWhere(sources, (file, path) => !allowed(file, path)),
    [],
  );
  assert.ok(
    !allowed("node/cli/main.ts", "node/tools/paths.mjs") && !allowed("core/plan/a.h", "core/run/b.h"),
  );
});

test("what runs in a browser imports nothing of Node's, even through another file", () => {
  const portable = new Set(
    sources.filter((file) => /^(wasm|web|node\/(engine|http|backends\/databricks\/portable))\b/.test(file)),
  );
  for (const file of portable)
    for (const path of imports.get(file)) if (imports.has(path)) portable.add(path);
  assert.ok(portable.has("node/backends/databricks/warehouse.ts"));
  assert.deepEqual(
    importsWhere(portable, (_, path) => isBuiltin(path)),
    [],
  );
});
