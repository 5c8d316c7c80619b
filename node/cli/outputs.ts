// Files that flags such as --out name. A slip of the hand there must not cost a file.
import { accessSync, constants, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { CommandError, UsageError } from "./exit.js";

/** Paths by what they are to the user, such as `the snapshot`. */
export type Inputs = Record<string, string | readonly string[] | undefined>;

const FLAGS = { plan: "--out", snapshot: "--out", answers: "--out", page: "--html", viewer: "--out" };
type Kind = keyof typeof FLAGS;
const NAMES: Record<Kind, string> = {
  plan: "a saved plan",
  snapshot: "a snapshot or a local catalog",
  answers: "a file of verify's answers",
  page: "a review page",
  viewer: "a review page",
};

/** Refuses an output that would replace another file, or that cannot be written. Call it before the work. */
export function checkOutputs(outputs: Partial<Record<Kind, string | undefined>>, inputs: Inputs): void {
  const wanted = Object.entries(outputs).filter((output): output is [Kind, string] => Boolean(output[1]));
  if (wanted.length === 0) return;
  const taken = new Map<string, string>();
  for (const [name, paths = []] of Object.entries(inputs)) {
    for (const path of [paths].flat()) taken.set(identity(path), name);
  }
  for (const [kind, path] of wanted) {
    const given = `${FLAGS[kind]} ${path}`;
    if (stat(path)?.isDirectory() || /[\\/]$/.test(path))
      throw new UsageError(`${given} is a folder. Name a file.`);
    if (path === "-") throw new UsageError(`${FLAGS[kind]} cannot be stdout here. Name a file.`);
    const input = taken.get(identity(path));
    if (input) throw new UsageError(`${given} would overwrite ${input}. Choose another path.`);
    const other = otherContent(path, kind);
    if (other) throw new UsageError(`${given} would overwrite ${other}. Choose another path, or delete it.`);
    if (!isWritable(path))
      throw new CommandError(`${given} cannot be written. Choose a folder that you can write to.`);
    taken.set(identity(path), `the ${FLAGS[kind]} file`);
  }
}

function stat(path: string) {
  try {
    return statSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

/** The same for any two paths to one file, through links too, whether or not it exists yet. */
function identity(path: string): string {
  const found = stat(path);
  // Some network drives number every file zero.
  if (found) return found.ino === 0n ? realpathSync(path) : `${found.dev}:${found.ino}`;
  const parent = dirname(resolve(path));
  return parent === resolve(path) ? parent : join(identity(parent), basename(path));
}

/** Only an earlier output of the same kind is replaced. This names whatever else the file holds. */
function otherContent(path: string, kind: Kind): string | undefined {
  const found = stat(path);
  if (!found?.isFile() || found.size === 0n) return undefined;
  const held = kindOf(path);
  if (held === (kind === "viewer" ? "page" : kind)) return undefined;
  return held ? NAMES[held] : `a file that is not ${NAMES[kind]}`;
}

function kindOf(path: string): Kind | undefined {
  let text: string;
  try {
    // Dropping the zero bytes finds the keys in UTF-16 too.
    text = readFileSync(path, "latin1").replaceAll("\0", "");
  } catch {
    return undefined;
  }
  if (/^<!doctype html/i.test(text)) return text.includes("delta-engine</title>") ? "page" : undefined;
  // A JSON object, after any byte order mark.
  if (!/^[\s\xbb-\xff]*\{/.test(text)) return undefined;
  if (/"verify_version"\s*:/.test(text)) return "answers";
  // A saved plan holds a snapshot, so it is looked for first.
  if (/"plan_version"\s*:/.test(text)) return "plan";
  return /"snapshot_version"\s*:/.test(text) ? "snapshot" : undefined;
}

/** A file is replaced from beside it, so it is the nearest existing folder that must allow writing. */
function isWritable(path: string): boolean {
  if (stat(path)?.isFile() === false) return true;
  let folder = dirname(resolve(path));
  while (!stat(folder) && dirname(folder) !== folder) folder = dirname(folder);
  try {
    accessSync(folder, constants.W_OK);
    return statSync(folder).isDirectory();
  } catch {
    return false;
  }
}
