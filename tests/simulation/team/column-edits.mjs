// Edits to a table's columns. Each gets `{ files, table, column, serial }` and the step, changes the files in place,
// and gives `false` if it makes no sense there. `with` says how scripts.mjs draws the step's other keys.
import { fieldsOf, nameOf, wordIn } from "./files.mjs";
import { COMPUTING } from "./hints.mjs";

const NUMBERS = { trips: ["fare", "kg", "code"], hubs: ["docks"] };
const TEXTS = { trips: ["given", "code"], hubs: ["title", "fax", "note"], people: ["ssn", "phone"] };
const ANY = {
  trips: ["fare", "kg", "given", "extra"],
  hubs: ["title", "fax", "note"],
  people: ["ssn", "region"],
};
const NUMBER_TYPES = ["int", "bigint", "decimal(12,2)", "double", "string"];
const WIDER = { int: "decimal(12,2)", bigint: "decimal(22,2)", "decimal(8,2)": "decimal(12,3)" };

export const constantFor = ({ type }) => (type === "string" ? "'0'" : "0");

export function hint(column, key, text, serial) {
  if (key !== "backfill") for (const other of ["convert", "rewrite"]) delete column[other];
  Object.assign(column, { [key]: text, [`$${key}`]: serial() });
}

export function consentToDrop(table, name, ids) {
  table.dropped_columns = [...(table.dropped_columns ?? []), name];
  for (const id of ids) table.$gone = { ...table.$gone, [id]: true };
}

/** A name that is declared cannot also be dropped or a former name. */
function claim(table, name) {
  if (table.dropped_columns) table.dropped_columns = table.dropped_columns.filter((each) => each !== name);
  for (const column of table.columns) if (column.renamed_from === name) delete column.renamed_from;
}

function add({ table, serial }, name, type, backfill, more) {
  if (table.columns.some((column) => column.name === name)) return false;
  claim(table, name);
  // Two branches that add a name add the same column.
  table.$added = { ...table.$added, [name]: (table.$added?.[name] ?? 0) + 1 };
  table.columns.push({ $id: `${name}#added ${table.$added[name]}`, name, type, ...more });
  if (backfill) hint(table.columns.at(-1), "backfill", backfill, serial);
}

const viewsOn = (files, table) => files.views.filter(({ query }) => query?.includes(nameOf(table)));

function rename({ files, table, column }, to) {
  if (table.columns.some(({ name }) => name === to)) return false;
  const from = column.name;
  const renamed = (text) => text.replace(wordIn(from), to);
  claim(table, to);
  Object.assign(column, { name: to, renamed_from: from });
  for (const each of table.columns) for (const key of COMPUTING) each[key] &&= renamed(each[key]);
  for (const key of ["primary_key", "clustered_by"]) table[key] &&= table[key].map(renamed);
  for (const user of [table.row_filter, ...(table.foreign_keys ?? [])])
    if (user) user.columns = user.columns.map(renamed);
  for (const name of Object.keys(table.checks ?? {})) table.checks[name] = renamed(table.checks[name]);
  for (const view of viewsOn(files, table)) {
    view.query = view.query.replace(wordIn(from), (word, at, query) => {
      if (query.slice(0, at).endsWith("AS ")) return word;
      return /^(,| FROM)/.test(query.slice(at + word.length)) ? `${to} AS ${from}` : to;
    });
  }
}

function drop({ files, table }, column, consent = true) {
  table.columns = table.columns.filter((each) => each !== column);
  if (consent) consentToDrop(table, column.name, [column.$id]);
  for (const [name, text] of Object.entries(table.checks ?? {}))
    if (wordIn(column.name).test(text)) delete table.checks[name];
  if (table.clustered_by?.includes(column.name)) table.clustered_by = [];
  for (const view of viewsOn(files, table))
    view.query = view.query.replace(new RegExp(`, ${column.name}( AS \\w+)?(?=,| FROM)`), "");
}

function convert({ column, serial }, type, expression) {
  if (column.type === type) return false;
  column.type = type;
  if (column.default) column.default = constantFor(column);
  hint(column, "convert", expression, serial);
}

function changeFields({ table }, change) {
  const column = table.columns.find(({ $fields }) => $fields);
  if (!column) return false;
  const fields = fieldsOf({ columns: [column] }).slice(1);
  const changed = change(
    fields.map(({ name, $id }) => [name.split(".")[1], $id]),
    column,
  );
  if (!changed?.length) return false;
  column.$fields = Object.fromEntries(changed);
  column.type = `struct<${changed.map(([name]) => `${name}: string`).join(", ")}>`;
}

