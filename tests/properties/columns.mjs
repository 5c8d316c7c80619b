// Columns and fields, each drawn as a pair of states: `before` (0) in the catalog and `after` (1) as declared.
import fc from "fast-check";

export const BEFORE = 0;
export const AFTER = 1;

/** `oneOf([9, a], [1, b])` draws `a` nine times in ten. */
export const oneOf = (...choices) =>
  fc.oneof(
    ...choices.map(([weight, choice]) => ({
      weight,
      arbitrary: choice instanceof fc.Arbitrary ? choice : fc.constant(choice),
    })),
  );

export const oneIn = (times) => oneOf([times - 1, false], [1, true]);

/** A value before and after, most often the same. */
export const pairOf = (value) => oneOf([3, value.map((same) => [same, same])], [1, fc.tuple(value, value)]);

export const text = oneOf(
  [3, ""],
  [2, fc.constantFrom("note", "it's", "a\\b", "$" + "{x}", "two\nlines", "`q`", "🙂", "007", "a, b: c>")],
);

export const tags = oneOf(
  [2, {}],
  [
    1,
    fc.dictionary(fc.constantFrom("pii", "PII", "team", "größe"), fc.constantFrom("", "x", "o'k"), {
      maxKeys: 2,
    }),
  ],
);

const same = (...types) => fc.constantFrom(...types).map((type) => [type, type]);

const scalar = oneOf(
  [40, same("int", "bigint", "string", "date", "double", "timestamp", "decimal(12,2)")],
  [
    10,
    same(
      "boolean",
      "binary",
      "timestamp_ntz",
      "variant",
      "char(2)",
      "varchar(9)",
      "string collate utf8_lcase",
    ),
  ],
  [2, ["varchar(9)", "string"]],
  [3, fc.constantFrom(["tinyint", "int"], ["int", "bigint"], ["int", "decimal(12,2)"], ["float", "double"])],
  [3, fc.constantFrom(["date", "timestamp_ntz"], ["decimal(5,2)", "decimal(8,3)"])],
).map((pair) => ({ scalar: pair }));

const NAMES = ["a", "b", "c", "Z", "Émile", "x_1", "value", "element", "post code", "a`b", "x.y", "select"];

const membersOf = (type, extra, maxLength) =>
  fc.uniqueArray(
    fc.record({
      name: fc.constantFrom(...NAMES),
      fate: oneOf([6, "kept"], [2, "added"], [1, "dropped"], [1, "renamed"]),
      type,
      comment: pairOf(text),
      ...extra,
    }),
    { selector: ({ name }) => name, minLength: 1, maxLength },
  );

function typeOf(depth) {
  if (depth === 0) return scalar;
  const inner = typeOf(depth - 1);
  // The first field never comes or goes, so that neither side is an empty struct.
  const fields = membersOf(inner, {}, 3).map(([first, ...rest]) => [
    { ...first, fate: first.fate === "renamed" ? "renamed" : "kept" },
    ...rest,
  ]);
  return oneOf(
    [6, scalar],
    [3, fc.record({ fields })],
    [1, fc.record({ element: inner })],
    [1, fc.record({ key: same("string", "int").map((pair) => ({ scalar: pair })), value: inner })],
  );
}

export const columns = membersOf(
  typeOf(3),
  { tags: pairOf(tags), required: oneOf([8, [false, false]], [1, [true, true]], [1, [true, false]]) },
  4,
);

export const backtick = (name) => `\`${name.replaceAll("`", "``")}\``;
const step = (name) => (/^\w+$/.test(name) ? name : backtick(name));
export const present = (members, side) => members.filter(({ fate }) => fate !== ["added", "dropped"][side]);
export const nameOn = (side, { name, fate }) =>
  side === BEFORE && fate === "renamed" ? `old_${name}` : name;

export function typeText(type, side) {
  if (type.scalar) return type.scalar[side];
  if (type.element) return `array<${typeText(type.element, side)}>`;
  if (type.key) return `map<${typeText(type.key, side)},${typeText(type.value, side)}>`;
  const fields = present(type.fields, side).map((field) => {
    const comment = field.comment[side] && ` comment '${field.comment[side].replace(/['\\]/g, "\\$&")}'`;
    return `${backtick(nameOn(side, field))}: ${typeText(field.type, side)}${comment}`;
  });
  return `struct<${fields.join(", ")}>`;
}

/** Each field below a type, with its declared path. Nothing below a field that is dropped is declared. */
export function* fieldsBelow(type, path = []) {
  if (type.element) yield* fieldsBelow(type.element, [...path, "element"]);
  if (type.value) yield* fieldsBelow(type.value, [...path, "value"]);
  for (const field of type.fields ?? []) {
    const here = [...path, field.name];
    yield { field, path: here.map(step).join(".") };
    if (field.fate !== "dropped") yield* fieldsBelow(field.type, here);
  }
}
