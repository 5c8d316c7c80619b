import { chmodSync, existsSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, join } from "node:path";
import { build, transform } from "esbuild";
import { TaskError } from "./commands.mjs";
import { declarationsSchema } from "./declarations-schema.mjs";
import { syncFolder } from "./folders.mjs";
import { importSource } from "./import-source.mjs";
import { licenceNotices } from "./notices.mjs";
import { distFolder, root, wasmFolder } from "./paths.mjs";

const ENTRY_POINTS = {
  index: "node/index.ts",
  cli: "node/cli/main.ts",
  browser: "node/browser.ts",
  schema: "wasm/declarations/builders/index.ts",
  spark: "node/spark.ts",
  web: "web/index.ts",
};
const BROWSER_BUNDLES = ["dist/browser.js", "dist/schema.js", "dist/web.js"];
const DEPENDENCIES = Object.keys(JSON.parse(readFileSync(join(root, "package.json"), "utf8")).dependencies);
const CORE_GLUE = join(wasmFolder, "core.mjs");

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
  alias: { "#glue": CORE_GLUE },
  loader: { ".css": "text", ".yaml": "text" },
  metafile: true,
  write: false,
};

/**
 * One build for every entry point, so that each class and the loaded core exist once. Chunks are cut by
 * who imports them, which keeps Node's modules away from browsers.
 */
function bundleModules() {
  return build({
    ...common,
    entryPoints: ENTRY_POINTS,
    format: "esm",
    splitting: true,
    platform: "neutral",
    mainFields: ["module", "main"],
    external: DEPENDENCIES,
    // write-file-atomic hashes this into the names of its temporary files.
    define: { __filename: "import.meta.url" },
    // gRPC loads this only to serve its own diagnostics, which are off.
    alias: { ...common.alias, "@grpc/proto-loader": "data:text/javascript," },
    plugins: [nodeBuiltins],
  });
}

/** The config's comes from the description that reads the file, and the words of the core just built. */
async function jsonSchemas() {
  const { loadCore, setWasmSource, jsonSchema, SET_ASIDE } = await importSource(
    "wasm/boundary/core.ts",
    "wasm/declarations/collect-tables.ts",
    "node/project/config-shape.ts",
  );
  setWasmSource(readFileSync(join(wasmFolder, "core.wasm")));
  const config = jsonSchema((await loadCore()).call("vocabulary", {}));
  return { config, declarations: declarationsSchema(SET_ASIDE) };
}

function bundlePage() {
  return build({
    ...common,
    entryPoints: { page: "web/page.ts" },
    format: "iife",
    minify: true,
    define: { "import.meta.url": "document.baseURI" },
  });
}

/**
 * One stray import in shared code would break every browser, and only at load time.
 * @param {import("esbuild").Metafile["outputs"]} outputs
 */
function checkBrowserBundles(outputs) {
  const loaded = new Set(BROWSER_BUNDLES);
  for (const file of loaded) {
    for (const { path, external } of outputs[file]?.imports ?? []) {
      if (external) throw new TaskError(`Browsers load ${file}, which imports ${path}. Move that import.`);
      loaded.add(path);
    }
  }
}

/** Writes the bundles, the core and the licence notices to dist/. */
export async function buildJs() {
  if (!existsSync(CORE_GLUE)) throw new TaskError("The core has not been built. Run `npm run build`.");
  const [modules, page] = await Promise.all([bundleModules(), bundlePage()]).catch((error) => {
    // esbuild has already printed its own errors.
    throw "errors" in error ? new TaskError("Bundling failed.") : error;
  });
  checkBrowserBundles(modules.metafile.outputs);

  /** @type {Map<string, Uint8Array>} */
  const files = new Map();
  for (const file of [...modules.outputFiles, ...page.outputFiles])
    files.set(basename(file.path), file.contents);
  // The chunk with gRPC and Arrow would be over a megabyte.
  for (const [path, { entryPoint }] of Object.entries(modules.metafile.outputs)) {
    if (entryPoint !== "node/backends/spark/connection.ts") continue;
    const { code } = await transform(files.get(basename(path)) ?? "", { minify: true, lineLimit: 200 });
    files.set(basename(path), Buffer.from(code));
  }
  files.set("core.wasm", readFileSync(join(wasmFolder, "core.wasm")));
  for (const [name, schema] of Object.entries(await jsonSchemas()))
    files.set(`${name}.schema.json`, Buffer.from(`${JSON.stringify(schema, null, 2)}\n`));
  const inputs = Object.keys({ ...modules.metafile.inputs, ...page.metafile.inputs });
  files.set("THIRD-PARTY-NOTICES.txt", Buffer.from(licenceNotices(inputs)));
  syncFolder(distFolder, files, (path) => path.startsWith("types/"));
  chmodSync(join(distFolder, "cli.js"), 0o755);
}
