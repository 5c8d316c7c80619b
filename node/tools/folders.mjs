import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/**
 * Every file below a folder, as sorted paths from it.
 * @param {string} folder
 */
export function filesBelow(folder) {
  if (!existsSync(folder)) return [];
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return paths.filter((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.isFile()).sort();
}

/**
 * Makes these the folder's only files. Unchanged ones are not touched, for whoever is running them.
 * @param {string} folder
 * @param {Map<string, Uint8Array>} files
 * @param {(path: string) => boolean} isForeign files that another step owns
 */
export function syncFolder(folder, files, isForeign = () => false) {
  for (const [name, contents] of files) {
    const path = join(folder, name);
    if (existsSync(path) && readFileSync(path).equals(contents)) continue;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents);
  }
  for (const name of filesBelow(folder)) {
    if (!files.has(name) && !isForeign(name)) rmSync(join(folder, name));
  }
}
