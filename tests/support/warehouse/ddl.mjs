// The fake warehouse's DDL. It refuses what a repeated or misordered statement would trip over.
import { changeGrants, handOver, newAccess, readPrincipal, readSecurable, requireAny } from "./access.mjs";
import { dropFunction, dropRelation, dropSchema, undrop } from "./drops.mjs";
import {
  alterObject,
  commentOnColumn,
  createFunction,
  createSchema,
  createVolume,
  readPairs,
  readPolicy,
  refuseCheckWithPolicy,
  refuseIfInPolicy,
  removeKeys,
  setQuery,
} from "./objects.mjs";
import { createPolicy, dropPolicy, refuseIfGoverned } from "./policies.mjs";
import { insert, requireFit, update } from "./rows.mjs";
import { SqlError } from "./tokens.mjs";
import { newId, readField, readType, widened, writeType } from "./types.mjs";

const same = (a, b) => a.toLowerCase() === b.toLowerCase();
const schemaOf = (name) => name.slice(0, name.lastIndexOf("."));

/** The fields among which the last step of `path` lives. */
function siblings(table, path) {
  let type = { fields: table.columns };
  for (const step of path.slice(0, -1)) {
    type = type?.fields ? type.fields.find(({ name }) => same(name, step))?.type : type?.[`${step}_type`];
  }
  if (!type) throw new SqlError("FIELD_NOT_FOUND", `No field ${path.join(".")}.`);
  return type.fields ?? [];
}

function findField(table, path) {
  const field = siblings(table, path).find(({ name }) => same(name, path.at(-1)));
  if (!field) throw new SqlError("UNRESOLVED_COLUMN", `No column ${path.join(".")} in ${table.name}.`);
  return field;
}

function needMapping(table, errorClass) {
  if (!["name", "id"].includes(table.properties["delta.columnMapping.mode"])) {
    throw new SqlError(errorClass, "Column mapping is off.");
  }
}

function addConstraint(catalog, table, sql) {
  const given = sql.take("CONSTRAINT") ? sql.name().toLowerCase() : undefined;
  if (sql.take("CHECK")) {
    table.properties[`delta.constraints.${given}`] = sql.bracketed();
    return;
  }
  const type = ["PRIMARY KEY", "FOREIGN KEY", "UNIQUE"].find((phrase) => sql.take(phrase)) ?? sql.fail();
  const key = { type, timeseries: [] };
  key.columns = sql.list(() => {
    const name = sql.name();
    if (sql.take("TIMESERIES")) key.timeseries.push(name);
    return name;
  });
  const own = table.name.split(".")[2];
  if (sql.take("REFERENCES")) {
    key.parent = sql.qualifiedName();
    const parent = key.parent === table.name ? table : catalog.table(key.parent);
    key.parentColumns = sql.sees("(")
      ? sql.list()
      : parent.keys.find((k) => k.type === "PRIMARY KEY")?.columns;
    const sorted = (names = []) => names.toSorted().join();
    key.parentKey = parent.keys.find(
      (k) => !k.parent && sorted(k.columns) === sorted(key.parentColumns),
    )?.name;
    if (!key.parentKey) throw new SqlError("INVALID_PARAMETER_VALUE", `${key.parent} has no such key.`);
    const types = (of, names) => names.map((name) => writeType(findField(of, [name]).type)).join();
    if (types(table, key.columns) !== types(parent, key.parentColumns))
      throw new SqlError("INVALID_PARAMETER_VALUE", `The key of ${key.parent} has other types.`);
  }
  key.name = given ?? (key.parent ? `${own}_${key.parent.split(".")[2]}_fk` : `${own}_pk`);
  key.matchFull = sql.take("MATCH FULL");
  key.rely = sql.take("RELY");
  const neighbours = [table, ...catalog.tables.values()].filter(
    (t) => schemaOf(t.name) === schemaOf(table.name),
  );
  if (neighbours.some(({ keys }) => keys.some(({ name }) => name === key.name))) {
    throw new SqlError("CONSTRAINT_ALREADY_EXISTS_IN_SCHEMA", `${key.name} exists.`);
  }
  for (const name of key.columns) {
    const column = table.columns.find((c) => c.name === name);
    if (!column) throw new SqlError("UNRESOLVED_COLUMN", `No column ${name} in exactly this case.`);
    if (type === "PRIMARY KEY") column.nullable = false;
  }
  table.keys.push(key);
}

