export type Mapping = Record<string, unknown>;

export function isMapping(value: unknown): value is Mapping {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Plain assignment would drop a key named `__proto__`. */
export function setKey(mapping: Mapping, key: string, value: unknown): void {
  if (key !== "__proto__") mapping[key] = value;
  else Object.defineProperty(mapping, key, { value, enumerable: true, writable: true, configurable: true });
}

/** The same for `primary_key`, `primaryKey` and `primary-key`. */
export function foldKey(key: string): string {
  return key.replace(/[-_]/g, "").toLowerCase();
}

/** How `key` is spelt among `keys`, if it is there. */
export function spelling(keys: Iterable<string>, key: string): string | undefined {
  const folded = foldKey(key);
  for (const candidate of keys) if (foldKey(candidate) === folded) return candidate;
  return undefined;
}

export function findKey(mapping: Mapping, key: string): string | undefined {
  return Object.hasOwn(mapping, key) ? key : spelling(Object.keys(mapping), key);
}

/** A document is kept as it was written, and the core takes `foreignKeys` too. */
export function member<Holder extends object, Name extends keyof Holder & string>(
  holder: Holder,
  name: Name,
): Holder[Name] {
  return Object(holder)[(findKey(Object(holder), name) ?? name) as Name];
}

/** A schema has no `schema`, and a catalog has only a name. */
export function nameOf(table: { catalog?: string; schema?: string; name: string }): string {
  return [member(table, "catalog") ?? [], member(table, "schema") ?? [], member(table, "name")]
    .flat()
    .join(".")
    .toLowerCase();
}

export const catalogOf = (declaration: { catalog?: string; name: string }): string =>
  member(declaration, "catalog") ?? member(declaration, "name");
