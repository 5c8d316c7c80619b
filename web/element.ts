import { h, render } from "preact";
import { setWasmSource } from "../wasm/boundary/core.js";
import type { SavedPlan } from "../wasm/boundary/documents.js";
import type { RunReport } from "../wasm/boundary/report-document.js";
import { endingOf, fetchPlan, reactProperty, wrongValue } from "./element-inputs.js";
import type { DeltaPlanReviewEventMap, Emit, TableSelectDetail } from "./model/events.js";
import { same } from "./model/same.js";
import { styleSheet } from "./styles/index.js";
import { App } from "./view/app.js";
import { Stopped } from "./view/stopped.js";

// A server that renders a portal imports this module too, and has no DOM.
const Base = globalThis.HTMLElement ?? (class {} as typeof HTMLElement);
const PROPERTIES = ["wasmUrl", "plan", "report", "error", "src", "table", "theme"] as const;

let sheet: CSSStyleSheet | undefined;
let wasmUrl: string | undefined;

/** What the host says became of a plan. */
interface Outcome {
  report?: RunReport | undefined;
  failure?: ({ error: unknown } & ReturnType<typeof endingOf>) | undefined;
}

type Listeners = {
  [Name in keyof DeltaPlanReviewEventMap as `on${Name}`]?:
    | ((event: DeltaPlanReviewEventMap[Name]) => void)
    | undefined;
};

type Listening<Options> = <Name extends keyof DeltaPlanReviewEventMap>(
  type: Name,
  listener: (event: DeltaPlanReviewEventMap[Name]) => void,
  options?: boolean | Options,
) => void;

/** What `<delta-plan-review>` takes in JSX. */
export interface DeltaPlanReviewProps extends Listeners {
  plan?: SavedPlan | undefined;
  report?: RunReport | undefined;
  error?: unknown;
  src?: string | undefined;
  table?: string | undefined;
  theme?: "auto" | "light" | "dark" | undefined;
  "wasm-url"?: string | undefined;
}

/** `<delta-plan-review>`: the review page's view, in a shadow root. */
export class DeltaPlanReview extends Base {
  static readonly observedAttributes = ["src", "table", "wasm-url", "plan", "report", "error"];

  declare addEventListener: Listening<AddEventListenerOptions> & HTMLElement["addEventListener"];
  declare removeEventListener: Listening<EventListenerOptions> & HTMLElement["removeEventListener"];

  readonly #root = this.attachShadow({ mode: "open" });
  #plan: SavedPlan | undefined;
  #outcome: Outcome = {};
  /** The part of it that was set since the last plan and the last drawing, and so may be the next plan's. */
  #newOutcome: Outcome = {};
  /** Set while `src`, and not `plan`, says what is shown. */
  #fetched: { stop: AbortController; plan?: SavedPlan; error?: string } | undefined;
  #readersTable: string | undefined;
  #errorTold = false;
  #scheduled = false;

  /** The saved plan to show. Assign a new object to change it. Another plan clears `report` and `error`. */
  get plan(): SavedPlan | undefined {
    return this.#fetched ? this.#fetched.plan : this.#plan;
  }
  set plan(plan: SavedPlan | undefined) {
    plan ??= undefined;
    const changesView = this.#fetched ? plan !== undefined : plan !== this.#plan;
    if (changesView && !same(plan, this.plan)) this.#leavePlan();
    this.#plan = plan;
    if (changesView) this.#showFrom(plan === undefined ? this.src : undefined);
  }

  /** Optional: the JSON report of the plan, or of the run that applied it. It is checked against the plan. */
  get report(): RunReport | undefined {
    return this.#outcome.report;
  }
  set report(report: RunReport | undefined) {
    report ??= undefined;
    const isNew = report !== this.report;
    if (isNew) this.#errorTold = false;
    this.#take({ report, ...(isNew && report && { failure: undefined }) });
  }

  /** What `engine.apply` rejected with, or its `{ name, message, report }`. It is shown until there is a new `report`. */
  get error(): unknown {
    return this.#outcome.failure?.error;
  }
  set error(error: unknown) {
    this.#take({ failure: error ? { error, ...endingOf(error) } : undefined });
  }

