// Turns the core's edits into new texts for the declaration files, as far as that is safe.
import type { Core } from "../../wasm/boundary/core.js";
import type { Declaration, Declarations } from "../../wasm/boundary/documents.js";
import { InputError } from "../../wasm/boundary/errors.js";
import { groupBy } from "../../wasm/boundary/groups.js";
import type { Edit, PlanInput, Problem, Revision } from "../../wasm/boundary/protocol.js";
import { redactData } from "../../wasm/boundary/secrets.js";
import { collectTables } from "../../wasm/declarations/collect-tables.js";
import { editText } from "../../wasm/declarations/edit-text.js";
import { escapeNames } from "../../wasm/declarations/escape-names.js";
import { documentOf, entriesIn } from "../../wasm/declarations/lists.js";
import { findKey, isMapping, type Mapping, member, nameOf } from "../../wasm/declarations/mapping.js";
import type { Path } from "../../wasm/declarations/marks.js";
import { commentsOf, isShared, outlineOf } from "../../wasm/declarations/outline.js";
import { type Format, parseText } from "../../wasm/declarations/parse.js";
import { isSame, Patch, valueAt } from "../../wasm/declarations/patch.js";
import type { Edited } from "../../wasm/declarations/splices.js";
import { TextError } from "../../wasm/declarations/text-error.js";
import { rewritePlacesAt } from "../../wasm/declarations/variable-places.js";
import { escapeVariables, fillVariables, type Variables } from "../../wasm/declarations/variables.js";
import { isReadOnly } from "../files/atomic-write.js";
import type { SourceProblem } from "../files/source-error.js";
import type { Config } from "./config.js";
import type { SourceFile } from "./declarations.js";
import { spellingsOf } from "./environments.js";
import type { ExpandedDeclarations } from "./templates.js";

export interface Revised {
  files: (Edited & { source: SourceFile })[];
  /** The edits that are left to the user, each with the reason. */
  byHand: SourceProblem[];
}

/** An edit at its place in a file. */
interface Placed {
  revision: Revision;
  edit: Edit;
  source: SourceFile;
  /** From the top of the file, with keys and variables as the file has them. */
  written: { kind: Edit["kind"]; path: Path; value: unknown };
  obstacle?: string | undefined;
}

/** The catalog that the next plan will meet, where the command has read it. */
export type Live = Pick<PlanInput, "snapshot" | "options">;

export function revise(
  core: Core,
  revisions: Revision[],
  loaded: ExpandedDeclarations,
  config: Config,
  live?: Live,
): Revised {
  const outlines = new Map<SourceFile, ReturnType<typeof outlineOf>>();
  const outline = (source: SourceFile) => {
    if (!outlines.has(source)) outlines.set(source, outlineOf(source.text, source.format as Format));
    return outlines.get(source) as ReturnType<typeof outlineOf>;
  };
  const all = revisions.flatMap((revision) =>
    revision.edits.map((edit) => place(revision, edit, loaded, config)),
  );
  for (const each of all) {
    const { source, written } = each;
    // An insert changes no item, so it asks about one that is not there.
    const path = written.kind === "insert" ? [...written.path.slice(0, -1), Infinity] : written.path;
    if (
      !each.obstacle &&
      isShared(outline(source).root, path, (at) => valueAt(source.documents, at) !== undefined)
    )
      each.obstacle = "an anchor shares this value";
  }

  // Leaving out one file's edits can make another's invalid, so this goes on until all that is left holds.
  for (;;) {
    const unfinished = new Set(all.flatMap(({ obstacle, revision }) => (obstacle ? [revision] : [])));
    for (const each of all) {
      if (unfinished.has(each.revision) && each.edit.needs_the_rest)
        each.obstacle ??= "it goes with another edit that is left to you";
    }
    const safe = all.filter(({ obstacle }) => !obstacle);
    if (blockInvalid(core, safe, loaded, live)) continue;
    const files = [...groupBy(safe, ({ source }) => source)].map(([source, edits]) => {
      const patch = edits.reduce((sum, { written }) => sum.add(written), new Patch(source.documents));
      const { text, seams } = editText(outline(source), source.format as Format, patch);
      if (!isFaithful(text, source, patch.after, config))
        for (const each of edits) each.obstacle = "this file's layout cannot be kept";
      return { source, text, seams };
    });
    if (safe.some(({ obstacle }) => obstacle)) continue;
    return {
      files: files.filter(({ source, text }) => text !== source.text),
      byHand: all.filter(({ obstacle }) => obstacle).map((each) => instruction(each, loaded)),
    };
  }
}

