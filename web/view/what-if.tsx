import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Core } from "../../wasm/boundary/core.js";
import type { TableDeclaration, WrittenFiles } from "../../wasm/boundary/documents.js";
import { keyOf, type TableReport } from "../../wasm/boundary/report-document.js";
import type { Emit } from "../model/events.js";
import { hazardsOf } from "../model/findings.js";
import { statusBadge, wasRead, willRun } from "../model/labels.js";
import type { PlanIndex } from "../model/plan-index.js";
import { type Draft, sourceOf, wholeText, withDrafts } from "../model/source.js";
import { type LineProblem, type Trial, tryEdit } from "../model/what-if.js";
import { count, visible } from "../model/words.js";
import { Changes } from "./changes.js";
import { Comparison } from "./comparison.js";
import { Editor } from "./editor.js";
import { Few, Notice, Pill, Section, TableName } from "./parts.js";
import { Sql } from "./sql.js";
import { CopyButton } from "./take-away.js";

/** What the view has once the core has loaded and accepted the plan. */
export interface Planner {
  core: Core;
  /** With the report that is shown. */
  shown: PlanIndex;
  /** With the dry run's report, which What if starts from even on the page of an apply. */
  planned: PlanIndex;
  written: WrittenFiles | undefined;
  /** Each table's edited text. It outlives this view, so that a look at another table loses nothing. */
  drafts: Map<string, Draft>;
  emit: Emit;
}

type Props = Planner & { name: string; declaration: TableDeclaration };

const NOT_AS_WRITTEN = `# NOT THE FILE AS IT WAS WRITTEN. Names, defaults and templates are filled in for one target.
# Pasted over a file, this would make every target change that one's table. Make the edit by hand.
`;

const LONGEST_PAUSE_MS = 500;

export function WhatIf({ core, planned: index, written, name, declaration, drafts, emit }: Props) {
  const original = useMemo(
    () => sourceOf(core, index, written, declaration),
    [core, index, written, declaration],
  );
  const source = useMemo(() => withDrafts(original, drafts.values()), [original, drafts]);
  const [text, setText] = useState(drafts.get(name)?.text ?? source.text);
  const [trial, setTrial] = useState<Trial>();
  const [problems, setProblems] = useState<LineProblem[]>([]);

  // A trial waits as long as the last one took, so that a large plan does not hold up the typing.
  const pause = useRef(0);
  useEffect(() => {
    const timer = setTimeout(() => {
      const start = performance.now();
      const tried = tryEdit(core, index, source, text);
      pause.current = Math.min(performance.now() - start, LONGEST_PAUSE_MS);
      if (Array.isArray(tried)) return setProblems(tried);
      setProblems([]);
      setTrial(tried);
      const yaml = wholeText(source, text);
      if (drafts.has(name))
        emit("whatif", { table: name, yaml, declaration: tried.declaration, result: tried.table });
    }, pause.current);
    return () => clearTimeout(timer);
  }, [core, index, source, name, text, drafts, emit]);

  const edit = (next: string) => {
    drafts.set(name, { source: original, text: next });
    setText(next);
  };
  const format = source.format.toUpperCase();
  const tools = (
    <>
      <button type="button" disabled={text === source.text} onClick={() => edit(source.text)}>
        Reset
      </button>
      <CopyButton
        label={`Copy ${format}${problems.length > 0 ? " with errors" : ""}`}
        text={() => (source.path ? "" : NOT_AS_WRITTEN) + wholeText(source, text)}
      />
    </>
  );
  return (
    <div class="what-if">
      <p class="what-if-banner">
        <b>What if: not the reviewed plan.</b> Nothing here is saved or applied.
      </p>
      <div class="what-if-body">
        <div class="what-if-input">
          <Section title={text === source.text ? "Declaration" : "Declaration (edited)"} tools={tools}>
            <Provenance source={source} />
            <Editor label={`Declaration as ${format}`} text={text} problems={problems} onEdit={edit} />
          </Section>
        </div>
        <div class="what-if-output">
          {problems.length > 0 && (
            <p class="stale">
              The declaration has errors.
              {source.carried.length > 0 && " They may be in your edit to another table of this file."}
              {trial && " This is its last valid result."}
            </p>
          )}
          {trial && (
            <div inert={problems.length > 0}>
              <TrialResult trial={trial} reviewed={index.reported} name={name} />
            </div>
          )}
        </div>
      </div>
    </div>
  );
}

function Provenance({ source: { path, entries, carried } }: { source: ReturnType<typeof withDrafts> }) {
  return (
    <div class="provenance">
      {path ? (
        <p class="muted">
          {entries > 1 ? "This table's part of" : "This is"} <code>{visible(path)}</code>, as it was written.
          A copy holds the whole file with your edit.
          {carried.length > 0 && (
            <b> The copy and the result also hold your edit to {visible(carried.join(", "))}.</b>
          )}
        </p>
      ) : (
        <Notice tone="hazard">
          <b>This is not the file as it was written,</b> which this plan does not hold. Names, defaults and
          templates are filled in for one target. Do not paste it over a file: make the same edit there by
          hand.
        </Notice>
      )}
    </div>
  );
}

interface ResultProps {
  trial: Trial;
  reviewed: ReadonlyMap<string, TableReport>;
  name: string;
}

function TrialResult({ trial: { table, sections, affected }, reviewed, name }: ResultProps) {
  // What would start or stop running is never folded away.
  const busy = affected.filter(
    (other) => other.has_changes || reviewed.get(keyOf(other.kind, other.name))?.has_changes,
  );
  const idle = affected.filter((other) => !busy.includes(other));
  return (
    <>
      <Section title="What-if result" tools={<Pill {...statusBadge(table)} />} />
      {reviewed.get(name)?.probes && (
        <p class="muted">The plan counted this table's rows. They cannot be counted again here.</p>
      )}
      <Changes table={table} />
      {affected.length > 0 && (
        <Section title="Other tables that this would affect">
          <Few items={[...busy, ...idle]} most={Math.max(4, busy.length)} class="findings">
            {(other) => <Affected now={other} was={reviewed.get(keyOf(other.kind, other.name))} />}
          </Few>
        </Section>
      )}
      <Sql table={table} edited />
      {wasRead(table) && <Comparison sections={sections} after="What if" />}
    </>
  );
}

function Affected({ now, was }: { now: TableReport; was: TableReport | undefined }) {
  const ran = was && willRun(was);
  const sentences = [
    now.failures[0]?.message ?? (was?.has_failures && "It would no longer fail."),
    willRun(now) &&
      `It would ${ran ? "now" : "start to"} run ${count(now.planned_sql_statements.length, "statement")}.`,
    !willRun(now) &&
      ran &&
      `Its ${count(was.planned_sql_statements.length, "statement")} would no longer run.`,
  ];
  return (
    <>
      <TableName name={now.name} /> <Pill {...statusBadge(now)} />{" "}
      {willRun(now) &&
        hazardsOf([now]).map(({ tone, title, subjects }, place) => (
          <Pill key={place} tone={tone} label={visible(`${title}: ${subjects.join(", ")}`)} />
        ))}
      <p class="message">{visible(sentences.filter(Boolean).join(" "))}</p>
    </>
  );
}
