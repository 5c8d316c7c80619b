import { column, deltaTable, t } from "delta-engine/schema";

export const customers = deltaTable({
  catalog: "dev",
  schema: "silver",
  name: "customers",
  columns: [column("id", t.integer(), { nullable: false }), column("name", "string")],
  primaryKey: ["id"],
});
