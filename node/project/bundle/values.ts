// What the references of a bundle stand for in one target. A value that cannot be known has a cause instead.
import { mayHoldSecret } from "../../../wasm/boundary/secrets.js";
import { LIMITS } from "../../../wasm/declarations/limits.js";
import { isMapping, type Mapping } from "../../../wasm/declarations/mapping.js";
import type { Path } from "../../../wasm/declarations/marks.js";
import { quoted } from "../../../wasm/declarations/text-error.js";
import { type Variables, WHY_UNSET } from "../../../wasm/declarations/variables.js";
import { at, type BundleFiles, mappingAt, merge } from "./files.js";

/** What only the workspace knows: a lookup, or a field of the current user. */
export type Question = readonly [kind: string, name: string];

export interface Inputs {
  /** From our config. */
  own: Variables;
  /** From `--var`. */
  given?: Variables;
  environment?: NodeJS.ProcessEnv;
  /** Gives the answer, or why there is none. */
  answer?(question: Question): string | Error;
  /** The target is ours alone, so the bundle does not say which environment it is. */
  isForeign?: boolean;
}

class Unset extends Error {}

const REFERENCE = /(?<!\$)\$\{((?:var|variables|bundle|workspace|resources)\.[\w.[\]-]+)\}/g;
const ONLY_REFERENCE = new RegExp(`^${REFERENCE.source}$`);
const USER_FIELDS = ["short_name", "userName"].map((field) => `workspace.current_user.${field}`);
/** The parts of each kind's full name. */
export const NAME_FIELDS = {
  catalogs: ["name"],
  schemas: ["catalog_name", "name"],
  volumes: ["catalog_name", "schema_name", "name"],
};
/** The keys with which a target describes a variable. Any other mapping is the value itself. */
const DESCRIPTION = /^(default(,description)?(,type)?|(description,)?lookup)$/;
/** Numbers that the bundle's tool may not give back as they were typed. */
const RESPELT_NUMBER = /^[-+]?(0\d+|0[xob][\da-f]+|\d*\.\d*0|\d[\d.]*e[-+]?\d{1,2}|\d+(_\d+)+)$/i;
/** A complex variable may hold itself. */
const MOST_NAMES = 10_000;
const LONGEST_NAME = 200;

const clean = (text: string) => (text.toLowerCase().match(/[\p{L}\p{Nd}]+/gu) ?? []).join("_");

export class BundleValues {
  /** The top of the bundle, with the target's sections merged over it. */
  readonly settings: Mapping;
  readonly #target: Mapping;
  readonly #overrides: Mapping;
  readonly #found = new Map<string, unknown>();
  readonly #open = new Set<string>();

  constructor(
    private readonly bundle: BundleFiles,
    private readonly name: string | undefined,
    private readonly inputs: Inputs,
  ) {
    this.#target = name === undefined ? {} : mappingAt(bundle.targets, name);
    this.#overrides = name === undefined ? {} : bundle.overrides(name);
    const { bundle: about, workspace, resources, presets, mode } = this.#target;
    const sections = { bundle: merge(about, { mode }), workspace, resources, presets };
    this.settings = merge(bundle.settings, sections) as Mapping;
  }

  /** Ours and the bundle's, and the cause for each that is not set. */
  variables(): Variables {
    const names = this.names();
    const values: [string, string][] = [];
    for (const name of names) {
      const value = this.#attempt(() => this.#value(name));
      if (
        isMapping(value) &&
        !(value instanceof Unset) &&
        names.length < MOST_NAMES &&
        name.length < LONGEST_NAME
      )
        names.push(...Object.keys(value).map((key) => `${name}.${key}`));
      const text = this.text(name);
      if (typeof text === "string") values.push([name, text]);
    }
    const whyUnset = (name: string) => {
      const text = ONLY_REFERENCE.test(`\${${name}}`) || names.includes(name) ? this.text(name) : undefined;
      return text instanceof Unset ? text.message : undefined;
    };
    return { ...Object.fromEntries(values), ...this.inputs.given, [WHY_UNSET]: whyUnset };
  }

