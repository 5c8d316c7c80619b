import { useContext } from "preact/hooks";
import type { SavedPlan } from "../../wasm/boundary/documents.js";
import { entriesOf, nounOf, type RunReport, type TableReport } from "../../wasm/boundary/report-document.js";
import { type Finding, groupBy, hasDrift, isInThisChange } from "../model/findings.js";
import { type Badge, statusBadge, type Tone, willRun } from "../model/labels.js";
import { ago, count, visible } from "../model/words.js";
import { Icon, Notice, Subjects, TableLink, Withdrawal, Wrappable } from "./parts.js";

const leftOut = ({ not_looked_at: objects, unread_files: files }: RunReport): string =>
  [objects && count(objects, "declared object"), files && count(files, "file")].filter(Boolean).join(" and ");

function headline(report: RunReport, worst: Finding | undefined): Badge {
  const { counts, dry_run, catalog_read } = report;
  const [tables, noun] = [entriesOf(report), nounOf(report)];
  const [failed, changed] = [count(counts.failed, noun), count(counts.changed, noun)];
  if (counts.failed > 0 && counts.failed === tables.filter(({ state }) => state === "outcome unknown").length)
    return { tone: "failed", label: `The outcome is unknown for ${failed}` };
  if (counts.failed > 0)
    return { tone: "failed", label: dry_run ? `${failed} failed` : `The apply failed for ${failed}` };
  const left = tables.filter((table) => table.state === "not applied").length;
  if (left > 0) return { tone: "failed", label: `The apply stopped with ${count(left, noun)} not applied` };
  if (counts.changed > 0 && !dry_run) return { tone: "good", label: `Applied to ${changed}` };
  if (worst?.tone === "grave")
    return {
      tone: "grave",
      label: `${changed} will change, and data ${report.highest_hazard === "data-loss" ? "will be lost" : "may be exposed"}`,
    };
  if (counts.changed > 0) return { tone: worst ? "hazard" : "changed", label: `${changed} will change` };
  if (counts.deferred > 0)
    return { tone: "hazard", label: `No changes, but ${count(counts.deferred, noun)} deferred` };
  if (leftOut(report)) return { tone: "quiet", label: "No changes in what was looked at" };
  if (report.quick) return { tone: "quiet", label: "No changes were found by a quick read" };
  if (tables.length === 0) return { tone: "quiet", label: "No tables were planned" };
  if (!dry_run) return { tone: "good", label: `Nothing to apply: ${count(tables.length, noun)} in sync` };
  if (!catalog_read) return { tone: "good", label: "No changes from the base declarations" };
  return { tone: "good", label: `No changes: ${count(tables.length, noun)} in sync` };
}

type Tally = [amount: number, label: string, tone: Tone];

function tallies(report: RunReport): Tally[] {
  const { counts, dry_run } = report;
  const tables = entriesOf(report);
  const inState = (state: TableReport["state"]) => tables.filter((table) => table.state === state).length;
  const inDoubt = tables.filter((table) => table.state === "applied" && table.has_failures).length;
  const unplanned = groupBy(
    tables.filter((table) => table.state === "not planned"),
    (table) => statusBadge(table).label.toLowerCase(),
  );
  const outcome: Tally[] = [
    [inState("applied") - inDoubt, "applied", "good"],
    [inDoubt, "ran, but not found in sync", "failed"],
    [inState("partially applied"), "partially applied", "failed"],
    [inState("outcome unknown"), "outcome unknown", "failed"],
    [inState("not applied"), "not applied", "blocked"],
    ...Array.from(unplanned, ([label, alike]): Tally => [alike.length, label, "failed"]),
  ];
  const planned: Tally[] = [
    [counts.failed, "failed", "failed"],
    [counts.changed, "changed", "changed"],
  ];
  const all: Tally[] = [
    ...(dry_run ? planned : outcome),
    [counts.deferred, "deferred", "quiet"],
    [dry_run ? counts.unchanged : inState("unchanged"), "unchanged", "quiet"],
  ];
  return all.filter(([amount], place) => amount > 0 || place === 0);
}

function Counts({ report, label }: { report: RunReport; label?: string | undefined }) {
  const drifted = entriesOf(report).filter(hasDrift).length;
  const own = entriesOf(report).filter(isInThisChange).length;
  return (
    <ul class="counts wrap" aria-label={label ?? "Tables"}>
      {label && <li class="counts-label muted">{label}</li>}
      {tallies(report).map(([amount, name, tone]) => (
        <li key={name}>
          <Icon tone={amount > 0 ? tone : "quiet"} />
          <b>{amount.toLocaleString("en")}</b> {name}
        </li>
      ))}
      {report.dry_run && drifted > 0 && (
        <li class="counts-origin muted">
          {count(own, nounOf(report))} in this change, {drifted.toLocaleString("en")} with earlier drift
        </li>
      )}
    </ul>
  );
}

