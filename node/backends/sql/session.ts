import type { Target } from "../../../wasm/boundary/documents.js";
import type { Dialect } from "../../../wasm/boundary/protocol.js";
import type { CallOptions } from "../../engine/backend.js";

/** By column name. A NULL reads as `""`, which is also how a tag without a value is kept. */
export type Row = Record<string, string>;

export interface RawResult {
  columns: string[];
  rows: unknown[];
}

export interface QueryOptions extends CallOptions {
  /** Gets the result, or each part of it, as it came: with every column, and before it is judged. */
  onResult?: ((result: RawResult) => void) | undefined;
}

/** All that a platform must do to be a backend. Failures are `Fault`s. */
export interface SqlSession {
  readonly target: Target;
  /** Which of the core's readers asks the questions. */
  readonly dialect: Dialect;
  /** For statements that change nothing, and so are tried again after any passing fault. */
  query(sql: string, columns: readonly string[], options: QueryOptions): Promise<Row[]>;
  /** Goes again only if it is certain that the platform did not accept it. */
  execute(sql: string, options: CallOptions): Promise<void>;
  /** The type of a query's rows, as Spark Connect gives it. */
  schemaOf?(sql: string, options: CallOptions): Promise<object>;
  /** Calls Unity Catalog's REST API. */
  get?(path: string, options: CallOptions & { signal: AbortSignal; retry: boolean }): Promise<unknown>;
}
