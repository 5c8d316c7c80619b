// Small pieces that every section uses.
import { type ComponentChildren, createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import type { Badge, Tone } from "../model/labels.js";
import { visible } from "../model/words.js";

const CIRCLE = "M8 1.5a6.5 6.5 0 1 0 0 13a6.5 6.5 0 0 0 0-13z";

export const SHAPES: Record<Tone, string> = {
  failed: `${CIRCLE}M5.7 5.7l4.6 4.6M10.3 5.7l-4.6 4.6`,
  blocked: `${CIRCLE}M3.5 12.5l9-9`,
  grave: "M5.3 1.5h5.4l3.8 3.8v5.4l-3.8 3.8H5.3l-3.8-3.8V5.3zM8 4.6v4M8 11.2v.1",
  hazard: "M8 1.8l6.7 12H1.3zM8 6.3v3M8 11.6v.1",
  changed: "M2 2h12v12H2zM4.8 8.8c1.6-3.6 4.8 2 6.4-1.6",
  created: "M2 2h12v12H2zM8 5v6M5 8h6",
  quiet: `${CIRCLE}M5.5 8h5`,
  good: `${CIRCLE}M5.2 8.2l2 2l3.6-4.2`,
};

export function Icon({ tone }: { tone: Tone }) {
  return (
    <svg class={`icon ${tone}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={SHAPES[tone]} />
    </svg>
  );
}

export function Pill({ tone, label }: Badge) {
  return (
    <span class={`pill ${tone}`}>
      <Icon tone={tone} />
      {label}
    </span>
  );
}

/** A dotted name, with the table's own part standing out. */
export function TableName({ name }: { name: string }) {
  const cut = name.lastIndexOf(".") + 1;
  return (
    <span class="table-name">
      <span class="qualifier">{visible(name.slice(0, cut))}</span>
      <wbr />
      {visible(name.slice(cut))}
    </span>
  );
}

/** Chooses a table and brings it into view. */
export const OpenTable = createContext<(name: string) => void>(() => {});

export const TABLE_HASH = "#table=";
export const tableHash = (name: string): string => TABLE_HASH + encodeURIComponent(name);

/** Whether the view's address would open the same plan. It would not in a portal, or with a dropped file. */
export const HasAddress = createContext(false);

/** Why the plan in view must not be run, on the page of an apply that has no outcome. */
export const Withdrawal = createContext<string | undefined>(undefined);

/** Where it can be, a link is real, so that it can be copied or opened in a new tab. A plain click stays in the view. */
export function useLinks() {
  const open = useContext(OpenTable);
  const hasAddress = useContext(HasAddress);
  return (name: string) => ({
    href: hasAddress ? tableHash(name) : undefined,
    ...(!hasAddress && { role: "link" as const, tabindex: 0 }),
    onKeyDown(event: KeyboardEvent) {
      if (!hasAddress && event.key === "Enter") open(name);
    },
    onClick(event: MouseEvent) {
      if (hasAddress && (event.ctrlKey || event.metaKey || event.shiftKey)) return;
      event.preventDefault();
      open(name);
    },
  });
}

export function TableLink({ name }: { name: string }) {
  return (
    <a {...useLinks()(name)}>
      <TableName name={name} />
    </a>
  );
}

/** A name such as a rule's, which may break only between the words that it is made of. */
export function Wrappable({ text }: { text: string }) {
  const words = visible(text).split(/(?<=[a-z])(?=[A-Z])|(?<=[_.])/);
  return <span>{words.flatMap((word, place) => (place === 0 ? word : [<wbr key={place} />, word]))}</span>;
}

const MOST_SUBJECTS = 8;

export function Subjects({ names }: { names: string[] }) {
  if (names.length === 0) return null;
  const more = names.length - MOST_SUBJECTS;
  return (
    <code>
      {visible(names.slice(0, MOST_SUBJECTS).join(", "))}
      {more > 0 && ` and ${more} more`}
    </code>
  );
}

/** The name of the plan's target, for the commands that are suggested. */
export const TargetName = createContext<string | undefined>(undefined);

interface FewProps<Item> {
  items: readonly Item[];
  most: number;
  class: string;
  children(item: Item): ComponentChildren;
}

/** A list that shows its first few items, and the rest on request. */
export function Few<Item>({ items, most, class: className, children }: FewProps<Item>) {
  const [all, setAll] = useState(false);
  // Hiding one item behind a button of the same height saves nothing.
  const long = items.length > most + 1;
  return (
    <>
      <ul class={className}>
        {(long && !all ? items.slice(0, most) : items).map((item, place) => (
          <li key={place}>{children(item)}</li>
        ))}
      </ul>
      {long && (
        <button type="button" class="more" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? "Show fewer" : `Show ${(items.length - most).toLocaleString("en")} more`}
        </button>
      )}
    </>
  );
}

interface ChoiceProps<Option> {
  label: string;
  options: readonly Option[];
  chosen: Option;
  onChoose(option: NoInfer<Option>): void;
}

export function Choice<Option extends string>({ label, options, chosen, onChoose }: ChoiceProps<Option>) {
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map((option) => (
        <button type="button" key={option} aria-pressed={option === chosen} onClick={() => onChoose(option)}>
          {option}
        </button>
      ))}
    </fieldset>
  );
}

export function Section(props: { title: string; tools?: ComponentChildren; children?: ComponentChildren }) {
  return (
    <section class="section">
      <div class="section-head bar">
        <h4>{props.title}</h4>
        <div class="tools">{props.tools}</div>
      </div>
      {props.children}
    </section>
  );
}

export function Notice({
  tone,
  alert,
  children,
}: {
  tone: Tone;
  alert?: boolean;
  children: ComponentChildren;
}) {
  return (
    <div class={`notice ${tone}`} role={alert ? "alert" : undefined}>
      <Icon tone={tone} />
      <div>{children}</div>
    </div>
  );
}

/** For a box that scrolls sideways, which a keyboard can do only if the box takes the focus. */
export const scrollable = (label: string) => ({ tabIndex: 0, role: "group", "aria-label": label }) as const;
