// Tries each assumption in a schema of its own, and says how it came out.
import { loadCore } from "../../wasm/boundary/core.js";
import type { Snapshot } from "../../wasm/boundary/documents.js";
import { ConfigurationError, messageOf } from "../../wasm/boundary/errors.js";
import { sqlBackend } from "../backends/sql/backend.js";
import type { SqlSession } from "../backends/sql/session.js";
import type { Backend } from "../engine/backend.js";
import { createEngine } from "../engine/engine.js";
import { asFault } from "../http/fault.js";
import { type Assumption, readAssumptions } from "./assumptions.js";
import { difference } from "./compare.js";
import { type Exchange, recording } from "./recording.js";
import { inspect, readFor, type Site, take } from "./steps.js";

export interface Finding {
  name: string;
  outcome: "holds" | "differs" | "not checked";
  detail: string;
  /** The feature that this difference makes unsafe. */
  avoid?: string | undefined;
  /** The story got no further than this, though the backend has all that it needs. */
  endsStory?: boolean;
}

export interface Job extends Pick<Site, "catalog" | "schema" | "call"> {
  /** The text of assumptions.yaml. */
  assumptions: string;
  onProgress?(done: number, total: number): void;
}

const WHO = "SELECT current_user() AS caller";
const DROP_TRIES = 3;

