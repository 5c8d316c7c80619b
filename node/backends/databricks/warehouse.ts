import type { Target } from "../../../wasm/boundary/documents.js";
import type { CallOptions } from "../../engine/backend.js";
import { asFault, Fault } from "../../http/fault.js";
import { Throttle } from "../../http/gate.js";
import { retrying, sleep, withTimeLimit } from "../../http/waiting.js";
import type { QueryOptions, SqlSession } from "../sql/session.js";
import { withinTimeout } from "../sql/timeout.js";
import { labelOf } from "./address.js";
import { MISSING_SCOPE, SIGN_IN_FAILED } from "./credentials.js";
import { warehouseIdOf } from "./options.js";
import { failureOf, hasEnded, rowsOf, STATEMENTS, type StatementAnswer, statementPath } from "./results.js";
import type { Sending, Workspace } from "./workspace.js";

/** After a stop, how long DDL is watched to learn its fate. Its status can lag by five seconds. */
const DDL_GRACE_MS = 8000;
/** A read is only worth telling to stop. */
const READ_GRACE_MS = 1000;
const LONGEST_POLL_MS = 3000;
const NOTICE_AFTER_MS = 5000;
const NOTICE_EVERY_MS = 60_000;
/** Well above the five seconds that a read asks the workspace to hold its answer. */
const SILENCE_NOTICE_MS = 15_000;

export type Caller = CallOptions & { signal: AbortSignal };
type Call = Caller & { isRead: boolean; graceMs: number };

/** Runs statements on one SQL warehouse. Failures are `Fault`s. */
export class Warehouse implements SqlSession {
  readonly dialect = "unity";
  readonly target: Target;
  readonly id: string;
  readonly #timeoutMs: number;
  readonly #throttle: Throttle;
  readonly #noticed = new Map<string, number>();

  constructor(
    private readonly workspace: Workspace,
    setting: string | undefined,
    timeoutSeconds = 900,
  ) {
    this.id = warehouseIdOf(setting);
    this.target = { kind: "databricks", address: labelOf(workspace.address), warehouse: this.id };
    this.#timeoutMs = timeoutSeconds * 1000;
    this.#throttle = new Throttle(this.#timeoutMs);
  }

  query(sql: string, columns: readonly string[], options: QueryOptions) {
    return this.#run(sql, true, options, (answer, call) =>
      rowsOf(answer, columns, (path) => this.#fetch(path, call), options.onResult),
    );
  }

  execute(sql: string, options: CallOptions): Promise<void> {
    return this.#run(sql, false, options, async () => {});
  }

  get(path: string, { signal, retry, onNotice }: Caller & { retry: boolean }): Promise<unknown> {
    return withinTimeout(this.#timeoutMs, signal, (signal) =>
      retry ? this.#fetch(path, { signal, onNotice }) : this.#request(path, { signal, onNotice }),
    );
  }

  /** One request, which tells the user when it is kept waiting. */
  #request<Answer>(path: string, caller: Caller, request: Omit<Sending, "signal"> = {}): Promise<Answer> {
    const silent = `${this.workspace.address.base} has not answered for ${SILENCE_NOTICE_MS / 1000} s. Still waiting.`;
    const timer = setTimeout(() => this.#notify(caller, silent), SILENCE_NOTICE_MS);
    return this.workspace
      .call<Answer>(path, { ...request, signal: caller.signal })
      .finally(() => clearTimeout(timer));
  }

