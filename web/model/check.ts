import type { Core } from "../../wasm/boundary/core.js";
import type { SavedPlan } from "../../wasm/boundary/documents.js";
import { entriesOf, keyOf, type RunReport, type TableReport } from "../../wasm/boundary/report-document.js";
import type { IndexedPlan } from "../../wasm/indexed-plan.js";
import { isOfThisRelease, replayPlan } from "../../wasm/saved-plan.js";
import { same } from "./same.js";

/** Each gives a part of a whole, to be compared. */
type Parts<Whole> = Record<string, (whole: Whole) => unknown>;

export interface Check {
  /** The dry run, as this browser's core makes it. */
  replanned: IndexedPlan;
  /** A line for each way in which the plan, or the report shown with it, does not follow. */
  differences: string[];
  /** The shown report, in today's words if another release made it. */
  completed: RunReport | undefined;
}

/** Plans again from the plan's own declarations and snapshot, and holds the result against what is shown. */
export function checkPlan(core: Core, plan: SavedPlan, shown: RunReport | undefined): Check {
  const { planned, mismatches, expected } = replayPlan(core, plan, shown);
  const found = (differences: string[], completed = shown) => ({
    replanned: planned,
    differences: [...mismatches, ...differences],
    completed,
  });
  if (!shown || !expected) return found([]);
  if (isOfThisRelease(plan)) return found(differencesBetween(shown, expected, RUN_PARTS, TABLE_PARTS));
  // Another release words its findings in its own way, so ours are shown for the same SQL.
  const differences = differencesBetween(shown, expected, {}, { SQL: sqlOf });
  return found(differences, differences.length === 0 ? withRunOf(shown, expected) : shown);
}

const byKey = (report: RunReport) =>
  new Map(entriesOf(report).map((table) => [keyOf(table.kind, table.name), table]));

/** Gives `expected` what only the run itself knows. */
function withRunOf(shown: RunReport, expected: RunReport): RunReport {
  const twins = byKey(shown);
  const complete = (table: TableReport): TableReport => {
    const { execution, warnings = [], version_before } = twins.get(keyOf(table.kind, table.name)) ?? {};
    return execution
      ? { ...table, warnings, ...(version_before !== undefined && { version_before }) }
      : table;
  };
  const { started_at, ended_at } = shown;
  return {
    ...expected,
    started_at,
    ended_at,
    tables: expected.tables.map(complete),
    ...(expected.objects && { objects: expected.objects.map(complete) }),
  };
}

const sqlOf = (table: TableReport) => table.planned_sql_statements;

const TABLE_PARTS: Parts<TableReport> = {
  SQL: sqlOf,
  "statements to bring it back": (table) => table.recovery,
  status: (table) => [
    table.kind,
    table.status,
    table.state,
    table.creates,
    table.has_changes,
    table.has_failures,
  ],
  changes: (table) => [table.changes, table.rejected_changes],
  // How a statement failed is the run's own word.
  failures: (table) =>
    table.failures.map((failure) => (failure.phase === "EXECUTION" ? { ...failure, message: "" } : failure)),
  hazards: (table) => table.hazards,
  steps: (table) => [table.summary, table.statement_texts],
  consents: (table) => table.consents,
  outcomes: (table) => table.statement_outcomes,
  counts: (table) => table.probes,
  // A run adds warnings of its own to the tables that it works on.
  warnings: (table) => (table.execution ? [] : table.warnings),
};

const RUN_PARTS: Parts<RunReport> = {
  verdict: (run) => [run.has_changes, run.has_failures, run.highest_hazard, run.counts],
  snapshot: (run) => [run.catalog_read, run.snapshot_taken_at],
  "extent of the read": (run) => [run.quick, run.not_looked_at, run.unread_files],
  "list of what was skipped": (run) => run.skipped,
  "list of unmanaged objects": (run) => [run.unmanaged, run.no_longer_managed],
  "list of what is newly readable": (run) => run.newly_readable,
  "order of statements": (run) => run.steps,
};

function differencesBetween(
  shown: RunReport,
  expected: RunReport,
  runParts: Parts<RunReport>,
  tableParts: Parts<TableReport>,
): string[] {
  const lines = differing(runParts, shown, expected).map((part) => `The ${part} shown does not follow.`);
  // Impact is looked up, not planned, so it can only be held against the saved plan's own copy.
  if (shown.dry_run && expected.impact && !same(shown.impact, expected.impact))
    lines.push("The impact shown is not the saved plan's.");
  const unseen = byKey(expected);
  for (const table of entriesOf(shown)) {
    const key = keyOf(table.kind, table.name);
    const twin = unseen.get(key);
    unseen.delete(key);
    const parts = twin ? differing(tableParts, table, twin) : [];
    if (!twin) lines.push(`${table.name}: shown, but not in the plan.`);
    if (parts.length > 0) lines.push(`${table.name}: what is shown differs in its ${parts.join(", ")}.`);
  }
  for (const name of unseen.keys()) lines.push(`${name}: in the plan, but not shown.`);
  return lines;
}

function differing<Whole>(parts: Parts<Whole>, shown: Whole, expected: Whole): string[] {
  return Object.entries(parts)
    .filter(([, part]) => !same(part(shown), part(expected)))
    .map(([name]) => name);
}
