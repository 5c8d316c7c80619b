// These plans run as SQL on the loopback warehouse, which shares no logic with the core.
import assert from "node:assert/strict";
import { test } from "node:test";
import { plan } from "delta-engine";
import fc from "fast-check";
import { failedReport, live, refusal } from "../library/live.mjs";
import { estates, mirrorOf } from "./estates.mjs";

const seed = Number(process.env.PROPERTY_SEED ?? 20);
const numRuns = Number(process.env.PROPERTY_RUNS ?? 300) / 20;

async function onAcceptedPlans(t, check) {
  const property = fc.asyncProperty(estates, fc.boolean(), fc.nat(), async (estate, batch, pick) => {
    const { declarations, snapshot } = estate;
    const preview = await plan(declarations, snapshot, { batch });
    fc.pre(preview.hasChanges && !preview.hasFailures);
    const site = await live(t);
    // Only the platform can set its own tags.
    const withoutSystemTags = ({ tags: { "system.certified": _, ...tags }, ...table }) => ({
      ...table,
      tags,
    });
    await site.engine.sync(snapshot.tables.map(withoutSystemTags).map(mirrorOf));
    site.sent.length = 0;
    const { saved } = await site.engine.plan(declarations, { batch });
    const statements = saved.tables.flatMap((table) => table.statements);
    // The warehouse retypes fields, but not an element or a value itself.
    fc.pre(statements.length > 1 && !statements.some((sql) => /\.`(element|value)` TYPE/.test(sql)));
    await check({ ...site, declarations, saved, statements, pick });
  });
  await fc.assert(property, { seed, numRuns, includeErrorInReport: true, endOnFailure: true });
}

test("when every answer is lost, each statement is still found to have run, once", (t) =>
  onAcceptedPlans(t, async ({ engine, hooks, sent, saved, statements }) => {
    hooks.execute = async (_sql, proceed) => {
      const outcome = await proceed();
      return outcome.ok ? refusal("TIMEOUT", { uncertain: true }) : outcome;
    };
    await engine.apply(saved);
    assert.deepEqual(sent.toSorted(), statements.toSorted());
  }));

test("a plan that is cut short anywhere is then known as partial, and a sync finishes it", (t) =>
  onAcceptedPlans(t, async ({ engine, hooks, sent, declarations, saved, statements, pick }) => {
    const cut = 1 + (pick % (statements.length - 1));
    const abort = new AbortController();
    hooks.execute = (_sql, proceed) => proceed().finally(() => sent.length === cut && abort.abort());
    await failedReport(engine.apply(saved, { signal: abort.signal, concurrency: 1 }));
    await assert.rejects(engine.apply(saved), (error) => error.reason === "partial" || assert.fail(error));
    await engine.sync(declarations);
    assert.equal((await engine.sync(declarations, { dryRun: true })).hasChanges, false);
  }));
