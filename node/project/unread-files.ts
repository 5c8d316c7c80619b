// The files that are as they were at the base. A search of their text, unparsed, may find too many and never too few.
import { readFileSync } from "node:fs";
import { groupBy } from "../../wasm/boundary/groups.js";
import type { Search } from "../../wasm/boundary/protocol.js";
import { foldKey } from "../../wasm/declarations/mapping.js";
import { fillVariables } from "../../wasm/declarations/variables.js";
import { decodeText } from "../files/decode.js";
import type { Config } from "./config.js";
import type { FoundFile } from "./find-files.js";
import { type Entry, holds } from "./git-tree.js";

/** From a word's first variable to its end. The group is what comes before. */
const WORD_WITH_VARIABLE = /\$\{(?<=([\w$-]*)\$\{)[^}]*\}(?:\$\{[^}]*\}|[\w$-])*/g;
/** An escape can spell a name in other characters, and those two letters have ASCII in their lower case. */
const DISGUISE = /\\[^n"]|[\u0130\u212a]/;

/** Any other name can be written in several ways: quoted, folded or as a number. */
const isPlain = (name: string): boolean => /^\w+(-\w+)*$/.test(name) && Number.isNaN(Number(name));

export class UnreadFiles {
  /** What each unchanged file is at the base, by its path. */
  readonly unchanged = new Map<string, Entry>();
  /** Their words that have a variable, as they are written. Any may be a catalog or a schema. */
  readonly spellings = new Set<string>();
  /** Those that are still unread, with their variables filled in. */
  readonly texts = new Map<FoundFile, string>();
  readonly #searched = new Set<string>();

  constructor(
    found: FoundFile[],
    atBase: ReadonlyMap<string, Entry>,
    private readonly config: Config,
  ) {
    for (const file of found) {
      const entry = atBase.get(file.path);
      try {
        const bytes = entry && readFileSync(file.path);
        if (!bytes || !holds(entry, bytes)) continue;
        this.unchanged.set(file.path, entry);
        const text = this.#filled(decodeText(bytes, file.path));
        if (!DISGUISE.test(text)) this.texts.set(file, text.replaceAll("\\n", "\n"));
      } catch {
        // So it is read like a changed file, which tells what is wrong with it.
      }
    }
  }

  /** Takes out the files that may answer a search. Nothing if any may. */
  take(searches: Search[]): FoundFile[] | undefined {
    const fresh = searches.filter((search) => !this.#searched.has(JSON.stringify(search)));
    if (fresh.length === 0) return [];
    if (!fresh.every(({ name, schema = name }) => isPlain(name) && isPlain(schema))) return undefined;
    for (const search of fresh) this.#searched.add(JSON.stringify(search));

    const usual = String(
      fillVariables(this.config.defaults.schema ?? "", this.config.variables),
    ).toLowerCase();
    const matches = matcher(fresh, usual);
    const taken = [...this.texts].flatMap(([file, text]) => (matches(text) ? [file] : []));
    for (const file of taken) this.texts.delete(file);
    return taken;
  }

  #filled(text: string): string {
    if (!text.includes("${")) return text;
    let [filled, from] = ["", 0];
    for (const { 0: rest, 1: start = "", index } of text.matchAll(WORD_WITH_VARIABLE)) {
      const value = fillVariables(start + rest, this.config.variables);
      if (typeof value !== "string") throw new Error(value.message);
      this.spellings.add(start + rest);
      filled += text.slice(from, index - start.length) + value;
      from = index + rest.length;
    }
    return filled + text.slice(from);
  }
}

/** Tells whether a text answers any of the searches. It need not name the `usual` schema. */
function matcher(searches: Search[], usual: string) {
  const tests = searches.map(({ name, schema, own, key }) => ({
    word: name.split("-")[0],
    patterns: [
      key && [...foldKey(key)].join("[-_]*"),
      own ? `\\b${name}(?<!\\.${name})(?![ \\t]*[\\w.])` : `\\b${name}\\b`,
      schema && schema !== usual && `\\b${schema}\\b`,
    ].flatMap((pattern) => (pattern ? new RegExp(pattern, "i") : [])),
  }));
  // One pass finds the few searches that are worth trying.
  const byWord = groupBy(tests, ({ word }) => word);
  const words = new RegExp(`\\b(?:${[...byWord.keys()].join("|")})\\b`, "gi");
  return (text: string): boolean =>
    [...new Set(text.match(words))].some((word) =>
      byWord.get(word.toLowerCase())?.some(({ patterns }) => patterns.every((pattern) => pattern.test(text))),
    );
}
