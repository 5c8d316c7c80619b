// Carries out the steps of an assumption, through the product's own reader, planner and ledger.
import type { Core } from "../../wasm/boundary/core.js";
import type { Snapshot } from "../../wasm/boundary/documents.js";
import type { Extra } from "../../wasm/boundary/protocol.js";
import { entriesOf, keyOf } from "../../wasm/boundary/report-document.js";
import { asDeclarations, plan, type Tables } from "../../wasm/plan.js";
import type { RawResult, SqlSession } from "../backends/sql/session.js";
import type { Backend } from "../engine/backend.js";
import type { Engine } from "../engine/engine.js";
import { failureLines } from "../engine/errors.js";
import { isLive, Ledger } from "../engine/ledger.js";
import type { RunOptions } from "../engine/options.js";
import { snapshotRead } from "../engine/reads.js";
import type { Assumption, Declared, Step } from "./assumptions.js";
import { difference } from "./compare.js";
import type { Exchange } from "./recording.js";

/** Where the assumptions are tried. */
export interface Site {
  core: Core;
  session: SqlSession;
  backend: Backend;
  engine: Engine;
  log: readonly Exchange[];
  catalog: string;
  schema: string;
  call: Pick<RunOptions, "signal" | "onNotice">;
}

/** Reads the objects that these assumptions declare, and those in `shows`. */
export async function readFor(
  assumptions: Assumption[],
  shows: [key: string, wanted: unknown][],
  site: Site,
) {
  const { core, backend, call } = site;
  const extras = new Map<string, (Extra | "tags")[]>();
  for (const declared of assumptions.flatMap(declaredBy)) {
    const { tables, objects = [] } = core.call("reads", {
      declarations: asDeclarations(placed(declared, site)),
    });
    for (const name of [...tables, ...objects.map(({ name }) => name)]) extras.set(name, ["views", "tags"]);
  }
  for (const [key, wanted] of shows) {
    const access = "access_control" in Object(wanted) ? (["grants", "owners"] as const) : [];
    extras.set(key, [...(extras.get(key) ?? []), "views", ...access]);
  }
  const objects = Array.from(extras, ([name, wanted]) => ({ name, with: wanted }));
  const tables = [...extras.keys()].filter((key) => key.split(".").length === 3 && !/(\(\)|\/)$/.test(key));
  return backend.read(snapshotRead(core, { tables, schemas: [], objects }), call);
}

export const declaredBy = ({ steps = [] }: Assumption) =>
  steps.flatMap((step) => ("declare" in step ? [step.declare] : []));

function placed(declared: Declared, { catalog, schema }: Site): Tables {
  const lists = Object.entries(declared).map(([list, objects]) => [
    list,
    objects.map((object) => ({ catalog, [list === "schemas" ? "name" : "schema"]: schema, ...object })),
  ]);
  return Object.fromEntries(lists);
}

async function planned(declared: Declared, snapshot: Snapshot, site: Site) {
  const report = (await plan(placed(declared, site), snapshot)).toJSON();
  if (report.has_failures) throw new Error(failureLines(report).join(" "));
  return report;
}

/** Gives what came back. Throws if the step does not go as it should. */
export async function take(step: Step, site: Site, lastRead: Snapshot): Promise<unknown> {
  const { session, engine, log } = site;
  const call = { ...site.call, ...step.options };
  const run = async (statements: string | string[]) => {
    for (const statement of [statements].flat()) await session.execute(statement, call);
  };
  if ("given" in step) return run(step.given);
  if ("sql" in step) return run(step.sql);
  if ("refused" in step) {
    for (const statement of [step.refused].flat())
      if ((await site.backend.execute(statement, call)).ok) throw new Error(`it accepted ${statement}`);
    return;
  }
  if ("declare" in step) {
    const { steps = [] } = await planned(step.declare, lastRead, site);
    return run(steps.flatMap(({ statements }) => statements));
  }
  if ("query" in step) {
    const found: object[] = [];
    const onResult = ({ columns, rows }: RawResult) =>
      found.push(
        ...rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, Object(row)[at]]))),
      );
    await session.query(step.query, [], { ...call, onResult });
    return found.sort((one, other) => JSON.stringify(one).localeCompare(JSON.stringify(other)));
  }
  if ("plan" in step) {
    const from = log.length;
    const { report, saved } = await engine.plan(placed(step.plan, site), call);
    const passed_over = log.slice(from).flatMap(({ fault }) => fault?.message ?? []);
    return { ...report.toJSON(), snapshot: saved.snapshot, passed_over };
  }
  if ("apply" in step) {
    const tables = placed(step.apply, site);
    if (!step.saved) return (await engine.sync(tables, call)).toJSON();
    const { saved } = await engine.plan(tables, call);
    return (await engine.apply(JSON.parse(JSON.stringify(saved)), call)).toJSON();
  }
  const open = (table: string) => new Ledger(site.core, site.backend, { table }, { onNotice: call.onNotice });
  if ("race" in step) return race(open(step.race), open(step.race));
  const ledger = open(step.record);
  await ledger.record({ refusal: "verify" });
  return JSON.parse(await ledger.history(undefined, 1));
}

async function race(one: Ledger, other: Ledger) {
  const wins = async (ledger: Ledger) => {
    await ledger.send(ledger.sql.take, 1);
    const holder = await ledger.holder();
    return isLive(holder) && holder.id === ledger.use.id;
  };
  await one.create();
  // Both must have ended before the schema can go.
  const tries = [wins(one), wins(other)];
  await Promise.allSettled(tries);
  const won = await Promise.all(tries);
  const [winner, loser] = won[0] ? [one, other] : [other, one];
  const taken_while_held = await wins(loser);
  await winner.send(winner.sql.release);
  return { winners: won.filter(Boolean).length, taken_while_held, taken_once_free: await wins(loser) };
}

/** Throws unless the read has what the assumption says, and is in sync with what it declared. */
export async function inspect(assumption: Assumption, read: Snapshot, site: Site) {
  const found = new Map<string, object>();
  for (const object of [...(read.tables ?? []), ...(read.other_objects ?? [])]) {
    const { kind, catalog, schema, name } = object as Partial<
      Record<"kind" | "catalog" | "schema" | "name", string>
    >;
    found.set(keyOf(kind, [catalog, schema, name].filter(Boolean).join(".")), object);
  }
  for (const [key, wanted] of Object.entries(assumption.shows ?? {})) {
    const unread = read.errors?.find(({ table }) => table === key);
    const differs = unread?.message ?? difference(wanted, found.get(key), key.split(".").slice(-1));
    if (differs) throw new Error(differs);
  }
  for (const declared of declaredBy(assumption)) {
    for (const { name, changes, unchecked } of entriesOf(await planned(declared, read, site))) {
      if (unchecked?.length) throw new Error(`the read of ${name} lacks its ${unchecked.join(", ")}`);
      const left = changes.map(({ operation, kind, subject, detail }) =>
        [operation, kind, subject, detail].filter(Boolean).join(" "),
      );
      if (left.length > 0) throw new Error(`${name} is not in sync afterwards: ${left.join("; ")}`);
    }
  }
}
