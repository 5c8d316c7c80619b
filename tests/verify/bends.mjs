// For each assumption, by the start of its name: a way in which a workspace could be unlike the stand-in.
import { SqlError } from "../support/warehouse/tokens.mjs";

/** `act(run, sql, catalog)` takes over the statements that match. */
const on =
  (pattern, act) =>
  ({ catalog }) => {
    const run = catalog.run.bind(catalog);
    catalog.run = (sql, ...rest) => (pattern.test(sql) ? act(run, sql, catalog) : run(sql, ...rest));
  };

const fails = (errorClass) => (pattern) =>
  on(pattern, () => {
    throw new SqlError(errorClass, "No.");
  });
export const refuses = fails("UNSUPPORTED");
export const denies = fails("PERMISSION_DENIED");
export const ignores = (pattern) => on(pattern, () => {});
const misreads = (pattern, from, to) => on(pattern, (run, sql) => run(sql.replace(from, to)));
const answers = (pattern, from, to) =>
  on(pattern, (run, sql) => JSON.parse(JSON.stringify(run(sql)).replace(from, to)));
const listsNothing = (pattern) => on(pattern, (run, sql) => ({ ...run(sql), rows: [] }));

/** After such a statement, `change` gets the table of that name. */
const also = (pattern, name, change) =>
  on(pattern, (run, sql, catalog) => {
    const answer = run(sql);
    change([...catalog.tables.values()].find((table) => table.name.endsWith(`.${name}`)));
    return answer;
  });
const column = (table, name) => table.columns.find((each) => each.name === name);

/** The statement leaves this part of the object as it was. */
const keeps = (pattern, list, name, key) =>
  on(pattern, (run, sql, catalog) => {
    const before = structuredClone(catalog[list].get(`dev.scratch.${name}`)[key]);
    run(sql);
    catalog[list].get(`dev.scratch.${name}`)[key] = before;
  });

export const BENDS = {
  "Every kind of type": answers(/^DESCRIBE/, "timestamp_ntz", "timestamp_ltz"),
  "Quotes, backslashes": misreads(/texts/, "\\'", "''"),
  "Identity, generated": answers(/^SHOW CREATE/, "INCREMENT BY 2", "INCREMENT BY 1"),
  "Primary and foreign keys": listsNothing(/WHERE unique_constraint_schema/),
  "Tags on tables": listsNothing(/column_tags/),
  "A schema's comment": listsNothing(/schema_tags/),
  "A volume reads": listsNothing(/volume_tags/),
  "A dropped table": ignores(/^UNDROP/),
  "A SQL function": answers(/routines/, "amount * 10", "amount * 10.0BD"),
  "A view reads back": answers(/^DESCRIBE/, "SELECT id, note", "SELECT source.id, source.note"),
  "Masks and row filters": ({ catalog }) => Object.assign(catalog, { runtime: 16.4 }),
  "Grants read back": answers(/table_privileges/, /"(SCHEMA|CATALOG)"/g, '"NONE"'),
  "Whoever creates": answers(/table_owner/, /ci@example.com/g, "Ci Runner"),
  "Everyone is a member": answers(/is_account_group_member/, "true", "false"),
  "A statement may carry": (warehouse) => warehouse.inject({ match: /AS one/, http: 400 }),

  "Several comments": misreads(/ALTER COLUMN `at`/, /, `day`.*/, ""),
  "The table listing": (warehouse) =>
    on(/^COMMENT ON/, (run, sql, catalog) => {
      warehouse.stale = { tables: structuredClone(catalog.tables), hidden: new Set() };
      run(sql);
    })(warehouse),
  "The tables API": misreads(/RELY$/, " RELY", ""),
  "A renamed column": also(/RENAME COLUMN old TO new/, "tagged", (table) => delete column(table, "new").tags),
  "A tag is unset": ignores(/UNSET TAGS/),
  "Replacing a function": keeps(/^CREATE OR REPLACE/, "functions", "scaled", "grants"),
  "COMMENT ON TABLE": refuses(/^COMMENT ON TABLE .*shown/),
  "A view takes tags": refuses(/^COMMENT ON COLUMN/),
  "An owner can be set": refuses(/^ALTER FUNCTION/),
  "An UPDATE sees only": on(/^UPDATE/, (run, sql) => run(sql, true)),
  "A table cannot have both": ignores(/CHECK/),
  "A function's parameters": ignores(/^CREATE OR REPLACE/),
  "A fill by MERGE": refuses(/^MERGE/),
  "A fill leaves": on(
    /SET a = 'x'/,
    (run, sql) => run(sql) ?? run(sql.replace(/SET.*/, "SET secret = secret")),
  ),
  "An UPDATE that raises": on(
    /raise_error/,
    (run, sql) => run(`${sql} WHERE id = 1`) ?? run(sql.replace("Stop", "Late")),
  ),
  "SET NOT NULL": ignores(/SET NOT NULL/),
  "A new check": ignores(/CHECK/),
  "A view with *": also(/ADD COLUMN extra/, "starred", ({ columns }) =>
    columns.push({ ...columns[1], name: "extra" }),
  ),
  "A view keeps": also(/TYPE BIGINT/, "shown", (view) =>
    Object.assign(view.columns[0], { type: { name: "bigint" } }),
  ),
  "A table's history": answers(/^DESCRIBE HISTORY/, "version", "revision"),
  "When a table was created": listsNothing(/LIKE/),
  "DROP SCHEMA is refused": ignores(/^DROP SCHEMA [^I]/),
  "The views on a column": listsNothing(/LIKE/),

  "ALTER VIEW … AS keeps": also(/^ALTER VIEW .* AS /, "shown", (view) => Object.assign(view, { grants: [] })),
  "ALTER VIEW … AS wipes": keeps(/^ALTER VIEW .* AS /, "tables", "shown", "columns"),
  "A write that names": misreads(/VALUES \(3/, "old", "former"),
  "A column that is dropped": ignores(/COLUMN former/),
  "A renamed table": also(/RENAME TO/, "moved", (table) => Object.assign(table, { tags: {} })),
  "A tag is refused": ignores(/padded/),
  "A foreign key needs": ignores(/by_type/),
  "A key is dropped": ignores(/DROP CONSTRAINT/),
  "A primary key stays": ignores(/DROP PRIMARY KEY/),
  "Renaming a column drops": ignores(/RENAME COLUMN Id/),
  "A mask is set over": ignores(/USING COLUMNS \(0\)/),
  "CLUSTER BY AUTO": ignores(/CLUSTER BY AUTO/),
  "Partitioning becomes": refuses(/REPLACE PARTITIONED/),
  "A column's collation": ignores(/COLLATE UTF8_LCASE/),
  "Of two applies": on(/SET apply_id = '/, (run, sql, catalog) => {
    catalog.table("dev.scratch.ledger").ledger.id = undefined;
    run(sql);
  }),
  "The ledger gives back": ignores(/^INSERT INTO/),
  "A policy on a schema": listsNothing(/^SHOW EFFECTIVE POLICIES/),

  "An apply creates": ignores(/^CREATE TABLE/),
  "An apply adds": ignores(/^UPDATE/),
  "A saved plan": misreads(/^UPDATE .*_delta_engine_new/, / = .*/s, " = 0"),
  "An apply masks": ({ catalog }) => Object.assign(catalog, { callerSeesAll: true }),
  "The next plan": also(/^SELECT number, qty/, "orders", (table) => table.columns.pop()),
};
