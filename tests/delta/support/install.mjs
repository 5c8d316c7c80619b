// Installs Spark (PyPI) and Delta Lake (Maven Central) once, in the user's cache folder.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { capture, findProgram, runAside, say, TaskError } from "../../../node/tools/commands.mjs";

const REQUIREMENTS = fileURLToPath(new URL("../requirements.txt", import.meta.url));
const POM = fileURLToPath(new URL("../pom.xml", import.meta.url));

function need(program, what) {
  if (!findProgram(program)) throw new TaskError(`The Delta tests need ${what}: put ${program} on PATH.`);
}

/** Named by content, so that every clone shares it and a new version gets a new folder. */
function cacheFolder(python) {
  const hash = createHash("sha256").update(readFileSync(REQUIREMENTS)).update(readFileSync(POM));
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return join(cache, "delta-engine", `spark-${hash.update(python).digest("hex").slice(0, 12)}`);
}

function install(folder) {
  need("mvn", "Maven, to fetch Delta Lake");
  say(`Installing Spark and Delta Lake into ${folder}. This happens once.`);
  mkdirSync(join(folder, ".."), { recursive: true });
  // Renamed when complete, so that an interrupted or concurrent install is never taken for a whole one.
  const staging = mkdtempSync(`${folder}.partial-`);
  try {
    const venv = join(staging, "venv");
    runAside("python3", ["-m", "venv", venv]);
    const pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", REQUIREMENTS];
    runAside(join(venv, "bin", "python"), pip);
    const output = `-DoutputDirectory=${join(staging, "jars")}`;
    runAside("mvn", ["--batch-mode", "--quiet", "--file", POM, "dependency:copy-dependencies", output]);
    if (!existsSync(folder)) renameSync(staging, folder);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** A Python that has Spark, and the folder of Delta's jars. */
export function installDelta() {
  if (!process.env.JAVA_HOME) need("java", "Java 17 or 21");
  need("python3", "Python 3.10 or later");
  const python = capture("python3", ["-c", "import sys; print(*sys.version_info[:2], sys.base_prefix)"]);
  const minor = Number(python.split(" ")[1]);
  if (minor < 10) throw new TaskError(`The Delta tests need Python 3.10 or later. This is 3.${minor}.`);
  const folder = cacheFolder(python);
  if (!existsSync(folder)) install(folder);
  return { python: join(folder, "venv", "bin", "python"), jars: join(folder, "jars") };
}
