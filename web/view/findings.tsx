import { entriesOf, type RunReport, type TableReport } from "../../wasm/boundary/report-document.js";
import { changesOf, type Finding, groupBy, hasDrift, isDrift, isInThisChange } from "../model/findings.js";
import { statusBadge } from "../model/labels.js";
import { count, visible } from "../model/words.js";
import { Access } from "./access.js";
import { Few, Icon, Notice, Pill, Subjects, TableLink, Wrappable } from "./parts.js";
import { Rows } from "./rows.js";

/** What follows a finding's title, or the name of its table. */
function Particulars({
  finding,
  explained,
  drift,
}: {
  finding: Finding;
  explained: boolean;
  drift?: boolean;
}) {
  const { subjects, stopped, messages, details, impact } = finding;
  return (
    <>
      <Subjects names={subjects} />
      {stopped && <span class="tag">{stopped}</span>}
      {drift && <span class="tag">drift</span>}
      {explained && (
        <Few items={messages} most={4} class="messages">
          {(message) => <p class="message">{visible(message)}</p>}
        </Few>
      )}
      {explained && details.length > 0 && <pre class="details">{visible(details.join("\n"))}</pre>}
      {impact.length > 0 && (
        <Few items={impact} most={4} class="impact">
          {visible}
        </Few>
      )}
    </>
  );
}

/** A finding on its own table's view. */
export function FindingNotice({ finding }: { finding: Finding }) {
  return (
    <Notice tone={finding.tone}>
      <b class="finding-title">
        <Wrappable text={finding.title} />
      </b>{" "}
      <Particulars finding={finding} explained drift={finding.drift} />
    </Notice>
  );
}

/** Failures and the worst kind of hazard are explained here. The rest get a line each, so none is buried. */
function Column({ title, findings }: { title: string; findings: Finding[] }) {
  const groups = [...groupBy(findings, (finding) => finding.title)];
  return (
    <div class="column">
      <h4 class="muted">
        {title} <span class="amount">{findings.length}</span>
      </h4>
      {groups.map(([name, members], place) => {
        const tone = members[0]?.tone ?? "quiet";
        const explained = tone === "failed" || (place === 0 && tone !== "blocked");
        return (
          <div key={name} class={`finding-group ${tone}${explained ? "" : " brief"}`}>
            <h5>
              <Icon tone={tone} />
              <Wrappable text={name} />
              {members.length > 3 && <span class="amount">{members.length}</span>}
            </h5>
            <div>
              <Few items={members} most={tone === "grave" ? 10 : 2} class="findings">
                {(finding) => (
                  <>
                    <TableLink name={finding.table.name} />{" "}
                    <Particulars finding={finding} explained={explained} />
                  </>
                )}
              </Few>
            </div>
          </div>
        );
      })}
    </div>
  );
}

function Columns({ failures, hazards }: { failures: Finding[]; hazards: Finding[] }) {
  if (failures.length + hazards.length === 0) return null;
  return (
    <div class="columns">
      {failures.length > 0 && <Column title="Failures" findings={failures} />}
      {hazards.length > 0 && <Column title="Hazards" findings={hazards} />}
    </div>
  );
}

function LeftAlone({ title, names, now }: { title: string; names: string[]; now?: string }) {
  if (names.length === 0) return null;
  return (
    <section class="card">
      <h3>
        {title} <span class="aside">{count(names.length, "object")}, left as found</span>
      </h3>
      <Few items={names} most={8} class="names">
        {(name) => <code>{visible(name)}</code>}
      </Few>
      {now && (
        <p class="muted">
          To drop one, declare it again, with only its name and this line: <code>retired: {now}</code>
        </p>
      )}
    </section>
  );
}

const isRedefined = (table: TableReport) => changesOf(table).some(({ before }) => before);

function Consents({ report }: { report: RunReport }) {
  const lines = entriesOf(report).flatMap(({ name, consents = [] }) =>
    consents.map((text) => ({ name, text })),
  );
  if (lines.length === 0) return null;
  return (
    <section class="card">
      <h3>Consents</h3>
      <Few items={lines} most={8} class="consents">
        {({ name, text }) => (
          <>
            <TableLink name={name} /> {visible(text)}
          </>
        )}
      </Few>
    </section>
  );
}

const differences = (amount: number) => (amount > 0 ? count(amount, "difference") : "");

interface Props {
  report: RunReport;
  hasBase: boolean;
  failures: Finding[];
  hazards: Finding[];
}

export function Findings({ report, hasBase, failures, hazards }: Props) {
  const from = (drift: boolean) => ({
    failures: failures.filter((finding) => finding.drift === drift),
    hazards: hazards.filter((finding) => finding.drift === drift),
  });
  const own = from(false);
  const drifted = entriesOf(report).filter(hasDrift);
  const earlier = from(true);
  const changed = entriesOf(report).filter(isInThisChange);
  const heldUp = changed.some((table) => table.failures.some(isDrift));
  // SQL can change what an object means, and raise no hazard.
  const listed = (hasBase ? changed : entriesOf(report).filter(({ summary }) => summary)).sort(
    (a, b) => Number(isRedefined(b)) - Number(isRedefined(a)),
  );
  const clean = own.failures.length + own.hazards.length === 0;
  return (
    <>
      {(report.has_changes || report.has_failures) && (
        <section class="card own">
          <h3>
            {hasBase ? "From this change" : "What to look at"}
            {heldUp && <span class="aside">It is held up by drift that was already there: see below</span>}
            {clean && !heldUp && (
              <span class="aside">
                {hasBase && changed.length === 0
                  ? "It changes nothing in the catalog"
                  : "No failures and no hazards"}
              </span>
            )}
          </h3>
          {listed.length > 0 && (
            <Few items={listed} most={Math.max(4, listed.filter(isRedefined).length)} class="touched">
              {(table) => (
                <>
                  <TableLink name={table.name} /> <Pill {...statusBadge(table)} />{" "}
                  <span class="muted">{visible(table.summary ?? "")}</span>
                </>
              )}
            </Few>
          )}
          <Columns {...own} />
        </section>
      )}
      <Consents report={report} />
      <Access report={report} />
      <Rows report={report} />
      {drifted.length + earlier.failures.length + earlier.hazards.length > 0 && (
        <section class="card drift">
          <h3>
            Drift that was already there
            <span class="aside">Not from this change, but it is part of the plan too</span>
          </h3>
          <Few items={drifted} most={5} class="names">
            {(table) => (
              <>
                <TableLink name={table.name} />{" "}
                <span class="aside">{differences(changesOf(table).filter(isDrift).length)}</span>
              </>
            )}
          </Few>
          <Columns {...earlier} />
        </section>
      )}
      {Object.entries(report.skipped ?? {}).map(([kind, names]) => (
        <LeftAlone key={kind} title={`Skipped ${kind}`} names={names} />
      ))}
      <LeftAlone title="No longer managed" names={report.no_longer_managed} now={report.started_at} />
      <LeftAlone title="Declared by nobody" names={report.unmanaged} />
    </>
  );
}
