import type { Declarations, HazardCode } from "./declarations.js";
import type { Impact, ProbeAnswer } from "./report.js";
import type { Snapshot } from "./snapshot.js";
import type { SKIPS } from "./words.js";

/** The options that decide what a plan holds. */
export interface PlanSettings {
  /**
   * Default true. False plans as the Python package does, which means two things: each action has a statement
   * of its own, and its verdicts hold, so a cycle of keys or a change to a referenced primary key is refused.
   */
  batch?: boolean;
  allow?: readonly HazardCode[];
  /** Hazards that fail a table unless allowed. `data-loss` and `data-exposed` always do. */
  block?: readonly HazardCode[];
  /** Neither compare nor change these, as on a backend that lacks them. */
  skip?: readonly (typeof SKIPS)[number][];
  /** Globs over `catalog.schema.table`; one without a dot matches the table's own name. */
  select?: readonly string[];
  /** Of those, only the objects with these full names. A plan made with `changed` stores its choice here. */
  only?: readonly string[];
  /** The only catalogs that may be changed. A selected table in another is an error, before any read. */
  catalogs?: readonly string[];
  /** The catalogs of other environments, and their schemas as `catalog.schema`. A change in one raises the hazard `other-environment`. */
  elsewhere?: readonly string[];
  /** List the tables of the declared schemas that nobody declares. */
  unmanaged?: boolean;
  /** The snapshot was assumed from `base`: no catalog was read. */
  offline?: boolean;
}

/** Which catalog a plan is for. Never holds a credential. */
export interface Target {
  /** `databricks`, `local`, `memory`, `snapshot`, `offline`, or a custom backend's own word. */
  kind: string;
  /** What tells two catalogs of one kind apart: a workspace's URL, or a file's path. */
  address?: string;
  warehouse?: string;
  /** The target's name in the config file. */
  name?: string;
}

/** The declaration files as they were written, and what this target fills in. Only What if reads it. */
export interface WrittenFiles {
  /** `tables` has the full names of those that the file declares. */
  files: { path: string; format: "yaml" | "json"; tables: string[]; text: string }[];
  /** Only those that the files use. */
  variables: Record<string, string>;
  defaults: { catalog?: string | undefined; schema?: string | undefined };
  templates: Record<string, unknown>;
  overrides: Record<string, unknown>;
}

/** A reviewed plan: everything needed to show it, to check it and to run exactly its statements. */
export interface SavedPlan {
  plan_version: 1;
  engine_version: string;
  created_at: string;
  target: Target;
  commit?: string;
  declarations: Declarations;
  /** The declarations at `--base`, which tell this change from earlier drift. */
  base?: Declarations;
  /** With `probe`. Empty if nothing could be counted. */
  probed?: ProbeAnswer[];
  /** As in the report. It decides nothing. */
  impact?: Impact[];
  snapshot: Snapshot;
  /** `unread_files` is as in the report. What those files declare is in neither document. */
  options: PlanSettings & { unread_files?: number };
  /** In run order. */
  tables: { name: string; fingerprint: string; statements: string[] }[];
  /** Only the command line adds it. */
  written?: WrittenFiles | undefined;
}
