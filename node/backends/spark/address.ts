// Spark's own connection string: sc://host:port/;use_ssl=true;token=…;user_id=…;any-header=…
import { ConfigurationError } from "../../../wasm/boundary/errors.js";
import { conceal } from "../../../wasm/boundary/secrets.js";
import { CREDENTIAL_NAME, isLoopback } from "../../http/addresses.js";
import { checkTimeout } from "../sql/timeout.js";

export interface SparkConnectOptions {
  /**
   * Spark's own connection string, such as `sc://localhost:15002` or `sc://host:443/;use_ssl=true;token=…`.
   * Without a token in it, that of `SPARK_CONNECT_AUTHENTICATE_TOKEN` is sent, if that is set.
   */
  url: string;
  /** The longest that one statement may take, with its retries. Default 900. */
  timeoutSeconds?: number | undefined;
}

export interface SparkAddress {
  /** `host:port`. */
  endpoint: string;
  /** What tells one catalog from another. It holds no credential. */
  label: string;
  isLoopback: boolean;
  useSsl: boolean;
  isDatabricks: boolean;
  userId: string | undefined;
  userAgent: string | undefined;
  sessionId: string | undefined;
  headers: Record<string, string>;
}

export const TOKEN_VARIABLE = "SPARK_CONNECT_AUTHENTICATE_TOKEN";

/** It asks for serverless, which refuses an ID for good once its session has ended. So we give it its value. */
export const SESSION_HEADER = "x-databricks-session-id";

const ROUTING = ["x-databricks-workspace-id", "x-databricks-org-id", "x-databricks-cluster-id"];

// No message quotes the URL, as it may hold a token.
function refuse(problem: string): never {
  throw new ConfigurationError(`The Spark URL ${problem}`);
}

function split(text: string) {
  const [, authority, rest = ""] = /^sc:\/\/([^/;?#\s]+)\/?(;.*)?$/is.exec(text.trim()) ?? [];
  if (!authority || !URL.canParse(`sc://${authority}`)) {
    refuse("is not of the form sc://host:port/;name=value. Give one such as sc://localhost:15002.");
  }
  if (authority.includes("@"))
    refuse("holds a user before its host. Write ;user_id=NAME after the host instead.");
  const parameters = new Map<string, string>();
  for (const parameter of rest.split(";").filter(Boolean)) {
    const [, name = "", written = ""] = /^([\w.-]+)=(.+)$/s.exec(parameter) ?? [];
    if (!name) refuse("has a parameter that is not name=value. Mend it, or remove it.");
    if (parameters.has(name.toLowerCase())) refuse("has a parameter twice. Remove one.");
    parameters.set(name.toLowerCase(), decoded(written));
  }
  return { url: new URL(`sc://${authority.toLowerCase()}`), parameters };
}

function decoded(value: string): string {
  try {
    return decodeURIComponent(value);
  } catch {
    return refuse("has a % that starts no escape. Write it as %25.");
  }
}

/** `fallbackToken` is for a URL that holds none. */
function parseSparkUrl(text: string, fallbackToken?: string): SparkAddress {
  const { url, parameters } = split(text);
  const { use_ssl, token = fallbackToken?.trim(), ...others } = Object.fromEntries(parameters);
  const { user_id, user_agent, session_id, ...headers } = others;
  if (use_ssl !== undefined && !/^(true|false)$/i.test(use_ssl))
    refuse("must have use_ssl=true or use_ssl=false.");
  const secrets = Object.entries({ ...headers, token }).flatMap(([name, value]) =>
    value && CREDENTIAL_NAME.test(name) ? [value] : [],
  );
  secrets.forEach(conceal);
  if (token) headers.authorization = `Bearer ${token}`;
  if (Object.entries(headers).some(([name, value]) => name.endsWith("-bin") || /[^ -~]/.test(value))) {
    refuse("has a token or header that is not plain ASCII text. Copy it again.");
  }

  // As in Spark's own clients, a credential turns TLS on.
  const needsSsl = secrets.length > 0 && !isLoopback(url);
  const useSsl = use_ssl === undefined ? needsSsl : use_ssl.toLowerCase() === "true";
  if (needsSsl && !useSsl) {
    refuse(
      `has use_ssl=false, and a credential is sent in the clear to loopback only. Use TLS, or remove the credential from the URL and from ${TOKEN_VARIABLE}.`,
    );
  }
  const endpoint = `${url.hostname}:${url.port || 15002}`;
  const routing = ROUTING.flatMap((name) => (headers[name] ? `;${name}=${headers[name]}` : [])).join("");
  return {
    endpoint,
    label: `sc://${endpoint}${routing && `/${routing}`}`,
    isLoopback: isLoopback(url),
    useSsl,
    isDatabricks: "x-databricks-cluster-id" in headers || SESSION_HEADER in headers,
    userId: user_id,
    userAgent: user_agent,
    sessionId: session_id,
    headers,
  };
}

export function addressOf(options: SparkConnectOptions): SparkAddress {
  if (typeof options?.url !== "string") {
    throw new ConfigurationError('sparkConnect() takes an object, such as { url: "sc://localhost:15002" }.');
  }
  const { url, timeoutSeconds, ...others } = options;
  const [other] = Object.keys(others);
  if (other !== undefined) {
    throw new ConfigurationError(
      `sparkConnect() has no option "${other}". Its options are url, timeoutSeconds.`,
    );
  }
  checkTimeout(timeoutSeconds);
  return parseSparkUrl(url, process.env[TOKEN_VARIABLE]);
}
