// Which catalogs and schemas belong to which target of a config file.
import type { Core } from "../../wasm/boundary/core.js";
import type { PlanSettings } from "../../wasm/boundary/documents.js";
import type { Defaults } from "../../wasm/declarations/collect-tables.js";
import type { Spellings } from "../../wasm/declarations/escape-names.js";
import { entriesIn } from "../../wasm/declarations/lists.js";
import { catalogOf } from "../../wasm/declarations/mapping.js";
import { fillVariables, type Variables } from "../../wasm/declarations/variables.js";
import { errorWithSuggestions, type Locate } from "../files/source-error.js";
import type { ConfigDocument, TargetSection } from "./config-shape.js";
import type { LoadedDeclarations } from "./declarations.js";

export type Environment = Pick<PlanSettings, "catalogs" | "elsewhere">;

/** What a target says about names. `given` holds for this run, `--var` included, and `variables` is what the files say. */
interface Naming {
  variables: Variables;
  given?: Variables;
  defaults: Defaults;
  catalogs?: string[] | undefined;
}

/** The chosen target, and the others of its config. */
export interface Targets {
  own: Naming;
  others: Naming[];
}

/** Throws `SourceError`. */
export async function targetsOf(
  document: ConfigDocument,
  name: string,
  given: Variables,
  locate: Locate,
): Promise<Targets> {
  const namingOf = (target: TargetSection, given: Variables = {}) => {
    const variables = { ...document.variables, ...target.variables };
    const filled = target.catalogs?.map((text) => fillVariables(text, { ...variables, ...given }));
    return {
      variables,
      given,
      defaults: { ...document.defaults, ...target.defaults },
      catalogs: filled?.filter((catalog) => typeof catalog === "string"),
      faults: filled?.filter((catalog) => typeof catalog === "object") ?? [],
    };
  };
  const { [name]: target = {}, ...others } = document.targets ?? {};
  const { faults, ...own } = namingOf(target, given);
  if (target.catalogs?.length === 0)
    faults.push({ message: "List at least one catalog, or remove this key to allow any." });
  if (faults.length > 0)
    throw await errorWithSuggestions(
      faults.map((fault) => ({ ...locate(["targets", name, "catalogs"]), ...fault })),
    );
  return { own, others: Object.values(others).map((other) => namingOf(other)) };
}

/** A bundle's resources say what each name is. Any other variable is taken to be what it is named after. */
const RESOURCE = {
  catalog: /^resources\.(catalogs\.[^.]+\.name|schemas\.[^.]+\.catalog_name)$/,
  schema: /^resources\.schemas\.[^.]+\.name$/,
};

/**
 * The variables for this part of a name, longest first, and then its default. A bundle's schemas come after other
 * variables, as only they have the prefix of each target.
 */
function templatesFor(part: keyof Defaults, { variables, defaults }: Naming): string[] {
  const rank = (name: string) => (RESOURCE.schema.test(name) ? 0 : name.length);
  const named = Object.keys(variables)
    .filter((name) =>
      name.startsWith("resources.") ? RESOURCE[part].test(name) : name.toLowerCase().includes(part),
    )
    .sort((a, b) => rank(b) - rank(a));
  return [...named.map((name) => `\${${name}}`), ...[defaults[part] ?? []].flat()];
}

const hasVariable = (text: unknown): text is string => typeof text === "string" && text.includes("${");

/**
 * Fills in each target's variables, and lets the core say whose catalog or schema is whose. Unread files may write
 * either in any of the `doubtful` ways, so with those the answer has all that could be another target's.
 */
export function environmentOf(
  core: Core,
  { own, others }: Targets,
  { declarations, originOf }: Pick<LoadedDeclarations, "declarations" | "originOf">,
  doubtful: readonly string[] = [],
): Environment {
  const entries = entriesIn(declarations);
  const places = entries.map(({ list, index }) => originOf([list, index])?.place);
  const inFiles = (part: keyof Defaults) =>
    [...new Set(places.map((place) => place?.[part]))].filter(hasVariable);
  const [catalogsInFiles, schemasInFiles] = [inFiles("catalog"), inFiles("schema")];
  const namesOf = (target: Naming) => {
    const { variables, given, defaults, catalogs } = target;
    // `--var` can send a run to another target's place, which does not make that place its own.
    const fill = (text: string) => fillVariables(text, { ...given, ...variables });
    const perhaps = target === own ? [] : doubtful;
    const home = [defaults.catalog ?? [`\${catalog}`, `\${var.catalog}`]]
      .flat()
      .map(fill)
      .find((name) => typeof name === "string");
    // A bundle's variable has no prefix, so it may hold the name that another target deploys the schema under.
    const isTheirs = (text: string) =>
      target === own &&
      text.includes("${var.") &&
      others.some((other) =>
        Object.entries(other.variables).some(
          ([name, value]) =>
            RESOURCE.schema.test(name) && value === fill(text) && value !== fill(`\${${name}}`),
        ),
      );
    return {
      catalogs,
      home,
      values: [
        home,
        ...[...catalogsInFiles, ...perhaps].map(fill),
        ...Object.values(variables),
        ...Object.values(given ?? {}),
      ],
      schemas: [...templatesFor("schema", target), ...schemasInFiles, ...perhaps]
        .filter((text) => !isTheirs(text))
        .map(fill),
    };
  };
  return core.call("environment", {
    own: namesOf(own),
    others: others.map(namesOf),
    declared: [...new Set(entries.map(({ declaration }) => catalogOf(declaration)))],
  });
}

/**
 * How to write the catalogs and schemas that the target's variables stand for, so that the files fit every target.
 * The schemas are those in its own catalogs, which are `catalogs` if the config names none.
 */
export function spellingsOf(target: Naming, catalogs: readonly string[]): Spellings {
  // Later entries win, so the config's default comes before any variable, and a short name before a long one.
  const filled = (part: keyof Defaults) =>
    templatesFor(part, target).flatMap((template) => {
      const name = fillVariables(template, target.variables);
      return typeof name === "string" ? [[name.toLowerCase(), template] as const] : [];
    });
  const named = filled("catalog");
  const own = named.length > 0 ? named.map(([name]) => name) : [...new Set(catalogs)];
  const schemas = filled("schema").flatMap(([name, template]) => {
    const [, resource] = /^\$\{(resources\..+)\.name\}$/.exec(template) ?? [];
    const catalog = resource && target.variables[`${resource}.catalog_name`]?.toLowerCase();
    return (catalog ? [catalog] : own).map((each) => [`${each}.${name}`, template] as const);
  });
  return new Map([...named, ...schemas].filter(([, template]) => hasVariable(template)));
}
