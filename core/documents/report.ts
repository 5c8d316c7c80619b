import type { HazardCode } from "./declarations.js";

export type TableStatus = "SUCCESS" | "DEFERRED" | `${Failure["phase"]}_FAILED`;

export type ChangeState =
  | "deferred"
  | "not planned"
  | "unchanged"
  | "planned"
  | "not applied"
  | "partially applied"
  | "applied"
  | "outcome unknown";

export interface Change {
  kind:
    | "columns"
    | "keys"
    | "clustering"
    | "partitioning"
    | "features"
    | "properties"
    | "tags"
    | "comments"
    | "checks"
    | "table"
    | "definition"
    | "policies"
    | "access";
  operation: "add" | "change" | "remove";
  subject: string;
  detail: string;
  /** `detail` in parts, when it has several. */
  phrases?: string[];
  /** The change as people are shown it, with old values. After an apply it says if it is not done. */
  text?: string;
  /** SQL as written. The removal of a query or a body has both, and a new object of several lines has `after`. */
  before?: string;
  after?: string;
  /** The place of the statement that completes it, if that is known. */
  statement_index?: number;
  /** The place of an earlier statement that takes away what it puts back. */
  restores_index?: number;
  /** With base declarations: from this change, or drift that was already there. */
  origin?: "change" | "drift";
}

export interface Hazard {
  code: HazardCode;
  subject: string;
  message: string;
  /** What people are shown, if not `message`. Hazards that are alike share one, and after an apply it says what is true. */
  text?: string;
  former_owner?: string;
  /** That of the change that carries it. */
  origin?: Change["origin"];
  /** The place of the change that raises it, in `changes` or `rejected_changes`, if one does. */
  change_index?: number;
  /** The place of the statement that brings it about, if that is known. Past the last, if it is held back. */
  statement_index?: number;
  /** After an apply. */
  outcome?: "happened" | "may have happened" | "did not happen";
}

export type Failure = { message: string } & (
  | { phase: "READ"; type: "ReadFailure"; exception_type: string; diagnostic: string }
  | { phase: "PLANNING"; type: "ValidationFailure"; rule: string; subject: string; details: string[] }
  | { phase: "FOREIGN_KEY"; type: "ForeignKeyFailure"; reason: string; columns: string[]; references: string }
  | { phase: "DEPENDENCY"; type: "DependencyFailure"; reason: string; references: string }
  | {
      phase: "EXECUTION";
      type: "ExecutionFailure";
      exception_type: string;
      diagnostic: string;
      statement_index: number;
      sql: string;
    }
) & {
    /** With base declarations. A blocked table's is that of its cause. */
    origin?: Change["origin"];
  };

/** How many of a table's rows a step would fail on, or lose a value from. */
export interface Probe {
  kind: "nulls" | "check" | "conversion" | "duplicates" | "orphans" | "dropped" | "lost" | "zone";
  subject: string;
  count: number;
  total: number;
  /** Whether it fails the table. */
  fails: boolean;
  message: string;
}

export interface TableReport {
  /** Only the entries of `objects` have it. */
  kind?: "catalog" | "schema" | "volume" | "function" | "materialized view" | "view";
  name: string;
  status: TableStatus;
  state: ChangeState;
  /** Whether the plan creates the table. */
  creates: boolean;
  has_changes: boolean;
  has_failures: boolean;
  changes: Change[];
  rejected_changes: Change[];
  /** Such as `2 columns, 1 key`, if it has changes. */
  summary?: string;
  planned_sql_statements: string[];
  /** What each statement does. Neighbours that have the same text are one step. */
  statement_texts?: string[];
  /** A line for each kind of consent that the plan uses. */
  consents?: string[];
  failures: Failure[];
  /** Worst first. A rejected table lists those of its rejected changes. */
  hazards: Hazard[];
  warnings: string[];
  /** The keys whose parents run first. The table runs only if none of those fails. */
  depends_on: { columns: string[]; references: string }[];
  /** The tables whose foreign keys make way for its primary key. It runs only if none of those fails first. */
  held_by?: string[];
  /** The schema, functions, tables and views that must be in place before its statements run. */
  needs?: string[];
  /** A line for each hint, such as a name under `dropped_columns`, that does nothing on this target. */
  spent_hints?: string[];
  /** Kinds of fact, as in a snapshot's `facts_read`, that the plan needed and the read did not get. */
  unchecked?: string[];
  probes?: Probe[];
  /** Of one that is dropped: the statements that bring back what can be brought back. */
  recovery?: string[];
  /** The plan drops it, as it is retired. */
  drops?: true;
  /** The table's Delta version before the apply, where its history could be read. */
  version_before?: number;
  /** After an apply: what became of each of `planned_sql_statements`. */
  statement_outcomes?: ("ran" | "may have run" | "failed" | "not run")[];
  execution: { applied: number; total: number } | null;
}