function place(revision: Revision, edit: Edit, loaded: ExpandedDeclarations, config: Config): Placed {
  const entry = [revision.list, revision.index];
  const origin = loaded.originOf(entry) as NonNullable<ReturnType<typeof loaded.originOf>>;
  const { source, path: start, declaration, place: written } = origin;
  const path = [...start, ...spelt(valueAt(source.documents, start), edit.path, config.variables)];
  const [catalog = "", schema] = nameOf(declaration).split(".");
  const spellings = new Map(spellingsOf(config, [catalog])).set(catalog, String(written.catalog));
  if (String(written.schema).includes("${")) spellings.set(`${catalog}.${schema}`, String(written.schema));
  const before = valueAt(source.documents, path);
  let value = escapeNames(edit.value, spellings, false, edit.path);
  if (typeof before === "string" && typeof value === "string" && !before.includes("`${"))
    value = value.replace(/`(\$\{[\w.-]+\})`/g, "$1");
  // A table's former name is the one hint that can hold variables.
  if (edit.path[0] === "history" && isMapping(value) && value.renamed_from)
    value = { ...value, renamed_from: member(valueAt(source.documents, start) as Mapping, "renamed_from") };
  const shared = edit.kind === "insert" ? undefined : loaded.sharedAt([...entry, ...edit.path]);
  const comesBack = edit.kind !== "set" && shared?.path.length === entry.length + edit.path.length;
  const kept = variablesIn(edit.path, value);
  const [lost] =
    edit.kind === "set" && value !== null
      ? variablesIn(edit.path, before).filter((name) => !kept.includes(name))
      : [];
  const obstacles: Record<string, unknown> = {
    [`${shared?.from[0] === "templates" ? "a template" : "an override"} gives this value`]:
      shared && (!shared.hidden || comesBack),
    "this declaration is code": source.format === "code",
    "the file is read-only": isReadOnly(source.path),
    [`the value comes from ${lost}`]: lost,
    "the new value holds a credential": redactData({ value }).value !== value,
  };
  const obstacle = Object.keys(obstacles).find((reason) => obstacles[reason]);
  return { revision, edit, source, written: { kind: edit.kind, path, value }, obstacle };
}

/** The path with its keys as a declaration has them. Those that it lacks stay as they are. */
function spelt(
  holder: unknown,
  [step, ...rest]: Path,
  variables?: Variables,
  parent?: string | number,
): Path {
  if (step === undefined) return [];
  let key = step;
  if (typeof step === "string" && parent !== "tags" && parent !== "properties") {
    const mapping = isMapping(holder) ? holder : {};
    const isPrincipal = parent === "grants" && variables;
    const isIt = (written: string) =>
      String(isPrincipal ? fillVariables(written, variables) : written).toLowerCase() === step.toLowerCase();
    const isName = parent === "grants" || parent === "checks" || parent === "renamed_fields";
    key =
      (isName ? Object.keys(mapping).find(isIt) : findKey(mapping, step)) ??
      (isPrincipal ? escapeVariables(step) : step);
  }
  return [key, ...spelt(valueAt(holder, [key]), rest, variables, step)];
}

function variablesIn(path: Path, value: unknown): string[] {
  const found: string[] = [];
  rewritePlacesAt(path, value, (text) => {
    found.push(...(text.match(/(?<!\$)\$\{[^}]*\}/g) ?? []).map((variable) => variable.replace(/\s/g, "")));
    return text;
  });
  return found;
}

/** Blocks the edits of each object that they would leave invalid, and says whether there was any. */
function blockInvalid(
  core: Core,
  edits: Placed[],
  { declarations }: ExpandedDeclarations,
  live?: Live,
): boolean {
  if (edits.length === 0) return false;
  const byObject = groupBy(edits, ({ revision }) => `${revision.list} ${revision.index}`);
  const edited = entriesIn(declarations).map(({ list, index, declaration }) => {
    const patch = new Patch(declaration);
    for (const { edit } of byObject.get(`${list} ${index}`) ?? [])
      patch.add({ ...edit, path: spelt(declaration, edit.path) });
    return { list, declaration: patch.after as Declaration };
  });
  const faults = faultsOf(core, documentOf(edited), declarations, live);
  for (const { path, message } of faults) {
    const faulty = valueAt(declarations, path.slice(0, 2)) as Declaration | undefined;
    const name = faulty?.name ? nameOf(faulty) : "a declaration";
    for (const each of byObject.get(`${path[0]} ${path[1]}`) ?? edits)
      each.obstacle ??= `${name} would be invalid (${message})`;
  }
  return faults.length > 0;
}

/** Why a plan would not load these. It waives a limit that the live object breaks too, so without that none may be new. */
function faultsOf(
  core: Core,
  declarations: Declarations,
  base: Declarations,
  live?: Live,
): readonly Pick<Problem, "path" | "message">[] {
  if (!live)
    return core
      .call("lint", { declarations, base })
      .filter(
        ({ rule, level }) => level === "error" && (rule === "declaration" || rule === "platform-limit"),
      );
  try {
    core.call("plan", { ...live, declarations, now: new Date().toISOString() });
    return [];
  } catch (error) {
    if (error instanceof InputError) return error.problems;
    throw error;
  }
}

/** Whether the new text loads, says what it should, and has every comment of the old. */
function isFaithful(text: string, source: SourceFile, expected: unknown, config: Config): boolean {
  const format = source.format as Format;
  const comments = (whole: string) =>
    commentsOf(whole, format)
      .map(({ start, end }) => whole.slice(start, end))
      .sort();
  try {
    const parsed = parseText(text, format);
    collectTables(parsed, config);
    return isSame(parsed.documents, expected) && isSame(comments(text), comments(source.text));
  } catch (error) {
    if (error instanceof TextError) return false;
    throw error;
  }
}

function instruction(
  { revision, edit, written, obstacle }: Placed,
  { locate }: ExpandedDeclarations,
): SourceProblem {
  const value = JSON.stringify(written.value);
  const what = {
    set: `set ${edit.subject} to ${value}`,
    insert: `add ${edit.subject}: ${value}`,
    remove: `remove ${edit.subject}`,
    prune: `remove ${edit.subject}`,
  };
  const path = edit.kind === "insert" ? edit.path.slice(0, -1) : edit.path;
  const { file, line } = locate([revision.list, revision.index, ...path]) ?? {};
  return { file, line, message: `${revision.name}: ${what[edit.kind]}. Not done, as ${obstacle}.` };
}
