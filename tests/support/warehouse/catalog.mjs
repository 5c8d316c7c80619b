// The fake warehouse's state, and how it describes a table.
import { isCaller, newAccess, showGrants, shownSql } from "./access.mjs";
import { runDdl } from "./ddl.mjs";
import { showDropped } from "./drops.mjs";
import { runSelect } from "./information-schema.mjs";
import { runLedger } from "./ledger.mjs";
import { describeFunction } from "./objects.mjs";
import { showPolicies } from "./policies.mjs";
import { runQuery } from "./rows.mjs";
import { backticks, literal, SqlError, Tokens } from "./tokens.mjs";
import { writeField } from "./types.mjs";
import { runUsageQuery } from "./usage.mjs";

const names = (parts, separator) => parts.map(backticks).join(separator);

/** Whether Databricks spells out a key's options is not known, so `spelt` decides. */
function writeKey({ type, columns, parent, parentColumns, timeseries, matchFull, rely }, spelt) {
  const target = parent ? ` REFERENCES ${names(parent.split("."), ".")} (${names(parentColumns, ", ")})` : "";
  const parts = columns.map(
    (name) => backticks(name) + (spelt && timeseries.includes(name) ? " TIMESERIES" : ""),
  );
  const options = spelt ? `${matchFull ? " MATCH FULL" : ""} NOT ENFORCED ${rely ? "RELY" : "NORELY"}` : "";
  return `${type} (${parts.join(", ")})${target}${options}`;
}

function functionName(policy) {
  const [catalog_name, schema_name, function_name] = policy.function.split(".");
  return { catalog_name, schema_name, function_name };
}

const UNSHOWN = ["id", "tags", "generation", "mask"];

function describe(table, catalog) {
  const { undescribed, spellsOptionsIn } = catalog;
  const showsPolicies = catalog.runtime >= 17.3 || undefined;
  const [catalog_name, schema_name, table_name] = table.name.split(".");
  const unlessEmpty = (list, value = list) => (list.length > 0 ? value : undefined);
  const keys = table.keys.map((key) => `(${key.name},${writeKey(key, spellsOptionsIn === "DESCRIBE")})`);
  const properties = Object.entries(table.properties).filter(([key]) => !undescribed?.test(key));
  return JSON.stringify({
    table_name,
    catalog_name,
    schema_name,
    namespace: [schema_name],
    type: table.type,
    provider: table.query ? undefined : "delta",
    comment: table.comment,
    location: table.location ?? "",
    columns: JSON.parse(
      JSON.stringify(table.columns, (key, value) => (UNSHOWN.includes(key) ? undefined : value)),
    ),
    view_text: shownSql(catalog, table, "DESCRIBE"),
    row_filter: showsPolicies &&
      table.filter && {
        function_name: functionName(table.filter),
        column_names: table.filter.columns,
      },
    column_masks:
      showsPolicies &&
      unlessEmpty(
        table.columns.flatMap(({ name, mask }) =>
          mask
            ? { column_name: name, function_name: functionName(mask), using_column_names: mask.columns }
            : [],
        ),
      ),
    partition_columns: unlessEmpty(table.partitions),
    clustering_columns: unlessEmpty(table.clustering),
    table_properties: {
      "delta.minReaderVersion": "3",
      "delta.minWriterVersion": "7",
      ...Object.fromEntries(properties),
    },
    table_constraints: unlessEmpty(keys, `[${keys.join(", ")}]`),
    last_access: new Date().toISOString(),
  });
}

function detail(table) {
  const { clusterByAuto = "false", ...properties } = table.properties;
  const cells = {
    format: "delta",
    name: table.name,
    description: table.comment ?? null,
    location: table.location ?? "",
    partitionColumns: JSON.stringify(table.partitions),
    clusteringColumns: JSON.stringify(table.clustering),
    properties: JSON.stringify(properties),
    clusterByAuto,
    sizeInBytes: String(table.bytes ?? 0),
  };
  return { columns: Object.keys(cells), rows: [Object.values(cells)] };
}

function showCreate(table, { spellsOptionsIn }) {
  const members = [
    ...table.columns.map((column) => writeField(column)),
    ...table.keys.map(
      (key) => `CONSTRAINT ${backticks(key.name)} ${writeKey(key, spellsOptionsIn === "SHOW CREATE")}`,
    ),
  ];
  const comment = table.comment ? `\nCOMMENT ${literal(table.comment)}` : "";
  return `CREATE TABLE ${table.name} (\n  ${members.join(",\n  ")})\nUSING delta${comment}\n`;
}

export class Catalog {
  tables = new Map();
  /** Tables on which the caller has no privilege: information_schema leaves them out. */
  hidden = new Set();
  /** A pattern for the properties that DESCRIBE leaves out. */
  undescribed;
  /** `DESCRIBE` or `SHOW CREATE`: the answer in which keys have their options. */
  spellsOptionsIn;

  schemas = new Map();
  functions = new Map();
  volumes = new Map();
  /** Tables that can be undropped. */
  dropped = [];
  /** By the name of a schema or catalog: for how many hours it keeps those, if that is set. */
  retention = {};
  /** By the name of the catalog. */
  comments = {};
  /** The moment at which things are created, if that is not now. */
  clock;
  policies = [];
  /** By the name of the catalog. */
  tags = {};
  /** Who is signed in, the groups that it is in, and who owns every catalog. */
  caller = "ci@example.com";
  groups = [];
  callerSeesAll = false;
  owner = "ci@example.com";
  /** On every catalog. */
  grants = [["ci@example.com", "ALL PRIVILEGES"]];
  /** Of the metastore, if that is not `owner`. */
  admin;
  /** The answers in which others than its owner see the SQL of a view or function. */
  showsSqlIn = ["DESCRIBE", "API"];
  runtime = 17.3;

