import assert from "node:assert/strict";
import { test } from "node:test";
import { databricks } from "delta-engine";
import { addTables, diagnostic, failureTypes, ID, requestsOf, setUp, table } from "./fixtures.mjs";

const KEY = { ...ID, nullable: false };
const byName = (snapshot) => Object.fromEntries(snapshot.tables.map((each) => [each.name, each]));

for (const [type, location] of [["MANAGED_SHALLOW_CLONE"], ["EXTERNAL_SHALLOW_CLONE", "s3://lake/orders"]]) {
  test(`a table of the type ${type} is managed like any other`, async (t) => {
    const { warehouse, engine, apply, assertInSync } = await setUp(t);
    Object.assign(warehouse.catalog.table("dev.silver.orders"), {
      type,
      location: location ?? "s3://managed",
    });
    const tables = [table("orders", { comment: "A clone", location })];
    assert.deepEqual((await apply(tables)).tables[0].state, "applied");
    await assertInSync(tables);
    const [found] = (await engine.snapshot({ schemas: ["dev.silver"] })).tables;
    assert.deepEqual([found.type, found.location], [type, location]);
  });
}

test("a plan reads one statement a table, none for an absent one, and at most eight a schema", async (t) => {
  const { warehouse, plan } = await setUp(t);
  warehouse.sql(
    "CREATE TABLE dev.silver.parent (id BIGINT, PRIMARY KEY (id))",
    "CREATE TABLE dev.silver.child (id BIGINT, FOREIGN KEY (id) REFERENCES dev.silver.parent)",
  );
  const present = [
    table("orders"),
    ...addTables(warehouse, 19),
    table("parent", { columns: [KEY], primary_key: ["id"] }),
    table("child", { foreign_keys: [{ columns: ["id"], references: "dev.silver.parent" }] }),
  ];
  const progress = [];
  const report = await plan([...present, table("absent")], { onProgress: (step) => progress.push(step) });
  assert.deepEqual(report.toJSON().counts, { changed: 1, unchanged: 22, deferred: 0, failed: 0 });
  const [shared, own] = [true, false].map((is) =>
    warehouse.statements.filter((sql) => /^SELECT/.test(sql) === is),
  );
  assert.equal(own.length, present.length);
  assert.ok(shared.length <= 8, shared.join("\n"));
  assert.deepEqual(progress.at(-1), { phase: "read", done: 23, total: 23 });
});

for (const [concurrency, expected] of [
  [undefined, 10],
  [3, 3],
  [1, 1],
]) {
  test(`with concurrency ${concurrency}, ${expected} reads are in flight and no more`, async (t) => {
    const { warehouse, plan } = await setUp(t, { latency: 2, slots: 50 });
    // The first descriptions are held until the pool is full, so a pool that never fills hangs.
    let arrived = 0;
    let release;
    const full = new Promise((resolve) => {
      release = resolve;
    });
    const before = () => {
      if (++arrived === expected) release();
      return full;
    };
    warehouse.inject({ match: /^DESCRIBE/, times: expected, before });
    assert.equal((await plan(addTables(warehouse, 30), { concurrency })).hasFailures, false);
    assert.equal(warehouse.peak, expected);
  });
}

test("a table is absent only from a schema that exists", async (t) => {
  const { warehouse, plan } = await setUp(t, { schemas: ["dev.silver", "dev.empty"] });
  const tables = [
    table("a"),
    table("b", { schema: "empty" }),
    table("c", { schema: "no" }),
    table("d", { catalog: "no" }),
  ];
  for (const listing of ["works", "fails"]) {
    if (listing === "fails")
      warehouse.inject({ match: /\.tables /, times: 9, fail: "[SOME_ERROR] No listing." });
    const report = await plan([...tables, table("orders")]);
    assert.deepEqual(failureTypes(report), { c: "SCHEMA_NOT_FOUND", d: "CATALOG_NOT_FOUND" }, listing);
    assert.deepEqual(Object.keys(report.plannedSqlStatements).sort(), ["dev.empty.b", "dev.silver.a"]);
  }
});

