// Every request that the core answers. core/protocol is the other side.
import type { LINT_LEVELS, NAMINGS } from "../../core/documents/words.js";
import type {
  Declarations,
  HazardCode,
  PlanSettings,
  ProbeAnswer,
  SavedPlan,
  Snapshot,
  SnapshotError,
} from "./documents.js";
import type { Impact, RunReport } from "./report-document.js";

/** Something wrong with an input. The host turns the path into a file and line. */
export interface Problem {
  /** The part of the request at fault: `declarations`, `base`, `snapshot`, `options`, `plan`, … */
  document: string;
  /** Keys and indexes below it, such as `["tables", 0, "columns", 2, "type"]`. */
  path: (string | number)[];
  message: string;
}

export interface PlanInput {
  declarations: Declarations;
  snapshot: Snapshot;
  base?: Declarations | undefined;
  options?: PlanSettings | undefined;
  probed?: ProbeAnswer[] | undefined;
  impact?: Impact[] | undefined;
}

/** The files that may have a name in them. See `core/run/bearing.h`. */
export interface Search {
  name: string;
  schema?: string;
  own: boolean;
  key?: string;
}

export type EntryPlace = { list: keyof Declarations; index: number };

/** Where a table is in a plan's documents, and which others a question about it must bring along. */
export interface IndexEntry {
  name: string;
  declared?: EntryPlace;
  /** The base's entries that bear on it. */
  base?: EntryPlace[];
  /** Its place in the snapshot's `tables` or `other_objects`. */
  observed?: number;
  observed_object?: number;
  covered: boolean;
  error?: SnapshotError;
  /** The tables that a plan of it reads. */
  reads: string[];
  /** The declared objects that it points at in the graph, and those that point at it. */
  near: string[];
  children: string[];
  /** The objects, declared or not, that decide who can read what its statements open. */
  relies_on?: string[];
  /** It is in sync, so what lies beyond it bears on no other object. */
  settled: boolean;
  /** A query for one row of counts. An apply must run it first if it is `required`. */
  probe?: { sql: string; columns: string[]; required: boolean };
  /** A query for the `version` of a table that is to be changed. */
  history?: string;
}

/** A later read of the tables in `asked`. For the others, the plan's own snapshot stands. */
interface Reread {
  fresh: Snapshot;
  asked: readonly string[];
}

/** How far an object got. One whose first step never started has no outcome. */
export interface ObjectOutcome {
  /** Its key. */
  object: string;
  applied: number;
  /**
   * Belongs to statement number `applied`, or to the last one if all ran. The type
   * `OUTCOME_UNKNOWN` says that the statement may have run.
   */
  failure?: { exception_type: string; message: string };
  warnings?: string[];
  version_before?: string | undefined;
}

/** Where a table stands, in a fresh read, against a plan made earlier. */
export interface Standing {
  table: string;
  /**
   * `unmoved`: as the plan found it, and the statements still follow. `in sync`: nothing is left to do.
   * `partial`: only the statements after the first `applied` are left to do. `moved`: anything else.
   */
  state: "unmoved" | "in sync" | "partial" | "moved" | "unreadable";
  /** How many of the statements show in the table. Zero when `moved` or `unreadable`. */
  applied: number;
  total: number;
  /** What differs from the table that the plan found, or why it cannot be read; a line each. */
  moved: string[];
  /** What a new plan would still change or refuse; a line each. */
  remaining: string[];
}

/** Facts that cost a request of their own, by table name. */
export interface Details {
  /** Identity, generated and default expressions, from `SHOW CREATE TABLE`. */
  expressions: string[];
  /** The options of keys: `RELY` and `TIMESERIES`. */
  rely: string[];
  /** CHECKs and `CLUSTER BY AUTO`, where a description may have left them out: `SHOW TBLPROPERTIES`. */
  properties?: string[];
  /** After a quick read: the tables for which the listing is not proof enough. */
  described?: string[];
  /** Functions that are to be replaced, whose grants, owner and `used_by` are needed. */
  functions?: string[];
  /** Principals of which `signed_in_as` must say whether the caller is in them. */
  principals?: string[];
  /** Tables, schemas and functions whose `tag_policies` are needed. */
  policies?: string[];
  /** For those of the tables that move: the new schema, whose policies are needed too. */
  destinations?: Record<string, string>;
  /** Objects of which `signed_in_as` should say what the caller may do with them. */
  rights?: string[];
  /** More objects to read, which decide who can read what the plan opens. Ask again once they are read. */
  objects?: ObjectReads["objects"];
  /** Tables that the plan would create. Add any table whose notes say that it had one of these names. */
  vacant?: string[];
  /** With `vacant`: all that is declared in those catalogs, which is not that table. */
  declared?: string[];
}

