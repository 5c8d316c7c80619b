import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import { ConfigurationError, createEngine, DeclarationError } from "delta-engine";
import { declared, snapshotOf } from "../support/tables.mjs";
import { evolved, failedReport, keyed, live, refusal, states } from "./live.mjs";

const tableOf = (sql) => /`silver`\.`(\w+)`/.exec(sql)[1];

test("a sync runs the planned statements, reads the table again and reports progress", async (t) => {
  const { engine, sent } = await live(t, "orders");
  const progress = [];
  const report = await engine.sync([evolved()], { onProgress: (step) => progress.push(step) });
  assert.deepEqual(report.plannedSqlStatements, { "dev.silver.orders": sent });
  assert.deepEqual(report.tables[0].execution, { applied: 3, total: 3 });
  assert.equal(report.dryRun, false);
  assert.deepEqual([...new Set(progress.map(({ phase }) => phase))], ["read", "apply", "verify"]);
  assert.deepEqual(
    progress.filter(({ phase }) => phase === "apply").map(({ done }) => done),
    [0, 1, 2, 3],
  );
});

test("applies on one engine take turns, even after one that is refused", async (t) => {
  const { engine, sent } = await live(t, "orders");
  const { saved, report } = await engine.plan([evolved()]);
  const rival = await engine.plan([declared({ comment: "A rival's" })]);
  const [first, refused, ...later] = await Promise.all([
    engine.apply(saved),
    engine.apply(rival.saved).catch((error) => error),
    engine.apply(saved),
    engine.sync([evolved()]),
  ]);
  assert.deepEqual(sent, report.plannedSqlStatements["dev.silver.orders"]);
  assert.deepEqual(
    [first.hasChanges, refused.reason, ...later.map((each) => each.hasChanges)],
    [true, "moved", false, false],
  );
});

test("an apply that waits for its turn can be cancelled, and one that waits for a person holds nobody up", async () => {
  const sent = [];
  const answers = [];
  const engine = await createEngine({
    read: async ({ tables }) => ({ snapshot_version: 1, covers: tables, tables: [] }),
    execute(statement) {
      sent.push(statement);
      return new Promise((resolve) => answers.push(resolve));
    },
  });
  engine.sync([declared({ name: "asking" })], { confirm: () => new Promise(() => {}) });
  const slow = failedReport(engine.sync([declared({ name: "slow" })]));
  const stop = new AbortController();
  const waiting = failedReport(engine.sync([declared({ name: "waiting" })], { signal: stop.signal }));
  while (sent.length === 0) await tick();
  stop.abort();
  assert.equal((await waiting).tables[0].failures[0].exception_type, "CANCELLED");
  answers[0]({ ok: true });
  await slow;
  assert.deepEqual(sent.map(tableOf), ["slow"]);
});

test("a dry run sends nothing and resolves despite failures", async (t) => {
  const { engine, sent } = await live(t, "orders", "bad");
  const bad = declared({ name: "bad", columns: [{ name: "id", type: "date" }] });
  const report = await engine.sync([evolved(), bad], { dryRun: true });
  assert.deepEqual([report.hasChanges, report.hasFailures, sent], [true, true, []]);
});

test("invalid declarations are refused before anything is read", async (t) => {
  const { engine, warehouse } = await live(t);
  await assert.rejects(engine.sync([declared({ columns: [] })]), DeclarationError);
  assert.deepEqual(warehouse.requests, []);
});

test("tables run side by side up to the limit, each one statement at a time", async (t) => {
  const names = ["a", "b", "c", "d", "e"];
  const { engine, hooks } = await live(t, ...names);
  const busy = new Set();
  let peak = 0;
  hooks.execute = async (sql, proceed) => {
    if (busy.has(tableOf(sql))) return refusal("OVERLAP");
    peak = Math.max(peak, busy.add(tableOf(sql)).size);
    return proceed().finally(() => busy.delete(tableOf(sql)));
  };
  const report = await engine.sync(names.toReversed().map(evolved), { concurrency: 3 });
  assert.equal(peak, 3);
  assert.deepEqual(Object.keys(states(report)), names);
});

test("a child waits for its parents, and holds up no other table", async (t) => {
  const { engine, hooks, sent } = await live(t);
  let release;
  const unrelatedRan = new Promise((resolve) => {
    release = resolve;
  });
  hooks.execute = async (sql, proceed) => {
    if (tableOf(sql) === "slow") await unrelatedRan;
    return proceed().finally(() => tableOf(sql) === "unrelated" && release());
  };
  await engine.sync([keyed("child", "quick", "slow"), keyed("quick"), keyed("slow"), keyed("unrelated")], {
    concurrency: 2,
  });
  assert.deepEqual(sent.map(tableOf), ["quick", "slow", "unrelated", "child", "child", "child"]);
});

