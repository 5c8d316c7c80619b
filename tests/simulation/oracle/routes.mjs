// Invariant 4: every route sends the same statements for the same change. A saved plan applies if nothing that it
// relies on has moved, and else runs nothing.
import { isDeepStrictEqual } from "node:util";
import { plain } from "../team/files.mjs";
import { needsOf } from "./declared.mjs";
import { declarationOf, entriesOf, isAbout, statementsOf } from "./reports.mjs";

const sorted = (statements) => statements.toSorted().join("\n");

/** Whether a key, a query, a mask or a schema links the object to any of these, either way round. */
function isLinked(name, others, declared, catalog) {
  const needs = (user) => needsOf(user, declared, catalog);
  return others.some((other) => needs(other).has(name) || needs(name).has(other));
}

function judgeReviewed(run, found) {
  const { review, sent, declared, catalog, movedByHand, reference } = run;
  const changing = entriesOf(review).filter((entry) => statementsOf(entry).length > 0);
  const changed = changing.map(({ name }) => name);
  const runs = ({ failures }) => failures.every(({ reason }) => reason === "HELD_BACK");
  if (run.factsMoved && changing.some((entry) => isAbout(entry, movedByHand) && runs(entry))) {
    if (sent.length > 0)
      found(4, "a reviewed plan runs though an object that it changes has moved", movedByHand.$name);
    return false;
  }
  if (sent.length > 0 || changed.length === 0) return true;
  // A saved plan with a failure runs nothing, and so does any reviewed plan whose rows do not fit.
  const failures = (report) =>
    entriesOf(report).filter(({ failures }) => failures.some(({ phase }) => phase === "PLANNING"));
  if ((run.isSaved && review.has_failures) || failures(reference.report).length > failures(review).length)
    return false;
  if (run.fault || (movedByHand && isLinked(movedByHand.$name, changed, declared, catalog))) return false;
  // A plan that shows more relies on every function, as a policy that it has not read may call one.
  const opens = changing
    .flatMap(statementsOf)
    .some((sql) => /^GRANT|OWNER TO|^\w+ VIEW|MASK|ROW FILTER/.test(sql));
  if (movedByHand?.$kind === "functions" && opens) return false;
  const parents = declared.tables.flatMap(({ $name, foreign_keys = [] }) =>
    changed.includes($name) ? foreign_keys : [],
  );
  const hasAccess = ({ $name, grants, owner }) =>
    (grants || owner) && !changed.includes($name) && parents.some(({ references }) => references === $name);
  const cause = declared.tables.some(hasAccess)
    ? ", where a changed table's parent declares grants or an owner"
    : "";
  return found(4, `a reviewed plan is refused though nothing has moved${cause}`, run.stderr);
}

/** What a plan says, but for when it was made and how it counts what it left out. */
function contentOf(report = {}) {
  const { started_at, ended_at, snapshot_taken_at, not_looked_at, unread_files, ...content } = report;
  return content;
}

/** `reference` is what the library's `sync` did on a copy of the catalog: `{ report, sent }`. */
export function judgeRoute(run, found) {
  const { route, reference, review, sent, entries } = run;
  if (review?.unread_files) run.team.seen.add("a plan that leaves files unread");
  if (run.fromOneFile && !run.fault) {
    const both = [review, run.fromOneFile.report].map(contentOf);
    if (!isDeepStrictEqual(...both))
      return found(
        4,
        "a file that --changed did not read bears on its plan",
        both.map((each) => JSON.stringify(each)).join("\n"),
      );
  }
  if (review && !judgeReviewed(run, found)) return;
  if (!reference || run.movedByHand || run.isKilled) return;
  // A function that is replaced by hand loses its notes, and only the base still shows that a consent is spent.
  if (run.base && run.target.wasReplacedByHand && run.stderr.includes("consent for this name is spent"))
    return;
  const detail = `It sent:\n${sorted(sent.map(({ sql }) => sql))}\nThe library sent:\n${sorted(reference.sent)}\n${run.stderr}`;
  if (!run.isPartial && !run.fault && sorted(sent.map(({ sql }) => sql)) !== sorted(reference.sent))
    return found(4, `the route "${route}" sends other statements than the library`, detail);

  // A key goes first only to make way for a parent, which --select may have left out.
  const comparable = (entry) => (route === "select" ? statementsOf(entry).toSorted() : statementsOf(entry));
  for (const expected of entriesOf(reference.report).filter(({ has_failures }) => !has_failures)) {
    const entry = entries?.find(({ name, kind }) => name === expected.name && kind === expected.kind);
    if (
      entry &&
      !entry.has_failures &&
      !run.hasWriter &&
      !isDeepStrictEqual(comparable(entry), comparable(expected))
    )
      return found(4, `the route "${route}" plans other statements than the library`, detail);
    const [now, then] = [run.declared, run.base].map((side) => side && declarationOf(side, expected));
    if (
      entries &&
      !entry &&
      run.base &&
      statementsOf(expected).length > 0 &&
      !isDeepStrictEqual(plain(now), plain(then ?? null))
    )
      return found(4, `the route "${route}" passes over a declaration that has changed`, expected.name);
  }
}
