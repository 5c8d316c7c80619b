// Dropping and undropping in the fake warehouse. Nothing but a schema's contents stands in the way of a drop.
import { requireControl } from "./access.mjs";
import { SqlError } from "./tokens.mjs";

const liesIn = (schema) => (name) => `${name}.`.startsWith(`${schema}.`);

/** It takes along other tables' keys to it. An undrop is taken to lose all that it is not known to keep. */
export function dropRelation(catalog, sql, isView) {
  const table = catalog.table(sql.qualifiedName());
  sql.end();
  if (isView !== (table.type === "VIEW")) throw new SqlError("WRONG_COMMAND_FOR_OBJECT_TYPE", table.name);
  requireControl(catalog, table);
  catalog.tables.delete(table.name);
  for (const child of catalog.tables.values())
    child.keys &&= child.keys.filter(({ parent }) => parent !== table.name);
  const [top, schema] = table.name.split(".");
  if (isView || (catalog.retention[`${top}.${schema}`] ?? catalog.retention[top]) === 0) return;
  const columns = table.columns.map(({ mask: _mask, tags: _tags, ...column }) => column);
  catalog.dropped.push({ ...table, columns, keys: [], tags: {}, filter: undefined });
}

export function undrop(catalog, sql) {
  const name = sql.qualifiedName();
  const at = catalog.dropped.findLastIndex((table) => table.name === name);
  if (at < 0 || catalog.tables.has(name)) throw new SqlError("TABLE_CANNOT_BE_UNDROPPED", name);
  catalog.tables.set(name, ...catalog.dropped.splice(at, 1));
}

export function showDropped(catalog, sql) {
  const names = catalog.dropped.map(({ name }) => name).filter(liesIn(sql.qualifiedName()));
  return { columns: ["catalogName", "schemaName", "tableName"], rows: names.map((name) => name.split(".")) };
}

export function dropSchema(catalog, sql) {
  const mayLack = sql.take("IF EXISTS");
  const name = sql.qualifiedName();
  if (!mayLack) requireControl(catalog, catalog.schema(name));
  const holders = [catalog.tables, catalog.functions, catalog.volumes];
  if (!sql.take("CASCADE") && holders.some((objects) => [...objects.keys()].some(liesIn(name))))
    throw new SqlError("SCHEMA_NOT_EMPTY", name);
  for (const objects of [catalog.schemas, ...holders])
    for (const key of [...objects.keys()].filter(liesIn(name))) objects.delete(key);
  catalog.dropped = catalog.dropped.filter((table) => !liesIn(name)(table.name));
}

export function dropFunction(catalog, sql) {
  const mayLack = sql.take("IF EXISTS");
  const name = sql.qualifiedName();
  if (!mayLack || catalog.functions.has(name)) requireControl(catalog, catalog.function(name));
  catalog.functions.delete(name);
}
