// A project folder whose command line is signed in to the workspace under test.
import assert from "node:assert/strict";
import { workspace } from "../../support/cli.mjs";
import "./workspace.mjs";

const SETTINGS = /^(DATABRICKS_|NODE_EXTRA_CA_CERTS$)/;

export function project(context, files) {
  const folder = workspace(context, files);
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => SETTINGS.test(name)));

  /** Runs a command, checks its exit code, and gives its stdout and stderr. */
  async function run(command, expectedCode = 0) {
    const result = await folder.run(command, { env });
    assert.equal(result.code, expectedCode, `${command}\n${result.stdout}${result.stderr}`);
    return result;
  }

  const report = async (command) => JSON.parse((await run(`${command} --format json`)).stdout);
  return { folder, run, report };
}
