import { type ServiceError, status } from "@grpc/grpc-js";
import { errorClassOf, Fault } from "../../http/fault.js";
import { TOKEN_VARIABLE } from "./address.js";
import { decode, type Messages } from "./messages.js";

export const SESSION_ENDED = /^INVALID_HANDLE\.SESSION_/;
/** The server has lost track of the session or the statement, which says nothing of whether it ran. */
const LOST_TRACK = /^INVALID_(HANDLE|CURSOR)/;

/** Spark throws these before it commits anything. */
const REFUSAL = /\b(Analysis|IllegalArgument|UnsupportedOperation)Exception\b/;
/** These blame the server, not the statement, and can strike after a commit. */
const SERVER_FAULT = /^(INTERNAL_ERROR|OPERATION_CANCELED|SPARK_JOB_CANCELLED|DELTA_POST_COMMIT)/;

/** The Java exception behind a failed call, if Spark itself answered. */
function exceptionOf({ metadata }: ServiceError) {
  const [bytes] = metadata?.get("grpc-status-details-bin") ?? [];
  if (!(bytes instanceof Uint8Array)) return undefined;
  try {
    const detail = decode("Status", bytes).details?.find(({ type_url }) => type_url?.endsWith(".ErrorInfo"));
    return detail?.value && decode("ErrorInfo", detail.value);
  } catch {
    return undefined;
  }
}

function statementFault(exception: Messages["ErrorInfo"], said: string, isRead: boolean) {
  const { errorClass = errorClassOf(said), classes = "" } = exception.metadata ?? {};
  const named = errorClass?.startsWith("_LEGACY") ? undefined : errorClass;
  const type = named ?? exception.reason?.split(".").at(-1) ?? "UNKNOWN";
  const ranNothing = named ? !SERVER_FAULT.test(named) : REFUSAL.test(classes);
  const isFinal = !LOST_TRACK.test(type) && (isRead || ranNothing);
  // An analysis error ends with the whole query plan, which can show a table's properties.
  const [message = ""] = said.split(/;\n(?=.*\n[+:]- )/);
  return new Fault(isFinal ? "final" : "lost", type, message.trim());
}

export function faultOf(error: ServiceError, where: string, isRead: boolean): Fault {
  const said = error.details ?? error.message;
  // Serverless says so in words, under no one status.
  if (/session_id is no longer usable/i.test(said))
    return new Fault("lost", "INVALID_HANDLE.SESSION_CLOSED", said);
  if (error.code === status.UNAUTHENTICATED || error.code === status.PERMISSION_DENIED) {
    const fix = `Check the token, in the URL or in ${TOKEN_VARIABLE}.`;
    return new Fault("setting", "SIGN_IN_FAILED", `${where} refused the sign-in: ${said}`, fix);
  }
  const exception = exceptionOf(error);
  if (exception) return statementFault(exception, said, isRead);
  const fix = "Check the host, the port and use_ssl, and that a Spark Connect server is running there.";
  if (error.code === status.UNIMPLEMENTED) {
    return new Fault("setting", "INVALID_RESPONSE", `${where} does not serve Spark Connect: ${said}`, fix);
  }
  // Only a read may go again on the strength of a message's wording.
  if (isRead && /^(No connection established|Name resolution failed|Failed to)/.test(said)) {
    const reason = said.replace(
      /^No connection established\. Last error: (Error: )?|\.? Resolution note: *$/g,
      "",
    );
    return new Fault("unsent", "CONNECTION_FAILED", `Cannot reach ${where}: ${reason}`, fix);
  }
  return new Fault("lost", "CONNECTION_LOST", `The connection to ${where} was lost: ${said}`);
}
