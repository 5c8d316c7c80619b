// What users declare. The builders' options, the JSON Schema and the core's keys (see keys.ts) come from here.

/** Worst first. */
export type HazardCode =
  | "data-loss"
  | "data-exposed"
  | "other-environment"
  | "breaks-readers"
  | "access-granted"
  | "access-revoked"
  | "owner-changed"
  | "rewrites-rows"
  | "protocol-upgrade"
  | "shorter-retention"
  | "tag-removed"
  | "key-dropped"
  | "key-gap"
  | "full-scan"
  | "reclustering";

export type Scope = "full" | "metadata" | "access" | "annotations" | "tags";

/** A tag without a value is `""` or `null`. */
export type Tags = Readonly<Record<string, string | boolean | number | null>>;

/**
 * Text holds a value beyond 2^53.
 * @multipleOf 1
 * @pattern ^[-+]?[0-9]+$
 */
type Integer = number | string;

export interface Identity {
  /** `GENERATED ALWAYS` (the default) or `BY DEFAULT`. */
  readonly always?: boolean;
  readonly start?: Integer;
  readonly step?: Integer;
}

export interface ColumnDeclaration {
  readonly name: string;
  /**
   * Databricks SQL type syntax. Struct fields may carry `NOT NULL` and `COMMENT '…'`.
   * @examples ["string", "int", "bigint", "double", "decimal(12,2)", "boolean", "date", "timestamp",
   *   "timestamp_ntz", "binary", "variant", "array<string>", "map<string, string>", "struct<a: int>"]
   */
  readonly type: string;
  /** @default true */
  readonly nullable?: boolean;
  readonly comment?: string;
  readonly tags?: Tags;
  /** The column's former name. */
  readonly renamed_from?: string;
  /** A struct field's new path below this column (`city`, `element.sku`) to its former name. */
  readonly renamed_fields?: Readonly<Record<string, string>>;
  /** Fixed at creation. Left out: whatever the column has. `null`: none. */
  readonly identity?: Identity | null;
  /** A SQL expression, so text needs its quotes: `"'new'"`. Left out: whatever the column has. `null`: none. */
  readonly default?: string | null;
  /** A SQL expression over other columns. Left out: whatever the column has. `null`: none. */
  readonly generated?: string | null;
  /** A SQL expression that fills the NULLs when the column is added or made NOT NULL. */
  readonly backfill?: string;
  /** A SQL expression over the row as it was, which gives the values when the type changes. */
  readonly convert?: string;
  /** A SQL expression over the row as it was, which replaces the values once, in the same type. */
  readonly rewrite?: string;
  /** Lets the column, or a field of it, become NOT NULL with nothing filled. */
  readonly tighten?: boolean;
  /** Lets a cast round or cut values, an expression ignore its own column, or a fill give NULL for a dropped value. */
  readonly lossy?: boolean;
  /** Left out: whatever the column has. `null`: none. `ignore`: someone else manages it. */
  readonly mask?: { readonly function: string; readonly using_columns?: readonly string[] } | "ignore" | null;
}

/** The hints of one earlier change, as `delta-engine record` writes them. */
export interface HistoryEntry extends Pick<TableDeclaration, "renamed_from" | "dropped_columns" | "accept"> {
  /** Each with the name and type that it had after that change. */
  readonly columns?: readonly Omit<
    ColumnDeclaration,
    "comment" | "tags" | "identity" | "default" | "generated" | "mask"
  >[];
}

export interface ForeignKeyDeclaration {
  readonly columns: readonly string[];
  /** The parent, as `catalog.schema.table`. */
  readonly references: string;
  /** Default: the parent's primary key. */
  readonly referenced_columns?: readonly string[];
  readonly name?: string;
  /** Lets the optimizer trust the key. */
  readonly rely?: boolean;
}