/** Statements that run in order, once the steps that they wait for have succeeded. */
export interface Step {
  /** What the object is, such as `table`. */
  kind: string;
  /** Its full name. An object's steps hold all of its statements, in order. */
  object: string;
  statements: string[];
  /** What each statement is for. */
  purposes?: ("change" | "rows" | "note" | "work-column" | "fill-note" | "claim")[];
  /** Places of earlier steps. */
  waits_for: number[];
  /** Places of the statements that may be sent again after a lost race, and of those that may be passed over after one, or if their column is gone. */
  repeatable?: number[];
  optional?: number[];
}

/** Who is affected by one risky change. It goes with the hazard of that table, code and subject. */
export interface Impact {
  table: string;
  hazard: HazardCode;
  subject: string;
  /** The views that depend on what is dropped, renamed or converted. `null` means not known. */
  views?: string[] | null;
  /** What read it in the last 30 days. `null` means not known, which is never the same as unused. */
  readers?: { kind: string; name: string; last_read: string }[] | null;
  /** Of a table that a step scans or rewrites. */
  size_bytes?: number | null;
  /** All of that in words. */
  lines: string[];
}

/** What counting a table's rows gave: the counts, or the class of the error. Never a value. */
export interface ProbeAnswer {
  table: string;
  counts?: Record<string, string>;
  error?: string;
}

/** The JSON report, version 2. */
export interface RunReport {
  schema_version: 2;
  started_at: string;
  ended_at: string;
  dry_run: boolean;
  has_changes: boolean;
  has_failures: boolean;
  highest_hazard: HazardCode | null;
  /** The hazards that occur, worst first. */
  hazard_codes?: HazardCode[];
  /** Each table or other object is in the first of failed, deferred, changed and unchanged that fits. */
  counts: { changed: number; unchanged: number; deferred: number; failed: number };
  /** False when the base declarations stood in for the catalog. */
  catalog_read: boolean;
  snapshot_taken_at: string | null;
  /** Objects of the declared schemas and catalogs that nobody declares, when asked for. */
  unmanaged: string[];
  /** Some unchanged tables were only seen in the catalog's listing. */
  quick?: boolean;
  /** With `changed`: how many declared objects were left out. */
  not_looked_at?: number;
  /** With `--changed`: how many files were left out besides, with whatever they declare. */
  unread_files?: number;
  /** When asked for. */
  impact?: Impact[];
  /** Tables that the base declares and this run does not. They are left as they are. */
  no_longer_managed: string[];
  /** Under the option `skip`: for each kind, the tables that declare it. */
  skipped?: Record<string, string[]>;
  /** In run order. */
  tables: TableReport[];
  /** The objects that are no tables, if any is declared. */
  objects?: TableReport[];
  /** In an order that can run. What the plan refuses or blocks has none. */
  steps?: Step[];
  /** In a plan: what principals can read afterwards and could not before, and through which object. */
  newly_readable?: { by: string[]; through: string; values: string }[];
  /** The answers behind the tables' `probes`. Empty if probes were asked for and nothing was counted. */
  probed?: ProbeAnswer[];
}
