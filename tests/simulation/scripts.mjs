// Draws a team's history as plain data: the optional parts that its estate `has`, and its `steps`.
import fc from "fast-check";
import { HAND_EDITS } from "./team/by-hand.mjs";
import { COLUMN_EDITS } from "./team/column-edits.mjs";
import { EDITS } from "./team/edits.mjs";
import { PARTS } from "./team/estate.mjs";
import { ESTATE_EDITS } from "./team/estate-edits.mjs";
import { FAULTS, MOMENTS, RACE } from "./team/faults.mjs";
import { ACCESS_EDITS, TABLE_EDITS } from "./team/object-edits.mjs";
import { TARGETS } from "./world/site.mjs";

const mapValues = (object, map) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));
const weighted = (...pairs) => fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const some = (arbitrary, most) => fc.array(arbitrary, { maxLength: most, size: "max" });

const isDrawn = (part) => part instanceof fc.Arbitrary;

/** A step, from parts that are drawn or written out. In the latter, a list is a choice. */
function step(...parts) {
  const choice = (value) => (isDrawn(value) ? value : fc.constantFrom(...[value].flat()));
  const drawn = parts.map((part) => (isDrawn(part) ? part : fc.record(mapValues(part, choice))));
  return fc.tuple(...drawn).map((all) => Object.assign({}, ...all));
}

/** Steps, or lists of them, one after another. */
const inOrder = (...parts) =>
  fc.tuple(...parts.map((part) => (isDrawn(part) ? part : step(part)))).map((all) => all.flat(Infinity));

/** One of the named edits. `focus` narrows their choices, and an edit that is left with none is not drawn. */
function editOf(key, edits, names, focus = {}) {
  const narrowed = (values, part) =>
    values.filter((value) => !focus[part] || [focus[part]].flat().includes(value));
  const drawn = names.flatMap((name) => {
    const { column, ...others } = edits[name].with;
    const models = column
      ? Object.entries(column).map(([table, column]) => ({ table: [table], column, ...others }))
      : [others];
    const fitting = models
      .map((model) => mapValues(model, narrowed))
      .filter((model) => Object.values(model).every(({ length }) => length > 0));
    return fitting.length > 0 ? fc.oneof(...fitting.map((model) => step({ [key]: name }, model))) : [];
  });
  return fc.oneof(...drawn);
}

const hand = editOf("hand", HAND_EDITS, Object.keys(HAND_EDITS));
const moment = {
  at: ["change", "change", ...Object.keys(MOMENTS).filter((name) => name !== "read")],
  nth: fc.nat(11),
};
const fault = weighted(
  [12, step({ fault: Object.keys(FAULTS).filter((name) => name !== RACE) }, moment)],
  [1, step({ fault: "fails", at: "read", nth: fc.nat(40) })],
);
const race = step(
  { route: "library", from: [0, 0, "a"], fault: RACE, rival: ["a", "a", 0, 1] },
  {
    at: ["change", "drop", "drop", "rename"],
    nth: fc.nat(11),
    turns: some(fc.constantFrom(0, 1, 1, 2, 6), 5),
  },
);
const route = weighted(
  [3, step({ route: ["apply", "select", "unmerged", "html", "html"] })],
  [5, step({ route: ["apply", "library", "library"] }, fault)],
  [4, step({ route: ["saved", "confirmed", "quick", "changed", "base"] })],
  [1, step({ route: ["saved", "confirmed"] }, fault)],
  [2, step({ route: ["saved", "saved", "confirmed"] }, hand)],
  [1, step({ route: "select", select: ["hubs", "trips", "people", "contacts", "report", "gold"] })],
);

