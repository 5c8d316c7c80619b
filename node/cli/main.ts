#!/usr/bin/env node
import { CommanderError } from "commander";
import { EXIT } from "./exit.js";
import { runProgram } from "./program.js";
import { write } from "./terminal.js";

// Stands if Node runs out of work first, as when a module awaits what never comes.
process.exitCode = EXIT.failed;

async function main(): Promise<number> {
  try {
    return await runProgram(process.argv.slice(2));
  } catch (error) {
    // Commander has printed its own message, or the help.
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    return (await import("./failure.js")).reportFailure(error);
  }
}

void main().then(async (exitCode) => {
  await write(process.stdout, "");
  await write(process.stderr, "");
  // Exiting outright keeps a timer that a declaration module left behind from holding the process.
  process.exit(exitCode);
});
