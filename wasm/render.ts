import type { Core } from "./boundary/core.js";
import type { RenderOptions } from "./boundary/protocol.js";
import type { Change, RunReport, TableReport } from "./boundary/report-document.js";
import { textDiff } from "./text-diff.js";

function withDiff(change: Change) {
  if (!change.after) return change;
  const lines = textDiff(change.before ?? "", change.after);
  return { ...change, diff: lines.map(({ sign, number = "", parts }) => [sign, String(number), ...parts]) };
}

const withDiffs = (object: TableReport): TableReport => ({
  ...object,
  changes: object.changes.map(withDiff),
  rejected_changes: object.rejected_changes.map(withDiff),
});

/** The core lays a report out. Its SQL is compared here, by the library that the page uses too. */
export function render(core: Core, report: RunReport, options: RenderOptions): string {
  const objects = (report.objects ?? []).map(withDiffs);
  return core.call("render", { ...options, report: { ...report, objects } });
}
