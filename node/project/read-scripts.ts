import { readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { MIB, mebibytes } from "../../wasm/declarations/limits.js";
import { readTextFile } from "../files/read-file.js";
import { displayPath, fileError } from "../files/source-error.js";
import { findFiles, LOOKS_SCRIPTED, realPath } from "./find-files.js";

const FILE_BYTES = 16 * MIB;
const TOTAL_BYTES = 64 * MIB;
const LISTS_SCRIPTS = /^sqitch\.plan$|(changelog.*|^master)\.(xml|ya?ml|json)$/i;

type TextFile = { name: string; text: string };

const shown = (path: string) => displayPath(resolve(path));

/** The scripts that files, folders and globs lead to, each once. Throws `SourceError`. */
export async function readScripts(
  patterns: readonly string[],
): Promise<{ scripts: TextFile[]; lists: TextFile[] }> {
  const paths: string[] = [];
  for (const pattern of patterns) {
    const met = await findFiles({ path: resolve(pattern) }, shown);
    const found = met.filter(({ path, named }) => named || LOOKS_SCRIPTED.test(path));
    if (found.length === 0)
      throw fileError(
        shown(pattern),
        "No script (.sql, .ddl, .ipynb, .py or .scala) is found here. Check the path.",
      );
    for (const { path } of found) paths.push(path);
  }

  const scripts = new Map<string, TextFile>();
  let size = 0;
  for (const path of paths) {
    const name = shown(path);
    const text = readTextFile(path, "script", FILE_BYTES, name);
    const identity = realPath(path);
    if (scripts.has(identity)) continue;
    scripts.set(identity, { name, text });
    size += Buffer.byteLength(text);
    if (size > TOTAL_BYTES)
      throw fileError(
        name,
        `With this file the scripts are over ${mebibytes(TOTAL_BYTES)}, which is the limit.`,
      );
  }
  return { scripts: [...scripts.values()], lists: listsNear(paths) };
}

/** Sqitch and Liquibase keep the order in a file of their own, beside the scripts or up to two folders above. */
function listsNear(paths: string[]): TextFile[] {
  const folders = new Set(paths.map(dirname).flatMap((own) => [own, dirname(own), dirname(dirname(own))]));
  return [...folders]
    .sort((a, b) => b.length - a.length)
    .flatMap((folder) =>
      filesIn(folder).flatMap((name) => (LISTS_SCRIPTS.test(name) ? join(folder, name) : [])),
    )
    .map((path) => ({
      name: shown(path),
      text: readTextFile(path, "list of scripts", FILE_BYTES, shown(path)),
    }));
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      entry.isFile() ? entry.name : [],
    );
  } catch {
    // A folder above the scripts need not be the user's to read.
    return [];
  }
}
