import type { ComponentChildren } from "preact";
import { useCallback, useErrorBoundary, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { SavedPlan } from "../../wasm/boundary/documents.js";
import { messageOf } from "../../wasm/boundary/errors.js";
import type { RunReport } from "../../wasm/boundary/report-document.js";
import type { Emit, TableSelectDetail } from "../model/events.js";
import type { PlanFile } from "../model/plan-file.js";
import { visible } from "../model/words.js";
import { Notice } from "./parts.js";
import { PlanPicker } from "./plan-picker.js";
import { Review } from "./review.js";

export interface AppProps {
  plan?: SavedPlan | undefined;
  report?: RunReport | undefined;
  table?: string | undefined;
  /** Set while a plan is on its way. */
  loading?: boolean;
  /** Why there is no plan. */
  error?: string | undefined;
  emit: Emit;
}

/** The whole view, for the page and for the element. */
export function App({ plan, report, table, loading, error, emit }: AppProps) {
  const [picked, setPicked] = useState<PlanFile>();
  const shown = plan ?? picked?.plan;
  // As a key, it starts the view afresh for each plan and report.
  const identity = useMemo(() => ({ shown, report }), [shown, report]);

  // A file is taken only where the host gave no plan, so a reviewed page can never show another one.
  const picking = !plan && !error && !loading;
  // The table that was chosen in one file means nothing in the next.
  const [chosen, setChosen] = useState(table);
  useLayoutEffect(() => setChosen(table), [table]);
  const onPick = (file: PlanFile) => {
    if (picked) setChosen(undefined);
    setPicked(file);
  };
  const tell = useCallback<Emit>(
    (name, detail) => {
      if (name === "tableselect") setChosen((detail as TableSelectDetail).table);
      emit(name, detail);
    },
    [emit],
  );
  const fallback = (message: string) =>
    picking && picked ? (
      <GiveUp onShown={() => setPicked({ name: picked.name, problem: message })} />
    ) : (
      <Notice tone="failed" alert>
        <h2>This plan cannot be shown</h2>
        <p class="message">{visible(message)}</p>
      </Notice>
    );

  return (
    <div class="review">
      {loading && <p role="status">Loading the plan…</p>}
      {picking && <PlanPicker picked={picked} onPick={onPick} />}
      {!loading && error && fallback(error)}
      {!loading && !error && shown !== undefined && (
        <Guard key={identity} fallback={fallback} emit={emit}>
          <Review
            plan={shown}
            report={plan && report}
            table={plan ? table : chosen}
            emit={tell}
            fallback={fallback}
          />
        </Guard>
      )}
    </div>
  );
}

/** Hands a picked file that cannot be shown back to the picker. */
function GiveUp({ onShown }: { onShown(): void }) {
  useLayoutEffect(onShown, [onShown]);
  return null;
}

interface GuardProps {
  fallback(message: string): ComponentChildren;
  emit: Emit;
  children: ComponentChildren;
}

/** A report of the wrong shape must not leave half a verdict on the screen. */
function Guard({ fallback, emit, children }: GuardProps) {
  const describe = (error: unknown) =>
    `The plan or its report is damaged (${messageOf(error)}). Make a new plan.`;
  const [error] = useErrorBoundary((caught) => emit("planerror", { message: describe(caught) }));
  return <>{error ? fallback(describe(error)) : children}</>;
}
