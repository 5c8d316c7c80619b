// One environment, and what the oracle remembers about it.
import { compareTargets } from "../oracle/agreement.mjs";
import { declarationOf, entriesOf } from "../oracle/reports.mjs";
import { judgeNewTarget } from "../oracle/sight.mjs";
import { Values } from "../oracle/values.mjs";
import { policiesFor, ROWS, silver, UNDECLARED, UNDECLARED_GRANTS } from "./estate.mjs";
import { momentOf } from "./estate-edits.mjs";
import { fill, nameOf, objectsOf, resolve } from "./files.mjs";
import { hintsOf, namesOf } from "./hints.mjs";

export class Target {
  /** The declared id of each table that got the first rows, by the stand-in's id. */
  founded = new Map();
  /** The consents to exposure that it has had. */
  spent = new Set();
  /** By their ids, the hints of each table that an apply has finished or a stamp has noted. */
  had = new Map();
  /** `TABLE NAME` for each column that a stamp has left as it was, and no name for the table's own. */
  excused = new Set();
  /** The files that it was last brought to, and whether nothing has touched it since. */
  files;
  isInSync = false;
  /** Of a function. */
  wasReplacedByHand = false;
  /** The text of the last saved plan that changed it. */
  savedPlan;

  constructor(team, name) {
    Object.assign(this, {
      team,
      name,
      catalog: team.site.catalog(name),
      variables: team.site.variables(name),
    });
    this.catalog.clock = momentOf(0);
    this.values = new Values(this.catalog, team.found);
  }

  resolve(files) {
    return resolve(files, this.name, this.variables);
  }

  /** Runs the statements that built another target, which is quicker than an apply of its own. */
  async copy({ target, sent, files }) {
    const mine = new Map(
      Object.entries(target.variables).map(([key, theirs]) => [theirs, this.variables[key]]),
    );
    const declared = this.resolve(files);
    for (const { sql } of sent)
      await this.team.site.run(
        this.name,
        sql.replace(/\w+/g, (word) => mine.get(word) ?? word),
      );
    this.values.afterStatement(declared);
    for (const table of declared.tables) this.values.adopt(table);
    this.files = files;
  }

  async addRows(hasPolicies) {
    for (const sql of [...ROWS, ...UNDECLARED_GRANTS, ...(hasPolicies ? policiesFor(this.name) : [])])
      await this.team.site.run(this.name, fill(sql, this.variables));
    this.values.accept("first rows");
    for (const { $name, $id } of this.resolve(this.files).tables)
      this.founded.set(this.catalog.table($name).id, $id);
    await this.addUndeclared();
    if (!this.team.site.lacks.includes("govern a materialized view"))
      await this.team.site.attempt(
        this.name,
        fill(`CREATE MATERIALIZED VIEW ${silver("daily")} AS SELECT 1 AS id`, this.variables),
      );
  }

  addUndeclared() {
    return this.team.site.attempt(
      this.name,
      fill(`CREATE VIEW ${nameOf(UNDECLARED)} AS ${UNDECLARED.query}`, this.variables),
    );
  }

  async #behindTheBack(who, origin, statements) {
    let ran = false;
    for (const sql of statements) {
      const isDone = await this.team.site.attempt(this.name, sql);
      this.team.log.push(`      (${who}${isDone ? "" : ", refused"}) ${sql}`);
      this.values.accept(origin);
      ran ||= isDone;
      if (!isDone && origin) break;
    }
    return ran;
  }

  /** Says whether the first statement ran. */
  byHand(...statements) {
    this.isInSync = false;
    return this.#behindTheBack("by hand", "by hand", statements);
  }

  asWriter(...statements) {
    return this.#behindTheBack("a writer", undefined, statements);
  }

  /** A stamp owns up to the columns that the refusal named, and those whose hints are not the ones it has had. */
  excuse(table, live, named) {
    const hints = hintsOf(table);
    const lacking = [...this.had.values()].filter(
      ({ id }) => id.startsWith(`${table.$id} `) && !hints.some((hint) => hint.id === id),
    );
    const differing = [...lacking, ...hints.filter(({ id }) => !this.had.has(id))];
    for (const name of [...named, ...differing.map((hint) => hint.name)].flatMap((each) =>
      namesOf(table, each),
    )) {
      this.excused.add(`${table.$id} ${name}`);
      const story = this.values.stories.get(this.values.field(live, name)?.id);
      if (story) story.isSpoilt = true;
    }
    for (const { id } of lacking) this.had.delete(id);
    for (const hint of hints) this.had.set(hint.id, hint);
  }

  async afterApply({ declared, files, report, code, sent, isKilled, isPartial, isRaced, movedByHand }) {
    const { team } = this;
    const isTrusted = report && !isKilled && !isRaced;
    const entries = isTrusted ? entriesOf(report) : [];
    for (const entry of entries.filter(({ failures }) => failures.length === 0)) {
      const object = declarationOf(declared, entry);
      if (object.$kind === "tables") this.values.adopt(object);
      for (const hint of hintsOf(objectsOf(files)[objectsOf(declared).indexOf(object)]))
        this.had.set(hint.id, hint);
      for (const serial of Object.values((entry.has_changes && object.$accepts) || {}))
        this.spent.add(serial);
    }
    if (sent.length > 0) this.isInSync = false;
    if (!isTrusted || code !== 0) return;
    if (sent.length > 0 && this.files) team.counts.applied++;
    if (isPartial || movedByHand) return;
    Object.assign(this, { files, isInSync: true });
    const excused = (target) => new Set([...target.excused, ...[...team.everRetired].map((id) => `${id} `)]);
    const side = (target) => ({ ...target, excused: excused(target), declared: target.resolve(files) });
    for (const other of Object.values(team.targets)) {
      if (other === this || !other.isInSync || other.files !== files) continue;
      compareTargets([side(other), side(this)], team.found);
      if (this.founded.size === 0) judgeNewTarget(side(this), side(other), team.found);
    }
  }
}
