#!/usr/bin/env node
// dist/cli.js. It runs main.ts, which the build bundles into one script with V8's compiled code beside it:
// loading and compiling modules would take longer than a small plan does.
import { createRequire } from "node:module";

// Importing a built-in module loads all of its lazy parts too.
const require = createRequire(import.meta.url);
const { existsSync, readFileSync }: typeof import("node:fs") = require("node:fs");
const { Script }: typeof import("node:vm") = require("node:vm");

const script = new URL("./cli-main.js", import.meta.url);
// A package is built on one platform and run on others, where V8 cannot always tell that a cache is unfit.
const cache = new URL(`./cli-main.${process.platform}-${process.arch}.cache`, import.meta.url);

// Another version of Node rejects the cache, and compiles the source as usual.
new Script(readFileSync(script, "utf8"), {
  filename: script.href,
  cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
}).runInThisContext()(require, import.meta.url);
