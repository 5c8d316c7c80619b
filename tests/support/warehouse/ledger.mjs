// The ledger's statements, by their patterns. tests/delta runs them on Delta.
import { Tokens } from "./tokens.mjs";

const NAME = "((?:`(?:[^`]|``)*`\\.?){3})";

const STATEMENTS = {
  [`^CREATE TABLE IF NOT EXISTS ${NAME} USING delta PARTITIONED BY \\(kind\\)`]: () => {},
  [`^SELECT apply_id AS id, .* FROM ${NAME} WHERE kind = 'lock'$`]: ({ id = null, who = null }) => ({
    columns: ["id", "who", "since", "commit_id", "ci_run", "seconds_left"],
    rows: [[id, who, null, null, null, id ? "120" : "0"]],
  }),
  [`^UPDATE ${NAME} SET apply_id = '(.*?)', .* WHERE kind = 'lock'`]: (ledger, who, id) => {
    if (!ledger.id) Object.assign(ledger, { id, who });
  },
  [`^UPDATE ${NAME} SET apply_id = NULL, .* WHERE kind = 'lock' AND apply_id = '(.*)'`]: (ledger, _, id) => {
    if (ledger.id === id) ledger.id = undefined;
  },
  [`^INSERT INTO ${NAME} \\(apply_id, .*?, kind\\) SELECT .* FROM VALUES .*, 0, '(.*)', CAST`]: (
    ledger,
    who,
    error,
  ) => {
    ledger.entries.unshift({ who, error });
  },
  [`^WITH found AS .*? FROM ${NAME} WHERE kind <> 'lock'`]: ({ entries }) => ({
    columns: ["entries"],
    rows: [[JSON.stringify(entries)]],
  }),
};
const PATTERNS = Object.entries(STATEMENTS).map(([pattern, run]) => [new RegExp(pattern), run]);

/** Gives `{ result }` if the statement is one of these. */
export function runLedger(catalog, text) {
  for (const [pattern, run] of PATTERNS) {
    const [, name, value] = pattern.exec(text) ?? [];
    if (!name) continue;
    const key = new Tokens(name).qualifiedName();
    if (text.startsWith("CREATE") && !catalog.tables.has(key)) {
      catalog.run(`CREATE TABLE ${name} (kind STRING) TBLPROPERTIES ('delta-engine.ledger' = '1')`);
      catalog.table(key).ledger = { entries: [] };
    }
    return { result: run(catalog.table(key).ledger, catalog.caller, value) };
  }
}
