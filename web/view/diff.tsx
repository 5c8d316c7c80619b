import { useMemo } from "preact/hooks";
import { type DiffLine, textDiff } from "../../wasm/text-diff.js";
import { visible } from "../model/words.js";

const SIGNS = { "+": "added", "-": "removed", " ": "same" };

function Words({ sign, parts }: DiffLine) {
  const Differing = sign === "-" ? "del" : "ins";
  return parts.map((part, at) => (at % 2 ? <Differing key={at}>{visible(part)}</Differing> : visible(part)));
}

interface Props {
  before: string;
  after: string;
}

/** SQL as it is written, with a line of context around each edit. */
export function Diff({ before, after }: Props) {
  const lines = useMemo(() => textDiff(before, after), [before, after]);
  return (
    <div class="diff framed">
      {lines.map((line, at) => (
        <div key={at} class={SIGNS[line.sign]}>
          <span class="line-number" data-number={line.number} />
          <span>{line.sign}</span>
          <span>
            <Words {...line} />
          </span>
        </div>
      ))}
    </div>
  );
}

/** One of the two texts, with what the other lacks marked. */
export function DiffSide({ before, after, sign }: Props & { sign: "+" | "-" }) {
  const lines = useMemo(() => textDiff(before, after, Infinity), [before, after]);
  return lines
    .filter((line) => line.sign === sign || line.sign === " ")
    .flatMap((line, at) => {
      const parts = line.sign === sign && line.parts.length === 1 ? ["", ...line.parts] : line.parts;
      return [at > 0 && "\n", <Words key={at} sign={sign} parts={parts} />];
    });
}
