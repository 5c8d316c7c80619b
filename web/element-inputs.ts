// The ways in which a plan reaches the element, and what to say when something else does.
import type { SavedPlan } from "../wasm/boundary/documents.js";
import { messageOf } from "../wasm/boundary/errors.js";
import type { RunReport } from "../wasm/boundary/report-document.js";
import type { Stop } from "./model/packing.js";

const has = (value: unknown, key: string) => typeof value === "object" && value !== null && key in value;

export async function fetchPlan(
  url: string,
  signal: AbortSignal,
): Promise<{ plan: SavedPlan } | { error: string }> {
  try {
    const response = await fetch(url, { signal });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const plan = await response.json().catch(() => undefined);
    if (has(plan, "plan_version")) return { plan };
    const isPage = response.headers.get("content-type")?.includes("html");
    throw new Error(
      `the answer is ${isPage ? "a web page, " : ""}not a saved plan. Serve a file that "plan --out" wrote.`,
    );
  } catch (error) {
    return { error: `Cannot load the plan from ${url}: ${messageOf(error)}` };
  }
}

/** Only whether each is the right kind of document. The core judges what is in it. */
export function wrongValue(plan: unknown, report: unknown): string | undefined {
  if (plan !== undefined && !has(plan, "plan_version")) {
    return `"plan" is not a saved plan. Set the property, not the attribute, to the "saved" of engine.plan(), or give a file's URL as "src".`;
  }
  if (report !== undefined && !has(report, "schema_version")) {
    return `"report" is not a JSON report. Set the property, not the attribute, to report.toJSON().`;
  }
  return undefined;
}

/** The engine rejects with these only before its first statement. */
const REFUSALS = ["PlanRefusedError", "LockedError", "ConfigurationError", "InputError", "DeclarationError"];

/** What to show for an apply's error. It goes by names, as the error may have come from a server as JSON. */
export function endingOf(error: unknown): { report?: RunReport; stop?: Stop } {
  const { name, message = messageOf(error), report } = Object(error);
  if (report) return { report: report.toJSON?.() ?? report };
  const kind = REFUSALS.includes(name) ? "refused" : "broke off";
  return { stop: { kind, message: String(message), at: new Date().toISOString() } };
}

/**
 * Until the element is defined, React writes an object as the attribute "[object Object]", and it never sets
 * the property afterwards. The object is then only in the props that React keeps on the node.
 */
export function reactProperty(element: Element, name: string): unknown {
  return Object.entries(element).find(([key]) => key.startsWith("__reactProps$"))?.[1]?.[name];
}
