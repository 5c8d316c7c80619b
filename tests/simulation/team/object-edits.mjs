// Edits to whole objects and to who may read them, in the form that column-edits.mjs describes.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the product's variables
import { BODIES, PROPERTIES, READERS, silver } from "./estate.mjs";
import { nameOf, wordIn } from "./files.mjs";

const TABLES = ["hubs", "trips", "people"];
const SECRETS = { people: ["ssn", "phone"] };
const GRANTED = ["people", "people", "hubs", "contacts", "directory", "report", "silver", "gold"];

export function consentToExposure(object, name, serial) {
  const names = object.accept?.["data-exposed"] ?? [];
  object.accept = { ...object.accept, "data-exposed": [...names, name] };
  object.$accepts = { ...object.$accepts, [name]: serial() };
}

function relocate({ files, table }, place) {
  const from = nameOf(table);
  const to = nameOf({ ...table, ...place });
  if (files.tables.some((other) => nameOf(other) === to)) return false;
  Object.assign(table, place, { renamed_from: from });
  for (const view of files.views.filter(({ query }) => query))
    view.query = view.query.replace(wordIn(from), to).replace(`'${from}'`, `'${to}'`);
  for (const key of files.tables.flatMap(({ foreign_keys = [] }) => foreign_keys))
    if (key.references === from) key.references = to;
}

export const TABLE_EDITS = {
  "rename a table": {
    with: { table: TABLES, to: ["depots", "sites", "bases"] },
    make: (at, { to }) => relocate(at, { name: to }),
  },
  "add a table": {
    with: { table: ["hubs"] },
    make({ files, table, serial }) {
      const [{ type }] = table.columns;
      files.tables.push({
        $id: `stops#${serial()}`,
        schema: "${gold}",
        name: "stops",
        use: ["audited"],
        properties: { ...PROPERTIES },
        columns: [{ $id: "hub_id", name: "hub_id", type }],
        foreign_keys: table.primary_key && [{ columns: ["hub_id"], references: nameOf(table) }],
      });
    },
  },
  describe: {
    with: { object: [...TABLES, "contacts", "silver"] },
    make: ({ object, serial }) =>
      Object.assign(object, { comment: `Note ${serial()}`, tags: { tier: `t${serial()}` } }),
  },
  "set a property": {
    with: { table: TABLES },
    make: ({ table, serial }) => Object.assign(table.properties, { "team.release": `r${serial()}` }),
  },
  "toggle a check": {
    with: { column: { trips: ["fare", "kg"], hubs: ["docks", "title"] } },
    make({ table, column }) {
      table.checks = table.checks?.sane ? {} : { sane: `${column.name} IS NOT NULL` };
    },
  },
  cluster: {
    with: { column: { trips: ["fare", "kg"], hubs: ["title"] } },
    make: ({ table, column }) => Object.assign(table, { clustered_by: [column.name] }),
  },
  "toggle the keys": {
    with: { table: ["hubs"] },
    make({ files, table }) {
      table.primary_key = table.primary_key ? undefined : [table.columns[0].name];
      for (const child of files.tables) {
        const column = child.columns.find(({ $id }) => $id === "hub_id");
        child.foreign_keys = column &&
          table.primary_key && [{ columns: [column.name], references: nameOf(table) }];
      }
    },
  },
  "extend the template": {
    with: {},
    make({ files, serial }) {
      const name = `audit${serial()}`;
      files.templates.audited.columns.push({ $id: name, name, type: "string" });
    },
  },
  "override a tag": {
    with: { target: ["dev", "prod"] },
    make({ files, serial }, { target }) {
      files.overrides[target] = {
        "*": { ...files.overrides[target]?.["*"], tags: { stage: `s${serial()}` } },
      };
    },
  },
  "name a function after a table": {
    with: { table: ["hubs"] },
    make({ files, table: { schema, name } }) {
      files.functions.push({ $id: "namesake", schema, name, parameters: [], returns: "int", body: "1" });
    },
  },
};

