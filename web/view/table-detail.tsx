import { useMemo, useState } from "preact/hooks";
import { keyOf, type RunReport, type TableReport } from "../../wasm/boundary/report-document.js";
import { statusBadge, wasRead } from "../model/labels.js";
import { waitsItsTurn } from "../model/turns.js";
import { visible } from "../model/words.js";
import { Changes } from "./changes.js";
import { Comparison } from "./comparison.js";
import { KeyDiagram } from "./key-diagram.js";
import { Choice, Pill, TableName } from "./parts.js";
import { Sql } from "./sql.js";
import { type Planner, WhatIf } from "./what-if.js";

interface Props {
  table: TableReport;
  report: RunReport;
  planner: Planner | undefined;
}

const MODES = ["Plan", "What if"] as const;

/** Keyed by table, so that every table opens on the reviewed plan. */
export function TableDetail({ table, report, planner }: Props) {
  const [mode, setMode] = useState<(typeof MODES)[number]>("Plan");
  const { name } = table;
  const declaration = planner?.planned.declared.get(name);
  const editing = mode === "What if" && planner && declaration;
  return (
    <div class="table-detail card">
      <div class="detail-head wrap">
        <h3 tabIndex={-1}>
          <TableName name={name} />
        </h3>
        {table.kind && <span class="tag">{table.kind}</span>}
        {!editing && <Pill {...statusBadge(table)} />}
        {declaration?.scope && declaration.scope !== "full" && (
          <span class="tag">scope: {declaration.scope}</span>
        )}
        {declaration && <Choice label="View" options={MODES} chosen={mode} onChoose={setMode} />}
      </div>
      {editing ? (
        <WhatIf {...planner} name={name} declaration={declaration} />
      ) : (
        <>
          <Changes table={table} impact={report.impact} />
          {planner?.planned.plan.entries.get(keyOf(table.kind, name))?.declared && (
            <BeforeAndAfter planner={planner} table={table} />
          )}
          <Sql table={table} waits={waitsItsTurn(report, name)} />
          {table.recovery && (
            <section>
              <h4>To bring it back</h4>
              <pre class="details">{visible(table.recovery.map((sql) => `${sql};`).join("\n"))}</pre>
            </section>
          )}
          {planner && !table.kind && <KeyDiagram index={planner.shown} name={name} />}
        </>
      )}
    </div>
  );
}

function BeforeAndAfter(props: { planner: Planner; table: TableReport }) {
  const { core, planned } = props.planner;
  const { state, has_failures } = props.table;
  const name = keyOf(props.table.kind, props.table.name);
  const { plan } = planned;
  const sections = useMemo(
    () => core.call("compare", { ...plan.excerpt([name]), table: name }),
    [core, plan, name],
  );
  if (!wasRead(props.table)) return null;
  const comesTrue = !has_failures && state !== "deferred" && state !== "not applied";
  return (
    <Comparison sections={sections} kind={props.table.kind} after={comesTrue ? "After" : "As declared"} />
  );
}