export function Facts({ plan, report }: { plan: SavedPlan; report: RunReport }) {
  const { target, commit, options } = plan;
  // An embedded catalog keeps no time of its own: it was read when the plan was made.
  const embedded = target.kind === "local" || target.kind === "memory";
  const taken = report.snapshot_taken_at ?? (embedded ? plan.created_at : undefined);
  const age = taken ? `taken ${ago(taken)}` : "age unknown";
  const facts = [
    ["Target", [target.name, target.address ?? target.kind].filter(Boolean).join(" · ")],
    ["Commit", commit?.replace(/^([0-9a-f]{10})[0-9a-f]+/, "$1"), commit],
    ["Snapshot", report.catalog_read ? age : "none", taken],
    ["Ran", report.dry_run ? "" : ago(report.ended_at), report.ended_at],
    ["Allows", options?.allow?.join(", ")],
    ["Only", options?.select?.join(", ")],
  ].filter(([, value]) => value);
  return (
    <dl class="facts wrap">
      {facts.map(([label, value = "", title]) => (
        <div key={label}>
          <dt class="muted">{label}</dt>
          <dd title={title}>{visible(value)}</dd>
        </div>
      ))}
    </dl>
  );
}

/** For a plan with failures. */
function WaysToApply({ report, hazards }: { report: RunReport; hazards: Finding[] }) {
  const running = entriesOf(report).filter(willRun).length;
  const grave = hazards.find(({ tone, table }) => tone === "grave" && willRun(table));
  return (
    <ul class="ways">
      <li>
        <code>apply --plan</code> refuses this plan, and runs nothing.
      </li>
      <li>
        A plain <code>apply</code> skips what failed, and{" "}
        {running > 0 ? <b>still changes {count(running, nounOf(report))}</b> : "has nothing else to run"}
        {grave && <b>, with the hazard {grave.title.toLowerCase()}</b>}.
      </li>
    </ul>
  );
}

/** `alike` is how many more there are of its kind. */
function Foremost({ finding, title, alike = 0 }: { finding: Finding; title: string; alike?: number }) {
  return (
    <p class={`worst wrap ${finding.tone}`}>
      <span class="worst-title">
        <Icon tone={finding.tone} />
        <Wrappable text={title} />
      </span>
      <span class="worst-place">
        <TableLink name={finding.table.name} /> <Subjects names={finding.subjects} />
        {finding.stopped && <span class="tag">{finding.stopped}</span>}
        {alike > 0 && <span class="aside">and {alike} more with this hazard</span>}
        {finding.drift && <span class="tag">drift</span>}
      </span>
    </p>
  );
}

interface Props {
  report: RunReport;
  /** For a real run: the plan that it applied. */
  planned: RunReport | undefined;
  /** Both worst first. */
  failures: Finding[];
  hazards: Finding[];
}

export function Verdict({ report, planned, failures: [failure], hazards }: Props) {
  const [worst] = hazards;
  const alike = hazards.filter((hazard) => hazard.title === worst?.title).length - 1;
  const withdrawal = useContext(Withdrawal);
  const { tone, label }: Badge = withdrawal
    ? { tone: "blocked", label: withdrawal }
    : headline(report, worst);
  return (
    <div class={`verdict ${tone}`}>
      <h2 class="headline">
        <Icon tone={tone} />
        {label}
      </h2>
      {planned && <Counts report={planned} label="Plan" />}
      <Counts report={report} label={report.dry_run ? withdrawal && "Plan" : "Outcome"} />
      {failure && !report.dry_run && <Foremost finding={failure} title={`Failure: ${failure.title}`} />}
      {worst && (
        <Foremost finding={worst} title={`Worst hazard: ${worst.title.toLowerCase()}`} alike={alike} />
      )}
      {failure && report.dry_run && !withdrawal && <WaysToApply report={report} hazards={hazards} />}
      {leftOut(report) && (
        <Notice tone="hazard">
          <b>Not looked at: {leftOut(report)}.</b> This change leaves them alone, so any drift in them does
          not show here.
        </Notice>
      )}
      {report.quick && (
        <Notice tone="hazard">
          <b>This was a quick read.</b> The catalog's listing can lag, and so hide drift in a table that shows
          as unchanged.
        </Notice>
      )}
      {!report.catalog_read && (
        <Notice tone="hazard">
          <b>No catalog was read.</b> The base declarations stand in for it, so drift cannot show, and the
          real plan may differ.
        </Notice>
      )}
    </div>
  );
}
