import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const buildFolder = join(root, "build");
export const wasmFolder = join(buildFolder, "wasm");
export const distFolder = join(root, "dist");
