// Works out expressions as Spark does in ANSI mode, for small numbers, text, booleans and structs.
import { isIn } from "./policies.mjs";
import { parseExpression } from "./syntax.mjs";
import { SqlError, Tokens } from "./tokens.mjs";
import { readType, writeType } from "./types.mjs";

const [BOOLEAN, STRING, INT, DOUBLE] = ["boolean", "string", "int", "double"].map((name) => ({ name }));
const BITS = { tinyint: 8, smallint: 16, int: 32, bigint: 64 };
const TEXTS = ["string", "varchar", "char"];

export function asText(value, type) {
  if (value === null) return null;
  if (type.fields) return JSON.stringify(value);
  if (type.name === "decimal") return value.toFixed(type.scale);
  return type.name === "double" && Number.isInteger(value) ? value.toFixed(1) : String(value);
}

export function cast(value, from, to) {
  if (value === null || to.fields || to.name === "boolean") return value;
  if (TEXTS.includes(to.name)) return asText(value, from);
  const digits = to.name in BITS ? /^\s*-?\d+\s*$/ : /^\s*-?\d+(\.\d*)?\s*$/;
  if (typeof value === "string" && !digits.test(value)) throw new SqlError("CAST_INVALID_INPUT", value);
  const number = Number(value);
  if (to.name in BITS) {
    if (Math.abs(number) >= 2 ** (BITS[to.name] - 1)) throw new SqlError("CAST_OVERFLOW", value);
    return Math.trunc(number) + 0;
  }
  if (to.name !== "decimal") return number;
  if (Math.abs(number) >= 10 ** (to.precision - to.scale))
    throw new SqlError("NUMERIC_VALUE_OUT_OF_RANGE", value);
  const rounded = Math.round(Number((number * 10 ** to.scale).toPrecision(15))) / 10 ** to.scale;
  return Number(rounded.toPrecision(15));
}

/** A function that gives NULL if any argument is NULL. */
const strict = (type, work) => (args) => ({
  type: typeof type === "function" ? type(args.map((arg) => arg.type)) : type,
  run(row) {
    const values = args.map((arg) => arg.run(row));
    return values.includes(null) ? null : work(...values);
  },
});

function numberType(types) {
  if (types.some(({ name }) => name === "double")) return DOUBLE;
  const scale = types.reduce((sum, type) => sum + (type.scale ?? 0), 0);
  return scale > 0 ? { name: "decimal", precision: 38, scale } : { name: "bigint" };
}

const asNumbers = (args) =>
  args.map((arg) => (TEXTS.includes(arg.type.name) ? castOf(arg, { name: "bigint" }) : arg));
const asTexts = (args) => args.map((arg) => castOf(arg, STRING));

const arithmetic = (work, type) => (args) => {
  const exact = strict(type ?? numberType, work)(asNumbers(args));
  return castOf(exact, exact.type);
};

const comparison = (work) => (args) =>
  strict(BOOLEAN, work)(args.every((arg) => TEXTS.includes(arg.type.name)) ? args : asNumbers(args));

/** `decisive` is the value that settles it, even beside a NULL. */
const logic =
  (decisive) =>
  ([left, right]) => ({
    type: BOOLEAN,
    run(row) {
      const first = left.run(row);
      const second = first === decisive ? decisive : right.run(row);
      return second === decisive || first !== null ? second : null;
    },
  });

const firstType = (args) => args.find(({ type }) => type.name !== "void")?.type ?? args[0].type;
const concat = (args) => strict(STRING, (...texts) => texts.join(""))(asTexts(args));

function raise(errorClass, detail) {
  throw new SqlError(errorClass, detail);
}

