import { relative, resolve, sep } from "node:path";
import type { LintFinding } from "../../../wasm/boundary/protocol.js";
import {
  distinct,
  formatProblem,
  locateProblem,
  SourceError,
  type SourceProblem,
} from "../../files/source-error.js";
import { EXIT } from "../exit.js";
import type { Options } from "../options.js";
import { inProject, type Project } from "../project.js";
import { count, oneLine, paint, print, toJson } from "../terminal.js";

type LintOptions = Options & { format: "text" | "json" | "github"; failOnWarnings?: boolean };
type Finding = SourceProblem & Pick<LintFinding, "rule" | "level"> & { table?: string };

interface Outcome {
  findings: Finding[];
  errors: number;
  warnings: number;
}

export function run(options: LintOptions): Promise<number> {
  return inProject(options, "any target", async (project) => {
    const findings = (await lint(project)).sort(byPlace);
    const errors = findings.filter(({ level }) => level === "error").length;
    const text = FORMATS[options.format]({ findings, errors, warnings: findings.length - errors }, options);
    await print(text, { annotations: options.format === "github" });
    return (options.failOnWarnings ? findings.length : errors) > 0 ? EXIT.failed : EXIT.ok;
  });
}

async function lint(project: Project): Promise<Finding[]> {
  try {
    const { declarations, originOf, base, locate } = await project.sides();
    const { lint: config, variables } = project.config;
    const options = project.environment({ declarations, originOf });
    return project.core
      .call("lint", {
        declarations,
        base,
        config,
        options,
        now: new Date().toISOString(),
        variables: Object.keys(variables),
      })
      .map((finding) => ({ ...finding, ...locateProblem(finding, locate) }));
  } catch (error) {
    // A file that does not parse is a finding too, so that it gets its annotation.
    if (!(error instanceof SourceError)) throw error;
    return error.problems.map((problem) => ({ ...problem, rule: "declaration", level: "error" }));
  }
}

function byPlace(one: Finding, other: Finding): number {
  const [a = "", b = ""] = [one.file, other.file];
  if (a === b) return (one.line ?? 0) - (other.line ?? 0);
  return a < b ? -1 : 1;
}

const FORMATS: Record<LintOptions["format"], (outcome: Outcome, options: LintOptions) => string> = {
  text: (outcome, { verbose }) =>
    [...textLines(distinct(outcome.findings), verbose ? Infinity : MOST_OF_A_RULE), totals(outcome)].join(
      "\n",
    ),
  github: (outcome) => [...distinct(outcome.findings).map(annotation), totals(outcome)].join("\n"),
  json: ({ findings, errors, warnings }) =>
    toJson({
      findings: findings.map(({ rule, level, table, message, file = null, line = null, column = null }) => {
        return { rule, level, table: table || null, message, file, line, column };
      }),
      errors,
      warnings,
    }),
};

const MOST_OF_A_RULE = 3;

/** Every error, the first warnings of each rule, and a line for its others. */
function textLines(findings: Finding[], most: number): string[] {
  const seen = new Map<string, number>();
  const shown = findings.filter(
    ({ level, rule }) =>
      level === "error" || Number(seen.set(rule, (seen.get(rule) ?? 0) + 1).get(rule)) <= most,
  );
  const others = [...seen]
    .filter(([, all]) => all > most)
    .map(([rule, all]) => `${count(all - most, "more warning")} of the rule ${rule}. --verbose lists them.`);
  return [...shown.map(textFinding), ...others];
}

function totals({ findings, errors, warnings }: Outcome): string {
  return findings.length === 0 ? "No findings." : `${count(errors, "error")}, ${count(warnings, "warning")}`;
}

function textFinding({ level, rule, message, ...place }: Finding): string {
  // Only a faulty declaration needs its line shown: a missing comment has nothing to point at.
  const sourceLine = rule === "declaration" ? place.sourceLine : undefined;
  const text = formatProblem({ ...place, sourceLine, message: `${level}: ${message} [${rule}]` });
  return text.replace(`${level}:`, (label) =>
    paint(process.stdout, level === "error" ? "red" : "yellow", label),
  );
}

/** A GitHub Actions workflow command. Its path counts from the checkout, wherever the step runs. */
function annotation({ level, rule, message, file, line, column }: Finding): string {
  const data = (text: string) => oneLine(text).replaceAll("%", "%25");
  const property = (text: string) => data(text).replaceAll(":", "%3A").replaceAll(",", "%2C");
  const path = file && relative(process.env.GITHUB_WORKSPACE || ".", resolve(file)).replaceAll(sep, "/");
  const properties = Object.entries({ file: path, line, col: column, title: rule })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${property(String(value))}`);
  return `::${level} ${properties.join(",")}::${data(message)}`;
}
