// Plans in the browser on each keystroke, against a snapshot from the server.
// With a bundler, this import is "delta-engine".
import { createEngine, memoryCatalog } from "/delta-engine/browser.js";
import { api, describe, element, watchRequests } from "./common.js";
import { fullName, planRequest } from "./request.js";

const form = document.querySelector("form");
const preview = form.querySelector("output");
const submit = form.querySelector("button");
let catalog;

const readForm = () => Object.fromEntries([...new FormData(form)].map(([key, value]) => [key, value.trim()]));

function show(text, sql) {
  preview.replaceChildren(text, sql ? element("code", {}, sql) : "");
  submit.disabled = !sql;
}

async function readCatalog() {
  const { tables, snapshot } = await api("catalog");
  catalog = { tables, snapshot, engine: await createEngine(memoryCatalog(snapshot)) };
}

async function update() {
  const request = readForm();
  const { problem, sql } = await planRequest(catalog, request);
  show(
    problem ?? `This adds ${request.column} to ${request.table}. It is empty in the rows that are there now.`,
    sql,
  );
}

async function send(event) {
  event.preventDefault();
  submit.disabled = true;
  try {
    const { column } = await api("requests", { body: readForm() });
    form.elements.column.value = form.elements.comment.value = "";
    show(`Your request for ${column} is with the owner. You can follow it below.`);
  } catch (error) {
    show(error.message);
    submit.disabled = false;
  }
}

let added;
async function showRequests(requests) {
  const items = requests.map((request) => element("li", {}, ...describe(request)));
  document.querySelector("#requests").replaceChildren(...items);
  const count = requests.filter(({ state }) => state === "applied").length;
  if (count > added) await readCatalog();
  added = count;
}

try {
  await readCatalog();
  for (const table of catalog.tables) form.elements.table.add(new Option(fullName(table)));
  form.addEventListener("input", update);
  form.addEventListener("submit", send);
  update();
  watchRequests(showRequests);
} catch (error) {
  show(`The catalog could not be read. ${error.message} Reload the page to try again.`);
}
