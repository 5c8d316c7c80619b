const isNothing = (value: unknown) =>
  value === undefined ||
  value === null ||
  value === "" ||
  (value instanceof Object && Object.keys(value).length === 0);

const shown = (value: unknown) =>
  value !== "" && isNothing(value) ? "nothing" : JSON.stringify(value).replace(/(?<=^.{200}).+/, "…");

/** A list's entries go by their names. */
function member(found: object, key: string): unknown {
  const entries = Array.isArray(found) ? found.map((entry) => [entry?.name, entry]) : Object.entries(found);
  return entries.find(([name]) => String(name).toLowerCase() === key.toLowerCase())?.[1];
}

/**
 * Says where `found` first parts from `wanted`. Keys that `wanted` lacks do not count, and nor does letter case.
 * `null` wants nothing, and `"*"` anything else.
 */
export function difference(
  wanted: unknown,
  found: unknown,
  path: readonly string[] = [],
): string | undefined {
  const within = (parts: [string, unknown, unknown][]) =>
    parts.map(([key, part, actual]) => difference(part, actual, [...path, key])).find(Boolean);
  if (Array.isArray(wanted)) {
    if (Array.isArray(found) && found.length === wanted.length)
      return within(wanted.map((part, at) => [String(at + 1), part, found[at]]));
  } else if (wanted instanceof Object) {
    if (found instanceof Object)
      return within(Object.entries(wanted).map(([key, part]) => [key, part, member(found, key)]));
  } else if (wanted === null || isNothing(found)) {
    if (wanted === found || (wanted === null && isNothing(found))) return undefined;
  } else if (wanted === "*" || String(wanted).toLowerCase() === String(found).toLowerCase()) return undefined;
  return `${path.join(".") || "the answer"} is ${shown(found)}, not ${wanted === "*" ? "given" : shown(wanted)}`;
}
