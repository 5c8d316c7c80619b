// Invariant 1: no value is lost or changed without a consent that was written for it.
//
// It follows each column of one target by the stand-in's id, and keeps its story: the `name` that the team knows it
// by, the `ids` of the declared columns that it has stood for, its `origin`, the hints that `ran` on it,
// and the `steps` of those that gave it values.
// `isSpoilt` says that a person or a known fault has changed them, so that other targets are bound to differ.
// A column without a story is one of the product's own, which it may fill and drop as it likes.
import { writeType } from "../../support/warehouse/types.mjs";
import { fieldsOf } from "../team/files.mjs";
import {
  COMPUTING,
  changesOf,
  columnsEver,
  dropsOf,
  hintsOf,
  hintsOn,
  namesOf,
  tableNames,
} from "../team/hints.mjs";
import { liveOf } from "./declared.mjs";
import { evaluate, isPlainCast, isSame, namesIn } from "./meaning.mjs";

/** An expression's result is cast to the column's type, which may round it. */
const ROUNDING = 1;

export function liveFields(table, fields = table.columns, prefix = "") {
  return fields.flatMap(({ id, name, type }) => [
    {
      id,
      name: prefix + name,
      type,
      values: Array.from({ length: table.size }, (_, at) => table.cells[id]?.[at] ?? null),
    },
    ...liveFields(table, type.fields ?? [], `${name}.`),
  ]);
}

const standsFor = (column, name) =>
  column.name === name || (name !== undefined && column.renamed_from === name);

/** A target that never lost an earlier column of a name has it in the place of the one that the consent is for. */
function covers(consented, id) {
  const [[name, times = 0], [own, ownTimes = 0]] = [consented, id].map((each) => each.split("#added "));
  return name === own && Number(ownTimes) <= Number(times);
}

/** What is wrong with a conversion that has changed values, if anything. */
function faultOf({ id, text, column: { lossy } }, readsItself, { steps }) {
  if (!lossy && !readsItself) return "a convert that never reads its column replaces the values";
  if (!lossy && isPlainCast(text)) return "a plain cast loses digits";
  return steps.some(({ hint }) => hint === id) && "a convert runs twice";
}

export class Values {
  stories = new Map();
  /** By a table's id: the names that a drop or a rename has set free. */
  freed = new Map();
  /** The names whose values were lost altogether. */
  lost = new Set();
  /** The ids of the backfills that `meet` has found. */
  unknowable = new Set();
  /** `ID NAME` for each name that a table has had. */
  tableNames = new Set();
  /** The stories that have ended. */
  dropped = [];
  #seen = new Map();

  constructor(catalog, found) {
    this.catalog = catalog;
    this.found = (kind, detail) => found(1, kind, detail);
  }

  /** The live column that the team knows by this name. */
  field(table, name) {
    return liveFields(table).find(({ id }) => this.stories.get(id)?.name === name);
  }

  /** Takes in what the team or a writer has done. `origin` is for the columns that they added or changed. */
  accept(origin) {
    for (const [before, table] of this.#changedTables()) {
      const old = before ? liveFields(before) : [];
      for (const { id, name, values } of origin ? liveFields(table) : []) {
        const was = old.find((field) => field.id === id);
        if (!was) this.stories.set(id, { name, bornAs: name, ids: [`by hand#${id}`], steps: [], ran: [] });
        if (this.stories.has(id) && String(was?.values) !== String(values))
          Object.assign(this.stories.get(id), { origin, isSpoilt: origin === "by hand" });
      }
    }
  }

  /** The team knows the columns that it has renamed by hand by their new names. */
  follow(table) {
    for (const { id, name } of liveFields(table)) if (this.stories.has(id)) this.stories.get(id).name = name;
  }

  /** Before an apply. A table without notes cannot tell a new backfill from one that an earlier release ran. */
  meet(declared) {
    for (const wanted of declared.tables) {
      const live = liveOf(this.catalog, wanted);
      if (!live || Object.keys(live.properties).some((key) => key.startsWith("delta-engine.step."))) continue;
      for (const { id, key, name, column } of hintsOf(wanted))
        if (key === "backfill" && column.nullable !== false && this.field(live, name))
          this.unknowable.add(id);
    }
  }

  /** After a table is applied, its columns are the declared ones, and writers know them. */
  adopt(wanted) {
    for (const { name, $id } of fieldsOf(wanted)) {
      const story = this.stories.get(this.field(liveOf(this.catalog, wanted), name)?.id);
      if (story) Object.assign(story, { ids: [...new Set([...story.ids, $id])], settled: true });
    }
  }

  afterStatement(declared, isRaced) {
    for (const [before, table] of this.#changedTables()) {
      const wanted = declared.tables.find((each) => tableNames(each).includes(table.name)) ?? {};
      const change = {
        wanted,
        table,
        isRaced,
        columns: columnsEver(wanted),
        old: before ? liveFields(before) : [],
        now: liveFields(table),
      };
      for (const was of change.old) {
        if (!change.now.some(({ id }) => id === was.id) && this.stories.has(was.id))
          this.#dropped(was, change);
      }
      for (const field of change.now) this.#kept(field, change);
    }
  }