  names(): string[] {
    const resources = Object.entries(NAME_FIELDS).flatMap(([kind, fields]) =>
      Object.keys(mappingAt(this.settings, "resources", kind)).flatMap((key) =>
        fields.map((field) => `resources.${kind}.${key}.${field}`),
      ),
    );
    return [
      ...Object.keys(this.inputs.own),
      ...Object.keys(mappingAt(this.settings, "variables")).map((name) => `var.${name}`),
      ...["bundle.name", "bundle.target", "bundle.environment", ...USER_FIELDS, ...resources],
    ];
  }

  text(name: string): string | Error {
    return this.#attempt(() => this.#text(name));
  }

  /** Any text of the bundle, with its references filled in. */
  filled(written: unknown): string | Error {
    return this.#attempt(() => this.#fill(written));
  }

  #attempt<Value>(find: () => Value): Value | Unset {
    try {
      return find();
    } catch (error) {
      if (error instanceof Unset) return error;
      throw error;
    }
  }

  #fill(written: unknown): string {
    let length = 0;
    return String(written ?? "").replace(REFERENCE, (_, name: string) => {
      const text = this.#text(name);
      length += text.length;
      if (length > LIMITS.filledLength) throw new Unset("With its references filled in, it is too long.");
      return text;
    });
  }

  #text(name: string): string {
    const value = this.#value(name);
    if (typeof value === "object") throw new Unset(`${name} is a list or a mapping. Name one of its fields.`);
    if (mayHoldSecret(String(value))) throw new Unset(`${name} holds a credential.`);
    return String(value);
  }

  /** Text is filled in. A list or a mapping is as it was written. */
  #value(name: string): unknown {
    if (this.#open.has(name) || this.#open.size > LIMITS.depth)
      throw new Unset(`The references go round in a circle at ${name}. Mend that in the bundle.`);
    if (!this.#found.has(name)) {
      this.#open.add(name);
      const value = this.#attempt(() => {
        const written = at(this.inputs.given, name) ?? this.#written(name);
        if (written === undefined)
          throw new Unset(`${this.bundle.file} gives no ${name} that can be read. Pass --var ${name}=VALUE.`);
        if (typeof written !== "string") return written;
        const [, other] = ONLY_REFERENCE.exec(written) ?? [];
        return other ? this.#value(other) : this.#fill(written);
      });
      this.#found.set(name, value);
      this.#open.delete(name);
    }
    const value = this.#found.get(name);
    if (value instanceof Unset) throw value;
    return value;
  }

  #written(name: string): unknown {
    const { own, given, environment, isForeign } = this.inputs;
    const [, variable] = /^var\.([\w-]+)$/.exec(name) ?? [];
    const outside = variable && (at(given, variable) ?? environment?.[`BUNDLE_VAR_${variable}`]);
    const isDeclared = variable && Object.hasOwn(mappingAt(this.settings, "variables"), variable);
    const set = (isDeclared ? outside : undefined) ?? at(own, name);
    if (set !== undefined) return set;
    if (name === "bundle.target" || name === "bundle.environment") return this.name;
    if (name === "bundle.name") return at(this.settings, "bundle", "name");
    if (USER_FIELDS.includes(name)) return this.#user(name);
    if (isForeign) {
      throw new Unset(
        `${this.bundle.file} has no target ${quoted(this.name ?? "")}. Name this target as the bundle does, or set ${name} under its variables.`,
      );
    }
    if (variable) return isDeclared ? this.#variable(variable) : undefined;
    const [, holder, key, index] = /^(var\..+?)(?:\.([\w-]+)|\[(\d+)\])$/.exec(name) ?? [];
    if (holder) return at(this.#value(holder), key ?? Number(index));
    const [top, kind = "", resource = "", field, more] = name.split(".");
    const isName = (at(NAME_FIELDS, kind) as unknown[] | undefined)?.includes(field);
    return top === "resources" && isName && !more ? this.#deployed(kind, resource, field ?? "") : undefined;
  }

  #variable(name: string): unknown {
    const set = at(this.#target, "variables", name);
    const isBare = set !== undefined && !(isMapping(set) && DESCRIPTION.test(Object.keys(set).sort().join()));
    // A target's value cancels the lookup at the top, and the reverse.
    const described = isBare ? { default: set } : (set ?? at(this.settings, "variables", name));
    const [lookup] = Object.entries(mappingAt(described, "lookup"));
    if (lookup) return this.#ask([lookup[0], this.#fill(lookup[1])], name);
    const overridden = at(this.#overrides, name);
    const value = overridden ?? at(described, "default");
    if (value === undefined) {
      throw new Unset(
        `${this.bundle.file} gives ${name} no value for this target. Pass --var ${name}=VALUE, or set BUNDLE_VAR_${name}.`,
      );
    }
    if (overridden === undefined && typeof value === "string" && RESPELT_NUMBER.test(value)) {
      const target: Path = set === undefined ? [] : ["targets", this.name ?? ""];
      const place = this.bundle.origin([...target, "variables", name, ...(isBare ? [] : ["default"])]);
      if (!/["']/.test(place?.sourceLine.charAt(place.column - 1) ?? ""))
        throw new Unset(`The bundle may read ${value} as a number and respell it. Put it in quotes there.`);
    }
    return value;
  }

  #user(name: string): string {
    const field = name.slice(name.lastIndexOf(".") + 1);
    const user = this.#ask(["current_user", "userName"], name);
    if (field === "userName") return user;
    // A service principal's name is its id.
    const isId = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(user);
    return clean((isId ? this.#ask(["current_user", "displayName"], name) : user).replace(/@.*/s, ""));
  }

  #ask(question: Question, flag: string): string {
    const answer = this.inputs.answer?.(question) ?? new Error("this run does not ask it.");
    if (typeof answer === "string") return answer;
    throw new Unset(`Only the workspace knows ${flag}, and ${answer.message} Pass --var ${flag}=VALUE.`);
  }

  #deployed(kind: string, key: string, field: string): unknown {
    const resources = mappingAt(this.settings, "resources");
    const written = at(resources, kind, key, field);
    const python = at(this.settings, "python") ?? at(this.settings, "experimental", "python");
    if (at(python, "mutators", 0)) {
      throw new Unset(
        `The bundle's Python mutators may rename it, and they are never run. Pass --var resources.${kind}.${key}.${field}=VALUE.`,
      );
    }
    if (written === undefined) return undefined;
    if (kind === "schemas" && field === "name") return this.#prefix() + this.#fill(written);
    if (field !== "schema_name") return written;
    // A volume follows the bundle's schema that it names.
    const place = (holder: unknown, name: string) =>
      `${this.filled(at(holder, "catalog_name"))}.${this.filled(at(holder, name))}`;
    const [schema] =
      Object.entries(mappingAt(resources, "schemas")).find(
        ([, each]) => place(each, "name") === place(at(resources, kind, key), field),
      ) ?? [];
    return schema ? `\${resources.schemas.${schema}.name}` : written;
  }

  #prefix(): string {
    const setting = (...path: Path) => this.#fill(at(this.settings, ...path));
    if (/^(true|yes|on|y)$/i.test(setting("experimental", "skip_name_prefix_for_schema"))) return "";
    const byMode = () =>
      setting("bundle", "mode") === "development" ? `[dev ${this.#text(USER_FIELDS[0] ?? "")}]` : "";
    const prefix = (setting("presets", "name_prefix") || byMode()).replaceAll("[", "");
    return clean(prefix) + (/\] *$/.test(prefix) ? "_" : "");
  }
}
