import { existsSync, statSync } from "node:fs";
import { type Core, loadCore } from "../../wasm/boundary/core.js";
import type { Declarations, HazardCode, PlanSettings, WrittenFiles } from "../../wasm/boundary/documents.js";
import { InputError } from "../../wasm/boundary/errors.js";
import { entriesIn } from "../../wasm/declarations/lists.js";
import { fillVariables } from "../../wasm/declarations/variables.js";
import { readJsonFile } from "../files/json-file.js";
import { type Locate, locateProblem, SourceError } from "../files/source-error.js";
import type { ChangedFiles } from "../project/changed-files.js";
import {
  type Config,
  configAt,
  loadConfig,
  NO_CONFIG,
  reachSameTables,
  readAlike,
} from "../project/config.js";
import { type LoadedDeclarations, type LoadOptions, loadDeclarations } from "../project/declarations.js";
import { type Environment, environmentOf } from "../project/environments.js";
import { hasGlob, parsePattern } from "../project/find-files.js";
import { type ExpandedDeclarations, expandTemplates } from "../project/templates.js";
import { writtenFiles } from "../project/written-files.js";
import { UsageError } from "./exit.js";
import type { Options } from "./options.js";
import type { Inputs } from "./outputs.js";
import { prepareCore } from "./prepare-core.js";
import { describePatterns } from "./report-output.js";
import { note, oneLine, withoutStdout } from "./terminal.js";
import { askerOf } from "./workspace.js";

prepareCore();

type Declared = ExpandedDeclarations & { written(): WrittenFiles | undefined };

/** Whether a command cannot go on without a target, given a config that has several and no default. */
export type TargetNeed = "target" | "any target" | "first target" | "no config";

/** Runs a command. What the core finds wrong in a file that the project has read comes out with its line. */
export async function inProject(
  options: Options,
  need: TargetNeed,
  command: (project: Project) => Promise<number>,
): Promise<number> {
  const [core, config] = await Promise.all([loadCore(), readConfig(options, need)]);
  const project = new Project(core, config, options);
  try {
    return await command(project);
  } catch (error) {
    throw error instanceof InputError ? project.located(error) : error;
  }
}

async function readConfig(options: Options, need: TargetNeed): Promise<Config> {
  if (need === "no config") return NO_CONFIG;
  return loadConfig({
    path: options.config,
    target: options.target,
    variables: options.var,
    ask: need === "target" ? askerOf(options) : undefined,
    firstTarget: need === "first target",
    targetOptional: need === "any target" || Boolean(options.local ?? options.snapshot),
  });
}

/** A pipe, as in `--snapshot <(…)`, is not one. */
function isFile(path: string | undefined): path is string {
  return path !== undefined && existsSync(path) && statSync(path).isFile();
}

const hasFiles = ({ files, unreadable }: LoadedDeclarations) => files.length + unreadable.length > 0;

function warningsOn({ otherFormats, emptyModules }: LoadedDeclarations["passedOver"]): string[] {
  return Object.entries({
    "Not read, as declarations are YAML, JSON, TypeScript or JavaScript": otherFormats,
    "No table is exported by": emptyModules,
  }).flatMap(([why, files]) => {
    if (files.length === 0) return [];
    const listed = oneLine(describePatterns([...new Set(files)]));
    return `warning: ${why}: ${listed}. If that is meant, start the file's name with _.`;
  });
}

/** With `part`, both sides lack what its unread files declare. */
export type Sides = Declared & { base?: Declarations; retargeted?: boolean; part?: ChangedFiles };

/** The config file, and the other files that a command reads. */
export class Project {
  /** What has been read, and so must not be written. */
  readonly inputs: Inputs;
  /** By the core's name for each document. */
  readonly #locators = new Map<string, Locate>();
  /** The files may be loaded twice. */
  readonly #warned = new Set<string>();

  constructor(
    readonly core: Core,
    readonly config: Config,
    readonly options: Options,
  ) {
    this.inputs = {
      "the config file": config.file,
      "a file of the bundle": config.bundle?.files,
      "the snapshot": [options.snapshot, config.snapshot].filter((path) => path !== undefined),
      "the local catalog": [options.local, config.local].filter((path) => path !== undefined),
    };
  }

