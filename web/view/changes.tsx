import { useContext } from "preact/hooks";
import type { Change, Impact, TableReport } from "../../wasm/boundary/report-document.js";
import {
  changesOf,
  type Finding,
  failuresOf,
  groupBy,
  hazardsOf,
  isDrift,
  textOf,
} from "../model/findings.js";
import { visible } from "../model/words.js";
import { Mark } from "./comparison.js";
import { Diff } from "./diff.js";
import { FindingNotice } from "./findings.js";
import { Few, Notice, Section, TargetName } from "./parts.js";
import { TableRows } from "./rows.js";

const STATUSES = { add: "added", change: "changed", remove: "removed" } as const;

function ChangeList({ title, changes }: { title: string; changes: Change[] }) {
  if (changes.length === 0) return null;
  // What goes away or gets other values comes first, so that a long list never folds it out of sight.
  const added = new Set(changes.filter(({ operation }) => operation === "add").map(({ subject }) => subject));
  const isWeighty = ({ operation, kind, subject }: Change) =>
    operation === "remove" ||
    (operation === "change" && (kind === "columns" ? !added.has(subject) : kind === "definition"));
  const weighty = changes.filter(isWeighty);
  const ordered = [...weighty, ...changes.filter((change) => !isWeighty(change))];
  return (
    <Section title={title}>
      <Few items={ordered} most={Math.max(10, weighty.length)} class="changes">
        {(change) => (
          <>
            <Mark status={STATUSES[change.before ? "change" : change.operation]} />
            <div class="change-text">
              {visible(textOf(change))}
              {change.after && <Diff before={change.before ?? ""} after={change.after} />}
            </div>
          </>
        )}
      </Few>
    </Section>
  );
}

/** What the core says of one table: failures, hazards, warnings, and the changes by where they come from. */
export function Changes({ table, impact }: { table: TableReport; impact?: Impact[] | undefined }) {
  const changes = changesOf(table);
  const refused = table.rejected_changes.length > 0 ? " (refused)" : "";
  const own = changes.some((change) => change.origin) ? "From this change" : "Changes";
  const failures = failuresOf([table], useContext(TargetName));
  const findings = groupBy([...failures, ...hazardsOf([table], [], impact)], ({ title }) => title);
  const most = ([first]: Finding[]) => (first?.tone === "hazard" || first?.tone === "quiet" ? 3 : 6);
  const spent = table.spent_hints ? [`Spent hints: ${table.spent_hints.join(", ")}`] : [];
  return (
    <>
      {/* Folded kind by kind, so that many of one never hide another. */}
      <div class="notices">
        {[...findings].map(([title, alike]) => (
          <Few key={title} items={alike} most={most(alike)} class="alike">
            {(finding) => <FindingNotice finding={finding} />}
          </Few>
        ))}
      </div>
      {[...table.warnings, ...spent].map((warning) => (
        <Notice key={warning} tone="quiet">
          {visible(warning)}
        </Notice>
      ))}
      <TableRows table={table} />
      <ChangeList title={own + refused} changes={changes.filter((change) => !isDrift(change))} />
      <ChangeList title={`Drift that was already there${refused}`} changes={changes.filter(isDrift)} />
      {table.consents && (
        <Section title="Consents">
          <Few items={table.consents} most={8} class="consents">
            {visible}
          </Few>
        </Section>
      )}
    </>
  );
}
