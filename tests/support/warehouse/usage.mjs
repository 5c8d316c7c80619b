// The search for views and functions, and lineage. `catalog.lineage` holds its events, or is undefined while it is closed.
import { shownSql } from "./access.mjs";
import { SqlError } from "./tokens.mjs";

export function runUsageQuery(catalog, text) {
  const { tables, lineage } = catalog;
  const [, top, kind, word] =
    /`(.*)`\.information_schema\.(view|routine)s WHERE (?:\w+ IS NULL|lower\(\w+\) LIKE '%(.*)%'$)/.exec(
      text,
    ) ?? [];
  if (kind) {
    const all =
      kind === "view" ? [...tables.values()].filter(({ query }) => query) : [...catalog.functions.values()];
    const isFound = (each) =>
      word
        ? shownSql(catalog, each)?.toLowerCase().includes(word)
        : each.name.startsWith(`${top}.`) && !shownSql(catalog, each);
    const columns = /^SELECT (.*?) FROM/.exec(text)[1].split(", ");
    const rowOf = ({ name, query, body }) =>
      word ? [...name.split("."), query ?? body] : name.split(".").slice(1);
    return { columns, rows: all.filter(isFound).map(rowOf) };
  }
  const [, table, column] =
    /system\.access\.\w+_lineage WHERE event_date >= .* source_table_full_name = '(.*?)'(?: AND .* = '(.*?)')? GROUP/.exec(
      text,
    ) ?? [];
  if (!table) return undefined;
  if (!lineage) throw new SqlError("INSUFFICIENT_PERMISSIONS", "No USE SCHEMA on system.access.");
  const events = lineage.filter((event) => event.table === table && (!column || event.column === column));
  return {
    columns: ["entity_type", "entity_id", "target_table_full_name", "last_read"],
    rows: events.map(({ type = null, id = null, target = null, day }) => [type, id, target, day]),
  };
}
