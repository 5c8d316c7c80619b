import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { status } from "@grpc/grpc-js";
import { ConfigurationError, createEngine } from "delta-engine";
import { sparkConnect } from "delta-engine/spark";
import { diagnostic, failureTypes, ID, NOTE, table } from "../databricks/fixtures.mjs";
import { workspace } from "../support/cli.mjs";
import { arrow, exception, setUp } from "./cluster.mjs";

const DDL = /^ALTER/;
const CHANGED = [table("orders", { columns: [ID, NOTE] })];
const UNAVAILABLE = { code: status.UNAVAILABLE, details: "No connection established" };

// Most of these only wait.
describe("faults", { concurrency: true }, () => {
  test("a Databricks cluster is read as Unity Catalog, tags and keys included", async (t) => {
    const { apply } = await setUp(t);
    const tables = [
      table("parent", { columns: [{ ...ID, nullable: false }], primary_key: ["id"], tags: { a: "b" } }),
      table("orders", { foreign_keys: [{ columns: ["id"], references: "dev.silver.parent" }] }),
    ];
    assert.deepEqual((await apply(tables)).toJSON().counts.changed, 2);
    assert.deepEqual((await apply(tables)).toJSON().counts.unchanged, 2);
  });

  for (const [name, strike] of Object.entries({
    "a restart": (_, cluster) => {
      cluster.stop();
      setTimeout(() => cluster.start(), 300);
    },
    "a gateway's error": ({ fail }) => fail(UNAVAILABLE),
    "an end with no result": ({ end }) => end(),
    "someone's cancel": ({ fail }) => fail(exception("Canceled.", "OPERATION_CANCELED")),
    "a closed session": ({ fail }) => fail(exception("Closed.", "INVALID_HANDLE.SESSION_CLOSED")),
    "an error of the server": ({ fail }) => fail(exception("Disk.", undefined, "java.io.IOException")),
  })) {
    for (const runs of [true, false]) {
      test(`DDL that ${runs ? "ran" : "did not run"} and met ${name} is not sent again`, async (t) => {
        const { cluster, apply } = await setUp(t);
        cluster.inject(DDL, (call) => {
          if (runs) call.run();
          strike(call, cluster);
        });
        assert.deepEqual(failureTypes(await apply(CHANGED)), runs ? {} : { orders: "OUTCOME_UNKNOWN" });
        assert.equal(cluster.sent(DDL).length, 1);
      });
    }
  }

  test("a long statement is sent once, followed over streams that end or break, and released", async (t) => {
    const { cluster, apply } = await setUp(t);
    const REATTACH = /^ReattachExecute/;
    cluster.inject(DDL, ({ run, end }) => end(run()));
    cluster.inject(REATTACH, ({ fail }) => fail(UNAVAILABLE), 2);
    for (let at = 0; at < 8; at++) cluster.inject(REATTACH, ({ end }) => end({ id: `progress ${at}` }));
    cluster.inject(REATTACH, ({ write, fail }) => {
      write({ id: "rows", batch: { data: arrow() } });
      setTimeout(() => fail(UNAVAILABLE), 50);
    });
    cluster.inject(REATTACH, ({ end }) => end({ id: "end", complete: {} }));
    const report = await apply(CHANGED);
    assert.deepEqual([failureTypes(report), report.tables[0].warnings], [{}, []]);
    const [{ request }, ...again] = cluster.sent(DDL);
    const own = (pattern) =>
      cluster.sent(pattern).filter((call) => call.request.operation === request.operation);
    assert.deepEqual([again, own(/^Interrupt/), own(/^ReleaseExecute/).length], [[], [], 1]);
    assert.deepEqual(
      own(REATTACH)
        .map((call) => call.request.after)
        .slice(-2),
      ["progress 7", "rows"],
    );
  });

  for (const [what, error, expected] of [
    ["its own error", exception("[SOME_CLASS] No.", "SOME_CLASS"), "SOME_CLASS"],
    ["an expired token", { code: status.UNAUTHENTICATED, details: "Expired." }, "OUTCOME_UNKNOWN"],
    ["a server that cannot reattach", { code: status.UNIMPLEMENTED, details: "No." }, "OUTCOME_UNKNOWN"],
  ]) {
    test(`DDL that meets ${what} on a later stream ends as ${expected}`, async (t) => {
      const { cluster, apply } = await setUp(t);
      cluster.inject(DDL, ({ end }) => end({ id: "progress" }));
      cluster.inject(/^ReattachExecute/, ({ fail }) => fail(error));
      assert.deepEqual(
        [failureTypes(await apply(CHANGED)), cluster.sent(DDL).length],
        [{ orders: expected }, 1],
      );
    });
  }

  test("serverless gets a new session for each run, and another once that has ended", async (t) => {
    const { cluster } = await setUp(t);
    const url = `sc://127.0.0.1:${cluster.port}/;x-databricks-session-id=new`;
    const details = "BAD_REQUEST: session_id is no longer usable. Generate a new session_id.";
    for (const ends of [0, 1]) {
      cluster.inject(/^DESCRIBE/, ({ fail }) => fail({ code: status.FAILED_PRECONDITION, details }), ends);
      const engine = await createEngine(sparkConnect({ url }));
      assert.equal((await engine.plan([table("orders")])).report.hasFailures, false);
    }
    for (const { request, headers } of cluster.calls) {
      assert.match(request.session, /^[\da-f-]{36}$/);
      assert.equal(headers["x-databricks-session-id"], request.session);
    }
    assert.equal(new Set(cluster.calls.map(({ request }) => request.session)).size, 3);
  });

  test("a refused statement fails with Spark's class, and without its query plan", async (t) => {
    const { cluster, apply } = await setUp(t);
    cluster.inject(DDL, ({ fail }) => fail(exception("[SOME_CLASS] No.", "SOME_CLASS")));
    assert.deepEqual(failureTypes(await apply(CHANGED)), { orders: "SOME_CLASS" });
    const said = "Cannot.; line 1 pos 0;\nAlterColumns [a]\n+- ResolvedTable password=x";
    cluster.inject(DDL, ({ fail }) => fail(exception(said, "_LEGACY_ERROR_TEMP_1")));
    const report = await apply(CHANGED);
    assert.deepEqual(
      [failureTypes(report), diagnostic(report)],
      [{ orders: "AnalysisException" }, "Cannot.; line 1 pos 0"],
    );
  });

  test("DDL waits for a server that is away, and is not sent to one that stays away", async (t) => {
    const { cluster, apply } = await setUp(t);
    cluster.inject(/^AnalyzePlan/, ({ fail }) => fail(UNAVAILABLE), 7);
    assert.deepEqual(
      [failureTypes(await apply(CHANGED)), cluster.sent(DDL).length],
      [{ orders: "CONNECTION_FAILED" }, 0],
    );
    assert.deepEqual([failureTypes(await apply(CHANGED)), cluster.sent(DDL).length], [{}, 1]);
  });

  test("a read outlasts a lost answer and a closed session, and no result is not an empty one", async (t) => {
    const { cluster, apply } = await setUp(t);
    cluster.inject(/^DESCRIBE/, ({ fail }) => fail({ code: status.UNAVAILABLE, details: "Reset." }));
    cluster.inject(/^DESCRIBE/, ({ fail }) => fail(exception("Closed.", "INVALID_HANDLE.SESSION_CLOSED")));
    assert.deepEqual(failureTypes(await apply([table("orders")])), {});
    assert.equal(new Set(cluster.sent(/^DESCRIBE/).map(({ request }) => request.session)).size, 2);
    for (const message of [{ complete: {} }, { batch: { data: Buffer.from("not Arrow at all") } }]) {
      cluster.inject(/table_tags/, ({ end }) => end(message));
      assert.deepEqual(failureTypes(await apply(CHANGED)), { orders: "RESULT_INCOMPLETE" });
    }
  });

  test("a server that is down, or refuses the token, is one clear error", async (t) => {
    const { cluster, apply } = await setUp(t);
    const says = (pattern) => (error) => error instanceof ConfigurationError && pattern.test(error.message);
    cluster.inject(/^/, ({ fail }) => fail({ code: status.UNAUTHENTICATED, details: "No token." }), Infinity);
    await assert.rejects(apply(CHANGED), says(/refused the sign-in/));
    cluster.stop();
    await assert.rejects(apply(CHANGED), says(/^Cannot reach sc:\/\/127\.0\.0\.1/));
  });

  for (const [what, match, expected] of [
    ["a read", /^DESCRIBE/, "TIMEOUT"],
    ["DDL", DDL, "OUTCOME_UNKNOWN"],
  ]) {
    test(`${what} is interrupted at the timeout`, async (t) => {
      const { cluster, apply } = await setUp(t, { timeoutSeconds: 5 });
      cluster.inject(match, () => {});
      assert.deepEqual(failureTypes(await apply(CHANGED)), { orders: expected });
      const operations = (pattern) => cluster.sent(pattern).map(({ request }) => request.operation);
      assert.deepEqual(operations(/^Interrupt/), operations(match));
      assert.equal(operations(match).length, 1);
    });
  }

  test("after Ctrl-C a running statement may end, and no other starts", async (t) => {
    const { cluster } = await setUp(t);
    const folder = workspace(t, { "tables.json": { tables: [{ ...CHANGED[0], tags: { a: "b" } }] } });
    const { child, finished, sees } = folder.start([
      "apply",
      "tables.json",
      "--format=json",
      "--spark",
      cluster.url,
    ]);
    cluster.inject(DDL, async ({ answer }) => {
      child.kill("SIGINT");
      await sees(/Ctrl-C/);
      answer();
    });
    const report = JSON.parse((await finished).stdout);
    assert.deepEqual(
      [failureTypes(report), report.tables[0].execution],
      [{ orders: "CANCELLED" }, { applied: 1, total: 2 }],
    );
    assert.equal(cluster.sent(DDL).length, 1);
  });
});