test("a failure stops its table and blocks descendants, even through a table with nothing to do", async (t) => {
  const { engine, hooks } = await live(t);
  await engine.sync([keyed("a"), keyed("b", "a")]);
  hooks.execute = (sql, proceed) => (sql.includes("COMMENT ON") ? refusal("PERMISSION_DENIED") : proceed());
  const tables = [
    { ...keyed("a"), tags: { k: "v" }, comment: "c" },
    keyed("b", "a"),
    keyed("c", "b"),
    keyed("d"),
  ];
  const report = await failedReport(engine.sync(tables));
  assert.deepEqual(states(report), {
    a: "partially applied",
    b: "unchanged",
    c: "not applied",
    d: "applied",
  });
  assert.deepEqual(
    report.tables.flatMap(({ failures }) =>
      failures.map((failure) => failure.statement_index ?? failure.reason),
    ),
    [1, "BLOCKED_BY_FAILED_DEPENDENCY", "BLOCKED_BY_FAILED_DEPENDENCY"],
  );
});

test("a chain of 5,000 keys runs in order", async () => {
  const tables = Array.from({ length: 5000 }, (_, n) =>
    n === 0 ? keyed("t0") : keyed(`t${n}`, `t${n - 1}`),
  );
  const created = [];
  const engine = await createEngine({
    read: async () => snapshotOf(),
    async execute(sql) {
      if (sql.startsWith("CREATE")) created.push(tableOf(sql));
      return { ok: true };
    },
  });
  await failedReport(engine.sync(tables.toReversed()));
  assert.deepEqual(
    created,
    tables.map(({ name }) => name),
  );
});

for (const [index, name] of ["first", "middle", "last"].entries()) {
  test(`when the ${name} statement's answer is lost but it ran, the table goes on`, async (t) => {
    const { engine, hooks, sent } = await live(t, "orders");
    hooks.execute = async (_sql, proceed) => {
      const outcome = await proceed();
      return sent.length === index + 1 ? refusal("TIMEOUT", { uncertain: true }) : outcome;
    };
    const [table] = (await engine.sync([evolved()])).tables;
    assert.deepEqual([table.state, sent], ["applied", table.planned_sql_statements]);
    assert.match(table.warnings.join(), /was lost.*it ran/);
  });
}

test("a lost statement that does not show is not sent again, and its outcome is unknown", async (t) => {
  const { engine, hooks, sent } = await live(t, "orders");
  hooks.execute = (_sql, proceed) =>
    sent.length === 2 ? refusal("TIMEOUT", { uncertain: true }) : proceed();
  const [table] = (await failedReport(engine.sync([evolved()]))).tables;
  assert.deepEqual(
    [table.state, table.execution, sent.length],
    ["outcome unknown", { applied: 1, total: 3 }, 2],
  );
  assert.match(table.failures[0].message, /may still be running.*TIMEOUT/);
});

test("a backend that throws still gives the report", async (t) => {
  const { engine, hooks } = await live(t, "a", "b", "c");
  hooks.execute = (sql, proceed) => {
    if (tableOf(sql) === "a") throw new RangeError("a bug");
    if (tableOf(sql) === "b") throw new ConfigurationError("The sign-in has expired.");
    return proceed();
  };
  const report = await failedReport(engine.sync(["a", "b", "c"].map(evolved)));
  assert.deepEqual(states(report), { a: "outcome unknown", b: "not applied", c: "applied" });
  assert.match(report.tables[0].failures[0].message, /RangeError: a bug/);
});

test("a message cut in the middle of a character still gives the report", async (t) => {
  const { engine, hooks } = await live(t, "orders");
  hooks.execute = () => refusal("BAD_REQUEST", { message: "no 🙂".slice(0, -1) });
  assert.match((await failedReport(engine.sync([evolved()]))).render(), /no \uFFFD/);
});

test("a race lost to a writer that made the same change is a success", async (t) => {
  const { engine, hooks, sent, warehouse } = await live(t, "orders");
  hooks.execute = (sql) => {
    warehouse.sql(sql);
    return refusal("DELTA_METADATA_CHANGED");
  };
  const [table] = (await engine.sync([declared({ comment: "c" })])).tables;
  assert.deepEqual([table.state, sent.length], ["applied", 1]);
  assert.match(table.warnings.join(), /lost a race/);
});

test("a race lost to another change is a conflict that says what moved", async (t) => {
  const { engine, hooks, sent, warehouse } = await live(t, "orders");
  hooks.execute = () => {
    warehouse.sql("ALTER TABLE dev.silver.orders ADD COLUMN theirs INT");
    return refusal("DELTA_METADATA_CHANGED");
  };
  const [table] = (await failedReport(engine.sync([evolved()]))).tables;
  assert.deepEqual([table.failures[0].exception_type, sent.length], ["DELTA_METADATA_CHANGED", 1]);
  assert.match(table.failures[0].message, /Conflict.*theirs/);
});

