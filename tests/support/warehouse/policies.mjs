// Policies that hang on tags, in the fake warehouse. Their list is kept in the words of the REST API.
import { holds, isCaller, readPrincipal } from "./access.mjs";
import { parseExpression } from "./syntax.mjs";
import { SqlError } from "./tokens.mjs";

function readPlace(sql) {
  const type = ["CATALOG", "SCHEMA", "TABLE"].find((word) => sql.take(word)) ?? sql.fail();
  return [type, sql.qualifiedName()];
}

export function createPolicy(catalog, sql) {
  const name = sql.name();
  sql.expect("ON");
  const [on_securable_type, on_securable_fullname] = readPlace(sql);
  const kind = ["ROW FILTER", "COLUMN MASK"].find((phrase) => sql.take(phrase)) ?? sql.fail();
  const call = { function_name: catalog.function(sql.qualifiedName()).name };
  const principals = (word) => (sql.take(word) ? sql.separated(() => readPrincipal(sql)) : undefined);
  const policy = {
    ...{ name, on_securable_type, on_securable_fullname, for_securable_type: "TABLE" },
    policy_type: `POLICY_TYPE_${kind.replace(" ", "_")}`,
    [kind.replace(" ", "_").toLowerCase()]: call,
    to_principals: principals("TO"),
    except_principals: principals("EXCEPT"),
  };
  sql.expect("FOR TABLES");
  if (sql.take("WHEN")) policy.when_condition = sql.expression(["MATCH", "USING"]);
  if (sql.take("MATCH COLUMNS"))
    policy.match_columns = sql.separated(() => ({
      condition: sql.expression(["AS"]),
      alias: sql.take("AS") && sql.name(),
    }));
  if (sql.take("ON COLUMN")) call.on_column = sql.name();
  if (sql.take("USING COLUMNS")) call.using = sql.list(() => ({ alias: sql.name() }));
  sql.end();
  catalog.policies.push(policy);
}

export function dropPolicy(catalog, sql) {
  const name = sql.name();
  sql.expect("ON");
  const [, place] = readPlace(sql);
  const at = catalog.policies.findIndex((each) => each.name === name && each.on_securable_fullname === place);
  if (at < 0) throw new SqlError("POLICY_NOT_FOUND", name);
  catalog.policies.splice(at, 1);
}

const policiesOn = (catalog, name) =>
  catalog.policies.filter((policy) => `${name}.`.startsWith(`${policy.on_securable_fullname}.`));

function meets(node, tags) {
  if (!node.call) return node.value;
  const [a, b] = node.args.map((arg) => meets(arg, tags));
  const results = { and: a && b, or: a || b, not: !a, hastag: a in tags, hastagvalue: tags[a] === b };
  return results[node.call.replaceAll("_", "")] ?? true;
}

export const isIn = (catalog, reader, principal) =>
  reader === catalog.caller ? isCaller(catalog, principal) : [reader, "account users"].includes(principal);

/** `{ filter, masks }` for this reader: the table's own and the policies'. `masks` goes by the columns' places. */
export function guardsFor(catalog, table, reader) {
  const guards = { filter: table.filter, masks: table.columns.map(({ mask }) => mask) };
  const [top, schema] = table.name.split(".");
  const tags = { ...catalog.tags[top], ...catalog.schemas.get(`${top}.${schema}`)?.tags, ...table.tags };
  const hasReader = (principals = []) => principals.some((each) => isIn(catalog, reader, each));
  const put = (holder, key, guard, errorClass) => {
    if (holder[key] && holder[key].function !== guard.function) throw new SqlError(errorClass, table.name);
    holder[key] = guard;
  };
  for (const policy of policiesOn(catalog, table.name)) {
    const call = policy.column_mask ?? policy.row_filter;
    if (!call || !hasReader(policy.to_principals) || hasReader(policy.except_principals)) continue;
    const matched = Object.fromEntries(
      (policy.match_columns ?? []).map(({ alias, condition }) => [
        alias,
        table.columns.filter((column) => meets(parseExpression(condition), column.tags ?? {})),
      ]),
    );
    if (Object.values(matched).some(({ length }) => length === 0)) continue;
    if (!meets(parseExpression(policy.when_condition ?? "TRUE"), tags)) continue;
    const columns = (call.using ?? []).map(({ alias }) => {
      if (matched[alias].length > 1) throw new SqlError("UC_ABAC_AMBIGUOUS_COLUMN_MATCH", table.name);
      return matched[alias][0].name;
    });
    const guard = { function: call.function_name, columns };
    if (policy.row_filter) put(guards, "filter", guard, "UC_ABAC_MULTIPLE_ROW_FILTERS");
    for (const column of matched[call.on_column] ?? [])
      put(guards.masks, table.columns.indexOf(column), guard, "UC_ABAC_MULTIPLE_MASKS");
  }
  return guards;
}

/** A tag that a policy asks for is a governed one, and keeps its column from being dropped. */
export function refuseIfGoverned(catalog, { name, tags = {} }) {
  const conditions = JSON.stringify(catalog.policies.map(({ match_columns }) => match_columns));
  if (Object.keys(tags).some((key) => conditions.includes(`('${key}'`)))
    throw new SqlError("CANNOT_DROP_TAGGED_COLUMN", name);
}

function visiblePolicies(catalog, type, name) {
  const object = catalog[type === "CATALOG" ? "top" : type.toLowerCase()](name);
  if (!holds(catalog, object, "MANAGE", "READ METADATA"))
    throw new SqlError("PERMISSION_DENIED", `User does not have READ METADATA on ${name}.`);
  return policiesOn(catalog, name);
}

export function showPolicies(catalog, sql) {
  return {
    columns: ["Policy Name", "Policy Type", "Catalog", "Schema", "Table", "Comment"],
    rows: visiblePolicies(catalog, ...readPlace(sql)).map(({ name, policy_type, on_securable_fullname }) => {
      const [top, schema = null, table = null] = on_securable_fullname.split(".");
      return [name, policy_type.replace("POLICY_TYPE_", ""), top, schema, table, null];
    }),
  };
}

/** One to a page, after an empty page. */
export function listPolicies(catalog, type, name, query) {
  try {
    const all = visiblePolicies(catalog, type, name).filter(
      (policy) => query.get("include_inherited") === "true" || policy.on_securable_fullname === name,
    );
    const at = Number(query.get("page_token") ?? -1);
    return [200, { policies: all[at] && [all[at]], next_page_token: all[at + 1] && String(at + 1) }];
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    return [403, { error_code: "PERMISSION_DENIED", message: error.message }];
  }
}
