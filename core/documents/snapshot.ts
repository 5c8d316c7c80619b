// What a read of the catalog found. The core's keys (see keys.ts) come from here.
import type { Identity } from "./declarations.js";

export interface SnapshotColumn {
  name: string;
  type: string;
  nullable?: boolean;
  comment?: string;
  tags?: Record<string, string>;
  identity?: Identity;
  default?: string;
  generated?: string;
  mask?: { function: string; using_columns?: string[]; other_arguments?: boolean };
}

/** A part that is missing was not read, unless the snapshot covers `*`. */
interface SnapshotAccess {
  owner?: string;
  grants?: Record<string, string[]>;
}

/** The mask and row filter policies on an object and its parents, whether or not its tags fit them. */
interface SnapshotTagPolicies {
  policies?: {
    name: string;
    function: string;
    /** The catalog or schema that it is attached to. */
    on?: string;
    to?: string[];
    except?: string[];
    when?: string;
    match_columns?: { condition: string; alias?: string }[];
    /** The alias of the columns that it masks. A row filter has none. */
    on_column?: string;
    using_columns?: string[];
    /** It is also given something that is neither a column nor a constant. */
    computes_arguments?: boolean;
    /** It does not bind the identity that read the catalog. */
    spares_caller?: boolean;
  }[];
  /** By the name of the catalog or schema. */
  inherited_tags?: Record<string, Record<string, string>>;
  /** Why they could not be read. */
  error?: string;
}

/** Read for an object that is retired. Objects go by their names as in `covers`. */
interface SnapshotBeforeDrop {
  used_by?: string[];
  /** Views whose SQL is hidden. */
  unsearched?: string[];
  /** For how long a table could be undropped. Missing means not known. */
  recovery_hours?: number;
  /** The tables of a schema that could still be undropped. Missing means not known. */
  recoverable?: string[];
}

export interface SnapshotForeignKey {
  name: string;
  columns: string[];
  references: string;
  referenced_columns: string[];
  rely?: boolean;
  /** What the key has that no declaration can state, such as `MATCH FULL`. */
  other_options?: string;
}

export interface SnapshotTable {
  catalog: string;
  schema: string;
  name: string;
  /** The catalog's own word: `MANAGED`, `EXTERNAL`, `STREAMING_TABLE`, `VIEW`, … */
  type: string;
  provider?: string;
  comment?: string;
  columns?: SnapshotColumn[];
  properties?: Record<string, string>;
  tags?: Record<string, string>;
  partitioned_by?: string[];
  clustered_by?: string[] | "auto";
  primary_key?: { columns: string[]; name: string; rely?: boolean; other_options?: string };
  primary_key_rely?: boolean;
  foreign_keys?: SnapshotForeignKey[];
  referenced_by?: { name: string; table: string }[];
  checks?: Record<string, string>;
  location?: string;
  /** The table's default collation, when it is not `UTF8_BINARY`. */
  collation?: string;
  row_filter?: { function: string; columns?: string[]; other_arguments?: boolean };
  /** Kinds of fact, as in `facts_read`, that were not read for this table. */
  unread?: string[];
  primary_key_timeseries?: string[];
  unique_keys?: { name: string; columns: string[] }[];
  access_control?: SnapshotAccess;
  view_query?: string;
  /** What a view has that no declaration can state. */
  undeclarable?: string;
  /** A quick read took it from the catalog's listing, and did not describe it. */
  listed?: boolean;
  tag_policies?: SnapshotTagPolicies;
  /** ISO 8601, with its zone. */
  created_at?: string;
  before_drop?: SnapshotBeforeDrop;
}

/** `covers` and `errors` call these `catalog`, `catalog.schema`, `catalog.schema.volume/` and `catalog.schema.function()`. */
export interface SnapshotObject {
  kind: "catalog" | "schema" | "volume" | "function";
  catalog: string;
  name: string;
  /** A schema has none. Nor has a catalog, whose `name` repeats its `catalog`. */
  schema?: string;
  comment?: string;
  tags?: Record<string, string>;
  location?: string;
  access_control?: SnapshotAccess;
  parameters?: { name: string; type: string; comment?: string }[];
  returns?: string;
  body?: string;
  /** The tables whose masks or filters use the function, if those were read. */
  used_by?: string[];
  undeclarable?: string;
  unread?: string[];
  tag_policies?: SnapshotTagPolicies;
  /** Left by an apply that stopped while it replaced the function. */
  note?: string;
  created_at?: string;
  before_drop?: SnapshotBeforeDrop;
}

export interface SnapshotError {
  table: string;
  exception_type: string;
  message: string;
}

/** What a read of the catalog found, before any policy is applied to it. */
export interface Snapshot {
  snapshot_version: 1;
  /** ISO 8601, UTC. */
  taken_at?: string;
  /** What was looked at: a table's name, `catalog.schema.*` or `*`. Covered and unlisted is absent. */
  covers?: string[];
  tables?: SnapshotTable[];
  errors?: SnapshotError[];
  /** The keys of the other tables in these tables' schemas, whose names are taken. */
  other_keys?: { name: string; table: string }[];
  /** Default: `tags`, `keys`, `rely`, `expressions` and `checks`. What was not read is not taken for absent. */
  facts_read?: string[];
  /** What the backend cannot do: `tags`, `keys`, `set-not-null`, `move-table`, `auto-clustering`, … */
  cannot?: string[];
  other_objects?: SnapshotObject[];
  /** With those of the groups that the plan asked about that this identity is in. */
  signed_in_as?: {
    name: string;
    groups?: string[];
    /** For the objects that the plan asked about: the owner and, if that is another, what this identity holds. */
    rights?: Record<string, { owner: string; privileges: string[] }>;
    metastore_admin?: boolean;
    /** The read was for a preview, and this identity could change none of those objects. */
    read_only?: boolean;
  };
}
