// The entry point of every npm script. It imports no package until it has installed them.
import { say, TaskError } from "./commands.mjs";
import { installDependencies } from "./dependencies.mjs";

/** @type {Record<string, (args: string[]) => Promise<void>>} */
const tasks = {
  "build:wasm": async () => (await import("./cmake.mjs")).buildWasm(),
  "test:core": async (args) => (await import("./test.mjs")).testCore(args),
};

const [name = "", ...args] = process.argv.slice(2);
try {
  const task = tasks[name];
  if (!task) throw new TaskError(`Unknown task "${name}". Choose from: ${Object.keys(tasks).join(", ")}.`);
  installDependencies();
  await task(args);
} catch (error) {
  if (!(error instanceof TaskError)) throw error;
  say(`\n${error.message}`);
  process.exitCode = 1;
}
