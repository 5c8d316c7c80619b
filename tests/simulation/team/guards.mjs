// The ways out of the refusals about masks and filters, in the form that ways-out.mjs describes. None lifts one.
import { writeType } from "../../support/warehouse/types.mjs";
import { namesIn } from "../oracle/meaning.mjs";
import { stamp } from "./commands.mjs";
import { fill, objectsOf } from "./files.mjs";
import { hintsOf } from "./hints.mjs";

const ORDER = ["renamed_from", "renamed_fields", "backfill", "convert", "rewrite", "dropped_columns"];

const tagging = (name, tags = {}) =>
  Object.entries(tags).map(([key, value]) => `ALTER COLUMN ${name} SET TAGS ('${key}' = '${value}')`);

/** An emptied column shows nothing when its tags go. */
const dropping = ({ name, tags = {} }) => [
  `ALTER COLUMN ${name} DROP NOT NULL`,
  `SET ${name} = NULL`,
  ...Object.keys(tags).map((key) => `ALTER COLUMN ${name} UNSET TAGS ('${key}')`),
  `DROP COLUMN ${name}`,
];

/** The clauses of ALTER TABLE and UPDATE that do what a hint asks. */
function clausesFor({ key, name, text, column }, live, object) {
  const found = (wanted) => live.columns.find((each) => each.name === wanted);
  if (key === "renamed_from") return name ? [`RENAME COLUMN ${text} TO ${name}`] : [];
  if (key === "renamed_fields") return [`RENAME COLUMN ${column.name}.${text} TO ${name.split(".")[1]}`];
  if (key === "dropped_columns") return found(name) ? dropping(found(name)) : [`DROP COLUMN ${name}`];
  if (key !== "backfill") {
    if (!found(name)) return [];
    const swap = [...dropping(found(name)), `RENAME COLUMN next TO ${name}`];
    return [`ADD COLUMN next ${column.type}`, ...tagging("next", column.tags), `SET next = ${text}`, ...swap];
  }
  // The copy is masked like its source, in the file too.
  const copy = object.columns.find(({ $id }) => $id === column.$id) ?? {};
  for (const source of object.columns.filter((each) => namesIn(text).includes(each.name))) {
    if (source.mask && copy.type === "string") copy.mask = source.mask;
    if (source.tags?.secret) copy.tags = { ...copy.tags, secret: "yes" };
  }
  return [
    ...(found(name) ? [] : [`ADD COLUMN ${name} ${column.type}`]),
    ...(copy.mask ? [`ALTER COLUMN ${name} SET MASK ${copy.mask.function}`] : []),
    ...tagging(name, copy.tags),
    `SET ${name} = ${text} WHERE ${name} IS NULL`,
    ...(column.nullable === false ? [`ALTER COLUMN ${name} SET NOT NULL`] : []),
  ];
}

/** A stamp covers all of a table's hints, so the team carries out each that is due. */
export async function changeByHand(at) {
  const { target, object, files, live, entry } = at;
  const { $name } = objectsOf(at.declared)[objectsOf(files).indexOf(object)];
  if (live.name !== $name) await target.byHand(`ALTER TABLE ${live.name} RENAME TO ${$name}`);
  if (at.message.includes("Set that first") && object.row_filter?.function) {
    const { function: name, columns } = object.row_filter;
    await target.byHand(
      fill(`ALTER TABLE ${$name} SET ROW FILTER ${name} ON (${columns})`, target.variables),
    );
  }
  const hints = hintsOf(object);
  const place = (hint) => hints.findIndex(({ change }) => change === hint.change);
  // A stamp may have noted a hint that was not carried out.
  const isUndone = ({ key, name, change, column }) => {
    const found = live.columns.find((each) => each.name === name);
    if (change !== object || !["backfill", "convert"].includes(key)) return false;
    return key === "backfill" ? !found : found && writeType(found.type).toLowerCase() !== column.type;
  };
  const due = hints
    .filter((hint) => !target.had.has(hint.id) || isUndone(hint))
    .sort((a, b) => place(a) - place(b) || ORDER.indexOf(a.key) - ORDER.indexOf(b.key));
  for (const hint of due) {
    const statements = clausesFor(hint, target.catalog.table($name), object).map((clause) =>
      fill(
        `${clause.startsWith("SET") ? "UPDATE" : "ALTER TABLE"} ${entry.name} ${clause}`,
        target.variables,
      ),
    );
    await target.byHand(...statements);
    target.values.follow(target.catalog.table($name));
  }
  return stamp(at);
}

/** Before the consent to drop a column that a policy masks. */
export function emptyByHand({ target, live, subject }) {
  return target.byHand(
    `ALTER TABLE ${live.name} ALTER COLUMN ${subject} DROP NOT NULL`,
    `UPDATE ${live.name} SET ${subject} = NULL`,
  );
}

/** The table keeps the filter that it has. */
export function keepOneFilter({ object, live }) {
  if (!live.filter) object.row_filter = null;
  else for (const column of object.columns) delete column.tags?.geo;
}
