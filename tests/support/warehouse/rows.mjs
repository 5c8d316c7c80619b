// The fake warehouse's rows. As under column mapping, a table's `cells` are kept by the id of each column or field,
// so a rename moves no value. A struct's own cell only says that it is not NULL.
import { requireAny } from "./access.mjs";
import { asText, cast, compile } from "./expressions.mjs";
import { guardsFor } from "./policies.mjs";
import { parseExpression, parseQuery, readExpression } from "./syntax.mjs";
import { SqlError } from "./tokens.mjs";

function cell(table, field, at) {
  const value = table.cells[field.id]?.[at] ?? null;
  if (value === null || !field.type.fields) return value;
  return Object.fromEntries(field.type.fields.map((inner) => [inner.name, cell(table, inner, at)]));
}

function store(table, field, at, value) {
  if (value?.length > field.type.length) throw new SqlError("DELTA_EXCEED_CHAR_VARCHAR_LIMIT", field.name);
  table.cells[field.id] ??= [];
  table.cells[field.id][at] = field.type.fields ? value && true : value;
  for (const inner of field.type.fields ?? []) store(table, inner, at, value?.[inner.name] ?? null);
}

const rowsOf = (table) =>
  Array.from({ length: table.size }, (_, at) => table.columns.map((column) => cell(table, column, at)));

/** Throws if a row breaks a NOT NULL or a check, or if a check names a column that is gone. */
export function requireFit(catalog, table, violation = "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES") {
  if (table.size === 0) return;
  const rows = rowsOf(table);
  for (const [at, { name, nullable }] of table.columns.entries()) {
    if (!nullable && rows.some((row) => row[at] === null))
      throw new SqlError("DELTA_NOT_NULL_CONSTRAINT_VIOLATED", name);
  }
  for (const [key, text] of Object.entries(table.properties)) {
    if (!key.startsWith("delta.constraints.")) continue;
    const { run } = compile(parseExpression(text), { catalog, columns: table.columns });
    if (!rows.every(run)) throw new SqlError(violation, key);
  }
}

function write(catalog, name, change) {
  const table = structuredClone(catalog.table(name));
  const assign = (column, node, row, at) => {
    const field = table.columns.find((each) => each.name === column);
    if (!field) throw new SqlError("UNRESOLVED_COLUMN.WITH_SUGGESTION", column);
    const { type, run } = compile(node, { catalog, columns: table.columns });
    if (row) store(table, field, at, cast(run(row), type, field.type));
  };
  change(table, assign);
  requireFit(catalog, table);
  catalog.tables.set(name, table);
}

export function insert(catalog, sql) {
  write(catalog, sql.qualifiedName(), (table, assign) => {
    const names = sql.list();
    sql.expect("VALUES");
    for (const nodes of sql.separated(() => sql.list(() => readExpression(sql)))) {
      const at = table.size++;
      for (const { name, default: text } of table.columns)
        if (text) assign(name, parseExpression(text), [], at);
      for (const [place, name] of names.entries()) assign(name, nodes[place], [], at);
    }
    sql.end();
  });
}

/** An `UPDATE`, or the `MERGE` that stands for one. It reads masked values and only the visible rows, and stores what it gets. */
export function update(catalog, sql, reader) {
  const name = sql.qualifiedName();
  requireAny(catalog, catalog.table(name), "SELECT");
  requireAny(catalog, catalog.table(name), "MODIFY", "UPDATE");
  // Most tests have no rows, and use functions that are not imitated.
  if (catalog.table(name).size === 0) return;
  write(catalog, name, (table, assign) => {
    const on = sql.take("USING ( SELECT 1 AS _DELTA_ENGINE_ONE ) ON") ? readExpression(sql) : undefined;
    sql.expect(on ? "WHEN MATCHED THEN UPDATE SET" : "SET");
    const column = sql.name();
    sql.expect("=");
    const value = readExpression(sql);
    const where = sql.take("WHERE") ? readExpression(sql) : (on ?? parseExpression("true"));
    sql.end();
    const matches = compile(where, { catalog, columns: table.columns }).run;
    for (const [at, row] of rowsSeen(catalog, table, reader).entries())
      assign(column, value, row && matches(row) && row, at);
  });
}

/** The rows through the row filter and masks, with a gap for each hidden one. Without a reader they are not applied. */
function rowsSeen(catalog, table, reader) {
  const { columns } = table;
  const rows = rowsOf(table);
  if (!reader || rows.length === 0) return rows;
  const calling = (policy, ...first) => {
    const args = [...first, ...policy.columns].map((name) => ({ path: [name] }));
    return compile({ call: policy.function, args }, { catalog, columns, reader }).run;
  };
  const guards = guardsFor(catalog, table, reader);
  const masks = guards.masks.map((mask, at) => mask && calling(mask, columns[at].name));
  const isVisible = guards.filter ? calling(guards.filter) : () => true;
  return rows.map((row) => isVisible(row) && row.map((value, at) => (masks[at] ? masks[at](row) : value)));
}

const readTable = (catalog, table, reader) => ({
  columns: table.columns,
  rows: rowsSeen(catalog, table, reader).filter(Boolean),
});

/** A view keeps the columns and types that it was made with, whatever its query gives now. */
function readView(catalog, view, reader) {
  const { columns, rows } = select(catalog, parseQuery(view.query), reader);
  const kept = view.columns.map(({ name, type }) => compile({ cast: { path: [name] }, type }, { columns }));
  return { columns: view.columns, rows: rows.map((row) => kept.map(({ run }) => run(row))) };
}

/** `{ columns, rows }` of a table or view, as a member of the group `reader` gets them. Grants are not checked. */
export function read(catalog, name, reader) {
  const table = catalog.table(name);
  return (table.query ? readView : readTable)(catalog, table, reader);
}

export function select(catalog, { items, from, where }, reader) {
  const source = typeof from === "string" ? read(catalog, from, reader) : select(catalog, from, reader);
  const scope = { catalog, columns: source.columns, reader };
  const rows = where ? source.rows.filter(compile(where, scope).run) : source.rows;
  if (items.every(({ node }) => ["count", "count_if"].includes(node?.call))) {
    const count = ({ node }) => (node.args[0] ? rows.filter(compile(node.args[0], scope).run) : rows).length;
    return {
      columns: items.map(({ name }) => ({ name, type: { name: "bigint" } })),
      rows: [items.map(count)],
    };
  }
  const columns = items
    .flatMap((item) =>
      item === "*" ? source.columns.map(({ name }) => ({ name, node: { path: [name] } })) : item,
    )
    .map(({ name, node }) => ({ name, ...compile(node, scope) }));
  return { columns, rows: rows.map((row) => columns.map(({ run }) => run(row))) };
}

/** A query's answer as the API gives it: all text. */
export function runQuery(catalog, text, reader) {
  const { columns, rows } = select(catalog, parseQuery(text), reader);
  return {
    columns: columns.map(({ name }) => name),
    rows: rows.map((row) => row.map((value, at) => asText(value, columns[at].type))),
  };
}
