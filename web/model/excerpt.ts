// The part of a plan that bears on one table. The core plans that alone, so a keystroke costs the same
// among a thousand tables as among ten.
import type { Core } from "../../wasm/core.js";
import type { TableDeclaration } from "../../wasm/documents.js";
import type { PlanInput } from "../../wasm/protocol.js";
import { childrenOf, keysOf, nameOf, type PlanIndex, parentsOf, reach } from "./plan-index.js";

/** `table` takes the place of the declaration called `name`, and comes first. */
export function excerpt(core: Core, index: PlanIndex, name: string, table: TableDeclaration): PlanInput {
  const neighbours = [...concerned(index, name, table)].filter((other) => other !== name);
  const declarations = { tables: [table, ...neighbours.flatMap((other) => index.declared.get(other) ?? [])] };
  const needed = new Set(core.call("reads", { declarations }).tables);
  const { snapshot, options } = index.plan;
  return {
    declarations,
    snapshot: {
      ...snapshot,
      tables: [...needed].flatMap((other) => index.observed.get(other) ?? []),
      errors: snapshot.errors?.filter((error) => needed.has(error.table.toLowerCase())),
    },
    options: { ...options, select: undefined, unmanaged: undefined },
  };
}

function concerned(index: PlanIndex, name: string, table: TableDeclaration): Set<string> {
  const parents = keysOf(table).map((key) => key.parent);
  const inPlan = (other: string) => index.reported.has(other);
  // A parent that is in sync is just as the snapshot has it, so its own parents can stay out.
  const unsettled = (other: string) => {
    const report = index.reported.get(other);
    return report !== undefined && (report.state !== "unchanged" || report.has_failures);
  };
  const ancestors = reach(parents, (other) => (other === name ? [] : parentsOf(index, other)));
  const descendants = reach([name], (other) => childrenOf(index, other));
  const onCycle = [...ancestors].filter((other) => descendants.has(other));
  const near = [nameOf(table), ...parents, ...childrenOf(index, name), ...onCycle].filter(inPlan);
  return reach(near, (other) => (other === name ? [] : parentsOf(index, other).filter(unsettled)));
}