/** What is read only on request. */
export const EXTRAS = [
  "catalogs",
  "schemas",
  "volumes",
  "functions",
  "materialized_views",
  "views",
  "grants",
  "owners",
] as const;
export type Extra = (typeof EXTRAS)[number];
/** Only for an object that is named. */
export type OwnExtra = "tags" | "location" | "before_drop";

/** What a read is to get beyond tables. */
export interface ObjectReads {
  /** Objects that are no tables, named as in a snapshot's `covers`, and tables of which more is wanted. */
  objects?: readonly { name: string; with: readonly (Extra | OwnExtra)[] }[] | undefined;
  /** For everything that is read. */
  with?: readonly Extra[] | undefined;
}

/** Unity Catalog, or open-source Spark. */
export type Dialect = "unity" | "spark";

export interface ReadNeed {
  /** A query's `rows` with these `columns`, a query's `schema`, or a `rest` call. */
  kind: "rows" | "schema" | "rest";
  /** The query, or the call's path. */
  text: string;
  columns?: string[];
  /** The one table that needs it, unless it is shared. */
  table?: string;
  /** False for a call that is not worth trying again. */
  retry?: boolean;
}

export interface ReadAnswer {
  /** The request's `text`. */
  to: string;
  /** A query's rows, or any other answer as JSON text. */
  result?: Record<string, string>[] | string;
  /** `final`: the platform's last word. `stopped`: the whole read was interrupted or given up. */
  fault?: { type: string; message: string; status: number | undefined; final: boolean; stopped: boolean };
}

export type LintLevel = (typeof LINT_LEVELS)[number];

/** `platform-limit` holds the declaration checks that a plan waives for a table that is already so. */
export type LintRule =
  | "table-comment"
  | "column-comment"
  | "primary-key"
  | "naming-convention"
  | "required-tag"
  | "platform-limit"
  | "other-environment"
  | "required-mask"
  | "variable-in-text";

export interface LintSettings {
  rules?: Partial<Record<LintRule, LintLevel>>;
  /** For `naming-convention`. Default `snake_case`. Table names are stored in lower case, so it binds columns. */
  naming?: (typeof NAMINGS)[number];
  /** For `naming-convention`: globs, one of which a table's own name must match. */
  table_names?: string[];
  /** For `required-tag`: table tag keys. */
  required_tags?: string[];
  /** For `required-mask`: column tags, each as `key` or `key=value`. */
  masked_tags?: string[];
}

export interface LintConfig extends LintSettings {
  /** Later entries win. `tables` holds globs as in `select`. */
  overrides?: (LintSettings & { tables: string[] })[];
}

export interface LintFinding {
  /** A declaration check that cannot be switched off is `declaration`. */
  rule: LintRule | "declaration";
  level: "error" | "warning";
  table: string;
  path: Problem["path"];
  message: string;
}

/** One line of a table's side-by-side view. `null` means that the side does not have it. */
export interface ComparedRow {
  /** 0 for a column; a nested field, `element`, `key` or `value` is one deeper than its parent. */
  depth: number;
  before: { name: string; value: string; details: string[] } | null;
  after: { name: string; value: string; details: string[] } | null;
  status: "same" | "added" | "removed" | "changed";
}

export interface Edit {
  /** `insert` goes before the item at the path. `prune` also removes a list or mapping that it empties. */
  kind: "set" | "insert" | "remove" | "prune";
  /** Below the object's entry. */
  path: Problem["path"];
  subject: string;
  /** It is to be made only if all of its object's edits are. */
  needs_the_rest?: boolean;
  value?: unknown;
}

interface Shared {
  /** The values that a template or an override gives. */
  shared?: Problem["path"][];
}

/** What to do about one declared object. */
export interface Revision {
  name: string;
  list: keyof Declarations;
  index: number;
  edits: Edit[];
  remarks: string[];
  /** What should be done and cannot. */
  failures: string[];
  /** A statement that gets lost values back. */
  recovery?: string;
}

/** Names a ledger, and the apply that writes to it. */
export interface LedgerUse {
  ledger: string;
  id: string;
  commit?: string | undefined;
  ci_run?: string | undefined;
  lease_seconds: number;
}

/** `home` is its default catalog, `values` are all that may be its catalogs, and `schemas` are its schemas. */
type TargetNames = { catalogs: unknown[] | undefined; home: unknown; values: unknown[]; schemas: unknown[] };

export interface RenderOptions {
  /**
   * `summary` is SYNC REPORT; `diff` is DIFF; `text` is both, then PLANNED SQL. `brief` has only what changes or
   * fails, and `outcome` is that without the changes.
   */
  format: "summary" | "diff" | "text" | "sql" | "markdown" | "brief" | "outcome";
  /** For the commands that `brief` suggests. */
  arguments?: string | undefined;
  color?: boolean;
  /** Labelled lines, such as host and warehouse. `text` opens with them as TARGET. */
  target?: [label: string, value: string][];
  /** Markdown: where the review page is. */
  page_url?: string;
  /** Markdown: the most characters to write. Default 65,000. */
  limit?: number;
}

