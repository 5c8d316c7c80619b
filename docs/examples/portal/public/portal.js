// Plans in the browser on each keystroke, against one snapshot from the server.
// With a bundler, these two imports are "delta-engine" and "delta-engine/web".
import { createEngine, DeclarationError, memoryCatalog } from "/delta-engine/browser.js";
import "/delta-engine/web.js";

const form = document.querySelector("form");
const preview = form.querySelector("output");
const submit = form.querySelector("button");
const review = document.querySelector("delta-plan-review");

/** @param {string} text @param {boolean} accepted */
function show(text, accepted) {
  preview.textContent = text;
  submit.disabled = !accepted;
}

/** @param {string} url */
async function getJson(url) {
  const response = await fetch(url);
  if (response.ok) return response.json();
  show(await response.text(), false);
  throw new Error(`${url}: HTTP ${response.status}`);
}

const [{ tables }, snapshot] = await Promise.all([getJson("/tables.json"), getJson("/api/snapshot")]);
const engine = await createEngine(memoryCatalog(snapshot));
for (const { catalog, schema, name } of tables)
  form.elements.table.add(new Option(`${catalog}.${schema}.${name}`));

function planRequest() {
  const { table, column, type, comment } = form.elements;
  const requested = structuredClone(tables);
  requested[table.selectedIndex].columns.push({
    name: column.value,
    type: type.value,
    comment: comment.value,
  });
  // With the tables as they were for a base, the review tells the request from drift.
  return engine.plan(requested, { base: tables });
}

async function update() {
  review.hidden = true;
  if (!form.elements.column.value) return show("Name the column to see its DDL.", false);
  try {
    const { report } = await planRequest();
    const failures = report.tables.flatMap((table) => table.failures.map(({ message }) => message));
    if (failures.length > 0) show(failures.join("\n"), false);
    else show(Object.values(report.plannedSqlStatements).flat().join(";\n"), true);
  } catch (error) {
    if (!(error instanceof DeclarationError)) throw error;
    show(error.problems.map(({ message }) => message).join("\n"), false);
  }
}

form.addEventListener("input", update);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  // A real portal would also open a pull request with the new declaration.
  review.plan = (await planRequest()).saved;
  review.hidden = false;
});
update();
