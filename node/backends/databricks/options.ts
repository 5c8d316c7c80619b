import { ConfigurationError } from "../../../wasm/boundary/errors.js";
import { redact } from "../../../wasm/boundary/secrets.js";
import type { Fetch } from "../../http/transport.js";
import { checkTimeout } from "../sql/timeout.js";

/** In Node, a setting that is left out comes from a named `profile`, the environment, then the default profile. */
export interface DatabricksOptions {
  /** The workspace's URL. */
  host?: string | undefined;
  /**
   * Your own proxy of the workspace's API. Its path is kept, and in a browser it may be relative. No credential
   * is sent to it but `token`. `host` then only says which workspace is behind it, for saved plans.
   */
  baseUrl?: string | undefined;
  warehouseId?: string | undefined;
  /** A function is asked again after a minute, and whenever the workspace refuses its token. */
  token?: string | (() => string | Promise<string>) | undefined;
  /** Node only: a section of `.databrickscfg`. */
  profile?: string | undefined;
  /** Node only: a service principal, for OAuth or OIDC. */
  clientId?: string | undefined;
  clientSecret?: string | undefined;
  /** Node only: `pat`, `oauth-m2m`, `databricks-cli`, `github-oidc`, `env-oidc` or `file-oidc`. */
  authType?: string | undefined;
  /** Node only: the OAuth scopes to ask for. Default: `all-apis`, or the narrower ones if that is refused. */
  scopes?: string | readonly string[] | undefined;
  /** Makes every request. It must not retry a POST or follow a redirect. */
  fetch?: Fetch | undefined;
  /** The longest that one statement may take, with its waits and retries. Default 900. */
  timeoutSeconds?: number | undefined;
}

const TYPES: Record<keyof DatabricksOptions, string[]> = {
  host: ["string"],
  baseUrl: ["string"],
  warehouseId: ["string"],
  token: ["string", "function"],
  profile: ["string"],
  clientId: ["string"],
  clientSecret: ["string"],
  authType: ["string"],
  scopes: ["string", "list"],
  fetch: ["function"],
  timeoutSeconds: ["number"],
};

export function checkOptions(options: DatabricksOptions): void {
  if (typeof options !== "object" || options === null) {
    throw new ConfigurationError("databricks() takes an object, such as { host, token, warehouseId }.");
  }
  for (const [key, value] of Object.entries(options)) {
    if (!Object.hasOwn(TYPES, key)) {
      const known = Object.keys(TYPES).join(", ");
      throw new ConfigurationError(`databricks() has no option "${key}". Its options are ${known}.`);
    }
    const types = TYPES[key as keyof DatabricksOptions];
    if (value !== undefined && !types.includes(Array.isArray(value) ? "list" : typeof value)) {
      throw new ConfigurationError(`The option "${key}" of databricks() must be a ${types.join(" or a ")}.`);
    }
  }
  checkTimeout(options.timeoutSeconds);
}

export const WAREHOUSE_FIX =
  "Set DATABRICKS_SQL_WAREHOUSE_ID (or warehouse_id in the profile, or the option warehouseId) to the ID " +
  "on the warehouse's page in the workspace.";

/** Takes what the workspace offers for copying too: the HTTP path, even in a JDBC URL, or the page's URL. */
export function warehouseIdOf(setting: string | undefined): string {
  const id = setting
    ?.trim()
    .replace(/^(.*[/=])?sql\/(1\.0\/)?(warehouses|endpoints)\//, "")
    .split(/[/?;&\s]/, 1)[0];
  if (!id) throw new ConfigurationError(`No SQL warehouse is set. ${WAREHOUSE_FIX}`);
  if (redact(id) !== id) throw new ConfigurationError(`The warehouse's ID is a credential. ${WAREHOUSE_FIX}`);
  return id;
}
