// The shape of assumptions.yaml.
import { parse } from "yaml";

/** Declarations, less their catalog and schema. */
export type Declared = Record<string, object[]>;

export type Step = (
  | { given: string | string[] } // Sets the check up. If it fails, nothing was checked.
  | { sql: string | string[] } // Statements such as the product sends. If one fails, so would an apply.
  | { refused: string | string[] } // Must fail.
  | { declare: Declared } // Planned against the last read, and run. It must be in sync with the next.
  | { query: string } // Gives its rows, sorted.
  | { plan: Declared } // Gives the report, with the `snapshot` behind it and the errors that it `passed_over`.
  | { apply: Declared; saved?: boolean }
  | { race: string } // Two applies want this ledger's lock at once.
  | { record: string } // Writes to this ledger, and gives its history.
) & { options?: object; gives?: unknown };

export interface Assumption {
  name: string;
  id?: string;
  /** The `id`s of those whose steps must have gone through. */
  after?: string[];
  needs?: "Unity Catalog" | "a SQL warehouse";
  /** What checking it would take that `verify` may not do. */
  beyond?: string;
  steps?: Step[];
  /** Sent after the steps, however they end. */
  undo?: string;
  /** By full name, with `()` after a function's: what the read at the end of the round finds. */
  shows?: Record<string, unknown>;
  /** What becomes of the product if it is not so. */
  otherwise: string;
  /** The feature that a difference makes unsafe. */
  avoid?: string;
}

export interface Assumptions {
  /** Those of a round share one read of the schema. */
  rounds: Assumption[][];
  story: Assumption[];
}

/** Fills in each `$NAME`. */
export function readAssumptions(text: string, variables: Record<string, string>): Assumptions {
  const fill = (part: unknown) =>
    typeof part === "string" ? part.replace(/\$([A-Z]+)/g, (all, name) => variables[name] ?? all) : part;
  const reviver = (_: unknown, value: unknown) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).map(([key, part]) => [fill(key), part]))
      : fill(value);
  return JSON.parse(JSON.stringify(parse(text, { merge: true })), reviver);
}
