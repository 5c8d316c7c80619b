// What every team starts with. `has` lists the optional parts, so that shrinking can take each away.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the product's variables
export const PARTS = [
  "keys",
  "grants",
  "owners",
  "mask",
  "filter",
  "templates",
  "open schema",
  "yaml",
  "policies",
];
export const READERS = ["analysts", "support", "guests", "crm"];

export const silver = (name) => `\${catalog}.\${silver}.${name}`;
export const PROPERTIES = { "delta.columnMapping.mode": "name", "delta.enableTypeWidening": "true" };
export const BODIES = {
  is_staff: ["is_account_group_member('support')", "NOT is_account_group_member('guests')"],
  hide: [
    `CASE WHEN ${silver("is_staff")}() THEN v ELSE '***' END`,
    "CASE WHEN is_account_group_member('analysts') THEN v ELSE '###' END",
    "v",
  ],
  in_north: ["v = 'north'", "v <> 'south'"],
};

/** Nobody declares this view. It is made by hand wherever it can be. */
export const UNDECLARED = {
  schema: "${silver}",
  name: "legacy",
  query: `SELECT id, ssn FROM ${silver("people")}`,
};
/** Nor these, where the files say nothing of the table's grants. */
export const UNDECLARED_GRANTS = [`GRANT SELECT ON TABLE ${silver("trips")} TO \`guests\``];

/** Someone else governs these. They spare the identity that applies in `dev` only. */
export function policiesFor(target) {
  const who = `TO \`account users\` EXCEPT support${target === "dev" ? ", platform" : ""} FOR TABLES`;
  return [
    `CREATE POLICY secrets ON CATALOG \${catalog} COLUMN MASK ${silver("hide")} ${who} MATCH COLUMNS has_tag('secret') AS c ON COLUMN c`,
    `CREATE POLICY regions ON SCHEMA \${catalog}.\${silver} ROW FILTER ${silver("in_north")} ${who} MATCH COLUMNS has_tag('geo') AS c USING COLUMNS (c)`,
  ];
}

/** Text such as `ssn-1` is in one cell only, so whoever reads it anywhere has read that cell. */
export const SECRET = /\b[a-z]+-\d\b/gi;
export const FOUNDING_ROWS = 3;
export const ROWS = [
  `INSERT INTO ${silver("hubs")} (id, title, fax, docks) VALUES (1, 'hub-1', 'fax-1', 4), (2, 'hub-2', NULL, 12), (3, 'hub-3', 'fax-3', 7)`,
  `INSERT INTO ${silver("trips")} (id, hub_id, fare, kg, code, given, family, stop) VALUES
    (1, 1, 19.99, 5, '12', 'given-1', 'family-1', named_struct('town', 'town-1', 'telex', 'telex-1')),
    (2, 1, 1.50, NULL, '7', 'given-2', NULL, named_struct('town', 'town-2', 'telex', 'telex-2')),
    (3, 2, 4.00, 250, '300', 'given-3', 'family-3', NULL)`,
  `INSERT INTO ${silver("people")} (id, region, phone, ssn) VALUES (1, 'north', 'phone-1', 'ssn-1'), (2, 'south', 'phone-2', 'ssn-2'), (3, 'east', 'phone-3', 'ssn-3')`,
];

const column = (name, type = "string", more = {}) => ({ $id: name, name, type, ...more });
const inSilver = (name, more) => ({ $id: name, schema: "${silver}", name, ...more });
const sqlFunction = (name, returns, ...parameters) =>
  inSilver(name, {
    parameters: parameters.map((name) => ({ name, type: "string" })),
    returns,
    body: BODIES[name][0],
  });

export function foundingFiles(has) {
  const part = (name, keys) => (has.includes(name) ? keys : {});
  const id = column("id", "int", { nullable: false });
  const table = (name, columns, ...parts) =>
    inSilver(name, Object.assign({ properties: PROPERTIES, columns: [id, ...columns] }, ...parts));
  const everyone = Object.fromEntries(READERS.map((reader) => [reader, ["USE SCHEMA"]]));
  const files = {
    catalogs: [],
    volumes: [],
    materialized_views: [],
    retired: [],
    templates: { audited: { columns: [column("loaded_by")], tags: { team: "data" } } },
    overrides: part("templates", {
      prod: { "*": { properties: { "delta.logRetentionDuration": "interval 60 days" } } },
    }),
    schemas: [
      { $id: "silver", name: "${silver}", grants: everyone },
      {
        $id: "gold",
        name: "${gold}",
        grants: { ...everyone, ...part("open schema", { guests: ["USE SCHEMA", "SELECT"] }) },
      },
    ],
    functions: [
      sqlFunction("is_staff", "boolean"),
      sqlFunction("hide", "string", "v"),
      sqlFunction("in_north", "boolean", "v"),
    ],
    tables: [
      table(
        "hubs",
        [column("title"), column("fax"), column("docks", "int")],
        part("keys", { primary_key: ["id"] }),
        part("grants", { grants: { analysts: ["SELECT"] } }),
        part("owners", { owner: "platform" }),
        part("templates", { use: ["audited"] }),
      ),
      table(
        "trips",
        [
          column("hub_id", "int"),
          column("fare", "decimal(8,2)"),
          column("kg", "int"),
          ...["code", "given", "family"].map((name) => column(name)),
          column("stop", "struct<town: string, telex: string>", {
            $fields: { town: "town", telex: "telex" },
          }),
        ],
        part("keys", {
          primary_key: ["id"],
          foreign_keys: [{ columns: ["hub_id"], references: silver("hubs") }],
        }),
      ),
      table(
        "people",
        [
          column("region"),
          column("phone", "string", part("mask", { mask: { function: silver("hide") } })),
          column("ssn", "string", part("policies", { tags: { secret: "yes" } })),
        ],
        part("grants", { grants: { analysts: ["SELECT"], support: ["SELECT"] } }),
        part("filter", { row_filter: { function: silver("in_north"), columns: ["region"] } }),
      ),
    ],
    views: [
      inSilver("loads", { query: `SELECT id, kg FROM ${silver("trips")}` }),
      inSilver("contacts", { query: `SELECT id, phone FROM ${silver("people")} WHERE id < 3` }),
      inSilver("directory", {
        schema: "${gold}",
        query: `SELECT * FROM ${silver("contacts")}`,
        ...part("grants", { grants: { crm: ["SELECT"] } }),
      }),
    ],
  };
  // The tables must not share their parts.
  return JSON.parse(JSON.stringify(files));
}
