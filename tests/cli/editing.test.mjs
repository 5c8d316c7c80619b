import assert from "node:assert/strict";
import { chmodSync, lstatSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { workspace } from "../support/cli.mjs";

const CATALOG = "$" + "{catalog}";
const CONFIG = `declarations: tables
variables: { team: crm }
targets:
  prod: { local: catalog.json, variables: { catalog: prod } }
`;
const ORDERS = `# Orders.
catalog: ${CATALOG}
schema: silver
name: orders
comment: 'All orders'   # shown in the portal
columns:
  - { name: id, type: bigint, nullable: false }
  # Money.
  - { name: amount, type: decimal(12,2) }
  - name: fax
    type: string
primaryKey: [id]
properties:
  delta.columnMapping.mode: name
`;

/** A project whose files have been applied and committed. */
async function applied(t, files = { "tables/orders.yaml": ORDERS }) {
  const folder = workspace(t, { "delta-engine.yaml": CONFIG, ...files });
  const run = async (command, expected = 0) => {
    const { code, stdout, stderr } = await folder.run(command);
    assert.equal(code, expected, `${command}\n${stdout}${stderr}`);
    return stdout + stderr;
  };
  await run("apply");
  folder.commit();
  const edit = (file, ...pairs) =>
    folder.write({
      [file]: pairs.reduce((text, [from, to]) => text.replace(from, () => to), folder.read(file)),
    });
  return {
    folder,
    run,
    edit,
    byHand(change) {
      const catalog = folder.json("catalog.json");
      change(Object.fromEntries(catalog.tables.map((table) => [table.name, table])));
      folder.write({ "catalog.json": catalog });
    },
    async release(name = "plan.json") {
      await run(`plan --out ${name}`);
      await run(`apply --plan ${name}`);
    },
  };
}

function hotFix({ orders }) {
  orders.comment = "It's all orders";
  orders.columns.push({ name: "note", type: "STRING", tags: { pii: "no" } });
  orders.columns[1].comment = "Gross";
}
const PULLED = ORDERS.replace("'All orders'", `"It's all orders"`)
  .replace("(12,2) }", "(12,2), comment: Gross }")
  .replace("primaryKey", `  - name: note\n    type: string\n    tags: { pii: "no" }\nprimaryKey`);

const SAVED = {
  "as it is": (text) => Buffer.from(text),
  "with a byte order mark and CRLF": (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`),
  "as UTF-16": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "without a last newline": (text) => Buffer.from(text.trimEnd()),
};
for (const [how, save] of Object.entries(SAVED)) {
  test(`pull changes only what drifted in a file ${how}`, async (t) => {
    const { folder, run, byHand } = await applied(t, { "tables/orders.yaml": save(ORDERS) });
    byHand(hotFix);
    assert.match(await run("plan", 1), /To keep it, declare it\. .*dropped_columns/);
    assert.match(await run("pull --dry-run"), /^\+ {2}- name: note$.*Would change 1 file/ms);
    assert.deepEqual(readFileSync(folder.path("tables/orders.yaml")), save(ORDERS));
    await run("pull");
    assert.equal(
      readFileSync(folder.path("tables/orders.yaml"), "latin1"),
      save(PULLED.replace(`"It's all orders"`, "'It''s all orders'")).toString("latin1"),
    );
  });
}

test("pull --base takes the drift, and leaves the branch's rename, drop and comment", async (t) => {
  const { folder, run, edit, byHand } = await applied(t);
  byHand((tables) => {
    hotFix(tables);
    tables.orders.columns.push({ name: "junk", type: "INT" });
  });
  edit(
    "tables/orders.yaml",
    ["name: amount,", "name: total, renamed_from: amount,"],
    ["All orders", "Mine"],
    [/$/, "dropped_columns: [junk]\n"],
  );
  assert.match(await run("pull --base main"), /left alone: comment, the column junk/);
  const text = folder.read("tables/orders.yaml");
  assert.match(
    text,
    /'Mine'.*name: total, renamed_from: amount, type: decimal\(12,2\), comment: Gross.*name: note.*\[junk\]/s,
  );
  const { changes } = JSON.parse(await run("plan --format json")).tables[0];
  assert.deepEqual(changes.map(({ subject }) => subject).sort(), ["amount", "junk", "table"]);
});

test("pull declares a column whose consent is spent, and records that consent", async (t) => {
  const { folder, run, edit, byHand } = await applied(t);
  edit("tables/orders.yaml", ["  - name: fax\n    type: string\n", ""], [/$/, "dropped_columns: [fax]\n"]);
  await run("apply");
  byHand(({ orders }) => orders.columns.push({ name: "fax", type: "STRING" }));
  await run("pull");
  assert.equal(
    folder.read("tables/orders.yaml"),
    `${ORDERS.replace("- name: fax\n    type: string", "- { name: fax, type: string }")}history:\n  - dropped_columns: [fax]\n`,
  );
  await run("plan --fail-on-changes");
});

test("what other tables or targets share is printed and not edited, and the rest is pulled", async (t) => {
  const shared = `catalog: ${CATALOG}
schema: silver
x-id: &id { name: id, type: int }
x-tags: &tags { team: a }
tables:
  - { name: aliased, columns: [*id], tags: { <<: *tags, own: x } }
  - { name: templated, columns: [*id], use: audited, owner: "$${""}{team}" }
`;
  const module = `export default { catalog: "prod", schema: "silver", name: "coded", columns: [{ name: "id", type: "int" }] };`;
  const { folder, run, byHand } = await applied(t, {
    "delta-engine.yaml": `${CONFIG}templates:\n  audited:\n    tags: { tier: gold }\n`,
    "tables/shared.yaml": shared,
    "tables/coded.mjs": module,
  });
  byHand(({ aliased, templated, coded }) => {
    aliased.columns[0].comment = coded.comment = "new";
    aliased.tags = { team: "b", own: "y" };
    templated.tags = { tier: "tin" };
    templated.access_control.owner = "ops";
  });
  const said = await run("pull", 1);
  for (const line of [
    /shared\.yaml:6: prod\.silver\.aliased: set comment of the column id to "new"\. .*anchor/,
    /shared\.yaml:4: prod\.silver\.aliased: set tags\.team to "b"\. .*anchor/,
    /delta-engine\.yaml:7: prod\.silver\.templated: set tags\.tier to "tin"\. .*template/,
    /templated: set owner to "ops"\. .*\$\{team\}/,
    /coded\.mjs:1: .*set comment to "new"\. .*code/,
  ])
    assert.match(said, line);
  assert.equal(folder.read("tables/shared.yaml"), shared.replace("own: x", 'own: "y"'));
  assert.equal(folder.read("tables/coded.mjs"), module);
});

test("pull writes the catalog as the file does, in keys and in a view's query", async (t) => {
  const more = `catalog: ${CATALOG}
schema: silver
tables:
  - name: lines
    grants: { "$${""}{team}": [SELECT] }
    columns: [{ name: id, type: bigint }]
views:
  - name: recent
    query: |
      SELECT id
      FROM ${CATALOG}.silver.orders
`;
  const { folder, run, byHand } = await applied(t, {
    "tables/orders.yaml": ORDERS,
    "tables/more.yaml": more,
  });
  byHand(({ lines, recent }) => {
    lines.foreign_keys = [
      { name: "to_orders", columns: ["id"], references: "prod.silver.orders", referenced_columns: ["id"] },
    ];
    lines.access_control.grants.crm.push("MODIFY");
    recent.view_query = "SELECT id\nFROM prod.silver.orders\nWHERE id > 5";
  });
  await run("pull");
  assert.doesNotMatch(folder.read("tables/more.yaml"), /prod|crm/);
  assert.match(folder.read("tables/more.yaml"), /query: \|-\n {6}SELECT id\n/);
  await run("plan --fail-on-changes");
});

test("pull removes no declaration, and says so", async (t) => {
  const { folder, run } = await applied(t);
  folder.write({ "tables/new.yaml": ORDERS.replace("name: orders", "name: later") });
  assert.match(await run("pull", 1), /prod\.silver\.later: It is not in the catalog/);
  await run("pull --base main");
});

test("revert works after the hints were tidied away, keeps later changes, and can itself be reverted", async (t) => {
  const { folder, run, edit, release } = await applied(t);
  const file = "tables/orders.yaml";
  edit(
    file,
    ["name: orders", `name: sales\nrenamed_from: ${CATALOG}.silver.orders`],
    ["name: amount,", "name: total, renamed_from: amount,"],
    ["name: fax", "name: email"],
    [/$/, "dropped_columns: [fax]\n"],
  );
  await release();
  edit(file, [" renamed_from: amount,", ""], ["dropped_columns: [fax]\n", "tags: { later: x }\n"]);
  await run("apply");
  const columns = () =>
    folder
      .json("catalog.json")
      .tables.map(({ name, columns, tags }) => [name, columns.map((each) => each.name).sort(), tags]);

  assert.match(
    await run("revert --plan plan.json"),
    /values that 'fax' had.*MERGE INTO `prod`\.`silver`\.`orders` .* TIMESTAMP AS OF '2.*now\.`fax` = past\.`fax`;/s,
  );
  assert.match(folder.read(file), /renamed_from: \$\{catalog\}\.silver\.sales/);
  await release("undo.json");
  assert.deepEqual(columns(), [["orders", ["amount", "fax", "id"], { later: "x" }]]);
  await run("revert --plan undo.json");
  await run("apply");
  assert.deepEqual(columns(), [["sales", ["email", "id", "total"], { later: "x" }]]);
});

test("revert leaves a table alone whose value has changed since", async (t) => {
  const { folder, run, edit, release } = await applied(t);
  edit("tables/orders.yaml", ["All orders", "Second"], ["name: fax", "name: phone\n    renamed_from: fax"]);
  await release();
  const latest = edit("tables/orders.yaml", ["Second", "Third"]).read("tables/orders.yaml");
  assert.match(await run("revert --plan plan.json", 1), /changed since the plan: comment/);
  assert.equal(folder.read("tables/orders.yaml"), latest);
});

test("revert takes back grants, a mask and a conversion, and never guesses an inverse", async (t) => {
  const start = `${ORDERS.replace("primaryKey", "  - { name: qty, type: string }\nprimaryKey")}grants: { analysts: [SELECT] }\n`;
  const { folder, run, edit, release } = await applied(t, { "tables/orders.yaml": start });
  edit(
    "tables/orders.yaml",
    ["{ analysts: [SELECT] }", "{ etl: [MODIFY] }"],
    ["qty, type: string", "qty, type: int, convert: qty"],
    ["decimal(12,2)", "bigint, convert: amount * 100"],
  );
  await release("rows.json");
  edit("tables/orders.yaml", ["name: fax", `name: fax\n    mask: { function: "${CATALOG}.silver.hide" }`]);
  await release();
  assert.match(await run("revert --plan plan.json", 1), /add accept: \{ data-exposed: \[fax\] \}/);
  assert.match(folder.read("tables/orders.yaml"), /mask: null/);
  await run("apply --allow data-exposed");
  assert.match(
    await run("revert --plan rows.json"),
    /Not undone: the conversion of 'amount' by amount \* 100/,
  );
  await run("apply");
  const [{ columns, access_control }] = folder.json("catalog.json").tables;
  assert.deepEqual(
    columns.map(({ type, mask }) => mask ?? type),
    ["BIGINT", "BIGINT", "STRING", "STRING"],
  );
  assert.deepEqual(access_control.grants, { analysts: ["SELECT"] });
});

test("revert gives a query back as it was written, and says what reaches other environments", async (t) => {
  const view = (list) =>
    `views:\n  - name: v\n    query: SELECT ${list} FROM ${CATALOG}.silver.orders\ncatalog: ${CATALOG}\nschema: silver\n`;
  const { folder, run, edit, byHand, release } = await applied(t, {
    "tables/orders.yaml": ORDERS,
    "tables/v.yaml": view("id, amount"),
  });
  byHand(({ orders }) => Object.assign(orders, { access_control: { grants: { devs: ["MODIFY"] } } }));
  edit("tables/orders.yaml", ["primaryKey", "  - { name: hot, type: int }\ngrants: {}\nprimaryKey"]).write({
    "tables/v.yaml": view("id"),
  });
  await release();
  assert.match(
    await run("revert --plan plan.json"),
    /drops 'hot' .* every environment.*MODIFY for 'devs'.* every environment/s,
  );
  assert.equal(folder.read("tables/v.yaml"), view("id, amount"));
  assert.match(await run("revert --plan plan.json"), /^Nothing to change/m);
});

test("revert writes no consent without the edit that it is for", async (t) => {
  const { folder, run, edit, release } = await applied(t);
  const added = edit(
    "tables/orders.yaml",
    ["columns:", "columns: &columns"],
    ["primaryKey", "  - { name: hot, type: int }\nx-columns: *columns\nprimaryKey"],
  ).read("tables/orders.yaml");
  await release();
  assert.match(await run("revert --plan plan.json", 1), /remove the column hot.*set dropped_columns/s);
  assert.equal(folder.read("tables/orders.yaml"), added);
});

const HIDE = `${CATALOG}.silver.hide`;
const objects = (body, more = "") => `catalog: ${CATALOG}
schema: silver
functions:
  - { name: hide, parameters: [{ name: v, type: string }], returns: string, body: "${body}" }
${more}`;
const MASKED = ORDERS.replace("name: fax", `name: fax\n    mask: { function: "${HIDE}" }`);

test("revert of a mask and a published view writes no consent, and takes the view's grants back", async (t) => {
  const { folder, run, release } = await applied(t, {
    "tables/orders.yaml": ORDERS,
    "tables/more.yaml": objects("'***'"),
  });
  const view = `views:\n  - name: v\n    query: SELECT fax FROM ${CATALOG}.silver.orders\n    grants: { guests: [SELECT] }\n`;
  folder.write({ "tables/orders.yaml": MASKED, "tables/more.yaml": objects("'***'", view) });
  await run("plan --out plan.json --allow data-exposed");
  await run("apply --plan plan.json");
  assert.match(await run("revert --plan plan.json", 1), /will refuse the undo.*data-exposed: \[fax\]/);
  assert.doesNotMatch(folder.read("tables/orders.yaml") + folder.read("tables/more.yaml"), /accept|guests/);
  const live = (name) => folder.json("catalog.json").tables.find((table) => table.name === name);
  await run("apply", 1);
  assert.equal(live("orders").columns[2].mask.function, "prod.silver.hide");

  folder.write({
    "tables/orders.yaml": `${folder.read("tables/orders.yaml")}accept: { data-exposed: [fax] }\n`,
  });
  await release();
  assert.deepEqual([live("orders").columns[2].mask, live("v").access_control], [undefined, undefined]);
});

test("revert of a mask's new body writes no consent, and the one that was used covers no way back", async (t) => {
  const { folder, run, release } = await applied(t, {
    "tables/orders.yaml": MASKED,
    "tables/more.yaml": objects("v"),
  });
  const accepted = (body) => objects(body).replace('" }\n', '", accept: { data-exposed: [hide] } }\n');
  folder.write({ "tables/more.yaml": accepted("'***'") });
  await release();
  assert.match(await run("revert --plan plan.json", 1), /will refuse the undo.*data-exposed: \[hide@/);
  assert.equal(folder.read("tables/more.yaml"), accepted("v"));
  assert.match(await run("apply", 1), /HazardNotAccepted/);
});

test("pull declares a mask that was made by hand, and writes no consent for one that was removed", async (t) => {
  const { folder, run, byHand } = await applied(t, {
    "tables/orders.yaml": `${ORDERS}grants: { bob: [SELECT] }\n`,
  });
  byHand(({ orders }) => Object.assign(orders.columns[2], { mask: { function: "prod.silver.hide" } }));
  assert.match(await run("plan", 1), /PolicyMustBeDeclared/);
  await run("pull");
  assert.ok(folder.read("tables/orders.yaml").includes(HIDE));
  await run("plan --fail-on-changes");
  byHand(({ orders }) => delete orders.columns[2].mask);
  await run("pull");
  assert.match(folder.read("tables/orders.yaml"), /mask: null/);
  assert.doesNotMatch(folder.read("tables/orders.yaml"), /accept/);
});

test("extra_columns: ignore leaves a pipeline's columns alone, also under a saved plan", async (t) => {
  const { folder, run, edit, byHand } = await applied(t);
  edit("tables/orders.yaml", [/$/, "scope: tags\ntags: { a: b }\n"]);
  byHand(({ orders }) =>
    orders.columns.push({ name: "one", type: "INT", comment: "theirs", tags: { x: "y" } }),
  );
  assert.match(await run("plan", 1), /extra_columns: ignore/);
  edit("tables/orders.yaml", [/$/, "extra_columns: ignore\n"]);
  await run("plan --out plan.json");
  byHand(({ orders }) => orders.columns.push({ name: "two", type: "INT" }));
  await run("apply --plan plan.json");
  assert.match(await run("pull"), /^Nothing to change/);

  edit("tables/orders.yaml", ["scope: tags", "dropped_columns: [two]"]);
  await run("apply");
  byHand(({ orders }) => orders.columns.push({ name: "two", type: "DATE" }));
  await run("plan --fail-on-changes");
  assert.deepEqual(folder.json("catalog.json").tables[0].columns.slice(3), [
    { name: "one", type: "INT", comment: "theirs", tags: { x: "y" } },
    { name: "two", type: "DATE" },
  ]);
});

const UNMAPPED = ORDERS.replace(/properties:.*/s, "");
const AWKWARD = [
  "order date",
  "a,b",
  "x: y",
  "# n",
  "null",
  "no",
  "1.10",
  "it's",
  'q"',
  "{k}",
  "<<",
  "a.b",
  "*",
  CATALOG,
];

test("pull writes any name or text so that the file loads and plans empty", async (t) => {
  const { run, byHand } = await applied(t, {
    "tables/orders.yaml": `${ORDERS}grants: {}\n`,
    "tables/flow.json": {
      catalog: "prod",
      schema: "silver",
      name: "flow",
      columns: [{ name: "id", type: "int" }],
      grants: {},
      properties: { "delta.columnMapping.mode": "name" },
    },
  });
  byHand((tables) => {
    for (const table of Object.values(tables)) {
      table.columns.push(...AWKWARD.map((name) => ({ name, type: "INT", comment: name })));
      table.columns.push({ name: "nested", type: "STRUCT<`order date`: DATE, `x: y`: INT>" });
      table.tags = Object.fromEntries(AWKWARD.map((text) => [text, text]));
      table.access_control = { grants: Object.fromEntries(AWKWARD.map((name) => [name, ["SELECT"]])) };
    }
  });
  await run("pull");
  await run("plan --fail-on-changes");
});

test("pull declares column mapping with a name that needs it, and not otherwise", async (t) => {
  const columns = {
    spaced: { name: "order date", type: "DATE" },
    nested: { name: "line", type: "STRUCT<`order date`: DATE>" },
    plain: { name: "day", type: "DATE" },
  };
  const file = (name) => `tables/${name}.yaml`;
  const names = Object.keys(columns);
  const { folder, run, byHand } = await applied(
    t,
    Object.fromEntries(names.map((name) => [file(name), UNMAPPED.replace("name: orders", `name: ${name}`)])),
  );
  byHand((tables) => {
    for (const name of names) {
      tables[name].columns.push(columns[name]);
      tables[name].properties = { ...tables[name].properties, "delta.columnMapping.mode": "name" };
    }
  });
  await run("pull");
  await run("plan --fail-on-changes");
  assert.deepEqual(
    names.filter((name) => folder.read(file(name)).includes("delta.columnMapping.mode: name")),
    ["spaced", "nested"],
  );
});

test("pull leaves out what would keep a file from loading", async (t) => {
  const before = `${UNMAPPED}properties: &shared { team: crm }\nx-shared: *shared\n`;
  const { folder, run, byHand } = await applied(t, { "tables/orders.yaml": before });
  byHand(({ orders }) => {
    orders.columns.push({ name: "order date", type: "DATE" });
    orders.properties["delta.columnMapping.mode"] = "name";
  });
  assert.match(await run("pull", 1), /add the column order date.*would be invalid.*column mapping/);
  assert.equal(folder.read("tables/orders.yaml"), before);
});

test("revert leaves out what would keep a file from loading", async (t) => {
  const { folder, run, byHand, release } = await applied(t);
  byHand(({ orders }) => Object.assign(orders, { tags: { "a.b": "old" } }));
  await release();
  assert.match(await run("revert --plan plan.json", 1), /set tags\.a\.b to "old".*would be invalid/);
  assert.equal(folder.read("tables/orders.yaml"), ORDERS);
});

test("pull keeps the comments of a block of text, of a list on several lines and of what it removes", async (t) => {
  const text = (comment, key, fax) =>
    ORDERS.replace(/comment: .*/, comment)
      .replace("[id]", key)
      .replace("  - name: fax\n    type: string", fax);
  const { folder, run, byHand } = await applied(t, {
    "tables/orders.yaml": text(
      "comment: >-  # why\n  All orders",
      "[\n  id  # ours\n]",
      "  - { name: fax, type: string }  # old",
    ),
  });
  byHand(({ orders }) => {
    orders.comment = "Some";
    orders.columns.pop();
    orders.columns[1].nullable = false;
    orders.primary_key.columns.push("amount");
  });
  await run("pull");
  assert.equal(
    folder.read("tables/orders.yaml"),
    text("comment: Some  # why", "[\n  id,  # ours\n  amount\n]", "  # old").replace(
      "(12,2)",
      "(12,2), nullable: false",
    ),
  );
  await run("plan --fail-on-changes");
});

test("no command replaces a read-only file", async (t) => {
  const file = "tables/orders.yaml";
  const { folder, run, edit, byHand, release } = await applied(t, {
    [file]: ORDERS,
    "tables/other.yaml": ORDERS.replace("name: orders", "name: other"),
  });
  const before = edit(file, ["name: amount,", "name: total, renamed_from: amount,"]).read(file);
  await release();
  chmodSync(folder.path(file), 0o444);
  byHand(({ orders, other }) => {
    orders.comment = other.comment = "New";
  });
  for (const command of ["pull", "record", "revert --plan plan.json", "import --out tables --force"]) {
    assert.match(await run(command, 1), /orders\.yaml.*is read-only/);
    assert.equal(folder.read(file), before);
  }
  assert.match(folder.read("tables/other.yaml"), /'New'/);
});

test("pull writes through a symbolic link, and keeps the file's mode", async (t) => {
  const { folder, run, byHand } = await applied(t);
  const [link, real] = [folder.path("tables/orders.yaml"), folder.path("orders.yaml")];
  renameSync(link, real);
  symlinkSync(real, link);
  chmodSync(real, 0o664);
  byHand(hotFix);
  await run("pull");
  assert.match(folder.read("orders.yaml"), /Gross/);
  assert.deepEqual([lstatSync(link).isSymbolicLink(), lstatSync(real).mode & 0o777], [true, 0o664]);
});
