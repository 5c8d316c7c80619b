- name: tags are set, changed and unset, with and without values
  steps:
    - apply:
        columns: [{ name: Id, type: int, tags: { a: "1", b: "2", bare: null } }]
        tags: { a: "1", A: "2", gone: x, bare: "" }
    - apply:
        columns: [{ name: Id, type: int, tags: { a: changed, c: "3" } }]
        tags: { a: "", A: "2", bare: valued, new: x }
      merges_into: 4

- name: the tags of others stay, except on a column that is dropped
  local_only: governed tags need an account's permission
  steps:
    - sql:
        - CREATE TABLE $S.t (email STRING, fax STRING) USING delta
        - INSERT INTO $S.t VALUES ('e', 'f')
        - ALTER TABLE $S.t SET TAGS ('system.certification_status' = 'certified', 'finops_unit' = '7', 'stray')
        - ALTER TABLE $S.t ALTER COLUMN email SET TAGS ('class.email_address', 'finops_share' = '1')
        - ALTER TABLE $S.t ALTER COLUMN fax SET TAGS ('class.phone_number', 'finops_share' = '2')
    - apply:
        columns: [{ name: email, type: string }]
        ignore_tags: ["finops_*"]
        properties: &mapping { delta.columnMapping.mode: name }
        dropped_columns: [fax]
      rows: { t: [{ email: e }] }
    - sql: >-
        SELECT tag_name FROM system.information_schema.table_tags WHERE concat(catalog_name, '.', schema_name) = '$S'
        UNION ALL
        SELECT tag_name FROM system.information_schema.column_tags WHERE concat(catalog_name, '.', schema_name) = '$S'
        ORDER BY 1
      gives: [[class.email_address], [finops_share], [finops_unit], [system.certification_status]]

- name: masks, row filters and grants are left whole, and their columns cannot go
  steps:
    - sql:
        - CREATE TABLE $S.t (email STRING, country STRING, region STRING) USING delta
        - INSERT INTO $S.t VALUES ('e', 'c', 'r')
        - CREATE FUNCTION $S.mask(value STRING, country STRING) RETURNS STRING RETURN value
        - CREATE FUNCTION $S.visible(region STRING) RETURNS BOOLEAN RETURN true
        - ALTER TABLE $S.t ALTER COLUMN email SET MASK $S.mask USING COLUMNS (country)
        - ALTER TABLE $S.t SET ROW FILTER $S.visible ON (region)
        - GRANT SELECT ON TABLE $S.t TO `account users`
    - apply:
        columns:
          - &email { name: email, type: string, comment: masked, tags: { pii: email } }
          - &country { name: country, type: string }
          - &region { name: region, type: string }
          - &note { name: note, type: string }
        properties: *mapping
    - { sql: SHOW GRANTS ON TABLE $S.t, gives: [[account users, SELECT, TABLE, $S.t]] }
    - refuse: { columns: [*country, *region, *note], properties: *mapping, dropped_columns: [email] }
      by: ColumnInUse
    - refuse: { columns: [*email, *region, *note], properties: *mapping, dropped_columns: [country] }
      by: ColumnInUse
    - refuse:
        columns: [*email, *country, { name: area, type: string, renamed_from: region }, *note]
        properties: *mapping
      by: ColumnInUse

- name: a streaming table takes comments and tags, and nothing else
  steps:
    - sql:
        - CREATE TABLE $S.source (a INT, b INT) USING delta
        - CREATE STREAMING TABLE $S.t (a INT, b INT) AS SELECT * FROM STREAM $S.source
    - apply:
        scope: annotations
        comment: streamed
        columns:
          &noted [{ name: a, type: int, comment: one, tags: { x: y } }, { name: b, type: int, comment: two }]
        tags: { layer: bronze }
      sends: ALTER STREAMING TABLE
    - refuse: { comment: streamed, columns: *noted }
      by: StreamingTableAnnotationsOnly
