// Plans for the page to show: a few tables, or a warehouse of 300 with one dangerous change in it.
import { createEngine, memoryCatalog } from "delta-engine";

const MAPPING = { "delta.columnMapping.mode": "name" };

export function table(fullName, columns, rest = {}) {
  const [catalog, schema, name] = fullName.split(".");
  return {
    catalog,
    schema,
    name,
    columns: [
      { name: "id", type: "bigint", nullable: false },
      ...Object.entries(columns).map(([column, type]) =>
        typeof type === "string" ? { name: column, type } : { name: column, ...type },
      ),
    ],
    primary_key: ["id"],
    properties: { ...MAPPING },
    ...rest,
  };
}

export const keys = (parents) => ({
  foreign_keys: Object.entries(parents).map(([column, references]) => ({ columns: [column], references })),
});

/** A copy of `tables`, with each edit made to the table of that short name. */
export function edited(tables, edits) {
  const copy = structuredClone(tables);
  for (const [name, edit] of Object.entries(edits)) {
    const found = copy.find((candidate) => candidate.name === name);
    edit(found, (column) => found.columns.find((candidate) => candidate.name === column));
  }
  return copy;
}

export function dropColumn(from, name) {
  from.columns = from.columns.filter((column) => column.name !== name);
}

export async function snapshotOf(tables) {
  const catalog = memoryCatalog();
  await (await createEngine(catalog)).sync(tables);
  return catalog.snapshot();
}

/** The saved plan that takes a catalog holding `observed` to `desired`. */
export async function savedPlan(observed, desired, options = {}) {
  const engine = await createEngine(memoryCatalog(await snapshotOf(observed)), { targetName: "prod" });
  return (await engine.plan(desired, options)).saved;
}

export const SHOP = [
  table("prod.sales.regions", { name: "string" }),
  table(
    "prod.sales.customers",
    {
      name: { type: "string", comment: "As on the invoice" },
      email: { type: "string", tags: { pii: "true" } },
      loyalty_points: "bigint",
      region_id: "bigint",
    },
    keys({ region_id: "prod.sales.regions" }),
  ),
  table(
    "prod.sales.orders",
    { customer_id: "bigint", placed_at: "timestamp", total: "decimal(12,2)" },
    keys({ customer_id: "prod.sales.customers" }),
  ),
  table(
    "prod.sales.order_lines",
    { order_id: "bigint", quantity: "int" },
    keys({ order_id: "prod.sales.orders" }),
  ),
  table(
    "prod.finance.invoices",
    { order_id: "bigint", due_on: "date" },
    keys({ order_id: "prod.sales.orders" }),
  ),
  table("prod.finance.payments", {
    amount: { type: "decimal(12,2)", comment: "Gross, in the payer's currency" },
    currency: "string",
    paid_at: "timestamp",
    card_last4: { type: "string", comment: "Last digits of the card" },
    payer:
      "struct<name: string, address: struct<street: string, city: string>, accounts: array<struct<iban: string>>>",
  }),
];

const AREAS = ["crm", "finance", "logistics", "marketing", "product", "support"];
const THINGS = ["account", "campaign", "contract", "shipment", "session", "supplier", "ticket"];
const KINDS = ["daily", "events", "history", "metrics", "notes", "scores", "summary"];

function routineTables() {
  const names = AREAS.flatMap((area) =>
    THINGS.flatMap((thing) => KINDS.map((kind) => `prod.${area}.${thing}_${kind}`)),
  );
  return names.map((name) =>
    table(
      name,
      { source: "string", status: "string", score: "int", updated_at: "timestamp" },
      { tags: { owner: name.split(".")[1] } },
    ),
  );
}

const DANGER = {
  payments(payments, column) {
    dropColumn(payments, "card_last4");
    payments.dropped_columns = ["card_last4"];
    payments.columns.push({ name: "provider", type: "string", comment: "Who processed the payment" });
    column("amount").comment = "Net of fees, in the payer's currency";
    column("payer").type = column("payer").type.replace("city: string", "city: string, post_code: string");
  },
};

const FAILURE = {
  customers(_, column) {
    column("loyalty_points").type = "int";
  },
  orders(orders) {
    orders.columns.push({ name: "channel", type: "string" });
  },
};

/** 300 tables. The change drops one column, among routine edits, milder hazards and earlier drift. */
export function estatePlan({ failures = true } = {}) {
  const base = [...SHOP, ...routineTables()];
  const observed = edited(base, {
    contract_notes: (notes) => Object.assign(notes.tags, { hotfix: "manual" }),
    session_scores: (scores) => Object.assign(scores, { comment: "Do not use" }),
  });
  const desired = edited(base, {
    ...DANGER,
    ...(failures && FAILURE),
    shipment_events: (events) => Object.assign(events, { clustered_by: ["updated_at"] }),
    ticket_scores: (scores) => Object.assign(scores, { checks: { score_positive: "score >= 0" } }),
  });
  for (let place = 20; place < desired.length; place += 9) {
    desired[place].columns.push({ name: "tenant", type: "string", comment: "The owning tenant" });
  }
  return savedPlan(observed, desired, { base, commit: "9f3c2a71be04d6585a1c07e2d4b9f8a3c6e51d20" });
}

/** The shop's six tables: one loses a column, one fails and blocks three, and one is in sync. */
export const shopPlan = (options) => savedPlan(SHOP, edited(SHOP, { ...DANGER, ...FAILURE }), options);
