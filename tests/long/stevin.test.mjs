// stevin's queries were checked on real workspaces, so it is a second reader of what an apply leaves behind.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { parse } from "yaml";
import { emptyCatalog, failures } from "../databricks/environment.mjs";
import { workspace } from "../support/cli.mjs";
import { runStevin } from "../support/stevin.mjs";

const nameOf = ({ catalog, schema, name }) => [catalog, schema, name].filter(Boolean).join(".");

const grantLines = (pairs) =>
  pairs.flatMap(([who, privileges]) => privileges.map((what) => `${who.toLowerCase()}: ${what}`)).sort();

const policy = (given) => given && [given.function ?? given, ...(given.columns ?? [])];

/** What both tools' files say of an object. Only a table's columns are in both. */
const facts = (kind, object, grants) => ({
  kind,
  comment: object.comment,
  tags: object.tags,
  grants: grantLines(grants),
  text: (object.query ?? object.body)?.trim(),
  parameters: object.parameters,
  returns: object.returns,
  filter: policy(object.row_filter),
  columns: kind === "table" && object.columns.map(({ name, type, mask }) => [name, type, policy(mask)]),
});

test("stevin sees the environment that an apply built", async (t) => {
  const { apply, catalog, declared, named, warehouse } = await emptyCatalog(t);
  const folder = workspace(t, { "stevin.yml": { specs: ["specs"], targets: { dev: {} } } });
  const objects = Object.entries(declared).flatMap(([list, each]) =>
    each.map((object) => [list.slice(0, -1), object]),
  );
  // stevin reads grants from information_schema, which shows them all only to an owner.
  catalog.groups = ["crm", "platform"];
  // It writes no file for a schema that has only a location.
  named("bronze").comment = "As it arrived";

  async function stevin(...args) {
    const { code, stdout, stderr } = await runStevin(folder, warehouse.options, args);
    assert.equal(code, 0, stdout + stderr);
    return stdout;
  }

  async function assertSeenAsDeclared() {
    assert.deepEqual(failures(await apply({ allow: ["data-exposed"] })), []);
    await folder.shell("rm -rf specs");
    const imported = {};
    for (const schema of declared.schemas) {
      const specs = `specs/${schema.name}`;
      await stevin("import", nameOf(schema), "--output", specs);
      for (const file of readdirSync(folder.path(specs))) {
        const spec = parse(folder.read(`${specs}/${file}`));
        const [[kind, name]] = Object.entries(spec);
        const grants = (spec.grants ?? []).map(({ principal, privileges }) => [principal, privileges]);
        imported[name] = facts(kind, spec, grants);
      }
    }
    const expected = objects.map(([kind, object]) => [
      nameOf(object),
      facts(kind, object, Object.entries(object.grants ?? {})),
    ]);
    assert.deepEqual(imported, Object.fromEntries(expected));

    // Its import leaves owners out, and its plan shows them.
    const { tables } = JSON.parse(await stevin("plan", "--format", "json"));
    assert.deepEqual(
      Object.fromEntries(tables.map(({ table, live }) => [table, live.owner])),
      Object.fromEntries(objects.map(([, object]) => [nameOf(object), object.owner ?? catalog.caller])),
    );
  }

  await t.test("in an empty catalog", assertSeenAsDeclared);

  await t.test("after a release that changes each kind", async () => {
    Object.assign(named("gold"), { owner: "platform", grants: { analysts: ["USE SCHEMA"] } });
    Object.assign(named("mask_phone"), { body: "'xxx'", owner: "crm" });
    Object.assign(named("contacts"), { query: "SELECT phone FROM dev.silver.phones", owner: "crm" });
    named("customers").grants = { sales: ["ALL PRIVILEGES"] };
    named("customers").row_filter.columns = ["city"];
    named("customers").columns[2].mask = { function: "dev.silver.mask_phone" };
    await assertSeenAsDeclared();
  });
});
