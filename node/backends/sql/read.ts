import { loadCore } from "../../../wasm/boundary/core.js";
import type { Snapshot, SnapshotTable } from "../../../wasm/boundary/documents.js";
import { ConfigurationError } from "../../../wasm/boundary/errors.js";
import type { Details } from "../../../wasm/boundary/protocol.js";
import type { CallOptions, ReadRequest } from "../../engine/backend.js";
import { widened } from "../../engine/reads.js";
import { RequestPool } from "./request-pool.js";
import type { SqlSession } from "./session.js";

/** Fetches what the core asks for until it has a snapshot, and then again for the details. */
export async function readSnapshot(session: SqlSession, request: ReadRequest, options: CallOptions) {
  const core = await loadCore();
  const pool = new RequestPool(session, options);
  const takenAt = new Date().toISOString();
  const { details: detailsFor, ...wanted } = request;
  let order = { ...wanted, dialect: session.dialect, has_api: session.get !== undefined };
  const found = new Map<string, SnapshotTable>();
  const described: string[] = [];
  const said = new Set<string>();
  const progress = trackProgress(pool, options);

  /** One clear error, where every table would otherwise repeat it. */
  const refuseWrongSetting = () => {
    if (pool.wrongSetting) throw new ConfigurationError(pool.wrongSetting.explanation);
  };

  function nextRound(details?: Details) {
    const round = core.call("read", {
      ...order,
      details: { expressions: [], rely: [], ...details, described },
      found: [...found.keys()],
      answers: pool.answers(found),
    });
    if (round.refusal) {
      options.signal?.throwIfAborted();
      refuseWrongSetting();
      throw new ConfigurationError(round.refusal);
    }
    for (const table of round.snapshot.tables ?? []) {
      found.set(`${table.catalog}.${table.schema}.${table.name}`, table);
    }
    for (const notice of round.notices) {
      if (!said.has(notice)) options.onNotice?.(notice);
      said.add(notice);
    }
    progress(round);
    return round;
  }

  async function settle(details?: Details): Promise<Snapshot> {
    const { snapshot } = await pool.drive(() => nextRound(details));
    refuseWrongSetting();
    const inOrder = [...found].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, table]) => table);
    return { ...snapshot, taken_at: takenAt, tables: inOrder, errors: snapshot.errors ?? [] };
  }

  const reopen = (names: string[]) => names.map((name) => found.delete(name));

  /** What one description shows can give a listed neighbour something to do, and a view names further objects. */
  async function widen(snapshot: Snapshot, asked?: Details): Promise<Snapshot> {
    const details = detailsFor(snapshot);
    const wider = widened(order, details);
    if (details.described || wider) {
      order = wider?.request ?? order;
      described.push(...(details.described ?? []));
      reopen([...(details.described ?? []), ...(wider?.added.map(({ name }) => name) ?? [])]);
      return widen(await settle(asked), asked);
    }
    const isNew = (name: string) => !asked?.functions?.includes(name);
    if (
      asked ? !details.functions?.some(isNew) : Object.values({ ...details, objects: [] }).flat().length === 0
    )
      return snapshot;
    const next = asked
      ? { ...asked, functions: [...(asked.functions ?? []), ...(details.functions ?? [])] }
      : details;
    reopen([next.expressions, next.rely, next.properties ?? [], next.policies ?? []].flat());
    const detailed = await settle(next);
    // Only now is it known whether a policy hangs on a tag that changes, or calls a function that does.
    return next.policies ? widen(detailed, next) : detailed;
  }

  try {
    if (request.quick && !order.has_api)
      options.onNotice?.("This backend has no table listing, so each table is described.");
    return await widen(await settle());
  } finally {
    pool.close();
  }
}

export async function readImpact(session: SqlSession, risks: readonly object[], options: CallOptions) {
  const core = await loadCore();
  const pool = new RequestPool(session, options);
  const round = () => core.call("impact", { risks, dialect: session.dialect, answers: pool.answers() });
  return (await pool.drive(round).finally(() => pool.close())).impact;
}

/** Between rounds, a table counts as done with its first answer. */
function trackProgress(pool: RequestPool, { onProgress }: CallOptions) {
  const answered = new Set<string>();
  let shown = { done: 0, total: 0 };
  const show = ({ done, total }: typeof shown) => {
    const advances = done > shown.done;
    shown = { done: Math.max(done, shown.done), total };
    if (advances && !pool.signal.aborted) onProgress?.(done, total);
  };
  pool.onAnswer = (table) => show({ done: answered.add(table).size, total: shown.total });
  return show;
}
