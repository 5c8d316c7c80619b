import type { RunReport, TableReport } from "../../core/documents/report.js";
import { groupBy } from "./groups.js";

export type * from "../../core/documents/report.js";

/** The tables and the other objects. */
export const entriesOf = ({ tables, objects }: Pick<RunReport, "tables" | "objects">): TableReport[] =>
  objects ? [...objects, ...tables] : tables;

/** What to call a report's entries together. */
export const nounOf = ({ objects }: Pick<RunReport, "objects">): string => (objects ? "object" : "table");

const KEY_ENDS: Record<string, string> = { function: "()", volume: "/" };

/** What the core calls an object outside a report. A function or a volume may share its name with a table. */
export function keyOf(kind: string | undefined, name: string): string {
  const end = KEY_ENDS[kind ?? ""] ?? "";
  return name.endsWith(end) ? name : name + end;
}

/** The report, with a function or volume that shares its name called by its key. */
export function withDistinctNames(report: RunReport): RunReport {
  const holders = groupBy(entriesOf(report), ({ name }) => name);
  const called = (kind: string | undefined, name: string) =>
    Number(holders.get(name)?.length) > 1 ? keyOf(kind, name) : name;
  if (!report.objects?.some(({ kind, name }) => called(kind, name) !== name)) return report;
  return {
    ...report,
    objects: report.objects.map((object) => ({ ...object, name: called(object.kind, object.name) })),
    steps: (report.steps ?? []).map((step) => ({ ...step, object: called(step.kind, step.object) })),
  };
}
