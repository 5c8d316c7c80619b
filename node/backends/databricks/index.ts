import type { Backend } from "../../engine/backend.js";
import { sqlBackend } from "../sql/backend.js";
import { checkOptions, type DatabricksOptions } from "./options.js";
import { databricks as throughProxy } from "./portable.js";
import { openWorkspace } from "./sign-in/open-workspace.js";
import { resolveSettings } from "./sign-in/settings.js";
import { Warehouse } from "./warehouse.js";

/**
 * Unity Catalog through a SQL warehouse. What the options leave out comes from a named `profile`, the
 * environment, then the default profile. Throws `ConfigurationError` if a setting is missing or wrong. Sends
 * nothing until used.
 */
export function databricks(options: DatabricksOptions = {}): Backend {
  checkOptions(options);
  return options.baseUrl ? throughProxy(options) : sqlBackend(openWarehouse(options));
}

export function openWarehouse(options: DatabricksOptions): Warehouse {
  const settings = resolveSettings(options);
  const workspace = openWorkspace(settings, options);
  return new Warehouse(workspace, settings.warehouse_id, options.timeoutSeconds);
}