  /** The URL of a saved plan to fetch. */
  get src(): string | undefined {
    return this.getAttribute("src") ?? undefined;
  }
  set src(url: string | undefined) {
    this.#reflect("src", url);
  }

  /** The chosen table's full name. Without one, the table that most needs a look is shown. */
  get table(): string | undefined {
    return this.getAttribute("table") ?? undefined;
  }
  set table(name: string | undefined) {
    this.#reflect("table", name);
  }

  /** `auto` follows the reader's system. */
  get theme(): "auto" | "light" | "dark" {
    const theme = this.getAttribute("theme");
    return theme === "light" || theme === "dark" ? theme : "auto";
  }
  set theme(theme: "auto" | "light" | "dark") {
    this.#reflect("theme", theme);
  }

  /** Where `core.wasm` is served. All elements of a page share one core. */
  get wasmUrl(): string | undefined {
    return this.getAttribute("wasm-url") ?? undefined;
  }
  set wasmUrl(url: string | undefined) {
    this.#reflect("wasm-url", url);
  }

  connectedCallback(): void {
    sheet ??= styleSheet();
    this.#root.adoptedStyleSheets = [sheet];
    // A property that was set before the element was defined hides its accessor.
    for (const name of PROPERTIES.filter((property) => Object.hasOwn(this, property))) {
      const value = this[name];
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    this.#update();
  }

  disconnectedCallback(): void {
    this.#update();
  }

  attributeChangedCallback(name: string, before: string | null, value: string | null): void {
    if (name === "plan" || name === "report" || name === "error") {
      // React records its props only after it has set the attributes.
      queueMicrotask(() => Reflect.set(this, name, reactProperty(this, name) ?? value));
      return;
    }
    if (value === before) return;
    if (name === "src" && (value || this.#fetched)) {
      this.#leavePlan();
      this.#showFrom(value);
    }
    if (name === "wasm-url") this.#loadCoreFrom(value);
    this.#update();
  }

  #take(part: Outcome): void {
    Object.assign(this.#outcome, part);
    Object.assign(this.#newOutcome, part);
    this.#update();
  }

  #leavePlan(): void {
    if (this.plan || this.#fetched) this.#outcome = this.#newOutcome;
    this.#newOutcome = {};
  }

  #reflect(attribute: string, value: string | undefined): void {
    if (value) this.setAttribute(attribute, value);
    else this.removeAttribute(attribute);
  }

  #loadCoreFrom(url: string | null): void {
    if (url && url !== wasmUrl) {
      wasmUrl = url;
      setWasmSource(url);
    }
    // Drawn afresh, in case the plan could not be checked for want of the core.
    render(null, this.#root);
    this.#errorTold = false;
  }

  /** Turns to the plan at the URL, or without one to the property's. */
  async #showFrom(url: string | null | undefined): Promise<void> {
    this.#fetched?.stop.abort();
    this.#fetched = url ? { stop: new AbortController() } : undefined;
    // The reader chose a table of the last plan. One that the host named stays.
    if (this.#readersTable && this.table === this.#readersTable) this.table = undefined;
    this.#readersTable = undefined;
    this.#errorTold = false;
    this.#update();
    if (!url || !this.#fetched) return;
    Object.assign(this.#fetched, await fetchPlan(url, this.#fetched.stop.signal));
    this.#update();
  }

  readonly #emit: Emit = (name, detail) => {
    if (name === "tableselect") {
      this.#readersTable = (detail as TableSelectDetail).table;
      this.table = this.#readersTable;
    }
    if (name === "planerror") {
      if (this.#errorTold) return;
      this.#errorTold = true;
    }
    this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
  };

  /** Draws once for properties that are set together, so that a plan never meets another plan's report. */
  #update(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    queueMicrotask(() => {
      this.#scheduled = false;
      this.#newOutcome = {};
      const { plan, table } = this;
      const { report, stop } = this.#outcome.failure ?? { report: this.report, stop: undefined };
      const error = this.#fetched?.error ?? wrongValue(plan, report);
      const loading = this.#fetched !== undefined && !plan && !error;
      const app = h(App, { plan, report, table, loading, error, emit: this.#emit });
      const view = stop ? h(Stopped, { stop, children: plan && app }) : app;
      render(this.isConnected ? view : null, this.#root);
      if (error) this.#emit("planerror", { message: error });
    });
  }
}
