import type { ComponentChildren } from "preact";
import { useContext, useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Core, loadCore } from "../../wasm/boundary/core.js";
import type { SavedPlan } from "../../wasm/boundary/documents.js";
import { messageOf } from "../../wasm/boundary/errors.js";
import { entriesOf, type RunReport, withDistinctNames } from "../../wasm/boundary/report-document.js";
import { type Check, checkPlan } from "../model/check.js";
import type { Emit } from "../model/events.js";
import { failuresOf, hazardOrder, hazardsOf, mostPressing } from "../model/findings.js";
import { indexPlan } from "../model/plan-index.js";
import { visible } from "../model/words.js";
import { CheckLine, Mismatch } from "./check-line.js";
import { Findings } from "./findings.js";
import { Notice, OpenTable, TargetName, Withdrawal } from "./parts.js";
import { RunOrder } from "./run-order.js";
import { guarded } from "./sql.js";
import { TableDetail } from "./table-detail.js";
import { TableList } from "./table-list.js";
import { DownloadButton } from "./take-away.js";
import { Facts, Verdict } from "./verdict.js";
import type { Planner } from "./what-if.js";

export interface ReviewProps {
  plan: SavedPlan;
  /** Shown at once, and checked. Without it, the view waits for the core and shows what that plans. */
  report: RunReport | undefined;
  table: string | undefined;
  emit: Emit;
  /** What to offer when the plan cannot be shown at all. */
  fallback(message: string): ComponentChildren;
}

/** Plans again, after the first paint. */
function useCheck({ plan, report, emit }: ReviewProps) {
  const [checked, setChecked] = useState<{ core?: Core; check?: Check; error?: string }>({});
  useEffect(() => {
    let current = true;
    loadCore()
      .then((core) => {
        if (!current) return;
        const check = checkPlan(core, plan, report);
        setChecked({ core, check });
        emit("plancheck", { matches: check.differences.length === 0, differences: check.differences });
      })
      .catch((error: unknown) => {
        if (!current) return;
        setChecked({ error: messageOf(error) });
        emit("planerror", { message: messageOf(error) });
      });
    return () => {
      current = false;
    };
  }, [plan, report, emit]);
  return checked;
}

/** One plan's view. Give another plan another key, so that no verdict or edit outlives its plan. */
export function Review(props: ReviewProps) {
  const { plan, emit } = props;
  const { core, check, error } = useCheck(props);
  const [preferReplanned, setPreferReplanned] = useState(false);
  const replanned = check?.replanned.report;
  const chosen = preferReplanned ? replanned : (check?.completed ?? props.report ?? replanned);
  const report = useMemo(() => chosen && withDistinctNames(chosen), [chosen]);
  const planner = useMemo((): Planner | undefined => {
    if (!core || !check || !report) return undefined;
    const shown = indexPlan(check.replanned, report);
    const planned = indexPlan(check.replanned, check.replanned.report);
    return { core, shown, planned, written: plan.written, drafts: new Map(), emit };
  }, [core, check, report, plan, emit]);
  const target = plan.target?.name;
  const failures = useMemo(() => (report ? failuresOf(entriesOf(report), target) : []), [report, target]);
  const hazards = useMemo(
    () => (report ? hazardsOf(entriesOf(report), hazardOrder(report), report.impact) : []),
    [report],
  );
  const root = useRef<HTMLDivElement>(null);

  if (!report) return error ? props.fallback(error) : <p role="status">Planning…</p>;

  const open = (table: string) => {
    emit("tableselect", { table });
    requestAnimationFrame(() => revealTable(root.current));
  };
  return (
    <OpenTable.Provider value={open}>
      <div class="stack" ref={root}>
        {error && (
          <Notice tone="grave" alert>
            <h2>Not checked: this browser could not plan again</h2>
            <p class="message">{visible(error)}</p>
          </Notice>
        )}
        {check && check.differences.length > 0 && (
          <Mismatch
            differences={check.differences}
            replanned={report === replanned}
            onToggle={props.report && (() => setPreferReplanned(!preferReplanned))}
          />
        )}
        <section class="summary card">
          <Verdict
            report={report}
            planned={report.dry_run ? undefined : replanned}
            failures={failures}
            hazards={hazards}
          />
          <div class="summary-foot bar">
            <Facts plan={plan} report={report} />
            <Downloads plan={plan} report={report} core={core} />
          </div>
          <CheckLine check={check} failed={error !== undefined} ran={!report.dry_run} />
        </section>
        <Findings report={report} hasBase={plan.base !== undefined} failures={failures} hazards={hazards} />
        <RunOrder report={report} />
        <Explorer {...props} report={report} planner={planner} onOpen={open} />
      </div>
    </OpenTable.Provider>
  );
}

function Downloads({ plan, report, core }: { plan: SavedPlan; report: RunReport; core: Core | undefined }) {
  const withdrawal = useContext(Withdrawal);
  return (
    <div class="tools">
      {core && report.has_changes && (
        <DownloadButton
          label="Download all SQL"
          file={report.dry_run ? "plan.sql" : "outcome.sql"}
          text={() => guarded(core.call("render", { report, format: "sql" }), withdrawal)}
        />
      )}
      {/* JSON has no comments, so the name carries the warning. */}
      <DownloadButton
        label="Download plan"
        file={withdrawal ? "do-not-apply-plan.json" : "plan.json"}
        text={() => `${JSON.stringify(plan)}\n`}
      />
    </div>
  );
}

interface ExplorerProps extends ReviewProps {
  report: RunReport;
  planner: Planner | undefined;
  onOpen(name: string): void;
}

function Explorer({ plan, report, table: wanted, planner, emit, onOpen }: ExplorerProps) {
  const first = useMemo(() => mostPressing(report), [report]);
  const table = wanted ? entriesOf(report).find(({ name }) => name === wanted.toLowerCase()) : first;
  if (!first) return null;
  return (
    <div class="explorer">
      <TableList
        plan={plan}
        report={report}
        chosen={table?.name}
        onSelect={(name) => emit("tableselect", { table: name })}
        onOpen={onOpen}
      />
      {table ? (
        <TargetName.Provider value={plan.target?.name}>
          <TableDetail report={report} key={table.name} table={table} planner={planner} />
        </TargetName.Provider>
      ) : (
        <div class="table-detail card">
          <h3 tabIndex={-1}>This plan has no table {visible(wanted ?? "")}</h3>
          <p class="muted">Choose one from the list.</p>
        </div>
      )}
    </div>
  );
}

/** Scrolls to the chosen table and gives it the focus. */
export function revealTable(root: ParentNode | null): void {
  root?.querySelector(".table-detail")?.scrollIntoView({ block: "start" });
  root?.querySelector<HTMLElement>(".table-detail h3")?.focus({ preventScroll: true });
}
