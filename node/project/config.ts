import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { loadCore } from "../../wasm/boundary/core.js";
import type { HazardCode } from "../../wasm/boundary/documents.js";
import type { LintConfig } from "../../wasm/boundary/protocol.js";
import type { Defaults } from "../../wasm/declarations/collect-tables.js";
import { LIMITS } from "../../wasm/declarations/limits.js";
import { quoted } from "../../wasm/declarations/text-error.js";
import { fillVariables, type Variables } from "../../wasm/declarations/variables.js";
import { decodeText } from "../files/decode.js";
import { readTextFile } from "../files/read-file.js";
import {
  displayPath,
  errorWithSuggestions,
  fileError,
  type Locate,
  parseFile,
  SourceError,
} from "../files/source-error.js";
import type { Ask, Bundle, BundleSettings } from "./bundle/targets.js";
import type { ConfigDocument, TargetSection } from "./config-shape.js";
import { type Targets, targetsOf } from "./environments.js";
import { CONFIG_NAMES, formatOf } from "./find-files.js";

export interface ConfigOptions {
  /** Without it, the file is looked for here and in the folders above, up to the repository's root. */
  path?: string | undefined;
  target?: string | undefined;
  /** From `--var`. These win over the file's. */
  variables?: Variables | undefined;
  /** The run does not take its catalog from a target, so it can go on when there is no default one. */
  targetOptional?: boolean | undefined;
  /** Or take the first, as the command needs variables but gives the same result with any. */
  firstTarget?: boolean | undefined;
  /** For what a bundle leaves to the workspace. Without it, the run stays offline. */
  ask?: Ask | undefined;
}

/** The file's settings for one target. Paths are relative to the working folder, or absolute. */
export interface Config
  extends Pick<TargetSection, "host" | "profile" | "warehouse" | "spark" | "local" | "snapshot" | "skip"> {
  /** Undefined when there is no config file. */
  file?: string | undefined;
  target?: string | undefined;
  declarations: string[];
  variables: Variables;
  defaults: Defaults;
  block?: HazardCode[] | undefined;
  targets?: Targets | undefined;
  ledger?: { table: string; lockSeconds: number | undefined } | undefined;
  lint?: LintConfig | undefined;
  bundle?: BundleSettings | undefined;
  /** The file's settings as they are written. */
  written?: unknown;
  /** Takes a path from the top of the file: `["lint", "rules"]`. */
  locate: Locate;
}

export const NO_CONFIG: Config = { declarations: [], variables: {}, defaults: {}, locate: () => undefined };

/** Throws `SourceError`. */
export async function loadConfig(options: ConfigOptions): Promise<Config> {
  const { variables = {} } = options;
  const path = options.path === undefined ? findConfig(process.cwd()) : resolve(options.path);
  if (path === undefined) {
    if (options.target === undefined) return { ...NO_CONFIG, variables };
    const message = `There is no ${CONFIG_NAMES[0]} to define the target ${quoted(options.target)}. Run delta-engine init, or pass --config FILE.`;
    throw fileError(undefined, message);
  }

  const file = displayPath(path);
  const text = readTextFile(path, "config file", LIMITS.configBytes, file);
  const read = await readConfig(text, file);
  const target = options.target ?? ((read.bundle && process.env.DATABRICKS_BUNDLE_TARGET) || undefined);
  const name = await chooseTarget(read.document, { ...options, target }, file, read.locate);
  return settingsOf(read, file, name, variables, options.ask);
}

/** The same target's settings at a git ref. If there were none, it has no `target`, and the rest is as it is now. */
export async function configAt(gitRef: string, now: Config, variables: Variables = {}): Promise<Config> {
  const { file, target } = now;
  const bytes = file === undefined ? undefined : (await import("./git-tree.js")).fileAt(gitRef, file);
  if (file === undefined || bytes === undefined) return now;
  const unknown = { ...now, target: undefined, written: undefined, locate: () => undefined };
  if (bytes === null) return unknown;
  try {
    const read = await readConfig(decodeText(bytes, file), file, gitRef);
    if (target !== undefined && !Object.hasOwn(read.document.targets ?? {}, target))
      return { ...unknown, written: read.written, locate: read.locate };
    const ask = now.bundle?.ask;
    const then = await settingsOf(read, file, target, variables, ask && ((_, question) => ask(question)));
    return {
      ...then,
      declarations: then.declarations.length > 0 ? then.declarations : now.declarations,
      variables: { ...now.variables, ...then.variables },
      defaults: { ...now.defaults, ...then.defaults },
    };
  } catch (error) {
    if (error instanceof SourceError) return unknown;
    throw error;
  }
}

/** Whether a file that has not changed declares the same under both. */
export function readAlike(one: Config, other: Config): boolean {
  const text = ({ written, declarations, variables, defaults }: Config) =>
    JSON.stringify([written, declarations, variables, defaults]);
  return text(one) === text(other);
}

/** Whether a declaration that is in sync under one is in sync under the other. */
export function reachSameTables(one: Config, other: Config): boolean {
  const keys = ["target", "host", "profile", "spark", "local", "snapshot", "skip"] as const;
  return keys.every((key) => String(one[key]) === String(other[key]));
}

