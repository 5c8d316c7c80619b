import { useContext, useState } from "preact/hooks";
import type { TableReport } from "../../wasm/boundary/report-document.js";
import { isHeldBack } from "../model/labels.js";
import { Section, Withdrawal } from "./parts.js";
import { Step, stepsOf } from "./steps.js";
import { CopyButton, DownloadButton } from "./take-away.js";

const commented = (text: string): string => text.replace(/^(?=.)/gm, "-- ");

/** The SQL of a withdrawn plan says so, and does nothing if it is pasted into an editor. */
export const guarded = (script: string, withdrawal: string | undefined): string =>
  withdrawal ? commented(`${withdrawal}. Plan again.\n${script}`) : script;

/** As in the core's script of an apply, a statement is commented out unless it ran. */
function scripted(sql: string, outcome: string | undefined): string {
  if (!outcome) return `${sql};\n`;
  return outcome === "ran" ? `-- ran:\n${sql};\n` : commented(`${outcome}: ${sql};\n`);
}

const NOT_ALONE =
  "These statements cannot run alone: they wait for those of other objects. Use Download all SQL.";

/** A plan of more statements than this is first shown as its steps alone. */
const MOST_UNFOLDED = 6;

/** With `edited`, whatever leaves the page says that it is not the reviewed SQL. */
export function Sql({ table, edited, waits }: { table: TableReport; edited?: boolean; waits?: boolean }) {
  const withdrawal = useContext(Withdrawal);
  const statements = table.planned_sql_statements;
  const [unfolded, setUnfolded] = useState<boolean>();
  if (statements.length === 0) return null;
  const withheld = table.state === "planned" && table.has_failures && !isHeldBack(table);
  const script = () =>
    [
      ...(edited ? ["-- WHAT IF: from an edited declaration. This is not the reviewed plan.\n"] : []),
      ...(withheld
        ? [`-- This ${table.kind ?? "table"} failed or is blocked: the plan does not run these statements.\n`]
        : []),
      ...(table.state === "planned" ? [] : ["-- This is the record of an apply. Do not run it.\n"]),
      ...(waits ? [`-- ${NOT_ALONE}\n`] : []),
      ...statements.map((statement, place) => scripted(statement, table.statement_outcomes?.[place])),
    ].join("");
  const text = () => guarded(script(), withdrawal);
  const mark = withdrawal ? " (do not run)" : withheld ? " (will not run)" : "";
  const tools = (
    <>
      <button type="button" onClick={() => setUnfolded(!unfolded)}>
        {unfolded ? "Hide SQL" : "Show SQL"}
      </button>
      <CopyButton label="Copy SQL" text={text} />
      <DownloadButton
        label="Download SQL"
        text={text}
        file={`${edited ? "what-if-" : ""}${table.name}.sql`}
      />
    </>
  );
  return (
    <Section title={`${edited ? "What-if steps and SQL" : "Steps and SQL"}${mark}`} tools={tools}>
      {waits && <p class="muted">{NOT_ALONE}</p>}
      <ol class="steps framed">
        {stepsOf(statements.map((sql, place) => ({ sql, table, place }))).map((step, at) => (
          <li key={at}>
            <Step {...step} unfolded={unfolded ?? (statements.length > MOST_UNFOLDED ? false : undefined)} />
          </li>
        ))}
      </ol>
    </Section>
  );
}
