// Makes a patch in a YAML or JSON text, and leaves every other character as it is.
import { HINTS } from "../../core/documents/words.js";
import { escapeUnsafe } from "../boundary/unsafe-characters.js";
import { isMapping, spelling } from "./mapping.js";
import type { Layout, Outline, Part, Span } from "./outline.js";
import type { Format } from "./parse.js";
import { isSame, type Patch } from "./patch.js";
import { type Edited, Splices } from "./splices.js";
import { yamlOf } from "./write-yaml.js";

export function editText(layout: Layout, format: Format, patch: Patch): Edited {
  const splices = new Splices(layout);
  new Editor(layout, format, splices).edit(layout.root, patch);
  return splices.result();
}

const QUOTES = { "'": "QUOTE_SINGLE", '"': "QUOTE_DOUBLE" } as const;

/** The comments of the hints that move to a table's history. */
interface Carried {
  to: Patch;
  comments: string[];
  inHint?: boolean;
}

class Editor {
  /** Where a new value in brackets ends, which is ahead of the comments that the old one held. */
  readonly #ends = new Map<Part, number>();

  constructor(
    private readonly layout: Layout,
    private readonly format: Format,
    private readonly text: Splices,
  ) {}

  edit(holder: Outline, patch: Patch, outer?: Carried): void {
    const { parts, style } = holder;
    const history = patch.inner.get("history");
    const isHistory = ({ step }: Part) => step === "history";
    const hasRoom = (parts.find(isHistory)?.value ?? holder).style === "block";
    const carried: Carried | undefined =
      history?.inserts.size && hasRoom ? { to: history, comments: [] } : outer;
    const within = ({ step }: Part) =>
      carried && spelling(HINTS, String(step)) ? { ...carried, inHint: true } : carried;
    const isKept = ({ step }: Part) => patch.keeps(step);
    const kept = parts.filter(isKept);
    const editPart = (part: Part) => {
      const inner = patch.inner.get(part.step);
      if (!inner || isSame(inner.before, inner.after)) return;
      if (this.#fitsInside(part.value, inner)) this.edit(part.value, inner, within(part));
      else this.#replace(holder, part, inner.after);
    };
    for (const part of kept) if (!isHistory(part)) editPart(part);

    const gone = parts.flatMap((part, at) => {
      const comma = this.#commaAfter(holder, at);
      if (isKept(part)) {
        const becomesLast = part === kept.at(-1) && !this.#commaAfter(holder, parts.length - 1);
        return becomesLast && comma ? [{ ...comma, part }] : [];
      }
      const end =
        style === "block" ? this.text.tail(part.value.end, this.text.indent(part.start)) : part.value.end;
      return [{ start: part.start, end, part }, ...(comma ? [{ ...comma, part }] : [])];
    });
    let from: number | undefined;
    for (const [at, { start, end, part }] of gone.entries()) {
      from ??= start;
      // In brackets, neighbours go as one, with the space between them.
      const next = gone[at + 1];
      if (style === "flow" && next && this.layout.text.slice(end, next.start).trim() === "") continue;
      const moving = within(part)?.inHint && !isKept(part) ? carried?.comments : undefined;
      this.text.erase(from, end, this.text.indent(part.start), moving);
      from = undefined;
    }
    // History is last, so that its new entry gets the comments of the hints that move there.
    kept.filter(isHistory).forEach(editPart);

    const first = kept[0] ?? (parts[0] as Part);
    const added = new Map<Part | undefined, string[]>();
    const add = (after: Part | undefined, texts: string[]) =>
      added.set(after, [...(added.get(after) ?? []), ...texts]);
    const comments = (list: Patch) => (carried?.to === list ? carried.comments.splice(0) : []);
    for (const [key, inner] of patch.inner) {
      if (inner.before !== undefined || inner.after === undefined) continue;
      const value =
        inner === carried?.to
          ? this.#history(first, inner.after as unknown[], comments(inner))
          : ` ${this.#value(holder, first, inner.after)}`;
      add(kept.at(-1), [`${this.#inline(key)}:${value}`]);
    }
    for (const [index, items] of [...patch.inserts].sort(([a], [b]) => a - b)) {
      const previous = kept.findLast(({ step }) => Number(step) < index);
      add(previous, [
        ...comments(patch),
        ...items.map((item) => this.#item(holder, previous ?? first, item)),
      ]);
    }
    for (const [previous, texts] of added) {
      if (previous) this.#addAfter(holder, previous, texts, previous === kept.at(-1));
      else this.#addBefore(holder, first, texts, kept.length > 0);
    }
  }

  /** Whether the changes can go between the parts of a list or mapping, or on the lines that they had. */
  #fitsInside({ parts }: Outline, patch: Patch): boolean {
    const [first] = parts;
    if (!first || !patch.keepsHolder) return false;
    return this.text.startsLine(first.start) || parts.some(({ step }) => patch.keeps(step));
  }

  #commaAfter({ style, parts, end }: Outline, index: number): Span | undefined {
    const from = (parts[index] as Part).value.end;
    const found =
      style === "flow" ? this.layout.code.slice(from, parts[index + 1]?.start ?? end).indexOf(",") : -1;
    return found < 0 ? undefined : { start: from + found, end: from + found + 1 };
  }

