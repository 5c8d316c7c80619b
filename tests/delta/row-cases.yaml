# Changes to tables with rows, for rows.test.mjs. A table is named t and has column mapping, and `id int` comes first.
# `values` go into each table of `before`. `rows` are those of each table of `after`, without their nulls.

a required column:
  before: { columns: [] }
  values: (1), (2)
  after: { columns: [{ name: channel, type: string, nullable: false, backfill: "'web'" }] }
  rows: [{ id: 1, channel: web }, { id: 2, channel: web }]
  tightens: true

NOT NULL, for a column and for a field:
  before: { columns: [{ name: email, type: string }, { name: s, type: "struct<a: int>" }] }
  values: (1, 'a@b', struct(5))
  after:
    columns:
      - { name: email, type: string, nullable: false, tighten: true }
      - { name: s, type: "struct<a: int NOT NULL>", nullable: false, tighten: true }
  rows: [{ id: 1, email: a@b, s: { a: 5 } }]
  tightens: true

two columns replaced by one:
  before: { columns: [{ name: first, type: string }, { name: last, type: string }] }
  values: (1, 'Ada', 'King'), (2, NULL, NULL)
  after:
    columns: [{ name: full_name, type: string, backfill: "concat(first, ' ', last)" }]
    dropped_columns: [first, last]
  rows: [{ id: 1, full_name: Ada King }, { id: 2 }]

varchar to string in place, under a check:
  before: { columns: [{ name: code, type: varchar(3) }], checks: &coded { coded: "code <> ''" } }
  values: (1, 'abc')
  after: { columns: [{ name: code, type: string, convert: code }], checks: *coded }
  rows: [{ id: 1, code: abc }]
  in_place: true

a rename and a conversion:
  before: { columns: [{ name: euros, type: int }] }
  values: (1, 5), (2, NULL)
  after: { columns: [{ name: cents, renamed_from: euros, type: bigint, convert: euros * 100 }] }
  rows: [{ id: 1, cents: 500 }, { id: 2 }]

two columns that convert from each other:
  before: { columns: [{ name: a, type: int }, { name: b, type: string }] }
  values: (1, 5, '70')
  after:
    columns: [{ name: a, type: string }, { name: b, type: int }]
    history:
      - columns:
          - { name: a, type: string, convert: "concat(b, '!')", lossy: true }
          - { name: b, type: int, convert: a + 1, lossy: true }
  rows: [{ id: 1, a: 70!, b: 6 }]

a conversion, then a backfill:
  before: { columns: [{ name: n, type: string }] }
  values: (1, '5'), (2, NULL)
  after:
    columns: [{ name: n, type: int, nullable: false, backfill: id + 40 }]
    history: [{ columns: [{ name: n, type: int, convert: n * 2 }] }]
  rows: [{ id: 1, n: 10 }, { id: 2, n: 42 }]
  tightens: true

a backfill that is random:
  before: { columns: [] }
  values: (1), (2)
  after: { columns: [{ name: key, type: string, backfill: uuid() }] }
  rows: [{ id: 1, key: a UUID }, { id: 2, key: a UUID }]

an array and a struct:
  before: { columns: [{ name: list, type: array<string> }, { name: s, type: "struct<a: string, b: int>" }] }
  values: (1, array('1', NULL), struct('7', 8)), (2, NULL, NULL)
  after:
    columns:
      - { name: list, type: array<int>, convert: list }
      - name: s
        type: "struct<b: string, a: int>"
        convert: if(s IS NULL, NULL, named_struct('a', s.a, 'b', s.b + 1))
  rows: [{ id: 1, list: [1, null], s: { b: "9", a: 7 } }, { id: 2 }]

a key with all that it has:
  before:
    - &parent
      columns:
        - &code {
            name: code,
            type: int,
            nullable: false,
            default: "0",
            comment: The key,
            tags: { pii: "no" },
          }
        - &note { name: note, type: string }
      properties: { delta.dataSkippingStatsColumns: "code,id" }
      primary_key: [code]
      primary_key_rely: true
      clustered_by: [code]
      checks: { small: code < 100 }
    - &child
      name: child
      columns: [{ name: code, type: int }, *note]
      foreign_keys: [{ columns: [code], references: $S.t, rely: true }]
  values: (1, 5, 'x')
  after:
    - { <<: *parent, columns: [{ <<: *code, type: smallint, convert: code + 1 }, *note] }
    - { <<: *child, columns: [{ name: code, type: smallint, convert: code + 1 }, *note] }
  rows: [{ id: 1, code: 6, note: x }]
  tightens: true
  keeps_all: true

