// Small documents for tests: dev.silver.orders with one `id int` column, unless told otherwise.
export const ID = { name: "id", type: "int" };

export const declared = (table = {}) => ({
  catalog: "dev",
  schema: "silver",
  name: "orders",
  columns: [ID],
  ...table,
});

export const observed = (table = {}) => ({ type: "MANAGED", provider: "delta", ...declared(table) });

export const snapshotOf = (...tables) => ({ snapshot_version: 1, covers: ["*"], tables });
