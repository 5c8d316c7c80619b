// Turns a request for a column into a plan. The form and the server share it.

export const fullName = ({ catalog, schema, name }) => `${catalog}.${schema}.${name}`.toLowerCase();

/** A table that has one of these may have to declare it. */
const MUST_DECLARE =
  /^delta\.(columnMapping\.mode|enableChangeDataFeed|enableTypeWidening|\w+RetentionDuration|dataSkippingNumIndexedCols)$/;

/** The table as it is now, so that the plan neither undoes a change by hand nor makes one that is still due. */
function asItIs({ primary_key, foreign_keys, ...declared }, live) {
  const { comment, checks, partitioned_by, clustered_by, properties = {} } = live;
  const isStated = ([key]) => key in (declared.properties ?? {}) || MUST_DECLARE.test(key);
  return {
    ...declared,
    ...{ comment, checks, partitioned_by, clustered_by },
    properties: Object.fromEntries(Object.entries(properties).filter(isStated)),
    columns: live.columns.map(({ mask, tags, ...column }) => column),
    // The plan then still applies after another request has.
    extra_columns: "ignore",
  };
}

/** Gives `{ saved, sql }`, or `{ problem }` in an analyst's words. */
export async function planRequest({ engine, tables, snapshot }, { table, column, type, comment }) {
  const [declared, live] = [tables, snapshot.tables].map((list) =>
    list.find((each) => fullName(each) === table),
  );
  const isTaken = ({ columns }) => columns.some(({ name }) => name.toLowerCase() === column.toLowerCase());
  const no = (problem) => ({ problem });
  if (!declared || !live) return no(`${table} is not there, or cannot be read. Tell its owner.`);
  if (!column) return no("Name the column that you need.");
  const plain = column.replace(/[^\p{L}\p{N}_]+/gu, "_");
  if (plain !== column) return no(`Write the name without spaces or punctuation, such as ${plain}.`);
  if (isTaken(live)) return no(`${table} already has a column ${column}. Choose another name.`);
  if (isTaken(declared))
    return no(`The owner of ${table} already plans a column ${column}. Ask them about it.`);

  const wanted = asItIs(declared, live);
  const skip = ["tags", "keys", "access"];
  const before = await engine.plan([wanted], { skip }).catch((error) => {
    if (error.name !== "DeclarationError") throw error;
  });
  if (!before || before.report.hasChanges || before.report.hasFailures)
    return no(`No column can be added to ${table} from here at the moment. Ask its owner.`);

  wanted.columns.push({ name: column, type, ...(comment && { comment }) });
  try {
    const { report, saved } = await engine.plan([wanted], { skip });
    if (report.hasFailures)
      return no(`${table} cannot take a column with this name or type. Try another, or ask its owner.`);
    return { saved, sql: report.plannedSqlStatements[table].join(";\n") };
  } catch (error) {
    if (error.name !== "DeclarationError") throw error;
    return no(error.problems.map(({ message }) => message).join("\n"));
  }
}
