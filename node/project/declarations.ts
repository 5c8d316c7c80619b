import { existsSync } from "node:fs";
import { basename, join, resolve, sep } from "node:path";
import type { Declarations } from "../../wasm/boundary/documents.js";
import {
  type Collected,
  type CollectedTables,
  collectTables,
  type NameOptions,
} from "../../wasm/declarations/collect-tables.js";
import { LIMITS, mebibytes, thousands } from "../../wasm/declarations/limits.js";
import { documentOf, entryFinder } from "../../wasm/declarations/lists.js";
import { isMapping } from "../../wasm/declarations/mapping.js";
import type { Path } from "../../wasm/declarations/marks.js";
import { type Format, parseText } from "../../wasm/declarations/parse.js";
import { TextError } from "../../wasm/declarations/text-error.js";
import { readTextFile } from "../files/read-file.js";
import {
  displayPath,
  errorWithSuggestions,
  fileError,
  type Locate,
  problemsInText,
  SourceError,
  type SourceProblem,
} from "../files/source-error.js";
import {
  CONFIG_NAMES,
  EXTENSIONS,
  type FoundFile,
  findFiles,
  formatOf,
  hasGlob,
  importAdvice,
  LOOKS_DECLARED,
  LOOKS_SCRIPTED,
  nearestFolder,
  type Pattern,
  parsePattern,
  realPath,
} from "./find-files.js";
import type { GitTree } from "./git-tree.js";
import type { ModuleLoader } from "./modules.js";

export interface LoadOptions extends NameOptions {
  /** False refuses modules, which run when they are read, and links that lead out of the project. */
  allowCode?: boolean | undefined;
  /** Reads the files as they are at this ref. A path that is not there gives no tables. */
  gitRef?: string | undefined;
  /** Files to pass over: the run's own snapshot, config and outputs. */
  exclude?: readonly string[] | undefined;
  /** Finding no table is no error, as when a change deletes the last declaration. */
  allowEmpty?: boolean | undefined;
  /** Nor is a path that does not exist. */
  allowMissing?: boolean | undefined;
  /** A file with faults gives no tables, instead of an error. So it is at a git ref, where nobody can mend it. */
  lenient?: boolean | undefined;
  /** Without it, all files are read. */
  choice?: Choice | undefined;
  /** In place of a whole copy of `gitRef`. */
  copy?: (() => ReturnType<GitTree["copy"]>) | undefined;
}

/** Which files to read: first among those that were found, and then in view of what has been read, until none. */
export interface Choice {
  first(found: FoundFile[]): Promise<FoundFile[]>;
  next(loaded: LoadedDeclarations): Promise<FoundFile[]>;
}

/** A file as it was read. */
export interface SourceFile extends CollectedTables {
  path: string;
  /** As it is shown. */
  file: string;
  format: Format | "code";
  text: string;
  documents: unknown[];
}

export interface LoadedDeclarations {
  declarations: Declarations;
  /** The files that were read, as they are shown. */
  files: string[];
  /** Takes a path as the core reports it: `["tables", 0, "columns", 2, "type"]`. */
  locate: Locate;
  /** Where the object at `["tables", 0]` is written. */
  originOf(path: Path): (Collected & { source: SourceFile }) | undefined;
  /** When lenient, the faults of the files that gave no tables. */
  unreadable: SourceProblem[];
  /** Files that were met and gave no tables, though their author may think that they do. */
  passedOver: Record<"otherFormats" | "emptyModules", string[]>;
}

/** The work tree, or a copy of a commit. */
interface Tree {
  folder: string;
  display(path: string): string;
}

/** The first key of what this tool writes: snapshots, saved plans and reports. */
const OWN_DOCUMENTS = {
  snapshot_version: "snapshot",
  plan_version: "saved plan",
  schema_version: "run report",
};

const FLAGS: Record<string, string> = { snapshot_version: "--snapshot", plan_version: "--plan" };

