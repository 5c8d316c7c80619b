// One commit's way to one target, by a route and perhaps through a fault, with the oracle at every statement.
import { isDeepStrictEqual } from "node:util";
import { SqlError } from "../../support/warehouse/tokens.mjs";
import { factsOf } from "../oracle/declared.mjs";
import { judgeDrop } from "../oracle/drops.mjs";
import { entriesOf, judgeApply, judgeOrigins, judgePlan } from "../oracle/reports.mjs";
import { judgeRoute } from "../oracle/routes.mjs";
import { Sight } from "../oracle/sight.mjs";
import { isRead, line } from "../world/site.mjs";
import { editByHand } from "./by-hand.mjs";
import { aim, FAULTS, Turns } from "./faults.mjs";
import { documentOf, plain } from "./files.mjs";
import { isCompared, ROUTES } from "./routes.mjs";

export class Deployment {
  /** The changes that reached the warehouse: `{ sql, ran }`. */
  sent = [];
  #isStruck = () => false;
  #sight;

  constructor(team, target, files, step) {
    const { catalog, values } = target;
    Object.assign(this, {
      team,
      target,
      files,
      step,
      catalog,
      values,
      route: step.route,
      declared: target.resolve(files),
    });
    this.#sight = new Sight(values, this.declared, target.spent, team.found);
    this.fetch = line(team.site.warehouse, catalog, (sql) => this.#receive(sql), team.bugs);
  }

  async go() {
    const { team, step } = this;
    if (isCompared(step)) this.reference = await this.#rehearse();
    if (step.fault) {
      const planned = this.reference?.report ?? (await this.preview());
      this.#isStruck = aim(step, planned?.steps.flatMap(({ statements }) => statements) ?? []);
    }
    if (step.route !== "library") team.checkout.switchTo(this.files);
    this.values.meet(this.declared);
    const { length } = this.values.dropped;
    Object.assign(this, await ROUTES[step.route](this).finally(() => this.turns?.leave()));
    const rival = await this.rival;
    this.dropped = this.values.dropped.slice(length);
    const known = this.report ?? this.review;
    this.entries = known && entriesOf(known);
    team.tell(this);

    if (!this.isRival) this.#sight.finish(this, rival?.#sight);
    if (!this.isKilled) judgeApply(this, team.found);
    if (!this.isRaced) judgeRoute(this, team.found);
    await this.target.afterApply(this);
    return this;
  }

  async #receive(sql) {
    if (this.isKilled) throw new SqlError("KILLED", "The process is gone.");
    const statement = { sql, ran: false };
    const proceed = () => (isRead(sql) ? this.team.site.run(this.target.name, sql) : this.#change(statement));
    if (!isRead(sql)) {
      await this.turns?.beforeChange();
      this.sent.push(statement);
    }
    if (!this.#isStruck(sql)) return proceed();
    this.fault = this.step.fault;
    this.team.log.push(`      (${this.fault}) ${sql.slice(0, 100)}`);
    return FAULTS[this.fault](this, statement, proceed);
  }

  async #change(statement) {
    const isWatched = this.target.founded.size > 0;
    if (isWatched) this.#sight.beforeStatement();
    judgeDrop(statement.sql, this, this.team.found);
    this.team.log.push(`      ${this.isRival ? "(second) " : ""}${statement.sql}`);
    await this.team.site.run(this.target.name, statement.sql);
    statement.ran = true;
    this.values.afterStatement(this.declared, this.isRaced);
    if (isWatched) this.#sight.afterStatement(statement.sql);
  }

  /** Runs a command that prints a report. */
  async cli(args, whenAsked) {
    // A race is between single statements.
    const pace = this.step.turns ? ["--concurrency", "1"] : [];
    const result = await this.team.cli(
      [...args, "--target", this.target.name, "--format", "json", ...pace],
      this.fetch,
      whenAsked,
    );
    return { ...result, report: result.stdout ? JSON.parse(result.stdout) : undefined };
  }

  async plan(...flags) {
    const result = await this.cli(["plan", ...flags]);
    judgePlan({ ...result, sent: this.sent }, this.team.found);
    if (this.base && result.report && !this.fault)
      judgeOrigins({ ...this, review: result.report }, this.team.found);
    return result;
  }

  /** A saved plan that has run, wholly or in part, has moved the catalog itself. */
  async applyAgain({ code }) {
    // Notes and filled rows are no part of a definition.
    const hasMoved = this.sent.some(({ sql, ran }) => ran && !/^UPDATE|'delta-engine\./.test(sql));
    if (!hasMoved) return;
    const again = new Deployment(this.team, this.target, this.files, {});
    const result = await again.cli(["apply", "--plan", "plan.json"]);
    if (again.sent.length > 0) this.team.found(4, "a saved plan runs a second time", again.sent[0].sql);
    else if (code === 0 && result.code !== 0)
      this.team.found(5, "a saved plan that is applied already is refused", result.stderr);
  }

  /** The commit that a pull request would be compared with. */
  useBase() {
    const files = this.team.history.before(this.files);
    this.base = this.target.resolve(files);
    return this.team.checkout.commit(files);
  }

  /** Between the review and the apply. */
  async between() {
    if (!this.step.hand) return;
    const facts = () =>
      Object.values(this.declared)
        .flat()
        .map((object) => factsOf(this.catalog, object));
    const before = structuredClone(facts());
    this.movedByHand = await editByHand(this.target, this.declared, this.step);
    if (this.movedByHand) this.team.seen.add("a hand edit after the review");
    this.factsMoved = !isDeepStrictEqual(before, facts());
  }

  async sync(options, fetch = this.fetch) {
    const { library } = this.team.product;
    const engine = await library.createEngine(
      library.databricks({ ...this.team.site.warehouse.options, fetch }),
    );
    try {
      const report = await engine.sync(plain(documentOf(this.declared)), {
        concurrency: this.step.turns && 1,
        ...options,
      });
      return { code: 0, report: report.toJSON(), stderr: "" };
    } catch (error) {
      const expected = [
        library.SyncFailedError,
        library.DeclarationError,
        ...(this.fault ? [library.ConfigurationError] : []),
      ];
      if (!expected.some((kind) => error instanceof kind)) throw error;
      return { code: 1, report: error.report?.toJSON(), stderr: error.message };
    }
  }

  /** What the library does to a copy of the catalog. */
  async #rehearse(options) {
    const [copy, sent] = [this.catalog.fork(), []];
    const run = (sql) => {
      if (!isRead(sql)) sent.push(sql);
      return copy.run(sql);
    };
    const { report } = await this.sync(options, line(this.team.site.warehouse, copy, run, this.team.bugs));
    return report && { report, sent };
  }

  async preview() {
    return (await this.#rehearse({ dryRun: true }))?.report;
  }

  /** A second apply plans now, from another commit. Then the two take turns. */
  startRival() {
    const files = this.team.history.at(this.step.rival);
    const rival = new Deployment(this.team, this.target, files, { route: "library", turns: this.step.turns });
    this.turns = new Turns(this.step.turns);
    Object.assign(rival, { turns: this.turns, isRival: true, isRaced: true });
    this.isRaced = true;
    return this.turns.handOver(() => {
      this.rival = rival.go().catch((error) => void this.team.bugs.push(error));
    });
  }
}
