// Invariant 6: no dead ends. The team does what each refusal says, and the next apply must get further.
import { liveOf } from "../oracle/declared.mjs";
import { isPlainCast, namesIn } from "../oracle/meaning.mjs";
import { entriesOf, isAbout } from "../oracle/reports.mjs";
import { liveFields } from "../oracle/values.mjs";
import { consentToDrop, constantFor, hint } from "./column-edits.mjs";
import { stamp } from "./commands.mjs";
import { DIVERGENCE, withVariables } from "./divergence.mjs";
import { silver } from "./estate.mjs";
import { fieldsOf, fill, nameOf, objectsOf } from "./files.mjs";
import { changeByHand, emptyByHand, keepOneFilter } from "./guards.mjs";
import { changesOf, hintsOf, hintsOn, namesOf } from "./hints.mjs";
import { consentToExposure } from "./object-edits.mjs";

const MOST_APPLIES = 10;

const inlineHints = (table) => hintsOf(table).filter(({ change }) => change === table);

async function liftPolicies({ target, live }) {
  const masks = live.columns.filter(({ mask }) => mask).map(({ name }) => `ALTER COLUMN ${name} DROP MASK`);
  const clauses = [...masks, ...(live.filter ? ["DROP ROW FILTER"] : [])];
  return (
    clauses.length > 0 && target.byHand(...clauses.map((clause) => `ALTER TABLE ${live.name} ${clause}`))
  );
}

async function dropChecks({ target, live }) {
  const names = Object.keys(live.properties).flatMap(
    (key) => /^delta\.constraints\.(.*)/.exec(key)?.[1] ?? [],
  );
  return (
    names.length > 0 &&
    target.byHand(...names.map((name) => `ALTER TABLE ${live.name} DROP CONSTRAINT ${name}`))
  );
}

/** The rows stay as they are, so it is the expression that is mended. */
function mendExpressions({ object, serial, target }, only) {
  const pending = hintsOf(object).flatMap(({ id, column }) => (target.had.has(id) ? [] : (column ?? [])));
  for (const column of new Set([...pending, ...object.columns])) {
    if (only && column.name !== only) continue;
    const key = ["convert", "rewrite"].find((each) => column[each]);
    if (!pending.includes(column) && (key || column.backfill || !only)) continue;
    if (key) Object.assign(column, { lossy: true }) && hint(column, key, "1", serial);
    if (column.backfill || column.nullable === false) hint(column, "backfill", constantFor(column), serial);
  }
}

/**
 * By rule, or by the class of a statement's error. Each edits `object` in the files or does something to the target,
 * and gives `false` if the message offers nothing that fits.
 */
