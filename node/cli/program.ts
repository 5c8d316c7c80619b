// The commands and their flags. A command's code is loaded only when it runs, to keep start-up short.
import { Command, type Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { EXIT } from "./exit.js";
import * as flags from "./flags.js";
import { flag } from "./flags.js";
import { HELP } from "./help.js";
import { visible, write } from "./terminal.js";

interface Definition {
  name: keyof typeof HELP;
  summary: string;
  /** Goes before `argument`. */
  subject?: Definition["argument"];
  argument?: [syntax: string, description: string];
  /** By heading in the help. */
  flags: Record<string, Option[]>;
  load(): Promise<{ run(options: never, words: string[]): Promise<number> }>;
}

const DECLARATIONS: Definition["argument"] = ["[declarations...]", "files, folders, globs or MODULE:EXPORT"];

const COMMANDS: Definition[] = [
  {
    name: "plan",
    summary: "show what apply would change",
    argument: DECLARATIONS,
    flags: {
      "What to plan": [
        flags.select(),
        flags.allow(),
        flags.noBatch(),
        flag("--probe", "count the rows that the plan would fail on or lose values from"),
        flag("--impact", "name the views and readers that a drop, rename or conversion affects"),
        flag("--unmanaged", "list what nobody declares in the declared schemas and catalogs"),
        flag("--base <git-ref>", "tell this change from drift that was there at this ref"),
        flag("--changed", "plan only what differs from --base, and what that needs or affects"),
        flag("--quick", "take the catalog's table listing as proof that a table has nothing to do"),
        flag("--plan <file>", "show a saved plan, without reading any catalog").conflicts([
          ...["select", "allow", "batch", "unmanaged", "probe", "base", "out", "var", "target"],
          ...["snapshot", "local", "offline", "profile", "spark", "changed", "quick", "impact"],
        ]),
      ],
      Result: [
        ...flags.format("text", "json", "markdown", "sql"),
        flags.verbose(),
        flag("--out <file>", "save the plan, for apply --plan"),
        flag("--html <file>", "write the review page"),
        flags.pageUrl(),
        flag("--fail-on-changes", "exit 1 if there are changes"),
        flag("--detailed-exitcode", "exit 3 if there are changes and no failure"),
      ],
      Catalog: [
        flags.snapshot(),
        flags.local(),
        flag("--offline", "take the declarations at --base as the catalog").conflicts([
          "snapshot",
          "local",
          "profile",
          "unmanaged",
        ]),
        ...flags.databricks(),
      ],
      Project: [...flags.config(), flags.noCode()],
    },
    load: () => import("./commands/plan.js"),
  },
  {
    name: "apply",
    summary: "change the catalog to match the declarations",
    argument: DECLARATIONS,
    flags: {
      "What to apply": [
        flag("--plan <file>", "run exactly this saved plan, or nothing").conflicts("select"),
        flags.select(),
        flags.allow(),
        flags.noBatch(),
        flag("-y, --yes", "do not ask first"),
        flags.lockTimeout(),
      ],
      Result: [
        ...flags.format("text", "json", "markdown"),
        flags.verbose(),
        flag("--html <file>", "write the review page, with the outcome"),
        flags.pageUrl(),
      ],
      Catalog: [flags.local(), ...flags.databricks()],
      Project: [...flags.config(), flags.noCode()],
    },
    load: () => import("./commands/apply.js"),
  },
  {
    name: "record",
    summary: "move the hints of a change to its table's history",
    argument: DECLARATIONS,
    flags: {
      "What to record": [flags.select(), flags.column(), flags.dryRun()],
      Project: [...flags.config(), flags.noCode()],
    },
    load: () => import("./commands/record.js"),
  },
  {
    name: "stamp",
    summary: "note that a table has had its file's hints, and no others",
    subject: ["<table>", "its full name, or its own"],
    argument: DECLARATIONS,
    flags: {
      "How to stamp": [flag("-y, --yes", "do not ask first"), flags.lockTimeout()],
      Catalog: [flags.local(), ...flags.databricks()],
      Project: [...flags.config(), flags.noCode()],
    },
    load: () => import("./commands/stamp.js"),
  },
  {
    name: "pull",
    summary: "edit the declarations to match the catalog",
    argument: DECLARATIONS,
    flags: {
      "What to pull": [
        flags.select(),
        flag("--base <git-ref>", "take only drift from this ref, and keep this branch's change"),
        flags.dryRun(),
      ],
      Catalog: [flags.snapshot(), flags.local(), ...flags.databricks()],
      Project: [...flags.config(), flags.noCode()],
    },
    load: () => import("./commands/pull.js"),
  },
  {
    name: "revert",
    summary: "edit the declarations to undo an applied plan",
    argument: DECLARATIONS,
    flags: {
      "What to undo": [
        flag("--plan <file>", "the saved plan that was applied").makeOptionMandatory(),
        flags.dryRun(),
      ],
      Project: [...flags.config(), flags.noCode()],
    },
    load: () => import("./commands/revert.js"),
  },
  {
    name: "import",
    summary: "write declarations for tables that exist",
    flags: {
      "What to import": [...flags.sources(), flags.from(), flags.select()],
      Result: [
        flag("--out <folder>", "where the files go, one for each table").makeOptionMandatory(),
        ...flags.format("yaml", "ts"),
        flag("--force", "overwrite files that exist"),
      ],
      Catalog: [flags.snapshot(), flags.local(), ...flags.databricks()],
      Project: flags.config(),
    },
    load: () => import("./commands/import.js"),
  },
  {
    name: "snapshot",
    summary: "save what the catalog holds, for planning offline",
    argument: DECLARATIONS,
    flags: {
      "What to read": flags.sources(),
      Result: [flag("--out <file>", "where the snapshot goes; - is stdout").makeOptionMandatory()],
      Catalog: [flags.local(), ...flags.databricks()],
      Project: [...flags.config(), flags.noCode()],
    },
    load: () => import("./commands/snapshot.js"),
  },
  {
    name: "lint",
    summary: "check the declarations, without a catalog",
    argument: DECLARATIONS,
    flags: {
      Result: [
        ...flags.format("text", "json", "github"),
        flag("--fail-on-warnings", "exit 1 on warnings too"),
        flag("--base <git-ref>", "report only the findings that this ref did not have"),
        flag("--verbose", "list every warning, and group none"),
      ],
      Project: [...flags.config(), flags.noCode()],
    },
    load: () => import("./commands/lint.js"),
  },
  {
    name: "doctor",
    summary: "check the host, sign-in, warehouse and catalog access",
    argument: DECLARATIONS,
    flags: {
      "What to check": [flags.catalogs("a catalog to try (default: the declared ones)")],
      Result: flags.format("text", "json"),
      Catalog: flags.connection(),
      Project: [...flags.config(), flags.noCode()],
    },
    load: () => import("./commands/doctor.js"),
  },
  {
    name: "verify",
    summary: "try all that delta-engine assumes, in a scratch schema",
    flags: {
      "Where to try it": [flags.scratchCatalog(), flag("-y, --yes", "do not ask first")],
      Result: [
        ...flags.format("text", "json"),
        flag("--out <file>", "save the raw answers, anonymised, for a bug report"),
      ],
      Catalog: flags.connection(),
      Project: flags.config(),
    },
    load: () => import("./commands/verify.js"),
  },
  {
    name: "history",
    summary: "show the applies that the target's ledger has recorded",
    argument: ["[table]", "only those that concern this object"],
    flags: {
      Result: [...flags.format("text", "json"), flags.limit()],
      Catalog: flags.connection(),
      Project: flags.config(),
    },
    load: () => import("./commands/history.js"),
  },
  {
    name: "unlock",
    summary: "free the lock of an apply that has died",
    flags: { Catalog: flags.connection(), Project: flags.config() },
    load: () => import("./commands/unlock.js"),
  },
  {
    name: "init",
    summary: "write a starter config and table",
    argument: ["[folder]", "where to write them (default: here)"],
    flags: {},
    load: () => import("./commands/init.js"),
  },
  {
    name: "comment",
    summary: "put a saved plan on its GitHub pull request",
    flags: {
      Options: [
        flag("--plan <file>", "the saved plan"),
        flag("--plan-failed", "say instead that the latest push could not be planned").conflicts("plan"),
        flag("--key <key>", "keep one comment for each key (default: the plan's target)"),
        flags.pageUrl(),
      ],
    },
    load: () => import("./commands/comment.js"),
  },
  {
    name: "viewer",
    summary: "write a review page that opens any saved plan",
    flags: { Options: [flag("--out <file>", "where the page goes").makeOptionMandatory()] },
    load: () => import("./commands/viewer.js"),
  },
];

/** Gives the exit code. Wrong usage and `--help` throw a `CommanderError`. */
export async function runProgram(args: string[]): Promise<number> {
  let exitCode: number = EXIT.ok;
  const program = new Command("delta-engine")
    .description("Declarative schema management for Delta Lake tables on Databricks Unity Catalog.")
    .version(manifest.version, "-V, --version", "print the version")
    .helpOption("-h, --help", "show this help")
    .helpCommand("help [command]", "show a command's help")
    .addHelpText("after", HELP.main)
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .configureOutput({
      writeOut: (text) => void write(process.stdout, text),
      writeErr: (text) => void write(process.stderr, visible(text)),
    })
    .showHelpAfterError("See delta-engine --help.")
    .exitOverride();

  for (const { name, summary, subject, argument, load, flags: groups } of COMMANDS) {
    const command = program
      .command(name)
      .summary(summary)
      .description(`${summary.charAt(0).toUpperCase()}${summary.slice(1)}.`)
      .addHelpText("after", HELP[name])
      .showHelpAfterError(`See delta-engine ${name} --help.`);
    if (subject) command.argument(...subject);
    if (argument) command.argument(...argument);
    flags.addFlags(command, groups).action(async () => {
      const patterns = argument === DECLARATIONS ? command.processedArgs.at(-1) : [];
      exitCode = await (await load()).run({ ...command.opts<object>(), patterns } as never, command.args);
    });
  }
  await program.parseAsync(args, { from: "user" });
  return exitCode;
}
