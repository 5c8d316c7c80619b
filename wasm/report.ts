import type { Core } from "./boundary/core.js";
import type { HazardCode } from "./boundary/documents.js";
import type { RenderOptions } from "./boundary/protocol.js";
import {
  entriesOf,
  type RunReport,
  type TableReport,
  withDistinctNames,
} from "./boundary/report-document.js";
import { render } from "./render.js";

export interface TextOptions {
  /** Use ANSI colours. Default false. */
  color?: boolean;
}

export interface MarkdownOptions {
  /** Where the review page is. */
  pageUrl?: string;
  /** The most characters to write. Default 65,000, which fits a GitHub comment. */
  limit?: number;
}

/** What a run planned and, unless it was a dry run, what became of it. */
export class Report {
  readonly #core: Core;
  readonly #json: RunReport;

  constructor(core: Core, json: RunReport) {
    this.#core = core;
    this.#json = json;
  }

  get dryRun(): boolean {
    return this.#json.dry_run;
  }

  /** A table that failed can have changes too, so a gate must also look at `hasFailures`. */
  get hasChanges(): boolean {
    return this.#json.has_changes;
  }

  get hasFailures(): boolean {
    return this.#json.has_failures;
  }

  get highestHazard(): HazardCode | null {
    return this.#json.highest_hazard;
  }

  /** In run order. */
  get tables(): readonly TableReport[] {
    return this.#json.tables;
  }

  /** The objects that are no tables. */
  get objects(): readonly TableReport[] {
    return this.#json.objects ?? [];
  }

  /** Statements by the name of their table or other object. Those that have none are left out. */
  get plannedSqlStatements(): Record<string, string[]> {
    return Object.fromEntries(
      entriesOf(withDistinctNames(this.#json))
        .filter((table) => table.planned_sql_statements.length > 0)
        .map((table) => [table.name, table.planned_sql_statements]),
    );
  }

  /** A row for each table, the failures and the totals. */
  render({ color = false }: TextOptions = {}): string {
    return this.#render({ format: "summary", color });
  }

  /** Each table's changes. */
  renderDiff({ color = false }: TextOptions = {}): string {
    return this.#render({ format: "diff", color });
  }

  /** The planned statements as a script. */
  renderSql(): string {
    return this.#render({ format: "sql" });
  }

  /** For a pull request's comment. */
  renderMarkdown({ pageUrl, limit }: MarkdownOptions = {}): string {
    return this.#render({ format: "markdown", page_url: pageUrl, limit });
  }

  /** The report's own document, not a copy. */
  toJSON(): RunReport {
    return this.#json;
  }

  /** Without this, `console.log(report)` in Node shows an empty object. */
  [Symbol.for("nodejs.util.inspect.custom")](): RunReport {
    return this.#json;
  }

  #render(options: RenderOptions): string {
    return render(this.#core, this.#json, options);
  }
}
