import { diffArrays } from "diff";

export interface DiffLine {
  sign: "+" | "-" | " ";
  /** In the old text for a line that goes, and otherwise in the new. None stands for lines that are left out. */
  number?: number;
  /** Text that is alike and text that differs, in turn. */
  parts: string[];
}

/** The time grows with the square of the edits. Past these, all counts as changed. */
const MOST_EDITS = 1000;
const LONGEST_ALIKE = 100;

const compare = (before: string[], after: string[]) =>
  diffArrays(before, after, { maxEditLength: MOST_EDITS }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];

const linesOf = (text: string) => (text ? text.trimEnd().split(/\r?\n/) : []);
const wordsOf = (lines: string[]) => lines.join("\n").match(/[\p{L}\p{N}_]+|[ \t]+|./gsu) ?? [];

/** The parts of each old line and each new one. Lines with little in common get no marks. */
function byWord(before: string[], after: string[]): string[][][] {
  const pieces = compare(wordsOf(before), wordsOf(after));
  const alike = pieces.flatMap(({ value, added, removed }) => (added || removed ? [] : value)).join("");
  const size = (text: string) => text.replace(/\s/g, "").length;
  const isClose = size(alike) * 2 > Math.min(size(before.join("")), size(after.join("")));
  return [before, after].map((lines, side) => {
    if (!isClose) return lines.map((line) => [line]);
    let parts = [""];
    const all = [parts];
    for (const { value, added, removed } of pieces) {
      for (const word of (side === 0 ? added : removed) ? [] : value) {
        if (word === "\n") {
          parts = [""];
          all.push(parts);
        } else if ((parts.length % 2 === 0) === (added || removed)) parts[parts.length - 1] += word;
        else parts.push(word);
      }
    }
    return all;
  });
}

const shortened = (part: string, place: number) =>
  place % 2 === 0 && part.length > LONGEST_ALIKE ? part.replace(/^(.{40}).+(.{40})$/su, "$1 … $2") : part;

/** By line and then by word, with `context` lines around each edit. */
export function textDiff(before: string, after: string, context = 1): DiffLine[] {
  const lines: DiffLine[] = [];
  const numbers = { old: 0, new: 0 };
  const runs = compare(linesOf(before), linesOf(after));
  for (const [place, { value, added, removed }] of runs.entries()) {
    const next = runs[place + 1];
    if (added && runs[place - 1]?.removed) continue;
    if (added || removed) {
      const [gone = [], come = []] = removed
        ? byWord(value, next?.added ? next.value : [])
        : byWord([], value);
      const cut = (parts: string[]) =>
        parts.length > 1 && context < Infinity ? parts.map(shortened) : parts;
      for (const parts of gone) lines.push({ sign: "-", number: ++numbers.old, parts: cut(parts) });
      for (const parts of come) lines.push({ sign: "+", number: ++numbers.new, parts: cut(parts) });
      continue;
    }
    const [head, tail] = [place > 0 ? context : 0, value.length - (next ? context : 0)];
    for (const [at, line] of value.entries()) {
      numbers.old++;
      numbers.new++;
      if (at < head || at >= tail || tail - head < 2)
        lines.push({ sign: " ", number: numbers.new, parts: [line] });
      else if (at === head && place > 0 && next) lines.push({ sign: " ", parts: ["…"] });
    }
  }
  return lines;
}
