import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildNative } from "./cmake.mjs";
import { run, runAll, TaskError } from "./commands.mjs";
import { root } from "./paths.mjs";

const SEEDS = join(root, "tests/fuzz/corpus");
const SHORT_RUN = ["-seed=1", "-runs=20000"];

/**
 * With seconds, explores from a random seed and keeps what it learns. Without, makes a short seeded run
 * from the checked-in inputs alone.
 * @param {string[]} args seconds for each target, and targets (default: all)
 */
export async function fuzz(args) {
  const known = readdirSync(SEEDS);
  const seconds = args.find((arg) => /^[1-9]\d*$/.test(arg));
  const named = args.filter((arg) => arg !== seconds);
  if (named.some((name) => !known.includes(name))) {
    throw new TaskError(`Usage: npm run fuzz -- [SECONDS] [${known.join(" | ")}]...`);
  }
  const names = named.length > 0 ? named : known;
  const targets = names.map((name) => `fuzz_${name}`);
  const { folder, env } = await buildNative("fuzz", targets);

  /** @param {string} name */
  function fuzzOne(name) {
    // libFuzzer writes new inputs to the first folder it is given, which keeps them out of the sources.
    const learnt = join(folder, seconds ? "corpus" : "short-corpus", name);
    if (!seconds) rmSync(learnt, { recursive: true, force: true });
    mkdirSync(learnt, { recursive: true });
    const length = seconds ? [`-max_total_time=${seconds}`] : SHORT_RUN;
    const flags = [
      "-timeout=25",
      "-verbosity=0",
      "-print_funcs=0",
      "-print_final_stats=1",
      `-artifact_prefix=${folder}/${name}-`,
    ];
    run(join(folder, `fuzz_${name}`), [...length, ...flags, learnt, join(SEEDS, name)], { env });
  }
  await runAll(Object.fromEntries(names.map((name) => [name, () => fuzzOne(name)])));
}
