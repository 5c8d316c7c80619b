// Starts and stops the Spark server of ../server.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { TaskError } from "../../../node/tools/commands.mjs";
import { installDelta } from "./install.mjs";

const WAREHOUSE_ID = "spark";

/** Gives the settings that point the suite at the server, and the function that stops it. */
export async function startServer() {
  const { python, jars } = installDelta();
  const data = mkdtempSync(join(tmpdir(), "delta-engine-spark-"));
  const token = randomUUID();
  const child = spawn(
    python,
    ["-m", "server", "--jars", jars, "--data", data, "--warehouse-id", WAREHOUSE_ID],
    {
      cwd: fileURLToPath(new URL("..", import.meta.url)),
      env: { ...process.env, DELTA_SERVER_TOKEN: token },
      // Out of Ctrl-C's reach: it stops in good order when its stdin closes.
      detached: true,
    },
  );
  let log = "";
  child.stderr.on("data", (text) => {
    log = (log + text).slice(-20_000);
  });
  const closed = once(child, "close");

  async function stop() {
    child.stdin.end();
    await closed;
    rmSync(data, { recursive: true, force: true });
  }

  for await (const line of createInterface({ input: child.stdout })) {
    if (!line.startsWith("http://127.0.0.1:")) continue;
    child.stdout.resume();
    const settings = {
      DATABRICKS_HOST: line,
      DATABRICKS_TOKEN: token,
      DATABRICKS_SQL_WAREHOUSE_ID: WAREHOUSE_ID,
      DELTA_TEST_CATALOG: "spark_catalog",
      DELTA_TEST_OTHER_CATALOG: "other",
      DELTA_TEST_LOCATION: `file:${join(data, "external")}`,
    };
    return { settings, stop };
  }
  await stop();
  throw new TaskError(`${log}\nThe Spark server did not start. It needs Java 17 or 21.`);
}
