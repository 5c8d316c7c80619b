// The owner reviews the plan that the server keeps, and approves it by its ID.
// With a bundler, this import is "delta-engine/web".
import "/delta-engine/web.js";
import { api, describe, element, watchRequests } from "./common.js";

const part = (selector) => document.querySelector(selector);
const review = part("delta-plan-review");
const key = location.hash.slice(1);
const PHASES = {
  read: "Checking that the table has not changed",
  apply: "Adding the column",
  verify: "Reading the table again",
};

let requests = [];
let chosen;

function statusOf({ state, table, column, type, comment, progress }) {
  const declaration = JSON.stringify({ name: column, type, ...(comment && { comment }) });
  return {
    waiting: ["Approving runs exactly the SQL below."],
    applying: [`${PHASES[progress?.phase] ?? "Starting"}…`],
    applied: [
      `Now add the column to ${table} in tables.json, or your next plan will refuse that table.`,
      element("code", {}, declaration),
    ],
    declined: ["Nothing was run."],
    stopped: ["See below for what happened. Planning again gives you a new request to review."],
  }[state];
}

async function show() {
  chosen ??= requests.findLast(({ state }) => state === "waiting")?.id;
  const choice = ({ id, ...request }) =>
    element(
      "button",
      { ariaCurrent: String(id === chosen), onclick: () => choose(id) },
      ...describe(request),
    );
  part("#requests").replaceChildren(...requests.map((request) => element("li", {}, choice(request))));
  if (!chosen) return;

  const { saved, report, error, ...request } = await api(`requests/${chosen}`, { key });
  if (request.id !== chosen) return;
  part("#chosen h2").textContent = `Add ${request.column} to ${request.table}`;
  part("#status").replaceChildren(...statusOf(request));
  part("progress").hidden = request.state !== "applying";
  if (request.progress?.phase === "apply")
    part("progress").value = request.progress.done / request.progress.total;
  else part("progress").removeAttribute("value");
  // An equal plan would still be drawn afresh, and the owner would lose their place.
  if (review.dataset.id !== request.id) review.plan = saved;
  review.dataset.id = request.id;
  Object.assign(review, { report, error });

  const act = (label, path, body = {}) => {
    const send = async () => choose((await api(path, { key, body })).id);
    // The second half of a double click might land on the next request's button.
    return element("button", { onclick: ({ detail }) => detail < 2 && attempt(send) }, label);
  };
  const actions = {
    waiting: [
      act("Approve and apply", `requests/${request.id}/approve`),
      act("Decline", `requests/${request.id}/decline`),
    ],
    stopped: [act("Plan again", "requests", request)],
  };
  part("#actions").replaceChildren(...(actions[request.state] ?? []));
  part("#chosen").hidden = false;
}

function choose(id) {
  chosen = id;
  return attempt(show);
}

async function attempt(work) {
  part("#problem").textContent = "";
  await work().catch((error) => {
    part("#problem").textContent = error.message;
  });
}

watchRequests((all) => {
  requests = all;
  return show();
});
