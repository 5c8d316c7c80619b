import { type Core, loadCore } from "./boundary/core.js";
import type { Declarations, PlanSettings, Short, Snapshot, TableDeclaration } from "./boundary/documents.js";
import { DeclarationError } from "./boundary/errors.js";
import { checkOptions, type OptionTable, ofType } from "./boundary/options.js";
import type { PlanInput } from "./boundary/protocol.js";
import { entriesOf, type RunReport } from "./boundary/report-document.js";
import { documentOf, type Entry, entriesIn, isDocument } from "./declarations/lists.js";
import { lossesAmong } from "./declarations/plain-data.js";
import { Report } from "./report.js";

/** A declarations document, or a list of tables and of such documents, plain or from the builders. */
export type Tables = Written | readonly (TableDeclaration | Short<TableDeclaration> | Declarations)[];
type Written = {
  readonly [List in keyof Declarations]?: List extends "functions" | "tables" | "views"
    ? readonly (Item<List> | Short<Item<List>>)[]
    : Declarations[List];
};
type Item<List extends "functions" | "tables" | "views"> = NonNullable<Declarations[List]>[number];

export interface PlanOptions extends PlanSettings {
  /** The declarations before this change. With them, each change says whether it is earlier drift. */
  base?: Tables | undefined;
  /** With `base`: plan only the objects whose declarations differ from it, and what they need or affect. */
  changed?: boolean | undefined;
  /** Count the rows that the plan would fail on or lose values from. It takes a backend that has rows. */
  probe?: boolean | undefined;
  /** Gets a line for each thing worth logging, such as a deferred table. */
  onNotice?: ((message: string) => void) | undefined;
}

/** The option of the command `stamp`. It is a symbol, as the library does not offer it. */
export const STAMP = Symbol("stamp");

/** Nor does it offer this: how many files `plan --changed` has left out of both the declarations and the base. */
export const UNREAD_FILES = Symbol("unread files");

const SETTINGS: OptionTable<PlanSettings> = {
  batch: "checked by the core",
  allow: "checked by the core",
  block: "checked by the core",
  skip: "checked by the core",
  // Whoever selected nothing does not mean every table.
  select: {
    wanted: "a list of at least one glob",
    fits: (value) => Array.isArray(value) && value.length > 0,
  },
  only: "checked by the core",
  catalogs: "checked by the core",
  elsewhere: "checked by the core",
  unmanaged: "checked by the core",
  offline: "checked by the core",
};

export const PLAN_OPTIONS: OptionTable<PlanOptions> = {
  ...SETTINGS,
  base: "checked by the core",
  changed: ofType("boolean"),
  probe: ofType("boolean"),
  onNotice: ofType("function"),
};

export function asDeclarations(tables: Tables, document = "declarations"): Declarations {
  const asEntries = (item: TableDeclaration | Declarations): Entry[] =>
    isDocument(item) ? entriesIn(item) : [{ list: "tables", declaration: item }];
  const written = Array.isArray(tables) ? documentOf(tables.flatMap(asEntries)) : (tables as Declarations);
  const declarations = isDocument(written) ? { ...written, tables: written.tables ?? [] } : written;
  const losses = lossesAmong(declarations);
  if (losses.length > 0) throw new DeclarationError(losses.map((loss) => ({ document, ...loss })));
  return declarations;
}

/** What the core needs for a plan, but for the snapshot. */
export function planRequest(core: Core, tables: Tables, options: PlanOptions): Omit<PlanInput, "snapshot"> {
  const { base } = options;
  const given = Object.keys(SETTINGS).map((key) => [key, options[key as keyof PlanSettings]]);
  const request = {
    declarations: asDeclarations(tables),
    base: base === undefined ? undefined : asDeclarations(base, "base"),
    probed: options.probe ? [] : undefined,
    options: Object.fromEntries(given.filter(([, value]) => value !== undefined)),
  };
  if (STAMP in options) request.options.stamp = true;
  if (UNREAD_FILES in options) request.options.unread_files = options[UNREAD_FILES];
  if (options.changed) request.options.only = core.call("changed", request);
  return request;
}

/** A misspelt name looks just like a table that does not exist yet, so each one is logged. */
export function announceDeferred(report: RunReport, onNotice: PlanOptions["onNotice"]): void {
  if (!onNotice) return;
  for (const table of entriesOf(report)) {
    if (table.status === "DEFERRED") onNotice(`${table.name}: ${table.warnings.join(" ")}`);
  }
}

/** Plans against a snapshot, without any I/O. Invalid declarations reject with a `DeclarationError`. */
export async function plan(
  declarations: Tables,
  snapshot: Snapshot,
  options: PlanOptions = {},
): Promise<Report> {
  const core = await loadCore();
  checkOptions(core, options, PLAN_OPTIONS);
  const now = new Date().toISOString();
  const report = core.call("plan", { ...planRequest(core, declarations, options), snapshot, now });
  report.ended_at = new Date().toISOString();
  announceDeferred(report, options.onNotice);
  return new Report(core, report);
}
