import { groupBy } from "../../../wasm/boundary/groups.js";
import { openLedger } from "../catalog.js";
import { EXIT, UsageError } from "../exit.js";
import type { Options } from "../options.js";
import { inProject } from "../project.js";
import { oneLine, paint, print, toJson } from "../terminal.js";

/** A row of the ledger. An apply that ran nothing has one, without an object. */
interface Row
  extends Record<"apply_id" | "at" | "who" | "commit_id" | "ci_run" | "object" | "state" | "error", string> {
  statements: string[];
  applied: number;
  version_before?: number;
}

export function run(options: Options & { limit?: number }, [object, second]: string[]): Promise<number> {
  if (second !== undefined) throw new UsageError("Name one table, or none.");
  return inProject(options, "target", async (project) => {
    const ledger = await openLedger(project);
    const rows: Row[] = JSON.parse(await ledger.history(object, options.limit ?? 20));
    const all = Array.from(groupBy(rows, (row) => row.apply_id).values(), applyOf);
    await print(
      options.format === "json"
        ? toJson({ applies: all })
        : all.map(inWords).join("\n\n") || `No apply is recorded${object ? ` for ${oneLine(object)}` : ""}.`,
    );
    return EXIT.ok;
  });
}

/** The statements that bring a dropped object back follow its own, after a comment. */
function apart(all: string[]): { statements: string[]; recovery?: string[] } {
  const end = all.findIndex((statement) => statement.startsWith("--"));
  return end < 0 ? { statements: all } : { statements: all.slice(0, end), recovery: all.slice(end + 1) };
}

function applyOf(rows: Row[]) {
  const { apply_id, at, who, commit_id, ci_run, object, state, error } = rows[0] as Row;
  const objects = rows
    .filter((row) => row.object)
    .map(({ object: name, state, statements, applied, error, version_before = null }) => ({
      name,
      state,
      ...apart(statements),
      applied: state === "started" ? null : applied,
      error: error || null,
      version_before,
    }));
  const note = object ? null : [state, error].filter(Boolean).join(": ");
  return {
    id: apply_id,
    at: at.replace(/ (.*) UTC/, "T$1Z"),
    who,
    commit: commit_id || null,
    ci_run: ci_run || null,
    note,
    objects,
  };
}

function inWords({ at, who, commit, ci_run, note, objects }: ReturnType<typeof applyOf>): string {
  const lines = objects.flatMap(
    ({ name, state, statements, recovery = [], applied, error, version_before }) => {
      const fate =
        applied === null ? "started, and no end is recorded: it is still running, or it died" : state;
      const mark = (index: number) =>
        applied === null || (index === applied && state === "outcome unknown")
          ? "unknown"
          : index < applied
            ? "ran"
            : "not run";
      return [
        `  ${name}: ${[fate, error, version_before !== null && `was Delta version ${version_before}`].filter(Boolean).join(", ")}`,
        ...statements.map((statement, index) => `    ${mark(index).padEnd(7)}  ${statement}`),
        ...recovery.map((statement) => `    to undo  ${statement}`),
      ];
    },
  );
  const title = oneLine([at, who, commit && `commit ${commit}`, ci_run].filter(Boolean).join("  "));
  return [
    paint(process.stdout, "bold", title),
    ...[...(note ? [`  ${note}`] : []), ...lines].map(oneLine),
  ].join("\n");
}