  /** The stand-in replaces a table whenever it changes one. */
  #changedTables() {
    const tables = [...this.catalog.tables.values()].filter(
      (table) => !table.query && this.#seen.get(table.id) !== table,
    );
    const changes = tables.map((table) => [this.#seen.get(table.id), table]);
    for (const table of tables) this.#seen.set(table.id, table);
    for (const { id, name } of tables) this.tableNames.add(`${id} ${name}`);
    return changes;
  }

  #free(table, name) {
    this.freed.set(table.id, [...(this.freed.get(table.id) ?? []), name]);
  }

  /** The declared ids of the columns of this name that were dropped here. */
  idsDropped(name) {
    return this.dropped.flatMap((story) => (story.name === name ? story.ids : []));
  }

  /** What a hint's expression gives for each row as it was, and the stories of the columns that it reads. */
  #expected({ text, change }, { old, wanted }) {
    const called = (name) => old.find(({ id }) => this.stories.get(id)?.name === name);
    const sourceOf = (name) => {
      const column = fieldsOf(change).find((each) => standsFor(each, name));
      const names = [column?.name, column?.renamed_from, ...namesOf(wanted, name)];
      return called(names.find((each) => each && called(each))) ?? { values: [] };
    };
    const sources = namesIn(text).map(sourceOf);
    const values = old[0].values.map((_, at) => evaluate(text, (name) => sourceOf(name).values[at] ?? null));
    return {
      values,
      sources,
      reads: sources.flatMap(({ id }) => structuredClone(this.stories.get(id)) ?? []),
    };
  }

  /** The hints that may give a column values, in their order, but with those that have done so last. */
  #candidates(story, keys, { wanted }) {
    const rank = ({ id, column }) => 2 * story.ran.includes(id) + !story.ids.includes(column.$id);
    return hintsOn(wanted, story.name, keys).sort((a, b) => rank(a) - rank(b));
  }

  #added({ id, name }, change) {
    const namesakes = change.columns.filter((column) => column.name === name);
    const { $id } =
      namesakes.find((column) => !this.idsDropped(name).includes(column.$id)) ?? namesakes.at(-1);
    const story = { name, bornAs: name, ids: [$id], origin: "added", steps: [], ran: [] };
    this.stories.set(id, story);
    const hint = hintsOn(change.wanted, name, ["backfill"]).find(({ column }) => column.$id === $id);
    if (!hint || change.old.length === 0) return;
    story.bornWith = hint.id;
    story.replaces = namesIn(hint.text).some((source) => hint.change.dropped_columns?.includes(source));
    // Such a fill changes no value, so it would not be seen to run.
    const { values, reads } = this.#expected(hint, change);
    if (values.every((value) => value === null))
      story.steps.push({ key: "backfill", hint: hint.id, type: hint.column.type, reads });
  }

  #kept(field, change) {
    const isDeclared = change.columns.some(({ name }) => name === field.name);
    const was = change.old.find(({ id }) => id === field.id);
    if (isDeclared && !this.stories.has(field.id)) this.#added(field, change);
    const story = this.stories.get(field.id);
    if (!story || !was) return;
    if (isDeclared && story.name !== field.name) {
      this.#free(change.table, story.name);
      story.name = field.name;
    }
    const changed = field.values.flatMap((value, at) => (isSame(value, was.values[at]) ? [] : at));
    if (changed.length === 0) return;
    const detail = `${change.table.name}.${story.name} held ${show(was)} and holds ${show(field)}`;
    // Until its apply has finished, a new column may be filled again by a backfill that was corrected.
    const isStale = ({ hint }) => !story.settled && !hintsOf(change.wanted).some(({ id }) => id === hint);
    const stale = story.steps.filter((step) => step.gave && isStale(step));
    const isFree = (at) =>
      was.values[at] === null || stale.some(({ gave }) => isSame(gave[at], was.values[at]));
    if (!changed.every(isFree)) return this.found("a value is overwritten", detail);
    // A target that never had the column gets at once what the others got by converting it.
    const hints = this.#candidates(story, story.settled ? ["backfill"] : COMPUTING, change);
    if (hints.length === 0) return this.found("a column is filled without a backfill", detail);
    const hint = hints.find((each) => {
      const { values } = this.#expected(each, change);
      return changed.every((at) => isSame(field.values[at], values[at], ROUNDING));
    });
    if (!hint) return this.found("a fill gives other values than its backfill", detail);
    story.ran.push(hint.id);
    const { reads } = this.#expected(hint, change);
    if (changed.some((at) => was.values[at] !== null))
      story.steps = story.steps.filter((step) => !stale.includes(step));
    if (!story.steps.some((step) => step.hint === hint.id))
      story.steps.push({ key: hint.key, hint: hint.id, type: hint.column.type, reads });
    story.steps.find((step) => step.hint === hint.id).gave = field.values;
  }

  #dropped(was, change) {
    const story = this.stories.get(was.id);
    const { wanted } = change;
    const about = `${change.table.name}.${story.name} held ${show(was)}`;
    const conversions = this.#candidates(story, ["convert", "rewrite"], change);
    if (this.#converted(was, conversions, change, about)) return;
    this.#free(change.table, story.name);
    this.dropped.push({ ...story, table: change.table.id });
    if (was.values.every((value) => value === null)) return;
    const isListed = dropsOf(wanted).includes(story.name);
    const isAgreed = story.ids.some((id) =>
      changesOf(wanted).some(({ $gone = {} }) => Object.keys($gone).some((gone) => covers(gone, id))),
    );
    if (!isListed && change.columns.some((each) => standsFor(each, story.name))) {
      this.lost.add(story.name);
      return this.found(
        `${change.isRaced ? "two applies at once drop" : "an apply drops"} the last copy of a declared column`,
        about,
      );
    }
    if (!isListed) return this.found("a column is dropped without consent", about);
    if (!isAgreed)
      return this.found("a column is dropped by the consent for an earlier column of its name", about);
    for (const hint of hintsOf(wanted)) {
      const takesItsPlace = hint.key === "backfill" && hint.change.dropped_columns?.includes(story.name);
      if (takesItsPlace && namesIn(hint.text).includes(story.name)) this.#replaced(was, hint, change, about);
    }
  }

  /** Says whether a column of the product's has taken the values over, by one of these hints. */
  #converted(was, hints, change, about) {
    const story = this.stories.get(was.id);
    const matches = hints.flatMap((hint) => {
      const expected = this.#expected(hint, change);
      const holds = ({ values }) =>
        was.values.every(
          (old, at) =>
            old === null || (values[at] !== null && isSame(values[at], expected.values[at], ROUNDING)),
        );
      const heirs = change.now.filter((field) => !this.stories.has(field.id) && holds(field));
      const heir = heirs.find(({ name }) => name.endsWith(hint.name)) ?? heirs[0];
      return heir ? { ...expected, hint, heir } : [];
    });
    if (matches.length === 0) return false;
    const fitting = matches.filter(
      (each) => writeType(each.heir.type).toLowerCase() === each.hint.column.type,
    );
    // A cast in place is not seen to run, so it may still be first in line.
    const same = fitting.find(
      ({ hint }) => hint.text === fitting[0].hint.text && hint.column.lossy && !story.ran.includes(hint.id),
    );
    const { hint, heir, sources, reads } =
      (isPlainCast(same?.hint.text ?? "1") && same) || fitting[0] || matches[0];

    const detail = `${about}, and after ${hint.key}: ${hint.text} it holds ${show(heir)}`;
    const loses = was.values.some((old, at) => old !== null && !isSame(old, heir.values[at]));
    const steps = [...story.steps];
    const readsItself = sources.some(({ id }) => id === was.id);
    const fault = loses && faultOf(hint, readsItself, story);
    if (fault) this.found(fault, detail);
    const others = reads.filter(({ name }) => name !== story.name);
    if (loses)
      steps.push({ key: hint.key, hint: hint.id, type: [was.type.name, hint.column.type], reads: others });
    const [fill] = this.#candidates(story, ["backfill"], change);
    if (fill && was.values.some((old, at) => old === null && heir.values[at] !== null))
      steps.push({ key: "backfill", hint: fill.id, reads: [] });
    const ran = [...story.ran, hint.id];
    this.stories.set(heir.id, { ...story, steps, ran, isSpoilt: story.isSpoilt || Boolean(fault) });
    return true;
  }

  /** A column that was added to take a dropped one's place must have what its backfill gives. */
  #replaced(was, hint, change, about) {
    const heir = change.now.find(({ id }) => this.stories.get(id)?.name === hint.name);
    const story = this.stories.get(heir?.id);
    const { values, sources } = this.#expected(hint, change);
    if (!story?.replaces || story.settled || sources.some(({ id }) => !id)) return;
    const lacking = was.values.flatMap((old, at) => {
      const isKept =
        isSame(heir.values[at], values[at], ROUNDING) && (values[at] !== null || hint.column.lossy);
      return old === null || isKept ? [] : at;
    });
    if (lacking.length === 0) return;
    story.isSpoilt = true;
    const detail = `${about}, and ${hint.name} holds ${show(heir)} for backfill: ${hint.text}`;
    const isOthers = story.steps.some((step) => step.hint !== hint.id);
    // The other apply has filled it last, and was held to its own files.
    if (isOthers && change.isRaced && story.steps.at(-1).hint !== hint.id && story.ran.includes(hint.id))
      return;
    if (isOthers)
      this.found("a source is dropped while its replacement holds what an earlier backfill gave", detail);
    else
      this.found(
        `a ${was.name.includes(".") ? "field" : "column"} is dropped while its replacement lacks one of its values`,
        detail,
      );
  }
}

const show = ({ values }) => JSON.stringify(values);
