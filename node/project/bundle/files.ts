// Reads a Databricks bundle's files, and merges them as its own tool does. Nothing in them is run.
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { escapePath, globSync } from "tinyglobby";
import { LIMITS } from "../../../wasm/declarations/limits.js";
import { isMapping, type Mapping, setKey } from "../../../wasm/declarations/mapping.js";
import type { Path } from "../../../wasm/declarations/marks.js";
import { quoted } from "../../../wasm/declarations/text-error.js";
import { decodeText } from "../../files/decode.js";
import { readTextFile } from "../../files/read-file.js";
import {
  displayPath,
  fileError,
  parseFile,
  SourceError,
  type SourceLocation,
} from "../../files/source-error.js";
import { formatOf, realPath } from "../find-files.js";
import { fileAt, treeAt } from "../git-tree.js";

export interface BundleFiles {
  /** The root file, as it is shown. */
  file: string;
  /** The files, as they are shown. A declaration that an include happens to match is not among them. */
  files: string[];
  settings: Mapping;
  /** By name. A bundle that lists none has one, named `default`. */
  targets: Mapping;
  /** A target's variable-overrides.json. */
  overrides(target: string): Mapping;
  /** The last file that sets this. `byGlob` says that the root file does not name that file. */
  origin(path: Path): (SourceLocation & { byGlob: boolean }) | undefined;
}

/** Own keys only, as the names are the user's. */
export const at = (value: unknown, ...path: Path): unknown =>
  path.reduce(
    (holder, step) =>
      typeof holder === "object" && holder && Object.hasOwn(holder, step) ? Object(holder)[step] : undefined,
    value,
  ) ?? undefined;

export function mappingAt(value: unknown, ...path: Path): Mapping {
  const found = at(value, ...path);
  return isMapping(found) ? found : {};
}

/** Mappings combine, lists are joined, and otherwise the later value wins. */
export function merge(earlier: unknown, later: unknown): unknown {
  if (Array.isArray(earlier) && Array.isArray(later)) return [...earlier, ...later];
  if (!isMapping(earlier) || !isMapping(later)) return later ?? earlier;
  const merged = { ...earlier };
  for (const [key, value] of Object.entries(later)) setKey(merged, key, merge(at(earlier, key), value));
  return merged;
}

const SECTIONS = ["bundle", "workspace", "variables", "resources", "targets", "environments"];
const GLOB = /[*?[]/;
const isData = (path: string) => ["yaml", "json"].includes(formatOf(path) ?? "");
const isWithin = (path: string, folder: string) => (path + sep).startsWith(join(folder, sep));

function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

function parse(text: string, file: string) {
  const parsed = parseFile(text, formatOf(file) === "json" ? "json" : "yaml", file);
  const settings = parsed.documents[0] ?? {};
  if (!isMapping(settings)) throw fileError(file, "A bundle's file holds a mapping: lines of key: value.");
  return { file, settings, locate: (path: Path) => ({ file, ...parsed.locate([0, ...path]) }) };
}

/** An error shows a line of the file, so a link or an include could otherwise have a secret printed. */
function readWithin(bounds: string[], path: string, file = displayPath(path)) {
  const real = realPath(path);
  if (existsSync(real) && !bounds.some((folder) => isWithin(real, realPath(folder))))
    throw fileError(file, "This file of the bundle is outside the repository. Copy it in.");
  if (!isData(real)) throw fileError(file, "A bundle's file must be a .yml, .yaml or .json file.");
  return parse(readTextFile(real, "bundle's file", LIMITS.declarationBytes, file), file);
}

/** A bundle's globs have only `*`, `?` and `[ ]`. So `**` does not descend, and braces are text. */
function matches(folder: string, pattern: string): string[] {
  if (!GLOB.test(pattern)) return [join(folder, pattern)];
  const glob = pattern.replace(/\*+/g, "*").replace(/[{}()!]/g, escapePath);
  return globSync(glob, { cwd: folder, dot: true, expandDirectories: false, absolute: true })
    .map((path) => resolve(path))
    .sort();
}

/** `path` is absolute. Throws `SourceError`. */
export function readBundleFiles(path: string, configFolder: string, gitRef?: string): BundleFiles {
  const folder = dirname(path);
  const repository = repositoryOf(configFolder);
  const bounds = repository ? [repository] : [configFolder, folder];
  const atRef = (wanted: string) => {
    const bytes = gitRef === undefined ? undefined : fileAt(gitRef, wanted, configFolder);
    const file = `${gitRef}:${displayPath(wanted)}`;
    return bytes ? parse(decodeText(bytes, file), file) : undefined;
  };
  const root = gitRef === undefined ? readWithin(bounds, path) : atRef(path);
  if (!root) throw fileError(displayPath(path), `The bundle is not there at ${gitRef}.`);

  const patterns = [root.settings.include ?? []].flat().map((written, index) => {
    const pattern = resolve(folder, String(written));
    if (!isAbsolute(String(written)) && bounds.some((bound) => isWithin(pattern, bound))) return pattern;
    const message = `The include ${quoted(String(written))} must be a relative path inside the repository.`;
    throw new SourceError([{ ...root.locate(["include", index]), message }]);
  });
  const copy =
    gitRef !== undefined && patterns.length > 0 ? treeAt(gitRef, patterns, false).copy() : undefined;
  const sources = [{ ...root, byGlob: false }];
  try {
    const from = copy?.inCopy(folder) ?? folder;
    const seen = new Set([join(from, relative(folder, path))]);
    for (const pattern of patterns.map((each) => relative(folder, each).replaceAll(sep, "/")))
      for (const found of matches(from, pattern)) {
        if (seen.has(found)) continue;
        seen.add(found);
        const read = readWithin(copy ? [copy.folder] : bounds, found, copy?.display(found));
        sources.push({ ...read, byGlob: GLOB.test(pattern) });
      }
  } finally {
    copy?.remove();
  }

  const settings = sources.map((source): unknown => source.settings).reduce(merge) as Mapping;
  // `environments` is the older word.
  const targetsKey = at(settings, "targets") ? "targets" : "environments";
  const targets = mappingAt(settings, targetsKey);
  return {
    file: root.file,
    files: sources.flatMap(({ file, settings }) => (SECTIONS.some((key) => key in settings) ? file : [])),
    settings,
    targets: Object.keys(targets).length > 0 ? targets : { default: {} },
    overrides(target) {
      const file = join(folder, ".databricks", "bundle", target, "variable-overrides.json");
      // Git usually ignores this file, and then it holds for the base too.
      return (atRef(file) ?? (existsSync(file) ? readWithin(bounds, file) : undefined))?.settings ?? {};
    },
    origin([first = "", ...rest]) {
      const wanted = [first === "targets" ? targetsKey : first, ...rest];
      const source = sources.findLast((each) => at(each.settings, ...wanted) !== undefined);
      return source && { ...source.locate(wanted), byGlob: source.byGlob };
    },
  };
}
