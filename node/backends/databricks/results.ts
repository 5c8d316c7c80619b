import { redact } from "../../../wasm/boundary/secrets.js";
import { wellFormed } from "../../../wasm/boundary/unsafe-characters.js";
import { COLD_REFUSAL, errorClassOf, Fault, incomplete } from "../../http/fault.js";
import type { QueryOptions, Row } from "../sql/session.js";

export interface Chunk {
  data_array?: unknown[];
  next_chunk_index?: number | null;
  next_chunk_internal_link?: string | null;
}

type Column = { name?: string; position?: number } | null;

/** An answer of the Statement Execution API. Only the ID and the status are promised. */
export interface StatementAnswer {
  statement_id?: string;
  status?: { state?: string; error?: { error_code?: string; message?: string } };
  manifest?: {
    schema?: { columns?: Column[] };
    total_row_count?: number;
    total_chunk_count?: number;
    truncated?: boolean;
  };
  result?: Chunk;
}

export const STATEMENTS = "/api/2.0/sql/statements";

export function statementPath({ statement_id = "" }: StatementAnswer): string {
  return `${STATEMENTS}/${encodeURIComponent(statement_id)}`;
}

export function hasEnded({ status }: StatementAnswer): boolean {
  return ["SUCCEEDED", "FAILED", "CANCELED", "CLOSED"].includes(status?.state ?? "");
}

/** Codes that blame the service, not the statement. They can strike after a commit. */
const SERVICE_FAULT =
  /^(UNKNOWN|INTERNAL_ERROR|IO_ERROR|DEADLINE_EXCEEDED|ABORTED|RESOURCE_EXHAUSTED|SERVICE_UNDER_MAINTENANCE|(WORKSPACE_)?TEMPORARILY_UNAVAILABLE)$/;

/** Why an ended statement did not succeed. `CLOSED` is a success whose result is gone. */
export function failureOf({ status }: StatementAnswer): Fault | undefined {
  if (status?.state === "CANCELED") return new Fault("final", "CANCELLED", "The statement was cancelled.");
  if (status?.state !== "FAILED") return undefined;
  const message = redact(String(status.error?.message ?? "The statement failed, and no reason was given."));
  const errorClass = errorClassOf(message);
  const type = errorClass ?? String(status.error?.error_code ?? "UNKNOWN");
  const blamesService = SERVICE_FAULT.test(type) || (!errorClass && COLD_REFUSAL.test(message));
  return new Fault(blamesService ? "lost" : "final", type, message);
}

/** A link is used only as a path on the configured host. */
function nextChunkPath(answer: StatementAnswer, chunk: Chunk, chunksRead: number): string | undefined {
  const link = chunk.next_chunk_internal_link;
  if (typeof link === "string" && link.startsWith("/api/") && !link.includes("..")) return link;
  const more =
    link || chunk.next_chunk_index != null || chunksRead < (answer.manifest?.total_chunk_count ?? 0);
  return more
    ? `${statementPath(answer)}/result/chunks/${Number(chunk.next_chunk_index ?? chunksRead)}`
    : undefined;
}

/** Every row of a successful statement, or a `Fault`: a part of a result is never passed off as the whole. */
export async function rowsOf(
  answer: StatementAnswer,
  columns: readonly string[],
  getChunk: (path: string) => Promise<Chunk>,
  onResult?: QueryOptions["onResult"],
): Promise<Row[]> {
  const { manifest } = answer;
  if (answer.status?.state === "CLOSED") {
    throw new Fault("lost", "RESULT_CLOSED", "The result was closed before it could be read.");
  }
  if (manifest?.truncated) throw new Fault("final", "RESULT_TRUNCATED", "The result was truncated.");

  if (!answer.result && manifest?.total_row_count === 0) return [];

  const chunks = answer.result ? [answer.result] : [];
  const followed = new Set<string>();
  for (;;) {
    const path = nextChunkPath(answer, chunks.at(-1) ?? {}, chunks.length);
    if (!path) break;
    if (followed.has(path)) throw incomplete("has chunks that lead in a circle");
    followed.add(path);
    chunks.push(await getChunk(path));
  }
  if (chunks.some((chunk) => "external_links" in Object(chunk)))
    throw incomplete("came as links to cloud storage");
  const cells = chunks.flatMap((chunk) => chunk.data_array ?? []);
  const listed = manifest?.schema?.columns ?? [];
  onResult?.({ columns: Array.from(listed, (column) => String(column?.name)), rows: cells });
  const promised = Number(manifest?.total_row_count ?? cells.length);
  if (cells.length !== promised) throw incomplete(`has ${cells.length} of its ${promised} rows`);
  if (cells.length > 0) return named(cells, columns, listed);
  if (Number(manifest?.total_row_count ?? manifest?.total_chunk_count) === 0) return [];
  throw incomplete("has no rows, and no manifest to say that there are none");
}

function named(rows: unknown[], columns: readonly string[], listed: Column[]): Row[] {
  if (!Array.isArray(listed)) throw incomplete("has no list of columns");
  const positions = columns.map((column, asked) => {
    // A lone cell needs no name, and a missing list leaves only the order that was asked for.
    if (listed.length === 0 || (listed.length === 1 && columns.length === 1)) return asked;
    const index = listed.findIndex(
      (each) => String(each?.name).toLowerCase().replaceAll(" ", "_") === column,
    );
    return listed[index]?.position ?? index;
  });
  return rows.map((row) => {
    if (!Array.isArray(row)) throw incomplete("has a row that is no list of cells");
    const entries = columns.map((column, index) => {
      const cell: unknown = row[positions[index] ?? -1];
      if (cell === undefined || cell instanceof Object) throw incomplete(`lacks the column ${column}`);
      return [column, wellFormed(cell ?? "")];
    });
    return Object.fromEntries(entries);
  });
}