export const COLUMN_EDITS = {
  "add a column": {
    with: { table: ["hubs", "hubs", "trips", "people"], name: ["note", "fax", "title"] },
    make: (at, { name }) => add(at, name, "string"),
  },
  "add a required column": {
    with: { table: ["hubs", "trips", "people"] },
    make: (at) => add(at, "note", "string", "'web'", { nullable: false }),
  },
  "add a computed column": {
    with: { column: NUMBERS },
    make: (at) => at.column.type !== "string" && add(at, "extra", "decimal(14,2)", `${at.column.name} * 2`),
  },
  "copy a column": {
    with: { column: TEXTS },
    make: (at) => add(at, "note", "string", at.column.name),
  },
  "rename a column": {
    with: { column: { ...ANY, hubs: [...ANY.hubs, "id"] }, to: ["label", "tag", "title"] },
    make: (at, { to }) => rename(at, to),
  },
  "drop a column": {
    with: { column: ANY, consent: [true, true, false] },
    make: (at, { consent }) => drop(at, at.column, consent),
  },
  widen: {
    with: { column: NUMBERS },
    make: ({ column }) => column.type in WIDER && Object.assign(column, { type: WIDER[column.type] }),
  },
  cast: {
    with: { column: NUMBERS, type: NUMBER_TYPES },
    make: (at, { type }) => convert(at, type, at.column.name),
  },
  scale: {
    with: { column: NUMBERS, type: NUMBER_TYPES.slice(0, 3), by: ["* 100", "* 100", "/ 100"] },
    make: (at, { type, by }) => at.column.type !== "string" && convert(at, type, `${at.column.name} ${by}`),
  },
  rewrite: {
    with: { column: NUMBERS, by: ["* 10", "* 2"] },
    make: ({ column, serial }, { by }) =>
      column.type !== "string" && hint(column, "rewrite", `${column.name} ${by}`, serial),
  },
  "rename and scale": {
    with: { column: NUMBERS, type: ["int", "bigint"] },
    make(at, { type }) {
      const { name } = at.column;
      if (at.column.type === "string" || rename(at, "cents") === false) return false;
      at.column.type = type;
      hint(at.column, "convert", `${name} * 100`, at.serial);
    },
  },
  "convert from the wrong column": {
    with: { column: NUMBERS },
    make: (at) => convert(at, "bigint", at.table.columns[0].name),
  },
  "cast the key": {
    with: { table: ["hubs"], type: ["string", "bigint"] },
    make({ files, table, serial }, { type }) {
      const columns = [
        table.columns[0],
        ...files.tables.flatMap(({ columns }) => columns.filter(({ $id }) => $id === "hub_id")),
      ];
      return columns.every((column) => convert({ column, serial }, type, column.name) !== false);
    },
  },
  "merge two columns": {
    with: { table: ["trips"], by: ["concat_ws", "concat"], lossy: [false, false, true] },
    make(at, { by, lossy }) {
      const sources = at.table.columns.filter(({ $id }) => ["given", "family"].includes($id));
      const [a, b] = sources.map(({ name }) => name);
      const backfill = by === "concat" ? `concat(${a}, ' ', ${b})` : `concat_ws(' ', ${a}, ${b})`;
      if (!b || add(at, "driver", "string", backfill, lossy && { lossy }) === false) return false;
      for (const source of sources) drop(at, source);
    },
  },
  "correct a backfill": {
    with: { table: ["trips"] },
    make({ table, serial }) {
      const column = table.columns.find(({ backfill }) => backfill?.startsWith("concat"));
      const [, a, b] = /(\w+),(?: ' ',)? (\w+)\)/.exec(column?.backfill) ?? [];
      return Boolean(column) && hint(column, "backfill", `concat_ws(' ', ${b}, ${a})`, serial);
    },
  },
  "require a value": {
    with: {
      column: { trips: ["kg", "fare", "family"], hubs: ["fax", "title"] },
      by: ["tighten", "backfill", "nothing"],
    },
    make({ column, serial }, { by }) {
      column.nullable = false;
      if (by === "tighten") column.tighten = true;
      if (by === "backfill") hint(column, "backfill", constantFor(column), serial);
    },
  },
  "allow nulls": {
    with: { column: ANY },
    // Few columns are required, so it takes whichever is. The first is the key.
    make({ table }) {
      const column = table.columns.slice(1).find(({ nullable }) => nullable === false);
      return Boolean(column) && delete column.tighten && delete column.nullable;
    },
  },
  "set a default": {
    with: { column: ANY },
    make: ({ column }) => Object.assign(column, { default: column.default ? null : constantFor(column) }),
  },
  "describe a column": {
    with: { column: ANY },
    make: ({ column, serial }) =>
      Object.assign(column, { comment: `Note ${serial()}`, tags: column.tags ? undefined : { pii: "yes" } }),
  },
  "add a field": {
    with: { table: ["trips"] },
    make: (at) => changeFields(at, (fields) => [...fields, [`zone${at.serial()}`, `zone#${at.serial()}`]]),
  },
  "rename a field": {
    with: { table: ["trips"] },
    make: (at) =>
      changeFields(at, ([[from, id], ...others], column) => {
        const to = `city${at.serial()}`;
        column.renamed_fields = { [to]: from };
        return [[to, id], ...others];
      }),
  },
  "drop a field": {
    with: { table: ["trips"], keep: [false, true] },
    make: (at, { keep }) =>
      changeFields(at, (fields, column) => {
        const [name, id] = fields.at(-1);
        consentToDrop(at.table, `${column.name}.${name}`, [id]);
        if (keep) add(at, "wire", "string", `${column.name}.${name}`);
        return fields.slice(0, -1);
      }),
  },
  "delete the hints": {
    with: { table: ["hubs", "trips"] },
    make({ table }) {
      for (const key of ["renamed_from", "dropped_columns", "accept"]) delete table[key];
      if (!table.history?.some(({ accept }) => accept)) delete table.$accepts;
      for (const key of ["renamed_from", "renamed_fields", ...COMPUTING, "tighten", "lossy"])
        for (const column of table.columns) delete column[key];
    },
  },
};
