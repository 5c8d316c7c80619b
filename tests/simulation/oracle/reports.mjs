// Invariant 5: reports tell the truth about what ran, what happened, whose change it is, and the exit code.
import { isDeepStrictEqual } from "node:util";
import { objectsOf, plain } from "../team/files.mjs";
import { columnsEver, hintsOf } from "../team/hints.mjs";
import { isBehind } from "./agreement.mjs";
import { differences, liveOf, needsOf } from "./declared.mjs";
import { isPlainCast } from "./meaning.mjs";

export const entriesOf = (report) => [...report.tables, ...(report.objects ?? [])];
export const statementsOf = (entry) => entry.planned_sql_statements;

/** A function may have the name of a table. */
export const isAbout = ({ name, kind = "table" }, object) =>
  name === object?.$name && `${kind.replace(" ", "_")}s` === (object.retired ? object.$list : object.$kind);
export const declarationOf = (declared, entry) =>
  objectsOf(declared).find((object) => isAbout(entry, object));

const count = (list, test) => list.filter(test).length;

function judgeTotals(report, code, found) {
  const failed = count(entriesOf(report), ({ failures }) => failures.length > 0);
  if (code !== (failed > 0 ? 1 : 0) || report.has_failures !== failed > 0)
    found(5, "the exit code does not follow the failures", `exit ${code} with ${failed} failed`);
  if (report.counts.failed !== failed)
    found(5, "the failed objects are miscounted", JSON.stringify(report.counts));
}

function changesNothing(catalog, sql) {
  const copy = catalog.fork();
  try {
    copy.run(sql);
  } catch {
    return false;
  }
  return isDeepStrictEqual(copy, catalog);
}

/** `sent` is what the warehouse saw: `{ sql, ran }`. */
function judgeOutcomes({ report, sent, isRaced, catalog, fault }, found) {
  const claims = entriesOf(report).flatMap((entry) =>
    statementsOf(entry).map((sql, at) => ({ sql, outcome: entry.statement_outcomes?.[at] ?? "not run" })),
  );
  for (const sql of new Set([...claims, ...sent].map((each) => each.sql))) {
    const said = (outcome) => count(claims, (claim) => claim.sql === sql && claim.outcome === outcome);
    const ran = count(sent, (each) => each.sql === sql && each.ran);
    if (ran > said("ran") + said("may have run"))
      found(5, "a statement ran that the report says did not", sql);
    // The manual lets a statement count as run if its work is done all the same.
    const isExcused = isRaced || sent.some((each) => each.sql === sql && each.hasConflicted);
    const what =
      /TBLPROPERTIES.*'delta-engine\./.test(sql) && /answer|arrives/.test(fault)
        ? "after a lost answer, a note that was never written"
        : "a statement that did not run";
    if (ran < said("ran") && !isExcused && !changesNothing(catalog, sql))
      found(5, `${what} is reported as having run`, sql);
  }
}

function judgeEntry(entry, run, found) {
  const { declared, catalog } = run;
  const wanted = declarationOf(declared, entry);
  const left = differences(catalog, wanted);
  const isTrusted = !run.isRaced && !isAbout(entry, run.movedByHand);
  if (isTrusted && entry.failures.length === 0 && left.length > 0)
    found(5, `an object is reported as ${entry.state}, but differs in its ${left[0]}`, entry.name);
  if (entry.state === "unchanged" && entry.changes.length > 0) {
    const isHeld = entry.failures.some(({ reason }) => reason === "HELD_BACK");
    found(
      5,
      `an object with changes is reported as unchanged${isHeld ? ", where its grant is held back" : ""}`,
      entry.name,
    );
  }

  for (const { code, subject, outcome } of isTrusted ? entry.hazards : []) {
    // One apply may drop a column and add another of its name.
    const isGone = run.dropped.some(
      ({ name, table }) => name === subject && table === liveOf(catalog, wanted)?.id,
    );
    if (code === "data-loss" && !wanted.retired && outcome === (isGone ? "did not happen" : "happened"))
      found(5, `a drop is reported as "${outcome}", which is not so`, `${entry.name}.${subject}`);
  }
  for (const { phase, references, reason } of entry.failures) {
    // The other apply may have removed what linked them.
    if (phase !== "DEPENDENCY" || run.isRaced) continue;
    // Two objects are linked if something reads through both. A schema's undeclared views may read any guarded table.
    const guarded = [...declared.tables, ...declared.retired].filter((table) =>
      /"(mask|row_filter|secret|geo|retired)"/.test(JSON.stringify(table)),
    );
    const users = objectsOf(declared).map(({ $name, $kind }) => {
      const inside = /schemas|catalogs/.test($kind)
        ? [...guarded, ...objectsOf(declared).filter((each) => each.$name.startsWith(`${$name}.`))]
        : [];
      return [$name, ...inside.map((each) => each.$name)].flatMap((name) => [
        ...needsOf(name, declared, catalog),
      ]);
    });
    // It may wait for one that is itself held back by the same cause.
    const waiting = entriesOf(run.report).filter((each) =>
      each.failures.some((other) => other.references === references),
    );
    const linked = new Set([entry.name]);
    for (const name of linked)
      for (const needs of waiting.some((each) => each.name === name) ? users : [])
        if (needs.includes(name)) for (const other of needs) linked.add(other);
    if (!linked.has(references))
      found(
        5,
        `an unrelated object is blamed${reason === "HELD_BACK" ? " for a grant that is held back" : ""}`,
        `${entry.name} blames ${references}`,
      );
  }
}

