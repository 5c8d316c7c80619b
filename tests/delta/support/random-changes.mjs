// Random edits to a random table. Each leaves it in a state that the safety rules must accept.
import { fieldsOf, leafOf, randomField, SCALARS } from "./random-table.mjs";

const PROPERTIES = {
  "delta.enableChangeDataFeed": ["true", "False", null],
  "delta.logRetentionDuration": ["interval 45 days", "interval 8 weeks", null],
  "delta.deletedFileRetentionDuration": ["interval 14 days", null],
  "team.owner": ["data", "it's ours", null],
};
const CHECKS = [
  (column) => `${column} IS NULL OR ${column} IS NOT NULL`,
  (column) => `length(coalesce(cast(${column} AS string),''))>=-1`,
  (column) => `(${column} <=> ${column}) != false`,
];

const isMapped = (table) => table.properties["delta.columnMapping.mode"] === "name";
const scalarColumns = (table) => table.fields.filter((column) => column.type.scalar);
const oldFields = (table) => [...fieldsOf(table)].filter(({ field }) => !field.added);

function needMapping(table) {
  table.properties["delta.columnMapping.mode"] = "name";
}

function removeChecksOn(table, column) {
  for (const [name, check] of table.checks) if (check.column === column) table.checks.delete(name);
}

function toggleTag(random, tags) {
  const key = random.pick(["pii", "Cost centre", "it's"]);
  if (key in tags && random.oneIn(2)) delete tags[key];
  else tags[key] = random.text();
}

/** These need no existing table, so they also vary the table that is first created. */
const DECORATIONS = {
  tableComment(random, table) {
    table.comment = random.text();
  },
  comment(random, table) {
    random.pick([...fieldsOf(table)]).field.comment = random.text();
  },
  tableTag: (random, table) => toggleTag(random, table.tags),
  columnTag: (random, table) => toggleTag(random, random.pick(table.fields).tags),
  property(random, table) {
    const key = random.pick(Object.keys(PROPERTIES));
    table.properties[key] = random.pick(PROPERTIES[key]);
  },
  check(random, table) {
    const name = random.pick(["first", "Second"]);
    const column = random.pick(scalarColumns(table).filter((each) => !each.widened));
    if (!column || (table.checks.has(name) && random.oneIn(2))) table.checks.delete(name);
    else table.checks.set(name, { column, test: random.pick(CHECKS) });
  },
  default(random, table) {
    const column = random.pick(scalarColumns(table));
    const value = SCALARS[column.type.writtenAs].literal(random.below(50));
    column.default = column.default && random.oneIn(2) ? null : value;
  },
  clustering(random, table) {
    if (table.partitioning.length > 0) return;
    // A key needs statistics, which Delta keeps for the first 32 leaf columns.
    const early = (column) => [...fieldsOf(table)].findIndex(({ field }) => field === column) < 24;
    const fitting = scalarColumns(table).filter(
      (column) => column.type.scalar !== "boolean" && early(column),
    );
    table.clustering = fitting.filter(() => random.oneIn(2)).slice(0, 4);
  },
  primaryKey(random, table) {
    table.primaryKey = scalarColumns(table).filter((column) => !column.nullable && !random.oneIn(3));
    table.refersToItself = random.oneIn(3);
    // RELY changes by replacing the key, which a foreign key that stays would forbid.
    table.rely = !table.refersToItself && random.oneIn(2);
  },
};

const STRUCTURAL = {
  add(random, table) {
    const { siblings, path } = random.pick([...fieldsOf(table)]);
    const field = randomField(random, isMapped(table), path.length - 1);
    for (const inner of [{ field }, ...fieldsOf(field.type)]) inner.field.added = true;
    // A top-level column's position is no difference, so it goes last, where Delta puts it.
    siblings.splice(path.length === 1 ? siblings.length : random.below(siblings.length + 1), 0, field);
  },
  drop(random, table) {
    const { field, siblings } = random.pick(oldFields(table));
    const kept = siblings.filter(
      (each) => each !== field && !each.added && !table.partitioning.includes(each),
    );
    if (field === table.fields[0] || table.partitioning.includes(field) || kept.length === 0) return;
    needMapping(table);
    siblings.splice(siblings.indexOf(field), 1);
    removeChecksOn(table, field);
    table.primaryKey = table.primaryKey.filter((column) => column !== field);
    table.clustering = table.clustering.filter((column) => column !== field);
  },
  rename(random, table) {
    const { field } = random.pick(oldFields(table));
    needMapping(table);
    field.formerName ??= field.name;
    field.name = random.name(true);
  },
  widen(random, table) {
    const { field } = random.pick(oldFields(table));
    const leaf = leafOf(field.type);
    const wider = SCALARS[leaf.writtenAs]?.wider;
    if (!wider) return;
    table.properties["delta.enableTypeWidening"] = "true";
    leaf.scalar = random.pick(wider);
    field.widened = true;
    removeChecksOn(table, field);
  },
  loosen(random, table) {
    const field = random.pick(oldFields(table).filter((each) => !each.field.nullable))?.field;
    if (!field) return;
    for (const inner of [{ field }, ...fieldsOf(field.type)]) inner.field.nullable = true;
    table.primaryKey = table.primaryKey.filter((column) => column !== field);
  },
};

export function decorate(random, table) {
  random.times(2, 6, () => random.pick(Object.values(DECORATIONS))(random, table));
}

export function change(random, table) {
  random.times(4, 12, () =>
    random.pick(Object.values(random.oneIn(3) ? DECORATIONS : STRUCTURAL))(random, table),
  );
  if (random.oneIn(10)) {
    table.formerName = table.name;
    table.name += "_renamed";
  }
}
