import { join } from "node:path";
import { buildNative } from "./cmake.mjs";
import { run } from "./commands.mjs";

/** @param {string[]} args for Catch2, and --sanitize to run under ASan and UBSan */
export async function testCore(args) {
  const { folder } = await buildNative(args.includes("--sanitize") ? "sanitize" : "native", ["core_tests"]);
  run(
    join(folder, "core_tests"),
    args.filter((arg) => arg !== "--sanitize"),
  );
}
