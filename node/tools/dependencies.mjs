import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runAside, say } from "./commands.mjs";
import { root } from "./paths.mjs";

/** @param {string} path */
function readJson(path) {
  return JSON.parse(readFileSync(join(root, path), "utf8"));
}

function matchesLockFile() {
  /** @type {Record<string, { version: string, optional?: boolean }>} */
  const packages = readJson("package-lock.json").packages;
  return Object.entries(packages).every(([folder, { version, optional }]) => {
    const manifest = join(folder, "package.json");
    if (folder === "") return true;
    return existsSync(join(root, manifest)) ? readJson(manifest).version === version : optional;
  });
}

/** Runs `npm ci` unless node_modules already matches the lock file. */
export function installDependencies() {
  if (matchesLockFile()) return;
  say("Installing npm packages.");
  // The npm that started us passes its own flags down, such as --global or --dry-run.
  const overrides = ["--include=dev", "--global=false", "--dry-run=false", "--json=false"];
  runAside("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund", ...overrides]);
}
