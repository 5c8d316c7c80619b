import type { ColumnDeclaration, TableDeclaration } from "../boundary/documents.js";
import { escapeUnsafe } from "../boundary/unsafe-characters.js";
import { escapeNames, type Spellings } from "./escape-names.js";
import type { Entry } from "./lists.js";
import { isMapping } from "./mapping.js";

const WIDTH = 100;
const BUILDERS = {
  catalogs: "catalog",
  schemas: "schema",
  volumes: "volume",
  functions: "sqlFunction",
  tables: "deltaTable",
  materialized_views: "materializedView",
  views: "view",
};

const RESERVED = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval export exports
  extends false finally for function if implements import in instanceof interface let module new null package private
  protected public require return static super switch then this throw true try typeof undefined var void while with
  yield column catalog deltaTable materializedView schema sqlFunction view volume`.split(/\s+/),
);

const camelCase = (name: string): string =>
  name.replace(/_+([a-z])/g, (_, letter: string) => letter.toUpperCase());

/** A TypeScript module for one object, on the builders of `delta-engine/schema`. */
export function writeModule(
  { list, declaration }: Entry,
  spellings?: Spellings,
  hasVariables = false,
): string {
  const escaped = escapeNames(declaration, spellings, hasVariables);
  const builder = BUILDERS[list];
  const isTable = list === "tables";
  const options = isTable ? tableOptions(escaped as TableDeclaration) : builderOptions(escaped);
  const imports = `import { ${isTable ? "column, " : ""}${builder} } from "delta-engine/schema";`;
  return `${imports}\n\nexport const ${exportName(declaration.name)} = ${builder}(${block(options, "")});\n`;
}

function exportName(tableName: string): string {
  const name = camelCase(tableName.replace(/\W+/g, "_").replace(/^_+|_+$/g, ""));
  if (!/^[A-Za-z]/.test(name)) return `table${name}`;
  return RESERVED.has(name) ? `${name}Table` : name;
}

function builderOptions(document: object): object {
  return Object.fromEntries(Object.entries(document).map(([key, value]) => [camelCase(key), value]));
}

const tableOptions = (table: TableDeclaration) => ({
  ...builderOptions(table),
  columns: table.columns.map((column) => (indent: string) => columnCall(column, indent)),
  ...(table.foreign_keys && { foreignKeys: table.foreign_keys.map(builderOptions) }),
});

function columnCall({ name, type, ...written }: ColumnDeclaration, indent: string): string {
  const options = { ...written, ...(isMapping(written.mask) && { mask: builderOptions(written.mask) }) };
  const start = `column(${literal(name)}, ${literal(type)}`;
  if (Object.keys(options).length === 0) return `${start})`;
  return `${start}, ${print(builderOptions(options), indent, start.length + 3)})`;
}

const literal = (value: unknown): string => escapeUnsafe(JSON.stringify(value));

function propertyName(key: string): string {
  // Unless it is computed, this key sets the prototype.
  if (key === "__proto__") return `[${literal(key)}]`;
  return /^[A-Za-z_]\w*$/.test(key) ? key : literal(key);
}

function entries(value: object, indent: string): string[] {
  if (Array.isArray(value)) return value.map((item) => print(item, indent, 0));
  return Object.entries(value)
    .filter(([, inner]) => inner !== undefined)
    .map(([key, inner]) => `${propertyName(key)}: ${print(inner, indent, key.length + 2)}`);
}

function block(value: object, indent: string): string {
  const lines = entries(value, `${indent}  `).map((entry) => `${indent}  ${entry},\n`);
  return Array.isArray(value) ? `[\n${lines.join("")}${indent}]` : `{\n${lines.join("")}${indent}}`;
}

/** On one line if it fits after `taken` characters. A list of columns or keys has a line for each. A function prints itself. */
function print(value: unknown, indent: string, taken: number): string {
  if (typeof value === "function") return value(indent);
  if (typeof value !== "object" || value === null) return literal(value);
  if (Array.isArray(value) && value.some((item) => isMapping(item) || typeof item === "function"))
    return block(value, indent);
  const inner = entries(value, indent).join(", ");
  if (inner.includes("\n") || indent.length + taken + inner.length + 5 > WIDTH) return block(value, indent);
  if (Array.isArray(value)) return `[${inner}]`;
  return inner === "" ? "{}" : `{ ${inner} }`;
}
