import { useBundledWasm } from "./wasm-file.js";

export { localCatalog } from "./catalogs/local.js";
export { databricks } from "./databricks/index.js";
export * from "./engine/public.js";

useBundledWasm();
