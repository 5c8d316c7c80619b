import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Stop } from "../model/packing.js";
import { ago, visible } from "../model/words.js";
import { Icon, Withdrawal } from "./parts.js";

const HEADLINES: Record<Stop["kind"], string> = {
  "no plan": "No plan was made",
  "not begun": "The apply could not begin, and nothing was run",
  refused: "The apply was refused, and nothing was run",
  "broke off": "The apply stopped with an error: plan again to see what is left",
};

/** What to say of a stopped command's plan, in place of its verdict and on top of its SQL. */
const WITHDRAWALS: Record<Stop["kind"], string> = {
  "no plan": "This plan is out of date, and must not be run",
  "not begun": "This plan was not applied",
  refused: "This plan was refused, and must not be run",
  "broke off": "Part of this plan may have run, so it must not be run again",
};

/** The page of a command that has no report. `children` is its plan, whose verdict must not pass for an outcome. */
export function Stopped({ stop, children }: { stop: Stop; children: ComponentChildren }) {
  const [open, setOpen] = useState(false);
  return (
    <div class="review stack">
      <section class="summary card stopped">
        <div class="verdict failed">
          <h2 class="headline">
            <Icon tone="failed" />
            {HEADLINES[stop.kind]}
          </h2>
          <pre class="details">{visible(stop.message)}</pre>
        </div>
        <div class="summary-foot bar">
          <span class="muted" title={stop.at}>
            Stopped {visible(ago(stop.at))}
          </span>
          {children && (
            <button type="button" class="fold" aria-expanded={open} onClick={() => setOpen(!open)}>
              The plan that it was to apply
            </button>
          )}
        </div>
      </section>
      <Withdrawal.Provider value={WITHDRAWALS[stop.kind]}>{open && children}</Withdrawal.Provider>
    </div>
  );
}
