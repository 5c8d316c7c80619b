import { type Mapping, member } from "./mapping.js";
import type { Path } from "./marks.js";
import { type Rewrite, rewritePlacesAt } from "./variable-places.js";
import { escapeVariables } from "./variables.js";

/** What to write for a catalog, or for the schema in `catalog.schema`, instead of its name, such as a variable. */
export type Spellings = ReadonlyMap<string, string>;

const PART = "(?:`(?:[^`]|``)+`|[\\p{L}\\p{N}_]+)";
const DOT = String.raw`\s*\.\s*`;
/** A string or a comment, which is passed over, or a name with all of its parts. */
const IN_SQL = new RegExp(
  String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|--[^\n]*|/\*.*?\*/|(${PART})(?:(${DOT})(${PART})((?:${DOT}${PART})+))?|\$\{`,
  "gsu",
);

/** The declaration, or its part at `path`, as a file must hold it, so that a literal `${` is not read back as a variable. */
export function escapeNames<Declared>(
  declaration: Declared,
  spellings?: Spellings,
  hasVariables = false,
  path: Path = [],
): Declared {
  const escaped = hasVariables ? String : escapeVariables;
  const spelt = (...parts: string[]) => spellings?.get(parts.join(".").toLowerCase());
  const inSql = (whole: string, first = "", dot = "", second = "", rest = "") => {
    if (!rest) return escaped(whole);
    const [catalog = "", schema = ""] = [first, second].map((part) => part.replace(/^`|`$/g, ""));
    // In backticks, as another environment's name may need them.
    const part = (written: string, spelling?: string) => (spelling ? `\`${spelling}\`` : escaped(written));
    return part(first, spelt(catalog)) + dot + part(second, spelt(catalog, schema)) + escaped(rest);
  };
  const own = (key: string) => (path.length === 0 ? member(declaration as Mapping, key) : undefined);
  // Only a schema's declaration has no `schema`.
  const schemaKey = own("schema") === undefined ? "name" : "schema";
  const spell: Rewrite = (text, holds, at) => {
    if (holds === "sql") return text.replace(IN_SQL, inSql);
    const isCatalog = at.join() === "name" && path.length === 0 && own("catalog") === undefined;
    if (holds === "text" && !isCatalog)
      return (at.join() === schemaKey && spelt(String(own("catalog")), text)) || escaped(text);
    const parts = text.split(".");
    return parts
      .map((part, place) => (place < 2 && spelt(...parts.slice(0, place + 1))) || escaped(part))
      .join(".");
  };
  return rewritePlacesAt(path, declaration, spell);
}