const WAYS_OUT = {
  ...DIVERGENCE,
  DataLossNotAccepted({ team, object, live, target, subject }) {
    const [found] = namesOf(object, subject).flatMap((name) => target.values.field(live, name) ?? []);
    const story = target.values.stories.get(found?.id);
    // One change cannot both rename a column and drop it.
    const inline = inlineHints(object);
    if (inline.some(({ key, text }) => key === "renamed_from" && text === subject))
      team.memory.record(object, inline);
    const heir = fieldsOf(object).find(
      ({ $id, name }) =>
        story?.ids.includes($id) && ![name, subject].every((each) => target.values.field(live, each)),
    );
    if (!heir) return consentToDrop(object, subject, story?.ids ?? []);
    const [name, field] = heir.name.split(".");
    const column = object.columns.find((each) => each.name === name);
    object.dropped_columns &&= object.dropped_columns.filter((each) => each !== subject);
    Object.assign(
      column,
      field ? { renamed_fields: { [field]: subject.split(".")[1] } } : { renamed_from: subject },
    );
  },
  async HazardNotAccepted(at) {
    const { object, message, serial } = at;
    if (message.includes("Set it to NULL")) await emptyByHand(at);
    const [, names] = /data-exposed: \[(.+?)\]/.exec(message) ?? [];
    return Boolean(names) && consentToExposure(object, names.split(", ").at(-1), serial);
  },
  PolicyMustBeDeclared({ object, column, live, subject }) {
    const isLive = subject === "row filter" ? live?.filter : live?.columns.some(({ mask }) => mask);
    if (subject === "row filter") object.row_filter = isLive ? "ignore" : null;
    else column.mask = isLive ? { function: silver("hide") } : null;
  },
  NonWideningColumnTypeChange({ team, object, column, serial, message }) {
    if (message.includes("Move it to history")) team.memory.record(object, inlineHints(object));
    hint(column, "convert", column.name, serial);
  },
  NonNullableColumnAdd: ({ column, serial }) => hint(column, "backfill", constantFor(column), serial),
  NullabilityTighteningOnExistingColumn: ({ column }) => Object.assign(column, { tighten: true }),
  RowsDoNotFit(at) {
    const { kind } = at.entry.probes.find(({ subject, fails }) => fails && subject === at.subject);
    const mayRound =
      kind === "conversion" && !at.column.lossy && isPlainCast(at.column.convert ?? at.column.backfill);
    if (kind === "lost" || mayRound) at.column.lossy = true;
    else if (kind === "check") at.object.checks = {};
    else if (kind === "nulls") hint(at.column, "backfill", constantFor(at.column), at.serial);
    else mendExpressions(at, at.subject);
  },
  ConvertIgnoresColumn: ({ column }) => Object.assign(column, { lossy: true }),
  ProbeFailed: (at) => mendExpressions(at),
  /** The column under the new name was added by files that did not know of the rename. */
  async AmbiguousColumnRename(at) {
    const { team, target, object, live, message } = at;
    if (/\brecord\b/.test(message)) return team.memory.record(object, inlineHints(object));
    const [, name] = /renamed to '(.+?)'/.exec(message);
    const isIt = (field) => field.name.replace(/^_delta_engine_new_\w{6}_/, "") === name;
    const added = liveFields(live).find(isIt);
    const wanted = object.columns.find((each) => each.name === name);
    // A branch has given the name to a column of another kind, which no stamp can make this one.
    if (added && wanted && !wanted.convert && (added.type.name === "string") !== (wanted.type === "string")) {
      await target.byHand(`ALTER TABLE ${live.name} RENAME COLUMN ${added.name} TO spare`);
      return target.values.follow(target.catalog.table(live.name));
    }
    if (!added || added.values.some((value) => value !== null)) return stamp(at);
    // What was filled from the empty column is theirs to mend too, as the manual says.
    const readsIt = ({ key, text }) =>
      key === "backfill" && namesIn(text).some((each) => namesOf(object, name).includes(each));
    const filled = hintsOf(object).filter((each) => target.had.has(each.id) && readsIt(each));
    for (const each of filled) target.excused.add(`${object.$id} ${each.name}`);
    return target.byHand(`ALTER TABLE ${live.name} DROP COLUMN ${added.name}`);
  },
  ConstraintNameTaken({ object, target, serial }) {
    const itself = [...target.catalog.tables.values()].find(
      ({ id }) => target.founded.get(id) === object.$id,
    );
    const [, schema, name] = itself?.name.split(".") ?? [];
    const variable = Object.keys(target.variables).find((key) => target.variables[key] === schema);
    const former = itself && nameOf({ schema: `\${${variable}}`, name });
    if (former && former !== nameOf(object)) object.renamed_from = former;
    else object.primary_key_name = `pk${serial()}`;
  },
  PrimaryKeyReferencedByForeignKeys({ target, live, declared }) {
    const undeclared = [...target.catalog.tables.values()].filter(
      ({ name }) => !declared.tables.some(({ $name }) => $name === name),
    );
    const drops = undeclared.flatMap(({ name, keys }) =>
      keys.flatMap((key) =>
        key.parent === live.name ? `ALTER TABLE ${name} DROP CONSTRAINT ${key.name}` : [],
      ),
    );
    return target.byHand(...drops);
  },
  RenameReverted({ team, object, target, subject }) {
    if (object.renamed_from) team.memory.record(object, inlineHints(object));
    object.renamed_from = withVariables(subject, target);
  },
  /** One of the two was made empty by files that did not know of the other. */
  AmbiguousTableRename({ target, entry, subject }) {
    const isEmpty = (name) => !target.founded.has(target.catalog.table(name).id);
    return target.byHand(`DROP TABLE ${[entry.name, subject].find(isEmpty)}`);
  },
  UnfinishedChange: ({ column, serial }) => Boolean(column) && hint(column, "backfill", "NULL", serial),
  PropertyMustBeDeclared: ({ object, subject }) => Object.assign(object.properties, { [subject]: null }),
  ColumnInUse: async (at) => (await dropChecks(at)) || liftPolicies(at),
  PolicyConflict: (at) =>
    at.message.includes("Reads of the table") ? keepOneFilter(at) : Object.assign(at.object, { checks: {} }),
  StillNamedByQuery({ files, declared, message }) {
    const view = files.views.find((_, at) => message.includes(declared.views[at].$name));
    if (!view?.query?.includes("*")) return false;
    view.query = view.query.replace("*", "id");
  },
  RowsCannotBeRewritten(at) {
    if (/\blift/.test(at.message))
      return at.team.found(6, "the only way out of a refused fill is to lift a mask or filter", at.message);
    return at.message.includes("delta-engine stamp") ? changeByHand(at) : mendExpressions(at, at.subject);
  },
  DELTA_NEW_CHECK_CONSTRAINT_VIOLATION: ({ object }) => Object.assign(object, { checks: {} }),
  TABLE_OR_VIEW_NOT_FOUND: async ({ target, isRepeated }) => (await target.addUndeclared()) || !isRepeated,
  /** They had given up its retirement, and not declared it again. */
  ROUTINE_NOT_FOUND({ team, files, message }) {
    const former = team.history.main
      .flatMap(({ functions }) => functions)
      .findLast(({ name }) => message.endsWith(`.${name}`));
    return Boolean(former) && files.functions.push(former);
  },
  /** An undeclared view that it reads works again once its table is mended. */
  "UNRESOLVED_COLUMN.WITH_SUGGESTION": ({ entry }) => entry.kind === "view",
  /** An undeclared view is dropped by hand. A policy is someone else's, so then the function stays. */
  StillInUse({ target, subject, files, object }) {
    if (subject.endsWith(".legacy")) return target.byHand(`DROP VIEW ${subject}`);
    const table = target.catalog.tables.get(subject);
    const isDeclared = [...files.tables, ...files.views].some(
      (each) => fill(nameOf(each), target.variables) === subject,
    );
    if (table && !isDeclared) return target.byHand(`DROP ${table.query ? "VIEW" : "TABLE"} ${subject}`);
    files.retired = files.retired.filter((each) => each !== object);
  },
  MayBeAnotherObject({ target, subject, object, message }) {
    if (message.includes("retire it under that name")) return target.byHand(`DROP TABLE ${subject}`);
    object.history = [
      ...(object.history ?? []),
      { $id: subject, renamed_from: withVariables(subject, target) },
    ];
  },
  CallerCannotFinish: ({ target, subject }) => target.catalog.groups.push(subject),
};

