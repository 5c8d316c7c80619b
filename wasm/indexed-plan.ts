import type { Declarations } from "./boundary/documents.js";
import type { EntryPlace, IndexEntry, PlanInput } from "./boundary/protocol.js";
import type { RunReport } from "./boundary/report-document.js";
import { documentOf } from "./declarations/lists.js";
import { member } from "./declarations/mapping.js";

/** A plan with its documents. The core's index says which of their entries bear on which object, by its key. */
export class IndexedPlan {
  readonly entries: ReadonlyMap<string, IndexEntry>;

  constructor(
    readonly input: PlanInput,
    readonly report: RunReport,
    index: Iterable<IndexEntry>,
  ) {
    this.entries = new Map(Array.from(index, (entry) => [entry.name, entry]));
  }

  /** What the index lists under `link` for any of these objects. */
  linked(keys: Iterable<string>, link: "reads" | "near" | "children" | "relies_on"): string[] {
    return [...new Set(this.#entriesOf(keys).flatMap((entry) => entry[link] ?? []))];
  }

  /** The documents with only these objects and those that they point at, and with what they read and `alsoRead`. */
  excerpt(keys: Iterable<string>, alsoRead: readonly string[] = []): PlanInput {
    const { declarations, base, snapshot, options } = this.input;
    const own = [...keys, ...this.linked(keys, "relies_on")];
    const all = [...own, ...this.linked(own, "near")];
    const read = this.#entriesOf([...this.linked(all, "reads"), ...alsoRead]);
    const cut = (whole: Declarations, places: (entry: IndexEntry) => EntryPlace | EntryPlace[] | undefined) =>
      documentOf(
        this.#entriesOf(all)
          .flatMap((entry) => places(entry) ?? [])
          .flatMap(({ list, index }) =>
            (member(whole, list) ?? []).slice(index, index + 1).map((declaration) => ({ list, declaration })),
          ),
      );
    return {
      declarations: cut(declarations, (entry) => entry.declared),
      base: base && cut(base, (entry) => entry.base),
      snapshot: {
        ...snapshot,
        covers: read.filter(({ covered }) => covered).map(({ name }) => name),
        tables: read.flatMap(({ observed = -1 }) => snapshot.tables?.[observed] ?? []),
        other_objects: read.flatMap(
          ({ observed_object = -1 }) => snapshot.other_objects?.[observed_object] ?? [],
        ),
        errors: read.flatMap(({ error }) => error ?? []),
        other_keys: undefined,
      },
      options: { ...options, unmanaged: undefined },
    };
  }

  #entriesOf(keys: Iterable<string>): IndexEntry[] {
    return [...new Set(keys)].flatMap((key) => this.entries.get(key) ?? []);
  }
}