test("a table that information_schema hides is unreadable, not absent, and the others go on", async (t) => {
  const { warehouse, plan } = await setUp(t);
  const others = addTables(warehouse, 2);
  warehouse.catalog.hidden.add("dev.silver.orders");
  assert.deepEqual(failureTypes(await plan([table("orders"), ...others])), {
    orders: "INSUFFICIENT_PERMISSIONS",
  });
});

test("a table that is listed and then not found is not absent", async (t) => {
  const { warehouse, plan } = await setUp(t);
  warehouse.inject({ match: /^DESCRIBE/, fail: "[TABLE_OR_VIEW_NOT_FOUND] No such table." });
  assert.deepEqual(failureTypes(await plan([table("orders")])), { orders: "TABLE_OR_VIEW_NOT_FOUND" });
});

test("the error class is found wherever the message has it", async (t) => {
  const { warehouse, plan } = await setUp(t);
  for (const [message, type] of [
    ["[QUOTA_EXCEEDED.UC_RESOURCE] Too many.", "QUOTA_EXCEEDED.UC_RESOURCE"],
    ["org.example.SqlException: [INSUFFICIENT_PERMISSIONS] No.", "INSUFFICIENT_PERMISSIONS"],
    ["[RequestId=1 ErrorClass=INVALID_STATE] No.", "INVALID_STATE"],
    ["Oh. [DLT ERROR CODE: SOME_CLASS] No.", "SOME_CLASS"],
    ["PERMISSION_DENIED: User lacks SELECT.", "PERMISSION_DENIED"],
    ["Something else.", "BAD_REQUEST"],
  ]) {
    warehouse.inject({ match: /^DESCRIBE/, fail: message });
    const report = await plan([table("orders")]);
    assert.deepEqual([failureTypes(report), diagnostic(report)], [{ orders: type }, message]);
  }
});

test("tags are read whole: without a value, with awkward text, and across chunks", async (t) => {
  const { warehouse, engine } = await setUp(t, { chunkRows: 1, schemas: ["dev.silver", "dev.it's`"] });
  warehouse.sql(
    "CREATE TABLE dev.`it's```.t (`Order Id` BIGINT, b INT)",
    "ALTER TABLE dev.`it's```.t SET TAGS ('reviewed', 'z' = 'it\\'s 🙂', '__proto__' = 'x')",
    "ALTER TABLE dev.`it's```.t ALTER COLUMN `order id` SET TAGS ('pii' = '', 'class.email')",
  );
  const [read] = (await engine.snapshot({ tables: ["dev.it's`.t"] })).tables;
  assert.deepEqual(Object.entries(read.tags), [
    ["__proto__", "x"],
    ["reviewed", ""],
    ["z", "it's 🙂"],
  ]);
  assert.deepEqual(read.columns[0].tags, { "class.email": "", pii: "" });
  assert.deepEqual(read.columns[1].tags ?? {}, {});
  assert.equal(requestsOf(warehouse, "chunk").length, 3);
});

test("result columns are found by name", async (t) => {
  const { warehouse, assertInSync } = await setUp(t);
  warehouse.sql("ALTER TABLE dev.silver.orders SET TAGS ('a' = 'b')");
  const rewrite = ({ manifest, result }) => {
    const names = manifest.schema.columns.map(({ name }) => name.toUpperCase()).reverse();
    manifest.schema.columns = names.map((name, position) => ({ name, position }));
    result.data_array = result.data_array?.map((row) => row.toReversed());
  };
  warehouse.inject({ times: Infinity, rewrite });
  await assertInSync([table("orders", { tags: { a: "b" } })]);
});

