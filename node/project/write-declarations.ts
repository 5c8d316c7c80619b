import { createHash } from "node:crypto";
import { lstat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { redactData } from "../../wasm/boundary/secrets.js";
import type { Spellings } from "../../wasm/declarations/escape-names.js";
import type { Entry } from "../../wasm/declarations/lists.js";
import { nameOf } from "../../wasm/declarations/mapping.js";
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
  /** The file that declares a table already, by the table's full name. */
  declaredIn?: ReadonlyMap<string, string> | undefined;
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

/**
 * Writes one file for each object, and never a second: one that another file declares is left to that file, unless
 * `force` can replace it whole. Throws `SourceError`.
 */
export async function writeDeclarations(
  tables: readonly Entry[],
  { folder, format = "yaml", force = false, spellings, declaredIn = new Map(), variables }: WriteOptions,
): Promise<{ written: Map<string, Entry>; kept: { table: string; file: string }[] }> {
  const write = format === "ts" ? writeModule : writeYaml;
  const tablesIn = new Map<string, number>();
  for (const file of declaredIn.values()) tablesIn.set(file, (tablesIn.get(file) ?? 0) + 1);
  const written = new Map<string, Entry>();
  const kept = [];
  const taken = new Set(tables.map((table) => filledName(table, variables)));
  for (const table of tables) {
    const name = filledName(table, variables);
    // A variable without a value goes by its own name, unless that is another object's.
    const plain = variables ? name.replace(VARIABLE, "$1") : name;
    const usual = join(folder, fileName(taken.has(plain) ? name : plain, format));
    taken.add(plain);
    const file = declaredIn.get(name) ?? usual;
    const isOwnFile =
      tablesIn.get(file) === 1 &&
      resolve(dirname(file)) === resolve(folder) &&
      formatOf(file) === formatOf(usual);
    if (resolve(file) === resolve(usual) || (force && isOwnFile))
      written.set(join(folder, basename(file)), table);
    else kept.push({ table: name, file });
  }

  const problems: SourceProblem[] = [];
  for (const path of written.keys()) {
    const existing = await lstat(path).catch(() => undefined);
    const refuse = (message: string) => problems.push({ file: path, message });
    if (!existing) continue;
    if (!existing.isFile()) refuse("A folder or a link is in the way, so nothing was written. Move it.");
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