  /** A GET with retries of its own, which the statement that needs it does not multiply. */
  async #fetch<Answer>(path: string, caller: Caller): Promise<Answer> {
    const policy = { signal: caller.signal, repeatable: true, patienceMs: this.#timeoutMs };
    return retrying(() => this.#request<Answer>(path, caller), policy).catch((error: unknown) => {
      throw asFault(error).with({ kind: "abandoned" });
    });
  }

  #run<T>(
    sql: string,
    isRead: boolean,
    options: CallOptions,
    collect: (answer: StatementAnswer, call: Call) => Promise<T>,
  ): Promise<T> {
    return withinTimeout(this.#timeoutMs, options.signal, (signal) => {
      const call = { ...options, signal, isRead, graceMs: isRead ? READ_GRACE_MS : DDL_GRACE_MS };
      const attempt = async () => {
        const answer = await this.#throttle.run(
          async () => this.#watch(await this.#submit(sql, call), call),
          signal,
        );
        const failure = failureOf(answer);
        if (failure) throw failure;
        return collect(answer, call);
      };
      return retrying(attempt, { signal, repeatable: isRead, patienceMs: this.#timeoutMs });
    });
  }

  async #submit(statement: string, call: Call): Promise<StatementAnswer> {
    // Without a wait the ID comes at once, so the statement can be cancelled and its fate looked up.
    const waits = call.isRead && this.#timeoutMs > 10_000;
    const body = JSON.stringify({
      statement,
      warehouse_id: this.id,
      wait_timeout: waits ? "5s" : "0s",
      on_wait_timeout: "CONTINUE",
      disposition: "INLINE",
      format: "JSON_ARRAY",
      query_tags: call.commit
        ? [
            { key: "tool", value: "delta-engine" },
            { key: "commit", value: call.commit.slice(0, 128) },
          ]
        : undefined,
    });
    const request = { method: "POST", body, graceMs: call.graceMs, once: !call.isRead } as const;
    const answer = await this.#request<StatementAnswer>(STATEMENTS, call, request).catch(async (error) => {
      throw await this.#explainRefusal(asFault(error), call);
    });
    if (hasEnded(answer) || answer.statement_id) return answer;
    throw new Fault(
      "lost",
      "INVALID_RESPONSE",
      `${this.workspace.address.base} answered without a statement ID.`,
    );
  }

  async #explainRefusal(fault: Fault, call: Call): Promise<Fault> {
    if (fault.kind === "busy") this.#notify(call, "The workspace is busy. Slowing down and trying again.");
    if (
      ![SIGN_IN_FAILED, MISSING_SCOPE].includes(fault.type) &&
      (fault.status === 403 || fault.status === 404)
    ) {
      return fault.with({
        fix: `Check the host, that warehouse ${this.id} exists, and that you have CAN USE on it and the Databricks SQL access entitlement.`,
      });
    }
    if (fault.type === "CONNECTION_LOST" && !call.isRead && globalThis.location) {
      return fault.with({ fix: "The browser itself may have sent the statement more than once." });
    }
    if (fault.kind !== "starting") return fault;
    const path = `/api/2.0/sql/warehouses/${encodeURIComponent(this.id)}`;
    const warehouse = await this.#request<{ state?: string }>(path, call).catch(() => undefined);
    const { state = "STARTING" } = warehouse ?? {};
    if (!["STARTING", "STOPPED", "STOPPING"].includes(state)) {
      return fault.with({
        kind: "unsent",
        fix: `Warehouse ${this.id} is ${state}: look at it in the workspace.`,
      });
    }
    this.#notify(call, `Waiting for warehouse ${this.id} to start. That can take minutes.`);
    return fault;
  }

  /** Polls until the statement ends. If that is cut short, the statement is cancelled. */
  async #watch(submitted: StatementAnswer, call: Call): Promise<StatementAnswer> {
    try {
      return await this.#poll(submitted, call);
    } catch (error) {
      const fault = asFault(error);
      const last = await this.#cancel(submitted, call, fault);
      if (call.isRead) throw fault;
      if (last?.status?.state === "CANCELED") {
        throw fault.with({ kind: "final", message: `${fault.message} The statement was cancelled.` });
      }
      if (last) return last;
      const message = `${fault.message} Statement ${submitted.statement_id} was not seen to end.`;
      throw fault.with({ kind: "abandoned", message });
    }
  }

  /** A cancel can lose the race without a word, so for DDL this resolves to the last state, if one is seen. */
  #cancel(submitted: StatementAnswer, call: Call, why: Fault): Promise<StatementAnswer | undefined> {
    return withTimeLimit(call.graceMs, why, async (signal) => {
      const cancel = () =>
        this.workspace.call(`${statementPath(submitted)}/cancel`, { method: "POST", signal });
      await retrying(cancel, { signal, repeatable: false, patienceMs: call.graceMs }).catch(asFault);
      if (call.isRead) return undefined;
      return this.#poll(submitted, { ...call, signal }).catch((error: unknown) => void asFault(error));
    });
  }

  async #poll(submitted: StatementAnswer, call: Call): Promise<StatementAnswer> {
    const started = Date.now();
    let answer = submitted;
    while (!hasEnded(answer)) {
      const elapsed = Date.now() - started;
      if (answer.status?.state === "PENDING" && elapsed > NOTICE_AFTER_MS) {
        this.#notify(call, `Waiting for warehouse ${this.id}, which is starting or busy.`);
      }
      await sleep(Math.min(25 + elapsed / 2, LONGEST_POLL_MS), call.signal);
      answer = await this.#fetch<StatementAnswer>(statementPath(submitted), call);
    }
    return answer;
  }

  #notify({ onNotice }: Caller, message: string): void {
    if (!onNotice || Date.now() - (this.#noticed.get(message) ?? 0) < NOTICE_EVERY_MS) return;
    this.#noticed.set(message, Date.now());
    onNotice(message);
  }
}