function dropKey(catalog, table, matches) {
  const key = table.keys.find(matches);
  const refers = ({ parent, parentKey }) => parent === table.name && parentKey === key.name;
  if (key && [...catalog.tables.values()].some(({ keys }) => keys.some(refers))) {
    throw new SqlError("INVALID_PARAMETER_VALUE", `${key.name} has child constraints.`);
  }
  table.keys = table.keys.filter((other) => other !== key);
}

function cluster(table, sql) {
  delete table.properties.clusterByAuto;
  if (sql.take("AUTO")) table.properties.clusterByAuto = "true";
  else table.clustering = sql.take("NONE") ? [] : sql.list(() => sql.path().join("."));
}

function readColumn(catalog, sql, name) {
  const field = readField(sql, name);
  return sql.take("MASK") ? { ...field, mask: readPolicy(catalog, sql) } : field;
}

function addColumn(catalog, table, sql) {
  const path = sql.path();
  const fields = siblings(table, path);
  const field = readColumn(catalog, sql, path.at(-1));
  if (fields.some(({ name }) => same(name, field.name))) {
    throw new SqlError("FIELD_ALREADY_EXISTS", `${path.join(".")} exists.`);
  }
  let at = sql.take("FIRST") ? 0 : fields.length;
  if (sql.take("AFTER")) at = fields.indexOf(findField(table, path.with(-1, sql.name()))) + 1;
  fields.splice(at, 0, field);
}

function dropNotNull(table, field) {
  if (table.keys.some(({ type, columns }) => type === "PRIMARY KEY" && columns.includes(field.name)))
    throw new SqlError("PRIMARY_KEY_COLUMN_NULLABLE", `${field.name} is in the primary key.`);
  field.nullable = true;
}

/** They end the statement, so it has one column. */
function readTags(sql) {
  const tags = readPairs(sql);
  sql.end();
  for (const [key, value] of Object.entries(tags)) {
    const isSystem = /^(system|class|sap|ai)\./.test(key);
    if ((key.includes(".") && !isSystem) || /^ | $/.test(value))
      throw new SqlError("INVALID_PARAMETER_VALUE", `The tag ${key} is not valid.`);
  }
  return tags;
}

function alterColumn(catalog, table, sql) {
  const field = findField(table, sql.path());
  if (sql.take("COMMENT")) field.comment = sql.string();
  else if (sql.take("TYPE")) field.type = widened(table, field.type, readType(sql));
  else if (sql.take("SET NOT NULL")) field.nullable = false;
  else if (sql.take("DROP NOT NULL")) dropNotNull(table, field);
  else if (sql.take("SET MASK")) field.mask = readPolicy(catalog, sql);
  else if (sql.take("DROP MASK")) delete field.mask;
  else if (sql.take("SET DEFAULT")) field.default = sql.expression();
  else if (sql.take("DROP DEFAULT")) delete field.default;
  else if (sql.take("SET TAGS")) field.tags = { ...field.tags, ...readTags(sql) };
  else if (sql.take("UNSET TAGS")) removeKeys(sql, field.tags ?? {});
  else sql.fail();
}

function dropColumn(catalog, table, sql) {
  needMapping(table, "DELTA_UNSUPPORTED_DROP_COLUMN");
  const path = sql.path();
  const fields = siblings(table, path);
  refuseIfInPolicy(table, findField(table, path));
  refuseIfGoverned(catalog, findField(table, path));
  fields.splice(fields.indexOf(findField(table, path)), 1);
  if (path.length === 1) table.keys = table.keys.filter(({ columns }) => !columns.includes(path[0]));
}

function renameColumn(table, sql) {
  needMapping(table, "DELTA_UNSUPPORTED_RENAME_COLUMN");
  const path = sql.path();
  const field = findField(table, path);
  const former = field.name;
  refuseIfInPolicy(table, field);
  sql.expect("TO");
  const name = sql.name();
  if (siblings(table, path).some((other) => other !== field && same(other.name, name)))
    throw new SqlError("FIELD_ALREADY_EXISTS", `${name} exists.`);
  field.name = name;
  if (!table.columns.includes(field)) return;
  table.keys = table.keys.filter(({ columns }) => !columns.includes(former));
  for (const layout of ["clustering", "partitions"]) {
    table[layout] = table[layout].map((name) => (name === former ? field.name : name));
  }
}

