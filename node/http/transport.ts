import { redact } from "../../wasm/boundary/secrets.js";
import { COLD_REFUSAL, Fault, type FaultKind, whyStopped } from "./fault.js";

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export interface Request {
  fetch?: Fetch | undefined;
  method?: "GET" | "POST";
  headers?: Record<string, string>;
  body?: string | undefined;
  signal: AbortSignal;
  /** How long a request that is already on its way outlives its signal. */
  graceMs?: number;
}

const SILENCE_MS = 60_000;
const NETWORK_FIX = "Check the host, the network, and HTTPS_PROXY if you need a proxy.";
const CERTIFICATE_FIX =
  "If your network has its own certificate authority, name its file in NODE_EXTRA_CA_CERTS.";

/** One HTTP exchange: JSON or a `Fault`. It never retries, and never follows a redirect. */
export async function send<Answer>(url: string, request: Request): Promise<Answer> {
  const { fetch = globalThis.fetch, signal, graceMs = 0, ...init } = request;
  if (signal.aborted) throw whyStopped(signal);
  const { origin } = new URL(url);
  const cut = new AbortController();
  const timers = [setTimeout(() => cut.abort(), SILENCE_MS)];
  const stop = AbortSignal.any([signal]);
  const cutSoon = () => timers.push(setTimeout(() => cut.abort(), graceMs));
  stop.addEventListener("abort", cutSoon);
  let response: Response;
  let text: string;
  try {
    response = await fetch(url, { ...init, redirect: "manual", signal: cut.signal });
    text = await response.text();
  } catch (error) {
    if (signal.aborted) throw whyStopped(signal).with({ kind: "lost" });
    if (cut.signal.aborted) throw new Fault("lost", "TIMEOUT", `${origin} was silent for a minute.`);
    throw networkFault(origin, error);
  } finally {
    stop.removeEventListener("abort", cutSoon);
    timers.forEach(clearTimeout);
  }
  const body = response.ok && parseObject(text);
  if (body) return body as Answer;
  const fault = httpFault(origin, response, text);
  fault.status = response.status;
  fault.foreign = !isOwnRefusal(response.status, text);
  fault.retryAfterMs = retryAfterMs(response.headers.get("retry-after"));
  throw fault;
}

function networkFault(origin: string, error: unknown): Fault {
  if (error instanceof Fault) return error;
  let cause = Object(error) as { cause?: unknown; code?: string; syscall?: string; message?: string };
  while (cause.cause instanceof Error) cause = cause.cause;
  const code = String(cause.code ?? "");
  const reason = (cause.message || code || String(error)).trim();
  const unreachable = `Cannot reach ${origin}: ${reason}`;
  if (/CERT|UNABLE_TO_VERIFY|ERR_SSL_WRONG_VERSION/.test(code)) {
    return new Fault("setting", "CONNECTION_FAILED", unreachable, CERTIFICATE_FIX);
  }
  if (code === "ENOTFOUND" || reason === "bad port" || /^Proxy response \(4/.test(reason)) {
    return new Fault("setting", "CONNECTION_FAILED", unreachable, NETWORK_FIX);
  }
  const neverConnected =
    ["connect", "getaddrinfo"].includes(cause.syscall ?? "") ||
    ["ECONNREFUSED", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"].includes(code) ||
    reason.startsWith("Proxy response");
  if (neverConnected) return new Fault("unsent", "CONNECTION_FAILED", unreachable, NETWORK_FIX);
  return new Fault("lost", "CONNECTION_LOST", `The connection to ${origin} was lost: ${reason}`);
}

function httpFault(origin: string, response: Response, text: string): Fault {
  const body = parseObject(text);
  const { status } = response;
  if (response.type === "opaqueredirect" || (status >= 300 && status < 400)) {
    return new Fault(
      "setting",
      "REDIRECTED",
      `${origin} answered with a redirect, which is not followed.`,
      "Check that the host is the workspace's own URL, with its ?o= part if it has one.",
    );
  }
  const said = body ? (body.message ?? body.error_description ?? body.error) : gist(text);
  const words = typeof said === "string" ? opening(redact(said)) : "";
  const message = `${origin} answered HTTP ${status}${words ? `: ${words}` : "."}`;
  const type = typeof body?.error_code === "string" ? body.error_code : `HTTP_${status}`;
  if (!response.ok) return new Fault(COLD_REFUSAL.test(text) ? "starting" : kindOf(status), type, message);
  const fix = "Check that the host is the workspace's own URL and that no sign-in page is in the way.";
  return new Fault("lost", "INVALID_RESPONSE", message, fix);
}

const OWN_OUTAGE =
  /^((WORKSPACE_)?TEMPORARILY_UNAVAILABLE|SERVICE_UNDER_MAINTENANCE|RESOURCE_EXHAUSTED|REQUEST_LIMIT_EXCEEDED)$/;

/** A status proves nothing: a load balancer answers 503 or 404 for a proxy that died after passing a request on. */
function isOwnRefusal(status: number, text: string): boolean {
  const code = parseObject(text)?.error_code;
  return COLD_REFUSAL.test(text) || (status < 500 ? Boolean(code) : OWN_OUTAGE.test(String(code)));
}

/** The first 500 characters, on one line. */
const opening = (text: string) => /^.{0,500}/u.exec(text.replace(/\s+/g, " ").trim())?.[0];

function kindOf(status: number): FaultKind {
  if (status === 429 || status === 503) return "busy";
  if (status >= 500 || status === 408 || status === 499) return "lost";
  return [401, 403, 404].includes(status) ? "setting" : "final";
}

function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Gateways answer with whole web pages, of which the title is enough. */
function gist(text: string): string {
  if (/^\s*[{[]/.test(text)) return "JSON that is cut short.";
  if (!/<[a-z!]/i.test(text)) return text;
  const title = /<(?:title|h1)>([^<]*)</i.exec(text)?.[1];
  return `an HTML page${title ? ` ("${title.trim()}")` : ""}, not the Databricks API.`;
}

function retryAfterMs(header: string | null): number | undefined {
  if (!header) return undefined;
  const wait = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
