// TypeScript and JavaScript declarations. Loading one runs it.
import { fileURLToPath } from "node:url";
import { createJiti, type Jiti } from "jiti";
import { formatPath, messageOf } from "../../wasm/boundary/errors.js";
import type { Documents } from "../../wasm/declarations/collect-tables.js";
import { LISTS } from "../../wasm/declarations/lists.js";
import { isMapping, type Mapping, member } from "../../wasm/declarations/mapping.js";
import type { Path } from "../../wasm/declarations/marks.js";
import { lossesAmong } from "../../wasm/declarations/plain-data.js";
import { Lines } from "../../wasm/declarations/position.js";
import { errorAt, quoted, TextError } from "../../wasm/declarations/text-error.js";
import type { FoundFile } from "./find-files.js";

const isColumnList = (value: unknown): boolean =>
  Array.isArray(value) && value.some((item) => isMapping(item) && "name" in item && "type" in item);
/** One with a misspelt `columns` counts, so that it is reported and not passed over as a helper. */
const isTable = (value: unknown): boolean =>
  isMapping(value) &&
  "name" in value &&
  ("columns" in value ||
    ("schema" in value && ("retired" in value || "scope" in value)) ||
    (("catalog" in value || "schema" in value) && Object.values(value).some(isColumnList)));
const isTableList = (value: unknown): value is unknown[] => Array.isArray(value) && value.some(isTable);
const isNamedList = (value: unknown): boolean =>
  Array.isArray(value) && value.some((item) => isMapping(item) && "name" in item);
const isDocument = (value: unknown): value is Mapping =>
  isMapping(value) &&
  (Array.isArray(value.tables)
    ? value.tables.length === 0 || isTableList(value.tables)
    : !("name" in value) && LISTS.some((list) => isNamedList(member(value, list))));

const bundled = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