type ReadConfig = { document: ConfigDocument; written: unknown; locate: Locate; bundle?: Bundle | undefined };

async function settingsOf(
  { document, written, locate, bundle }: ReadConfig,
  file: string,
  name: string | undefined,
  variables: Variables,
  ask?: Ask,
): Promise<Config> {
  const target: TargetSection = (name === undefined ? undefined : document.targets?.[name]) ?? {};
  const folder = relative(".", dirname(resolve(file)));
  const fromCwd = (written: string) =>
    isAbsolute(written) ? written : join(folder, written.replaceAll("\\", "/"));
  const block = [...new Set([...(document.block ?? []), ...(target.block ?? [])])];
  const bundled = await bundle?.settings(name, variables, ask);
  const values = bundled?.variables ?? { ...document.variables, ...target.variables, ...variables };
  const { host, profile, warehouse } = bundled?.bundle.connection ?? target;
  const table = target.ledger === undefined ? undefined : fillVariables(target.ledger, values);
  if (table !== undefined && !(typeof table === "string" && /^[^.]+\.[^.]+\.[^.]+$/.test(table))) {
    const fault =
      typeof table === "string" ? { message: "Write the ledger's name as catalog.schema.table." } : table;
    throw await errorWithSuggestions([{ ...locate(["targets", name ?? "", "ledger"]), ...fault }]);
  }
  return {
    ...target,
    host,
    profile,
    warehouse,
    bundle: bundled?.bundle,
    file,
    target: name,
    declarations: (target.declarations ?? document.declarations ?? []).map(fromCwd),
    variables: values,
    defaults: { ...document.defaults, ...target.defaults },
    local: target.local && fromCwd(target.local),
    snapshot: target.snapshot && fromCwd(target.snapshot),
    block: block.length > 0 ? block : undefined,
    targets: name === undefined ? undefined : await targetsOf(document, name, values, locate),
    ledger:
      table === undefined ? undefined : { table, lockSeconds: Number(target.lock_seconds) || undefined },
    lint: document.lint as LintConfig | undefined,
    written,
    locate,
  };
}

function findConfig(folder: string): string | undefined {
  const [path, second] = CONFIG_NAMES.map((name) => join(folder, name)).filter(existsSync);
  if (second) throw fileError(folder, `Both ${CONFIG_NAMES.join(" and ")} are here. Keep one.`);
  if (path || existsSync(join(folder, ".git")) || dirname(folder) === folder) return path;
  return findConfig(dirname(folder));
}

async function readConfig(text: string, path: string, gitRef?: string): Promise<ReadConfig> {
  const file = gitRef === undefined ? path : `${gitRef}:${path}`;
  const parsed = parseFile(text, formatOf(file) === "json" ? "json" : "yaml", file);
  const filled = [...parsed.documents.keys()].filter((index) => parsed.documents[index] !== null);
  const [index = 0, second] = filled;
  const locate: Locate = (at, side) => ({ file, ...parsed.locate([index, ...at], side) });
  if (second !== undefined) {
    const message =
      "The config file holds one YAML document, and a second starts here. Remove the --- above.";
    throw new SourceError([{ file, ...parsed.locate([second]), message }]);
  }

  const { readConfigDocument } = await import("./config-shape.js");
  const written = parsed.documents[index] ?? null;
  const read = readConfigDocument(written, (await loadCore()).call("vocabulary", {}));
  if (!Array.isArray(read)) {
    if (read.bundle === undefined) return { document: read, written, locate };
    const bundle = new (await import("./bundle/targets.js")).Bundle(read, path, gitRef);
    return { document: bundle.document(), written, locate, bundle };
  }
  const problems = read.map(({ path, side, ...problem }) => ({ ...locate(path, side), ...problem }));
  throw await errorWithSuggestions(problems.sort((one, other) => (one.line ?? 0) - (other.line ?? 0)));
}

async function chooseTarget(
  { targets = {}, default_target: fallback }: ConfigDocument,
  { target, targetOptional, firstTarget }: ConfigOptions,
  file: string,
  locate: Locate,
): Promise<string | undefined> {
  const known = Object.keys(targets);
  const choices = known.length > 0 ? `The targets are ${known.join(", ")}.` : "The file has no targets.";
  const unknown = (word: string) => ({
    message: `Unknown target ${quoted(word)}. ${choices}`,
    unknown: { word, known },
  });
  if (fallback !== undefined && !known.includes(fallback)) {
    throw await errorWithSuggestions([{ ...locate(["default_target"]), ...unknown(fallback) }]);
  }
  if (target !== undefined && !known.includes(target))
    throw await errorWithSuggestions([{ file, ...unknown(target) }]);
  const name = target ?? fallback ?? (known.length === 1 || firstTarget ? known[0] : undefined);
  if (name !== undefined || known.length === 0 || targetOptional) return name;
  throw fileError(file, `Choose a target with --target NAME, or set default_target. ${choices}`);
}
