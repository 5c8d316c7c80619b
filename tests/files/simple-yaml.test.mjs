import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { source, table } from "./support.mjs";

const { parseSimpleYaml } = await source("wasm/text/simple-yaml.ts");
const { parseYaml } = await source("wasm/text/parse-yaml.ts");
const { Marks } = await source("wasm/text/marks.ts");
const { writeYaml } = await source("wasm/text/write-yaml.ts");

const SAMPLES = [
  `# Orders
tables:
  - catalog: \${catalog}
    name: orders   # the fact table
    comment: Größe, in cm (rounded)

    columns:
      - { name: id, type: bigint, nullable: false, tags: { pii: "true" } }
      -   name: total
          type: decimal(12,2)
          default: '0'
    primary_key: [id, 007]
    checks: {}
    properties:
      delta.appendOnly:
      other: null
`,
  "- name: a\r\n  columns:\r\n  - name: b\r\n  - c\r\n  tags:\r\n    x: y\r\n- name: d",
  writeYaml(table("orders", { primary_key: ["id"], tags: { version: "1.10" } })),
];

// Asking for marks takes the full parser.
const parseFully = (text) => parseYaml(text, new Marks()).documents;

test("everyday files take the short cut", () => {
  for (const text of SAMPLES) assert.deepEqual([parseSimpleYaml(text)], parseFully(text));
});

test("whatever the short cut reads, the full parser reads the same", () => {
  const piece = fc.constantFrom(
    ...` \n\r\t-:#,[]{}"'\\&*!|>?%@\`~.<(a1é\u00A0\u0085\uFEFF`,
    ...[
      "",
      "  ",
      "\n  ",
      "\n    ",
      "- ",
      ": ",
      " #",
      " # ",
      " #1",
      "---\n",
      "...\n",
      "<<: ",
      "name: ",
      "null",
      "constructor",
    ],
  );
  const edit = fc.tuple(fc.nat(), fc.nat(3), piece);
  let shortCuts = 0;
  fc.assert(
    fc.property(
      fc.constantFrom(...SAMPLES),
      fc.array(edit, { minLength: 1, maxLength: 3 }),
      (sample, edits) => {
        let text = sample;
        for (const [place, removed, added] of edits) {
          const at = place % text.length;
          text = text.slice(0, at) + added + text.slice(at + removed);
        }
        const simple = parseSimpleYaml(text);
        if (simple === undefined) return;
        shortCuts++;
        assert.deepEqual([simple], parseFully(text), text);
      },
    ),
    { seed: 1, numRuns: 20_000 },
  );
  assert.ok(shortCuts > 1000, `only ${shortCuts} texts took the short cut`);
});
