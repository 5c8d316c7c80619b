// How loudly the page shows the things that the core reports.
import type { HazardCode } from "../../wasm/boundary/documents.js";
import type { Failure, TableReport } from "../../wasm/boundary/report-document.js";

/** Each tone has a colour and a shape of its own. */
export type Tone = "failed" | "blocked" | "grave" | "hazard" | "changed" | "created" | "quiet" | "good";

export const hazardTitle = (code: HazardCode): string =>
  code.replace(/^./, (first) => first.toUpperCase()).replaceAll("-", " ");
export const hazardTone = (code: HazardCode): Tone =>
  code === "data-loss" || code === "data-exposed" ? "grave" : "hazard";

export function isBlock(failure: Failure): boolean {
  return "reason" in failure && ["BLOCKED_BY_FAILED_DEPENDENCY", "HELD_BACK"].includes(failure.reason);
}

/** Only its new grants and its owner wait for a failure. The statements that it lists do run. */
export const isHeldBack = ({ failures }: TableReport): boolean =>
  failures.length > 0 && failures.every((failure) => "reason" in failure && failure.reason === "HELD_BACK");

/** The run was stopped before the table's next statement, so none of them failed. */
export const wasStopped = ({ statement_outcomes: outcomes }: TableReport): boolean =>
  outcomes?.find((outcome) => outcome !== "ran") === "not run";

/** Whether a plain apply of a plan runs any of the table's statements. */
export const willRun = (table: TableReport): boolean =>
  table.has_changes &&
  (!table.has_failures || (isHeldBack(table) && table.planned_sql_statements.length > 0));

export function failureTitle(failure: Failure): string {
  if (failure.phase === "DEPENDENCY")
    return failure.reason === "HELD_BACK" ? "Held back in part" : "Blocked by what it needs";
  if (failure.phase !== "FOREIGN_KEY" || !isBlock(failure)) return failureRule(failure);
  return failure.columns.length === 0 ? "Blocked by a child" : "Blocked by a parent";
}

/** Beside a table that was not, every declared column would look new. */
export const wasRead = (table: TableReport): boolean => table.failures.every(({ phase }) => phase !== "READ");

/** The name to look up in the manual, or the platform's error class. */
export function failureRule(failure: Failure): string {
  if (failure.phase === "PLANNING") return failure.rule;
  return "reason" in failure ? failure.reason : failure.exception_type;
}

export interface Badge {
  tone: Tone;
  label: string;
}

const FAILED = {
  READ: "Unreadable",
  PLANNING: "Refused",
  FOREIGN_KEY: "Bad key",
  EXECUTION: "Failed",
  DEPENDENCY: "Blocked",
};

export function statusBadge(table: TableReport): Badge {
  const own = table.failures.find((failure) => !isBlock(failure));
  if (table.state === "outcome unknown") return { tone: "failed", label: "Outcome unknown" };
  if (table.state === "partially applied") return { tone: "failed", label: "Partially applied" };
  if (own?.phase === "EXECUTION" && wasStopped(table)) return { tone: "blocked", label: "Not applied" };
  if (own) return { tone: "failed", label: FAILED[own.phase] };
  if (table.has_failures) return { tone: "blocked", label: isHeldBack(table) ? "Held back" : "Blocked" };
  if (table.state === "deferred") return { tone: "quiet", label: "Deferred" };
  if (table.state === "not applied") return { tone: "blocked", label: "Not applied" };
  if (table.drops) return { tone: "grave", label: table.state === "applied" ? "Dropped" : "To drop" };
  if (table.state === "applied") return { tone: "good", label: table.creates ? "Created" : "Applied" };
  if (table.creates) return { tone: "created", label: "New" };
  return table.has_changes ? { tone: "changed", label: "Changes" } : { tone: "quiet", label: "Unchanged" };
}

const STATEMENT_BADGES = {
  ran: { tone: "good", label: "Ran" },
  "may have run": { tone: "failed", label: "May have run" },
  failed: { tone: "failed", label: "Failed" },
  "not run": { tone: "quiet", label: "Not run" },
} as const;

/** What became of a statement, after an apply. */
export function statementBadge(table: TableReport | undefined, place: number): Badge | undefined {
  const outcome = table?.statement_outcomes?.[place];
  return outcome && STATEMENT_BADGES[outcome];
}

/** The one thing to say about a table where there is room for only one. */
export function leadingBadge(table: TableReport): Badge {
  const [worst] = table.hazards;
  if (table.has_failures || !worst) return statusBadge(table);
  return { tone: hazardTone(worst.code), label: hazardTitle(worst.code) };
}