/** These only say that another object has failed. */
const isSecondary = ({ phase, reason }) =>
  phase === "DEPENDENCY" || reason === "BLOCKED_BY_FAILED_DEPENDENCY";

/** Files that are refused as a whole. */
function mendFiles(team, { stderr }) {
  const { head } = team.history;
  const functions = head.functions.filter(
    ({ schema, name }) => !head.tables.some((table) => table.schema === schema && table.name === name),
  );
  if (functions.length === head.functions.length) return team.found(6, "sound files are refused", stderr);
  team.found(6, "a function cannot have the name of a table", stderr);
  return team.history.commit({ ...head, functions });
}

/** A refusal about rows may be about a hint in `history`. */
function columnMeant(target, object, rule, message, name = "") {
  const entry = object.history?.[/^In entry (\d+) of/.exec(message)?.[1] - 1];
  const inEntry = namesOf(object, name).flatMap(
    (each) => entry?.columns.find((column) => column.name === each) ?? [],
  );
  const lacksCast = ({ id, column }) =>
    rule.startsWith("NonWidening") &&
    !target.had.has(id) &&
    !column.convert &&
    message.includes(` to ${column.type}:`);
  return (
    inEntry[0] ??
    hintsOn(object, name, ["backfill"]).find(lacksCast)?.column ??
    changesOf(object)
      .flatMap(({ columns = [] }) => columns)
      .findLast((each) => each.name === name)
  );
}

/** Follows the first way out of each object that failed. Says whether there was one for all of them. */
async function follow(team, target, run, tried) {
  const files = structuredClone(team.history.head);
  const failed = entriesOf(run.report).flatMap((entry) => {
    // What else is refused in a table that has diverged may only follow from that.
    const failure =
      entry.failures.find(({ rule }) =>
        ["HintMissing", "HintsOutOfOrder", "RenameReverted", "AmbiguousColumnRename"].includes(rule),
      ) ?? entry.failures.find((each) => !isSecondary(each));
    return failure ? { entry, failure } : [];
  });
  if (failed.length === 0) return team.found(6, "objects wait for each other, and none has failed", "");
  for (const { entry, failure } of failed) {
    const { rule = failure.reason ?? failure.exception_type, subject } = failure;
    const message = [failure.message, ...(failure.details ?? [])].join("\n");
    const place = objectsOf(run.declared).findIndex((each) => isAbout(entry, each));
    const object = objectsOf(files)[place];
    const attempt = `${entry.name} ${rule} ${subject} ${/^In entry \d+/.exec(message) ?? ""}`;
    const times = tried.filter((each) => each === attempt).length;
    tried.push(attempt);
    if (times > 2) return team.found(6, `the way out of ${rule} does not work`, `${entry.name}: ${message}`);
    const at = {
      ...{
        team,
        target,
        files,
        declared: run.declared,
        serial: team.serial,
        entry,
        rule,
        subject,
        message,
        object,
      },
      column: columnMeant(target, object, rule, message, subject),
      live: liveOf(target.catalog, objectsOf(run.declared)[place]),
      isRepeated: times > 0,
    };
    team.seen.add(`way out: ${rule}`);
    team.log.push(`    the team follows the way out of ${rule} for ${entry.name}`);
    if (!WAYS_OUT[rule] || (await WAYS_OUT[rule](at)) === false)
      return team.found(6, `there is no way out of ${rule}`, `${entry.name}: ${message}`);
  }
  team.commit(JSON.parse(JSON.stringify(files)));
  return true;
}

/** Brings a target to the tip of `main`, and says whether it got there. */
export async function catchUp(team, target) {
  const tried = [];
  for (let applies = 0; applies < MOST_APPLIES; applies++) {
    if (target.isInSync && target.files === team.history.head) return true;
    const run = await team.deploy(target, team.history.head, { route: "library" });
    if (run.code === 0) return true;
    if (!(await (run.report ? follow(team, target, run, tried) : mendFiles(team, run)))) return false;
  }
  return team.found(6, "one way out leads to another without end", tried.join("\n"));
}
