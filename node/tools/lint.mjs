import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { delimiter, join } from "node:path";
import { buildNative } from "./cmake.mjs";
import { capture, findProgram, packageProgram, run, runAll, TaskError } from "./commands.mjs";
import { ensureEnvironment } from "./conda.mjs";
import { root } from "./paths.mjs";
import { findToolchain } from "./toolchain.mjs";

/**
 * Files that git tracks or would track.
 * @param {string[]} patterns
 */
function sources(...patterns) {
  const listed = capture("git", [
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
    ...patterns,
  ]);
  return listed.split("\0").filter((path) => path && existsSync(join(root, path)));
}

/**
 * Patterns for the files that the core is compiled from: CMake's unity files, which include the sources.
 * @param {string} folder a configured build
 */
function coreUnits(folder) {
  /** @type {{ file: string, command: string }[]} */
  const entries = JSON.parse(readFileSync(join(folder, "compile_commands.json"), "utf8"));
  const units = entries.filter(({ command }) => command.includes("core/CMakeFiles/core_"));
  if (units.length === 0) throw new TaskError("compile_commands.json has nothing for the core.");
  return units.map(({ file }) => file.replace(/[^\w/]/g, "\\$&"));
}

/**
 * Runs a program of linters.yml, or the one on PATH where that cannot be installed.
 * @param {string} program
 * @param {string[]} args
 */
async function runLinter(program, args) {
  const prefix = await ensureEnvironment(join(root, "node/tools/linters.yml"), "the linters");
  const folders = prefix ? [join(prefix, "bin"), process.env.PATH] : [process.env.PATH];
  const env = { ...process.env, PATH: folders.join(delimiter) };
  if (!findProgram(program, env))
    throw new TaskError(`Put ${program} on PATH, or micromamba, mamba or conda.`);
  run(program, args, { env });
}

/**
 * @param {boolean} fix
 * @returns {Record<string, () => unknown>}
 */
function linters(fix) {
  return {
    biome: () => run(packageProgram("biome"), ["check", "--error-on-warnings", ...(fix ? ["--write"] : [])]),
    tsc: () =>
      runAll({
        "tsc: sources": () => run(packageProgram("tsc"), []),
        "tsc: build scripts": () => run(packageProgram("tsc"), ["--project", "node/tools"]),
      }),
    async ruff() {
      await runLinter("ruff", ["check", ...(fix ? ["--fix"] : [])]);
      await runLinter("ruff", ["format", ...(fix ? [] : ["--check"])]);
    },
    mypy: () => runLinter("mypy", sources("*.py")),
    actionlint: () =>
      runLinter("actionlint", sources(".github/workflows/*.yml", "docs/examples/workflows/*.yml")),
    shellcheck: () => runLinter("shellcheck", sources("*.sh", ".ci/run")),
    async "clang-format"() {
      const { env } = await findToolchain();
      run("clang-format", [...(fix ? ["-i"] : ["--dry-run", "--Werror"]), ...sources("*.cpp", "*.h")], {
        env,
      });
    },
    async "clang-tidy"() {
      const { folder, env } = await buildNative("native", []);
      const jobs = String(availableParallelism());
      run("run-clang-tidy", ["-quiet", "-j", jobs, "-p", folder, ...coreUnits(folder)], { env });
    },
  };
}

/** @param {string[]} args the linters to run (default: all), and --fix */
export function lint(args) {
  const all = linters(args.includes("--fix"));
  const names = args.filter((arg) => arg !== "--fix");
  const unknown = names.find((name) => !(name in all));
  if (unknown)
    throw new TaskError(`No linter is named "${unknown}". Choose from: ${Object.keys(all).join(", ")}.`);
  const chosen = Object.entries(all).filter(([name]) => names.length === 0 || names.includes(name));
  return runAll(Object.fromEntries(chosen));
}
