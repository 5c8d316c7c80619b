import assert from "node:assert/strict";
import { test } from "node:test";
import { applyPatch } from "diff";
import { workspace } from "../support/cli.mjs";

const [CATALOG, SCHEMA] = ["$" + "{catalog}", "$" + "{schema}"];
const CONFIG = `declarations: tables
variables: { schema: silver }
targets:
  dev: { local: dev.json, variables: { catalog: dev } }
  prod: { local: prod.json, variables: { catalog: prod } }
`;
const FILE = "tables/orders.yaml";
const HEAD = `catalog: ${CATALOG}\nschema: ${SCHEMA}\nproperties: { delta.columnMapping.mode: name }\n`;
const orders = (columns, rest = "") =>
  `${HEAD}name: orders\ncolumns:\n${columns.map((column) => `  - { ${column} }\n`).join("")}${rest}`;
const ID = "name: id, type: int";

function project(t, files) {
  const folder = workspace(t, { "delta-engine.yaml": CONFIG, ...files });
  const run = async (command, expected = 0) => {
    const { code, stdout, stderr } = await folder.run(command);
    assert.equal(code, expected, `${command}\n${stdout}${stderr}`);
    return stdout + stderr;
  };
  const edit = (from, to) => folder.write({ [FILE]: folder.read(FILE).replace(from, () => to) });
  const columns = (target) =>
    folder
      .json(`${target}.json`)
      .tables[0].columns.map(({ name, type }) => `${name} ${type}`)
      .sort();
  return { folder, run, edit, columns };
}

test("record moves each kind of hint in its own words, keeps comments, and changes no plan", async (t) => {
  const old = orders([ID, "name: amount, type: decimal(12,2)", "name: fax, type: string"]);
  const { folder, run, edit } = project(t, { [FILE]: old });
  await run("apply -t dev");
  const changed = `${HEAD}name: sales
renamedFrom: ${CATALOG}.${SCHEMA}.orders
columns:
  - { ${ID}, nullable: false, tighten: true }  # the key
  - name: cents
    type: INT
    renamed_from: amount  # was in pounds
    convert: amount * 100
    comment: Gross
dropped_columns:
  - fax  # nobody has one
accept: { breaks-readers: [cents], access-granted: [bob] }
`;
  folder.write({ [FILE]: changed });
  const plan = await run("plan -t dev --format sql");
  assert.match(await run("record --dry-run"), /Would change 1 file/);
  assert.equal(folder.read(FILE), changed);
  await run("record");
  const recorded = `${HEAD}name: sales
columns:
  - { ${ID}, nullable: false }  # the key
  - name: cents
    type: INT
    comment: Gross
accept: { access-granted: [bob] }
history:
  # was in pounds
  # nobody has one
  - renamed_from: "${CATALOG}.${SCHEMA}.orders"
    columns:
      - { name: id, type: int, nullable: false, tighten: true }
      - { name: cents, type: INT, renamed_from: amount, convert: amount * 100 }
    dropped_columns: [fax]
    accept: { breaks-readers: [cents] }
`;
  assert.equal(folder.read(FILE), recorded);
  assert.equal(await run("plan -t dev --format sql"), plan);
  assert.match(await run("record"), /^Nothing to change/);

  edit("comment: Gross", "comment: Gross\n    rewrite: cents + 1");
  await run("record");
  assert.equal(
    folder.read(FILE),
    `${recorded}  - columns: [{ name: cents, type: INT, rewrite: cents + 1 }]\n`,
  );
});

test("the diff of hundreds of edits to one file has just the lines that change", async (t) => {
  const tables = Array.from({ length: 250 }, (_, at) =>
    orders([ID], "dropped_columns: [fax]\n").replace("orders", `t${at}`),
  );
  const { folder, run } = project(t, { [FILE]: tables.join("---\n") });
  const before = folder.read(FILE);
  const [diff] = (await run("record")).split("\n\n");
  assert.equal(applyPatch(before, diff), folder.read(FILE));
  assert.deepEqual(diff.match(/^-\w.*/gm), Array(250).fill("-dropped_columns: [fax]"));
});

