// SELECT over information_schema: joins on equalities, filters on literals, ORDER BY and UNION ALL.
import { grantRows, isCaller, shownSql } from "./access.mjs";
import { SqlError } from "./tokens.mjs";
import { writeType } from "./types.mjs";

const named = (prefix, name) => {
  const [catalog, schema, own] = name.split(".");
  return { [`${prefix}_catalog`]: catalog, [`${prefix}_schema`]: schema, [`${prefix}_name`]: own };
};
const constraint = (prefix, table, key) => ({ ...named(prefix, table), [`${prefix}_name`]: key });

function tagRows(table, tags = {}, more = {}) {
  const [catalog_name, schema_name, table_name] = table.name.split(".");
  return Object.entries(tags).map(([tag_name, tag_value]) => ({
    catalog_name,
    schema_name,
    table_name,
    tag_name,
    tag_value,
    ...more,
  }));
}

const keyRow = (table, key) => ({
  ...constraint("constraint", table.name, key.name),
  ...named("table", table.name),
});

/** Even MANAGE shows only one's own grants here. */
const privilegeRows = (catalog, object, names) =>
  grantRows(catalog, object, isCaller(catalog, object.owner)).map(([grantee, privilege, type, on]) => ({
    ...names,
    grantee,
    privilege_type: privilege.replaceAll(" ", "_"),
    inherited_from: on === object.name ? "NONE" : type,
  }));

const inCatalog = (name) => ({ catalog_name: name.split(".")[0], schema_name: name.split(".")[1] });

/** Databricks has these columns, and never fills them. */
const RESERVED = {
  column_default: null,
  is_identity: "NO",
  identity_generation: null,
  identity_start: null,
  identity_increment: null,
  is_generated: "NO",
  generation_expression: null,
};

/** Each view's rows for one table. */
const VIEWS = {
  tables: ({ name, type, owner, comment, query, created }) => [
    {
      ...named("table", name),
      created,
      table_type: type,
      table_owner: owner,
      comment,
      data_source_format: query ? "UNKNOWN_DATA_SOURCE_FORMAT" : "DELTA",
    },
  ],
  views: (view, catalog) =>
    view.query ? [{ ...named("table", view.name), view_definition: shownSql(catalog, view) }] : [],
  columns: (table) =>
    table.columns.map(({ name, type, nullable, comment }, ordinal_position) => ({
      ...named("table", table.name),
      column_name: name,
      ordinal_position,
      full_data_type: writeType(type).replace(" COLLATE UTF8_BINARY", "").toLowerCase(),
      is_nullable: nullable ? "YES" : "NO",
      comment,
      ...RESERVED,
    })),
  table_privileges: (table, catalog) => privilegeRows(catalog, table, named("table", table.name)),
  column_masks: (table) =>
    table.columns
      .filter(({ mask }) => mask)
      .map(({ name, mask }) => ({
        ...named("table", table.name),
        column_name: name,
        mask_name: mask.function,
        using_columns: mask.columns.join(", ") || null,
      })),
  row_filters: ({ name, filter }) =>
    filter
      ? [{ ...named("table", name), filter_name: filter.function, target_columns: filter.columns.join(", ") }]
      : [],
  table_tags: (table) => tagRows(table, table.tags),
  column_tags: (table) => table.columns.flatMap((c) => tagRows(table, c.tags, { column_name: c.name })),
  table_constraints: (table) =>
    table.keys.map((key) => ({ ...keyRow(table, key), constraint_type: key.type })),
  key_column_usage: (table, catalog) =>
    table.keys.flatMap((key) => {
      const parentKey = catalog.tables.get(key.parent)?.keys.find(({ name }) => name === key.parentKey);
      return key.columns.map((column_name, index) => ({
        ...keyRow(table, key),
        column_name,
        ordinal_position: index + 1,
        position_in_unique_constraint: parentKey
          ? parentKey.columns.indexOf(key.parentColumns[index]) + 1
          : null,
      }));
    }),
  referential_constraints: (table) =>
    table.keys
      .filter(({ parent }) => parent)
      .map((key) => ({
        ...constraint("constraint", table.name, key.name),
        ...constraint("unique_constraint", key.parent, key.parentKey),
      })),
};

