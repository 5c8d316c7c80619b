// The team's files at one commit: the declarations, with the config's `templates` and `overrides`. Keys that start
// with `$` are what the team knows and the product is never told:
//   $id                  which object or column this is, whatever it is called now (`$fields`, for a struct's)
//   $convert, $backfill  which hint this is, as two can have the same text (and `$rewrite`)
//   $time                where in time an entry of `history` belongs, if it was written by hand
//   $added               how many columns of each name have been added
//   $gone                the ids of the columns whose loss the team has agreed to
//   $accepts             for each consent to exposure, which one it is
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the product's variables
import { isDeepStrictEqual } from "node:util";

const LISTS = ["catalogs", "schemas", "volumes", "functions", "tables", "materialized_views", "views"];
export const KINDS = [...LISTS, "retired"];

/** What is retired is kept apart, and goes last in its `$list`. */
export function documentOf(files) {
  const lists = LISTS.map((list) => [
    list,
    [...files[list], ...files.retired.filter(({ $list }) => $list === list)],
  ]);
  return Object.fromEntries(lists.filter(([list, all]) => all.length > 0 || list === "tables"));
}
export const objectsOf = (files) => KINDS.flatMap((kind) => files[kind]);
export const plain = (value) =>
  JSON.parse(JSON.stringify(value, (key, inner) => (key.startsWith("$") ? undefined : inner)));

/** The full name, with its variables still in it unless the object is resolved. */
export const nameOf = ({ catalog = "${catalog}", schema, name }) =>
  [catalog, schema, name].filter(Boolean).join(".");
export const fill = (text, variables) => text.replace(/\$\{(\w+)\}/g, (_, name) => variables[name]);
export const wordIn = (name) => new RegExp(`(?<![\\w.'])${name.replace(/[.${}]/g, "\\$&")}(?![\\w.])`, "g");

