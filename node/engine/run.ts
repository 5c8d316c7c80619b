import type { Core } from "../../wasm/boundary/core.js";
import type { SavedPlan, Target } from "../../wasm/boundary/documents.js";
import { IndexedPlan } from "../../wasm/indexed-plan.js";
import { announceDeferred, planRequest, type Tables } from "../../wasm/plan.js";
import { Report } from "../../wasm/report.js";
import { savePlan } from "../../wasm/saved-plan.js";
import { SyncFailedError } from "./errors.js";
import type { Preview, PreviewOptions, RunControl } from "./options.js";
import { planRead } from "./reads.js";
import type { Job, Runner } from "./runner.js";

type SavablePlan = IndexedPlan & { tables: SavedPlan["tables"]; risks: object[] | undefined };

/** The steps that one call of an engine is made of. */
export class Run {
  readonly #startedAt = new Date().toISOString();
  #announced = false;

  constructor(
    readonly core: Core,
    readonly runner: Runner,
    private readonly control: RunControl,
  ) {}

  planning(tables: Tables, options: PreviewOptions, preview = false): Job<SavablePlan> {
    const request = planRequest(this.core, tables, options);
    return {
      request: {
        ...planRead(this.core, request, options.probe),
        ...(preview && { preview }),
        ...(preview && options.quick && { quick: true }),
      },
      probe: options.probe,
      decide: (snapshot) => {
        const input = { ...request, snapshot };
        const { report, index, risks, tables } = this.core.call("save", {
          ...input,
          now: this.#startedAt,
          with_risks: options.impact,
        });
        return Object.assign(new IndexedPlan(input, report, index), { tables, risks });
      },
    };
  }

  async plan<Plan extends IndexedPlan & Partial<SavablePlan>>(job: Job<Plan>): Promise<Plan> {
    const planned = job.decide(await this.runner.read(job.request));
    if (planned.risks) {
      planned.report.impact = planned.input.impact = await this.runner.impact(planned.risks, planned.input);
      // The plan says which of the views that were found are not declared.
      if (planned.report.impact?.some(({ views }) => views?.length))
        planned.report.impact = this.core.call("plan", { ...planned.input, now: this.#startedAt }).impact;
    }
    return job.probe ? this.runner.probed(planned, true) : planned;
  }

  preview(planned: SavablePlan, target: Target): Preview {
    const saved = savePlan(planned.input, planned.tables, target, this.control.commit);
    return { report: this.report(planned), saved };
  }

  async carryOut(job: Job): Promise<Report> {
    // A cancelled read cannot vouch for a reviewed plan, but nothing will run either, so its report is given.
    const decide: Job["decide"] = (found) => (this.control.cancelled() && job.reviewed) || job.decide(found);
    const { planned, outcomes } = await this.runner.change({ ...job, decide });
    const concluded = this.core.call("conclude", { report: planned.report, outcomes });
    const report = this.report({ report: concluded });
    if (report.hasFailures) throw new SyncFailedError(report);
    return report;
  }

  report({ report }: Pick<IndexedPlan, "report">): Report {
    if (!this.#announced) announceDeferred(report, this.control.notice);
    this.#announced = true;
    const times = { started_at: this.#startedAt, ended_at: new Date().toISOString() };
    return new Report(this.core, { ...report, ...times });
  }
}
