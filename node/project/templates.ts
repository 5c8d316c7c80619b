// Gives objects what the config's templates and the target's overrides say.
import type { Core } from "../../wasm/boundary/core.js";
import { InputError } from "../../wasm/boundary/errors.js";
import type { Commands } from "../../wasm/boundary/protocol.js";
import { foldKey, isMapping, type Mapping, member } from "../../wasm/declarations/mapping.js";
import type { Path } from "../../wasm/declarations/marks.js";
import { rewritePlaces } from "../../wasm/declarations/variable-places.js";
import { fillVariables } from "../../wasm/declarations/variables.js";
import {
  errorWithSuggestions,
  locateProblem,
  SourceError,
  type SourceProblem,
} from "../files/source-error.js";
import type { Config } from "./config.js";
import type { LoadedDeclarations } from "./declarations.js";

type SharedValue = Commands["expand"]["result"]["shared"][number];

export interface ExpandedDeclarations extends LoadedDeclarations {
  /** The value of the config that this path lies in, or that the table's own hides. `from` is its path there. */
  sharedAt(path: Path): SharedValue | undefined;
  /** The paths of the values that the config gives. */
  shared: SharedValue["path"][];
  /** The globs of the overrides that match nothing. */
  unmatched?: string[];
  /** The templates and this target's overrides, with their variables filled in. */
  sharing: Record<"templates" | "overrides", Mapping>;
}

type Sharing = Pick<Config, "written" | "target" | "variables" | "locate">;

/** When `lenient`, a table whose templates cannot be had keeps its `use`, and so is invalid. Throws `SourceError`. */
export async function expandTemplates(
  core: Core,
  loaded: LoadedDeclarations,
  config: Sharing,
  lenient = false,
): Promise<ExpandedDeclarations> {
  const { declarations } = loaded;
  const inConfig = ([section = "", ...rest]: Path) => [
    ...(section === "overrides" ? ["targets", config.target ?? ""] : []),
    section,
    ...rest,
  ];
  const locateInConfig: Config["locate"] = (path, side) => config.locate(inConfig(path), side);
  const faults: SourceProblem[] = [];
  const filled = (section: string, holder: unknown) =>
    Object.fromEntries(
      Object.entries(member(holder as Mapping, section) ?? {}).map(([name, entry]) => [
        name,
        rewritePlaces(entry, (text, _, path) => {
          const result = fillVariables(text, config.variables);
          if (typeof result === "string") return result;
          faults.push({ ...locateInConfig([section, name, ...path]), ...result });
          return text;
        }),
      ]),
    );
  const targets = member(config.written as Mapping, "targets");
  const templates = filled("templates", config.written);
  const overrides = filled("overrides", isMapping(targets) ? targets[config.target ?? ""] : undefined);
  const unchanged = { ...loaded, sharing: { templates, overrides }, shared: [], sharedAt: () => undefined };
  if (
    Object.keys(overrides).length === 0 &&
    !declarations.tables.some((table) => member(table, "use") !== undefined)
  )
    return unchanged;
  if (faults.length > 0 && !lenient) throw await errorWithSuggestions(faults);

  let expanded: Commands["expand"]["result"];
  try {
    expanded = core.call("expand", { declarations, config: { templates, overrides } });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (lenient) return unchanged;
    throw new SourceError(error.problems.map((problem) => locateProblem(problem, locateInConfig)));
  }
  if (expanded.problems.length > 0 && !lenient)
    throw new SourceError(expanded.problems.map((problem) => locateProblem(problem, loaded.locate)));

  const identity = ([list, index, key = "", step]: Path) =>
    JSON.stringify([
      list,
      index,
      foldKey(String(key)),
      /^(checks|grants)$/.test(String(key)) ? String(step).toLowerCase() : step,
    ]);
  const shared = new Map(
    expanded.shared.map((value) => [identity(value.path), { ...value, from: [...inConfig(value.from)] }]),
  );
  const sharedAt = (path: Path) => shared.get(identity(path));
  return {
    ...unchanged,
    declarations: { ...declarations, ...expanded.declarations },
    shared: expanded.shared.flatMap(({ path, hidden }) => (hidden ? [] : [path])),
    sharedAt,
    unmatched: expanded.unmatched,
    locate(path, side) {
      const value = sharedAt(path);
      return (
        (value && !value.hidden && config.locate([...value.from, ...path.slice(value.path.length)], side)) ||
        loaded.locate(path, side)
      );
    },
  };
}
