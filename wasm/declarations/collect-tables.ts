// From documents as people shape them to the plain lists that the core takes.
import type { Declaration } from "../boundary/documents.js";
import { type Entry, entryFinder, LISTS, type List, placeKeys } from "./lists.js";
import { findKey, isMapping, type Mapping, member, spelling } from "./mapping.js";
import type { Path, Side } from "./marks.js";
import type { ParsedText } from "./parse.js";
import { TextError, type TextProblem, unknownKey } from "./text-error.js";
import { rewritePlaces } from "./variable-places.js";
import { fillVariables, type Variables } from "./variables.js";

/** For tables that leave these out. */
export interface Defaults {
  catalog?: string | undefined;
  schema?: string | undefined;
}

export interface NameOptions {
  variables?: Variables | undefined;
  defaults?: Defaults | undefined;
}

export type Documents = Pick<ParsedText, "documents" | "holdsAnchor" | "locate">;

export interface Collected extends Entry {
  /** Where it is in the text, and where the file gives the defaults that it takes. */
  path: Path;
  inherited: Partial<Record<keyof Defaults, Path | undefined>>;
  /** Its catalog and its schema, before their variables were filled. */
  place: Record<keyof Defaults, unknown>;
}

export interface CollectedTables {
  /** Not checked yet: that is the core's job. */
  entries: Collected[];
  /** The text holds no list of tables, not even an empty one. */
  blank: boolean;
  /** Takes a path as the core reports it: `["tables", 0, "columns", 2, "type"]`. */
  locate: ParsedText["locate"];
  /** Takes a path below one of the entries. */
  locateIn(entry: Collected, path: Path, side?: Side): ReturnType<ParsedText["locate"]>;
}

const DEFAULT_KEYS = ["catalog", "schema"] as const;
const FILE_KEYS = [...LISTS, "defaults", ...DEFAULT_KEYS];
/** Keys for editors, and for holding anchors. */
export const SET_ASIDE = /^(\$schema$|x-|[._])/;
const MOST_PROBLEMS = 100;

/** Throws `TextError`. */
export function collectTables(source: Documents, options: NameOptions): CollectedTables {
  const collector = new Collector(source, options);
  for (const [index, document] of source.documents.entries()) collector.document(document, index);
  const { entries, problems, sawList } = collector;
  if (problems.length > 0) throw new TextError(problems);
  const find = entryFinder(entries);
  const locateIn: CollectedTables["locateIn"] = ({ inherited, path }, below, side) =>
    source.locate(inherited[below[0] as keyof Defaults] ?? [...path, ...below], side);
  const locate: ParsedText["locate"] = ([list, index, ...rest], side) => {
    const origin = find([list, index]);
    return origin ? locateIn(origin, rest, side) : source.locate([0]);
  };
  return { entries, blank: entries.length === 0 && !sawList, locate, locateIn };
}

const declaresObjects = (value: unknown): boolean =>
  Array.isArray(value) &&
  value.every((item) => isMapping(item) && findKey(item, "name") && !findKey(item, "type"));

/** A default, and where the file gives it. One from the config has no path. */
type Inherited = Partial<Record<keyof Defaults, { value: unknown; path?: Path }>>;

class Collector {
  readonly entries: Collected[] = [];
  readonly problems: TextProblem[] = [];
  sawList = false;
  readonly #source: Documents;
  readonly #variables: Variables;
  readonly #configured: Inherited = {};
  readonly #reported = new Set<string>();

  constructor(source: Documents, { variables = {}, defaults = {} }: NameOptions) {
    this.#source = source;
    this.#variables = variables;
    for (const key of DEFAULT_KEYS)
      if (defaults[key] !== undefined) this.#configured[key] = { value: defaults[key] };
  }

