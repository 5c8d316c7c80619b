// Joins a bundle's targets to those of our config.
import { dirname, resolve } from "node:path";
import { mayHoldSecret } from "../../../wasm/boundary/secrets.js";
import type { Variables } from "../../../wasm/declarations/variables.js";
import { SourceError, type SourceProblem } from "../../files/source-error.js";
import type { ConfigDocument, TargetSection } from "../config-shape.js";
import { at, type BundleFiles, readBundleFiles } from "./files.js";
import { type GrantsClash, grantsClashIn } from "./grants.js";
import { BundleValues, type Inputs, type Question } from "./values.js";

export interface Connection extends Pick<TargetSection, "host" | "profile" | "warehouse"> {
  /** Why there is no connecting with these. It is an error only for a run that connects. */
  refusal?: SourceProblem | undefined;
  /** The error for a host that the user's own environment or profile does not name too. */
  unlessConfirmed?: SourceProblem | undefined;
}

/** Resolves to the answer, or to why there is none. */
export type Ask = (connection: Connection, question: Question) => Promise<string | Error>;

/** What a bundle adds to the chosen target's settings. */
export interface BundleSettings {
  files: string[];
  connection: Connection;
  grantsClash: GrantsClash;
  /** What `--var` may set. */
  names: string[];
  /** Asks this target's workspace. The base's values come from there too, never from the base's host. */
  ask?: ((question: Question) => Promise<string | Error>) | undefined;
}

const isFile = ({ local, snapshot }: TargetSection) => (local ?? snapshot) !== undefined;

export class Bundle {
  readonly #files: BundleFiles;

  constructor(
    private readonly own: ConfigDocument,
    configFile: string,
    gitRef?: string,
  ) {
    const folder = dirname(resolve(configFile));
    this.#files = readBundleFiles(resolve(folder, own.bundle?.replaceAll("\\", "/") ?? ""), folder, gitRef);
  }

  /** Our config, as if it listed the bundle's targets too. Their variables are those that the files alone give. */
  document(): ConfigDocument {
    const { targets } = this.#files;
    const names = new Set([...Object.keys(targets), ...Object.keys(this.own.targets ?? {})]);
    const [marked, second] = Object.keys(targets).filter((name) =>
      /^true$/i.test(String(at(targets, name, "default"))),
    );
    const section = (name: string) => ({ ...this.#own(name), variables: this.#values(name).variables() });
    return {
      ...this.own,
      variables: {},
      default_target: this.own.default_target ?? (second ? undefined : marked),
      targets: Object.fromEntries([...names].map((name) => [name, section(name)])),
    };
  }

  /** The settings for this run, in which `--var`, the environment and the workspace have their say. */
  async settings(name: string | undefined, given: Variables, ask?: Ask) {
    const own = this.#own(name);
    const isWorkspace = name !== undefined && !isFile(own) && own.spark === undefined;
    const connection = isWorkspace ? this.#connection(name, own) : {};
    const asked = new Map<string, Promise<string | Error>>();
    const askOnce =
      ask && isWorkspace
        ? (question: Question) => {
            const answer = asked.get(question.join()) ?? ask(connection, question);
            asked.set(question.join(), answer);
            return answer;
          }
        : undefined;
    const values = await this.#answered(name, given, askOnce);
    const warehouse = own.warehouse && values.filled(own.warehouse);
    if (warehouse instanceof Error)
      connection.refusal ??= { message: `The target's warehouse is not known. ${warehouse.message}` };
    else connection.warehouse = warehouse;
    const bundle: BundleSettings = {
      files: this.#files.files,
      connection,
      grantsClash: grantsClashIn(values, this.#files.file),
      names: values.names().flatMap((each) => [each, each.replace(/^var\./, "")]),
      ask: askOnce,
    };
    return { bundle, variables: values.variables() };
  }

  /** Asks until nothing new is wanted, as one answer may be part of the next question. */
  async #answered(name: string | undefined, given: Variables, ask: BundleSettings["ask"]) {
    const answers = new Map<string, string | Error>();
    for (;;) {
      const wanted: Question[] = [];
      const answer = (question: Question) => {
        if (!answers.has(question.join())) wanted.push(question);
        return answers.get(question.join()) ?? new Error("it was not asked.");
      };
      const values = this.#values(name, { given, environment: process.env, ...(ask && { answer }) });
      values.variables();
      if (!ask || wanted.length === 0) return values;
      await Promise.all(wanted.map(async (question) => answers.set(question.join(), await ask(question))));
    }
  }

  #own(name: string | undefined): TargetSection {
    return (name === undefined ? undefined : at(this.own.targets, name)) ?? {};
  }

  #isForeign(name: string | undefined): boolean {
    return name !== undefined && !Object.hasOwn(this.#files.targets, name);
  }

  #values(name: string | undefined, inputs: Omit<Inputs, "own"> = {}): BundleValues {
    const target = this.#own(name);
    const own = { ...this.own.variables, ...target.variables };
    // The bundle's defaults may well be production's. In a file they can do no harm.
    const isForeign = this.#isForeign(name) && !isFile(target);
    return new BundleValues(this.#files, name, { ...inputs, own, isForeign });
  }

  #connection(name: string, own: TargetSection): Connection {
    const connection: Connection = { host: own.host, profile: own.profile };
    if (this.#isForeign(name)) return connection;
    const setting = (key: string) => {
      const inTarget = at(this.#files.targets, name, "workspace", key);
      const text = String(inTarget ?? at(this.#files.settings, "workspace", key) ?? "");
      if (!text) return undefined;
      const path = [...(inTarget === undefined ? [] : ["targets", name]), "workspace", key];
      const origin = this.#files.origin(path);
      if (key === "host" ? text.includes("@") || mayHoldSecret(text) : mayHoldSecret(text))
        throw new SourceError([{ file: origin?.file, message: `The ${key} holds a credential. Remove it.` }]);
      if (text.includes("${")) {
        const message = `A bundle's ${key} takes no variables. Write it out, or give this target a host and a profile in our config.`;
        connection.refusal ??= { ...origin, message };
      }
      return { text, origin };
    };
    if (!process.env.DATABRICKS_CONFIG_PROFILE?.trim()) connection.profile ??= setting("profile")?.text;
    const host = own.host === undefined ? setting("host") : undefined;
    if (!host) return connection;
    const id = setting("workspace_id")?.text;
    connection.host = id && !host.text.includes("?") ? `${host.text}?w=${encodeURIComponent(id)}` : host.text;
    // Any new file can match a glob, and nobody reviews it as they would the config.
    if (host.origin?.byGlob) {
      const message = `This host is in a file that an include's glob matched, so nothing was sent to it. Confirm it with DATABRICKS_HOST or a profile, or name this file under include in ${this.#files.file}.`;
      connection.unlessConfirmed = { ...host.origin, message };
    }
    return connection;
  }
}