async function setUpKeys(t) {
  const context = await setUp(t, { schemas: ["dev.silver", "dev.gold", "ref.data"] });
  context.warehouse.sql(
    "CREATE TABLE ref.data.lands (code STRING, PRIMARY KEY (code))",
    "CREATE TABLE dev.gold.shops (a INT, B INT, u INT, CONSTRAINT pk PRIMARY KEY (B, a) RELY, CONSTRAINT uq UNIQUE (u))",
    `CREATE TABLE dev.silver.sales (x INT, y INT, land STRING, CONSTRAINT pk PRIMARY KEY (x),
       CONSTRAINT shop FOREIGN KEY (x, y) REFERENCES dev.gold.shops (a, B) RELY,
       CONSTRAINT other FOREIGN KEY (y) REFERENCES dev.gold.shops (u),
       CONSTRAINT land FOREIGN KEY (land) REFERENCES ref.data.lands (code))`,
  );
  const read = async (name) => (await context.engine.snapshot({ tables: [name] })).tables[0];
  return { ...context, read };
}

const LAND = { name: "land", columns: ["land"], references: "ref.data.lands", referenced_columns: ["code"] };

test("keys read back whole across schemas and catalogs", async (t) => {
  const { warehouse, read } = await setUpKeys(t);
  warehouse.inject({
    match: /^DESCRIBE/,
    times: Infinity,
    rewrite: ({ result }) => {
      result.data_array = [
        [JSON.stringify({ ...JSON.parse(result.data_array[0][0]), table_constraints: undefined })],
      ];
    },
  });
  assert.deepEqual((await read("dev.silver.sales")).foreign_keys, [
    LAND,
    { name: "other", columns: ["y"], references: "dev.gold.shops", referenced_columns: ["u"] },
    {
      name: "shop",
      columns: ["x", "y"],
      references: "dev.gold.shops",
      referenced_columns: ["a", "B"],
      rely: true,
    },
  ]);
  const shops = await read("dev.gold.shops");
  assert.deepEqual([shops.primary_key, shops.primary_key_rely], [{ name: "pk", columns: ["B", "a"] }, true]);
  assert.deepEqual(shops.referenced_by, [{ name: "shop", table: "dev.silver.sales" }]);
});

test("a key to a hidden parent is taken from the description", async (t) => {
  const { warehouse, read } = await setUpKeys(t);
  warehouse.catalog.hidden.add("ref.data.lands");
  assert.deepEqual((await read("dev.silver.sales")).foreign_keys[0], LAND);
});

test("keys to parents in other schemas converge", async (t) => {
  const { apply, assertInSync } = await setUpKeys(t);
  const foreign_keys = [
    { columns: ["a", "b"], references: "dev.gold.shops", referenced_columns: ["a", "B"], rely: true },
  ];
  const tables = [table("new", { columns: ["a", "b"].map((name) => ({ name, type: "int" })), foreign_keys })];
  assert.deepEqual(failureTypes(await apply(tables)), {});
  await assertInSync(tables);
});

for (const view of [
  "table_tags",
  "column_tags",
  "table_constraints",
  "key_column_usage",
  "referential_constraints",
]) {
  test(`a failed or truncated read of ${view} fails the tables that it concerns`, async (t) => {
    const { warehouse, engine } = await setUpKeys(t);
    const match = new RegExp(`${view} WHERE \\w+ = 'silver'`);
    const truncated = ({ manifest }) => Object.assign(manifest, { truncated: true });
    const concerned = /tags|table_constraints/.test(view) ? ["orders", "sales"] : ["sales"];
    for (const [fault, type] of [
      [{ fail: "[INSUFFICIENT_PERMISSIONS] No." }, "INSUFFICIENT_PERMISSIONS"],
      [{ rewrite: truncated }, "RESULT_TRUNCATED"],
    ]) {
      warehouse.reset();
      warehouse.inject({ match, times: Infinity, ...fault });
      const tables = ["dev.silver.orders", "dev.silver.sales", "dev.silver.absent", "ref.data.lands"];
      const { errors } = await engine.snapshot({ tables });
      assert.deepEqual(
        errors.map((error) => [error.table, error.exception_type]),
        concerned.map((name) => [`dev.silver.${name}`, type]),
      );
      assert.match(errors[0].message, new RegExp(view));
    }
  });
}

