// Changes to a parsed document, gathered in a tree so that one pass can make them all.
import type { Edit } from "../boundary/protocol.js";
import { findKey, isMapping, type Mapping, setKey } from "./mapping.js";
import type { Path } from "./marks.js";

export const valueAt = (root: unknown, path: Path): unknown =>
  path.reduce(
    (value, step) => (Object.hasOwn(Object(value), step) ? (value as Mapping)[step] : undefined),
    root,
  );

const isScalar = (value: unknown) => value !== undefined && typeof value !== "object";

/** The readers keep scalars as text, so `1` is `"1"`. The order of keys does not count. */
export function isSame(a: unknown, b: unknown): boolean {
  if (!a || !b || typeof a !== "object" || typeof b !== "object")
    return a === b || (isScalar(a) && isScalar(b) && String(a) === String(b));
  const keys = Object.keys(a);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    keys.length === Object.keys(b).length &&
    keys.every((key) => isSame(valueAt(a, [key]), valueAt(b, [key])))
  );
}

export class Patch {
  readonly inner = new Map<string | number, Patch>();
  /** By the index of the item that they go before. */
  readonly inserts = new Map<number, unknown[]>();
  #replacement: { value: unknown } | undefined;
  #prunes = false;

  /** `before` is undefined for a key that is not there yet. */
  constructor(readonly before: unknown) {}

  add({ kind, path, value }: Omit<Edit, "subject" | "path"> & { path: Path }): this {
    const [step = "", ...rest] = path;
    if (rest.length > 0) {
      this.#at(step).add({ kind, path: rest, value });
    } else if (kind === "insert") {
      this.#insert(Math.min(Number(step), Array.isArray(this.before) ? this.before.length : 0), value);
    } else {
      this.#prunes ||= kind === "prune";
      this.#at(step).#set(value);
    }
    return this;
  }

  /** The value afterwards, or undefined if it is removed. */
  get after(): unknown {
    this.#result ??= this.#replacement ?? { value: this.#rebuilt() };
    return this.#result.value;
  }
  #result: { value: unknown } | undefined;

  /** Whether it is a list or mapping that has parts before and after, so that the changes can go inside it. */
  get keepsHolder(): boolean {
    const hasParts = (value: unknown) => typeof value === "object" && Object.keys(value ?? {}).length > 0;
    return !this.#replacement && hasParts(this.before) && hasParts(this.after);
  }

  keeps(step: string | number): boolean {
    return !this.inner.has(step) || this.inner.get(step)?.after !== undefined;
  }

  #rebuilt(): unknown {
    const { before } = this;
    if (this.inner.size + this.inserts.size === 0) return before;
    const afterOf = (step: string | number) =>
      this.inner.has(step) ? this.inner.get(step)?.after : valueAt(before, [step]);
    let after: unknown[] | Mapping = {};
    if (Array.isArray(before) || this.inserts.size > 0) {
      const places = Array.from({ length: (Array.isArray(before) ? before.length : 0) + 1 }, (_, at) => at);
      after = places
        .flatMap((at) => [...(this.inserts.get(at) ?? []), afterOf(at)])
        .filter((item) => item !== undefined);
    } else {
      for (const key of new Set([...Object.keys(isMapping(before) ? before : {}), ...this.inner.keys()]))
        if (afterOf(key) !== undefined) setKey(after, String(key), afterOf(key));
    }
    return Object.keys(after).length === 0 && (this.#prunes || before === undefined) ? undefined : after;
  }

  #at(step: string | number): Patch {
    const found = this.inner.get(step) ?? new Patch(valueAt(this.before, [step]));
    this.inner.set(step, found);
    return found;
  }

  #insert(index: number, value: unknown): void {
    this.inserts.set(index, [...(this.inserts.get(index) ?? []), value]);
  }

  /** Keeps the parts of a list or mapping that the new value has too. */
  #set(value: unknown): void {
    const { before } = this;
    if (isSame(before, value)) return;
    if (isMapping(before) && isMapping(value)) {
      const spelt = new Map(Object.keys(value).map((key) => [findKey(before, key) ?? key, value[key]]));
      for (const key of new Set([...Object.keys(before), ...spelt.keys()]))
        this.#at(key).#set(spelt.get(key));
    } else if (Array.isArray(before) && Array.isArray(value)) {
      let next = 0;
      for (const item of [...value, undefined]) {
        const found =
          item === undefined ? before.length : before.findIndex((old, at) => at >= next && isSame(old, item));
        if (found < 0) this.#insert(next, item);
        for (; next <= found && next < before.length; next++)
          if (next < found) this.#at(next).#set(undefined);
      }
    } else {
      this.#replacement = { value };
    }
  }
}
