import { LIMITS, thousands } from "./limits.js";
import { quoted, type TextProblem } from "./text-error.js";

/** Under this key, variables may say why one of them has no value. */
export const WHY_UNSET: unique symbol = Symbol.for("delta-engine.whyUnset");

export type Variables = Readonly<Record<string, string>> & {
  readonly [WHY_UNSET]?: (name: string) => string | undefined;
};

export const VARIABLE_NAME = /^[A-Za-z_][\w.-]*$/;

/** Text that `fillVariables` gives back as it is. */
export function escapeVariables(text: string): string {
  return text.replaceAll("${", () => "$${");
}

type VariableFault = Pick<TextProblem, "message" | "unknown">;

/** Replaces each `${name}`, and `$${` with a literal `${`. A variable's own value is not searched again. */
export function fillVariables(text: string, variables: Variables): string | VariableFault {
  if (!text.includes("${")) return text;
  let filled = "";
  let from = 0;
  for (const { 0: whole, 1: name, index } of text.matchAll(/\$\$\{|\$\{(?:\s*([\w.-]+)\s*\})?/g)) {
    const value = whole === "$${" ? "${" : lookUp(name, variables);
    if (typeof value !== "string") return value;
    filled += text.slice(from, index) + value;
    from = index + whole.length;
    if (filled.length > LIMITS.filledLength) {
      return {
        message: `With its variables this is over the limit of ${thousands(LIMITS.filledLength)} characters.`,
      };
    }
  }
  return filled + text.slice(from);
}

function lookUp(name: string | undefined, variables: Variables): string | VariableFault {
  if (name === undefined)
    return { message: `A variable is written \${name}. For a literal \${, write $\${.` };
  const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
  if (value !== undefined) return value;
  const advice =
    variables[WHY_UNSET]?.(name) ??
    `Pass --var ${name}=VALUE, or set it under variables in delta-engine.yaml.`;
  return {
    message: `The variable ${quoted(name)} is not set. ${advice}`,
    unknown: { word: name, known: Object.keys(variables) },
  };
}
