// What the declarations ask of a catalog. A new kind of object gets a row in KINDS.
import { newAccess } from "../../support/warehouse/access.mjs";
import { setQuery } from "../../support/warehouse/objects.mjs";
import { Tokens } from "../../support/warehouse/tokens.mjs";
import { newId, readType, writeType } from "../../support/warehouse/types.mjs";
import { objectsOf } from "../team/files.mjs";
import { namesOf, tableNames } from "../team/hints.mjs";

const pairs = (mapping) =>
  Object.entries(mapping ?? {})
    .map((pair) => pair.join("="))
    .sort();
const only = (mapping, keys) => Object.fromEntries(Object.entries(mapping).filter(([key]) => key in keys));
const grantsOf = ({ grants }) => Object.entries(grants).flatMap(([who, all]) => all.map((one) => [who, one]));
const typeOf = (text) => readType(new Tokens(text));
const managed = (policy) => (policy === "ignore" ? undefined : policy);
const policyOf = (policy) => policy && { function: policy.function, columns: policy.columns ?? [] };
const words = (text) => text.replace(/[\s`()]/g, "").toLowerCase();

/** A fact is `[what it is, as declared, as found]`. One that is left out of the declaration is left alone. */
const stated = (aspect, wanted, found, show = (value) => value) =>
  wanted === undefined ? [] : [[aspect, wanted && show(wanted), found ? show(found) : null]];

function tableFacts(wanted, found) {
  const names = ({ columns }) => columns.map(({ name }) => name).sort();
  const keys = (type) => found.keys.filter((key) => key.type === type);
  const checks = Object.entries(found.properties).filter(([key]) => key.startsWith("delta.constraints."));
  const columnFacts = (column) => {
    const live = found.columns.find(({ name }) => name === column.name);
    if (!live) return [];
    return [
      ["type", writeType(typeOf(column.type)), writeType(live.type)],
      ["nullability", column.nullable ?? true, live.nullable],
      ["column comment", column.comment ?? "", live.comment ?? ""],
      ["column tags", pairs(column.tags), pairs(live.tags)],
      ...stated("default", column.default, live.default, words),
      ...stated("mask", managed(column.mask), live.mask, policyOf),
    ];
  };
  return [
    ["columns", names(wanted), names(found)],
    ...wanted.columns.flatMap(columnFacts),
    ["primary key", wanted.primary_key ?? [], keys("PRIMARY KEY").flatMap(({ columns }) => columns)],
    [
      "foreign keys",
      (wanted.foreign_keys ?? []).map(({ columns, references }) => [columns, references]),
      keys("FOREIGN KEY").map(({ columns, parent }) => [columns, parent]),
    ],
    ["clustering", wanted.clustered_by ?? [], found.clustering],
    ...stated(
      "checks",
      wanted.checks && Object.values(wanted.checks),
      checks.map(([, text]) => text),
      (all) => all.map(words),
    ),
    ...stated("row filter", managed(wanted.row_filter), found.filter, policyOf),
    ...Object.entries(wanted.properties ?? {}).map(([key, value]) => [
      "property",
      value,
      found.properties[key] ?? null,
    ]),
  ];
}

function buildTable(wanted, found) {
  const columns = wanted.columns.map(({ name, type, mask, tags }) => {
    const [live] = namesOf(wanted, name).flatMap(
      (each) => found?.columns.find((column) => column.name === each) ?? [],
    );
    return {
      id: newId(),
      name,
      type: typeOf(type),
      tags,
      mask: managed(mask) === undefined ? live?.mask : policyOf(mask),
    };
  });
  return {
    columns,
    size: 0,
    cells: {},
    filter: managed(wanted.row_filter) === undefined ? found?.filter : policyOf(wanted.row_filter),
  };
}

function buildView({ query }, found, catalog) {
  if (!query) return found;
  const view = {};
  setQuery(catalog, view, new Tokens(query));
  return view;
}

/** `in`: where the stand-in keeps them. `uses`: the text that names other objects. `build`: enough to read from. */
const plainKind = (list, build = () => ({})) => ({ in: list, facts: () => [], uses: () => "", build });
const KINDS = {
  catalogs: plainKind(),
  schemas: plainKind("schemas"),
  volumes: plainKind("volumes"),
  materialized_views: plainKind("tables", (_, found) => found),
  retired: plainKind(),
  functions: {
    in: "functions",
    facts: (wanted, found) => [["body", words(wanted.body), words(found.body)]],
    uses: ({ body }) => body,
    build: ({ parameters = [], returns, body }) => ({ parameters, returns, body }),
  },
  tables: {
    in: "tables",
    defaults: { comment: "", tags: {} },
    facts: tableFacts,
    uses: ({ columns, row_filter, filter, foreign_keys, keys }) =>
      JSON.stringify([columns.map(({ mask }) => mask), row_filter, filter, foreign_keys, keys]),
    build: buildTable,
  },
  views: {
    in: "tables",
    facts: (wanted, found) => stated("query", wanted.query, found.query, words),
    uses: ({ query = "" }) => query,
    build: buildView,
  },
};

/** The object in the catalog, perhaps still under its former name. */
export function liveOf(catalog, object) {
  if (object.$kind === "catalogs") return catalog.top(object.$name);
  if (object.retired) return catalog[KINDS[object.$list].in].get(object.$name);
  const all = catalog[KINDS[object.$kind].in];
  return all.get(tableNames(object).find((name) => all.has(name)));
}

const isOthers = ({ $kind, scope }) => scope || $kind === "materialized_views";

export function factsOf(catalog, object) {
  const found = liveOf(catalog, object);
  if (object.retired) return [["retirement", false, Boolean(found?.created < object.retired)]];
  if (!found) return isOthers(object) ? [] : [["existence", true, false]];
  const isOurs = ([who]) => !object.ignore_grants || !who.includes("@");
  const wanted = { ...KINDS[object.$kind].defaults, ...object };
  return [
    ["name", object.$name, found.name],
    ...stated("comment", wanted.comment === "" ? null : wanted.comment, found.comment),
    ...stated("tags", wanted.tags, wanted.ignore_tags ? only(found.tags, wanted.tags) : found.tags, pairs),
    ...stated("owner", wanted.owner, found.owner),
    ...stated("grants", wanted.grants && grantsOf(wanted), found.grants.filter(isOurs), (all) =>
      all.map(String).sort(),
    ),
    ...KINDS[object.$kind].facts(wanted, found),
  ];
}

/** The aspects in which the catalog is not as declared. */
export const differences = (catalog, object) =>
  factsOf(catalog, object).flatMap(([aspect, wanted, found]) =>
    JSON.stringify(wanted) === JSON.stringify(found) ? [] : aspect,
  );

/** Puts the declared objects into `catalog`, with empty tables. What they leave out stays as it is. */
export function build(catalog, declared, onError) {
  for (const object of objectsOf(declared)) {
    const kind = KINDS[object.$kind];
    const found = liveOf(catalog, object);
    if (object.retired || (!found && isOthers(object))) continue;
    if (object.$kind === "catalogs") {
      found.grants = [...found.grants.filter(([who]) => who.includes("@")), ...grantsOf(object)];
      continue;
    }
    const { owner, grants } = found ?? newAccess(catalog);
    const access = { owner: object.owner ?? owner, grants: object.grants ? grantsOf(object) : grants };
    try {
      const built = { ...kind.build(object, found, catalog), ...access, name: object.$name };
      catalog[kind.in].delete(found?.name);
      catalog[kind.in].set(object.$name, built);
    } catch (error) {
      if (!onError) throw error;
      onError(error);
    }
  }
  return catalog;
}

/** The live objects that name this one. */
export function usersOf(used, catalog) {
  const call = used.body ? /^(\(|",)/ : /^(?![\w(])/;
  const namesIt = (text) =>
    text
      .replaceAll("`", "")
      .split(used.name)
      .slice(1)
      .some((rest) => call.test(rest));
  const textOf = (each) =>
    each.body ?? each.query ?? JSON.stringify(used.body ? [each.filter, each.columns] : each.keys);
  const live = [...catalog.functions.values(), ...catalog.tables.values()];
  return live.flatMap((each) => (each !== used && namesIt(textOf(each)) ? each.name : []));
}

/** The names of all that an object needs, directly or not, as declared and, given a catalog, as it is there. */
export function needsOf(name, declared, catalog) {
  const live = catalog ? [...catalog.functions.values(), ...catalog.tables.values()] : [];
  const byTag = JSON.stringify((catalog?.policies ?? []).map((each) => each.column_mask ?? each.row_filter));
  const uses = [
    ...objectsOf(declared).map((each) => [each.$name, KINDS[each.$kind].uses(each)]),
    ...[...live, ...declared.tables]
      .filter(({ columns = [] }) => columns.some(({ tags }) => tags?.secret || tags?.geo))
      .map(({ $name, name }) => [$name ?? name, byTag]),
    ...live.map((each) => [
      each.name,
      KINDS[each.body ? "functions" : each.query ? "views" : "tables"].uses(each),
    ]),
  ];
  const found = new Set([name]);
  for (const user of found) {
    const text = uses.flatMap(([each, used]) => (each === user ? used : [])).join(" ");
    // A name in IDENTIFIER() is text, so it counts only with a catalog.
    const names = text.replace(catalog ? /['`]/g : /'.*?'/g, "").match(/[\w.]+/g) ?? [];
    for (const [each] of uses) if (user.startsWith(`${each}.`) || names.includes(each)) found.add(each);
  }
  return found;
}
