import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { buildNative } from "./cmake.mjs";
import { run, runAll, TaskError } from "./commands.mjs";
import { filesBelow } from "./folders.mjs";
import { fuzz } from "./fuzz.mjs";
import { root } from "./paths.mjs";

/** These install a great deal, so each has a script of its own. */
const SEPARATE_SUITES = ["delta", "long", "package"];

/** @param {string[]} args for Catch2, and --sanitize to run under ASan and UBSan */
export async function testCore(args) {
  const catchArgs = args.filter((arg) => arg !== "--sanitize");
  const { folder, env } = await buildNative(args.includes("--sanitize") ? "sanitize" : "native", [
    "core_tests",
  ]);
  run(join(folder, "core_tests"), catchArgs, { env });
}

/** @param {string[]} suites folders in tests/, or test files; none means every ordinary suite */
export function testFiles(suites) {
  const all = filesBelow(join(root, "tests")).filter((path) => /^[^/]+\/[^/]+\.test\.mjs$/.test(path));
  if (suites.length === 0) return all.filter((path) => !SEPARATE_SUITES.includes(dirname(path)));
  return suites.flatMap((suite) => {
    const wanted = existsSync(join(root, "tests", suite))
      ? suite
      : relative(join(root, "tests"), resolve(suite));
    const files = all.filter((path) => [path, dirname(path)].includes(wanted.replace(/\/$/, "")));
    if (files.length > 0) return files;
    throw new TaskError(
      `No tests in "${suite}". Name a file, or one of: ${[...new Set(all.map(dirname))].join(", ")}.`,
    );
  });
}

/** @param {string[]} files from tests/ */
export function testNode(files) {
  const flags = ["--test-reporter=spec"];
  // Node leaves one core idle by default; the flag for that came in 20.10.
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major > 20 || minor >= 10) flags.push(`--test-concurrency=${availableParallelism()}`);
  run(process.execPath, ["--test", ...flags, ...files.map((path) => join("tests", path))]);
}

/** What is too slow for every change. */
export function testLong() {
  return runAll({
    sanitizers: () => testCore(["--sanitize"]),
    fuzzing: () => fuzz([]),
    "installing from git, and stevin": () => testNode(testFiles(["long"])),
    simulation: () => run(process.execPath, ["node/tools/task.mjs", "simulate", "--seeds", "1000"]),
    "simulation on Delta": () =>
      run(process.execPath, ["tests/delta/run.mjs", "simulation", "--seeds", "20"]),
    "changes of rows": () => run(process.execPath, ["tests/delta/run.mjs", "rows", "--long"]),
    "racing applies": () => run(process.execPath, ["tests/delta/run.mjs", "ledger", "--long"]),
    "Spark Connect": () => run(process.execPath, ["tests/delta/run.mjs", "--connect", "--long"]),
    Firefox: () =>
      run(process.execPath, ["node/tools/task.mjs", "test", "web"], {
        env: { ...process.env, BROWSER: "firefox" },
      }),
  });
}

export function testAll() {
  return runAll({ "core tests": () => testCore([]), "Node tests": () => testNode(testFiles([])) });
}
