// What people and jobs do to a catalog behind the product's back.
import { liveOf } from "../oracle/declared.mjs";
import { born } from "./edits.mjs";
import { BODIES, FOUNDING_ROWS } from "./estate.mjs";
import { fill, objectsOf } from "./files.mjs";

const TABLES = ["hubs", "trips", "people"];

/** `make` gets the live object, the step and the target's variables, and gives statements. */
export const HAND_EDITS = {
  comment: { with: { object: TABLES }, make: ({ name }) => [`COMMENT ON TABLE ${name} IS 'By hand'`] },
  tag: { with: { object: TABLES }, make: ({ name }) => [`ALTER TABLE ${name} SET TAGS ('by' = 'hand')`] },
  "add a column": {
    with: { object: ["hubs", "trips"], name: ["fax", "scratch"] },
    make: ({ name }, step) => [
      `ALTER TABLE ${name} ADD COLUMN ${step.name} STRING`,
      `UPDATE ${name} SET ${step.name} = 'mine'`,
    ],
  },
  grant: {
    with: { object: ["people", "hubs"] },
    make: ({ name }) => [`GRANT SELECT ON TABLE ${name} TO \`crm\``],
  },
  unmask: {
    with: { object: ["people"] },
    make: ({ name, columns }) =>
      columns.flatMap((column) =>
        column.mask ? `ALTER TABLE ${name} ALTER COLUMN ${column.name} DROP MASK` : [],
      ),
  },
  "replace a function": {
    with: { object: ["hide"], body: [2, 1] },
    make: ({ name }, { body }) => [
      `CREATE OR REPLACE FUNCTION ${name}(v STRING) RETURNS STRING RETURN ${BODIES.hide[body]}`,
    ],
  },
  "open a view": {
    with: { object: ["contacts"] },
    make: ({ name, query }) => [`ALTER VIEW ${name} AS ${query.split(" WHERE ")[0]}`],
  },
};

/** Gives the declaration of the object that it changed, if it could. */
export async function editByHand(target, declared, step) {
  const object = born(objectsOf({ ...declared, retired: [] }), step.object);
  const live = object && liveOf(target.catalog, object);
  if (!live) return undefined;
  const statements = HAND_EDITS[step.hand].make(live, step).map((sql) => fill(sql, target.variables));
  // That wipes the function's note of a bare consent, and may make a marked change due again.
  if (step.hand === "replace a function") {
    for (const serial of Object.values(object.$accepts ?? {})) target.spent.delete(serial);
    target.wasReplacedByHand = true;
  }
  return statements.length > 0 && (await target.byHand(...statements)) ? object : undefined;
}

function sample({ type }, id) {
  if (type.fields) return `named_struct(${type.fields.map(({ name }) => `'${name}', 'w${id}'`).join(", ")})`;
  return type.name === "string" ? `'${id}'` : String(id);
}

/** A job adds a row to the table, and changes its earlier ones. It names the columns of the last finished apply. */
export async function write(target, table) {
  const known = (table?.columns ?? []).flatMap((column) => {
    const story = target.values.stories.get(column.id);
    return story?.settled ? { ...column, name: story.name } : [];
  });
  if (known.length < 2) return;
  const id = 10 * FOUNDING_ROWS + table.size;
  const [key, ...others] = known;
  const last = others.filter(({ type }) => !type.fields).at(table.size % 2 ? -1 : 1) ?? others[0];
  await target.asWriter(
    `UPDATE ${table.name} SET ${last.name} = ${sample(last, id)} WHERE ${key.name} > ${FOUNDING_ROWS}`,
    `INSERT INTO ${table.name} (${known.map(({ name }) => name)}) VALUES (${known.map((column) => sample(column, id))})`,
  );
}