a nullable column with all that it has:
  before: &adorned
    columns: [&qty { name: qty, type: string, default: "'0'", comment: How many }, *note]
    properties: { delta.dataSkippingStatsColumns: "qty,id" }
    clustered_by: [qty]
    checks: { known: qty IS NOT NULL }
  values: (1, '5', 'x')
  after: { <<: *adorned, columns: [{ <<: *qty, type: int, convert: qty }, *note] }
  rows: [{ id: 1, qty: 5, note: x }]
  keeps_all: true

# The cases below take the same steps as those above, so they are not stopped at each.

types that need a table feature, a length or a map:
  before:
    columns:
      - { name: at, type: string }
      - { name: doc, type: string }
      - { name: code, type: string }
      - { name: m, type: "map<string, array<string>>" }
  values: (1, '2020-01-02 03:04:05', '{"a":1}', 'ab   ', map('1', array('2')))
  after:
    columns:
      - { name: at, type: timestamp_ntz, convert: at }
      - { name: doc, type: variant, convert: parse_json(doc) }
      - { name: code, type: varchar(3), convert: rtrim(code) }
      - { name: m, type: "map<int, array<int>>", convert: m }
  rows: [{ id: 1, at: "2020-01-02T03:04:05.000", doc: { a: 1 }, code: ab, m: { 1: [2] } }]
  once: true

a conversion that is random:
  before: { columns: [{ name: key, type: int }] }
  values: (1, 5), (2, 6)
  after: { columns: [{ name: key, type: string, convert: uuid(), lossy: true }] }
  rows: [{ id: 1, key: a UUID }, { id: 2, key: a UUID }]
  once: true

fills of nested types:
  before: { columns: [] }
  values: (1)
  after:
    columns:
      - { name: s, type: "struct<a: int, b: string>", backfill: "named_struct('b', 'x', 'a', id)" }
      - { name: list, type: "array<struct<a: string>>", backfill: "array(named_struct('a', id))" }
      - { name: none, type: "struct<a: int>", backfill: "NULL" }
  rows: [{ id: 1, s: { a: 1, b: x }, list: [{ a: "1" }] }]
  once: true

a variant to a struct, and structs in an array:
  before: { columns: [{ name: doc, type: variant }, { name: list, type: "array<struct<a: string>>" }] }
  values: (1, parse_json('{"b":2,"a":1}'), array(named_struct('a', '3'), NULL))
  after:
    columns:
      - { name: doc, type: "struct<a: int, b: int>", convert: doc }
      - { name: list, type: "array<struct<a: int>>", convert: list }
  rows: [{ id: 1, doc: { a: 1, b: 2 }, list: [{ a: 3 }, null] }]
  once: true

a table with deletion vectors, row tracking and a change feed:
  before:
    columns: [{ name: n, type: string }]
    properties:
      &features {
        delta.enableDeletionVectors: true,
        delta.enableRowTracking: true,
        delta.enableChangeDataFeed: true,
      }
  values: (1, '5'), (2, NULL)
  after:
    columns: [{ name: n, type: int, convert: n }, { name: key, type: string, backfill: uuid() }]
    properties: *features
  rows: [{ id: 1, n: 5, key: a UUID }, { id: 2, key: a UUID }]
  once: true

a clustering key that is the last column with statistics:
  before: &last
    columns: [{ name: n, type: string }, &day { name: day, type: int }]
    properties: { delta.dataSkippingNumIndexedCols: 3 }
    clustered_by: [day]
  values: (1, '5', 6)
  after: { <<: *last, columns: [{ name: n, type: int, convert: n }, *day] }
  rows: [{ id: 1, n: 5, day: 6 }]
  once: true

nested and random values from a dropped column:
  before: { columns: [{ name: old, type: int }, { name: n, type: string }] }
  values: (1, 5, '6'), (2, NULL, NULL)
  after:
    columns:
      - { name: n, type: int, convert: n + old }
      - {
          name: s,
          type: "struct<a: int, b: string>",
          backfill: "if(old > 0, named_struct('b', 'x', 'a', old), NULL)",
        }
      - { name: key, type: string, backfill: "if(old > 0, uuid(), NULL)" }
    dropped_columns: [old]
  rows: [{ id: 1, n: 11, s: { a: 5, b: x }, key: a UUID }, { id: 2 }]
  once: true

a fill from a dropped field, beside a generated column:
  before:
    columns:
      [{ name: s, type: "struct<a: int, b: int>" }, &twice { name: twice, type: int, generated: id * 2 }]
  values: (1, struct(5, 6), 2)
  after:
    columns: [{ name: s, type: "struct<a: int>" }, *twice, { name: b, type: bigint, backfill: s.b }]
    dropped_columns: [s.b]
  rows: [{ id: 1, s: { a: 5 }, twice: 2, b: 6 }]
  once: true
