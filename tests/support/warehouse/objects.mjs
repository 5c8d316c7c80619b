// Schemas, volumes, functions, views, masks and row filters in the fake warehouse.
import {
  handOver,
  newAccess,
  readPrincipal,
  readSecurable,
  requireAny,
  requireControl,
  shownSql,
} from "./access.mjs";
import { compile } from "./expressions.mjs";
import { select } from "./rows.mjs";
import { parseExpression, parseQuery } from "./syntax.mjs";
import { SqlError, Tokens } from "./tokens.mjs";
import { readType, writeType } from "./types.mjs";

const schemaOf = (name) => name.slice(0, name.lastIndexOf("."));
const comment = (sql) => (sql.take("COMMENT") ? sql.string() : undefined);

export function readPairs(sql) {
  return Object.fromEntries(sql.list(() => [sql.string(), sql.take("=") ? sql.string() : null]));
}

export function removeKeys(sql, from) {
  sql.take("IF EXISTS");
  for (const key of sql.list(() => sql.string())) delete from[key];
}

/** The rest of the statement. Whatever it names in full must exist. */
function readQuery(catalog, sql) {
  const text = sql.sql.slice(sql.all[sql.at].index);
  while (sql.next !== undefined) {
    if (sql.next === ";") sql.fail();
    if (!/^[`\p{L}_]/u.test(sql.next) || sql.all[sql.at + 2]?.[0] === "*") sql.at++;
    else {
      const name = sql.qualifiedName();
      if (name.split(".").length === 3) catalog[sql.sees("(") ? "function" : "table"](name);
    }
  }
  return text;
}

function viewColumns(catalog, query) {
  try {
    const { columns } = select(catalog, parseQuery(query));
    return columns.map(({ name, type }) => ({ name, type, nullable: true }));
  } catch (error) {
    if (!/^\[(PARSE_SYNTAX_ERROR|ROUTINE_NOT_FOUND)\]/.test(error.message)) throw error;
    return guessColumns(catalog, query);
  }
}

/** For SQL that is not imitated: each item's last word, and for a star the columns of the first table. */
function guessColumns(catalog, query) {
  const sql = new Tokens(query);
  sql.expect("SELECT");
  sql.take("DISTINCT");
  return sql
    .separated(() => sql.expression([",", "FROM"]))
    .flatMap((item) => {
      const names =
        item === "*" && sql.take("FROM")
          ? catalog.table(sql.qualifiedName()).columns.map(({ name }) => name)
          : [/(\w+)\W*$/.exec(item)[1]];
      return names.map((name) => ({ name, type: { name: "string" }, nullable: true }));
    });
}

export function createSchema(catalog, sql) {
  const name = sql.qualifiedName();
  if (catalog.schemas.has(name)) throw new SqlError("SCHEMA_ALREADY_EXISTS", name);
  const schema = catalog.addSchema(name);
  schema.comment = comment(sql);
  if (sql.take("MANAGED LOCATION")) schema.location = sql.string();
  sql.end();
}

export function createVolume(catalog, sql, isExternal) {
  const name = sql.qualifiedName();
  catalog.schema(schemaOf(name));
  if (catalog.volumes.has(name)) throw new SqlError("VOLUME_ALREADY_EXISTS", name);
  if (isExternal) sql.expect("LOCATION");
  const volume = { name, securable: "VOLUME", location: isExternal && sql.string(), comment: comment(sql) };
  sql.end();
  catalog.volumes.set(name, { ...volume, tags: {}, ...newAccess(catalog) });
}

/** Replacing one drops its grants, and makes the caller its owner. */
export function createFunction(catalog, sql, replace) {
  const name = sql.qualifiedName();
  catalog.schema(schemaOf(name));
  if (catalog.functions.has(name) && !replace) throw new SqlError("ROUTINE_ALREADY_EXISTS", name);
  if (catalog.functions.has(name)) requireControl(catalog, catalog.function(name));
  const parameter = () => ({
    name: sql.name(),
    type: sql.expression([",", "COMMENT", "DEFAULT"]),
    default: sql.take("DEFAULT") ? sql.expression([",", "COMMENT"]) : undefined,
    comment: comment(sql),
  });
  const parameters = sql.take("( )") ? [] : sql.list(parameter);
  const types = (list) => list.map(({ type }) => type.toUpperCase()).join();
  if (catalog.functions.has(name) && types(catalog.function(name).parameters) !== types(parameters))
    throw new SqlError("INVALID_PARAMETER_VALUE", `The parameters of ${name} cannot change.`);
  const stated = sql.take("RETURNS") ? sql.expression(["COMMENT", "RETURN"]) : undefined;
  const head = { name, parameters, comment: comment(sql) };
  sql.expect("RETURN");
  const body = readQuery(catalog, sql);
  const returns = stated ?? typeOfBody(catalog, parameters, body);
  catalog.functions.set(name, { ...head, returns, body, ...newAccess(catalog) });
}

function typeOfBody(catalog, parameters, body) {
  const columns = parameters.map(({ name, type }) => ({ name, type: readType(new Tokens(type)) }));
  return writeType(compile(parseExpression(body), { catalog, columns }).type);
}

export function describeFunction(catalog, sql) {
  const found = catalog.function(sql.qualifiedName());
  const inputs = found.parameters.map(
    ({ name, type, default: value }) =>
      `${name} ${type.replace(/^STRING$/, "$& COLLATE UTF8_BINARY")}${value ? ` DEFAULT ${value}` : ""}`,
  );
  const lines = [
    ["Function:", found.name],
    ["Type:", "SCALAR"],
    ...(inputs.length > 0 ? inputs : ["()"]).map((input, at) => [at === 0 ? "Input:" : "", input]),
    ["Returns:", found.returns],
    ["Configs:", "spark.sql.ansi.enabled=true"],
    ["", "spark.sql.session.timeZone=Etc/UTC"],
    ["Owner:", found.owner],
    ["Body:", shownSql(catalog, found, "DESCRIBE")],
  ];
  return {
    columns: ["function_desc"],
    rows: lines.flatMap(([heading, value]) => (value ? [[heading.padEnd(15) + value]] : [])),
  };
}

/** A new query wipes the columns' comments and, as the worse of two possibilities, their tags. */
export function setQuery(catalog, view, sql) {
  const query = readQuery(catalog, sql);
  Object.assign(view, { query, columns: viewColumns(catalog, query) });
}

export function readPolicy(catalog, sql) {
  const policy = { function: catalog.function(sql.qualifiedName()).name, columns: [] };
  if (sql.take("USING COLUMNS") || sql.take("ON"))
    policy.columns = sql.take("( )") ? [] : sql.list(() => sql.expression([","]).replace(/^`|`$/g, ""));
  return policy;
}

export function refuseCheckWithPolicy({ properties, columns, filter }) {
  const hasCheck = Object.keys(properties).some((key) => key.startsWith("delta.constraints."));
  if (hasCheck && (filter || columns.some(({ mask }) => mask)))
    throw new SqlError("COLUMN_MASKS_FEATURE_NOT_SUPPORTED.CHECK_CONSTRAINT", "A table cannot have both.");
}

export function refuseIfInPolicy({ columns, filter }, field) {
  const used = [filter, ...columns.map(({ mask }) => mask)].flatMap((policy) => policy?.columns ?? []);
  if (field.mask || (columns.includes(field) && used.includes(field.name)))
    throw new SqlError("COLUMN_USED_BY_POLICY", `A mask or row filter uses ${field.name}.`);
}

export function alterObject(catalog, sql) {
  const object = readSecurable(catalog, sql);
  requireControl(catalog, object);
  if (["AS", "SET TBLPROPERTIES", "UNSET TBLPROPERTIES"].some((clause) => sql.sees(clause)))
    requireAny(catalog, object);
  if (sql.take("OWNER TO")) handOver(catalog, object, readPrincipal(sql));
  else if (object.tags && sql.take("SET TAGS")) Object.assign(object.tags, readPairs(sql));
  else if (object.tags && sql.take("UNSET TAGS")) removeKeys(sql, object.tags);
  else if (object.query && sql.take("SET TBLPROPERTIES")) Object.assign(object.properties, readPairs(sql));
  else if (object.query && sql.take("UNSET TBLPROPERTIES")) removeKeys(sql, object.properties);
  else if (object.query && sql.take("AS")) setQuery(catalog, object, sql);
  sql.end();
}

export function commentOnColumn(catalog, sql) {
  const path = sql.path();
  const column = catalog.table(path.slice(0, 3).join(".")).columns.find(({ name }) => name === path[3]);
  if (!column) throw new SqlError("UNRESOLVED_COLUMN.WITH_SUGGESTION", path[3]);
  sql.expect("IS");
  column.comment = sql.string();
}