export interface TableDeclaration {
  readonly catalog: string;
  readonly schema: string;
  /** The table's own name, without catalog and schema. */
  readonly name: string;
  /** @minItems 1 */
  readonly columns: readonly ColumnDeclaration[];
  /**
   * Which aspects of the table may be changed.
   * @default "full"
   */
  readonly scope?: Scope;
  readonly comment?: string;
  /** `null` asserts absence. */
  readonly properties?: Readonly<Record<string, string | boolean | number | null>>;
  readonly tags?: Tags;
  /** Globs for tag keys that others own, on the table and its columns. */
  readonly ignore_tags?: readonly string[];
  /** Its columns must not be nullable. */
  readonly primary_key?: readonly string[];
  readonly primary_key_name?: string;
  /** Lets the optimizer trust the key. */
  readonly primary_key_rely?: boolean;
  /** Columns of the key to mark `TIMESERIES`. Left out: whatever the key has. */
  readonly primary_key_timeseries?: readonly string[];
  readonly foreign_keys?: readonly ForeignKeyDeclaration[];
  /** A constraint's name to its SQL expression. Left out: whatever the table has. `{}`: none. */
  readonly checks?: Readonly<Record<string, string>>;
  /** Fixed at creation. */
  readonly partitioned_by?: readonly string[];
  /** Columns or dotted paths to their fields, or `auto` to let the platform choose. */
  readonly clustered_by?: readonly string[] | "auto";
  /** Makes the table external. */
  readonly location?: string;
  /** The table's former name, as `catalog.schema.table`. */
  readonly renamed_from?: string;
  /** Consent to lose these columns or fields. Each listing covers one drop in each environment. */
  readonly dropped_columns?: readonly string[];
  /** Hazards that may go ahead although they block, each for the columns or other parts named. A listing covers one change. */
  readonly accept?: { readonly [Code in HazardCode]?: readonly string[] };
  /** Lets a partitioned table move to its `clustered_by` in place. */
  readonly replace_partitioning?: boolean;
  /** A user, group or service principal. Left out: whoever owns it. */
  readonly owner?: string;
  /** Each principal's direct privileges. Any other is revoked. Left out: whatever is granted. */
  readonly grants?: Readonly<Record<string, readonly string[]>>;
  /** Globs for the principals whose grants others own. */
  readonly ignore_grants?: readonly string[];
  /** Left out: whatever the table has. `null`: none. `ignore`: someone else manages it. */
  readonly row_filter?: { readonly function: string; readonly columns?: readonly string[] } | "ignore" | null;
  /** `ignore` leaves the live columns alone that are not listed. Default `refuse`. */
  readonly extra_columns?: "refuse" | "ignore";
  /** Templates of the config file, which only the command line reads. */
  readonly use?: readonly string[];
  /** The hints of earlier changes, oldest first. Each runs once in each environment. */
  readonly history?: readonly HistoryEntry[];
  /**
   * Drops it, if it was created before this moment. It then needs only its name.
   * @examples ["2026-03-02T09:30:00Z"]
   */
  readonly retired?: string;
}

/** What every kind of object takes. */
type AccessKeys = Pick<TableDeclaration, "owner" | "grants" | "ignore_grants" | "accept">;

type Governed = AccessKeys & Pick<TableDeclaration, "comment" | "tags" | "ignore_tags">;
type InSchema = Pick<TableDeclaration, "catalog" | "schema" | "name">;
type Retirable = Pick<TableDeclaration, "retired">;
type ViewColumn = Pick<ColumnDeclaration, "name" | "comment" | "tags">;

/** It is never created. */
export interface CatalogDeclaration extends Governed {
  readonly name: string;
}

export interface SchemaDeclaration extends Governed, Retirable {
  readonly catalog: string;
  readonly name: string;
  /** Where its managed tables go. Fixed at creation. */
  readonly location?: string;
}

export interface VolumeDeclaration extends Governed, InSchema {
  /** Makes it external. Fixed at creation. */
  readonly location?: string;
}

/** Its pipeline creates it and owns its definition. */
export interface MaterializedViewDeclaration
  extends Governed,
    InSchema,
    Pick<TableDeclaration, "row_filter"> {
  /** Only those that have a comment, tags or a mask. */
  readonly columns?: readonly Pick<ColumnDeclaration, "name" | "comment" | "tags" | "mask">[];
}

export interface FunctionDeclaration extends AccessKeys, Retirable {
  readonly catalog: string;
  readonly schema: string;
  readonly name: string;
  /** The SQL that follows `RETURN`. */
  readonly body: string;
  /** Without it, the platform takes the type of the body. */
  readonly returns?: string;
  readonly parameters?: readonly {
    readonly name: string;
    readonly type: string;
    readonly comment?: string;
  }[];
  readonly comment?: string;
}

export interface ViewDeclaration extends Governed, InSchema, Retirable, Pick<TableDeclaration, "scope"> {
  /** A view with a narrow `scope` needs none. */
  readonly query: string;
  /** Only those that have a comment or tags. */
  readonly columns?: readonly ViewColumn[];
}

/** One that is retired or has a narrow scope, and so may leave its definition out. */
export type Short<Whole extends InSchema> = InSchema &
  Partial<Omit<Whole, "columns">> & {
    readonly columns?: readonly (Partial<ColumnDeclaration> & ViewColumn)[];
  } & ({ readonly retired: string } | { readonly scope: Exclude<Scope, "full"> });

export interface Declarations {
  readonly catalogs?: readonly CatalogDeclaration[];
  readonly schemas?: readonly SchemaDeclaration[];
  readonly volumes?: readonly VolumeDeclaration[];
  readonly functions?: readonly FunctionDeclaration[];
  readonly tables: readonly TableDeclaration[];
  readonly materialized_views?: readonly MaterializedViewDeclaration[];
  readonly views?: readonly ViewDeclaration[];
}

export type Declaration = NonNullable<Declarations[keyof Declarations]>[number];
