export const EXIT = { ok: 0, failed: 1, usage: 2, changes: 3 } as const;

/** A mistake of the user's, or a refusal. It is printed without a stack trace. */
export class CommandError extends Error {
  readonly exitCode: number = EXIT.failed;
}

/** The command line itself is wrong. */
export class UsageError extends CommandError {
  override readonly exitCode = EXIT.usage;
}
