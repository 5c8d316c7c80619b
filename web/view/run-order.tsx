import type { RunReport } from "../../wasm/boundary/report-document.js";
import { statementBadge } from "../model/labels.js";
import { needsRunOrder, statementsInOrder, takesTurns } from "../model/turns.js";
import { Few, Section } from "./parts.js";
import { Step, stepsOf } from "./steps.js";

export function RunOrder({ report }: { report: RunReport }) {
  if (!needsRunOrder(report)) return null;
  const steps = stepsOf(statementsInOrder(report));
  const failed = steps.findIndex(({ table, statements }) =>
    statements.some(({ place }) => statementBadge(table, place)?.tone === "failed"),
  );
  const loss = steps.findIndex(({ table, statements }) =>
    table?.hazards.some(
      ({ code, statement_index }) =>
        code === "data-loss" && statements.some(({ place }) => place === statement_index),
    ),
  );
  return (
    <section class="card run-order">
      <Section title="All steps, in the planned order">
        <p class="muted">
          Each object's statements are numbered from 1.
          {takesTurns(report) && " Some objects take turns: another's statements come between their own."}
        </p>
        <Few items={steps} most={Math.max(6, failed + 1, loss + 1)} class="steps framed">
          {(step) => <Step {...step} unfolded={false} named />}
        </Few>
      </Section>
    </section>
  );
}
