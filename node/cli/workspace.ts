// Which workspace a target may be sent to.
import { workspaceAddress } from "../backends/databricks/address.js";
import { resolveSettings } from "../backends/databricks/sign-in/settings.js";
import { SourceError } from "../files/source-error.js";
import type { Ask, Connection } from "../project/bundle/targets.js";
import type { Options } from "./options.js";

/** Throws `SourceError` if the bundle's host is not to be used. */
export function workspaceOf(connection: Connection, options: Options) {
  const { host, warehouse: warehouseId, refusal, unlessConfirmed } = connection;
  const profile = options.profile ?? connection.profile;
  if (refusal) throw new SourceError([refusal]);
  if (unlessConfirmed && host) {
    const { host: named } = resolveSettings({ profile });
    if (!named || workspaceAddress(named).base !== workspaceAddress(host).base)
      throw new SourceError([unlessConfirmed]);
  }
  return { host, warehouseId, profile, timeoutSeconds: options.timeout };
}

/** Undefined when the flags keep the run away from the workspace. */
export function askerOf(options: Options): Ask | undefined {
  if ((options.local ?? options.snapshot ?? options.spark) !== undefined) return undefined;
  return async (connection, [kind, name]) =>
    (await import("../backends/databricks/look-up.js")).lookUp(
      () => workspaceOf(connection, options),
      kind,
      name,
    );
}