test("record edits JSON, prints the edit for a module, and leaves a template's hints", async (t) => {
  const table = (name, more) => ({
    catalog: "dev",
    schema: "s",
    name,
    columns: [{ name: "b", type: "int", renamed_from: "a" }],
    properties: { "delta.columnMapping.mode": "name" },
    ...more,
  });
  const { folder, run } = project(t, {
    "delta-engine.yaml": `${CONFIG}templates:\n  audited:\n    columns: [{ name: at, type: int, backfill: "0" }]\n`,
    "tables/a.json": table("a", { use: ["audited"], accept: { "data-loss": ["x"] } }),
    "tables/b.mjs": `export default ${JSON.stringify(table("b"))};`,
  });
  const said = await run("record", 1);
  assert.match(said, /dev\.s\.a: The hints of 'at' stay, as a template/);
  assert.match(said, /b\.mjs:1: dev\.s\.b: add an entry to history: \{"columns":.*"renamed_from":"a".*code/);
  assert.deepEqual(
    folder.json("tables/a.json"),
    table("a", {
      use: ["audited"],
      columns: [{ name: "b", type: "int" }],
      history: [{ columns: table().columns, dropped_columns: ["x"] }],
    }),
  );
  await run("record --select a");
});

test("record refuses to choose an order, and --column chooses it", async (t) => {
  const both = orders([
    "name: price, type: int, rewrite: price * 100",
    "name: vat, type: int, backfill: price / 5",
  ]);
  const { folder, run } = project(t, { [FILE]: both });
  assert.match(await run("record", 1), /depend on whether backfill on vat .* record --column/);
  assert.match(await run("record --column vta", 1), /--column: No selected table declares or drops 'vta'/);
  assert.equal(folder.read(FILE), both);
  await run("record --column vat");
  await run("record");
  assert.match(
    folder.read(FILE),
    /history:\n {2}- columns: \[\{ name: vat.*\n {2}- columns: \[\{ name: price/,
  );
  folder.write({ [FILE]: both });
  await run("record --column vat --column price");
  assert.match(folder.read(FILE), /history:\n {2}- columns:\n.*price.*\n.*vat.*\n$/);
});

test("record does not part a drop from a fill that reads the column", async (t) => {
  const { run } = project(t, {
    [FILE]: orders(["name: b, type: int, backfill: a"], "dropped_columns: [a]\n"),
  });
  assert.match(await run("record --column a", 1), /cannot be recorded without backfill on b/);
});

test("record lets a name be declared again, and says what that means", async (t) => {
  const { run } = project(t, { [FILE]: orders([ID, "name: fax, type: int"], "dropped_columns: [fax]\n") });
  assert.match(await run("lint -t dev", 1), /delta-engine record/);
  assert.match(await run("record"), /'fax' is declared again/);
  await run("apply -t dev");
});

test("stamp shows its notes, needs a yes, and lets a diverged table plan again", async (t) => {
  const { folder, run, edit } = project(t, {
    [FILE]: orders([ID, "name: price, type: int"]),
    "tables/other.yaml": orders([ID]).replace("orders", "other"),
  });
  await run("apply -t dev");
  assert.match(await run("stamp orders -t dev"), /^Nothing to note/m);
  edit("price, type: int", "price, type: int, rewrite: price * 100");
  await run("apply -t dev");
  edit("* 100", "* 10");
  assert.match(await run("plan -t dev", 1), /delta-engine stamp/);
  assert.match(await run("stamp o* -t dev --yes", 1), /one table at a time/);
  assert.match(await run("stamp nope -t dev --yes", 1), /No declared table/);
  assert.match(await run("stamp orders -t prod --yes", 1), /NothingToStamp/);

  edit(/$/, "comment: Not yet\n");
  const before = folder.read("dev.json");
  assert.match(await run("stamp orders -t dev", 1), /\+ .*price \* 10\n.*- .*price \* 100\n.*pass --yes/s);
  assert.equal(folder.read("dev.json"), before);
  assert.match(await run("stamp orders -t dev --yes"), /^Noted/m);
  assert.doesNotMatch(folder.read("dev.json"), /Not yet/);
  assert.match(await run("stamp orders -t dev"), /^Nothing to note/m);
  edit("comment: Not yet\n", "");
  await run("plan -t dev --fail-on-changes");
});

test("pull keeps history and spent hints, and waits for a hint that others may have had", async (t) => {
  const { folder, run, edit } = project(t, {
    [FILE]: orders([ID, "name: a, type: int", "name: fax, type: int"]),
  });
  await run("apply -t dev");
  await run("apply -t prod");
  folder.write({ [FILE]: orders([ID, "name: b, type: int, renamed_from: a", "name: fax, type: int"]) });
  await run("record");
  assert.match(await run("pull -t prod", 1), /has not had renamed_from on b/);
  edit("  - { name: fax, type: int }\n", "dropped_columns: [fax]\n");
  edit(ID, `${ID}, rewrite: id + 1`);
  await run("apply -t dev");
  const text = folder.read(FILE);
  assert.match(await run("pull -t prod", 1), /has not had/);
  const catalog = folder.json("dev.json");
  catalog.tables[0].columns[0].comment = "Key";
  folder.write({ "dev.json": catalog });
  await run("pull -t dev");
  assert.equal(folder.read(FILE), text.replace("id + 1", "id + 1, comment: Key"));
});

for (const when of ["never", "before the plan", "after the plan"]) {
  test(`an undo applies where the change ran and where it did not, recorded ${when}`, async (t) => {
    const old = ["name: a, type: int", "name: qty, type: string", "name: s, type: struct<x:int>"];
    const { folder, run, columns } = project(t, {
      [FILE]: orders([ID, ...old, "name: first, type: string", "name: last, type: string"]),
    });
    await run("apply -t dev");
    await run("apply -t prod");
    const before = columns("dev");
    const changed = [
      "name: b, type: int, renamed_from: a",
      "name: qty, type: int, convert: qty",
      "name: s, type: struct<y:int>, renamed_fields: { y: x }",
      "name: full, type: string, nullable: false, tags: { pii: name }, backfill: first || last",
      "name: channel, type: int, backfill: 1 + 1",
    ];
    folder.write({ [FILE]: orders([ID, ...changed], "dropped_columns: [first, last]\n") });
    if (when === "before the plan") await run("record");
    await run("plan -t dev --out plan.json");
    await run("apply -t dev --plan plan.json");
    if (when === "after the plan") await run("record");
    assert.match(await run("revert --plan plan.json"), /'full' stays/);
    assert.match(folder.read(FILE), /name: full, type: string, tags: \{ pii: name \} \}/);
    assert.match(await run("revert --plan plan.json"), /^Nothing to change/m);
    for (const target of ["dev", "prod"]) {
      await run(`apply -t ${target}`);
      assert.deepEqual(columns(target), [...before, "full STRING"].sort());
      await run(`plan -t ${target} --fail-on-changes`);
    }
  });
}

test("import writes the history that a table's notes tell of, so that it plans empty", async (t) => {
  const { folder, run } = project(t, { [FILE]: orders([ID, "name: a, type: int"]) });
  await run("apply -t dev");
  folder.write({ [FILE]: orders([ID, "name: b, type: int, backfill: a + 1"], "dropped_columns: [a]\n") });
  await run("apply -t dev");
  folder.write({ [FILE]: orders([ID]).replace("orders", "other") });
  await run("import -t dev --schema dev.silver --out again");
  await run("plan again -t dev --fail-on-changes");
});