/** The rows of the views that are not about tables. */
const OTHER_VIEWS = {
  catalogs: ({ catalogs, owner, comments }) =>
    [...catalogs].map((catalog_name) => ({
      catalog_name,
      catalog_owner: owner,
      comment: comments[catalog_name],
    })),
  catalog_privileges: (catalog) =>
    [...catalog.catalogs].flatMap((name) =>
      privilegeRows(catalog, catalog.top(name), { catalog_name: name }),
    ),
  schemata: ({ catalogs, schemas }) =>
    [...schemas.values(), ...[...catalogs].map((name) => ({ name: `${name}.information_schema` }))].map(
      ({ name, owner, comment, created }) => ({ ...inCatalog(name), schema_owner: owner, comment, created }),
    ),
  catalog_tags: ({ tags }) => Object.entries(tags).flatMap(([name, own]) => tagRows({ name }, own)),
  schema_tags: ({ schemas }) => [...schemas.values()].flatMap((schema) => tagRows(schema, schema.tags)),
  schema_privileges: (catalog) =>
    [...catalog.schemas.values()].flatMap((schema) => privilegeRows(catalog, schema, inCatalog(schema.name))),
  routine_privileges: (catalog) =>
    [...catalog.functions.values()].flatMap((each) =>
      privilegeRows(catalog, each, { ...named("routine", each.name), ...named("specific", each.name) }),
    ),
  volumes: ({ volumes }) =>
    [...volumes.values()].map(({ name, owner, comment, location }) => ({
      ...named("volume", name),
      volume_type: location ? "EXTERNAL" : "MANAGED",
      volume_owner: owner,
      comment,
      storage_location: location || "s3://managed",
    })),
  volume_tags: ({ volumes }) =>
    [...volumes.values()].flatMap((each) =>
      tagRows(each, each.tags, { volume_name: each.name.split(".")[2] }),
    ),
  volume_privileges: (catalog) =>
    [...catalog.volumes.values()].flatMap((each) => privilegeRows(catalog, each, named("volume", each.name))),
  routines: (catalog) =>
    [...catalog.functions.values()].map(({ name, owner, returns, comment, created }) => ({
      ...named("routine", name),
      created,
      routine_owner: owner,
      routine_type: "FUNCTION",
      routine_body: "SQL",
      data_type: returns,
      full_data_type: returns.toLowerCase(),
      routine_definition: shownSql(catalog, catalog.function(name)),
      comment,
    })),
  parameters: ({ functions }) =>
    [...functions.values()].flatMap(({ name, parameters }) =>
      parameters.map((parameter, ordinal_position) => ({
        ...named("specific", name),
        ordinal_position,
        parameter_name: parameter.name,
        full_data_type: parameter.type.toLowerCase(),
        parameter_default: null,
        comment: parameter.comment,
      })),
    ),
};

/** With `only`, the rows of the tables of that name, so that a query for one table costs no more than that. */
function viewRows(catalog, [name, schema, view], only) {
  if ([name, schema, view].join(".") === "system.information_schema.metastores")
    return [{ metastore_owner: catalog.admin ?? catalog.owner }];
  if (
    !catalog.catalogs.has(name) ||
    schema !== "information_schema" ||
    !(view in VIEWS || view in OTHER_VIEWS)
  ) {
    throw new SqlError("TABLE_OR_VIEW_NOT_FOUND", `${name}.${schema}.${view} cannot be found.`);
  }
  // The first column of each is the catalog.
  if (view in OTHER_VIEWS)
    return OTHER_VIEWS[view](catalog)
      .filter((row) => Object.values(row)[0] === name)
      .reverse();
  const schemas = [...catalog.schemas.keys()].filter((each) => each.startsWith(`${name}.`));
  // Backwards, so that a reader that leans on the order of rows shows itself.
  const tables = only
    ? schemas.flatMap((each) => catalog.tables.get(`${each}.${only}`) ?? [])
    : [...catalog.tables.values()];
  return tables
    .filter((table) => table.name.startsWith(`${name}.`) && !catalog.hidden.has(table.name))
    .flatMap((table) => VIEWS[view](table, catalog))
    .reverse();
}

export function runSelect(catalog, sql) {
  const reference = () => {
    const path = sql.path();
    return { alias: path.length > 1 ? path[0] : "", column: path.at(-1) };
  };
  const selected = sql.separated(() => {
    const from = reference();
    return { ...from, name: sql.take("AS") ? sql.name() : from.column };
  });
  const sources = [];
  const conditions = [];
  const readConditions = () => {
    do {
      const left = reference();
      sql.expect("=");
      conditions.push([left, sql.next?.startsWith("'") ? { text: sql.string() } : reference()]);
    } while (sql.take("AND"));
  };
  while (sql.take(sources.length === 0 ? "FROM" : "JOIN")) {
    sources.push({ view: sql.path(), alias: sql.take("AS") ? sql.name() : "" });
    if (sql.take("ON")) readConditions();
  }
  if (sql.take("WHERE")) readConditions();
  const order = sql.take("ORDER BY") ? sql.separated(reference) : [];
  const more = sql.take("UNION ALL SELECT") ? runSelect(catalog, sql).rows : [];
  sql.end();

  const value = (row, { text, alias, column }) => {
    if (text !== undefined) return text;
    if (!(column in row[alias])) throw new SqlError("UNRESOLVED_COLUMN", column);
    return row[alias][column];
  };
  const holds = (row) =>
    conditions.every(
      (sides) =>
        sides.some(({ alias }) => alias !== undefined && !(alias in row)) ||
        value(row, sides[0]) === value(row, sides[1]),
    );
  const only = conditions.find(([left]) => left.alias === "" && left.column === "table_name")?.[1].text;
  // The narrowest source goes first, which keeps the joins small.
  const narrowed = sources
    .map(({ view, alias }) =>
      viewRows(catalog, view, only)
        .map((row) => ({ [alias]: row }))
        .filter(holds),
    )
    .sort((a, b) => a.length - b.length);
  const rows = narrowed.reduce((left, right) =>
    left.flatMap((a) => right.map((b) => ({ ...a, ...b })).filter(holds)),
  );
  for (const by of order.toReversed()) {
    rows.sort((a, b) => String(value(a, by)).localeCompare(String(value(b, by)), "en", { numeric: true }));
  }
  return {
    columns: selected.map(({ name }) => name),
    rows: [...more, ...rows.map((row) => selected.map((column) => value(row, column)?.toString() ?? null))],
  };
}