function alter(catalog, table, sql) {
  if (sql.take("ADD COLUMNS") || sql.take("ADD COLUMN")) {
    if (sql.sees("(")) sql.list(() => addColumn(catalog, table, sql));
    else addColumn(catalog, table, sql);
  } else if (sql.take("DROP COLUMNS") || sql.take("DROP COLUMN")) {
    if (sql.sees("(")) sql.list(() => dropColumn(catalog, table, sql));
    else dropColumn(catalog, table, sql);
  } else if (sql.take("DROP PRIMARY KEY")) {
    sql.take("IF EXISTS");
    dropKey(catalog, table, ({ type }) => type === "PRIMARY KEY");
  } else if (sql.take("DROP CONSTRAINT")) {
    sql.take("IF EXISTS");
    const name = sql.name();
    delete table.properties[`delta.constraints.${name.toLowerCase()}`];
    dropKey(catalog, table, (key) => key.name === name);
  } else if (sql.take("ADD")) addConstraint(catalog, table, sql);
  else if (sql.take("ALTER COLUMN")) sql.separated(() => alterColumn(catalog, table, sql));
  else if (sql.take("RENAME COLUMN")) renameColumn(table, sql);
  else if (sql.take("RENAME TO")) table.name = sql.qualifiedName();
  else if (sql.take("SET TBLPROPERTIES")) Object.assign(table.properties, readPairs(sql));
  else if (sql.take("UNSET TBLPROPERTIES")) removeKeys(sql, table.properties);
  else if (sql.take("SET TAGS")) table.tags = { ...table.tags, ...readTags(sql) };
  else if (sql.take("UNSET TAGS")) removeKeys(sql, table.tags);
  else if (sql.take("CLUSTER BY")) cluster(table, sql);
  else if (sql.take("REPLACE PARTITIONED BY WITH CLUSTER BY"))
    cluster(Object.assign(table, { partitions: [] }), sql);
  else if (sql.take("SET ROW FILTER")) table.filter = readPolicy(catalog, sql);
  else if (sql.take("DROP ROW FILTER")) delete table.filter;
  else if (sql.take("OWNER TO") || sql.take("SET OWNER TO")) handOver(catalog, table, readPrincipal(sql));
  else sql.fail();
}

function create(catalog, sql) {
  const kinds = {
    TABLE: "MANAGED",
    "EXTERNAL TABLE": "EXTERNAL",
    "STREAMING TABLE": "STREAMING_TABLE",
    VIEW: "VIEW",
    "MATERIALIZED VIEW": "MATERIALIZED_VIEW",
  };
  const type = kinds[Object.keys(kinds).find((phrase) => sql.take(phrase)) ?? sql.fail()];
  const name = sql.qualifiedName();
  if (!catalog.schemas.has(schemaOf(name))) throw new SqlError("SCHEMA_NOT_FOUND", schemaOf(name));
  if (catalog.tables.has(name)) throw new SqlError("TABLE_OR_VIEW_ALREADY_EXISTS", name);
  const table = {
    id: newId(),
    name,
    type,
    size: 0,
    cells: {},
    columns: [],
    keys: [],
    properties: {},
    tags: {},
    partitions: [],
    clustering: [],
    ...newAccess(catalog),
  };
  if (sql.sees("("))
    sql.list(() => {
      const isKey = ["CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY"].some((phrase) => sql.sees(phrase));
      if (isKey) addConstraint(catalog, table, sql);
      else table.columns.push(readColumn(catalog, sql));
    });
  while (sql.next !== undefined) {
    if (sql.take("COMMENT")) table.comment = sql.string();
    else if (sql.take("TBLPROPERTIES")) Object.assign(table.properties, readPairs(sql));
    else if (sql.take("PARTITIONED BY")) table.partitions = sql.list();
    else if (sql.take("CLUSTER BY")) cluster(table, sql);
    else if (sql.take("LOCATION")) Object.assign(table, { type: "EXTERNAL", location: sql.string() });
    else if (sql.take("WITH ROW FILTER")) table.filter = readPolicy(catalog, sql);
    else if (sql.take("AS")) setQuery(catalog, table, sql);
    else sql.expect("USING DELTA");
  }
  const types = JSON.stringify(table.columns.map((column) => column.type));
  if (types.includes('"timestamp_ntz"')) table.properties["delta.feature.timestampNtz"] = "supported";
  if (types.includes('"variant"')) table.properties["delta.feature.variantType"] = "supported";
  if (table.columns.some(({ generation }) => generation)) {
    const identity = table.columns.some(({ generation }) => generation?.includes("AS IDENTITY"));
    table.properties[`delta.feature.${identity ? "identityColumns" : "generatedColumns"}`] = "supported";
  }
  catalog.tables.set(name, table);
}

