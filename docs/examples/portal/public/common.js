// What the analyst's page and the owner's have in common.

/** With a body, it is a POST. Rejects with a message for the reader. */
export async function api(path, { body, key } = {}) {
  const response = await fetch(`/api/${path}`, {
    ...(body && { method: "POST", body: JSON.stringify(body) }),
    headers: { "content-type": "application/json", ...(key && { "x-owner-key": key }) },
    redirect: "manual",
  }).catch(() => {
    throw new Error("The portal's server did not answer.");
  });
  const answer = await response.json().catch(() => undefined);
  if (answer?.problem) throw new Error(answer.problem);
  if (response.ok && answer) return answer;
  if (response.ok || response.status === 401 || response.type === "opaqueredirect")
    throw new Error("Your session has expired. Sign in again.");
  throw new Error(`The portal's server answered HTTP ${response.status}.`);
}

export const STATES = {
  waiting: "Waiting for the owner",
  applying: "Being added",
  applied: "Added",
  declined: "Declined",
  stopped: "Held up",
};

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const describe = ({ table, column, type, state }) => [
  element("span", {}, element("b", {}, column), ` (${type}) in ${table}`),
  element("span", { className: `state ${state}` }, STATES[state]),
];

/** Calls `show` with the requests whenever they have changed. */
export async function watchRequests(show) {
  const trouble = document.querySelector("#trouble");
  for (let last; ; await new Promise((resolve) => setTimeout(resolve, 500))) {
    try {
      const requests = await api("requests");
      if (JSON.stringify(requests) !== last) await show(requests);
      last = JSON.stringify(requests);
      trouble.textContent = "";
    } catch (error) {
      trouble.textContent = error.message;
    }
  }
}
