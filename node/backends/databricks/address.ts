import { ConfigurationError } from "../../../wasm/boundary/errors.js";
import { isLoopback } from "../../http/addresses.js";

export interface Address {
  /** With no slash at the end. */
  base: string;
  /** Tells apart the workspaces that share a host. */
  workspaceId?: string | undefined;
  isProxy?: boolean;
  /** The workspace behind a proxy, if it is known. */
  behind?: string;
}

/** What saved plans are bound to. */
export const labelOf = ({ base, behind = base, workspaceId }: Address): string =>
  workspaceId ? `${behind}/?o=${workspaceId}` : behind;

export const routingOf = ({ workspaceId }: Address): Record<string, string> =>
  workspaceId ? { "x-databricks-workspace-id": workspaceId } : {};

// The messages never quote the setting: a token pasted in the wrong place would end up in a log.
function parse(text: string, page?: string): URL {
  // A URL's host may hold `;PWD=…`, as a name cannot.
  if (!URL.canParse(text, page) || /[;=&]/.test(new URL(text, page).host)) {
    throw new ConfigurationError(
      "The Databricks host is not a URL. Give the workspace's address, such as https://example.cloud.databricks.com.",
    );
  }
  const url = new URL(text, page);
  const onThisPage = page !== undefined && url.origin === new URL(page).origin;
  if (url.protocol === "https:" || (url.protocol === "http:" && (isLoopback(url) || onThisPage))) return url;
  throw new ConfigurationError(
    "The Databricks host must start with https://. Plain http:// is accepted for loopback only.",
  );
}

function workspaceIdOf({ searchParams }: URL): string | undefined {
  return searchParams.get("w") || searchParams.get("o") || searchParams.get("workspace_id") || undefined;
}

/** A workspace, from any URL inside it. */
export function workspaceAddress(host: string): Address {
  const url = parse(host.includes("://") ? host.trim() : `https://${host.trim()}`);
  return { base: url.origin, workspaceId: workspaceIdOf(url) };
}

/** On a shared host, a warehouse's HTTP path ends in `?o=` and its workspace. */
export function withWarehouse(address: Address, warehouse: string | undefined): Address {
  const named = /[?&][ow]=(\d+)/.exec(warehouse ?? "")?.[1];
  const { workspaceId = named } = address;
  if (named === undefined || named === workspaceId) return { ...address, workspaceId };
  throw new ConfigurationError(
    `The warehouse is in workspace ${named}, and the host is workspace ${workspaceId}. Correct one of them.`,
  );
}

/** A proxy, whose path is kept, of the workspace at `host`. */
export function proxyAddress(baseUrl: string, host: string | undefined): Address {
  const url = parse(baseUrl.trim(), globalThis.location?.href);
  const workspace = host ? workspaceAddress(host) : undefined;
  return {
    base: url.origin + url.pathname.replace(/\/+$/, ""),
    workspaceId: workspaceIdOf(url) ?? workspace?.workspaceId,
    isProxy: true,
    ...(workspace && { behind: workspace.base }),
  };
}
