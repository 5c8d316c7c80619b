import { conceal } from "../../../wasm/boundary/secrets.js";
import { asFault, type Fault } from "../../http/fault.js";
import { type Fetch, type Request, send } from "../../http/transport.js";
import { type Address, routingOf } from "./address.js";
import { type Credentials, MISSING_SCOPE, SCOPE_FIX, SIGN_IN_FAILED } from "./credentials.js";

const RENEWALS = 3;

function refusesToken({ status, message }: Fault): boolean {
  // Databricks answers an expired token with 403 as well as 401.
  return status === 401 || (status === 403 && /token|expired|credential/i.test(message));
}

/** How a portal turns away a reader who is not signed in: a refusal, a redirect, or its sign-in page. */
function asksToSignIn({ foreign, status, type, message }: Fault): boolean {
  const isPage = type === "INVALID_RESPONSE" && message.includes("an HTML page");
  return foreign && (status === 401 || status === 403 || type === "REDIRECTED" || isPage);
}

const sessionExpired = (fault: Fault) =>
  fault.with({
    kind: "setting",
    type: SIGN_IN_FAILED,
    message: `Your session has expired, or you are not signed in. ${fault.message}`,
    fix: "Sign in again. If that does not help, check the proxy's address, and that it adds a valid token.",
  });

/** `once`: the request must not run twice, so only the workspace can say that it did not run. */
export type Sending = Omit<Request, "headers"> & { once?: boolean };

/** The workspace's REST API, signed in. Every path is joined to the one configured address. */
export class Workspace {
  constructor(
    readonly address: Address,
    readonly credentials: Credentials,
    private readonly fetch: Fetch | undefined,
    private readonly userAgent?: string,
  ) {}

  async call<Answer>(path: string, { once, ...request }: Sending): Promise<Answer> {
    let token = await this.credentials.token(request.signal);
    for (let renewals = 0; ; renewals++) {
      const headers: Record<string, string> = { accept: "application/json", ...routingOf(this.address) };
      if (request.body) headers["content-type"] = "application/json";
      if (this.userAgent) headers["user-agent"] = `${this.userAgent} auth/${token?.method ?? "none"}`;
      if (token) {
        headers.authorization = `Bearer ${token.value}`;
        conceal(token.value);
      }
      try {
        return await send<Answer>(this.address.base + path, { ...request, headers, fetch: this.fetch });
      } catch (error) {
        const fault = asFault(error);
        if (fault.status === 403 && /required scopes?/i.test(fault.message))
          throw fault.with({ type: MISSING_SCOPE, fix: SCOPE_FIX });
        const signedOut = this.address.isProxy && asksToSignIn(fault);
        if (!refusesToken(fault)) {
          const named = signedOut ? sessionExpired(fault) : fault;
          throw once && fault.foreign ? named.with({ kind: "lost" }) : named;
        }
        // A request that was turned away at the door did not run, so even DDL may go again.
        const refused = token;
        this.credentials.refused(refused);
        token = await this.credentials.token(request.signal);
        if (token?.value !== refused?.value && renewals < RENEWALS) continue;
        if (signedOut || !token) throw sessionExpired(fault);
        const fix = `Check that the token (${token.method}) has not expired and is for this workspace.`;
        throw fault.with({ type: SIGN_IN_FAILED, message: `Sign-in was refused. ${fault.message}`, fix });
      }
    }
  }
}
