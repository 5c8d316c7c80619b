// What `record`, `pull` and `revert` do once the core has decided.
import { readFileSync } from "node:fs";
import { structuredPatch } from "diff";
import type { Revision } from "../../wasm/boundary/protocol.js";
import { writeAtomically } from "../files/atomic-write.js";
import { decodeText, encodeText } from "../files/decode.js";
import { fileError, formatProblem, printable } from "../files/source-error.js";
import { type Live, type Revised, revise } from "../project/revise.js";
import type { ExpandedDeclarations } from "../project/templates.js";
import { EXIT } from "./exit.js";
import type { Project } from "./project.js";
import { argumentsOf } from "./report-output.js";
import { count, oneLine, paint, print } from "./terminal.js";

export async function makeRevisions(
  project: Project,
  loaded: ExpandedDeclarations,
  revisions: Revision[],
  live?: Live,
) {
  const { dryRun } = project.options;
  const { files, byHand } = revise(project.core, revisions, loaded, project.config, live);
  if (!dryRun) await writeAll(files);

  const about = (lines: (revision: Revision) => string[]) =>
    revisions.flatMap((revision) => lines(revision).map((line) => oneLine(`${revision.name}: ${line}`)));
  const left = [...byHand.map(formatProblem), ...about(({ failures }) => failures)];
  const sections = {
    "Note:": about(({ remarks }) => remarks),
    "Once the undo is applied, this gets the values that the rows had when the plan was made:":
      revisions.flatMap(({ recovery }) => (recovery ? [`${oneLine(recovery)};`] : [])),
    "Left for you to do:": left,
  };
  const review = `delta-engine plan ${argumentsOf(project.options, project.config.target)}`;
  const edited =
    files.length === 0
      ? left.length === 0
        ? "Nothing to change."
        : "No file was changed."
      : `${dryRun ? "Would change" : "Changed"} ${count(files.length, "file")}.`;
  await print(
    [
      ...files.map(diffOf),
      ...Object.entries(sections).flatMap(([title, lines]) =>
        lines.length > 0 ? [[title, ...lines].join("\n  ")] : [],
      ),
      edited + (files.length > 0 && !dryRun ? ` Review that with: ${oneLine(review.trim())}` : ""),
    ].join("\n\n"),
  );
  return left.length > 0 ? EXIT.failed : EXIT.ok;
}

/** Reading the catalog takes time, in which someone may have saved a file. */
async function writeAll(files: Revised["files"]): Promise<void> {
  const contents = files.map(({ source: { path, file, text: before }, text }) => {
    const bytes = readFileSync(path);
    if (decodeText(bytes, file) !== before)
      throw fileError(file, "This file changed meanwhile, so nothing was written. Run the command again.");
    return [path, encodeText(text, bytes)] as const;
  });
  for (const [path, bytes] of contents) await writeAtomically(path, bytes);
}

/** The time that a comparison takes grows with the square of its changes, so it goes from seam to seam. */
function diffOf({ source: { file, text: before }, text, seams }: Revised["files"][number]): string {
  const styles = { "+": "green", "-": "red", "@": "dim" } as const;
  const [oldLines, newLines] = [before.split(/(?<=\n)/), text.split(/(?<=\n)/)];
  const lines = [[0, 0], ...seams].flatMap(([oldLine = 0, newLine = 0], at) => {
    const old = oldLines.slice(oldLine, seams[at]?.[0]).join("");
    const now = newLines.slice(newLine, seams[at]?.[1]).join("");
    return structuredPatch(file, file, old, now, "", "", { context: 2 }).hunks.flatMap((hunk) => [
      `@@ -${oldLine + hunk.oldStart},${hunk.oldLines} +${newLine + hunk.newStart},${hunk.newLines} @@`,
      ...hunk.lines,
    ]);
  });
  return [`--- ${file}`, `+++ ${file}`, ...lines]
    .map((line) => {
      const shown = printable(line.replace(/\r$/, ""));
      const style = styles[line[0] as keyof typeof styles];
      return style ? paint(process.stdout, style, shown) : shown;
    })
    .join("\n");
}
