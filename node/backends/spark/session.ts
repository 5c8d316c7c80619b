import { randomUUID } from "node:crypto";
import type { CallOptions } from "../../engine/backend.js";
import { asFault, Fault } from "../../http/fault.js";
import { retrying, unlessStopped, withTimeLimit } from "../../http/waiting.js";
import type { QueryOptions, SqlSession } from "../sql/session.js";
import { withinTimeout } from "../sql/timeout.js";
import { addressOf, type SparkAddress, type SparkConnectOptions } from "./address.js";
import type { Connection } from "./connection.js";

/** An interrupted statement may have committed, so after a stop DDL first gets this long to end by itself. */
const DDL_GRACE_MS = 6000;
const INTERRUPT_MS = 2000;

/** A session that has called a function goes on describing it as it was then, whoever replaces it. */
type Lane = "main" | "functions";
type Work<T> = (connection: Connection, signal: AbortSignal) => Promise<T>;

/** Runs statements on a Spark Connect server. */
export class SparkSession implements SqlSession {
  readonly dialect: SqlSession["dialect"];
  readonly target: { kind: "spark"; address: string };
  readonly #address: SparkAddress;
  readonly #timeoutMs: number;
  readonly #connections: Partial<Record<Lane, Promise<Connection>>> = {};

  constructor(options: SparkConnectOptions) {
    this.#address = addressOf(options);
    this.#timeoutMs = (options.timeoutSeconds ?? 900) * 1000;
    this.dialect = this.#address.isDatabricks ? "unity" : "spark";
    this.target = { kind: "spark", address: this.#address.label };
  }

  version(options: CallOptions): Promise<string> {
    return this.#read(options, (connection, signal) => connection.version(signal));
  }

  schemaOf(query: string, options: CallOptions): Promise<object> {
    return this.#read(options, (connection, signal) => connection.schemaOf(query, signal));
  }

  query(sql: string, columns: readonly string[], options: QueryOptions) {
    const run = async (connection: Connection, signal: AbortSignal) => {
      const operation = randomUUID();
      try {
        return await connection.query(sql, columns, operation, signal, options.onResult);
      } catch (error) {
        if (signal.aborted) await interrupt(connection, operation);
        throw error;
      }
    };
    return this.#read(options, run, sql.startsWith("DESCRIBE FUNCTION") ? "functions" : "main");
  }

  execute(sql: string, options: CallOptions): Promise<void> {
    return withinTimeout(this.#timeoutMs, options.signal, async (signal) => {
      // Whatever fails on this harmless call is known not to have run the statement.
      await this.version({ signal }).catch((error: unknown) => {
        throw asFault(error).with({ kind: "final" });
      });
      const connection = await this.#connect();
      const operation = randomUUID();
      const hangUp = new AbortController();
      const running = connection.execute(sql, operation, hangUp.signal);
      try {
        await unlessStopped(running, signal).catch((error: unknown) => {
          if (!signal.aborted) throw error;
          const stop = asFault(error);
          const message = `${stop.message} The statement was not seen to end.`;
          const unseen = stop.with({ kind: "abandoned", message });
          return withTimeLimit(DDL_GRACE_MS, unseen, (grace) => unlessStopped(running, grace));
        });
      } catch (error) {
        // Otherwise it could still commit after the table has been read again.
        if (["lost", "abandoned"].includes(asFault(error).kind)) await interrupt(connection, operation);
        throw error;
      } finally {
        hangUp.abort();
      }
    });
  }

  #read<T>({ signal }: CallOptions, work: Work<T>, lane?: Lane) {
    return withinTimeout(this.#timeoutMs, signal, async (signal) => {
      const connection = await this.#connect(lane);
      const policy = { signal, repeatable: true, patienceMs: this.#timeoutMs };
      return retrying(() => work(connection, signal), policy);
    });
  }

  /** The gRPC and Arrow libraries load only now. */
  #connect(lane: Lane = "main"): Promise<Connection> {
    this.#connections[lane] ??= import("./connection.js").then(
      ({ Connection }) => new Connection(this.#address),
    );
    return this.#connections[lane];
  }
}

async function interrupt(connection: Connection, operation: string): Promise<void> {
  const late = new Fault("timeout", "TIMEOUT", "The server did not answer.");
  await withTimeLimit(INTERRUPT_MS, late, (signal) => connection.interrupt(operation, signal)).catch(asFault);
}
