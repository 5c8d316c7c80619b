import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { Document, isScalar, visit } from "yaml";
import { source } from "./support.mjs";

const { editText, outlineOf, parseText, Patch } = await source(
  ...["edit-text", "outline", "parse", "patch"].map((name) => `wasm/declarations/${name}.ts`),
);

function edited(text, edits, format = "yaml") {
  const patch = new Patch(parseText(text, format).documents);
  for (const [kind, path, value] of edits) patch.add({ kind, path: [0, ...path], value });
  const result = editText(outlineOf(text, format), format, patch).text;
  assert.deepEqual(parseText(result, format).documents, patch.after, result);
  return result;
}

const LIST = "k: [  # open\n  a,  # on a\n  # above b\n  b  # on b\n]  # closed\n";
const CASES = {
  "a block of text becomes a word": [
    "k: >-  # why\n  old\n  # text\nz: 1\n",
    ["set", ["k"], "new"],
    "k: new  # why\nz: 1\n",
  ],
  "a block of text stays one": [
    "k: >-  # why\n  old\nz: 1\n",
    ["set", ["k"], "a\nb"],
    "k: |-  # why\n  a\n  b\nz: 1\n",
  ],
  "a word becomes a block of text": ["k: old  # why\n", ["set", ["k"], "a\nb"], "k: |-  # why\n  a\n  b\n"],
  "a comment goes on below": [
    "k: old  # why\n        # not\n",
    ["set", ["k"], "a\nb"],
    'k: "a\\nb"  # why\n        # not\n',
  ],
  "a block of text is removed": [
    "a: 1\nk: |  # why\n  old\nz: 1\n",
    ["remove", ["k"]],
    "a: 1\n# why\nz: 1\n",
  ],
  "a mapping is removed below a block of text": [
    "a: |\n  x\nk:\n  b: c  # why\n",
    ["remove", ["k"]],
    "a: |\n  x\n# why\n",
  ],
  "a mapping is emptied": ["k:  # one\n  b: c  # two\n", ["set", ["k"], {}], "k: {}  # one\n  # two\n"],
  "a key without a value gets one": ["k:  # none\nz: 1\n", ["set", ["k"], "v"], "k: v  # none\nz: 1\n"],
  "a list gets a last item": [LIST, ["insert", ["k", 2], "c"], LIST.replace("b  # on b", "b,  # on b\n  c")],
  "a list gets a middle item": [LIST, ["insert", ["k", 1], "c"], LIST.replace("on a", "on a\n  c,")],
  "a list loses its last item": [
    LIST,
    ["remove", ["k", 1]],
    LIST.replace("a,", "a").replace("b  # on b", "# on b"),
  ],
  "a list's items all change": [
    LIST,
    ["set", ["k"], ["c"]],
    "k: [  # open\n  c\n  # on a\n  # above b\n  # on b\n]  # closed\n",
  ],
  "a list starts beside its key": [
    "k: [a,  # on a\n    b]\n",
    ["set", ["k"], ["a", "c", "b"]],
    "k: [a,  # on a\n    c,\n    b]\n",
  ],
  "a list loses an item after a comment": [
    "k: [a,  # a, b\n    b]\n",
    ["remove", ["k", 1]],
    "k: [a  # a, b\n    ]\n",
  ],
  "a mapping in brackets gets a key": [
    "k: {\n  a: b,  # on a\n}\n",
    ["set", ["k", "c"], "d"],
    "k: {\n  a: b,  # on a\n  c: d,\n}\n",
  ],
  "an item goes first": ["k:\n  # on a\n  - a\n", ["insert", ["k", 0], "c"], "k:\n  - c\n  # on a\n  - a\n"],
  "a key follows a list that ends in a comment": [
    "k:\n  - a\n  # - b\n",
    ["set", ["z"], "v"],
    "k:\n  - a\n  # - b\nz: v\n",
  ],
  "an item's comment holds a dash": [
    "k:\n  - a\n  - # to-do\n    b: c\n",
    ["remove", ["k", 1]],
    "k:\n  - a\n  # to-do\n",
  ],
};
for (const [name, [before, edit, after]] of Object.entries(CASES)) {
  test(`comments stay where ${name}`, () => {
    for (const end of ["\n", "\r\n"])
      assert.equal(edited(before.replaceAll("\n", end), [edit]), after.replaceAll("\n", end));
  });
}

