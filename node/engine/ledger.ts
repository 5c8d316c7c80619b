// Sends a ledger's statements. core/apply/ledger.h says why they make a lock.
import type { Core } from "../../wasm/boundary/core.js";
import { ConfigurationError } from "../../wasm/boundary/errors.js";
import type { Commands, LedgerUse } from "../../wasm/boundary/protocol.js";
import type { RunReport } from "../../wasm/boundary/report-document.js";
import { redactData } from "../../wasm/boundary/secrets.js";
import { wellFormed } from "../../wasm/boundary/unsafe-characters.js";
import type { Backend, CallOptions, Outcome } from "./backend.js";
import { describeThrown } from "./errors.js";

export interface LedgerOptions {
  /** `catalog.schema.table`. The first apply creates it. */
  table: string;
  /** How long the lock of an apply that died stays in force. Default 120. */
  lockSeconds?: number | undefined;
  /** Recorded with each apply, such as the address of a CI job. */
  ciRun?: string | undefined;
}

const HOLDER = ["id", "who", "since", "commit_id", "ci_run", "seconds_left"] as const;
export type Holder = Record<(typeof HOLDER)[number], string>;

export const isLive = (holder: Holder | undefined): holder is Holder => Number(holder?.seconds_left) > 0;

export function describeHolder({ who, since, commit_id, ci_run }: Holder): string {
  return [`${who} since ${since}`, commit_id && `commit ${commit_id}`, ci_run].filter(Boolean).join(", ");
}

const MOST_TRIES = 3;

export class Ledger {
  readonly use: LedgerUse;
  readonly sql: Commands["ledger"]["result"];

  /** `call` has no signal: the lock must be released, and the outcome recorded, after an interrupt too. */
  constructor(
    private readonly core: Core,
    private readonly backend: Backend,
    { table, lockSeconds = 120, ciRun }: LedgerOptions,
    private readonly call: Omit<CallOptions, "signal">,
  ) {
    if (!backend.readCounts) throw new ConfigurationError("A ledger needs a backend that has readCounts.");
    this.use = {
      ledger: table,
      id: crypto.randomUUID(),
      commit: call.commit,
      ci_run: ciRun,
      lease_seconds: lockSeconds,
    };
    this.sql = core.call("ledger", this.use);
  }

  /** Undefined if there is no ledger yet. */
  async holder(signal?: AbortSignal): Promise<Holder | undefined> {
    const holder = (await this.#row(this.sql.holder, HOLDER, signal)) as Holder | undefined;
    if (holder?.seconds_left === "")
      throw this.#fault("has no row for the lock. Drop the table, or name another");
    return holder;
  }

  async history(object: string | undefined, limit: number): Promise<string> {
    const { history } = this.core.call("ledger", { ...this.use, object, limit });
    return (await this.#row(history, ["entries"]))?.entries ?? "[]";
  }

  async create(): Promise<void> {
    const outcome = await this.#execute(this.sql.create);
    if (outcome.ok || this.#meaning(outcome) === "lost race") return;
    if (this.#meaning(outcome) === "missing") await this.send(this.sql.create_schema);
    await this.send(this.sql.create);
  }

  /** Frees the lock of this holder, and of no later one. */
  free({ id }: Holder): Promise<boolean> {
    return this.send(this.core.call("ledger", { ...this.use, id }).release);
  }

  async record(what: { report: RunReport } | { refusal: string }): Promise<void> {
    for (const statement of this.core.call("record", { ...this.use, ...redactData(what) })) {
      if (!(await this.send(statement))) throw this.#fault("was too busy to be written. Try again");
    }
  }

  /** False if it lost a race each time. Any statement of a ledger may be sent twice. */
  async send(statement: string, tries = MOST_TRIES): Promise<boolean> {
    const outcome = await this.#execute(statement);
    if (outcome.ok) return true;
    const mayPass = outcome.uncertain || this.#meaning(outcome) === "lost race";
    if (mayPass && tries > 1) return this.send(statement, tries - 1);
    if (mayPass && !outcome.uncertain) return false;
    const advice =
      this.#meaning(outcome) === "denied"
        ? "Check that you may create it, and have SELECT and MODIFY on it"
        : "If its columns or constraints were changed, undo that or name another table. Otherwise run delta-engine doctor";
    throw this.#fault(`cannot be written: ${outcome.message}\n${advice}`);
  }

  #execute(statement: string): Promise<Outcome> {
    return this.backend.execute(statement, this.call).catch((error: unknown) => {
      if (error instanceof ConfigurationError) throw error;
      return { ok: false, ...describeThrown(error), uncertain: true };
    });
  }

  async #row(query: string, columns: readonly string[], signal?: AbortSignal) {
    const answer = await this.backend.readCounts?.(query, columns, { ...this.call, signal });
    if (answer?.ok)
      return Object.fromEntries(columns.map((column) => [column, String(answer.counts[column] ?? "")]));
    signal?.throwIfAborted();
    if (this.#meaning(answer) === "missing") return undefined;
    throw this.#fault(
      `cannot be read (${answer?.exceptionType}). Check that it is a ledger, that you have SELECT on it, and the connection, with: delta-engine doctor`,
    );
  }

  #meaning(error?: { exceptionType: string }) {
    return this.core.call("ledger_error", { type: wellFormed(error?.exceptionType) });
  }

  #fault(what: string): ConfigurationError {
    return new ConfigurationError(`The ledger ${this.use.ledger} ${what}.`);
  }
}