  document(document: unknown, index: number): void {
    if (document === null) return;
    if (Array.isArray(document)) {
      this.#list("tables", document, [index], this.#configured);
    } else if (!isMapping(document)) {
      this.#report([index], {
        message: "Expected a table, a list of tables, or a list under the key tables.",
      });
    } else if (
      !LISTS.some((list) => findKey(document, list)) &&
      (findKey(document, "name") || findKey(document, "columns"))
    ) {
      const table = Object.fromEntries(Object.entries(document).filter(([key]) => !SET_ASIDE.test(key)));
      this.#entry("tables", table, [index], this.#configured);
    } else {
      this.#file(document, index);
    }
  }

  #report(path: Path, problem: Pick<TextProblem, "message" | "unknown">, side?: Side): void {
    const identity = JSON.stringify([path, problem.message]);
    if (this.problems.length >= MOST_PROBLEMS || this.#reported.has(identity)) return;
    this.#reported.add(identity);
    const { line, column } = this.#source.locate(path, side);
    this.problems.push({ line, column, ...problem });
  }

  #file(file: Mapping, index: number): void {
    const own: Inherited = {};
    const setDefault = (key: keyof Defaults, value: unknown, path: Path) => {
      if (own[key]) this.#report(path, { message: `The default ${key} is given twice. Keep one.` }, "key");
      own[key] = { value, path };
    };
    const lists: [List, unknown, Path][] = [];

    for (const [key, value] of Object.entries(file)) {
      const path = [index, key];
      const known = SET_ASIDE.test(key) ? undefined : spelling(FILE_KEYS, key);
      const holdsAnchor = this.#source.holdsAnchor(index, key);
      const list = LISTS.find((name) => name === known);
      // Before these lists had a meaning, a file could keep its anchors under their names.
      const isAnchorsOnly = holdsAnchor && list !== "tables" && !declaresObjects(value);
      if (list && !isAnchorsOnly) lists.push([list, value, path]);
      else if (known === "catalog" || known === "schema") setDefault(known, value, path);
      else if (known === "defaults" && isMapping(value)) {
        for (const [inner, fallback] of Object.entries(value)) {
          const name = spelling(DEFAULT_KEYS, inner) as keyof Defaults | undefined;
          if (name) setDefault(name, fallback, [...path, inner]);
          else if (!holdsAnchor) this.#report([...path, inner], unknownKey(inner, DEFAULT_KEYS), "key");
        }
      } else if (known === "defaults") {
        if (value !== null)
          this.#report(path, { message: "defaults takes a mapping of catalog and schema." });
      } else if (!holdsAnchor && !SET_ASIDE.test(key)) this.#report(path, unknownKey(key, FILE_KEYS), "key");
    }

    for (const [name, list, path] of lists) {
      if (Array.isArray(list)) this.#list(name, list, path, { ...this.#configured, ...own });
      else if (list !== null)
        this.#report(path, { message: `${name} takes a list. Start each ${name.slice(0, -1)} with "- ".` });
    }
  }

  #list(list: List, items: unknown[], path: Path, defaults: Inherited): void {
    this.sawList = true;
    for (const [index, item] of items.entries()) this.#entry(list, item, [...path, index], defaults);
  }

  #entry(list: List, written: unknown, path: Path, defaults: Inherited): void {
    const inherited: Collected["inherited"] = {};
    let declaration = rewritePlaces(written, (text, _, at) => String(this.#fill(text, at)), path);
    for (const key of placeKeys(list)) {
      const fallback = defaults[key];
      if (!fallback || !isMapping(declaration) || findKey(declaration, key)) continue;
      declaration = { ...declaration, [key]: this.#fill(fallback.value, fallback.path ?? path) };
      inherited[key] = fallback.path;
    }
    const place = {
      catalog:
        member(written as Mapping, list === "catalogs" ? "name" : "catalog") ?? defaults.catalog?.value,
      schema:
        list === "catalogs"
          ? undefined
          : (member(written as Mapping, list === "schemas" ? "name" : "schema") ?? defaults.schema?.value),
    };
    this.entries.push({ list, declaration: declaration as Declaration, path, inherited, place });
  }

  #fill(value: unknown, path: Path): unknown {
    if (typeof value !== "string") return value;
    const filled = fillVariables(value, this.#variables);
    if (typeof filled === "string") return filled;
    this.#report(path, filled);
    return value;
  }
}
