// Owners and grants in the fake warehouse, with the traps of Unity Catalog.
import { SqlError } from "./tokens.mjs";

const NOT_IN_ALL = ["MANAGE", "READ METADATA"];
const REFUSED = ["CREATE VIEW", "BROWSE"];

/** Emails come back in lower case. */
export const readPrincipal = (sql) => sql.name().replace(/.*@.*/, (email) => email.toLowerCase());

export const newAccess = (catalog) => ({ owner: catalog.caller, grants: [], created: catalog.now() });

export const isCaller = (catalog, principal) =>
  principal === catalog.caller || principal === "account users" || catalog.groups.includes(principal);

/** The object and its parents, each with the word for its type. */
export function lineage(catalog, object) {
  const [name, own] = object.name.split(".");
  const top = ["CATALOG", catalog.top(name)];
  if (!own) return [top];
  const schema = catalog.schema(`${name}.${own}`);
  const type = object.securable ?? (object.body ? "FUNCTION" : "TABLE");
  return [...(object === schema ? [] : [[type, object]]), ["SCHEMA", schema], top];
}

const isAdmin = (catalog) => isCaller(catalog, catalog.admin ?? catalog.owner);

/** Owning a parent lets one manage an object, and neither read nor write it. Nor does MANAGE. */
export function holds(catalog, object, ...privileges) {
  const manages = privileges.includes("MANAGE");
  const isAmong = (what) =>
    privileges.includes(what) ||
    (what === "ALL PRIVILEGES" && privileges.some((each) => !NOT_IN_ALL.includes(each)));
  const gives = ([who, what]) => isCaller(catalog, who) && isAmong(what);
  return (
    isCaller(catalog, object.owner) ||
    (manages && isAdmin(catalog)) ||
    lineage(catalog, object).some(
      ([, { owner, grants }]) => (manages && isCaller(catalog, owner)) || grants.some(gives),
    )
  );
}

/** Any one of these will do. Without any, only ownership does. */
export function requireAny(catalog, object, ...privileges) {
  if (!holds(catalog, object, ...privileges))
    throw new SqlError(
      "PERMISSION_DENIED",
      `User does not have ${privileges[0] ?? "ownership"} on ${object.name}.`,
    );
}

export const requireControl = (catalog, object) => requireAny(catalog, object, "MANAGE");

export function handOver(catalog, object, owner) {
  if ((object.body || object.query) && !isCaller(catalog, owner) && !isAdmin(catalog))
    throw new SqlError("PERMISSION_DENIED", `Only a metastore admin can hand ${object.name} to ${owner}.`);
  object.owner = owner;
}

/** `information_schema` shows SQL only to its owner. What `DESCRIBE` and the `API` show to others is not known. */
export const shownSql = (catalog, object, source) =>
  isCaller(catalog, object.owner) || catalog.showsSqlIn.includes(source)
    ? (object.body ?? object.query)
    : undefined;

export function readSecurable(catalog, sql) {
  if (sql.take("CATALOG")) return catalog.top(sql.qualifiedName());
  if (sql.take("VOLUME")) return catalog.volume(sql.qualifiedName());
  if (sql.take("SCHEMA")) return catalog.schema(sql.qualifiedName());
  if (sql.take("FUNCTION")) return catalog.function(sql.qualifiedName());
  if (!sql.take("VIEW")) sql.expect("TABLE");
  return catalog.table(sql.qualifiedName());
}

export function changeGrants(catalog, sql, granting) {
  const privileges = sql.separated(() => sql.expression([",", "ON"]));
  sql.expect("ON");
  const object = readSecurable(catalog, sql);
  sql.expect(granting ? "TO" : "FROM");
  const principal = readPrincipal(sql);
  sql.end();
  requireControl(catalog, object);
  if (object.name.includes(".") && privileges.some((privilege) => REFUSED.includes(privilege)))
    throw new SqlError("INVALID_PARAMETER_VALUE", "That privilege does not apply here.");
  const takesAll = !granting && privileges.includes("ALL PRIVILEGES");
  const goes = ([who, what]) =>
    who === principal && (privileges.includes(what) || (takesAll && !NOT_IN_ALL.includes(what)));
  object.grants = object.grants.filter((grant) => !goes(grant));
  if (granting) object.grants.push(...privileges.map((privilege) => [principal, privilege]));
}

/** `[principal, privilege, type, name]`, inherited ones too. Without `all`, only the caller's own. */
export function grantRows(catalog, object, all) {
  return lineage(catalog, object)
    .flatMap(([type, { name, grants }]) => grants.map((grant) => [...grant, type, name]))
    .filter(([who]) => all || isCaller(catalog, who));
}

export function showGrants(catalog, sql) {
  const object = readSecurable(catalog, sql);
  requireAny(catalog, object, ...NOT_IN_ALL);
  return {
    columns: ["Principal", "ActionType", "ObjectType", "ObjectKey"],
    rows: grantRows(catalog, object, true),
  };
}