/** A column that came under its new name in this run, with a `convert` that was written with that rename. */
function judgeRenames({ declared, values, catalog, sent, report }, found) {
  for (const table of declared.tables) {
    if (report.tables.find(({ name }) => name === table.$name)?.failures.length !== 0) continue;
    for (const { name, renamed_from, convert, $convert } of table.columns) {
      if (!convert?.startsWith(`${renamed_from} `) || isPlainCast(convert)) continue;
      const field = values.field(liveOf(catalog, table), name);
      const story = values.stories.get(field?.id);
      const wasRenamed = sent.some(({ sql }) =>
        sql.includes(`RENAME COLUMN \`${renamed_from}\` TO \`${name}\``),
      );
      if (
        !wasRenamed ||
        !field.values.some(Number) ||
        story.steps.some(({ hint }) => hint === `${table.$id} ${$convert}`)
      )
        continue;
      story.isSpoilt = true;
      found(
        5,
        "a column is renamed and reported as applied, but its convert has not run",
        `${table.$name}.${name}`,
      );
    }
  }
}

export function judgeApply(run, found) {
  const { report, code, sent, stderr, declared, catalog } = run;
  if (report) {
    judgeTotals(report, code, found);
    judgeOutcomes(run, found);
    for (const entry of entriesOf(report)) judgeEntry(entry, run, found);
    if (!run.isRaced) judgeRenames(run, found);
    return;
  }
  if (code !== 1 || sent.length > 0)
    found(5, "an apply gives no report, though it was not refused", `exit ${code}\n${stderr}`);
  for (const object of objectsOf(declared)) {
    if (stderr.includes(`${object.$name}: applied`) && differences(catalog, object).length > 0)
      found(5, `a refusal says that a ${object.$kind.slice(0, -1)} is applied, which is not`, stderr);
  }
}

const HINTS = ["tighten", "lossy"];

/** With `--base`, what the catalog had to catch up on anyway is drift, and what the edit asks for is the change's. */
export function judgeOrigins({ review, declared, base, catalog, target }, found) {
  // No column need show that a hint is still to come.
  const awaitsHint = (object) => hintsOf(object).some(({ id }) => !target.had.has(id));
  const isInSync = objectsOf(base).every(
    (object) =>
      differences(catalog, object).length === 0 &&
      !awaitsHint(object) &&
      !(object.query && isBehind(object.$name, base, catalog)),
  );
  const isUnedited = isDeepStrictEqual(plain(base), plain(declared));
  for (const entry of entriesOf(review)) {
    const [now, then] = [declarationOf(declared, entry), declarationOf(base, entry)];
    if (now.retired || then?.retired) continue;
    const origins = [...entry.changes, ...entry.hazards].map(({ origin }) => origin);
    const detail = `${entry.name}: ${JSON.stringify([...entry.changes, ...entry.hazards])}`;
    if (isInSync && origins.includes("drift"))
      found(5, "a change is called drift, though the catalog is as the base declares", detail);
    if (isUnedited && origins.includes("change"))
      found(5, "drift is called this change's, though no file has changed", detail);
    if (
      then?.body &&
      now.body !== then.body &&
      entry.hazards.some(({ code, origin }) => code === "data-exposed" && origin === "drift")
    )
      found(5, "the exposure by a function's new body is called drift", detail);
    const isFreed = now.columns?.some((column) =>
      HINTS.some(
        (key) => column[key] && then && columnsEver(then).every((old) => old.$id !== column.$id || !old[key]),
      ),
    );
    const withoutHints = (table) =>
      JSON.stringify(plain(table), (key, value) => (HINTS.includes(key) ? undefined : value));
    if (
      isFreed &&
      withoutHints(now) === withoutHints(then) &&
      statementsOf(entry).some((sql) => /SET NOT NULL|DROP COLUMN/.test(sql)) &&
      !origins.includes("change")
    )
      found(5, "what a new tighten or lossy sets free is called drift", detail);
  }
}

export function judgePlan({ report, code, sent }, found) {
  if (sent.length > 0) found(5, "a command that only reads has sent a change", sent[0].sql);
  if (report) judgeTotals(report, code, found);
}
