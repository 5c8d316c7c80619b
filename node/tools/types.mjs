import { readFileSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { packageProgram, runAside, TaskError } from "./commands.mjs";
import { syncFolder } from "./folders.mjs";
import { buildFolder, distFolder, root } from "./paths.mjs";

const IMPORT = /^\s*(?:import|export)\b[^;"]*?\bfrom "([^"]+)"|^import "([^"]+)"|\bimport\("([^"]+)"\)/gm;

/** Writes to dist/types the declarations that package.json's `exports` lead to, and no others. */
export function buildTypes() {
  const emitted = join(buildFolder, "types");
  rmSync(emitted, { recursive: true, force: true });
  const flags = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--noCheck"];
  runAside(packageProgram("tsc"), [...flags, "--outDir", emitted]);

  const { exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const entries = Object.values(exports).flatMap((entry) => entry.types ?? []);
  const reached = new Set(entries.map((path) => relative("dist/types", path)));
  const files = new Map();
  for (const path of reached) {
    const contents = readFileSync(join(emitted, path));
    files.set(path, contents);
    for (const match of contents.toString().matchAll(IMPORT)) {
      const specifier = match[1] ?? match[2] ?? match[3] ?? "";
      if (!specifier.startsWith(".")) {
        throw new TaskError(
          `The public types reach ${path}, which imports "${specifier}": users may lack it.`,
        );
      }
      reached.add(join(dirname(path), specifier.replace(/\.js$/, ".d.ts")));
    }
  }
  syncFolder(join(distFolder, "types"), files);
}
