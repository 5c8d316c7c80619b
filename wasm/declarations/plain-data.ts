// Documents reach the core as JSON, in which a Map or a promise is `{}` and a function is nothing.
// As a table's tags, either would read as "remove them all".
import type { Problem } from "../boundary/protocol.js";
import { LISTS } from "./lists.js";

export type Loss = Pick<Problem, "path" | "message">;

/** What a value is, if JSON would not carry it. */
function lostAs(value: unknown): string | undefined {
  if (typeof value === "function") return "a function";
  // As `null`, it would assert that a property is absent.
  if (typeof value === "number") return Number.isFinite(value) ? undefined : String(value);
  if (typeof value !== "object" || value === null || Array.isArray(value)) return undefined;
  const prototype = Object.getPrototypeOf(value);
  // Another realm, such as a frame or a test runner's sandbox, has an `Object.prototype` of its own.
  const isPlain = prototype === Object.prototype || !prototype || !Object.getPrototypeOf(prototype);
  if (isPlain) return undefined;
  const name = prototype.constructor?.name;
  return name && name !== "Object" ? `an instance of ${name}` : "an object that inherits its keys";
}

/** What JSON would lose of a table. Everything else about its shape is left to the core. */
export function lossesIn(table: unknown): Loss[] {
  const losses: Loss[] = [];
  const isLost = (value: unknown, ...path: Loss["path"]) => {
    const what = lostAs(value);
    const advice = "Write plain data: text, numbers, booleans, lists and { key: value }.";
    if (what) losses.push({ path, message: `This is ${what}. ${advice}` });
    return what !== undefined;
  };
  const fields: Record<string, unknown> = Object(table);
  for (const [key, value] of Object.entries(fields)) {
    if (isLost(value, key) || !["tags", "properties", "checks", "grants"].includes(key)) continue;
    for (const [name, entry] of Object.entries(Object(value))) isLost(entry, key, name);
  }
  // There are many columns, so only their mappings are looked at.
  (Array.isArray(fields.columns) ? fields.columns : []).forEach((column, index) => {
    if (column?.tags !== undefined) isLost(column.tags, "columns", index, "tags");
    if (column?.renamed_fields !== undefined)
      isLost(column.renamed_fields, "columns", index, "renamed_fields");
  });
  return losses;
}

/** The same for a list of tables, or for the lists of a document. */
export function lossesAmong(document: unknown): Loss[] {
  const inList = (items: unknown, above: string[]): Loss[] =>
    (Array.isArray(items) ? items : []).flatMap((item, index) =>
      lossesIn(item).map(({ path, message }) => ({ path: [...above, index, ...path], message })),
    );
  return Array.isArray(document)
    ? inList(document, [])
    : LISTS.flatMap((list) => inList(Object(document)[list], [list]));
}
