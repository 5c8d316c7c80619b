// Run by bundle.mjs. Plans the example with the command line's script from stdin, then writes all that V8
// compiled for it to file descriptor 3. node/cli/launcher.ts starts from that.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import v8 from "node:v8";
import { Script } from "node:vm";
import { buildFolder, root, wasmFolder } from "./paths.mjs";

// V8 refuses a cache that was made under other flags than those that a process starts with.
v8.setFlagsFromString = () => {};

const script = new Script(readFileSync(0, "utf8"));
process.on("exit", () => writeFileSync(3, script.createCachedData()));

const emptyCatalog = join(buildFolder, "no-such-catalog.json");
process.argv = [
  process.execPath,
  "cli.js",
  "plan",
  join(root, "docs/examples/shop/v1"),
  "--local",
  emptyCatalog,
];
// The script looks for core.wasm beside its own address.
script.runInThisContext()(createRequire(import.meta.url), pathToFileURL(join(wasmFolder, "cli.js")).href);