/** A table's columns, each followed by its struct's fields as if they were columns named `stop.town`. */
export const fieldsOf = (table) =>
  (table.columns ?? []).flatMap((column) => [
    column,
    ...[...column.type.matchAll(/(\w+)`?: ?(\w+)/g)].map(([, name, type]) => ({
      name: `${column.name}.${name}`,
      type,
      $id: column.$fields?.[name],
      renamed_from: column.renamed_fields?.[name] && `${column.name}.${column.renamed_fields[name]}`,
    })),
  ]);

/** What the files declare for one target, worked out as the manual describes it. */
export function resolve(files, target, variables) {
  const { templates, overrides, ...declared } = JSON.parse(fill(JSON.stringify(files), variables));
  for (const kind of KINDS) {
    for (const object of declared[kind])
      Object.assign(
        object,
        { catalog: variables.catalog, $kind: kind },
        { $name: nameOf({ ...object, ...variables }) },
      );
  }
  for (const catalog of declared.catalogs)
    Object.assign(catalog, { catalog: undefined, $name: catalog.name });
  for (const [key, values] of Object.entries(overrides[target]?.["*"] ?? {})) {
    const others = objectsOf(declared).filter(({ $kind }) => !/tables|functions|retired/.test($kind));
    for (const object of key === "tags" ? others : [])
      Object.assign(object, {
        ignore_tags: object.tags ? undefined : ["*"],
        tags: { ...object.tags, ...values },
      });
  }
  for (const table of declared.tables) {
    for (const template of (table.use ?? []).map((name) => templates[name])) {
      table.columns.push(
        ...template.columns.filter(({ name }) => !table.columns.some((own) => own.name === name)),
      );
      table.tags = { ...template.tags, ...table.tags };
    }
    delete table.use;
    for (const [key, values] of Object.entries(overrides[target]?.["*"] ?? {}))
      table[key] = { ...table[key], ...values };
  }
  return declared;
}

export class Conflict extends Error {}

const isKeyed = (list) => Array.isArray(list) && list.every((item) => item.$id);
const isMapping = (value) => value?.constructor === Object;

/** A three-way merge, as git and a person would make it. `git revert` is one too. */
export function merge(base, ours, theirs) {
  if (isDeepStrictEqual(base, ours)) return theirs;
  if (isDeepStrictEqual(base, theirs) || isDeepStrictEqual(ours, theirs)) return ours;
  if (isKeyed(ours) && isKeyed(theirs)) {
    const byId = (list = []) => Object.fromEntries(list.map((item) => [item.$id, item]));
    return Object.values(merge(byId(base), byId(ours), byId(theirs)));
  }
  if (!isMapping(ours) || !isMapping(theirs)) throw new Conflict();
  const merged = Object.keys({ ...ours, ...theirs }).map((key) => [
    key,
    merge(base?.[key], ours[key], theirs[key]),
  ]);
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}

const hidden = (object = {}) =>
  Object.fromEntries(Object.entries(object).filter(([key]) => key.startsWith("$")));

function counterpart(list, { name, renamed_from }) {
  const called = (wanted) => list.find((old) => old.name === wanted?.split(".").at(-1));
  return called(name) ?? called(renamed_from);
}

/** An entry that a command has made of a table's hints. Two branches that record the same ones make the same. */
function withIds(entry, table) {
  const columns = entry.columns?.map((column) => ({
    ...column,
    ...structuredClone(hidden(counterpart(table.columns, column))),
  }));
  return {
    ...entry,
    columns,
    $gone: entry.dropped_columns && table.$gone,
    $id: JSON.stringify([table.history?.length, entry]),
  };
}

/**
 * The files after a command has edited them. `idOf(table, name)` says which column one is that it has brought in.
 */
export function reread(files, document, idOf, serial) {
  const edited = { ...files };
  edited.retired = [];
  for (const list of LISTS) {
    const before = documentOf(files)[list];
    const all = (document[list] ?? []).map((object, at) => ({
      ...object,
      ...structuredClone(hidden(before[at])),
    }));
    edited[list] = all.filter(({ retired }) => !retired);
    edited.retired.push(...all.filter(({ retired }) => retired));
  }
  for (const table of edited.tables) {
    const before = files.tables.find(({ $id }) => $id === table.$id) ?? table;
    table.history &&= table.history.map((entry, place) =>
      isDeepStrictEqual(entry, plain(before.history?.[place] ?? {}))
        ? structuredClone(before.history[place])
        : withIds(entry, before),
    );
    for (const column of table.columns) {
      const old = counterpart(before.columns, column);
      Object.assign(column, structuredClone(hidden(old)), { $id: old?.$id ?? idOf(table, column.name) });
      for (const hint of ["convert", "rewrite", "backfill"])
        if (column[hint] !== old?.[hint]) column[`$${hint}`] = serial();
      for (const { name, renamed_from } of fieldsOf({ columns: [column] }).slice(1)) {
        const former = fieldsOf(before).find((field) => [name, renamed_from].includes(field.name));
        column.$fields = { ...column.$fields, [name.split(".")[1]]: former?.$id ?? idOf(table, name) };
      }
    }
  }
  return withReviewedDrops(files, edited);
}

/** The team reviews what a command or `git revert` has written, so a consent to a drop there counts as theirs. */
export function withReviewedDrops(before, after) {
  const reviewed = (table) => {
    const gone = fieldsOf(before.tables.find(({ $id }) => $id === table.$id) ?? {}).flatMap(
      ({ name, $id }) => (table.dropped_columns?.includes(name) ? [[$id, true]] : []),
    );
    return gone.length > 0 ? { ...table, $gone: { ...table.$gone, ...Object.fromEntries(gone) } } : table;
  };
  return after && { ...after, tables: after.tables.map(reviewed) };
}

/** A line for each object or column that a commit takes away or brings. */
export function changesBetween(before, after) {
  const linesOf = (files) =>
    plain(objectsOf(files)).flatMap(({ columns = [], history = [], properties, ...object }) => [
      JSON.stringify(object),
      ...history.map((entry, at) => `${object.name}, history ${at}: ${JSON.stringify(entry)}`),
      ...columns.map((column) => `${object.name}: ${JSON.stringify(column)}`),
    ]);
  const [old, now] = [before, after].map(linesOf);
  const only = (lines, others, sign) =>
    lines.flatMap((line) => (others.includes(line) ? [] : `${sign} ${line}`));
  return [...only(old, now, "-"), ...only(now, old, "+")];
}
