import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { SavedPlan } from "../../wasm/boundary/documents.js";
import { messageOf } from "../../wasm/boundary/errors.js";
import type { RunReport } from "../../wasm/boundary/report-document.js";
import { redactData } from "../../wasm/boundary/secrets.js";
import { BLOCKS, interleave, type Stop } from "../../web/model/packing.js";
import { writeAtomically } from "../files/atomic-write.js";
import { checkOutputs, type Inputs } from "./outputs.js";
import { note } from "./terminal.js";

interface PageContent {
  plan?: SavedPlan | undefined;
  /** The plan's own report, or that of the run that applied it. */
  report?: RunReport;
  /** In place of a report. */
  stop?: Stop;
}

const bundled = (name: string) => readFileSync(new URL(name, import.meta.url));

/** The review page as one self-contained file. Without content, it asks for a saved plan. */
function pageHtml({ plan, report, stop }: PageContent): string {
  // As the HTML parser will hand it on, so that it ends where it should and its hash holds.
  const script = String(bundled("./page.js"))
    .replace(/\r\n?/g, "\n")
    .replace(/<(?=!--|\/script)/gi, "\\x3C");
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash("sha256").update(script).digest("base64")}' 'wasm-unsafe-eval'`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  const block = (id: string, content: string | Buffer) =>
    `<script type="application/gzip" id="${id}">${gzipSync(content).toString("base64")}</script>`;
  const blocks = [
    stop && block(BLOCKS.stop, JSON.stringify(stop)),
    report && block(BLOCKS.report, JSON.stringify(report)),
    plan && block(BLOCKS.plan, JSON.stringify(interleave(plan))),
    block(BLOCKS.wasm, bundled("./core.wasm")),
  ];

  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Plan review · delta-engine</title>
</head>
<body>
<main><p>This page runs a script to show the plan. If this line stays, download the file and open it in a browser.</p></main>
${blocks.filter(Boolean).join("\n")}
<script>${script}</script>
</body>
</html>
`;
}

export async function writePage(path: string, content: PageContent = {}): Promise<void> {
  await writeAtomically(path, pageHtml(redactData(content)), { verbatim: true });
  await note(`Wrote the review page to ${path}`);
}

/** Says why a command gave no report, so that an earlier run's page never passes for this one's. */
export async function writeStopPage(
  path: string,
  kind: Stop["kind"],
  error: unknown,
  inputs: Inputs,
  plan?: SavedPlan,
): Promise<void> {
  if (kind === "no plan" && !existsSync(path)) return;
  try {
    checkOutputs({ page: path }, inputs);
  } catch {
    // The path is not a page's, and the command's own error matters more.
    return;
  }
  const stop: Stop = { kind, message: messageOf(error), at: new Date().toISOString() };
  await writePage(path, { plan, stop }).catch((failure: unknown) =>
    note(`warning: ${path} is not about this run, as it could not be written. ${messageOf(failure)}`),
  );
}
