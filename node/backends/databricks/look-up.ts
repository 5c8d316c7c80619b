// What a bundle leaves to the workspace: who is signed in, and the ids of things that it names.
import { messageOf } from "../../../wasm/boundary/errors.js";
import { quoted } from "../../../wasm/declarations/text-error.js";
import type { DatabricksOptions } from "./options.js";
import { openWorkspace } from "./sign-in/open-workspace.js";
import { resolveSettings } from "./sign-in/settings.js";

const SCIM = "/api/2.0/preview/scim/v2";
const PATIENCE_MS = 30_000;

type Fields = Record<string, unknown>;

/** Only these ids can be of use here: as a target's warehouse, and as a principal. */
const listingOf = (kind: string, name: string) =>
  new Map([
    ["warehouse", { path: "/api/2.0/sql/warehouses", list: "warehouses", by: "name", id: "id" }],
    [
      "service_principal",
      {
        path: `${SCIM}/ServicePrincipals?filter=${encodeURIComponent(`displayName eq ${JSON.stringify(name)}`)}`,
        list: "Resources",
        by: "displayName",
        id: "applicationId",
      },
    ],
  ]).get(kind);

/** The answer, or why there is none, as the end of a sentence. `options` may throw. */
export async function lookUp(options: () => DatabricksOptions, kind: string, name: string) {
  const listing = listingOf(kind, name);
  if (!listing && kind !== "current_user") return new Error(`a lookup of a ${kind} is never sent.`);
  try {
    const workspace = openWorkspace(resolveSettings(options()), options());
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const answer = await workspace.call<Fields>(listing?.path ?? `${SCIM}/Me`, { method: "GET", signal });
    const found = listing
      ? ((answer[listing.list] ?? []) as Fields[])
          .filter((item) => item[listing.by] === name)
          .map((item) => item[listing.id])
      : [answer[name]];
    const [value] = found;
    if (found.length === 1 && typeof value === "string" && value) return value;
    return new Error(`it gave ${found.length > 1 ? "more than one" : "no"} ${kind} for ${quoted(name)}.`);
  } catch (error) {
    return new Error(`asking it failed: ${messageOf(error).replace(/\.?$/, ".")}`);
  }
}
