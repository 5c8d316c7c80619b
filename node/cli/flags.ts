// The flags that several commands share, and the parsing of their values.
import { type Command, InvalidArgumentError, Option } from "commander";
import { EXTRAS } from "../../wasm/boundary/protocol.js";

const repeated = (value: string, earlier: string[] = []) => [...earlier, given(value)];

/** An unset shell variable must not turn `--local "$FILE"` into a run against Databricks. */
function given(value: string): string {
  if (value === "") throw new InvalidArgumentError("It cannot be empty.");
  if (value.startsWith("--")) throw new InvalidArgumentError("That is a flag: the value is missing.");
  return value;
}

export function flag(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.required ? option.argParser(given) : option;
}

function variable(value: string, earlier: Record<string, string> = {}): Record<string, string> {
  const equals = value.indexOf("=");
  if (equals < 1) throw new InvalidArgumentError("Write it as NAME=VALUE.");
  return { ...earlier, [value.slice(0, equals)]: value.slice(equals + 1) };
}

function wholeNumber(value: string): number {
  if (!/^[1-9]\d{0,3}$/.test(value)) throw new InvalidArgumentError("Give a whole number from 1 to 9999.");
  return Number(value);
}

function seconds(value: string): number {
  const amount = Number(value);
  if (amount > 0 && amount <= 604_800) return amount;
  throw new InvalidArgumentError("Give a number of seconds above 0, up to a week.");
}

function webAddress(value: string): string {
  if (/^https?:\/\//i.test(value) && URL.canParse(value)) return value;
  throw new InvalidArgumentError("Give an http:// or https:// address.");
}

function extras(value: string, earlier: string[] = []): string[] {
  const words = value.split(",").flatMap((word) => (word.trim() === "all" ? EXTRAS : word.trim()));
  if (words.every((word) => EXTRAS.some((known) => known === word))) return [...earlier, ...words];
  throw new InvalidArgumentError(`Give all, or some of ${EXTRAS.join(",")}.`);
}

/** A flag that takes names shaped like `form`, such as `catalog.schema`. */
function names(name: string, form: string, description: string): Option {
  return flag(`--${name} <${form}>`, `${description}; repeatable`).argParser((value, earlier?: string[]) => {
    const parts = value.split(".");
    if (parts.length === form.split(".").length && parts.every((part) => part !== "" && part !== "*")) {
      return repeated(value, earlier);
    }
    throw new InvalidArgumentError(`Write it as ${form.toUpperCase()}.`);
  });
}

export const catalogs = (description: string) => names("catalog", "catalog", description);

export const scratchCatalog = () =>
  flag("--catalog <catalog>", "a catalog in which you may create a schema")
    .argParser((value, earlier?: string) => {
      if (earlier === undefined && !/[.*]/.test(value)) return given(value);
      throw new InvalidArgumentError("Name one catalog, and no schema.");
    })
    .makeOptionMandatory();

export const sources = () => [
  names("schema", "catalog.schema", "every table of a schema"),
  catalogs("every table of a catalog"),
  names("table", "catalog.schema.table", "one table"),
  flag("--with <kinds>", `also ${EXTRAS.join(",")} or all`).argParser(extras),
];

export const from = () =>
  flag("--from <scripts...>", "DDL files, notebooks, folders or globs, instead of a catalog")
    .argParser(repeated)
    .conflicts(["schema", "catalog", "table", "with", "snapshot", "local", "spark", "profile"]);

export const select = () =>
  flag("--select <glob>", "only the matching objects, such as 'dev.gold.*'; repeatable").argParser(repeated);

export const column = () =>
  flag("--column <name>", "only this column's hints; repeatable").argParser(repeated);

export const allow = () =>
  flag("--allow <hazard>", "accept a hazard that blocks, such as data-loss; repeatable").argParser(
    (value, earlier: string[] = []) => [...earlier, ...value.split(",").map((code) => code.trim())],
  );

export const verbose = () => flag("--verbose", "print every table, and the SQL");

export const limit = () =>
  flag("--limit <n>", "how many applies to show (default: 20)").argParser(wholeNumber);

export const lockTimeout = () =>
  flag("--lock-timeout <seconds>", "how long to wait for another apply's lock (default: 300)").argParser(
    (value) => (value === "0" ? 0 : seconds(value)),
  );

export const dryRun = () => flag("--dry-run", "show the edits, and write nothing");

export const noBatch = () =>
  flag("--no-batch", "plan as the Python package does: one statement per action, and its verdicts on keys");

export const local = () =>
  flag("--local <file>", "use a catalog kept in this JSON file, instead of Databricks").conflicts("profile");

export const snapshot = () =>
  flag("--snapshot <file>", "read this snapshot, instead of Databricks").conflicts(["local", "profile"]);

export const pageUrl = () =>
  flag("--page-url <url>", "where the Markdown links to for the review page").argParser(webAddress);

export const noCode = () =>
  flag("--no-code", "refuse TypeScript and JavaScript declarations, which run as code");

export const config = () => [
  flag("--config <file>", "the config file (default: delta-engine.yaml, if there is one)"),
  flag("-t, --target <name>", "a target of the config file"),
  flag("--var <name=value>", "set a variable of the declarations; repeatable").argParser(variable),
];

export const connection = () => [
  flag("--spark <url>", "use a Spark Connect server, such as sc://localhost:15002").conflicts([
    "profile",
    "local",
    "snapshot",
    "offline",
  ]),
  flag("--profile <name>", "a profile of ~/.databrickscfg"),
  flag("--timeout <seconds>", "give up on a statement after this long (default: 900)").argParser(seconds),
  flag("-q, --quiet", "show no progress"),
];

export const databricks = () => [
  ...connection(),
  flag("--concurrency <n>", "the most statements in flight (default: 10)").argParser(wholeNumber),
];

/** The first choice is the default. `--output` is the Python package's name for the flag. */
export function format(...choices: [string, ...string[]]): Option[] {
  return [
    new Option("--format <format>", "how to write the result").choices(choices).default(choices[0]),
    new Option("--output <format>").choices(choices).conflicts("format").hideHelp(),
  ];
}

export function addFlags(command: Command, groups: Record<string, Option[]>): Command {
  for (const [heading, options] of Object.entries(groups)) {
    for (const option of options) command.addOption(option.helpGroup(`${heading}:`));
  }
  // As a default, so that it does not conflict with the `--output` that set it.
  return command.on("option:output", (value: string) => {
    if (command.getOptionValueSource("format") === "default")
      command.setOptionValueWithSource("format", value, "default");
  });
}
