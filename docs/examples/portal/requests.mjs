// The requests, and what becomes of them. A real portal keeps them in its database.
import { randomUUID } from "node:crypto";
import { planRequest } from "./public/request.js";

/** Its message is for the reader. */
export class Problem extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const summary = ({ saved, report, error, ...rest }) => rest;

export function requestDesk(engine, { tables }) {
  const requests = new Map();
  const catalog = async () => ({ tables, snapshot: await engine.snapshot({ declarations: tables }) });

  function find(id) {
    if (!requests.has(id)) throw new Problem(404, "There is no such request. Reload the page.");
    return requests.get(id);
  }

  function decide(id, state) {
    if (find(id).state !== "waiting") throw new Problem(409, "This request has been decided already.");
    return Object.assign(find(id), { state });
  }

  async function apply(request) {
    try {
      const onProgress = (progress) => Object.assign(request, { progress });
      Object.assign(request, { report: await engine.apply(request.saved, { onProgress }), state: "applied" });
    } catch ({ name, message, report }) {
      Object.assign(request, { error: { name, message, report }, state: "stopped" });
    }
  }

  return {
    catalog,
    find,
    list: () => [...requests.values()].map(summary).reverse(),
    /** The server makes the plan itself, so a browser can ask for a column and for nothing else. */
    async add(fields) {
      const [table, column, type, comment] = ["table", "column", "type", "comment"].map((key) =>
        typeof fields?.[key] === "string" ? fields[key].trim() : "",
      );
      const asked = { table, column, type, comment };
      const { problem, saved } = await planRequest({ engine, ...(await catalog()) }, asked);
      if (problem) throw new Problem(422, problem);
      const isTwin = (other) =>
        ["waiting", "applying"].includes(other.state) &&
        other.table === table &&
        other.column.toLowerCase() === column.toLowerCase();
      if ([...requests.values()].some(isTwin))
        throw new Problem(409, `${column} has been requested already.`);
      const request = { id: randomUUID(), state: "waiting", ...asked, saved };
      requests.set(request.id, request);
      return summary(request);
    },
    /** It runs here, so the owner may close the page. */
    approve(id) {
      apply(decide(id, "applying"));
      return { id };
    },
    decline(id) {
      decide(id, "declined").error = {
        name: "PlanRefusedError",
        message: "The owner declined this request.",
      };
      return { id };
    },
  };
}
