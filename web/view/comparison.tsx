import { useState } from "preact/hooks";
import type { ComparedRow } from "../../wasm/boundary/protocol.js";
import { rowsInView, type TreeRow } from "../model/row-tree.js";
import { count, visible } from "../model/words.js";
import { DiffSide } from "./diff.js";
import { Choice, Section } from "./parts.js";

const MARKS = { same: "", added: "+", removed: "−", changed: "~" };

export function Mark({ status }: { status: ComparedRow["status"] }) {
  return (
    <span class={`mark ${status}`}>
      <span aria-hidden="true">{MARKS[status]}</span>
      <span class="unseen">{status}</span>
    </span>
  );
}

interface Props {
  sections: { title: string; rows: ComparedRow[] }[];
  /** What the right side is: not "After" when the table's changes are refused. */
  after: string;
  kind?: string | undefined;
}

export function Comparison({ sections, after, kind = "table" }: Props) {
  const whole = `Whole ${kind}`;
  const differs = sections.some(({ rows }) => rows.some((row) => row.status !== "same"));
  const [choice, setChoice] = useState<string>();
  const view = choice ?? (differs ? "Changes only" : whole);
  const changesOnly = view === "Changes only";
  return (
    <Section
      title="Before and after"
      tools={<Choice label="Rows" options={["Changes only", whole]} chosen={view} onChoose={setChoice} />}
    >
      {changesOnly && !differs ? (
        <p class="muted">Nothing differs.</p>
      ) : (
        <table class="comparison framed">
          <thead>
            <tr>
              <th scope="col" class="mark-cell">
                <span class="unseen">Change</span>
              </th>
              <th scope="col">Before</th>
              <th scope="col">{after}</th>
            </tr>
          </thead>
          {sections.map((section) => (
            <Rows key={section.title} {...section} changesOnly={changesOnly} />
          ))}
        </table>
      )}
    </Section>
  );
}

function Rows({ title, rows, changesOnly }: { title: string; rows: ComparedRow[]; changesOnly: boolean }) {
  const [folded, setFolded] = useState<ReadonlySet<number>>(new Set());
  const shown = rowsInView(rows, changesOnly, folded);
  if (shown.length === 0) return null;
  const topLevel = (some: ComparedRow[]) => some.filter((row) => row.depth === 0).length;
  const left = topLevel(rows) - topLevel(shown);
  const toggle = (id: number) => {
    const next = new Set(folded);
    if (!next.delete(id)) next.add(id);
    setFolded(next);
  };
  return (
    <tbody>
      <tr>
        <th scope="rowgroup" colSpan={3}>
          {title}
          {left > 0 && <span class="aside">{left} unchanged not shown</span>}
        </th>
      </tr>
      {shown.map((row) => (
        <tr key={row.id} class={row.status}>
          <td class="mark-cell">
            <Mark status={row.status} />
          </td>
          {(["before", "after"] as const).map((side) => (
            <Side
              key={side}
              row={row}
              side={side}
              whole={!changesOnly}
              open={!folded.has(row.id)}
              onToggle={() => toggle(row.id)}
            />
          ))}
        </tr>
      ))}
    </tbody>
  );
}

interface SideProps {
  row: TreeRow;
  side: "before" | "after";
  whole: boolean;
  open: boolean;
  onToggle(): void;
}

function Side({ row, side, whole, open, onToggle }: SideProps) {
  const own = row[side];
  const other = row[side === "before" ? "after" : "before"];
  if (!own) return <td class="absent" />;
  const Differing = side === "before" ? "del" : "ins";
  const marked = (text: string, alike: boolean) =>
    alike || row.status !== "changed" ? visible(text) : <Differing>{visible(text)}</Differing>;
  // The list of changes has its diff.
  const isLong = (own.name === "body" || own.name === "query") && own.value.trimEnd().includes("\n");
  const name = marked(own.name, own.name === other?.name);
  return (
    <td class={side}>
      <div class={row.depth > 0 ? "field nested" : "field"} style={{ "--_delta-depth": row.depth }}>
        {row.hasChildren ? (
          <button type="button" class="fold field-name" aria-expanded={open} onClick={onToggle}>
            {name}
          </button>
        ) : (
          <span class="field-name">{name}</span>
        )}{" "}
        <span class={`field-value muted${isLong && whole ? " lines" : ""}`}>
          {isLong && !whole ? (
            count(own.value.trimEnd().split("\n").length, "line")
          ) : other && own.value !== other.value ? (
            <DiffSide
              before={row.before?.value ?? ""}
              after={row.after?.value ?? ""}
              sign={side === "before" ? "-" : "+"}
            />
          ) : (
            visible(own.value)
          )}
        </span>
        {own.details.map((detail) => (
          <span key={detail} class="field-note muted">
            {marked(detail, other?.details.includes(detail) ?? false)}
          </span>
        ))}
      </div>
    </td>
  );
}
