import { redact } from "../../wasm/boundary/secrets.js";
import { wellFormed } from "../../wasm/boundary/unsafe-characters.js";

/** What a fault says about the request, which decides whether it may be sent again. */
export type FaultKind =
  /** Not accepted, unless it is `foreign`: throttled (429, 503), the warehouse is cold, or no connection was made. */
  | "busy"
  | "starting"
  | "unsent"
  /** Not accepted, and it will not be until the user mends a setting. */
  | "setting"
  /** It may have run: the answer was lost, or the statement was accepted and never seen to end. */
  | "lost"
  | "abandoned"
  /** It did not finish in time, and had no effect. */
  | "timeout"
  /** The workspace's last word on this one request. */
  | "final";

/** An expected failure. It leaves the backend as a value, never as an exception. */
export class Fault extends Error {
  readonly kind: FaultKind;
  /** The platform's error class where there is one. */
  readonly type: string;
  status: number | undefined;
  retryAfterMs: number | undefined;
  /** The answer is not the workspace's own. Whatever gave it may have passed the request on first. */
  foreign = false;
  /** What the user can do about it. */
  fix: string | undefined;

  constructor(kind: FaultKind, type: string, message: string, fix?: string) {
    super(wellFormed(redact(message)));
    this.kind = kind;
    this.type = wellFormed(redact(type));
    this.fix = fix && redact(fix);
  }

  get explanation(): string {
    return this.fix ? `${this.message.replace(/[^.!?]$/, "$&.")} ${this.fix}` : this.message;
  }

  with(changes: Partial<Fault>): Fault {
    const { kind = this.kind, type = this.type, message = this.message, fix = this.fix } = changes;
    const { status, retryAfterMs, foreign } = this;
    return Object.assign(new Fault(kind, type, message, fix), { status, retryAfterMs, foreign });
  }
}

export const incomplete = (why: string) => new Fault("final", "RESULT_INCOMPLETE", `The result ${why}.`);

/** For `catch`: lets a bug through. */
export function asFault(error: unknown): Fault {
  if (error instanceof Fault) return error;
  throw error;
}

export function whyStopped(signal: AbortSignal): Fault {
  if (signal.reason instanceof Fault) return signal.reason;
  return new Fault("final", "CANCELLED", "The run was interrupted.");
}

const ERROR_CLASS_PATTERNS = [
  // The class may follow the names of Java exceptions.
  /^\s*(?:[\w.$]+: )*\[([A-Z][A-Z0-9_.]+)\]/,
  /ErrorClass=([A-Z][A-Z0-9_.]*[A-Z0-9])/,
  /\[DLT ERROR CODE: ([A-Z][A-Z0-9_.]+)\]/,
  /\b(PERMISSION_DENIED|INSUFFICIENT_PERMISSIONS)\b/,
  /\[([A-Z][A-Z0-9]*_[A-Z0-9_.]+)\]/,
  /^\s*([A-Z][A-Z0-9]*_[A-Z0-9_.]+):/,
];

/** The API has no field for the SQL error class: it is somewhere in the message, or nowhere. */
export function errorClassOf(message: string): string | undefined {
  return ERROR_CLASS_PATTERNS.map((pattern) => pattern.exec(message)?.[1]).find(Boolean);
}

/** How a stopped warehouse refuses a statement while it starts. */
export const COLD_REFUSAL =
  /could not be processed by the warehouse|Cannot create the resource, please try again later/i;
