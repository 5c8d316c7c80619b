// Arranges a report's failures and hazards for reading: by kind, worst first, drift apart.
import type { HazardCode } from "../../wasm/boundary/documents.js";
import { groupBy } from "../../wasm/boundary/groups.js";
import {
  type Change,
  entriesOf,
  type Failure,
  type Hazard,
  type Impact,
  type RunReport,
  type TableReport,
} from "../../wasm/boundary/report-document.js";
import { shellWord } from "../../wasm/boundary/shell-word.js";
import {
  failureTitle,
  hazardTitle,
  hazardTone,
  isBlock,
  isHeldBack,
  type Tone,
  wasStopped,
} from "./labels.js";

export { groupBy };

export interface Finding {
  table: TableReport;
  title: string;
  tone: Tone;
  /** One finding holds all of a table's hazards of one kind. */
  subjects: string[];
  messages: string[];
  details: string[];
  /** Who is affected by a hazard. */
  impact: string[];
  drift: boolean;
  /** Why a hazard will not come about, if a failure stops it. */
  stopped?: string | undefined;
}

/** The removal of old SQL stands for the addition that follows it too. */
export const changesOf = (table: TableReport): Change[] =>
  [...table.changes, ...table.rejected_changes].filter((_, place, all) => !all[place - 1]?.before);
/** A report of an earlier release has no text. */
export const textOf = ({ text, subject, detail }: Change): string => text ?? `${subject} ${detail}`;
export const isDrift = ({ origin }: Change | Failure | Hazard): boolean => origin === "drift";

/** A table that only waits for another is not named for that one's origin. */
const originsOf = (table: TableReport) =>
  [...changesOf(table), ...table.failures.filter((failure) => !isBlock(failure))].map(({ origin }) => origin);
export const hasDrift = (table: TableReport): boolean => originsOf(table).includes("drift");
export const isInThisChange = (table: TableReport): boolean => originsOf(table).includes("change");

function subjectOf(failure: Failure): string {
  if (failure.phase === "PLANNING") return failure.subject;
  if (failure.phase === "EXECUTION") return `statement ${failure.statement_index + 1}`;
  return "references" in failure ? `→\u00A0${failure.references}` : "";
}

/** A statement that failed comes first, and causes come before the tables that they block. */
export function urgencyOf(table: TableReport, failure: Failure): number {
  if (isBlock(failure)) return 2;
  return failure.phase === "EXECUTION" && !wasStopped(table) ? 0 : 1;
}

/** A bare `pull` would edit every file, from the default target. */
function withFullCommand(message: string, table: string, target: string | undefined): string {
  const flags = `${target ? ` --target ${shellWord(target)}` : ""} --select ${shellWord(table)}`;
  return message.replace(/(?<=`delta-engine pull)(?=`)/, () => flags);
}

export function failuresOf(tables: readonly TableReport[], target?: string): Finding[] {
  return tables
    .flatMap((table) => table.failures.map((failure) => ({ table, failure })))
    .sort((a, b) => urgencyOf(a.table, a.failure) - urgencyOf(b.table, b.failure))
    .map(({ table, failure }) => ({
      table,
      title: failureTitle(failure),
      tone: isBlock(failure) ? "blocked" : "failed",
      subjects: [subjectOf(failure)].filter(Boolean),
      messages: [withFullCommand(failure.message, table.name, target)],
      // That law's details are changes, which the table lists.
      details: failure.phase === "PLANNING" && failure.rule !== "UnmanagedAspectDrift" ? failure.details : [],
      impact: [],
      drift: isDrift(failure),
    }));
}

/** The report's hazards, worst first. One of the first release names only the worst. */
export function hazardOrder({ hazard_codes, highest_hazard, tables }: RunReport): readonly HazardCode[] {
  const listed = () => tables.flatMap((table) => table.hazards.map(({ code }) => code));
  return hazard_codes ?? [...new Set([highest_hazard ?? [], listed()].flat())];
}

const wasAvoided = ({ outcome }: Hazard): boolean => outcome === "did not happen";

function stoppedBy(table: TableReport, { outcome, statement_index = -1 }: Hazard): string | undefined {
  // After an apply, the hazard's outcome says it.
  if (!table.has_failures || outcome || table.execution) return undefined;
  if (isHeldBack(table))
    return statement_index < table.planned_sql_statements.length ? undefined : "held back";
  return table.failures.every(isBlock) ? "blocked" : "refused";
}

/** In `order`, and among equals those that nothing stops from running. Those that did not happen come last. */
export function hazardsOf(
  tables: readonly TableReport[],
  order: readonly HazardCode[] = [],
  impact: readonly Impact[] = [],
): Finding[] {
  const impacts = groupBy(impact, ({ table }) => table);
  return tables
    .flatMap((table) => {
      const kindOf = (hazard: Hazard) =>
        [hazard.code, hazard.outcome, isDrift(hazard), stoppedBy(table, hazard)].join();
      return Array.from(groupBy(table.hazards, kindOf).values(), (alike) => ({
        table,
        alike,
        hazard: alike[0] as Hazard,
      }));
    })
    .sort(
      (a, b) =>
        Number(wasAvoided(a.hazard)) - Number(wasAvoided(b.hazard)) ||
        order.indexOf(a.hazard.code) - order.indexOf(b.hazard.code) ||
        Number(a.table.has_failures) - Number(b.table.has_failures),
    )
    .map(({ table, hazard, alike }) => ({
      table,
      title: hazardTitle(hazard.code) + (hazard.outcome ? ` (${hazard.outcome})` : ""),
      tone: wasAvoided(hazard) ? "quiet" : hazardTone(hazard.code),
      subjects: [...new Set(alike.map(({ subject }) => subject))],
      messages: [...new Set(alike.map(({ text, message }) => text ?? message))],
      details: [],
      impact: (impacts.get(table.name) ?? [])
        .filter(
          (entry) => entry.hazard === hazard.code && alike.some(({ subject }) => subject === entry.subject),
        )
        .flatMap(({ subject, lines }) =>
          lines.map((line) => (alike.length > 1 ? `${subject}: ${line}` : line)),
        ),
      drift: isDrift(hazard),
      stopped: stoppedBy(table, hazard),
    }));
}

/** The table that a reviewer should look at before any other. */
export function mostPressing(report: RunReport): TableReport | undefined {
  const tables = entriesOf(report);
  const [hazard] = hazardsOf(tables, hazardOrder(report));
  const first = report.dry_run && hazard?.tone === "grave" ? hazard : (failuresOf(tables)[0] ?? hazard);
  return first?.table ?? tables.find((table) => table.has_changes) ?? tables[0];
}
