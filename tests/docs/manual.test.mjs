import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { succeeds } from "../cli/fixtures.mjs";
import { ROOT, workspace } from "../support/cli.mjs";
import { vocabulary } from "../support/core.mjs";
import { followPage } from "../support/manual.mjs";

const read = (page) => readFileSync(join(ROOT, page), "utf8");
const pages = readdirSync(join(ROOT, "docs")).flatMap((name) =>
  name.endsWith(".md") ? [`docs/${name}`] : [],
);

for (const page of [
  "docs/declarations.md",
  "docs/scopes.md",
  "docs/environments.md",
  "docs/editing.md",
  "docs/history.md",
]) {
  test(page, (t) => followPage(page, workspace(t)));
}

test("README.md", async (t) => {
  // The table as the README says that it was.
  const before = {
    catalog: "dev",
    schema: "silver",
    name: "orders",
    properties: { "delta.columnMapping.mode": "name" },
    columns: [
      { name: "id", type: "bigint" },
      { name: "amount", type: "decimal(12,2)" },
    ],
  };
  const folder = workspace(t).write({ "before.json": before });
  await succeeds(folder.run("apply before.json --local catalog.json"));
  await followPage("README.md", folder);
});

test("the manual has every key, scope, rule and hazard that the core has", async () => {
  const words = await vocabulary();
  const expected = {
    "docs/declarations.md": [
      ...words.table_keys,
      ...words.column_keys,
      ...words.foreign_key_keys,
      ...words.identity_keys,
    ],
    "docs/environments.md": [...words.schema_keys, ...words.function_keys, ...words.view_keys],
    "docs/scopes.md": words.scopes,
    "docs/rules.md": [...words.rules, ...words.hazards],
    "docs/lint.md": words.lint_rules,
  };
  for (const [page, names] of Object.entries(expected)) {
    assert.deepEqual(
      names.filter((name) => !read(page).includes(`\`${name}\``)),
      [],
      page,
    );
  }
});

test("the README lists every page", () => {
  assert.deepEqual(
    pages.filter((page) => !read("README.md").includes(`(${page})`)),
    [],
  );
});

test("every link between pages leads somewhere", () => {
  const slug = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  for (const page of ["README.md", ...pages]) {
    for (const [link, file, anchor] of read(page).matchAll(/\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)/g)) {
      const target = file === "" ? page : join(dirname(page), file);
      assert.ok(existsSync(join(ROOT, target)), `${page}: ${link}`);
      if (!anchor) continue;
      const headings = [...read(target).matchAll(/^#+ (.*)$/gm)].map(([, heading]) => slug(heading));
      assert.ok(headings.includes(anchor), `${page}: ${link}`);
    }
  }
});
