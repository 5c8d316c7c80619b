// Installs the Python delta-engine that the benchmarks measure against, once, in the user's cache folder.
import { execFile, execFileSync, spawnSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const PEER_VERSION = "0.14.0";

/** The path of a Python interpreter that can `import delta_engine`. */
function peerPython() {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  const prefix = join(cache, "delta-engine", `python-peer-${PEER_VERSION}`);
  const python = join(prefix, process.platform === "win32" ? "python.exe" : "bin/python");
  const complete = join(prefix, ".complete");
  if (existsSync(complete)) return python;

  const conda = ["micromamba", "mamba", "conda"].find((name) => spawnSync(name, ["--version"]).status === 0);
  if (!conda) throw new Error("The Python peer needs micromamba, mamba or conda on PATH.");
  console.error(`Installing Python 3.12 and delta-engine ${PEER_VERSION} in ${prefix} (once).`);
  rmSync(prefix, { recursive: true, force: true });
  const run = (command, ...words) => execFileSync(command, words, { stdio: ["ignore", 2, 2] });
  run(conda, "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", "python=3.12", "pip");
  run(python, "-m", "pip", "install", "--quiet", `delta-engine==${PEER_VERSION}`);
  writeFileSync(complete, "");
  return python;
}

/** Gives peer.py a job, and returns `{ seconds, report }`. */
export async function runPeer(job) {
  const script = fileURLToPath(new URL("peer.py", import.meta.url));
  const running = promisify(execFile)(peerPython(), [script], { maxBuffer: 2 ** 28 });
  running.child.stdin.end(JSON.stringify(job));
  return JSON.parse((await running).stdout);
}
