// How the page carries its data: gzip, then base64, which no HTML parser can mistake for markup.
// The command line reaches web/ only through this file.
import type { SavedPlan } from "../../wasm/boundary/documents.js";
import { groupBy } from "../../wasm/boundary/groups.js";
import { nameOf } from "../../wasm/declarations/mapping.js";

/** Why a command that was to write a page has no report for it. */
export interface Stop {
  /** An apply that was `refused` ran nothing. One that `broke off` may have. */
  kind: "no plan" | "not begun" | "refused" | "broke off";
  message: string;
  at: string;
}

/** The ids of the page's data blocks. */
export const BLOCKS = {
  plan: "delta-plan",
  report: "delta-report",
  stop: "delta-stop",
  wasm: "delta-wasm",
} as const;

export function unpack(text: string): Response {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

const LISTS = { declarations: "tables", base: "tables", snapshot: "tables", written: "files" } as const;

type Document = keyof typeof LISTS;
type Item = Parameters<typeof nameOf>[0] & { tables: string[] };
type Copy = [document: Document, place: number, item: Item];
type Interleaved = SavedPlan & { copies: Copy[] };

const listOf = (plan: SavedPlan, document: Document): Item[] => Object(plan[document])[LISTS[document]];

/**
 * A plan holds each table up to four times: written, declared, at the base, and observed. Gzip only finds a repeat
 * within 32 KB, so the page stores the copies next to each other, which nearly halves a large page.
 */
export function interleave(plan: SavedPlan): Interleaved {
  const held = (Object.keys(LISTS) as Document[]).filter((document) => listOf(plan, document));
  const emptied = held.map((document) => [document, { ...plan[document], [LISTS[document]]: [] }]);
  const copies = held.flatMap((document) =>
    listOf(plan, document).map((item, place): Copy => [document, place, item]),
  );
  const tableOf = ([document, , item]: Copy) => (document === "written" ? item.tables[0] : nameOf(item));
  return { ...plan, ...Object.fromEntries(emptied), copies: [...groupBy(copies, tableOf).values()].flat() };
}

/** Takes over its argument's lists. */
export function restore({ copies, ...plan }: Interleaved): SavedPlan {
  for (const [document, place, item] of copies) listOf(plan, document)[place] = item;
  return plan;
}
