import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { writeAtomically } from "../../files/atomic-write.js";
import { CONFIG_NAMES } from "../../project/find-files.js";
import { CommandError, EXIT } from "../exit.js";
import { note, print, visible } from "../terminal.js";

const CONFIG = `declarations: [tables]

# For tables that name no catalog or schema of their own.
defaults:
  catalog: \${catalog}
  schema: silver

default_target: sandbox
targets:
  # A catalog kept in a file: it needs no workspace.
  sandbox:
    local: sandbox.json
    variables: { catalog: dev }
    # The only catalogs that this target may change.
    catalogs: [dev]

  # DATABRICKS_HOST and DATABRICKS_SQL_WAREHOUSE_ID fill in what is left out here.
  # Credentials come from the environment or a profile, never from this file.
  dev:
    # host: https://my-workspace.cloud.databricks.com
    # warehouse: 1234567890abcdef
    variables: { catalog: dev }
    catalogs: [dev]
`;

const BUNDLE_NAMES = ["databricks.yml", "databricks.yaml", "bundle.yml", "bundle.yaml"];

/** The bundle has the targets. This only picks the variables that a table most likely needs. */
async function configBeside(folder: string, bundle: string): Promise<string> {
  const { at, mappingAt, readBundleFiles } = await import("../../project/bundle/files.js");
  const { settings } = readBundleFiles(resolve(folder, bundle), resolve(folder));
  const variables = Object.keys(mappingAt(settings, "variables"));
  const line = (part: string) => {
    const name = [part, `${part}_name`].find((each) => variables.includes(each));
    if (!name) return `# ${part}: my_${part}`;
    // The variable has no prefix, so in a development target it could be production's schema.
    const schemas = mappingAt(settings, "resources", "schemas");
    const key =
      part === "schema" &&
      Object.keys(schemas).find((each) => at(schemas, each, "name") === `\${var.${name}}`);
    return `${part}: \${${key ? `resources.schemas.${key}.name` : `var.${name}`}}`;
  };
  return `# The targets, hosts, profiles and variables are the bundle's.
bundle: ${bundle}
declarations: [tables]

# For tables that name no catalog or schema of their own.
defaults:
  ${line("catalog")}
  ${line("schema")}

# A target here adds to the bundle's of the same name.
# DATABRICKS_SQL_WAREHOUSE_ID gives the warehouse of a target that names none.
# targets:
#   prod:
#     warehouse: ${variables.includes("warehouse_id") ? `\${var.warehouse_id}` : "1234567890abcdef"}
#     block: [breaks-readers]
`;
}

const TABLE = `tables:
  - name: customers
    comment: One row for each customer
    columns:
      - { name: id, type: bigint, nullable: false, comment: Surrogate key }
      - { name: name, type: string, comment: Full name }
    primary_key: [id]
`;

export async function run(_options: unknown, [folder = "."]: string[]): Promise<number> {
  const taken = CONFIG_NAMES.map((name) => join(folder, name)).find(existsSync);
  if (taken) throw new CommandError(`${taken} exists already. Nothing was written.`);

  const [bundle, second] = BUNDLE_NAMES.filter((name) => existsSync(join(folder, name)));
  if (second)
    throw new CommandError(`Both ${bundle} and ${second} are here, and a bundle has one root. Keep one.`);
  const config = bundle ? await configBeside(folder, bundle) : CONFIG;
  const files: [path: string, text: string][] = [[join(folder, "delta-engine.yaml"), config]];
  // Among real declarations, such as imported ones, or with real targets, the sample would end up in the catalog.
  if (!bundle && !existsSync(join(folder, "tables")))
    files.push([join(folder, "tables", "customers.yaml"), TABLE]);
  for (const [path, text] of files) {
    await writeAtomically(path, text);
    await print(visible(`Wrote ${path}`));
  }
  const next = bundle
    ? "delta-engine import --schema CATALOG.SCHEMA --out tables, then delta-engine plan"
    : "delta-engine plan, then delta-engine apply";
  if (bundle) await note(`Found the bundle ${bundle}, and took its targets.`);
  await note(`Next${folder === "." ? "" : `, in ${folder}`}: ${next}`);
  return EXIT.ok;
}