  #replace(holder: Outline, part: Part, after: unknown): void {
    const { text } = this;
    const { start, end, style } = part.value;
    const isInPlace = style !== "block" && start < end;
    const from = isInPlace ? start : part.keyEnd;
    const indent = text.indent(part.start);
    // Up to the first line's comment, so that the one after `>-` or `[` stays beside the key.
    const holdsComment = text.commentsIn(from, style === "block" ? text.lineEnd(end) : end).length > 0;
    const to = holdsComment ? from + this.layout.code.slice(from, text.lineEnd(from)).trimEnd().length : end;
    const quoted = QUOTES[this.layout.text[start] as keyof typeof QUOTES];
    // A block of text would take in the comments below it.
    const isCrowded = text.commentsIn(text.lineEnd(to), text.tail(end, indent)).length > 0;
    const value = isCrowded ? this.#inline(after, quoted) : this.#value(holder, part, after, quoted);
    const [head, ...lines] = value.split(/(?=\n)/);
    text.put(from, to, isInPlace ? head : `${typeof part.step === "number" ? "" : ":"} ${head}`);
    text.put(text.lineEnd(to), text.lineEnd(to), lines.join(""));
    if (holder.style === "flow") this.#ends.set(part, to);
    if (to < end) text.erase(to, end, `${indent}  `);
  }

  #addBefore({ style }: Outline, { start }: Part, texts: string[], isFollowed: boolean): void {
    const { text } = this;
    const newLine = `\n${text.indent(start)}`;
    const comma = style === "flow" ? "," : "";
    if (text.startsLine(start) && text.lineStart(start) > 0) {
      const at = text.head(start);
      text.put(at, at, newLine + texts.join(comma + newLine) + (isFollowed ? comma : ""));
    } else {
      text.put(start, start, [...texts, ""].join(comma ? ", " : newLine));
    }
  }

  #addAfter(holder: Outline, previous: Part, texts: string[], isLast: boolean): void {
    const { text } = this;
    const end = this.#ends.get(previous) ?? previous.value.end;
    const indent = text.indent(previous.start);
    const rest = text.code(end, text.lineEnd(end));
    const isFlow = holder.style === "flow";
    const hasComment = text.commentsIn(end, text.lineEnd(end)).length > 0;
    if (isFlow && !(/^,?$/.test(rest) && (hasComment || text.startsLine(previous.start)))) {
      text.put(end, end, `, ${texts.join(", ")}`);
      return;
    }
    // The new lines go below the comment of the one before them.
    const staysOpen = rest === "," && (!isLast || this.#commaAfter(holder, holder.parts.length - 1));
    if (isFlow && !staysOpen) text.put(end, end, ",");
    const at = text.tail(end, indent);
    text.put(
      at,
      at,
      texts.map((each) => `\n${indent}${each}`).join(isFlow ? "," : "") + (staysOpen ? "," : ""),
    );
  }

  /** A table's first entries, on lines of their own. */
  #history(beside: Part, entries: unknown[], comments: string[]): string {
    const newLine = `\n${this.text.indent(beside.start)}  `;
    return newLine + [...comments, ...entries.map((entry) => this.#blockItem(entry, newLine))].join(newLine);
  }

  /** In the style of the item beside it. */
  #item(holder: Outline, sibling: Part, item: unknown): string {
    if (holder.style === "flow") return this.#inline(item);
    const newLine = `\n${this.text.indent(sibling.start)}`;
    return sibling.value.style === "block" ? this.#blockItem(item, newLine) : `- ${this.#inline(item)}`;
  }

  #blockItem(item: unknown, newLine: string): string {
    if (!isMapping(item) || isSame(item, {})) return `- ${this.#inline(item)}`;
    const lines = Object.entries(item).map(([key, value]) =>
      Array.isArray(value) && value.length > 1 && value.every(isMapping)
        ? [`${this.#inline(key)}:`, ...value.map((each) => this.#inline(each))].join(`${newLine}    - `)
        : `${this.#inline(key)}: ${this.#inline(value)}`,
    );
    return `- ${lines.join(`${newLine}  `)}`;
  }

  /** Text of several lines, such as a query, stays readable where YAML allows that. */
  #value(holder: Outline, beside: Part, value: unknown, quoted?: Parameters<typeof yamlOf>[1]): string {
    if (
      holder.style !== "block" ||
      typeof value !== "string" ||
      (value.includes("\n") ? !/\S\n+\s*\S.*(?<!\n\n)$/s.test(value) : quoted)
    )
      return this.#inline(value, quoted);
    return yamlOf({ k: value })
      .slice("k: ".length, -1)
      .replace(/\n(?!\n)/g, `\n${this.text.indent(beside.start)}`);
  }

  #inline(value: unknown, quoted?: Parameters<typeof yamlOf>[1]): string {
    if (Array.isArray(value)) return `[${value.map((item) => this.#inline(item)).join(", ")}]`;
    if (isMapping(value)) {
      const entries = Object.entries(value).map(
        ([key, inner]) => `${this.#inline(key)}: ${this.#inline(inner)}`,
      );
      return entries.length === 0 ? "{}" : `{ ${entries.join(", ")} }`;
    }
    if (this.format === "json" || typeof value !== "string" || value.includes("\n"))
      return escapeUnsafe(JSON.stringify(value));
    return yamlOf([value], quoted).slice(1, -2);
  }
}
