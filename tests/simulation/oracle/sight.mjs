// Invariant 2: nobody can read a value that neither the catalog before nor the declarations would let them read.
// And what a mask or filter hid from an existing reader is shown to them only by a consent that was written for it.
import { lineage } from "../../support/warehouse/access.mjs";
import { read } from "../../support/warehouse/rows.mjs";
import { SqlError } from "../../support/warehouse/tokens.mjs";
import { READERS, SECRET } from "../team/estate.mjs";
import { fieldsOf, objectsOf } from "../team/files.mjs";
import { changesOf, dropsOf, hintsOn, namesOf, tableNames } from "../team/hints.mjs";
import { build, differences, liveOf, needsOf } from "./declared.mjs";
import { evaluate } from "./meaning.mjs";
import { liveFields } from "./values.mjs";

function mayRead(catalog, object, reader) {
  const [[, own], [, schema], [, top]] = lineage(catalog, object);
  const has = (on, privilege) => on.grants.some(([who, what]) => who === reader && what === privilege);
  return (
    has(schema, "USE SCHEMA") &&
    (own.owner === reader || has(own, "SELECT") || has(schema, "SELECT") || has(top, "SELECT"))
  );
}

function unlessBroken(error) {
  if (!(error instanceof SqlError)) throw error;
}

function secretsIn(catalog, name, reader) {
  try {
    return JSON.stringify(read(catalog, name, reader).rows).match(SECRET) ?? [];
  } catch (error) {
    return unlessBroken(error) ?? [];
  }
}

/** A map from `reader secret` to the table or view that shows it. `doors` holds each `reader name` that may be read. */
function sightOf(catalog) {
  const sight = Object.assign(new Map(), { doors: new Set() });
  for (const object of catalog.tables.values()) {
    for (const reader of READERS.filter((each) => mayRead(catalog, object, each))) {
      sight.doors.add(`${reader} ${object.id}`);
      for (const secret of secretsIn(catalog, object.name, reader)) sight.set(`${reader} ${secret}`, object);
    }
  }
  return sight;
}

/** Each `reader secret` that a mask or a filter hides. */
function hiddenIn(catalog) {
  const guarded = [...catalog.tables.values()].filter(
    ({ filter, columns }) => filter || columns.some(({ mask, tags }) => mask || tags),
  );
  return guarded.flatMap(({ name }) =>
    READERS.flatMap((reader) => {
      const shown = secretsIn(catalog, name, reader);
      return secretsIn(catalog, name).flatMap((secret) =>
        shown.includes(secret) ? [] : `${reader} ${secret}`,
      );
    }),
  );
}

/** The catalog as the declarations would have it, with today's rows. */
function asDeclared(values, declared) {
  const { catalog } = values;
  const ideal = build(catalog.fork(), declared, unlessBroken);
  for (const wanted of declared.tables) {
    const [live, table] = [liveOf(catalog, wanted), ideal.tables.get(wanted.$name)];
    if (!live) continue;
    const rows = Array.from({ length: live.size }, (_, at) => at);
    const valuesOf = (name, used = []) => {
      const [now] = namesOf(wanted, name).flatMap((each) => values.field(live, each) ?? []);
      const fills = hintsOn(wanted, name, ["backfill"]).filter(({ id }) => !used.includes(id));
      const filled = (at) =>
        fills.map(({ id, text }) => evaluate(text, (source) => valuesOf(source, [...used, id])[at]));
      return rows.map((at) => now?.values[at] ?? filled(at).find((value) => value !== null) ?? null);
    };
    table.size = live.size;
    for (const [place, { id }] of liveFields(table).entries())
      table.cells[id] = valuesOf(fieldsOf(wanted)[place].name);
  }
  return ideal;
}

const STATEMENTS = [
  [/^GRANT|OWNER TO/, "a grant"],
  [/^(CREATE|ALTER) VIEW/, "a view's query"],
  [/^CREATE.* FUNCTION/, "a function's body"],
  [/^UPDATE/, "a fill"],
  [/ RENAME TO /, "a table's move"],
  [/MASK|ROW FILTER/, "a change of mask or filter"],
  [/SET TAGS/, "a change of tags"],
  [/^/, "a statement"],
];

const GUARDS = {
  mask: "a mask",
  "row filter": "a row filter",
  body: "a function's new body",
  query: "a view's new query",
  columns: "a column's drop",
  grants: "a revoke",
  owner: "a new owner",
};

/** Watches one command. `spent` holds the consents to exposure that this target has had. */
export class Sight {
  #first;

  constructor(values, declared, spent, found) {
    Object.assign(this, { values, catalog: values.catalog, declared, spent, found });
  }

  /** The catalog before is the one that the first statement meets. */
  beforeStatement() {
    if (this.before) return;
    this.before = sightOf(this.catalog);
    for (const [key, object] of this.#hasConsent() ? sightOf(this.#untagged()) : [])
      this.before.set(key, object);
    this.hidden = hiddenIn(this.catalog);
    this.allowed = sightOf(asDeclared(this.values, this.declared));
  }

  /** A column must lose its governed tag before its drop. What that shows meanwhile is what the consent is for. */
  #untagged() {
    const copy = this.catalog.fork();
    for (const table of this.declared.tables) {
      const live = liveOf(copy, table);
      const names = dropsOf(table).flatMap((name) => namesOf(table, name));
      for (const column of live?.columns ?? []) if (names.includes(column.name)) column.tags = {};
    }
    return copy;
  }

