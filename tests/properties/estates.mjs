// A few related tables, as a snapshot and as declarations. Most can be planned; some hold a change that is refused.
import fc from "fast-check";
import { declared, observed, snapshotOf } from "../support/tables.mjs";
import * as draw from "./columns.mjs";
import { AFTER, BEFORE, fieldsBelow, nameOn, oneIn, oneOf, pairOf, present, typeText } from "./columns.mjs";

const optional = (...values) => oneOf([2, undefined], [1, fc.constantFrom(...values)]);

const table = fc.record({
  exists: oneOf([5, true], [1, false]),
  renamed: oneIn(8),
  external: oneIn(8),
  columns: draw.columns,
  comment: pairOf(draw.text),
  tags: pairOf(draw.tags),
  foreignTags: oneIn(4),
  retention: pairOf(optional("interval 1 week", "interval 7 days", "interval 90 days")),
  feed: pairOf(optional("true", "True", "false")),
  own: pairOf(optional("x", "it's")),
  layout: pairOf(optional("auto", "id", "qty")),
  partitioned: oneIn(8),
  key: oneOf([6, ["id", "id"]], [1, [undefined, "id"]], [1, ["id", undefined]], [2, [undefined, undefined]]),
  idRenamed: oneIn(12),
  identity: oneIn(5),
  rely: pairOf(optional(true, false)),
  check: pairOf(optional("qty > 0", "(QTY>0)", "qty < 9 or qty is null")),
  managesChecks: fc.boolean(),
  default: pairOf(optional("1", "2 + 3")),
  generated: oneIn(5),
  masked: oneIn(6),
  /** The index of the parent, if that is this table or an earlier one. */
  parent: pairOf(optional(0, 0, 1, 2)),
  consent: oneOf([6, "declared"], [1, "none"]),
  fault: oneOf([20, undefined], [1, fc.constantFrom("narrowed", "tightened", "respelt")]),
});

const nameOf = (model, index, side) => (side === BEFORE && model.renamed ? `former${index}` : `t${index}`);
const idOf = (model, side) => (side === BEFORE && model.idRenamed ? "former_id" : "id");

/** Drops what is `undefined`, as a file would. */
const plain = (value) => JSON.parse(JSON.stringify(value));

function columnsOn(side, model) {
  const drawn = present(model.columns, side).map((column) => ({
    name: nameOn(side, column),
    type: typeText(column.type, side),
    nullable: !(column.required[side] && column.fate !== "added"),
    comment: column.comment[side],
    tags: column.tags[side],
    ...(side === AFTER && hints(column)),
  }));
  const fault = side === AFTER && model.fault;
  return [
    {
      name: idOf(model, side),
      type: "bigint",
      nullable: false,
      identity: model.identity ? { always: true, start: 1, step: 1 } : undefined,
      renamed_from: side === AFTER && model.idRenamed ? "former_id" : undefined,
    },
    {
      name: fault === "respelt" ? "QTY" : "qty",
      type: fault === "narrowed" ? "tinyint" : "int",
      nullable: fault !== "tightened",
      default: model.default[side] ?? (side === AFTER ? null : undefined),
    },
    { name: "parent_id", type: "bigint" },
    ...(model.generated ? [{ name: "twice", type: "int", generated: "qty * 2" }] : []),
    ...drawn,
  ];
}

function hints(column) {
  const renamed = [...fieldsBelow(column.type)].filter(({ field }) => field.fate === "renamed");
  const entries = renamed.map(({ field, path }) => [path, nameOn(BEFORE, field)]);
  return {
    renamed_from: column.fate === "renamed" ? nameOn(BEFORE, column) : undefined,
    renamed_fields: entries.length > 0 ? Object.fromEntries(entries) : undefined,
  };
}

function droppedPaths({ columns }) {
  return [...fieldsBelow({ fields: columns })]
    .filter(({ field }) => field.fate === "dropped")
    .map(({ path }) => path);
}

function common(side, models, index) {
  const model = models[index];
  const layout = model.layout[side] === "id" ? idOf(model, side) : model.layout[side];
  const absent = side === AFTER ? null : undefined;
  const parentIndex = model.parent[side];
  const parent = parentIndex <= index ? models[parentIndex] : undefined;
  const linked = parent?.key[side] && (side === AFTER || parent.exists);
  return {
    name: nameOf(model, index, side),
    comment: model.comment[side],
    columns: columnsOn(side, model),
    tags: model.tags[side],
    location: model.external ? `s3://bucket/${index}` : undefined,
    properties: {
      "delta.columnMapping.mode": "name",
      "delta.enableTypeWidening": side === AFTER ? "true" : undefined,
      "delta.logRetentionDuration": model.retention[side] ?? absent,
      "delta.enableChangeDataFeed": model.feed[side] ?? absent,
      "our.own": model.own[side] ?? absent,
    },
    partitioned_by: model.partitioned ? ["parent_id"] : undefined,
    clustered_by: model.partitioned || !layout ? undefined : layout === "auto" ? layout : [layout],
    checks: model.check[side] ? { sane: model.check[side] } : {},
    primary_key_rely: model.key[side] && model.rely[side],
    foreign_keys: linked
      ? [
          {
            name: side === BEFORE ? `fk${index}` : undefined,
            columns: ["parent_id"],
            references: `dev.silver.${nameOf(parent, parentIndex, side)}`,
            referenced_columns: [idOf(parent, side)],
            rely: model.rely[side],
          },
        ]
      : [],
  };
}

function before(model, index, models) {
  const table = observed(common(BEFORE, models, index));
  const types = table.columns.map(({ type }) => type).join();
  Object.assign(table.properties, {
    "delta.feature.timestampNtz": types.includes("timestamp_ntz") ? "supported" : undefined,
    "delta.feature.variantType": types.includes("variant") ? "supported" : undefined,
    "delta.feature.allowColumnDefaults": model.default[BEFORE] && "supported",
  });
  if (model.external) table.type = "EXTERNAL";
  if (model.foreignTags) table.tags = { ...table.tags, "system.certified": "", finops_unit: "7" };
  if (model.masked) table.columns[1].mask = { function: "dev.sec.hide", using_columns: ["parent_id"] };
  if (model.key[BEFORE]) table.primary_key = { name: `pk${index}`, columns: [idOf(model, BEFORE)] };
  return table;
}

function after(model, index, models) {
  const table = declared(common(AFTER, models, index));
  return {
    ...table,
    renamed_from: model.renamed ? `dev.silver.${nameOf(model, index, BEFORE)}` : undefined,
    primary_key: model.key[AFTER] && ["id"],
    checks: model.managesChecks ? table.checks : undefined,
    ignore_tags: ["finops_*"],
    dropped_columns: model.consent === "declared" ? droppedPaths(model) : undefined,
  };
}

export const estates = fc.array(table, { minLength: 1, maxLength: 3 }).map((models) => {
  const tables = models.map(before).filter((_, index) => models[index].exists);
  for (const parent of tables) {
    parent.referenced_by = tables.flatMap((child) =>
      child.foreign_keys
        .filter((key) => key.references === `dev.silver.${parent.name}`)
        .map(({ name }) => ({ name, table: `dev.silver.${child.name}` })),
    );
  }
  return plain({ declarations: models.map(after), snapshot: snapshotOf(...tables) });
});

/** A declaration of a snapshot's table as it is. */
export function mirrorOf({ type, provider, referenced_by, primary_key, columns, ...rest }) {
  return {
    ...rest,
    columns: columns.map(({ mask, ...column }) => column),
    primary_key: primary_key?.columns,
    primary_key_name: primary_key?.name,
  };
}
