import { dirname } from "node:path";
import type { Target } from "../../wasm/boundary/documents.js";
import type { RenderOptions } from "../../wasm/boundary/protocol.js";
import { entriesOf } from "../../wasm/boundary/report-document.js";
import { redactData } from "../../wasm/boundary/secrets.js";
import { shellWord } from "../../wasm/boundary/shell-word.js";
import { render } from "../../wasm/render.js";
import type { Report } from "../../wasm/report.js";
import { displayPath } from "../files/source-error.js";
import { CommandError } from "./exit.js";
import type { Options } from "./options.js";
import type { Project } from "./project.js";
import { count, hasColor, toJson } from "./terminal.js";

/** The labelled lines that say what a report is about. */
export type Heading = NonNullable<RenderOptions["target"]>;

const ADDRESS_LABELS: Record<string, string> = { databricks: "host", local: "local catalog" };
const MOST_PATTERNS = 3;

export function heading(target: Partial<Target>, more: Record<string, string | undefined>): Heading {
  const { kind = "", address, name, warehouse } = target;
  const isFile = kind === "local" || kind === "snapshot";
  const lines = {
    target: name,
    [ADDRESS_LABELS[kind] ?? kind]: address && isFile ? displayPath(address) : address,
    warehouse,
    ...more,
  };
  return Object.entries(lines).filter((line): line is [string, string] => line[1] !== undefined);
}

/** A shell may have turned one glob into hundreds of paths. */
export function describePatterns(patterns: readonly string[]): string {
  const shown = patterns.slice(0, MOST_PATTERNS).join(", ");
  const others = patterns.length - MOST_PATTERNS;
  return others > 0 ? `${shown} and ${count(others, "other")}` : shown;
}

interface Rendering {
  /** Default: that of the options. */
  format?: string;
  /** The text can leave the changes out, as they are still on the screen. */
  afterPlan?: boolean;
  /** Where it will be printed, which decides on colour. Default stdout. */
  stream?: NodeJS.WriteStream;
}

/** What is run later cannot be redacted, as it would then set another value. */
export function refuseSecretsIn(report: Report, what: string): void {
  const table = entriesOf(report.toJSON()).find(({ planned_sql_statements: sql }) => redactData(sql) !== sql);
  if (!table) return;
  throw new CommandError(
    `${what} cannot be written: the statements for ${table.name} hold what looks like a credential. Take it out of the declaration.`,
  );
}

/** What another command needs to work on the same files and catalog. */
export function argumentsOf(options: Options, plansTarget?: string): string {
  const { patterns, config, target = options.plan && plansTarget, local, snapshot, spark, profile } = options;
  const flags = [
    ...Object.entries({ config, target, local, snapshot, spark, profile }),
    ...Object.entries(options.var ?? {}).map((pair) => ["var", pair.join("=")]),
  ].flatMap(([name, value]) => (value ? [`--${name}`, value] : []));
  // A shell may have turned one glob into hundreds of paths.
  const paths = patterns.length > MOST_PATTERNS ? [...new Set(patterns.map(dirname))] : patterns;
  return [...paths, ...flags].map(shellWord).join(" ");
}

export { shellWord };

export function renderReport({ core, options }: Project, report: Report, heading: Heading, how?: Rendering) {
  const { afterPlan, format = options.format ?? "text", stream = process.stdout } = how ?? {};
  if (format === "sql") refuseSecretsIn(report, "A script");
  if (format === "json") return toJson(report);
  const texts = options.verbose ? (["text", "summary"] as const) : (["brief", "outcome"] as const);
  return render(core, redactData(report.toJSON()), {
    ...redactData({
      target: heading,
      arguments: argumentsOf(options, heading.find(([label]) => label === "target")?.[1]),
    }),
    format: format === "text" ? texts[afterPlan ? 1 : 0] : (format as "sql" | "markdown"),
    color: format === "text" && hasColor(stream),
    page_url: options.pageUrl,
  });
}
