// The text that What if edits for a table, and how that text becomes declarations.
import type { Core } from "../../wasm/boundary/core.js";
import type { TableDeclaration, WrittenFiles } from "../../wasm/boundary/documents.js";
import { documentOf } from "../../wasm/declarations/lists.js";
import { nameOf } from "../../wasm/declarations/mapping.js";
import type { Path } from "../../wasm/declarations/marks.js";
import { type Outline, outlineOf } from "../../wasm/declarations/outline.js";
import type { Format } from "../../wasm/declarations/parse.js";
import { readDeclarations } from "../../wasm/declarations/read-declarations.js";
import { writeYaml } from "../../wasm/declarations/write-yaml.js";
import type { PlanIndex } from "./plan-index.js";
import { same } from "./same.js";

export interface Source {
  /** The file's. Undefined when the written form is not known, and the text was made from the plan. */
  path?: string;
  format: Format;
  /** The table's own lines, and the rest of the file on either side. */
  before: string;
  text: string;
  after: string;
  /** The file's tables, this one's place among them, and how many objects of any kind it declares. */
  tables: string[];
  place: number;
  entries: number;
  settings?: WrittenFiles;
}

export const wholeText = ({ before, after }: Source, text: string): string => before + text + after;

/** An edit to one table's lines. `source` is as the plan has it. */
export interface Draft {
  source: Source;
  text: string;
}

/** The source with the edits to its file's other tables in place, so that no copy undoes an earlier one. */
export function withDrafts(source: Source, drafts: Iterable<Draft>): Source & { carried: string[] } {
  const others = [...drafts]
    .filter(
      ({ source: other, text }) =>
        other.path === source.path && other.place !== source.place && text !== other.text,
    )
    .sort((a, b) => b.source.place - a.source.place);
  let { before, after } = source;
  // From the last to the first, so that no edit moves the lines of one that is still to come.
  for (const { source: other, text } of others) {
    const put = (part: string, at: number) => part.slice(0, at) + text + part.slice(at + other.text.length);
    if (other.place < source.place) before = put(before, other.before.length);
    else after = put(after, other.before.length - source.before.length - source.text.length);
  }
  return {
    ...source,
    before,
    after,
    carried: others.map(({ source: { tables, place } }) => tables[place] ?? ""),
  };
}

/** Reads a file as the command line does. Throws `TextError`. */
export function readSource(core: Core, source: Pick<Source, "format" | "settings">, text: string) {
  const { format, settings } = source;
  const read = readDeclarations(text, { ...settings, format });
  const declarations = documentOf(read.entries);
  if (!settings) return { ...read, tables: declarations.tables, problems: [] };
  const { templates, overrides } = settings;
  const expanded = core.call("expand", { declarations, config: { templates, overrides } });
  return { ...read, tables: expanded.declarations.tables ?? [], problems: expanded.problems };
}

export function sourceOf(
  core: Core,
  index: PlanIndex,
  written: WrittenFiles | undefined,
  declaration: TableDeclaration,
): Source {
  const name = nameOf(declaration);
  try {
    const source = written && writtenSource(core, index, written, name);
    if (source) return source;
  } catch {
    // A file that cannot be read here is as good as unknown.
  }
  const text = writeYaml({ list: "tables", declaration });
  return { format: "yaml", before: "", text, after: "", tables: [name], place: 0, entries: 1 };
}

/** No fingerprint covers a file's text, so it counts only if it gives exactly the plan's tables. */
function writtenSource(core: Core, index: PlanIndex, settings: WrittenFiles, name: string) {
  const file = settings.files.find(({ tables }) => tables.includes(name));
  if (!file) return undefined;
  const { path, format } = file;
  // A text area gives every line ending back as a line feed.
  const whole = file.text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const { tables: declared, entries } = readSource(core, { format, settings }, whole);
  const tables = declared.map(nameOf);
  const place = tables.indexOf(name);
  const entry = entries.filter(({ list }) => list === "tables")[place];
  if (!entry || !declared.every((table) => same(table, index.declared.get(nameOf(table))))) return undefined;
  const parts =
    entries.length > 1 ? cutOut(whole, format, entry.path) : { before: "", text: whole, after: "" };
  return { path, format, ...parts, tables, place, entries: entries.length, settings };
}

/** Cuts a text around the lines of the value at `path`, or of as much of the path as is written out. */
function cutOut(whole: string, format: Format, path: Path): Pick<Source, "before" | "text" | "after"> {
  const { text, root } = outlineOf(whole, format);
  let part: { start: number; value: Outline } = { start: 0, value: root };
  for (const step of path) {
    const inner = part.value.parts.find((each) => each.step === step);
    if (!inner) break;
    part = inner;
  }
  const lineStart = text.slice(0, part.start).lastIndexOf("\n") + 1;
  const start = text.slice(lineStart, part.start).trim() === "" ? lineStart : part.start;
  const end = part.value.end + (/^[ \t]*#.*/.exec(text.slice(part.value.end))?.[0].length ?? 0);
  return { before: text.slice(0, start), text: text.slice(start, end), after: text.slice(end) };
}
