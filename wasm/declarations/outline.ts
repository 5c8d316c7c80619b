// Where each value and comment of a YAML or JSON text starts and ends.
import { type Node, parseTree, visit } from "jsonc-parser/lib/esm/main.js";
import { CST, isAlias, isMap, isScalar, Lexer, type ParsedNode } from "yaml";
import type { Path } from "./marks.js";
import type { Format } from "./parse.js";
import { isPlain } from "./parse-yaml.js";
import { type YamlNodes, yamlNodes } from "./yaml-nodes.js";

export interface Outline {
  /** `flow` is in brackets, and `block` is indented. */
  style: "scalar" | "flow" | "block";
  start: number;
  end: number;
  parts: Part[];
  /** An alias, or an anchor that one uses. */
  shared?: boolean;
}

/** An item of a list, from its dash, or an entry of a mapping, from its key. */
export interface Part {
  step: string | number;
  start: number;
  keyEnd: number;
  value: Outline;
}

export interface Span {
  start: number;
  end: number;
}

export interface Layout {
  /** What the offsets refer to. It has the source's lines. */
  text: string;
  /** The text with spaces for its comments. */
  code: string;
  comments: Span[];
  /** The documents are its parts. */
  root: Outline;
}

export function outlineOf(source: string, format: Format): Layout {
  const nodes = format === "yaml" ? yamlNodes(source) : undefined;
  const text = nodes?.text ?? source;
  const comments = commentsOf(text, format);
  const code =
    comments
      .map(
        ({ start, end }, at) =>
          text.slice(comments[at - 1]?.end ?? 0, start) + text.slice(start, end).replace(/[^\r\n]/g, " "),
      )
      .join("") + text.slice(comments.at(-1)?.end ?? 0);
  const documents = nodes ? ofYaml({ ...nodes, text: code }) : [ofJson(parseTree(source) as Node)];
  const parts = documents.map((value, step) => ({ step, start: value.start, keyEnd: value.start, value }));
  return { text, code, comments, root: { style: "block", start: 0, end: text.length, parts } };
}

export function commentsOf(text: string, format: Format): Span[] {
  const comments: Span[] = [];
  const onComment = (start: number, length: number) => void comments.push({ start, end: start + length });
  if (format === "json") visit(text, { onComment });
  let [offset, previous] = [0, ""];
  for (const lexeme of format === "yaml" ? new Lexer().lex(text) : []) {
    if (previous !== CST.SCALAR && CST.tokenType(lexeme) === "comment") onComment(offset, lexeme.length);
    if (lexeme !== CST.DOCUMENT && lexeme !== CST.FLOW_END && lexeme !== CST.SCALAR) offset += lexeme.length;
    previous = lexeme;
  }
  return comments;
}

function ofJson({ offset, length, children }: Node): Outline {
  const parts = (children ?? []).map((child, index) => {
    const [key, value = child] = child.type === "property" ? (child.children ?? []) : [];
    const keyEnd = child.offset + (key?.length ?? 0);
    return { step: key?.value ?? index, start: child.offset, keyEnd, value: ofJson(value) };
  });
  return { style: children ? "flow" : "scalar", start: offset, end: offset + length, parts };
}

function ofYaml({ text, roots, itemsOf }: YamlNodes): Outline[] {
  function outline(node: ParsedNode | null, keyEnd = 0): Outline {
    if (!node || node.range[1] === node.range[0]) {
      const end = keyEnd + (/^ *:/.exec(text.slice(keyEnd, keyEnd + 80))?.[0].length ?? 0);
      return { style: "scalar", start: end, end, parts: [] };
    }
    const [start] = node.range;
    const shared = isAlias(node) || (node.anchor !== undefined && text.includes(`*${node.anchor}`));
    if (isAlias(node) || isScalar(node)) {
      const end = start + text.slice(start, node.range[1]).trimEnd().length;
      return { style: "scalar", start, end, parts: [], shared };
    }

    const parts: Part[] = [];
    if (isMap(node)) {
      let open: Outline | undefined;
      for (const { key, value } of node.items) {
        // The reader has joined `decimal(12` and `2)`.
        if (open && value === null) {
          open.end = key.range[1];
          continue;
        }
        const [from, keyEnd] = key.range;
        const inner = outline(value, keyEnd);
        parts.push({ step: isScalar(key) ? key.source : "", start: from, keyEnd, value: inner });
        open = node.flow && isPlain(value) ? inner : undefined;
      }
    } else {
      for (const [step, item] of itemsOf(node).entries()) {
        const value = outline(item, item.range[0]);
        const from = node.flow ? value.start : text.lastIndexOf("-", value.start - 1);
        parts.push({ step, start: from, keyEnd: from + 1, value });
      }
    }
    const end = node.flow ? node.range[1] : (parts.at(-1)?.value.end ?? start);
    return { style: node.flow ? "flow" : "block", start, end, parts, shared };
  }

  return roots.map((root) => outline(root));
}

const holdsShared = ({ shared, parts }: Outline): boolean =>
  shared || parts.some(({ value }) => holdsShared(value));

/** Whether a change at the path would reach other places through an anchor. `exists` says that the path has a value. */
export function isShared(outline: Outline, [step, ...rest]: Path, exists: (path: Path) => boolean): boolean {
  if (step === undefined || outline.shared) return holdsShared(outline);
  const part = (
    typeof step === "number" ? outline.parts[step] : outline.parts.find((each) => each.step === step)
  )?.value;
  // A key that has a value and is not written here comes from `<<`.
  return part ? isShared(part, rest, (below) => exists([step, ...below])) : exists([step]);
}
