// Invariant 3: targets that began with the same rows, and plan empty on the same files, have the same rows and views.
import { read, select } from "../../support/warehouse/rows.mjs";
import { parseQuery } from "../../support/warehouse/syntax.mjs";
import { SqlError } from "../../support/warehouse/tokens.mjs";
import { writeType } from "../../support/warehouse/types.mjs";
import { FOUNDING_ROWS } from "../team/estate.mjs";
import { fieldsOf } from "../team/files.mjs";
import { hintsOf, namesOf, tableNames } from "../team/hints.mjs";
import { needsOf } from "./declared.mjs";
import { isSame } from "./meaning.mjs";

const isSpoilt = (story) => story.isSpoilt || story.steps.some(({ reads }) => reads.some(isSpoilt));
const each = (story, key) => story.steps.map((step) => step[key]);
const outline = (story) => [
  story.origin,
  story.steps.map(({ hint, type, reads }) => [hint, type, reads.map(outline)]),
];

/** Why two targets hold different values in one column, from what each of them has been through. */
function causeOf(table, sides) {
  const [a, b] = sides.map(({ story }) => story);
  const differ = (show) => JSON.stringify(show(a)) !== JSON.stringify(show(b));
  if (differ(({ ids, origin }) => [ids[0], origin])) {
    const isKnown = (name) =>
      fieldsOf(table).some((each) => each.name === name) || hintsOf(table).some(({ text }) => text === name);
    const isFreedInBoth = (name) => sides.every(({ freed }) => freed.includes(name));
    if ([a, b].some(({ bornAs }) => isFreedInBoth(bornAs) && !isKnown(bornAs)))
      return "a name was used twice, and the hints for both were deleted before a target could object";
    if (sides.some(({ freed }) => freed.includes(a.bornAs) || freed.includes(b.bornAs)))
      return "a name that is declared again is empty only where it was dropped or renamed away";
    if (differ(({ origin }) => origin)) return "a column is new in one target only";
  }
  const lone = [...a.steps, ...b.steps].filter(({ hint }) =>
    differ((story) => each(story, "hint").includes(hint)),
  );
  const gone = lone.find(
    ({ key, hint }) => !hintsOf(table).some((held) => held.key === key && held.id === hint),
  );
  if (gone) return `a ${gone.key} that the files no longer hold has run in one target only`;
  if (
    lone.some(({ hint }) =>
      [a, b].some((story) => story.bornWith === hint && !each(story, "hint").includes(hint)),
    )
  )
    return "a column is added without its backfill in one target";
  if (lone.some(({ hint }) => sides.some(({ unknowable }) => unknowable.has(hint))))
    return "a backfill for a nullable column that exists is taken as had by a table without notes";
  if (lone.length > 0)
    return `a ${lone[0].key} is passed over in a target whose column needs no change any more`;
  if (differ((story) => each(story, "hint"))) return "a column's hints have run in different orders";
  if (differ((story) => each(story, "type")))
    return "a hint has run with other types in one target, which missed a change of type";
  return differ(outline)
    ? "a hint has read a column whose values differed between the targets"
    : "the same steps give different values";
}

/** Says whether the table is the same. */
function compareTable(place, targets, found) {
  const tables = targets.map(({ declared, values }) =>
    values.catalog.tables.get(declared.tables[place].$name),
  );
  const wanted = targets[0].declared.tables[place];
  const where = targets.map(({ name }) => name).join(" and ");
  const isExcused = (name) =>
    targets.some(({ excused }) => namesOf(wanted, name).some((each) => excused.has(`${wanted.$id} ${each}`)));
  const hasRows = tables.map((table, side) => targets[side].founded.has(table.id));
  if (
    hasRows[0] !== hasRows[1] ||
    targets[0].founded.get(tables[0].id) !== targets[1].founded.get(tables[1].id)
  ) {
    if (isExcused("")) return false;
    const leftBehind = targets.flatMap(({ founded, values, declared }) => {
      const names = tableNames(declared.tables[place]);
      return [...values.catalog.tables.values()]
        .filter(({ id, name }) => founded.get(id) === wanted.$id && name !== names[0])
        .map(({ id }) => ({ isAhead: names.some((name) => values.tableNames.has(`${id} ${name}`)) }));
    });
    const why = leftBehind.every(({ isAhead }) => isAhead)
      ? "by files from before its rename"
      : "while its rows are under a name that the files no longer hold";
    const kind =
      leftBehind.length > 0 ? `a table is made empty ${why}` : "a table has rows in one target only";
    return found(3, kind, `${wanted.name} in ${where}`);
  }
  if (!hasRows[0]) return false;
  const verdicts = fieldsOf(wanted).map((column) => {
    const sides = targets.map(({ values }, side) => {
      const { id, values: all } = values.field(tables[side], column.name);
      return {
        cells: all.slice(0, FOUNDING_ROWS),
        story: values.stories.get(id),
        unknowable: values.unknowable,
        freed: values.freed.get(tables[side].id) ?? [],
      };
    });
    if (
      isExcused(column.name) ||
      sides.some(({ story }) => isSpoilt(story)) ||
      targets.some(({ values }) => values.lost.has(column.name))
    )
      return false;
    if (sides[0].cells.every((cell, at) => isSame(cell, sides[1].cells[at]))) return true;
    const cells = sides.map((side) => JSON.stringify(side.cells)).join(" and ");
    return found(3, causeOf(wanted, sides), `${wanted.name}.${column.name} in ${where}: ${cells}`);
  });
  return verdicts.every(Boolean);
}

/** Writers' rows have higher ids. */
function contents(query, withRows) {
  try {
    const { columns, rows } = query();
    const founding = withRows ? rows.filter(([id]) => id <= FOUNDING_ROWS) : [];
    return JSON.stringify([
      columns.map(({ name, type }) => `${name} ${writeType(type)}`).sort(),
      founding.map((row) => row.map(String).sort()),
    ]);
  } catch (error) {
    if (error instanceof SqlError) return "an error";
    throw error;
  }
}

/** Whether a view, or one that it reads, shows something else than its query would now. */
export const isBehind = (view, declared, catalog) =>
  [...needsOf(view, declared, catalog)].some((name) => {
    const { query } = catalog.tables.get(name) ?? {};
    return (
      query && contents(() => read(catalog, name)) !== contents(() => select(catalog, parseQuery(query)))
    );
  });

function compareView(place, targets, withRows, found) {
  const shown = targets.map(({ declared, catalog }) =>
    contents(() => read(catalog, declared.views[place].$name), withRows),
  );
  if (shown[0] === shown[1]) return;
  const readsOneThatIsBehind = ({ declared, catalog }) =>
    isBehind(declared.views[place].$name, declared, catalog);
  const kind = targets.some(readsOneThatIsBehind)
    ? "a view keeps the columns and types that it was made with"
    : "a view gives different rows";
  const where = targets.map(({ name }) => name).join(" and ");
  found(3, kind, `${targets[0].declared.views[place].name} in ${where}: ${shown.join(" and ")}`);
}

/** Each target is `{ name, declared, catalog, values, founded }`. One that began empty is compared by its definitions alone. */
export function compareTargets(targets, found) {
  const { tables, views } = targets[0].declared;
  const haveRows = targets.every(({ founded }) => founded.size > 0);
  const differing = tables.filter((_, place) => !haveRows || !compareTable(place, targets, found));
  for (const [place, { $name, query }] of views.entries()) {
    if (!query) continue;
    const isRead = (table) => needsOf($name, targets[0].declared, targets[0].values.catalog).has(table.$name);
    compareView(place, targets, haveRows && !differing.some(isRead), found);
  }
}
