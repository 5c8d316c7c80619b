const TYPES = ["string", "bigint", "decimal(12,2)", "date", "array<string>"];
const SCHEMA_SIZE = 50;

const placeOf = (index) => ({
  catalog: "dev",
  schema: `s${Math.floor(index / SCHEMA_SIZE)}`,
  name: `t${index}`,
});
const nameOf = (index) => Object.values(placeOf(index)).join(".");

function table(index, columns, parent) {
  return {
    ...placeOf(index),
    comment: `Facts about subject ${index}`,
    columns: [
      { name: "id", type: "bigint", nullable: false, comment: "Surrogate key" },
      { name: "parent_id", type: "bigint", comment: "The row that it belongs to" },
      ...Array.from({ length: columns - 2 }, (_, at) => ({
        name: `column_${at}`,
        type: TYPES[at % TYPES.length],
        comment: `Measure ${at} of table ${index}`,
        ...(at % 10 === 0 && { tags: { pii: "false" } }),
      })),
    ],
    tags: { domain: "sales", tier: "silver" },
    primary_key: ["id"],
    foreign_keys: parent === index ? [] : [{ columns: ["parent_id"], references: nameOf(parent) }],
  };
}

/** As it was before a column, a comment and a tag were declared. */
function earlier(declared) {
  return { ...declared, comment: "", tags: { domain: "sales" }, columns: declared.columns.slice(0, -1) };
}

function asObserved({ primary_key, foreign_keys, columns, ...rest }) {
  return {
    ...rest,
    type: "MANAGED",
    provider: "delta",
    columns: columns.map((column) => ({ ...column, type: column.type.toUpperCase() })),
    primary_key: { name: `${rest.name}_pk`, columns: primary_key },
    foreign_keys: foreign_keys.map((key) => ({
      ...key,
      name: `${rest.name}_fk`,
      referenced_columns: ["id"],
    })),
  };
}

export const snapshotOf = (tables) => ({
  snapshot_version: 1,
  covers: ["*"],
  tables: tables.map(asObserved),
});

/** Tables with comments, tags and keys, a tenth of them drifted. Each is a child of its schema's first. */
export function estate(count, { columns = 50, parentOf = (index) => index - (index % SCHEMA_SIZE) } = {}) {
  // Through JSON, as documents from files are: nothing shared, and every string flat.
  const parsed = (value) => JSON.parse(JSON.stringify(value));
  const tables = Array.from({ length: count }, (_, index) => parsed(table(index, columns, parentOf(index))));
  const before = tables.map((declared, index) => (index % 10 === 0 ? earlier(declared) : declared));
  const snapshot = { ...snapshotOf([]), tables: before.map((declared) => parsed(asObserved(declared))) };
  return { declarations: { tables }, before, snapshot };
}
