import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, findProgram, runAside, say } from "./commands.mjs";

const FINISHED = ".finished";

/**
 * Named by content, so every clone shares it and an edited file gets a new one.
 * @param {string} file an environment file
 */
function prefixOf(file) {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  const hash = createHash("sha256").update(readFileSync(file)).digest("hex").slice(0, 12);
  return join(cache, "delta-engine", `${basename(file, ".yml")}-${hash}`);
}

/**
 * The environment's folder, if it has been installed to the end.
 * @param {string} file
 */
export function installedEnvironment(file) {
  const prefix = prefixOf(file);
  return existsSync(join(prefix, FINISHED)) ? prefix : undefined;
}

/**
 * Passed as arguments, because the installers read an environment file's channels in different ways.
 * @param {string} file
 */
function packagesOf(file) {
  const [, dependencies = ""] = readFileSync(file, "utf8").split(/^dependencies:/m);
  return dependencies.match(/(?<=^ +- )\S+/gm) ?? [];
}

function findInstaller() {
  const onPath = ["micromamba", "mamba", "conda"].map((name) => findProgram(name));
  // A shell hook makes each of them a function, with only these variables to say where the program is.
  const hooked = [process.env.MAMBA_EXE, process.env.CONDA_EXE];
  return [...onPath, ...hooked].find((path) => path && existsSync(path));
}

/**
 * The environment's folder, installed first if need be. Undefined when there is nothing to install it with.
 * @param {string} file
 * @param {string} description what it holds, for the progress message
 */
export async function ensureEnvironment(file, description) {
  const installer = findInstaller();
  if (installedEnvironment(file) || !installer) return installedEnvironment(file);

  const prefix = prefixOf(file);
  await holdingLock(`${prefix}.lock`, () => {
    if (installedEnvironment(file)) return;
    say(`Installing ${description} into ${prefix}. This happens once.`);
    rmSync(prefix, { recursive: true, force: true });
    const channel = ["--override-channels", "--channel", "conda-forge"];
    runAside(installer, ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, ...packagesOf(file)]);
    writeFileSync(join(prefix, FINISHED), "");
  });
  return prefix;
}

/**
 * The lock is a link to its holder's process id: making one is atomic, and a dead holder's is taken over.
 * @param {string} lock
 * @param {() => void} work
 */
async function holdingLock(lock, work) {
  mkdirSync(dirname(lock), { recursive: true });
  if (!takeLock(lock)) {
    say(`Waiting for another installation to finish (${lock}).`);
    while (!takeLock(lock)) await sleep(1000);
  }
  try {
    work();
  } finally {
    rmSync(lock, { force: true });
  }
}

/**
 * @param {string} lock
 * @returns {boolean}
 */
function takeLock(lock) {
  try {
    symlinkSync(String(process.pid), lock);
    return true;
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
  try {
    process.kill(Number(readlinkSync(lock)), 0);
    return false;
  } catch (error) {
    if (errorCode(error) !== "ESRCH") return false;
    rmSync(lock, { force: true });
    return takeLock(lock);
  }
}