  /** A name without a dot is an empty catalog. */
  constructor(schemas) {
    this.catalogs = new Set(schemas.map((name) => name.split(".")[0]));
    for (const name of schemas) if (name.includes(".")) this.addSchema(name);
  }

  /** A copy that shares nothing with this one. */
  fork() {
    return Object.assign(new Catalog([]), structuredClone({ ...this }));
  }

  now() {
    return this.clock ?? new Date().toISOString();
  }

  /** A catalog as a securable. They all share their owner and their grants. */
  top(name) {
    if (!this.catalogs.has(name)) throw new SqlError("CATALOG_NOT_FOUND", name);
    const kept = (holder, key) => ({
      get: () => holder[key],
      set: (value) => Reflect.set(holder, key, value),
    });
    this.tags[name] ??= {};
    const shared = {
      owner: kept(this, "owner"),
      grants: kept(this, "grants"),
      comment: kept(this.comments, name),
    };
    return Object.defineProperties({ name, tags: this.tags[name] }, shared);
  }

  volume(name) {
    if (!this.volumes.has(name)) throw new SqlError("VOLUME_NOT_FOUND", name);
    return this.volumes.get(name);
  }

  addSchema(name) {
    this.catalogs.add(name.split(".")[0]);
    return this.schemas.set(name, { name, tags: {}, ...newAccess(this) }).get(name);
  }

  schema(name) {
    if (!this.schemas.has(name)) throw new SqlError("SCHEMA_NOT_FOUND", name);
    return this.schemas.get(name);
  }

  function(name) {
    if (!this.functions.has(name)) throw new SqlError("ROUTINE_NOT_FOUND", name);
    return this.functions.get(name);
  }

  table(name) {
    if (this.hidden.has(name)) throw new SqlError("INSUFFICIENT_PERMISSIONS", `No privilege on ${name}.`);
    const table = this.tables.get(name);
    if (!table) throw new SqlError("TABLE_OR_VIEW_NOT_FOUND", `${name} cannot be found. SQLSTATE: 42P01`);
    return table;
  }

  /** `{ columns, rows }`, or nothing for DDL. Throws `SqlError`. Masks and filters bind the caller unless it `seesAll`. */
  run(text, seesAll = this.callerSeesAll) {
    const reader = seesAll ? undefined : this.caller;
    const ledger = runLedger(this, text);
    if (ledger) return ledger.result;
    const sql = new Tokens(text);
    if (sql.take("DESCRIBE HISTORY")) return { columns: ["version"], rows: [["0"]] };
    if (sql.take("DESCRIBE DETAIL")) return detail(this.table(sql.qualifiedName()));
    if (sql.take("DESCRIBE FUNCTION EXTENDED")) return describeFunction(this, sql);
    if (sql.take("SELECT 1")) return { columns: ["1"], rows: [["1"]] };
    if (sql.take("SELECT CURRENT_USER")) return { columns: ["caller"], rows: [[this.caller]] };
    if (sql.take("SELECT IS_ACCOUNT_GROUP_MEMBER ("))
      return { columns: ["member"], rows: [[String(isCaller(this, sql.string()))]] };
    if (sql.take("SHOW EFFECTIVE POLICIES ON")) return showPolicies(this, sql);
    if (sql.take("SHOW TABLES DROPPED IN")) return showDropped(this, sql);
    if (sql.take("SHOW GRANTS ON")) return showGrants(this, sql);
    if (sql.take("SELECT")) {
      if (!/information_schema|system\.access/.test(text)) return runQuery(this, text, reader);
      return runUsageQuery(this, text) ?? runSelect(this, sql);
    }
    if (sql.take("SHOW CREATE TABLE")) {
      return { columns: ["createtab_stmt"], rows: [[showCreate(this.table(sql.qualifiedName()), this)]] };
    }
    if (sql.take("SHOW TBLPROPERTIES")) {
      return { columns: ["key", "value"], rows: Object.entries(this.table(sql.qualifiedName()).properties) };
    }
    if (!sql.take("DESCRIBE TABLE EXTENDED")) return runDdl(this, sql, reader);
    const table = this.table(sql.qualifiedName());
    sql.expect("AS JSON");
    return { columns: ["json_metadata"], rows: [[describe(table, this)]] };
  }

  schemaInfo(name) {
    const { location } = name.includes(".") ? this.schema(name) : {};
    return [
      200,
      {
        name: name.split(".").at(-1),
        storage_root: location,
        custom_max_retention_hours: this.retention[name],
      },
    ];
  }

  functionInfo(name) {
    return [200, { full_name: name, routine_definition: shownSql(this, this.function(name), "API") }];
  }

  /** The answer of Unity Catalog's REST API for one table. */
  tableInfo(name) {
    if (this.hidden.has(name)) return [403, { error_code: "PERMISSION_DENIED", message: "No privilege." }];
    const table = this.tables.get(name);
    if (!table) return [404, { error_code: "TABLE_DOES_NOT_EXIST", message: "No such table." }];
    const table_constraints = table.keys.map(({ type, name, columns, rely, timeseries }) => ({
      [`${type.toLowerCase().replace(" ", "_")}_constraint`]: {
        name,
        child_columns: columns,
        rely,
        timeseries_columns: timeseries,
      },
    }));
    return [200, { full_name: name, table_constraints, view_definition: shownSql(this, table, "API") }];
  }
}