test("a table that is not in sync after its statements fails", async (t) => {
  const { engine, hooks } = await live(t, "orders");
  hooks.execute = (sql, proceed) => (sql.includes("ADD COLUMN") ? { ok: true } : proceed());
  const report = await failedReport(engine.sync([evolved()]));
  const [table] = report.tables;
  assert.deepEqual([table.status, table.failures[0].exception_type], ["EXECUTION_FAILED", "NOT_IN_SYNC"]);
  assert.match(table.failures[0].message, /note/);
  assert.match(report.render(), /^1 table: 1 not in sync /m);
});

for (const [name, read] of Object.entries({
  throws: () => Promise.reject(new Error("gone")),
  "covers nothing": async () => ({ snapshot_version: 1 }),
})) {
  test(`a verifying read that ${name} is no success`, async (t) => {
    const { engine, hooks, sent } = await live(t, "orders");
    hooks.read = (_request, proceed) => (sent.length > 0 ? read() : proceed());
    const [table] = (await failedReport(engine.sync([evolved()]))).tables;
    assert.deepEqual([table.failures[0].exception_type, table.execution.applied], ["NOT_VERIFIED", 3]);
  });
}

test("only the tables that changed are read again", async (t) => {
  const { engine, hooks } = await live(t, "orders", "same");
  const reads = [];
  hooks.read = (request, proceed) => reads.push(request.tables) && proceed();
  await engine.sync([evolved(), declared({ name: "same" })]);
  assert.deepEqual(reads.slice(1), [["dev.silver.orders"]]);
});

for (const after of [1, 2, 3]) {
  test(`an abort after statement ${after} starts nothing new, reports, and the next sync converges`, async (t) => {
    const { engine, hooks, sent } = await live(t, "a", "b");
    const tables = ["a", "b"].map(evolved);
    const abort = new AbortController();
    hooks.execute = (_sql, proceed) => proceed().finally(() => sent.length === after && abort.abort());
    const report = await failedReport(engine.sync(tables, { signal: abort.signal, concurrency: 1 }));
    assert.deepEqual(states(report), { a: after === 3 ? "applied" : "partially applied", b: "not applied" });
    assert.deepEqual([sent.length, report.tables[1].failures[0].exception_type], [after, "CANCELLED"]);
    await engine.sync(tables);
    assert.equal(sent.length, 6);
  });
}

test("an abort during the read gives a report in which nothing is taken for absent", async (t) => {
  const { engine, hooks, sent } = await live(t);
  const abort = new AbortController();
  hooks.read = async () => {
    abort.abort();
    abort.signal.throwIfAborted();
  };
  const report = await failedReport(engine.sync([declared()], { signal: abort.signal }));
  assert.deepEqual([report.tables[0].status, sent], ["READ_FAILED", []]);
  await assert.rejects(engine.snapshot({ schemas: ["dev.silver"] }, { signal: abort.signal }), {
    name: "AbortError",
  });
});

test("listeners that throw do not stop a run", async (t) => {
  const { engine } = await live(t, "orders");
  const report = await engine.sync([evolved(), declared({ name: "absent", scope: "tags" })], {
    onProgress: () => assert.fail("thrown"),
    onNotice: async () => assert.fail("rejected"),
  });
  await tick();
  assert.deepEqual(states(report), { absent: "deferred", orders: "applied" });
});

test("a sync that is not confirmed ends as a dry run", async (t) => {
  const { engine, sent } = await live(t, "orders");
  const report = await engine.sync([evolved()], { confirm: () => false });
  assert.deepEqual([report.dryRun, report.hasChanges, sent], [true, true, []]);
});

test("a confirmed sync runs what was shown and skips failed tables", async (t) => {
  const { engine, sent } = await live(t, "orders", "bad");
  let shown;
  const confirm = ({ saved }) => {
    shown = saved.tables.flatMap((table) => table.statements);
    return true;
  };
  const bad = declared({ name: "bad", columns: [{ name: "id", type: "date" }] });
  const report = await failedReport(engine.sync([evolved(), bad], { confirm }));
  assert.deepEqual([states(report), sent], [{ bad: "not planned", orders: "applied" }, shown]);
});

test("a table that moves while the question is open is left alone", async (t) => {
  const { engine, sent, warehouse } = await live(t, "orders");
  const confirm = () => {
    warehouse.sql("COMMENT ON TABLE dev.silver.orders IS 'theirs'");
    return true;
  };
  await assert.rejects(engine.sync([evolved()], { confirm }), { name: "PlanRefusedError", reason: "moved" });
  assert.deepEqual(sent, []);
});
