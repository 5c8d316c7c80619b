import type { SavedPlan } from "../../wasm/boundary/documents.js";
import type { TableReport } from "../../wasm/boundary/report-document.js";
import { member, nameOf } from "../../wasm/declarations/mapping.js";
import { changesOf, groupBy, hazardsOf, textOf as wordsOfChange } from "./findings.js";
import { failureRule, failureTitle, statusBadge } from "./labels.js";

/** Finds the tables that have every word of a search in their name, columns, status, changes or findings. */
export function searcher({ declarations, snapshot }: SavedPlan) {
  // Nothing is gathered before the first search, which most readers never make.
  let copies: Map<string, { columns?: readonly object[] }[]> | undefined;
  const texts = new WeakMap<TableReport, string>();

  function textOf(table: TableReport): string {
    copies ??= groupBy(
      [...declarations.tables, ...(declarations.views ?? []), ...(snapshot.tables ?? [])],
      nameOf,
    );
    const columns = (copies.get(table.name) ?? []).flatMap((copy) => member(copy, "columns") ?? []);
    const text = [...wordsOf(table), ...columns.flatMap(namesIn)].join("\n").toLowerCase();
    texts.set(table, text);
    return text;
  }

  return (search: string) => {
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    return (table: TableReport) => words.every((word) => (texts.get(table) ?? textOf(table)).includes(word));
  };
}

/** The column, and the path of each field in it. */
function namesIn(column: { name?: string; type?: string }): string[] {
  const path = [String(member(column, "name"))];
  const type = String(member(column, "type"));
  const paths = [...path];
  const tokens = /'(?:\\.|[^'])*'|(?:`((?:``|[^`])*)`|([^\s<>,:`']+))\s*:|[<>]/g;
  for (const [token, quoted, bare] of type.matchAll(tokens)) {
    const name = quoted ?? bare;
    if (token === "<") path.push("");
    if (token === ">") path.pop();
    if (name === undefined) continue;
    path.splice(-1, 1, name);
    paths.push(path.filter(Boolean).join("."));
  }
  return [...paths, type.includes("<") ? type : ""];
}

function wordsOf(table: TableReport): string[] {
  return [
    table.name,
    table.kind ?? "",
    ...(table.consents ?? []),
    statusBadge(table).label,
    table.has_failures ? "failed" : "",
    // The command line says that it is waiting for another.
    statusBadge(table).label === "Blocked" ? "waiting" : "",
    table.rejected_changes.length > 0 ? "refused" : "",
    ...changesOf(table).flatMap((change) => [
      wordsOfChange(change),
      change.origin === "drift" ? "drift" : "",
    ]),
    ...table.failures.flatMap((failure) => [failureRule(failure), failureTitle(failure)]),
    ...table.hazards.map(({ code }) => code),
    ...hazardsOf([table]).map(({ title }) => title),
  ];
}
