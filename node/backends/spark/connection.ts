import { randomUUID } from "node:crypto";
import { finished } from "node:stream/promises";
import { Client, credentials, Metadata, type ServiceError } from "@grpc/grpc-js";
import { tableFromIPC } from "@uwdata/flechette";
import { wellFormed } from "../../../wasm/boundary/unsafe-characters.js";
import { asFault, Fault, incomplete, whyStopped } from "../../http/fault.js";
import { sleep } from "../../http/waiting.js";
import type { QueryOptions, Row } from "../sql/session.js";
import { SESSION_HEADER, type SparkAddress } from "./address.js";
import { faultOf, SESSION_ENDED } from "./faults.js";
import { decode, encode, INTERRUPT_BY_OPERATION, type Method, RESPONSES, type Response } from "./messages.js";

const planOf = (query: string) => ({ root: { sql: { query } } });

/** A stream that brought nothing, and ended sooner than this, got nowhere. */
const HEALTHY_STREAM_MS = 10_000;
/** The pauses between tries to reattach that get nowhere. */
const REATTACH_PAUSES_MS = [0, 250, 1000, 2000, 4000, 8000];
const RELEASE_MS = 2000;

/** Single calls of one Spark Connect session. No statement is ever repeated here. Failures are `Fault`s. */
export class Connection {
  readonly #address: SparkAddress;
  readonly #client: Client;
  #session: string;

