// The ways out of the refusals about a table's hints, in the form that ways-out.mjs describes.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the product's variables
import { parse } from "yaml";
import { hint } from "./column-edits.mjs";
import { recorded, stamp } from "./commands.mjs";
import { COMPUTING, hintsOf, hintsOn } from "./hints.mjs";
import { erase } from "./memory.mjs";

/** The hints that a message names, as in `convert on fare`. */
const namedIn = (message, table) =>
  [...message.matchAll(/(backfill|convert|rewrite) on (\w+)/g)].map(([, key, name]) =>
    hintsOf(table).filter((each) => each.key === key && each.name === name),
  );

export function withVariables(name, { variables }) {
  const [, schema, own] = name.split(".");
  return `\${catalog}.\${${Object.keys(variables).findLast((key) => variables[key] === schema)}}.${own}`;
}

const freedBy = ({ key, text }) => !COMPUTING.includes(key) && text;

function putBack({ team, target, object }, entry) {
  const { memory } = team;
  const times = [];
  for (const quoted of hintsOf(entry)) {
    const known = memory.recognise(object, quoted, target.had);
    const { key, column, name } = quoted;
    if (["convert", "rewrite"].includes(key) && column.type !== known.column.type) {
      team.found(5, "a refusal quotes a conversion with a type that it never had", JSON.stringify(entry));
      column.type = known.column.type;
    }
    if (column) {
      const { $id, $fields, [`$${key}`]: serial } = known.column;
      Object.assign(column, { $id, $fields, [`$${key}`]: serial });
    }
    if (key === "dropped_columns")
      for (const id of target.values.idsDropped(name)) object.$gone = { ...object.$gone, [id]: true };
    const copy = hintsOf(object).find(({ id, change }) => id === known.id && change === object);
    if (copy) erase(object, copy);
    times.push(memory.first(known).time);
  }
  const isRival = (each) =>
    !target.had.has(each.id) &&
    hintsOf(entry).some((quoted) => freedBy(quoted) && freedBy(quoted) === freedBy(each));
  const rivals = hintsOf(object)
    .filter(isRival)
    .map((each) => memory.first(each).time - 0.25);
  memory.insert(object, entry, Math.min(Math.max(...times), ...rivals));
}

export const DIVERGENCE = {
  /** If the file has a hint in the words that another target asked for, no wording will do for both. */
  HintMissing(at) {
    const { team, target, object, message } = at;
    const { history } = parse(message.slice(message.indexOf("\nhistory:")));
    for (const entry of history) entry.renamed_from &&= withVariables(entry.renamed_from, target);
    const ids = history
      .flatMap(hintsOf)
      .map((quoted) => team.memory.recognise(object, quoted, target.had)?.id);
    if (ids.includes(undefined)) return team.found(5, "a refusal quotes a hint that nobody wrote", message);
    const isKept = (id) => hintsOf(object).some((each) => each.id === id);
    const isWorded = (id) => team.putBack.has(id) && (at.isRepeated || isKept(id));
    const computing = ids.filter((_, place) => COMPUTING.includes(history.flatMap(hintsOf)[place].key));
    if (ids.every(isWorded) || computing.some(isWorded)) return stamp(at);
    // Once they have given up on one history for all, more lines would only have the stamped targets refused again.
    if (team.counts.stamped) return stamp(at);
    for (const id of ids) team.putBack.add(id);
    for (const entry of history) putBack(at, entry);
  },

  async HintsUnordered({ team, target, files, object, message }) {
    const [some, others] = namedIn(message, object);
    const pair = some.flatMap((one) =>
      others.flatMap((other) => (other.change === one.change ? [[one, other]] : [])),
    );
    const [earlier] = pair.at(-1).toSorted((a, b) => team.memory.first(a).time - team.memory.first(b).time);
    if (message.includes("record --column")) {
      const table = target.resolve(files).tables[files.tables.indexOf(object)].$name;
      const after = await recorded(team, target, files, "--select", table, "--column", earlier.name);
      const edited = after.tables.find(({ $id }) => $id === object.$id);
      if (edited.history?.length > (object.history?.length ?? 0))
        return Object.assign(object, { dropped_columns: undefined }, edited);
    }
    const { time } = team.memory.first(earlier);
    const isOlder = (each) => each.change === earlier.change && team.memory.first(each).time < time;
    team.memory.record(object, [...hintsOf(object).filter(isOlder), earlier]);
  },

  HintsOutOfOrder(at) {
    const [pending, had] = namedIn(at.message, at.object).map((hints) => hints.at(-1));
    const timeOf = (each) => at.team.memory.first(each).time;
    const wasFirst =
      at.message.includes("record --column") && had && pending && timeOf(had) < timeOf(pending);
    return wasFirst && !at.isRepeated ? DIVERGENCE.HintsUnordered(at) : stamp(at);
  },

  HintDoesNotFit(at) {
    const { team, object, column, subject, message, serial, isRepeated } = at;
    const key = message.includes("a rewrite keeps") ? "rewrite" : "convert";
    const misfit = hintsOf(object).find((each) => each.column === column && each.key === key);
    const missedType = (misfit) => {
      const { before, column } = team.memory.first(misfit);
      const hints = hintsOn(object, subject, ["convert", "rewrite"]);
      const last = hints[hints.findIndex(({ id }) => id === misfit.id) - 1]?.column.type;
      const isMissed = last ? last !== before?.type : !message.includes(` is ${before?.type} here`);
      return isMissed && (key === "rewrite" || before?.type !== column.type) && before?.type;
    };
    if (!misfit || isRepeated) return stamp(at);
    const [{ before, time }, type] = [team.memory.first(misfit), missedType(misfit)];
    // Other words would have the targets that have had it refused.
    if (!type && Object.values(team.targets).some(({ had }) => had.has(misfit.id))) return stamp(at);
    if (!type) return hint(misfit.column, key === "rewrite" ? "convert" : "rewrite", misfit.text, serial);
    // The target has missed a change of type.
    const name = before.name;
    const cast = { $id: before.$id, name, type, convert: name, $convert: serial() };
    team.memory.insert(object, { columns: [cast] }, time - 0.5);
  },
};
