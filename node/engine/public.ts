// What the package exports on every platform. The entry points add `databricks` and `localCatalog`.
export { setWasmSource, type WasmSource } from "../../wasm/core.js";
export type * from "../../wasm/documents.js";
export { ConfigurationError, DeclarationError, InputError } from "../../wasm/errors.js";
export { type PlanOptions, plan, type Tables } from "../../wasm/plan.js";
export type { Details, Problem, Standing } from "../../wasm/protocol.js";
export type { MarkdownOptions, Report, TextOptions } from "../../wasm/report.js";
export type * from "../../wasm/report-document.js";
export { memoryCatalog } from "../catalogs/memory.js";
export type { Backend, CallOptions, EmbeddedCatalog, Outcome, ReadRequest } from "./backend.js";
export { createEngine, type Engine, type EngineOptions, type SnapshotSelection } from "./engine.js";
export { PlanRefusedError, SyncFailedError } from "./errors.js";
export type { ApplyOptions, Preview, PreviewOptions, Progress, RunOptions, SyncOptions } from "./options.js";
