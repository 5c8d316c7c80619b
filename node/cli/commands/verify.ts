import { randomBytes } from "node:crypto";
import manifest from "../../../package.json" with { type: "json" };
import { probe } from "../../backends/sql/checks.js";
import { writeAtomically } from "../../files/atomic-write.js";
import { anonymise } from "../../verify/anonymise.js";
import assumptions from "../../verify/assumptions.yaml";
import { dropStatement, type Finding, verify } from "../../verify/verify.js";
import { openSession } from "../catalog.js";
import { CommandError, EXIT } from "../exit.js";
import { catchInterrupts } from "../interrupt.js";
import type { Options } from "../options.js";
import { checkOutputs } from "../outputs.js";
import { Progress } from "../progress.js";
import { inProject } from "../project.js";
import { ask, promptStream } from "../prompt.js";
import { note, oneLine, paint, print, toJson } from "../terminal.js";

const PREFIX = "delta_engine_verify_";
const COLOURS = { holds: "green", differs: "yellow", "not checked": "dim" } as const;

export function run({
  catalog: named,
  ...options
}: Omit<Options, "catalog"> & { catalog: string }): Promise<number> {
  return inProject(options, "target", async (project) => {
    checkOutputs({ answers: options.out }, project.inputs);
    const session = await openSession(project);
    const [catalog, schema] = [named.toLowerCase(), PREFIX + randomBytes(6).toString("hex")];
    const progress = new Progress();
    const onNotice = (message: string) => progress.notice(message);

    const { schemas, error } = await probe(session, catalog, false, { onNotice });
    if (error) throw new CommandError(`${error.message}\ndelta-engine doctor checks the connection.`);
    for (const left of schemas.filter((name) => name.startsWith(PREFIX)))
      await note(
        oneLine(
          `Another run has left ${catalog}.${left}. Unless it is still running: ${dropStatement(catalog, left)}`,
        ),
      );
    await confirm(`${catalog}.${schema} on ${session.target.address}`, options.yes);

    const { signal, release } = catchInterrupts(onNotice);
    const onProgress = (done: number, total: number) =>
      options.quiet || progress.step({ phase: "verify", done, total });
    const { findings, log, isLeft } = await verify(session, {
      assumptions,
      catalog,
      schema,
      call: { signal, onNotice },
      onProgress,
    }).finally(() => {
      release();
      progress.clear();
    });

    if (!isLeft && !options.quiet) await note(oneLine(`Dropped ${catalog}.${schema}.`));
    const checks = findings.map(({ name, outcome, detail }) => ({ name, outcome, detail }));
    if (options.format === "json") await print(toJson({ checks })).then(() => note(verdict(findings)));
    else await print([...findings.map(line), verdict(findings)].join("\n"));
    if (options.out) {
      const { answers, hide } = anonymise(log, session.target, catalog, schema);
      const about = { verify_version: 1, engine_version: manifest.version, backend: session.target.kind };
      const hidden = checks.map((check) => ({ ...check, detail: hide(check.detail) }));
      await writeAtomically(options.out, `${toJson({ ...about, checks: hidden, answers })}\n`);
      await note(oneLine(`Saved the answers to ${options.out}`));
    }
    return isLeft || findings.some(({ avoid, endsStory }) => avoid || endsStory) ? EXIT.failed : EXIT.ok;
  });
}

async function confirm(where: string, yes: boolean | undefined): Promise<void> {
  await note(oneLine(`This creates the schema ${where}, and drops it at the end.`));
  await note(
    "It will hold a dozen small tables and views, a few functions, and grants and a policy for you alone. Nothing else is changed.",
  );
  if (yes) return;
  const prompt = promptStream();
  if (!prompt) throw new CommandError("Nothing was created. Without a terminal, pass --yes.");
  if (!(await ask(prompt, "It takes up to five minutes. Go on?")))
    throw new CommandError("Not confirmed. Nothing was created.");
}

function line({ name, outcome, detail, avoid }: Finding): string {
  const mark = paint(process.stdout, avoid ? "red" : COLOURS[outcome], outcome.padEnd(11));
  return `${mark}  ${name}${detail && `: ${oneLine(detail)}`}`;
}

function verdict(findings: Finding[]): string {
  const [hold, differ, unchecked] = Object.keys(COLOURS).map(
    (word) => findings.filter(({ outcome }) => outcome === word).length,
  );
  const unsafe = new Set(findings.flatMap(({ avoid }) => avoid ?? []));
  const stop = findings.find(({ endsStory }) => endsStory);
  return [
    `${hold} hold${hold === 1 ? "s" : ""}, ${differ} differ${differ === 1 ? "s" : ""}, ${unchecked} not checked.`,
    stop && `The story did not get through "${stop.name}".`,
    unsafe.size > 0 && `An apply is unsafe here unless you avoid: ${[...unsafe].join("; ")}.`,
    !stop &&
      unsafe.size === 0 &&
      (differ === 0
        ? "Nothing that was checked makes an apply unsafe."
        : "Nothing that differs makes an apply unsafe."),
  ]
    .filter(Boolean)
    .join(" ");
}