  /** The declarations named on the command line, or else in the config. */
  patterns(named = this.options.patterns): readonly string[] {
    if (named.includes("")) throw new UsageError("A declaration's path is empty.");
    if (named.length > 0) return named;
    if (this.config.declarations.length > 0) return this.config.declarations;
    throw new UsageError(
      this.config.file
        ? `Name the declarations, or add a "declarations" key to ${this.config.file}.`
        : "Name the declarations (files, folders or globs), or start a project with: delta-engine init",
    );
  }

  declarations({ named = this.options.patterns, optional = false, lenient = false } = {}): Promise<Declared> {
    const leniency = { allowEmpty: optional, allowMissing: optional, lenient };
    return this.#load("declarations", this.patterns(named), leniency);
  }

  /**
   * The declarations now, and at `--base` if that is given. A path may be missing on either side, but not on both.
   * `retargeted` says that the target itself has changed since then.
   */
  async sides(): Promise<Sides> {
    const { base: gitRef, patterns: named } = this.options;
    if (gitRef === undefined) return this.declarations();
    const patterns = this.patterns();
    const then = await configAt(gitRef, this.config, this.options.var);
    const remaining = [];
    for (const pattern of patterns) {
      const isGone = !hasGlob(pattern) && !existsSync(parsePattern(pattern).path);
      const wasDeleted = isGone && hasFiles(await this.#load("base", [pattern], { gitRef }, then));
      if (!wasDeleted) remaining.push(pattern);
    }
    const base = await this.#load("base", named.length > 0 ? named : then.declarations, { gitRef }, then);
    const now = await this.#load("declarations", remaining, { allowEmpty: hasFiles(base) });
    await this.#noteUnsound(base);
    return { ...now, base: base.declarations, retargeted: !reachSameTables(then, this.config) };
  }

  /** The same, of only the files that bear on what has changed. Nothing if any may. */
  async changedSides(gitRef: string): Promise<Sides | undefined> {
    const { core, config } = this;
    const patterns = this.patterns();
    const then = await configAt(gitRef, config, this.options.var);
    if (!reachSameTables(then, config) || !readAlike(then, config)) return undefined;
    const { ChangedFiles, Doubt } = await import("../project/changed-files.js");
    const loadBase = (copy: LoadOptions["copy"]) => this.#load("base", patterns, { gitRef, copy }, then);
    const part = new ChangedFiles({ core, config, gitRef, patterns, loadBase });
    try {
      const now = await this.#load("declarations", patterns, { allowEmpty: true, choice: part });
      return { ...now, base: part.base, part };
    } catch (error) {
      // Only with all files is it sure which of two declarations is at fault.
      if (error instanceof Doubt || error instanceof InputError) return undefined;
      throw error;
    }
  }

  /** An invalid table or file of the base is taken as absent, which would otherwise be a puzzle. */
  async #noteUnsound({ declarations, locate, unreadable }: LoadedDeclarations): Promise<void> {
    const faults = this.core.call("lint", { declarations }).filter(({ rule }) => rule === "declaration");
    const problems = [...unreadable, ...faults.map((fault) => locateProblem(fault, locate))];
    if (problems.length === 0) return;
    const { message } = new SourceError(problems);
    await note(`The base has invalid tables. They count as not declared there.\n${message}`);
  }

  /** `what` is the user's word for the file, and `document` the core's. The core checks the value. */
  readJson<Value>(path: string, what: string, document: "snapshot" | "plan"): Value {
    const { value, locate } = readJsonFile(path, what);
    this.#locators.set(document, locate);
    this.inputs[`the ${what} that is being read`] = path;
    return value as Value;
  }