/** What will do in place of ownership. Whether MANAGE lets one rename a column is not known, so it does not. */
function privilegesFor(sql) {
  const words = sql.all
    .slice(sql.at)
    .map(([word]) => word)
    .join(" ");
  if (words.startsWith("RENAME COLUMN")) return [];
  const modifies = /^((ADD|DROP|ALTER) COLUMN|(UN)?SET TBLPROPERTIES)/.test(words);
  return modifies && !/ (SET|UNSET|DROP) (MASK|TAGS)\b/.test(words) ? ["MODIFY"] : ["MANAGE"];
}

/** Runs one statement, wholly or not at all. */
export function runDdl(catalog, sql, reader) {
  if (sql.take("CREATE POLICY")) return createPolicy(catalog, sql);
  if (sql.take("DROP POLICY")) return dropPolicy(catalog, sql);
  if (sql.take("DROP SCHEMA")) return dropSchema(catalog, sql);
  if (sql.take("CREATE VOLUME")) return createVolume(catalog, sql, false);
  if (sql.take("CREATE EXTERNAL VOLUME")) return createVolume(catalog, sql, true);
  if (sql.take("CREATE SCHEMA")) return createSchema(catalog, sql);
  if (sql.take("CREATE FUNCTION")) return createFunction(catalog, sql, false);
  if (sql.take("CREATE OR REPLACE FUNCTION")) return createFunction(catalog, sql, true);
  if (sql.take("DROP FUNCTION")) return dropFunction(catalog, sql);
  if (sql.take("GRANT")) return changeGrants(catalog, sql, true);
  if (sql.take("REVOKE")) return changeGrants(catalog, sql, false);
  if (sql.take("COMMENT ON COLUMN")) return commentOnColumn(catalog, sql);
  if (
    ["CATALOG", "SCHEMA", "VOLUME"].some((kind) => sql.sees(`COMMENT ON ${kind}`)) &&
    sql.take("COMMENT ON")
  ) {
    const container = readSecurable(catalog, sql);
    sql.expect("IS");
    container.comment = sql.string();
    return;
  }
  if (
    ["CATALOG", "SCHEMA", "VOLUME", "FUNCTION", "VIEW"].some((kind) => sql.sees(`ALTER ${kind}`)) &&
    sql.take("ALTER")
  )
    return alterObject(catalog, sql);
  if (sql.take("CREATE")) return create(catalog, sql);
  if (sql.take("DROP TABLE")) return dropRelation(catalog, sql, false);
  if (sql.take("DROP VIEW")) return dropRelation(catalog, sql, true);
  if (sql.take("UNDROP TABLE")) return undrop(catalog, sql);
  if (sql.take("INSERT INTO")) return insert(catalog, sql);
  if (sql.take("UPDATE")) return update(catalog, sql, reader);
  if (sql.take("MERGE INTO")) return update(catalog, sql, reader);
  const verbs = ["COMMENT ON TABLE", "ALTER TABLE", "ALTER STREAMING TABLE", "ALTER MATERIALIZED VIEW"];
  const verb = verbs.find((phrase) => sql.take(phrase)) ?? sql.fail();
  const name = sql.qualifiedName();
  const table = structuredClone(catalog.table(name));
  requireAny(catalog, table, ...privilegesFor(sql));
  if (verb.startsWith("ALTER") && (table.type === "MATERIALIZED_VIEW") !== verb.endsWith("VIEW"))
    throw new SqlError("WRONG_COMMAND_FOR_OBJECT_TYPE", name);
  if (verb === "COMMENT ON TABLE") {
    sql.expect("IS");
    table.comment = sql.take("NULL") ? "" : sql.string();
  } else alter(catalog, table, sql);
  sql.end();
  refuseCheckWithPolicy(table);
  requireFit(catalog, table, "DELTA_NEW_CHECK_CONSTRAINT_VIOLATION");
  if (table.name !== name && catalog.tables.has(table.name))
    throw new SqlError("TABLE_OR_VIEW_ALREADY_EXISTS", table.name);
  catalog.tables.delete(name);
  catalog.tables.set(table.name, table);
  // A key that went with its column takes along those that refer to it.
  if (sql.sql.includes(" RENAME COLUMN ")) {
    const isLeft = ({ parent, parentKey }) =>
      parent !== name || table.keys.some((key) => key.name === parentKey);
    for (const child of catalog.tables.values()) child.keys = child.keys.filter(isLeft);
  }
  if (table.name === name) return;
  for (const key of [...catalog.tables.values()].flatMap(({ keys }) => keys)) {
    if (key.parent === name) key.parent = table.name;
  }
}
