// The foreign keys around one table, laid out for drawing.
import { Graph, layout } from "@dagrejs/dagre";
import type { TableReport } from "../../wasm/report-document.js";
import { groupBy } from "./findings.js";
import { isBlock } from "./labels.js";
import { childrenOf, type Key, keysOf, member, type PlanIndex, parentsOf, reach } from "./plan-index.js";

export const NODE = { width: 180, height: 48 };
/** More than this is no longer a picture that anyone can read. */
const MOST_NODES = 16;
const LETTER_WIDTH = 6.8;

interface Point {
  x: number;
  y: number;
}

export interface KeyEdge {
  child: string;
  parent: string;
  /** `observed`: the catalog has the key, and no declaration does. */
  kind: "sound" | "blocks" | "fails" | "observed";
  label: string;
}

export interface KeyGraph {
  width: number;
  height: number;
  nodes: (Point & { name: string })[];
  edges: (KeyEdge & Point & { points: Point[] })[];
  /** Neighbours that did not fit. */
  omitted: string[];
}

function keyFailures(table: TableReport | undefined, parent: string) {
  return table?.failures.filter((failure) => "references" in failure && failure.references === parent) ?? [];
}

function edgeOf(index: PlanIndex, keys: Key[], child: string, parent: string): KeyEdge {
  const failures = keyFailures(index.reported.get(child), parent);
  if (failures.some(isBlock)) return { child, parent, kind: "blocks", label: "blocked by" };
  if (failures.length > 0) return { child, parent, kind: "fails", label: "bad key" };
  const declared = parentsOf(index, child).includes(parent);
  const columns = [...new Set(keys.flatMap((key) => key.columns))].join(", ");
  return { child, parent, kind: declared ? "sound" : "observed", label: shorten(columns, 16) };
}

export function shorten(text: string, most: number): string {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

/** The table's parents and children, and each chain of blocking that runs through it. */
export function keyGraph(index: PlanIndex, name: string): KeyGraph {
  const blocks = (parent: string, child: string) =>
    keyFailures(index.reported.get(child), parent).some(isBlock);
  const needsALook = (other: string) => index.reported.get(other)?.state !== "unchanged";
  const observed = index.observed.get(name);
  const observedKeys: Key[] = [
    ...(observed ? keysOf(observed) : []),
    ...((observed && member(observed, "referenced_by")) ?? []).map((key) => ({
      child: key.table.toLowerCase(),
      parent: name,
      columns: [],
    })),
  ];
  const around = [
    ...new Set([
      ...reach([name], (child) => parentsOf(index, child).filter((parent) => blocks(parent, child))),
      ...parentsOf(index, name),
      ...reach([name], (parent) => childrenOf(index, parent).filter((child) => blocks(parent, child))),
      ...childrenOf(index, name).filter(needsALook),
      ...childrenOf(index, name),
      ...observedKeys.flatMap((key) => [key.child, key.parent]),
    ]),
  ];
  const drawn = new Set(around.slice(0, MOST_NODES));
  const keys = [...[...drawn].flatMap((child) => index.keysFrom.get(child) ?? []), ...observedKeys].filter(
    ({ child, parent }) =>
      drawn.has(child) && drawn.has(parent) && (child === name || parent === name || blocks(parent, child)),
  );
  const edges = [...groupBy(keys, (key) => key.child)].flatMap(([child, own]) =>
    [...groupBy(own, (key) => key.parent)].map(([parent, pair]) => edgeOf(index, pair, child, parent)),
  );
  return { ...place([...drawn], edges), omitted: around.slice(MOST_NODES) };
}

function place(names: string[], edges: KeyEdge[]): Omit<KeyGraph, "omitted"> {
  const graph = new Graph();
  graph.setGraph({ rankdir: "RL", nodesep: 12, ranksep: 44, marginx: 6, marginy: 6 });
  for (const name of names) graph.setNode(name, { ...NODE });
  for (const { child, parent, label } of edges) {
    graph.setEdge(child, parent, { width: label.length * LETTER_WIDTH, height: 16, labelpos: "c" });
  }
  layout(graph);
  return {
    width: graph.graph().width,
    height: graph.graph().height,
    nodes: names.map((name) => ({ name, x: graph.node(name).x, y: graph.node(name).y })),
    edges: edges.map((edge) => {
      const { points, x, y } = graph.edge(edge.child, edge.parent);
      return { ...edge, points, x: x ?? points[1].x, y: y ?? points[1].y };
    }),
  };
}
