// The commands that write files: `pull`, `revert`, `record` and `import`. And `stamp`, which a refusal leads to.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the product's variables
import { isBehind } from "../oracle/agreement.mjs";
import { liveOf } from "../oracle/declared.mjs";
import { entriesOf } from "../oracle/reports.mjs";
import { Deployment } from "./deployment.mjs";
import { reread } from "./files.mjs";
import { hintsOf } from "./hints.mjs";

/** Runs a command on the tip of `main`, and commits what it wrote. */
async function editing(team, target, args) {
  const { head } = team.history;
  const run = new Deployment(team, target, head, {});
  team.checkout.switchTo(head);
  const result = await team.cli([...args, "--target", target.name], run.fetch);
  team.log.push(`    exit ${result.code}`);
  if (run.sent.length > 0) team.found(5, "a command that only reads has sent a change", run.sent[0].sql);
  const idOf = (table, name) => {
    const declared = run.declared.tables.find(({ $id }) => $id === table.$id);
    if (!declared) return name;
    const live = liveOf(target.catalog, declared);
    return (
      target.values.stories.get(live && target.values.field(live, name)?.id)?.ids.at(-1) ??
      `${name}#${team.serial()}`
    );
  };
  const files = reread(head, team.checkout.declarations(), idOf, team.serial);
  if (team.commit(JSON.parse(JSON.stringify(files)))) team.seen.add(`command: ${args[0]}`);
  return { ...result, files };
}

/** The files after `record`. */
export async function recorded(team, target, files, ...args) {
  team.checkout.switchTo(files);
  const { code, stdout, stderr } = await team.cli(["record", "--target", target.name, ...args], () =>
    team.found(5, "record asks the warehouse", ""),
  );
  team.log.push(`    record ${args.join(" ")}: exit ${code}${code ? `; ${stdout}${stderr}` : ""}`);
  const idOf = (_, name) => team.found(5, "record declares a column", name);
  return JSON.parse(JSON.stringify(reread(files, team.checkout.declarations(), idOf, team.serial)));
}

/** The way out for a table that has diverged. The team owns up to that for the columns concerned. */
export async function stamp({ team, target, entry, rule, subject, message }) {
  const { head } = team.history;
  const run = new Deployment(team, target, head, {});
  team.checkout.switchTo(head);
  const args = ["stamp", entry.name, "--yes", "--target", target.name];
  const { code, stdout, stderr } = await team.cli(args, run.fetch);
  team.log.push(`    stamp on ${target.name}: exit ${code}`);
  if (code !== 0) return team.found(6, "a table that has diverged cannot be stamped", stdout + stderr);
  // It clears up after an interrupted apply, as any apply does.
  const change = run.sent.find(({ sql }) => !/SET TBLPROPERTIES.*'delta-engine\.|`_delta_engine_/.test(sql));
  if (change) team.found(5, "stamp changes more than notes", change.sql);
  const named = [...message.matchAll(/(?:backfill|convert|rewrite) on (\w+)/g)].map(([, name]) => name);
  const place = run.declared.tables.findIndex(({ $name }) => $name === entry.name);
  target.excuse(head.tables[place], liveOf(target.catalog, run.declared.tables[place]), [
    subject ?? "",
    ...named,
  ]);
  if (team.isTidy && !message.includes("by hand"))
    team.found(6, `a team that has kept every hint needs a stamp after ${rule}`, message);
  team.seen.add("command: stamp");
  team.counts.stamped = 1;
}

/** The statements that a target would get, other than notes, or the rules that refuse them. */
async function planOf(team, target, files) {
  const report = await new Deployment(team, target, files, {}).preview();
  const statements = report?.steps.flatMap(({ statements }) => statements);
  return report?.has_failures ? undefined : statements?.filter((sql) => !sql.includes("'delta-engine."));
}

/** What a plan still finds to do, other than to create or drop an object or refresh a view, which no file can spare it. */
async function leftToDo(team, target, files, ...args) {
  const { report, stderr } = await new Deployment(team, target, files, {}).plan(...args);
  if (!report) return stderr;
  const left = entriesOf(report).filter(
    ({ name, kind, creates, drops, has_changes, failures }) =>
      !creates &&
      !drops &&
      !failures.some(({ rule }) => ["StillInUse", "MayBeAnotherObject"].includes(rule)) &&
      (has_changes || failures.some(({ phase }) => phase === "PLANNING")) &&
      !(kind === "view" && isBehind(name, target.resolve(files), target.catalog)),
  );
  return left
    .map(({ name, changes, failures }) => `${name}: ${JSON.stringify([...changes, ...failures])}`)
    .join("\n");
}

/** A column of the product's own is one that the team has no name for. A note may say so too. */
const isHalfWay = ({ catalog, values }) =>
  [...catalog.tables.values()].some(
    ({ query, columns, properties }) =>
      !query &&
      (columns.some(({ id, name }) => values.stories.get(id)?.name !== name) ||
        Object.values(properties).some((note) => /^\d+,(adding|begun),/.test(note))),
  );

export const COMMANDS = {
  async pull(team, target) {
    const { code, files } = await editing(team, target, ["pull"]);
    const left = code === 0 && !isHalfWay(target) && (await leftToDo(team, target, files));
    if (left) team.found(5, "pull reports success, but the plan is not empty", left);
  },

  async revert(team, target) {
    if (!target.savedPlan) return;
    team.checkout.write("plan.json", target.savedPlan);
    target.savedPlan = undefined;
    await editing(team, target, ["revert", "--plan", "plan.json"]);
  },

  async record(team, target, { branch }) {
    const before = team.history.at(branch);
    if (!before.tables.some((table) => hintsOf(table).some(({ change }) => change === table))) return;
    const files = await recorded(team, target, before);
    if (!team.commit(files, branch)) return;
    team.seen.add("command: record");
    const [was, is] = [await planOf(team, target, before), await planOf(team, target, files)];
    if (was && String(was) !== String(is))
      team.found(5, "recording changes a plan", [...was, "became", ...(is ?? ["a refusal"])].join("\n"));
  },

  async import(team, target) {
    if (isHalfWay(target)) return;
    const { catalog, silver, gold } = target.variables;
    const { head } = team.history;
    team.checkout.switchTo(head);
    team.checkout.remove("imported");
    // The declared objects would be skipped, and overrides would change the imported ones.
    const connection = { variables: target.variables, defaults: { catalog: "${catalog}" } };
    team.checkout.write(
      "imported/delta-engine.yaml",
      JSON.stringify({ targets: { [target.name]: connection } }),
    );
    const config = ["--config", "imported/delta-engine.yaml"];
    const schemas = [silver, gold].flatMap((schema) => ["--schema", `${catalog}.${schema}`]);
    const { fetch } = new Deployment(team, target, head, {});
    const { code, stdout, stderr } = await team.cli(
      ["import", ...config, ...schemas, "--with", "all", "--out", "imported/all"],
      fetch,
    );
    const left = code === 0 ? await leftToDo(team, target, head, "imported/all", ...config) : stdout + stderr;
    team.seen.add("command: import");
    if (left) team.found(5, "imported files do not plan empty", left);
  },
};