test("comments stay in JSON", () => {
  const before = `{\n  "a": "x", // one, two\n  "b": "y" /* three */\n}`;
  assert.equal(
    edited(before, [["set", ["c"], "z"]], "json"),
    before.replace('"y" /* three */', '"y", /* three */\n  "c": "z"'),
  );
  assert.equal(edited(before, [["remove", ["b"]]], "json"), `{\n  "a": "x" // one, two\n  /* three */\n}`);
});

test("a hint's comment goes to its own table's history, and no other comment does", () => {
  const before =
    "- tags:\n    a: b  # tag\n  renamed_from: x  # hint\n  name: t\n- name: u\n  renamed_from: y  # other\n";
  const edits = [
    ["prune", [0, "tags", "a"]],
    ["remove", [0, "renamed_from"]],
    ["insert", [0, "history", 0], { renamed_from: "x" }],
    ["remove", [1, "renamed_from"]],
  ];
  assert.equal(
    edited(before, edits),
    "-\n  # tag\n  name: t\n  history:\n    # hint\n    - renamed_from: x\n- name: u\n  # other\n",
  );
});

test("any change to any layout gives the new value and keeps each comment, in order", () => {
  const word = fc.constantFrom(
    "a",
    "b",
    "order date",
    "no",
    "null",
    "x: y",
    "p # q",
    "u,v",
    "- w",
    "l1\n# l2",
    "l1\nl2\n",
    "",
  );
  const key = fc.constantFrom("k", "m", "n", "a b", "true");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, word, fc.array(tie("value"), { maxLength: 3 }), tie("mapping")),
    mapping: fc.dictionary(key, tie("value"), { maxKeys: 4, noNullPrototype: true }),
  }));
  const document = fc
    .dictionary(key, value, { noNullPrototype: true })
    .map((keys) => ({ ...keys, name: "t" }));
  const dice = fc.infiniteStream(fc.nat(5));
  const comments = (text) => text.match(/# c\d+, - x/g);
  fc.assert(
    fc.property(document, document, dice, (before, other, rolls) => {
      const roll = () => rolls.next().value;
      // Some of the old parts stay, as in a real edit.
      const mixed = (old, now) => {
        if (Array.isArray(old))
          return [
            ...old.flatMap((item) => [[], [item], [item], ["new", item], [item], [item, now]][roll()]),
            "end",
          ].slice(0, 1 + roll());
        if (old !== before && (typeof old !== "object" || roll() < 1)) return roll() < 2 ? old : now;
        const left = Object.entries(old).filter(() => roll() > 0);
        return Object.fromEntries([
          ...left.map(([name, inner]) => [name, mixed(inner, now)]),
          ...(roll() < 2 ? [["z", now]] : []),
        ]);
      };
      const after = roll() < 2 ? other : { ...mixed(before, other.k ?? "l1\nl2"), name: "t" };
      const written = new Document(before, { aliasDuplicateObjects: false });
      let count = 0;
      visit(written, {
        Node(place, node) {
          if (!isScalar(node)) node.flow = roll() < 2;
          if (place !== "key" && roll() < 2) node.comment = ` c${count++}, - x`;
          if (roll() < 1) node.commentBefore = ` c${count++}, - x`;
        },
      });
      const text = written.toString({ lineWidth: 30, minContentWidth: 0 });
      const result = edited(text, [["set", [], after]]);
      assert.deepEqual(comments(result), comments(text), `${text}\n${result}`);
    }),
    { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 1000) },
  );
});
