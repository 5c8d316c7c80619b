import {
  entriesOf,
  type Hazard,
  type RunReport,
  type TableReport,
} from "../../wasm/boundary/report-document.js";
import { groupBy } from "../model/findings.js";
import { isHeldBack } from "../model/labels.js";
import { visible } from "../model/words.js";
import { Mark } from "./comparison.js";
import { Few, TableLink } from "./parts.js";

/** In the order that they are shown, as the few that take access away must not be folded under the many. */
const MARKS = {
  "data-exposed": "changed",
  "owner-changed": "changed",
  "access-revoked": "removed",
  "access-granted": "added",
} as const;

const EVERY_READER = "Those who can read it";

function doubt(table: TableReport, { code, outcome }: Hazard): string | undefined {
  if (outcome) return outcome;
  if (!table.has_failures || (isHeldBack(table) && code === "access-revoked")) return undefined;
  if (isHeldBack(table) && code === "data-exposed") return undefined;
  return table.execution && !isHeldBack(table) ? "may not have run" : "held up";
}

/** Who gains and loses what, by principal. */
export function Access({ report }: { report: RunReport }) {
  const lines = Object.entries(MARKS).flatMap(([code, status]) =>
    entriesOf(report).flatMap((table) =>
      table.hazards
        .filter((hazard) => hazard.code === code)
        .flatMap((hazard) => {
          const who = code === "data-exposed" ? EVERY_READER : hazard.subject;
          const line = { table, hazard, status, who, tag: doubt(table, hazard) };
          return hazard.former_owner
            ? [line, { ...line, who: hazard.former_owner, status: "removed" as const }]
            : [line];
        }),
    ),
  );
  // The platform ignores the letter case of a principal.
  const changes = groupBy(lines, ({ who }) => who.toLowerCase());
  const gains = groupBy(
    (report.newly_readable ?? []).flatMap((gain) => gain.by.map((principal) => ({ ...gain, principal }))),
    ({ principal }) => principal,
  );
  const principals = [...new Set([...changes.keys(), ...gains.keys()])].sort();
  if (principals.length === 0) return null;
  return (
    <section class="card access">
      <h3>Who gains and loses what</h3>
      {principals.map((principal) => (
        <div key={principal} class="principal">
          <h4>{visible(changes.get(principal)?.[0]?.who ?? principal)}</h4>
          <div>
            <Few items={changes.get(principal) ?? []} most={4} class="grants">
              {({ table, hazard, status, tag }) => (
                <>
                  <Mark status={status} />
                  <span>
                    <TableLink name={table.name} /> {visible(hazard.message)}
                    {tag && <span class="tag">{tag}</span>}
                  </span>
                </>
              )}
            </Few>
            <Few items={gains.get(principal) ?? []} most={4} class="grants">
              {({ through, values }) => (
                <>
                  <Mark status="added" />
                  <span>
                    Can newly read, through {visible(through)}: {visible(values)}.
                  </span>
                </>
              )}
            </Few>
          </div>
        </div>
      ))}
    </section>
  );
}
