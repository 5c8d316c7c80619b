// Column types, held in the shape of DESCRIBE … AS JSON.
import { backticks, literal, SqlError } from "./tokens.mjs";

const ALIASES = {
  byte: "tinyint",
  short: "smallint",
  integer: "int",
  long: "bigint",
  timestamp: "timestamp_ltz",
};

export function readType(sql) {
  const word = sql.name().toLowerCase();
  const name = ALIASES[word] ?? word;
  if (sql.take("<")) {
    const type = { name, ...readMembers(sql, name) };
    sql.expect(">");
    return type;
  }
  const [first, second] = sql.sees("(") ? sql.list().map(Number) : [];
  if (name === "decimal") return { name, precision: first ?? 10, scale: second ?? 0 };
  if (name === "string") return { name, collation: sql.take("COLLATE") ? sql.name() : "UTF8_BINARY" };
  return first === undefined ? { name } : { name, length: first };
}

function readMembers(sql, name) {
  if (name === "struct") return { fields: sql.separated(() => readField(sql)) };
  const first = readType(sql);
  if (name === "array") return { element_type: first, element_nullable: true };
  sql.expect(",");
  return { key_type: first, value_type: readType(sql), value_nullable: true };
}

let lastId = 0;
/** A table, column or field keeps its id when it is renamed. */
export const newId = () => ++lastId;

/** A column or a struct field, with its clauses. */
export function readField(sql, name = sql.name()) {
  sql.take(":");
  const field = { id: newId(), name, type: readType(sql), nullable: true };
  for (;;) {
    if (sql.take("NOT NULL")) field.nullable = false;
    else if (sql.take("COMMENT")) field.comment = sql.string();
    else if (sql.take("DEFAULT")) field.default = sql.expression([",", "COMMENT", "NOT NULL", "MASK"]);
    else if (sql.take("GENERATED")) field.generation = readGeneration(sql);
    else return field;
  }
}

function readGeneration(sql) {
  const when = ["ALWAYS", "BY DEFAULT"].find((phrase) => sql.take(phrase)) ?? sql.fail();
  sql.expect("AS");
  if (!sql.take("IDENTITY")) return `GENERATED ALWAYS AS ( ${sql.bracketed()} )`;
  return `GENERATED ${when} AS IDENTITY (${sql.sees("(") ? sql.bracketed() : "START WITH 1 INCREMENT BY 1"})`;
}

const DIGITS = { tinyint: 3, smallint: 5, int: 10, bigint: 20 };

/** The new type, unless it could not hold the table's values. The rules are known only for numbers and text. */
export function widened(table, from, to) {
  const whole = (type) => DIGITS[type.name] ?? type.precision - type.scale;
  const fits =
    (whole(to) >= whole(from) && (to.scale ?? -1) >= (from.scale ?? -1)) ||
    (to.name === "double" && DIGITS[from.name] <= DIGITS.int) ||
    (from.length && (to.name === "string" || to.length >= from.length));
  if (fits || table.size === 0 || writeType(from) === writeType(to)) return to;
  throw new SqlError("DELTA_UNSUPPORTED_ALTER_TABLE_CHANGE_COL_OP", `${writeType(to)} is no widening.`);
}

export function writeType(type) {
  const name = type.name.toUpperCase().replace("_LTZ", "");
  if (type.fields) return `STRUCT<${type.fields.map((field) => writeField(field, ": ")).join(", ")}>`;
  if (type.element_type) return `ARRAY<${writeType(type.element_type)}>`;
  if (type.key_type) return `MAP<${writeType(type.key_type)}, ${writeType(type.value_type)}>`;
  if (type.precision) return `DECIMAL(${type.precision},${type.scale})`;
  if (type.length) return `${name}(${type.length})`;
  return type.collation ? `${name} COLLATE ${type.collation}` : name;
}

export function writeField(field, separator = " ") {
  const name = /^\w+$/.test(field.name) ? field.name : backticks(field.name);
  return [
    `${name}${separator}${writeType(field.type)}`,
    !field.nullable && "NOT NULL",
    field.generation,
    field.default && `DEFAULT ${field.default}`,
    field.comment && `COMMENT ${literal(field.comment)}`,
  ]
    .filter(Boolean)
    .join(" ");
}
