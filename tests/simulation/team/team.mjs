// Plays a script: one team's history, from its first apply until every target has caught up.

import { liveOf } from "../oracle/declared.mjs";
import { entriesOf } from "../oracle/reports.mjs";
import { Checkout } from "../world/checkout.mjs";
import { NEW_TARGET, TARGETS } from "../world/site.mjs";
import { editByHand, write } from "./by-hand.mjs";
import { COMMANDS } from "./commands.mjs";
import { Deployment } from "./deployment.mjs";
import { born, edited } from "./edits.mjs";
import { foundingFiles } from "./estate.mjs";
import { momentOf } from "./estate-edits.mjs";
import { changesBetween, withReviewedDrops } from "./files.mjs";
import { hintsOf } from "./hints.mjs";
import { History } from "./history.mjs";
import { Memory } from "./memory.mjs";
import { Target } from "./target.mjs";
import { catchUp } from "./ways-out.mjs";

/** A step is the first of these keys that it has. */
const STEPS = {
  edit(team, step) {
    const files =
      !team.site.lacks.includes(step.edit) && edited(team.history.at(step.branch), step, team.serial);
    if (team.commit(files, step.branch)) team.seen.add(`edit: ${step.edit}`);
  },
  merge: (team, step) => team.commit(team.history.merged(step.merge)) && team.seen.add("git merge"),
  git_revert: (team, step) =>
    team.commit(withReviewedDrops(team.history.head, team.history.reverted(step.git_revert))) &&
    team.seen.add("git revert"),
  deploy: (team, step) => team.deploy(team.targets[step.deploy], team.history.at(step.from), step),
  catch_up: (team, step) => catchUp(team, team.targets[step.catch_up]),
  command: (team, step) => COMMANDS[step.command](team, team.targets[step.target], step),
  writer(team, step) {
    const target = team.targets[step.target];
    const table = born(target.resolve(target.files).tables, step.writer);
    return write(target, table && liveOf(target.catalog, table));
  },
  hand(team, step) {
    const target = team.targets[step.target];
    return editByHand(target, target.resolve(target.files), step);
  },
};

function keepsHints(before, after) {
  const [old, now] = [before, after].map(({ tables }) =>
    tables.flatMap(hintsOf).map(({ id, column }) => `${id} ${column?.type}`),
  );
  return old.every((hint) => now.includes(hint));
}

const MOST_ROUNDS = 6;

class Stop extends Error {}

class Team {
  targets = {};
  /** What happened, for a person to read. */
  log = [];
  /** `{ kind, detail }` of each broken invariant, where the kind starts with its number. */
  findings = [];
  bugs = [];
  /** The edits, routes and faults that really happened. */
  seen = new Set();
  counts = { applied: 0, finished: 0, stamped: 0 };
  memory = new Memory();
  /** The ids of the hints that a refusal has had them put back. */
  putBack = new Set();
  everRetired = new Set();
  /** Until they start a branch, or lose a hint, or change one's column before it is recorded. */
  isTidy = true;
  #serial = 0;

  constructor(product, site, has, isKnown) {
    Object.assign(this, { product, site, has, isKnown });
    this.history = new History(foundingFiles(has));
    this.checkout = new Checkout(site, has.includes("yaml") ? "yaml" : "json");
  }

  serial = () => ++this.#serial;

  /** Gives `false`, so that a check can end with it. */
  found = (invariant, cause, detail) => {
    const kind = `${invariant} ${cause}`;
    if (!this.findings.some((each) => each.kind === kind)) {
      this.findings.push({ kind, detail });
      this.log.push(`    !! ${kind}`);
    }
    return false;
  };

  commit(files, branch) {
    const before = this.history.at(branch);
    const isCommitted = this.history.commit(files, branch);
    if (isCommitted) this.memory.learn(files, before);
    // One that is declared again starts empty where it was dropped, as the manual says.
    for (const { $id } of isCommitted ? files.retired : []) this.everRetired.add($id);
    if (isCommitted) this.log.push(...changesBetween(before, files).map((line) => `      ${line}`));
    return isCommitted;
  }

  cli(args, fetch, whenAsked) {
    return this.product.cli(args, {
      cwd: this.checkout.root,
      env: this.site.warehouse.env,
      fetch,
      whenAsked,
    });
  }

  async deploy(target, files, step) {
    target.catalog.clock = momentOf(this.#serial + 0.5);
    const run = await new Deployment(this, target, files, step).go();
    this.#stopIfBroken();
    return run;
  }

  tell({ target, route, code, report, stderr, isKilled, fault, isRival, sent }) {
    if (sent.length > 0) this.seen.add(`route: ${route}`);
    if (fault) this.seen.add(`fault: ${fault}`);
    const failures = (report ? entriesOf(report) : []).flatMap(({ name, failures }) =>
      failures.map((each) => `${name}: ${each.rule ?? each.reason ?? each.exception_type}`),
    );
    const ending = isKilled
      ? "killed"
      : [`exit ${code}`, ...(report ? failures : [stderr.match(/^error: .*/m) ?? stderr])].join("; ");
    this.log.push(
      `    ${isRival ? "the second apply" : route} on ${target.name}${fault ? `, where a statement ${fault}` : ""}: ${ending}`,
    );
  }

  #stopIfBroken() {
    if (this.bugs.length > 0) throw this.bugs[0];
    if (!this.findings.every(({ kind }) => this.isKnown(kind))) throw new Stop();
  }

  async play(steps) {
    for (const name of TARGETS) this.targets[name] = new Target(this, name);
    const [first, ...others] = Object.values(this.targets);
    const founding = await this.deploy(first, this.history.head, { route: "library" });
    if (founding.code !== 0) return this.found(6, "the first apply fails", founding.stderr);
    for (const target of others) await target.copy(founding);
    for (const target of [first, ...others]) await target.addRows(this.has.includes("policies"));
    this.log = [];
    for (const step of steps) {
      this.log.push(`  ${JSON.stringify(step)}`);
      const before = this.history.head;
      await STEPS[Object.keys(STEPS).find((key) => key in step)](this, step);
      this.isTidy &&= !step.branch && (step.catch_up || keepsHints(before, this.history.head));
      this.#stopIfBroken();
    }
    this.log.push("  every target catches up, and a new one is built");
    this.targets[NEW_TARGET] = new Target(this, NEW_TARGET);
    // A way out for one target is a new commit for the others.
    for (let rounds = 0, head; head !== this.history.head; rounds++) {
      if (rounds === MOST_ROUNDS) return this.found(6, "each target's way out undoes another's", "");
      head = this.history.head;
      for (const target of Object.values(this.targets)) if (!(await catchUp(this, target))) return;
    }
    this.checkout.switchTo(this.history.head);
    const { code, stdout } = await new Deployment(this, this.targets.prod, this.history.head, {}).plan(
      "--detailed-exitcode",
    );
    if (code !== 0) this.found(5, "the plan is not empty after an apply that succeeded", stdout);
    this.counts.finished++;
  }
}

/** Gives `{ findings, log, counts }`. It goes on after a finding that `isKnown`, and stops at any other. */
export async function play({ has, steps }, product, site, isKnown) {
  const team = new Team(product, site, has, isKnown);
  try {
    await team.play(steps);
  } catch (error) {
    if (!(error instanceof Stop))
      team.found(0, `the simulation has a bug: ${error.message.split("\n")[0]}`, error.stack);
  } finally {
    team.checkout.remove();
  }
  const { findings, log, counts, seen } = team;
  return { findings, log, counts: { ...counts, seen: [...seen] } };
}
