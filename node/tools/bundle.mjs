import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { distFolder, root, wasmFolder } from "./paths.mjs";

const entryPoints = {
  index: "node/index.ts",
  cli: "node/cli/main.ts",
  browser: "node/browser.ts",
  schema: "wasm/schema/index.ts",
  web: "web/index.ts",
};
const present = (/** @type {Record<string, string>} */ all) =>
  Object.fromEntries(Object.entries(all).filter(([, path]) => existsSync(join(root, path))));
const built = existsSync(join(wasmFolder, "core.mjs"));

/**
 * Turns a CommonJS library's `require("node:fs")` into an import. The usual `createRequire` banner
 * would also land in the chunks that browsers load.
 * @type {import("esbuild").Plugin}
 */
const nodeBuiltins = {
  name: "node-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^[a-z]/ }, ({ path, kind }) => {
      if (!isBuiltin(path)) return undefined;
      const name = path.startsWith("node:") ? path : `node:${path}`;
      return kind === "require-call" ? { path: name, namespace: "builtin" } : { path: name, external: true };
    });
    bundler.onLoad({ filter: /^/, namespace: "builtin" }, ({ path }) => ({
      contents: `import builtin from "${path}"; module.exports = builtin;`,
    }));
  },
};

/** @satisfies {import("esbuild").BuildOptions} */
const common = {
  absWorkingDir: root,
  outdir: distFolder,
  bundle: true,
  target: "es2022",
  alias: built ? { "#glue": join(wasmFolder, "core.mjs") } : {},
  loader: { ".css": "text" },
  legalComments: "none",
  metafile: true,
  write: false,
};

/**
 * One build for every entry point, so that each class and the loaded core exist once. Chunks are cut by
 * who imports them, which keeps Node's modules away from browsers.
 */
function bundleModules() {
  const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  return build({
    ...common,
    entryPoints: present(entryPoints),
    format: "esm",
    splitting: true,
    platform: "neutral",
    mainFields: ["module", "main"],
    external: [...Object.keys(dependencies), ...(built ? [] : ["#glue"])],
    plugins: [nodeBuiltins],
  });
}

function bundlePage() {
  return build({
    ...common,
    entryPoints: present({ page: "web/page.ts" }),
    external: built ? [] : ["#glue"],
    format: "iife",
    minify: true,
    define: { "import.meta.url": "document.baseURI" },
  });
}

/**
 * Makes these the only files directly in dist/. Unchanged ones are left alone, for whoever is running them.
 * @param {Map<string, Uint8Array>} files
 */
function writeDist(files) {
  mkdirSync(distFolder, { recursive: true });
  for (const [name, contents] of files) {
    const path = join(distFolder, name);
    if (existsSync(path) && readFileSync(path).equals(contents)) continue;
    writeFileSync(path, contents, { mode: name === "cli.js" ? 0o755 : 0o644 });
  }
  for (const entry of readdirSync(distFolder, { withFileTypes: true })) {
    if (entry.isFile() && !files.has(entry.name)) rmSync(join(distFolder, entry.name));
  }
}

const results = await Promise.all([bundleModules(), bundlePage()]);
const outputs = results.flatMap((result) => result.outputFiles);
const files = new Map(outputs.map((file) => [basename(file.path), file.contents]));
if (built) files.set("core.wasm", readFileSync(join(wasmFolder, "core.wasm")));
else console.error("build/wasm has no core yet: the bundles will not load it.");
writeDist(files);
