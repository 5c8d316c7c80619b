// Reads the files that differ from the base, and then those that the core says may bear on their plan.
import { existsSync } from "node:fs";
import type { Core } from "../../wasm/boundary/core.js";
import type { Declarations, SavedPlan } from "../../wasm/boundary/documents.js";
import type { PlanInput } from "../../wasm/boundary/protocol.js";
import { documentOf, entriesIn } from "../../wasm/declarations/lists.js";
import type { Config } from "./config.js";
import type { Choice, LoadedDeclarations, LoadOptions } from "./declarations.js";
import { environmentOf } from "./environments.js";
import { type FoundFile, formatOf, hasGlob, parsePattern } from "./find-files.js";
import { treeAt } from "./git-tree.js";
import { expandTemplates } from "./templates.js";
import { UnreadFiles } from "./unread-files.js";

/** Stops the load, as every file must be read. */
export class Doubt extends Error {}

interface Change {
  core: Core;
  /** It must give the same declarations now and at the base. */
  config: Config;
  gitRef: string;
  patterns: readonly string[];
  loadBase(copy: LoadOptions["copy"]): Promise<LoadedDeclarations>;
}

export class ChangedFiles implements Choice {
  /** Of the files that have been read. */
  base: Declarations = { tables: [] };
  #changedAtBase = this.base;
  #unread!: UnreadFiles;

  constructor(private readonly change: Change) {}

  get unread(): string[] {
    return Array.from(this.#unread.texts.keys(), ({ path }) => path);
  }

  get spellings(): string[] {
    return [...this.#unread.spellings];
  }

  async first(found: FoundFile[]): Promise<FoundFile[]> {
    const { config, gitRef, patterns, loadBase } = this.change;
    const paths = patterns.map((pattern) => parsePattern(pattern).path);
    // What a module declares need not be in its text.
    if (found.some(({ path }) => formatOf(path) === "code")) throw new Doubt();
    if (!paths.every((path) => hasGlob(path) || existsSync(path))) throw new Doubt();
    const tree = treeAt(gitRef, paths, true);
    if (tree.reachesOut) throw new Doubt();
    const unread = new UnreadFiles(found, tree.files(), config);
    this.#unread = unread;
    if (unread.texts.size === 0) throw new Doubt();
    const base = await loadBase(() => tree.copy(new Set(unread.unchanged.values())));
    if (base.unreadable.length > 0) throw new Doubt();
    this.#changedAtBase = base.declarations;
    return found.filter((file) => !unread.texts.has(file));
  }

  async next(loaded: LoadedDeclarations): Promise<FoundFile[]> {
    const { core, config } = this.change;
    const { declarations } = await expandTemplates(core, loaded, config);
    const same = entriesIn(declarations).filter(({ list, index }) =>
      this.#unread.unchanged.has(loaded.originOf([list, index])?.source.path ?? ""),
    );
    this.base = documentOf([...entriesIn(this.#changedAtBase), ...same]);
    const { elsewhere } = config.targets ? environmentOf(core, config.targets, loaded, this.spellings) : {};
    const more = this.#take({ declarations, base: this.base, options: { skip: config.skip, elsewhere } });
    if (!more) throw new Doubt();
    return more;
  }

  /** Whether the unread files still bear on nothing, now that the catalog has been read. */
  suffice(plan: SavedPlan): boolean {
    return this.#unread.texts.size === 0 || this.#take(plan)?.length === 0;
  }

  #take(request: Partial<PlanInput>): FoundFile[] | undefined {
    const searches = this.change.core.call("bearing", request);
    return searches ? this.#unread.take(searches) : undefined;
  }
}
