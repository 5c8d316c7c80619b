import { readFile } from "node:fs/promises";
import { setWasmSource } from "../wasm/core.js";

/** Node's `fetch` cannot read a file, so the loader is pointed at the one beside the bundle. */
export function useBundledWasm(): void {
  setWasmSource(() => readFile(new URL("./core.wasm", import.meta.url)));
}
