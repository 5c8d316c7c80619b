import { resolve } from "node:path";
import type { Snapshot } from "../../../wasm/boundary/documents.js";
import { EXTRAS } from "../../../wasm/boundary/protocol.js";
import { REDACTED, redactData } from "../../../wasm/boundary/secrets.js";
import { hintsOf } from "../../../wasm/declarations/hints.js";
import { type Entry, entriesIn } from "../../../wasm/declarations/lists.js";
import { catalogOf, nameOf } from "../../../wasm/declarations/mapping.js";
import type { Variables } from "../../../wasm/declarations/variables.js";
import { spellingsOf } from "../../project/environments.js";
import { readScripts } from "../../project/read-scripts.js";
import { writeDeclarations } from "../../project/write-declarations.js";
import { connect, openCatalog, sourceOf } from "../catalog.js";
import { CommandError, EXIT, UsageError } from "../exit.js";
import { type Options, selection } from "../options.js";
import { inProject, type Project } from "../project.js";
import { remarkLines } from "../script-remarks.js";
import { count, note, oneLine, print } from "../terminal.js";

type ImportOptions = Options & { out: string; format: "yaml" | "ts"; force?: boolean; from?: string[] };

export function run(options: ImportOptions): Promise<number> {
  const { from } = options;
  if (from) return inProject(options, "any target", (project) => importScripts(project, from, options));
  return inProject(options, "target", async (project) => {
    const snapshot = await read(project);
    const imported = project.core.call("import", { snapshot, select: options.select, with: options.with });
    const { skipped, left_out, platform_properties } = imported;
    const tables = entriesIn(imported);
    // The file is named because a default target makes it easy to look in the wrong catalog.
    const { path, spark } = sourceOf(project);
    const where = path ?? (spark ? "Spark" : "Databricks");
    const reason = `No table was found in ${where}. Check the name, the target and your access.`;
    const left = [
      ...skipped,
      ...missing(snapshot, options).map((table) => ({ table, reason, failed: true })),
    ];
    if (tables.length + left.length === 0) throw new CommandError(reason);

    for (const schema of options.schema ?? []) {
      if (tables.length > 0 && !snapshot.covers?.includes(`${schema.toLowerCase()}.*`)) {
        await note(`The snapshot does not cover all of ${schema}: it may have more tables.`);
      }
    }

    const { written, kept } = await write(project, tables, options);
    for (const { table, file } of kept)
      left.push({ table, reason: `it is declared already, in ${file}`, failed: false });
    const failed = left.filter((entry) => entry.failed).length;
    const totals = [
      `${count(written.size, tables.length > imported.tables.length ? "object" : "table")} imported`,
      `${left.length - failed} skipped`,
      `${failed} failed`,
    ];
    const unasked = EXTRAS.filter((extra) => !options.with?.includes(extra));
    const lines = [
      ...[...written.keys()].map((path) => `Wrote ${path}`),
      ...left_out
        .filter(({ table }) => !kept.some((entry) => entry.table === table))
        .map(({ table, facts }) => `Left out of ${table}: ${facts.join("; ")}`),
      ...(platform_properties.length > 0
        ? [`Left out, as the platform sets them: ${platform_properties.join(", ")}`]
        : []),
      ...left.map(({ table, reason, failed }) => `${failed ? "Failed" : "Skipped"} ${table}: ${reason}`),
      ...(unasked.length > 0
        ? [`Not imported: ${unasked.join(", ")}. Add --with all, or --with and some of these.`]
        : []),
      totals.join(", "),
    ];
    await print(lines.map(oneLine).join("\n"));
    return failed > 0 ? EXIT.failed : EXIT.ok;
  });
}