test("RELY and SHOW CREATE TABLE are read only where a declaration needs them", async (t) => {
  const { warehouse, assertInSync } = await setUp(t);
  warehouse.sql(
    "CREATE TABLE dev.silver.counted (id BIGINT GENERATED ALWAYS AS IDENTITY)",
    "ALTER TABLE dev.silver.counted ALTER COLUMN id SET TAGS ('a' = 'b')",
    "CREATE TABLE dev.silver.relied (id BIGINT, PRIMARY KEY (id) RELY)",
    "CREATE TABLE dev.silver.keyed (id BIGINT, PRIMARY KEY (id))",
  );
  await assertInSync([
    table("orders"),
    table("counted", { columns: [{ ...ID, identity: { always: true }, tags: { a: "b" } }] }),
    table("relied", { columns: [KEY], primary_key: ["id"], primary_key_rely: true }),
    table("keyed", { columns: [KEY], primary_key: ["id"] }),
  ]);
  assert.deepEqual(
    warehouse.statements.filter((sql) => sql.startsWith("SHOW")),
    ["SHOW CREATE TABLE `dev`.`silver`.`counted`"],
  );
  assert.deepEqual(
    requestsOf(warehouse, "table").map(({ url }) => url.split("/").at(-1)),
    ["dev.silver.relied"],
  );
});

test("without the tables API a read goes on, and says what it may have missed", async (t) => {
  const { warehouse, engine } = await setUpKeys(t);
  warehouse.inject({ on: "table", times: Infinity, http: 404 });
  const notices = [];
  const snapshot = await engine.snapshot({ schemas: ["dev.*"] }, { onNotice: (text) => notices.push(text) });
  assert.deepEqual(Object.keys(byName(snapshot)), ["shops", "orders", "sales"]);
  assert.match(notices.join(), /RELY/);
});

test("a whole catalog is read in order, with its views listed and without pipelines' own tables", async (t) => {
  const { warehouse, engine } = await setUp(t, { schemas: ["dev.silver", "dev.empty"] });
  warehouse.sql(
    "CREATE VIEW dev.silver.recent (id BIGINT)",
    "CREATE MATERIALIZED VIEW dev.silver.totals (id BIGINT)",
    "CREATE STREAMING TABLE dev.silver.clicks (id BIGINT)",
    "CREATE TABLE dev.silver.__materialization_mat_1_totals_1 (id BIGINT)",
    "CREATE TABLE dev.silver.event_log_0a1b2c3d_0000_1111_2222_333344445555 (id BIGINT)",
    "CREATE TABLE dev.silver.event_log_archive (id BIGINT)",
  );
  const snapshot = await engine.snapshot({ schemas: ["dev.*"] });
  assert.deepEqual(snapshot.covers, ["dev.empty.*", "dev.silver.*"]);
  assert.match(snapshot.taken_at, /^\d{4}-.*Z$/);
  assert.deepEqual(
    snapshot.tables.map(({ name, type }) => `${name} ${type}`),
    [
      "clicks STREAMING_TABLE",
      "event_log_archive MANAGED",
      "orders MANAGED",
      "recent VIEW",
      "totals MATERIALIZED_VIEW",
    ],
  );
  assert.equal(requestsOf(warehouse, "submit", /^DESCRIBE/).length, 3);
});

test("a schema that cannot be listed is an error, never an empty snapshot", async (t) => {
  const { warehouse, engine, plan } = await setUp(t);
  await assert.rejects(engine.snapshot({ schemas: ["dev.typo"] }), /schema dev\.typo does not exist/);
  await assert.rejects(engine.snapshot({ schemas: ["typo.silver"] }), /catalog typo does not exist/);
  await assert.rejects(engine.snapshot({ schemas: ["typo.*"] }), /catalog typo does not exist/);
  assert.deepEqual(failureTypes(await plan([table("a", { schema: "typo" })], { unmanaged: true })), {
    a: "SCHEMA_NOT_FOUND",
  });
  warehouse.inject({ match: /\.tables /, fail: "[SOME_ERROR] No listing." });
  await assert.rejects(engine.snapshot({ schemas: ["dev.silver"] }), /No listing/);
});