const quoted = (...parts: string[]) => parts.map((part) => `\`${part.replaceAll("`", "``")}\``).join(".");
export const dropStatement = (catalog: string, schema: string) =>
  `DROP SCHEMA IF EXISTS ${quoted(catalog, schema)} CASCADE`;

/** Makes the schema, and drops it however the run ends. `isLeft` says that it could not, as a notice has too. */
export async function verify(unrecorded: SqlSession, job: Job) {
  const { catalog, schema, call } = job;
  const log: Exchange[] = [];
  const recorded = recording(unrecorded, log);
  const signedIn = await recorded.query(WHO, ["caller"], call).catch((error: unknown) => {
    call.signal?.throwIfAborted();
    throw new ConfigurationError(`Nothing was checked: ${asFault(error).explanation}`);
  });
  const caller = signedIn[0]?.caller ?? "";
  // Most reads ask that too.
  const query: SqlSession["query"] = async (sql, ...rest) =>
    sql === WHO ? signedIn : recorded.query(sql, ...rest);
  const session = { ...recorded, query };
  const backend = sqlBackend(session);
  // The schema is new, so no time goes on a search for a table that had a new one's name.
  const read: Backend["read"] = (request, options) =>
    backend.read(
      { ...request, details: (snapshot) => ({ ...request.details(snapshot), declared: [] }) },
      options,
    );
  const site = {
    ...job,
    session,
    backend,
    log,
    core: await loadCore(),
    engine: await createEngine({ ...backend, read }),
  };
  const variables = {
    S: quoted(catalog, schema),
    NAME: `${catalog}.${schema}`,
    ME: quoted(caller),
    WHO: caller,
  };
  const { rounds, story } = readAssumptions(job.assumptions, variables);

  // Neither statement has the signal: a CREATE that was given up on could commit after the DROP.
  const steadily = { onNotice: call.onNotice };
  async function drop(tries = DROP_TRIES): Promise<boolean> {
    const outcome = await backend.execute(dropStatement(catalog, schema), steadily);
    if (outcome.ok || tries > 1) return outcome.ok || drop(tries - 1);
    call.onNotice?.(
      `The schema could not be dropped: ${outcome.message} Drop it with: ${dropStatement(catalog, schema)}`,
    );
    return false;
  }
  const made = await backend.execute(`CREATE SCHEMA ${variables.S}`, steadily);
  if (!made.ok) {
    if (made.uncertain) await drop();
    throw new ConfigurationError(
      `Nothing was checked, as no schema could be created in ${catalog}: ${made.message}\nName a catalog on which you have USE CATALOG and CREATE SCHEMA.`,
    );
  }
  const findings = await new Trial(site, job.onProgress).run(rounds, story).catch(async (error: unknown) => {
    if (await drop()) call.onNotice?.(`Dropped ${variables.NAME}.`);
    throw error;
  });
  return { findings, log, isLeft: !(await drop()) };
}

interface Read {
  snapshot: Snapshot;
  obstacle: string | undefined;
}

/** A platform's message can go on with the statement, or with a stack trace. */
const gist = (message: string) =>
  message
    .split(/\n\s*(?:== SQL|JVM stacktrace|at )/)[0]
    ?.replace(/\s+/g, " ")
    .trim()
    .replace(/(?<=^.{500}).+/, "…")
    .replace(/[^.…]$/, "$&.");

class Trial {
  readonly #findings = new Map<Assumption, Finding>();
  /** The `id`s of those whose steps went through. */
  readonly #passed = new Set<string | undefined>();

  constructor(
    private readonly site: Site,
    private readonly onProgress: Job["onProgress"],
  ) {}

  async run(rounds: Assumption[][], story: Assumption[]): Promise<Finding[]> {
    const all = [...rounds.flat(), ...story];
    let read = await this.#read([], rounds[0]);
    for (const [at, round] of [...rounds, story].entries()) {
      for (const assumption of round) {
        this.onProgress?.(this.#findings.size, all.length);
        const finding = this.#excuse(assumption, all) ?? (await this.#try(assumption, read));
        this.site.call.signal?.throwIfAborted();
        if (finding.outcome === "holds") this.#passed.add(assumption.id);
        else finding.endsStory = round === story && !this.#lacks(assumption);
        this.#findings.set(assumption, finding);
      }
      const waiting = round.filter((each) => this.#findings.get(each)?.outcome === "holds");
      read = await this.#read(waiting, rounds[at + 1]);
      for (const assumption of waiting) this.#findings.set(assumption, await this.#inspect(assumption, read));
    }
    return [...this.#findings.values()];
  }

  #lacks({ needs }: Assumption): boolean {
    const { dialect, get } = this.site.session;
    return needs !== undefined && (needs === "Unity Catalog" ? dialect !== "unity" : !get);
  }

  #excuse(assumption: Assumption, all: Assumption[]): Finding | undefined {
    const { needs, beyond, after = [] } = assumption;
    if (beyond || this.#lacks(assumption)) return notChecked(assumption, `needs ${beyond ?? needs}.`);
    const missed = all.find(({ id }) => id && after.includes(id) && !this.#passed.has(id));
    return missed && notChecked(assumption, `it builds on "${missed.name}".`);
  }

  async #try(assumption: Assumption, read: Read): Promise<Finding> {
    const { backend, call, log } = this.site;
    try {
      for (const step of assumption.steps ?? []) {
        const from = log.length;
        const got = await take(step, this.site, read.snapshot).then(
          (answer) => ("gives" in step ? difference(step.gives, answer) : undefined),
          messageOf,
        );
        const obstacle = this.#obstacle(from) ?? ("declare" in step ? read.obstacle : undefined);
        // A refusal counts only if it is about the statement.
        if (obstacle && (got !== undefined || "refused" in step)) return notChecked(assumption, obstacle);
        if (got === undefined) continue;
        if ("given" in step) return notChecked(assumption, `it could not be set up: ${gist(got)}`);
        // A refusal is loud, so it makes nothing unsafe.
        if ("sql" in step || "declare" in step)
          return differs({ name: assumption.name, otherwise: "An apply that does this fails." }, got);
        return differs(assumption, got);
      }
      return { name: assumption.name, outcome: "holds", detail: "" };
    } finally {
      if (assumption.undo) await backend.execute(assumption.undo, { onNotice: call.onNotice });
    }
  }

  async #inspect(assumption: Assumption, { snapshot, obstacle }: Read): Promise<Finding> {
    const got = await inspect(assumption, snapshot, this.site).then(() => undefined, messageOf);
    // What a hindered read lacks may be there all the same.
    const wantsAbsence = JSON.stringify(assumption.shows ?? {}).includes(":null");
    if (obstacle && (got !== undefined || wantsAbsence)) return notChecked(assumption, obstacle);
    return got === undefined
      ? { name: assumption.name, outcome: "holds", detail: "" }
      : differs(assumption, got);
  }

  /** One read ends a round, and the next is planned against it. */
  async #read(ended: Assumption[], next: Assumption[] = []): Promise<Read> {
    const from = this.site.log.length;
    const shows = ended.flatMap(({ shows = {} }) => Object.entries(shows));
    const snapshot = await readFor(
      [...ended, ...next.filter((each) => !this.#lacks(each))],
      shows,
      this.site,
    );
    this.site.call.signal?.throwIfAborted();
    return { snapshot, obstacle: this.#obstacle(from) };
  }

  /** The first fault since that place in the log that says nothing of how the platform behaves. */
  #obstacle(from: number): string | undefined {
    for (const { kind, fault } of this.site.log.slice(from)) {
      // That is how the API says that a table is absent.
      if (!fault || (kind === "rest" && fault.status === 404)) continue;
      if (fault.status === 403 || this.site.core.call("is_denial", fault))
        return `needs a privilege: ${gist(fault.message)}`;
      if (fault.kind !== "final" || /^(TIMEOUT|CANCELLED|QUOTA_EXCEEDED)/.test(fault.type))
        return `it could not be run: ${gist(fault.message)}`;
    }
    return undefined;
  }
}

const notChecked = ({ name }: Assumption, detail: string): Finding => ({
  name,
  outcome: "not checked",
  detail,
});

function differs({ name, otherwise, avoid }: Assumption, got: string): Finding {
  return {
    name,
    outcome: "differs",
    detail: `${gist(got)} ${otherwise}${avoid ? ` Avoid ${avoid}.` : ""}`,
    avoid,
  };
}
