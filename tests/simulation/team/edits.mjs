// Makes one of the edits, and keeps the team from committing files that could never work.
import { Catalog } from "../../support/warehouse/catalog.mjs";
import { SqlError } from "../../support/warehouse/tokens.mjs";
import { build } from "../oracle/declared.mjs";
import { namesIn } from "../oracle/meaning.mjs";
import { COLUMN_EDITS } from "./column-edits.mjs";
import { UNDECLARED } from "./estate.mjs";
import { ESTATE_EDITS } from "./estate-edits.mjs";
import { fieldsOf, objectsOf, resolve } from "./files.mjs";
import { tableNames } from "./hints.mjs";
import { ACCESS_EDITS, TABLE_EDITS } from "./object-edits.mjs";

export const EDITS = { ...COLUMN_EDITS, ...TABLE_EDITS, ...ACCESS_EDITS, ...ESTATE_EDITS };

/** A script calls a thing by the name that it was born with, so a step still fits when shrinking drops a rename. */
export const born = (list, name) => list.findLast(({ $id }) => $id.split("#")[0] === name);

/** The edited files, or nothing if the step does not fit them. */
export function edited(before, step, serial) {
  const files = structuredClone(before);
  const table = born(files.tables, step.table);
  const at = {
    files,
    table,
    column: table && born(table.columns, step.column),
    object: born(objectsOf({ ...files, retired: [] }), step.object),
  };
  if (["table", "column", "object"].some((key) => step[key] && !at[key])) return undefined;
  return EDITS[step.edit].make({ ...at, serial }, step) === false
    ? undefined
    : JSON.parse(JSON.stringify(files));
}

const isUnique = (names) => new Set(names).size === names.length;

function isSoundTable(table, tables) {
  const fields = fieldsOf(table);
  const names = fields.map(({ name }) => name);
  const formerNames = fields.flatMap(({ renamed_from }) => renamed_from ?? []);
  const hasChecks = Object.keys(table.checks ?? {}).length > 0;
  const used = [
    ...Object.values(table.checks ?? {}).flatMap(namesIn),
    ...[table.primary_key, table.clustered_by, table.row_filter?.columns].flatMap((list) => list ?? []),
  ];
  const typeOf = (owner, name) => owner?.columns.find((column) => column.name === name)?.type;
  const fitsParent = ({ columns, references }) => {
    const parent = tables.find(({ $name }) => $name === references);
    return parent?.primary_key && typeOf(parent, parent.primary_key[0]) === typeOf(table, columns[0]);
  };
  return (
    isUnique([...names, ...formerNames, ...new Set(table.dropped_columns)]) &&
    !table.columns.some(({ convert, rewrite }) => convert && rewrite) &&
    used.every((name) => names.includes(name)) &&
    (table.foreign_keys ?? []).every(fitsParent) &&
    table.columns.every((column) => !column.mask || column.type === "string") &&
    table.columns.every((column) =>
      Object.keys(column.renamed_fields ?? {}).every((name) => column.type.includes(name)),
    ) &&
    !(hasChecks && (table.row_filter || table.columns.some(({ mask }) => mask)))
  );
}

/** What review would catch: a name that is there twice, or one that refers to nothing. */
export function isSound(files) {
  const own = files.views.filter(({ query }) => query);
  const needsIt = own.some(({ query }) => query.includes(UNDECLARED.name));
  const declared = resolve({ ...files, views: needsIt ? [UNDECLARED, ...own] : own }, "dev", {
    catalog: "dev",
    silver: "silver",
    gold: "gold",
  });
  const { tables, views, functions, retired } = declared;
  const names = (objects) => objects.flatMap((object) => [...new Set(tableNames(object))]);
  if (tables.some(({ $name, renamed_from }) => $name === renamed_from)) return false;
  if (
    !isUnique(names([...tables, ...views, ...retired.filter(({ $list }) => $list !== "functions")])) ||
    !isUnique(names([...functions, ...retired.filter(({ $list }) => $list === "functions")]))
  )
    return false;
  if (retired.some(({ $name }) => JSON.stringify(tables).includes(`"function":"${$name}"`))) return false;
  if (!tables.every((table) => isSoundTable(table, tables))) return false;
  try {
    build(new Catalog(["dev"]), declared);
    return true;
  } catch (error) {
    if (error instanceof SqlError) return false;
    throw error;
  }
}
