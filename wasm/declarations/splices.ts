// Changes to a text by offset, none of which takes a comment with it.
import type { Layout, Span } from "./outline.js";

export interface Edited {
  text: string;
  /** Here and there, how many lines the old text and the new have before the same unchanged place. */
  seams: [number, number][];
}

const CHANGES_TO_A_SEAM = 100;

export class Splices {
  readonly #splices: (Span & { text: string })[] = [];

  constructor(private readonly layout: Layout) {}

  result(): Edited {
    const source = this.layout.text;
    const newline = /\r?\n/.exec(source)?.[0] ?? "\n";
    // The sort is stable, so what is added inside a value comes before what is added after it.
    this.#splices.sort((a, b) => a.start - b.start || a.end - b.end);
    const linesIn = (text: string) => text.split("\n").length - 1;
    const seams: Edited["seams"] = [];
    let [result, at, changes, oldLine, newLine] = ["", 0, 0, 0, 0];
    for (const { start, end, text } of this.#splices) {
      const kept = source.slice(at, Math.max(at, start));
      const lines = linesIn(kept);
      if (++changes > CHANGES_TO_A_SEAM && lines > 0) {
        seams.push([oldLine + Math.ceil(lines / 2), newLine + Math.ceil(lines / 2)]);
        changes = 0;
      }
      result += kept + text.replaceAll("\n", newline);
      oldLine += linesIn(source.slice(at, Math.max(at, end)));
      newLine += lines + linesIn(text);
      at = Math.max(at, end);
    }
    return { text: result + source.slice(at), seams };
  }

  /** For a stretch that holds no comment. */
  put(start: number, end: number, text = ""): void {
    this.#splices.push({ start, end, text });
  }

  /** A comment stays on its line. If that line has nothing else left, it gets `indent`, or goes to `carried`. */
  erase(start: number, end: number, indent: string, carried?: string[]): void {
    let from = start;
    for (const comment of this.commentsIn(start, this.endsLine(end) ? this.lineEnd(end) : end)) {
      const line = this.lineStart(comment.start);
      const isAlone = this.code(line, start) === "";
      this.#cut(from, Math.min(end, isAlone ? line : comment.start));
      if (isAlone && carried) {
        carried.push(this.layout.text.slice(comment.start, comment.end));
        this.put(this.lineEnd(line - 1), comment.end);
      } else if (isAlone && from <= Math.max(start, line)) {
        this.put(line, comment.start, indent);
      }
      from = comment.end;
    }
    this.#cut(from, end);
  }

  /** Takes out what is written in a stretch, with the space that set it apart. */
  #cut(from: number, to: number): void {
    const { text } = this.layout;
    const written = text.slice(from, to);
    if (written.trim() === "") return;
    const [start, end] = [to - written.trimStart().length, from + written.trimEnd().length];
    const line = this.lineStart(start);
    const [lead, rest] = [text.slice(line, start).trimEnd(), text.slice(end, this.lineEnd(end))];
    if (!lead && !rest.trim() && line > 0) this.put(this.lineEnd(line - 1), end + rest.length);
    else if (!lead && !rest.trim()) this.put(0, text.indexOf("\n", end) + 1 || end);
    else if (this.endsLine(end)) this.put(line + lead.length, end);
    else this.put(start, text[start] === "," ? end : end + rest.search(/\S/));
  }

  /** What is written in a stretch, apart from comments and the space around it. */
  code(start: number, end: number): string {
    return this.layout.code.slice(start, end).trim();
  }

  commentsIn(start: number, end: number): Span[] {
    return this.layout.comments.slice(this.#commentsBefore(start), this.#commentsBefore(end));
  }

  #commentsBefore(offset: number): number {
    const { comments } = this.layout;
    let [low, high] = [0, comments.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((comments[middle] as Span).start < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  lineStart(offset: number): number {
    return offset === 0 ? 0 : this.layout.text.lastIndexOf("\n", offset - 1) + 1;
  }

  lineEnd(offset: number): number {
    const { text } = this.layout;
    const end = text.indexOf("\n", offset);
    return end < 0 ? text.length : end - (text[end - 1] === "\r" ? 1 : 0);
  }

  startsLine(offset: number): boolean {
    return this.code(this.lineStart(offset), offset) === "";
  }

  endsLine(offset: number): boolean {
    return this.code(offset, this.lineEnd(offset)) === "";
  }

  indent(offset: number): string {
    return this.layout.text.slice(this.lineStart(offset), offset).replace(/\S/g, " ");
  }

  /** The end of the line, or of the comments below it that are further in than `indent`, and so belong to it. */
  tail(offset: number, indent: string): number {
    let end = this.lineEnd(offset);
    for (let at = this.#commentsBefore(end); at < this.layout.comments.length; at++) {
      const { start, end: next } = this.layout.comments[at] as Span;
      if (this.code(end, start) || this.indent(start).length <= indent.length) break;
      end = next;
    }
    return end;
  }

  /** The end of the last line before this offset's own and the comments right above that. */
  head(offset: number): number {
    const indent = this.indent(offset).length;
    let line = this.lineStart(offset);
    for (let at = this.#commentsBefore(line) - 1; at >= 0; at--) {
      const { start, end } = this.layout.comments[at] as Span;
      const isAbove = this.lineEnd(end) === this.lineEnd(line - 1) && this.startsLine(start);
      if (!isAbove || this.indent(start).length > indent) break;
      line = this.lineStart(start);
    }
    return this.lineEnd(line - 1);
  }
}
