// stevin, another tool for Unity Catalog, as an outside client. It is installed once, in the user's cache folder.
import { execFileSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const STEVIN_VERSION = "0.4.0a4";
const PACKAGES = [`stevin==${STEVIN_VERSION}`, "databricks-sdk==0.180.0", "sqlglot==30.41.0"];

/** The path of its command. It needs Python 3.11 or later. */
export function installStevin() {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  const prefix = join(cache, "delta-engine", `stevin-${STEVIN_VERSION}`);
  const program = (name) => join(prefix, "bin", name);
  const complete = join(prefix, ".complete");
  if (existsSync(complete)) return program("stevin");

  console.error(`Installing stevin ${STEVIN_VERSION} in ${prefix} (once). It needs Python 3.11 or later.`);
  rmSync(prefix, { recursive: true, force: true });
  const run = (command, ...words) => execFileSync(command, words, { stdio: ["ignore", 2, 2] });
  run("python3", "-m", "venv", prefix);
  run(program("python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", ...PACKAGES);
  writeFileSync(complete, "");
  return program("stevin");
}

/**
 * Runs it in a `workspace()` folder against a `startWarehouse()`, and resolves to `{ code, stdout, stderr }`.
 * The folder's environment has no other credentials, and the one kind of sign-in is named, so no other is tried.
 */
export function runStevin(folder, { host, token, warehouseId }, args) {
  const env = { DATABRICKS_HOST: host, DATABRICKS_TOKEN: token, DATABRICKS_AUTH_TYPE: "pat", COLUMNS: "200" };
  return folder.spawn(installStevin(), [...args, "--warehouse-id", warehouseId], { env }).finished;
}
