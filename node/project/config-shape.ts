// What delta-engine.yaml may hold. This one description reads the file and generates config.schema.json.
import * as z from "zod";
import { LINT_LEVELS, NAMINGS, SKIPS } from "../../core/documents/words.js";
import type { Commands } from "../../wasm/boundary/protocol.js";
import { mayHoldSecret } from "../../wasm/boundary/secrets.js";
import { SET_ASIDE } from "../../wasm/declarations/collect-tables.js";
import { isMapping } from "../../wasm/declarations/mapping.js";
import { VARIABLE_NAME } from "../../wasm/declarations/variables.js";
import { holdsCredential } from "../http/addresses.js";
import { type ConfigProblem, listOf, problemsOf, recordOf, section, text, wordOf } from "./config-values.js";

type Words = Commands["vocabulary"]["result"];

const texts = listOf(text).meta({ type: ["array", "string"] });
const level = wordOf("level", LINT_LEVELS);
const BAD_VARIABLE =
  "A variable's name starts with a letter or _, and goes on with letters, digits, _, . or -.";

/** What a target may set for itself, or take from the top of the file. */
const shared = ({ hazards }: Words) => ({
  declarations: texts.describe("Files, folders or globs, from this file's folder."),
  variables: recordOf(z.string().regex(VARIABLE_NAME, BAD_VARIABLE), text).describe(
    "Values for the variables in names, locations, principals, queries and bodies.",
  ),
  defaults: section({ catalog: text, schema: text }).describe("For tables that leave these out."),
  block: listOf(wordOf("hazard", hazards)).describe(
    "Hazards that need --allow. data-loss and data-exposed always do.",
  ),
});

// The core checks what is inside, and says so at these lines.
const anyMapping = z.unknown().meta({ type: ["object", "null"] });
const forTables = { properties: anyMapping, tags: anyMapping, grants: anyMapping };
const template = section({
  columns: z.unknown().meta({ type: ["array", "null"] }),
  checks: anyMapping,
  ...forTables,
});

const target = (words: Words) =>
  section({
    host: text
      .refine(
        (host) => !host.includes("@") && !mayHoldSecret(host),
        "The host holds a credential, and this file must hold none. Remove it.",
      )
      .describe("The workspace's URL."),
    profile: text.describe("A profile in .databrickscfg."),
    warehouse: text
      .refine(
        (id) => !mayHoldSecret(id),
        "The warehouse holds a credential, and this file must hold none. Give only its id.",
      )
      .describe("The SQL warehouse's id."),
    spark: text
      .refine(
        (url) => !holdsCredential(url),
        "The URL holds a credential, and this file must hold none. Remove it, and set SPARK_CONNECT_AUTHENTICATE_TOKEN.",
      )
      .describe("A Spark Connect server's URL, instead of a SQL warehouse."),
    local: text.describe("The embedded catalog's file, instead of Databricks."),
    snapshot: text.describe("A snapshot to plan against, instead of Databricks."),
    catalogs: texts.describe("The only catalogs that this target may change. Variables are filled in."),
    ledger: text.describe(
      "A table, as catalog.schema.table, that makes applies take turns and records them. Variables are filled in.",
    ),
    lock_seconds: text
      .refine(
        (seconds) => /^\d{1,6}$/.test(seconds) && Number(seconds) >= 4,
        "Give a whole number of seconds, at least 4.",
      )
      .describe("How long the lock of an apply that died stays in force. Default 120."),
    skip: listOf(wordOf("kind of fact to skip", SKIPS)).describe(
      "What is neither compared nor changed here, though it is declared.",
    ),
    overrides: recordOf(z.string(), section({ ...forTables, owner: text })).describe(
      "What this target sets on the tables that match each glob. Later entries win.",
    ),
    ...shared(words),
  }).refine(
    ({ host, profile, warehouse, spark, local, snapshot }) =>
      [host ?? profile ?? warehouse, spark, local, snapshot].filter((catalog) => catalog !== undefined)
        .length <= 1,
    "A target has one catalog: Databricks (host, profile, warehouse), or spark, or local, or snapshot.",
  );

function lint({ lint_rules }: Words) {
  const settings = {
    rules: recordOf(
      wordOf("lint rule", lint_rules),
      // Tools that follow YAML 1.1 rewrite `off` as `false`.
      z.preprocess((value) => (value === false ? "off" : value), level),
    ),
    naming: z.preprocess((value) => value ?? undefined, wordOf("naming convention", NAMINGS).optional()),
    table_names: texts,
    required_tags: texts,
    masked_tags: texts,
  };
  const override = section({ tables: texts, ...settings })
    .refine(({ tables }) => tables, "An override needs tables: the globs that it applies to.")
    .meta({ required: ["tables"] });
  return section({ ...settings, overrides: listOf(override).describe("Later entries win.") });
}

const config = (words: Words) =>
  section({
    ...shared(words),
    bundle: text.describe("A Databricks bundle's root file, whose targets and variables are taken."),
    default_target: text.describe("The target to use without --target."),
    targets: recordOf(z.string(), target(words)),
    templates: recordOf(z.string(), template).describe("What a table gets by naming one under use."),
    lint: lint(words),
  }).meta({
    title: "delta-engine.yaml",
    patternProperties: { [SET_ASIDE.source]: { description: "Ignored: a place for anchors." } },
  });

export type TargetSection = z.output<ReturnType<typeof target>>;
export type ConfigDocument = z.output<ReturnType<typeof config>>;

/** The settings with their keys in snake_case, or all that is wrong with them. */
export function readConfigDocument(written: unknown, words: Words): ConfigDocument | ConfigProblem[] {
  const settings = isMapping(written)
    ? Object.fromEntries(Object.entries(written).filter(([key]) => !SET_ASIDE.test(key)))
    : written;
  const { data, error } = config(words).safeParse(settings, { reportInput: true });
  return data ?? problemsOf(error.issues, settings);
}

export const jsonSchema = (words: Words): object =>
  z.toJSONSchema(config(words), { target: "draft-7", io: "input" });