/** Finds and reads declarations: files, folders, globs and `MODULE:EXPORT`. Throws `SourceError`. */
export async function loadDeclarations(written: readonly string[], options: LoadOptions) {
  const { gitRef } = options;
  const cwd = process.cwd();
  const patterns = written.map(parsePattern);
  const exclude = options.exclude?.map((path) => resolve(path)) ?? [];
  if (gitRef === undefined)
    return new Loader({ folder: cwd, display: displayPath }, { ...options, exclude }).load(patterns);

  const { treeAt } = await import("./git-tree.js");
  const paths = patterns.map(({ path }) => path);
  const copy =
    options.copy?.() ?? treeAt(gitRef, paths.length > 0 ? paths : [cwd], options.allowCode ?? true).copy();
  try {
    const nearby = exclude.filter((path) => paths.some((at) => isBelow(path, nearestFolder(at))));
    const atRef = { ...options, exclude: nearby.map(copy.inCopy), allowEmpty: true, lenient: true };
    const loader = new Loader(copy, atRef);
    return await loader.load(patterns.map((pattern) => ({ ...pattern, path: copy.inCopy(pattern.path) })));
  } finally {
    copy.remove();
  }
}

const isBelow = (path: string, folder: string): boolean => path.startsWith(join(folder, sep));

class Loader {
  readonly #problems: SourceProblem[] = [];
  readonly #unreadable: SourceProblem[] = [];
  readonly #passedOver: LoadedDeclarations["passedOver"] = { otherFormats: [], emptyModules: [] };
  #modules: ModuleLoader | undefined;
  #size = 0;

  constructor(
    private readonly tree: Tree,
    private readonly options: LoadOptions,
  ) {}

