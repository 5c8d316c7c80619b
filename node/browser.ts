import { ConfigurationError } from "../wasm/errors.js";
import type { EmbeddedCatalog } from "./engine/backend.js";

export { databricks } from "./databricks/portable.js";
export * from "./engine/public.js";

export function localCatalog(_path: string): EmbeddedCatalog {
  throw new ConfigurationError(
    "localCatalog keeps its tables in a file, so it needs Node. In a browser, use memoryCatalog(snapshot).",
  );
}
