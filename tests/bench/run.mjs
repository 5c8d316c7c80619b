// npm run bench -- [NAME [FLAGS]]. Each benchmark gets a process of its own, so that memory figures are its own.
import { spawnSync } from "node:child_process";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";

const USUAL = ["plan", "scale", "lost-answers", "memory", "cli", "pull-request", "edits", "page"];
const ALL = [...USUAL, "round-trips", "spark"];

const [name, ...flags] = process.argv.slice(2);
if (name && !ALL.includes(name)) {
  console.error(`No benchmark is named "${name}". Choose from: ${ALL.join(", ")}.`);
  process.exit(2);
}

console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const each of name ? [name] : USUAL) {
  const script = fileURLToPath(new URL(`${each}.mjs`, import.meta.url));
  const { status } = spawnSync(process.execPath, ["--expose-gc", script, ...flags], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
if (!name)
  console.log("\n`npm run bench -- round-trips` measures warehouse latency, and takes about ten minutes.");