const NO_DETAILS = () => ({ expressions: [], rely: [] });
const readOf = (warehouse, tables, more) =>
  databricks(warehouse.options).read({ tables, schemas: [], details: NO_DETAILS, ...more }, {});

test("a snapshot names the keys of the other tables in its schemas", async (t) => {
  const { warehouse } = await setUpKeys(t);
  const keysOf = async (...tables) => (await readOf(warehouse, tables)).other_keys;
  const sales = ["land", "other", "pk", "shop"].map((name) => ({ name, table: "dev.silver.sales" }));
  assert.deepEqual(await keysOf("dev.silver.absent"), sales);
  assert.equal(await keysOf("dev.silver.absent", "dev.silver.sales"), undefined);
  warehouse.inject({ match: /^DESCRIBE/, fail: "[INSUFFICIENT_PERMISSIONS] No." });
  assert.deepEqual(await keysOf("dev.silver.sales"), sales);
});

test("a table says which of the facts that it may have were not read", async (t) => {
  const { warehouse } = await setUp(t);
  warehouse.sql(
    `CREATE TABLE dev.silver.rich (id BIGINT GENERATED ALWAYS AS IDENTITY, PRIMARY KEY (id))
     TBLPROPERTIES ('delta.feature.checkConstraints' = 'supported')`,
  );
  const tables = ["dev.silver.orders", "dev.silver.rich"];
  const unread = async (details) =>
    (await readOf(warehouse, tables, { details })).tables.map((each) => each.unread);
  const all = () => ({ expressions: tables, rely: tables, properties: tables });
  assert.deepEqual(await unread(NO_DETAILS), [undefined, ["rely", "expressions", "checks"]]);
  assert.deepEqual(await unread(all), [undefined, undefined]);
  warehouse.inject({ on: "table", http: 403 });
  assert.deepEqual(await unread(all), [undefined, ["rely"]]);
});

test("a recheck finds the same tables, and fetches no row about the rest of the schema", async (t) => {
  const { warehouse } = await setUpKeys(t);
  warehouse.sql(
    "CREATE TABLE dev.silver.bystander (id INT, CONSTRAINT bystander_pk PRIMARY KEY (id))",
    "ALTER TABLE dev.silver.bystander SET TAGS ('a' = 'b')",
    "ALTER TABLE dev.silver.sales ALTER COLUMN x SET TAGS ('a' = 'b')",
  );
  const tables = ["dev.silver.sales", "dev.gold.shops", "dev.silver.absent", "dev.typo.absent"];
  const { other_keys, taken_at, ...whole } = await readOf(warehouse, tables);
  const answers = [];
  warehouse.inject({ times: Infinity, rewrite: (answer) => answers.push(answer) });
  const again = await readOf(warehouse, tables, { recheck: true });
  assert.deepEqual(again, { ...whole, taken_at: again.taken_at });
  assert.doesNotMatch(JSON.stringify(answers), /bystander/);
});

test("a described key is found whatever the keys beside it are called", async (t) => {
  const { warehouse, read } = await setUpKeys(t);
  warehouse.sql(
    "CREATE TABLE dev.silver.odd (`a)` STRING, b INT, CONSTRAINT `x(land,y` PRIMARY KEY (b)," +
      " CONSTRAINT land2 FOREIGN KEY (`a)`) REFERENCES ref.data.lands (code), CONSTRAINT `it's (land2,` UNIQUE (b))",
  );
  warehouse.catalog.hidden.add("ref.data.lands");
  assert.deepEqual((await read("dev.silver.odd")).foreign_keys, [
    { ...LAND, name: "land2", columns: ["a)"] },
  ]);
});

test("one slow description holds up no other table's requests", async (t) => {
  const { warehouse, engine } = await setUpKeys(t);
  const released = new Promise((resolve) => {
    warehouse.inject({ match: /`ref`.*key_column_usage/, before: resolve });
  });
  warehouse.inject({ match: /^DESCRIBE.*orders/, before: () => released });
  assert.equal((await engine.snapshot({ schemas: ["dev.silver"] })).tables.length, 2);
});
