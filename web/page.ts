// The script of the one-file review page. It draws into the document, where the element uses a shadow root.
import { h, render } from "preact";
import { setWasmSource } from "../wasm/boundary/core.js";
import { messageOf } from "../wasm/boundary/errors.js";
import type { Emit, TableSelectDetail } from "./model/events.js";
import { BLOCKS, restore, unpack } from "./model/packing.js";
import { styleSheet } from "./styles/index.js";
import pageStyles from "./styles/page.css";
import { Page, type PageProps } from "./view/page.js";
import { TABLE_HASH, tableHash } from "./view/parts.js";
import { revealTable } from "./view/review.js";

function block(id: string): Response | undefined {
  const text = document.getElementById(id)?.textContent;
  return text ? unpack(text) : undefined;
}

function linkedTable(): string | undefined {
  if (!location.hash.startsWith(TABLE_HASH)) return undefined;
  return new URLSearchParams(location.hash.slice(1)).get("table") ?? undefined;
}

const emit: Emit = (name, detail) => {
  // A dropped plan has no address.
  if (name !== "tableselect" || !state.plan) return;
  const { table } = detail as TableSelectDetail;
  // One history entry for all tables, so that Back always leads to the verdict.
  if (linkedTable()) location.replace(new URL(tableHash(table), location.href));
  else location.hash = tableHash(table);
  show({ table });
};

const main = document.querySelector("main") ?? document.body;
let state: PageProps = { emit };

function show(change: Partial<PageProps>): void {
  state = { ...state, ...change };
  render(h(Page, state), main);
}

function followLink(): void {
  const table = linkedTable();
  if (table === state.table) return;
  show({ table });
  if (table) revealTable(main);
}

function focusSearch(event: KeyboardEvent): void {
  const typing = event.target instanceof Element && event.target.matches("input, textarea");
  if (event.key !== "/" || typing || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  main.querySelector<HTMLElement>("input[type=search]")?.focus();
}

async function start(): Promise<void> {
  document.adoptedStyleSheets = [styleSheet(pageStyles)];
  main.replaceChildren();
  setWasmSource(async () => (await block(BLOCKS.wasm)?.arrayBuffer()) ?? new ArrayBuffer(0));
  try {
    const [plan, report, stop] = await Promise.all([
      block(BLOCKS.plan)?.json().then(restore),
      block(BLOCKS.report)?.json(),
      block(BLOCKS.stop)?.json(),
    ]);
    show({ plan, report, stop });
  } catch (error) {
    show({ error: `The file is damaged (${messageOf(error)}). Download it again, or make a new plan.` });
  }
  followLink();
  addEventListener("hashchange", followLink);
  addEventListener("keydown", focusSearch);
  addEventListener("drop", (event) => show({ dropped: event.dataTransfer?.files[0]?.name }));
  // A dropped file would otherwise replace the page.
  for (const name of ["dragover", "drop"] as const) {
    addEventListener(name, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  }
}

start();
