// Files that flags such as --out name. A slip of the hand there must not cost an input.
import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UsageError } from "./exit.js";

/** Paths by what they are to the user, such as `the --snapshot file`. */
export type NamedPaths = Record<string, string | readonly string[] | undefined>;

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
  if (found) return found.ino === 0n ? realpathSync.native(path) : `${found.dev}:${found.ino}`;
  const parent = dirname(resolve(path));
  return parent === resolve(path) ? parent : join(identity(parent), basename(path));
}

function listed(paths: NamedPaths): [name: string, path: string][] {
  return Object.entries(paths).flatMap(([name, value]) =>
    [value ?? []].flat().map((path): [string, string] => [name, path]),
  );
}

/** Refuses an output that is an input or another output. Call it before doing any work. */
export function refuseOverlaps(outputs: NamedPaths, inputs: NamedPaths): void {
  const wanted = listed(outputs);
  if (wanted.length === 0) return;
  const taken = new Map(listed(inputs).map(([name, path]) => [identity(path), name]));
  for (const [flag, path] of wanted) {
    const owner = taken.get(identity(path));
    if (owner) throw new UsageError(`${flag} ${path} would overwrite ${owner}. Choose another path.`);
    taken.set(identity(path), `the ${flag} file`);
  }
}

/** Also refuses a folder, and declarations that this run does not read, as in `--out tables/*.yaml`. */
export function checkOutputs(outputs: NamedPaths, inputs: NamedPaths): void {
  refuseOverlaps(outputs, inputs);
  for (const [flag, path] of listed(outputs)) {
    const found = stat(path);
    if (found?.isDirectory() || /[\\/]$/.test(path)) {
      throw new UsageError(`${flag} ${path} is a folder. Name a file.`);
    }
    if (found?.isFile() && found.size > 0n && mayHoldDeclarations(path)) {
      throw new UsageError(`${flag} ${path} would overwrite what may be declarations. Choose another path.`);
    }
  }
}

function mayHoldDeclarations(path: string): boolean {
  if (!/\.(json|ya?ml|m?[jt]s)$/i.test(realpathSync(path))) return false;
  // Dropping the zero bytes finds the keys in UTF-16 too.
  const text = readFileSync(path, "latin1").replaceAll("\0", "");
  if (/"(plan|snapshot|schema)_version"\s*:/.test(text)) return false;
  return !/\.json$/i.test(path) || /"(tables|columns)"\s*:/.test(text);
}