  async load(patterns: Pattern[]): Promise<LoadedDeclarations> {
    const files: string[] = [];
    const entries: (Collected & { source: SourceFile })[] = [];
    let blank = true;
    const { choice } = this.options;
    const all = await this.#find(patterns);
    let batch = (await choice?.first(all)) ?? all;
    do {
      for (const found of batch) {
        const file = this.tree.display(found.path);
        const source = await this.#read(found, file);
        if (!source) continue;
        files.push(file);
        blank &&= source.blank;
        for (const entry of source.entries) entries.push({ ...entry, source });
        this.#refuseTooMuch(file, entries.length);
      }
      if (this.#problems.length > 0) throw await errorWithSuggestions(this.#problems);
      batch = (await choice?.next(this.#loaded(files, entries))) ?? [];
    } while (batch.length > 0);
    if (blank && !this.options.allowEmpty) {
      const searched = patterns.map(({ path }) => this.tree.display(path)).join(", ");
      const message = "No table is declared here: the files are empty, or are not declarations.";
      throw searched ? fileError(searched, message) : fileError(undefined, "No declarations are named.");
    }
    return this.#loaded(files, entries);
  }

  #loaded(files: string[], entries: (Collected & { source: SourceFile })[]): LoadedDeclarations {
    const find = entryFinder(entries);
    return {
      declarations: documentOf(entries),
      files,
      unreadable: this.#unreadable,
      passedOver: this.#passedOver,
      originOf: find,
      locate([list, index, ...rest], side) {
        const origin = find([list, index]);
        return origin && { file: origin.source.file, ...origin.source.locateIn(origin, rest, side) };
      },
    };
  }

  #refuseTooMuch(file: string, tables: number): void {
    const over = (limit: string) =>
      fileError(file, `With this file the run has more than ${limit}, which is the limit. Split the run.`);
    if (tables > LIMITS.tables) throw over(`${thousands(LIMITS.tables)} tables`);
    if (this.#size > LIMITS.totalBytes) throw over(`${mebibytes(LIMITS.totalBytes)} of declarations`);
  }

  /** Each file once, however many patterns or links lead to it. */
  async #find(patterns: Pattern[]): Promise<FoundFile[]> {
    const excluded = new Set(this.options.exclude?.map(realPath));
    const unique = new Map<string, FoundFile>();
    for (const pattern of patterns) {
      const { folder } = this.tree;
      const root = realPath(isBelow(pattern.path + sep, folder) ? folder : nearestFolder(pattern.path));
      for (const found of await this.#match(pattern)) {
        const real = realPath(found.path);
        // Even when named, since a shell turns `*.yaml` into names.
        if (excluded.has(real) || CONFIG_NAMES.includes(basename(found.path))) continue;
        // An error shows a line of the file, so an untrusted link could have a secret printed.
        if (this.options.allowCode === false && existsSync(real) && !isBelow(real, root)) {
          const message =
            "This link leads out of the project, which is refused when code is. Copy the file in.";
          throw fileError(this.tree.display(found.path), message);
        }
        const identity = `${real}\0${found.exportName ?? ""}`;
        if (!unique.has(identity)) unique.set(identity, found);
      }
    }
    if (unique.size > LIMITS.files) {
      const message = `There are more than ${thousands(LIMITS.files)} declaration files, which is the limit. Split the run.`;
      throw fileError(undefined, message);
    }
    return [...unique.values()];
  }

  async #match(pattern: Pattern): Promise<FoundFile[]> {
    const file = this.tree.display(pattern.path);
    const met = await findFiles(pattern, this.tree.display);
    const found = met.filter(({ path, named }) => {
      if (named || !LOOKS_DECLARED.test(path)) return true;
      this.#passOver("otherFormats", path);
      return false;
    });
    if (found.length > 0 || this.options.gitRef !== undefined || this.options.allowMissing) return found;
    if (!existsSync(pattern.path) && !hasGlob(file)) {
      this.#problems.push({ file, message: "There is no such file or folder. Check the path." });
    } else if (!this.options.allowEmpty) {
      const advice = met.some(({ path }) => LOOKS_SCRIPTED.test(path)) ? ` ${importAdvice(file)}` : "";
      this.#problems.push({
        file,
        message: `No declaration file (${EXTENSIONS.join(", ")}) is found here.${advice}`,
      });
    }
    return found;
  }

  /** A leading underscore says that a file is a helper. */
  #passOver(kind: keyof LoadedDeclarations["passedOver"], path: string): void {
    if (!basename(path).startsWith("_")) this.#passedOver[kind].push(this.tree.display(path));
  }

  /** Notes a file's problems and goes on, so that one run reports those of every file. */
  async #read(found: FoundFile, file: string): Promise<SourceFile | undefined> {
    const format = formatOf(found.path);
    if (format === "code" && this.options.allowCode === false) {
      const message = "This declaration is code, and code is refused in this run. Write it as YAML or JSON.";
      this.#problems.push({ file, message });
      return undefined;
    }
    let text = "";
    try {
      if (LOOKS_SCRIPTED.test(found.path))
        throw fileError(file, `This is not a declaration file. ${importAdvice(file)}`);
      if (!format)
        throw fileError(file, `A declaration file's name ends in one of ${EXTENSIONS.join(", ")}.`);
      const limit = format === "json" ? LIMITS.documentBytes : LIMITS.declarationBytes;
      text = readTextFile(found.path, "declaration file", limit, file);
      const source = { path: found.path, file, format, text };
      if (format === "code") {
        this.#modules ??= new (await import("./modules.js")).ModuleLoader();
        // An export that a change adds is not there at the base ref.
        const named = found.named && this.options.gitRef === undefined;
        const exported = await this.#modules.load({ ...found, named }, text);
        if (exported.documents.length === 0) this.#passOver("emptyModules", found.path);
        return { ...source, documents: exported.documents, ...collectTables(exported, this.options) };
      }

      const parsed = parseText(text, format);
      const [first] = parsed.documents;
      const own = Object.entries(OWN_DOCUMENTS).find(
        ([key]) => format === "json" && isMapping(first) && key in first,
      );
      if (own && found.named)
        throw fileError(
          file,
          `This is a ${own[1]}, not a declaration file.${FLAGS[own[0]] ? ` Pass it as: ${FLAGS[own[0]]} ${file}` : ""}`,
        );
      if (own) return undefined;
      this.#size += parsed.size;
      return { ...source, documents: parsed.documents, ...collectTables(parsed, this.options) };
    } catch (error) {
      const problems = this.options.lenient ? this.#unreadable : this.#problems;
      if (error instanceof TextError) problems.push(...problemsInText(error, file, text));
      else if (error instanceof SourceError) problems.push(...error.problems);
      else throw error;
      return undefined;
    }
  }
}