async function importScripts(project: Project, from: string[], options: ImportOptions): Promise<number> {
  const { defaults, variables } = project.config;
  const request = { ...(await readScripts(from)), defaults, variables, select: options.select };
  const { declarations, remarks, unset } = project.core.call("import_scripts", request);
  const entries = entriesIn(declarations);
  const { written, kept } = await write(project, entries, options, variables);
  const errors = remarkLines(remarks, "error");
  const lines = [
    ...[...written.keys()].map((path) => `Wrote ${path}`),
    ...kept.map(({ table, file }) => `Skipped ${table}: it is declared already, in ${file}`),
    ...remarkLines(remarks, "passed over"),
    ...remarkLines(remarks, "note"),
    ...errors,
    ...(unset.length > 0
      ? [`Before you plan, set these variables in delta-engine.yaml or with --var: ${unset.join(", ")}`]
      : []),
    `${count(written.size, entries.length > declarations.tables.length ? "object" : "table")} imported, ${count(errors.length, "error")}`,
  ];
  await print(lines.map(oneLine).join("\n"));
  if (entries.length + errors.length === 0)
    throw new CommandError(
      "The scripts leave nothing to import. Check the files, and --select if you gave it.",
    );
  return errors.length > 0 ? EXIT.failed : EXIT.ok;
}

async function write(project: Project, tables: Entry[], options: ImportOptions, variables?: Variables) {
  const { out: folder, format, force } = options;
  const declared = await declaredTables(project, folder);
  for (const entry of tables) {
    if (!project.config.bundle?.grantsClash(entry.list, entry.declaration)) continue;
    const { grants: _, ...rest } = entry.declaration;
    entry.declaration = rest;
    await note(`The grants of ${oneLine(nameOf(rest))} are left out, as the bundle manages them.`);
  }
  const { written, kept } = await writeDeclarations(tables, {
    folder,
    format,
    force,
    variables,
    spellings: spellingsOf(
      project.config,
      tables.map(({ declaration }) => catalogOf(declaration)),
    ),
    declared,
  });
  const replaced = new Set([...written.keys()].map((path) => resolve(path)));
  for (const { declaration, file } of declared) {
    const hints = replaced.has(resolve(file)) ? hintsOf(declaration) : [];
    if (hints.length === 0) continue;
    await note(
      `${file} lost these hints. Put back any that another environment still needs: ${hints.join("; ")}`,
    );
  }
  for (const [path, table] of written) {
    if (redactData(table) === table) continue;
    await note(`${path} has ${REDACTED} for a credential that the table holds. Apply would set that text.`);
  }
  return { written, kept };
}

async function read(project: Project): Promise<Snapshot> {
  const wanted = selection(project.options);
  if (wanted) {
    const { engine, run } = await connect(project);
    return run((control) => engine.snapshot(wanted, control));
  }
  const catalog = sourceOf(project).path !== undefined && (await openCatalog(project));
  if (catalog && "snapshot" in catalog) return catalog.snapshot();
  throw new UsageError("Say what to import: --schema, --catalog, --table, or a whole --snapshot.");
}

/** Each table that the project or the output folder declares, with its file. */
async function declaredTables(project: Project, folder: string) {
  const named = [...project.config.declarations, folder];
  const { declarations, locate, unreadable } = await project.declarations({
    named,
    optional: true,
    lenient: true,
  });
  for (const file of new Set(unreadable.map((problem) => problem.file))) {
    await note(`${file} cannot be read as declarations, so a table in it may get a second file.`);
  }
  return entriesIn(declarations).map(({ list, declaration, index }) => ({
    list,
    declaration,
    file: locate([list, index])?.file ?? folder,
  }));
}

/** What was asked for by name and did not come. Passing over it would look like a complete import. */
function missing(snapshot: Snapshot, { table = [], schema = [] }: ImportOptions): string[] {
  const answered = new Set([
    ...[...(snapshot.tables ?? []), ...(snapshot.other_objects ?? [])].map(nameOf),
    ...(snapshot.errors ?? []).map((error) => error.table),
  ]);
  const inSchema = (name: string) => [...answered].some((found) => `${found}.`.startsWith(`${name}.`));
  const lowered = (names: string[]) => [...new Set(names.map((name) => name.toLowerCase()))];
  return [
    ...lowered(table).filter((name) => !answered.has(name)),
    ...lowered(schema)
      .filter((name) => !inSchema(name))
      .map((name) => `${name}.*`),
  ];
}
