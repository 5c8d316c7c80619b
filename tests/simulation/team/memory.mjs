// What `git log` tells the team about each hint, and how they edit a `history` by hand with it.
import { COMPUTING, hintsOf } from "./hints.mjs";

const withoutNames = (text) => String(text).replace(/`?\b[a-z_][\w.]*\b`?(?!\()/g, "_");

/** Takes a hint out of the place where it is written. */
export function erase(table, { key, name, change, column }) {
  if (key === "dropped_columns") change[key].splice(change[key].lastIndexOf(name), 1);
  else delete (column ?? change)[key];
  if (column && !COMPUTING.some((each) => column[each])) delete column.lossy;
  if (change === table) return;
  const hints = hintsOf(table);
  change.columns = change.columns?.filter(
    (each) => each.tighten || hints.some((hint) => hint.column === each),
  );
  for (const list of ["columns", "dropped_columns"]) if (!change[list]?.length) delete change[list];
  if (Object.keys(change).every((each) => each.startsWith("$")))
    table.history = table.history.filter((each) => each !== change);
}

function write(entry, { key, text, column }) {
  if (key === "dropped_columns") return Object.assign(entry, { [key]: [...(entry[key] ?? []), text] });
  if (!column) return Object.assign(entry, { [key]: text });
  const {
    $id,
    $fields,
    name,
    type,
    nullable,
    lossy,
    [key]: value,
    [`$${key}`]: serial,
  } = structuredClone(column);
  entry.columns ??= [];
  if (!entry.columns.some((each) => each.name === name))
    entry.columns.push({ $id, $fields, name, type, nullable });
  return Object.assign(
    entry.columns.find((each) => each.name === name),
    { [key]: value, [`$${key}`]: serial },
    !key.startsWith("renamed") && lossy && { lossy },
  );
}

export class Memory {
  /** Each hint as each commit has it, oldest first, with the `time` of the first and the column as it was `before`. */
  #versions = [];
  #commits = 0;

  learn(files, parent) {
    this.#commits++;
    for (const table of files.tables) {
      const old = parent.tables.find(({ $id }) => $id === table.$id);
      for (const hint of hintsOf(table)) {
        const before = old?.columns.find(({ $id }) => $id === hint.column?.$id);
        this.#versions.push({ ...hint, table: table.$id, time: this.#commits, before });
      }
    }
  }

  /** As it was first written. */
  first = (hint) => this.#versions.find(({ id }) => id === hint.id) ?? { ...hint, time: this.#commits + 1 };

  /** The hint that a refusal quotes. Of several that read alike, it is one that the target has had and the file lacks. */
  recognise(table, quoted, had) {
    const kept = hintsOf(table).map(({ id }) => id);
    const alike = this.#versions.filter(
      ({ table: owner, key, name, text, column }) =>
        owner === table.$id &&
        key === quoted.key &&
        (column && !key.startsWith("renamed")
          ? withoutNames(text) === withoutNames(quoted.text)
          : name === quoted.name && text === quoted.text),
    );
    const merit = ({ id, name, text, column }) =>
      8 * (name === quoted.name) +
      4 * (column?.type === quoted.column?.type) +
      2 * had.has(id) +
      (text === quoted.text) +
      !kept.includes(id);
    return alike.toSorted((a, b) => merit(b) - merit(a))[0];
  }

  #timeOf(table, entry) {
    const times = hintsOf(table).flatMap((hint) => (hint.change === entry ? this.first(hint).time : []));
    return entry.$time ?? Math.min(...times);
  }

  /** Gives an entry its place in time. The hints that were written with it join it, and older ones go before it. */
  insert(table, entry, time) {
    const hints = hintsOf(table).map((hint) => ({ ...hint, time: this.first(hint).time }));
    const isInTheWay = ({ change }) =>
      change === table || hints.some((other) => other.change === change && other.time >= time);
    this.record(
      table,
      hints.filter((hint) => hint.time <= time && isInTheWay(hint)),
      [{ entry, time }],
    );
  }

  /** Moves hints to entries of their own, as they were first written. */
  record(table, hints, entries = []) {
    for (const hint of hints) {
      const { time, ...first } = this.first(hint);
      if (!entries.some((each) => each.time === time)) entries.push({ entry: {}, time });
      const column = first.column && { ...first.column, lossy: hint.column.lossy };
      write(entries.find((each) => each.time === time).entry, { ...first, column });
    }
    for (const hint of hints) erase(table, hint);
    for (const { entry, time } of entries) this.#place(table, entry, time);
  }

  #place(table, entry, time) {
    const history = table.history ?? [];
    const at = history.findLastIndex((each) => this.#timeOf(table, each) <= time) + 1;
    table.history = history.toSpliced(at, 0, {
      ...entry,
      $id: `at ${time}, ${this.#commits}.${history.length}`,
      $time: time,
      $gone: entry.dropped_columns && table.$gone,
    });
  }
}