  constructor(address: SparkAddress) {
    this.#address = address;
    this.#session = address.sessionId ?? randomUUID();
    const security = address.useSsl ? credentials.createSsl() : credentials.createInsecure();
    this.#client = new Client(`dns:${address.endpoint}`, security, {
      "grpc.enable_retries": 0,
      "grpc.service_config_disable_resolution": 1,
      "grpc.enable_channelz": 0,
      // A proxy would carry a token for loopback off this machine.
      "grpc.enable_http_proxy": Number(!address.isLoopback),
      // Gateways drop a connection that is silent, as it is during a long statement.
      "grpc.keepalive_time_ms": 60_000,
      "grpc.initial_reconnect_backoff_ms": 200,
      "grpc.max_reconnect_backoff_ms": 1000,
      "grpc.max_receive_message_length": 128 * 2 ** 20,
    });
  }

  async version(signal: AbortSignal): Promise<string> {
    const [answer] = await this.#call("AnalyzePlan", { version: {} }, true, signal);
    return answer?.version?.text ?? "";
  }

  async schemaOf(query: string, signal: AbortSignal): Promise<object> {
    const [answer] = await this.#call("AnalyzePlan", { schema: { plan: planOf(query) } }, true, signal);
    if (!answer?.schema?.type) throw incomplete("has no schema");
    return answer.schema.type;
  }

  async query(
    query: string,
    columns: readonly string[],
    operation: string,
    signal: AbortSignal,
    onResult?: QueryOptions["onResult"],
  ) {
    const answers = await this.#run(query, operation, true, signal);
    // Spark sends an empty batch for an empty result.
    const batches = answers.flatMap(({ batch }) => (batch?.data ? [batch.data] : []));
    if (batches.length === 0) throw incomplete("never came");
    return batches.flatMap((batch) => rowsOf(batch, columns, onResult));
  }

  async execute(statement: string, operation: string, signal: AbortSignal): Promise<void> {
    const answers = await this.#run(statement, operation, false, signal);
    if (answers.some(({ batch, schema }) => batch ?? schema)) return;
    throw new Fault(
      "lost",
      "INVALID_RESPONSE",
      `${this.#address.label} ended the statement without a result.`,
    );
  }

  async interrupt(operation: string, signal: AbortSignal): Promise<void> {
    await this.#call("Interrupt", { by: INTERRUPT_BY_OPERATION, operation }, true, signal);
  }

  /** Sends a statement once, and follows it over as many streams as it takes. Spark ends each after two minutes. */
  async #run(query: string, operation: string, isRead: boolean, signal: AbortSignal) {
    const session = this.#session;
    const answers: Response<"ExecutePlan">[] = [];
    const start = { plan: planOf(query), option: { reattach: { reattachable: true } } };
    for (let streams = 0, idle = 0; ; streams++) {
      const [had, began] = [answers.length, Date.now()];
      const fields = { session, operation, ...(streams === 0 ? start : { after: answers.at(-1)?.id }) };
      const method = streams === 0 ? "ExecutePlan" : "ReattachExecute";
      const fault = await this.#call(method, fields, isRead, signal, answers).then(() => undefined, asFault);
      const last = answers.at(-1);
      if (last?.complete || (fault?.kind === "final" && !signal.aborted)) {
        const release = { session, operation, all: {} };
        this.#call("ReleaseExecute", release, true, AbortSignal.timeout(RELEASE_MS)).catch(asFault);
      }
      // A server that numbers no answer has only the one stream.
      const isSingle = last && !last.id;
      if (last?.complete || (isSingle && !fault)) return answers;
      const isCut = !fault || fault.type === "CONNECTION_LOST" || (streams > 0 && fault.kind === "unsent");
      // To be turned away from a statement that is running is to lose its answer.
      if (!isCut) throw streams > 0 && fault.kind === "setting" ? fault.with({ kind: "lost" }) : fault;
      idle = answers.length > had || Date.now() - began > HEALTHY_STREAM_MS ? 0 : idle + 1;
      const pause = REATTACH_PAUSES_MS[idle];
      if (pause === undefined || isSingle)
        throw (
          fault ??
          new Fault("lost", "INVALID_RESPONSE", `${this.#address.label} sent no end of the statement.`)
        );
      await sleep(pause, signal);
    }
  }

  /** On the wire, a call with one answer is a stream of one. `answers` keeps what came before a fault. */
  async #call<Name extends Method>(
    method: Name,
    fields: { session?: string; [name: string]: unknown },
    isRead: boolean,
    signal: AbortSignal,
    answers: Response<Name>[] = [],
  ) {
    if (signal.aborted) throw whyStopped(signal);
    const { headers, userId = "delta-engine", userAgent = "delta-engine", label } = this.#address;
    const { session = this.#session } = fields;
    const metadata = new Metadata();
    for (const [name, value] of Object.entries(headers))
      metadata.set(name, name === SESSION_HEADER ? session : value);
    const call = this.#client.makeServerStreamRequest(
      `/spark.connect.SparkConnectService/${method}`,
      (request: object) => encode(method, request),
      (bytes) => decode(RESPONSES[method], bytes),
      { ...fields, session, user: { id: userId }, client: userAgent },
      metadata,
    );
    const cancel = () => call.cancel();
    signal.addEventListener("abort", cancel);
    try {
      // Iterating would drop the answers that wait in the stream when it fails.
      await finished(call.on("data", (answer) => answers.push(answer)));
      return answers;
    } catch (error) {
      if (signal.aborted) throw whyStopped(signal);
      const fault = faultOf(error as ServiceError, label, isRead);
      const hasEnded = SESSION_ENDED.test(fault.type) && session === this.#session;
      if (hasEnded) this.#session = this.#address.sessionId ?? randomUUID();
      throw fault;
    } finally {
      signal.removeEventListener("abort", cancel);
    }
  }
}

/** As a warehouse would give it. */
function asText(value: unknown): string | null {
  if (value === null || value === undefined) return null;
  if (typeof value !== "object") return String(value);
  return JSON.stringify(value, (_, part) => (typeof part === "bigint" ? String(part) : part));
}

function rowsOf(batch: Uint8Array, columns: readonly string[], onResult: QueryOptions["onResult"]): Row[] {
  try {
    // The copy is aligned, as typed arrays need.
    const table = tableFromIPC(new Uint8Array(batch), { useBigInt: true });
    onResult?.({
      columns: table.schema.fields.map(({ name }) => name),
      rows: Array.from({ length: table.numRows }, (_, row) =>
        table.children.map((cells) => asText(cells.at(row))),
      ),
    });
    const names = table.schema.fields.map(({ name }) => name.toLowerCase().replaceAll(" ", "_"));
    const cells = columns.map((column) => {
      if (!names.includes(column)) throw incomplete(`lacks the column ${column}`);
      return [column, table.getChildAt(names.indexOf(column))] as const;
    });
    return Array.from({ length: table.numRows }, (_, row) =>
      Object.fromEntries(cells.map(([column, values]) => [column, wellFormed(values.at(row) ?? "")])),
    );
  } catch (error) {
    throw error instanceof Fault ? error : incomplete("is not in Arrow's format");
  }
}