export interface Commands {
  /**
   * Checks the declarations and says what a plan must read: the selected tables, their former names and
   * their parents, and whole schemas under `unmanaged`. With `of`, only what those objects read.
   */
  reads: {
    request: Omit<PlanInput, "snapshot"> & { of?: readonly string[] };
    result: { tables: string[]; schemas: string[] } & ObjectReads;
  };
  /** The objects whose declarations differ from the base, and those that they need or affect. */
  changed: { request: Omit<PlanInput, "snapshot">; result: string[] };
  /** Which unread files may bear on a plan with `changed`, before or after its read. Null if any may. */
  bearing: { request: Partial<PlanInput>; result: Search[] | null };
  /** A ledger's statements. `history` is of the `limit` newest applies that concern `object`. */
  ledger: {
    request: LedgerUse & { object?: string | undefined; limit?: number };
    result: Record<"create_schema" | "create" | "holder" | "take" | "renew" | "release" | "history", string>;
  };
  /** The statements that record a plan about to run, a finished run, or why there was none. */
  record: { request: LedgerUse & ({ report: RunReport } | { refusal: string }); result: string[] };
  /** What an error's class says about a ledger. */
  ledger_error: { request: { type: string }; result: "lost race" | "missing" | "denied" | "refused" };
  /**
   * What follows from the `answer` to an object's statement after its first `applied` or, without one, from the
   * read that verifies it. `next` says to `send` it again, or to `read` the object and ask with its `progress`.
   */
  settle: {
    request: { applied: number; answer?: object; progress?: Partial<Standing>; cancelled?: boolean } & {
      purpose?: string;
      repeatable?: boolean;
      optional?: boolean;
      tries?: number;
    };
    result: Pick<ObjectOutcome, "applied" | "failure"> & { next?: "send" | "read"; warning?: string };
  };
  /** For a target and the others of its config. `declared` are the catalogs that the files name. */
  environment: {
    request: { own: TargetNames; others: TargetNames[]; declared: unknown[] };
    result: Pick<PlanSettings, "catalogs" | "elsewhere">;
  };
  /** Which details a plan needs. Without declarations: all that the tables might have. */
  details: {
    request: Omit<PlanInput, "declarations"> & {
      declarations?: Declarations | undefined;
      probe?: boolean | undefined;
    } & Partial<Reread>;
    result: Details;
  };
  /** The dry run's report, with both times set to `now`. */
  plan: { request: PlanInput & { now: string }; result: RunReport };
  /** The same plan, with the `tables` of a saved plan and an index. */
  save: {
    request: PlanInput & { now: string; with_risks?: boolean | undefined };
    result: {
      report: RunReport;
      risks?: object[];
      index: IndexEntry[];
      tables: SavedPlan["tables"];
    };
  };
  /**
   * Plans a saved plan again from its own declarations and snapshot. `mismatches` has a line for each way
   * in which its statements or fingerprints do not follow. A file of the wrong shape or version is a problem.
   * `expected` is what `shown` must say, if its run got as far as it claims.
   */
  replay: {
    request: { plan: SavedPlan; release: string; now: string; shown?: RunReport | undefined };
    result: {
      report: RunReport;
      index: IndexEntry[];
      mismatches: string[];
      /** Another release saved it with other statements, which the report then shows. */
      outdated: boolean;
      expected?: RunReport;
    };
  };
  /** Where each of `tables` stands in a later read, and where they stand together, with the reasons. */
  progress: {
    request: PlanInput & Reread & { tables: readonly string[] };
    result: { state: Standing["state"]; lines: string[]; tables: Standing[] };
  };
  /**
   * With `outcomes`, turns a dry run's report into a real run's: blocked tables, statuses and counts.
   * With `done`, into that of a plan which is applied already.
   */
  conclude: { request: { report: RunReport; outcomes?: ObjectOutcome[]; done?: true }; result: RunReport };
  /** The catalog `onto` after the plan's steps. The tables that they change must be `unmoved` in it. */
  project: { request: PlanInput & { onto: Snapshot; now: string }; result: Snapshot };
  /** What a read of these tables and schemas would find in the snapshot. */
  excerpt: {
    request: { snapshot: Snapshot; tables: readonly string[]; schemas: readonly string[] } & ObjectReads;
    result: Snapshot;
  };
  /** The catalog as it would be if it held exactly these declarations. */
  assume: { request: { base: Declarations }; result: Snapshot };
  render: { request: RenderOptions & { report: RunReport }; result: string };
  /** Observed beside declared, whether or not the plan is accepted. Empty sections are left out. */
  compare: { request: PlanInput & { table: string }; result: { title: string; rows: ComparedRow[] }[] };
  lint: {
    request: Pick<PlanInput, "declarations" | "base" | "options"> & {
      config?: LintConfig | undefined;
      now?: string;
      /** The names of those that are defined. */
      variables?: string[];
    };
    /** With a base, only the findings that it did not have. */
    result: LintFinding[];
  };
  /** The tables with what templates and overrides give them. A `hidden` value loses to the table's own. */
  expand: {
    request: { declarations: Declarations; config: Record<"templates" | "overrides", unknown> };
    result: {
      declarations: Partial<Declarations>;
      shared: { path: Problem["path"]; from: Problem["path"]; hidden: boolean }[];
      /** The globs of the overrides that match nothing. */
      unmatched: string[];
      problems: Omit<Problem, "document">[];
    };
  };
  /** The edits that move inline hints to `history`. */
  record_hints: {
    request: Pick<PlanInput, "declarations" | "options"> & Shared & { columns?: string[] | undefined };
    result: Revision[];
  };
  /** The table that a plan stamps, and then a line for each note that changes. */
  stamp: { request: PlanInput; result: string[] };
  /** The edits that take drift into the declarations. */
  pull: { request: PlanInput & Shared; result: Revision[] };
  /** The edits that make the next plan undo an applied one. */
  revert: {
    request: Pick<PlanInput, "declarations" | "options"> & Shared & { plan: SavedPlan };
    result: Revision[];
  };
  /** Declarations that mirror the snapshot's tables, sorted by name, with keys in a tidy order. */
  import: {
    request: { snapshot: Snapshot; select?: string[] | undefined } & Pick<ObjectReads, "with">;
    result: Required<Declarations> & {
      skipped: { table: string; reason: string; failed: boolean }[];
      left_out: { table: string; facts: string[] }[];
      platform_properties: string[];
    };
  };
  /** Declarations of what DDL scripts make. They hold the scripts' variables, of which some may be `unset`. */
  import_scripts: {
    request: {
      scripts: { name: string; text: string }[];
      /** Files in which a migration tool lists scripts. */
      lists?: { name: string; text: string }[];
      defaults: { catalog?: string | undefined; schema?: string | undefined };
      variables: Readonly<Record<string, string>>;
      select?: string[] | undefined;
    };
    result: {
      declarations: Required<Declarations>;
      unset: string[];
      remarks: {
        file: string;
        line: number;
        level: "error" | "note" | "passed over";
        message: string;
        object?: string;
      }[];
    };
  };
  /** Checks a snapshot and writes it in its usual form. */
  tidy: { request: { snapshot: Snapshot }; result: Snapshot };
  /**
   * Reads a catalog as far as the answers so far allow. The snapshot is whole once no request is left, but for
   * the tables that earlier rounds `found`, whose own answers need not be sent again.
   */
  read: {
    request: ObjectReads & {
      dialect: Dialect;
      tables: readonly string[];
      schemas: readonly string[];
      recheck?: boolean | undefined;
      quick?: boolean | undefined;
      preview?: boolean | undefined;
      has_api: boolean;
      details?: Details | undefined;
      found: string[];
      answers: ReadAnswer[];
    };
    result: {
      requests: ReadNeed[];
      snapshot: Snapshot;
      done: number;
      total: number;
      notices: string[];
      /** Why there can be no snapshot. */
      refusal?: string;
    };
  };
  /** Looks up a plan's `risks`, in rounds like those of `read`. Without a dialect, only in the snapshot. */
  impact: {
    request: {
      risks: readonly object[];
      snapshot?: Snapshot;
      offline?: boolean | undefined;
      dialect?: Dialect;
      answers: ReadAnswer[];
    };
    result: { requests: ReadNeed[]; impact: Impact[] };
  };
  /** Counts a catalog's schemas, in rounds like those of `read`. `deep` also tries the queries of one. */
  probe: {
    request: { dialect: Dialect; catalog: string; deep: boolean; answers: ReadAnswer[] };
    result: { requests: ReadNeed[]; schemas: string[]; error?: SnapshotError };
  };
  /** Whether the platform's refusal is for want of a privilege. */
  is_denial: { request: { type: string; message: string }; result: boolean };
  /** The closest of `known` to a misspelt word, if one is close. */
  suggest: { request: { word: string; known: readonly string[] }; result: string | null };
  /** The words that the core accepts. The answer has further lists, which tests hold the docs to. */
  vocabulary: { request: Record<string, never>; result: { hazards: HazardCode[]; lint_rules: LintRule[] } };
}
