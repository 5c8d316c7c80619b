import { setFlagsFromString } from "node:v8";
import { useBundledWasm } from "../wasm-file.js";

/** Readies the core for a process that makes a few calls and ends. */
export function prepareCore(): void {
  // Node compiles its own modules afresh once a flag has changed, so the streams are loaded first.
  void [process.stdout, process.stderr];
  // With V8's usual budget, even one table sets off an optimising compile, which the exit then waits for.
  // A large plan uses up this budget at once.
  setFlagsFromString("--wasm-tiering-budget=500000000");
  useBundledWasm();
}
