// A warehouse that gives the answers in a file of `verify --out`. It refuses whatever that run did not ask.
import { SqlError } from "./warehouse/tokens.mjs";
import { startWarehouse } from "./warehouse.mjs";

/** What is new in each run: the schema's name, the ledger's IDs, and the hashes in notes. */
const RANDOM = /delta_engine_verify_\w+|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?<![\da-z])[\da-f]{6,}\b/g;

export async function startReplay({ answers }) {
  const left = [...answers];
  const current = new Map();
  const warehouse = await startWarehouse({ instant: true });

  function take(text) {
    const at = left.findIndex((entry) => entry.text.replace(RANDOM, "") === text.replace(RANDOM, ""));
    if (at < 0) return { fault: { type: "NOT_RECORDED", message: `[NOT_RECORDED] ${text}`, status: 400 } };
    const [entry] = left.splice(at, 1);
    const now = text.match(RANDOM);
    for (const [place, then] of (entry.text.match(RANDOM) ?? []).entries()) current.set(then, now[place]);
    return JSON.parse(JSON.stringify(entry).replace(RANDOM, (then) => current.get(then) ?? then));
  }

  warehouse.catalog.run = (text) => {
    // The search for what other runs have left is not saved.
    if (text.endsWith(".schemata")) return { columns: ["schema_name"], rows: [] };
    const { fault, columns, rows } = take(text);
    if (fault) throw Object.assign(new SqlError(), { message: fault.message });
    return columns && { columns, rows };
  };
  warehouse.rest = ({ url }) => {
    const { fault, body } = take(url);
    return fault ? [fault.status ?? 500, { error_code: fault.type, message: fault.message }] : [200, body];
  };
  return warehouse;
}
