import { createInterface } from "node:readline";
import { write } from "./terminal.js";

/** Where a person can be asked a question, if anywhere. */
export function promptStream(): NodeJS.WriteStream | undefined {
  if (!process.stdin.isTTY) return undefined;
  return [process.stderr, process.stdout].find((stream) => stream.isTTY);
}

/** Anything but `y` or `yes` is no, and so are Ctrl-C and the end of input. */
export async function ask(
  stream: NodeJS.WriteStream,
  question: string,
  signal?: AbortSignal,
): Promise<boolean> {
  const lines = createInterface({ input: process.stdin, output: stream, signal });
  const answer = await new Promise<string | undefined>((resolve) => {
    lines.on("close", () => resolve(undefined));
    lines.question(`${question} [y/N] `, resolve);
  });
  lines.close();
  if (answer === undefined) await write(stream, "\n");
  return /^y(es)?$/i.test(answer?.trim() ?? "");
}