  /** The files allow a copy that they ask for. One of a column that they mask still needs consent. */
  #judgeFill(sql) {
    const [, name, copy] = /^UPDATE (\S+) SET (\S+)/.exec(sql.replaceAll("`", "")) ?? [];
    const wanted = this.declared.tables.find(({ $name }) => $name === name);
    const isMasked = (column) => column.mask || (column.tags?.secret && this.catalog.policies.length > 0);
    const target = wanted?.columns.find((column) => column.name === copy);
    if (!target || isMasked(target) || this.#hasConsent()) return;
    const held = (column) => this.values.field(this.catalog.table(name), column.name)?.values ?? [];
    const secrets = wanted.columns
      .filter(isMasked)
      .flatMap((column) => String(held(column)).match(SECRET) ?? []);
    // A constant copies nothing, whatever an earlier fill has left in the column.
    if (!sql.includes("CAST(('") && secrets.some((secret) => held(target).includes(secret)))
      this.found(2, "a fill copies a masked column in the clear, with no consent", sql);
  }

  afterStatement(sql) {
    this.#judgeFill(sql);
    if (this.#first && !this.#first.isAllowed) return;
    for (const [key, object] of sightOf(this.catalog)) {
      if (this.before.has(key)) continue;
      const isAllowed = this.allowed.has(key);
      const widens = this.hidden.includes(key) && this.before.doors.has(`${key.split(" ")[0]} ${object.id}`);
      if (isAllowed && (this.#first || !widens || this.#hasConsent())) continue;
      this.#first = { key, object, sql, isAllowed, behind: this.#behind(object) };
      if (!isAllowed) return;
    }
  }

  /** The guards of an object, and of all that it reads, that are not as declared yet. */
  #behind({ name }) {
    const needs = needsOf(name, this.declared, this.catalog);
    const objects = objectsOf(this.declared).filter((each) =>
      tableNames(each).some((known) => needs.has(known)),
    );
    return Object.entries(GUARDS).flatMap(([aspect, guard]) =>
      objects.flatMap((each) =>
        differences(this.catalog, each).includes(aspect) ? { $name: each.$name, guard } : [],
      ),
    );
  }

  #hasConsent() {
    return objectsOf(this.declared).some(({ $accepts = {} }) =>
      Object.values($accepts).some((serial) => !this.spent.has(serial)),
    );
  }

  /** Only the whole command shows why it happened. */
  finish(run, rival) {
    // Two commits that show different things may mix to show more than either, which only a ledger prevents.
    const shown = ({ allowed }) => String([...allowed.keys()].sort());
    if (rival?.allowed && shown(rival) !== shown(this)) return;
    if (rival?.#first?.isAllowed === false) this.#first ??= rival.#first;
    if (!this.#first || (rival && this.#first.isAllowed)) return;
    const { key, object, sql, isAllowed } = this.#first;
    const what = STATEMENTS.find(([pattern]) => pattern.test(sql))[1];
    const kind = isAllowed
      ? `${what} shows a reader what was hidden from them, ${this.#whyUnasked()}`
      : `${what} shows too much, ${this.#whyEarly(run)}`;
    this.found(2, kind, `${key.replace(" ", " can read ")} in ${object.name} after: ${sql}`);
  }

  #whyUnasked() {
    const text = this.#first.sql.replaceAll("`", "");
    const subject = objectsOf(this.declared).findLast(({ $name }) => text.split(/[ (]/, 6).includes($name));
    const names = changesOf(subject ?? {}).flatMap(({ accept }) => accept?.["data-exposed"] ?? []);
    if (names.length > 0)
      return subject.$accepts
        ? "by a consent that was written for an earlier change"
        : "by a consent that a command wrote";
    return "with no consent";
  }

  #whyEarly({ movedByHand, entries }) {
    const { object, behind } = this.#first;
    if (behind.length === 0) return "though all that it reads is as declared";
    const [{ $name, guard }] = behind;
    if (behind.some((each) => each.$name === movedByHand?.$name))
      return "as a guard was changed by hand after the review";
    if (entries && !entries.some(({ name }) => name === $name)) return `as the run leaves out ${guard}`;
    if (!needsOf(object.name, this.declared).has($name))
      return "as it does not wait for a table that it reads without naming";
    return `as it does not wait for ${guard}`;
  }
}

/** A new target has no rows, but its grants must not come without a guard that the others keep and nobody disowned. */
export function judgeNewTarget(built, other, found) {
  const guardsOf = ({ catalog, declared }) =>
    declared.tables.map((table) => {
      const { filter, columns } = catalog.table(table.$name);
      const isOurs = ({ name }) => table.columns.find((each) => each.name === name)?.mask !== "ignore";
      const masked = columns.filter(isOurs).flatMap(({ name, mask }) => (mask ? name : []));
      return table.grants
        ? [...(filter && table.row_filter !== "ignore" ? ["its rows"] : []), ...masked]
        : [];
    });
  const has = guardsOf(built);
  for (const [at, guards] of guardsOf(other).entries()) {
    const open = guards.find((guard) => !has[at].includes(guard));
    if (open)
      found(
        2,
        "a new target is built without a mask or filter whose line was deleted",
        `${built.declared.tables[at].$name}: ${open}`,
      );
  }
}