/** A careful team records its hints before each edit, and the others do now and then. */
function historyOf(bare, isCareful) {
  const record = (more = {}) => step({ command: "record", target: TARGETS }, more);
  const habit = (more) => (isCareful ? record(more) : weighted([1, record(more)], [5, fc.constant([])]));
  const edit = inOrder(habit(), bare);
  const edits = inOrder(edit, some(edit, 2));
  const on = (branch) => inOrder(habit(), step(bare, { branch }));
  const deploy = (more = {}) => step({ deploy: TARGETS }, more, route);
  const [dev, prod] = [{ catch_up: "dev" }, { target: "prod" }];
  const merges = fc.shuffledSubarray([{ merge: "a" }, { merge: "b" }], { minLength: 2 });
  const pullRequest = { deploy: "prod", route: ["base", "changed"] };
  const episode = weighted(
    [10, inOrder(edits, deploy())],
    [3, inOrder(edits, { catch_up: TARGETS })],
    [4, inOrder(edit, dev, edit, dev, edit, { catch_up: ["dev", "prod"] })],
    [3, inOrder(edit, step({ deploy: "dev", route: "library" }, fault), some(edit, 1), dev)],
    [2, inOrder(on("a"), on("b"), deploy({ from: "a" }), deploy({ from: "b" }), merges)],
    [2, inOrder(edit, dev, { git_revert: [0, 0, 1] })],
    [
      2,
      inOrder(
        edit,
        dev,
        edit,
        dev,
        { writer: ["hubs", "hubs", "trips"], target: "dev" },
        deploy({ deploy: "dev", from: [1, 2, "a"] }),
      ),
    ],
    [2, inOrder(edit, { deploy: "dev", route: "saved" }, { command: "revert", target: "dev" }, dev)],
    [3, inOrder(on("a"), edit, step({ deploy: TARGETS }, race))],
    [2, inOrder(step(hand, prod), edit, fc.oneof(step(pullRequest), step({ command: "pull" }, prod)))],
    [2, inOrder(edits, pullRequest)],
    [1, inOrder({ command: ["pull", "import"], target: TARGETS })],
  );
  // Staging tends to be far behind by the end, so it has the most statements for a fault to meet.
  return inOrder(episode, episode, some(episode, 1), step({ deploy: "staging", route: "library" }, fault));
}

const ROWS = Object.keys({ ...COLUMN_EDITS, ...TABLE_EDITS });
const ACCESS = Object.keys(ACCESS_EDITS);

/** Faults lie where edits meet, so most teams keep to one corner: a weight, the edits, and what they are about. */
const CORNERS = [
  [3, [...ROWS, ...ACCESS]],
  [2, ROWS, { table: "trips" }],
  [2, ROWS, { table: "hubs" }],
  [
    2,
    ["cast", "scale", "rewrite", "widen", "add a computed column", "rename a column", "delete the hints"],
    { column: "fare" },
  ],
  [
    1,
    ["add a column", "drop a column", "rename a column", "delete the hints"],
    { table: "hubs", column: "fax", name: "fax" },
  ],
  [1, ["merge two columns", "correct a backfill", "drop a field", "rename a field"]],
  [1, ["cast", "scale", "rewrite"], { column: "kg" }],
  [1, ["rename a table", "rename a column", "add a column", "copy a column"], { table: "hubs" }],
  [
    1,
    ["require a value", "describe", "grant"],
    { column: "kg", by: ["tighten", "nothing"], object: ["hubs", "silver"] },
  ],
  [3, ACCESS],
  [
    1,
    ["toggle a governed tag", "mask", "copy a column", "add a required column", "cast", "drop a column"],
    { column: ["ssn", "region", "code"] },
  ],
  [1, ["mask", "publish a view", "change a function", "grant"], { object: ["hide", "people", "gold"] }],
  [1, [...ACCESS, "copy a column", "drop a column", "rename a table", "add a column"], { table: "people" }],
];

const RARE_PARTS = ["yaml", "filter"];
const has = inOrder(...PARTS.map((part) => fc.constantFrom([], RARE_PARTS.includes(part) ? [] : part, part)));
const steps = weighted(
  ...CORNERS.flatMap(([weight, ...edits]) =>
    [false, true].map((isCareful) => [weight, historyOf(editOf("edit", EDITS, ...edits), isCareful)]),
  ),
);

/** One team in three also does some of these, each at some place in its history. */
const asides = weighted(
  [2, fc.constant([])],
  [
    1,
    fc.array(fc.tuple(fc.nat(40), editOf("edit", EDITS, [...Object.keys(ESTATE_EDITS), "retire"])), {
      minLength: 1,
      maxLength: 3,
    }),
  ],
);

/** Without `unbiased`, fast-check would make its first value a small one. */
export function scriptOf(seed) {
  const [drawn] = fc.sample(fc.record({ has, steps, asides }), { seed, numRuns: 1, unbiased: true });
  for (const [place, edit] of drawn.asides) drawn.steps.splice(place % drawn.steps.length, 0, edit);
  return { has: drawn.has, steps: drawn.steps };
}
