import { ConfigurationError } from "../../../wasm/boundary/errors.js";
import type { Backend } from "../../engine/backend.js";
import { withRequestIds } from "../../http/request-ids.js";
import { sqlBackend } from "../sql/backend.js";
import { proxyAddress, withWarehouse } from "./address.js";
import { Credentials, callersToken } from "./credentials.js";
import { checkOptions, type DatabricksOptions } from "./options.js";
import { Warehouse } from "./warehouse.js";
import { Workspace } from "./workspace.js";

const NODE_ONLY = ["profile", "clientId", "clientSecret", "authType", "scopes"] as const;

/** Unity Catalog through a proxy of the workspace's API, which a browser cannot call directly. */
export function databricks(options: DatabricksOptions = {}): Backend {
  checkOptions(options);
  const baseUrl = options.baseUrl || options.host;
  if (!baseUrl)
    throw new ConfigurationError('Give databricks() a "baseUrl": your proxy of the workspace\'s API.');
  const misplaced = NODE_ONLY.find((key) => options[key] !== undefined);
  if (misplaced) {
    throw new ConfigurationError(
      `The option "${misplaced}" needs Node and a "host". Through a proxy, use "token".`,
    );
  }
  const address = withWarehouse(proxyAddress(baseUrl, options.baseUrl && options.host), options.warehouseId);
  const credentials = new Credentials(callersToken(options.token));
  const workspace = new Workspace(address, credentials, withRequestIds(options.fetch));
  return sqlBackend(new Warehouse(workspace, options.warehouseId, options.timeoutSeconds));
}
