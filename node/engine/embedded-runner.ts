import type { Core } from "../../wasm/boundary/core.js";
import type { Snapshot } from "../../wasm/boundary/documents.js";
import type { PlanInput } from "../../wasm/boundary/protocol.js";
import type { EmbeddedCatalog, ReadRequest } from "./backend.js";
import type { RunControl } from "./options.js";
import { widened } from "./reads.js";
import { CANCELLED, type Job, type Ran, type Runner, statementCounts } from "./runner.js";

/** Changes a catalog by projecting the plan onto its snapshot, all at once. */
export class EmbeddedRunner implements Runner {
  constructor(
    private readonly core: Core,
    private readonly catalog: EmbeddedCatalog,
    private readonly control: RunControl,
  ) {}

  async read(request: ReadRequest): Promise<Snapshot> {
    return this.#excerpt(await this.catalog.snapshot(), request);
  }

  async probed<Plan>(planned: Plan): Promise<Plan> {
    return planned;
  }

  async impact(risks: readonly object[], { options }: PlanInput) {
    const snapshot = await this.catalog.snapshot();
    return this.core.call("impact", { risks, snapshot, offline: options?.offline, answers: [] }).impact;
  }

  async change({ request, decide }: Job): Promise<Ran> {
    let ran: Ran | undefined;
    await this.catalog.update((current) => {
      const planned = decide(this.#excerpt(current, request));
      const { input, report } = planned;
      const cancelled = this.control.cancelled();
      const outcomes = Array.from(statementCounts(report), ([object, applied]) =>
        cancelled ? { object, applied: 0, failure: CANCELLED } : { object, applied },
      );
      ran = { planned, outcomes };
      if (cancelled || outcomes.length === 0) return undefined;
      return this.core.call("project", { ...input, onto: current, now: new Date().toISOString() });
    });
    if (!ran) throw new TypeError("The catalog's update() never called the function that it was given.");
    const total = ran.outcomes.reduce((sum, { applied }) => sum + applied, 0);
    if (total > 0) this.control.progress({ phase: "apply", done: total, total });
    return ran;
  }

  #excerpt(snapshot: Snapshot, { details, ...request }: ReadRequest): Snapshot {
    const found = this.core.call("excerpt", { ...request, snapshot });
    const wider = widened(request, details(found));
    if (wider) return this.#excerpt(snapshot, { ...wider.request, details });
    const total = Math.max(request.tables.length, found.tables?.length ?? 0);
    this.control.progress({ phase: "read", done: total, total });
    return found;
  }
}
