// `npm run test:delta` and, with --live, `npm run test:live`. docs/testing.md lists the options.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { run, say, TaskError } from "../../node/tools/commands.mjs";
import { startConnectServer } from "./support/connect-server.mjs";
import { startServer } from "./support/server.mjs";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const SUITES = readdirSync(HERE).flatMap((file) => file.match(/^(.+)\.test\.mjs$/)?.[1] ?? []);
const NEED_A_WAREHOUSE = ["pull-request", "simulation", "workflow"];
/** These hold our tables of facts against Delta, and neither changes often. */
const LONG_ONLY = ["properties", "widenings"];
const OPTIONS = {
  live: { type: "boolean" },
  connect: { type: "boolean" },
  serve: { type: "boolean" },
  long: { type: "boolean" },
  "no-build": { type: "boolean" },
  only: { type: "string", default: "" },
  seeds: { type: "string", default: "1" },
  "first-seed": { type: "string", default: "1" },
};

function readArguments() {
  let parsed;
  try {
    parsed = parseArgs({ options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw new TaskError(`${error.message}\nThe options are: --${Object.keys(OPTIONS).join(", --")}.`);
  }
  const { values, positionals } = parsed;
  if (values.live && values.connect) throw new TaskError("Give --live or --connect, not both.");
  const unfit = values.connect ? NEED_A_WAREHOUSE : ["connect"];
  const fitting = SUITES.filter((name) => !unfit.includes(name));
  const unknown = positionals.find((name) => !fitting.includes(name));
  if (unknown) throw new TaskError(`No suite is named "${unknown}". Choose from: ${fitting.join(", ")}.`);
  for (const name of ["seeds", "first-seed"]) {
    if (!/^[1-9]\d*$/.test(values[name])) throw new TaskError(`--${name} takes a whole number, at least 1.`);
  }
  const usual = fitting.filter((name) => values.long || values.live || !LONG_ONLY.includes(name));
  const suites = positionals.length > 0 ? positionals : values.only ? ["scenarios"] : usual;
  return { ...values, suites };
}

function liveSettings() {
  const { env } = process;
  const required = {
    DATABRICKS_HOST: env.DATABRICKS_HOST,
    DATABRICKS_TOKEN: env.DATABRICKS_TOKEN,
    DATABRICKS_SQL_WAREHOUSE_ID: env.DATABRICKS_SQL_WAREHOUSE_ID || env.DATABRICKS_WAREHOUSE_ID,
    DELTA_TEST_CATALOG: env.DELTA_TEST_CATALOG,
  };
  const missing = Object.keys(required).filter((name) => !required[name]);
  if (missing.length === 0) return required;
  throw new TaskError(
    `The live tests run on a Databricks workspace. Set ${missing.join(", ")}.\n` +
      "They create and drop schemas named delta_engine_test_* in DELTA_TEST_CATALOG; see docs/testing.md.\n" +
      "With no workspace, `npm run test:delta` runs the same tests on a local Spark.",
  );
}

async function runSuites(options, settings) {
  // Only the settings say where the tests go, whatever workspace the shell is signed in to.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(DATABRICKS_|ARM_|SPARK_CONNECT_|DELTA_TEST_SPARK)/.test(name),
  );
  const suite = {
    live: options.live,
    long: options.long,
    only: options.only,
    seeds: +options.seeds,
    first: +options["first-seed"],
  };
  const env = { ...Object.fromEntries(inherited), ...settings, DELTA_TEST_SUITE: JSON.stringify(suite) };
  const files = options.suites.map((name) => join(HERE, `${name}.test.mjs`));
  const child = spawn(process.execPath, ["--test", "--test-reporter=spec", ...files], {
    env,
    stdio: "inherit",
  });
  interrupted().then(() => child.kill());
  const [code] = await once(child, "exit");
  process.exitCode = code ?? 1;
}

function interrupted() {
  return Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
}

async function main() {
  const options = readArguments();
  const workspace = options.live && liveSettings();
  if (!options["no-build"] && !options.serve) run(process.execPath, ["node/tools/task.mjs", "build"]);
  if (workspace) return runSuites(options, workspace);

  const metastore = options.suites.every((name) => ["connect", "objects", "verify"].includes(name));
  const { settings, stop } = await (options.connect ? startConnectServer({ metastore }) : startServer());
  try {
    if (!options.serve) return await runSuites(options, settings);
    for (const [name, value] of Object.entries(settings)) console.log(`export ${name}='${value}'`);
    say("Spark is serving. Ctrl-C stops it and deletes its tables.");
    await interrupted();
  } finally {
    await stop();
  }
}

try {
  await main();
} catch (error) {
  if (!(error instanceof TaskError)) throw error;
  say(error.message);
  process.exitCode = 1;
}
