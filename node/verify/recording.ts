import type { RawResult, SqlSession } from "../backends/sql/session.js";
import { asFault, type Fault } from "../http/fault.js";

/** A request, and what came back. */
export interface Exchange extends Partial<RawResult> {
  kind: "query" | "statement" | "schema" | "rest";
  /** The SQL, or the path of a REST call. */
  text: string;
  body?: unknown;
  fault?: Pick<Fault, "kind" | "type" | "message" | "status">;
}

/** The same session, which adds all that passes through it to `log`. */
export function recording(session: SqlSession, log: Exchange[]): SqlSession {
  async function record<T>(kind: Exchange["kind"], text: string, send: (entry: Exchange) => Promise<T>) {
    const entry: Exchange = { kind, text };
    log.push(entry);
    try {
      const answer = await send(entry);
      if (kind !== "query") entry.body = answer;
      return answer;
    } catch (error) {
      const { kind, type, explanation: message, status } = asFault(error);
      entry.fault = { kind, type, message, status };
      throw error;
    }
  }
  const get = session.get?.bind(session);
  const schemaOf = session.schemaOf?.bind(session);
  return {
    target: session.target,
    dialect: session.dialect,
    query: (sql, columns, options) =>
      record("query", sql, (entry) =>
        session.query(sql, columns, {
          ...options,
          onResult(part) {
            Object.assign(entry, part, { rows: [...(entry.rows ?? []), ...part.rows] });
            options.onResult?.(part);
          },
        }),
      ),
    execute: (sql, options) => record("statement", sql, () => session.execute(sql, options)),
    ...(schemaOf && { schemaOf: (sql, options) => record("schema", sql, () => schemaOf(sql, options)) }),
    ...(get && { get: (path, options) => record("rest", path, () => get(path, options)) }),
  };
}
