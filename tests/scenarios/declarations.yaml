every problem is listed at once:
  desired:
    - { name: a b }
    - { name: b, scope: everything }
    - { name: c, columns: [] }
    - { name: d, columns: [&id { name: id, type: int }, { name: ID, type: int }] }
  invalid: [0.name, 1.scope, 2.columns, 3.columns.1]

a table is declared once:
  desired: [{}, { name: ORDERS }]
  invalid: ["1"]

an unknown key gets a suggestion:
  desired: [{ primry_key: [id], columns: [{ name: id, type: int, nulable: false }] }]
  invalid: [0.primry_key, 0.columns.0.nulable]
  mentions: [primary_key, nullable]

types are checked at any depth:
  desired:
    - columns:
        - { name: a, type: "array<decimal(39,0)>" }
        - { name: b, type: "decimal(3,4)" }
        - { name: c, type: "struct<x: int, X: int>" }
        - { name: d, type: "map<map<int,int>,int>" }
        - { name: e, type: "array<int" }
  invalid: [0.columns.0.type, 0.columns.1.type, 0.columns.2.type, 0.columns.3.type, 0.columns.4.type]

odd names need column mapping:
  desired: [{ columns: [{ name: a b, type: int }, { name: s, type: "struct<`x=y`: int>" }] }]
  invalid: [0.columns.0, 0.columns.1]

the change feed reserves its columns:
  desired:
    [{ columns: [{ name: _Commit_Version, type: int }], properties: { delta.enableChangeDataFeed: true } }]
  invalid: [0.columns.0]

renames neither swap nor go without mapping:
  desired:
    - name: a
      properties: { delta.columnMapping.mode: name }
      columns: [{ name: x, type: int, renamed_from: y }, { name: y, type: int, renamed_from: x }]
    - { name: b, columns: [{ name: x, type: int, renamed_from: y }] }
  invalid: [0.columns.0.renamed_from, 0.columns.1.renamed_from, 1.columns.0.renamed_from]

layout keys are columns of a fit type:
  desired:
    - { name: a, clustered_by: [nothing] }
    - { name: b, partitioned_by: [id] }
    - { name: c, columns: [*id, { name: v, type: array<int> }], partitioned_by: [v] }
  invalid: [0.clustered_by, 1.partitioned_by, 2.partitioned_by]

a primary key's columns exist and cannot be null:
  desired:
    [{ name: a, primary_key: [id] }, { name: b, primary_key: [nothing] }, { name: c, primary_key_name: pk }]
  invalid: [0.primary_key, 1.primary_key, 2.primary_key_name]

a composite key is never paired by position:
  desired:
    - {
        columns: [{ name: a, type: int, nullable: false }, { name: b, type: int, nullable: false }],
        primary_key: [a, b],
      }
    - name: lines
      columns: [{ name: x, type: int }, { name: y, type: int }]
      foreign_keys: [{ columns: [x, y], references: dev.silver.orders }]
  invalid: [1.foreign_keys.0]
