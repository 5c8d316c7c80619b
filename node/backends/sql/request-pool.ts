import type { ReadAnswer, ReadNeed } from "../../../wasm/boundary/protocol.js";
import type { CallOptions } from "../../engine/backend.js";
import { asFault, type Fault } from "../../http/fault.js";
import { Gate } from "../../http/gate.js";
import type { SqlSession } from "./session.js";

/** So many statements in a row that fail through no fault of their own mean that the rest would too. */
const FAILURES_TO_GIVE_UP = 4;

/** The requests of one read: a pool of them, and giving up together when the platform is out of reach. */
export class RequestPool {
  readonly signal: AbortSignal;
  /** Hears of each answer that concerns one table. */
  onAnswer: (table: string) => void = () => {};
  readonly #session: SqlSession;
  readonly #call: Pick<CallOptions, "onNotice" | "commit">;
  readonly #statements: Gate;
  /** REST calls take no place on the warehouse, so they have a pool of their own. */
  readonly #calls: Gate;
  readonly #giveUp = new AbortController();
  readonly #asked = new Set<string>();
  readonly #answers: { table: string | undefined; answer: ReadAnswer }[] = [];
  #failuresInARow = 0;
  #answered = false;
  #firstFailure: Fault | undefined;

  constructor(session: SqlSession, { signal, concurrency = 10, onNotice, commit }: CallOptions) {
    this.#session = session;
    this.#call = { onNotice, commit };
    this.#statements = new Gate(Math.max(1, concurrency));
    this.#calls = new Gate(Math.max(1, concurrency));
    this.signal = AbortSignal.any(signal ? [signal, this.#giveUp.signal] : [this.#giveUp.signal]);
  }

  /** Set when no statement got through because the host, the sign-in or the warehouse is wrong. */
  get wrongSetting(): Fault | undefined {
    const fault = this.#firstFailure;
    return !this.#answered && (fault?.kind === "setting" || fault?.kind === "unsent") ? fault : undefined;
  }

  /** The answers so far, less those that only the `settled` tables needed. */
  answers(settled: { has(table: string): boolean } = new Set()): ReadAnswer[] {
    return this.#answers.filter(({ table }) => !table || !settled.has(table)).map(({ answer }) => answer);
  }

  /** Fetches what each round asks for, until one asks for nothing. */
  async drive<Round extends { requests: ReadNeed[] }>(next: () => Round): Promise<Round> {
    let changed = () => {};
    let bug: { error: unknown } | undefined;
    const unanswered = () => this.#asked.size - this.#answers.length;
    async function until(isDone: () => boolean) {
      while (!bug && !isDone()) {
        await new Promise<void>((resolve) => {
          changed = resolve;
        });
      }
    }
    for (;;) {
      const started = performance.now();
      const round = next();
      const cost = performance.now() - started;
      if (round.requests.length === 0 && unanswered() === 0) return round;
      for (const request of round.requests) {
        if (this.#asked.has(request.text)) continue;
        this.#asked.add(request.text);
        this.#fetch(request)
          .catch((error: unknown) => {
            bug ??= { error };
          })
          .then(() => changed());
      }
      if (unanswered() === 0) {
        // The read of one object can need what was left out because another is settled.
        const wanted = new Set(round.requests.map(({ text }) => text));
        const leftOut = this.#answers.filter(({ table, answer }) => table && wanted.has(answer.to));
        if (leftOut.length === 0) throw new Error("The core asked again for an answer that it has.");
        for (const each of leftOut) each.table = undefined;
        continue;
      }
      // A round costs time that grows with the tables, so the next waits until the pool has room, and for half
      // of what is out. Answers come in bunches, so the rest then get as long as a round would take.
      const few = Math.min(this.#statements.limit - 1, unanswered() / 2);
      await until(() => unanswered() <= few);
      let isLate = false;
      const timer = setTimeout(() => {
        isLate = true;
        changed();
      }, cost);
      await until(() => isLate || unanswered() === 0);
      clearTimeout(timer);
      if (bug) throw bug.error;
    }
  }

  /** Cancels whatever is still running. */
  close(): void {
    this.#giveUp.abort();
  }

  async #fetch(request: ReadNeed): Promise<void> {
    const { text, table } = request;
    const answer: ReadAnswer = { to: text };
    try {
      answer.result = await (request.kind === "rest" ? this.#get(request) : this.#query(request));
    } catch (error) {
      const { type, explanation: message, status, kind } = asFault(error);
      answer.fault = { type, message, status, final: kind === "final", stopped: this.signal.aborted };
    }
    this.#answers.push({ table, answer });
    if (table) this.onAnswer(table);
  }

  #query({ kind, text, columns = [], table }: ReadNeed) {
    const { signal } = this;
    const options = { signal, ...this.#call };
    const run = async () => {
      try {
        const result =
          kind === "schema"
            ? JSON.stringify(await this.#session.schemaOf?.(text, options))
            : await this.#session.query(text, columns, options);
        this.#count(undefined);
        return result;
      } catch (error) {
        this.#count(asFault(error));
        throw error;
      }
    };
    return this.#statements.run(run, signal, { urgent: !table });
  }

  #get({ text, retry = true }: ReadNeed) {
    const { signal } = this;
    return this.#calls.run(
      async () => JSON.stringify(await this.#session.get?.(text, { signal, retry, ...this.#call })),
      signal,
    );
  }

  #count(fault: Fault | undefined): void {
    if (this.signal.aborted) return;
    if (!fault || fault.kind === "final") {
      this.#answered = true;
      this.#failuresInARow = 0;
      return;
    }
    this.#firstFailure ??= fault;
    // Once the workspace has answered, a refusal is quick and may concern one table only.
    if (fault.kind === "setting" && this.#answered) return;
    if (++this.#failuresInARow >= FAILURES_TO_GIVE_UP) this.#giveUp.abort(fault);
  }
}