/** Each takes its compiled arguments and the scope, and gives `{ type, run(row) }`. */
const FUNCTIONS = {
  "+": arithmetic((a, b) => a + b),
  "-": arithmetic((a, b) => a - b),
  "*": arithmetic((a, b) => a * b),
  "/": arithmetic((a, b) => (b === 0 ? raise("DIVIDE_BY_ZERO", a) : a / b), DOUBLE),
  "=": comparison((a, b) => a === b),
  "<>": comparison((a, b) => a !== b),
  "!=": comparison((a, b) => a !== b),
  "<": comparison((a, b) => a < b),
  "<=": comparison((a, b) => a <= b),
  ">": comparison((a, b) => a > b),
  ">=": comparison((a, b) => a >= b),
  "<=>": ([a, b]) => ({ type: BOOLEAN, run: (row) => a.run(row) === b.run(row) }),
  and: logic(false),
  or: logic(true),
  not: strict(BOOLEAN, (value) => !value),
  if: ([test, a, b]) => ({ type: firstType([a, b]), run: (row) => (test.run(row) ? a : b).run(row) }),
  coalesce: (args) => ({
    type: firstType(args),
    run: (row) => args.reduce((value, arg) => value ?? arg.run(row), null),
  }),
  "||": concat,
  concat,
  concat_ws(args) {
    const [separator, ...parts] = asTexts(args);
    return {
      type: STRING,
      run: (row) => parts.flatMap((part) => part.run(row) ?? []).join(separator.run(row)),
    };
  },
  named_struct(args) {
    const fields = args.flatMap((arg, at) => (at % 2 ? { ...arg, name: args[at - 1].run() } : []));
    const run = (row) => Object.fromEntries(fields.map((field) => [field.name, field.run(row)]));
    return { type: { name: "struct", fields }, run };
  },
  upper: (args) => strict(STRING, (text) => text.toUpperCase())(asTexts(args)),
  btrim: strict(STRING, (text, letters) =>
    text.replace(new RegExp(`^[${letters}]+|[${letters}]+$`, "g"), ""),
  ),
  regexp_replace: strict(STRING, (text, pattern, by) => text.replace(new RegExp(pattern, "g"), by)),
  length: (args) => strict(INT, (text) => text.length)(asTexts(args)),
  typeof: ([{ type }]) => ({ type: STRING, run: () => writeType({ ...type, collation: undefined }) }),
  raise_error: strict({ name: "void" }, (message) => raise("USER_RAISED_EXCEPTION", message)),
  is_account_group_member: (args, { catalog, reader }) =>
    strict(BOOLEAN, (group) => isIn(catalog, reader, group))(args),
};

function castOf(source, type, lenient) {
  const run = (row) => {
    const value = source.run(row);
    try {
      return cast(value, source.type, type);
    } catch (error) {
      if (lenient) return null;
      throw error;
    }
  };
  return { type, run };
}

function columnOf([name, ...fields], columns) {
  const named = (wanted) => (each) => each.name.toLowerCase() === wanted.toLowerCase();
  const at = columns.findIndex(named(name));
  if (at < 0) raise("UNRESOLVED_COLUMN.WITH_SUGGESTION", name);
  return fields.reduce(
    (outer, wanted) => {
      const field = outer.type.fields?.find(named(wanted)) ?? raise("FIELD_NOT_FOUND", wanted);
      return { type: field.type, run: (row) => outer.run(row)?.[field.name] ?? null };
    },
    { type: columns[at].type, run: (row) => row[at] },
  );
}

function declaredFunction(name, args, scope) {
  const { parameters, returns, body } = scope.catalog.function(name);
  if (parameters.length !== args.length) raise("WRONG_NUM_ARGS", name);
  const columns = parameters.map((parameter, at) => ({ name: parameter.name, type: args[at].type }));
  const { run } = compile(parseExpression(body), { ...scope, columns });
  return { type: readType(new Tokens(returns)), run: (row) => run(args.map((arg) => arg.run(row))) };
}

/** The scope is `{ catalog, columns, reader }`, and a row is a list of values in the order of `columns`. */
export function compile(node, scope) {
  if (node.path) return columnOf(node.path, scope.columns);
  if (node.cast) return castOf(compile(node.cast, scope), node.type, node.lenient);
  if (!node.call) return { type: node.type, run: () => node.value };
  const args = node.args.map((arg) => compile(arg, scope));
  return FUNCTIONS[node.call]?.(args, scope) ?? declaredFunction(node.call, args, scope);
}
