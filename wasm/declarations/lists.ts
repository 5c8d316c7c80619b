import type { Declaration, Declarations } from "../boundary/documents.js";
import { isMapping, member } from "./mapping.js";

/** The lists of a declarations document. */
export const LISTS = [
  "catalogs",
  "schemas",
  "volumes",
  "functions",
  "tables",
  "materialized_views",
  "views",
] as const;
export type List = (typeof LISTS)[number];

export interface Entry {
  list: List;
  declaration: Declaration;
}

/** The keys that say where an object of this list lies. */
export const placeKeys = (list: List) =>
  (["catalog", "schema"] as const).slice(0, list === "catalogs" ? 0 : list === "schemas" ? 1 : 2);

export const isDocument = (value: unknown): value is Declarations =>
  isMapping(value) && !("name" in value) && LISTS.some((list) => Array.isArray(member(value, list)));

export const entriesIn = (declarations: Partial<Declarations>): (Entry & { index: number })[] =>
  LISTS.flatMap((list) =>
    (member(declarations, list) ?? []).map((declaration, index) => ({ list, declaration, index })),
  );

/** Only `tables` is there when it is empty. */
export function documentOf(entries: Iterable<Entry>): Declarations {
  const lists: Partial<Record<List, Declaration[]>> = { tables: [] };
  for (const { list, declaration } of entries) {
    lists[list] ??= [];
    lists[list].push(declaration);
  }
  return lists as Declarations;
}

/** Finds an entry by a path as the core reports it: `["tables", 0, "columns", 2, "type"]`. */
export function entryFinder<Found extends Entry>(entries: readonly Found[]) {
  const lists = new Map<unknown, Found[]>(
    LISTS.map((name) => [name, entries.filter(({ list }) => list === name)]),
  );
  return ([list, index]: readonly unknown[]): Found | undefined => lists.get(list)?.[Number(index)];
}