export const ACCESS_EDITS = {
  mask: {
    with: { column: { people: ["ssn", "ssn", "phone"], hubs: ["fax"] } },
    make: ({ column }) => Object.assign(column, { mask: { function: silver("hide") } }),
  },
  unmask: {
    with: { column: SECRETS, by: ["consent", "null", "deleting the line", "ignore"] },
    make({ table, column, serial }, { by }) {
      if (!column.mask) return false;
      column.mask = { consent: null, null: null, ignore: "ignore" }[by];
      if (by === "consent") consentToExposure(table, column.name, serial);
    },
  },
  "toggle the row filter": {
    with: { column: { people: ["region"] } },
    make({ table, column }) {
      table.row_filter = table.row_filter ? null : { function: silver("in_north"), columns: [column.name] };
    },
  },
  "toggle a governed tag": {
    with: {
      column: { people: ["ssn", "ssn", "region"], hubs: ["fax"], trips: ["code"] },
      consent: [true, false],
    },
    make({ table, column, serial }, { consent }) {
      const key = column.$id === "region" ? "geo" : "secret";
      const had = column.tags?.[key];
      column.tags = { ...column.tags, [key]: had ? undefined : "yes" };
      if (had && consent) consentToExposure(table, key === "geo" ? "row_filter" : column.name, serial);
    },
  },
  "change a function": {
    with: { object: ["hide", "hide", "is_staff", "in_north"], body: [1, 2, 0], consent: [true, false] },
    make({ object, serial }, { body, consent }) {
      object.body = BODIES[object.$id].at(body) ?? object.body;
      if (consent) consentToExposure(object, object.name, serial);
    },
  },
  grant: {
    with: { object: GRANTED, to: READERS },
    make({ object }, { to }) {
      object.grants = { ...object.grants, [to]: [...new Set([...(object.grants?.[to] ?? []), "SELECT"])] };
    },
  },
  revoke: {
    with: { object: GRANTED },
    make({ object }) {
      const kept = Object.entries(object.grants ?? {}).map(([who, all]) => [
        who,
        all.filter((one) => one !== "SELECT"),
      ]);
      object.grants = Object.fromEntries(kept.filter(([, privileges]) => privileges.length > 0));
    },
  },
  "change the owner": {
    with: { object: [...TABLES, "contacts", "hide"], to: ["platform", "crm"] },
    make: ({ object }, { to }) => Object.assign(object, { owner: to }),
  },
  "publish a view": {
    with: {
      column: SECRETS,
      through: ["its name", "*", "an undeclared view", "IDENTIFIER"],
      to: ["guests", "crm"],
    },
    make({ files, table, column, serial }, { through, to }) {
      const query = {
        "*": `SELECT * FROM ${nameOf(table)}`,
        "an undeclared view": `SELECT id, ssn FROM ${silver("legacy")}`,
        IDENTIFIER: `SELECT id, ${column.name} FROM IDENTIFIER('${nameOf(table)}')`,
        "its name": `SELECT id, ${column.name} FROM ${nameOf(table)}`,
      }[through];
      files.views.push({
        $id: `report#${serial()}`,
        schema: "${gold}",
        name: "report",
        query,
        grants: { [to]: ["SELECT"] },
      });
    },
  },
  "select another column": {
    with: { column: { people: ["ssn"] }, object: ["contacts", "report"] },
    make({ object, column }) {
      if (wordIn(column.name).test(object.query) || object.query.includes("*")) return false;
      object.query = object.query.replace(" FROM", `, ${column.name} FROM`);
    },
  },
  "toggle a view's WHERE": {
    with: { object: ["contacts", "report"] },
    make({ object }) {
      const [select, where] = object.query.split(" WHERE ");
      object.query = where ? select : `${select} WHERE id < 3`;
    },
  },
  "move a table": {
    with: { table: ["people", "hubs"] },
    make: (at) => relocate(at, { schema: "${gold}" }),
  },
};
