// Plays one seed, and if it fails, shrinks its script to the few steps that fail in the same way.
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { Document, isScalar, visit } from "yaml";
import { scriptOf } from "./scripts.mjs";
import { COMMANDS } from "./team/commands.mjs";
import { EDITS } from "./team/edits.mjs";
import { FAULTS } from "./team/faults.mjs";
import { ROUTES } from "./team/routes.mjs";

export const KNOWN_FAILURES = readFileSync(new URL("known-failures.txt", import.meta.url), "utf8")
  .split("\n")
  .filter((line) => /^\d/.test(line));

/** As an entry of regressions.yaml, with a line for each step. */
function asYaml(name, script) {
  const document = new Document([{ name, ...JSON.parse(JSON.stringify(script)) }]);
  visit(document, {
    Collection(_, node, path) {
      node.flow = node.items.every(isScalar) || path.length > 4;
    },
  });
  return document.toString({ lineWidth: 0 });
}

export function describeFailure(name, script, { findings, log }, kind) {
  const { detail } = findings.find((each) => each.kind === kind);
  return [
    `${name} breaks invariant ${kind}`,
    detail,
    "",
    asYaml(name, script),
    "What happened:",
    ...log,
  ].join("\n");
}

/**
 * `play(script)` gives `{ findings, log, counts }`. This gives `{ seed, kinds, counts }`, with the text of a `failure`
 * if a finding is not known.
 */
export async function playSeed(seed, play, isKnown, shrinkSeconds = 0) {
  const script = scriptOf(seed);
  const result = await play(script);
  const kinds = result.findings.map(({ kind }) => kind);
  const kind = kinds.find((each) => !isKnown(each));
  if (!kind) return { seed, kinds, counts: result.counts };

  const smallest = await shrink({ script, result }, play, kind, Date.now() + shrinkSeconds * 1000);
  const failure = describeFailure(`seed ${seed}`, smallest.script, smallest.result, kind);
  return { seed, kinds, counts: result.counts, failure };
}

/** Leaves out steps and parts of the estate for as long as the same kind of failure remains. */
async function shrink(failing, play, kind, deadline) {
  let smallest = failing;
  const passes = async (steps, has) => {
    if (steps === failing.script.steps && has === failing.script.has) return false;
    if (Date.now() >= deadline) return true;
    const result = await play({ has, steps });
    if (!result.findings.some((each) => each.kind === kind)) return true;
    smallest = { script: { has, steps }, result };
    return false;
  };
  const { steps, has } = failing.script;
  await fc.check(fc.asyncProperty(fc.subarray(steps), fc.subarray(has), passes), {
    examples: [[steps, has]],
    numRuns: 1,
  });
  return smallest;
}

const EVERYTHING = [
  ...Object.keys(ROUTES).map((name) => `route: ${name}`),
  ...Object.keys(FAULTS).map((name) => `fault: ${name}`),
  ...Object.keys(COMMANDS).map((name) => `command: ${name}`),
  ...["git merge", "git revert", "a hand edit after the review", "a plan that leaves files unread"],
];
const EVERY_EDIT = Object.keys(EDITS).map((name) => `edit: ${name}`);

/** Refusing everything breaks no other invariant, and nor does a simulation that tries nothing. */
export function shortcomings(results) {
  const { length } = results;
  const mean = (key) => results.reduce((sum, { counts }) => sum + counts[key], 0) / length;
  const [applied, finished] = [mean("applied"), mean("finished")];
  const seen = new Set(results.flatMap(({ counts }) => counts.seen));
  const missed = [length >= 100 ? EVERYTHING : [], length >= 1000 ? EVERY_EDIT : []]
    .flat()
    .filter((each) => !seen.has(each));
  const lines = missed.map((each) => `No seed got to try this: ${each}.`);
  if (length >= 10 && (applied < 3 || finished < 0.9))
    lines.push(
      `Too few changes went through: ${applied.toFixed(1)} applies a seed, and ${Math.round(100 * finished)}% of the teams finished.`,
    );
  // A stamp excuses a difference between targets, so it must stay the exception.
  if (length >= 100 && mean("stamped") > 0.1)
    lines.push(`Too many teams had to stamp a table: ${Math.round(100 * mean("stamped"))}%.`);
  return lines;
}
