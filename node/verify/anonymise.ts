// Takes out of a run's answers what would tell whose workspace gave them.
import type { Target } from "../../wasm/boundary/documents.js";
import type { Exchange } from "./recording.js";

// A value's label is the keys that lead to it, or its column.
const PRINCIPAL =
  /owner|grant(ee|or)|principal|\b(caller|who|user_?(id|name))\b|(created|updated|altered)_by/i;
const PRIVATE = /metastore(_id)?$|inherited_from_name|config|\b(job|notebook|clusterid|usermetadata)\b/i;
/** Cells that label the next one in their row. */
const HEADING = /^(owner|metastore)$/i;

const ADDRESS = /\b(?:[a-z][\w+.-]*:\/\/|(?:file|dbfs):\/)[^\s'"`]*[^\s'"`.,)\]]/;
const EMAIL = /[\w.+'-]*\w@[\w-]+(?:\.[\w-]+)+/;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/;
/** A line of settings in a function's description, and the name of the metastore in a table's. */
const SETTING = /(?<=^(?:Configs:)? +[\w.-]+=).*|(?<=from METASTORE )[^)]+/gs;

type Edit = (text: string, label: string) => string;

/** Many cells hold JSON, which is edited as data, so that no escape hides a name. */
function edited(value: unknown, label: string, edit: Edit): unknown {
  if (Array.isArray(value)) return value.map((part) => edited(part, label, edit));
  if (value instanceof Object)
    return Object.fromEntries(
      Object.entries(value).map(([key, part]) => [
        key.includes(".") ? edit(key, "") : key,
        edited(part, `${label} ${key}`, edit),
      ]),
    );
  if (typeof value !== "string") return value;
  try {
    if (/^[[{]/.test(value)) return JSON.stringify(edited(JSON.parse(value), label, edit));
  } catch {}
  return edit(value, label);
}

function editedExchange({ kind, columns, rows, fault, ...rest }: Exchange, edit: Edit) {
  const editedRow = (row: unknown) =>
    [row].flat().map((cell, at, cells) => {
      const before = String(cells[at - 1]);
      return edited(cell, HEADING.test(before) ? before : (columns?.[at] ?? ""), edit);
    });
  return {
    kind,
    ...(edited(rest, "", edit) as object),
    columns,
    rows: rows?.map(editedRow),
    fault: fault && { ...fault, message: edit(fault.message, "") },
  };
}

/** Gives the `answers`, and `hide` for any other text. One name always gets the same stand-in, of the same form. */
export function anonymise(log: readonly Exchange[], target: Target, catalog: string, schema: string) {
  // A search of the catalog finds other people's tables too.
  const own = log.map((entry) =>
    entry.columns?.includes("table_schema")
      ? { ...entry, rows: entry.rows?.filter((row) => String(row).includes(schema)) }
      : entry,
  );

  const standIns = new Map<string, string>();
  let count = 0;
  function learn(name: string, given?: string): string {
    const known = standIns.get(name.toLowerCase());
    if (known) return known;
    const number = String(++count);
    const standIn =
      given ??
      (UUID.test(name)
        ? `00000000-0000-0000-0000-${number.padStart(12, "0")}`
        : `principal_${number}${name.includes("@") ? "@example.com" : ""}`);
    const spellings = [
      name,
      encodeURIComponent(name),
      name.replaceAll("`", "``"),
      name.replace(/['\\]/g, "\\$&"),
      JSON.stringify(name).slice(1, -1),
    ];
    for (const spelling of spellings) standIns.set(spelling.toLowerCase(), standIn);
    return standIn;
  }
  learn(catalog, "the_catalog");
  // The host, and the IDs of the workspace and of what runs the statements.
  for (const part of [...(target.address?.match(/(?<=\/\/|=)[^/;:]+/g) ?? []), target.warehouse])
    if (part) learn(part, "hidden");
  for (const entry of own) {
    editedExchange(entry, (text, label) => {
      const name = PRINCIPAL.test(label) ? text : /^Owner: +(.+)/.exec(text)?.[1];
      // A table is `created_by` a version of Spark.
      if (name?.trim() && !/^Spark [\d. ]*$/.test(name)) learn(name.trim());
      return text;
    });
  }

  const names = [...standIns.keys()]
    .sort((one, other) => other.length - one.length)
    .map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const telling = new RegExp(
    `(${ADDRESS.source})|\\b(?=\\w)${EMAIL.source}|(?<!\\w)(?:${names.join("|")})(?!\\w)|${UUID.source}`,
    "gi",
  );
  const hide = (text: string) =>
    text
      .replace(SETTING, "hidden")
      // Text that was cut short may end in half a name.
      .replace(/[^\s"]+…/g, "…")
      .replace(telling, (found, address) => (address ? `${found.split(":")[0]}://hidden` : learn(found)));
  const edit: Edit = (text, label) => (PRIVATE.test(label) ? "hidden" : hide(text));
  return { answers: own.map((entry) => editedExchange(entry, edit)), hide };
}
