import { createHash } from "node:crypto";
import { lstat, readFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { groupBy } from "../../wasm/boundary/groups.js";
import { keyOf } from "../../wasm/boundary/report-document.js";
import { redactData } from "../../wasm/boundary/secrets.js";
import type { Spellings } from "../../wasm/declarations/escape-names.js";
import { type Entry, entriesIn, isDocument } from "../../wasm/declarations/lists.js";
import { nameOf } from "../../wasm/declarations/mapping.js";
import { parseText } from "../../wasm/declarations/parse.js";
import { rewritePlaces } from "../../wasm/declarations/variable-places.js";
import type { Variables } from "../../wasm/declarations/variables.js";
import { writeModule } from "../../wasm/declarations/write-module.js";
import { writeYaml } from "../../wasm/declarations/write-yaml.js";
import { isReadOnly, writeAtomically } from "../files/atomic-write.js";
import { SourceError, type SourceProblem } from "../files/source-error.js";
import { formatOf, isDeclarationName } from "./find-files.js";

export interface WriteOptions {
  folder: string;
  format?: "yaml" | "ts" | undefined;
  force?: boolean | undefined;
  spellings?: Spellings | undefined;
  /** What is declared already, and where. */
  declared?: readonly (Entry & { file: string })[] | undefined;
  /** Given when each `${name}` in the declarations is a variable, and not text. It need not hold them all. */
  variables?: Variables | undefined;
}

const LONGEST_STEM = 120;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)\./;

/**
 * `catalog.schema.table.yaml`. A name that some file system would refuse or confuse with another, or that a
 * search for declarations would pass over, is simplified and gets a hash of the real one.
 */
function fileName(name: string, extension: string): string {
  const parts = name.split(".");
  const stem = parts.map((part) => part.replace(/[^a-z0-9_-]/g, "_").replace(/^-/, "_")).join(".");
  const plain = `${stem}.${extension}`;
  const isSafe = stem.length <= LONGEST_STEM && !WINDOWS_DEVICE.test(stem) && isDeclarationName(plain);
  if (isSafe && stem === parts.join(".")) return plain;
  const hash = createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 10);
  return `${stem.slice(0, LONGEST_STEM).replace(WINDOWS_DEVICE, "$1_.")}~${hash}.${extension}`;
}

const VARIABLE = /\$\{([\w.-]+)\}/g;

/** The full name, with the values of the variables that are set. */
function filledName({ declaration }: Entry, variables: Variables | undefined): string {
  if (!variables) return nameOf(declaration);
  const value = (whole: string, name: string) =>
    Object.hasOwn(variables, name) ? String(variables[name]) : whole;
  return nameOf(rewritePlaces(declaration, (text) => text.replace(VARIABLE, value)));
}

/** A function, a volume and a table may have the same name. */
const identity = (entry: Entry, variables?: Variables): string =>
  keyOf(entry.list.slice(0, -1), filledName(entry, variables));

/** For a file that did not load, as when one of its variables is not set. */
async function listsSeveral(path: string): Promise<boolean> {
  const text = await readFile(path, "utf8");
  try {
    const documents = parseText(text, "yaml").documents.flat();
    if (formatOf(path) === "yaml")
      return documents.flatMap((each) => (isDocument(each) ? entriesIn(each) : (each ?? []))).length > 1;
  } catch {
    // Its keys still show how many it meant to declare.
  }
  return (text.match(/\bcatalog["']?:/g)?.length ?? 0) > 1;
}

/**
 * Writes one file for each object, and never a second: one that another file declares is left to that file, unless
 * `force` can replace it whole. Throws `SourceError`.
 */
export async function writeDeclarations(
  tables: readonly Entry[],
  { folder, format = "yaml", force = false, spellings, declared = [], variables }: WriteOptions,
): Promise<{ written: Map<string, Entry>; kept: { table: string; file: string }[] }> {
  const write = format === "ts" ? writeModule : writeYaml;
  const declaredIn = new Map(declared.map((entry) => [identity(entry), entry.file]));
  const byFile = groupBy(declared, ({ file }) => resolve(file));
  const written = new Map<string, Entry>();
  const kept = [];
  const taken = new Set(tables.map((table) => filledName(table, variables)));
  const known = new Set([...declaredIn.keys(), ...tables.map((table) => identity(table, variables))]);
  for (const table of tables) {
    const name = filledName(table, variables);
    const own = identity(table, variables);
    // A variable without a value goes by its own name, unless that is another object's.
    const plain = variables ? name.replace(VARIABLE, "$1") : name;
    const isShared = [name, `${name}()`].some((other) => other !== own && known.has(other));
    const stem = own !== name && isShared ? own : taken.has(plain) ? name : plain;
    const usual = join(folder, fileName(stem, format));
    taken.add(plain);
    const file = declaredIn.get(own) ?? usual;
    const isOwnFile =
      byFile.get(resolve(file))?.length === 1 &&
      resolve(dirname(file)) === resolve(folder) &&
      formatOf(file) === formatOf(usual);
    if (!declaredIn.has(own) || (isOwnFile && (force || resolve(file) === resolve(usual))))
      written.set(join(folder, basename(file)), table);
    else kept.push({ table: name, file });
  }

  const problems: SourceProblem[] = [];
  for (const [path, table] of written) {
    const existing = await lstat(path).catch(() => undefined);
    const refuse = (message: string) => problems.push({ file: path, message });
    if (!existing) continue;
    if (!existing.isFile()) refuse("A folder or a link is in the way, so nothing was written. Move it.");
    else if (
      byFile.get(resolve(path))?.some((entry) => identity(entry) !== identity(table, variables)) ??
      (await listsSeveral(path))
    )
      refuse("This file declares other objects, so nothing was written. Rename it.");
    else if (!force)
      refuse("This file already exists, so nothing was written. Pass --force to overwrite it.");
    else if (isReadOnly(path))
      refuse("This file is read-only, so nothing was written. Make it writable, or leave its table out.");
  }
  if (problems.length > 0) throw new SourceError(problems);

  for (const [path, table] of written)
    await writeAtomically(path, write(redactData(table), spellings, Boolean(variables)));
  return { written, kept };
}
