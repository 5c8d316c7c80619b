// Edits that govern what others build, and retire what is over, in the form that column-edits.mjs describes.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the product's variables
import { READERS, UNDECLARED } from "./estate.mjs";
import { nameOf } from "./files.mjs";

/** The team's clock ticks with its serial numbers. */
export const momentOf = (serial) => new Date(Date.UTC(2026, 0) + 1000 * serial).toISOString();

function declare(list, fresh, more) {
  if (!list.some(({ $id }) => $id === fresh.$id)) list.push(fresh);
  return Object.assign(
    list.find(({ $id }) => $id === fresh.$id),
    more,
  );
}

/** With the views on it, which would refuse it. */
function retire(files, object, retired) {
  const $list = ["functions", "tables", "views"].find((list) => files[list].includes(object));
  if (!$list) return false;
  const { $id, schema, name, renamed_from, history } = object;
  files[$list] = files[$list].filter((each) => each !== object);
  files.retired.push({ $id, $list, schema, name, renamed_from, history, retired });
  for (const view of files.views) if (view.query?.includes(nameOf(object))) retire(files, view, retired);
}

export const ESTATE_EDITS = {
  "grant on the catalog": {
    with: { to: READERS, privilege: ["SELECT", "SELECT", "USE CATALOG"] },
    make: ({ files }, { to, privilege }) =>
      declare(
        files.catalogs,
        { $id: "catalog", name: "${catalog}", ignore_grants: ["ci@*"] },
        { grants: { [to]: [privilege] } },
      ),
  },
  "declare a volume": {
    with: { to: READERS, name: ["hubs", "files"] },
    make: ({ files, serial }, { to, name }) =>
      declare(
        files.volumes,
        { $id: `volume ${name}`, schema: "${silver}", name },
        { comment: `Note ${serial()}`, grants: { [to]: ["READ VOLUME"] } },
      ),
  },
  "grant on another's view": {
    with: { to: READERS },
    make: ({ files }, { to }) =>
      declare(
        files.views,
        { $id: "legacy", schema: UNDECLARED.schema, name: UNDECLARED.name, scope: "access" },
        { grants: { [to]: ["SELECT"] } },
      ),
  },
  "govern a materialized view": {
    with: { to: READERS },
    make: ({ files, serial }, { to }) =>
      declare(
        files.materialized_views,
        { $id: "daily", schema: "${silver}", name: "daily" },
        { tags: { tier: `t${serial()}` }, grants: { [to]: ["SELECT"] } },
      ),
  },
  retire: {
    with: {
      object: ["trips", "trips", "stops", "people", "contacts", "report", "loads", "in_north", "namesake"],
    },
    make: ({ files, object, serial }) => retire(files, object, momentOf(serial())),
  },
};
