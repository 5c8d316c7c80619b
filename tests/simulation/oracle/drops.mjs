// Invariant 1, for whole objects: only what was retired is dropped, and only once nothing uses it.
import { usersOf } from "./declared.mjs";

export function judgeDrop(sql, { declared, catalog, isRaced }, found) {
  const [, kind, name] = /^DROP (TABLE|VIEW|FUNCTION|SCHEMA) (?!IF )(.*)/.exec(sql.replaceAll("`", "")) ?? [];
  const live = catalog[kind === "FUNCTION" ? "functions" : "tables"].get(name);
  if (!live) return;
  const wanted = declared.retired.find(
    ({ $name, $list }) => $name === name && $list === `${kind.toLowerCase()}s`,
  );
  if (!wanted) return found(1, "an object is dropped that is not retired", sql);
  // No drop can be made on a condition, so only a ledger keeps another apply from coming between.
  if (isRaced) return;
  if (live.created >= wanted.retired) found(1, "a later object of a retired name is dropped", sql);
  const users = usersOf(live, catalog);
  if (users.length > 0) found(1, "an object is dropped while it is in use", `${sql}: ${users}`);
}