/** Loads the modules of one run. A table that several of them export counts once. */
export class ModuleLoader {
  readonly #seen = new Set<unknown>();
  readonly #jiti: Jiti = createJiti(import.meta.url, {
    // Under npx the user's folder has no copy of this package.
    alias: { "delta-engine/schema": bundled("./schema.js"), "delta-engine": bundled("./index.js") },
    // The cache would be written into the user's node_modules.
    fsCache: false,
    interopDefault: false,
  });

  /** `text` is the module's source, for pointing at. Throws `TextError`. */
  async load({ path, exportName, named }: FoundFile, text: string): Promise<Documents> {
    let exports: Mapping;
    try {
      exports = await settled(await this.#jiti.import<Mapping>(path));
    } catch (error) {
      throw failure(error, path, text);
    }
    const offered = exportName === undefined ? tablesAmong(exports) : chosen(exports, exportName, named);
    if (named && offered.length === 0) {
      const what =
        exportName === undefined ? "The module exports no" : `The export ${quoted(exportName)} is no`;
      throw errorAt("", 0, `${what} table, list of tables or { tables }.`);
    }
    const values = offered.map((value) => this.#withoutSeen(value));
    refuseLosses(values, text);
    const documents = values.map(toPlainData);
    return { documents, holdsAnchor: () => false, locate: searchSource(documents, text) };
  }

  #withoutSeen(value: unknown): unknown {
    if (isDocument(value)) {
      const lists = LISTS.filter((list) => Array.isArray(value[list]));
      return { ...value, ...Object.fromEntries(lists.map((list) => [list, this.#withoutSeen(value[list])])) };
    }
    return (Array.isArray(value) ? value : [value]).filter(
      (table) => !this.#seen.has(table) && this.#seen.add(table),
    );
  }
}

/** An export may be a promise of tables, as from an async function that was called without `await`. */
async function settled(exports: Mapping): Promise<Mapping> {
  const entries = Object.entries(exports ?? {});
  if (!entries.some(([, value]) => value instanceof Promise)) return exports;
  return Object.fromEntries(await Promise.all(entries.map(async ([name, value]) => [name, await value])));
}

/** The tables, lists and documents in a value, which may be a record of them: `{ orders, customers }`. */
function tablesIn(value: unknown): unknown[] {
  const held = (inner: unknown): unknown[] => {
    // A list may mix tables with the documents that the other builders give.
    if (Array.isArray(inner) && inner.some(isDocument)) return inner.flatMap(held);
    return isTable(inner) || isTableList(inner) || isDocument(inner) ? [inner] : [];
  };
  if (held(value).length > 0) return held(value);
  if (value instanceof Map || value instanceof Set) return [...value.values()].flatMap(held);
  return isMapping(value) ? Object.values(value).flatMap(held) : [];
}

/** Documents come first, so that a table which is also exported alone gets their defaults. */
function tablesAmong(exports: Mapping): unknown[] {
  // A CommonJS module's exports may be the value itself.
  const values = Array.isArray(exports) || isTable(exports) ? [exports] : Object.values(exports ?? {});
  const found = values.flatMap(tablesIn);
  return [...found.filter(isDocument), ...found.filter((value) => !isDocument(value))];
}

function chosen(exports: Mapping, name: string, required: boolean): unknown[] {
  const known = Object.keys(exports);
  if (known.includes(name)) return tablesIn(exports[name]);
  if (!required) return [];
  const message = `The module has no export ${quoted(name)}. It exports ${known.join(", ") || "nothing"}.`;
  throw new TextError([{ line: 1, column: 1, message, unknown: { word: name, known } }]);
}

function refuseLosses(values: unknown[], text: string): void {
  const locate = searchSource(values, text);
  const problems = values.flatMap((value, index) =>
    lossesAmong(value).map(({ path, message }) => {
      const { line, column } = locate([index, ...path]);
      const inTable = path.slice(Array.isArray(value) ? 1 : 2);
      return { line, column, message: `${formatPath(inTable)}: ${message}` };
    }),
  );
  if (problems.length > 0) throw new TextError(problems);
}

function toPlainData(value: unknown): unknown {
  try {
    return JSON.parse(
      JSON.stringify(value, (_, inner) => (typeof inner === "bigint" ? String(inner) : inner)),
    );
  } catch (error) {
    throw errorAt("", 0, `The exported tables are not plain data: ${firstLine(error)}`);
  }
}

function firstLine(error: unknown): string {
  return messageOf(error).split("\n", 1)[0]?.trim() ?? "";
}

/** Points at the module's own frame in the stack, or at the place that a syntax error names. */
function failure(error: unknown, path: string, text: string): TextError {
  const trace = error instanceof Error ? `${error.message}\n${error.stack}` : "";
  const places = trace.split(path).map((after) => /^:(\d+):(\d+)/.exec(after));
  const line = Number(places.find(Boolean)?.[1] ?? 1);
  // Lines survive the transform from TypeScript and columns do not.
  const column = new Lines(text).text(line).search(/\S|$/) + 1;
  const elsewhere = /^ParseError.*\n\s*(.+:\d+):\d+/.exec(trace)?.[1];
  const where = elsewhere && !elsewhere.startsWith(path) ? ` (in ${elsewhere})` : "";
  return new TextError([{ line, column, message: `The module failed to load: ${firstLine(error)}${where}` }]);
}

/** A value does not know where it was written, so this looks for the names along its path, in order. */
function searchSource(documents: unknown[], text: string): Documents["locate"] {
  let lines: Lines | undefined;
  return (path: Path) => {
    let offset = 0;
    let node: unknown = documents;
    for (const step of path) {
      node = (node as Mapping | undefined)?.[step];
      const word = isMapping(node) ? node.name : node;
      if (typeof word !== "string") continue;
      const found = ['"', "'", "`"]
        .map((mark) => text.indexOf(mark + word + mark, offset))
        .filter((at) => at >= 0);
      if (found.length > 0) offset = Math.min(...found);
    }
    lines ??= new Lines(text);
    const position = lines.position(offset);
    return { ...position, sourceLine: lines.text(position.line) };
  };
}
