import type { TableReport } from "../../wasm/boundary/report-document.js";
import { statementBadge } from "../model/labels.js";
import { sqlTokens } from "../model/sql-tokens.js";
import { visible } from "../model/words.js";
import { Pill, TableName } from "./parts.js";

/** `place` is among the statements of `table`. Every list shows that number, as failures and warnings quote it. */
interface Placed {
  sql: string;
  table: TableReport | undefined;
  place: number;
}

interface StepOfPlan {
  text: string;
  table: TableReport | undefined;
  statements: Placed[];
}

const MOST_LINES = 10;

function Statement({ sql, table, place }: Placed) {
  const outcome = statementBadge(table, place);
  return (
    <li>
      <span class="sql-place muted" data-number={place + 1} />
      <code>
        {sqlTokens(sql).map(({ kind, text }, at) => (
          <span key={at} class={`sql-${kind}`}>
            {visible(text)}
          </span>
        ))}
      </code>
      {outcome && <Pill {...outcome} />}
    </li>
  );
}

export function stepsOf(statements: Placed[]): StepOfPlan[] {
  const steps: StepOfPlan[] = [];
  for (const statement of statements) {
    const { table, place } = statement;
    const text = table?.statement_texts?.[place] ?? "Statements";
    if (steps.at(-1)?.text !== text || steps.at(-1)?.table !== table)
      steps.push({ text, table, statements: [] });
    steps.at(-1)?.statements.push(statement);
  }
  return steps;
}

/** Unless `unfolded` says otherwise, it is open if it is short and no bookkeeping. One that failed always is. */
export function Step(props: StepOfPlan & { unfolded: boolean | undefined; named?: boolean }) {
  const { text, table, statements, unfolded, named } = props;
  const badges = statements.map(({ place }) => statementBadge(table, place));
  const outcome = badges.find((badge) => badge?.tone !== "good") ?? badges[0];
  const numbers = statements.map(({ place }) => place + 1);
  const isQuiet = text.startsWith("Bookkeeping");
  const isShort = statements.every(({ sql }) => sql.split("\n").length <= MOST_LINES);
  return (
    <details open={(unfolded ?? (isShort && !isQuiet)) || outcome?.tone === "failed"}>
      <summary>
        {named && <TableName name={table?.name ?? ""} />}
        <span class={`step-text${isQuiet ? " muted" : ""}`}>{visible(text)}</span>
        {outcome && <Pill {...outcome} />}
        <span class="aside">
          {numbers.length > 1 ? `statements ${numbers[0]}–${numbers.at(-1)}` : `statement ${numbers[0]}`}
        </span>
      </summary>
      <ol class="sql">
        {statements.map((statement) => (
          <Statement key={statement.place} {...statement} />
        ))}
      </ol>
    </details>
  );
}