  /** For a file that something else reads: it is opened here only if there is a problem to place. */
  expectJson(path: string, what: string, document: "snapshot"): void {
    let locate: Locate | undefined;
    this.#locators.set(document, (...place) => {
      locate ??= readJsonFile(path, what).locate;
      return locate(...place);
    });
  }

  settings(): PlanSettings {
    const { allow, batch, select } = this.options;
    const { block, skip } = this.config;
    return { batch, select, allow: allow && this.#hazards(allow), block, skip };
  }

  environment(loaded: Pick<LoadedDeclarations, "declarations" | "originOf">): Environment {
    return this.config.targets ? environmentOf(this.core, this.config.targets, loaded) : {};
  }

  located(error: InputError): SourceError {
    if (error.cause instanceof SourceError) return error.cause;
    return new SourceError(
      error.problems.map((problem) =>
        problem.document === "options"
          ? { message: `--${problem.path[0]}: ${problem.message}` }
          : locateProblem(problem, this.#locators.get(problem.document) ?? (() => undefined)),
      ),
    );
  }

  #hazards(words: string[]): HazardCode[] {
    const known: string[] = this.core.call("vocabulary", {}).hazards;
    const word = words.find((code) => !known.includes(code));
    if (word === undefined) return words as HazardCode[];
    const meant = this.core.call("suggest", { word, known });
    const advice = meant ? `Did you mean ${meant}?` : `The hazards are ${known.join(", ")}.`;
    throw new UsageError(`--allow: there is no hazard "${word}". ${advice}`);
  }

  async #load(
    document: string,
    patterns: readonly string[],
    more: Pick<LoadOptions, "gitRef" | "allowEmpty" | "allowMissing" | "lenient" | "copy"> & {
      choice?: ChangedFiles;
    } = {},
    config = this.config,
  ) {
    const { options } = this;
    const otherInputs = [config.file, options.snapshot, options.local, config.snapshot, config.local];
    const used = new Set<string>();
    const variables = new Proxy(config.variables, {
      get(values, name: string) {
        if (typeof name === "string") used.add(name);
        return values[name];
      },
    });
    const written = await withoutStdout(() =>
      loadDeclarations(patterns, {
        variables,
        defaults: config.defaults,
        allowCode: options.code,
        exclude: [...otherInputs, ...(this.config.bundle?.files ?? [])].filter(isFile),
        ...more,
      }),
    );
    const inFiles = Object.fromEntries(Object.entries(config.variables).filter(([name]) => used.has(name)));
    const lenient = more.lenient || more.gitRef !== undefined;
    const loaded = await expandTemplates(this.core, written, { ...config, variables }, lenient);
    this.#locators.set(document, loaded.locate);
    if (document === "declarations") {
      this.inputs["a declaration"] = loaded.files;
      for (const text of more.choice?.spellings ?? []) fillVariables(text, variables);
      this.#refuseMisspeltVariable(used);
      if (!lenient) this.#refuseBundlesGrants(loaded);
      // Of a few files, most globs match none.
      const isWhole = !more.choice && patterns.join() === config.declarations.join();
      const unmatched = (isWhole ? (loaded.unmatched ?? []) : []).map(
        (glob) =>
          `warning: The override "${oneLine(glob)}" matches no table. Check its spelling in ${config.file}.`,
      );
      for (const warning of [...warningsOn(loaded.passedOver), ...unmatched]) {
        if (!this.#warned.has(warning)) await note(warning);
        this.#warned.add(warning);
      }
    }
    return {
      ...loaded,
      written: () => writtenFiles(loaded, { variables: inFiles, defaults: config.defaults }),
    };
  }

  #refuseBundlesGrants({ declarations, locate }: LoadedDeclarations): void {
    const { bundle, skip } = this.config;
    if (!bundle || skip?.includes("access")) return;
    const problems = entriesIn(declarations).flatMap(({ list, index, declaration }) => {
      const clash = bundle.grantsClash(list, declaration);
      return clash ? { ...locate([list, index, "grants"], "key"), message: clash } : [];
    });
    if (problems.length > 0) throw new SourceError(problems);
  }

  /** Ignored, `--var catlog=test` would send the run to the catalog that the config names. */
  #refuseMisspeltVariable(used: ReadonlySet<string>): void {
    const given = Object.keys(this.options.var ?? {});
    // A bundle's variable may be used only by way of another.
    const meaningful = new Set([...used, ...(this.config.bundle?.names ?? [])]);
    const known = [...meaningful].filter((name) => !given.includes(name));
    for (const word of given.filter((name) => !meaningful.has(name))) {
      const meant = this.core.call("suggest", { word, known });
      if (meant) throw new UsageError(`--var: no declaration uses "${word}". Did you mean ${meant}?`);
    }
  }
}
